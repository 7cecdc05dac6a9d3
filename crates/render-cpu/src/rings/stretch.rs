//! Settles a stretch of a row by one packet of rays, where it is empty or where even rings change smoothly along it.

use flyby_picture::Quad;
use flyby_picture::lanes::{INDEX, LANES, Lanes3, ONE, ZERO, splat};

use super::PreparedRings;
use crate::footprint::{STRETCH_QUADS, STRETCH_SPACING, Stretch};
use crate::rays::Ray;

/// No edge may lie within this many pixels of a ray. That is half of their spacing, and room to spare.
const MARGIN: f32 = 0.75 * STRETCH_SPACING;
/// The inner rays' colours may stray by this share from the line between those of the outer ones.
const MOST_BEND: f32 = 0.001;

impl PreparedRings {
    /// Paints the stretch that has these rays, and returns whether it could.
    #[inline(never)]
    pub(super) fn settle(&self, ray: &Ray, quads: &mut Stretch) -> bool {
        let hit = self.rays.meet_plane(ray);
        if !hit.ahead.all() || !self.is_steep(&hit) {
            return false;
        }
        let (radius, per_column, per_row) = hit.radius();
        // A ray that passes the centre nears it sooner than the slope of the radius says.
        let [dx, dz] = hit.per_column;
        let margin = (dx * dx + dz * dz).sqrt() * MARGIN + per_column.abs() + per_row.abs();
        let [is_inside, is_outside] = self.matter.clears_edges(radius, margin);
        if is_outside {
            return true;
        }
        if !is_inside || !self.matter.is_even() || self.spokes.is_some() || !self.within_half(&hit).simd_gt(ZERO).all()
        {
            return false;
        }
        let point = Lanes3 { x: hit.x, y: ZERO, z: hit.z };
        let spacing = hit.footprint() * STRETCH_SPACING;
        if !self.suns.iter().all(|sun| sun.light.is_even_along(point, spacing)) {
            return false;
        }
        let Some([first, second, third, last]) = self.shade(ray, &hit, ONE).map(Quad::pixels) else { return false };
        if !(first + last - second - third).abs().simd_le((first + last) * MOST_BEND).all() {
            return false;
        }
        let per_column = (last - first) * (1.0 / (STRETCH_QUADS * LANES - 1) as f32);
        let [first, per_column] = [first, per_column].map(|color| Quad::from_pixels([color; LANES]));
        let mut color = first + per_column * INDEX;
        let per_quad = per_column * splat(LANES as f32);
        for quad in quads {
            quad.paint(color);
            color = color + per_quad;
        }
        true
    }
}
