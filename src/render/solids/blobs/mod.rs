//! Blinn's blobs: the surface at which a sum of Gaussian densities is 1.
//!
//! A molecule is stored once, as a cluster. Its copies in one material make a field, whose atoms are placed only in the
//! bands that they touch, and sorted there into cells. Rays find the surface on a lattice that is as coarse as the
//! surface allows, and shading sums the densities again for the exact normal and colour.

mod cells;
mod cluster;
mod field;
mod shadow;
mod trace;

use std::f32::consts::LN_10;
use std::sync::Arc;

use bytemuck::{cast_slice, pod_collect_to_vec};
pub(super) use cells::{Cells, Depths, SIDE};
pub(crate) use cluster::Cluster;
pub(super) use field::Field;
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::asset::AssetId;
use crate::picture::lanes::Lanes;
use crate::source::{Result, fail, limits};

/// Between these exponents, at the densities 0.1 and 0.01, a blob's tail is faded out, so that each has an edge.
const TAIL: (f32, f32) = (LN_10, 2.0 * LN_10);

/// Each is x, y, z, radius, and linear red, green and blue.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Balls {
    pub balls: Vec<[f32; 7]>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bonds: Vec<[u32; 2]>,
}

impl Balls {
    pub fn encode(&self) -> Vec<u8> {
        [&(self.balls.len() as u32).to_le_bytes(), cast_slice(&self.balls), cast_slice(&self.bonds)].concat()
    }

    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let parts = bytes
            .split_first_chunk()
            .and_then(|(count, rest)| rest.split_at_checked((u32::from_le_bytes(*count) as usize).checked_mul(28)?));
        let Some((balls, bonds)) = parts.filter(|it| it.1.len() % 8 == 0) else {
            fail!("a list of atoms ends too soon")
        };
        let decoded = Self { balls: pod_collect_to_vec(balls), bonds: pod_collect_to_vec(bonds) };
        decoded.check().map(|()| decoded)
    }

    pub fn check(&self) -> Result<()> {
        let is_sound = |ball: &[f32; 7]| ball[3] > 1e-15 && ball.iter().all(|it| it.abs() < 1e15);
        if self.balls.len() > limits::ATOMS
            || !self.balls.iter().all(is_sound)
            || self.bonds.as_flattened().iter().any(|&it| it as usize >= self.balls.len())
        {
            fail!(
                "a list of atoms has at most {}, each with a radius above 0, and its bonds count them from 0",
                limits::ATOMS
            );
        }
        Ok(())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub(crate) enum Atoms {
    Listed(Arc<Balls>),
    Stored(AssetId),
}

/// Fades what is far into a colour.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Cue {
    pub share: f32,
    pub color: Vec3,
    /// Distances from the camera. Without them, it spans the field.
    pub between: Option<[f64; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct BlobStyle {
    /// A blob of radius R has the density exp((1 - r²/R²) / blobbiness). At 0 it is a hard sphere.
    pub blobbiness: f32,
    /// Multiplies every radius.
    pub size: f32,
    pub occlusion: f32,
    pub cue: Option<Cue>,
}

impl BlobStyle {
    pub const USUAL: Self = Self { blobbiness: 0.5, size: 1.0, occlusion: 1.0, cue: None };
    pub const MOST_BLOBBY: f32 = 2.0;

    /// One over the blobbiness, unless the blobs are as good as hard.
    fn sharpness(&self) -> Option<f32> {
        (self.blobbiness > 0.01).then(|| 1.0 / self.blobbiness.min(Self::MOST_BLOBBY))
    }

    /// The radii at which a blob ends.
    fn reach(&self) -> f32 {
        self.sharpness().map_or(1.0, |sharpness| (1.0 + TAIL.1 / sharpness).sqrt())
    }
}

/// The density at which the Gaussian is e to the power of `-exponent`.
#[inline(always)]
fn density(exponent: Lanes) -> Lanes {
    let x = exponent.fast_min(Lanes::splat(TAIL.1));
    // The Gaussian's fourth root. Where the surface can lie, the density is within an eighth of a per cent.
    let root = (1.0 - x * 0.250_470_94) + (x * x) * (0.031_174_86 - x * 0.002_134_03);
    let kept = ((TAIL.1 - x) * (1.0 / (TAIL.1 - TAIL.0))).fast_min(Lanes::ONE);
    let half = (root * root) * (kept * (2.0 - kept));
    half * half
}
