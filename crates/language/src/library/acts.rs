//! Entrances, exits, emphasis, and one thing becoming another.

use std::sync::Arc;

use flyby_animation::{Act, ActKind, Emphasis, Law, Manner, Parting, Stagger};
use flyby_base::{Result, did_you_mean, fail, limits, quoted};
use flyby_film::{Film, Shot, Word};

use crate::{Command, Home, Interpreter, PauseOptions};

pub(crate) fn commands() -> Vec<Command> {
    vec![
        AppearCommand::declaration(),
        VanishCommand::declaration(),
        HighlightCommand::declaration(),
        MorphCommand::declaration(),
    ]
}

choice!(impl Manner { "fade" => Self::Fade, "draw" => Self::Draw, "grow" => Self::Grow, "slide" => Self::Slide });
choice!(impl Emphasis { "pulse" => Self::Pulse, "ring" => Self::Ring, "underline" => Self::Underline, "dim" => Self::Dim });
choice!(impl Parting { "part" => Self::Part, "line" => Self::Line, "word" => Self::Word, "letter" => Self::Letter });
choice! {
    pub enum Side { "right" => Right, "top" => Top, "left" => Left, "bottom" => Bottom }
}

impl Side {
    pub(super) fn degrees(self) -> f64 {
        90.0 * f64::from(self as u8)
    }
}

arguments! {
    /// When an act starts, and how long it takes.
    pub struct Timing {
        option "at" { at: Number }
        option "after" { after: Drawn }
        option "wait" { wait: Number }
        option "over" { over: Number }
        with { pauses: PauseOptions }
    }
}

arguments! {
    /// What an entrance and an exit have in common.
    pub struct Passage {
        with { timing: Timing }
        option "by" { way: Manner }
        option "each" { piece: Parting }
        option "stagger" { stagger: Number }
        option "law" { law: Law }
    }
}

/// An act of a thing, which takes `usual_seconds` unless it is told.
fn timed(
    interpreter: &mut Interpreter,
    thing: Word,
    timing: &Timing,
    kind: ActKind,
    usual_seconds: f64,
) -> Result<Act> {
    interpreter.film.referred.insert(thing.text.clone());
    let frames = 0..=limits::FRAMES - 1;
    let mut after = None;
    let mut start = match (timing.at.formula, timing.after) {
        (Some(_), Some(other)) => fail!(at other.span, "this starts at a time or after a thing, not both; remove one"),
        (Some(at), None) => interpreter.moment(at, "the start", frames.clone())?,
        (None, Some(other)) => {
            let acts = &interpreter.open_shot().symbols.acts;
            let Some(index) = acts.iter().rposition(|act| act.involves(other.text)) else {
                let hint = did_you_mean(other.text, acts.iter().map(|act| &act.thing), "for a cue or a time, write at");
                fail!(at other.span, "no line above makes {} appear, vanish or change{hint}", quoted(other.text));
            };
            after = Some(index);
            acts[index].end()
        }
        (None, None) => 0.0,
    };
    if let Some(wait) = timing.wait.formula {
        start += interpreter.fixed_number(wait)?;
    }
    let length = match timing.over.formula {
        Some(over) => interpreter.moment(over, "the length", frames)?,
        None => {
            interpreter.film.note_seconds();
            usual_seconds * interpreter.film.fps
        }
    };
    if !(0.0..f64::from(limits::FRAMES)).contains(&start) {
        fail!(at timing.wait.place(), "this wait takes the start outside the shot; shorten it");
    }
    Ok(Act {
        thing: thing.text.clone(),
        kind,
        start,
        length,
        pauses: interpreter.pauses(&timing.pauses)?,
        law: Law::Ease,
        stagger: None,
        after,
        line: timing.call.span.clone(),
        is_written: !interpreter.blocks.is_nested(),
    })
}

fn add(interpreter: &mut Interpreter, act: Act) -> Result<()> {
    let acts = &mut interpreter.open_shot().symbols.acts;
    if acts.len() >= limits::ACTS || act.end() >= f64::from(limits::FRAMES) {
        fail!(
            "a shot has at most {} entrances, exits and the like, within {} frames; stagger a group instead",
            limits::ACTS,
            limits::FRAMES
        );
    }
    acts.push(Arc::new(act));
    Ok(())
}

