//! Carries a plan out, a strip at a time, and hands the card its work in batches that are soon done.

use std::ops::Range;

use flyby_picture::BAND_ROWS;
use glam::{UVec2, Vec4};
use wgpu::{BindingResource, TextureFormat};

use crate::frame::blur::Blurring;
use crate::frame::finish::Finish;
use crate::parts::{Strip, VEILED};
use crate::pipelines::{CENTRES_FORMAT, DEPTH_FORMAT, Joining, OWN_BYTES, SLOT_BYTES};
use crate::plan::{Draw, Offsets, Prelude, Stack, Step, Store};
use crate::record::words_of;
use crate::targets::{Memory, Picture, Targets};

/// The most pixels in a strip. The veils of so many fit the smallest buffer that WebGPU allows.
pub const STRIP_PIXELS: u32 = 1 << 21;
const VEIL_BYTES: u64 = 48;
const SUM_BYTES: u64 = 16;
pub const METER_BYTES: u64 = 12;

/// How a frame is cut into strips.
#[derive(Clone)]
pub struct Strips {
    pub frame: UVec2,
    /// The rows of the largest strip, which are those of one buffer of sums.
    pub most_rows: u32,
    pub all: Vec<Range<u32>>,
}

impl Strips {
    /// Each of the largest strips is cut into so many parts, or as nearly as whole bands allow.
    pub fn new(frame: UVec2, parts: u32) -> Self {
        let band = BAND_ROWS as u32;
        let most_rows = (STRIP_PIXELS / frame.x / band * band).min(frame.y.next_multiple_of(band));
        let rows = most_rows.div_ceil(parts).next_multiple_of(band);
        let cut = |range: Range<u32>, rows: u32| {
            range.clone().step_by(rows as usize).map(move |top| top..range.end.min(top + rows))
        };
        Self { frame, most_rows, all: cut(0..frame.y, most_rows).flat_map(|largest| cut(largest, rows)).collect() }
    }

    /// The size of the first, which no other exceeds.
    pub fn size(&self) -> UVec2 {
        UVec2::new(self.frame.x, self.all[0].len() as u32)
    }

    pub fn words(&self) -> Vec<u32> {
        let slot = |rows: &Range<u32>| {
            let mut words =
                words_of([Strip { frame: self.frame.as_vec2(), top: rows.start as f32, rows: rows.len() as f32 }]);
            words.resize(SLOT_BYTES as usize / 4, 0);
            words
        };
        self.all.iter().flat_map(slot).collect()
    }
}

/// The pictures that a draw reads.
#[derive(Clone, Copy, PartialEq)]
pub struct Reads {
    pub source: Picture,
    pub matte: Picture,
    pub centres: Picture,
    /// It reads the marks and the contact shade of solids.
    pub has_marks: bool,
}

impl Reads {
    pub const NOTHING: Self =
        Self { source: Picture::Blank, matte: Picture::Blank, centres: Picture::NoCentres, has_marks: false };

    fn source(source: Picture) -> Self {
        Self { source, ..Self::NOTHING }
    }
}

pub struct Executor<'a> {
    pub store: &'a Store,
    targets: &'a mut Targets,
    pub strips: &'a Strips,
    /// The strip in hand, by its place in the list.
    strip: usize,
    uniforms: wgpu::Buffer,
    pub cells: wgpu::Buffer,
    encoder: wgpu::CommandEncoder,
    /// The render pass that is open, and its target.
    open: Option<(wgpu::RenderPass<'static>, Picture)>,
    /// About how many steps the encoder holds.
    work: u64,
    shared_groups: Vec<(Memory, wgpu::BindGroup)>,
    drawing_groups: Vec<(Reads, wgpu::BindGroup)>,
}

fn color_of(color: Vec4) -> wgpu::Color {
    let [r, g, b, a] = color.as_dvec4().to_array();
    wgpu::Color { r, g, b, a }
}

impl<'a> Executor<'a> {
    pub fn new(
        store: &'a Store,
        targets: &'a mut Targets,
        strips: &'a Strips,
        uniforms: &[u32],
        cell_words: u64,
    ) -> Self {
        let buffer = targets.buffer(Memory::Uniforms, size_of_val(uniforms) as u64 + OWN_BYTES);
        store.card.upload(&buffer, 0, uniforms);
        Self {
            cells: targets.buffer(Memory::Cells, 4 * cell_words.max(1)),
            uniforms: buffer,
            encoder: store.card.encoder(),
            store,
            targets,
            strips,
            strip: 0,
            open: None,
            work: 0,
            shared_groups: Vec::new(),
            drawing_groups: Vec::new(),
        }
    }

