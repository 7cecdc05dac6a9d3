//! Key drawings in time, and playing them.

use std::sync::Arc;

use flyby_animation::{Formula, Value};
use flyby_base::{Result, fail, limits, quoted};
use flyby_drawing::picture::Projection;
use flyby_drawing::{Cel, Hint, Part, Place, Pose, Sequence, Timing, Way, line};
use flyby_film::{Arguments, Film, Stage, Step, Thing, Viewpoint};
use flyby_passes::{FLAT_HEIGHT, Lens};
use glam::{DAffine3, DVec2, DVec3};

use super::cels::NAME;
use super::strokes::{ENDS, point};
use crate::declare::{Action, Command, Home, Parameter, Type, number, parameter};
use crate::session::Body;
use crate::{Answer, Session};

pub(super) const CEL: Parameter = parameter("cel", Type::Thing);
const AFTER: Parameter = parameter("after", Type::Thing);

/// The options that shape the way to a pose.
pub(super) fn timed(command: Command) -> Command {
    let command = command.option("law", &[parameter("law", Type::Choice(Way::NAMES))]);
    command
        .option("axis", &[parameter("axis", Type::Choice(&["x", "y"]))])
        .option("path", &[parameter("path", Type::Thing)])
}

macro_rules! example {
    ($lines:literal) => {
        concat!("cel a\n  stroke 0 0  200 0\n  stroke 0 80  90 80\nend\ncel b\n  stroke 0 0  0 200\n  stroke 60 0  60 120\nend\nsequence move\n  pose 0 a\n  ", $lines, "\nend\ndraw move")
    };
}

pub fn commands() -> Vec<Command> {
    let inner = |name, run| Command::new(name, Action::Run(run)).home(Home::Definition);
    vec![
        Command::new("sequence", Action::Block(sequence))
            .takes(&[parameter("name", Type::NewName)])
            .option("classic", &[])
            .option("skin", &[parameter("skin", Type::Thing)])
            .sets(Home::Definition, |arguments| vec![format!("thing {}", arguments.name("name"))])
            .help(
                "Defines an animation from poses, for draw. It matches their strokes by itself and keeps their shapes; \
                 classic pairs them in drawing order and moves each point straight. With a skin, the poses are stick \
                 figures, and that cel follows them from the first.",
            )
            .example(example!("pose 24 b")),
        timed(inner("pose", pose).takes(&[number("frame")]).takes_many(&[CEL]))
            .option("between", &[parameter("earlier", Type::Thing), parameter("later", Type::Thing)])
            .help(
                "Puts cels at a frame of the sequence. The first becomes the next pose's first, and so on. LAW shapes the way \
                 to it: linear, accelerate, decelerate, ease, arc, hold, substitute, blank or delete. With an axis, the other \
                 stays linear. The first stroke of a path cel gives the way its curve. Between makes it a breakdown on the \
                 way from one cel to another, whose law and path then run through it.",
            )
            .example(example!("pose 24 b law ease")),
        timed(inner("part", part).takes(&[CEL]))
            .option("at", &[number("at-x"), number("at-y")])
            .option("depth", &[number("depth")])
            .option("turn", &[number("turn-x"), number("turn-y"), number("turn-z")])
            .option("scale", &[number("scale")])
            .help(
                "Gives one cel of the last pose, by name or by number, its own law and place. It turns about its origin by \
                 degrees about x, y and z. A pair or a flip after it is about this cel.",
            )
            .example(example!("pose 48 a\n  part a at 100 0 turn 0 360 0")),
        inner("pair", |session, arguments| hint(session, arguments, "pair"))
            .takes(&[number("from"), number("to")])
            .option("points", &ENDS)
            .option("after", &[AFTER])
            .help("Makes a stroke of the pose before go to this stroke of the last pose, by their numbers. With points, a point of each meets. With after, it holds only while that cel is this one's neighbour, on either side.")
            .example(example!("pose 24 b\n  pair 1 2")),
        inner("flip", |session, arguments| hint(session, arguments, "flip"))
            .takes(&[number("from")])
            .option("after", &[AFTER])
            .help("Makes a stroke of the pose before go to its partner the other way round. After is as for pair.")
            .example(example!("pose 24 b\n  flip 1")),
        inner("follow", follow)
            .takes(&[NAME])
            .option("times", &[number("times").or(1.0)])
            .help("Adds the poses of an earlier sequence after the last one, so many times. Its first pose falls on that frame, and replaces it.")
            .example("cel a\n  circle 0 0 50\nend\nsequence hop\n  pose 0 a\n  pose 6 a\n  part a at 0 200\n  pose 12 a\nend\nsequence hops\n  follow hop times 3\nend\ndraw hops"),
        inner("alongside", alongside)
            .takes(&[NAME])
            .option("from", &[number("frame").or(0.0)])
            .help("Merges an earlier sequence into this one, over it and with its own key times, from a frame on.")
            .example("cel a\n  circle 0 0 50\nend\nsequence one\n  pose 0 a\n  pose 9 a\n  part a at 200 0\nend\nsequence both\n  alongside one\n  alongside one from 6\nend\ndraw both"),
        Command::new("separation", Action::Run(separation))
            .takes(&[NAME])
            .sets(Home::Film, |_| vec!["film separation".into()])
            .help("Leaves out all of the film but one sequence or cel, to render it apart; or with none, nothing.")
            .example("separation a\ncel a\n  circle 0 0 50\nend\ndraw a\ntext \"Left out\""),
        Command::new("poses", Action::Query(poses))
            .takes(&[NAME])
            .help("Lists a sequence. Each line has a pose's number, its frame, the frames from the one before, and each cel with its law.")
            .example(concat!(example!("pose 24 b law ease"), "\nposes move")),
    ]
}

