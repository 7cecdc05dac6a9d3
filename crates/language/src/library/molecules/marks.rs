//! What is drawn on molecules to explain them: hydrogen bonds, distances, angles and the names of residues.

use std::sync::Arc;

use flyby_art::{Geometry, Line, Outline, Paint};
use flyby_base::{Result, Span, fail, quoted};
use flyby_film::{Argument, Bounds, PlacedMolecule, Stage, Word};
use flyby_molecule::contacts::{self, Side};
use flyby_passes::solids::{Atoms, Balls, Material, Shape, Solid};
use flyby_passes::{invert, reach};
use glam::{DAffine2, DAffine3, DVec2, DVec3, Vec2, Vec3, Vec4};

use super::atoms_named;
use super::placing::located;
use crate::Command;
use crate::library::captions::Caption;
use crate::library::fonts::text_size;

/// The radius of a dash, and the length of one with its gap, in ångströms.
const DASH_RADIUS: f32 = 0.07;
const DASH_PERIOD: f64 = 0.42;
const MOST_DASHES: f64 = 200.0;
const DASH_COLOR: Vec4 = Vec4::new(1.0, 0.75, 0.1, 1.0);
/// A ligand's bonds fade in over the last so many ångströms of its way.
const LAST_APPROACH: f64 = 1.5;
/// How far a label stands from its residue, in ångströms.
const STANDING_BACK: f64 = 1.8;
/// More labels than this could not be read.
const MOST_LABELS: usize = 300;

pub(super) fn commands() -> Vec<Command> {
    vec![HydrogenBondsCommand::declaration(), MeasureCommand::declaration(), ResidueLabelsCommand::declaration()]
}

#[derive(Clone, Copy)]
enum Rod {
    Dashed,
    /// Unbroken, and of this radius.
    Solid(f32),
}

/// Draws lines between points of the camera's space. `host` gives the length of an ångström.
fn draw_rods(stage: &mut Stage, host: &PlacedMolecule, lines: &[[DVec3; 2]], rod: Rod) -> Result<()> {
    let Some((own_from_camera, pen_from_camera)) = invert(host.pose).zip(invert(stage.pose())) else { return Ok(()) };
    let (radius, shares, most) = match rod {
        Rod::Dashed => (DASH_RADIUS, [0.35, 0.65], MOST_DASHES),
        Rod::Solid(radius) => (radius, [0.0, 1.0], 1.0),
    };
    let mut balls = Balls::default();
    for ends in lines {
        let [from, to] = ends.map(|end| own_from_camera.transform_point3(end));
        let count = (from.distance(to) / DASH_PERIOD).round().clamp(1.0, most);
        for dash in 0..count as u32 {
            let end = |share: f64| from.lerp(to, (f64::from(dash) + share) / count).as_vec3();
            let own = shares.map(|share| balls.push(end(share), radius, Vec3::ONE));
            balls.bonds.push(own);
        }
    }
    if balls.balls.is_empty() {
        return Ok(());
    }
    balls.check()?;
    stage.work(50 * balls.balls.len(), "dashes")?;
    stage.reach(|stage| Bounds::of_points(stage.camera.lens, lines.iter().flatten().copied()));
    let color = if stage.pen.colored { stage.ink() } else { DASH_COLOR * stage.pen.opacity as f32 };
    let material =
        Material { one_sided: true, faded: (1.0 - color.w).max(0.0), fade_group: u8::MAX, ..Material::ink(color) };
    let shape = Shape::Sticks { atoms: Atoms::Listed(Arc::new(balls)), radius, balls: 0.0 };
    stage.draw_solid(Solid::new(shape, material, pen_from_camera * host.pose))
}

