//! A triangle as functions of the place on the screen: one for each edge, and one for its nearness.

use flyby_picture::lanes::{Each, LANES, Lanes, splat};
use wide::i32x4;

use super::bins::BinnedPrimitive;
use super::screen::{STEPS, ScreenVertex, area};
use super::stencil::Window;

/// Samples lie on a grid of this many steps a pixel.
pub(super) const SIXTEENTHS: i32 = 16;

/// A function of sixteenths of a pixel, which is not negative inside. A sample on the edge goes to one side only.
#[derive(Clone, Copy)]
pub(super) struct EdgeFunction {
    pub per_x: i32,
    pub per_y: i32,
    pub at_origin: i32,
}

pub(super) struct Triangle {
    pub edges: [EdgeFunction; 3],
    pub nearness: f32,
    pub per_column: f32,
    pub per_row: f32,
}

/// What the nearnesses of a flat shape of this rank are multiplied by.
#[inline(always)]
pub(super) fn lift(rank: u16) -> f32 {
    1.0 + f32::from(rank) * 2e-6
}

impl Triangle {
    /// The functions' origin is the top left of the window. `None` if the window lies outside an edge.
    #[inline(always)]
    pub fn new(dots: &[ScreenVertex; 3], window: &Window, rank: u16) -> Option<Self> {
        let area = area(dots);
        let left = (window.left + window.columns.start) as i32 * STEPS;
        let top = (window.top + window.rows.start) as i32 * STEPS;
        let width = window.columns.len() as i32 * SIXTEENTHS;
        let height = window.rows.len() as i32 * SIXTEENTHS;
        let dots = if area < 0 { [&dots[0], &dots[2], &dots[1]] } else { [&dots[0], &dots[1], &dots[2]] };

        let edges = [(0, 1), (1, 2), (2, 0)].each(
            #[inline(always)]
            |(from, to): (usize, usize)| {
                let per_x = dots[from].y - dots[to].y;
                let per_y = dots[to].x - dots[from].x;
                let exact = i64::from(per_x) * i64::from(left - dots[from].x)
                    + i64::from(per_y) * i64::from(top - dots[from].y);
                let is_open = 2 * per_x - i32::from(per_y < 0) < 0;
                let at_origin = (exact - i64::from(is_open)) >> (STEPS / SIXTEENTHS).trailing_zeros();
                EdgeFunction { per_x, per_y, at_origin: at_origin.clamp(-1 << 30, 1 << 30) as i32 }
            },
        );
        let [a, b, c] = edges.each(|edge| edge.per_x.max(0) * width + edge.per_y.max(0) * height + edge.at_origin);
        if a | b | c < 0 {
            return None;
        }

        let per_area = 1.0 / area.abs() as f64;
        let rises = [1, 2].each(|to: usize| f64::from(dots[to].nearness - dots[0].nearness) * per_area);
        let slope_x = f64::from(edges[2].per_x) * rises[0] + f64::from(edges[0].per_x) * rises[1];
        let slope_y = f64::from(edges[2].per_y) * rises[0] + f64::from(edges[0].per_y) * rises[1];
        let mut nearness =
            f64::from(dots[0].nearness) + slope_x * f64::from(left - dots[0].x) + slope_y * f64::from(top - dots[0].y);
        if rank > 0 {
            // Snapping tilts a face by up to a step, so one that lies on another must clear that.
            nearness =
                nearness * f64::from(lift(rank)) + (slope_x.abs() + slope_y.abs()) * 2.0 * f64::from(rank.min(8));
        }
        let [per_column, per_row] = [slope_x, slope_y].each(|slope| (slope * f64::from(STEPS)) as f32);
        Some(Self { edges, nearness: nearness as f32, per_column, per_row })
    }
}

/// Four triangles at once, which is far quicker. It serves for those whose numbers are small enough for 32 bits.
pub(super) struct SmallTriangles {
    /// The parts of each edge function, and of the nearness.
    edges: [[i32x4; 3]; 3],
    nearness: [Lanes; 3],
    is_small: u32,
}

impl SmallTriangles {
    /// The most steps that one spans.
    const EXTENT: i32 = 128 * STEPS;

    /// `corner` is the frame's pixel at the top left of their tile.
    #[inline(always)]
    pub fn new(four: [&BinnedPrimitive; LANES], corner: [usize; 2]) -> Self {
        let left =
            i32x4::from_array(four.each(|own| own.columns[0].into())).max(i32x4::splat(corner[0] as i32)) * STEPS;
        let top = (i32x4::from_array(four.each(|own| own.rows[0].into())) + corner[1] as i32) * STEPS;
        let x = [0, 1, 2].each(|at: usize| i32x4::from_array(four.each(|own| own.dots[at].x)) - left);
        let y = [0, 1, 2].each(|at: usize| i32x4::from_array(four.each(|own| own.dots[at].y)) - top);
        let farthest = x.into_iter().chain(y).fold(i32x4::ZERO, |most, part| most.max(part.abs()));
        let area = (x[1] - x[0]) * (y[2] - y[0]) - (y[1] - y[0]) * (x[2] - x[0]);
        let sign: i32x4 = area >> 31;

        let edges = [(0, 1), (1, 2), (2, 0)].each(|(from, to): (usize, usize)| {
            let [per_x, per_y] = [y[from] - y[to], x[to] - x[from]].each(|part| (part ^ sign) - sign);
            let is_open: i32x4 = (per_x + per_x + (per_y >> 31)) >> 31;
            [per_x, per_y, (is_open - per_x * x[from] - per_y * y[from]) >> (STEPS / SIXTEENTHS).trailing_zeros()]
        });
        let nearness = [0, 1, 2].each(|at: usize| Lanes::from_array(four.each(|own| own.dots[at].nearness)));
        let per_area = splat(STEPS as f32) / area.abs().round_float();
        let rises = [1, 2].each(|to: usize| (nearness[to] - nearness[0]) * per_area);
        let [per_column, per_row] = [0, 1]
            .each(|axis: usize| edges[2][axis].round_float() * rises[0] + edges[0][axis].round_float() * rises[1]);
        let back = (per_column * x[0].round_float() + per_row * y[0].round_float()) * (1.0 / STEPS as f32);
        let is_small = farthest.simd_lt(i32x4::splat(Self::EXTENT)).to_bitmask();
        Self { edges, nearness: [nearness[0] - back, per_column, per_row], is_small }
    }

    /// What `Triangle::new` gives for one of them that has no rank, if it is small.
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Option<Triangle> {
        let edges = self.edges.each_ref().each(|parts| {
            let [per_x, per_y, at_origin] = parts.each_ref().each(|part| part.as_array()[lane]);
            EdgeFunction { per_x, per_y, at_origin }
        });
        let [nearness, per_column, per_row] = self.nearness.each_ref().each(|part| part.as_array()[lane]);
        (self.is_small >> lane & 1 == 1).then_some(Triangle { edges, nearness, per_column, per_row })
    }
}
