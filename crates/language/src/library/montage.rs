//! What goes between, over and with the shots.

use std::mem::{replace, take};

use flyby_animation::show_number;
use flyby_base::{Result, Span, fail, limits, quoted};
use flyby_film::{Argument, Fade, Film, Layer, Overlay, Shot, SoundCue, Treatment};

use crate::interpreter::Block;
use crate::{BlockBody, Command, Home, Interpreter, Mark, PauseOptions};

pub(crate) fn commands() -> Vec<Command> {
    vec![
        DissolveCommand::declaration(),
        FadeCommand::declaration(),
        TwosCommand::declaration(),
        OverlayCommand::declaration(),
        UnderlayCommand::declaration(),
    ]
}

fn frames(interpreter: &mut Interpreter, argument: Argument, least: u32) -> Result<u32> {
    interpreter.frame_count(&argument, "the number of frames", least..=limits::FRAMES)
}

fn transition(interpreter: &mut Interpreter, length: Argument, pauses: &PauseOptions) -> Result<Fade> {
    let line = (!interpreter.blocks.is_nested()).then(|| length.call.span.clone());
    Ok(Fade { frames: frames(interpreter, length, 0)?, pauses: interpreter.pauses(pauses)?, line, color: None })
}

command! {
    pub struct DissolveCommand {
        takes { frames: Number }
        with { pauses: PauseOptions }
    }
    run("dissolve", dissolve)
        .sets(Home::Shot, |_| vec!["shot dissolve".into()])
        .help(
            "Brings this shot in through the one before, over its first frames. That one runs on past its end \
             meanwhile. With 0 it is a cut.",
        )
        .example("shot one 24\n  disc 300\nshot two 24\n  dissolve 12\n  text \"Two\"")
}

fn dissolve(interpreter: &mut Interpreter, args: DissolveCommand) -> Result<()> {
    interpreter.open_shot().treatment.dissolve = transition(interpreter, args.frames, &args.pauses)?;
    Ok(())
}

choice! {
    pub enum FadeWay { "in" => In, "out" => Out }
}

command! {
    pub struct FadeCommand {
        takes { way: FadeWay, frames: Number }
        option "color" { color: Color }
        with { pauses: PauseOptions }
    }
    run("fade", fade)
        .sets(Home::Shot, |call| vec![format!("shot fade {}", Self::read(call).way.text)])
        .help(
            "Fades this shot in over its first frames or out over its last, from or to the background or a colour. \
             In an overlay it fades only that.",
        )
        .example("shot one 48\n  fade in 12\n  fade out 12 color white\n  disc 300")
}

fn fade(interpreter: &mut Interpreter, args: FadeCommand) -> Result<()> {
    let fade = transition(interpreter, args.frames, &args.pauses)?;
    let color = interpreter.color_in_shot(interpreter.shot_index(), args.color)?;
    interpreter.open_shot().treatment.fades[args.way.value as usize] = Fade { color, ..fade };
    Ok(())
}

command! {
    struct TwosCommand {
        may_take { frames: Number = 2.0 }
    }
    run("twos", twos)
        .sets(Home::Shot, |_| vec!["shot twos".into()])
        .help("Holds each picture of this shot for two frames, or so many. A held picture is rendered once.")
        .example("shot one 24\n  twos\n  disc (+ 100 frame)")
}

fn twos(interpreter: &mut Interpreter, args: TwosCommand) -> Result<()> {
    interpreter.open_shot().treatment.hold = frames(interpreter, args.frames, 1)?;
    Ok(())
}

arguments! {
    /// The frames of the film that an overlay covers.
    pub struct OverlayRange {
        option "from" { from: Number = 0.0 }
        option "to" { to: Number }
    }
}

command! {
    pub struct OverlayCommand {
        with { range: OverlayRange }
    }
    block("overlay", overlay)
        .home(Home::End)
        .help(
            "Draws the lines up to end over a range of the film's frames, across cuts and fades. They are a shot of \
             their own, with layers, fades and keys that count from its first frame.",
        )
        .example("shots one 24 two 24\noverlay from 12 to 40\n  fade in 6\n  text \"A title\"\nend")
}

fn overlay(interpreter: &mut Interpreter, args: OverlayCommand, body: BlockBody) -> Result<()> {
    add_overlay(interpreter, args.range, body, false)
}

command! {
    struct UnderlayCommand {
        with { range: OverlayRange }
    }
    block("underlay", underlay)
        .home(Home::End)
        .help("Like overlay, but draws between the background and the shots.")
        .example("underlay\n  color navy\n  disc 500\nend\ntext \"On top\"")
}

fn underlay(interpreter: &mut Interpreter, args: UnderlayCommand, body: BlockBody) -> Result<()> {
    add_overlay(interpreter, args.range, body, true)
}

