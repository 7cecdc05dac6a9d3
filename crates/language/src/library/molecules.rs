//! Blobs and molecules.

use std::collections::BTreeSet;
use std::sync::Arc;

use flyby_animation::show_number;
use flyby_base::{Cost, Located, Result, fail, limits, one_of, quoted};
use flyby_film::{Arguments, AtomStyle, Stage, Step, Stored, Thing};
use flyby_molecule::{Choice, Molecule, Scheme, dna};
use flyby_passes::solids::{Atoms, Balls, BlobStyle, Cue, Material, Shape, Solid};
use flyby_picture::Color;
use glam::{DAffine3, DMat3, DVec3};

use super::drawing::radius;
use crate::Session;
use crate::declare::{Action, Command, Home, POINT, Parameter, Type, number, parameter};

pub(super) const SCHEME: Parameter = parameter("scheme", Type::Choice(Scheme::NAMES));
pub(super) const NEW: Parameter = parameter("name", Type::NewName);

pub(super) fn defining(command: Command) -> Command {
    command.sets(Home::Definition, |arguments| vec![format!("thing {}", arguments.name("name"))])
}

pub fn commands() -> Vec<Command> {
    vec![
        Command::new("blob", Action::Step(blob))
            .takes(&POINT)
            .takes(&[number("radius")])
            .nameable()
            .help("Draws a blob, which alone is a sphere of this radius, and near others flows into them. Their colours blend.")
            .example("camera 0 0 6\ncolor tomato\nblob -0.9 0 0 0.8\ncolor gold\nblob 0.9 0 0 0.8"),
        Command::new("blobbiness", Action::Step(blobbiness))
            .takes(&[number("blobbiness")])
            .help(
                "Sets how far the blobs and molecules after it flow together, from 0 for hard spheres to 2. It is 0.5 until set. \
                 Only those of one blobbiness, finish and opacity blend.",
            )
            .example("camera 0 0 6\nblobbiness 1.2\nblob -1 0 0 0.7\nblob 1 0 0 0.7"),
        Command::new("atoms", Action::Step(atoms))
            .takes(&[parameter("style", Type::Choice(&["blobs", "spheres", "sticks"]))])
            .option("size", &[number("size").or(1.0)])
            .help("Sets how the molecules after it are drawn: as blobs, space-filling, or ball and stick. Size multiplies their atoms' radii.")
            .example("dna pair \"GC\" hydrogens\ncamera 0 20 30\natoms sticks\ndraw pair"),
        Command::new("occlusion", Action::Step(occlusion))
            .takes(&[number("strength")])
            .help("Sets how dark the crevices of the blobs and molecules after it are, from 0. It is 1 until set.")
            .example("dna helix \"GATTACAGATTACA\"\ncamera 0 0 90\nocclusion 2\ndraw helix"),
        Command::new("depth-cue", Action::Step(depth_cue))
            .takes(&[number("share")])
            .option("between", &[number("near"), number("far")])
            .help(
                "Fades the far parts of the blobs and molecules after it into the background, by a share from 0 to 1. It grows \
                 between two distances from the camera, or else across them.",
            )
            .example("dna helix \"GATTACAGATTACA\"\ncamera 0 0 90\ndepth-cue 0.8\ndraw helix"),
        defining(Command::new("molecule", Action::Run(choose)))
            .takes(&[NEW])
            .needs("from", &[parameter("source", Type::Thing)])
            .option("color", &[SCHEME])
            .list("chain", parameter("chain", Type::NewName))
            .list("residue", parameter("residue", Type::NewName))
            .option("numbers", &[number("first"), number("last")])
            .option("water", &[])
            .option("hydrogens", &[])
            .help(
                "Defines a molecule as another one, or a part of it in the same place. Its colour is by element, chain or residue, \
                 or plain to take the present one. It keeps only these chains, kinds of residue and residue numbers. Water shows \
                 only if asked for, and hydrogens are placed where they are missing.",
            )
            .example("dna helix \"GATTACA\"\nmolecule half from helix chain A color residue\ncamera 0 0 60\ndraw half"),
        defining(Command::new("dna", Action::Run(build_dna)))
            .takes(&[NEW, parameter("bases", Type::NewName)])
            .option("single", &[])
            .option("color", &[SCHEME])
            .option("hydrogens", &[])
            .help("Defines B-DNA along y from the letters of chain A, which runs 5′ to 3′ upwards. Chain B is its complement, unless it is single.")
            .example("dna helix \"CGCGAATTCGCG\" color residue\ncamera 0 0 80\ndraw helix"),
        defining(Command::new("enzyme", Action::Run(build_enzyme)))
            .takes(&[NEW, number("radius")])
            .option("hole", &[number("hole").or(0.0)])
            .option("count", &[number("count").or(70.0)])
            .option("color", &[parameter("color", Type::Color)])
            .option("seed", &[number("seed").or(1.0)])
            .help("Defines a molecule of this radius from random blobs. With a hole of some radius, it is a ring about y. Each seed gives another.")
            .example("enzyme ring 18 hole 9 color teal\ncamera 0 40 60\ndraw ring"),
    ]
}

