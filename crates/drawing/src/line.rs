//! Polylines. A closed one is unrolled, with its first point again at its end, unless it says otherwise.

use glam::{DAffine3, DVec2, DVec4, Vec4Swizzles};

use super::Stroke;

/// A smooth stroke keeps a corner where it turns by more than about 75 degrees.
const CORNER_COSINE: f64 = 0.26;

/// How much a transform widens a line.
pub fn magnification(by: &DAffine3) -> f64 {
    (by.matrix3.x_axis.length() * by.matrix3.y_axis.length()).sqrt()
}

pub fn length(points: &[DVec4]) -> f64 {
    points.array_windows().map(|[a, b]| a.xy().distance(b.xy())).sum()
}

/// How far along each point is, from 0 to 1.
pub(crate) fn shares(points: &[DVec4]) -> Vec<f64> {
    let mut total = 0.0;
    let mut gone = Vec::with_capacity(points.len());
    gone.push(0.0);
    gone.extend(points.array_windows().map(|[a, b]| {
        total += a.xy().distance(b.xy());
        total
    }));
    let last = (gone.len() - 1).max(1) as f64;
    for (index, gone) in gone.iter_mut().enumerate() {
        *gone = if total > 0.0 { *gone / total } else { index as f64 / last };
    }
    gone
}

pub(crate) fn share_at(points: &[DVec4], index: f64) -> f64 {
    let first = (index as usize).min(points.len() - 1);
    let before = length(&points[..=first]);
    let total = before + length(&points[first..]);
    let step = length(&points[first..points.len().min(first + 2)]);
    if total > 0.0 {
        (before + step * (index - first as f64)) / total
    } else {
        index / (points.len() - 1).max(1) as f64
    }
}

/// The point at an index that may lie between two.
pub(crate) fn at(points: &[DVec4], index: f64) -> DVec4 {
    let first = (index as usize).min(points.len() - 1);
    points[first].lerp(points[(first + 1).min(points.len() - 1)], index - first as f64)
}

/// The index at which a rising list has a value.
pub(crate) fn index_of(list: &[f64], value: f64) -> f64 {
    let next = list.partition_point(|item| *item < value).min(list.len() - 1);
    let from = list[next.saturating_sub(1)];
    let to = list[next];
    next as f64 - if to > from { ((to - value) / (to - from)).clamp(0.0, 1.0) } else { 0.0 }
}

/// The part between two shares of its length.
pub(crate) fn cut(points: &[DVec4], from: f64, to: f64) -> Vec<DVec4> {
    let shares = shares(points);
    let inner = points
        .iter()
        .zip(&shares)
        .filter(|(_, share)| from + 1e-9 < **share && **share < to - 1e-9)
        .map(|sample| *sample.0);
    let end = |share| at(points, index_of(&shares, share));
    [end(from)].into_iter().chain(inner).chain([end(to)]).collect()
}

/// The index of its nearest place to a point, and the distance.
pub fn nearest(points: &[DVec4], point: DVec2) -> (f64, f64) {
    let mut best = (0.0, points[0].xy().distance_squared(point));
    for (index, [a, b]) in points.array_windows().enumerate() {
        let along = b.xy() - a.xy();
        let offset = point - a.xy();
        let share = (offset.dot(along) / along.length_squared().max(1e-300)).clamp(0.0, 1.0);
        let distance = (offset - along * share).length_squared();
        if distance < best.1 {
            best = (index as f64 + share, distance);
        }
    }
    (best.0, best.1.sqrt())
}

/// Positive if it runs anticlockwise. It need not be unrolled.
pub fn area(points: &[DVec4]) -> f64 {
    let first = points[0].xy();
    points.array_windows().map(|[a, b]| (a.xy() - first).perp_dot(b.xy() - first)).sum::<f64>() / 2.0
}

/// How often it goes round a point, anticlockwise. It need not be unrolled.
pub(crate) fn winding(points: &[DVec4], point: DVec2) -> i32 {
    let crossing = |(a, b): (&DVec4, &DVec4)| {
        let left = (b.xy() - a.xy()).perp_dot(point - a.xy()) > 0.0;
        i32::from(a.y <= point.y && b.y > point.y && left) - i32::from(a.y > point.y && b.y <= point.y && !left)
    };
    points.iter().zip(points.iter().cycle().skip(1)).map(crossing).sum()
}

