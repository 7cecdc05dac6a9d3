//! A tile's depth buffer of one sample a pixel, which settles the pixels that lie wholly within one smooth surface.
//!
//! The edges between the triangles of such a surface need no smoothing. So a pixel needs all its samples only where a
//! contour runs through it, where two surfaces are so near in depth that they may cross, or where one shows through another.

use bytemuck::{Zeroable, cast};
use flyby_picture::BAND_ROWS;
use flyby_picture::lanes::{Each, INDEX, LANES, Lanes, ZERO, splat};
use wide::i32x4;

use super::bins::BinnedPrimitive;
use super::blobs::Depths;
use super::item::SceneItem;
use super::samples::place;
use super::stencil::{COLUMNS, PIXELS, Stencil, Window, bits, quads};
use super::triangle::{SIXTEENTHS, SmallTriangles, Triangle};
use super::view::CameraSpace;

/// No sample lies farther from another than this many pixels along an axis.
const REACH: f32 = 0.9;

/// The nearest surface at four pixels of a row.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Centre {
    /// 0 where there is nothing.
    pub nearness: Lanes,
    /// How far that may differ elsewhere in the pixel. It is negative if the surface can be seen through.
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
    small: Vec<SmallTriangles>,
}

impl Centres {
    pub fn new(sample: usize) -> Self {
        Self { quads: bytemuck::zeroed_box(), unsettled: Stencil::default(), place: place(sample), small: Vec::new() }
    }

    /// Draws some triangles of one item, of which the first has this place in the tile's list. Returns their columns.
    #[inline(always)]
    pub fn add(&mut self, primitives: &[BinnedPrimitive], first: u32, item: &SceneItem, corner: [usize; 2]) -> u64 {
        self.small.clear();
        for four in primitives.chunks(LANES) {
            let four = [0, 1, 2, 3].each(|lane: usize| &four[lane.min(four.len() - 1)]);
            self.small.push(SmallTriangles::new(four, corner));
        }
        let mut columns = 0;
        for (at, primitive) in primitives.iter().enumerate() {
            let window = primitive.window(corner);
            let small = self.small[at / LANES].lane(at % LANES).filter(|_| item.rank == 0);
            let Some(triangle) = small.or_else(|| Triangle::new(&primitive.dots, &window, item.rank)) else { continue };
            if primitive.contours != 0 {
                self.mark_contours(primitive, &window);
            }
            columns |= bits(&window.columns);
            self.draw(&triangle, first + at as u32, &window, item.is_opaque);
        }
        columns
    }

    #[inline(always)]
    fn draw(&mut self, triangle: &Triangle, index: u32, window: &Window, is_opaque: bool) {
        let x = self.place[0] - (window.columns.start % LANES) as i32 * SIXTEENTHS;
        let y = self.place[1];
        let across = i32x4::from_array([0, 1, 2, 3].each(|lane| lane * SIXTEENTHS)) + x;
        let mut starts = triangle.edges.each(|edge| across * edge.per_x + (y * edge.per_y + edge.at_origin));
        let per_row = triangle.edges.each(|edge| i32x4::splat(edge.per_y * SIXTEENTHS));
        let [x, y] = [x, y].each(|steps| steps as f32 / SIXTEENTHS as f32);
        let mut start = (INDEX + x) * triangle.per_column + (triangle.nearness + y * triangle.per_row);
        let slack = splat(REACH * (triangle.per_column.abs() + triangle.per_row.abs()));
        let signed_slack = if is_opaque { slack } else { -slack };
        let index: Lanes = cast(i32x4::splat(index as i32));
        let last_row = (window.rows.len() - 1) as i32 * SIXTEENTHS;
        let rises = triangle.edges.each(|edge| edge.per_y.max(0) * last_row);

        // It goes down each column of quads without a test, since a branch would be guessed wrong too often.
        for quad in window.columns.start / LANES..window.columns.end.div_ceil(LANES) {
            let best = (starts[0] + rises[0]) | (starts[1] + rises[1]) | (starts[2] + rises[2]);
            let mut values = starts;
            let mut nearness = start;
            for row in if best.to_bitmask() == 15 { 0..0 } else { window.rows.clone() } {
                let is_inside = (values[0] | values[1] | values[2]).simd_gt(i32x4::splat(-1));
                self.offer([quad, row], nearness & cast::<_, Lanes>(is_inside), [slack, signed_slack], index);
                values = [values[0] + per_row[0], values[1] + per_row[1], values[2] + per_row[2]];
                nearness += splat(triangle.per_row);
            }
            starts = [0, 1, 2].each(|at: usize| starts[at] + triangle.edges[at].per_x * SIXTEENTHS * LANES as i32);
            start += splat(triangle.per_column * LANES as f32);
        }
    }

    /// Draws whole, flat quads of the opaque blobs that have this place in the tile's list.
    pub fn add_blobs(&mut self, depths: &Depths, pixels: &Stencil, index: u32, view: &CameraSpace) {
        let [x, y] = self.place.each(|steps| steps as f32 / SIXTEENTHS as f32 - 0.5);
        for (row, &word) in pixels.0.iter().enumerate() {
            for column in quads(word) {
                let [middle, per_column, per_row] = depths.planes(row * COLUMNS + column);
                let depth = middle + per_column * x + per_row * y;
                let nearness = view.nearness(depth);
                let slack = (view.nearness(depth - (per_column.abs() + per_row.abs()) * REACH) - nearness).abs();
                self.offer([column / LANES, row], nearness, [slack; 2], cast(i32x4::splat(index as i32)));
            }
        }
    }

    /// Keeps the nearer of what a quad has and what it is offered, which comes with its slack and its signed slack.
    #[inline(always)]
    fn offer(&mut self, [quad, row]: [usize; 2], offered: Lanes, [slack, signed_slack]: [Lanes; 2], index: Lanes) {
        let own = &mut self.quads[(row * (COLUMNS / LANES) + quad) % (PIXELS / LANES)];
        let wins = offered.simd_gt(own.nearness);
        let overlaps = offered.fast_min(own.nearness).simd_gt(ZERO);
        let kept = wins.select(signed_slack, own.slack);
        if overlaps.any() {
            let may_cross = (offered - own.nearness).abs().simd_lt(slack + own.slack.abs());
            let lanes = ((may_cross | kept) & overlaps).to_bitmask();
            self.unsettled.0[row % BAND_ROWS] |= u64::from(lanes) << (quad * LANES % COLUMNS);
        }
        own.nearness = own.nearness.fast_max(offered);
        own.slack = kept;
        own.primitive = cast(wins.select(index, cast(own.primitive)));
    }

    #[inline(never)]
    fn mark_contours(&mut self, primitive: &BinnedPrimitive, window: &Window) {
        for edge in (0..3).filter(|edge| primitive.contours >> edge & 1 == 1) {
            self.unsettled |= Stencil::of_outline(&[primitive.dots[edge], primitive.dots[(edge + 1) % 3]], window);
        }
    }
}
