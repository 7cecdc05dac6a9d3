//! Cubic Bézier curves, in two or three dimensions and at either precision.

use std::ops::{Add, Mul, Sub};

use glam::Vec2;

pub(crate) fn point<Point, Number>(&[a, b, c, d]: &[Point; 4], t: Number) -> Point
where
    Point: Copy + Add<Output = Point> + Mul<Number, Output = Point>,
    Number: Copy + From<f32> + Mul<Output = Number> + Sub<Output = Number>,
{
    let s = Number::from(1.0) - t;
    let three = Number::from(3.0);
    (a * s + b * (three * t)) * (s * s) + (c * (three * s) + d * t) * (t * t)
}

/// Adds a curve to a path as chords that stray no farther than `tolerance`. Its first point is left out.
pub fn flatten(curve: [Vec2; 4], tolerance: f32, path: &mut Vec<Vec2>) {
    let [a, b, c, d] = curve;
    let bend = 6.0 * (a + c - b * 2.0).length().max((b + d - c * 2.0).length());
    let count = ((bend / (8.0 * tolerance)).sqrt().ceil() as usize).clamp(4, 32);
    path.extend((1..count).map(|step| point(&curve, step as f32 / count as f32)));
    path.push(d);
}
