//! Key drawings in time.

use std::sync::Arc;

use flyby_base::{Ordered, Result, Span, fail, limits, quoted};
use flyby_drawing::{CelPlacement, Hint, Pose, PosePart, Sequence, Timing, Way};
use flyby_film::{Argument, Call, Layer, Optional, Thing, Word, all_given};
use glam::{DVec2, DVec3};

use super::defines;
use super::objects::last_frame_played;
use crate::interpreter::Block;
use crate::{BlockBody, Command, Home, Interpreter, PauseOptions};

macro_rules! example {
    ($lines:literal) => {
        concat!("cel a\n  stroke 0 0  200 0\n  stroke 0 80  90 80\nend\ncel b\n  stroke 0 0  0 200\n  stroke 60 0  60 120\nend\nsequence move\n  pose 0 a\n  ", $lines, "\nend\ndraw move")
    };
}

pub(crate) fn commands() -> Vec<Command> {
    vec![
        SequenceCommand::declaration(),
        PoseCommand::declaration(),
        PartCommand::declaration(),
        PairCommand::declaration(),
        FlipCommand::declaration(),
        FollowCommand::declaration(),
        AlongsideCommand::declaration(),
    ]
}

/// A sequence whose lines are running.
#[derive(Default)]
pub(crate) struct OpenSequence {
    sequence: Sequence,
    is_classic: bool,
    /// The cel of its last pose that hints are about.
    part: usize,
}

/// The sequence that a call stands in.
fn open<'a>(interpreter: &'a mut Interpreter, call: &Call) -> Result<&'a mut OpenSequence> {
    let open = interpreter.blocks.innermost(|block| if let Block::Sequence(open) = block { Some(open) } else { None });
    open.map_or_else(|| fail!("{} stands inside a sequence; at the console, use put-pose", call.command), Ok)
}

command! {
    struct SequenceCommand {
        takes { name: NewName }
        flag "classic" { classic: Flag }
        option "skin" { skin: Thing }
    }
    block("sequence", sequence)
        .sets(Home::Definition, |call| defines(Self::read(call).name))
        .help(
            "Defines an animation from poses, for draw. It matches their strokes by itself and keeps their shapes; \
             classic pairs them in drawing order and moves each point straight. With a skin, the poses are stick \
             figures, and that cel follows them from the first.",
        )
        .example(example!("pose 24 b"))
}

fn sequence(interpreter: &mut Interpreter, args: SequenceCommand, body: BlockBody) -> Result<()> {
    let empty = Sequence { skin: args.skin.map(|skin| skin.formula.clone()), ..Sequence::default() };
    let block = Block::Sequence(OpenSequence { sequence: empty, is_classic: args.classic.is_some(), part: 0 });
    let mut sequence = interpreter.inside(block, |interpreter| {
        if let Some(step) = interpreter.collect(body, &[])?.first() {
            fail!(at step.call.span, "a sequence holds poses; put this {} in a cel, and pose that", step.call.command);
        }
        Ok(std::mem::take(&mut open(interpreter, args.call)?.sequence))
    })?;
    // Of two poses on one frame, the later stays.
    sequence.poses.reverse();
    sequence.poses.order_by_key(|pose| pose.frame);
    sequence.poses.dedup_by_key(|pose| pose.frame);
    interpreter.define(args.name, Thing::Sequence(Arc::new(sequence)));

    // The open shot may draw it already.
    let layers = interpreter.open_shot().layers.clone();
    let steps = layers.iter().flat_map(Layer::steps_and_matte);
    let last_frame = steps.map(|step| last_frame_played(&interpreter.film, step)).max().unwrap_or(0);
    let shot = interpreter.open_shot();
    shot.clip_end = shot.clip_end.max(last_frame);
    interpreter.spend(layers.iter().map(|layer| 1 + layer.steps.len() / 8).sum())
}

choice!(impl Way);