impl Session {
    /// Lets passes name its atoms.
    pub(super) fn keep_molecule(&mut self, molecule: Arc<Molecule>) -> Result<Thing> {
        self.spend(molecule.balls.balls.len() / 8)?;
        self.film.assets.entry(molecule.id.clone()).or_insert_with(|| Stored {
            path: String::new(),
            bytes: molecule.balls.encode().into(),
            pixels: 0,
        });
        Ok(Thing::Molecule(molecule))
    }

    /// Counts the making of a molecule against the budget. Its hydrogens are about as many again.
    fn afford_atoms(&mut self, count: usize, choice: &Choice) -> Result<()> {
        let atom = Cost { steps: if choice.hydrogens { 90 } else { 25 }, bytes: 200 };
        self.budget.spend(atom.times(count), "molecules")
    }

    pub(super) fn molecule(&self, arguments: &Arguments, field: &str) -> Result<Arc<Molecule>> {
        self.film.named(&arguments[field], "molecule", |thing| {
            if let Thing::Molecule(it) = thing { Some(it.clone()) } else { None }
        })
    }

    fn define_molecule(&mut self, arguments: &Arguments, molecule: Molecule) -> Result<()> {
        let thing = self.keep_molecule(Arc::new(molecule))?;
        self.film.things.insert(arguments.name("name").clone(), thing);
        Ok(())
    }
}

pub(super) fn scheme(arguments: &Arguments) -> Option<Scheme> {
    arguments.word("scheme").and_then(|name| Scheme::named(name))
}

fn choice(session: &mut Session, arguments: &Arguments) -> Result<Choice> {
    let (words, has) = (
        |field| arguments.all(field).filter_map(|it| it.word().cloned()).collect(),
        |flag| arguments.get(flag).is_some(),
    );
    let [first, last] = ["first", "last"].map(|field| arguments.get(field).map(|it| session.fixed(it)).transpose());
    let (scheme, numbers) = (scheme(arguments).unwrap_or_default(), first?.zip(last?));
    Ok(Choice {
        scheme,
        chains: words("chain"),
        residues: words("residue"),
        numbers,
        water: has("water"),
        hydrogens: has("hydrogens"),
    })
}

