//! Remembers what was built by what it was built from, within one budget of memory.

use std::any::{Any, TypeId};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use lru::LruCache;
use serde::Serialize;

use crate::Result;

const BUDGET_BYTES: usize = 768 << 20;
/// Each entry counts for this much more than its value, so that tiny values cannot pile up without end.
const ENTRY_BYTES: usize = 256;

/// A hash of plain data, which is the same on every machine.
pub fn fingerprint(recipe: &impl Serialize) -> u128 {
    xxhash_rust::xxh3::xxh3_128(&serde_json::to_vec(recipe).expect("recipes are plain data"))
}

/// A value that is worth keeping.
pub trait Cached: Any + Send + Sync {
    /// About how much memory it holds.
    fn bytes(&self) -> usize;
}

/// Decoded images, meshes, matchings and whatever else is slow to build. When the budget is spent, the values that were
/// used longest ago are dropped. Clones share their contents, and no result depends on what is in it.
#[derive(Clone)]
pub struct Cache(Arc<Mutex<CacheStore>>);

struct CacheStore {
    entries: LruCache<CacheKey, CacheEntry>,
    bytes: usize,
    budget: usize,
}

/// Values of different types may have the same recipe.
type CacheKey = (TypeId, u128);

struct CacheEntry {
    value: Arc<dyn Any + Send + Sync>,
    bytes: usize,
}

impl Default for Cache {
    fn default() -> Self {
        Self::with_budget(BUDGET_BYTES)
    }
}

impl Cache {
    fn with_budget(budget: usize) -> Self {
        Self(Arc::new(Mutex::new(CacheStore { entries: LruCache::unbounded(), bytes: 0, budget })))
    }

    pub fn get<T: Cached>(&self, recipe: &impl Serialize) -> Option<Arc<T>> {
        self.find((TypeId::of::<T>(), fingerprint(recipe)))?.downcast().ok()
    }

    /// The cache is not locked while `build` runs, so that may use the cache too.
    pub fn get_or_build<T: Cached>(
        &self,
        recipe: &impl Serialize,
        build: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        let key = (TypeId::of::<T>(), fingerprint(recipe));
        if let Some(known) = self.find(key).and_then(|value| value.downcast().ok()) {
            return Ok(known);
        }
        let built = Arc::new(build()?);
        self.insert(key, CacheEntry { value: built.clone(), bytes: ENTRY_BYTES + built.bytes() });
        Ok(built)
    }

    fn store(&self) -> MutexGuard<'_, CacheStore> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn find(&self, key: CacheKey) -> Option<Arc<dyn Any + Send + Sync>> {
        self.store().entries.get(&key).map(|entry| entry.value.clone())
    }

    /// Values that are in use stay, even past the budget, since dropping them would free nothing.
    fn insert(&self, key: CacheKey, entry: CacheEntry) {
        let store = &mut *self.store();
        store.bytes += entry.bytes;
        store.bytes -= store.entries.put(key, entry).map_or(0, |replaced| replaced.bytes);
        for _ in 0..store.entries.len() {
            if store.bytes <= store.budget {
                break;
            }
            match store.entries.pop_lru() {
                Some((key, oldest)) if Arc::strong_count(&oldest.value) > 1 => drop(store.entries.put(key, oldest)),
                oldest => store.bytes -= oldest.map_or(0, |(_, entry)| entry.bytes),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Image(usize);
    struct Mesh(usize);

    impl Cached for Image {
        fn bytes(&self) -> usize {
            self.0
        }
    }

    impl Cached for Mesh {
        fn bytes(&self) -> usize {
            self.0
        }
    }

    #[test]
    fn values_of_all_types_share_one_budget_and_the_least_recently_used_goes_first() {
        let cache = Cache::with_budget(2 * (1000 + ENTRY_BYTES));
        cache.get_or_build(&"a", || Ok(Image(1000))).unwrap();
        cache.get_or_build(&"a", || Ok(Mesh(1000))).unwrap();
        cache.get_or_build::<Image>(&"a", || panic!("it is known")).unwrap();
        cache.get_or_build(&"b", || Ok(Image(1000))).unwrap();
        assert!(cache.get::<Image>(&"a").is_some() && cache.get::<Image>(&"b").is_some());
        assert!(cache.get::<Mesh>(&"a").is_none());
    }

    #[test]
    fn a_value_in_use_outlasts_the_budget() {
        let cache = Cache::with_budget(0);
        let held = cache.get_or_build(&"a", || Ok(Image(1000))).unwrap();
        cache.get_or_build(&"b", || Ok(Image(1000))).unwrap();
        cache.get_or_build(&"c", || Ok(Image(1000))).unwrap();
        assert!(Arc::ptr_eq(&held, &cache.get(&"a").unwrap()));
        assert!(cache.get::<Image>(&"b").is_none());
    }
}
