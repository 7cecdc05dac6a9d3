//! Turns formulas into lines, and cuts lines at the edges of a graph.

use flyby_animation::{Formula, Name};
use flyby_base::{Error, Result};
use flyby_drawing::{Stroke, Style};
use flyby_film::{Axes, Stage};
use glam::DVec2;

/// A line starts as this many pieces. It is prime, so that few waves fall in step with it.
const FIRST_PIECES: u32 = 97;
const MOST_HALVINGS: u32 = 10;
const MOST_POINTS: usize = 12_000;
/// How far a line may stray from its curve, in the units of a flat layer.
const TOLERANCE: f64 = 0.08;
/// A piece that is still this long when it cannot be halved again is a jump.
const JUMP: f64 = 12.0;
/// A point that parts a line.
pub(super) const GAP: DVec2 = DVec2::NAN;

/// A formula with some locals. It has no value where it is not finite, as at a pole.
pub(super) fn value_at(stage: &mut Stage, formula: &Formula, locals: &[(&Name, f64)]) -> Result<Option<f64>> {
    let outer = stage.scope.locals.len();
    stage.scope.locals.extend(locals.iter().map(|(name, value)| (Name::clone(name), (*value).into())));
    let value = stage.scope.number(formula);
    stage.scope.locals.truncate(outer);
    let is_undefined = |error: &Error| error.message().starts_with(flyby_animation::NOT_FINITE);
    value.map(Some).or_else(|error| if is_undefined(&error) { Ok(None) } else { Err(error) })
}

/// The points of a curve between two values of its parameter, closely enough for where `place` puts them.
pub(super) fn sampled(
    point: &mut dyn FnMut(f64) -> Result<DVec2>,
    place: &dyn Fn(DVec2) -> DVec2,
    [from, to]: [f64; 2],
) -> Result<Vec<DVec2>> {
    let mut reached = (from, point(from)?);
    let mut points = vec![reached.1];
    for piece in 1..=FIRST_PIECES {
        let end = from + (to - from) * f64::from(piece) / f64::from(FIRST_PIECES);
        let mut ahead = vec![(end, point(end)?, 0)];
        while let Some((at, next, halvings)) = ahead.pop() {
            let halfway = reached.0.midpoint(at);
            let middle = point(halfway)?;
            let [a, b, c] = [reached.1, middle, next].map(|own| if own.is_finite() { place(own) } else { GAP });
            let is_undefined = !a.is_finite() && !b.is_finite() && !c.is_finite();
            let is_far_off = [a, b, c].iter().all(|own| own.y > 1e4) || [a, b, c].iter().all(|own| own.y < -1e4);
            let along = (c - a).normalize_or(DVec2::X);
            let is_straight = along.perp_dot(b - a).abs() <= TOLERANCE
                && b.distance(a.midpoint(c)) <= 0.3 * a.distance(c) + TOLERANCE;
            if is_straight || is_undefined || is_far_off || points.len() >= MOST_POINTS {
                points.extend([middle, next]);
            } else if halvings < MOST_HALVINGS {
                ahead.extend([(at, next, halvings + 1), (halfway, middle, halvings + 1)]);
                continue;
            } else {
                points.extend((a.distance(c) > JUMP).then_some(GAP).into_iter().chain([next]));
            }
            reached = (at, next);
        }
    }
    Ok(points)
}

/// The stretches between a line's gaps.
pub(super) fn stretches(points: &[DVec2]) -> impl Iterator<Item = &[DVec2]> {
    points.split(|point| !point.is_finite()).filter(|stretch| !stretch.is_empty())
}

/// The part of a segment that lies in the unit square, as shares of its length.
fn inside(from: DVec2, to: DVec2) -> Option<[f64; 2]> {
    let mut range = [0.0f64, 1.0f64];
    for axis in 0..2 {
        let step = to[axis] - from[axis];
        let [a, b] = [-1e-9, 1.0 + 1e-9].map(|edge| (edge - from[axis]) / step);
        range = [range[0].max(a.min(b)), range[1].min(a.max(b))];
    }
    (range[0] <= range[1]).then_some(range)
}

