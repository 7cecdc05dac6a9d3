//! Renders frames on a graphics card, outside the browser.

use std::sync::{Mutex, MutexGuard, PoisonError};

use flyby_base::{Error, Result, fail};
use flyby_render_cpu::Scene;
use flyby_render_gpu::{Counters, Destination, Gpu, Options, Painted, Request, Sharing, Trouble, wgpu};

use crate::Renderer;

/// A frame of many samples waits for the card after so many, which is when its progress is told.
const SAMPLES_AT_A_TIME: u32 = 8;

impl Renderer {
    /// A renderer that paints on a graphics card, or on a software adapter if there is no other. Its pictures agree with
    /// the processor's to the eye, but not bit for bit. It is an error if there is no adapter.
    pub fn on_gpu() -> Result<Self> {
        Self::on_gpu_with(Options::default())
    }

    #[doc(hidden)]
    pub fn on_gpu_with(options: Options) -> Result<Self> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let gpu = pollster::block_on(Gpu::open(&instance, options)).map_err(|cause| {
            let advice = match std::env::var("WGPU_BACKEND") {
                Ok(chosen) => format!("unset WGPU_BACKEND, which allows only {chosen:?}"),
                Err(_) => "install its Vulkan, Metal or Direct3D 12 driver".into(),
            };
            Error::new(format!("no graphics card can be used: {cause}; {advice}, or render on the processor"))
        })?;
        let mut renderer = Self::new();
        renderer.gpu = Some(Mutex::new(gpu));
        Ok(renderer)
    }

    fn card(&self) -> Option<MutexGuard<'_, Gpu>> {
        Some(self.gpu.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// The name of the adapter that it paints on, unless it paints on the processor.
    pub fn gpu_name(&self) -> Option<String> {
        let gpu = self.card()?;
        let info = gpu.adapter();
        let software = if info.device_type == wgpu::DeviceType::Cpu { ", in software" } else { "" };
        Some(format!("{}, through {:?}{software}", info.name, info.backend))
    }

    /// What it has sent to its adapter and compiled there so far, unless it paints on the processor.
    pub fn gpu_counters(&self) -> Option<Counters> {
        Some(self.card()?.counters())
    }

    #[doc(hidden)]
    pub fn destroy_gpu(&self) {
        self.card().inspect(|gpu| gpu.device().destroy());
    }

    /// `None` if the processor is to paint the frame: when there is no card, or nothing in the frame for one.
    pub(super) fn painted_on_gpu(&self, scene: &Scene, is_deep: bool) -> Result<Option<Vec<u8>>> {
        let Some(mut gpu) = scene.passes.suits_gpu().then(|| self.card()).flatten() else { return Ok(None) };
        let destination = if is_deep { Destination::Light } else { Destination::Bytes };
        let count = scene.passes.samples.max(1);
        let mut pixels = Vec::new();
        for first in (0..count).step_by(SAMPLES_AT_A_TIME as usize) {
            let end = count.min(first + SAMPLES_AT_A_TIME);
            let samples = (count > 1).then_some(first..end);
            let request = Request { samples, destination, is_read: end == count, sharing: Sharing::Any };
            pixels = match pollster::block_on(gpu.paint(scene, request)) {
                Ok(Painted::Done(pixels)) => pixels,
                Ok(Painted::Declined) => return Ok(None),
                Err(Trouble::Film(error)) => return Err(error),
                Err(Trouble::Card(cause)) => {
                    fail!("the graphics card has failed: {cause}; try again, or render on the processor")
                }
            };
            scene.on_sample.iter().for_each(|on_sample| on_sample(scene.height * (end - first) as usize));
        }
        Ok(Some(pixels))
    }
}
