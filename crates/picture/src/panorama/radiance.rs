//! Equirectangular pictures of any brightness, at 32 bits a texel.
//!
//! The middle of the picture lies along +x and its top along +y, as in Blender and three.js.

use std::f32::consts::{PI, TAU};

use bytemuck::cast;
use glam::Vec3;
use wide::i32x4;

use crate::lanes::{Each, Lanes, Lanes3, ONE, atan2, fraction, saturate};
use crate::texture::Level;
use crate::{Texels, Wrap};

/// A texel has this many bits for each channel, and the last five for an exponent that they share.
pub const MANTISSA_BITS: i32 = 9;
pub const MOST_MANTISSA: i32 = (1 << MANTISSA_BITS) - 1;
/// With the least exponent, a mantissa counts in 2 to the power of minus this.
pub const BIAS: i32 = 20;
const BRIGHTEST: f32 = 1e6;
const SIGNATURE: &[u8] = b"\x89light\0\0";

/// The light from every direction.
#[derive(Clone)]
pub struct Radiance(pub Texels);

fn power_of_two(exponent: i32) -> f32 {
    f32::from_bits(((exponent + 127) << 23) as u32)
}

impl Radiance {
    /// What is negative or no number becomes black.
    pub fn pack(light: Vec3) -> u32 {
        let light = light.map(|part| if part > 0.0 { part.min(BRIGHTEST) } else { 0.0 });
        let magnitude = ((light.max_element() * 1.001).to_bits() >> 23) as i32 - 126;
        let exponent = (magnitude - MANTISSA_BITS + BIAS).clamp(0, 31);
        let [red, green, blue] = (light * power_of_two(BIAS - exponent) + 0.5).as_uvec3().to_array();
        red | green << MANTISSA_BITS | blue << (2 * MANTISSA_BITS) | (exponent as u32) << (3 * MANTISSA_BITS)
    }

    pub fn unpack(texel: u32) -> Vec3 {
        let mantissas = [0, 1, 2].each(|channel| (texel >> (channel * MANTISSA_BITS) & MOST_MANTISSA as u32) as f32);
        Vec3::from(mantissas) * power_of_two((texel >> (3 * MANTISSA_BITS)) as i32 - BIAS)
    }

    /// As bytes, in which it goes from a reader to a render worker: a signature, its width and its texels.
    pub fn encode(&self) -> Vec<u8> {
        [SIGNATURE, &(self.0.width as u32).to_le_bytes(), bytemuck::cast_slice(&self.0.packed)].concat()
    }

    /// Every image is asked whether it is one, so this must not wait for the part of the core that is fetched later.
    #[inline(always)]
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let (width, texels) = bytes.strip_prefix(SIGNATURE)?.split_first_chunk()?;
        let width = u32::from_le_bytes(*width) as usize;
        let height = (texels.len() / 4).checked_div(width).filter(|height| *height > 0)?;
        Some(Self(Texels { width, height, packed: bytemuck::pod_collect_to_vec(&texels[..width * height * 4]) }))
    }

    /// The direction of each column on the horizon, and the sine and cosine of each row's angle from the top.
    fn bearings(width: usize, height: usize) -> (Vec<Vec3>, Vec<(f32, f32)>) {
        let column = |x: usize| {
            let (sin, cos) = libm::sincosf(((x as f32 + 0.5) / width as f32 - 0.5) * TAU);
            Vec3::new(cos, 0.0, sin)
        };
        let row = |y: usize| libm::sincosf((y as f32 + 0.5) / height as f32 * PI);
        ((0..width).map(column).collect(), (0..height).map(row).collect())
    }

    /// A picture twice as wide as it is high, from the light of each direction.
    pub fn from_fn(width: usize, mut light: impl FnMut(Vec3) -> Vec3) -> Self {
        let height = width / 2;
        let (columns, rows) = Self::bearings(width, height);
        let mut packed = Vec::with_capacity(width * height);
        for (sin, cos) in rows {
            packed.extend(columns.iter().map(|column| Self::pack(light((*column * sin).with_y(cos)))));
        }
        Self(Texels { width, height, packed })
    }

    /// Calls `visit` with each texel's index, direction, light and share of the whole sphere.
    pub(super) fn each_texel(&self, mut visit: impl FnMut(usize, Vec3, Vec3, f32)) {
        let Texels { width, height, packed } = &self.0;
        let (columns, rows) = Self::bearings(*width, *height);
        let whole = rows.iter().map(|row| row.0).sum::<f32>() * *width as f32;
        for (y, (sin, cos)) in rows.into_iter().enumerate() {
            for (column, index) in columns.iter().zip(y * width..) {
                visit(index, (*column * sin).with_y(cos), Self::unpack(packed[index]), sin / whole);
            }
        }
    }

    /// The picture at another size. Each texel is the mean of those that it covers.
    pub fn resized(&self, width: usize, height: usize) -> Self {
        let own = &self.0;
        // Each old texel under a new one, with the share that it has of it.
        let spans = |from: usize, to: usize| -> Vec<Vec<(usize, f32)>> {
            let span = |at: usize| {
                let start = at * from;
                let end = start + from;
                let share = |old: usize| (old, (end.min((old + 1) * to) - start.max(old * to)) as f32 / from as f32);
                (start / to..end.div_ceil(to)).map(share).collect()
            };
            (0..to).map(span).collect()
        };
        let columns = spans(own.width, width);
        let mut packed = Vec::with_capacity(width * height);
        for rows in spans(own.height, height) {
            for column in &columns {
                let mut sum = Vec3::ZERO;
                for &(y, down) in &rows {
                    for &(x, across) in column {
                        sum += Self::unpack(own.packed[y * own.width + x]) * (across * down);
                    }
                }
                packed.push(Self::pack(sum));
            }
        }
        Self(Texels { width, height, packed })
    }

    pub(super) fn level(&self) -> Level {
        Level::new(&self.0, Wrap::Globe)
    }
}

