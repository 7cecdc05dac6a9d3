//! Blurs a panorama as a rough mirror does.

use std::f32::consts::TAU;

use glam::Vec3;

use super::radiance::{Radiance, light_at, place};
use crate::lanes::{Each, LANES, Lanes, Lanes3};
use crate::texture::Level;

const GOLDEN: f32 = 0.618_034;
/// No blur is made from more texels across than this.
const WIDEST: usize = 512;
const SMALL: usize = 64;

/// A picture at each half of its size, so that a few lookups can stand for a wide lobe.
pub(super) struct Pyramid {
    width: usize,
    levels: Vec<Level>,
}

/// Four directions of a lobe about +z, with their weights and the level of the pyramid that is as coarse as their gaps.
struct Taps {
    directions: Lanes3,
    weights: Lanes,
    level: usize,
}

impl Pyramid {
    /// Also gives the picture at a size that is enough for its harmonics.
    pub fn new(picture: &Radiance) -> (Self, Radiance) {
        let width = picture.0.width.next_power_of_two().clamp(SMALL, WIDEST);
        let first = if [picture.0.width, picture.0.height] == [width, width / 2] {
            picture.clone()
        } else {
            picture.resized(width, width / 2)
        };
        let halved = |own: &Radiance| (own.0.width > 8).then(|| own.resized(own.0.width / 2, own.0.width / 4));
        let mut sizes: Vec<Radiance> = std::iter::successors(Some(first), halved).collect();
        let levels = sizes.iter().map(Radiance::level).collect();
        (Self { width, levels }, sizes.swap_remove((width / SMALL).ilog2() as usize))
    }

    pub fn bytes(&self) -> usize {
        self.levels.iter().map(Level::bytes).sum()
    }

    /// GGX's lobe for an eye that looks straight at the surface, after Karis.
    fn lobe(&self, rough: f32, count: usize) -> Vec<Taps> {
        let alpha_squared = (rough * rough) * (rough * rough);
        let tap = |index: usize| {
            let share = (index as f32 + 0.5) / count as f32;
            let cos_squared = (1.0 - share) / (1.0 + (alpha_squared - 1.0) * share);
            let (sin, cos) = libm::sincosf(index as f32 * GOLDEN * TAU);
            let outward = 2.0 * (cos_squared * (1.0 - cos_squared)).sqrt();
            let spread = cos_squared * (alpha_squared - 1.0) + 1.0;
            let solid_angle = 2.0 * TAU * spread * spread / (alpha_squared * count as f32);
            (Vec3::new(outward * cos, outward * sin, 2.0 * cos_squared - 1.0), solid_angle)
        };
        let four = |first: usize| {
            let taps = [0, 1, 2, 3].each(|lane: usize| tap(first + lane));
            let [x, y, z] = [0, 1, 2].each(|axis| Lanes::from_array(taps.each(|tap| tap.0[axis])));
            let texels = taps[2].1.sqrt() * self.width as f32 / TAU;
            let level = (libm::log2f(texels.max(1.0)).round() as usize).min(self.levels.len() - 1);
            Taps { directions: Lanes3 { x, y, z }, weights: z.fast_max(Lanes::ZERO), level }
        };
        let all = (0..count).step_by(LANES).map(four);
        all.filter(|taps| taps.weights.simd_gt(Lanes::ZERO).any()).collect()
    }

    /// What a mirror of this roughness shows in each direction.
    pub fn blurred(&self, rough: f32) -> Radiance {
        let width = ((14.0 / (rough * rough)) as usize).next_power_of_two().clamp(32, self.width / 2);
        let lobe = self.lobe(rough, (8 * self.width / width).max(16) * if self.width < WIDEST { 1 } else { 2 });
        let sum = |lanes: Lanes| lanes.to_array().iter().sum::<f32>();
        let total: f32 = lobe.iter().map(|taps| sum(taps.weights)).sum();
        Radiance::from_fn(width, |axis| {
            // These turn smoothly with the direction, so that neighbouring texels make the same errors.
            let east = Vec3::Y.cross(axis).normalize();
            let [east, north, axis] = [east, axis.cross(east), axis].each(Lanes3::from);
            let mut light = Lanes3::default();
            for Taps { directions, weights, level } in &lobe {
                let direction = east * directions.x + north * directions.y + axis * directions.z;
                light = light + light_at(&self.levels[*level], place(direction)) * *weights;
            }
            Vec3::new(sum(light.x), sum(light.y), sum(light.z)) / total
        })
    }
}
