//! Finds where rays first meet the surface.
//!
//! The packets of a cell take their steps in turn. Each step waits for the one before it, so a processor that is given
//! one packet at a time mostly stands idle.

use std::ops::{ControlFlow, Range};

use flyby_passes::solids::TAIL;
use flyby_picture::lanes::{LANES, Lanes, Lanes3, ONE, ZERO, clamp, rough_log2, splat};

use super::cells::{Cell, Cells};
use super::density;

pub(super) const MISS: f32 = 1e30;
pub const MOST_STEPS: usize = 64;
/// A ray is first looked at where one blob has the density 0.4, which is about where blended surfaces lie.
pub const ENTRY: f32 = 0.92;
/// It takes more than this many blobs to make a surface of their faded tails alone.
pub const FEW_TAILS: f32 = 10.0;

/// A blob along the rays: its exponent is `least` + `steepness` (depth - `middle`)².
#[derive(Clone, Default)]
struct RayGaussian {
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

/// Four rays on their way.
#[derive(Default)]
struct March {
    bumps: Range<usize>,
    depth: Lanes,
    /// The surface lies at this depth or before it.
    bound: Lanes,
    found: Lanes,
    going: Lanes,
    was_inside: Lanes,
    /// The longest step, and the most that the logarithm of the density can bend.
    longest: Lanes,
    steepest: Lanes,
    /// How near to 0 that logarithm must come.
    tolerance: Lanes,
    /// The density at `depth`, half of its slope, and the next entry into a blob whose middle is still ahead.
    sum: Lanes,
    slope: Lanes,
    next: Lanes,
}

#[derive(Default)]
pub(super) struct Tracer {
    /// Only those that the marches name are in use.
    bumps: Vec<RayGaussian>,
    marches: Vec<March>,
    going: Vec<usize>,
}

impl Tracer {
    pub fn clear(&mut self) {
        self.marches.clear();
    }

    /// Takes a packet, for which nothing is looked for nearer than `from`.
    #[inline(never)]
    pub fn add(&mut self, cells: &Cells, cell: &Cell, rays: &CellRays, from: Lanes) {
        let CellRays { origin, direction, pixels } = *rays;
        let sharpness = cells.field.style.sharpness();
        let reach = splat(if sharpness.is_some() { cells.field.reach * cells.field.reach } else { 0.0 });
        let sharpness = sharpness.unwrap_or(1.0);
        let stretch = direction.dot(direction);
        let per_stretch = ONE / stretch;
        let first = self.marches.last().map_or(0, |march| march.bumps.end);
        if self.bumps.len() < first + cell.len() {
            self.bumps.resize(first + cell.len(), RayGaussian::default());
        }
        let bumps = &mut self.bumps[first..];
        let mut count = 0;
        let mut bound = splat(MISS);
        let mut smallest = splat(MISS);
        let mut tails = ZERO;
        cell.each_ball(
            pixels,
            #[inline(always)]
            |ball| {
                // The surface lies before the first of the blobs' own spheres, so those behind that do not count.
                let counts = bound.simd_gt(splat(ball.front));
                if !counts.any() {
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
                // The root is no number where a ray misses, and then the comparison fails.
                let own = middle - ((ONE - squared) * area).sqrt();
                bound = (own.simd_gt(ZERO) & own.simd_lt(bound)).select(own, bound);
                // Every blob is written down, and kept only if it is near. A branch would be guessed wrong too often.
                let is_within = squared.simd_lt(reach);
                bumps[count] = RayGaussian {
                    least: (squared - ONE) * sharpness,
                    middle,
                    steepness: stretch * (sharpness * ball.per_area),
                    entry: ZERO,
                };
                count += usize::from(is_within.any());
                let is_within = is_within & counts;
                tails += is_within & ONE;
                smallest = smallest.fast_min(is_within.select(splat(ball.least_radius()), smallest));
                ControlFlow::Continue(())
            },
        );

        let faintest = tails.simd_gt(splat(FEW_TAILS)).select(splat(TAIL.1), splat(TAIL.0));
        let mut depth = splat(MISS);
        for index in 0..std::mem::take(&mut count) {
            let RayGaussian { least, middle, steepness, .. } = bumps[index];
            let entry = middle - ((ENTRY - least).fast_max(ZERO) / steepness).sqrt();
            let entry = (least.simd_lt(faintest) & middle.simd_gt(from)).select(entry, splat(MISS));
            depth = depth.fast_min(entry);
            bumps[count] = RayGaussian { least, middle, steepness, entry };
            // Now that the bound is known, some turn out to have all their density behind it.
            let behind = (middle - bound).fast_max(ZERO);
            count += usize::from((least + steepness * behind * behind).simd_lt(splat(TAIL.1)).any());
        }
        // The last step is taken unchecked, and is off by a small share of its length. So it is kept to half a pixel.
        let pixel = if cells.view.flat { ONE } else { depth } * cells.view.pixel;
        let per_smallest = ONE / smallest.fast_min(splat(1e10));
        let longest = per_stretch.sqrt() * smallest.fast_min(splat(1e10)) * 0.7;
        self.marches.push(March {
            bumps: first..first + count,
            going: depth.simd_lt(splat(MISS / 2.0)) & tails.simd_gt(ZERO),
            depth: depth.fast_max(from).fast_max(longest * 0.3).fast_min(bound),
            bound,
            found: bound,
            longest,
            steepest: stretch * sharpness * per_smallest * per_smallest,
            tolerance: clamp(pixel * sharpness * per_smallest, splat(0.06), splat(0.3)),
            ..March::default()
        });
    }

    /// Gives, for each packet, the depth of each hit or `MISS`.
    #[inline(never)]
    pub fn run(&mut self) -> impl Iterator<Item = Lanes> {
        let Self { bumps, marches, going } = self;
        going.clear();
        going.extend(0..marches.len());
        for _ in 0..MOST_STEPS {
            let mut count = 0;
            for at in 0..going.len() {
                going[count] = going[at];
                count += usize::from(marches[going[at]].going.any());
            }
            going.truncate(count);
            if going.is_empty() {
                break;
            }
            going.iter().for_each(|&index| marches[index].sum_up(bumps));
            going.iter().for_each(|&index| marches[index].step());
        }
        marches.iter().map(|march| march.found)
    }
}

impl March {
    #[inline(always)]
    fn sum_up(&mut self, bumps: &[RayGaussian]) {
        let mut sum = ZERO;
        let mut slope = ZERO;
        let mut next = splat(MISS);
        for bump in &bumps[self.bumps.clone()] {
            let before = bump.middle - self.depth;
            let rise = before * bump.steepness;
            let own = density(bump.least + rise * before);
            sum += own;
            slope += own * rise;
            next = next.fast_min(bump.entry + (before.simd_le(ZERO) & splat(MISS)));
        }
        self.sum = sum;
        self.slope = slope;
        self.next = next;
    }

