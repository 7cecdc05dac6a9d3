//! Requests that run entries: typed ones, and those that gestures stand for.

use flyby_base::{Error, Result};
use flyby_language::quote;
use serde::Serialize;

use super::Studio;
use super::outline::Tried;
use super::problem::Problem;
use crate::editor::BackEnd;
use crate::{Observation, Project, Reply, Steering};

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Outcome {
    Done {
        /// Plain text and trees from `inspect`, by turns.
        output: Vec<String>,
        edits: Vec<String>,
        notes: Vec<String>,
        playhead: u32,
        playing: Option<bool>,
        presenting: Option<bool>,
        renderer: Option<BackEnd>,
        /// The addresses of the things to select.
        selection: Option<Vec<String>>,
    },
    /// The entry stops inside a block or a parenthesis.
    Unfinished {
        message: String,
    },
    Failed {
        output: String,
        problem: Problem,
    },
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Observed {
    output: String,
    watched: Vec<(String, String)>,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Completions {
    /// The end of the line that a choice replaces.
    typed: String,
    choices: Vec<Suggestion>,
    /// The usage of the command on this line, once that is known.
    usage: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Suggestion {
    text: String,
    detail: String,
}

impl From<flyby_language::Completion> for Completions {
    fn from(completion: flyby_language::Completion) -> Self {
        let choices =
            completion.choices.into_iter().map(|choice| Suggestion { text: choice.text, detail: choice.detail });
        Self { typed: completion.typed, choices: choices.collect(), usage: completion.usage }
    }
}

/// Where the next console entry would be written.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Insertion {
    layer: usize,
    file: Option<String>,
    /// The line that it would follow.
    line: usize,
}

impl Studio {
    /// Runs something at a frame, in place of a gesture's preview.
    pub(super) fn outcome(
        &mut self,
        playhead: u32,
        run: &mut dyn FnMut(&mut Project) -> Result<Reply>,
    ) -> Result<Outcome> {
        self.project.end_preview();
        self.project.set_playhead(playhead);
        Ok(match run(&mut self.project) {
            Ok(Reply { output, edits, notes, trees, playing, presenting, renderer, selection, .. }) => {
                let cuts: Vec<usize> = trees.iter().flat_map(|tree| [tree.start, tree.end]).collect();
                let cuts = [&[0], &cuts[..], &[output.len()]].concat();
                let output = cuts.windows(2).map(|ends| output[ends[0]..ends[1]].to_owned()).collect();
                let edits = edits.iter().map(ToString::to_string).collect();
                let playhead = self.project.playhead();
                Outcome::Done { output, edits, notes, playing, presenting, renderer, selection, playhead }
            }
            Err(error) if error.is_unfinished() && error.place().is_some_and(|(file, ..)| file == "console") => {
                Outcome::Unfinished { message: error.message().into() }
            }
            Err(error) => Outcome::Failed { output: error.output().into(), problem: (&error).into() },
        })
    }

    pub(super) fn command(&mut self, entry: String, playhead: u32) -> Result<Outcome> {
        self.outcome(playhead, &mut |project| project.command(&entry))
    }

    /// Runs an entry as part of the last step of the history.
    pub(super) fn amend(&mut self, entry: String, playhead: u32) -> Result<Outcome> {
        self.outcome(playhead, &mut |project| {
            project.as_step(true, &mut |project, reply| project.enter_all(&entry, reply))
        })
    }

    pub(super) fn tool_command(&mut self, entry: String, playhead: u32) -> Result<Outcome> {
        self.outcome(playhead, &mut |project| project.tool_command(&entry))
    }

    /// Shows what an entry would do, until the next entry.
    pub(super) fn preview(&mut self, entry: String, playhead: u32) -> Result<()> {
        self.project.set_playhead(playhead);
        self.project.preview(&entry).map_err(|error| Error::new(error.message()))
    }

    /// The warnings that the film would have after an entry.
    pub(super) fn warnings_after(&mut self, entry: String, playhead: u32) -> Result<Vec<Problem>> {
        let result = self.preview(entry, playhead);
        let warnings = self.project.warnings().iter().map(Problem::from).collect();
        self.project.end_preview();
        result.map(|()| warnings)
    }

    /// Makes these the values that are pending.
    pub(super) fn set_tried(&mut self, tried: Vec<Tried>) -> Result<()> {
        self.project.command("revert").ok();
        self.try_values(tried);
        Ok(())
    }

    /// Makes values pending, as an outline gave them. One that the film no longer takes is passed over.
    pub(super) fn try_values(&mut self, tried: Vec<Tried>) {
        let playhead = self.project.playhead();
        let adjusts_everywhere = std::mem::take(&mut self.project.editor.adjusts_everywhere);
        for Tried { frame, name, value } in tried {
            self.project.set_playhead(frame);
            self.project.command(&format!("adjust {} {value}", quote(&name))).ok();
        }
        self.project.editor.adjusts_everywhere = adjusts_everywhere;
        self.project.set_playhead(playhead);
    }

    /// Orbits and pans by shares of the frame's height, and zooms by a factor.
    pub(super) fn steer(&mut self, orbit: (f64, f64), pan: (f64, f64), zoom: f64, playhead: u32) -> Result<()> {
        self.project.set_playhead(playhead);
        let moves = [
            (orbit != (0.0, 0.0)).then_some(Steering::Orbit(orbit.0, orbit.1)),
            (pan != (0.0, 0.0)).then_some(Steering::Pan(pan.0, pan.1)),
            (zoom != 1.0).then_some(Steering::Zoom(zoom)),
        ];
        moves.into_iter().flatten().try_for_each(|steering| self.project.steer(steering))
    }

    pub(super) fn complete(&mut self, line: String, playhead: u32) -> Result<Completions> {
        self.project.set_playhead(playhead);
        Ok(self.project.editor.console().complete(&line).into())
    }

    /// Tells where the next entry would be written. With `layer`, entries go to that layer of the shot from now on.
    pub(super) fn insertion(&mut self, layer: Option<usize>, playhead: u32) -> Result<Insertion> {
        let editor = &mut self.project.editor;
        editor.set_playhead(playhead);
        if let Some(layer) = layer {
            editor.choose_layer(layer);
        }
        let (file, line) = editor.insertion_point().unzip();
        Ok(Insertion { layer: editor.place().layer, file, line: line.unwrap_or(0) })
    }

    /// Tests ask this, to see that a gesture has run no Scheme.
    pub(super) fn scheme_instructions(&self) -> Result<f64> {
        Ok(self.project.scheme_instructions() as f64)
    }

    /// Runs the debugging callbacks for a frame.
    pub(super) fn observe(&mut self, frame: u32) -> Result<Observed> {
        let Observation { output, watched } =
            self.project.observe(frame).map_err(|error| Error::new(format!("{error:#}")))?;
        Ok(Observed { output, watched })
    }
}
