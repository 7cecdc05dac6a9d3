//! Sounds, and how loud they are at each frame.

use std::collections::HashSet;
use std::sync::Arc;

use flyby_animation::{Formula, Scope};
use flyby_base::{Result, Span, fail, limits};
use flyby_film::{Film, Recording, SoundCue, Thing};

use crate::{Command, Home, Interpreter};

pub(crate) fn commands() -> Vec<Command> {
    vec![SoundCommand::declaration()]
}

command! {
    struct SoundCommand {
        takes { name: Thing }
        option "at" { at: Number = 0.0 }
        option "skip" { skip: Number = 0.0 }
        option "length" { length: Number }
        option "fade" { fade: Number = 0.0 }
        option "volume" { volume: Number = 1.0 }
    }
    run("sound", sound)
        .sets(Home::Shot, |call| vec![format!("sound {} {}", Self::read(call).name.text, *Self::read(call).at)])
        .help(
            "Plays a sound from use, starting at a frame of this shot, or before the first shot, of the film. It \
             skips some seconds of the file, lasts a length in frames or to the film's end, and fades out over its \
             last frames. Its volume may be keyed.",
        )
        .example("use \"voice.wav\" as voice\nshot one 96\n  sound voice at 12 volume 0.8")
}

fn sound(interpreter: &mut Interpreter, args: SoundCommand) -> Result<()> {
    let recording = interpreter.film.named(&args.name, "sound", |thing| {
        if let Thing::Sound(recording) = thing { Some(recording.clone()) } else { None }
    })?;
    if interpreter.film.cues.len() >= limits::SOUNDS {
        fail!("a film plays at most {} sounds; mix some into one file", limits::SOUNDS);
    }
    let skip_seconds = interpreter.fixed_number(&args.skip)?;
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
        frame: interpreter.whole(&args.at, "at", 0..=limits::FRAMES)?,
        length: interpreter.optional_whole(args.length, "length", 1..=limits::FRAMES)?,
        fade: interpreter.whole(&args.fade, "fade", 0..=limits::FRAMES)?,
        skip_seconds,
        volume: if is_constant { checked_volume(volume, &args.volume)? } else { volume },
        live_volume: (!is_constant).then(|| (args.volume.formula.clone(), None)),
        ..plain_cue(interpreter, recording, &args.call.span)
    };
    interpreter.film.cues.push(cue);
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
        frame: 0,
        length: None,
        fade: 0,
        skip_seconds: 0.0,
        volume: 1.0,
        live_volume: None,
        envelope: Vec::new(),
        span: span.clone(),
    }
}

/// The symbols that a sound reads at a frame of the film: its own shot's or overlay's, which run on past its end, or
/// for one before the first shot, those of the shot that is showing.
fn scope<'a>(film: &'a Film, cue: &SoundCue, overlay: Option<usize>, frame: u32) -> Scope<'a> {
    let own = &film.shots()[cue.shot.unwrap_or(film.shot_at(frame))];
    let shot = overlay.map_or(own, |index| &film.overlays[index].shot);
    shot.scope(&shot.layers[0], frame.into())
}

impl Interpreter {
    /// Turns each volume that changes into an envelope, so that no formula is left to run as the sound plays.
    pub(crate) fn sample_volumes(&mut self) -> Result<()> {
        for index in 0..self.film.cues.len() {
            let Some((formula, overlay)) = self.film.cues[index].live_volume.take() else { continue };
            let cue = self.film.cues[index].clone();
            let start = cue.shot.map_or(0, |shot| self.film.shots()[shot].start) + cue.frame;
            let recorded = ((cue.recording.seconds - cue.skip_seconds) * self.film.fps).ceil() as u32;
            let frames = cue.length.unwrap_or(recorded).min(recorded).min(self.film.frames().saturating_sub(start));
            self.spend(frames as usize / 4)?;

            let mut envelope: Vec<(u32, f64)> = Vec::new();
            let mut read = HashSet::new();
            let mut is_keyed = false;
            for frame in 0..=frames {
                let mut scope = scope(&self.film, &cue, overlay, start + frame);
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
            let own = &mut self.film.cues[index];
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
