//! What a host needs, beside frames, to finish a film: their order, their timing in a GIF, and the sound.

use std::cmp::Reverse;
use std::ops::RangeInclusive;
use std::sync::Arc;

use flyby_base::Ordered;
use flyby_film::{Film, SoundCue, SoundPiece};
use flyby_formats::export::size::preset;
use flyby_formats::subtitles;
use flyby_text::Subtitle;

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
    /// All that a film plays. A sound that pauses is one for each stretch. `bytes` gives the contents of a file.
    pub(crate) fn all(film: &Film, bytes: &dyn Fn(&str) -> Arc<[u8]>) -> Vec<Self> {
        let sound = |cue: &SoundCue, piece: SoundPiece| Self {
            path: cue.recording.path.clone(),
            bytes: bytes(&cue.recording.path),
            start: piece.start / film.fps,
            end: piece.end / film.fps,
            skip: piece.skip_seconds,
            fade: piece.fade / film.fps,
            volume: cue.volume,
            envelope: piece.envelope.iter().map(|&(frame, level)| (frame / film.fps, level)).collect(),
        };
        film.sounds.iter().flat_map(|cue| cue.pieces(film).into_iter().map(move |piece| sound(cue, piece))).collect()
    }
}

impl Project {
    /// The sounds that the film plays.
    pub fn sounds(&self) -> Vec<Sound> {
        // A file that has gone since the script ran is empty, which no host can decode.
        let bytes = |path: &str| self.document().files.get(path).map(|file| file.bytes.clone()).unwrap_or_default();
        Sound::all(self.film(), &bytes)
    }

    /// Files of the subtitles that go with some frames, timed from the first. Each is in the format of its source, and
    /// comes with the ending of its name: `srt` or `vtt`, after the source's own name if there are several.
    pub fn subtitle_files(&self, frames: RangeInclusive<u32>) -> Vec<(String, String)> {
        let film = self.film();
        let [first, end] = [*frames.start(), frames.end() + 1].map(f64::from);
        let mut files: Vec<(String, String)> = Vec::new();
        for track in &film.subtitles {
            let retimed = |subtitle: &Subtitle| {
                let [start, end] =
                    track.frames(subtitle, film.fps).map(|frame| (frame.clamp(first, end) - first) / film.fps);
                (end - start > 1e-6).then(|| Subtitle { start, end, ..subtitle.clone() })
            };
            let is_vtt = track.path.to_lowercase().ends_with(".vtt");
            let name = track.path.rsplit('/').next().unwrap_or_default();
            let stem: String = name
                .rsplit_once('.')
                .map_or(name, |(stem, _)| stem)
                .replace(|c: char| !c.is_alphanumeric() && !"-_.".contains(c), "_");
            let format = if is_vtt { "vtt" } else { "srt" };
            let mut ending = if film.subtitles.len() > 1 { format!("{stem}.{format}") } else { format.into() };
            if files.iter().any(|(taken, _)| *taken == ending) {
                ending = format!("{}.{ending}", files.len() + 1);
            }
            files.push((
                ending,
                subtitles::write(&track.subtitles.iter().filter_map(retimed).collect::<Vec<_>>(), is_vtt),
            ));
        }
        files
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