/// Draws texts beside lines of the camera's space, or on those that have no length. Each is on a plate, so that it can be
/// read over any molecule.
fn draw_labels(stage: &mut Stage, labels: Vec<(Caption, [DVec3; 2])>, size: Argument, span: &Span) -> Result<()> {
    if labels.len() > MOST_LABELS {
        fail!(
            "this would draw {} labels, and at most {MOST_LABELS} can be read; choose a part with molecule",
            labels.len()
        );
    }
    let size = text_size(stage, size)?;
    let ink = stage.pen.color.flat(1.0);
    let plate = if ink.truncate().max_element() > 0.4 { Vec4::new(0.03, 0.04, 0.06, 1.0) } else { Vec4::ONE } * 0.72;
    let mut placed = Vec::new();
    for (caption, ends) in labels {
        let [Some(from), Some(to)] = ends.map(|end| Bounds::of_points(stage.camera.lens, [end])) else { continue };
        let setting = caption.set(stage, f64::INFINITY, span)?;
        let across = (to.min - from.min).perp() / (to.min.distance(from.min) + 0.3 * size + 1e-9);
        let clearance = (setting.max - setting.min + DVec2::new(1.4, 1.0)) * size * 0.55;
        placed.push((setting, from.min.midpoint(to.min) + across * clearance));
    }
    let earlier = stage.molecule_labels.len();
    let boxes =
        placed.iter().map(|(setting, point)| [*point, (setting.max - setting.min + DVec2::new(0.8, 0.4)) * size]);
    stage.molecule_labels.extend(boxes);
    spread(&mut stage.molecule_labels, earlier);
    let boxes = stage.molecule_labels[earlier..].to_vec();
    // A label cannot be seen being drawn, so it fades in instead.
    let outer = (stage.pen.opacity, stage.pen.reveal);
    (stage.pen.opacity, stage.pen.reveal) = (outer.0 * outer.1, 1.0);
    let result = stage.on_screen(|stage| {
        for ((setting, _), [point, _]) in placed.into_iter().zip(boxes) {
            let middle = setting.min.midpoint(setting.max);
            let height = (setting.max.y - setting.min.y + 0.3).max(1.3);
            let half = (setting.max.x - setting.min.x) / 2.0 - 0.2;
            let mut spine = Outline::default();
            spine.add_polyline([-half, half].map(|x| middle.as_vec2() + Vec2::X * x as f32), false);
            let line = Some(Box::new(Line::new(Paint::color(plate), height as f32)));
            let backing = flyby_art::Shape { line, ..flyby_art::Shape::new(Geometry::Path(spine), DAffine2::IDENTITY) };
            let pose = DAffine2::from_scale_angle_translation(DVec2::splat(size), 0.0, point)
                * DAffine2::from_translation(-middle);
            stage.draw_set([vec![backing.into()], setting.marks].concat(), [setting.min, setting.max], pose)?;
        }
        Ok(())
    });
    (stage.pen.opacity, stage.pen.reveal) = outer;
    result
}

/// Pushes apart boxes that overlap, each a middle and a size. The first `fixed` of them stay. The push grows smoothly with
/// the overlap, so labels glide past each other as the view turns.
fn spread(boxes: &mut [[DVec2; 2]], fixed: usize) {
    let count = boxes.len();
    for own in (0..8).flat_map(|_| fixed..count) {
        for other in own.saturating_sub(MOST_LABELS)..own {
            let reach = (boxes[own][1] + boxes[other][1]) * 0.56;
            let apart = (boxes[own][0] - boxes[other][0]) / reach + DVec2::NEG_Y * 0.02;
            let length = apart.length();
            let push = if length < 1.0 { apart * reach * (0.5 * (1.0 - length) / (length + 0.1)) } else { DVec2::ZERO };
            boxes[own][0] += push;
            boxes[other][0] -= if other < fixed { DVec2::ZERO } else { push };
        }
    }
}

fn length_label(host: &PlacedMolecule, [from, to]: [DVec3; 2]) -> Caption {
    let length = from.distance(to) / reach(&host.pose);
    // Covalent bonds differ by hundredths.
    let decimals = if length < 1.995 { 2 } else { 1 };
    Caption::plain(format!("{length:.decimals$} Å"))
}

command! {
    struct HydrogenBondsCommand {
        takes { molecule: Thing }
        option "to" { other: Thing }
        option "within" { within: Number = 3.5 }
        flag "labels" { labels: Flag }
        option "size" { size: Number = 30.0 }
        with { naming: Naming }
    }
    step("hydrogen-bonds", hydrogen_bonds)
        .stays("it joins atoms")
        .help(
            "Draws the hydrogen bonds from one molecule to another, or within one, as dashes. They join a nitrogen or \
             an oxygen that can give a hydrogen to one that can take it, within so many ångströms and on its free side. \
             Labels give their lengths. They follow the molecules as those were last drawn, and fade in as a ligand \
             comes into its pocket.",
        )
        .example("dna pair \"G\"\naim pair\natoms licorice\ndraw pair\nhydrogen-bonds pair labels")
}

