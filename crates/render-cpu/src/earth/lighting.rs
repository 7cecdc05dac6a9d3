//! All that changes slowly across the Earth's disc: where a pixel lies on the maps, and what light there is there.

use std::f32::consts::{PI, TAU};

use bytemuck::{Pod, Zeroable, cast_mut, cast_ref};
use flyby_passes::Living;
use flyby_picture::lanes::{Each, Lanes, Lanes3, ONE, ZERO, decay, mix, saturate, smoothstep, splat};
use glam::Vec3;

use super::air::{Air, EXTINCTION};
use super::surface::MAP_HEIGHT;
use crate::grain;
use crate::rays::Ray;
use crate::shadow::Sunlight;
use crate::sphere::Hit;

/// The Earth is a dark planet, and a photograph of it is exposed by this much more than one of white paper.
pub const EXPOSURE: f32 = 1.25;
/// The share of the air's light that is kept over the middle of the disc, where all of it would wash the land out.
pub const CLEARING: f32 = 0.26;
/// The light from the sky by day, and from the stars and the Moon by night.
const SKYLIGHT: Vec3 = Vec3::new(0.035, 0.05, 0.1);
pub const NIGHTLIGHT: Vec3 = Vec3::new(0.002, 0.0042, 0.011);
/// The mean square slope of the waves, as Cox and Munk found it in a breeze.
pub const WAVES: f32 = 0.022;
/// The height of the clouds in radii.
pub const CLOUD_HEIGHT: f32 = 4.5 / 6378.0;
/// Interpolating over n pixels needs this many times n² of them in the distance over which the maps' lines bend.
const LEAST_CURVE: f32 = 0.45;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Conditions {
    pub uv: [Lanes; 2],
    /// The place down the grain.
    pub mercator: Lanes,
    /// The sine of the Sun's height.
    pub sun_up: Lanes,
    /// Sunlight as it comes back through the air, and the air's own light.
    pub sunlight: Lanes3,
    pub air: Lanes3,
    /// The shares of sunlight that the sea mirrors and that a cloud returns.
    pub glint: Lanes,
    pub tops: Lanes,
    /// A sample's width in radii. From here on, the fields change too slowly to need interpolating.
    pub footprint: Lanes,
    /// How far across the map a cloud lies that shadows this point.
    pub toward_cloud: [Lanes; 2],
    /// The level parts of the direction to the Sun.
    pub sun_east: Lanes,
    pub sun_south: Lanes,
    /// One over the radius of the parallel.
    pub stretch: Lanes,
    /// The light from all the sky.
    pub ambient: Lanes3,
    /// The share of city light that shows.
    pub darkness: Lanes,
}

const INTERPOLATED: usize = std::mem::offset_of!(Conditions, footprint) / size_of::<Lanes>();

type Fields<T> = [T; size_of::<Conditions>() / size_of::<Lanes>()];

impl Conditions {
    /// Makes them those that lie some shares of the way from one lane of a set to one of another.
    #[inline(always)]
    pub fn blend(&mut self, (from, first): (&Self, usize), (to, last): (&Self, usize), shares: Lanes) {
        let [from, to] = [from, to].each(cast_ref::<_, Fields<[f32; 4]>>);
        let fields = cast_mut::<_, Fields<Lanes>>(self);
        // One loop with a test in it would not be unrolled.
        for index in 0..INTERPOLATED {
            fields[index] = mix(splat(from[index][first & 3]), splat(to[index][last & 3]), shares);
        }
        for index in INTERPOLATED..fields.len() {
            fields[index] = splat(from[index][first & 3]);
        }
    }
}

pub struct Lighting {
    pub sun: Sunlight,
    pub air: Option<Air>,
    pub toward: Lanes3,
    pub extinction: Lanes3,
    pub skylight: Lanes3,
    pub glint: f32,
    pub light: f32,
    least_curve: f32,
}

