//! Renders frames, keeping the images and meshes that it has decoded or built.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use lru::LruCache;

use super::{Frame, Image, Png};
use crate::import::supply::{Supply, bytes_held};
use crate::mesh;
use crate::render::{Asset, Need, Passes, Scene};
use crate::source::Result;

/// For decoded assets. Those that the current frame needs are kept even beyond it.
const BUDGET_BYTES: usize = 512 << 20;

/// Turns frames into pixels. One renderer can serve many threads at once.
pub struct Renderer {
    cache: Mutex<LruCache<Need, Asset>>,
    meshes: mesh::Cache,
    /// How far each frame of many samples has got, for as long as it is being rendered.
    in_hand: Mutex<Vec<Weak<Progress>>>,
}

struct Progress {
    rows_done: AtomicUsize,
    rows_in_sample: usize,
    samples: u32,
}

impl Default for Renderer {
    fn default() -> Self {
        Self { cache: Mutex::new(LruCache::unbounded()), meshes: mesh::Cache::default(), in_hand: Mutex::default() }
    }
}

impl Renderer {
    /// A renderer that has decoded nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Renders a frame on this thread.
    pub fn render(&self, frame: &Frame) -> Result<Image> {
        let scene = self.scene(frame)?;
        Ok(Image::of(&scene, scene.render()?))
    }

    /// Renders a frame as a PNG file.
    pub fn png(&self, frame: &Frame, kind: Png) -> Result<Vec<u8>> {
        kind.encode(&self.scene(frame)?, None)
    }

    fn scene<'a>(&'a self, frame: &'a Frame) -> Result<Scene<'a>> {
        let file = |need: &Need| frame.assets.get(&need.id).map(|stored| &*stored.bytes);
        let mut scene = self.prepare(&frame.passes, frame.width as usize, frame.height as usize, file)?;
        if frame.passes.samples > 1 {
            let progress =
                Arc::new(Progress { rows_done: 0.into(), rows_in_sample: scene.height, samples: frame.passes.samples });
            self.in_hand().push(Arc::downgrade(&progress));
            scene.on_sample = Some(Box::new(move |rows| _ = progress.rows_done.fetch_add(rows, Ordering::Relaxed)));
        }
        Ok(scene)
    }

    /// Of the frames of many samples that other threads are rendering, the samples that are done, and how many they have.
    pub fn samples_in_hand(&self) -> (usize, usize) {
        self.in_hand().iter().filter_map(Weak::upgrade).fold((0, 0), |(done, all), frame| {
            (done + frame.rows_done.load(Ordering::Relaxed) / frame.rows_in_sample, all + frame.samples as usize)
        })
    }

    fn in_hand(&self) -> MutexGuard<'_, Vec<Weak<Progress>>> {
        let mut in_hand = self.in_hand.lock().unwrap_or_else(PoisonError::into_inner);
        in_hand.retain(|frame| frame.strong_count() > 0);
        in_hand
    }

    fn cache(&self) -> MutexGuard<'_, LruCache<Need, Asset>> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The assets whose files the host has to supply before `passes` can be prepared.
    #[cfg(target_arch = "wasm32")]
    pub(crate) fn missing(&self, passes: &Passes) -> Vec<Need> {
        use crate::asset::builtin::{MAPS, SMALL};
        let from_file =
            |need: &Need| need.id.builtin_name().is_none_or(|name| MAPS.contains(&name.trim_start_matches(SMALL)));
        passes
            .needs()
            .into_iter()
            .filter(|need| !need.id.is_made() && from_file(need) && !self.cache().contains(need))
            .collect()
    }

    pub(crate) fn prepare<'a, 'b>(
        &'b self,
        passes: &'b Passes,
        width: usize,
        height: usize,
        file: impl Fn(&Need) -> Option<&'a [u8]>,
    ) -> Result<Scene<'b>> {
        // The lock is held while decoding, so that threads wait for an asset instead of each making it.
        let mut cache = self.cache();
        let assets = Supply::new(passes, &file, &mut cache, &self.meshes).gather(passes)?;
        while cache.len() > assets.len()
            && cache.iter().map(|(_, asset)| bytes_held(asset)).sum::<usize>() > BUDGET_BYTES
        {
            cache.pop_lru();
        }
        Ok(Scene { passes, width, height, assets, meshes: &self.meshes, on_sample: None })
    }
}
