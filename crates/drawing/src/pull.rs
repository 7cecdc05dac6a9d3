//! Pulling one point of a drawing.

use glam::{DVec2, DVec4, Vec4Swizzles};

use super::nearby::{LinePoint, Segments};
use super::{Cel, Stroke, line};

/// The points of a curve follow a pull as far along it as a share of the pull's length: a short way for a spike, and a
/// long way at an end, which should swing and not kink.
const FOLLOWING: (f64, f64) = (0.45, 2.0);
/// A stroke of straight lines with more points than this stands for a curve.
const DENSE: usize = 24;

/// A stroke as it is seen, and where its written points are on that.
struct SeenStroke {
    seen: Vec<DVec4>,
    /// For each written point, unrolled, its index in what is seen.
    knots: Vec<f64>,
}

impl SeenStroke {
    fn of(stroke: &Stroke) -> Self {
        let seen = stroke.flattened().unrolled();
        let mut next = 0;
        let knot = |point: &DVec4| {
            next += seen[next.min(seen.len())..].iter().position(|shown| shown.xy() == point.xy()).unwrap_or(0) + 1;
            (next - 1) as f64
        };
        Self { knots: stroke.unrolled().iter().map(knot).collect(), seen }
    }

    /// The point at an index of the written ones.
    fn at(&self, written: f64) -> DVec2 {
        let first = (written as usize).min(self.knots.len() - 1);
        let [from, to] = [first, first + 1].map(|knot| self.knots[knot.min(self.knots.len() - 1)]);
        line::at(&self.seen, from + (to - from) * (written - first as f64)).xy()
    }

    fn crossings(&self) -> usize {
        Segments::of([(0, &self.seen[..])].into_iter()).crossings().take(100_000).flatten().count()
    }
}

/// Gives a stroke a written point at an index of what is seen of it, unless one is within `slack`. Returns that point.
pub(crate) fn add_point(stroke: &mut Stroke, seen: f64, slack: f64) -> DVec2 {
    let curve = SeenStroke::of(stroke);
    let point = line::at(&curve.seen, seen);
    let before = line::index_of(&curve.knots, seen) as usize;
    let neighbours = [before, before + 1].map(|knot| curve.at(knot as f64));
    let known = neighbours.into_iter().find(|neighbour| neighbour.distance(point.xy()) <= slack);
    if known.is_none() {
        stroke.points.insert((before + 1).min(stroke.points.len()), point);
    }
    known.unwrap_or(point.xy())
}

/// How far along the line each of its points is from the nearest that lies at `point`. It is unrolled.
fn distances(points: &[DVec4], closed: bool, point: DVec2) -> Vec<f64> {
    let length = line::length(points);
    let gone: Vec<f64> = line::shares(points).into_iter().map(|share| share * length).collect();
    let pulled: Vec<f64> =
        points.iter().zip(&gone).filter(|entry| entry.0.xy() == point).map(|entry| *entry.1).take(16).collect();
    let apart = |along: f64| if closed { along.min(length - along) } else { along };
    gone.iter().map(|own| pulled.iter().map(|at| apart((own - at).abs())).fold(f64::INFINITY, f64::min)).collect()
}

/// A stroke with a point at `from`, before and after the pull, with as many points in both.
fn pulled(stroke: &Stroke, from: DVec2, to: DVec2) -> [Stroke; 2] {
    let is_end =
        !stroke.closed && [stroke.points.first(), stroke.points.last()].iter().flatten().any(|end| end.xy() == from);
    let reach = if is_end { FOLLOWING.1 } else { FOLLOWING.0 } * from.distance(to);
    let moved = |stroke: &Stroke, reach: f64| {
        let mut moved = stroke.clone();
        for (point, away) in moved.points.iter_mut().zip(distances(&stroke.unrolled(), stroke.closed, from)) {
            let share = (1.0 - away / reach).max(0.0).powi(2);
            *point = point.with_xy(if point.xy() == from { to } else { point.xy() + (to - from) * share });
        }
        moved
    };
    let alone = moved(stroke, 0.0);
    let is_crowded =
        distances(&stroke.unrolled(), stroke.closed, from).iter().any(|&distance| 0.0 < distance && distance < reach);
    let is_curve = stroke.smooth || stroke.points.len() > DENSE;
    if !is_curve || !is_crowded && SeenStroke::of(&alone).crossings() <= SeenStroke::of(stroke).crossings() {
        return [stroke.clone(), alone];
    }
    // The sides of the spike need points of their own, or the curve through them would swing across it.
    let mut before = stroke.clone();
    for step in [-1.3, -1.0, -0.66, -0.33, 0.33, 0.66, 1.0, 1.3] {
        let seen = SeenStroke::of(&before).seen;
        let share = line::share_at(&seen, line::nearest(&seen, from).0) + step * reach / line::length(&seen);
        let share = if stroke.closed { share.rem_euclid(1.0) } else { share.clamp(0.0, 1.0) };
        add_point(&mut before, line::index_of(&line::shares(&seen), share), 0.2 * reach);
    }
    let after = moved(&before, reach);
    [before, after]
}

