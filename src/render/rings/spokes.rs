//! Spokes: streaks of dust that form along a radius, and shear as each radius goes round at its own rate.

use std::f32::consts::TAU;

use serde::{Deserialize, Serialize};

use crate::picture::lanes::{Lanes, ONE, ZERO, atan2, nearest};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Spoke {
    /// In radians from +z towards +x, as it formed; and half its width.
    pub longitude: f32,
    pub width: f32,
    /// In seconds.
    pub age: f32,
    /// Of its middle; and half its length.
    pub radius: f32,
    pub length: f32,
    pub strength: f32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Spokes {
    /// In radians a second: of an orbit of radius 1, and of the sheet's own axes.
    pub orbit: f32,
    pub spin: f32,
    pub all: Vec<Spoke>,
}

impl Spokes {
    /// The radii between which they all lie.
    pub(super) fn reach(&self) -> (f32, f32) {
        self.all.iter().fold((f32::MAX, 0.0), |(inner, outer), it| {
            (inner.min(it.radius - it.length), outer.max(it.radius + it.length))
        })
    }

    /// How much dust there is at a point of the sheet.
    #[inline(always)]
    pub(super) fn at(&self, x: Lanes, z: Lanes, radius: Lanes) -> Lanes {
        // Kepler's third law.
        let (longitude, rate) = (atan2(x, z), self.orbit / (radius * radius.sqrt()) - self.spin);
        self.all.iter().fold(ZERO, |sum, spoke| {
            let turns = (longitude - spoke.longitude - rate * spoke.age) * (1.0 / TAU);
            let (across, along) =
                ((turns - nearest(turns).0) * (TAU / spoke.width), (radius - spoke.radius) * (1.0 / spoke.length));
            let within = (ONE - across * across).fast_max(ZERO) * (ONE - along * along).fast_max(ZERO);
            sum + within * within * spoke.strength
        })
    }
}
