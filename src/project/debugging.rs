//! Runs a film's debugging callbacks, apart from all that makes its pixels.

use flyby_base::Result;

use super::Project;

/// A frame's callbacks get this small a share of a script's budget, since playback waits for them.
const ONE_IN: u64 = 10;

/// What a film's callbacks found at one frame.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Observation {
    /// What they printed.
    pub output: String,
    /// The label and value of each `watch`.
    pub watched: Vec<(String, String)>,
}

impl Project {
    pub(crate) fn has_callbacks(&self) -> bool {
        !self.session.probes.all.is_empty()
    }

    /// Whether [`Project::observe`] has callbacks to run: the film has some, and they are not switched off.
    pub fn is_debugging(&self) -> bool {
        self.has_callbacks() && self.debug.or(self.session.probes.switch).unwrap_or(true)
    }

    /// Runs `on-shot`, `on-frame` and `watch` for a frame. They keep their state until the film changes, and can alter
    /// no frame.
    pub fn observe(&mut self, frame: u32) -> Result<Observation> {
        if !self.is_debugging() {
            return Ok(Observation::default());
        }
        let (frame, place) = (frame.min(self.frames() - 1), self.place());
        let observer = self.observer.get_or_insert_with(|| self.session.clone());
        observer.resume(frame, place, ONE_IN);
        let before = observer.scheme_steps();
        let watched = observer.observe(frame);
        self.scheme_steps += observer.scheme_steps() - before;
        let output = std::mem::take(&mut observer.output);
        Ok(Observation { output, watched: watched? })
    }

    /// How many Scheme instructions the project has run since it was opened. Evaluating and rendering frames adds none.
    pub fn scheme_instructions(&self) -> u64 {
        self.scheme_steps
    }
}
