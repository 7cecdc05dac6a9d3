//! The draws and kernels of a pass of solids, and their order in a strip.

use glam::{UVec2, Vec4};
use wgpu::BindingResource;

use super::items::{Group, Placed};
use super::shaders::{
    AT_EDGES, CONTACT, FACETS, FOLLOWED, GLASS, HULLS, MAPS, MARKS, PIXELS, RASTER, RASTERISED, RICH, SEVERAL_ITEMS,
    SHADOWS, TRACING, VERTEX_COLORS,
};
use super::{ContactSteps, Staged, meter};
use crate::execute::{Executor, Reads};
use crate::pipelines::{Entries, Joining};
use crate::plan::{Call, Draw, Offsets, Planned, Planner, Prelude};
use crate::record::flags_if;
use crate::targets::{Memory, Picture};

/// The words before the marks of the blocks.
const MARKS_START: u64 = 8;
const THREADS: u32 = 64;
/// A thread has a word for the edges of so many triangles. It takes fewer while the card has threads to spare.
const MOST_SIFTED: u32 = 10;
const FEW_THREADS: u32 = 1 << 14;
const MOST_GROUPS: u32 = 1 << 15;

fn blocks(strip: UVec2) -> UVec2 {
    (strip + 1) / 2
}

/// The words that start as zeros: a mark for each block, and for plain meshes a word for each square.
fn cleared_words(strip: UVec2, is_plain: bool) -> u64 {
    let squares = if is_plain { (strip + 1).element_product() } else { 0 };
    MARKS_START + u64::from(blocks(strip).element_product() + squares)
}

/// After those, each block has a place in the list of those that are marked.
pub fn marks_bytes(strip: UVec2) -> u64 {
    4 * (cleared_words(strip, true) + u64::from(blocks(strip).element_product()))
}

/// What settles the insides of opaque meshes, and paints their edges.
struct Rastering {
    /// Each draw has the backs of its meshes or not.
    draws: Vec<(Draw, Vec<Group>)>,
    is_plain: bool,
    offsets: Offsets,
    triangles: u32,
    contours: wgpu::ComputePipeline,
    crossings: Option<wgpu::ComputePipeline>,
    edges: Draw,
}

pub struct SolidsSteps {
    rastering: Option<Rastering>,
    /// It paints all pixels but those of the marked blocks.
    pub inside: Draw,
}

impl SolidsSteps {
    pub(super) fn new(Staged { scene, features }: Staged, placed: Placed, planner: &mut Planner) -> Planned<Self> {
        let own = planner.uniform(scene);
        if features & CONTACT != 0 {
            let steps = ContactSteps::new(&scene.contact, own, features, planner);
            planner.preludes.push(Prelude::Contact(steps));
        }
        let needs_facets = features & (SHADOWS | TRACING | MAPS | RICH | VERTEX_COLORS) != 0 || placed.has_followed;
        let features = features | flags_if([(FACETS, needs_facets), (RASTERISED, placed.has_rasterised)]);
        let joining = if features & GLASS == 0 { Joining::Over } else { Joining::Replace };
        let pixels = |more: u32| {
            Call::new(&PIXELS, Entries::corners("paint", joining), placed.cover.clone()).with(features | more)
        };
        let inside = planner.draw_at(pixels(flags_if([(FOLLOWED, placed.has_followed)])), own)?;
        if !placed.has_rasterised {
            return Ok(Self { rastering: None, inside });
        }

        let few = features & (SEVERAL_ITEMS | HULLS | FACETS);
        let mut draws = Vec::new();
        for (groups, culls) in placed.groups.iter().zip([false, true]) {
            // A card gets both pipelines at once, so that a mesh which comes into view later finds its own.
            if !groups.is_empty() || !planner.store.card.is_software {
                let call =
                    Call::new(&RASTER, Entries::corners("paint", Joining::Raster { culls }), placed.cover.clone());
                draws.push((planner.draw_at(call.with(few), own)?, groups.clone()));
            }
        }
        let mut kernel = |entry| planner.store.pipelines.kernel(&MARKS, few, entry, |all| all.marking.clone());
        let rastering = Rastering {
            draws,
            is_plain: features & FACETS == 0,
            triangles: scene.rasterised_triangles,
            contours: kernel("contours"),
            crossings: placed.may_cross.then(|| kernel("crossings")),
            offsets: [planner.uniform(placed.cover.head(few)), own],
            edges: planner.draw_at(pixels(FOLLOWED | AT_EDGES), own)?,
        };
        Ok(Self { rastering: Some(rastering), inside })
    }

