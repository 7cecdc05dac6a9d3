//! A plan: the steps that paint one sample of a frame, with all that they read already on the card.

use std::any::Any;
use std::sync::Arc;

use flyby_base::Error;
use flyby_passes::Pass;
use flyby_render_cpu::draw::{Draw as _, Setup};
use flyby_render_cpu::{Sample, Scene};
use glam::{UVec2, Vec4};

use crate::card::Card;
use crate::cover::{Cover, SLABS};
use crate::frame::blur::Blurring;
use crate::heap::Heap;
use crate::parts::VEILED;
use crate::pipelines::{Entries, OWN_BYTES, Pipelines, SLOT_BYTES, Shader};
use crate::record::{Field, ROW, words_of};
use crate::solids::{ContactSteps, SolidsSteps};
use crate::{flat, solids, space};

/// Why some passes have no plan.
pub enum Refusal {
    /// They cannot be painted at all.
    Film(Error),
    /// The card cannot paint them, and so the processor must.
    Unfit,
    /// The processor had better paint the whole frame.
    Declined,
}

pub type Planned<T> = Result<T, Refusal>;

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Film(error)
    }
}

/// How much of a frame the processor may paint for the card.
#[derive(Clone, Copy, PartialEq)]
pub enum Sharing {
    /// Any part, as long as something is left for the card.
    Any,
    /// Only what is quick, and only if the card has something slow. Other frames are better shared among many workers.
    Quick,
}

/// The offsets of a draw's head and of its own record.
pub type Offsets = [u32; 2];

pub struct Draw {
    pub pipeline: wgpu::RenderPipeline,
    pub offsets: Offsets,
    pub vertices: u32,
    pub cover: Cover,
    pub entries: Entries,
    pub features: u32,
    /// About how many steps it takes in one strip.
    pub work: u64,
}

pub enum Step {
    Draw(Box<Draw>),
    /// The first draws on a clear picture, which the second reads.
    Gather(Box<[Draw; 2]>),
    Solids(Box<SolidsSteps>),
    /// Starts a depth order.
    Order,
    /// The draw reads a stack, which is painted on a background or else on a copy of the target, and a matte.
    Layer {
        source: Box<Stack>,
        background: Option<Vec4>,
        matte: Option<Box<Stack>>,
        draw: Box<Draw>,
    },
    /// The draw reads one of the plan's blurred pictures.
    Picture {
        index: usize,
        draw: Box<Draw>,
    },
}

pub struct Stack {
    pub steps: Vec<Step>,
    pub cover: Cover,
}

impl Stack {
    pub fn new(frame: UVec2) -> Self {
        Self { steps: Vec::new(), cover: Cover::none(frame) }
    }

    pub fn push(&mut self, step: Step) {
        match &step {
            Step::Draw(draw) => self.cover.join(&draw.cover),
            Step::Gather(draws) => self.cover.join(&draws[1].cover),
            Step::Solids(solids) => self.cover.join(&solids.inside.cover),
            Step::Order => {}
            Step::Layer { draw, .. } | Step::Picture { draw, .. } => self.cover.join(&draw.cover),
        }
        self.steps.push(step);
    }
}

/// Work on the whole frame, which is done before any strip.
pub enum Prelude {
    Contact(ContactSteps),
    Blurring(Blurring),
}

/// What outlasts a frame.
pub struct Store {
    pub card: Arc<Card>,
    pub images: Heap,
    pub shapes: Heap,
    pub pipelines: Pipelines,
    pub painted_by_cpu: u64,
}

impl Store {
    pub fn new(card: Arc<Card>) -> Self {
        Self {
            images: Heap::new(card.clone(), 1),
            shapes: Heap::new(card.clone(), ROW),
            pipelines: Pipelines::new(card.clone()),
            painted_by_cpu: 0,
            card,
        }
    }
}

/// What a frame is planned for.
#[derive(Clone, Copy)]
pub struct Terms {
    pub sharing: Sharing,
    /// The frame is wanted with more than 8 bits a channel.
    pub is_deep: bool,
    /// The card has found the solids of this frame too much work.
    pub refuses_solids: bool,
    /// The most pixels in a strip.
    pub strip_pixels: u64,
}

pub struct Planner<'a> {
    pub store: &'a mut Store,
    pub scene: &'a Scene<'a>,
    pub setup: Setup<'a>,
    pub frame: UVec2,
    pub terms: Terms,
    pub uniforms: Vec<u32>,
    pub preludes: Vec<Prelude>,
    /// The words of contact shade and the blurred pictures that the preludes make.
    pub contact_words: u64,
    pub pictures: usize,
    /// The passes in hand share a depth order.
    pub is_veiled: bool,
    /// How many more passes may be planned, since a target may be read many times.
    pub passes_left: usize,
}

