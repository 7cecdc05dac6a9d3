//! The studio's model: all that the page can ask of a project, and all that it shows of one.
//!
//! Nothing here knows of a browser. A host passes each [`Request`] to [`Studio::ask`], and gets an [`Answer`] that also
//! tells what has changed since the last one.

mod cast;
mod console;
mod controls;
mod delivery;
mod files;
mod forms;
mod handling;
mod help;
mod journal;
mod knobs;
mod outline;
mod problem;
mod requests;
mod sheet;
mod tracks;
mod workshop;

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::rc::Rc;

use flyby_base::asset::ENTRY;
use journal::{Journal, Record};
use outline::{Outline, OutlineUpdate};
pub use requests::{Request, Response};
use serde::Serialize;

use crate::Project;

/// Reads so many bytes from the start of the file that the host keeps under an id.
pub type ShelfReader = dyn Fn(&str, u64) -> io::Result<Vec<u8>>;

pub struct Studio {
    project: Project,
    read_shelved: Rc<ShelfReader>,
    journal: Journal,
    /// The outline as the page has it.
    shown: Option<Outline>,
    /// For each file that came with the request that is being answered, its path as the request spelt it.
    given_paths: HashMap<String, String>,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Answer {
    response: Option<Response>,
    /// Why there is no response.
    error: Option<String>,
    outline: Option<OutlineUpdate>,
    journal: Vec<(String, Record)>,
}

impl Studio {
    /// An empty project, which waits for the request `start`.
    pub fn new(read_shelved: Rc<ShelfReader>) -> Self {
        Self {
            project: Project::unread(BTreeMap::new(), ENTRY),
            read_shelved,
            journal: Journal::default(),
            shown: None,
            given_paths: HashMap::new(),
        }
    }

    pub fn ask(&mut self, request: Request) -> Answer {
        let before = self.stamp();
        let (response, error) = match self.respond(request) {
            Ok(response) => (Some(response), None),
            Err(error) => (None, Some(error.to_string())),
        };
        if self.stamp() == before {
            return Answer { response, error, outline: None, journal: Vec::new() };
        }
        let given_paths = std::mem::take(&mut self.given_paths);
        let journal = self.journal.catch_up(&self.project.document().history, &given_paths);
        let outline = Outline::of(&self.project, &self.journal);
        let update = outline.changes_since(self.shown.as_ref());
        self.shown = Some(outline);
        Answer { response, error, outline: Some(update), journal }
    }

    /// This differs after any request that may have changed the outline.
    fn stamp(&self) -> (u64, bool) {
        (self.project.editor.revision, self.project.editor.is_checking())
    }
}
