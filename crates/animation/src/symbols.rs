//! The symbols of one shot.

use std::collections::{BTreeMap, BTreeSet};

use super::track::Track;
use super::{Formula, Key, Name, Origin, Sets};

pub type Definitions = BTreeMap<Name, Formula>;

#[derive(Clone, Debug, Default)]
pub struct Symbols {
    pub tracks: BTreeMap<Name, Track>,
    pub sets: Sets,
    /// `NAME.FIELD` for each parameter of what was drawn `as NAME`. Keys and `set` override them.
    pub fields: Definitions,
    /// The tracks that start again after their last key.
    pub loops: BTreeSet<Name>,
    /// The tracks that change by equal factors instead of equal steps.
    pub logarithmic: BTreeSet<Name>,
}

impl Symbols {
    pub fn set(&mut self, name: Name, value: Formula) {
        self.drop_inherited(&name);
        self.sets.insert(name, value);
    }

    pub fn key(&mut self, name: Name, key: Key) {
        self.drop_inherited(&name);
        let track = self.tracks.entry(name).or_default();
        if !matches!(track.origin, Origin::Keys) {
            *track = Track::default();
        }
        track.insert(key);
    }

    /// Replaces a symbol's keys by a procedure that is yet to be sampled.
    pub fn drive(&mut self, name: Name, driver: Origin) {
        self.tracks.entry(name).insert_entry(Track::default()).get_mut().origin = driver;
    }

    /// Makes these a new shot's defaults.
    pub fn inherit(&mut self) {
        for track in self.tracks.values_mut() {
            track.inherited = true;
            if !matches!(track.origin, Origin::Keys) {
                track.truncate(0);
            }
        }
    }

    /// Adds other symbols, their keys later by `offset`, under the names that `renamed` gives them.
    pub fn merge(&mut self, other: &Symbols, offset: u32, renamed: &dyn Fn(&Name) -> Option<Name>) {
        let new = |name: &Name| renamed(name).unwrap_or(name.clone());
        other.sets.iter().for_each(|(name, value)| self.set(new(name), value.renamed(renamed)));
        self.loops.extend(other.loops.iter().map(new));
        self.logarithmic.extend(other.logarithmic.iter().map(new));
        for (name, track) in &other.tracks {
            match track.origin {
                Origin::Keys => track.keys().iter().for_each(|key| {
                    self.key(new(name), Key::new(key.frame + offset, key.value.renamed(renamed), key.law));
                }),
                _ => self.drive(new(name), track.origin.clone()),
            }
        }
    }

    fn drop_inherited(&mut self, name: &str) {
        if self.tracks.get(name).is_some_and(|track| track.inherited) {
            self.tracks.remove(name);
        }
    }

    pub fn last_key(&self) -> Option<u32> {
        let keyed = self.tracks.values().filter(|track| matches!(track.origin, Origin::Keys));
        keyed.filter_map(Track::last_frame).max()
    }

    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.tracks.keys().chain(self.sets.keys()).chain(self.fields.keys())
    }

    /// How many formulas a copy of it holds, besides those that it shares.
    pub fn size(&self) -> usize {
        self.tracks.values().map(|track| track.keys().len()).sum::<usize>() + self.sets.own_count() + self.fields.len()
    }

    /// Every formula that a `set` or a key gave.
    pub fn formulas(&self) -> impl Iterator<Item = &Formula> {
        self.tracks.values().flat_map(|track| track.keys()).map(|key| &key.value).chain(self.sets.values())
    }
}
