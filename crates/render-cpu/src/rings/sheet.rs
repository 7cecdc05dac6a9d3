//! Where a ring's matter lies: shared by the rings' own renderer and by the shadows that they cast.

use std::sync::Arc;

use flyby_base::Result;
use flyby_passes::RingSheet;
use flyby_picture::lanes::{Lanes, ONE, ZERO, saturate, splat};
use flyby_picture::{Profile, RingSample};

use super::backlight::Backlight;
use crate::draw::Setup;

/// The albedo of particles in rings that have no profile.
pub const PLAIN_ALBEDO: f32 = 0.7;

/// A sheet, ready for lanes.
pub struct Matter {
    pub inner: Lanes,
    pub outer: Lanes,
    pub depth: Lanes,
    pub opacity: Lanes,
    /// The table, its first radius, and one over its width.
    pub profile: Option<(Arc<Profile>, f32, f32)>,
}

impl Matter {
    pub fn new(sheet: &RingSheet, setup: &Setup) -> Result<Self> {
        let profile = match &sheet.profile {
            Some(span) => {
                Some((setup.profile(&span.table)?, span.inner as f32, 1.0 / (span.outer - span.inner) as f32))
            }
            None => None,
        };
        Ok(Self {
            // Rings that start at the centre have no inner edge to soften.
            inner: splat(if sheet.inner > 0.0 { sheet.inner as f32 } else { -1e30 }),
            outer: splat(sheet.outer as f32),
            depth: splat(sheet.depth.clamp(0.0, 1e6)),
            opacity: splat(sheet.opacity.clamp(0.0, 1.0)),
            profile,
        })
    }

    /// For a sun on the other side, unless the rings are even.
    pub(super) fn backlight(&self, eye: [f32; 2], sun: f32) -> Option<Backlight> {
        self.profile.as_ref().map(|(profile, ..)| Backlight::new(profile, self.depth.to_array()[0], eye, sun))
    }

    pub(super) fn is_even(&self) -> bool {
        self.profile.is_none()
    }

    /// Whether each of four radii is at least `margin` inside the edges, and whether each is as far outside them.
    #[inline(always)]
    pub(super) fn clears_edges(&self, radius: Lanes, margin: Lanes) -> [bool; 2] {
        let inside = (radius - self.inner).fast_min(self.outer - radius);
        [inside, -inside].map(|by| by.simd_gt(margin).all())
    }

    /// A radius and a width as shares of the profile.
    #[inline(always)]
    pub(super) fn place(&self, radius: Lanes, width: Lanes) -> (Lanes, Lanes) {
        self.profile
            .as_ref()
            .map_or((ZERO, ZERO), |(_, start, per_radius)| ((radius - *start) * *per_radius, width * *per_radius))
    }

    /// The share of a pixel that lies between the edges, times the opacity.
    #[inline(always)]
    pub(super) fn cover(&self, radius: Lanes, width: Lanes) -> Lanes {
        let per_width = ONE / (width + 1e-20);
        let within = |edge: Lanes| saturate((edge - radius) * per_width + 0.5);
        (within(self.outer) - within(self.inner)) * self.opacity
    }

    /// The matter within `width` around `radius`, for the lanes of `mask`. `None` when there is none.
    #[inline(always)]
    pub fn at(&self, radius: Lanes, width: Lanes, mask: Lanes) -> Option<RingSample> {
        let cover = mask & self.cover(radius, width);
        if !cover.simd_gt(ZERO).any() {
            return None;
        }
        let Some((profile, ..)) = &self.profile else {
            return Some(RingSample { cover, depth: self.depth, albedo: splat(PLAIN_ALBEDO), redness: ZERO });
        };
        let (place, footprint) = self.place(radius, width);
        let sample = profile.sample(place, footprint);
        Some(RingSample { cover: sample.cover * cover, depth: sample.depth * self.depth, ..sample })
    }
}
