//! Remembers what was built, by what it was built from, within a budget.

use std::sync::{Arc, Mutex, PoisonError};

use lru::LruCache;
use serde::Serialize;

use crate::source::Result;

pub(crate) fn fingerprint(recipe: &impl Serialize) -> u128 {
    xxhash_rust::xxh3::xxh3_128(&serde_json::to_vec(recipe).expect("recipes are plain data"))
}

pub(crate) struct Memo<T> {
    /// With the bytes that they hold.
    kept: Mutex<(LruCache<u128, Arc<T>>, usize)>,
    budget: usize,
    weigh: fn(&T) -> usize,
}

impl<T> Memo<T> {
    pub fn new(budget: usize, weigh: fn(&T) -> usize) -> Self {
        Self { kept: Mutex::new((LruCache::unbounded(), 0)), budget, weigh }
    }

    pub fn peek(&self, recipe: &impl Serialize) -> Option<Arc<T>> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner).0.get(&fingerprint(recipe)).cloned()
    }

    pub fn get(&self, recipe: &impl Serialize, build: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let (key, lock) = (fingerprint(recipe), || self.kept.lock().unwrap_or_else(PoisonError::into_inner));
        if let Some(known) = lock().0.get(&key) {
            return Ok(known.clone());
        }
        let (built, weigh) = (Arc::new(build()?), |it: Arc<T>| 256 + (self.weigh)(&it));
        let (kept, bytes) = &mut *lock();
        *bytes += weigh(built.clone());
        *bytes -= kept.put(key, built.clone()).map_or(0, weigh);
        while *bytes > self.budget && kept.len() > 1 {
            *bytes -= kept.pop_lru().map_or(0, |(_, old)| weigh(old));
        }
        Ok(built)
    }
}
