//! Labels, lines and a clock, to explain a view of the solar system.

use flyby_animation::date;
use flyby_art::{Brush, Figure, Mark, Marks, Paint};
use flyby_base::{Located, Result};
use flyby_film::{Camera, Optional, Pen, Stage, Step, Word, time_of};
use flyby_passes::{FLAT_HEIGHT, Lines};
use flyby_space::view::site;
use flyby_space::{Observer, tracks};
use flyby_text::Align;
use glam::{DAffine2, DVec2, DVec3};

use super::captions::Caption;
use super::fonts::{spelt, text_size};
use super::space::{body_named, observer, optional_body};
use crate::arguments::Arguments;
use crate::{Ability, BlockBody, Command, Interpreter};

pub(crate) fn commands() -> Vec<Command> {
    vec![
        LabelCommand::declaration(),
        CalloutCommand::declaration(),
        PinCommand::declaration(),
        TrajectoryCommand::declaration(),
        EclipseTrackCommand::declaration(),
        ClockCommand::declaration(),
    ]
}

arguments! {
    /// A place on the surface of a body.
    struct SurfacePlace {
        option "surface" { latitude: Number, longitude: Number }
    }
}

arguments! {
    /// The size of a label, and the angle at which it stands off.
    struct Leader {
        option "size" { size: Number = 28.0 }
        option "toward" { toward: Number = 45.0 }
    }
}

/// A point that something follows.
struct FollowedPoint {
    on_screen: DVec2,
    /// The radius of the body on the screen, or 0 for a place on it.
    radius: f64,
    /// It fades as it nears a body's edge, so that it does not blink out.
    opacity: f64,
}

/// Where a body, or a place on it, is on the screen, unless it is hidden.
fn locate(stage: &mut Stage, name: Word, place: &SurfacePlace) -> Result<Option<FollowedPoint>> {
    let Some(observer) = observer(stage, place.call)? else { return Ok(None) };
    let body = body_named(stage.film, name)?;
    if !body.exists(observer.sight.station.time) {
        return Ok(None);
    }
    if let Some(message) = body.extrapolated(observer.sight.station.time) {
        stage.warn(message, &place.call.span);
    }
    let placed = observer.place(body)?;
    let mut point = placed.pose.translation;
    let mut radius = observer.outline(&placed);
    let mut opacity = 1.0;
    if let Some(latitude) = stage.optional_number(place.latitude)? {
        let longitude = stage.optional_number(place.longitude)?.unwrap_or(0.0);
        let (offset, compass) = site(body, latitude, longitude, 0.0, placed.seen.time).at(place.latitude.place())?;
        let turn = observer.sight.camera_from_j2000;
        point += turn * offset * placed.scale;
        radius = 0.0;
        opacity = ((turn * compass.z_axis).dot(-point.normalize_or(DVec3::Z)) * 12.0).clamp(0.0, 1.0);
    }
    opacity *= tracks::clearance(point, &observer.obstacles(Some(body))?);
    let on_screen = observer.on_screen(point).filter(|point| opacity > 0.0 && point.length() < 1e5 && radius < 1e5);
    Ok(on_screen.map(|on_screen| FollowedPoint { on_screen, radius, opacity }))
}

/// Draws a text and its leader, and with `has_dot`, a dot on the spot itself.
fn point_out(stage: &mut Stage, leader: &Leader, text: &Caption, spot: FollowedPoint, has_dot: bool) -> Result<()> {
    let size = text_size(stage, leader.size)?;
    let way = DVec2::from_angle(stage.number(leader.toward)?.to_radians());
    let out = |by: f64| spot.on_screen + way * (spot.radius + by * size);
    let brush = |points: &[DVec2], width: f64, opacity: f64| {
        let points = points.iter().map(|point| point.as_vec2()).collect();
        Mark::from(Brush { points, widths: vec![width as f32], paint: Paint::color(stage.pen.color.flat(opacity)) })
    };
    let mut marks = vec![brush(&[out(0.35), out(1.3)], size / 18.0, 0.85)];
    marks.extend(has_dot.then(|| brush(&[spot.on_screen], size * 0.28, 1.0)));
    let align = match way.x {
        ..-0.3 => Align::Right,
        ..0.3 => Align::Center,
        _ => Align::Left,
    };
    let pose =
        DAffine2::from_scale_angle_translation(DVec2::splat(size), 0.0, out(1.6) + DVec2::Y * way.y * size * 0.35);
    if text.is_styled {
        let setting = text.set(stage, f64::INFINITY, &leader.call.span)?;
        let pose = pose * DAffine2::from_translation(DVec2::X * setting.max.x * (1.0 - f64::from(align as u8)));
        stage.reach_box([setting.min, setting.max], pose);
        marks.push(Figure::new(Marks::Listed(setting.marks), pose, stage.pen.color.flat(1.0)).into());
    } else {
        marks.push(stage.caption(&text.text, pose, align, 0.02, &leader.call.span)?);
    }
    stage.draw_label(marks, spot.opacity)
}

