//! Choosing where to stand and how much to see.

use std::sync::Arc;

use flyby_animation::show_number;
use flyby_base::{Result, fail};
use glam::DVec3;

use super::{Body, ring_systems};

/// The radius of the body with its rings.
fn extent(body: &Body) -> f64 {
    ring_systems::of(body).map_or(body.size(), |rings| rings.outer)
}

/// A place beside a body: degrees east of its noon and north of its equator, and km from its centre.
pub struct Vantage {
    pub azimuth: f64,
    pub elevation: f64,
    pub distance: f64,
}

impl Vantage {
    /// Where the body is well lit and shows its shape.
    pub fn best(body: &Arc<Body>, time: f64) -> Result<Self> {
        let sun = -body.position(time)?;
        let distance = extent(body).max(0.005) * 6.0;
        // Above the equator on the Sun's side, where rings are lit.
        let height = libm::asin(sun.normalize_or(DVec3::X).dot(body.axes(time).z_axis)).to_degrees();
        Ok(Self { azimuth: 40.0, elevation: height.abs().clamp(18.0, 45.0).copysign(height), distance })
    }

    pub fn offset(&self, body: &Body, time: f64) -> Result<DVec3> {
        if self.distance <= 0.0 {
            fail!("a view's distance cannot be {}; use more than 0 km", show_number(self.distance, 6));
        }
        let north = body.axes(time).z_axis;
        let sun = -body.position(time)?;
        let noon = sun.reject_from_normalized(north).normalize_or(north.any_orthonormal_vector());
        let (up, level) = libm::sincos(self.elevation.to_radians());
        let (east, ahead) = libm::sincos(self.azimuth.to_radians());
        Ok(((noon * ahead + north.cross(noon) * east) * level + north * up) * self.distance)
    }
}

/// The vertical field of view, in degrees, that frames `body` from `offset`, for a frame of this width over height.
pub fn framing_fov(body: &Body, offset: DVec3, time: f64, aspect: f64) -> f64 {
    const WIDEST: f64 = 80.0;
    if body.size() == 0.0 || body.is_craft() && offset.length() > 1000.0 {
        return 20.0;
    }
    let distance = offset.length();
    let tangent = |radius: f64| radius / (distance * distance - radius * radius).max(1e-9).sqrt();
    let mut half_height = tangent(body.size()) * if body.is_craft() { 0.9 } else { 1.3 } / aspect.min(1.0);
    if ring_systems::of(body).is_some() {
        // The near edge of the rings is what reaches furthest up or down.
        let rings = extent(body);
        let height = body.axes(time).z_axis.dot(offset).abs() / distance;
        let near_edge = rings * height / (distance - rings * (1.0 - height * height).sqrt()).max(1e-9);
        half_height = half_height.max(near_edge * 1.1).max(tangent(rings) * 1.08 / aspect);
    }
    (2.0 * libm::atan(half_height).to_degrees()).min(WIDEST)
}
