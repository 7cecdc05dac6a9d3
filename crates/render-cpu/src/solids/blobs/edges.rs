//! The samples of pixels on an outline, found without tracing each.
//!
//! Near any point, a sum of Gaussians is very nearly one Gaussian, whose surface is a sphere just inside the true one.
//! One such sphere is fitted at each corner of the pixel, and one more where the outline passes its middle.

use flyby_picture::lanes::{Each, LANES, Lanes, Lanes3, ONE, ZERO, splat};

use super::cells::{Cell, Cells};
use super::trace::MISS;
use super::{Field, density};
use crate::solids::samples::offsets;
use crate::solids::view::CameraSpace;

/// A smaller sphere than this many pixels in radius fits too little of a pixel.
const LEAST_RADIUS: f32 = 2.5;
/// Faded tails are steeper than a Gaussian, so a sphere may stand a little outside. It is shrunk by this many pixels.
const SHRINKAGE: f32 = 0.015;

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
    fn fitted(cell: &Cell, field: &Field, pixels: [[usize; 2]; LANES], point: Lanes3, depth: Lanes) -> Self {
        let sharpness = field.style.sharpness().unwrap_or(1.0);
        let mut sum = splat(1e-20);
        let mut weight = splat(1e-20);
        let mut moment = Lanes3::default();
        cell.each_ball_at(
            pixels,
            (point, depth),
            field.reach,
            #[inline(always)]
            |ball, offset| {
                let steepness = ball.per_area * sharpness;
                let own = density(offset.dot(offset) * steepness - sharpness);
                sum += own;
                weight += own * steepness;
                moment = moment - offset * (own * steepness);
            },
        );
        let per_weight = ONE / weight;
        let shift = moment * per_weight;
        let logarithm = (sum - 1.0) * 2.0 / (sum + 1.0);
        Self { centre: point + shift, squared_radius: shift.dot(shift) + logarithm * sum * per_weight }
    }

    /// How they lie across the pixels whose middles have these rays.
    #[inline(always)]
    fn seen(&self, (origin, direction): (Lanes3, Lanes3), view: &CameraSpace) -> Caps {
        let per_stretch = ONE / direction.dot(direction);
        let offset = self.centre - origin;
        let middle = offset.dot(direction) * per_stretch;
        let miss = offset - direction * middle;
        let pixel = if view.flat { ONE } else { middle } * view.pixel;
        let step = pixel * per_stretch;
        let squared_radius =
            self.squared_radius - self.squared_radius.fast_max(ZERO).sqrt() * pixel * (2.0 * SHRINKAGE);
        Caps {
            inside: [squared_radius - miss.dot(miss), miss.x * pixel * 2.0, miss.y * pixel * -2.0, pixel * pixel]
                .each(|part| part * per_stretch),
            middle: [middle, -direction.x * step, direction.y * step],
        }
    }
}

/// A sphere across each of four pixels, by the place from the pixel's middle.
#[derive(Clone, Copy)]
struct Caps {
    /// The square of half the chord, in depth: at the middle, per column, per row, and what it loses per squared pixel.
    inside: [Lanes; 4],
    /// The depth of the chord's middle, and its change per column and per row.
    middle: [Lanes; 3],
}

impl Caps {
    /// The depths at some places in one of the pixels.
    #[inline(always)]
    fn depths(&self, lane: usize, [x, y]: [Lanes; 2]) -> Lanes {
        let [inside, per_column, per_row, bending] = self.inside.each_ref().each(|part| part.as_array()[lane]);
        let inside = x * per_column + y * per_row - (x * x + y * y) * bending + inside;
        let [middle, per_column, per_row] = self.middle.each_ref().each(|part| part.as_array()[lane]);
        let depth = x * per_column + y * per_row + middle - inside.fast_max(ZERO).sqrt();
        inside.simd_gt(ZERO).select(depth, splat(MISS))
    }
}

/// The spheres of four pixels.
pub(super) struct Fit {
    caps: [Caps; 5],
    /// A bit for each pixel whose spheres are large enough, and for each whose corners all met the surface.
    fitted: u32,
    covered: u32,
}

impl Fit {
    /// `left` is the cell's first column in the frame.
    #[inline(always)]
    pub fn new(cells: &Cells, cell: &Cell, left: usize, pixels: &[EdgePixel; LANES]) -> Self {
        let view = cells.view;
        let own = pixels.each(|pixel| pixel.place);
        let [x, y] = [(0, left), (1, cells.top)]
            .each(|(axis, from)| Lanes::from_array(own.each(|place| (from + place[axis]) as i32 as f32)));
        let middle = view.rays(x + 0.5, y + 0.5);
        let depths = Lanes::transpose(pixels.each(|pixel| pixel.corners.into()));
        let nearest = depths.into_iter().fold(splat(MISS), Lanes::fast_min);
        let least = if view.flat { ONE } else { nearest } * (view.pixel * LEAST_RADIUS);

        let mut is_fitted = ZERO.simd_eq(ZERO);
        let mut is_covered = is_fitted;
        let mut outline = nearest;
        let [a, b, c, d] = [0, 1, 2, 3].each(
            #[inline(always)]
            |corner: usize| {
                let (origin, direction) = view.rays(x + (corner % 2) as f32, y + (corner / 2) as f32);
                let is_hit = depths[corner].simd_lt(splat(MISS));
                let depth = depths[corner] & is_hit;
                let spheres = Spheres::fitted(cell, cells.field, own, origin + direction * depth, depth);
                is_fitted &= !is_hit | spheres.squared_radius.simd_gt(least * least);
                is_covered &= is_hit;
                let mut caps = spheres.seen(middle, view);
                let met = caps.middle[0] - caps.inside[0].fast_max(ZERO).sqrt();
                outline = depth.simd_eq(nearest).select(met, outline);
                caps.inside[0] = is_hit.select(caps.inside[0], splat(-MISS));
                caps
            },
        );
        let last = Spheres::fitted(cell, cells.field, own, middle.0 + middle.1 * outline, outline).seen(middle, view);
        Self { caps: [a, b, c, d, last], fitted: is_fitted.to_bitmask(), covered: is_covered.to_bitmask() }
    }

    /// The depths at the samples of one pixel, unless it must be traced.
    #[inline(always)]
    pub fn depths(&self, lane: usize) -> Option<[Lanes; 2]> {
        if self.fitted >> lane & 1 == 0 {
            return None;
        }
        let places = [0, 1].each(offsets).each(|place| place.each(|part| part - 0.5));
        let mut depths = [splat(MISS); 2];
        for caps in &self.caps {
            depths = [0, 1].each(|half: usize| depths[half].fast_min(caps.depths(lane, places[half])));
        }
        // A gap between the spheres may show something else.
        let has_gap = self.covered >> lane & 1 == 1 && depths[0].fast_max(depths[1]).simd_eq(splat(MISS)).any();
        (!has_gap).then_some(depths)
    }
}
