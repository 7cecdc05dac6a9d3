//! Sounds: when each plays, and how loud it is.

use std::sync::Arc;

use flyby_animation::{Formula, Law, Name, Pauses};
use flyby_base::{Ordered, Span};

use crate::Film;

/// The seconds in which a sound sinks before a voice, and in which it comes back after it.
const SINK: f64 = 0.3;
const RECOVER: f64 = 0.7;

/// A sound file.
pub struct Recording {
    pub path: String,
    pub seconds: f64,
}

/// One playing of a recording.
#[derive(Clone)]
pub struct SoundCue {
    pub recording: Arc<Recording>,
    /// The shot in which `frame` counts, or else the film.
    pub shot: Option<usize>,
    /// The overlay that it stands in, whose symbols it reads.
    pub overlay: Option<usize>,
    pub frame: f64,
    /// The frames for which it plays, without its pauses.
    pub length: Option<f64>,
    pub pauses: Pauses,
    pub fade_in: f64,
    pub fade: f64,
    pub skip_seconds: f64,
    pub volume: f64,
    /// A volume that may change, until it is sampled.
    pub live_volume: Option<Formula>,
    /// Frames from its start, each with what multiplies the volume there. Straight lines join them.
    pub envelope: Vec<(u32, f64)>,
    /// The sounds that it ducks under, and what is then left of its volume.
    pub ducks_under: Vec<Name>,
    pub ducked: f64,
    pub span: Span,
    /// No loop or Scheme made it, so that line can be rewritten.
    pub is_written: bool,
}

/// A stretch in which a sound plays without a pause. Its times are frames of the film.
pub struct SoundPiece {
    pub start: f64,
    pub end: f64,
    pub skip_seconds: f64,
    /// It fades out for so long before its end.
    pub fade: f64,
    /// Frames from its start, each with what multiplies its volume there. It is empty if nothing does.
    pub envelope: Vec<(f64, f64)>,
}

impl SoundCue {
    /// The frame of the film on which it starts.
    pub fn start(&self, film: &Film) -> f64 {
        f64::from(self.shot.map_or(0, |shot| film.shots()[shot].start)) + self.frame
    }

    /// The frames for which there is something to hear, without its pauses.
    pub fn audible(&self, fps: f64) -> f64 {
        ((self.recording.seconds - self.skip_seconds) * fps).min(self.length.unwrap_or(f64::INFINITY)).max(0.0)
    }

    /// What the keys of its volume give, so many frames after its start.
    fn keyed(&self, elapsed: f64) -> f64 {
        let next = self.envelope.partition_point(|(frame, _)| f64::from(*frame) <= elapsed);
        let Some(&(from, level)) = self.envelope.get(next.saturating_sub(1)) else { return 1.0 };
        let slope = self.envelope.get(next).map_or(0.0, |(to, later)| (later - level) / f64::from(to - from).max(1.0));
        level + slope * (elapsed - f64::from(from))
    }

    /// When each voice that it ducks under starts and ends, in the frames that it has run itself.
    fn voices(&self, film: &Film) -> Vec<[f64; 2]> {
        let is_voice = |other: &&Self| {
            let is_its = |name: &Name| matches!(film.things.get(name), Some(crate::Thing::Sound(own)) if Arc::ptr_eq(own, &other.recording));
            !std::ptr::eq(*other, self) && self.ducks_under.iter().any(is_its)
        };
        let stretches = |voice: &Self| {
            let offset = voice.start(film) - self.start(film);
            let running = voice.pauses.running(voice.pauses.elapsed(voice.audible(film.fps)));
            running.into_iter().map(move |ends| ends.map(|end| self.pauses.clock(offset + end)))
        };
        film.sounds.iter().filter(is_voice).flat_map(stretches).collect()
    }

    pub fn pieces(&self, film: &Film) -> Vec<SoundPiece> {
        let start = self.start(film);
        let room = f64::from(film.frames()) - start;
        let end = self.length.map_or(room, |length| self.pauses.elapsed(length).min(room));
        let run_end = self.pauses.clock(end);
        let fade = self.fade.min(run_end);
        let voices = self.voices(film);
        let [sink, recover] = [SINK, RECOVER].map(|seconds| seconds * film.fps);
        // A fade is a ramp of the sound itself unless a pause cuts it, and then it is part of the envelope.
        let ramps_out = self.pauses.0.is_empty();
        let level = |run: f64| {
            let depth = |[from, to]: &[f64; 2]| (1.0 + ((run - from) / sink).min((to - run) / recover)).clamp(0.0, 1.0);
            let ducking = 1.0 + (self.ducked - 1.0) * Law::Ease.progress(voices.iter().map(depth).fold(0.0, f64::max));
            let fading_in = if self.fade_in > 0.0 { (run / self.fade_in).clamp(0.0, 1.0) } else { 1.0 };
            let fading_out = if fade > 0.0 && !ramps_out { ((run_end - run) / fade).clamp(0.0, 1.0) } else { 1.0 };
            ducking * fading_in * fading_out
        };
        let ramps = voices.iter().flat_map(|&[from, to]| [[from - sink, from], [to, to + recover]]);
        let ramps = ramps.chain((self.fade_in > 0.0).then_some([0.0, self.fade_in]));
        let ramps: Vec<[f64; 2]> =
            ramps.chain((fade > 0.0 && !ramps_out).then_some([run_end - fade, run_end])).collect();
        let piece = |[from, to]: [f64; 2]| {
            let first_run = self.pauses.clock(from);
            // Ramps multiply each other, so each has a point on every frame that it covers.
            let on_ramp = |&[first, last]: &[f64; 2]| {
                let [first, last] = [first, last].map(|run| (run - first_run).clamp(0.0, to - from));
                let whole = (start + from + first).ceil() as u32..=(start + from + last).floor() as u32;
                whole.map(move |frame| f64::from(frame) - start - from).chain([first, last])
            };
            let keys = self.envelope.iter().map(|(frame, _)| f64::from(*frame) - from);
            let mut times: Vec<f64> = ramps.iter().flat_map(on_ramp).chain(keys).collect();
            times.extend((!times.is_empty()).then_some([0.0, to - from]).into_iter().flatten());
            times.retain(|time| (0.0..=(to - from).min(self.audible(film.fps) - first_run + 1.0)).contains(time));
            times.order_by(f64::total_cmp);
            times.dedup_by(|later, earlier| *later - *earlier < 1e-6);
            SoundPiece {
                start: start + from,
                end: start + to,
                skip_seconds: self.skip_seconds + first_run / film.fps,
                fade: if ramps_out { fade } else { 0.0 },
                envelope: times
                    .into_iter()
                    .map(|time| (time, level(first_run + time) * self.keyed(from + time)))
                    .collect(),
            }
        };
        let is_heard = |[from, _]: &[f64; 2]| ramps_out || self.pauses.clock(*from) < self.audible(film.fps);
        self.pauses.running(end).into_iter().filter(is_heard).map(piece).collect()
    }
}
