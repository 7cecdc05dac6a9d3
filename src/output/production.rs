//! What a host needs, beside frames, to finish a film: their order, their timing in a GIF, and the sound.

use std::cmp::Reverse;
use std::ops::RangeInclusive;
use std::sync::Arc;

use flyby_base::Ordered;
use flyby_film::{Film, SoundCue};
use flyby_formats::export::size::preset;

use crate::Project;

/// Browsers slow down a GIF that is any faster.
const MOST_GIF_RATE: f64 = 50.0;

/// One playing of a sound file. Times are in seconds.
#[derive(Clone)]
#[non_exhaustive]
pub struct Sound {
    /// The file, in the project.
    pub path: String,
    /// Its contents, for the host to decode.
    pub bytes: Arc<[u8]>,
    /// When it starts, in the film.
    pub start: f64,
    /// When it is cut off, if the file has not ended.
    pub end: f64,
    /// How much of the file's start is left out.
    pub skip: f64,
    /// It fades out for so long before `end`.
    pub fade: f64,
    /// Multiplies its samples.
    pub volume: f64,
    /// Times from its start, each with what multiplies its volume there. Straight lines join them, and the last holds.
    /// It is empty if the volume does not change.
    pub envelope: Vec<(f64, f64)>,
}

impl Sound {
    /// `None` if it starts after the film's end. `bytes` gives the contents of a file.
    pub(crate) fn of(cue: &SoundCue, film: &Film, bytes: impl FnOnce(&str) -> Arc<[u8]>) -> Option<Self> {
        let start = cue.shot.map_or(0, |shot| film.shots()[shot].start) + cue.frame;
        let seconds = |frames: u32| f64::from(frames) / film.fps;
        let end = cue.length.map_or(film.frames(), |length| film.frames().min(start + length));
        let fade = seconds(cue.fade.min(end.saturating_sub(start)));
        (start < end).then(|| Self {
            path: cue.recording.path.clone(),
            bytes: bytes(&cue.recording.path),
            start: seconds(start),
            end: seconds(end),
            skip: cue.skip_seconds,
            fade,
            volume: cue.volume,
            envelope: cue.envelope.iter().map(|&(frame, level)| (seconds(frame), level)).collect(),
        })
    }
}

impl Project {
    /// The sounds that the film plays.
    pub fn sounds(&self) -> Vec<Sound> {
        // A file that has gone since the script ran is empty, which no host can decode.
        let bytes = |path: &str| self.document().files.get(path).map(|file| file.bytes.clone()).unwrap_or_default();
        self.film().cues.iter().filter_map(|cue| Sound::of(cue, self.film(), bytes)).collect()
    }
}

/// Blinn's order: every 64th frame, then those halfway between, and so on. At any moment the whole film is there.
pub fn binary_order(frames: RangeInclusive<u32>) -> Vec<u32> {
    let first = *frames.start();
    let mut all = frames.collect::<Vec<_>>();
    all.order_by_key(|frame| Reverse((frame - first).trailing_zeros().min(6)));
    all
}

/// The frames that a GIF shows, each with its hundredths of a second. Those add up to the film's length.
pub fn gif_timing(frames: RangeInclusive<u32>, fps: f64) -> Vec<(u32, u16)> {
    let first = *frames.start();
    let count = frames.count() as f64;
    let rate = fps.min(MOST_GIF_RATE);
    let shown = (count * rate / fps).round().max(1.0) as u32;
    let start = |index: u32| (f64::from(index) * 100.0 / rate).round() as u32;
    (0..shown)
        .map(|index| {
            (
                first + (f64::from(index) * fps / rate).round().min(count - 1.0) as u32,
                (start(index + 1) - start(index)) as u16,
            )
        })
        .collect()
}

/// Reads a frame size: `1280x720`, or a preset such as `4k`, `square` or `720p-upright`.
pub fn frame_size(text: &str) -> Option<(u32, u32)> {
    let text = text.to_lowercase();
    let sides = text.split_once(['x', '×']).and_then(|(width, height)| width.parse().ok().zip(height.parse().ok()));
    sides.or_else(|| preset(&text.split(['-', ' ']).collect::<Vec<_>>()))
}
