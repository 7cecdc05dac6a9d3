//! Blurs a panorama as a rough mirror does.

use std::f32::consts::{PI, TAU};

use glam::Vec3;

use super::radiance::{Radiance, light_at, place};
use crate::Texels;
use crate::lanes::{Each, LANES, Lanes, Lanes3, fraction};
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
        let height = width / 2;
        let mut packed = Vec::with_capacity(width * height);
        for row in 0..height {
            // The lobe turns with the longitude, so one row's texels share their taps, but for a shift sideways.
            let (sin, cos) = libm::sincosf((row as f32 + 0.5) / height as f32 * PI);
            let axis = Vec3::new(sin, cos, 0.0);
            let [east, north, axis] = [Vec3::NEG_Z, axis.cross(Vec3::NEG_Z), axis].each(Lanes3::from);
            let mut lights = vec![Lanes3::default(); width];
            for Taps { directions, weights, level } in &lobe {
                let [u, v] = place(east * directions.x + north * directions.y + axis * directions.z);
                for (column, light) in lights.iter_mut().enumerate() {
                    let shift = (column as f32 + 0.5) / width as f32 + 0.5;
                    *light = *light + light_at(&self.levels[*level], [fraction(u + shift), v]) * *weights;
                }
            }
            let mean = |light: &Lanes3| Vec3::new(sum(light.x), sum(light.y), sum(light.z)) / total;
            packed.extend(lights.iter().map(mean).map(Radiance::pack));
        }
        Radiance(Texels { width, height, packed })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_blur_weakens_an_even_slope_of_light_alike_in_every_direction() {
        let slope = Vec3::new(0.48, 0.6, -0.64);
        let (pyramid, _) = Pyramid::new(&Radiance::from_fn(256, |direction| Vec3::splat(1.0 + direction.dot(slope))));
        // At full roughness the lobe is the cosine's, whose mean cosine is two thirds.
        for (rough, kept) in [(0.1, 1.0), (1.0, 2.0 / 3.0)] {
            pyramid.blurred(rough).each_texel(|_, direction, light, _| {
                let expected = 1.0 + kept * direction.dot(slope);
                assert!((light.x - expected).abs() < 0.05, "{light} for {expected} towards {direction}");
            });
        }
    }
}
