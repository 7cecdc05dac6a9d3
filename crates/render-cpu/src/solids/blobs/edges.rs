//! The samples of pixels on an outline, found without tracing each.
//!
//! Near any point, a sum of Gaussians is very nearly one Gaussian, whose surface is a sphere. One such sphere is fitted
//! to the near side of the outline, and one to the far side. A pixel whose corners they do not explain is traced.

use std::ops::ControlFlow;

use flyby_picture::lanes::{Each, LANES, Lanes, Lanes3, ONE, ZERO, splat};

use super::cells::{Cell, Cells};
use super::density;
use super::trace::MISS;
use crate::solids::samples::offsets;

/// A smaller sphere than this many pixels in radius fits too little of a pixel.
const LEAST_RADIUS: f32 = 2.5;
/// Each corner that met the surface must lie within this many pixels of a sphere.
const MOST_MISFIT: f32 = 0.2;

#[derive(Clone, Copy)]
pub(super) struct EdgePixel {
    /// Its column and row in the cell.
    pub place: [usize; 2],
    /// The depths at its corners, row by row.
    pub corners: [f32; 4],
}

/// A sphere in each lane.
#[derive(Clone, Copy)]
struct Spheres {
    centre: Lanes3,
    squared_radius: Lanes,
}

impl Spheres {
    /// Those that fit the field at four points, which lie in these pixels and at these depths.
    #[inline(never)]
    fn fitted(cell: &Cell, sharpness: f32, pixels: [[usize; 2]; LANES], point: Lanes3, depth: Lanes) -> Self {
        let mut sum = splat(1e-20);
        let mut weight = splat(1e-20);
        let mut moment = Lanes3::default();
        cell.each_ball(
            pixels,
            #[inline(always)]
            |ball| {
                let is_reached = depth.simd_gt(splat(ball.front));
                if !is_reached.any() {
                    return ControlFlow::Break(());
                }
                let offset = Lanes3::from(ball.centre) - point;
                let steepness = ball.per_area * sharpness;
                let own = density(offset.dot(offset) * steepness - sharpness);
                sum += own;
                weight += own * steepness;
                moment = moment + offset * (own * steepness);
                ControlFlow::Continue(())
            },
        );
        let per_weight = ONE / weight;
        let shift = moment * per_weight;
        let logarithm = (sum - 1.0) * 2.0 / (sum + 1.0);
        Self { centre: point + shift, squared_radius: shift.dot(shift) + logarithm * sum * per_weight }
    }

    /// The depth at which each ray enters its sphere or passes nearest to it, and the lanes that enter.
    #[inline(always)]
    fn meet(&self, (origin, direction): (Lanes3, Lanes3), per_stretch: Lanes) -> (Lanes, Lanes) {
        let offset = self.centre - origin;
        let middle = offset.dot(direction) * per_stretch;
        let miss = offset - direction * middle;
        let inside = self.squared_radius - miss.dot(miss);
        (middle - (inside.fast_max(ZERO) * per_stretch).sqrt(), inside.simd_gt(ZERO))
    }

    /// Whether each point is within a distance of its sphere.
    #[inline(always)]
    fn passes(&self, point: Lanes3, distance: Lanes) -> Lanes {
        let offset = point - self.centre;
        let beyond = offset.dot(offset) - self.squared_radius;
        (beyond * beyond).simd_lt(self.squared_radius * (distance * distance * 4.0))
    }

    #[inline(always)]
    fn lane(&self, lane: usize) -> Self {
        Self { centre: self.centre.lane(lane), squared_radius: splat(self.squared_radius.as_array()[lane]) }
    }
}

/// The spheres of four pixels.
pub(super) struct Fit<'a> {
    cells: &'a Cells<'a>,
    /// The frame's column and row at the top left of each pixel.
    places: [Lanes; 2],
    near: Spheres,
    far: Spheres,
    /// A bit for each pixel whose corners they explain, and for each whose corners all met the surface.
    explained: u32,
    covered: u32,
}

impl<'a> Fit<'a> {
    /// `left` is the cell's first column in the frame.
    #[inline(always)]
    pub fn new(cells: &'a Cells, cell: &Cell, left: usize, pixels: &[EdgePixel; LANES]) -> Self {
        let view = cells.view;
        let sharpness = cells.field.style.sharpness().unwrap_or(1.0);
        let own = pixels.each(|pixel| pixel.place);
        let [x, y] = [(0, left), (1, cells.top)]
            .each(|(axis, from)| Lanes::from_array(own.each(|place| (from + place[axis]) as i32 as f32)));
        let depths = Lanes::transpose(pixels.each(|pixel| pixel.corners.into()));
        let corners = [0, 1, 2, 3].each(|corner: usize| {
            let (origin, direction) = view.rays(x + (corner % 2) as f32, y + (corner / 2) as f32);
            let is_hit = depths[corner].simd_lt(splat(MISS));
            (origin + direction * (depths[corner] & is_hit), is_hit)
        });

        let mut nearest = (corners[0].0, depths[0]);
        let mut farthest = (corners[0].0, depths[0] & corners[0].1);
        for ((point, is_hit), depth) in corners.into_iter().zip(depths).skip(1) {
            nearest = (point.or(depth.simd_lt(nearest.1), nearest.0), nearest.1.fast_min(depth));
            let depth = depth & is_hit;
            farthest = (point.or(depth.simd_gt(farthest.1), farthest.0), farthest.1.fast_max(depth));
        }
        // The near sphere is fitted again where the pixel's middle meets or grazes it, since that decides the outline.
        let (origin, direction) = view.rays(x + 0.5, y + 0.5);
        let first = Spheres::fitted(cell, sharpness, own, nearest.0, nearest.1);
        let (depth, _) = first.meet((origin, direction), ONE / direction.dot(direction));
        let near = Spheres::fitted(cell, sharpness, own, origin + direction * depth, depth);
        let far = Spheres::fitted(cell, sharpness, own, farthest.0, farthest.1);

        let pixel = if view.flat { ONE } else { nearest.1 } * view.pixel;
        let least = pixel * LEAST_RADIUS;
        let mut explained = near.squared_radius.fast_min(far.squared_radius).simd_gt(least * least);
        let mut covered = explained;
        for (point, is_hit) in corners {
            explained &= !is_hit | near.passes(point, pixel * MOST_MISFIT) | far.passes(point, pixel * MOST_MISFIT);
            covered &= is_hit;
        }
        Self { cells, places: [x, y], near, far, explained: explained.to_bitmask(), covered: covered.to_bitmask() }
    }

    /// The depths at the samples of one pixel, unless it must be traced.
    #[inline(always)]
    pub fn depths(&self, lane: usize) -> Option<[Lanes; 2]> {
        if self.explained >> lane & 1 == 0 {
            return None;
        }
        let spheres = [self.near.lane(lane), self.far.lane(lane)];
        let [left, top] = self.places.each_ref().each(|place| place.as_array()[lane]);
        let depths = [0, 1].each(offsets).each(
            #[inline(always)]
            |[x, y]| {
                let rays = self.cells.view.rays(x + left, y + top);
                let per_stretch = ONE / rays.1.dot(rays.1);
                let [near, far] = spheres.each(|sphere| {
                    let (depth, is_met) = sphere.meet(rays, per_stretch);
                    is_met.select(depth, splat(MISS))
                });
                near.fast_min(far)
            },
        );
        // A gap between the two spheres may show something else.
        let has_gap = self.covered >> lane & 1 == 1 && depths[0].fast_max(depths[1]).simd_eq(splat(MISS)).any();
        (!has_gap).then_some(depths)
    }
}
