//! The history, written out for the page to keep, so that a worker that is lost takes nothing with it.
//!
//! To the page, a journal is a map from keys to bytes. It applies the changes that come with each answer, and hands the
//! whole map to the next worker. It knows nothing of steps, so undo has one owner.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

use flyby_base::asset::FileVersion;
use flyby_base::{Result, fail};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::document::{FileSet, History, Version};

const ORDER_KEY: &str = "order";

/// What the page is to keep under a key.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Record {
    Bytes(ByteBuf),
    /// The file that the request gave for this path. It need not travel back, and stays the same object.
    Given(String),
    Nothing,
}

/// The path of each file of a step, and the key of its version.
type Listing = Vec<(Rc<str>, Rc<str>)>;

#[derive(Default, PartialEq, Serialize, Deserialize)]
struct StepOrder {
    ids: Vec<u32>,
    present: u32,
}

/// What the page has been told to keep.
#[derive(Default)]
pub(super) struct Journal {
    order: StepOrder,
    listings: HashMap<u32, Listing>,
    /// The path of each version of a file, by its key, and how many steps hold it.
    uses: HashMap<Rc<str>, (Rc<str>, usize)>,
}

fn step_key(id: u32) -> String {
    format!("step {id}")
}

fn version_key(path: &str, file: &FileVersion) -> Rc<str> {
    format!("file {path}\n{}", file.id()).into()
}

fn json(value: &impl Serialize) -> Record {
    Record::Bytes(serde_json::to_vec(value).unwrap_or_default().into())
}

impl Journal {
    /// Gives the changes that bring the page's map up to date with a history.
    pub fn catch_up(&mut self, history: &History, given_paths: &HashMap<String, String>) -> Vec<(String, Record)> {
        let mut changes = BTreeMap::new();
        for step in history.steps() {
            if !self.listings.contains_key(&step.id) {
                self.add_step(step, given_paths, &mut changes);
            }
        }
        let ids: Vec<u32> = history.steps().map(|step| step.id).collect();
        let kept: HashSet<u32> = ids.iter().copied().collect();
        for id in self.order.ids.clone().into_iter().filter(|id| !kept.contains(id)) {
            self.remove_step(id, &mut changes);
        }
        let order = StepOrder { ids, present: history.present().map_or(0, |step| step.id) };
        if order != self.order {
            changes.insert(ORDER_KEY.into(), json(&order));
            self.order = order;
        }
        for (path, key) in self.present() {
            if let Some(spelling) = given_paths.get(&**path) {
                changes.insert(key.to_string(), Record::Given(spelling.clone()));
            }
        }
        changes.into_iter().collect()
    }

    fn add_step(
        &mut self,
        step: &Version,
        given_paths: &HashMap<String, String>,
        changes: &mut BTreeMap<String, Record>,
    ) {
        let listing: Listing = step.files.iter().map(|(path, file)| (path.clone(), version_key(path, file))).collect();
        for ((path, key), file) in listing.iter().zip(step.files.values()) {
            let is_new = self.note_use(path, key) == 1 && !given_paths.contains_key(&**path);
            if let (true, FileVersion::Held(file)) = (is_new, file) {
                changes.insert(key.to_string(), Record::Bytes(file.bytes.to_vec().into()));
            }
        }
        changes.insert(step_key(step.id), json(&listing));
        self.listings.insert(step.id, listing);
    }

    /// Counts one more step that holds a version, and gives the count.
    fn note_use(&mut self, path: &Rc<str>, key: &Rc<str>) -> usize {
        let (_, count) = self.uses.entry(key.clone()).or_insert((path.clone(), 0));
        *count += 1;
        *count
    }

    fn remove_step(&mut self, id: u32, changes: &mut BTreeMap<String, Record>) {
        changes.insert(step_key(id), Record::Nothing);
        for (_, key) in self.listings.remove(&id).unwrap_or_default() {
            let Some((_, count)) = self.uses.get_mut(&key) else { continue };
            *count -= 1;
            if *count == 0 {
                self.uses.remove(&key);
                changes.insert(key.to_string(), Record::Nothing);
            }
        }
    }

    /// Reads the map that the page has kept. `file` makes a version of the file at a path from what is under a key.
    pub fn read(file: &mut dyn FnMut(&str, &str) -> Result<FileVersion>) -> Result<(Self, History)> {
        fn parse<T: DeserializeOwned>(record: &FileVersion) -> Result<T> {
            let parsed = record.text().and_then(|source| serde_json::from_str(&source.text).ok());
            let Some(value) = parsed else { fail!("the history that the page has kept is damaged") };
            Ok(value)
        }
        let mut journal = Self { order: parse(&file(ORDER_KEY, ORDER_KEY)?)?, ..Self::default() };
        let mut versions: HashMap<Rc<str>, FileVersion> = HashMap::new();
        let mut steps = Vec::new();
        for id in journal.order.ids.clone() {
            let listing: Listing = parse(&file(ORDER_KEY, &step_key(id))?)?;
            let mut files = FileSet::new();
            for (path, key) in &listing {
                if journal.note_use(path, key) == 1 {
                    versions.insert(key.clone(), file(path, key)?);
                }
                files.insert(path.clone(), versions[key].clone());
            }
            journal.listings.insert(id, listing);
            steps.push((id, files));
        }
        let history = History::restored(steps, journal.order.present);
        Ok((journal, history))
    }

    fn present(&self) -> &[(Rc<str>, Rc<str>)] {
        self.listings.get(&self.order.present).map_or(&[], Vec::as_slice)
    }

    /// The path of each file at the present step, and the key under which the page has it.
    pub fn files(&self) -> Vec<(String, String)> {
        self.present().iter().map(|(path, key)| (path.to_string(), key.to_string())).collect()
    }

    /// The files that an undo or a redo could change.
    pub fn edited_paths(&self) -> Vec<String> {
        let changing = self.uses.values().filter(|(_, count)| *count < self.order.ids.len());
        let paths: std::collections::BTreeSet<&Rc<str>> = changing.map(|(path, _)| path).collect();
        paths.into_iter().map(ToString::to_string).collect()
    }
}