/// Where a direction of any length lies on the picture.
#[inline(always)]
pub(super) fn place(direction: Lanes3) -> [Lanes; 2] {
    let Lanes3 { x, y, z } = direction;
    [atan2(z, x) * (1.0 / TAU) + 0.5, atan2((x * x + z * z).sqrt(), y) * (1.0 / PI)].each(saturate)
}

/// The light at a place, between the four texels around it.
#[inline(always)]
pub(super) fn light_at(level: &Level, [u, v]: [Lanes; 2]) -> Lanes3 {
    let (corners, weights) = level.around(u, v);
    let weights = [0, 1, 2, 3].each(|at: usize| {
        let exponent = (corners[at] >> (3 * MANTISSA_BITS)) & i32x4::splat(31);
        weights[at] * cast::<_, Lanes>((exponent + i32x4::splat(127 - BIAS)) << 23)
    });
    let channel = |shift: i32| {
        let weighted = |at: usize| (corners[at] >> shift & i32x4::splat(MOST_MANTISSA)).round_float() * weights[at];
        (weighted(0) + weighted(1)) + (weighted(2) + weighted(3))
    };
    Lanes3 { x: channel(0), y: channel(MANTISSA_BITS), z: channel(2 * MANTISSA_BITS) }
}

/// The same through a cubic B-spline, which hides the texels however much they are enlarged.
pub(super) fn smooth_light_at(level: &Level, place: [Lanes; 2]) -> Lanes3 {
    // Two bilinear lookups along each axis stand for the spline's four texels.
    let [columns, rows] = [0, 1].each(|axis| {
        let size = level.size()[axis];
        let after = fraction(place[axis] * size - 0.5);
        let before = ONE - after;
        let first = before * before * before * (1.0 / 6.0);
        let last = after * after * after * (1.0 / 6.0);
        let near = first + 2.0 / 3.0 - after * after * (ONE - after * 0.5);
        let far = ONE - near;
        let at = |texels: Lanes| place[axis] + (texels - after) / size;
        [(at(-first / near), near), (at(ONE + last / far), far)]
    });
    let mut sum = Lanes3::default();
    for (u, across) in columns {
        for (v, down) in rows {
            sum = sum + light_at(level, [fraction(u), saturate(v)]) * (across * down);
        }
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_texel_keeps_light_of_any_strength_to_a_part_in_500() {
        for strength in (0..400).map(|step| 1e-3 * 1.05f32.powi(step)) {
            let light = Vec3::new(1.0, 0.5, 0.1) * strength;
            assert!(Radiance::unpack(Radiance::pack(light)).abs_diff_eq(light, strength / 500.0), "{light}");
        }
        assert_eq!(Radiance::unpack(Radiance::pack(Vec3::new(f32::NAN, -1.0, 2.0))), Vec3::Z * 2.0);
    }
}
