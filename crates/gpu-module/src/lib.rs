//! The graphics card's back end, as its worker sees it.
#![cfg(target_arch = "wasm32")]

use std::collections::HashMap;

use flyby_base::Cache;
use flyby_base::asset::AssetId;
use flyby_formats::asset::{FileDecoder, missing_files};
use flyby_passes::{Assets, Passes};
use flyby_render_cpu::{Scene, gather_assets};
use flyby_render_gpu::{Destination, Gpu, Options, Painted, Request, Sharing, Trouble, trial, wgpu};
use wasm_bindgen::prelude::*;
use web_sys::OffscreenCanvas;

/// What a frame is painted for.
#[wasm_bindgen]
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// It is shown: from the canvas if there is one, and otherwise from its pixels.
    Viewing,
    /// It is saved with 8 or 16 bits a channel.
    Saving,
    SavingDeep,
    /// It is left on the card.
    Timing,
}

/// A canvas that frames are presented on, and the size that it is set up for.
struct Screen {
    surface: wgpu::Surface<'static>,
    size: [u32; 2],
}

#[wasm_bindgen]
pub struct GpuPainter {
    gpu: Gpu,
    screen: Option<Screen>,
    cache: Cache,
    passes: Passes,
    /// Files that have arrived for these passes and are not yet decoded.
    files: HashMap<AssetId, Vec<u8>>,
    assets: Assets,
}

impl Screen {
    fn fit(&mut self, device: &wgpu::Device, size: [u32; 2]) {
        if std::mem::replace(&mut self.size, size) == size {
            return;
        }
        let configuration = wgpu::SurfaceConfiguration {
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
            format: wgpu::TextureFormat::Rgba8Unorm,
            color_space: Default::default(),
            width: size[0],
            height: size[1],
            present_mode: wgpu::PresentMode::Fifo,
            desired_maximum_frame_latency: 1,
            alpha_mode: wgpu::CompositeAlphaMode::PreMultiplied,
            view_formats: Vec::new(),
        };
        self.surface.configure(device, &configuration);
    }

    fn view(&self) -> Option<wgpu::TextureView> {
        let wgpu::CurrentSurfaceTexture::Success(current) = self.surface.get_current_texture() else { return None };
        Some(current.texture.create_view(&Default::default()))
    }
}

#[wasm_bindgen]
impl GpuPainter {
    /// With a canvas, frames for viewing stay on the card. The error says why there is no device.
    pub async fn open(canvas: Option<OffscreenCanvas>) -> Result<GpuPainter, JsError> {
        console_error_panic_hook::set_once();
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        let gpu = Gpu::open(&instance, Options::default()).await.map_err(|cause| JsError::new(&cause))?;
        let surface = canvas.map(|canvas| instance.create_surface(wgpu::SurfaceTarget::OffscreenCanvas(canvas)));
        let screen = surface.transpose()?.map(|surface| Screen { surface, size: [0; 2] });
        let passes = Passes::on_clear(Vec::new());
        Ok(Self { gpu, screen, cache: Cache::default(), passes, files: HashMap::new(), assets: Assets::new() })
    }

    /// Takes the passes to paint next, and names the assets that must be supplied first.
    pub fn load(&mut self, json: &str) -> Result<Vec<String>, JsError> {
        self.passes = Passes::from_json(json)?;
        Ok(if self.suits() { missing_files(&self.passes, &self.cache) } else { Vec::new() })
    }

    pub fn supply(&mut self, id: &str, bytes: Vec<u8>) {
        self.files.insert(id.into(), bytes);
    }

    /// Decodes what has been supplied, and makes the assets that the passes make for themselves.
    pub fn gather(&mut self) -> Result<(), JsError> {
        let files = std::mem::take(&mut self.files);
        self.assets = gather_assets(&self.passes, &FileDecoder(&|id| files.get(id).map(Vec::as_slice)), &self.cache)?;
        Ok(())
    }

    /// Takes the passes of the test scene, and gives its width and height.
    pub fn load_trial(&mut self) -> Vec<usize> {
        self.passes = trial::passes();
        vec![trial::WIDTH, trial::HEIGHT]
    }

    /// Whether the passes have anything that the card paints much faster than the processor.
    pub fn suits(&self) -> bool {
        self.passes.suits_gpu()
    }

    pub fn samples(&self) -> u32 {
        self.passes.samples
    }

    /// What has been sent to the card and compiled there so far, as JSON.
    pub fn counters(&self) -> Result<String, JsError> {
        Ok(serde_json::to_string(&self.gpu.counters())?)
    }

    /// Adds the samples from `first` up to `end` to those before them; or with none, paints a frame of one sample or a
    /// draft. It gives the pixels, unless they are on the canvas or more samples of a saved frame are to come. It gives
    /// nothing if the processor had better paint the frame, or explain why it cannot. After an error, the device is of no
    /// more use.
    pub async fn paint(
        &mut self,
        width: u32,
        height: u32,
        first: u32,
        end: u32,
        purpose: Purpose,
    ) -> Result<Option<Vec<u8>>, JsError> {
        let mut screen = self.screen.as_mut().filter(|_| purpose == Purpose::Viewing);
        screen.iter_mut().for_each(|screen| screen.fit(self.gpu.device(), [width, height]));
        let view = || screen.as_ref()?.view();
        let request = Request {
            samples: (end > 0).then_some(first..end),
            destination: match purpose {
                _ if screen.is_some() => Destination::Canvas(&view),
                Purpose::SavingDeep => Destination::Light,
                Purpose::Viewing | Purpose::Saving | Purpose::Timing => Destination::Bytes,
            },
            is_read: match purpose {
                Purpose::Viewing => true,
                Purpose::Saving | Purpose::SavingDeep => end == 0 || end == self.passes.samples,
                Purpose::Timing => false,
            },
            sharing: if purpose == Purpose::Viewing { Sharing::Quick } else { Sharing::Any },
        };
        let scene = Scene {
            passes: &self.passes,
            width: width as usize,
            height: height as usize,
            assets: self.assets.clone(),
            cache: &self.cache,
            on_sample: None,
        };
        match self.gpu.paint(&scene, request).await {
            Ok(Painted::Done(pixels)) => Ok(Some(pixels)),
            Ok(Painted::Declined) | Err(Trouble::Film(_)) => Ok(None),
            Err(Trouble::Card(cause)) => Err(JsError::new(&cause)),
        }
    }
}

/// Fails unless these pixels are those of the test scene.
#[wasm_bindgen]
pub fn check_trial(rgba: &[u8]) -> Result<(), JsError> {
    Ok(trial::check(rgba)?)
}
