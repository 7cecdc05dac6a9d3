//! The project, as its worker sees it.

use std::collections::BTreeMap;
use std::io;
use std::rc::Rc;

use flyby_base::Result as Checked;
use flyby_base::asset::{AssetId, ENTRY, Entry, Shelved, refuse_if_large, resolve};
use flyby_language::quote;
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::help::Help;
use super::knobs::Knobs;
use super::outline::{Outline, Problem};
use super::send;
use super::sheet::{Pictures, Sheet};
use crate::{Observation, Project, Reply, Steering};

#[wasm_bindgen]
extern "C" {
    /// Reads so many bytes from the start of a file that the page keeps.
    #[wasm_bindgen(catch, js_name = flybyFile)]
    fn read_shelved(id: &str, count: f64) -> Result<Vec<u8>, js_sys::Error>;
}

#[wasm_bindgen]
pub struct Studio {
    pub(super) project: Project,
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
        playing: Option<bool>,
        presenting: Option<bool>,
        /// The outline is no longer the same.
        changed: bool,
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

#[derive(Serialize, Tsify)]
pub struct Observed {
    output: String,
    watched: Vec<(String, String)>,
}

#[derive(Serialize, Tsify)]
pub struct Completion {
    /// The end of the line that a choice replaces.
    typed: String,
    choices: Vec<Choice>,
    /// The usage of the command on this line, once that is known.
    usage: Option<String>,
}

#[derive(Serialize, Tsify)]
pub struct Choice {
    text: String,
    detail: String,
}

impl From<flyby_language::Completion> for Completion {
    fn from(completion: flyby_language::Completion) -> Self {
        let choices = completion.choices.into_iter().map(|choice| Choice { text: choice.text, detail: choice.detail });
        Self { typed: completion.typed, choices: choices.collect(), usage: completion.usage }
    }
}

/// Where the next console entry would be written.
#[derive(Serialize, Tsify)]
pub struct Insertion {
    layer: usize,
    file: Option<String>,
    /// The line that it would follow.
    line: usize,
}

impl Studio {
    fn place(&mut self, path: &str) -> Checked<String> {
        self.project.end_preview();
        resolve("", path)
    }

    pub(super) fn outcome(
        &mut self,
        playhead: u32,
        run: impl FnOnce(&mut Project) -> Result<Reply, crate::Error>,
    ) -> Result<Ts<Outcome>, JsError> {
        self.project.set_playhead(playhead);
        let revision = self.project.revision;
        send(&match run(&mut self.project) {
            Ok(Reply { output, edits, notes, trees, playing, presenting }) => {
                let cuts: Vec<usize> = trees.iter().flat_map(|tree| [tree.start, tree.end]).collect();
                let cuts = [&[0], &cuts[..], &[output.len()]].concat();
                let output = cuts.windows(2).map(|ends| output[ends[0]..ends[1]].to_owned()).collect();
                let edits = edits.iter().map(ToString::to_string).collect();
                Outcome::Done {
                    output,
                    edits,
                    notes,
                    playing,
                    presenting,
                    playhead: self.project.playhead(),
                    changed: self.project.revision != revision,
                }
            }
            Err(error) if error.is_unfinished() && error.place().is_some_and(|(file, ..)| file == "console") => {
                Outcome::Unfinished { message: error.message().into() }
            }
            Err(error) => Outcome::Failed { output: error.output().into(), problem: (&error).into() },
        })
    }
}

#[wasm_bindgen]
impl Studio {
    /// An empty project, to be filled with `put` and then `run`.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        let mut project = Project::new(BTreeMap::new(), ENTRY);
        project.history = Default::default();
        Self { project }
    }

    /// Adds, replaces or removes a file, without running anything.
    pub fn put(&mut self, path: &str, bytes: Option<Vec<u8>>) -> Result<(), JsError> {
        let path = self.place(path)?;
        let files = self.project.files();
        match bytes {
            Some(bytes) => drop(files.put(&path, bytes)?),
            None => drop(files.open.borrow_mut().remove(&*path)),
        }
        Ok(())
    }

    /// Like `put`, for a file that the page keeps under `id` until a film reads it.
    pub fn shelve(&mut self, path: &str, id: String, size: f64) -> Result<(), JsError> {
        let path = self.place(path)?;
        let own = id.clone();
        let read = move |count: u64| {
            read_shelved(&own, count as f64).map_err(|error| io::Error::other(String::from(error.message())))
        };
        let shelved = Shelved { id, size: size as u64, read: Box::new(read) };
        self.project.files().open.borrow_mut().insert(path.into(), Entry::Shelved(Rc::new(shelved)));
        Ok(())
    }

    /// Makes a file in every step of the history what it is now.
    pub fn settle(&mut self, path: &str) {
        let file = self.project.files().open.borrow().get(path).cloned();
        self.project.history.put_throughout(path, file.as_ref());
    }

    /// Fails if a file of this size could not be read.
    pub fn check_size(&self, path: &str, size: f64) -> Result<(), JsError> {
        Ok(refuse_if_large(path, size as u64)?)
    }

    /// Remembers that the file with this hash made an earlier worker fail.
    pub fn refuse(&self, id: &str, cause: &str) {
        flyby_formats::guard::refuse(AssetId::from(id), cause);
    }

