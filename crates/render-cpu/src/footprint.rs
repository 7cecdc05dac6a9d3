//! The pixels that a convex shape may touch, row by row, so that renderers visit no others.

use std::f64::consts::{PI, TAU};
use std::ops::Range;

use flyby_passes::Lens;
use flyby_picture::lanes::{INDEX, LANES, Lanes3, ZERO, splat};
use flyby_picture::{Band, Quad, Veils};
use glam::{DAffine3, DVec2, DVec3};

use super::rays::{Ray, Rays};

/// Room for anti-aliased edges, in pixels.
const MARGIN: f64 = 1.0;

/// Some quads of a row, which one packet of rays settles where the picture changes smoothly.
pub type Stretch = [Quad; STRETCH_QUADS];
pub(crate) const STRETCH_QUADS: usize = 8;
/// The four rays of a stretch run from its first pixel to its last, this many pixels apart.
pub(crate) const STRETCH_SPACING: f32 = (STRETCH_QUADS * LANES - 1) as f32 / (LANES - 1) as f32;

pub struct Footprint {
    pub rows: Range<usize>,
    pub columns: Vec<Range<u16>>,
}

impl Footprint {
    /// Gives the footprint of a convex polygon in camera space, or `None` when it is out of the picture.
    pub fn of(polygon: impl Iterator<Item = DVec3>, lens: Lens, size: DVec2) -> Option<Self> {
        let mut corners: Vec<DVec3> = polygon.map(|corner| lens.project(corner, size)).collect();
        let near = corners.iter().map(|corner| corner.z).fold(0.0, f64::max) * 1e-12;
        corners = clip(&corners, |corner| corner.z - near);
        for axis in 0..2 {
            corners = clip(&corners, |corner| corner[axis] + MARGIN * corner.z);
            corners = clip(&corners, |corner| (size[axis] + MARGIN) * corner.z - corner[axis]);
        }
        let corners: Vec<DVec2> = corners.iter().map(|corner| corner.truncate() / corner.z).collect();
        if !corners.iter().all(|corner| corner.is_finite()) {
            return None;
        }

        let heights = corners.iter().map(|corner| corner.y);
        let rows = pixels(heights.clone().reduce(f64::min)?, heights.reduce(f64::max)?, size.y);
        let mut extents = vec![(f64::INFINITY, f64::NEG_INFINITY); rows.len()];
        for (&a, &b) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            let (top, bottom) = if a.y <= b.y { (a, b) } else { (b, a) };
            let slope = (bottom.x - top.x) / (bottom.y - top.y);
            for y in pixels(top.y, bottom.y, size.y) {
                // The part of the edge within the row and its margins.
                let above = y as f64 - MARGIN;
                let below = y as f64 + 1.0 + MARGIN;
                let enter = if above > top.y { top.x + slope * (above - top.y) } else { top.x };
                let leave = if below < bottom.y { top.x + slope * (below - top.y) } else { bottom.x };
                let (left, right) = &mut extents[y - rows.start];
                *left = left.min(enter).min(leave);
                *right = right.max(enter).max(leave);
            }
        }
        let columns = extents.iter().map(|&(left, right)| pixels(left, right, size.x));
        Some(Self { rows, columns: columns.map(|span| span.start as u16..span.end as u16).collect() })
    }

    /// Gives the footprint of the box on the screen that holds a convex solid with these corners.
    pub fn of_points(corners: impl Iterator<Item = DVec3>, lens: Lens, size: DVec2) -> Option<Self> {
        let mut least = DVec2::INFINITY;
        let mut most = DVec2::NEG_INFINITY;
        for seen in corners.map(|corner| lens.project(corner, size)) {
            let place = seen.truncate() / seen.z;
            (least, most) = if seen.z > 0.0 {
                (least.min(place), most.max(place))
            } else {
                (least.min(DVec2::ZERO), most.max(size))
            };
        }
        let rows = pixels(least.y, most.y, size.y);
        let columns = pixels(least.x, most.x, size.x);
        (!rows.is_empty()).then(|| Self { columns: vec![columns.start as u16..columns.end as u16; rows.len()], rows })
    }

    /// Gives the footprint of a sphere about an object's origin. From inside it, that is the whole picture.
    pub fn of_sphere(rays: &Rays, pose: &DAffine3, radius: f64, lens: Lens, size: DVec2) -> Option<Self> {
        // The outline is the circle in which the cone of rays touches the sphere.
        let (axis, nearness) = rays.eye.map_or((rays.exact(0.0, 0.0).0, 0.0), |eye| (eye, radius / eye.length()));
        if nearness >= 1.0 {
            return Some(Self { rows: 0..size.y as usize, columns: vec![0..size.x as u16; size.y as usize] });
        }
        let axis = axis.try_normalize()?;
        let (u, v) = axis.any_orthonormal_pair();
        let rim = radius * (1.0 - nearness * nearness).sqrt();
        let outline = around_ellipse(axis * nearness * radius, u * rim, v * rim);
        Self::of(outline.map(|corner| pose.transform_point3(corner)), lens, size)
    }

    /// Paints what `shade` returns for each four pixels. It gets their rays, and the first one's column and row.
    #[inline(always)]
    pub fn paint(&self, band: &mut Band, rays: &Rays, mut shade: impl FnMut(&Ray, usize, usize) -> Option<Quad>) {
        for y in band.overlap(&self.rows) {
            let columns = &self.columns[y - self.rows.start];
            let (left, quads) = band.span(y, columns.start.into()..columns.end.into());
            let first = rays.through(left, y);
            let mut offset = INDEX;
            for (index, quad) in quads.iter_mut().enumerate() {
                if let Some(color) = shade(&first.stepped(&rays.per_column, offset), left + index * LANES, y) {
                    quad.paint(color);
                }
                offset += splat(LANES as f32);
            }
        }
    }

    /// The same for a flat thing, whose `shade` gives sRGB levels.
    #[inline(always)]
    pub fn paint_flat(&self, band: &mut Band, rays: &Rays, mut shade: impl FnMut(&Ray) -> Option<Quad>) {
        for y in band.overlap(&self.rows) {
            let columns = &self.columns[y - self.rows.start];
            let quads = usize::from(columns.start) / LANES..usize::from(columns.end).min(band.width).div_ceil(LANES);
            let first = rays.through(quads.start * LANES, y);
            let mut row = band.flat_span(y, quads.clone());
            let mut offset = INDEX;
            for index in quads {
                if let Some(color) = shade(&first.stepped(&rays.per_column, offset)) {
                    row.paint(index, color);
                }
                offset += splat(LANES as f32);
            }
        }
    }

    /// The same for a surface that takes its place in the band's depth order, if there is one. `point` tells where a
    /// ray meets it. Each stretch is first offered to `settle`, which paints it and says so, or leaves it alone.
    #[inline(always)]
    pub fn paint_in_depth(
        &self,
        band: &mut Band,
        rays: &Rays,
        point: impl Fn(&Ray) -> Lanes3,
        settle: impl Fn(&Ray, &mut Stretch) -> bool,
        mut shade: impl FnMut(&Ray, usize, usize) -> Option<Quad>,
    ) {
        let mut veils = band.veils.take();
        for y in band.overlap(&self.rows) {
            let columns = &self.columns[y - self.rows.start];
            let (left, quads) = band.span(y, columns.start.into()..columns.end.into());
            let first = rays.through(left, y);
            for (quads, start) in quads.chunks_mut(STRETCH_QUADS).zip((0..).step_by(STRETCH_QUADS * LANES)) {
                let spread = first.stepped(&rays.per_column, INDEX * STRETCH_SPACING + start as f32);
                // In a depth order, the colours of a stretch must go through the veils before they are painted.
                let mut settled = None;
                if let Some(whole) = quads.first_chunk_mut() {
                    if veils.is_some() {
                        let mut colors = [Quad::CLEAR; STRETCH_QUADS];
                        settled = settle(&spread, &mut colors).then_some(colors);
                    } else if settle(&spread, whole) {
                        continue;
                    }
                }
                for (index, quad) in quads.iter_mut().enumerate() {
                    let offset = start + (index * LANES) as i32;
                    let ray = first.stepped(&rays.per_column, INDEX + offset as f32);
                    let column = left + offset as usize;
                    let color = match &settled {
                        Some(colors) => Some(colors[index]).filter(|color| color.alpha.simd_gt(ZERO).any()),
                        None => shade(&ray, column, y),
                    };
                    let Some(color) = color else { continue };
                    let placed =
                        |veils: &mut Veils| Some(veils.add(column, y, color, rays.depth_of(&ray, point(&ray))?));
                    quad.paint(veils.as_mut().and_then(placed).unwrap_or(color));
                }
            }
        }
        band.veils = veils;
    }
}

fn pixels(from: f64, to: f64, limit: f64) -> Range<usize> {
    (from - MARGIN).clamp(0.0, limit) as usize..(to + MARGIN).ceil().clamp(0.0, limit) as usize
}

/// A polygon that just holds the ellipse with these two half-axes.
pub(crate) fn around_ellipse(centre: DVec3, u: DVec3, v: DVec3) -> impl Iterator<Item = DVec3> {
    const SIDES: u32 = 32;
    let grow = 1.0 / libm::cos(PI / f64::from(SIDES));
    (0..SIDES).map(move |corner| {
        let (sin, cos) = libm::sincos(TAU * f64::from(corner) / f64::from(SIDES));
        centre + (u * cos + v * sin) * grow
    })
}

/// The part of a convex polygon where `side` is not negative.
pub(crate) fn clip(polygon: &[DVec3], side: impl Fn(DVec3) -> f64) -> Vec<DVec3> {
    flyby_mesh::clip_polygon(polygon, side, |from, to, share| from + (to - from) * share)
}
