//! Where `draw` puts a molecule, and in which conformation.

use std::sync::Arc;

use flyby_animation::show_number;
use flyby_base::{Located, Result, counted, fail, quoted};
use flyby_film::{PlacedMolecule, Stage, Word};
use flyby_molecule::{Conformation, Molecule, Scheme as ColorScheme};
use flyby_passes::Lens;
use flyby_picture::Color;
use glam::{DAffine3, DVec3, DVec4};

use super::{aiming, atoms_named, styles};
use crate::library::objects::DrawCommand;

/// The steps of work that a conformation between two others takes, for each atom.
const MORPH_STEPS: usize = 1500;

arguments! {
    /// The options of `draw` that only a molecule has.
    pub struct MoleculeOptions {
        option "color-by" { scheme: ColorScheme }
        option "with" { host: Thing }
        option "assembly" { assembly: Number }
        option "model" { model: Number }
        option "toward" { target: Thing, share: Number }
        option "out-of" { receptor: Thing, away: Number }
        option "cut" { cut: Number }
    }
}

impl<'a> MoleculeOptions<'a> {
    /// Each option, with its first value if it is given.
    pub(crate) fn given(&self) -> [(&'static str, Option<&'a flyby_animation::Formula>); 7] {
        let formula = |word: Option<Word<'a>>| word.map(|word| word.formula);
        [
            ("color-by", formula(self.scheme.map(|scheme| scheme.word))),
            ("with", formula(self.host)),
            ("assembly", self.assembly.formula),
            ("model", self.model.formula),
            ("toward", formula(self.target)),
            ("out-of", formula(self.receptor)),
            ("cut", self.cut.formula),
        ]
    }

    fn conformation(
        &self,
        stage: &mut Stage,
        name: &str,
        molecule: &Molecule,
        loops: bool,
    ) -> Result<Option<Arc<Conformation>>> {
        let structure = &molecule.structure;
        let cache = &stage.film.cache;
        let model = stage.optional_number(self.model)?;
        if let Some(target) = self.target {
            if model.is_some() {
                fail!(at target.span, "a molecule plays its models or goes toward another, not both; choose its model with: molecule NAME from {name} model N");
            }
            let other = atoms_named(stage.film, target)?;
            let share = stage.optional_number(self.share)?.unwrap_or(0.0).clamp(0.0, 1.0);
            stage.work(MORPH_STEPS * structure.atoms.len(), "morphs")?;
            let found = structure.toward(&other, share, cache).at(&target.span)?;
            return Ok((share > 0.0).then_some(found));
        }
        let Some(model) = model else { return Ok(None) };
        let count = structure.models() as f64;
        // A loop runs back and forth, since the last model is seldom like the first.
        let period = 2.0 * (count - 1.0).max(0.5);
        let index = if loops {
            (period / 2.0 - ((model - 1.0).rem_euclid(period) - period / 2.0).abs()).min(count - 1.0)
        } else {
            model - 1.0
        };
        let is_written_out = self.model.formula.is_some_and(|formula| formula.is_constant()) && !loops;
        if (is_written_out || count == 1.0) && !(0.0..=count - 1.0).contains(&index) {
            fail!(at self.model.place(), "{} has {}, and they count from 1", quoted(name), counted(structure.models(), "model"));
        }
        let index = index.clamp(0.0, count - 1.0);
        stage.work(if index.fract() == 0.0 { 20 } else { MORPH_STEPS } * structure.atoms.len(), "morphs")?;
        (index != structure.model as f64).then(|| structure.at_model(index, cache).at(self.model.place())).transpose()
    }

    /// The plane of a cut, in the camera's space. `scale` is the length of an ångström there.
    fn plane(&self, stage: &mut Stage, scale: f64) -> Result<Option<DVec4>> {
        let middle = if stage.camera.lens == Lens::Flat { 0.0 } else { stage.camera.distance };
        Ok(stage.optional_number(self.cut)?.map(|depth| DVec3::Z.extend(middle - depth.clamp(-1e6, 1e6) * scale)))
    }
}

