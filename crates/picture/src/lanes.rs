//! Four pixels at a time: the SIMD type of every inner loop, and the mathematics that they share.
//!
//! Only correctly rounded instructions are used (no fused multiply-add, no reciprocal estimates), so that every
//! processor and the browser compute the same bits.

use std::f32::consts::{FRAC_PI_2, LOG2_E, PI};
use std::ops::{Add, Mul, Sub};

use bytemuck::{Pod, Zeroable, cast};
use glam::{DAffine3, DMat3, DVec3, Vec3};
use wide::{f32x4, i32x4};

pub type Lanes = f32x4;
pub const LANES: usize = 4;
pub const ZERO: Lanes = Lanes::ZERO;
pub const ONE: Lanes = Lanes::ONE;
/// Each lane's place in its group.
pub const INDEX: Lanes = Lanes::from_array([0.0, 1.0, 2.0, 3.0]);

/// Adding this leaves a number's nearest integer in the low bits of the sum: much cheaper than a cast in wasm.
const ROUNDER: f32 = 12_582_912.0;

#[inline(always)]
pub fn splat(value: f32) -> Lanes {
    Lanes::splat(value)
}

/// The nearest integer to a number below 2²², as a float and as an integer.
#[inline(always)]
pub fn nearest(x: Lanes) -> (Lanes, i32x4) {
    let shifted = x + ROUNDER;
    (shifted - ROUNDER, cast::<_, i32x4>(shifted) - cast::<_, i32x4>(splat(ROUNDER)))
}

/// Holds `x` between two bounds. NaN becomes `low`.
#[inline(always)]
pub fn clamp(x: Lanes, low: Lanes, high: Lanes) -> Lanes {
    // The quick maximum gives its second number for NaN on x86, and its first in WebAssembly.
    let raised = if cfg!(target_feature = "sse2") {
        x.fast_max(low)
    } else if cfg!(target_feature = "simd128") {
        low.fast_max(x)
    } else {
        x.simd_gt(low).bitselect(x, low)
    };
    raised.fast_min(high)
}

#[inline(always)]
pub fn saturate(x: Lanes) -> Lanes {
    clamp(x, ZERO, ONE)
}

#[inline(always)]
pub fn smoothstep(x: Lanes) -> Lanes {
    let x = saturate(x);
    x * x * (3.0 - 2.0 * x)
}

#[inline(always)]
pub fn mix(from: Lanes, to: Lanes, share: Lanes) -> Lanes {
    from + (to - from) * share
}

/// The least and the greatest lane.
#[inline(always)]
pub fn extremes(values: Lanes) -> [f32; 2] {
    let [a, b, c, d] = values.to_array();
    let less = |a: f32, b: f32| if a < b { a } else { b };
    let more = |a: f32, b: f32| if a > b { a } else { b };
    [less(less(a, b), less(c, d)), more(more(a, b), more(c, d))]
}

/// What is left of a number above the whole one below it.
#[inline(always)]
pub fn fraction(x: Lanes) -> Lanes {
    saturate(x - x.floor())
}

/// e to the power of `-x`, for `x` from 0 up, within 4 parts in a million.
#[inline(always)]
pub fn decay(x: Lanes) -> Lanes {
    let power = (x * -LOG2_E).fast_max(splat(-60.0));
    let (whole, exponent) = nearest(power);
    let f = power - whole;
    let f2 = f * f;
    let part = (1.0 + f * 0.693_121) + f2 * ((0.240_221_07 + f * 0.055_922_08) + f2 * 0.009_676_042);
    cast(cast::<_, i32x4>(part) + (exponent << 23))
}

/// A base-2 logarithm that is exact at powers of two and straight between them: enough to choose a mip level.
#[inline(always)]
pub fn rough_log2(x: Lanes) -> Lanes {
    cast::<_, i32x4>(x).round_float() * (1.0 / 8_388_608.0) - 127.0
}

/// The angle of (x, y), within 5 millionths of a radian.
#[inline(always)]
pub fn atan2(y: Lanes, x: Lanes) -> Lanes {
    let across = x.abs();
    let up = y.abs();
    let ratio = across.fast_min(up) / (across.fast_max(up) + 1e-30);
    let t = ratio * ratio;
    let t2 = t * t;
    let series = (0.999_995_5 - t * 0.332_988_73)
        + t2 * ((0.195_589_5 - t * 0.121_110_3) + t2 * (0.057_331_175 - t * 0.013_422_33));
    let octant = ratio * series;
    let quadrant = up.simd_gt(across).bitselect(FRAC_PI_2 - octant, octant);
    x.simd_lt(ZERO).bitselect(PI - quadrant, quadrant) ^ (y & splat(-0.0))
}

/// An array's `map`, for inner loops. The standard one is often left as a call, and its values pass through memory.
pub trait Each<T, const N: usize> {
    fn each<U>(self, change: impl FnMut(T) -> U) -> [U; N];
}

