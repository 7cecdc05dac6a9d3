//! Parts of a tile, each with the casters that may keep a sun from it. Most of a lit surface has none, and sends no rays.

use flyby_mesh::Bounds;
use flyby_picture::lanes::{Each, Lanes, Lanes3, extremes, splat};
use glam::Vec3;

use super::PreparedSolids;
use super::fragment::Batch;
use super::shadow::LONGEST_STEP;
use super::stencil::COLUMNS;
use super::sun::{Candidates, Exposure, SunShadow};
use super::triangle::lift;
use super::view::CameraSpace;

const WIDTH: usize = 16;
/// The last region holds the batches that lie in several of the others.
const REGIONS: usize = COLUMNS / WIDTH + 1;

#[derive(Default)]
pub(super) struct Regions {
    /// For each lamp, the casters over each region.
    pub candidates: Vec<[Candidates; REGIONS]>,
    /// What holds for all the lamps together.
    exposures: [Exposure; REGIONS],
}

#[inline(always)]
pub(super) fn region_of(batch: &Batch) -> usize {
    let [a, b, c, d] = batch.pixels.each(|pixel| usize::from(pixel) % COLUMNS / WIDTH);
    if batch.is_quad || (a == b) & (a == c) & (a == d) { a } else { REGIONS - 1 }
}

/// A box in a sun's space around all the points from which rays may start, between these columns, rows and nearnesses.
fn bounds_for(sun: &SunShadow, view: &CameraSpace, [x, y, nearness]: [[f32; 2]; 3]) -> Bounds {
    let columns = Lanes::from_array([x[0], x[1], x[0], x[1]]);
    let rows = Lanes::from_array([y[0], y[0], y[1], y[1]]);
    let [(far, _, width), (near, ..)] = nearness.each(|own| view.unproject(columns, rows, splat(own)));
    let margin = Lanes3::even(width * (2.0 * LONGEST_STEP) + far.length() * 1e-5);
    let [far, near] = [far, near].each(|point| sun.to_sun.point(point));
    let end = |all: Lanes3, end: usize| Vec3::from_array([all.x, all.y, all.z].each(|part| extremes(part)[end]));
    Bounds {
        min: end(far.zip(near, Lanes::fast_min) - margin, 0),
        max: end(far.zip(near, Lanes::fast_max) + margin, 1),
    }
}

impl Regions {
    #[inline(never)]
    pub fn find(&mut self, scene: &PreparedSolids, batches: &[Batch]) {
        let mut ranges = [[[splat(f32::INFINITY), splat(f32::NEG_INFINITY)]; 3]; REGIONS];
        for run in batches.chunk_by(|a, b| a.item == b.item) {
            let per_lift = 1.0 / lift(scene.items[run[0].item as usize].rank);
            for batch in run {
                let own = [batch.places[0], batch.places[1], batch.nearness * per_lift];
                for ([least, most], own) in ranges[region_of(batch)].iter_mut().zip(own) {
                    *least = least.fast_min(own);
                    *most = most.fast_max(own);
                }
            }
        }
        self.candidates.resize_with(scene.lamps.len(), Default::default);
        for (region, range) in ranges.into_iter().enumerate() {
            let range = range.each(|[least, most]| [extremes(least)[0], extremes(most)[1]]);
            if range[0][0] > range[0][1] {
                continue;
            }
            let mut exposure = Exposure::Lit;
            for (lamp, candidates) in scene.lamps.iter().zip(&mut self.candidates).filter(|(lamp, _)| lamp.shadow > 0.0)
            {
                exposure = exposure.and(lamp.sun.as_ref().map_or(Exposure::Unknown, |sun| {
                    sun.find(&scene.items, bounds_for(sun, &scene.view, range), &mut candidates[region])
                }));
            }
            self.exposures[region] = exposure;
        }
    }

    /// Whether every lamp reaches a batch.
    #[inline(always)]
    pub fn is_lit(&self, batch: &Batch, is_front: Lanes) -> bool {
        match self.exposures[region_of(batch)] {
            Exposure::Lit => true,
            Exposure::LitOnFront(item) => item == batch.item && is_front.all(),
            Exposure::Unknown => false,
        }
    }
}
