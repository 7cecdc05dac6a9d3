//! Subtitles: timed texts, which lie over the whole film.

use std::sync::Arc;

use flyby_animation::Pauses;
use flyby_base::{Result, Span};
use flyby_passes::Pass;
use flyby_text::Subtitle;

use crate::Film;
use crate::evaluate::Evaluation;

/// One file of subtitles, as a line of the script plays it.
#[derive(Clone)]
pub struct SubtitleTrack {
    pub path: String,
    pub subtitles: Arc<[Subtitle]>,
    pub pauses: Pauses,
    pub line: Span,
    /// No loop or Scheme made it, so that line can be rewritten.
    pub is_written: bool,
}

impl SubtitleTrack {
    /// The frames of the film at which a subtitle comes and goes.
    pub fn frames(&self, subtitle: &Subtitle, fps: f64) -> [f64; 2] {
        // A file's times are rounded to milliseconds, so what is that near to a frame is on it.
        let frame = |own: f64| if (own - own.round()).abs() < 6e-4 * fps { own.round() } else { own };
        // What starts where a pause does waits for its end.
        [self.pauses.elapsed(frame(subtitle.start * fps) + 1e-7) - 1e-7, self.pauses.elapsed(frame(subtitle.end * fps))]
    }

    pub fn showing(&self, frame: f64, fps: f64) -> impl Iterator<Item = &Subtitle> {
        self.subtitles.iter().filter(move |subtitle| {
            let [start, end] = self.frames(subtitle, fps);
            (start..end).contains(&(frame + 1e-6))
        })
    }
}

impl Film {
    /// The passes of the subtitles at a frame, with the symbols of the shot that shows then.
    pub(crate) fn subtitled(&self, frame: u32, result: &mut Evaluation) -> Result<Vec<Pass>> {
        if self.hides_subtitles || self.subtitle_layer.steps.is_empty() {
            return Ok(Vec::new());
        }
        let layer = &self.subtitle_layer;
        let scope = self.shots()[self.shot_at(frame)].scope(layer, frame.into());
        result.located.clear();
        self.draw_layer(layer, scope, false, result)
    }
}