fn choose(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let (source, choice) = (session.molecule(arguments, "source")?, choice(session, arguments)?);
    if source.is_blobs {
        fail!(at arguments["source"].span, "{} is made of blobs, and has no atoms to choose from", quoted(arguments.name("source")));
    }
    let chains = source.chains();
    if let Some(missing) = arguments.all("chain").find(|it| it.word().is_some_and(|name| !chains.contains(name))) {
        fail!(at missing.span, "this molecule has no chain {}; choose {}", missing, one_of(chains.iter().take(30)));
    }
    let residues: BTreeSet<String> = source.all.iter().map(|atom| atom.residue.to_uppercase()).collect();
    if let Some(missing) =
        arguments.all("residue").find(|it| it.word().is_some_and(|name| !residues.contains(&name.to_uppercase())))
    {
        fail!(at missing.span, "this molecule has no residue {missing}; choose {}", one_of(residues.iter().take(30)));
    }
    session.afford_atoms(source.all.len(), &choice)?;
    session.define_molecule(arguments, Molecule { origin: source.origin, ..Molecule::of(source.all.clone(), &choice)? })
}

fn build_dna(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let bases = dna::parse(arguments.name("bases")).at(&arguments["bases"].span)?;
    let (is_single, choice) = (arguments.get("single").is_some(), choice(session, arguments)?);
    session.afford_atoms(bases.len() * if is_single { 21 } else { 41 }, &choice)?;
    let molecule = Molecule::of(dna::helix(&bases, is_single).into(), &choice)?;
    session.define_molecule(arguments, molecule)
}

fn build_enzyme(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let (radius, hole) = (session.fixed(&arguments["radius"])?, session.fixed(&arguments["hole"])?);
    if !(1e-6..=1e6).contains(&radius) || !(0.0..radius * 0.99).contains(&hole) {
        fail!(at arguments["radius"].span, "an enzyme's radius is from 1e-6 to 1e6, and more than its hole's");
    }
    let (count, seed) = (
        session.whole(&arguments["count"], "the count", 1..=20_000)?,
        session.whole(&arguments["seed"], "a seed", 0..=u32::MAX)?,
    );
    let color = arguments
        .get("color")
        .map(|color| session.in_shot(0, 0.0, |scope| scope.evaluate(color)?.color().at(&color.span)));
    let color = color.transpose()?.unwrap_or(Color::from_levels([120, 190, 200, 255])).linear(1.0).truncate();
    session.define_molecule(arguments, flyby_molecule::enzyme(radius as f32, hole as f32, count, color, seed.into()))
}

fn within(stage: &mut Stage, step: &Step, field: &str, most: f32) -> Result<f32> {
    let number = stage.number(step, field)?;
    if !(0.0..=most.into()).contains(&number) {
        fail!(at step.arguments.place(field), "{} runs from 0 to {most}, not to {}", step.command, show_number(number, 6));
    }
    Ok(number as f32)
}

fn blobbiness(stage: &mut Stage, step: &Step) -> Result<()> {
    within(stage, step, "blobbiness", BlobStyle::MOST_BLOBBY).map(|it| stage.pen.blobs.blobbiness = it)
}

fn occlusion(stage: &mut Stage, step: &Step) -> Result<()> {
    within(stage, step, "strength", 10.0).map(|it| stage.pen.blobs.occlusion = it)
}

fn atoms(stage: &mut Stage, step: &Step) -> Result<()> {
    stage.pen.blobs.size = within(stage, step, "size", 4.0)?;
    stage.pen.atoms = match &**step.arguments.name("style") {
        "blobs" => AtomStyle::Blobs,
        "spheres" => AtomStyle::Spheres,
        _ => AtomStyle::Sticks,
    };
    Ok(())
}

fn depth_cue(stage: &mut Stage, step: &Step) -> Result<()> {
    let (share, between) = (
        within(stage, step, "share", 1.0)?,
        stage.optional_number(step, "near")?.zip(stage.optional_number(step, "far")?),
    );
    if between.is_some_and(|(near, far)| far <= near) {
        fail!(at step.arguments.place("near"), "a depth cue goes from a nearer distance to a farther; swap them, or part them");
    }
    let color = stage.scope.symbol("background")?.map_or(Ok(Color::BLACK), |it| it.color())?.linear(1.0).truncate();
    stage.pen.blobs.cue = (share > 0.0).then_some(Cue { share, color, between: between.map(Into::into) });
    Ok(())
}

