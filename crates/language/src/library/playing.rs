//! Draws a cel or a sequence, and lists a sequence's poses.

use flyby_animation::Formula;
use flyby_base::{Located, Result, did_you_mean, fail, one_of, quoted};
use flyby_drawing::picture::Projection;
use flyby_drawing::{Cel, PartChange, Pose, Stroke, line, visible_extent};
use flyby_film::{Film, Stage, Thing};
use flyby_passes::{FLAT_HEIGHT, Lens};
use glam::{DAffine3, DVec2, DVec3, Vec4Swizzles};

use super::objects::DrawCommand;
use crate::{Command, Home, Interpreter, QueryAnswer};

pub(crate) fn commands() -> Vec<Command> {
    vec![SeparationCommand::declaration(), PosesCommand::declaration()]
}

/// The corners of the box around every pose of a sequence, or around a cel.
pub fn extent(film: &Film, name: &Formula) -> Result<[DVec2; 2]> {
    let frames = film
        .sequence(name)
        .map_or(Vec::new(), |sequence| sequence.poses.iter().map(|pose| pose.frame).take(63).collect());
    let mut all = Vec::new();
    for frame in [0].into_iter().chain(frames) {
        all.extend(film.inbetween(name, frame.into())?.into_iter().flat_map(|(_, strokes)| strokes));
    }
    Ok(visible_extent(&all))
}

/// The transform that centres every pose, or the extent that is given, in most of the frame.
fn fitting(stage: &mut Stage, args: &DrawCommand) -> Result<DAffine3> {
    let [min, max] = match args.extent() {
        Some([x1, y1, x2, y2]) => {
            let first = stage.flat_point([x1, y1])?;
            let second = stage.flat_point([x2, y2])?;
            [first.min(second), first.max(second)]
        }
        None => extent(stage.film, &args.name)?,
    };
    let room = if stage.camera.lens == Lens::Flat { 0.75 * FLAT_HEIGHT } else { 2.0 };
    let scale = (DVec2::new(stage.aspect(), 1.0) * room / (max - min + 1e-9)).min_element();
    Ok(DAffine3::from_scale(DVec3::splat(scale)) * DAffine3::from_translation(-min.midpoint(max).extend(0.0)))
}

/// The frame of a sequence that shows now.
fn frame_shown(stage: &mut Stage, args: &DrawCommand, thing: &Thing) -> Result<f64> {
    let frame = args.frame_now(stage)?;
    let Thing::Sequence(sequence) = thing else { return Ok(frame) };
    let first = sequence.poses.first().map_or(0.0, |pose| pose.frame.into());
    let last = f64::from(sequence.last_frame());
    Ok(if args.loops.is_some() && last > first { first + (frame - first).rem_euclid(last - first) } else { frame })
}

pub(super) fn draw(stage: &mut Stage, args: &DrawCommand, thing: &Thing) -> Result<()> {
    let name = args.name.text;
    let frame = frame_shown(stage, args, thing)?;
    let eye = stage.optional_number(args.perspective)?;
    if eye.is_some_and(|eye| eye <= 0.0) {
        fail!(at args.perspective.place(), "perspective is the distance of the eye; use more than 0, such as 1500");
    }
    let has_extent = args.extent().is_some();
    let fit = if args.fit.is_some() || has_extent { fitting(stage, args)? } else { DAffine3::IDENTITY };
    let projection = Projection { pose: stage.pose() * fit, eye, lens: stage.camera.lens };
    if projection.lens != Lens::Flat && stage.layer.has_view() && line::magnification(&projection.pose) < 1.001 {
        let message = "beside a view, a drawing is measured in km; put the line layer before it, or pin it";
        stage.warn(message.into(), &args.call.span);
    }
    stage.note_placement(name, projection.pose, frame, args.fit.is_some() && !has_extent);
    if let (Thing::Cel(drawing), true) = (thing, stage.is_recording) {
        return stage.draw_cel(drawing.source.clone(), &projection, &[], &[]);
    }
    for (own, mut strokes) in stage.film.inbetween(&args.name, frame)? {
        let changes = part_changes(stage, args, &strokes, matches!(thing, Thing::Cel(_)))?;
        if let Some(axes) = stage.units() {
            strokes
                .iter_mut()
                .flat_map(|stroke| &mut stroke.points)
                .for_each(|point| *point = point.with_xy(axes.place(point.xy())));
        }
        stage.draw_cel(Cel::of(strokes), &projection, &[name, &own], &changes)?;
    }
    Ok(())
}

const PART_FIELDS: [&str; 8] = ["x", "y", "turn", "scale", "opacity", "color", "pivot-x", "pivot-y"];

