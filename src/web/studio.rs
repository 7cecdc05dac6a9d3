//! The project, as its worker sees it.

use std::collections::BTreeMap;

use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::outline::{Outline, Problem};
use super::send;
use crate::asset::AssetId;
use crate::command::Completion;
use crate::film::Film;
use crate::{Observation, Project, Reply};

#[wasm_bindgen]
pub struct Studio {
    project: Project,
    /// The film as it was when a download began, so that later edits do not reach it.
    held: Option<Film>,
}

#[derive(Serialize, Tsify)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Outcome {
    Done {
        /// Plain text and trees from `inspect`, by turns.
        output: Vec<String>,
        edits: Vec<String>,
        notes: Vec<String>,
        playhead: u32,
    },
    /// The entry stops inside a block or a parenthesis.
    Unfinished,
    Failed {
        output: String,
        problem: Problem,
    },
}

#[derive(Serialize, Tsify)]
pub struct Observed {
    output: String,
    watched: Vec<(String, String)>,
}

/// Where the next console entry would be written.
#[derive(Serialize, Tsify)]
pub struct Insertion {
    layer: usize,
    file: Option<String>,
    /// The line that it would follow.
    line: usize,
}

#[wasm_bindgen]
impl Studio {
    /// `paths` and `contents` list the project's files, the first script first.
    #[wasm_bindgen(constructor)]
    pub fn new(paths: Vec<String>, contents: Vec<js_sys::Uint8Array>) -> Result<Self, JsError> {
        let files: BTreeMap<String, Vec<u8>> =
            paths.iter().cloned().zip(contents.iter().map(|it| it.to_vec())).collect();
        let project = Project::new(files, paths.first().ok_or_else(|| JsError::new("a project needs a script"))?);
        for path in &paths {
            project.files().get(path)?;
        }
        Ok(Self { project, held: None })
    }

    pub fn outline(&self) -> Result<Ts<Outline>, JsError> {
        send(&Outline::from(&self.project))
    }

    pub fn command(&mut self, entry: &str, playhead: u32) -> Result<Ts<Outcome>, JsError> {
        self.project.set_playhead(playhead);
        send(&match self.project.command(entry) {
            Ok(Reply { output, edits, notes, trees }) => {
                let cuts: Vec<usize> = trees.iter().flat_map(|tree| [tree.start, tree.end]).collect();
                let cuts = [&[0], &cuts[..], &[output.len()]].concat();
                let output = cuts.windows(2).map(|ends| output[ends[0]..ends[1]].to_owned()).collect();
                let edits = edits.iter().map(ToString::to_string).collect();
                Outcome::Done { output, edits, notes, playhead: self.project.playhead() }
            }
            Err(error) if error.is_unfinished() && error.place().is_some_and(|(file, ..)| file == "console") => {
                Outcome::Unfinished
            }
            Err(error) => Outcome::Failed { output: error.output().into(), problem: (&error).into() },
        })
    }

    /// A mistake that the file leaves in the film shows in the outline.
    pub fn write(&mut self, path: &str, bytes: &[u8]) -> Result<(), JsError> {
        self.project.files().put(&crate::asset::resolve("", path)?, bytes)?;
        self.project.refresh();
        Ok(())
    }

    pub fn complete(&mut self, line: &str, playhead: u32) -> Result<Ts<Completion>, JsError> {
        self.project.set_playhead(playhead);
        send(&self.project.complete(line))
    }

    /// With `layer`, entries go to that layer of the shot under the playhead from now on.
    pub fn insertion(&mut self, playhead: u32, layer: Option<usize>) -> Result<Ts<Insertion>, JsError> {
        self.project.set_playhead(playhead);
        if let Some(layer) = layer {
            self.project.choose_layer(layer);
        }
        let (file, line) = self.project.insertion_point().unzip();
        send(&Insertion { layer: self.project.place().layer, file, line: line.unwrap_or(0) })
    }

    /// Runs the debugging callbacks for a frame.
    pub fn observe(&mut self, frame: u32) -> Result<Ts<Observed>, JsError> {
        let Observation { output, watched } =
            self.project.observe(frame).map_err(|error| JsError::new(&format!("{error:#}")))?;
        send(&Observed { output, watched })
    }

    pub fn scheme_instructions(&self) -> f64 {
        self.project.scheme_instructions() as f64
    }

    pub fn hold(&mut self, on: bool) {
        self.held = on.then(|| self.project.film().clone());
    }

    /// A frame's passes, for a `Painter`: of the held film, or of the present one.
    pub fn passes(&self, frame: u32, held: bool) -> Result<String, JsError> {
        let film = self.held.as_ref().filter(|_| held).unwrap_or(self.project.film());
        Ok(serde_json::to_string(&film.evaluate(frame.min(film.frames() - 1))?.passes)?)
    }

    /// The file of an image that passes name.
    pub fn asset(&self, id: &str) -> Option<Vec<u8>> {
        let mut films = self.held.iter().chain([self.project.film()]);
        films.find_map(|film| film.images.get(&AssetId::from(id))).map(|image| image.bytes.to_vec())
    }
}