fn keeps_spheres(map: DMat3) -> bool {
    let square = map.transpose() * map;
    square.abs_diff_eq(DMat3::IDENTITY * square.x_axis.x, 1e-6 * square.x_axis.x)
}

/// Blobs in a row go into one list, in the space of the first, for as long as they are round there.
fn blob(stage: &mut Stage, step: &Step) -> Result<()> {
    let (centre, radius, pose) = (stage.point(step)?, radius(stage, step)?, stage.pose());
    let (color, style) = (stage.pen.color.linear(1.0), BlobStyle { size: 1.0, ..stage.pen.blobs });
    let material = Material {
        color: glam::Vec4::splat(color.w * stage.pen.opacity as f32),
        finish: stage.pen.finish,
        ..Material::default()
    };
    let ball = |centre: DVec3, radius: f64| {
        let ([x, y, z], [red, green, blue]) = (centre.as_vec3().to_array(), (color.truncate() / color.w).to_array());
        Some([x, y, z, radius as f32, red, green, blue])
            .filter(|it| it[3] > 1e-15 && it.iter().all(|part| part.abs() < 1e15))
    };
    if let Some(Solid {
        shape: Shape::Blobs { atoms: Atoms::Listed(list), style: own },
        material: last,
        pose: first,
        ..
    }) = stage.last_solid()
        && (*own, &*last) == (style, &material)
        && let Some(list) = Arc::get_mut(list).filter(|it| it.balls.len() < limits::ATOMS)
        && let into = (if *first == pose { DAffine3::IDENTITY } else { first.inverse() * pose })
        && keeps_spheres(into.matrix3)
    {
        list.balls.extend(ball(into.transform_point3(centre), radius * libm::cbrt(into.matrix3.determinant().abs())));
        return Ok(());
    }
    let Some(ball) = ball(centre, radius).filter(|_| pose.matrix3.determinant().is_normal()) else { return Ok(()) };
    stage.warn_if_lost(radius, &step.arguments.span);
    let atoms = Atoms::Listed(Arc::new(Balls { balls: vec![ball], bonds: Vec::new() }));
    stage.draw_solid(Solid::new(Shape::Blobs { atoms, style }, material, DAffine3::IDENTITY))
}

pub(super) fn draw_posed(stage: &mut Stage, molecule: &Molecule, pose: DAffine3, opacity: f64) -> Result<()> {
    let (own, material) = (
        stage.pen.blobs,
        Material { color: stage.ink() * opacity as f32, finish: stage.pen.finish, ..Material::default() },
    );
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

pub(super) fn draw(stage: &mut Stage, step: &Step, molecule: &Molecule) -> Result<()> {
    let span = &step.arguments.span;
    let centred = DAffine3::from_translation(-molecule.centre);
    if step.arguments.get("fit").is_some() {
        stage.warn_if_lost(1.0, span);
        return draw_posed(stage, molecule, DAffine3::from_scale(DVec3::splat(1.0 / molecule.radius)) * centred, 1.0);
    }
    stage.warn_if_lost(molecule.radius / 6.0, span);
    if step.arguments.get("centred").is_some() {
        return draw_posed(stage, molecule, centred, 1.0);
    }
    // Files in the same coordinates, such as a protein and its docked ligand, keep their places to each other.
    let shift = molecule.origin.map_or(DVec3::ZERO, |own| own - *stage.molecule_origin.get_or_insert(own));
    if shift != DVec3::ZERO && !stage.sees(molecule.centre + shift, molecule.radius) {
        let name = step.arguments.name("name");
        let message = format!(
            "{} is out of the frame, {} Å from the layer's first molecule as their files place them; for its own centre, write draw {name} centred",
            quoted(name),
            show_number((molecule.centre + shift).length(), 3)
        );
        stage.warn(message, span);
    }
    draw_posed(stage, molecule, DAffine3::from_translation(shift), 1.0)
}