fn sequence(session: &mut Session, arguments: &Arguments, body: Body) -> Result<()> {
    let new = Sequence { skin: arguments.get("skin").cloned(), ..Sequence::default() };
    let outer = session.sequence.replace((new, arguments.get("classic").is_some()));
    let steps = session.collect(body, &[]);
    let (mut sequence, _) = std::mem::replace(&mut session.sequence, outer).unwrap_or_default();
    if let Some(step) = steps?.first() {
        fail!(at step.arguments.span, "a sequence holds poses; put this {} in a cel, and pose that", step.command);
    }
    // Of two on one frame, the later stays.
    sequence.poses.reverse();
    sequence.poses.sort_by_key(|pose| pose.frame);
    sequence.poses.dedup_by_key(|pose| pose.frame);
    session.film.things.insert(arguments.name("name").clone(), Thing::Sequence(Arc::new(sequence)));

    // The open shot may draw it already.
    let layers = session.film.open_shot().layers.clone();
    let steps = layers.iter().flat_map(|layer| layer.steps.iter().chain(layer.matte.as_ref().map(|it| &it.0)));
    let (end, shot) = (steps.map(|step| session.film.end_of(step)).max().unwrap_or(0), session.film.open_shot());
    shot.clip_end = shot.clip_end.max(end);
    session.spend(layers.iter().map(|layer| 1 + layer.steps.len() / 8).sum())
}

fn open<'a>(session: &'a mut Session, command: &str) -> Result<&'a mut (Sequence, bool)> {
    let Some(open) = &mut session.sequence else {
        fail!("{command} stands inside a sequence; at the console, use put-pose")
    };
    Ok(open)
}

fn retimed(part: &mut Part, arguments: &Arguments) {
    part.timing.way = arguments.word("law").and_then(|law| Way::named(law)).unwrap_or(part.timing.way);
    part.timing.axis = arguments.word("axis").map(|axis| usize::from(&**axis == "y")).or(part.timing.axis);
    part.path = arguments.get("path").cloned().or(part.path.take());
}

fn add_pose(sequence: &mut Sequence, pose: Pose) -> Result<()> {
    if sequence.poses.len() >= limits::POSES || pose.parts.len() > limits::PARTS || pose.frame >= limits::FRAMES {
        fail!(
            "a sequence has at most {} poses of {} cels, in {} frames; split it",
            limits::POSES,
            limits::PARTS,
            limits::FRAMES
        );
    }
    sequence.poses.push(pose);
    Ok(())
}

fn pose(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let frame = session.whole(&arguments["frame"], "a pose's frame", 0..=limits::FRAMES - 1)?;
    let part = |cel: &_| Part {
        cel: Clone::clone(cel),
        timing: Timing::LINEAR,
        place: Place::HOME,
        path: None,
        hints: Vec::new(),
    };
    let mut parts: Vec<Part> = arguments.all("cel").map(part).collect();
    parts.iter_mut().for_each(|part| retimed(part, arguments));
    if let Some(law) = arguments
        .all("cel")
        .skip(1)
        .find(|it| it.word().is_some_and(|name| Way::named(name).is_some() && session.film.thing(name).is_none()))
    {
        fail!(at law.span, "a pose's law follows the word law; write law {}", law.span.text());
    }
    if open(session, "pose")?.0.poses.iter().rev().take(64).any(|it| it.frame == frame) {
        session.warn(format!("two poses are on frame {frame}, and the later replaces the earlier"), &arguments.span);
    }
    session.part = 0;
    let (sequence, classic) = open(session, "pose")?;
    let between = arguments.get("earlier").zip(arguments.get("later")).map(|(a, b)| [a.clone(), b.clone()]);
    add_pose(sequence, Pose { frame, parts, classic: *classic, between, span: arguments.span.clone() })
}