/// The written point that a pull at `from` takes. With a distance to look `within`, one is added if only a line is near.
fn grabbed(cel: &mut Cel, from: DVec2, within: Option<f64>) -> Option<DVec2> {
    let points =
        cel.strokes.iter().filter(|stroke| !stroke.poured).flat_map(|stroke| &stroke.points).map(|point| point.xy());
    let nearest = points.min_by(|a, b| a.distance_squared(from).total_cmp(&b.distance_squared(from)))?;
    let Some(within) = within.filter(|&reach| nearest.distance(from) > reach) else { return Some(nearest) };
    let strokes = cel.strokes.iter_mut().filter(|stroke| !stroke.poured);
    let places = strokes.map(|stroke| (line::nearest(&stroke.flattened().unrolled(), from), stroke));
    let ((at, _), stroke) = places.filter(|place| place.0.1 <= within).min_by(|a, b| a.0.1.total_cmp(&b.0.1))?;
    Some(add_point(stroke, at, 0.0))
}

/// Moves a point and any at the same place, and the ends of strokes that touch what moves, so that all stays joined.
pub fn pull_point(cel: &mut Cel, from: DVec2, to: DVec2, within: Option<f64>) {
    let Some(from) = grabbed(cel, from, within).filter(|&from| from != to) else { return };
    let mut curves = Vec::new();
    for stroke in cel.strokes.iter_mut().filter(|stroke| !stroke.poured) {
        let is_pulled = stroke.points.iter().any(|point| point.xy() == from);
        let [before, after] = if is_pulled { pulled(stroke, from, to) } else { [stroke.clone(), stroke.clone()] };
        curves.push((SeenStroke::of(&before), is_pulled.then(|| SeenStroke::of(&after)), stroke.style.inked()));
        *stroke = after;
    }
    let all = Segments::of(curves.iter().map(|curve| &curve.0.seen[..]).enumerate());
    let displacement = |stroke: usize, seen: f64| {
        let (before, after, _) = &curves[stroke];
        let written = line::index_of(&before.knots, seen);
        after.as_ref().map_or(DVec2::ZERO, |after| after.at(written) - before.at(written))
    };
    let widest = curves.iter().map(|curve| curve.2).fold(0.0, f64::max);
    for ((index, (own, _, width)), stroke) in curves.iter().enumerate().zip(&mut cel.strokes) {
        let ends = [(0, 0.0), (stroke.points.len() - 1, own.seen.len() as f64 - 1.0)];
        for (end, seen) in ends.into_iter().filter(|_| !stroke.closed && own.seen.len() > 1) {
            let is_touched = |place: &LinePoint| {
                let is_elsewhere = place.line != index || (place.at - seen).abs() > 0.5 * own.seen.len() as f64;
                is_elsewhere && place.distance <= width.midpoint(curves[place.line].2)
            };
            let near = all.around(line::at(&own.seen, seen).xy()).take_while(|place| place.distance <= widest).take(64);
            let by =
                near.filter(is_touched).map(|place| displacement(place.line, place.at)).find(|by| *by != DVec2::ZERO);
            if let Some(by) = by.filter(|_| displacement(index, seen) == DVec2::ZERO) {
                stroke.points[end] += by.extend(0.0).extend(0.0);
            }
        }
    }
    for point in cel.strokes.iter_mut().filter(|stroke| stroke.poured).flat_map(|stroke| &mut stroke.points) {
        let by = all.around(point.xy()).next().map_or(DVec2::ZERO, |place| displacement(place.line, place.at));
        *point += by.extend(0.0).extend(0.0);
    }
}
