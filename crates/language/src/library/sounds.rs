//! Sounds, and how loud they are at each frame.

use std::collections::HashSet;
use std::sync::Arc;

use flyby_animation::{Expression, Formula, Pauses, Scope};
use flyby_base::{Result, Span, fail, limits};
use flyby_film::{Film, Recording, SoundCue, Thing, Word};

use crate::{Command, Home, Interpreter, PauseOptions};

/// A quarter of the volume is 12 decibels less.
const DUCKED: f64 = 0.25;

pub(crate) fn commands() -> Vec<Command> {
    vec![SoundCommand::declaration()]
}

command! {
    pub struct SoundCommand {
        takes { name: Thing }
        option "at" { at: Number = 0.0 }
        option "skip" { skip: Number = 0.0 }
        option "length" { length: Number }
        option "fade" { fade: Number = 0.0 }
        option "fade-in" { fade_in: Number = 0.0 }
        option "volume" { volume: Number = 1.0 }
        list "under" { voice: Thing }
        option "duck" { duck: Number }
        with { pauses: PauseOptions }
    }
    run("sound", sound)
        .sets(Home::Shot, |call| vec![format!("sound {} {}", Self::read(call).name.text, *Self::read(call).at)])
        .help(
            "Plays a sound from use, starting at a frame of this shot, or before the first shot, of the film. It \
             skips some seconds of the file, lasts a length in frames or to the film's end, and fades out over its \
             last frames. It fades in over its first. Its volume may be keyed. While the sounds that it is under play, it \
             ducks to a share of its volume, 0.25 until set. A pause stops it, so many frames after its start, for a length.",
        )
        .example("use \"voice.wav\" as voice\nshot one 96\n  sound voice at 12 volume 0.8")
}

fn recording_named(film: &Film, name: Word) -> Result<Arc<Recording>> {
    film.named(&name, "sound", |thing| if let Thing::Sound(recording) = thing { Some(recording.clone()) } else { None })
}

fn sound(interpreter: &mut Interpreter, args: SoundCommand) -> Result<()> {
    let recording = recording_named(&interpreter.film, args.name)?;
    args.voice.iter().try_for_each(|voice| recording_named(&interpreter.film, *voice).map(drop))?;
    let ducked = interpreter.optional_fixed(args.duck)?.unwrap_or(DUCKED);
    if !(0.0..=1.0).contains(&ducked) || (args.duck.is_given() && args.voice.is_empty()) {
        fail!(at args.duck.place(), "duck is the share of the volume that is left under a voice; write under VOICE duck 0.25");
    }
    if interpreter.film.sounds.len() >= limits::SOUNDS {
        fail!("a film plays at most {} sounds; mix some into one file", limits::SOUNDS);
    }
    // A plain number is seconds already, and one that is written as a time has been turned into frames.
    let is_timed = args.skip.has(&|own| matches!(own, Expression::Seconds { .. }));
    let skip_seconds = interpreter.fixed_number(&args.skip)? / if is_timed { interpreter.film.fps } else { 1.0 };
    if !(0.0..=1e6).contains(&skip_seconds) {
        fail!(at args.skip.span, "a sound skips from 0 to 1000000 seconds; to start it later, use at");
    }
    let is_constant = args.volume.is_constant();
    // A symbol may get its keys further down, so it need not have a value yet.
    let volume = match interpreter.fixed_number(&args.volume) {
        Err(_) if !is_constant => f64::NAN,
        volume => volume?,
    };
    let cue = SoundCue {
        frame: interpreter.moment(&args.at, "at", 0..=limits::FRAMES)?,
        length: args
            .length
            .formula
            .map(|length| interpreter.moment(length, "length", 1..=limits::FRAMES))
            .transpose()?,
        pauses: interpreter.pauses(&args.pauses)?,
        fade: interpreter.moment(&args.fade, "fade", 0..=limits::FRAMES)?,
        fade_in: interpreter.moment(&args.fade_in, "fade-in", 0..=limits::FRAMES)?,
        ducks_under: args.voice.iter().map(|voice| voice.text.clone()).collect(),
        ducked,
        skip_seconds,
        volume: if is_constant { checked_volume(volume, &args.volume)? } else { volume },
        live_volume: (!is_constant).then(|| args.volume.formula.clone()),
        ..plain_cue(interpreter, recording, &args.call.span)
    };
    interpreter.film.sounds.push(cue);
    Ok(())
}

fn checked_volume(volume: f64, formula: &Formula) -> Result<f64> {
    if !(0.0..=10.0).contains(&volume) {
        fail!(at formula.span, "volume runs from 0 to 10, and 1 is as it was recorded");
    }
    Ok(volume)
}

/// A recording from the start of the open shot, as it is.
pub(super) fn plain_cue(interpreter: &Interpreter, recording: Arc<Recording>, span: &Span) -> SoundCue {
    SoundCue {
        recording,
        shot: interpreter.position.place.shot,
        overlay: None,
        frame: 0.0,
        length: None,
        pauses: Pauses::default(),
        fade_in: 0.0,
        fade: 0.0,
        ducks_under: Vec::new(),
        ducked: DUCKED,
        is_written: !interpreter.blocks.is_nested(),
        skip_seconds: 0.0,
        volume: 1.0,
        live_volume: None,
        envelope: Vec::new(),
        span: span.clone(),
    }
}

/// The symbols that a sound reads at a frame of the film: its own shot's or overlay's, which run on past its end, or
/// for one before the first shot, those of the shot that is showing.
fn scope<'a>(film: &'a Film, cue: &SoundCue, frame: f64) -> Scope<'a> {
    let own = &film.shots()[cue.shot.unwrap_or(film.shot_at(frame as u32))];
    let shot = cue.overlay.map_or(own, |index| &film.overlays[index].shot);
    shot.scope(&shot.layers[0], frame)
}

impl Interpreter {
    /// Turns each volume that changes into an envelope, so that no formula is left to run as the sound plays.
    pub(crate) fn sample_volumes(&mut self) -> Result<()> {
        for index in 0..self.film.sounds.len() {
            let Some(formula) = self.film.sounds[index].live_volume.take() else { continue };
            let cue = self.film.sounds[index].clone();
            let start = cue.start(&self.film);
            let heard = cue.pauses.elapsed(cue.audible(self.film.fps));
            let frames = heard.min(f64::from(self.film.frames()) - start).ceil() as u32;
            self.spend(frames as usize / 4)?;

            let mut envelope: Vec<(u32, f64)> = Vec::new();
            let mut read = HashSet::new();
            let mut is_keyed = false;
            for frame in 0..=frames {
                let mut scope = scope(&self.film, &cue, start + f64::from(frame));
                let level = checked_volume(scope.number(&formula)?, &formula)?;
                is_keyed |= scope.has_read_keys();
                read.extend(scope.known.into_keys());
                // A point in line with the two before it replaces the last.
                if let [.., (first, from), (middle, through)] = envelope[..]
                    && (from + (level - from) * f64::from(middle - first) / f64::from(frame - first) - through).abs()
                        < 1e-9
                {
                    envelope.pop();
                }
                envelope.push((frame, level));
            }
            self.queried.extend(read);

            let is_even = envelope.iter().all(|(_, level)| *level == envelope[0].1);
            let own = &mut self.film.sounds[index];
            match is_even {
                // Of several sets of one symbol, a sound has the one before its line.
                true if !is_keyed && !cue.volume.is_nan() => own.volume = checked_volume(cue.volume, &formula)?,
                true => own.volume = envelope[0].1,
                false => {
                    own.volume = 1.0;
                    own.envelope = envelope;
                }
            }
        }
        Ok(())
    }
}