impl Lighting {
    /// The conditions will be interpolated over `spacing` pixels.
    pub fn new(living: &Living, sun: Sunlight, air: Option<Air>, spacing: usize) -> Self {
        Self {
            least_curve: LEAST_CURVE * (spacing * spacing) as f32,
            toward: sun.toward.normalize_or_zero().into(),
            extinction: (EXTINCTION * living.air.min(10.0)).into(),
            skylight: (SKYLIGHT * living.air.min(1.0)).into(),
            glint: living.glint,
            light: living.light,
            sun,
            air,
        }
    }

    /// The share of sunlight that the waves mirror towards the eye.
    #[inline(always)]
    fn glint(&self, hit: &Hit, sight: Lanes3, facing: Lanes) -> Lanes {
        let half = (self.toward - sight).unit();
        let level = half.dot(hit.point).fast_max(splat(0.1));
        let slope = (ONE / (level * level) - ONE).fast_max(ZERO) * (1.0 / WAVES);
        let grazing = saturate(ONE - half.dot(self.toward));
        let fresnel = (grazing * grazing) * (grazing * grazing) * grazing * 0.98 + 0.024;
        // Calm water among the rough gives it a core.
        (decay(slope) * 0.55 + decay(slope * 5.0) * 0.5) * fresnel / ((facing + 0.15) * (4.0 * WAVES)) * self.glint
    }

    /// Works out the conditions where rays meet the globe. Gives a mask of those around which they can be interpolated.
    #[inline(never)]
    pub fn fill(&self, conditions: &mut Conditions, ray: &Ray, hit: &Hit) -> Lanes {
        let per_length = ONE / ray.direction.length();
        let sight = ray.direction * per_length;
        let facing = saturate(-hit.point.dot(sight));
        let Lanes3 { x, y, z } = hit.point;
        let circle = hit.circle();
        let stretch = ONE / circle.fast_max(splat(1e-3));
        let up = hit.point.dot(self.toward);
        let sun_east = (z * self.toward.x - x * self.toward.z) * stretch;
        let sun_south = (y * up - self.toward.y) * stretch;
        let day = up.fast_max(ZERO);
        // From afar the clouds are lifted by a pixel, so that their shadows still show.
        let reach = (hit.footprint * 1.2).fast_max(splat(CLOUD_HEIGHT)) / (day + 0.2);

        let sunlight = self.sun.color * (self.sun.reaching(hit.point, hit.footprint) * EXPOSURE);
        let slant = ONE / (facing + 0.04) - 0.96;
        let through = (self.extinction * (slant * 0.5 + ONE / (day * 0.95 + 0.055) - 0.99).fast_max(ZERO)).map(decay);
        let moment = ray.moment.length();
        let clearing = mix(ONE, splat(CLEARING), facing.sqrt().sqrt() * saturate(facing * 5.0));
        let air = self.air.as_ref().map(|air| air.over_ground(ray, moment, moment * per_length, facing));
        // A cloud is in sunlight a little longer than the ground.
        let height = (up + 0.05).fast_max(ZERO);
        *conditions = Conditions {
            uv: hit.uv(circle),
            footprint: hit.footprint,
            toward_cloud: [sun_east * reach * stretch * (1.0 / TAU), sun_south * reach * (1.0 / PI)],
            sun_east,
            sun_south,
            sun_up: up,
            stretch,
            mercator: grain::mercator(hit, MAP_HEIGHT),
            sunlight: sunlight * through,
            ambient: Lanes3::from(NIGHTLIGHT) + self.skylight * sunlight * smoothstep(up * 2.6 + 0.3),
            air: air.unwrap_or_default() * sunlight * clearing,
            glint: self.glint(hit, sight, facing) * saturate(up * 12.0),
            tops: height / (height * 0.55 + 0.48),
            darkness: saturate(0.1 - up * 10.0) * self.light / (ONE + slant * 0.12),
        };
        let curve = (facing * facing.sqrt()).fast_min(circle).fast_min(splat(0.15));
        (hit.footprint * self.least_curve).simd_lt(curve) & facing.simd_gt(splat(0.12)) & hit.cover.simd_ge(ONE)
    }
}
