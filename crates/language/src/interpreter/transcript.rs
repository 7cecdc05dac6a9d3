//! Why the interpreter runs, and what it has to tell afterwards.

use std::ops::Range;

use flyby_animation::{Name, Value};
use flyby_base::Error;
use flyby_film::Call;

/// It decides what becomes of commands that would change the film or edit its script.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// Lines of a script change the film, and cannot edit.
    Script,
    /// A console entry changes a copy of the film, and its edits are noted.
    Entry,
    /// A tool, a control's callback or the listener changes nothing. Its commands are issued as console entries.
    Tool,
}

/// What a tool has asked of the film, with the playhead at that time.
#[derive(Clone)]
pub enum Issued {
    /// It needs no parsing, and a run of them is checked at once.
    Adjustment {
        frame: u32,
        name: Name,
        value: Value,
    },
    Entry {
        frame: u32,
        text: String,
    },
}

/// What has come of running some commands, apart from the film.
#[derive(Default)]
pub struct Transcript {
    pub output: String,
    /// The stretches of the output that `inspect` wrote.
    pub trees: Vec<Range<usize>>,
    pub warnings: Vec<Error>,
    /// The editing commands that an entry has called, each with the number that its host gave it.
    pub edits: Vec<(usize, Call)>,
    pub issued: Vec<Issued>,
    pub has_changed_film: bool,
    /// The change makes sense only after all the rest of the script.
    pub needs_whole_film: bool,
    /// Whether callbacks run, if `debug` has said.
    pub debug: Option<bool>,
    pub scheme_steps: u64,
}