/// A line in the units of some axes, as the strokes that show within their box.
pub(super) fn clipped(axes: &Axes, points: &[DVec2], style: Style) -> Vec<Stroke> {
    let mut lines: Vec<Vec<DVec2>> = Vec::new();
    for stretch in stretches(points) {
        let shares: Vec<DVec2> =
            stretch.iter().map(|point| axes.shares(*point).clamp(DVec2::splat(-1e9), DVec2::splat(1e9))).collect();
        // A value between two gaps shows as a dot.
        lines.extend((shares.len() == 1 && inside(shares[0], shares[0]).is_some()).then(|| shares.clone()));
        let mut goes_on = false;
        for &[from, to] in shares.array_windows() {
            let range = inside(from, to);
            if let Some([enters, leaves]) = range {
                lines.extend((!goes_on).then(|| vec![from.lerp(to, enters)]));
                lines.last_mut().into_iter().for_each(|line| line.push(from.lerp(to, leaves)));
            }
            goes_on = range.is_some_and(|[_, leaves]| leaves >= 1.0);
        }
    }
    let placed = |line: Vec<DVec2>| {
        Stroke::through(line.into_iter().map(|share| axes.placing.transform_point2(share)), false, style)
    };
    lines.into_iter().map(placed).collect()
}

/// A polygon in the units of some axes, as far as it lies within their box.
pub(super) fn clipped_area(axes: &Axes, corners: impl Iterator<Item = DVec2>, style: Style) -> Option<Stroke> {
    let mut shares: Vec<DVec2> =
        corners.map(|point| axes.shares(point).clamp(DVec2::splat(-1e9), DVec2::splat(1e9))).collect();
    for axis in 0..2 {
        shares = flyby_mesh::clip_polygon(&shares, |point| point[axis], DVec2::lerp);
        shares = flyby_mesh::clip_polygon(&shares, |point| 1.0 - point[axis], DVec2::lerp);
    }
    (shares.len() > 2)
        .then(|| Stroke::through(shares.into_iter().map(|share| axes.placing.transform_point2(share)), true, style))
}

/// The part of a line between two values of x. Its ends lie on the line as the axes draw it.
pub(super) fn between(axes: &Axes, points: &[DVec2], [low, high]: [f64; 2]) -> Vec<DVec2> {
    let mut kept = Vec::new();
    let mut before = GAP;
    for &point in points {
        let edges = if before.x <= point.x { [low, high] } else { [high, low] };
        for edge in edges.into_iter().filter(|edge| (before.x - edge) * (point.x - edge) < 0.0) {
            let [a, b] = [before, point].map(|own| axes.shares(own));
            let y = a.y + (b.y - a.y) * (axes.scales[0].share(edge) - a.x) / (b.x - a.x);
            kept.push(DVec2::new(edge, axes.scales[1].value(y)));
        }
        let next = if (low..=high).contains(&point.x) { point } else { GAP };
        kept.extend((next.is_finite() || kept.last().is_some_and(|last| last.is_finite())).then_some(next));
        before = point;
    }
    kept
}

/// A long line with only the lowest and the highest point of each short stretch, which looks the same.
pub(super) fn thinned(points: Vec<DVec2>) -> Vec<DVec2> {
    const STRETCHES: usize = 2000;
    if points.len() <= 3 * STRETCHES {
        return points;
    }
    let extremes = |stretch: &[DVec2]| {
        let finite = || stretch.iter().copied().enumerate().filter(|(_, point)| point.is_finite());
        let ends = finite().min_by(|a, b| a.1.y.total_cmp(&b.1.y)).zip(finite().max_by(|a, b| a.1.y.total_cmp(&b.1.y)));
        ends.map_or([GAP; 2], |(low, high)| if low.0 < high.0 { [low.1, high.1] } else { [high.1, low.1] })
    };
    let inner = points.chunks(points.len().div_ceil(STRETCHES)).flat_map(extremes);
    points.first().copied().into_iter().chain(inner).chain(points.last().copied()).collect()
}
