//! Puts shaders together from their parts, and keeps the pipelines that are compiled from them.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use wgpu::{BindingType, BlendComponent, BlendFactor, BlendOperation, BufferBindingType, ShaderStages, TextureFormat};

use crate::card::Card;
use crate::parts::{COMMON, Part};
use crate::record::Declarations;

/// The most bytes of a draw's own record.
pub const OWN_BYTES: u64 = 1280;
/// The records of a strip and of a head each take this many bytes, to which every offset is aligned.
pub const SLOT_BYTES: u64 = 256;

pub const CENTRES_FORMAT: TextureFormat = TextureFormat::Rgba32Uint;
pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

pub struct Shader {
    pub name: &'static str,
    pub parts: &'static [Part],
    /// The features that are so costly that a card gets one pipeline with and another without them. It reads the others as
    /// it runs, so that a film seldom has to wait for the compiler.
    pub costly: u32,
}

/// How a draw's colours join those of its target.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Joining {
    Over,
    /// The shader has read a copy of the target, and gives the result.
    Replace,
    Add,
    Greatest,
    /// It writes a finished frame of this format.
    Finish(TextureFormat),
    /// It writes the centres of the nearest triangles, and leaves out their backs or not.
    Raster {
        culls: bool,
    },
}

/// The entry points of a draw.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Entries {
    pub vertex: &'static str,
    pub fragment: &'static str,
    pub joining: Joining,
}

impl Entries {
    /// Most shaders paint the slabs of their cover.
    pub const fn slabs(joining: Joining) -> Self {
        Self { vertex: "slabs", fragment: "paint", joining }
    }

    pub const fn corners(fragment: &'static str, joining: Joining) -> Self {
        Self { vertex: "corners", fragment, joining }
    }
}

