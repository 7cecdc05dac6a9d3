//! Blinn's blobs: the surface at which a sum of Gaussian densities is 1.
//!
//! A molecule is stored once, as a cluster. Its copies in one material make a field, whose atoms are placed only in the
//! bands that they touch, and sorted there into cells. Rays find the surface on a lattice that is as coarse as the
//! surface allows, and shading sums the densities again for the exact normal and colour.

mod cells;
mod cluster;
mod depths;
mod edges;
mod field;
mod lattice;
mod shadow;
mod sun;
mod surface;
mod trace;

pub(super) use cells::Cells;
pub use cluster::{Chunk, Cluster, ClusterAtom};
pub(super) use depths::Depths;
pub use field::{Field, NEIGHBOURHOOD, PlacedBall};
use flyby_passes::solids::TAIL;
use flyby_picture::lanes::Lanes;
pub(super) use lattice::Blobs;
pub use lattice::{SMOOTH, WEIGHTS};
pub(super) use shadow::ShadowGaussian;
pub use shadow::{CORE, STOPPING};
pub(super) use sun::BlobGrid;
pub use surface::SHADE;
pub(super) use surface::Sums;
pub use trace::{ENTRY, FEW_TAILS, MOST_STEPS};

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
