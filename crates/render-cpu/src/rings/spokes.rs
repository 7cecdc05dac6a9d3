//! Spokes: streaks of dust that form along a radius, and shear as each radius goes round at its own rate.

use std::f32::consts::TAU;

use flyby_passes::Spokes;
use flyby_picture::lanes::{Lanes, ONE, ZERO, atan2, nearest};

/// The radii between which they all lie.
pub(super) fn reach(spokes: &Spokes) -> (f32, f32) {
    spokes.all.iter().fold((f32::MAX, 0.0), |(inner, outer), spoke| {
        (inner.min(spoke.radius - spoke.length), outer.max(spoke.radius + spoke.length))
    })
}

/// How much dust there is at a point of the sheet.
#[inline(always)]
pub(super) fn dust_at(spokes: &Spokes, x: Lanes, z: Lanes, radius: Lanes) -> Lanes {
    // Kepler's third law.
    let longitude = atan2(x, z);
    let rate = spokes.orbit / (radius * radius.sqrt()) - spokes.spin;
    spokes.all.iter().fold(ZERO, |sum, spoke| {
        let turns = (longitude - spoke.longitude - rate * spoke.age) * (1.0 / TAU);
        let across = (turns - nearest(turns).0) * (TAU / spoke.width);
        let along = (radius - spoke.radius) * (1.0 / spoke.length);
        let within = (ONE - across * across).fast_max(ZERO) * (ONE - along * along).fast_max(ZERO);
        sum + within * within * spoke.strength
    })
}