    pub fn rows(&self) -> Range<u32> {
        self.strips.all[self.strip].clone()
    }

    fn strip_pixels(&self) -> u64 {
        self.strips.size().element_product().into()
    }

    pub fn view(&mut self, which: Picture) -> wgpu::TextureView {
        let (size, format) = match which {
            Picture::Blank => (UVec2::ONE, TextureFormat::Rgba16Float),
            Picture::NoCentres => (UVec2::ONE, CENTRES_FORMAT),
            Picture::Centres => (self.strips.size(), CENTRES_FORMAT),
            Picture::Depths => (self.strips.size(), DEPTH_FORMAT),
            Picture::Blurred(_) | Picture::Sliding(_) => (self.strips.frame, self.store.pipelines.format),
            Picture::Strip(_) | Picture::Beneath | Picture::Finished => {
                (self.strips.size(), self.store.pipelines.format)
            }
        };
        self.targets.picture(which, size, format)
    }

    pub fn buffer(&mut self, which: Memory) -> wgpu::Buffer {
        let bytes = match which {
            Memory::Veils(_) => VEIL_BYTES * self.strip_pixels(),
            Memory::Sums(_) => SUM_BYTES * u64::from(self.strips.frame.x * self.strips.most_rows),
            Memory::Marks => crate::solids::marks_bytes(self.strips.size()),
            _ => SLOT_BYTES,
        };
        self.targets.buffer(which, bytes)
    }