/// What the symbols `NAME.PART.FIELD` change about the named parts of the art that the strokes were traced from.
/// The name is that of the line, or else that of the drawing.
fn part_changes(stage: &mut Stage, args: &DrawCommand, strokes: &[Stroke], is_cel: bool) -> Result<Vec<PartChange>> {
    if strokes.iter().all(|stroke| stroke.origin.is_none()) {
        return Ok(Vec::new());
    }
    let prefix = format!("{}.", args.naming.unwrap_or(args.name).text);
    let mut changes: Vec<PartChange> = Vec::new();
    for symbol in stage.scope.overridden_under(&prefix) {
        let Some((part, field)) = symbol[prefix.len()..].rsplit_once('.') else { continue };
        let place = stage.scope.definition(&symbol).map_or(&args.call.span, |formula| &formula.span);
        let mut origins = strokes.iter().filter_map(|stroke| stroke.origin.as_ref());
        if !origins.clone().any(|origin| origin.has_part(part)) {
            // A sequence may have the part in another pose.
            if let (Some(origin), true) = (origins.next(), is_cel) {
                let hint = did_you_mean(part, origin.part_names(), "info lists the parts of its file");
                stage.warn(format!("{} has no part {}{hint}", quoted(args.name.text), quoted(part)), place);
            }
            continue;
        }
        if !PART_FIELDS.contains(&field) {
            let hint = did_you_mean(field, PART_FIELDS, &format!("use {}", one_of(PART_FIELDS)));
            stage.warn(format!("a part has no field {}{hint}", quoted(field)), place);
        }
        if changes.iter().any(|change| change.name == part) {
            continue;
        }
        let mut value = |field: &str| stage.overriding(&format!("{prefix}{part}.{field}"));
        let color = value("color")?.map(|value| value.color()).transpose().at(place)?;
        let opacity = value("opacity")?.map(|value| value.number()).transpose().at(place)?;
        let mut number = |field: &str, usual: f64| value(field)?.map_or(Ok(usual), |value| value.number()).at(place);
        changes.push(PartChange {
            name: part.into(),
            shift: DVec2::new(number("x", 0.0)?, number("y", 0.0)?),
            pivot: DVec2::new(number("pivot-x", 0.0)?, number("pivot-y", 0.0)?),
            degrees: number("turn", 0.0)?,
            scale: number("scale", 1.0)?,
            opacity: opacity.map(|opacity| opacity.clamp(0.0, 1.0)),
            color,
        });
    }
    Ok(changes)
}

command! {
    struct SeparationCommand {
        takes { name: Thing }
    }
    run("separation", separation)
        .sets(Home::Film, |_| vec!["film separation".into()])
        .help("Leaves out all of the film but one sequence or cel, to render it apart; or with none, nothing.")
        .example("separation a\ncel a\n  circle 0 0 50\nend\ndraw a\ntext \"Left out\"")
}

fn separation(interpreter: &mut Interpreter, args: SeparationCommand) -> Result<()> {
    interpreter.film.separation = (!args.name.text.eq_ignore_ascii_case("none")).then(|| args.name.formula.clone());
    Ok(())
}

command! {
    struct PosesCommand {
        takes { name: Thing }
    }
    query("poses", poses)
        .help(
            "Lists a sequence. Each line has a pose's number, its frame, the frames from the one before, and each \
             cel with its law.",
        )
        .example(
            "cel a\n  stroke 0 0  200 0\n  stroke 0 80  90 80\nend\ncel b\n  stroke 0 0  0 200\n  stroke 60 0  60 \
             120\nend\nsequence move\n  pose 0 a\n  pose 24 b law ease\nend\ndraw move\nposes move",
        )
}

fn poses(interpreter: &mut Interpreter, args: PosesCommand) -> Result<QueryAnswer> {
    let sequence = interpreter.film.sequence(&args.name)?;
    let row = |(index, pose): (usize, &Pose)| {
        let numbers = [index as u32 + 1, pose.frame, pose.frame - sequence.poses[index.saturating_sub(1)].frame];
        let parts = pose
            .parts
            .iter()
            .flat_map(|part| [part.cel.word().cloned().unwrap_or_default(), part.timing.way.name().into()]);
        QueryAnswer::List(numbers.into_iter().map(QueryAnswer::number).chain(parts.map(QueryAnswer::Name)).collect())
    };
    let others = sequence.alongside.iter().map(|(name, start, _)| {
        QueryAnswer::List(vec![
            QueryAnswer::Name("alongside".into()),
            QueryAnswer::Name(name.clone()),
            QueryAnswer::number(*start),
        ])
    });
    Ok(QueryAnswer::List(sequence.poses.iter().enumerate().map(row).chain(others).collect()))
}
