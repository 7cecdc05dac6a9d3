//! The directions in which surfaces send light on, from points of the unit disc.

use flyby_picture::lanes::{Lanes, Lanes3, ONE, ZERO, splat};

use crate::solids::light::sideways;

/// A direction about a normal, as likely as light from there is to matter to a matt surface.
#[inline(always)]
pub(super) fn scattered(normal: Lanes3, [x, y]: [Lanes; 2]) -> Lanes3 {
    sideways(normal, [x, y]) + normal * (ONE - x * x - y * y).fast_max(splat(0.01)).sqrt()
}

/// The normal of a facet that is seen, by Dupuy and Benyoub's spherical caps.
#[inline(always)]
pub(super) fn facet(normal: Lanes3, sight: Lanes3, rough: Lanes, [x, y]: [Lanes; 2]) -> Lanes3 {
    let alpha = rough * rough;
    let stretched = |vector: Lanes3| vector * alpha + normal * (vector.dot(normal).abs() * (ONE - alpha));
    let sight = stretched(sight).unit();
    let depth = ONE + sight.dot(normal);
    let height = ONE - (x * x + y * y) * depth;
    let on_cap = sideways(normal, [x, y]) * (depth * (ONE + height)).fast_max(ZERO).sqrt() + normal * height;
    (stretched(on_cap + sight) + normal * splat(1e-9)).unit()
}

/// Brings a direction back to the side of a face that its normal is on.
#[inline(always)]
pub(super) fn kept_above(direction: Lanes3, face: Lanes3) -> Lanes3 {
    (direction + face * (splat(0.002) - direction.dot(face)).fast_max(ZERO)).unit()
}