    /// Makes a value pending, as an outline gave it. One that the film no longer takes is passed over.
    pub fn try_value(&mut self, frame: u32, name: &str, value: &str) {
        let playhead = self.project.playhead();
        self.project.set_playhead(frame);
        let everywhere = std::mem::take(&mut self.project.adjusts_everywhere);
        self.project.command(&format!("adjust {} {value}", quote(name))).ok();
        self.project.adjusts_everywhere = everywhere;
        self.project.set_playhead(playhead);
    }

    pub fn adjust_everywhere(&mut self) {
        self.project.adjusts_everywhere = true;
    }

    /// Makes the files a step of the history, or with `merge`, part of the last one. Returns its index.
    pub fn remember(&mut self, merge: bool) -> usize {
        self.project.remember(merge);
        self.project.history.at
    }

    pub fn recall(&mut self, step: usize) {
        self.project.recall(step);
    }

    /// A mistake in the film shows in the outline.
    pub fn run(&mut self) {
        self.project.refresh();
    }

    pub fn mark_stopped(&mut self) {
        self.project.mark_stopped();
    }

    pub fn file(&self, path: &str) -> Result<Vec<u8>, JsError> {
        Ok(self.project.files().get(path)?.bytes.to_vec())
    }

    pub fn pack(&self) -> Result<Vec<u8>, JsError> {
        Ok(self.project.pack()?)
    }

    /// The files of a `.flyby`, which leaves this project alone.
    #[wasm_bindgen(unchecked_return_type = "Map<string, Uint8Array>")]
    pub fn unpack(&self, bytes: &[u8]) -> Result<js_sys::Map, JsError> {
        let files = js_sys::Map::new();
        for (path, contents) in flyby_formats::bundle::unpack(bytes)? {
            files.set(&path.into(), &js_sys::Uint8Array::from(&contents[..]));
        }
        Ok(files)
    }

    pub fn outline(&self) -> Result<Ts<Outline>, JsError> {
        send(&Outline::from(&self.project))
    }

    pub fn command(&mut self, entry: &str, playhead: u32) -> Result<Ts<Outcome>, JsError> {
        self.outcome(playhead, |project| project.command(entry))
    }

    /// Shows what an entry would do, or with none, takes that back.
    pub fn preview(&mut self, entry: Option<String>, playhead: u32) -> Result<(), JsError> {
        self.project.set_playhead(playhead);
        match entry {
            Some(entry) => self.project.preview(&entry).map_err(|error| JsError::new(error.message()))?,
            None => self.project.end_preview(),
        }
        Ok(())
    }

    pub fn knobs(&mut self, playhead: u32) -> Result<Ts<Knobs>, JsError> {
        self.project.set_playhead(playhead);
        send(&Knobs::from(&self.project))
    }

    /// Orbits and pans by shares of the frame's height, and zooms by a factor.
    pub fn steer(&mut self, orbit: &[f64], pan: &[f64], zoom: f64, playhead: u32) -> Result<(), JsError> {
        self.project.set_playhead(playhead);
        let (&[turn, rise], &[right, up]) = (orbit, pan) else { return Err(JsError::new("a drag has two parts")) };
        let moves = [Steering::Orbit(turn, rise), Steering::Pan(right, up), Steering::Zoom(zoom)];
        let made = [turn != 0.0 || rise != 0.0, right != 0.0 || up != 0.0, zoom != 1.0];
        Ok(moves.into_iter().zip(made).filter(|(_, made)| *made).try_for_each(|(it, _)| self.project.steer(it))?)
    }

    /// The drawing that is `chosen`, or else the last that the frame draws.
    pub fn sheet(
        &mut self,
        playhead: u32,
        chosen: Option<String>,
        part: usize,
        matching: bool,
    ) -> Result<Ts<Sheet>, JsError> {
        self.project.set_playhead(playhead);
        send(&Sheet::of(&self.project, chosen.as_deref(), part, matching)?)
    }

    /// The cels with this word in their names.
    pub fn pictures(&self, word: &str) -> Result<Ts<Pictures>, JsError> {
        send(&Pictures::of(self.project.film(), word))
    }

    pub fn help(&mut self) -> Result<Ts<Help>, JsError> {
        send(&Help::from(self.project.session()))
    }

    pub fn complete(&mut self, line: &str, playhead: u32) -> Result<Ts<Completion>, JsError> {
        self.project.set_playhead(playhead);
        send(&Completion::from(self.project.complete(line)))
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

    /// A frame's passes, for a `Painter`.
    pub fn passes(&self, frame: u32) -> Result<String, JsError> {
        Ok(serde_json::to_string(&self.project.frame(frame.min(self.project.frames() - 1))?.passes)?)
    }

    /// Why a frame cannot be evaluated, if it cannot.
    pub fn trouble(&self, frame: u32) -> Result<Option<Ts<Problem>>, JsError> {
        self.project.frame(frame).err().map(|error| send(&Problem::from(&error))).transpose()
    }

    /// The bytes of an image or a mesh that passes name.
    pub fn asset(&self, id: &str) -> Option<Vec<u8>> {
        self.project.film().assets.get(&AssetId::from(id)).map(|stored| stored.bytes.to_vec())
    }
}
