//! Runs a film's debugging callbacks, apart from all that makes its pixels.

use flyby_base::Result;
use flyby_language::{Console, Position, Purpose};

use super::ToolConsole;
use crate::Project;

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
    /// Whether [`Project::observe`] has callbacks to run: the film has some, and they are not switched off.
    pub fn is_debugging(&self) -> bool {
        let build = self.document().build();
        build.has_callbacks() && self.editor.debug.or(build.debug).unwrap_or(true)
    }

    /// Runs `on-shot`, `on-frame` and `watch` for a frame. They keep their state until the film changes, and can alter
    /// no frame.
    pub fn observe(&mut self, frame: u32) -> Result<Observation> {
        if !self.is_debugging() {
            return Ok(Observation::default());
        }
        let build = self.editor.document.build();
        let position =
            Position { playhead: frame.min(self.frames() - 1), place: self.editor.place(), pending: Vec::new() };
        let new = || Console::new(build, Position::default(), Purpose::Script);
        let observer = &mut ToolConsole::resume(&mut self.tools.observer, build, position, false, new).console;
        let watched = observer.observe();
        let transcript = observer.take_transcript();
        self.editor.document.scheme_steps += transcript.scheme_steps;
        Ok(Observation { output: transcript.output, watched: watched? })
    }

    /// How many Scheme instructions the project has run since it was opened. Evaluating and rendering frames adds none.
    pub fn scheme_instructions(&self) -> u64 {
        self.document().scheme_steps
    }
}
