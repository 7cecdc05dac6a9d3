//! Follows light backwards from a tile's fragments, in a frame of many samples: off mirrors, through glass, and for one
//! bounce off whatever is matt.
//!
//! Rays go in rounds. Each round is sorted, so that the four rays of a packet run alike and four hits shade alike. A ray's
//! weight is its surface's whole albedo and never a random estimate of that, so an even light gives no grain.

mod aim;
mod branching;
mod hits;

pub(super) use branching::leaving;
pub use branching::{BLURRED, MATT, SCATTERED_WIDTH};
use bytemuck::cast;
use flyby_mesh::RayPacket;
use flyby_picture::lanes::{Each, LANES, Lanes, Lanes3, ZERO, splat};
use glam::Vec3;
pub use hits::FLOOR_SHADE;
pub(super) use hits::sky_lost;

use super::PreparedSolids;
use super::item::SceneItem;
use super::light::Spread;
use super::look::Appearance;
use super::nearest::{NOTHING, Targets};
use super::reflectance::Reflectance;
use super::surface::Spot;
use crate::Sample;

pub const MOST_ROUNDS: usize = 16;
/// A ray that carries less than this, after the first round, is taken to meet nothing more.
pub const FAINT: f32 = 0.01;
pub const SPREADS: usize = 6;

/// Where the rays of one sample aim: those from the first surface, and those from all later ones.
pub fn spreads(sample: Sample) -> [Spread; SPREADS] {
    std::array::from_fn(|at| Spread::new(sample, 64 + 3 * at as u32))
}

/// What rays need, for one sample of a frame.
pub(super) struct Tracing {
    targets: Targets,
    spreads: [Spread; SPREADS],
    /// Whether light bounces off matt surfaces. It does unless shadows are off.
    bounces: bool,
}

impl Tracing {
    pub fn new(targets: Targets, sample: Sample, bounces: bool) -> Self {
        Self { targets, spreads: spreads(sample), bounces }
    }
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum RayKind {
    /// It has only been through glass. If it meets nothing, what lies behind the solids shows.
    Seen,
    Mirrored,
    /// It is from a rough mirror.
    Blurred,
    /// It is from a matt surface.
    Scattered,
}

/// It fits in 64 bytes. In WebAssembly, a larger one would be copied by a slow call.
#[derive(Clone, Copy)]
pub(super) struct Ray {
    origin: Vec3,
    direction: Vec3,
    /// The share of the light along it that reaches the eye.
    weight: Vec3,
    /// The optical depth of one unit of the glass that it is in, if `is_inside`.
    absorption: Vec3,
    is_inside: bool,
    /// The width of its pixel where it starts.
    width: f32,
    /// It sees the sky as a mirror of this roughness does.
    blur: f32,
    /// Its place among the results.
    result: u32,
    choice: u8,
    kind: RayKind,
}

impl Ray {
    /// One from the eye. `choice` is its pixel's place in each spread.
    pub fn from_eye(result: usize, choice: u8) -> Self {
        Self {
            origin: Vec3::ZERO,
            direction: Vec3::ZERO,
            weight: Vec3::ONE,
            absorption: Vec3::ZERO,
            is_inside: false,
            width: 0.0,
            blur: 0.0,
            result: result as u32,
            choice,
            kind: RayKind::Seen,
        }
    }
}

#[derive(Clone, Copy)]
struct Hit {
    ray: Ray,
    distance: f32,
    item: u32,
    face: [u32; 2],
}

/// What the rays of one fragment have found.
#[derive(Clone, Copy, Default)]
pub(super) struct Found {
    pub light: Vec3,
    /// The share that shows of what lies behind the solids.
    pub behind: Vec3,
}

/// Up to four rays, where they have met one item.
pub(super) struct Meeting<'a> {
    pub rays: &'a [Ray],
    pub item: &'a SceneItem,
    pub spot: &'a Spot,
    pub look: &'a Appearance,
    pub surface: &'a Reflectance,
}

