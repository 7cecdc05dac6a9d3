//! Lists of atoms, and the styles in which they are drawn as Blinn's blobs.

use std::f32::consts::LN_10;
use std::sync::Arc;

use bytemuck::{cast_slice, pod_collect_to_vec};
use flyby_base::asset::AssetId;
use flyby_base::{Result, fail, limits};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::Asset;

/// About how much memory an atom takes once it is ready to be drawn.
pub const DRAWN_ATOM_BYTES: usize = 150;

/// Between these exponents, at the densities 0.1 and 0.01, a blob's tail is faded out, so that each has an edge.
pub const TAIL: (f32, f32) = (LN_10, 2.0 * LN_10);

/// Each is x, y, z, radius, and linear red, green and blue.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Balls {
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
        let Some((balls, bonds)) = parts.filter(|parts| parts.1.len() % 8 == 0) else {
            fail!("a list of atoms ends too soon")
        };
        let decoded = Self { balls: pod_collect_to_vec(balls), bonds: pod_collect_to_vec(bonds) };
        decoded.check().map(|()| decoded)
    }

    pub fn check(&self) -> Result<()> {
        let is_sound = |ball: &[f32; 7]| ball[3] > 1e-15 && ball.iter().all(|number| number.abs() < 1e15);
        if self.balls.len() > limits::ATOMS
            || !self.balls.iter().all(is_sound)
            || self.bonds.as_flattened().iter().any(|&atom| atom as usize >= self.balls.len())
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
pub enum Atoms {
    Listed(Arc<Balls>),
    Stored(AssetId),
}

impl Atoms {
    /// `asset` is the one that a stored list needs.
    pub fn balls<'a>(&'a self, asset: Option<&'a Asset>) -> Result<&'a Balls> {
        match (self, asset) {
            (Self::Listed(balls), _) => balls.check().map(|()| &**balls),
            (Self::Stored(_), Some(Asset::Atoms(balls))) => Ok(balls),
            _ => fail!("a molecule has not arrived"),
        }
    }
}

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
