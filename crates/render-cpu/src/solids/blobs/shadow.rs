//! The shadow of a field: a ray is stopped where the densities along it sum to more than 1.

use std::cell::RefCell;
use std::sync::Arc;

use flyby_mesh::{Bounds, Bvh, RayPacket};
use flyby_passes::solids::TAIL;
use flyby_picture::Quad;
use flyby_picture::lanes::{Each, LANES, Lanes, Lanes3, ONE, ZERO, splat};
use glam::DVec3;

use super::field::PlacedBall;
use super::{Field, density};
use crate::solids::surface::Surface;

/// Rays start on a surface that was found only roughly, so it takes a little more than 1 to stop them.
pub const STOPPING: f32 = 1.06;
/// A blob's own sphere lies within the surface, so a ray that passes within the root of this many radii is stopped.
pub const CORE: f32 = 0.96;
/// The atoms of a larger cluster are too small on the screen for the faint ends of their tails to show in a shadow.
const MOST_WITH_TAILS: usize = 256;
/// A ray that passes more blobs than this is looked at only where it passes the first of them.
const MOST_PEAKS: usize = 48;

/// The trees that shadow rays walk: one over the copies, and for each copy, one over its atoms and their reach in radii.
pub(super) struct Shading {
    copies: Bvh,
    atoms: Vec<(Arc<Bvh>, f32)>,
}

/// A blob along the rays: its exponent is `least` + `steepness` (length - `middle`)².
#[derive(Clone, Default)]
pub(in crate::solids) struct ShadowGaussian {
    pub(super) least: Lanes,
    pub(super) middle: Lanes,
    pub(super) steepness: Lanes,
}

thread_local! {
    static BUMPS: RefCell<Vec<ShadowGaussian>> = const { RefCell::new(Vec::new()) };
}

/// The sum of the densities at a length along each ray, and the mean of the blobs' middles by their weight there.
#[inline(always)]
fn sum_at(bumps: &[ShadowGaussian], length: Lanes) -> (Lanes, Lanes) {
    let mut sum = ZERO;
    let mut weight = splat(1e-30);
    let mut moment = ZERO;
    for bump in bumps {
        let off = length - bump.middle;
        let own = density(bump.least + bump.steepness * off * off);
        sum += own;
        weight += own * bump.steepness;
        moment += own * bump.steepness * bump.middle;
    }
    (sum, moment / weight)
}

/// The lanes in which the sum peaks above the surface's level. Each peak lies a mean shift from some blob's middle.
pub(super) fn peaks(bumps: &[ShadowGaussian], length: Lanes) -> Lanes {
    // The most that a blob can add is at its middle, or at the ray's start if it lies behind that.
    let most = |bump: &ShadowGaussian| {
        let behind = bump.middle.fast_min(ZERO);
        density(bump.least + bump.steepness * behind * behind)
    };
    let mut open =
        length.simd_gt(ZERO) & bumps.iter().fold(ZERO, |sum, bump| sum + most(bump)).simd_gt(splat(STOPPING));
    let mut stopped = ZERO;
    let least_height = splat((1.0 / bumps.len() as f32).max(0.1));
    for bump in bumps.iter().take(MOST_PEAKS) {
        if !open.any() {
            break;
        }
        if !(open & bump.middle.simd_gt(ZERO) & density(bump.least).simd_gt(least_height)).any() {
            continue;
        }
        let peak = sum_at(bumps, bump.middle).1;
        let is_inside = sum_at(bumps, peak).0.simd_gt(splat(STOPPING)) & peak.simd_gt(ZERO) & peak.simd_lt(length);
        stopped |= open & is_inside;
        open &= !is_inside;
    }
    stopped
}

impl Field {
    /// The radii within which the atoms of a copy add to a shadow.
    pub fn shadow_reach(&self, copy: &PlacedBall) -> f32 {
        match self.style.sharpness() {
            Some(sharpness) if copy.cluster.atom_count() > MOST_WITH_TAILS => (1.0 + TAIL.0 / sharpness).sqrt(),
            _ => self.reach,
        }
    }

    fn shading(&self) -> Shading {
        let reach = |copy: &PlacedBall| self.shadow_reach(copy);
        let boxed = |copy: &PlacedBall| {
            let whole = &copy.cluster.whole;
            let radius = whole.radius + whole.largest * self.style.size * self.reach;
            let own = Bounds { min: whole.centre - radius, max: whole.centre + radius };
            Bounds::of(own.corners(&copy.pose.as_daffine3()).map(DVec3::as_vec3))
        };
        Shading {
            copies: Bvh::new(&self.copies.iter().map(boxed).collect::<Vec<_>>(), 1),
            atoms: self
                .copies
                .iter()
                .map(|copy| (copy.cluster.tree(self.style.size * reach(copy)), reach(copy)))
                .collect(),
        }
    }

