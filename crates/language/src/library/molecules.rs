//! Defining molecules, and drawing them.

use std::collections::BTreeSet;
use std::sync::Arc;

use flyby_animation::show_number;
use flyby_base::{Cost, Located, Result, fail, one_of, quoted};
use flyby_film::{AtomStyle, Bounds, Film, Stage, Stored, Thing, Word};
use flyby_molecule::{AtomSelection, Molecule, Scheme as ColorScheme, dna};
use flyby_passes::solids::{BlobStyle, Material, Shape, Solid};
use flyby_picture::Color;
use glam::{DAffine3, DVec3};

use super::defines;
use super::objects::DrawCommand;
use crate::{Command, Home, Interpreter};

pub(crate) fn commands() -> Vec<Command> {
    vec![MoleculeCommand::declaration(), DnaCommand::declaration(), EnzymeCommand::declaration()]
}

choice!(impl ColorScheme);

pub(super) fn molecule_named(film: &Film, name: Word) -> Result<Arc<Molecule>> {
    film.named(
        &name,
        "molecule",
        |thing| if let Thing::Molecule(molecule) = thing { Some(molecule.clone()) } else { None },
    )
}

impl Interpreter {
    /// Lets passes name its atoms.
    pub(super) fn keep_molecule(&mut self, molecule: Arc<Molecule>) -> Result<Thing> {
        self.spend(molecule.balls.balls.len() / 8)?;
        let stored = || Stored { bytes: molecule.balls.encode().into(), ..Stored::default() };
        self.film.assets.entry(molecule.id.clone()).or_insert_with(stored);
        Ok(Thing::Molecule(molecule))
    }

    /// Counts the making of a molecule against the budget. Its hydrogens are about as many again.
    fn afford_atoms(&mut self, count: usize, choice: &AtomSelection) -> Result<()> {
        let atom = Cost { steps: if choice.hydrogens { 90 } else { 25 }, bytes: 200 };
        self.budget.spend(atom.times(count), "molecules")
    }

    fn define_molecule(&mut self, name: Word, molecule: Molecule) -> Result<()> {
        let thing = self.keep_molecule(Arc::new(molecule))?;
        self.define(name, thing);
        Ok(())
    }
}

command! {
    struct MoleculeCommand {
        takes { name: NewName }
        needs "from" { source: Thing }
        option "color" { scheme: ColorScheme }
        list "chain" { chain: NewName }
        list "residue" { residue: NewName }
        option "numbers" { first: Number, last: Number }
        flag "water" { water: Flag }
        flag "hydrogens" { hydrogens: Flag }
    }
    run("molecule", choose)
        .sets(Home::Definition, |call| defines(Self::read(call).name))
        .help(
            "Defines a molecule as another one, or a part of it in the same place. Its colour is by element, chain \
             or residue, or plain to take the present one. It keeps only these chains, kinds of residue and residue \
             numbers. Water shows only if asked for, and hydrogens are placed where they are missing.",
        )
        .example("dna helix \"GATTACA\"\nmolecule half from helix chain A color residue\ncamera 0 0 60\ndraw half")
}

fn choose(interpreter: &mut Interpreter, args: MoleculeCommand) -> Result<()> {
    let source = molecule_named(&interpreter.film, args.source)?;
    let names = |words: &[Word]| words.iter().map(|word| word.text.clone()).collect();
    let choice = AtomSelection {
        scheme: args.scheme.map(|scheme| scheme.value).unwrap_or_default(),
        chains: names(&args.chain),
        residues: names(&args.residue),
        numbers: interpreter.optional_fixed(args.first)?.zip(interpreter.optional_fixed(args.last)?),
        water: args.water.is_some(),
        hydrogens: args.hydrogens.is_some(),
    };
    if source.is_blobs {
        fail!(at args.source.span, "{} is made of blobs, and has no atoms to choose from", quoted(args.source.text));
    }
    let chains = source.chains();
    if let Some(missing) = args.chain.iter().find(|chain| !chains.contains(chain.text)) {
        fail!(at missing.span, "this molecule has no chain {}; choose {}", missing.formula, one_of(chains.iter().take(30)));
    }
    let residues: BTreeSet<String> = source.all.iter().map(|atom| atom.residue.to_uppercase()).collect();
    if let Some(missing) = args.residue.iter().find(|residue| !residues.contains(&residue.text.to_uppercase())) {
        fail!(at missing.span, "this molecule has no residue {}; choose {}", missing.formula, one_of(residues.iter().take(30)));
    }
    interpreter.afford_atoms(source.all.len(), &choice)?;
    interpreter
        .define_molecule(args.name, Molecule { origin: source.origin, ..Molecule::of(source.all.clone(), &choice)? })
}

command! {
    struct DnaCommand {
        takes { name: NewName, bases: NewName }
        flag "single" { single: Flag }
        option "color" { scheme: ColorScheme }
        flag "hydrogens" { hydrogens: Flag }
    }
    run("dna", build_dna)
        .sets(Home::Definition, |call| defines(Self::read(call).name))
        .help(
            "Defines B-DNA along y from the letters of chain A, which runs 5′ to 3′ upwards. Chain B is its \
             complement, unless it is single.",
        )
        .example("dna helix \"CGCGAATTCGCG\" color residue\ncamera 0 0 80\ndraw helix")
}

