//! Paints frames on one device: plans each sample, carries the plans out, and sees how the card has coped.

use std::ops::Range;
use std::sync::Arc;

use flyby_base::Error;
use flyby_picture::{BAND_ROWS, Color};
use flyby_render_cpu::Scene;
use glam::UVec2;

use crate::card::{Card, Counters, Options};
use crate::execute::{Executor, METER_BYTES, STRIP_PIXELS, Strips};
use crate::frame::finish::Form;
use crate::plan::{Planned, Planner, Refusal, Sharing, Store, Terms};
use crate::solids::Reading;
use crate::targets::{Memory, Targets};

/// Where a finished frame goes.
#[derive(Clone, Copy)]
pub enum Destination<'a> {
    /// It is read back as 8-bit sRGB with straight alpha.
    Bytes,
    /// It is read back as premultiplied light, in four floats a pixel.
    Light,
    /// It stays on the card, in the `Rgba8Unorm` texture that this gives for each try.
    Canvas(&'a dyn Fn() -> Option<wgpu::TextureView>),
}

pub struct Request<'a> {
    /// The samples to add. Any before them must be those of the last request. Without any, it is a frame of one sample,
    /// or a draft of any other.
    pub samples: Option<Range<u32>>,
    pub destination: Destination<'a>,
    /// The pixels are wanted now, and not only after later samples.
    pub is_read: bool,
    pub sharing: Sharing,
}

pub enum Painted {
    /// These are the rows from the top, if they were to be read.
    Done(Vec<u8>),
    /// The card would add nothing, and the processor had better paint the frame by itself.
    Declined,
}

pub enum Trouble {
    /// No back end could paint the frame.
    Film(Error),
    /// The device is of no more use. This says why, as in "it has too little memory".
    Card(String),
}

pub struct Gpu {
    store: Store,
    targets: Targets,
    /// The parts that each strip is cut into, so that the card is soon done with each.
    parts: u32,
    /// The records of the strips that are on the card, and their buffer.
    sent_strips: Option<(Vec<u32>, wgpu::Buffer)>,
    /// The card has found the solids of the frame in hand too much work.
    refuses_solids: bool,
}

impl Destination<'_> {
    fn form(self) -> Form {
        match self {
            Self::Bytes => Form::Bytes,
            Self::Light => Form::Light,
            Self::Canvas(_) => Form::Canvas,
        }
    }

    fn pixel_bytes(self) -> u32 {
        if self.form() == Form::Light { 16 } else { 4 }
    }

    fn padded_row(self, width: u32) -> u32 {
        (width * self.pixel_bytes()).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
    }
}

impl Gpu {
    /// Opens the best adapter that there is, a software one too. The error says why none would do.
    pub async fn open(instance: &wgpu::Instance, options: Options) -> Result<Self, String> {
        #[allow(clippy::arc_with_non_send_sync, reason = "outside a browser, a device is shared between threads")]
        let card = Arc::new(Card::open(instance, options).await?);
        let watch = card.watch();
        let store = Store::new(card.clone());
        watch.end().await;
        card.check()?;
        Ok(Self { store, targets: Targets::new(card), parts: 1, sent_strips: None, refuses_solids: false })
    }

    pub fn device(&self) -> &wgpu::Device {
        &self.store.card.device
    }

    pub fn adapter(&self) -> &wgpu::AdapterInfo {
        &self.store.card.info
    }

    pub fn counters(&self) -> Counters {
        let Store { card, images, shapes, pipelines, painted_by_cpu } = &self.store;
        Counters {
            compiled: pipelines.count() as u64,
            painted_by_cpu: *painted_by_cpu,
            resident: images.resident_bytes() + shapes.resident_bytes(),
            ..card.counters()
        }
    }

    pub async fn paint(&mut self, scene: &Scene<'_>, request: Request<'_>) -> Result<Painted, Trouble> {
        let card = self.store.card.clone();
        card.check().map_err(Trouble::Card)?;
        if !scene.passes.suits_gpu() {
            return Ok(Painted::Declined);
        }
        let mut samples = request.samples.clone();
        if samples.as_ref().is_none_or(|samples| samples.start == 0) {
            self.refuses_solids = false;
            self.store.images.start_picture();
            self.store.shapes.start_picture();
            self.targets.start_picture();
        }
        let is_precise = card.blends_floats && (card.is_software || request.destination.form() == Form::Light);
        self.store.pipelines.format =
            if is_precise { wgpu::TextureFormat::Rgba32Float } else { wgpu::TextureFormat::Rgba16Float };

        loop {
            let strips = Strips::new(UVec2::new(scene.width as u32, scene.height as u32), self.parts);
            let watch = card.watch();
            let submitted = self.submit_all(scene, &request, samples.clone(), &strips);
            watch.end().await;
            card.check().map_err(Trouble::Card)?;
            match submitted {
                Err(Refusal::Film(error)) => return Err(Trouble::Film(error)),
                Err(Refusal::Unfit | Refusal::Declined) => return Ok(Painted::Declined),
                Ok(()) => {}
            }
            let copy = self.targets.buffer(Memory::MeterCopy, METER_BYTES);
            match card.read(&copy, METER_BYTES, Reading::of).await.map_err(Trouble::Card)? {
                Reading::Done { peak } => {
                    self.parts = if peak < card.most_steps / 8 { self.parts.div_ceil(2) } else { self.parts };
                    return self.read(&request, &strips).await.map(Painted::Done).map_err(Trouble::Card);
                }
                Reading::TooLong if strips.size().y > BAND_ROWS as u32 => self.parts *= 4,
                Reading::TooLong | Reading::TooDeep => self.refuses_solids = true,
            }
            // The sums now hold a sample that was given up.
            samples = samples.map(|samples| 0..samples.end);
        }
    }