    /// The encoder, with no pass open on it.
    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.open = None;
        &mut self.encoder
    }

    pub fn submit(&mut self) {
        let next = self.store.card.encoder();
        let full = std::mem::replace(self.encoder(), next);
        self.store.card.submit(full);
        self.work = 0;
    }

    pub fn group(&self, layout: &wgpu::BindGroupLayout, resources: &[(u32, BindingResource)]) -> wgpu::BindGroup {
        let entries: Vec<_> =
            resources.iter().cloned().map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        self.store.card.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    /// The first group of resources, with the veils or the sums that a draw may write.
    fn shared_group(&mut self, written: Memory) -> wgpu::BindGroup {
        if let Some((_, known)) = self.shared_groups.iter().find(|(own, _)| *own == written) {
            return known.clone();
        }
        let [strips, own_written, meter] = [Memory::Strips, written, Memory::Meter].map(|which| self.buffer(which));
        let slot = |buffer, bytes: u64| {
            BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: 0, size: wgpu::BufferSize::new(bytes) })
        };
        let resources = [
            (0, slot(&strips, SLOT_BYTES)),
            (1, slot(&self.uniforms, SLOT_BYTES)),
            (2, slot(&self.uniforms, OWN_BYTES)),
            (3, self.store.images.buffer.as_entire_binding()),
            (4, self.store.shapes.buffer.as_entire_binding()),
            (5, own_written.as_entire_binding()),
            (6, meter.as_entire_binding()),
        ];
        let group = self.group(&self.store.pipelines.shared, &resources);
        self.shared_groups.push((written, group.clone()));
        group
    }

    fn drawing_group(&mut self, reads: Reads) -> wgpu::BindGroup {
        if let Some((_, known)) = self.drawing_groups.iter().find(|(own, _)| *own == reads) {
            return known.clone();
        }
        let views = [Picture::Beneath, reads.source, reads.matte, reads.centres].map(|which| self.view(which));
        let marks = self.buffer(if reads.has_marks { Memory::Marks } else { Memory::Blank });
        let mut resources: Vec<_> = (0..).zip(views.iter().map(BindingResource::TextureView)).collect();
        resources.extend([(4, marks.as_entire_binding()), (5, self.cells.as_entire_binding())]);
        let group = self.group(&self.store.pipelines.drawing, &resources);
        self.drawing_groups.push((reads, group.clone()));
        group
    }

    fn dynamic_offsets(&self, [head, own]: Offsets) -> [u32; 3] {
        [self.strip as u32 * SLOT_BYTES as u32, head, own]
    }

    /// Opens a pass on a view, in which the strip starts at the row `top`.
    fn begin(&mut self, target: Picture, view: &wgpu::TextureView, clear: Option<Vec4>, top: u32) {
        let load = clear.map_or(wgpu::LoadOp::Load, |color| wgpu::LoadOp::Clear(color_of(color)));
        let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
        let depths = (target == Picture::Centres).then(|| self.view(Picture::Depths));
        let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Discard });
        let descriptor = wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops,
            })],
            depth_stencil_attachment: depths.as_ref().map(|view| wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops,
                stencil_ops: None,
            }),
            ..Default::default()
        };
        let rows = self.rows().len() as u32;
        let mut pass = self.encoder().begin_render_pass(&descriptor).forget_lifetime();
        pass.set_viewport(0.0, top as f32, self.strips.frame.x as f32, rows as f32, 0.0, 1.0);
        pass.set_scissor_rect(0, top, self.strips.frame.x, rows);
        self.open = Some((pass, target));
    }

    pub fn clear(&mut self, target: Picture, color: Vec4) {
        let view = self.view(target);
        self.begin(target, &view, Some(color), 0);
    }

    /// Gives a pass on a target that is ready for a draw.
    pub fn bound(
        &mut self,
        draw: &Draw,
        target: Picture,
        reads: Reads,
        written: Memory,
    ) -> &mut wgpu::RenderPass<'static> {
        let shared = self.shared_group(written);
        let drawing = self.drawing_group(reads);
        let offsets = self.dynamic_offsets(draw.offsets);
        if self.open.as_ref().is_none_or(|(_, own)| *own != target) {
            let view = self.view(target);
            self.begin(target, &view, None, 0);
        }
        let (pass, _) = self.open.as_mut().expect("a pass has just been opened");
        pass.set_pipeline(&draw.pipeline);
        pass.set_bind_group(0, &shared, &offsets);
        pass.set_bind_group(1, &drawing, &[]);
        pass
    }

    pub fn dispatch(
        &mut self,
        kernel: &wgpu::ComputePipeline,
        offsets: Offsets,
        own: &wgpu::BindGroup,
        groups: [u32; 3],
    ) {
        let shared = self.shared_group(Memory::Unwritten);
        let offsets = self.dynamic_offsets(offsets);
        let mut pass = self.encoder().begin_compute_pass(&Default::default());
        pass.set_pipeline(kernel);
        pass.set_bind_group(0, &shared, &offsets);
        pass.set_bind_group(1, own, &[]);
        pass.dispatch_workgroups(groups[0], groups[1], groups[2]);
    }

    /// Copies a box of the frame between pictures, each of the strip or of the whole frame.
    fn copy(&mut self, from: Picture, to: Picture, [columns, rows]: [Range<u32>; 2]) {
        let views =
            [from, to].map(|which| (self.view(which), matches!(which, Picture::Blurred(_) | Picture::Sliding(_))));
        let top = self.rows().start;
        let [from, to] = views.each_ref().map(|(view, is_whole)| wgpu::TexelCopyTextureInfo {
            origin: wgpu::Origin3d { x: columns.start, y: rows.start - if *is_whole { 0 } else { top }, z: 0 },
            ..view.texture().as_image_copy()
        });
        let size = wgpu::Extent3d { width: columns.len() as u32, height: rows.len() as u32, depth_or_array_layers: 1 };
        self.encoder().copy_texture_to_texture(from, to, size);
    }

    /// Makes ready for a draw on a target, and returns whether it has anything in this strip.
    pub fn start_draw(&mut self, draw: &Draw, target: Picture) -> bool {
        let Some(place) = draw.cover.box_in(&self.rows()) else { return false };
        if self.work + draw.work > self.store.card.most_steps.into() {
            self.submit();
        }
        self.work += draw.work;
        if draw.entries.joining == Joining::Replace {
            self.copy(target, Picture::Beneath, place);
        }
        // Only the end of a pass makes sure that the veils which it has written can be read.
        if draw.features & VEILED != 0 {
            self.open = None;
        }
        true
    }

    pub fn veils_of(draw: &Draw, level: usize) -> Memory {
        if draw.features & VEILED == 0 { Memory::Unwritten } else { Memory::Veils(level / 3) }
    }

    fn draw(&mut self, draw: &Draw, level: usize, reads: Reads) {
        if self.start_draw(draw, Picture::Strip(level)) {
            self.bound(draw, Picture::Strip(level), reads, Self::veils_of(draw, level)).draw(0..draw.vertices, 0..1);
        }
    }

    /// Paints the strip with the number `level`. It may use those with higher numbers for its own ends.
    fn paint(&mut self, stack: &Stack, level: usize, spare: usize) {
        for step in &stack.steps {
            match step {
                Step::Draw(draw) => self.draw(draw, level, Reads::NOTHING),
                Step::Gather(draws) if draws[1].cover.box_in(&self.rows()).is_some() => {
                    self.clear(Picture::Strip(spare), Vec4::ZERO);
                    self.draw(&draws[0], spare, Reads::NOTHING);
                    self.draw(&draws[1], level, Reads::source(Picture::Strip(spare)));
                }
                Step::Gather(_) => {}
                Step::Solids(solids) => solids.execute(self, level),
                Step::Order => {
                    let veils = self.buffer(Memory::Veils(level / 3));
                    let bytes = VEIL_BYTES * self.strip_pixels();
                    self.encoder().clear_buffer(&veils, 0, Some(bytes));
                }
                Step::Layer { source, background, matte, draw } => {
                    let Some(place) = draw.cover.box_in(&self.rows()) else { continue };
                    match background {
                        Some(color) => self.clear(Picture::Strip(spare), *color),
                        None => self.copy(Picture::Strip(level), Picture::Strip(spare), place),
                    }
                    self.paint(source, spare, spare + 3);
                    let mut reads = Reads::source(Picture::Strip(spare));
                    if let Some(matte) = matte {
                        reads.matte = Picture::Strip(spare + 1);
                        self.clear(reads.matte, Vec4::ZERO);
                        self.paint(matte, spare + 1, spare + 3);
                    }
                    self.draw(draw, level, reads);
                }
                Step::Picture { index, draw } => self.draw(draw, level, Reads::source(Picture::Blurred(*index))),
            }
        }
    }

    fn paint_first(&mut self, stack: &Stack) {
        self.paint(stack, 0, 3);
    }

    fn blur(&mut self, Blurring { picture, kernel, stages }: &Blurring) {
        let picture = Picture::Blurred(*picture);
        let layout = self.store.pipelines.blurring();
        let width = self.strips.frame.x;
        for (index, (stack, boxes)) in stages.iter().enumerate() {
            for strip in 0..self.strips.all.len() {
                self.strip = strip;
                match index {
                    0 => self.clear(Picture::Strip(0), Vec4::ZERO),
                    _ => self.copy(picture, Picture::Strip(0), [0..width, self.rows()]),
                }
                self.paint_first(stack);
                self.copy(Picture::Strip(0), picture, [0..width, self.rows()]);
            }
            let mut from = picture;
            for (slide, to) in boxes.iter().zip([0, 1].map(Picture::Sliding).into_iter().cycle()) {
                let views = [from, picture, to].map(|which| self.view(which));
                let resources: Vec<_> =
                    [1, 2, 6].into_iter().zip(views.iter().map(BindingResource::TextureView)).collect();
                let group = self.group(&layout, &resources);
                self.dispatch(kernel, slide.offsets, &group, [slide.groups[0], slide.groups[1], 1]);
                from = to;
            }
            self.strip = 0;
            self.copy(from, picture, [0..width, 0..self.strips.frame.y]);
            self.submit();
        }
    }

    pub fn run_preludes(&mut self, preludes: &[Prelude]) {
        for prelude in preludes {
            match prelude {
                Prelude::Contact(contact) => contact.execute(self),
                Prelude::Blurring(blurring) => self.blur(blurring),
            }
        }
    }

    /// Paints one strip, and finishes it on a canvas of the whole frame or else on a picture of its own, which it returns.
    pub fn paint_strip(
        &mut self,
        strip: usize,
        (stack, background): (&Stack, Vec4),
        finish: &Finish,
        canvas: Option<&wgpu::TextureView>,
    ) -> wgpu::TextureView {
        self.strip = strip;
        self.clear(Picture::Strip(0), background);
        self.paint_first(stack);

        let top = self.rows().start;
        let Joining::Finish(format) = finish.draw.entries.joining else { unreachable!("a finish has a format") };
        let view =
            canvas.cloned().unwrap_or_else(|| self.targets.picture(Picture::Finished, self.strips.size(), format));
        let clear = (canvas.is_none() || strip == 0).then_some(finish.background);
        self.begin(Picture::Finished, &view, clear, if canvas.is_some() { top } else { 0 });
        let sums =
            if finish.is_summed { Memory::Sums((top / self.strips.most_rows) as usize) } else { Memory::Unwritten };
        self.bound(&finish.draw, Picture::Finished, Reads::source(Picture::Strip(0)), sums)
            .draw(0..finish.draw.vertices, 0..1);
        self.work += finish.draw.work;
        view
    }

    /// Copies the strip in hand to where the processor can read it, with so many bytes to a row.
    pub fn copy_out(&mut self, finished: &wgpu::TextureView, row_bytes: u32) {
        let rows = self.rows().len() as u32;
        let buffer = &self.targets.buffer(Memory::FinishedCopy(self.strip), u64::from(row_bytes * rows));
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row_bytes), rows_per_image: None };
        let size = wgpu::Extent3d { width: self.strips.frame.x, height: rows, depth_or_array_layers: 1 };
        let to = wgpu::TexelCopyBufferInfo { buffer, layout };
        self.encoder().copy_texture_to_buffer(finished.texture().as_image_copy(), to, size);
    }
}