    pub fn execute(&self, executor: &mut Executor, level: usize) {
        let target = Picture::Strip(level);
        if !executor.start_draw(&self.inside, target) {
            return;
        }
        let meter = executor.buffer(Memory::Meter);
        meter::restart(executor.encoder(), &meter);
        let mut reads = Reads::NOTHING;
        if let Some(rastering) = &self.rastering {
            rastering.mark(executor);
            reads = Reads { centres: Picture::Centres, has_marks: true, ..reads };
        }
        let veils = Executor::veils_of(&self.inside, level);
        executor.bound(&self.inside, target, reads, veils).draw(0..self.inside.vertices, 0..1);
        if let Some(rastering) = &self.rastering {
            let marks = executor.buffer(Memory::Marks);
            executor.bound(&rastering.edges, target, reads, veils).draw_indirect(&marks, 0);
        }
        executor.submit();
    }
}

impl Executor<'_> {
    /// The resources of the kernels of solids.
    pub(super) fn marking_group(&mut self, centres: Picture, marks: Memory) -> wgpu::BindGroup {
        let centres = self.view(centres);
        let marks = self.buffer(marks);
        let resources = [
            (3, BindingResource::TextureView(&centres)),
            (4, marks.as_entire_binding()),
            (5, self.cells.as_entire_binding()),
        ];
        self.group(&self.store.pipelines.marking, &resources)
    }
}

impl Rastering {
    /// Marks the contours, rasterises the meshes, and marks where they cross. The contours come first, since that
    /// kernel also finds out whether the triangles would take too long to fill.
    fn mark(&self, executor: &mut Executor) {
        let strip = UVec2::new(executor.strips.frame.x, executor.rows().len() as u32);
        let blocks = blocks(strip);
        let marks = executor.buffer(Memory::Marks);
        executor.encoder().clear_buffer(&marks, 0, Some(4 * cleared_words(strip, self.is_plain)));
        let group = executor.marking_group(Picture::Centres, Memory::Marks);
        let threads = self.triangles.div_ceil(MOST_SIFTED).max(self.triangles.min(FEW_THREADS));
        let groups = threads.div_ceil(THREADS).max(1);
        executor.dispatch(
            &self.contours,
            self.offsets,
            &group,
            [groups.min(MOST_GROUPS), groups.div_ceil(MOST_GROUPS), 1],
        );

        executor.clear(Picture::Centres, Vec4::ZERO);
        let shapes = &executor.store.shapes.buffer;
        for (draw, groups) in &self.draws {
            let pass =
                executor.bound(draw, Picture::Centres, Reads { has_marks: true, ..Reads::NOTHING }, Memory::Unwritten);
            pass.set_index_buffer(shapes.slice(..), wgpu::IndexFormat::Uint32);
            for Group { items, triangles, numbers } in groups.iter().cloned() {
                match self.is_plain {
                    true => pass.draw_indexed(numbers..numbers + 3 * triangles, 0, items),
                    false => pass.draw(0..3 * triangles, items),
                }
            }
        }
        if let Some(crossings) = &self.crossings {
            executor.dispatch(crossings, self.offsets, &group, [blocks.x.div_ceil(8), blocks.y.div_ceil(8), 1]);
        }
    }
}