fn pass(interpreter: &mut Interpreter, thing: Word, passage: &Passage, enters: bool, side: Option<Side>) -> Result<()> {
    let manner = passage.way.map_or(if side.is_some() { Manner::Slide } else { Manner::Fade }, |way| way.value);
    if side.is_some() && manner != Manner::Slide {
        fail!("only a slide has a side; write by slide, or leave the side out");
    }
    let way = side.unwrap_or(if enters { Side::Bottom } else { Side::Top }).degrees();
    let usual_seconds = if manner == Manner::Draw { 1.0 } else { 0.5 };
    let mut act = timed(interpreter, thing, &passage.timing, ActKind::Life { enters, manner, way }, usual_seconds)?;
    let moves = matches!(manner, Manner::Grow | Manner::Slide);
    let usual_law = if !moves {
        Law::Ease
    } else if enters {
        Law::Decelerate
    } else {
        Law::Accelerate
    };
    act.law = passage.law.map_or(usual_law, |law| law.value);
    let parting = passage.piece.map_or(Parting::Part, |piece| piece.value);
    let fps = interpreter.film.fps;
    match passage.stagger.formula {
        // The time is the whole's, and each piece takes as much of it as looks well.
        None if passage.piece.is_some() && passage.timing.over.is_given() => {
            interpreter.film.note_seconds();
            act.stagger = Some(Stagger { parting, each: (usual_seconds * fps).min(act.length / 2.0) });
        }
        None if passage.piece.is_none() => {}
        given => {
            let usual = [0.15, 0.5, 0.15, 0.04][parting as usize] * fps;
            let step = given.map_or(Ok(usual), |step| interpreter.moment(step, "the stagger", 0..=limits::FRAMES))?;
            act.stagger = Some(Stagger { parting, each: act.length });
            let shot = interpreter.shot_index();
            interpreter.spend(200)?;
            let trial = Act { length: 1.0, pauses: Default::default(), ..act.clone() };
            let count = interpreter.film.pieces(&interpreter.film.shots()[shot], trial)?;
            if count == 0 {
                fail!(at thing.span, "{} has no such pieces to stagger; put several things in a group", quoted(thing.text));
            }
            act.length += step * (count - 1) as f64;
        }
    }
    add(interpreter, act)
}

command! {
    pub struct AppearCommand {
        takes { thing: Drawn }
        with { passage: Passage }
        option "from" { side: Side }
    }
    run("appear", |interpreter, args: AppearCommand| pass(interpreter, args.thing, &args.passage, true, args.side.map(|side| side.value)))
        .home(Home::Shot)
        .help(
            "Brings a thing in, at a time or after the last act of another thing, and after any wait. Until then it \
             is unseen. It comes by fade, draw, grow or slide, over half a second or a second to draw; over 0 is a cut. A slide \
             comes from the left, right, top or bottom. With each, it comes by part, line, word or letter: spread \
             over the time, or with stagger, one so long after another, each taking that time.",
        )
        .example("text \"One word at a time\" as title\ncircle 0 -200 80 as ball\nappear title at 0.5s each word by slide\nappear ball after title by draw")
}

command! {
    pub struct VanishCommand {
        takes { thing: Drawn }
        with { passage: Passage }
        option "to" { side: Side }
    }
    run("vanish", |interpreter, args: VanishCommand| pass(interpreter, args.thing, &args.passage, false, args.side.map(|side| side.value)))
        .home(Home::Shot)
        .help("Takes a thing out, as appear brings one in. What is placed by it stays where it is.")
        .example("text \"Going\" as word\nvanish word at 1s by slide to left")
}

command! {
    pub struct HighlightCommand {
        takes { thing: Drawn }
        with { timing: Timing }
        option "by" { way: Emphasis }
        option "color" { color: Color }
    }
    run("highlight", highlight)
        .home(Home::Shot)
        .help(
            "Draws the eye to a thing for a time, as appear times it: by pulse (the default), ring, underline, or dim, \
             which dims all else. A pulse takes 0.8 seconds and the others 2, until set. A ring and an underline have a colour.",
        )
        .example("math \"E = \\term{mass}{m} c^2\" as law\nhighlight law.mass at 0.5s by ring")
}

