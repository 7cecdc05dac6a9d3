//! Finds where four rays first meet the surface.

use std::ops::ControlFlow;

use flyby_passes::solids::TAIL;
use flyby_picture::lanes::{LANES, Lanes, Lanes3, ONE, ZERO, clamp, extremes, rough_log2, splat};

use super::cells::{Cell, Cells};
use super::density;

pub(super) const MISS: f32 = 1e30;
const MOST_STEPS: usize = 64;
/// A ray is first looked at where one blob has the density 0.4, which is about where blended surfaces lie.
const ENTRY: f32 = 0.92;
/// It takes more than this many blobs to make a surface of their faded tails alone.
const FEW_TAILS: f32 = 10.0;

/// A blob along the rays: its exponent is `least` + `steepness` (depth - `middle`)².
pub(super) struct RayGaussian {
    least: Lanes,
    middle: Lanes,
    steepness: Lanes,
    /// Where each ray comes to the exponent `ENTRY`, or else to its middle.
    entry: Lanes,
}

/// Four rays through a cell. Each direction is one unit deep.
pub(super) struct CellRays {
    pub origin: Lanes3,
    pub direction: Lanes3,
    /// The column and the row in the cell of each one's pixel.
    pub pixels: [[usize; 2]; LANES],
}

/// The depth of each hit, or `MISS`. Nothing is looked for nearer than `from`.
#[inline(never)]
pub(super) fn first_hit(
    cells: &Cells,
    cell: &Cell,
    rays: &CellRays,
    from: Lanes,
    bumps: &mut Vec<RayGaussian>,
) -> Lanes {
    let CellRays { origin, direction, pixels } = *rays;
    let sharpness = cells.field.style.sharpness();
    let reach = splat(cells.field.reach * cells.field.reach);
    let core = splat(sharpness.map_or(1.0, |sharpness| 1.0 + ENTRY / sharpness));
    let stretch = direction.dot(direction);
    let per_stretch = ONE / stretch;
    let mut bound = splat(MISS);
    let mut smallest = MISS;
    let mut tails = ZERO;
    bumps.clear();
    cell.each_ball(
        pixels,
        #[inline(always)]
        |ball| {
            // The surface lies before the first of the blobs' own spheres, so those behind that do not count.
            if !bound.simd_gt(splat(ball.front)).any() {
                return ControlFlow::Break(());
            }
            let offset = Lanes3::from(ball.centre) - origin;
            // An ellipsoid is met as a sphere, by rays that are stretched the other way.
            let (offset, direction, stretch, per_stretch) = match ball.shape {
                None => (offset, direction, stretch, per_stretch),
                Some(shape) => {
                    let direction = shape.rounding.vector(direction);
                    let stretch = direction.dot(direction);
                    (shape.rounding.vector(offset), direction, stretch, ONE / stretch)
                }
            };
            let middle = offset.dot(direction) * per_stretch;
            let miss = offset - direction * middle;
            let squared = miss.dot(miss) * ball.per_area;
            let area = per_stretch * (ball.radius * ball.radius);
            let entry = |squared_radii: Lanes| middle - ((squared_radii - squared).fast_max(ZERO) * area).sqrt();
            let own = entry(ONE);
            bound = (squared.simd_lt(ONE) & own.simd_gt(ZERO)).select(own.fast_min(bound), bound);
            let is_within = squared.simd_lt(reach);
            if let Some(sharpness) = sharpness.filter(|_| is_within.any()) {
                bumps.push(RayGaussian {
                    least: (squared - ONE) * sharpness,
                    middle,
                    steepness: stretch * (sharpness * ball.per_area),
                    entry: entry(core),
                });
                tails += is_within & ONE;
                smallest = if ball.least_radius() < smallest { ball.least_radius() } else { smallest };
            }
            ControlFlow::Continue(())
        },
    );
    let Some(sharpness) = sharpness.filter(|_| !bumps.is_empty()) else { return bound };

    let faintest = tails.simd_gt(splat(FEW_TAILS)).select(splat(TAIL.1), splat(TAIL.0));
    let mut depth = splat(MISS);
    for bump in bumps.iter_mut() {
        bump.entry = (bump.least.simd_lt(faintest) & bump.middle.simd_gt(from)).select(bump.entry, splat(MISS));
        depth = depth.fast_min(bump.entry);
    }
    let longest = per_stretch.sqrt() * (smallest * 0.7);
    let steepest = stretch * (sharpness / (smallest * smallest));
    // The last step is taken unchecked, and is off by a small share of its length. So it is kept to half a pixel.
    let tolerance = clamp(splat(sharpness * cells.pixel_at(extremes(depth)[0]) / smallest), splat(0.06), splat(0.3));
    march(bumps, depth.fast_max(from).fast_max(longest * 0.3), bound, longest, steepest, tolerance)
}

/// Follows the rays from `depth`, in steps no longer than `longest`. The surface lies at `bound` or before it.
#[inline(always)]
fn march(
    bumps: &[RayGaussian],
    mut depth: Lanes,
    mut bound: Lanes,
    longest: Lanes,
    steepest: Lanes,
    tolerance: Lanes,
) -> Lanes {
    let mut going = depth.simd_lt(splat(MISS / 2.0));
    let mut found = bound;
    let mut was_inside = ZERO;
    for _ in 0..MOST_STEPS {
        if !going.any() {
            break;
        }
        depth = depth.fast_min(bound);
        let mut sum = ZERO;
        let mut slope = ZERO;
        // Until a ray comes to a blob whose middle is still ahead, the density can only fall.
        let mut next = splat(MISS);
        for bump in bumps {
            let before = bump.middle - depth;
            let rise = before * bump.steepness;
            let own = density(bump.least + rise * before);
            sum += own;
            slope += own * rise;
            next = next.fast_min(bump.entry + (before.simd_le(ZERO) & splat(MISS)));
        }
        // The logarithm of the density bends no more than that of the steepest blob. Where that parabola reaches 0, the
        // density has reached 1; and for one blob, that is the surface itself.
        let excess = sum - 1.0;
        let logarithm = excess
            .abs()
            .simd_lt(splat(0.4))
            .select(excess * (1.0 - excess * (0.5 - excess * 0.33)), rough_log2(sum + 1e-9) * 0.68);
        let shortfall = -logarithm * sum;
        let discriminant = slope * slope - steepest * sum * shortfall;
        let is_rising = slope.simd_gt(ZERO);
        let crosses = discriminant.simd_gt(ZERO) & is_rising;
        let step = shortfall / (slope + crosses.select(discriminant.fast_max(ZERO).sqrt(), slope));
        let step = is_rising.select(step, sum.simd_gt(ONE).select(-longest, longest));
        let step = clamp(step, longest * -0.5, longest);
        // A ray that all but grazes the surface must come much nearer before it is sure to cross.
        let tolerance = (discriminant * 3.0).simd_gt(slope * slope).select(tolerance, splat(0.02));
        let arrived = going & crosses & logarithm.abs().simd_lt(tolerance) & step.abs().simd_lt(longest * 0.4);
        let is_inside = going & sum.simd_gt(ONE);
        bound = is_inside.select(depth, bound);
        was_inside |= is_inside;
        found = is_inside.select(depth, found);
        depth = (depth + step).fast_max(next & sum.simd_lt(splat(0.9)) & !was_inside);
        found = arrived.select(depth.fast_min(bound), found);
        going &= !arrived & depth.simd_lt(splat(MISS / 2.0)) & depth.simd_gt(ZERO);
    }
    found
}