    /// The logarithm of the density bends no more than that of the steepest blob. Where that parabola reaches 0, the
    /// density has reached 1; and for one blob, that is the surface itself.
    #[inline(always)]
    fn step(&mut self) {
        let Self { sum, slope, longest, going, depth, .. } = *self;
        let excess = sum - 1.0;
        let series = excess * (1.0 - excess * (0.5 - excess * 0.33));
        let logarithm = excess.abs().simd_lt(splat(0.4)).select(series, rough_log2(sum + 1e-9) * 0.68);
        let shortfall = -logarithm * sum;
        let discriminant = slope * slope - self.steepest * sum * shortfall;
        let is_rising = slope.simd_gt(ZERO);
        let is_inside = sum.simd_gt(ONE);
        let crosses = discriminant.simd_gt(ZERO) & is_rising;
        let step = shortfall / (slope + crosses.select(discriminant.fast_max(ZERO).sqrt(), slope));
        let step = clamp(is_rising.select(step, is_inside.select(-longest, longest)), longest * -0.5, longest);

        // A ray that all but grazes the surface must come much nearer before it is sure to cross.
        let tolerance = (discriminant * 3.0).simd_gt(slope * slope).select(self.tolerance, splat(0.02));
        let arrived = going & crosses & logarithm.abs().simd_lt(tolerance) & step.abs().simd_lt(longest * 0.4);
        self.bound = (going & is_inside).select(depth, self.bound);
        self.was_inside |= is_inside;
        // Until a ray comes to the next blob, the density can only fall.
        let depth = (depth + step).fast_max(self.next & sum.simd_lt(splat(0.9)) & !self.was_inside);
        self.depth = depth.fast_min(self.bound);
        self.found = going.select(arrived.select(self.depth, self.bound), self.found);
        self.going = going & !arrived & depth.simd_lt(splat(MISS / 2.0)) & depth.simd_gt(ZERO);
    }
}
