//! The values that `set` gave. Every shot starts with those before the first, so they share them instead of copying.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Definitions, Formula, Name};

/// More than this are worth sharing.
const MOST_COPIED: usize = 16;

#[derive(Clone, Debug, Default)]
pub struct Sets {
    shared: Arc<Definitions>,
    /// These win. `None` hides a shared one.
    own: BTreeMap<Name, Option<Formula>>,
}

impl Sets {
    pub fn get(&self, name: &str) -> Option<&Formula> {
        self.own.get(name).map_or_else(|| self.shared.get(name), Option::as_ref)
    }

    pub fn contains_key(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub fn insert(&mut self, name: Name, value: Formula) {
        self.own.insert(name, Some(value));
    }

    pub fn remove(&mut self, name: &str) {
        self.own.insert(name.into(), None);
    }

    /// Gives the settings in order of name.
    pub fn iter(&self) -> impl Iterator<Item = (&Name, &Formula)> {
        let mut shared = self.shared.iter().filter(|(name, _)| !self.own.contains_key(*name)).peekable();
        let mut own = self.own.iter().filter_map(|(name, value)| Some((name, value.as_ref()?))).peekable();
        std::iter::from_fn(move || {
            shared.next_if(|next| own.peek().is_none_or(|other| next.0 < other.0)).or_else(|| own.next())
        })
    }

    pub fn keys(&self) -> impl Iterator<Item = &Name> {
        self.iter().map(|(name, _)| name)
    }

    pub fn values(&self) -> impl Iterator<Item = &Formula> {
        self.iter().map(|(_, value)| value)
    }

    pub fn own_count(&self) -> usize {
        self.own.len()
    }

    /// Makes copies of it cheap.
    pub fn share(&mut self) {
        if self.own.len() > MOST_COPIED {
            self.shared = Arc::new(self.iter().map(|(name, value)| (name.clone(), value.clone())).collect());
            self.own.clear();
        }
    }
}
