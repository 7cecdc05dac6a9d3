//! Labels, lines and a clock, to explain a view of the solar system.

use flyby_animation::date;
use flyby_base::{Located, Result};
use flyby_film::{Arguments, Camera, Pen, Stage, Step, time_of};
use flyby_passes::{Card, FLAT_HEIGHT, Lens, Lines, Text};
use flyby_space::view::site;
use flyby_space::{Observer, tracks};
use flyby_text::Align;
use glam::{DAffine2, DAffine3, DVec2, DVec3};

use super::drawing::{alignment, text_size, written};
use super::space::{BODY, observer};
use crate::Session;
use crate::declare::{ALIGN, Action, Command, Parameter, Type, number, parameter};
use crate::session::Body;

const SITE: [Parameter; 2] = [number("latitude"), number("longitude")];

fn spanning(command: Command) -> Command {
    let command = command.option("from", &[parameter("from", Type::Date)]).option("to", &[parameter("to", Type::Date)]);
    command.option("width", &[number("width").or(2.0)]).nameable()
}

pub fn commands() -> Vec<Command> {
    vec![
        Command::new("label", Action::Step(label))
            .takes(&[BODY])
            .may_take(&[parameter("text", Type::Text)])
            .option("surface", &SITE)
            .option("size", &[number("size").or(28.0)])
            .option("toward", &[number("toward").or(45.0)])
            .nameable()
            .help(
                "Points out a body, or a latitude and longitude on it, by its name or a text. The label stands off toward \
                 an angle, anticlockwise from the right, and is hidden with what it marks.",
            )
            .example("show earth on 2017-08-21T18:26\nlabel earth \"Hopkinsville\" surface 36.97 -87.67"),
        Command::new("callout", Action::Step(callout))
.takes(&[parameter("text", Type::Text)])
.option("gap", &[number("gap").or(0.0)])
.option("size", &[number("size").or(28.0)])
.option("toward", &[number("toward").or(45.0)])
.nameable()
.help("Points out the origin with a text, as label does a body. It stands off by a gap, in the units of what is drawn there.")
.example("camera 0 0 6\nsphere 1\ncallout \"A ball\" gap 1"),
Command::new("pin", Action::Block(pin))
            .takes(&[BODY])
            .option("surface", &SITE)
            .help(
                "Draws the lines up to end as in a flat layer, with the origin on a body or on a latitude and longitude. \
                 They are hidden with that point.",
            )
            .example("show jupiter from earth on 2026-01-10\nfov 0.1\npin io\n  text \"Io\" at 0 40 size 30\nend"),
        spanning(Command::new("trajectory", Action::Step(trajectory)).takes(&[BODY]).option("around", &[parameter("around", Type::Body)]))
            .help(
                "Draws a body's way around its own centre or another body. Without dates it is one whole orbit, or a \
                 craft's flight near the layer's time. Planets and moons hide it.",
            )
            .example("time 1979-03-05\nview at jupiter distance 2e6\nspace\ntrajectory io\ncolor gold\ntrajectory voyager1 around jupiter"),
        spanning(Command::new("eclipse-track", Action::Step(eclipse_track)).takes(&[BODY]).needs("by", &[parameter("by", Type::Body)]))
            .help("Draws on a body the way that the middle of another's shadow takes. Without dates it is the eclipse near the layer's time.")
            .example("show earth from moon on 2017-08-21T18:26\ncolor gold\neclipse-track earth by moon"),
        Command::new("clock", Action::Step(clock))
            .may_take(&[parameter("text", Type::Text)])
            .option("at", &[number("x"), number("y")])
            .option("size", &[number("size").or(30.0)])
            .option("align", &[ALIGN])
            .nameable()
            .help(
                "Draws the layer's time in UTC, at the bottom right of the screen or at a point of it. The text is a \
                 pattern, as for the function date.",
            )
            .example("show saturn on 1981-08-26T03:24\nclock \"%-d %B %Y  %H:%M\""),
    ]
}

/// A point that something follows.
struct Mark {
    on_screen: DVec2,
    /// Of the body on the screen; 0 for a place on it.
    radius: f64,
    /// It fades as it nears a body's edge, so that it does not blink out.
    shown: f64,
}

fn mark(stage: &mut Stage, step: &Step) -> Result<Option<Mark>> {
    let Some(observer) = observer(stage, step)? else { return Ok(None) };
    let body = stage.film.needed_body(&step.arguments, "body")?;
    if !body.exists(observer.sight.station.time) {
        return Ok(None);
    }
    body.extrapolated(observer.sight.station.time).into_iter().for_each(|it| stage.warn(it, &step.arguments.span));
    let placed = observer.place(body)?;
    let (mut point, mut radius, mut shown) = (placed.pose.translation, observer.outline(&placed), 1.0);
    if let Some(latitude) = stage.optional_number(step, "latitude")? {
        let found = site(body, latitude, stage.number(step, "longitude")?, 0.0, placed.seen.time);
        let ((place, compass), turn) = (found.at(step.arguments.place("latitude"))?, observer.sight.camera_from_j2000);
        (point, radius) = (point + turn * place * placed.scale, 0.0);
        shown = ((turn * compass.z_axis).dot(-point.normalize_or(DVec3::Z)) * 12.0).clamp(0.0, 1.0);
    }
    shown *= tracks::clearance(point, &observer.obstacles(Some(body))?);
    let on_screen = observer.on_screen(point).filter(|it| shown > 0.0 && it.length() < 1e5 && radius < 1e5);
    Ok(on_screen.map(|on_screen| Mark { on_screen, radius, shown }))
}

