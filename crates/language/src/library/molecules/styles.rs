//! The styles of molecules, and the solids that each is made of.

use flyby_base::{Cost, Result, fail};
use flyby_film::{AtomStyle, AtomTint, Bounds, PlacedMolecule, Stage, StepEffect};
use flyby_molecule::{AtomList, ListKind, Recoloring, Scheme};
use flyby_passes::solids::{Altered, BlobStyle, DepthCue, Finish, Material, Shape, Solid, Volume};
use flyby_passes::{invert, reach};
use glam::{DAffine3, DVec3, DVec4, Vec4};

use super::atoms_named;
use crate::library::blobs::up_to;
use crate::{Ability, Command};

/// The radii of bonds, in ångströms, and the share of its own radius that an atom has as a ball on sticks.
const STICK: f32 = 0.14;
const LICORICE: f32 = 0.22;
const TRACE: f32 = 0.45;
const BALL: f32 = 0.24;
const RIM_SHADE: f32 = 0.8;
const MOST_TINTS: usize = 1000;
/// What the surface around one atom takes to build, and the least that one ball or stick does.
const SURFACE_COST: Cost = Cost { steps: 1500, bytes: 300 };
const STICK_COST: Cost = Cost { steps: 40, bytes: 700 };
/// Copies in an assembly repeat their colours after this many.
const COPY_COLORS: usize = 8;

pub(super) fn commands() -> Vec<Command> {
    vec![AtomsCommand::declaration(), TintCommand::declaration()]
}

choice!(impl AtomStyle {
    "blobs" => Self::Blobs,
    "spheres" => Self::Spheres,
    "sticks" => Self::Sticks,
    "licorice" => Self::Licorice,
    "trace" => Self::Trace,
    "cartoon" => Self::Cartoon,
    "surface" => Self::Surface,
});

command! {
    struct AtomsCommand {
        takes { style: AtomStyle }
        option "size" { size: Number = 1.0 }
        option "outline" { outline: Number = 0.0 }
        flag "flat" { flat: Flag }
    }
    step("atoms", atoms)
        .abilities(&[Ability::TakesPercentages])
        .effect(StepEffect::SetsPen)
        .help(
            "Sets how the molecules after it are drawn: as blobs, spheres, sticks with balls, licorice, a trace of \
             the backbone, a cartoon, or the surface that water cannot enter. The last three show a polymer's ligands \
             and ions as licorice. Size multiplies their thickness. An outline is a dark line this wide, in the units \
             of a flat layer, and flat colours take no light or shadow.",
        )
        .example("dna pair \"GC\" hydrogens\ncamera 0 20 30\natoms sticks\ndraw pair")
}

fn atoms(stage: &mut Stage, args: AtomsCommand) -> Result<()> {
    stage.pen.blobs.size = up_to(stage, args.size, 4.0)?;
    stage.pen.atoms.style = args.style.value;
    stage.pen.atoms.outline = up_to(stage, args.outline, 40.0)?;
    stage.pen.atoms.is_flat = args.flat.is_some();
    Ok(())
}

command! {
    struct TintCommand {
        takes { molecule: Thing }
        may_take { color: Color }
        option "by" { share: Number = 1.0 }
    }
    step("tint", tint)
        .effect(StepEffect::SetsPen)
        .help(
            "Colours the atoms of one molecule wherever they are drawn after it, in any style and as part of any \
             other. It goes by a share of the way, from 0 to 1, and both can be keyed symbols. With no colour, they \
             take those that this molecule has, so one scheme can fade into another.",
        )
        .example("dna helix \"GATTACAGATTACA\"\nmolecule site from helix residue A:5-9\naim helix\natoms cartoon\ntint site gold\ndraw helix")
}

fn tint(stage: &mut Stage, args: TintCommand) -> Result<()> {
    let molecule = atoms_named(stage.film, args.molecule)?;
    let color = stage.color(args.color)?.map(|color| color.linear(1.0));
    let share = stage.number(args.share)?.clamp(0.0, 1.0) as f32 * color.map_or(1.0, |color| color.w);
    if stage.pen.atoms.tints.len() >= MOST_TINTS {
        fail!("at most {MOST_TINTS} tints can be in force; tint a molecule of many residues at once");
    }
    let recoloring = color.map_or(Recoloring::Own, |color| Recoloring::Color(color.truncate() / color.w.max(1e-6)));
    stage.pen.atoms.tints.extend((share > 0.0).then_some(AtomTint { molecule, recoloring, share }));
    Ok(())
}