choice! {
    pub enum FlatAxis { "x" => X, "y" => Y }
}

arguments! {
    /// The options that shape the way to a pose.
    pub struct WayOptions {
        option "law" { law: Way }
        option "axis" { axis: FlatAxis }
        option "path" { path: Thing }
    }
}

impl WayOptions<'_> {
    fn apply(&self, part: &mut PosePart) {
        part.timing.way = self.law.map_or(part.timing.way, |law| law.value);
        part.timing.axis = self.axis.map(|axis| axis.value as usize).or(part.timing.axis);
        part.path = self.path.map(|path| path.formula.clone()).or(part.path.take());
    }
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

command! {
    pub struct PoseCommand {
        takes { frame: Number }
        takes_many { cel: Thing }
        with { way: WayOptions }
        option "between" { earlier: Thing, later: Thing }
        with { pauses: PauseOptions }
    }
    run("pose", pose)
        .home(Home::Definition)
        .help(
            "Puts cels at a frame of the sequence. The first becomes the next pose's first, and so on. LAW shapes \
             the way to it: linear, accelerate, decelerate, ease, overshoot, spring, arc, hold, substitute, blank or delete. With an \
             axis, the other stays linear. The first stroke of a path cel gives the way its curve. Between makes it \
             a breakdown on the way from one cel to another, whose law and path then run through it.",
        )
        .example(example!("pose 24 b law ease"))
}

fn pose(interpreter: &mut Interpreter, args: PoseCommand) -> Result<()> {
    let frame = interpreter.frame_count(&args.frame, "a pose's frame", 0..=limits::FRAMES - 1)?;
    let is_stray_law = |cel: &&Word| Way::named(cel.text).is_some() && interpreter.film.thing(cel.text).is_none();
    if let Some(law) = args.cel.iter().skip(1).find(is_stray_law) {
        fail!(at law.span, "a pose's law follows the word law; write law {}", law.span.text());
    }
    let part = |cel: &Word| {
        let mut part = PosePart {
            cel: cel.formula.clone(),
            timing: Timing::LINEAR,
            place: CelPlacement::HOME,
            path: None,
            hints: Vec::new(),
        };
        args.way.apply(&mut part);
        part
    };
    let parts = args.cel.iter().map(part).collect();
    if open(interpreter, args.call)?.sequence.poses.iter().rev().take(64).any(|pose| pose.frame == frame) {
        interpreter
            .warn(format!("two poses are on frame {frame}, and the later replaces the earlier"), &args.call.span);
    }
    let between = args.earlier.zip(args.later).map(|(earlier, later)| [earlier.formula.clone(), later.formula.clone()]);
    let pauses = interpreter.pauses(&args.pauses)?;
    // The lines of the sequence itself are the only ones around a pose that stands on its own.
    let written_frame = (interpreter.blocks.nesting() == 1).then(|| args.frame.formula.clone());
    let open = open(interpreter, args.call)?;
    open.part = 0;
    add_pose(
        &mut open.sequence,
        Pose { frame, parts, classic: open.is_classic, between, pauses, written_frame, span: args.call.span.clone() },
    )
}

impl OpenSequence {
    /// The pose that a part, a pair or a flip is about.
    fn last_pose(&mut self, call: &Call) -> Result<&mut Pose> {
        let pose = self.sequence.poses.last_mut().filter(|pose| !pose.parts.is_empty());
        pose.map_or_else(|| fail!("{} is about the pose above it; put one with a cel there", call.command), Ok)
    }
}

command! {
    pub struct PartCommand {
        takes { cel: Thing }
        with { way: WayOptions }
        option "at" { at_x: Number, at_y: Number }
        option "depth" { depth: Number }
        option "turn" { turn_x: Number, turn_y: Number, turn_z: Number }
        option "scale" { scale: Number }
    }
    run("part", part)
        .home(Home::Definition)
        .help(
            "Gives one cel of the last pose, by name or by number, its own law and place. It turns about its origin \
             by degrees about x, y and z. A pair or a flip after it is about this cel.",
        )
        .example(example!("pose 48 a\n  part a at 100 0 turn 0 360 0"))
}

