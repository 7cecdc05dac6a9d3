//! Undo and redo. Each step is the project's files, which share whatever did not change.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use flyby_base::asset::Entry;
use flyby_base::{Result, fail};
use flyby_film::Pending;
use flyby_language::Session;

use super::editing::Trials;
use super::{Edit, Project, Reply};

const MOST_STEPS: usize = 500;
/// For the versions of files that only the history holds.
const BUDGET_BYTES: usize = 256 << 20;

/// An undo names the changes of this many files.
const MOST_TOLD: usize = 6;

pub(super) type Snapshot = BTreeMap<Rc<str>, Entry>;

#[derive(Default)]
pub(crate) struct History {
    steps: VecDeque<Snapshot>,
    /// The step that the project is at.
    pub at: usize,
    /// How many steps have been forgotten.
    pub dropped: usize,
}

/// The project before a gesture that is still under way.
pub(super) struct Gesture {
    files: Snapshot,
    session: Session,
    playhead: u32,
    pending: Vec<Pending>,
    trials: Trials,
}

pub(super) fn same(a: &Snapshot, b: &Snapshot) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.0 == b.0 && a.1 == b.1)
}

/// What has become of each file.
fn changes(old: &Snapshot, new: &Snapshot) -> Vec<String> {
    let gone = old.keys().filter(|path| !new.contains_key(*path)).map(|path| format!("removed {path}"));
    let changed =
        new.iter().filter(|(path, file)| old.get(*path) != Some(file)).map(|(path, file)| match old.get(path) {
            None => format!("added {path}"),
            Some(earlier) => match earlier.text().zip(file.text()) {
                Some((before, after)) => Edit::between(path, &before.text, &after.text).to_string(),
                None => format!("replaced {path}"),
            },
        });
    changed.chain(gone).collect()
}

impl History {
    pub fn can_redo(&self) -> bool {
        self.at + 1 < self.steps.len()
    }

    /// Makes a file the same in every step, so that no undo changes it.
    #[cfg(target_arch = "wasm32")]
    pub fn put_throughout(&mut self, path: &str, file: Option<&Entry>) {
        for step in &mut self.steps {
            match file {
                Some(file) => step.insert(path.into(), file.clone()),
                None => step.remove(path),
            };
        }
    }

    fn held_bytes(&self) -> usize {
        let steps = self.steps.iter().zip(self.steps.iter().skip(1));
        let replaced = steps.flat_map(|(step, next)| {
            step.iter().filter(|(path, file)| next.get(*path).is_none_or(|later| !file.is(later)))
        });
        replaced.map(|(_, file)| 2 * file.held_bytes()).sum()
    }
}

impl Project {
    /// Makes the files as they stand a step. With `merge`, they replace the last step, as a burst of typing does.
    pub(crate) fn remember(&mut self, merge: bool) {
        let (history, files) = (&mut self.history, self.files.open.borrow().clone());
        if history.steps.get(history.at).is_some_and(|step| same(step, &files)) {
            return;
        }
        let merge = merge && history.at > 0 && !history.can_redo();
        history.steps.truncate(history.at + usize::from(!merge));
        history.steps.push_back(files);
        while history.steps.len() > MOST_STEPS || (history.steps.len() > 2 && history.held_bytes() > BUDGET_BYTES) {
            history.steps.pop_front();
            history.dropped += 1;
        }
        history.at = history.steps.len() - 1;
    }

    /// Goes to a step of the history without running it.
    pub(crate) fn recall(&mut self, step: usize) -> Option<()> {
        self.files.open.replace(self.history.steps.get(step)?.clone());
        self.history.at = step;
        Some(())
    }

    pub(super) fn travel(&mut self, by: isize, reply: &mut Reply) -> Result<()> {
        let word = if by < 0 { "undo" } else { "redo" };
        // An entry may have made edits before its undo.
        if !reply.edits.is_empty() {
            self.remember(false);
        }
        let of_trials = if by < 0 { self.undo_trials(self.history.at == 0) } else { self.redo_trials() };
        if let Some(note) = of_trials {
            reply.notes.push(note);
            return Ok(());
        }
        let left = self.files.open.borrow().clone();
        if self.history.at.checked_add_signed(by).and_then(|step| self.recall(step)).is_none() {
            fail!("there is nothing to {word}");
        }
        self.refresh();
        self.revive(|_| by < 0);
        let changes = changes(&left, &self.files.open.borrow());
        reply.notes.extend(changes.iter().take(MOST_TOLD).map(|change| format!("{word}: {change}")));
        Ok(())
    }

    /// Shows what an entry would do, in place of the last preview. It is no step of the history, and the next edit
    /// takes it back. If the entry fails, the last preview stays.
    pub fn preview(&mut self, entry: &str) -> Result<()> {
        let shown = self.gesture_from_here();
        let start = self.gesture.take().unwrap_or_else(|| self.gesture_from_here());
        self.go_back(&start);
        let result = self
            .attempt(&mut Reply::default(), |this, reply| this.enter_all(entry, reply))
            .inspect_err(|_| self.go_back(&shown));
        self.gesture = Some(start);
        result
    }

    /// Takes back a preview.
    pub fn end_preview(&mut self) {
        if let Some(start) = self.gesture.take() {
            self.go_back(&start);
        }
    }

    fn gesture_from_here(&self) -> Gesture {
        Gesture {
            files: self.files.open.borrow().clone(),
            session: self.session.clone(),
            playhead: self.playhead,
            pending: self.pending.clone(),
            trials: self.trials.clone(),
        }
    }

    fn go_back(&mut self, to: &Gesture) {
        self.files.open.replace(to.files.clone());
        (self.session, self.playhead) = (to.session.clone(), to.playhead);
        (self.pending, self.trials) = (to.pending.clone(), to.trials.clone());
        (self.revision, self.builds) = (self.revision + 1, self.builds + 1);
        self.desks.forget(super::desks::Owner::Film);
    }
}
