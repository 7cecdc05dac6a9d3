//! Four pixels, and the sRGB curve between the two forms that they take.

use std::ops::{Add, Mul};

use bytemuck::{Pod, Zeroable, cast};
use glam::Vec4;
use wide::i32x4;

use super::lanes::{LANES, Lanes, Lanes3, ONE, ZERO, nearest, saturate, splat};

/// Four neighbouring pixels of a row, premultiplied by alpha. They are linear light, or sRGB levels where that is said.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Quad {
    pub rgb: Lanes3,
    pub alpha: Lanes,
}

impl Quad {
    pub const CLEAR: Self = Self { rgb: Lanes3 { x: ZERO, y: ZERO, z: ZERO }, alpha: ZERO };

    /// Paints `top` over these pixels.
    #[inline(always)]
    pub fn paint(&mut self, top: Quad) {
        *self = top + *self * (ONE - top.alpha);
    }

    /// These pixels at a share of their strength. Where that is none they are clear, even if they held NaN.
    #[inline(always)]
    pub fn covering(self, share: Lanes) -> Quad {
        let Quad { rgb, alpha } = self * share;
        let any = share.simd_gt(ZERO);
        Quad { rgb: Lanes3 { x: rgb.x & any, y: rgb.y & any, z: rgb.z & any }, alpha: alpha & any }
    }

    /// Multiplies channel by channel.
    #[inline(always)]
    pub fn tinted(self, tint: Quad) -> Quad {
        Quad { rgb: self.rgb * tint.rgb, alpha: self.alpha * tint.alpha }
    }

    #[inline(always)]
    pub fn pixels(self) -> [Lanes; LANES] {
        Lanes::transpose([self.rgb.x, self.rgb.y, self.rgb.z, self.alpha])
    }

    #[inline(always)]
    pub fn from_pixels(pixels: [Lanes; LANES]) -> Self {
        let [x, y, z, alpha] = Lanes::transpose(pixels);
        Self { rgb: Lanes3 { x, y, z }, alpha }
    }

    #[inline(always)]
    pub(crate) fn same_as(&self, other: &Quad) -> bool {
        let a = self.rgb;
        let b = other.rgb;
        (a.x.simd_eq(b.x) & a.y.simd_eq(b.y) & a.z.simd_eq(b.z) & self.alpha.simd_eq(other.alpha)).all()
    }

    /// Converts premultiplied light to premultiplied sRGB levels.
    #[inline(always)]
    pub fn to_levels(self) -> Quad {
        self.through(level_of_light)
    }

    /// Converts premultiplied sRGB levels to premultiplied light.
    #[inline(always)]
    pub fn to_light(self) -> Quad {
        self.through(light_of_level)
    }

    #[inline(always)]
    fn through(self, curve: impl Fn(Lanes) -> Lanes) -> Quad {
        let alpha = saturate(self.alpha);
        let straight = self.straight();
        Quad { rgb: Lanes3 { x: curve(straight.x), y: curve(straight.y), z: curve(straight.z) } * alpha, alpha }
    }

    /// The colours without their alpha. Clear pixels are black.
    #[inline(always)]
    pub fn straight(self) -> Lanes3 {
        if self.alpha.simd_ge(ONE).all() {
            return self.rgb;
        }
        self.rgb * (self.alpha.simd_gt(splat(1e-12)) & (ONE / self.alpha.fast_min(ONE)))
    }

    /// Gives pixels of light as 8-bit sRGB with straight alpha.
    #[inline(always)]
    pub(crate) fn encode_light(&self) -> [u8; 4 * LANES] {
        self.encode(level_of_light)
    }

    /// Gives pixels of sRGB levels in 8 bits with straight alpha.
    #[inline(always)]
    pub(crate) fn encode_levels(&self) -> [u8; 4 * LANES] {
        self.encode(saturate)
    }

    /// Gives the pixels in 8 bits as they are.
    #[inline(always)]
    pub fn premultiplied_bytes(&self) -> [u8; 4 * LANES] {
        let byte = |part: Lanes| nearest(saturate(part.fast_min(self.alpha)) * 255.0).1;
        cast(byte(self.rgb.x) | byte(self.rgb.y) << 8 | byte(self.rgb.z) << 16 | byte(self.alpha) << 24)
    }

    #[inline(always)]
    fn encode(&self, level_of: impl Fn(Lanes) -> Lanes) -> [u8; 4 * LANES] {
        debug_assert!(self.same_as(self), "a pixel is not a number");
        let (_, alpha) = nearest(saturate(self.alpha) * 255.0);
        let rgb = self.straight();
        let byte = |part: Lanes| nearest(level_of(part) * 255.0).1;
        cast((byte(rgb.x) | byte(rgb.y) << 8 | byte(rgb.z) << 16 | alpha << 24) & alpha.simd_gt(i32x4::ZERO))
    }
}

/// The sRGB curve, as a polynomial in the fourth root of the light. It is within 3 parts in 65,535.
#[inline(always)]
fn level_of_light(light: Lanes) -> Lanes {
    let light = saturate(light);
    let root = light.sqrt();
    let fourth = root.sqrt();
    let curve = (fourth * 0.196_132_33 - 0.064_610_995) + root * (1.122_689_4 - fourth * 0.335_508_5);
    light.simd_lt(splat(0.003_130_8)).bitselect(light * 12.92, (curve + light * 0.081_332_06).fast_min(ONE))
}

/// The inverse curve, within half a part in 65,535. Its power of 2.4 is a square times a polynomial in the root.
#[inline(always)]
fn light_of_level(level: Lanes) -> Lanes {
    let level = saturate(level);
    let base = (level + 0.055) * (1.0 / 1.055);
    let root = base.sqrt();
    let rest = (root * 1.252_425_7 + 0.045_203_82) + base * ((root * 0.299_157_75 - 0.518_094_4) - base * 0.078_707_5);
    level.simd_le(splat(0.04045)).bitselect(level * (1.0 / 12.92), base * base * rest)
}

impl From<Vec4> for Quad {
    fn from(color: Vec4) -> Self {
        Self { rgb: color.truncate().into(), alpha: splat(color.w) }
    }
}

impl Add for Quad {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { rgb: self.rgb + other.rgb, alpha: self.alpha + other.alpha }
    }
}

impl Mul<Lanes> for Quad {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: Lanes) -> Self {
        Self { rgb: self.rgb * factor, alpha: self.alpha * factor }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linear_from_srgb;

    #[test]
    fn every_srgb_level_survives_the_round_trip_at_any_alpha() {
        for level in 0..=255u8 {
            for alpha in [1.0, 0.5, 0.004] {
                let light = linear_from_srgb(f32::from(level) / 255.0);
                let bytes = Quad::from(Vec4::new(light, light, light, 1.0) * alpha).encode_light();
                assert_eq!(bytes[..4], [level, level, level, (alpha * 255.0f32).round() as u8]);
            }
        }
    }

    #[test]
    fn both_conversions_follow_the_srgb_curve() {
        for level in (0..=1000).map(|step| step as f32 / 1000.0) {
            let grey = |part: f32| Quad::from(Vec4::new(part, part, part, 1.0));
            let light = linear_from_srgb(level);
            assert!((grey(level).to_light().rgb.x.to_array()[0] - light).abs() < 2e-5);
            assert!((grey(light).to_levels().rgb.x.to_array()[0] - level).abs() < 4e-5);
        }
    }
}