fn hydrogen_bonds(stage: &mut Stage, args: HydrogenBondsCommand) -> Result<()> {
    let mut place = |name: Word| located(stage, name, &atoms_named(stage.film, name)?);
    let own = place(args.molecule)?;
    let other = place(args.other.unwrap_or(args.molecule))?;
    let longest = stage.number(args.within)?;
    if !(2.3..=6.0).contains(&longest) {
        fail!(at args.within.span, "a hydrogen bond is from 2.3 to 6 ångströms long, between its heavy atoms");
    }
    stage.work(
        100 * (own.molecule.shown.len() + other.molecule.shown.len()) + other.positions().len(),
        "hydrogen bonds",
    )?;
    // The bonds are those of the ligand in its pocket, so that none flicker as it comes in.
    let into_own = invert(own.pose).unwrap_or(DAffine3::IDENTITY) * other.pose;
    let theirs: Vec<Vec3> =
        other.positions().iter().map(|own| into_own.transform_point3(own.as_dvec3()).as_vec3()).collect();
    let sides = [
        Side { molecule: &own.molecule, positions: own.positions() },
        Side { molecule: &other.molecule, positions: &theirs },
    ];
    let pairs = contacts::hydrogen_bonds(sides, longest as f32);
    if pairs.is_empty() && own.conformation.is_none() && other.conformation.is_none() {
        let other = args.other.map_or(String::new(), |other| format!(" to {}", quoted(other.text)));
        stage.warn(
            format!(
                "{} has no hydrogen bond{other} within {longest} Å; try a larger within",
                quoted(args.molecule.text)
            ),
            &args.call.span,
        );
    }
    stage.pen.opacity *= (1.0 - (own.away - other.away).abs() / LAST_APPROACH).max(0.0);
    let lines: Vec<[DVec3; 2]> =
        pairs.iter().map(|&[first, second]| [own.place_of(first), other.place_of(second)]).collect();
    if stage.pen.opacity <= 0.0 {
        return Ok(());
    }
    draw_rods(stage, &own, &lines, Rod::Dashed)?;
    let labels = lines.iter().filter(|_| args.labels.is_some()).map(|&ends| (length_label(&own, ends), ends));
    draw_labels(stage, labels.collect(), args.size, &args.call.span)
}

command! {
    struct MeasureCommand {
        takes { first: NewName, second: NewName }
        may_take { third: NewName }
        may_take { fourth: NewName }
        option "label" { label: Text }
        option "size" { size: Number = 34.0 }
        with { naming: Naming }
    }
    step("measure", measure)
        .stays("it joins atoms")
        .help(
            "Draws the distance between two places on molecules, the angle at the second of three, or the \
             dihedral of four, with its value \
             or a label of your own. A place is a molecule, for its middle, or that with a residue, an atom or both \
             after slashes: enzyme/A:25, water/H1 or enzyme/A:25/OD1. A click on an atom in the studio tells its \
             place. They follow the molecules as those were last drawn.",
        )
        .example("aim water\natoms sticks\ndraw water\nmeasure water/H1 water/O1 water/H2")
}

/// The molecule or the place that a word names, and the middle of its atoms in the camera's space.
fn addressed(stage: &mut Stage, word: Word) -> Result<(PlacedMolecule, DVec3)> {
    let molecule = atoms_named(stage.film, word)?;
    stage.work(molecule.structure.residues.len() + 20 * molecule.shown.len(), "measures")?;
    if let [first, _, ..] = molecule.residues()[..]
        && word.text.contains('/')
    {
        fail!(at word.span, "{} is in more than one residue; give a chain and a number, such as {}:{}", quoted(word.text), first.chain, first.numeral());
    }
    let placed = located(stage, word, &molecule)?;
    let middle = molecule.shown.iter().map(|&atom| placed.place_of(atom)).sum::<DVec3>() / molecule.shown.len() as f64;
    Ok((placed, middle))
}

/// The torsion about the middle one of three lines in a row, in degrees. It is above 0 if it is clockwise.
fn dihedral([a, b, c, d]: [DVec3; 4]) -> f64 {
    let [before, after] = [(b - a).cross(c - b), (c - b).cross(d - c)];
    libm::atan2((c - b).length() * (b - a).dot(after), before.dot(after)).to_degrees()
}