fn last_pose<'a>(session: &'a mut Session, command: &str) -> Result<&'a mut Pose> {
    let Some(pose) = open(session, command)?.0.poses.last_mut().filter(|it| !it.parts.is_empty()) else {
        fail!("{command} is about the pose above it; put one with a cel there");
    };
    Ok(pose)
}

fn part(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let mut given = |field| arguments.get(field).map(|it| session.fixed(it)).transpose();
    let at = DVec3::new(given("at-x")?.unwrap_or(0.0), given("at-y")?.unwrap_or(0.0), given("depth")?.unwrap_or(0.0));
    let turn =
        DVec3::new(given("turn-x")?.unwrap_or(0.0), given("turn-y")?.unwrap_or(0.0), given("turn-z")?.unwrap_or(0.0));
    let place = Place { at, turn, scale: given("scale")?.unwrap_or(1.0), ..Place::HOME };
    let (name, parts) = (arguments.name("cel"), &mut last_pose(session, "part")?.parts);
    let numbered = name.parse::<usize>().ok().filter(|it| (1..=parts.len()).contains(it)).map(|it| it - 1);
    let Some(index) = parts.iter().position(|part| part.cel.word() == Some(name)).or(numbered) else {
        fail!(at arguments["cel"].span, "the pose above has no cel {}; name one of its own, or count from 1", quoted(name));
    };
    retimed(&mut parts[index], arguments);
    if place != Place::HOME {
        parts[index].place = place;
    }
    session.part = index;
    Ok(())
}

fn hint(session: &mut Session, arguments: &Arguments, command: &str) -> Result<()> {
    let mut stroke = |field: &str| {
        let Some(formula) = arguments.get(field) else { return Ok(None) };
        let number = session.whole(formula, "a stroke's number", 1..=limits::STROKES as u32)?;
        Result::Ok(Some((number as usize - 1, formula.span.clone())))
    };
    let strokes = [stroke("from")?, stroke("to")?];
    let given =
        ENDS.iter().filter_map(|it| arguments.get(it.field)).map(|it| session.fixed(it)).collect::<Result<Vec<_>>>()?;
    let points = (given.len() == 4).then(|| [0, 2].map(|at| DVec2::from_slice(&given[at..])));
    let index = session.part;
    let pose = last_pose(session, command)?;
    if pose.classic {
        fail!("a classic sequence pairs strokes in drawing order; reorder or reverse them, or leave out classic");
    }
    let index = index.min(pose.parts.len() - 1);
    let after = arguments.get("after").cloned();
    pose.parts[index].hints.push(Hint { strokes, points, after, line: arguments.span.clone() });
    Ok(())
}

fn follow(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let (other, times) = (
        session.film.sequence(&arguments["name"])?,
        session.whole(&arguments["times"], "the times", 0..=limits::POSES as u32)?,
    );
    if !other.alongside.is_empty() {
        fail!(at arguments["name"].span, "{} is merged from several; follow each of them, and merge those", quoted(arguments.name("name")));
    }
    session.spend(other.poses.len() * times as usize)?;
    let (sequence, _) = open(session, "follow")?;
    sequence.skin = sequence.skin.take().or(other.skin.clone());
    for _ in 0..times {
        let start = sequence.poses.iter().map(|pose| pose.frame).max();
        for (index, pose) in other.poses.iter().enumerate() {
            let mut pose = Pose { frame: start.unwrap_or(0) + pose.frame - other.poses[0].frame, ..pose.clone() };
            // The way to the join stays as it was.
            if let Some(last) = sequence.poses.iter().rfind(|it| index == 0 && Some(it.frame) == start) {
                for (part, old) in pose.parts.iter_mut().zip(&last.parts) {
                    *part = if part.cel.word() == old.cel.word() {
                        Part { place: part.place, ..old.clone() }
                    } else {
                        Part { timing: old.timing, ..part.clone() }
                    };
                }
            }
            add_pose(sequence, pose)?;
        }
    }
    Ok(())
}

fn alongside(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let (other, start) = (
        session.film.sequence(&arguments["name"])?,
        session.whole(&arguments["frame"], "a frame", 0..=limits::FRAMES - 1)?,
    );
    let own = &mut open(session, "alongside")?.0.alongside;
    own.push((
        arguments.name("name").clone(),
        start,
        Arc::new(Sequence { alongside: Vec::new(), ..Sequence::clone(&other) }),
    ));
    own.extend(
        other
            .alongside
            .iter()
            .map(|(name, from, inner)| (name.clone(), (start + from).min(limits::FRAMES), inner.clone())),
    );
    if own.len() > limits::PARTS {
        fail!("at most {} sequences are merged into one; draw some of them by themselves", limits::PARTS);
    }
    session.spend(other.poses.len())
}