/// A draw that has yet to be given its record.
pub struct Call {
    pub shader: &'static Shader,
    pub entries: Entries,
    pub features: u32,
    pub cover: Cover,
    pub vertices: u32,
    /// About how many steps it takes in all the frame.
    pub work: u64,
}

impl Call {
    /// One that paints the slabs of a cover, with a few steps for each pixel.
    pub fn new(shader: &'static Shader, entries: Entries, cover: Cover) -> Self {
        Self { shader, entries, features: 0, work: 8 * cover.pixels(), cover, vertices: 6 * SLABS as u32 }
    }

    pub fn with(self, features: u32) -> Self {
        Self { features: self.features | features, ..self }
    }
}

impl<'a> Planner<'a> {
    pub fn new(store: &'a mut Store, scene: &'a Scene<'a>, sample: Option<u32>, terms: Terms) -> Self {
        store.images.start_plan();
        store.shapes.start_plan();
        let frame = UVec2::new(scene.width as u32, scene.height as u32);
        let sample = sample.map(|index| Sample { index, count: scene.passes.samples });
        Self {
            store,
            scene,
            setup: Setup::new(frame.as_dvec2(), sample, &scene.assets, scene.cache),
            frame,
            terms,
            uniforms: Vec::new(),
            preludes: Vec::new(),
            contact_words: 0,
            pictures: 0,
            is_veiled: false,
            passes_left: flyby_base::limits::PASSES,
        }
    }

    /// The feature that a draw has if it takes part in depth orders, which one through a flat lens does not.
    pub fn veiled_if(&self, has_depth: bool) -> u32 {
        if self.is_veiled && has_depth { VEILED } else { 0 }
    }

    /// Adds a record to the uniforms, and gives its offset.
    pub fn uniform<Record: Field>(&mut self, record: Record) -> u32 {
        const { assert!(4 * Record::WORDS as u64 <= OWN_BYTES) };
        let start = self.uniforms.len().next_multiple_of(SLOT_BYTES as usize / 4);
        self.uniforms.resize(start, 0);
        self.uniforms.extend(words_of([record]));
        4 * start as u32
    }

    /// A draw whose own record lies at an offset.
    pub fn draw_at(&mut self, call: Call, own: u32) -> Planned<Draw> {
        let Call { shader, entries, features, cover, vertices, work } = call;
        let strips = cover.pixels().div_ceil(self.terms.strip_pixels).max(1);
        // One draw cannot be split, so what would hold the card too long is left to the processor.
        if work / strips > 1 << 30 {
            return Err(Refusal::Unfit);
        }
        let pipeline = self.store.pipelines.draw(shader, features, entries);
        let offsets = [self.uniform(cover.head(features)), own];
        Ok(Draw { pipeline, offsets, vertices, cover, entries, features, work: work / strips })
    }

    pub fn draw(&mut self, call: Call, record: impl Field) -> Planned<Draw> {
        let own = self.uniform(record);
        self.draw_at(call, own)
    }

    pub fn step(&mut self, call: Call, record: impl Field) -> Planned<Step> {
        self.draw(call, record).map(Box::new).map(Step::Draw)
    }

    /// The step for a pass that paints by itself, unless nothing of it shows.
    pub fn painter(&mut self, pass: &Pass) -> Planned<Option<Step>> {
        match pass {
            Pass::Solids(pass) => return solids::step(pass, self),
            Pass::Stars(pass) => return space::stars::of_catalogue(pass, self).map(Some),
            Pass::Spot(pass) => return space::stars::of_spot(pass, self),
            _ => {}
        }
        let Some(prepared) = pass.prepare(&self.setup)? else { return Ok(None) };
        let prepared: &dyn Any = &*prepared;
        macro_rules! shaded_by {
            ($($step:path),*) => {$(
                if let Some(prepared) = prepared.downcast_ref() {
                    return $step(prepared, self).map(Some);
                }
            )*};
        }
        shaded_by!(
            flat::backdrop::step,
            flat::card::step,
            flat::lines::step,
            space::atmosphere::step,
            space::earth::step,
            space::galaxy::step,
            space::glow::step,
            space::haze::step,
            space::planet::step,
            space::rings::step,
            space::shaft::step,
            space::sky::step
        );
        Err(Refusal::Unfit)
    }
}