fn highlight(interpreter: &mut Interpreter, args: HighlightCommand) -> Result<()> {
    let emphasis = args.way.map_or(Emphasis::Pulse, |way| way.value);
    if args.color.is_given() && matches!(emphasis, Emphasis::Pulse | Emphasis::Dim) {
        fail!(at args.color.place(), "only a ring or an underline has a colour; choose one with by, or key the thing's color");
    }
    let kind = ActKind::Highlight { emphasis, color: args.color.formula.cloned() };
    let act = timed(interpreter, args.thing, &args.timing, kind, if emphasis == Emphasis::Pulse { 0.8 } else { 2.0 })?;
    add(interpreter, act)
}

command! {
    pub struct MorphCommand {
        takes { thing: Drawn }
        needs "to" { other: Drawn }
        with { timing: Timing }
        option "law" { law: Law }
    }
    run("morph", morph)
        .home(Home::Shot)
        .help(
            "Makes one thing become another, over a second until set. The first is gone afterwards, and the second \
             unseen before. Shapes change their outlines, and a formula is rearranged sign by sign. Two texts, or \
             things that have no strokes, dissolve as they move.",
        )
        .example("rectangle -300 0 200 200 fill teal as box\nstar 300 0 150 fill gold as prize\nmorph box to prize at 0.5s")
}

fn morph(interpreter: &mut Interpreter, args: MorphCommand) -> Result<()> {
    if args.thing.text == args.other.text {
        fail!(at args.other.span, "a thing cannot become itself; draw a second one, with another name");
    }
    let act = timed(interpreter, args.thing, &args.timing, ActKind::Morph { into: args.other.text.clone() }, 1.0)?;
    interpreter.film.referred.insert(args.other.text.clone());
    add(interpreter, Act { law: args.law.map_or(Law::Ease, |law| law.value), ..act })
}

/// The name in an act that its shot does not draw, if it has one, with a hint.
fn unknown_thing(film: &Film, shots: &[&Shot], act: &Act) -> Option<String> {
    let names: Vec<_> = shots.iter().flat_map(|shot| film.drawn_names(shot)).collect();
    let is_known = |name: &str| {
        let (owner, member) = name.rsplit_once('.').unwrap_or((name, ""));
        let mut has_member = false;
        for shot in shots {
            film.walk_drawn(&shot.layers, &mut |step| {
                has_member |=
                    step.name().is_some_and(|own| **own == *owner) && super::formulas::has_member(&step.call, member);
            });
        }
        has_member || names.iter().any(|known| ***known == *name)
    };
    let into = if let ActKind::Morph { into } = &act.kind { Some(into) } else { None };
    let name = [&act.thing].into_iter().chain(into).find(|name| !is_known(name))?;
    let hint = did_you_mean(name, names, "name a thing with as, or a term of a formula with \\term");
    Some(format!("nothing in shot {} is called {}{hint}", quoted(&shots[0].name), quoted(name)))
}

impl Interpreter {
    /// Makes sure that each act is about something, and warns of one that the end of its shot cuts short.
    pub(crate) fn check_acts(&mut self) -> Result<()> {
        let film = self.film.clone();
        let is_shared = |act: &Arc<Act>| film.opening.symbols.acts.iter().any(|own| Arc::ptr_eq(own, act));
        for (index, shot) in film.shots().iter().chain(film.overlays.iter().map(|overlay| &overlay.shot)).enumerate() {
            // What stands before the first shot is in every shot, and one use is enough.
            for act in shot.symbols.acts.iter().filter(|act| index == 0 || !is_shared(act)) {
                let shots: Vec<&Shot> = if is_shared(act) { film.shots().iter().collect() } else { vec![shot] };
                self.spend(shots.iter().flat_map(|shot| &shot.layers).map(|layer| 1 + layer.steps.len() / 64).sum())?;
                if let Some(message) = unknown_thing(&film, &shots, act) {
                    fail!(at act.line, "{message}");
                }
                if shot.length.is_some_and(|length| act.end() > f64::from(length) + 0.5) && !is_shared(act) {
                    let message = format!(
                        "this ends on frame {}, but shot {} has {} frames",
                        act.end().ceil(),
                        quoted(&shot.name),
                        shot.frames()
                    );
                    self.warn(message, &act.line);
                }
            }
        }
        Ok(())
    }
}