    /// Calls `meet` with the lanes whose rays enter an atom's own sphere, their distances, and the atom and its copy.
    pub(in crate::solids) fn meet_balls(
        &self,
        probe: &mut RayPacket,
        mut meet: impl FnMut(Lanes, Lanes, [u32; 2], &mut RayPacket),
    ) {
        let shading = self.shading.get_or_init(|| self.shading());
        shading.copies.walk(probe, |copy, probe| {
            let PlacedBall { cluster, into, .. } = &self.copies[copy];
            let mut own =
                RayPacket { origin: into.point(probe.origin), direction: into.vector(probe.direction), ..*probe };
            let per_stretch = ONE / own.direction.dot(own.direction);
            shading.atoms[copy].0.walk(&mut own, |index, own| {
                let atom = &cluster.atoms[index];
                let offset = Lanes3::from(atom.centre) - own.origin;
                let middle = offset.dot(own.direction) * per_stretch;
                let miss = offset - own.direction * middle;
                let inside = (atom.radius * self.style.size).powi(2) - miss.dot(miss);
                let distance = middle - (inside.fast_max(ZERO) * per_stretch).sqrt();
                meet(inside.simd_gt(ZERO), distance, [index as u32, copy as u32], own);
            });
            probe.length = own.length;
        });
    }

    /// The surface of the atoms that `meet_balls` has named.
    pub(in crate::solids) fn surface_of_balls(&self, balls: [[u32; 2]; LANES], point: Lanes3) -> Surface {
        let atoms = balls.each(|[atom, copy]| {
            let copy = &self.copies[copy as usize];
            let atom = &copy.cluster.atoms[atom as usize];
            (copy.pose.transform_point3(atom.centre), atom.color)
        });
        let normal = point - Lanes3::of_vectors(atoms.each(|atom| atom.0));
        let tint = Quad { rgb: Lanes3::of_vectors(atoms.each(|atom| atom.1)), alpha: ONE };
        // Rays towards the lights start clear of the tails, which blend the atoms above their own spheres.
        let bulge = normal * splat(if self.style.sharpness().is_some() { 0.25 } else { 0.0 });
        Surface { face: normal.unit(), normal, bulge, tint: Some(tint), ..Surface::default() }
    }

    /// The lanes whose rays it stops.
    pub(in crate::solids) fn stops(&self, probe: &mut RayPacket) -> Lanes {
        let shading = self.shading.get_or_init(|| self.shading());
        let sharpness = self.style.sharpness();
        let mut bumps = BUMPS.take();
        let mut stopped = ZERO;
        bumps.clear();
        shading.copies.walk(probe, |index, probe| {
            let PlacedBall { cluster, into, .. } = &self.copies[index];
            let (tree, reach) = &shading.atoms[index];
            let mut own =
                RayPacket { origin: into.point(probe.origin), direction: into.vector(probe.direction), ..*probe };
            let stretch = own.direction.dot(own.direction);
            let per_stretch = ONE / stretch;
            tree.walk(&mut own, |atom, own| {
                let atom = &cluster.atoms[atom];
                let per_area = (atom.radius * self.style.size).powi(-2);
                let offset = Lanes3::from(atom.centre) - own.origin;
                let middle = offset.dot(own.direction) * per_stretch;
                let miss = offset - own.direction * middle;
                let squared = miss.dot(miss) * per_area;

                let met = squared.simd_lt(splat(CORE)) & middle.simd_gt(ZERO) & middle.simd_lt(own.length);
                stopped |= met;
                own.length = met.bitselect(-ONE, own.length);
                let is_near = squared.simd_lt(splat(reach * reach)) & own.length.simd_gt(ZERO);
                if let Some(sharpness) = sharpness.filter(|_| is_near.any()) {
                    let least = is_near.bitselect((squared - 1.0) * sharpness, splat(TAIL.1));
                    bumps.push(ShadowGaussian { least, middle, steepness: stretch * (sharpness * per_area) });
                }
            });
            probe.length = own.length;
        });
        if bumps.len() > 1 {
            stopped |= peaks(&bumps, probe.length);
        }
        BUMPS.set(bumps);
        stopped
    }
}
