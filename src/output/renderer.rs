//! Renders frames, keeping the images and meshes that it has decoded or built.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use flyby_base::asset::AssetId;
use flyby_base::{Cache, Result};
use flyby_formats::asset::FileDecoder;
use flyby_passes::Passes;
use flyby_render_cpu::{Scene, gather_assets};

use crate::{Frame, Image, Png};

/// Turns frames into pixels. One renderer can serve many threads at once.
#[derive(Default)]
pub struct Renderer {
    pub(crate) cache: Cache,
    /// It is held while assets are decoded, so that threads wait for one instead of each making it.
    decoding: Mutex<()>,
    /// How far each frame of many samples has got, for as long as it is being rendered.
    in_progress: Mutex<Vec<Weak<Progress>>>,
    #[cfg(not(target_arch = "wasm32"))]
    pub(super) gpu: Option<Mutex<flyby_render_gpu::Gpu>>,
}

struct Progress {
    rows_done: AtomicUsize,
    rows_in_sample: usize,
    samples: u32,
}

impl Renderer {
    /// A renderer that paints on the processor, and has decoded nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Renders a frame on this thread.
    pub fn render(&self, frame: &Frame) -> Result<Image> {
        let scene = self.scene_of(frame)?;
        let painted = self.painted_on_gpu(&scene, false)?;
        Ok(Image::of(&scene, painted.map_or_else(|| scene.render(), Ok)?))
    }

    /// Renders a frame as a PNG file.
    pub fn png(&self, frame: &Frame, kind: Png) -> Result<Vec<u8>> {
        let scene = self.scene_of(frame)?;
        kind.encode(&scene, self.painted_on_gpu(&scene, kind.deep)?)
    }

    /// In the browser, the card has a module of its own.
    #[cfg(target_arch = "wasm32")]
    fn painted_on_gpu(&self, _: &Scene, _is_deep: bool) -> Result<Option<Vec<u8>>> {
        Ok(None)
    }

    /// Of the frames of many samples that other threads are rendering, the samples that are done, and how many they have.
    pub fn samples_in_hand(&self) -> (usize, usize) {
        self.in_progress().iter().filter_map(Weak::upgrade).fold((0, 0), |(done, all), frame| {
            (done + frame.rows_done.load(Ordering::Relaxed) / frame.rows_in_sample, all + frame.samples as usize)
        })
    }

    fn in_progress(&self) -> MutexGuard<'_, Vec<Weak<Progress>>> {
        let mut frames = self.in_progress.lock().unwrap_or_else(PoisonError::into_inner);
        frames.retain(|frame| frame.strong_count() > 0);
        frames
    }

    fn scene_of<'a>(&'a self, frame: &'a Frame) -> Result<Scene<'a>> {
        let file = |id: &AssetId| frame.assets.get(id).map(|stored| &*stored.bytes);
        let mut scene = self.scene(&frame.passes, frame.width as usize, frame.height as usize, &file)?;
        if frame.passes.samples > 1 {
            let progress =
                Arc::new(Progress { rows_done: 0.into(), rows_in_sample: scene.height, samples: frame.passes.samples });
            self.in_progress().push(Arc::downgrade(&progress));
            scene.on_sample = Some(Box::new(move |rows| _ = progress.rows_done.fetch_add(rows, Ordering::Relaxed)));
        }
        Ok(scene)
    }

    /// Gathers the assets of some passes. `file` finds the bytes of those that are not built in.
    pub(crate) fn scene<'a, 'b>(
        &'a self,
        passes: &'a Passes,
        width: usize,
        height: usize,
        file: &dyn Fn(&AssetId) -> Option<&'b [u8]>,
    ) -> Result<Scene<'a>> {
        let _decoding = self.decoding.lock().unwrap_or_else(PoisonError::into_inner);
        let assets = gather_assets(passes, &FileDecoder(file), &self.cache)?;
        Ok(Scene { passes, width, height, assets, cache: &self.cache, on_sample: None })
    }
}