#[derive(Default)]
pub(super) struct Tracer {
    pub results: Vec<Found>,
    rays: Vec<Ray>,
    hits: Vec<Hit>,
    round: usize,
}

/// Four values of up to four things. The last stands in for those that are missing.
#[inline(always)]
fn lanes<T, U>(things: &[T], value: impl Fn(&T) -> U) -> [U; LANES] {
    [0, 1, 2, 3].each(|lane: usize| value(&things[lane.min(things.len() - 1)]))
}

#[inline(always)]
fn mask<T>(things: &[T], holds: impl Fn(&T) -> bool) -> Lanes {
    cast(lanes(things, |thing| -i32::from(holds(thing))))
}

impl Spot {
    /// Where rays start that must clear the facets of a curved surface.
    #[inline(always)]
    fn above_bulge(&self) -> Lanes3 {
        self.point + self.face * (self.clearance + self.bulge.dot(self.face).fast_max(ZERO))
    }
}

impl Tracer {
    pub fn clear(&mut self) {
        self.results.clear();
        self.round = 0;
    }

    fn add_light(&mut self, rays: &[Ray], light: Lanes3) {
        for (ray, light) in rays.iter().zip(light.vectors()) {
            self.results[ray.result as usize].light += ray.weight * light;
        }
    }

    /// Follows every ray to its end.
    pub fn run(&mut self, scene: &PreparedSolids, tracing: &Tracing) {
        while !self.rays.is_empty() {
            self.round += 1;
            let mut rays = std::mem::take(&mut self.rays);
            let is_faint =
                |ray: &mut Ray| self.round > MOST_ROUNDS || self.round > 1 && ray.weight.max_element() < FAINT;
            let mut missed: Vec<Ray> = rays.extract_if(.., is_faint).collect();
            rays.sort_by_key(|ray| {
                if ray.kind < RayKind::Blurred { 0 } else { (ray.kind as u16) << 8 | u16::from(ray.choice) }
            });
            let mut hits = std::mem::take(&mut self.hits);
            for four in rays.chunks(LANES) {
                let origin = Lanes3::of_vectors(lanes(four, |ray| ray.origin));
                let direction = Lanes3::of_vectors(lanes(four, |ray| ray.direction));
                let probe = RayPacket { origin, direction, length: splat(1e30) };
                let found =
                    tracing.targets.first(&scene.items, probe, mask(four, |ray| ray.kind == RayKind::Scattered));
                for (lane, &ray) in four.iter().enumerate() {
                    let distance = found.distances.to_array()[lane];
                    match found.items[lane] {
                        NOTHING => missed.push(ray),
                        item => hits.push(Hit { ray, distance, item, face: found.faces[lane] }),
                    }
                }
            }
            self.escape(scene, &missed);

            let group = |hit: &Hit| 2 * hit.item + u32::from(hit.ray.kind >= RayKind::Blurred);
            hits.sort_by_key(group);
            for four in hits.chunk_by(|a, b| group(a) == group(b)).flat_map(|run| run.chunks(LANES)) {
                self.shade(scene, tracing, four);
            }
            hits.clear();
            self.hits = hits;
        }
    }

    /// Gives rays that have met nothing the light of the sky.
    fn escape(&mut self, scene: &PreparedSolids, rays: &[Ray]) {
        let sees_behind = |ray: &Ray| ray.kind == RayKind::Seen && !scene.shows_sky;
        let group = |ray: &Ray| (sees_behind(ray), ray.kind == RayKind::Scattered);
        for four in rays.chunk_by(|a, b| group(a) == group(b)).flat_map(|run| run.chunks(LANES)) {
            let direction = Lanes3::of_vectors(lanes(four, |ray| ray.direction));
            match group(&four[0]) {
                (true, _) => four.iter().for_each(|ray| self.results[ray.result as usize].behind += ray.weight),
                (_, true) => self.add_light(four, scene.skies.smoothed(direction)),
                _ => self
                    .add_light(four, scene.skies.reflected(direction, Lanes::from_array(lanes(four, |ray| ray.blur)))),
            }
        }
    }
}