fn separation(session: &mut Session, arguments: &Arguments) -> Result<()> {
    session.film.separation =
        arguments.get("name").filter(|_| !arguments.name("name").eq_ignore_ascii_case("none")).cloned();
    Ok(())
}

fn poses(session: &mut Session, arguments: &Arguments) -> Result<Answer> {
    let sequence = session.film.sequence(&arguments["name"])?;
    let row = |(index, pose): (usize, &Pose)| {
        let numbers = [index as u32 + 1, pose.frame, pose.frame - sequence.poses[index.saturating_sub(1)].frame];
        let parts = pose
            .parts
            .iter()
            .flat_map(|part| [part.cel.word().cloned().unwrap_or_default(), part.timing.way.name().into()]);
        Answer::List(
            numbers
                .map(|it| Answer::Value(Value::Number(it.into())))
                .into_iter()
                .chain(parts.map(Answer::Name))
                .collect(),
        )
    };
    let others = sequence.alongside.iter().map(|(name, start, _)| {
        Answer::List(vec![
            Answer::Name("alongside".into()),
            Answer::Name(name.clone()),
            Answer::Value(Value::Number((*start).into())),
        ])
    });
    Ok(Answer::List(sequence.poses.iter().enumerate().map(row).chain(others).collect()))
}

/// The corners of the box around every pose of a sequence, or around a cel.
pub fn extent(film: &Film, name: &Formula) -> Result<[DVec2; 2]> {
    let poses = film.sequence(name).map_or(Vec::new(), |it| it.poses.iter().map(|pose| pose.frame).take(63).collect());
    let mut all = Vec::new();
    for frame in [0].into_iter().chain(poses) {
        all.extend(film.inbetween(name, frame.into())?.into_iter().flat_map(|it| it.1));
    }
    Ok(line::extent(&all))
}

/// The transform that centres every pose, or the extent that is given, in most of the frame.
fn fitting(stage: &mut Stage, step: &Step) -> Result<DAffine3> {
    let [min, max] = if step.arguments.get("x1").is_some() {
        let corners = [point(stage, step, ["x1", "y1"])?, point(stage, step, ["x2", "y2"])?];
        [corners[0].min(corners[1]), corners[0].max(corners[1])]
    } else {
        extent(stage.film, &step.arguments["name"])?
    };
    let room = if stage.camera.lens == Lens::Flat { 0.75 * FLAT_HEIGHT } else { 2.0 };
    let scale = (DVec2::new(stage.aspect(), 1.0) * room / (max - min + 1e-9)).min_element();
    Ok(DAffine3::from_scale(DVec3::splat(scale)) * DAffine3::from_translation(-min.midpoint(max).extend(0.0)))
}

pub(super) fn draw(stage: &mut Stage, step: &Step, thing: &Thing) -> Result<()> {
    let (name, mut frame) =
        (step.arguments.name("name"), stage.optional_number(step, "frame")?.unwrap_or(stage.scope.frame()));
    if let Thing::Sequence(sequence) = thing {
        let (first, last) =
            (sequence.poses.first().map_or(0.0, |it| it.frame.into()), f64::from(sequence.last_frame()));
        if step.arguments.get("loop").is_some() && last > first {
            frame = first + (frame - first).rem_euclid(last - first);
        }
    }
    let eye = stage.optional_number(step, "perspective")?;
    if eye.is_some_and(|eye| eye <= 0.0) {
        fail!(at step.arguments.place("perspective"), "perspective is the distance of the eye; use more than 0, such as 1500");
    }
    let is_fitted = ["fit", "x1"].iter().any(|field| step.arguments.get(field).is_some());
    let fit = if is_fitted { fitting(stage, step)? } else { DAffine3::IDENTITY };
    let projection = Projection { pose: stage.pose() * fit, eye, lens: stage.camera.lens };
    if projection.lens != Lens::Flat
        && matches!(stage.layer.viewpoint, Some((Viewpoint::View(_), _)))
        && line::magnification(&projection.pose) < 1.001
    {
        stage.warn(
            "beside a view, a drawing is measured in km; put the line layer before it, or pin it".into(),
            &step.arguments.span,
        );
    }
    stage.note_placement(name, projection.pose, frame, is_fitted && step.arguments.get("x1").is_none());
    if let (Thing::Cel(drawing), Some(_)) = (thing, &stage.sheet) {
        return stage.draw_cel(drawing.source.clone(), &projection, &[]);
    }
    let parts = stage.film.inbetween(&step.arguments["name"], frame)?;
    parts.into_iter().try_for_each(|(own, strokes)| stage.draw_cel(Cel::of(strokes), &projection, &[name, &own]))
}
