//! The parts of a space scene, for scenes that users lay out themselves.

use flyby_animation::{Expression, show_number};
use flyby_base::{Result, fail};
use flyby_film::{DEFAULT_FOV, Stage, Step, Thing};
use flyby_passes::{Casters, Glow, Half, Lens, Planet, ProfileSpan, Rings, Sheet, Stars};
use flyby_space::saturn_rings;
use glam::{DMat3, DVec3, Vec3};

use crate::declare::{Action, Command, Type, number, parameter};

pub fn commands() -> Vec<Command> {
    vec![
        Command::new("planet", Action::Step(planet))
            .option("dust", &[number("dust").or(0.0)])
            .option("limb", &[number("limb").or(0.0)])
.option("ambient", &[number("ambient").or(0.0)])
            .nameable()
            .help(
                "Draws a lit sphere of radius 1, its pole along y. The middle of its texture faces +z. With dust 1 it \
                 is bright to its edge like the Moon, and limb darkens that edge; ambient lights its night side.",
            )
            .example("camera 0 0 4\ntexture moon\nplanet dust 0.8"),
        Command::new("rings", Action::Step(rings))
            .takes(&[number("inner"), number("outer")])
            .option("half", &[parameter("half", Type::Choice(&["back", "front"]))])
            .option("depth", &[number("depth")])
.option("dust", &[number("dust").or(0.0)])
            .nameable()
            .help(
                "Draws rings of particles in the x-z plane. With depth they are even, of that optical depth, or follow a curve from end to end; without, \
                 they are banded like Saturn's. Dust shines against the light. Whole rings pass behind and before a planet at their centre.",
            )
            .example("camera 0 1.6 5\nlight sun -1 0.5 1\ntexture saturn\nplanet\nrings 1.24 2.27"),
        Command::new("stars", Action::Step(stars))
            .option("brightness", &[number("brightness").or(1.0)])
            .nameable()
            .help("Draws the real stars, with the celestial north pole along y. Rotations turn the sky.")
            .example("camera 0 0 0 at 1 0 0\nstars brightness 2"),
        Command::new("glow", Action::Step(glow))
            .takes(&[number("radius")])
            .option("glare", &[number("glare").or(12.0)])
            .nameable()
            .help("Draws a shining disc at the origin, like the Sun. Its glare is this wide on a screen 1080 high.")
            .example("color gold\nglow 30 glare 20"),
    ]
}

fn planet(stage: &mut Stage, step: &Step) -> Result<()> {
    if stage.camera.lens == Lens::Flat && (stage.pose().matrix3.x_axis.length() - 1.0).abs() < 1e-9 {
        let message = "this planet is one unit in a layer 1080 high; add a camera, such as camera 0 0 4, or a scale";
        stage.warn(message.into(), &step.arguments.span);
    }
    let planet = Planet {
        lens: stage.camera.lens,
        pose: stage.pose(),
        color: stage.ink(),
        map: stage.pen.texture.clone(),
        dust: stage.number(step, "dust")?.clamp(0.0, 1.0) as f32,
        ambient: Vec3::splat(stage.number(step, "ambient")?.clamp(0.0, 1e6) as f32),
        limb: stage.number(step, "limb")?.clamp(0.0, 1.0) as f32,
        bump: stage.pen.bump.clone(),
        umbra: Vec3::ZERO,
        suns: Vec::new(),
        shadows: Casters::default(),
    };
    stage.draw_lit(planet)
}

fn rings(stage: &mut Stage, step: &Step) -> Result<()> {
    let (inner, outer) = (stage.number(step, "inner")?, stage.number(step, "outer")?);
    if inner < 0.0 || outer < inner || outer > 1e15 {
        let (inner, outer) = (show_number(inner, 6), show_number(outer, 6));
        fail!(at step.arguments["inner"].span, "rings cannot run from {inner} to {outer}; go from 0 or more, outwards, to at most 1e15");
    }
    let curve = step
        .arguments
        .get("depth")
        .and_then(|it| if let Expression::Symbol(name) = &it.expression { stage.film.things.get(name) } else { None });
    let (table, depth) = match curve {
        Some(Thing::Curve(curve)) => (Some(super::curves::profile(stage, curve)?), None),
        _ => (None, stage.optional_number(step, "depth")?),
    };
    if depth.is_some_and(|depth| depth < 0.0) {
        fail!(at step.arguments.place("depth"), "an optical depth cannot be negative; 0 is clear and 5 is opaque");
    }
    // Saturn's bright rings are stretched to fit.
    let (from, to) = saturn_rings::BRIGHT;
    let stretched = |radius: f64| inner + (radius - from) / (to - from) * (outer - inner);
    let banded = ProfileSpan {
        table: saturn_rings::profile(),
        inner: stretched(saturn_rings::INNER),
        outer: stretched(saturn_rings::OUTER),
    };
    let sheet = Sheet {
        pose: stage.pose(),
        inner,
        outer,
        depth: depth.unwrap_or(1.0).min(1e6) as f32,
        opacity: stage.ink().w,
        profile: table.map(|table| ProfileSpan { table, inner, outer }).or(depth.is_none().then_some(banded)),
    };
    let half = step.arguments.word("half").map(|half| if &**half == "back" { Half::Back } else { Half::Front });
    let (lens, color) = (stage.camera.lens, (stage.ink() / stage.ink().w.max(1e-9)).truncate());
    let dust = stage.number(step, "dust")?.clamp(0.0, 1.0) as f32;
    stage.draw_lit(Rings {
        lens,
        sheet,
        half,
        planet: 0.0,
        color,
        dust,
        spokes: None,
        suns: Vec::new(),
        shadows: Casters::default(),
    })
}

fn stars(stage: &mut Stage, step: &Step) -> Result<()> {
    let brightness = (stage.number(step, "brightness")?.clamp(0.0, 1e6) * stage.pen.opacity) as f32;
    let axes = stage.pose().matrix3;
    let turn = DMat3::from_cols(
        axes.x_axis.normalize_or(DVec3::X),
        axes.y_axis.normalize_or(DVec3::Y),
        axes.z_axis.normalize_or(DVec3::Z),
    );
    let lens = if stage.camera.lens == Lens::Flat { Lens::Fov(DEFAULT_FOV) } else { stage.camera.lens };
    stage.draw(Stars { lens, sky: turn * flyby_space::WORLD_FROM_J2000, brightness })?;
    stage.make_backdrop(stage.count() - 1);
    Ok(())
}

fn glow(stage: &mut Stage, step: &Step) -> Result<()> {
    let pose = stage.pose();
    let radius = super::drawing::radius(stage, step)? * pose.matrix3.x_axis.length();
    let glare = (stage.number(step, "glare")? / flyby_passes::FLAT_HEIGHT).clamp(0.0, 10.0) as f32;
    stage.draw(Glow {
        lens: stage.camera.lens,
        centre: pose.translation,
        radius,
        glare,
        color: stage.ink(),
        shine: 1.0,
        corona: 0.0,
        north: DVec3::ZERO,
    })
}