/// The pose of a molecule that is neither fitted nor centred. `middle` is the point of it that a layer's first is centred on.
fn in_layer(stage: &mut Stage, molecule: &Molecule, middle: DVec3) -> Result<DAffine3> {
    let aiming = stage.aiming()?.unwrap_or_default();
    Ok(stage.pose() * aiming * DAffine3::from_translation(stage.molecule_shift(molecule, middle)))
}

/// A molecule in the place of one that has been drawn. If they have the same atoms, it has its conformation too, and if
/// the host has its `atom`, it leaves a pocket with that.
fn beside(host: &PlacedMolecule, name: Word, molecule: &Arc<Molecule>, atom: u32) -> PlacedMolecule {
    let offset = DAffine3::from_translation(host.molecule.structure.offset_of(&molecule.structure).as_dvec3());
    let own = PlacedMolecule::new(name.text, molecule, host.style, host.pose * offset);
    if host.molecule.structure.family != molecule.structure.family {
        return own;
    }
    let is_same_model = host.molecule.structure.model == molecule.structure.model;
    let conformation = host
        .conformation
        .as_ref()
        .filter(|_| is_same_model)
        .map(|own| molecule.structure.following(own, &host.molecule.structure));
    let is_part = host.molecule.has(atom) && is_same_model;
    let (undocking, away) = if is_part { (host.undocking, host.away) } else { (own.undocking, 0.0) };
    PlacedMolecule { conformation, assembly: host.assembly, undocking, away, ..own }
}

/// Where a molecule's atoms are: as it was last drawn, or else as the whole was that it is a part of.
pub(super) fn located(stage: &mut Stage, name: Word, molecule: &Arc<Molecule>) -> Result<PlacedMolecule> {
    let atom = molecule.shown[0];
    let kinship = |placed: &&PlacedMolecule| {
        let is_kin = placed.molecule.structure.family == molecule.structure.family;
        let holds_it =
            is_kin && placed.molecule.has(atom) && placed.molecule.structure.model == molecule.structure.model;
        (placed.molecule.id == molecule.id, holds_it, is_kin)
    };
    match stage.molecules.iter().max_by_key(kinship).filter(|host| kinship(host).2) {
        Some(host) => Ok(beside(host, name, molecule, atom)),
        None => {
            Ok(PlacedMolecule::new(name.text, molecule, stage.pen.atoms.style, in_layer(stage, molecule, DVec3::ZERO)?))
        }
    }
}

