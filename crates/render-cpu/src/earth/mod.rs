//! The Earth from space: land and sea, clouds and their shadows, city lights, and air, in one pass over its pixels.
//!
//! Only the maps are read at every pixel. The rest is interpolated along each row, wherever it is smooth enough.

pub mod air;
pub mod lighting;
pub mod surface;

use bytemuck::Zeroable;
use flyby_base::Result;
use flyby_passes::{Living, Planet, reach};
use flyby_picture::lanes::{INDEX, LANES, Lanes, Lanes3, ONE, ZERO, saturate, smoothstep, splat};
use flyby_picture::{Band, Quad, rolled_off};

use self::air::Air;
use self::lighting::{Conditions, EXPOSURE, Lighting};
use self::surface::{Pixels, Surface};
use super::footprint::Footprint;
use super::rays::{Ray, Rays};
use super::shadow::Sunlight;
use super::sphere::Sphere;
use crate::draw::{PreparedPass, Setup};

/// The lighting is worked out at every so many pixels of a row, and at half as many on a globe of this radius in pixels.
const SPACING: usize = 8;
const LARGE: f64 = 900.0;
/// The most quads between one set of four nodes and the next.
const RUN: usize = 2 * SPACING;

#[inline(never)]
pub(crate) fn prepare(planet: &Planet, living: &Living, setup: &Setup) -> Result<Option<Box<dyn PreparedPass>>> {
    let Some(rays) = Rays::new(planet.lens, planet.pose, setup.size) else { return Ok(None) };
    let sun = Sunlight::all(&planet.suns, planet.pose, &planet.shadows, setup)?.into_iter().next();
    let (Some(eye), Some(sun)) = (rays.eye.filter(|eye| eye.length() > 1.0), sun) else { return Ok(None) };
    let toward = sun.toward.normalize_or_zero();
    let pixel = (eye.length_squared() - 1.0).sqrt() / planet.lens.focal(setup.size.y);
    let air = (living.air > 0.0).then(|| Air::new(eye, toward, pixel as f32, living.air.min(10.0)));
    let top = 1.0 + air.as_ref().map_or(0.0, |air| f64::from(air.top));
    let Some(footprint) = Footprint::of_sphere(&rays, &planet.pose, top, planet.lens, setup.size) else {
        return Ok(None);
    };
    let is_sound = reach(&planet.pose).is_finite() && eye.length() < 1e12;
    let spacing = if pixel * LARGE < 1.0 { 2 * SPACING } else { SPACING };
    let earth = PreparedEarth {
        footprint,
        sphere: Sphere::new(rays),
        eye: eye.into(),
        surface: Surface::new(planet, living, setup)?,
        color: planet.color.into(),
        halo: living.halo,
        pixel: splat(pixel as f32),
        lighting: Lighting::new(living, sun, air, spacing),
        spacing,
    };
    Ok(is_sound.then(|| Box::new(earth) as _))
}

pub struct PreparedEarth {
    pub footprint: Footprint,
    pub sphere: Sphere,
    eye: Lanes3,
    pub surface: Surface,
    pub lighting: Lighting,
    pub color: Quad,
    pub halo: f32,
    /// The pixels between nodes, and so the quads in a run. It is a power of two.
    spacing: usize,
    /// A pixel's width at the limb, in radii.
    pub pixel: Lanes,
}

/// The conditions at four points of a row.
#[derive(Clone, Copy, Zeroable)]
struct Nodes {
    conditions: Conditions,
    /// Each has a bit for a point: whether it can be interpolated from, and whether it is in the open sea.
    smooth: u32,
    open_sea: u32,
}

/// The work on a run of a row: the pixels between one set of nodes and the next.
struct Run {
    row: usize,
    set: usize,
    nodes: [Nodes; 2],
    /// The quads that lie on the globe come first, and each has its place in the run and its cover.
    quads: [Pixels; RUN],
    places: [(usize, Lanes); RUN],
    colors: [Quad; RUN],
}

impl PreparedPass for PreparedEarth {
    fn paint(&self, band: &mut Band) {
        let mut run = Run {
            row: usize::MAX,
            set: 0,
            nodes: [Nodes::zeroed(); 2],
            quads: [Pixels::zeroed(); RUN],
            places: [(0, ZERO); RUN],
            colors: [Quad::CLEAR; RUN],
        };
        self.footprint.paint_in_depth(
            band,
            &self.sphere.rays,
            Ray::on_sphere,
            |_, _| false,
            |ray, column, row| {
                let set = (column / LANES) >> self.spacing.trailing_zeros();
                if (run.row, run.set) != (row, set) {
                    self.shade(&mut run, set, row);
                }
                let mut color = run.colors[(column / LANES) & (self.spacing - 1)];
                if color.alpha.simd_ge(ONE).all() {
                    return Some(color.tinted(self.color));
                }
                color = color + self.halo(*ray, ONE - color.alpha).unwrap_or(Quad::CLEAR);
                color.alpha.simd_gt(ZERO).any().then(|| color.tinted(self.color))
            },
        );
    }
}