fn measure(stage: &mut Stage, args: MeasureCommand) -> Result<()> {
    let (host, first) = addressed(stage, args.first)?;
    let (_, second) = addressed(stage, args.second)?;
    let own_label = Caption::given(stage, args.label)?;
    let Some(third) = args.third else {
        draw_rods(stage, &host, &[[first, second]], Rod::Dashed)?;
        let caption = own_label.unwrap_or_else(|| length_label(&host, [first, second]));
        return draw_labels(stage, vec![(caption, [first, second])], args.size, &args.call.span);
    };
    let (_, third) = addressed(stage, third)?;
    if let Some(fourth) = args.fourth {
        let (_, fourth) = addressed(stage, fourth)?;
        draw_rods(stage, &host, &[[first, second], [second, third], [third, fourth]], Rod::Dashed)?;
        let caption =
            own_label.unwrap_or_else(|| Caption::plain(format!("{:.1}°", dihedral([first, second, third, fourth]))));
        return draw_labels(stage, vec![(caption, [second, third])], args.size, &args.call.span);
    }
    let arms = [first - second, third - second];
    let [Some(from), Some(to)] = arms.map(DVec3::try_normalize) else {
        fail!(at args.second.span, "an angle needs two places apart from its corner, which comes second");
    };
    let angle = from.angle_between(to);
    let across = to.reject_from_normalized(from).normalize_or(from.any_orthonormal_vector());
    let radius = (0.7 * arms[0].length().min(arms[1].length())).min(2.5 * reach(&host.pose));
    let on_arc = |share: f64, radius: f64| {
        second + (from * libm::cos(angle * share) + across * libm::sin(angle * share)) * radius
    };
    let arc: Vec<[DVec3; 2]> =
        (0..16).map(|step| [step, step + 1].map(|end| on_arc(f64::from(end) / 16.0, radius))).collect();
    draw_rods(stage, &host, &[[second, first], [second, third]], Rod::Dashed)?;
    draw_rods(stage, &host, &arc, Rod::Solid((0.035 * radius / reach(&host.pose)).max(0.01) as f32))?;
    let caption = own_label.unwrap_or_else(|| Caption::plain(format!("{:.1}°", angle.to_degrees())));
    draw_labels(stage, vec![(caption, [on_arc(0.5, 1.45 * radius); 2])], args.size, &args.call.span)
}

command! {
    struct ResidueLabelsCommand {
        takes { molecule: Thing }
        option "size" { size: Number = 30.0 }
        flag "chains" { chains: Flag }
        option "text" { text: Text }
        with { naming: Naming }
    }
    step("residue-labels", residue_labels)
        .stays("it follows residues")
        .help(
            "Writes the name and number of each residue of a molecule by its root, and with chains, its chain too; or else a text. \
             The labels follow the molecule as it was last drawn, and give way to each other.",
        )
        .example("dna helix \"GAT\" single\naim helix\natoms licorice\ndraw helix\nresidue-labels helix")
}

fn residue_labels(stage: &mut Stage, args: ResidueLabelsCommand) -> Result<()> {
    let molecule = atoms_named(stage.film, args.molecule)?;
    let placed = located(stage, args.molecule, &molecule)?;
    let own_text = Caption::given(stage, args.text)?;
    let label = |residue: &flyby_molecule::Residue| {
        let atoms: Vec<u32> = residue.atoms.clone().filter(|&atom| molecule.has(atom)).collect();
        let middle = atoms.iter().map(|&atom| placed.place_of(atom)).sum::<DVec3>() / atoms.len() as f64;
        let root = molecule.structure.guide_atom(residue).filter(|&atom| molecule.has(atom));
        let chain = if args.chains.is_some() { format!("{}:", residue.chain) } else { String::new() };
        let caption = own_text.clone().unwrap_or_else(|| Caption::plain(chain + &residue.label()));
        (caption, root.map_or(middle, |atom| placed.place_of(atom)))
    };
    let labels: Vec<(Caption, DVec3)> = molecule.residues().into_iter().map(label).collect();
    // Residues mostly line a pocket, so their labels stand back from its middle, and leave what it holds in view.
    let middle = labels.iter().map(|(_, root)| *root).sum::<DVec3>() / labels.len() as f64;
    let unit = reach(&placed.pose);
    let outward = |root: DVec3| {
        let across = (root - middle).with_z(0.0) / unit;
        root + across * (STANDING_BACK * unit / (across.length() + 1.0))
    };
    draw_labels(
        stage,
        labels.into_iter().map(|(caption, root)| (caption, [outward(root); 2])).collect(),
        args.size,
        &args.call.span,
    )
}
