//! Banded rings seen from their unlit side.
//!
//! There a thin band glows between dense ones that are dark. The mean depth of a pixel that spans both is a dark one,
//! so the band would break into crawling dashes. Instead the light is worked out at every radius first, for four
//! heights of the eye, and that is averaged.

use flyby_picture::Profile;
use flyby_picture::lanes::{INDEX, Lanes, ONE, ZERO, clamp, decay, rough_log2, splat};

use super::scatter;

/// From lower than this, all but the faintest rings look the same.
pub const LOWEST_EYE: f32 = 0.002;

pub(super) struct Backlight {
    table: Profile,
    /// The rough logarithm of the lowest height, and the heights that one more of it steps over.
    start: Lanes,
    per_octave: Lanes,
}

impl Backlight {
    /// `eye` is the lowest and highest sine at which the eye sees the plane, and `sun` the sun's.
    pub fn new(profile: &Profile, depth_factor: f32, eye: [f32; 2], sun: f32) -> Self {
        let [start, end] = eye.map(|height| rough_log2(splat(height.max(LOWEST_EYE))));
        let step = (end - start).fast_max(splat(1e-3)) * (1.0 / 3.0);
        let heights: Lanes = bytemuck::cast(((start + step * INDEX + 127.0) * 8_388_608.0).round_int());
        let table = profile.map(|depth, albedo| {
            let depth = splat(depth * depth_factor);
            scatter::layer(depth, decay(depth / heights), heights, sun, false) * albedo
        });
        Self { table, start, per_octave: ONE / step }
    }

    /// The light times the albedo, before the phase. `place` and `footprint` are shares of the profile's width.
    #[inline(always)]
    pub fn at(&self, place: Lanes, footprint: Lanes, eye: Lanes) -> Lanes {
        let between = clamp((rough_log2(eye) - self.start) * self.per_octave, ZERO, splat(3.0));
        let parts = self.table.read(place, footprint);
        (0..4).fold(ZERO, |sum, index| sum + parts[index] * (ONE - (between - index as f32).abs()).fast_max(ZERO))
    }
}
