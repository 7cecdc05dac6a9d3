//! Meshes that were built for earlier frames, by what they were built from.

use std::sync::{Arc, Mutex, PoisonError};

use lru::LruCache;
use serde::Serialize;

use super::Mesh;
use crate::source::Result;

const BUDGET_BYTES: usize = 256 << 20;

pub(crate) fn fingerprint(recipe: &impl Serialize) -> u128 {
    xxhash_rust::xxh3::xxh3_128(&serde_json::to_vec(recipe).expect("recipes are plain data"))
}

/// The meshes, and the bytes that they hold.
pub(crate) struct Cache(Mutex<(LruCache<u128, Arc<Mesh>>, usize)>);

impl Default for Cache {
    fn default() -> Self {
        Self(Mutex::new((LruCache::unbounded(), 0)))
    }
}

impl Cache {
    pub fn get(&self, recipe: &impl Serialize, build: impl FnOnce() -> Result<Mesh>) -> Result<Arc<Mesh>> {
        let (key, lock) = (fingerprint(recipe), || self.0.lock().unwrap_or_else(PoisonError::into_inner));
        if let Some(mesh) = lock().0.get(&key) {
            return Ok(mesh.clone());
        }
        let mesh = Arc::new(build()?);
        let (meshes, bytes) = &mut *lock();
        *bytes += mesh.bytes();
        *bytes -= meshes.put(key, mesh.clone()).map_or(0, |twin| twin.bytes());
        while *bytes > BUDGET_BYTES && meshes.len() > 1 {
            *bytes -= meshes.pop_lru().map_or(0, |(_, old)| old.bytes());
        }
        Ok(mesh)
    }
}