/// The pen's material, for one style of a molecule that lies within a sphere of the camera's space.
fn material(stage: &Stage, style: AtomStyle, opacity: f64, (centre, radius): (DVec3, f64)) -> Material {
    let pen = &stage.pen;
    let color = stage.ink() * opacity as f32;
    let across = [-0.6, 0.6].map(|side| side * radius - centre.z);
    Material {
        color,
        finish: if pen.atoms.is_flat { Finish::UNLIT } else { pen.finish },
        volume: (pen.finish.glass > 0.0 && style == AtomStyle::Surface).then(Volume::default),
        casts: !pen.atoms.is_flat,
        one_sided: true,
        // Only its nearest face shows through, since all its folds and joints together would be a murk.
        faded: (1.0 - color.w).max(0.0),
        fade_group: 1 + style as u8,
        slender: !matches!(style, AtomStyle::Blobs | AtomStyle::Spheres | AtomStyle::Surface),
        rim_shade: if pen.finish.metal + pen.finish.glass > 0.0 { 0.0 } else { RIM_SHADE * color.w },
        membrane: style == AtomStyle::Surface,
        cue: pen.blobs.cue.map(|cue| DepthCue { between: cue.between.or(Some(across)), ..cue }),
        outline: pen.atoms.outline,
        outline_gap: match style {
            AtomStyle::Sticks | AtomStyle::Licorice => 0.4,
            AtomStyle::Trace | AtomStyle::Cartoon => 0.8,
            AtomStyle::Blobs | AtomStyle::Spheres | AtomStyle::Surface => 1.6,
        },
        ..Material::default()
    }
}

/// The shapes that draw some atoms in a style. With `may_be_cut`, they look the same whether or not the cut meets them.
fn shapes(style: AtomStyle, own: BlobStyle, list: &AtomList, atoms: Altered, may_be_cut: bool) -> Vec<Shape> {
    let size = own.size;
    let sticks = |atoms: Altered, radius: f32, balls: f32| Shape::Sticks {
        atoms: atoms.into_atoms(),
        radius: radius * size,
        balls: balls * size,
    };
    let blobs = |atoms: Altered, blobbiness: f32| Shape::Blobs {
        atoms: atoms.into_atoms(),
        style: BlobStyle { blobbiness, ..own },
    };
    vec![match style {
        AtomStyle::Sticks => sticks(atoms, STICK, BALL),
        AtomStyle::Licorice => sticks(atoms, LICORICE, 0.0),
        AtomStyle::Trace => sticks(atoms, TRACE, 0.0),
        AtomStyle::Cartoon => Shape::Ribbons { atoms: atoms.into_atoms(), size },
        AtomStyle::Surface => Shape::Skin { atoms: atoms.into_atoms(), size, blobbiness: 0.0 },
        AtomStyle::Blobs if may_be_cut && own.sharpness().is_some() => {
            Shape::Skin { atoms: atoms.into_atoms(), size, blobbiness: own.blobbiness }
        }
        AtomStyle::Blobs if !may_be_cut => blobs(atoms, own.blobbiness),
        AtomStyle::Blobs | AtomStyle::Spheres => {
            let Some(plane) = atoms.cut else { return vec![blobs(atoms, 0.0)] };
            // Only the spheres that the plane goes through need to be meshes.
            let height =
                |ball: usize| plane.dot(list.balls.centre(ball).extend(1.0)) / (list.balls.radius(ball) * size);
            let hiding = |is_hidden: &dyn Fn(usize) -> bool| [list.runs(is_hidden), atoms.hidden.clone()].concat();
            let whole = Altered { hidden: hiding(&|ball| height(ball) > -1.0), cut: None, ..atoms.clone() };
            let met = Altered { hidden: hiding(&|ball| !(height(ball) > -1.0 && height(ball) < 1.0)), ..atoms.clone() };
            return vec![blobs(whole, 0.0), sticks(met, 0.0, 1.0)];
        }
    }]
}

/// A plane of the camera's space, in a space that has a pose. Its normal is one unit long there.
fn plane_in(plane: DVec4, pose: &DAffine3) -> DVec4 {
    let own = (pose.matrix3.transpose() * plane.truncate()).extend(plane.dot(pose.translation.extend(1.0)));
    own / own.truncate().length()
}

