//! Undo and redo. Each step is the project's files, which share whatever did not change.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use flyby_base::asset::FileVersion;

use crate::Edit;

const MOST_STEPS: usize = 500;
/// The memory that may go to the versions of files that only the history holds.
const BUDGET_BYTES: usize = 256 << 20;

pub(crate) type FileSet = BTreeMap<Rc<str>, FileVersion>;

/// The files at one step.
#[derive(Clone)]
pub(crate) struct Version {
    /// No two versions of a history have the same, not even one that has replaced the other.
    pub id: u32,
    pub files: Rc<FileSet>,
    /// The bytes of the files that the next step no longer has.
    replaced_bytes: usize,
}

#[derive(Default)]
pub(crate) struct History {
    steps: VecDeque<Version>,
    /// The index of the step that the project is at.
    at: usize,
    /// How many steps have been forgotten.
    forgotten: usize,
    last_id: u32,
}

/// What has become of each file.
pub(crate) fn changes(old: &FileSet, new: &FileSet) -> Vec<String> {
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
    /// A history of these steps, each with its id, that is at the one with the id `present`.
    pub fn restored(steps: Vec<(u32, FileSet)>, present: u32) -> Self {
        let mut history = Self::default();
        for (id, files) in steps {
            history.push(id, files);
            history.last_id = history.last_id.max(id);
        }
        history.at = history.steps.iter().position(|version| version.id == present).unwrap_or(0);
        history
    }

    pub fn steps(&self) -> impl Iterator<Item = &Version> {
        self.steps.iter()
    }

    pub fn present(&self) -> Option<&Version> {
        self.steps.get(self.at)
    }

    /// The number of the present step, counted from the first that there ever was.
    pub fn position(&self) -> usize {
        self.forgotten + self.at
    }

    /// Goes to a step, and tells whether there is one with that number.
    pub fn go_to(&mut self, position: usize) -> bool {
        let index = position.checked_sub(self.forgotten).filter(|index| *index < self.steps.len());
        self.at = index.unwrap_or(self.at);
        index.is_some()
    }

    pub fn can_undo(&self) -> bool {
        self.at > 0
    }

    pub fn can_redo(&self) -> bool {
        self.at + 1 < self.steps.len()
    }

    fn new_id(&mut self) -> u32 {
        self.last_id += 1;
        self.last_id
    }

    fn push(&mut self, id: u32, files: FileSet) {
        if let Some(last) = self.steps.back_mut() {
            let replaced =
                last.files.iter().filter(|(path, file)| files.get(*path).is_none_or(|later| !file.is(later)));
            last.replaced_bytes = replaced.map(|(_, file)| file.held_bytes()).sum();
        }
        self.steps.push_back(Version { id, files: Rc::new(files), replaced_bytes: 0 });
    }

    /// Adds a step after the present one, unless it is the same. With `merge`, it replaces the last, as in a burst of typing.
    pub fn record(&mut self, files: FileSet, merge: bool) {
        if self.present().is_some_and(|present| *present.files == files) {
            return;
        }
        let id = self.new_id();
        let merge = merge && self.can_undo() && !self.can_redo();
        self.steps.truncate(self.at + usize::from(!merge));
        self.push(id, files);
        // A script is held as bytes and as text, so each counts twice.
        let held_bytes =
            |steps: &VecDeque<Version>| steps.iter().map(|version| 2 * version.replaced_bytes).sum::<usize>();
        while self.steps.len() > MOST_STEPS || (self.steps.len() > 2 && held_bytes(&self.steps) > BUDGET_BYTES) {
            self.steps.pop_front();
            self.forgotten += 1;
        }
        self.at = self.steps.len() - 1;
    }

    /// Makes some files the same in every step, so that no undo changes them. `None` removes one.
    pub fn put_throughout(&mut self, changes: &[(Rc<str>, Option<FileVersion>)]) {
        for version in std::mem::take(&mut self.steps) {
            let mut files = Rc::unwrap_or_clone(version.files);
            for (path, file) in changes {
                match file {
                    Some(file) => files.insert(path.clone(), file.clone()),
                    None => files.remove(path),
                };
            }
            let id = self.new_id();
            self.push(id, files);
        }
    }
}