fn build_dna(interpreter: &mut Interpreter, args: DnaCommand) -> Result<()> {
    let bases = dna::parse(args.bases.text).at(&args.bases.span)?;
    let is_single = args.single.is_some();
    let scheme = args.scheme.map(|scheme| scheme.value).unwrap_or_default();
    let choice = AtomSelection { scheme, hydrogens: args.hydrogens.is_some(), ..AtomSelection::default() };
    interpreter.afford_atoms(bases.len() * if is_single { 21 } else { 41 }, &choice)?;
    interpreter.define_molecule(args.name, Molecule::of(dna::helix(&bases, is_single).into(), &choice)?)
}

command! {
    struct EnzymeCommand {
        takes { name: NewName, radius: Number }
        option "hole" { hole: Number = 0.0 }
        option "count" { count: Number = 70.0 }
        option "color" { color: Color }
        option "seed" { seed: Number = 1.0 }
    }
    run("enzyme", build_enzyme)
        .sets(Home::Definition, |call| defines(Self::read(call).name))
        .help(
            "Defines a molecule of this radius from random blobs. With a hole of some radius, it is a ring about y. \
             Each seed gives another.",
        )
        .example("enzyme ring 18 hole 9 color teal\ncamera 0 40 60\ndraw ring")
}

fn build_enzyme(interpreter: &mut Interpreter, args: EnzymeCommand) -> Result<()> {
    let radius = interpreter.fixed_number(&args.radius)?;
    let hole = interpreter.fixed_number(&args.hole)?;
    if !(1e-6..=1e6).contains(&radius) || !(0.0..radius * 0.99).contains(&hole) {
        fail!(at args.radius.span, "an enzyme's radius is from 1e-6 to 1e6, and more than its hole's");
    }
    let count = interpreter.whole(&args.count, "the count", 1..=20_000)?;
    let seed = interpreter.whole(&args.seed, "a seed", 0..=u32::MAX)?;
    let color = interpreter.color_in_shot(0, args.color)?.unwrap_or(Color::from_levels([120, 190, 200, 255]));
    let enzyme = flyby_molecule::enzyme(radius as f32, hole as f32, count, color.linear(1.0).truncate(), seed.into());
    interpreter.define_molecule(args.name, enzyme)
}

pub(super) fn draw_posed(stage: &mut Stage, molecule: &Molecule, pose: DAffine3, opacity: f64) -> Result<()> {
    stage.reach(|stage| {
        let pose = stage.pose() * pose;
        Bounds::of_ball(
            stage.camera.lens,
            pose.transform_point3(molecule.centre),
            molecule.radius * flyby_passes::reach(&pose),
        )
    });
    let own = stage.pen.blobs;
    let material = Material { color: stage.ink() * opacity as f32, finish: stage.pen.finish, ..Material::default() };
    let style = match stage.pen.atoms {
        _ if molecule.is_blobs => BlobStyle { size: 1.0, ..own },
        // Blobs swell where they overlap, so these start smaller than their atoms.
        AtomStyle::Blobs => BlobStyle { size: own.size * (1.0 - 0.45 * own.blobbiness.min(1.0).sqrt()), ..own },
        AtomStyle::Spheres => BlobStyle { blobbiness: 0.0, ..own },
        AtomStyle::Sticks => {
            stage.draw_solid(Solid::new(
                Shape::Sticks { atoms: molecule.atoms(), radius: 0.14 * own.size },
                material.clone(),
                pose,
            ))?;
            BlobStyle { blobbiness: 0.0, size: 0.24 * own.size, occlusion: 0.0, cue: None }
        }
    };
    stage.draw_solid(Solid::new(Shape::Blobs { atoms: molecule.atoms(), style }, material, pose))
}

pub(super) fn draw(stage: &mut Stage, args: &DrawCommand, molecule: &Molecule) -> Result<()> {
    let span = &args.call.span;
    let centred = DAffine3::from_translation(-molecule.centre);
    if args.fit.is_some() {
        stage.warn_if_lost(1.0, span);
        return draw_posed(stage, molecule, DAffine3::from_scale(DVec3::splat(1.0 / molecule.radius)) * centred, 1.0);
    }
    stage.warn_if_lost(molecule.radius / 6.0, span);
    if args.centred.is_some() {
        return draw_posed(stage, molecule, centred, 1.0);
    }
    // Files in the same coordinates, such as a protein and its docked ligand, keep their places to each other.
    let shift = molecule.origin.map_or(DVec3::ZERO, |own| own - *stage.molecule_origin.get_or_insert(own));
    if shift != DVec3::ZERO && !stage.sees(molecule.centre + shift, molecule.radius) {
        let name = args.name.text;
        let message = format!(
            "{} is out of the frame, {} Å from the layer's first molecule as their files place them; for its own centre, write draw {name} centred",
            quoted(name),
            show_number((molecule.centre + shift).length(), 3)
        );
        stage.warn(message, span);
    }
    draw_posed(stage, molecule, DAffine3::from_translation(shift), 1.0)
}
