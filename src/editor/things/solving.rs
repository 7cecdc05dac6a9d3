//! Finds the numbers that put something at a point of the screen.
//!
//! Between a line's numbers and the screen lie transforms, axes, cameras and other things. Rather than undo each of
//! those, Newton's method tries numbers on the frame itself.

use glam::{DMat3, DVec3};

const MOST_ROUNDS: usize = 12;
/// A miss of less than this many units of a flat layer cannot be seen.
const NEAR_ENOUGH: f64 = 0.02;
/// A number is tried this far on, on the screen, to find its slope.
const PROBES: std::ops::Range<f64> = 0.05..20.0;

/// How far some numbers have to change.
pub(super) struct Solution {
    pub change: DVec3,
    /// For each, the power of ten to which it can be rounded without a pixel's difference.
    pub precision: DVec3,
    pub miss: f64,
}

/// The slope of a measure along one axis, tried at a distance that suits its units.
fn slope(
    measure: &mut dyn FnMut(DVec3) -> Option<DVec3>,
    at: DVec3,
    here: DVec3,
    axis: usize,
    step: &mut f64,
) -> Option<DVec3> {
    let mut found = None;
    for _ in 0..MOST_ROUNDS {
        let moved = measure(at + DVec3::AXES[axis] * *step).map(|there| there - here);
        let distance = moved.map_or(1e4, DVec3::length);
        found = moved.map(|moved| moved / *step).or(found);
        if PROBES.contains(&distance) {
            break;
        }
        *step /= distance.clamp(1e-4, 1e4);
    }
    found
}

/// `measure` gives a place on the screen and a depth, for a change of the first `count` numbers. With `is_linear`, one
/// step is taken on trust.
pub(super) fn solve(
    measure: &mut dyn FnMut(DVec3) -> Option<DVec3>,
    count: usize,
    start: DVec3,
    target: DVec3,
    is_linear: bool,
) -> Option<Solution> {
    let used = DVec3::new(1.0, 1.0, if count == 3 { 1.0 } else { 0.0 });
    let mut change = DVec3::ZERO;
    let mut here = start;
    let mut steps = [1.0; 3];
    let mut slopes = DMat3::IDENTITY;
    for round in 0..MOST_ROUNDS {
        let miss = (target - here) * used;
        if miss.length() < NEAR_ENOUGH && round > 0 {
            break;
        }
        for (axis, step) in steps.iter_mut().enumerate().take(count) {
            *slopes.col_mut(axis) = slope(measure, change, here, axis, step)? * used;
        }
        let leap = Some(slopes.inverse() * miss).filter(|leap| leap.is_finite())?;
        if is_linear {
            change = leap;
            here = target;
            break;
        }
        let is_nearer = |there: &DVec3| ((target - *there) * used).length() <= miss.length();
        let mut shorter = (0..8).map(|halvings| change + leap / f64::from(1 << halvings));
        let Some(better) = shorter.find_map(|tried| Some((tried, measure(tried).filter(is_nearer)?))) else { break };
        (change, here) = better;
    }
    let finest = if count == 3 { 0.5 } else { 1.01 };
    let precision = [0, 1, 2].map(|axis| libm::floor(libm::log10(finest / slopes.col(axis).length())));
    Some(Solution { change, precision: precision.into(), miss: (target - here).truncate().length() })
}

/// A number rounded to a power of ten.
pub(super) fn rounded(number: f64, power: f64) -> f64 {
    let unit = libm::pow(10.0, power.abs());
    0.0 + if power < 0.0 { (number * unit).round() / unit } else { (number / unit).round() * unit }
}