fn part(interpreter: &mut Interpreter, args: PartCommand) -> Result<()> {
    let mut vector = |parts: [Optional; 3]| {
        let [x, y, z] = parts.map(|part| interpreter.optional_fixed(part).map(Option::unwrap_or_default));
        Result::Ok(DVec3::new(x?, y?, z?))
    };
    let at = vector([args.at_x, args.at_y, args.depth])?;
    let turn = vector([args.turn_x, args.turn_y, args.turn_z])?;
    let place =
        CelPlacement { at, turn, scale: interpreter.optional_fixed(args.scale)?.unwrap_or(1.0), ..CelPlacement::HOME };
    let open = open(interpreter, args.call)?;
    let parts = &mut open.last_pose(args.call)?.parts;
    let name = args.cel.text;
    let numbered =
        name.parse::<usize>().ok().filter(|number| (1..=parts.len()).contains(number)).map(|number| number - 1);
    let Some(index) = parts.iter().position(|part| part.cel.word() == Some(name)).or(numbered) else {
        fail!(at args.cel.span, "the pose above has no cel {}; name one of its own, or count from 1", quoted(name));
    };
    args.way.apply(&mut parts[index]);
    if place != CelPlacement::HOME {
        parts[index].place = place;
    }
    open.part = index;
    Ok(())
}

/// The index of the stroke that an argument numbers, and where that number stands.
fn numbered_stroke(interpreter: &mut Interpreter, number: Argument) -> Result<(usize, Span)> {
    let index = interpreter.whole(&number, "a stroke's number", 1..=limits::STROKES as u32)? as usize - 1;
    Ok((index, number.span.clone()))
}

fn add_hint(interpreter: &mut Interpreter, call: &Call, hint: Hint) -> Result<()> {
    let open = open(interpreter, call)?;
    let part = open.part;
    let pose = open.last_pose(call)?;
    if pose.classic {
        fail!("a classic sequence pairs strokes in drawing order; reorder or reverse them, or leave out classic");
    }
    let part = part.min(pose.parts.len() - 1);
    pose.parts[part].hints.push(hint);
    Ok(())
}

command! {
    pub struct PairCommand {
        takes { from: Number, to: Number }
        option "points" { x1: Number, y1: Number, x2: Number, y2: Number }
        option "after" { after: Thing }
    }
    run("pair", pair)
        .home(Home::Definition)
        .help(
            "Makes a stroke of the pose before go to this stroke of the last pose, by their numbers. With points, a \
             point of each meets. With after, it holds only while that cel is this one's neighbour, on either side.",
        )
        .example(example!("pose 24 b\n  pair 1 2"))
}

fn pair(interpreter: &mut Interpreter, args: PairCommand) -> Result<()> {
    let strokes = [Some(numbered_stroke(interpreter, args.from)?), Some(numbered_stroke(interpreter, args.to)?)];
    let mut points = None;
    if let Some(numbers) = all_given([args.x1, args.y1, args.x2, args.y2]) {
        let [x1, y1, x2, y2] = numbers.map(|number| interpreter.fixed_number(&number));
        points = Some([DVec2::new(x1?, y1?), DVec2::new(x2?, y2?)]);
    }
    let after = args.after.map(|cel| cel.formula.clone());
    add_hint(interpreter, args.call, Hint { strokes, points, after, line: args.call.span.clone() })
}

command! {
    pub struct FlipCommand {
        takes { from: Number }
        option "after" { after: Thing }
    }
    run("flip", flip)
        .home(Home::Definition)
        .help("Makes a stroke of the pose before go to its partner the other way round. After is as for pair.")
        .example(example!("pose 24 b\n  flip 1"))
}