fn label(stage: &mut Stage, step: &Step) -> Result<()> {
    let given = step.arguments.get("text").map(|_| written(stage, step)).transpose()?;
    let text = given.unwrap_or(stage.film.needed_body(&step.arguments, "body")?.title());
    mark(stage, step)?.map_or(Ok(()), |mark| point_out(stage, step, text, mark))
}

fn callout(stage: &mut Stage, step: &Step) -> Result<()> {
    let (text, gap, pose, lens) = (written(stage, step)?, stage.number(step, "gap")?, stage.pose(), stage.camera.lens);
    let scale = lens.focal(FLAT_HEIGHT) / lens.depth(pose.translation);
    let mark = Mark {
        on_screen: pose.translation.truncate() * scale,
        radius: gap * pose.matrix3.x_axis.length() * scale,
        shown: 1.0,
    };
    if scale > 0.0 && mark.on_screen.length() + mark.radius.abs() < 1e5 && stage.ink().w > 0.0 {
        point_out(stage, step, text, mark)
    } else {
        Ok(())
    }
}

fn point_out(stage: &mut Stage, step: &Step, text: String, Mark { on_screen, radius, shown }: Mark) -> Result<()> {
    let (size, way) = (text_size(stage, step)?, DVec2::from_angle(stage.number(step, "toward")?.to_radians()));
    let (color, out) = (stage.ink() * shown as f32, |by: f64| on_screen + way * (radius + by * size));

    if step.arguments.get("latitude").is_some() {
        let pose = DAffine3::from_translation(on_screen.extend(0.0)) * DAffine3::from_scale(DVec3::splat(size * 0.14));
        stage.draw(Card { lens: Lens::Flat, pose, color, picture: None, round: true })?;
    }
    let leader = vec![out(0.35).extend(0.0), out(1.3).extend(0.0)];
    stage.draw(Lines { lens: Lens::Flat, paths: vec![leader], width: (size / 18.0) as f32, color: color * 0.7 })?;
    let align = match way.x {
        ..-0.3 => Align::Right,
        ..0.3 => Align::Center,
        _ => Align::Left,
    };
    let pose =
        DAffine2::from_scale_angle_translation(DVec2::splat(size), 0.0, out(1.6) + DVec2::Y * way.y * size * 0.35);
    stage.draw(Text { text, pose, align, spacing: 0.02, tabular: true, color })
}

fn pin(session: &mut Session, arguments: &Arguments, body: Body) -> Result<()> {
    let body = session.collect(body, &[])?;
    session.add(Step { command: "pin", arguments: arguments.clone(), body, apply: draw_pinned });
    Ok(())
}

fn draw_pinned(stage: &mut Stage, step: &Step) -> Result<()> {
    let Some(Mark { on_screen, shown, .. }) = mark(stage, step)? else { return Ok(()) };
    let pen = Pen { color: stage.pen.color, opacity: stage.pen.opacity * shown, ..Pen::default() };
    stage.apart(Camera::flat(on_screen), Vec::new(), pen, |stage| stage.nested(&step.body))
}

type Paths = Vec<Vec<DVec3>>;

fn draw_track(
    stage: &mut Stage,
    step: &Step,
    trace: impl FnOnce(&Observer, Option<f64>, Option<f64>) -> Result<Paths>,
) -> Result<()> {
    let mut end =
        |field| stage.optional_number(step, field)?.map(date::checked).transpose().at(step.arguments.place(field));
    let (from, to, width) = (end("from")?, end("to")?, stage.number(step, "width")?.clamp(0.0, 200.0) as f32);
    let Some(observer) = observer(stage, step)? else { return Ok(()) };
    let paths = trace(&observer, from, to)?;
    // Each point costs about as much as a short loop.
    stage.scope.spend_on(paths.iter().map(Vec::len).sum::<usize>() * 20)?;
    stage.draw(Lines { lens: observer.lens, paths, width, color: stage.ink() })
}

fn trajectory(stage: &mut Stage, step: &Step) -> Result<()> {
    let (body, around) =
        (stage.film.needed_body(&step.arguments, "body")?, stage.film.body(&step.arguments, "around")?);
    let around = around.or(body.centre()).unwrap_or(flyby_space::Body::named("sun")?);
    draw_track(stage, step, |observer, from, to| tracks::path(observer, body, around, from, to))
}

fn eclipse_track(stage: &mut Stage, step: &Step) -> Result<()> {
    let (on, by) = (stage.film.needed_body(&step.arguments, "body")?, stage.film.needed_body(&step.arguments, "by")?);
    draw_track(stage, step, |observer, from, to| tracks::eclipse(observer, by, on, from, to))
}

fn clock(stage: &mut Stage, step: &Step) -> Result<()> {
    if stage.scope.definition("time").is_none() {
        stage.warn(
            "this layer has no time for its clock; move it to the layer of the view, or add a time".into(),
            &step.arguments.span,
        );
    }
    let pattern = step.arguments.get("text").map(|_| written(stage, step)).transpose()?;
    let text = date::format(time_of(&mut stage.scope)?, pattern.as_deref().unwrap_or("%-d %B %Y  %H:%M UTC"));
    let corner = DVec2::new(stage.aspect(), -1.0) * FLAT_HEIGHT / 2.0 + DVec2::new(-70.0, 70.0);
    let at = DVec2::new(
        stage.optional_number(step, "x")?.unwrap_or(corner.x),
        stage.optional_number(step, "y")?.unwrap_or(corner.y),
    );
    let align =
        if step.arguments.get("align").or(step.arguments.get("x")).is_some() { alignment(step) } else { Align::Right };
    let pose = DAffine2::from_scale_angle_translation(DVec2::splat(text_size(stage, step)?), 0.0, at);
    stage.draw(Text {
        text: text.at(step.arguments.place("text"))?,
        pose,
        align,
        spacing: 0.0,
        tabular: true,
        color: stage.ink(),
    })
}
