//! Opens a device, and keeps watch on it.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use futures_channel::oneshot;

/// Each of the two heaps takes at most this much of the card's memory.
const HEAP_BUDGET: u64 = 512 << 20;

/// How to open a device. The defaults suit everything but tests.
#[derive(Clone, Copy, Default)]
pub struct Options {
    /// Asks for no more than the smallest limits that WebGPU allows, and for no optional feature.
    pub smallest_limits: bool,
    /// Treats a software adapter as a real card: its shaders, its 16-bit pictures and its share of work at a time.
    pub as_hardware: bool,
    /// The most bytes of each heap.
    pub budget: Option<u64>,
    /// The most steps of work that the card is given at a time.
    pub most_steps: Option<u32>,
}

/// What has been done since the device was opened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Counters {
    /// The bytes that were sent to the card.
    pub uploaded: u64,
    /// The pipelines that were compiled.
    pub compiled: u64,
    /// The batches of work that were handed to the card.
    pub submitted: u64,
    /// The passes that the processor painted and uploaded.
    pub painted_by_cpu: u64,
    /// The bytes of meshes, maps and atoms that are on the card now.
    pub resident: u64,
}

pub struct Card {
    pub device: wgpu::Device,
    queue: wgpu::Queue,
    pub info: wgpu::AdapterInfo,
    /// A software adapter runs every branch of a shader and converts 16-bit numbers slowly, so it is given other work.
    pub is_software: bool,
    pub blends_floats: bool,
    pub heap_budget: u64,
    pub most_steps: u32,
    /// Why the device can no longer be trusted.
    fault: Arc<OnceLock<String>>,
    uploaded: AtomicU64,
    submitted: AtomicU64,
}

pub struct Watch {
    scopes: [wgpu::ErrorScopeGuard; 3],
    fault: Arc<OnceLock<String>>,
}

impl Watch {
    /// Notes any error as the device's fault.
    pub async fn end(self) {
        let [validation, internal, memory] = self.scopes;
        for error in [memory.pop(), internal.pop(), validation.pop()] {
            if let Some(error) = error.await {
                _ = self.fault.set(cause_of(&error));
            }
        }
    }
}

fn cause_of(error: &wgpu::Error) -> String {
    match error {
        wgpu::Error::OutOfMemory { .. } => "it has too little memory".into(),
        other => format!("its driver refused the work ({other})"),
    }
}

impl Card {
    pub async fn open(instance: &wgpu::Instance, options: Options) -> Result<Self, String> {
        let wanted = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter = instance.request_adapter(&wanted).await.map_err(|_| "no adapter was found")?;
        let info = adapter.get_info();
        let is_software = info.device_type == wgpu::DeviceType::Cpu && !options.as_hardware;

        // Only larger buffers are asked for, so that what runs on one adapter runs on all.
        let mut limits = wgpu::Limits::default();
        let mut features = wgpu::Features::empty();
        if !options.smallest_limits {
            let offered = adapter.limits();
            limits.max_buffer_size = offered.max_buffer_size.min(HEAP_BUDGET);
            limits.max_storage_buffer_binding_size = offered.max_storage_buffer_binding_size.min(HEAP_BUDGET);
            features = adapter.features() & wgpu::Features::FLOAT32_BLENDABLE;
        }
        let heap_budget = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        let descriptor =
            wgpu::DeviceDescriptor { required_features: features, required_limits: limits, ..Default::default() };
        let (device, queue) =
            adapter.request_device(&descriptor).await.map_err(|error| format!("{} refused ({error})", info.name))?;

        let fault = Arc::new(OnceLock::new());
        let on_error = fault.clone();
        device.on_uncaptured_error(Arc::new(move |error| _ = on_error.set(cause_of(&error))));
        let on_loss = fault.clone();
        device.set_device_lost_callback(move |_, _| _ = on_loss.set("its device was lost".into()));
        Ok(Self {
            device,
            queue,
            info,
            is_software,
            blends_floats: !features.is_empty(),
            heap_budget: heap_budget.min(options.budget.unwrap_or(u64::MAX)),
            // The larger is about half a second on a weak card, and drivers give up after two.
            most_steps: options.most_steps.unwrap_or(if is_software { 1 << 27 } else { 1 << 30 }),
            fault,
            uploaded: 0.into(),
            submitted: 0.into(),
        })
    }

    pub fn buffer(&self, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let usage = usage | wgpu::BufferUsages::COPY_DST;
        self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    }

    pub fn upload(&self, buffer: &wgpu::Buffer, offset: u64, words: &[u32]) {
        self.uploaded.fetch_add(size_of_val(words) as u64, Ordering::Relaxed);
        self.queue.write_buffer(buffer, offset, bytemuck::cast_slice(words));
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    pub fn submit(&self, encoder: wgpu::CommandEncoder) {
        self.submitted.fetch_add(1, Ordering::Relaxed);
        self.queue.submit([encoder.finish()]);
    }

    pub fn counters(&self) -> Counters {
        let [uploaded, submitted] = [&self.uploaded, &self.submitted].map(|count| count.load(Ordering::Relaxed));
        Counters { uploaded, submitted, ..Counters::default() }
    }

    /// Catches the errors of the work that follows, until its `end`.
    pub fn watch(&self) -> Watch {
        let filters = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::Internal, wgpu::ErrorFilter::OutOfMemory];
        Watch { scopes: filters.map(|filter| self.device.push_error_scope(filter)), fault: self.fault.clone() }
    }

    pub fn check(&self) -> Result<(), String> {
        self.fault.get().map_or(Ok(()), |cause| Err(cause.clone()))
    }

    /// Waits for all that has been submitted, and then hands the start of a buffer to `take`.
    pub async fn read<T>(&self, buffer: &wgpu::Buffer, size: u64, take: impl FnOnce(&[u8]) -> T) -> Result<T, String> {
        let (sender, mapped) = oneshot::channel();
        buffer.map_async(wgpu::MapMode::Read, ..size, move |result| _ = sender.send(result));
        // A browser calls back by itself, and cannot be waited for.
        let is_alive = cfg!(target_arch = "wasm32") || self.device.poll(wgpu::PollType::wait_indefinitely()).is_ok();
        let view = match is_alive && matches!(mapped.await, Ok(Ok(()))) {
            true => buffer.get_mapped_range(..size).ok(),
            false => None,
        };
        let Some(view) = view else { return Err(self.fault.get_or_init(|| "its device was lost".into()).clone()) };
        let taken = take(&view);
        drop(view);
        buffer.unmap();
        self.check().map(|()| taken)
    }
}
