//! Settles a stretch of a row by one packet of rays, where it is empty or where even rings change smoothly along it.

use flyby_picture::Quad;
use flyby_picture::lanes::{INDEX, LANES, Lanes3, ONE, ZERO, splat};

use super::PreparedRings;
use crate::rays::Ray;

const COLUMNS: usize = 32;
/// The four rays run from the first pixel to the last, this many pixels apart.
const SPACING: f32 = (COLUMNS - 1) as f32 / (LANES - 1) as f32;
/// No edge may lie within this many pixels of a ray. That is half of their spacing, and room to spare.
const MARGIN: f32 = 0.75 * SPACING;
/// The inner rays' colours may stray by this share from the line between those of the outer ones.
const MOST_BEND: f32 = 0.001;

#[derive(Default)]
pub(super) struct Stretch {
    row: usize,
    left: usize,
    right: usize,
    fill: Fill,
}

#[derive(Default)]
enum Fill {
    /// Each pixel needs its own ray.
    #[default]
    Varied,
    Empty,
    Ramp {
        first: Quad,
        per_column: Quad,
    },
}

impl Stretch {
    #[inline(always)]
    pub fn holds(&self, column: usize, row: usize) -> bool {
        row == self.row && column < self.right
    }

    /// What to paint on the quad at a column, if that is settled.
    #[inline(always)]
    pub fn color_at(&self, column: usize) -> Option<Option<Quad>> {
        match self.fill {
            Fill::Varied => None,
            Fill::Empty => Some(None),
            Fill::Ramp { first, per_column } => Some(Some(first + per_column * (INDEX + (column - self.left) as f32))),
        }
    }
}

impl PreparedRings {
    /// The stretch whose first quad has these rays.
    #[inline(never)]
    pub(super) fn stretch(&self, first: &Ray, left: usize, row: usize) -> Stretch {
        let ray = first.stepped(&self.rays.per_column, INDEX * (SPACING - 1.0));
        Stretch { row, left, right: left + COLUMNS, fill: self.fill(&ray).unwrap_or_default() }
    }

    #[inline(always)]
    fn fill(&self, ray: &Ray) -> Option<Fill> {
        let hit = self.rays.meet_plane(ray);
        if !hit.ahead.all() || !self.is_steep(&hit) {
            return None;
        }
        let (radius, per_column, per_row) = hit.radius();
        // A ray that passes the centre nears it sooner than the slope of the radius says.
        let [dx, dz] = hit.per_column;
        let margin = (dx * dx + dz * dz).sqrt() * MARGIN + per_column.abs() + per_row.abs();
        let [is_inside, is_outside] = self.matter.clears_edges(radius, margin);
        if is_outside {
            return Some(Fill::Empty);
        }
        if !is_inside || !self.matter.is_even() || self.spokes.is_some() || !self.within_half(&hit).simd_gt(ZERO).all()
        {
            return None;
        }
        let point = Lanes3 { x: hit.x, y: ZERO, z: hit.z };
        let wide = hit.footprint() * (2.0 * MARGIN);
        let is_evenly_lit = self.suns.iter().all(|sun| {
            let reaching = sun.light.reaching(point, wide);
            reaching.simd_eq(ONE).all() || reaching.simd_lt(splat(1e-5)).all()
        });
        if !is_evenly_lit {
            return None;
        }
        let [first, second, third, last] = self.shade(ray, &hit, ONE)?.pixels();
        let is_straight = (first + last - second - third).abs().simd_le((first + last) * MOST_BEND).all();
        let per_column = (last - first) * (1.0 / (COLUMNS - 1) as f32);
        let [first, per_column] = [first, per_column].map(|color| Quad::from_pixels([color; LANES]));
        is_straight.then_some(Fill::Ramp { first, per_column })
    }
}
