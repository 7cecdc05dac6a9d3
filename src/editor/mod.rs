//! The editor: a document with a playhead and pending values, and the edits that commands and gestures make to its text.

#[macro_use]
mod declare;

mod camera;
mod cels;
mod commands;
mod entries;
mod insertion;
mod keys;
mod knobs;
mod pending;
mod rehearsal;
mod retiming;
mod running;
mod sections;
mod steering;
pub(crate) mod things;
mod times;
mod trials;
mod views;

pub(crate) use commands::registry;
pub(crate) use declare::EditCommand;
pub(crate) use entries::entry_source;
pub use entries::{BackEnd, Reply};
use flyby_base::{Error, Ordered, Result, Span, fail};
use flyby_film::{Film, LayerAddress, Pending};
use flyby_language::{Console, Position, Purpose, RandomState};
pub(crate) use knobs::{Knob, KnobSource, is_date, spell};
pub use steering::Steering;

use crate::document::{Document, FileSet, RunResult, Splice};

pub(crate) struct Editor {
    pub document: Document,
    pub playhead: u32,
    /// The layer that console entries go to, while the playhead is in its shot.
    chosen_layer: Option<LayerAddress>,
    pub pending: Vec<Pending>,
    trials: trials::Trials,
    /// How things stood before a gesture that is still under way.
    before_gesture: Option<Checkpoint>,
    unchecked: Option<running::Unchecked>,
    /// Random numbers are no part of the film, so they carry on from one console entry to the next.
    random: Option<RandomState>,
    /// Whether callbacks run, if that has been set from outside the script.
    pub debug: Option<bool>,
    pub line_test: bool,
    /// `adjust` reaches every shot that has the symbol, as a film in a page needs.
    pub adjusts_everywhere: bool,
    /// Counts changes to anything that the viewer shows.
    pub revision: u64,
}

/// All that an entry can change, so that it can be taken back.
#[derive(Clone)]
pub(crate) struct Checkpoint {
    files: FileSet,
    result: RunResult,
    history_position: usize,
    playhead: u32,
    chosen_layer: Option<LayerAddress>,
    pending: Vec<Pending>,
    trials: trials::Trials,
    debug: Option<bool>,
}

impl Editor {
    pub fn new(document: Document) -> Self {
        Self {
            document,
            playhead: 0,
            chosen_layer: None,
            pending: Vec::new(),
            trials: trials::Trials::default(),
            before_gesture: None,
            unchecked: None,
            random: None,
            debug: None,
            line_test: false,
            adjusts_everywhere: false,
            revision: 0,
        }
    }

    pub fn film(&self) -> &Film {
        self.document.film()
    }

    /// Moves the playhead, no further than the last frame.
    pub fn set_playhead(&mut self, frame: u32) {
        self.playhead = frame.min(self.film().frames() - 1);
    }

    /// Makes console entries go to another layer of the shot under the playhead.
    pub fn choose_layer(&mut self, layer: usize) {
        self.chosen_layer = Some(LayerAddress { layer, ..self.place() });
    }

    pub fn position(&self) -> Position {
        Position { playhead: self.playhead, place: self.place(), pending: self.pending.clone() }
    }

    /// A console on the film as its script has it, without what is pending.
    pub fn console(&self) -> Console {
        Console::new(self.document.build(), Position { pending: Vec::new(), ..self.position() }, Purpose::Script)
    }

    pub fn can_redo(&self) -> bool {
        self.document.history.can_redo() || self.trials.can_redo()
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            files: self.document.snapshot(),
            result: self.document.result.clone(),
            history_position: self.document.history.position(),
            playhead: self.playhead,
            chosen_layer: self.chosen_layer,
            pending: self.pending.clone(),
            trials: self.trials.clone(),
            debug: self.debug,
        }
    }

    pub fn restore(&mut self, checkpoint: Checkpoint) {
        self.document.files.open.replace(checkpoint.files);
        self.document.result = checkpoint.result;
        self.document.history.go_to(checkpoint.history_position);
        self.playhead = checkpoint.playhead;
        self.chosen_layer = checkpoint.chosen_layer;
        self.pending = checkpoint.pending;
        self.trials = checkpoint.trials;
        self.debug = checkpoint.debug;
        self.revision += 1;
    }

    /// Runs something that edits the project, and takes its edits back if it fails.
    fn attempt(&mut self, reply: &mut Reply, run: impl FnOnce(&mut Self, &mut Reply) -> Result<()>) -> Result<()> {
        let before = self.checkpoint();
        let edits = reply.edits.len();
        run(self, reply).inspect_err(|_| {
            reply.edits.truncate(edits);
            self.restore(before);
        })
    }

    pub fn is_previewing(&self) -> bool {
        self.before_gesture.is_some()
    }

    /// Takes back a preview.
    pub fn end_preview(&mut self) {
        if let Some(start) = self.before_gesture.take() {
            self.restore(start);
        }
    }

    fn require_sound_script(&self, typed: &Span) -> Result<()> {
        let error = self.document.result.error.as_ref();
        error.map_or(Ok(()), |error| fail!(at typed, "the script has a mistake; mend it first: {error}"))
    }

    /// Makes edits that do not overlap, and runs the film again. `typed` is the entry that asked for them.
    fn apply(&mut self, splices: &[Splice], typed: &Span, reply: &mut Reply) -> Result<()> {
        let mut ordered: Vec<&Splice> = splices.iter().filter(|splice| splice.span.text() != splice.text).collect();
        ordered.order_by_key(|splice| (splice.span.start, splice.span.end, splice.is_line()));
        let mut written = Vec::new();
        for splice in ordered {
            // Each edit moves the later ones of its script along.
            let source = self.document.files.get(&splice.span.source.name)?.source()?;
            let moved = |offset: usize| offset + source.text.len() - splice.span.source.text.len();
            let (script, bytes, edit) =
                splice.moved_to(source.span(moved(splice.span.start)..moved(splice.span.end))).applied();
            self.document.files.put(&source.name, script.as_bytes())?;
            written.push(WrittenText { file: source.name.clone(), bytes, is_as_typed: edit.after == typed.text() });
            match reply.edits.last_mut().filter(|_| written.len() > 1) {
                Some(last) if let Some(both) = last.joined(&edit) => *last = both,
                _ => reply.edits.push(edit),
            }
        }
        let result = self.rebuild().and_then(|()| self.film().evaluate(self.playhead, &[]).map(drop));
        result.map_err(|error| placed_in_entry(error, &written, typed))
    }
}

/// A stretch of a script that an edit has just written.
struct WrittenText {
    file: String,
    bytes: std::ops::Range<usize>,
    is_as_typed: bool,
}

/// The new text is about to be taken out again, so a mistake in it is shown where it was typed.
fn placed_in_entry(error: Error, written: &[WrittenText], typed: &Span) -> Error {
    let Some(span) = error.span().cloned() else { return error.at(typed) };
    let holds_error = |text: &&WrittenText| {
        text.file == span.source.name && (text.bytes.start..=text.bytes.end).contains(&span.start)
    };
    match written.iter().find(holds_error) {
        Some(WrittenText { bytes, is_as_typed: true, .. }) => {
            let in_entry = |offset: usize| typed.start + offset.min(bytes.end) - bytes.start;
            error.moved_to(typed.source.span(in_entry(span.start)..in_entry(span.end)))
        }
        Some(_) => error.moved_to(typed.clone()),
        None => error,
    }
}
