//! The textures and buffers that a frame is painted in. Each is made when it is first needed, and kept for the next.

use std::sync::Arc;

use glam::UVec2;
use rustc_hash::FxHashMap;
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use crate::card::Card;

/// What has not been used for this many pictures is given back.
const PATIENCE: u64 = 240;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Picture {
    /// These stand in for pictures that a draw does not read.
    Blank,
    NoCentres,
    /// A strip, by its place among those that are being painted within each other.
    Strip(usize),
    /// A copy of a part of a strip, for a draw that must read its own target.
    Beneath,
    Centres,
    Depths,
    Finished,
    /// These two are as large as the frame.
    Blurred(usize),
    Sliding(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Memory {
    Blank,
    /// This stands in for the veils or the sums.
    Unwritten,
    Strips,
    Uniforms,
    Meter,
    Marks,
    Cells,
    Veils(usize),
    Sums(usize),
    /// The processor reads these two.
    MeterCopy,
    FinishedCopy(usize),
}

pub struct Targets {
    card: Arc<Card>,
    pictures: FxHashMap<Picture, (wgpu::TextureView, u64)>,
    buffers: FxHashMap<Memory, (wgpu::Buffer, u64)>,
    count: u64,
}

impl Picture {
    fn usage(self) -> TextureUsages {
        let copied = TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        match self {
            Self::Depths => TextureUsages::RENDER_ATTACHMENT,
            Self::Blurred(_) | Self::Sliding(_) => {
                TextureUsages::TEXTURE_BINDING | TextureUsages::STORAGE_BINDING | copied
            }
            _ => TextureUsages::TEXTURE_BINDING | TextureUsages::RENDER_ATTACHMENT | copied,
        }
    }
}

impl Memory {
    fn usage(self) -> BufferUsages {
        match self {
            Self::Strips | Self::Uniforms => BufferUsages::UNIFORM,
            Self::Marks => BufferUsages::STORAGE | BufferUsages::INDIRECT,
            Self::MeterCopy | Self::FinishedCopy(_) => BufferUsages::MAP_READ,
            _ => BufferUsages::STORAGE | BufferUsages::COPY_SRC,
        }
    }
}

impl Targets {
    pub fn new(card: Arc<Card>) -> Self {
        Self { card, pictures: FxHashMap::default(), buffers: FxHashMap::default(), count: 0 }
    }

    pub fn start_picture(&mut self) {
        self.count += 1;
        let is_idle = |used: u64| used + PATIENCE < self.count;
        self.pictures.extract_if(|_, (_, used)| is_idle(*used)).for_each(|(_, (view, _))| view.texture().destroy());
        self.buffers.extract_if(|_, (_, used)| is_idle(*used)).for_each(|(_, (buffer, _))| buffer.destroy());
    }

    pub fn picture(&mut self, which: Picture, size: UVec2, format: TextureFormat) -> wgpu::TextureView {
        let extent = wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 };
        if let Some((view, used)) = self.pictures.get_mut(&which) {
            if view.texture().size() == extent && view.texture().format() == format {
                *used = self.count;
                return view.clone();
            }
            // A browser would keep it until its garbage is collected.
            view.texture().destroy();
        }
        let texture = self.card.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: extent,
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: which.usage(),
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        let view = texture.create_view(&Default::default());
        self.pictures.insert(which, (view.clone(), self.count));
        view
    }

    /// A buffer of at least so many bytes. It keeps its contents unless it has to grow.
    pub fn buffer(&mut self, which: Memory, bytes: u64) -> wgpu::Buffer {
        if let Some((buffer, used)) = self.buffers.get_mut(&which) {
            if buffer.size() >= bytes {
                *used = self.count;
                return buffer.clone();
            }
            buffer.destroy();
        }
        let buffer = self.card.buffer(bytes.next_multiple_of(4096), which.usage());
        self.buffers.insert(which, (buffer.clone(), self.count));
        buffer
    }
}
