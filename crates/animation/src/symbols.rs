//! The symbols of one shot.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use flyby_base::Span;

use super::track::Track;
use super::{Act, Formula, Key, Name, Origin, Pauses, Sets};

pub type Definitions = BTreeMap<Name, Formula>;

#[derive(Clone, Debug)]
pub struct Loop {
    pub pauses: Pauses,
    pub line: Span,
    /// It has that line to itself, and no motion file or Scheme made it.
    pub is_written: bool,
}

#[derive(Clone, Debug)]
pub struct Cue {
    pub frame: f64,
    pub time: Formula,
    /// It has a line of its own, and no loop or Scheme made it.
    pub is_written: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Symbols {
    pub tracks: BTreeMap<Name, Track>,
    pub sets: Sets,
    /// `NAME.FIELD` for each parameter of what was drawn `as NAME`. Keys and `set` override them.
    pub fields: Definitions,
    /// The tracks that start again after their last key.
    pub loops: BTreeMap<Name, Loop>,
    /// The named moments, each with its frame. They are among the sets too.
    pub cues: BTreeMap<Name, Cue>,
    /// The entrances, exits and other acts of things, in the order written.
    pub acts: Vec<Arc<Act>>,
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
    pub fn merge(&mut self, other: &Symbols, offset: f64, renamed: &dyn Fn(&Name) -> Option<Name>) {
        let new = |name: &Name| renamed(name).unwrap_or(name.clone());
        other.sets.iter().for_each(|(name, value)| self.set(new(name), value.renamed(renamed)));
        self.loops.extend(other.loops.iter().map(|(name, round)| (new(name), round.clone())));
        self.logarithmic.extend(other.logarithmic.iter().map(new));
        for (name, track) in &other.tracks {
            match track.origin {
                Origin::Keys => track.keys().iter().for_each(|key| {
                    self.key(new(name), Key::at(key.time() + offset, key.value.renamed(renamed), key.law));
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

    /// The frame of its last key, cue or end of an act.
    pub fn last_key(&self) -> Option<u32> {
        let keyed = self.tracks.values().filter(|track| matches!(track.origin, Origin::Keys));
        let cues = self.cues.values().map(|cue| cue.frame.round() as u32);
        let acts = self.acts.iter().map(|act| act.end().ceil() as u32);
        keyed.filter_map(Track::last_frame).chain(cues).chain(acts).max()
    }

    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.tracks.keys().chain(self.sets.keys()).chain(self.fields.keys())
    }

    /// How many formulas a copy of it holds, besides those that it shares.
    pub fn size(&self) -> usize {
        self.tracks.values().map(|track| track.keys().len()).sum::<usize>()
            + self.sets.own_count()
            + self.fields.len()
            + self.acts.len()
    }

    /// Every formula that a `set` or a key gave.
    pub fn formulas(&self) -> impl Iterator<Item = &Formula> {
        self.tracks.values().flat_map(|track| track.keys()).map(|key| &key.value).chain(self.sets.values())
    }
}
