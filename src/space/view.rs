//! Choosing where to stand and how much to see.

use glam::{DMat3, DVec3};

use super::{Body, saturn_rings};
use crate::source::Result;

/// Layers have y up, so the celestial north pole (J2000's z) becomes y. Likewise for a body's own axes.
pub(crate) const WORLD_FROM_J2000: DMat3 = DMat3::from_cols(DVec3::Z, DVec3::X, DVec3::Y);

/// The radius of the body with its rings.
fn extent(body: &Body) -> f64 {
    if body.name == saturn_rings::PLANET { saturn_rings::OUTER } else { body.radius() }
}

/// A place from which `body` is well lit and shows its shape, relative to it.
pub(crate) fn vantage(body: &Body, time: f64) -> Result<DVec3> {
    let north = body.axes(time).z_axis;
    let sunward = (-body.position(time)?).normalize_or(DVec3::X);
    let noon = sunward.reject_from_normalized(north).normalize_or(north.any_orthonormal_vector());
    // To one side of the Sun, and above the equator on its side, where rings are lit.
    let sun_height = libm::asin(sunward.dot(north));
    let (up, level) = libm::sincos(sun_height.abs().max(18f64.to_radians()).copysign(sun_height));
    let (east, ahead) = libm::sincos(40f64.to_radians());
    Ok(((noon * ahead + north.cross(noon) * east) * level + north * up) * extent(body).max(0.01) * 6.0)
}

/// The vertical field of view, in degrees, that frames `body` from `offset`, for a frame of this width over height.
pub(crate) fn framing_fov(body: &Body, offset: DVec3, time: f64, aspect: f64) -> f64 {
    const WIDEST: f64 = 80.0;
    if body.globe.is_none() {
        return 20.0;
    }
    let distance = offset.length();
    let tangent = |radius: f64| radius / (distance * distance - radius * radius).max(1e-9).sqrt();
    let mut half_height = tangent(body.radius()) * 1.3 / aspect.min(1.0);
    if body.name == saturn_rings::PLANET {
        // The near edge of the rings is what reaches furthest up or down.
        let (rings, height) = (extent(body), body.axes(time).z_axis.dot(offset).abs() / distance);
        let near_edge = rings * height / (distance - rings * (1.0 - height * height).sqrt()).max(1e-9);
        half_height = half_height.max(near_edge * 1.1).max(tangent(rings) * 1.08 / aspect);
    }
    (2.0 * libm::atan(half_height).to_degrees()).min(WIDEST)
}