/// A shader's name, its fixed features, and the format of the pictures that it paints.
type Variant = (&'static str, u32, TextureFormat);

pub struct Pipelines {
    card: Arc<Card>,
    /// The format of the pictures that are being painted.
    pub format: TextureFormat,
    pub shared: wgpu::BindGroupLayout,
    pub drawing: wgpu::BindGroupLayout,
    pub marking: wgpu::BindGroupLayout,
    modules: FxHashMap<Variant, wgpu::ShaderModule>,
    draws: FxHashMap<(Variant, Entries), wgpu::RenderPipeline>,
    kernels: FxHashMap<(Variant, &'static str), wgpu::ComputePipeline>,
}

fn layout(card: &Card, entries: &[(u32, ShaderStages, BindingType)]) -> wgpu::BindGroupLayout {
    let entry = |&(binding, visibility, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries: Vec<_> = entries.iter().map(entry).collect();
    card.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}

const fn buffer(ty: BufferBindingType) -> BindingType {
    BindingType::Buffer { ty, has_dynamic_offset: matches!(ty, BufferBindingType::Uniform), min_binding_size: None }
}

const fn texture(sample_type: wgpu::TextureSampleType) -> BindingType {
    BindingType::Texture { sample_type, view_dimension: wgpu::TextureViewDimension::D2, multisampled: false }
}

const UNIFORM: BindingType = buffer(BufferBindingType::Uniform);
const READ: BindingType = buffer(BufferBindingType::Storage { read_only: true });
const WRITTEN: BindingType = buffer(BufferBindingType::Storage { read_only: false });
const PICTURE: BindingType = texture(wgpu::TextureSampleType::Float { filterable: false });
const CENTRES: BindingType = texture(wgpu::TextureSampleType::Uint);

impl Joining {
    fn target(self, format: TextureFormat) -> wgpu::ColorTargetState {
        let both = |dst_factor, operation| {
            let part = BlendComponent { src_factor: BlendFactor::One, dst_factor, operation };
            Some(wgpu::BlendState { color: part, alpha: part })
        };
        let (format, blend) = match self {
            Self::Over => (format, both(BlendFactor::OneMinusSrcAlpha, BlendOperation::Add)),
            Self::Replace => (format, None),
            Self::Add => (format, both(BlendFactor::One, BlendOperation::Add)),
            Self::Greatest => (format, both(BlendFactor::One, BlendOperation::Max)),
            Self::Finish(own) => (own, None),
            Self::Raster { .. } => (CENTRES_FORMAT, None),
        };
        wgpu::ColorTargetState { format, blend, write_mask: wgpu::ColorWrites::ALL }
    }
}

impl Pipelines {
    pub fn new(card: Arc<Card>) -> Self {
        let fragment = ShaderStages::FRAGMENT;
        let compute = ShaderStages::COMPUTE;
        let all = ShaderStages::VERTEX_FRAGMENT | compute;
        let shared = [
            (0, all, UNIFORM),
            (1, all, UNIFORM),
            (2, all, UNIFORM),
            (3, all, READ),
            (4, all, READ),
            (5, fragment, WRITTEN),
            (6, fragment | compute, WRITTEN),
        ];
        let drawing = [
            (0, fragment, PICTURE),
            (1, fragment, PICTURE),
            (2, fragment, PICTURE),
            (3, fragment, CENTRES),
            (4, ShaderStages::VERTEX_FRAGMENT, READ),
            (5, fragment, READ),
        ];
        Self {
            format: TextureFormat::Rgba16Float,
            shared: layout(&card, &shared),
            drawing: layout(&card, &drawing),
            marking: layout(&card, &[(3, compute, CENTRES), (4, compute, WRITTEN), (5, compute, WRITTEN)]),
            modules: FxHashMap::default(),
            draws: FxHashMap::default(),
            kernels: FxHashMap::default(),
            card,
        }
    }

    pub fn blurring(&self) -> wgpu::BindGroupLayout {
        let compute = ShaderStages::COMPUTE;
        let written = BindingType::StorageTexture {
            access: wgpu::StorageTextureAccess::WriteOnly,
            format: self.format,
            view_dimension: wgpu::TextureViewDimension::D2,
        };
        layout(&self.card, &[(1, compute, PICTURE), (2, compute, PICTURE), (6, compute, written)])
    }

    pub fn count(&self) -> usize {
        self.draws.len() + self.kernels.len()
    }

    /// The features of a shader that are fixed when it is compiled.
    fn fixed(&self, shader: &Shader) -> u32 {
        if self.card.is_software { u32::MAX } else { shader.costly }
    }

    fn variant(&self, shader: &Shader, features: u32) -> Variant {
        (shader.name, features & self.fixed(shader), self.format)
    }

    fn module(&mut self, shader: &Shader, variant: Variant) -> wgpu::ShaderModule {
        let open = !self.fixed(shader);
        let compile = || {
            let mut all = Declarations::default();
            all.constant("FIXED_FEATURES", variant.1);
            all.constant("OPEN_FEATURES", open);
            for part in [&COMMON].into_iter().chain(shader.parts) {
                (part.declare)(&mut all);
                all.text += part.text;
            }
            let format = if self.format == TextureFormat::Rgba32Float { "rgba32float" } else { "rgba16float" };
            let source = wgpu::ShaderSource::Wgsl(all.text.replace("PICTURE_FORMAT", format).into());
            self.card.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(shader.name), source })
        };
        self.modules.entry(variant).or_insert_with(compile).clone()
    }

    fn with_shared(&self, own: &wgpu::BindGroupLayout) -> wgpu::PipelineLayout {
        let descriptor = wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&self.shared), Some(own)],
            ..Default::default()
        };
        self.card.device.create_pipeline_layout(&descriptor)
    }

    pub fn draw(&mut self, shader: &Shader, features: u32, entries: Entries) -> wgpu::RenderPipeline {
        let key = (self.variant(shader, features), entries);
        if let Some(known) = self.draws.get(&key) {
            return known.clone();
        }
        let module = &self.module(shader, key.0);
        let Entries { vertex, fragment, joining } = entries;
        let depth = wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Greater),
            stencil: Default::default(),
            bias: Default::default(),
        };
        let cull_mode = (joining == Joining::Raster { culls: true }).then_some(wgpu::Face::Back);
        let pipeline = self.card.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(shader.name),
            layout: Some(&self.with_shared(&self.drawing)),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(vertex),
                compilation_options: Default::default(),
                buffers: &[],
            },
            primitive: wgpu::PrimitiveState { cull_mode, ..Default::default() },
            depth_stencil: matches!(joining, Joining::Raster { .. }).then_some(depth),
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(fragment),
                compilation_options: Default::default(),
                targets: &[Some(joining.target(self.format))],
            }),
            multiview_mask: None,
            cache: None,
        });
        self.draws.entry(key).or_insert(pipeline).clone()
    }

    /// `own` gives the layout of the kernel's second group of resources.
    pub fn kernel(
        &mut self,
        shader: &Shader,
        features: u32,
        entry: &'static str,
        own: fn(&Self) -> wgpu::BindGroupLayout,
    ) -> wgpu::ComputePipeline {
        let key = (self.variant(shader, features), entry);
        if let Some(known) = self.kernels.get(&key) {
            return known.clone();
        }
        let module = &self.module(shader, key.0);
        let pipeline = self.card.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(shader.name),
            layout: Some(&self.with_shared(&own(self))),
            module,
            entry_point: Some(entry),
            compilation_options: Default::default(),
            cache: None,
        });
        self.kernels.entry(key).or_insert(pipeline).clone()
    }
}
