//! A tile's depth buffer of one sample a pixel, which settles the pixels that lie wholly within one smooth surface.
//!
//! The edges between the triangles of such a surface need no smoothing. So a pixel needs all its samples only where a
//! contour runs through it, or where two surfaces are so near in depth that they may cross.

use bytemuck::{Zeroable, cast};
use flyby_picture::BAND_ROWS;
use flyby_picture::lanes::{Each, INDEX, LANES, Lanes, ZERO, splat};
use wide::i32x4;

use super::bins::BinnedPrimitive;
use super::samples::place;
use super::stencil::{COLUMNS, PIXELS, Stencil, Window};
use super::triangle::{SIXTEENTHS, Triangle};

/// The nearest triangle at four pixels of a row.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Centre {
    /// 0 where there is nothing.
    pub nearness: Lanes,
    /// How far that may differ elsewhere in the pixel.
    slack: Lanes,
    /// Its place in the tile's list.
    pub primitive: i32x4,
}

pub(super) struct Centres {
    pub quads: Box<[Centre; PIXELS / LANES]>,
    /// The pixels that one sample does not settle.
    pub unsettled: Stencil,
    /// Where the sample lies in its pixel, in sixteenths.
    place: [i32; 2],
}

impl Centres {
    pub fn new(sample: usize) -> Self {
        Self { quads: bytemuck::zeroed_box(), unsettled: Stencil::default(), place: place(sample) }
    }

    #[inline(always)]
    pub fn add(&mut self, primitive: &BinnedPrimitive, index: u32, window: &Window, rank: u16) {
        let Some(triangle) = Triangle::new(&primitive.dots, window, rank) else { return };
        if primitive.contours != 0 {
            self.mark_contours(primitive, window);
        }
        let first = window.columns.start / LANES;
        let count = window.columns.end.div_ceil(LANES) - first;
        let x = self.place[0] - (window.columns.start % LANES) as i32 * SIXTEENTHS;
        let y = self.place[1];
        let across = i32x4::from_array([0, 1, 2, 3].each(|lane| lane * SIXTEENTHS)) + x;
        let mut starts = triangle.edges.each(|edge| across * edge.per_x + (y * edge.per_y + edge.at_origin));
        let per_quad = triangle.edges.each(|edge| i32x4::splat(edge.per_x * SIXTEENTHS * LANES as i32));
        let per_row = triangle.edges.each(|edge| i32x4::splat(edge.per_y * SIXTEENTHS));
        let [x, y] = [x, y].each(|steps| steps as f32 / SIXTEENTHS as f32);
        let mut start = (INDEX + x) * triangle.per_column + (triangle.nearness + y * triangle.per_row);
        let step = splat(triangle.per_column * LANES as f32);
        let slack = splat(0.9 * (triangle.per_column.abs() + triangle.per_row.abs()));
        let index: Lanes = cast(i32x4::splat(index as i32));

        for row in window.rows.clone() {
            let mut values = starts;
            let mut nearness = start;
            for quad in first..first + count {
                let outside = values[0] | values[1] | values[2];
                if outside.to_bitmask() != 15 {
                    let own = &mut self.quads[(row * (COLUMNS / LANES) + quad) % (PIXELS / LANES)];
                    let offered = nearness & cast::<_, Lanes>(outside.simd_gt(i32x4::splat(-1)));
                    let may_cross = (offered - own.nearness).abs().simd_lt(slack + own.slack)
                        & offered.fast_min(own.nearness).simd_gt(ZERO);
                    self.unsettled.0[row % BAND_ROWS] |= u64::from(may_cross.to_bitmask()) << (quad * LANES % COLUMNS);
                    let wins = offered.simd_gt(own.nearness);
                    own.nearness = wins.select(offered, own.nearness);
                    own.slack = wins.select(slack, own.slack);
                    own.primitive = cast(wins.select(index, cast(own.primitive)));
                }
                values = [values[0] + per_quad[0], values[1] + per_quad[1], values[2] + per_quad[2]];
                nearness += step;
            }
            starts = [starts[0] + per_row[0], starts[1] + per_row[1], starts[2] + per_row[2]];
            start += splat(triangle.per_row);
        }
    }

    #[inline(never)]
    fn mark_contours(&mut self, primitive: &BinnedPrimitive, window: &Window) {
        for edge in (0..3).filter(|edge| primitive.contours >> edge & 1 == 1) {
            self.unsettled |= Stencil::of_outline(&[primitive.dots[edge], primitive.dots[(edge + 1) % 3]], window);
        }
    }
}
