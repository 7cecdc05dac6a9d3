//! A triangle as functions of the place on the screen: one for each edge, and one for its nearness.

use flyby_picture::lanes::Each;

use super::bins::{STEPS, ScreenVertex, area};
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
