//! Where a ring's matter lies: shared by the rings' own renderer and by the shadows that they cast.

use std::sync::Arc;

use glam::{DAffine3, DVec3};
use serde::{Deserialize, Serialize};

use crate::asset::AssetId;
use crate::picture::lanes::{Lanes, ONE, ZERO, saturate, splat};
use crate::picture::{Profile, RingSample};
use crate::render::scene::{Form, Need, Setup};
use crate::source::Result;

/// The albedo of particles in rings that have no profile.
const PLAIN_ALBEDO: f32 = 0.7;

/// An annulus in the x-z plane of its pose.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Sheet {
    pub pose: DAffine3,
    pub inner: f64,
    pub outer: f64,
    /// Normal optical depth; with a profile, a factor on the profile's.
    pub depth: f32,
    pub opacity: f32,
    pub profile: Option<ProfileSpan>,
}

/// A radial profile, and the radii at which it begins and ends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ProfileSpan {
    pub table: AssetId,
    pub inner: f64,
    pub outer: f64,
}

impl Sheet {
    /// The unit normal in camera space, on the side of the sheet's +y.
    pub fn normal(&self) -> DVec3 {
        let axes = self.pose.matrix3;
        (axes.z_axis.cross(axes.x_axis) * axes.determinant().signum()).normalize_or_zero()
    }

    pub(in crate::render) fn needs(&self, needs: &mut Vec<Need>) {
        needs.extend(self.profile.as_ref().map(|span| Need { id: span.table.clone(), form: Form::Profile }));
    }
}

/// A sheet, ready for lanes.
pub(in crate::render) struct Matter {
    inner: Lanes,
    outer: Lanes,
    depth: Lanes,
    opacity: Lanes,
    /// The table, its first radius, and one over its width.
    profile: Option<(Arc<Profile>, f32, f32)>,
}

impl Matter {
    pub fn new(sheet: &Sheet, setup: &Setup) -> Result<Self> {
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

    /// The matter within `width` around `radius`, for the lanes of `mask`. `None` when there is none.
    #[inline(always)]
    pub fn at(&self, radius: Lanes, width: Lanes, mask: Lanes) -> Option<RingSample> {
        let per_width = ONE / (width + 1e-20);
        let within = |edge: Lanes| saturate((edge - radius) * per_width + 0.5);
        let cover = mask & ((within(self.outer) - within(self.inner)) * self.opacity);
        if !cover.simd_gt(ZERO).any() {
            return None;
        }
        let Some((profile, start, per_radius)) = &self.profile else {
            return Some(RingSample { cover, depth: self.depth, albedo: splat(PLAIN_ALBEDO), redness: ZERO });
        };
        let sample = profile.sample((radius - *start) * *per_radius, width * *per_radius);
        Some(RingSample { cover: sample.cover * cover, depth: sample.depth * self.depth, ..sample })
    }
}