pub fn bounds<'a>(points: impl IntoIterator<Item = &'a DVec4>) -> [DVec2; 2] {
    let [min, max] = points
        .into_iter()
        .fold([DVec2::INFINITY, DVec2::NEG_INFINITY], |[min, max], point| [min.min(point.xy()), max.max(point.xy())]);
    if min.x <= max.x { [min, max] } else { [DVec2::ZERO; 2] }
}

pub fn extent(strokes: &[Stroke]) -> [DVec2; 2] {
    bounds(strokes.iter().flat_map(|stroke| &stroke.points))
}

/// With more points, so that no step is longer than `most`, within reason.
pub(crate) fn subdivided(points: &[DVec4], most: f64) -> Vec<DVec4> {
    let most = most.max(length(points) / 2000.0);
    let steps = |&[a, b]: &[DVec4; 2]| {
        let count = (a.xy().distance(b.xy()) / most).ceil().max(1.0);
        (0..count as usize).map(move |step| a.lerp(b, step as f64 / count))
    };
    points.array_windows().flat_map(steps).chain(points.last().copied()).collect()
}

/// A curve through points that are not unrolled. Each piece is the cubic that is nearest to an arc of a circle.
pub(crate) fn smoothed(points: &[DVec4], closed: bool) -> Vec<DVec4> {
    let count = points.len();
    let heading = |index: usize| {
        let exists = closed || index + 1 < count;
        (points[(index + 1) % count].xy() - points[index % count].xy()).try_normalize().filter(|_| exists)
    };
    let tangent = |index: usize| {
        let before = heading(index % count + count - 1).or(index.checked_sub(1).and_then(heading))?;
        let after = heading(index)?;
        (before.dot(after) > CORNER_COSINE).then(|| (before + after).normalize())
    };
    let mut curve = Vec::new();
    for index in 0..if closed { count } else { count - 1 } {
        let from = points[index];
        let to = points[(index + 1) % count];
        let chord = heading(index).unwrap_or(DVec2::X);
        // Where there is no tangent, the piece mirrors its other end.
        let mirrored = |other: Option<DVec2>| other.map_or(chord, |other| -other.reflect(chord));
        let first = tangent(index);
        let last = tangent(index + 1);
        let start = first.unwrap_or(mirrored(last));
        let end = last.unwrap_or(mirrored(first));
        let handle = |tangent: DVec2| tangent * from.xy().distance(to.xy()) * 2.0 / (3.0 * (1.0 + tangent.dot(chord)));
        let a = from.xy() + handle(start);
        let b = to.xy() - handle(end);
        let turn = start.distance(chord) + end.distance(chord);
        // A long, gentle piece needs more steps than its turn calls for, to stay within a fifth of a unit.
        let by_length = (from.xy().distance(to.xy()) * turn / 1.6).sqrt().min(32.0);
        let steps = (turn / 0.06).max(by_length).ceil().max(1.0);
        curve.extend((0..steps as usize).map(|step| {
            let t = step as f64 / steps;
            let s = 1.0 - step as f64 / steps;
            let place = from.xy() * (s * s * s) + (a * s + b * t) * (3.0 * s * t) + to.xy() * (t * t * t);
            from.lerp(to, t).with_xy(place)
        }));
    }
    curve.extend(points.last().filter(|_| !closed));
    curve
}

pub(crate) fn middle<'a>(points: impl IntoIterator<Item = &'a DVec4>) -> DVec2 {
    let [min, max] = bounds(points);
    min.midpoint(max)
}

/// The mean place of its ink.
pub(crate) fn centroid(points: &[DVec4]) -> DVec2 {
    let moments = points.array_windows().map(|[a, b]| a.xy().midpoint(b.xy()) * a.xy().distance(b.xy()));
    moments.sum::<DVec2>() / length(points).max(1e-300)
}