command! {
    struct LabelCommand {
        takes { body: Body }
        may_take { text: Text }
        with { site: SurfacePlace }
        with { leader: Leader }
        with { naming: Naming }
    }
    step("label", label)
        .stays("it follows its body; change toward to put it on another side")
        .sized_by(&["size"])
        .faces_viewer()
        .help(
            "Points out a body, or a latitude and longitude on it, by its name or a text. The label stands off \
             toward an angle, anticlockwise from the right, and is hidden with what it marks.",
        )
        .example("show earth on 2017-08-21T18:26\nlabel earth \"Hopkinsville\" surface 36.97 -87.67")
}

fn label(stage: &mut Stage, args: LabelCommand) -> Result<()> {
    let given = args.text.given().map(|text| spelt(stage, text)).transpose()?;
    let text = given.unwrap_or(body_named(stage.film, args.body)?.title());
    let Some(spot) = locate(stage, args.body, &args.site)? else { return Ok(()) };
    point_out(stage, &args.leader, &Caption::plain(text), spot, args.site.latitude.is_given())
}

command! {
    struct CalloutCommand {
        takes { text: Text }
        option "to" { to: Drawn }
        option "gap" { gap: Number = 0.0 }
        flag "styled" { styled: Flag }
        with { leader: Leader }
        with { naming: Naming }
    }
    step("callout", callout)
        .sized_by(&["size"])
        .faces_viewer()
        .help(
            "Points out the origin with a text, as label does a body. It stands off by a gap, in the units of what \
             is drawn there. With to, it points at the edge of a thing or a body instead, follows it, and is hidden with it.",
        )
        .example("camera 0 0 6\nsphere 1\ncallout \"A ball\" gap 1")
}

fn callout(stage: &mut Stage, args: CalloutCommand) -> Result<()> {
    let text =
        if args.styled.is_some() { Caption::of(stage, args.text)? } else { Caption::plain(spelt(stage, args.text)?) };
    let gap = stage.number(args.gap)?;
    if let Some(thing) = args.to {
        let located = stage.locate(thing)?;
        let Some(bounds) = located.bounds().filter(|_| located.presence > 0.0) else { return Ok(()) };
        let way = DVec2::from_angle(stage.number(args.leader.toward)?.to_radians());
        let outside = bounds.centre() + way * bounds.size().length();
        let on_screen = stage.aim_at(thing, outside, bounds.centre()).unwrap_or(bounds.edge(way));
        let spot = FollowedPoint { on_screen, radius: gap, opacity: located.presence };
        return point_out(stage, &args.leader, &text, spot, false);
    }
    let pose = stage.pose();
    let lens = stage.camera.lens;
    let scale = lens.focal(FLAT_HEIGHT) / lens.depth(pose.translation);
    let spot = FollowedPoint {
        on_screen: pose.translation.truncate() * scale,
        radius: gap * pose.matrix3.x_axis.length() * scale,
        opacity: 1.0,
    };
    let shows = scale > 0.0 && spot.on_screen.length() + spot.radius.abs() < 1e5 && stage.ink().w > 0.0;
    if shows { point_out(stage, &args.leader, &text, spot, false) } else { Ok(()) }
}

command! {
    struct PinCommand {
        takes { body: Body }
        with { site: SurfacePlace }
    }
    block("pin", pin)
        .abilities(&[Ability::WrapsSteps])
        .help(
            "Draws the lines up to end as in a flat layer, with the origin on a body or on a latitude and longitude. \
             They are hidden with that point.",
        )
        .example("show jupiter from earth on 2026-01-10\nfov 0.1\npin io\n  text \"Io\" at 0 40 size 30\nend")
}

fn pin(interpreter: &mut Interpreter, args: PinCommand, body: BlockBody) -> Result<()> {
    let body = interpreter.collect(body, &[])?;
    interpreter.add(Step { body, ..Step::new(args.call.clone(), draw_pinned) });
    Ok(())
}

fn draw_pinned(stage: &mut Stage, step: &Step) -> Result<()> {
    let args = PinCommand::read(&step.call);
    let Some(spot) = locate(stage, args.body, &args.site)? else { return Ok(()) };
    let pen = Pen {
        color: stage.pen.color,
        opacity: stage.pen.opacity * spot.opacity,
        font: stage.pen.font.clone(),
        ..Pen::default()
    };
    stage.apart(Camera::flat(spot.on_screen), Vec::new(), pen, |stage| stage.nested(&step.body))
}

