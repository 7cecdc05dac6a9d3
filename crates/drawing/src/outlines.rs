//! The points of plain figures. Angles are degrees, anticlockwise from the right.

use glam::DVec2;

/// The straight pieces of a curve turn by no more than this, so a full circle loses under 0.03% of its area.
const STEP: f64 = 2.0;

fn toward(degrees: f64) -> DVec2 {
    let (sine, cosine) = libm::sincos(degrees.to_radians());
    DVec2::new(cosine, sine)
}

/// It goes round at most once.
pub fn arc(centre: DVec2, radii: DVec2, from: f64, to: f64) -> Vec<DVec2> {
    let sweep = (to - from).clamp(-360.0, 360.0);
    let steps = (sweep.abs() / STEP).ceil().max(1.0) as u32;
    (0..=steps).map(|step| centre + radii * toward(from + sweep * f64::from(step) / f64::from(steps))).collect()
}

pub fn ellipse(centre: DVec2, radii: DVec2) -> Vec<DVec2> {
    let mut points = arc(centre, radii, 0.0, 360.0);
    points.pop();
    points
}

pub fn sector(centre: DVec2, radius: f64, from: f64, to: f64) -> Vec<DVec2> {
    match (to - from).abs() >= 360.0 {
        true => ellipse(centre, DVec2::splat(radius)),
        false => [vec![centre], arc(centre, DVec2::splat(radius), from, to)].concat(),
    }
}

/// `corner` is the radius of its corners.
pub fn rectangle(centre: DVec2, size: DVec2, corner: f64) -> Vec<DVec2> {
    let corner = corner.min(size.min_element() / 2.0);
    let quarter = |turn: u8| {
        let from = 90.0 * f64::from(turn + 1);
        let pivot = centre + (size / 2.0 - corner) * toward(from + 45.0).signum();
        if corner > 0.0 { arc(pivot, DVec2::splat(corner), from, from + 90.0) } else { vec![pivot] }
    };
    (0..4).flat_map(quarter).collect()
}

/// It stands on a side.
pub fn regular_polygon(centre: DVec2, radius: f64, sides: u32) -> Vec<DVec2> {
    let step = 360.0 / f64::from(sides);
    (0..sides).map(|index| centre + radius * toward(step * (f64::from(index) + 0.5) - 90.0)).collect()
}

/// Its first tip points up.
pub fn star(centre: DVec2, radii: [f64; 2], tips: u32) -> Vec<DVec2> {
    let point =
        |index: u32| centre + radii[index as usize % 2] * toward(90.0 + 180.0 * f64::from(index) / f64::from(tips));
    (0..2 * tips).map(point).collect()
}

/// The outline of a curly brace between two points, whose tip is `depth` to the right of the way.
pub fn brace(from: DVec2, to: DVec2, depth: f64, thickness: f64) -> Vec<DVec2> {
    let (along, length) = (to - from).normalize_and_length();
    let curl = (0.9 * depth).min(length / 4.0);
    // One edge of the first half. The curls are thin at their ends, since the two edges meet there.
    let half = |level: f64| {
        let first = arc(DVec2::new(curl, 0.0), DVec2::new(curl, level), 180.0, 90.0);
        let second = arc(DVec2::new(length / 2.0 - curl, depth), DVec2::new(curl, depth - level), 270.0, 360.0);
        [first, second].concat().into_iter().step_by(3).collect::<Vec<_>>()
    };
    let edge = |level: f64| {
        let first = half(level);
        let mirrored: Vec<DVec2> = first.iter().rev().map(|point| point.with_x(length - point.x)).collect();
        [first, vec![DVec2::new(length / 2.0, depth)], mirrored].concat()
    };
    let [inner, outer] = [-0.5, 0.5].map(|side| edge(depth / 2.0 + side * thickness.min(0.8 * depth)));
    inner
        .into_iter()
        .chain(outer.into_iter().rev())
        .map(|point| from + along * point.x - along.perp() * point.y)
        .collect()
}
