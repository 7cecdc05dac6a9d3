//! Clipping polygons, in any number of dimensions.

use std::ops::{Div, Sub};

/// The part of a polygon where `side` is not negative, by Sutherland and Hodgman's method. `between` gives the point at
/// a share of the way from one corner to the next.
pub fn clip_polygon<Point: Copy, Number>(
    polygon: &[Point],
    side: impl Fn(Point) -> Number,
    between: impl Fn(Point, Point, Number) -> Point,
) -> Vec<Point>
where
    Number: Copy + Default + PartialOrd + Sub<Output = Number> + Div<Output = Number>,
{
    let is_inside = |side: Number| side >= Number::default();
    let mut kept = Vec::with_capacity(polygon.len() + 1);
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let side_from = side(from);
        let side_to = side(to);
        if is_inside(side_from) {
            kept.push(from);
        }
        if is_inside(side_from) != is_inside(side_to) {
            kept.push(between(from, to, side_from / (side_from - side_to)));
        }
    }
    kept
}