macro_rules! each {
    ($($count:literal: $($item:ident)*;)*) => {$(
        impl<T> Each<T, $count> for [T; $count] {
            #[inline(always)]
            fn each<U>(self, mut change: impl FnMut(T) -> U) -> [U; $count] {
                let [$($item),*] = self;
                [$(change($item)),*]
            }
        }
    )*};
}
each!(2: a b; 3: a b c; 4: a b c d;);

/// Four vectors, or four colours.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Lanes3 {
    pub x: Lanes,
    pub y: Lanes,
    pub z: Lanes,
}

impl Lanes3 {
    #[inline(always)]
    pub fn dot(self, other: Self) -> Lanes {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub fn length(self) -> Lanes {
        self.dot(self).sqrt()
    }

    /// One unit long, or zero.
    #[inline(always)]
    pub fn unit(self) -> Self {
        self * (ONE / (self.length() + 1e-30))
    }

    /// The same value in all three parts.
    #[inline(always)]
    pub fn even(value: Lanes) -> Self {
        Self { x: value, y: value, z: value }
    }

    #[inline(always)]
    pub fn largest(self) -> Lanes {
        self.x.fast_max(self.y).fast_max(self.z)
    }

    #[inline(always)]
    pub fn mean(self) -> Lanes {
        (self.x + self.y + self.z) * (1.0 / 3.0)
    }

    /// The vector of each lane.
    #[inline(always)]
    pub fn vectors(self) -> [Vec3; LANES] {
        Lanes::transpose([self.x, self.y, self.z, ZERO]).each(|lane| Vec3::from_slice(&lane.to_array()))
    }

    #[inline(always)]
    pub fn of_vectors(vectors: [Vec3; LANES]) -> Self {
        let [x, y, z, _] = Lanes::transpose(vectors.each(|vector| Lanes::from_array(vector.extend(0.0).to_array())));
        Self { x, y, z }
    }

    #[inline(always)]
    pub fn map(self, change: impl Fn(Lanes) -> Lanes) -> Self {
        Self { x: change(self.x), y: change(self.y), z: change(self.z) }
    }

    #[inline(always)]
    pub fn zip(self, other: Self, join: impl Fn(Lanes, Lanes) -> Lanes) -> Self {
        Self { x: join(self.x, other.x), y: join(self.y, other.y), z: join(self.z, other.z) }
    }

    /// The vector of one lane, in all four.
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Self {
        Self { x: splat(self.x.as_array()[lane]), y: splat(self.y.as_array()[lane]), z: splat(self.z.as_array()[lane]) }
    }

    /// Reversed in the lanes where `sign` is negative.
    #[inline(always)]
    pub fn signed(self, sign: Lanes) -> Self {
        self.map(|part| part ^ (sign & splat(-0.0)))
    }

    /// These in the lanes of `mask`, and `other` in the rest.
    #[inline(always)]
    pub fn or(self, mask: Lanes, other: Self) -> Self {
        Self {
            x: mask.bitselect(self.x, other.x),
            y: mask.bitselect(self.y, other.y),
            z: mask.bitselect(self.z, other.z),
        }
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }
}

impl From<Vec3> for Lanes3 {
    #[inline(always)]
    fn from(v: Vec3) -> Self {
        Self { x: splat(v.x), y: splat(v.y), z: splat(v.z) }
    }
}

impl From<DVec3> for Lanes3 {
    #[inline(always)]
    fn from(v: DVec3) -> Self {
        v.as_vec3().into()
    }
}

macro_rules! componentwise {
    ($($trait:ident $method:ident),*) => {$(
        impl $trait for Lanes3 {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self { x: self.x.$method(other.x), y: self.y.$method(other.y), z: self.z.$method(other.z) }
            }
        }
    )*};
}
componentwise!(Add add, Sub sub, Mul mul);

impl Mul<Lanes> for Lanes3 {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: Lanes) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}

/// An affine map, ready to move four points.
pub struct LaneMap {
    pub columns: [Lanes3; 3],
    pub shift: Lanes3,
}

impl LaneMap {
    pub fn new(map: DAffine3) -> Self {
        let DMat3 { x_axis, y_axis, z_axis } = map.matrix3;
        Self { columns: [x_axis.into(), y_axis.into(), z_axis.into()], shift: map.translation.into() }
    }

    #[inline(always)]
    pub fn vector(&self, v: Lanes3) -> Lanes3 {
        self.columns[0] * v.x + self.columns[1] * v.y + self.columns[2] * v.z
    }

    #[inline(always)]
    pub fn point(&self, p: Lanes3) -> Lanes3 {
        self.vector(p) + self.shift
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decay_follows_the_exponential() {
        for x in (0..4000).map(|step| step as f32 / 100.0) {
            let ratio = decay(splat(x)).to_array()[0] / (-x).exp();
            assert!((ratio - 1.0).abs() < 1e-5, "at {x}: {ratio}");
        }
    }

    #[test]
    fn atan2_recovers_every_angle() {
        for angle in (-3141..=3141).map(|step| step as f32 / 1000.0) {
            let found = atan2(splat(angle.sin()), splat(angle.cos())).to_array()[0];
            assert!((found - angle).abs() < 6e-6, "{found} for {angle}");
        }
    }
}
