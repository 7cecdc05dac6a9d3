//! Rings seen nearly edge-on, where they may be far thinner than a pixel.
//!
//! Samples at fixed places would hit and miss them, and flicker. Instead each pixel is crossed at right angles to the
//! rings' horizon, and sampled only along the stretch that lies within their outer edge.

use glam::{DVec2, DVec3};

/// The stretch of the pixel's crossing, from -0.5 to 0.5, whose rays land within `outer` of the rings' centre.
///
/// Rays are (direction, moment); `across` is their change over the crossing, along which they point ever higher.
/// `eye_height` is the camera's height above the plane, unless the lens is flat.
pub fn stretch(ray: (DVec3, DVec3), across: (DVec3, DVec3), outer: f64, eye_height: Option<f64>) -> Option<(f64, f64)> {
    // A ray lands at P / w, and both parts are linear along the crossing: |P|² < (outer w)² is a quadratic.
    let landing = |(direction, moment): (DVec3, DVec3)| (DVec2::new(moment.z, -moment.x) / outer, direction.y);
    let (point, weight) = landing(ray);
    let (point_step, weight_step) = landing(across);
    let a = point_step.length_squared() - weight_step * weight_step;
    let b = point.dot(point_step) - weight * weight_step;
    let twist = point.perp_dot(point_step);
    let discriminant = (point_step * weight - point * weight_step).length_squared() - twist * twist;
    if discriminant <= 0.0 || a == 0.0 {
        return None;
    }
    let first = (-b - discriminant.sqrt()) / a;
    let second = (-b + discriminant.sqrt()) / a;
    let (from, to) = match eye_height {
        _ if a > 0.0 => (first, second),
        // The camera is over the disc, which then fills all the view from its edge to the camera's feet.
        Some(height) if height > 0.0 => (f64::NEG_INFINITY, second),
        _ => (first, f64::INFINITY),
    };
    let from = from.max(-0.5);
    let to = to.min(0.5);
    (from < to).then_some((from, to))
}