fn flip(interpreter: &mut Interpreter, args: FlipCommand) -> Result<()> {
    let strokes = [Some(numbered_stroke(interpreter, args.from)?), None];
    let after = args.after.map(|cel| cel.formula.clone());
    add_hint(interpreter, args.call, Hint { strokes, points: None, after, line: args.call.span.clone() })
}

command! {
    struct FollowCommand {
        takes { name: Thing }
        option "times" { times: Number = 1.0 }
    }
    run("follow", follow)
        .home(Home::Definition)
        .help(
            "Adds the poses of an earlier sequence after the last one, so many times. Its first pose falls on that \
             frame, and replaces it.",
        )
        .example(
            "cel a\n  circle 0 0 50\nend\nsequence hop\n  pose 0 a\n  pose 6 a\n  part a at 0 200\n  pose 12 \
             a\nend\nsequence hops\n  follow hop times 3\nend\ndraw hops",
        )
}

fn follow(interpreter: &mut Interpreter, args: FollowCommand) -> Result<()> {
    let other = interpreter.film.sequence(&args.name)?;
    let times = interpreter.whole(&args.times, "the times", 0..=limits::POSES as u32)?;
    if !other.alongside.is_empty() {
        fail!(at args.name.span, "{} is merged from several; follow each of them, and merge those", quoted(args.name.text));
    }
    interpreter.spend(other.poses.len() * times as usize)?;
    let sequence = &mut open(interpreter, args.call)?.sequence;
    sequence.skin = sequence.skin.take().or(other.skin.clone());
    (0..times).try_for_each(|_| append(sequence, &other))
}

/// Adds another sequence's poses. Its first falls on the frame of the last one so far.
fn append(sequence: &mut Sequence, other: &Sequence) -> Result<()> {
    let start = sequence.poses.iter().map(|pose| pose.frame).max();
    for (index, pose) in other.poses.iter().enumerate() {
        let mut pose =
            Pose { frame: start.unwrap_or(0) + pose.frame - other.poses[0].frame, written_frame: None, ..pose.clone() };
        // The way to the join stays as it was.
        if let Some(last) = sequence.poses.iter().rfind(|last| index == 0 && Some(last.frame) == start) {
            for (part, old) in pose.parts.iter_mut().zip(&last.parts) {
                *part = if part.cel.word() == old.cel.word() {
                    PosePart { place: part.place, ..old.clone() }
                } else {
                    PosePart { timing: old.timing, ..part.clone() }
                };
            }
        }
        add_pose(sequence, pose)?;
    }
    Ok(())
}

command! {
    struct AlongsideCommand {
        takes { name: Thing }
        option "from" { frame: Number = 0.0 }
    }
    run("alongside", alongside)
        .home(Home::Definition)
        .help("Merges an earlier sequence into this one, over it and with its own key times, from a frame on.")
        .example(
            "cel a\n  circle 0 0 50\nend\nsequence one\n  pose 0 a\n  pose 9 a\n  part a at 200 0\nend\nsequence \
             both\n  alongside one\n  alongside one from 6\nend\ndraw both",
        )
}

fn alongside(interpreter: &mut Interpreter, args: AlongsideCommand) -> Result<()> {
    let other = interpreter.film.sequence(&args.name)?;
    let start = interpreter.frame_count(&args.frame, "a frame", 0..=limits::FRAMES - 1)?;
    let merged = &mut open(interpreter, args.call)?.sequence.alongside;
    merged.push((
        args.name.text.clone(),
        start,
        Arc::new(Sequence { alongside: Vec::new(), ..Sequence::clone(&other) }),
    ));
    for (name, from, inner) in &other.alongside {
        merged.push((name.clone(), (start + from).min(limits::FRAMES), inner.clone()));
    }
    if merged.len() > limits::PARTS {
        fail!("at most {} sequences are merged into one; draw some of them by themselves", limits::PARTS);
    }
    interpreter.spend(other.poses.len())
}