fn placed(stage: &mut Stage, args: &DrawCommand, molecule: &Arc<Molecule>) -> Result<PlacedMolecule> {
    let options = &args.molecular;
    let name = args.name.text;
    let span = &args.call.span;
    let number = stage.optional_number(options.assembly)?;
    let assembly = number
        .map(|number| aiming::copies(molecule, name, number).at(options.assembly.place()))
        .transpose()?
        .map(|(_, index)| index);
    if let Some(word) = options.host {
        if let Some(flag) = args.fit.or(args.centred) {
            fail!(at flag.span, "with gives this molecule its place already; remove {}", flag.text);
        }
        let Some(host) = stage.molecules.iter().rfind(|host| host.name == *word.text) else {
            fail!(at word.span, "no molecule called {} is drawn above this line in its layer; draw that first", quoted(word.text));
        };
        let own = beside(host, args.name, molecule, molecule.shown.first().copied().unwrap_or(0));
        let pose = stage.own_motion() * own.pose;
        return Ok(PlacedMolecule { assembly: assembly.or(own.assembly), style: stage.pen.atoms.style, pose, ..own });
    }
    let (centre, radius) =
        assembly.map_or((molecule.centre, molecule.radius), |index| molecule.sphere_of_assembly(index));
    let centred = DAffine3::from_translation(-centre);
    let is_aimed = !stage.layer.aims.is_empty();
    stage.warn_if_lost(if args.fit.is_some() { 1.0 } else { radius / 6.0 }, span);
    let pose = match (args.fit, args.centred) {
        (Some(_), _) => stage.pose() * DAffine3::from_scale(DVec3::splat(1.0 / radius)) * centred,
        (_, Some(_)) => {
            stage.pose()
                * DAffine3::from_scale(DVec3::splat(stage.aiming()?.map_or(1.0, |own| flyby_passes::reach(&own))))
                * centred
        }
        _ => in_layer(stage, molecule, if assembly.is_some() { centre } else { DVec3::ZERO })?,
    };
    if args.fit.or(args.centred).is_none() {
        let shift = stage.molecule_shift(molecule, DVec3::ZERO);
        let is_seen = stage.camera.lens.sees(
            pose.transform_point3(centre),
            radius * flyby_passes::reach(&pose),
            stage.aspect(),
            0.0,
        );
        if shift != DVec3::ZERO && !is_seen && stage.layer.aims.len() < 2 {
            let distance = show_number((centre + shift).length(), 3);
            stage.warn(format!("{} is out of the frame, {distance} Å from the layer's first molecule as their files place them; for its own centre, write draw {name} centred", quoted(name)), span);
        }
        let is_fitted = |other: &&PlacedMolecule| {
            other.molecule.structure.family == molecule.structure.family
                && flyby_passes::reach(&other.pose) < 0.5 * flyby_passes::reach(&pose)
        };
        if let Some(whole) = stage
            .molecules
            .iter()
            .find(is_fitted)
            .filter(|_| !is_aimed && !stage.pen.is_transformed)
            .map(|other| other.name.clone())
        {
            stage.warn(
                format!(
                    "{} is fitted, and {} is not; to draw it in its place there, write draw {name} with {whole}",
                    quoted(&whole),
                    quoted(name)
                ),
                span,
            );
        }
    }
    Ok(PlacedMolecule { assembly, ..PlacedMolecule::new(name, molecule, stage.pen.atoms.style, pose) })
}

pub(crate) fn draw(stage: &mut Stage, args: &DrawCommand, molecule: &Arc<Molecule>) -> Result<()> {
    let options = &args.molecular;
    let mut own = placed(stage, args, molecule)?;
    if let Some(flag) = args.loops.filter(|_| !options.model.is_given() && args.call.name().is_none()) {
        fail!(at flag.span, "loop repeats the models that a molecule plays; add one such as: model (+ 1 (/ frame 6))");
    }
    if !molecule.is_blobs {
        own.conformation =
            options.conformation(stage, args.name.text, molecule, args.loops.is_some())?.or(own.conformation);
    }
    if let Some(word) = options.receptor {
        let exit = molecule.exit_from(&*atoms_named(stage.film, word)?, &stage.film.cache)?;
        own.away = stage.optional_number(options.away)?.unwrap_or(0.0).clamp(0.0, 1e6);
        own.undocking = exit.motion(own.away);
    }
    own.cut = options.plane(stage, flyby_passes::reach(&own.pose))?;
    own.is_clear = stage.ink().w < 0.7;
    own.scheme = options.scheme.map(|scheme| scheme.value);
    // Its own colour takes the place of its others. The pen's multiplies them, as it does a model's.
    let has_color = args.call.get("color").is_some() || stage.overridden(args.call, "color")?.is_some();
    let pen_color = stage.pen.color;
    if has_color && !molecule.is_plain() {
        let light = pen_color.linear(1.0);
        own.color = Some(light.truncate() / light.w.max(1e-6));
        stage.pen.color = Color([1.0, 1.0, 1.0, pen_color.0[3]]);
    }
    styles::draw(stage, &own, 1.0)?;
    stage.pen.color = pen_color;
    stage.molecules.push(own);
    Ok(())
}

/// Draws one module of a simulation, whose pose is in the pen's space.
pub(crate) fn draw_module(
    stage: &mut Stage,
    args: &DrawCommand,
    molecule: &Arc<Molecule>,
    pose: DAffine3,
    opacity: f64,
) -> Result<()> {
    let mut own = PlacedMolecule::new(args.name.text, molecule, stage.pen.atoms.style, stage.pose() * pose);
    own.cut = args.molecular.plane(stage, flyby_passes::reach(&own.pose))?;
    styles::draw(stage, &own, opacity)
}