/// Draws a molecule in its style.
pub(super) fn draw(stage: &mut Stage, placed: &PlacedMolecule, opacity: f64) -> Result<()> {
    let molecule = &*placed.molecule;
    let structure = &molecule.structure;
    let pose = placed.pose * placed.undocking;
    let own_centre = placed.conformation.as_ref().map_or(molecule.centre, |own| molecule.centre_at(&own.0));
    let (centre, radius) =
        placed.assembly.map_or((own_centre, molecule.radius), |index| molecule.sphere_of_assembly(index));
    let sphere = (pose.transform_point3(centre), radius * reach(&pose));
    stage.reach(|stage| Bounds::of_ball(stage.camera.lens, sphere.0, sphere.1));
    let Some(pen_from_camera) = invert(stage.pose()) else { return Ok(()) };

    let assembly = placed.assembly.and_then(|index| structure.assembly(index));
    let parts: Vec<_> = assembly.as_ref().map_or(vec![None], |parts| parts.iter().map(Some).collect());
    let has_copies = parts.iter().flatten().any(|part| part.transforms.len() > 1) || parts.len() > 1;
    let mut blobs = stage.pen.blobs;
    blobs.size = match placed.style {
        _ if molecule.is_blobs => 1.0,
        // Blobs swell where they overlap, so these start smaller than their atoms.
        AtomStyle::Blobs => blobs.size * (1.0 - 0.45 * blobs.blobbiness.min(1.0).sqrt()),
        _ => blobs.size,
    };
    for (kind, style) in
        placed.style.parts(molecule).into_iter().filter(|(kind, _)| !molecule.list(*kind).balls.balls.is_empty())
    {
        let list = placed
            .conformation
            .as_ref()
            .map_or_else(|| molecule.list(kind).clone(), |own| molecule.listed(kind, &own.0));
        let count = list.balls.balls.len();
        let tints = stage.pen.atoms.tints.iter().filter(|tint| tint.molecule.structure.family == structure.family);
        let tints = tints.flat_map(|tint| tint.molecule.tints(&list, kind, tint.recoloring, tint.share));
        let is_sticks = matches!(style, AtomStyle::Sticks | AtomStyle::Licorice);
        let own_color = placed.color.map(|color| molecule.main_tint(&list, kind, is_sticks, color));
        // Copies have their own colours by chain already.
        let scheme = placed.scheme.filter(|scheme| !has_copies || *scheme != Scheme::Chain);
        let own_scheme =
            scheme.into_iter().flat_map(|scheme| molecule.tints(&list, kind, Recoloring::Scheme(scheme), 1.0));
        let tints: Vec<_> = own_scheme.chain(own_color).chain(tints).collect();
        stage.work(count * (stage.pen.atoms.tints.len() + parts.len() - 1), "tints and assemblies")?;
        match style {
            AtomStyle::Surface => stage.afford(SURFACE_COST.times(count), "surfaces")?,
            AtomStyle::Sticks | AtomStyle::Licorice => {
                stage
                    .afford(STICK_COST.times(count + list.balls.bonds.len() + list.balls.multiples.len()), "sticks")?;
            }
            _ => {}
        }
        let material = material(stage, style, opacity, sphere);
        // A surface leaves its ligands their usual thickness.
        let blobs = if placed.style == AtomStyle::Surface && kind == ListKind::Others {
            BlobStyle { size: 1.0, ..blobs }
        } else {
            blobs
        };
        let copy_tints: Vec<_> = (0..COPY_COLORS)
            .filter(|_| has_copies)
            .map(|copy| molecule.tints_of_copy(kind, &list, placed.scheme, copy))
            .collect();
        let mut number = 0;
        for part in &parts {
            let hidden =
                part.map(|part| list.runs_of_atoms(|atom| !part.has(structure.residue_of(atom)))).unwrap_or_default();
            for copy in part.map_or(&[DAffine3::IDENTITY][..], |part| &part.transforms) {
                let tints = [copy_tints.get(number % COPY_COLORS).map_or(&[][..], |own| own), &tints].concat();
                number += 1;
                let pose = pose * *copy;
                let plane = placed.cut.map(|plane| plane_in(plane, &pose));
                // A conformation may reach beyond the sphere that the molecule has at rest.
                let room = (molecule.radius + 4.0) * if placed.conformation.is_some() { 3.0 } else { 1.0 };
                let height = plane.map_or(f64::MIN, |plane| plane.dot(own_centre.extend(1.0)));
                if height > room || hidden == [[0, count as u32]] || blobs.size == 0.0 {
                    continue;
                }
                let cut = plane
                    .filter(|_| height > -room)
                    .map(|plane| plane.as_vec4())
                    .filter(|plane| Vec4::is_finite(*plane));
                if cut.is_some() {
                    stage.work(200 * count, "cuts")?;
                }
                let atoms = Altered { list: list.for_pass(), hidden: hidden.clone(), tints, cut };
                for shape in shapes(style, blobs, &list, atoms, plane.is_some()) {
                    let material = match shape {
                        // Blobs keep their own cue, and flow into those of other molecules that have the same material.
                        Shape::Blobs { .. } => Material {
                            one_sided: false,
                            faded: 0.0,
                            fade_group: 0,
                            cue: None,
                            rim_shade: 0.0,
                            ..material.clone()
                        },
                        _ => material.clone(),
                    };
                    stage.draw_solid(Solid::new(shape, material, pen_from_camera * pose))?;
                }
            }
        }
    }
    Ok(())
}