arguments! {
    /// The dates between which a track is drawn, and its width.
    struct TrackOptions {
        option "from" { from: Date }
        option "to" { to: Date }
        option "width" { width: Number = 2.0 }
    }
}

/// `trace` gives the track's paths between two times.
fn draw_track(
    stage: &mut Stage,
    options: &TrackOptions,
    trace: impl FnOnce(&Observer, Option<f64>, Option<f64>) -> Result<Vec<Vec<DVec3>>>,
) -> Result<()> {
    let mut time = |date: Optional| stage.optional_number(date)?.map(date::checked).transpose().at(date.place());
    let from = time(options.from)?;
    let to = time(options.to)?;
    let width = stage.number(options.width)?.clamp(0.0, 200.0) as f32;
    let Some(observer) = observer(stage, options.call)? else { return Ok(()) };
    let paths = trace(&observer, from, to)?;
    // Each point costs about as much as a short loop.
    stage.scope.spend_on(paths.iter().map(Vec::len).sum::<usize>() * 20)?;
    stage.draw(Lines { lens: observer.lens, paths, width, color: stage.ink() })
}

command! {
    struct TrajectoryCommand {
        takes { body: Body }
        option "around" { around: Body }
        with { track: TrackOptions }
        with { naming: Naming }
    }
    step("trajectory", trajectory)
        .stays("it is the true path of a body")
        .help(
            "Draws a body's way around its own centre or another body. Without dates it is one whole orbit, or a \
             craft's flight near the layer's time. Planets and moons hide it.",
        )
        .example(
            "time 1979-03-05\nview at jupiter distance 2e6\nspace\ntrajectory io\ncolor gold\ntrajectory voyager1 \
             around jupiter",
        )
}

fn trajectory(stage: &mut Stage, args: TrajectoryCommand) -> Result<()> {
    let body = body_named(stage.film, args.body)?;
    let around = optional_body(stage.film, args.around)?.or(body.centre()).unwrap_or(flyby_space::Body::named("sun")?);
    draw_track(stage, &args.track, |observer, from, to| tracks::path(observer, body, around, from, to))
}

command! {
    struct EclipseTrackCommand {
        takes { body: Body }
        needs "by" { by: Body }
        with { track: TrackOptions }
        with { naming: Naming }
    }
    step("eclipse-track", eclipse_track)
        .stays("it is the true path of a shadow")
        .help(
            "Draws on a body the way that the middle of another's shadow takes. Without dates it is the eclipse near \
             the layer's time.",
        )
        .example("show earth from moon on 2017-08-21T18:26\ncolor gold\neclipse-track earth by moon")
}

fn eclipse_track(stage: &mut Stage, args: EclipseTrackCommand) -> Result<()> {
    let on = body_named(stage.film, args.body)?;
    let by = body_named(stage.film, args.by)?;
    draw_track(stage, &args.track, |observer, from, to| tracks::eclipse(observer, by, on, from, to))
}

command! {
    struct ClockCommand {
        may_take { text: Text }
        option "at" { x: Number, y: Number }
        option "size" { size: Number = 30.0 }
        option "align" { align: Align }
        with { naming: Naming }
    }
    step("clock", clock)
        .sized_by(&["size"])
        .faces_viewer()
        .help(
            "Draws the layer's time in UTC, at the bottom right of the screen or at a point of it. The text is a \
             pattern, as for the function date.",
        )
        .example("show saturn on 1981-08-26T03:24\nclock \"%-d %B %Y  %H:%M\"")
}

fn clock(stage: &mut Stage, args: ClockCommand) -> Result<()> {
    if stage.scope.definition("time").is_none() {
        let message = "this layer has no time for its clock; move it to the layer of the view, or add a time";
        stage.warn(message.into(), &args.call.span);
    }
    let pattern = args.text.given().map(|text| spelt(stage, text)).transpose()?;
    let text = date::format(time_of(&mut stage.scope)?, pattern.as_deref().unwrap_or("%-d %B %Y  %H:%M UTC"));
    let corner = DVec2::new(stage.aspect(), -1.0) * FLAT_HEIGHT / 2.0 + DVec2::new(-70.0, 70.0);
    let x = stage.optional_number(args.x)?.unwrap_or(corner.x);
    let y = stage.optional_number(args.y)?.unwrap_or(corner.y);
    let usual = if args.x.is_given() { Align::Center } else { Align::Right };
    let align = args.align.map_or(usual, |align| align.value);
    let pose =
        DAffine2::from_scale_angle_translation(DVec2::splat(text_size(stage, args.size)?), 0.0, DVec2::new(x, y));
    let caption = stage.caption(&text.at(args.text.place())?, pose, align, 0.0, &args.call.span)?;
    stage.draw_label(vec![caption], 1.0)
}
