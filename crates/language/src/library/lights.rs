//! The lights of a layer.

use flyby_base::{Result, fail, limits};
use flyby_film::{Arguments, Stage, Step};
use flyby_passes::solids::{Beam, Light, Source};
use flyby_picture::Color;
use glam::DVec3;

use crate::Session;
use crate::declare::{Action, Command, Home, POINT, SWITCH, Type, number, parameter};

pub fn commands() -> Vec<Command> {
    vec![
        Command::new("light", Action::Step(light))
            .takes(&[parameter("kind", Type::Choice(&["sun", "point", "spot", "sky"]))])
            .may_take(&POINT)
            .option("at", &[number("at-x").or(0.0), number("at-y").or(0.0), number("at-z").or(0.0)])
            .option("color", &[parameter("color", Type::Color)])
            .option("intensity", &[number("intensity").or(1.0)])
            .option("size", &[number("size").or(0.0)])
            .option("reach", &[number("reach")])
            .option("angle", &[number("angle").or(40.0)])
            .option("edge", &[number("edge").or(0.3)])
            .option("shadows", &[parameter("shadows", SWITCH)])
            .nameable()
            .help(
                "Adds a light to the whole layer: sun, point, spot or sky. A sun lies in the direction X Y Z, and \
                 transforms do not move it. A point or a spot stands at X Y Z; at its reach, if given, it is half as \
                 bright. A spot aims at a point, in a cone of this angle whose edge is that share soft. A sky takes no \
                 X Y Z and shines from all around. Size softens shadows: degrees for a sun, units for the others. A \
                 layer with no light is lit like a studio.",
            )
            .example("camera 0 2 6\nlight spot 2 4 2 color wheat\nlight sky intensity 0.1\nsphere 0.6\ntranslate 0 -0.7 0\nbox 8 0.2 8"),
        Command::new("shadows", Action::Run(shadows))
            .takes(&[parameter("state", SWITCH)])
            .sets(Home::Layer, |_| vec!["layer shadows".into()])
            .help("Sets whether the layer's objects shadow and eclipse each other. They do until it is set.")
            .example("show saturn\nshadows off"),
    ]
}

fn shadows(session: &mut Session, arguments: &Arguments) -> Result<()> {
    session.film.open_layer().no_shadows = arguments.is_off("state");
    Ok(())
}

fn beam(stage: &mut Stage, step: &Step, from: DVec3) -> Result<Beam> {
    let at = DVec3::new(stage.number(step, "at-x")?, stage.number(step, "at-y")?, stage.number(step, "at-z")?);
    let Some(axis) = stage.pose().transform_vector3(at - from).try_normalize() else {
        fail!("this spot stands at the point that it aims at; move it, or aim it with at X Y Z");
    };
    let half = stage.number(step, "angle")?.clamp(0.0, 360.0).to_radians() / 2.0;
    let edge = stage.number(step, "edge")?.clamp(0.01, 1.0);
    Ok(Beam { axis, inner: libm::cos(half * (1.0 - edge)), outer: libm::cos(half) })
}

fn source(stage: &mut Stage, step: &Step) -> Result<Source> {
    let (kind, turn) = (&**step.arguments.name("kind"), stage.camera.from_world.matrix3);
    let given = |field: &&str| step.arguments.get(field).is_some_and(|it| it.span.start < it.span.end);
    let foreign: &[&str] = match kind {
        "sky" => &["x", "at-x", "size", "reach", "angle", "edge"],
        "sun" => &["at-x", "reach", "angle", "edge"],
        "point" => &["at-x", "angle", "edge"],
        _ => &[],
    };
    if let Some(field) = foreign.iter().copied().find(given) {
        let word = if field == "x" { "X Y Z" } else { field.trim_end_matches("-x") };
        let advice = if field == "x" {
            "give its colour with color, and its strength with intensity"
        } else {
            "remove it, or use a spot"
        };
        fail!(at step.arguments[field].span, "a {kind} light has no use for {word}; {advice}");
    }
    if kind == "sky" {
        return Ok(Source::Sky { up: turn.y_axis });
    }
    if step.arguments.get("x").is_none() {
        fail!(at step.arguments["kind"].span.after(), "a {kind} light needs X Y Z here; write light {kind} 2 3 4");
    }
    let (point, size) = (stage.point(step)?, stage.number(step, "size")?.max(0.0));
    if kind == "sun" {
        let Some(toward) = point.try_normalize() else {
            fail!(at step.arguments["x"].span, "a light needs a direction; make one of X, Y and Z other than 0");
        };
        return Ok(Source::Sun { toward: turn * toward, radius: libm::tan(size.min(120.0).to_radians() / 2.0) });
    }
    let (position, scale) = (stage.pose().transform_point3(point), stage.pose().matrix3.x_axis.length());
    if !(position.length() + size * scale).le(&1e60) {
        fail!("this light is too far off or too large to compute with; use smaller numbers");
    }
    let reach = stage.optional_number(step, "reach")?.map(|reach| (reach * scale).clamp(1e-30, 1e60));
    let beam = (kind == "spot").then(|| beam(stage, step, point)).transpose()?;
    Ok(Source::Point { position, radius: size * scale / 2.0, reach, beam })
}

fn light(stage: &mut Stage, step: &Step) -> Result<()> {
    let source = source(stage, step)?;
    if stage.lights.len() >= limits::LIGHTS {
        fail!("a layer has at most {} lights; remove some", limits::LIGHTS);
    }
    let opacity = stage.optional_number(step, "opacity")?.unwrap_or(1.0).clamp(0.0, 1.0);
    let intensity = stage.number(step, "intensity")?.clamp(0.0, 1e6) * opacity;
    let color = stage.color(step, "color")?.unwrap_or(Color::WHITE).linear(intensity).truncate();
    stage.lights.push(Light { source, color, shadows: !step.arguments.is_off("shadows") });
    Ok(())
}