impl PreparedEarth {
    fn find_nodes(&self, nodes: &mut Nodes, set: usize, row: usize) {
        let rays = &self.sphere.rays;
        let ray = rays.through(set * self.spacing * LANES, row).stepped(&rays.per_column, INDEX * self.spacing as f32);
        nodes.smooth = 0;
        if let Some(hit) = self.sphere.meet(&ray, 1.0) {
            nodes.smooth = self.lighting.fill(&mut nodes.conditions, &ray, &hit).to_bitmask();
            nodes.open_sea = self.surface.open_sea(&nodes.conditions).to_bitmask();
        }
    }

    /// Works out the globe's colours in a run.
    #[inline(never)]
    fn shade(&self, run: &mut Run, set: usize, row: usize) {
        // The two sets of nodes take turns, since each serves two runs.
        if (run.row, run.set + 1) != (row, set) {
            self.find_nodes(&mut run.nodes[set % 2], set, row);
        }
        self.find_nodes(&mut run.nodes[(set + 1) % 2], set + 1, row);
        (run.row, run.set) = (row, set);
        let [own, later] = [&run.nodes[set % 2], &run.nodes[(set + 1) % 2]];
        let mut count = 0;
        let per_pixel = 1.0 / self.spacing as f32;
        for index in 0..self.spacing {
            let node = ((index * LANES) >> self.spacing.trailing_zeros()) % LANES;
            let next = if node + 1 < LANES { &own.conditions } else { &later.conditions };
            let holds_at_both = |own: u32, later: u32| (own | later << LANES) >> node & 3 == 3;
            // The map's edge runs between two nodes whose longitudes are far apart.
            let step = next.uv[0].as_array()[(node + 1) % LANES] - own.conditions.uv[0].as_array()[node];
            let quad = &mut run.quads[count];
            let cover = if holds_at_both(own.smooth, later.smooth) && step.abs() < 0.5 {
                let shares = (INDEX + ((index * LANES) & (self.spacing - 1)) as u8 as f32) * per_pixel;
                quad.conditions.blend((&own.conditions, node), (next, node + 1), shares);
                quad.is_open_sea = holds_at_both(own.open_sea, later.open_sea);
                ONE
            } else {
                let rays = &self.sphere.rays;
                let ray = rays.through((set * self.spacing + index) * LANES, row).stepped(&rays.per_column, INDEX);
                run.colors[index] = Quad::CLEAR;
                let Some(hit) = self.sphere.meet(&ray, 1.0) else { continue };
                self.lighting.fill(&mut quad.conditions, &ray, &hit);
                quad.is_open_sea = false;
                hit.cover
            };
            run.places[count] = (index, cover);
            count += 1;
        }
        self.surface.read_maps(&mut run.quads[..count]);
        for (quad, (index, cover)) in run.quads[..count].iter().zip(&run.places) {
            run.colors[*index] = Quad { rgb: quad.light() * *cover, alpha: *cover };
        }
    }

    /// The air beyond the limb, in a share of each pixel.
    #[inline(never)]
    fn halo(&self, ray: Ray, share: Lanes) -> Option<Quad> {
        let Lighting { air, sun, .. } = &self.lighting;
        let air = air.as_ref()?;
        let moment = ray.moment.length();
        let miss = moment / ray.direction.length();
        let is_ahead = self.eye.dot(ray.direction).simd_lt(ZERO);
        // From within the air, rays that rise are left to the sky, and those just under them fade towards it.
        let distance = self.eye.length();
        let share = share * smoothstep((distance - miss) / (distance - ONE).fast_min(splat(air.top)) * 1.5);
        let share = (share * saturate((ONE + air.top - miss) * (8.0 / air.top)) * self.halo) & is_ahead;
        share.simd_gt(ZERO).any().then(|| {
            let halo = air.beyond_limb(&ray, moment, miss);
            let rgb = rolled_off(halo.rgb * sun.color * (sun.reaching(ray.on_sphere(), self.pixel) * EXPOSURE), ZERO);
            Quad { rgb, alpha: saturate(halo.alpha.fast_max(rgb.largest())) } * share
        })
    }
}
