//! How much of the Sun a body hides.

use std::f64::consts::PI;

use glam::{DAffine3, DVec3};

/// The share of a disc of radius `sun` that one of radius `body` leaves to be seen, with their centres `apart`.
pub(crate) fn uncovered(sun: f64, body: f64, apart: f64) -> f64 {
    if apart >= sun + body {
        return 1.0;
    }
    if apart <= (sun - body).abs() {
        return (1.0 - (body / sun).powi(2)).max(0.0);
    }
    // The lens between them is a segment of each.
    let segment = |own: f64, other: f64| {
        let half = libm::acos(((apart * apart + own * own - other * other) / (2.0 * apart * own)).clamp(-1.0, 1.0));
        own * own * (half - libm::sin(2.0 * half) / 2.0)
    };
    (1.0 - (segment(sun, body) + segment(body, sun)) / (PI * sun * sun)).clamp(0.0, 1.0)
}

/// The share of the Sun that is seen from `point`, past a unit sphere in the pose `globe`. `radius` is the Sun's angle.
pub(crate) fn past(globe: &DAffine3, point: DVec3, toward_sun: DVec3, radius: f64) -> f64 {
    let from_camera = globe.inverse();
    let centre = -from_camera.transform_point3(point);
    let sun = from_camera.matrix3 * toward_sun;
    let apart = libm::atan2(centre.cross(sun).length(), centre.dot(sun));
    if centre.length() <= 1.0 { 1.0 } else { uncovered(radius, libm::asin(1.0 / centre.length()), apart) }
}
