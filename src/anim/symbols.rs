//! The symbols of one shot.

use std::collections::BTreeMap;

use super::track::Track;
use super::{Formula, Key, Name};

pub(crate) type Definitions = BTreeMap<Name, Formula>;

#[derive(Clone, Debug, Default)]
pub(crate) struct Symbols {
    pub tracks: BTreeMap<Name, Track>,
    pub sets: Definitions,
    /// `NAME.FIELD` for each parameter of what was drawn `as NAME`. Keys and `set` override them.
    pub fields: Definitions,
}

impl Symbols {
    pub fn set(&mut self, name: Name, value: Formula) {
        self.drop_inherited(&name);
        self.sets.insert(name, value);
    }

    pub fn key(&mut self, name: Name, key: Key) {
        self.drop_inherited(&name);
        self.tracks.entry(name).or_default().insert(key);
    }

    fn drop_inherited(&mut self, name: &str) {
        if self.tracks.get(name).is_some_and(|track| track.inherited) {
            self.tracks.remove(name);
        }
    }

    pub fn last_key(&self) -> Option<u32> {
        self.tracks.values().filter_map(|track| track.keys.last()).map(|key| key.frame).max()
    }

    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.tracks.keys().chain(self.sets.keys()).chain(self.fields.keys())
    }

    /// Every formula that a `set` or a key gave.
    pub fn formulas(&self) -> impl Iterator<Item = &Formula> {
        self.tracks.values().flat_map(|track| &track.keys).map(|key| &key.value).chain(self.sets.values())
    }
}