fn add_overlay(interpreter: &mut Interpreter, range: OverlayRange, body: BlockBody, is_under: bool) -> Result<()> {
    let index = interpreter.film.overlays.len();
    if index >= limits::OVERLAYS {
        fail!("a film has at most {} overlays; put more in each", limits::OVERLAYS);
    }
    let start = interpreter.film_frame(&range.from, "the first frame", 0..=limits::FRAMES - 1)?;
    let last = range
        .to
        .formula
        .map(|to| interpreter.film_frame(to, "the last frame", start..=limits::FRAMES - 1))
        .transpose()?;
    let length = last.map(|last| last - start + 1);
    let first_cue = interpreter.film.sounds.len();
    // Its drives are sampled now, for as far as the film reaches.
    let sampled = length.unwrap_or(interpreter.film.frames().saturating_sub(start).max(1));
    let name = format!("overlay-{}", index + 1).into();
    let shot = Shot { name, start, length, ..interpreter.shot_apart(body, sampled)? };
    for cue in &mut interpreter.film.sounds[first_cue..] {
        cue.frame += f64::from(start);
        cue.overlay = Some(index);
    }
    interpreter.film.overlays.push(Overlay { shot, is_under, span: range.call.span.clone() });
    Ok(())
}

/// A warning if a dissolve or a fade is longer than its shot.
fn unending_transition(film: &Film, mark: &Mark) -> Option<String> {
    let shot = film.shots().get(mark.place.shot.unwrap_or(0))?;
    let frames = if mark.is::<DissolveCommand>() {
        shot.treatment.dissolve.frames
    } else {
        shot.treatment.fades.iter().filter(|_| mark.is::<FadeCommand>()).map(|fade| fade.frames).max()?
    };
    let transition = mark.command.filter(|_| frames > shot.frames())?;
    Some(format!(
        "a {transition} of {frames} frames never ends in shot {}, which has {}",
        quoted(&shot.name),
        shot.frames()
    ))
}

/// A warning if a sound is not heard to its end. `ending` tells where the film ends.
fn cut_sound(film: &Film, cue: &SoundCue, ending: &str) -> Option<String> {
    let path = quoted(&cue.recording.path);
    let seconds_left = cue.recording.seconds - cue.skip_seconds;
    let start = cue.start(film).floor();
    let last = (cue.start(film) + cue.pauses.elapsed(seconds_left * film.fps)).round() - 1.0;
    if seconds_left <= 0.0 {
        Some(format!("{path} lasts {} seconds, and all of it is skipped", show_number(cue.recording.seconds, 4)))
    } else if start >= f64::from(film.frames()) {
        Some(format!("{path} starts on frame {start}, but {ending}"))
    } else if cue.length.is_none() && cue.fade == 0.0 && last > f64::from(film.frames()) {
        Some(format!(
            "{path} plays to frame {last}, but {ending}; lengthen a shot, or give the sound a fade or a length"
        ))
    } else {
        None
    }
}

impl Interpreter {
    /// Warns of what runs past the end of its shot or of the film.
    pub(crate) fn check_montage(&mut self) {
        let film = &*self.film;
        let ending = format!("the film ends on frame {}", film.frames() - 1);
        let transitions =
            self.marks.iter().filter_map(|mark| Some((unending_transition(film, mark)?, mark.span.clone())));
        let overlays = film.overlays.iter().filter_map(|Overlay { shot, span, .. }| {
            let last = shot.start + shot.length.unwrap_or(1) - 1;
            (last >= film.frames()).then(|| (format!("these lines run to frame {last}, but {ending}"), span.clone()))
        });
        let sounds = film.sounds.iter().filter_map(|cue| Some((cut_sound(film, cue, &ending)?, cue.span.clone())));
        let found: Vec<(String, Span)> = transitions.chain(overlays).chain(sounds).take(100).collect();
        for (message, span) in found {
            self.warn(message, &span);
        }
    }

    /// Runs a block as if it were the whole film, with the symbols that every shot starts with.
    fn shot_apart(&mut self, body: BlockBody, length: u32) -> Result<Shot> {
        let mut own = Shot {
            length: Some(length),
            clip_end: 0,
            treatment: Treatment::default(),
            layers: vec![Layer {
                font: self.film.opening.layers.last().and_then(super::fonts::in_force),
                ..Layer::default()
            }],
            ..self.film.opening.clone()
        };
        own.symbols.inherit();
        own.symbols.acts.clear();
        own.symbols.cues.clear();
        self.spend(own.symbols.size())?;
        let opening = replace(&mut self.film.opening, own);
        let shots = take(&mut self.film.shots);
        let place = take(&mut self.position.place);
        let marks = self.marks.len();
        let result =
            self.inside(Block::Overlay, |this| this.run_body(body, &[], false).and_then(|()| this.sample_all()));
        let own = replace(&mut self.film.opening, opening);
        self.film.shots = shots;
        self.position.place = place;
        self.marks.truncate(marks);
        result.map(|()| own)
    }
}