    fn submit_all(
        &mut self,
        scene: &Scene,
        request: &Request,
        samples: Option<Range<u32>>,
        strips: &Strips,
    ) -> Planned<()> {
        let card = self.store.card.clone();
        let words = strips.words();
        let buffer = self.targets.buffer(Memory::Strips, size_of_val(&words[..]) as u64);
        let sent = Some((words, buffer));
        if let Some((words, buffer)) = sent.as_ref().filter(|_| sent != self.sent_strips) {
            card.upload(buffer, 0, words);
        }
        self.sent_strips = sent;
        let meter = self.targets.buffer(Memory::Meter, METER_BYTES);
        card.upload(&meter, 0, &[0; METER_BYTES as usize / 4]);

        let canvas = match request.destination {
            Destination::Canvas(view) => Some(view().ok_or(Refusal::Declined)?),
            Destination::Bytes | Destination::Light => None,
        };
        let all: Vec<Option<u32>> = samples.map_or(vec![None], |samples| samples.map(Some).collect());
        for (index, sample) in all.iter().enumerate() {
            let is_read = request.is_read && canvas.is_none() && index + 1 == all.len();
            self.submit_sample(scene, request, *sample, strips, (canvas.as_ref(), is_read))?;
        }
        let mut encoder = card.encoder();
        encoder.copy_buffer_to_buffer(&meter, 0, &self.targets.buffer(Memory::MeterCopy, METER_BYTES), 0, METER_BYTES);
        card.submit(encoder);
        Ok(())
    }

    fn submit_sample(
        &mut self,
        scene: &Scene,
        request: &Request,
        sample: Option<u32>,
        strips: &Strips,
        (canvas, is_read): (Option<&wgpu::TextureView>, bool),
    ) -> Planned<()> {
        let form = request.destination.form();
        let terms = Terms {
            sharing: request.sharing,
            is_deep: form == Form::Light,
            refuses_solids: self.refuses_solids,
            strip_pixels: STRIP_PIXELS.into(),
        };
        let known = self.store.pipelines.count();
        let mut planner = Planner::new(&mut self.store, scene, sample, terms);
        let stack = planner.frame_stack()?;
        let finish = planner.finish(form, &stack.cover, strips.most_rows)?;
        let Planner { uniforms, preludes, contact_words, .. } = planner;
        // In a browser, a new pipeline is compiled in the background, and the frame is asked for again after that.
        if cfg!(target_arch = "wasm32") && self.store.pipelines.count() > known {
            return Err(Refusal::Declined);
        }

        let background = Color::from_levels(scene.passes.background).linear(1.0);
        let mut executor = Executor::new(&self.store, &mut self.targets, strips, &uniforms, contact_words);
        executor.run_preludes(&preludes);
        for strip in 0..strips.all.len() {
            let finished = executor.paint_strip(strip, (&stack, background), &finish, canvas);
            if is_read {
                executor.copy_out(&finished, request.destination.padded_row(strips.frame.x));
            }
        }
        executor.submit();
        Ok(())
    }

    async fn read(&mut self, request: &Request<'_>, strips: &Strips) -> Result<Vec<u8>, String> {
        if !request.is_read || request.destination.form() == Form::Canvas {
            return Ok(Vec::new());
        }
        let row_bytes = (strips.frame.x * request.destination.pixel_bytes()) as usize;
        let padded = request.destination.padded_row(strips.frame.x) as usize;
        let mut pixels = Vec::with_capacity(row_bytes * strips.frame.y as usize);
        for (index, rows) in strips.all.iter().enumerate() {
            let bytes = (padded * rows.len()) as u64;
            let buffer = self.targets.buffer(Memory::FinishedCopy(index), bytes);
            let take = |copy: &[u8]| copy.chunks(padded).for_each(|row| pixels.extend_from_slice(&row[..row_bytes]));
            self.store.card.read(&buffer, bytes, take).await?;
        }
        Ok(pixels)
    }
}
