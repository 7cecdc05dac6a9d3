//! Finds where four rays first meet the surface.

use flyby_picture::lanes::{Lanes, Lanes3, ONE, ZERO, clamp, extremes, rough_log2, splat};

use super::cells::Ball;
use super::density;

pub(super) const MISS: f32 = 1e30;
const MOST_STEPS: usize = 64;

/// A blob along the rays: its exponent is `least` + `steepness` (depth - `middle`)².
pub(super) struct RayGaussian {
    least: Lanes,
    middle: Lanes,
    /// Where each ray enters it.
    entry: Lanes,
    steepness: Lanes,
    front: f32,
    back: f32,
}

/// The depth of each hit, or `MISS`. `balls` come nearest first, and each direction is one unit deep. Nothing is
/// looked for nearer than `from`.
pub(super) fn first_hit(
    balls: &[Ball],
    origin: Lanes3,
    direction: Lanes3,
    from: Lanes,
    sharpness: Option<f32>,
    reach: f32,
    bumps: &mut Vec<RayGaussian>,
) -> Lanes {
    let stretch = direction.dot(direction);
    let per_stretch = ONE / stretch;
    let mut bound = splat(MISS);
    let mut farthest = MISS;
    let mut smallest = MISS;
    let per_length = per_stretch.sqrt();
    bumps.clear();
    // The surface lies before the first of the blobs' own spheres, so those behind that do not count.
    for ball in balls {
        if ball.front > farthest {
            break;
        }
        let offset = Lanes3::from(ball.centre) - origin;
        // An ellipsoid is met as a sphere, by rays that are stretched the other way.
        let (offset, direction, stretch, per_stretch, per_length) = match ball.shape {
            None => (offset, direction, stretch, per_stretch, per_length),
            Some(shape) => {
                let direction = shape.rounding.vector(direction);
                let stretch = direction.dot(direction);
                (shape.rounding.vector(offset), direction, stretch, ONE / stretch, ONE / stretch.sqrt())
            }
        };
        let middle = offset.dot(direction) * per_stretch;
        let miss = offset - direction * middle;
        let squared = miss.dot(miss) * ball.per_area;
        let within = squared.simd_lt(splat(reach * reach));
        if !within.any() {
            continue;
        }
        let entry = |radii: f32| middle - (radii * radii - squared).fast_max(ZERO).sqrt() * per_length * ball.radius;
        if squared.simd_lt(ONE).any() {
            bound = (squared.simd_lt(ONE) & entry(1.0).simd_gt(ZERO)).bitselect(entry(1.0).fast_min(bound), bound);
            farthest = extremes(bound)[1];
        }
        if let Some(sharpness) = sharpness {
            let least = (squared - 1.0) * sharpness;
            let entry = within.bitselect(entry(reach), splat(MISS));
            bumps.push(RayGaussian {
                least,
                middle,
                entry,
                steepness: stretch * (sharpness * ball.per_area),
                front: ball.front,
                back: ball.back,
            });
            smallest = smallest.min(ball.least_radius());
        }
    }
    if bumps.is_empty() {
        return bound;
    }

    // Newton's method on the logarithm of the density, which for one blob never steps past the surface.
    let longest = per_length * (smallest * 0.7);
    let bending = 2.0 * sharpness.unwrap_or(0.0) / (smallest * smallest);
    let mut depth =
        bumps.iter().fold(splat(MISS), |least, bump| least.fast_min(bump.entry)).fast_max(ZERO) + longest * 0.3;
    depth = depth.fast_max(from);
    let mut going = depth.simd_lt(splat(MISS / 2.0));
    let mut found = bound;
    let mut first = 0;
    for _ in 0..MOST_STEPS {
        depth = depth.fast_min(bound);
        let near = extremes(going.bitselect(depth, splat(MISS)))[0];
        let far = extremes(going & depth)[1];
        while bumps.get(first).is_some_and(|bump| bump.back < near - smallest) {
            first += 1;
        }
        let mut sum = ZERO;
        let mut slope = ZERO;
        let mut next = splat(MISS);
        for bump in &bumps[first..] {
            next = next.fast_min(bump.entry.simd_gt(depth).bitselect(bump.entry, splat(MISS)));
            if bump.front > far {
                next = next.fast_min(splat(bump.front));
                break;
            }
            let before = bump.middle - depth;
            let rise = before * bump.steepness;
            let own = density(bump.least + rise * before);
            sum += own;
            slope += own * rise;
        }
        let logarithm =
            sum.simd_lt(splat(0.4)).bitselect(rough_log2(sum + 1e-9) * 0.65, (sum - 1.0) * 2.0 / (sum + 1.0));
        let step = slope
            .simd_gt(ZERO)
            .bitselect(-logarithm * sum / (slope * 2.0), sum.simd_gt(ONE).bitselect(-longest, longest));
        let step = clamp(step, longest * -0.5, longest);
        let arrived = (sum - 1.0).abs().simd_lt(splat(0.03)) & slope.simd_gt(ZERO);
        // A ray that only grazes a blob turns away before the density reaches 1.
        let reaches = (step * stretch * bending).simd_lt(slope);
        let arrived = going & arrived & reaches & step.abs().simd_lt(longest * 0.1);
        depth = sum.simd_gt(ZERO).bitselect(depth + step, next + longest * 0.3);
        found = arrived.bitselect(depth.fast_min(bound), found);
        going &= !arrived & depth.simd_lt(splat(MISS / 2.0)) & depth.simd_gt(ZERO);
        if !going.any() {
            break;
        }
    }
    found
}
