//! The styles in which atoms are drawn as Blinn's blobs.

use std::f32::consts::LN_10;

use glam::Vec3;
use serde::{Deserialize, Serialize};

/// About how much memory an atom takes once it is ready to be drawn.
pub const DRAWN_ATOM_BYTES: usize = 150;

/// Between these exponents, at the densities 0.1 and 0.01, a blob's tail is faded out, so that each has an edge.
pub const TAIL: (f32, f32) = (LN_10, 2.0 * LN_10);

/// Fades what is far into a colour.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DepthCue {
    pub share: f32,
    pub color: Vec3,
    /// Distances from the camera. Without them, it spans the field.
    pub between: Option<[f64; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BlobStyle {
    /// A blob of radius R has the density exp((1 - r²/R²) / blobbiness). At 0 it is a hard sphere.
    pub blobbiness: f32,
    /// Multiplies every radius.
    pub size: f32,
    pub occlusion: f32,
    pub cue: Option<DepthCue>,
}

impl BlobStyle {
    pub const USUAL: Self = Self { blobbiness: 0.5, size: 1.0, occlusion: 1.0, cue: None };
    pub const MOST_BLOBBY: f32 = 2.0;

    /// One over the blobbiness, unless the blobs are as good as hard.
    pub fn sharpness(&self) -> Option<f32> {
        (self.blobbiness > 0.01).then(|| 1.0 / self.blobbiness.min(Self::MOST_BLOBBY))
    }

    /// The radii at which a blob ends.
    pub fn reach(&self) -> f32 {
        self.sharpness().map_or(1.0, |sharpness| (1.0 + TAIL.1 / sharpness).sqrt())
    }
}
