//! The depths of a field's surface at the samples of a tile. Rays find them on a lattice that is as coarse as the surface
//! allows.

use flyby_picture::lanes::{Each, LANES, Lanes, extremes, splat};

use super::cells::{Cell, Cells, SIDE};
use super::depths::Depths;
use super::edges::{self, EdgePixel};
use super::trace::{CellRays, MISS, Tracer};
use crate::solids::samples::offsets;
use crate::solids::stencil::{COLUMNS, Stencil, Window, bits};

/// A square of this side is taken as flat if its blobs' radii are at least this many pixels, and it slopes no more than this.
const LEVELS: [(usize, f32, f32); 3] = [(4, 12.0, 1.3), (2, 7.0, 2.2), (1, 1.2, 4.0)];
/// Samples of a pixel that are within this many of its widths are on one slope.
pub const SMOOTH: f32 = 5.0;
/// How much each inner sample of a pixel rises with the last three outer ones, on the plane that fits the outer ones best.
pub const WEIGHTS: [[f32; 4]; 3] =
    [[0.157, 0.2976, -0.056, 0.0572], [0.4124, 0.1595, 0.6592, 0.6309], [0.0892, 0.3725, 0.4023, -0.3241]];
/// The corners along a side of a cell.
const ACROSS: usize = SIDE + 1;

/// A field in one band, with its depths in the tile in hand.
pub(in crate::solids) struct Blobs<'a> {
    pub cells: Cells<'a>,
    pub depths: Depths,
    tracer: Tracer,
}

/// The depths at a pixel's inner samples, from the plane that best fits those at its outer ones.
#[inline(always)]
fn within(outer: Lanes) -> Lanes {
    let [first, rest @ ..] = outer.to_array();
    WEIGHTS
        .into_iter()
        .zip(rest)
        .fold(splat(first), |sum, (weights, depth)| sum + Lanes::from_array(weights) * (depth - first))
}

impl<'a> Blobs<'a> {
    pub fn new(cells: Cells<'a>) -> Self {
        Self { cells, depths: Depths::new(), tracer: Tracer::default() }
    }

    /// Fills `depths` within a window of a tile.
    pub fn trace_tile(&mut self, window: &Window) -> &Depths {
        self.depths.met = Stencil::default();
        self.depths.flat = Stencil::default();
        let mut right_side = [None; ACROSS];
        for column in (window.columns.start / SIDE * SIDE..window.columns.end).step_by(SIDE) {
            let cell = self.cells.cell((window.left + column) / SIDE);
            let shared = std::mem::take(&mut right_side);
            if cell.is_empty() {
                continue;
            }
            let mut lattice = Lattice {
                cells: &self.cells,
                cell,
                left: window.left + column,
                first: column,
                tracer: &mut self.tracer,
                depths: &mut self.depths,
                corners: [0.0; ACROSS * ACROSS],
                floors: [0.0; ACROSS * ACROSS],
                is_traced: [false; ACROSS * ACROSS],
                open: [0; SIDE * SIDE],
                count: 1,
            };
            for (row, depth) in shared.into_iter().enumerate() {
                lattice.corners[row * ACROSS] = depth.unwrap_or_default();
                lattice.is_traced[row * ACROSS] = depth.is_some();
            }
            lattice.fill();
            let known = |corner: usize| lattice.is_traced[corner].then_some(lattice.corners[corner]);
            right_side = std::array::from_fn(|row| known(row * ACROSS + SIDE));
        }
        let Depths { met, flat, .. } = &mut self.depths;
        *flat = *flat & Stencil::of_window(window);
        *met = *met & Stencil::of_window(window);
        *met |= *flat;
        &self.depths
    }
}

/// The work on one cell.
struct Lattice<'a> {
    cells: &'a Cells<'a>,
    cell: Cell<'a>,
    /// Its first column in the frame, and in the tile.
    left: usize,
    first: usize,
    tracer: &'a mut Tracer,
    depths: &'a mut Depths,
    /// The depths at pixels' corners, and whether each is known.
    corners: [f32; ACROSS * ACROSS],
    is_traced: [bool; ACROSS * ACROSS],
    /// Within a square, the surface is hardly nearer than at its nearest corner, so rays start there.
    floors: [f32; ACROSS * ACROSS],
    /// The top left corners of the squares that are not settled yet, and how many those are.
    open: [u8; SIDE * SIDE],
    count: usize,
}

#[inline(always)]
fn around(corner: u8, side: usize) -> [usize; 4] {
    [0, side, side * ACROSS, side * ACROSS + side].each(|step| usize::from(corner) + step)
}

impl Lattice<'_> {
    #[inline(never)]
    fn fill(&mut self) {
        let smallest = self.cell.smallest();
        for (side, least_radius, steepest) in LEVELS {
            for index in (0..self.count).rev() {
                let quarters = around(self.open[index], side).each(|corner| corner as u8);
                self.open[4 * index..][..4].copy_from_slice(&quarters);
            }
            self.count *= 4;
            if smallest >= least_radius {
                self.trace_corners(side);
                self.settle_flat_squares(side, steepest);
            }
        }
        let has_edges = smallest >= LEVELS[2].1 && self.cells.field.is_blended_and_round;
        let open = self.open;
        for four in open[..self.count].chunks(LANES) {
            let pixels = [0, 1, 2, 3].each(|lane: usize| {
                let corner = four[lane.min(four.len() - 1)];
                let place = [usize::from(corner) % ACROSS, usize::from(corner) / ACROSS];
                EdgePixel { place, corners: around(corner, 1).each(|at| self.corners[at]) }
            });
            let fit = has_edges.then(|| edges::Fit::new(self.cells, &self.cell, self.left, &pixels));
            for (lane, pixel) in pixels.iter().enumerate().take(four.len()) {
                let fitted = fit.as_ref().and_then(|fit| fit.depths(lane));
                let depths = fitted.unwrap_or_else(|| self.trace_samples(pixel.place));
                let [column, row] = pixel.place;
                self.depths.put_samples(row * COLUMNS + self.first + column, depths);
            }
        }
    }

    /// Gives each pixel of a square a plane, from the surface through the depths at its corners.
    #[inline(always)]
    fn flatten(&mut self, corner: usize, side: usize, [a, b, c, d]: [f32; 4]) {
        let per_side = 1.0 / side as i32 as f32;
        let across = (b - a) * per_side;
        let down = (c - a) * per_side;
        let twist = (a - b + d - c) * (per_side * per_side);
        let left = self.first + corner % ACROSS;
        let mut y = 0.5;
        for row in corner / ACROSS..corner / ACROSS + side {
            let per_column = across + twist * y;
            let step = Lanes::from_array([per_column, 0.0, twist, 0.0]);
            let mut plane = Lanes::from_array([a + down * y, per_column, down, 0.0]) + step * 0.5;
            for column in left..left + side {
                self.depths.put_plane(row * COLUMNS + column, plane);
                plane += step;
            }
            self.depths.flat.0[row % SIDE] |= bits(&(left..left + side));
            y += 1.0;
        }
    }

    /// `x` and `y` are pixels from the cell's top left.
    #[inline(always)]
    fn send(&mut self, [x, y]: [Lanes; 2], pixels: [[usize; 2]; LANES], from: Lanes) {
        let (origin, direction) = self.cells.view.rays(x + self.left as i32 as f32, y + self.cells.top as i32 as f32);
        self.tracer.add(self.cells, &self.cell, &CellRays { origin, direction, pixels }, from);
    }

    fn trace_corners(&mut self, side: usize) {
        let mut wanted = [0u8; ACROSS * ACROSS + 1];
        let mut count = 0;
        for &square in &self.open[..self.count] {
            for corner in around(square, side) {
                wanted[count] = corner as u8;
                count += usize::from(!std::mem::replace(&mut self.is_traced[corner], true));
            }
        }
        self.tracer.clear();
        for four in wanted[..count].chunks(LANES) {
            let at = [0, 1, 2, 3].each(|lane: usize| usize::from(four[lane.min(four.len() - 1)]));
            let places = at.each(|corner| [corner % ACROSS, corner / ACROSS]);
            self.send(
                [0, 1].each(|axis: usize| places.each(|place| place[axis] as i32 as f32).into()),
                places.each(|place| place.each(|part| part.min(SIDE - 1))),
                at.each(|corner| self.floors[corner]).into(),
            );
        }
        for (four, found) in wanted[..count].chunks(LANES).zip(self.tracer.run()) {
            four.iter().zip(found.to_array()).for_each(|(&corner, depth)| self.corners[usize::from(corner)] = depth);
        }
    }

    fn settle_flat_squares(&mut self, side: usize, steepest: f32) {
        let mut kept = 0;
        self.floors.fill(MISS);
        for index in 0..self.count {
            let corner = usize::from(self.open[index]);
            let [a, b, c, d] = around(self.open[index], side).each(|corner| self.corners[corner]);
            let [least, most] = extremes([a, b, c, d].into());
            if least == MISS {
                continue;
            }
            let pixel = self.cells.pixel_at(least);
            if most - least > 1.4 * steepest * side as f32 * pixel || (a + d - b - c).abs() > 0.6 * pixel {
                self.open[kept] = corner as u8;
                kept += 1;
                if side > 1 {
                    for row in 0..side + 1 {
                        for floor in &mut self.floors[corner + row * ACROSS..][..side + 1] {
                            *floor = if least - pixel < *floor { least - pixel } else { *floor };
                        }
                    }
                } else {
                    self.floors[corner] = least - pixel;
                }
                continue;
            }
            self.flatten(corner, side, [a, b, c, d]);
        }
        self.count = kept;
    }

    #[inline(never)]
    fn trace_samples(&mut self, [column, row]: [usize; 2]) -> [Lanes; 2] {
        let from = splat(self.floors[row * ACROSS + column]);
        let cells = self.cells;
        let mut half = |half: usize| {
            let [x, y] = offsets(half);
            self.tracer.clear();
            self.send([x + column as f32, y + row as f32], [[column, row]; LANES], from);
            self.tracer.run().next().unwrap_or(splat(MISS))
        };
        // The second half of the samples surrounds the first, so an edge that parts none of them misses those too.
        let outer = half(1);
        let [least, most] = extremes(outer);
        let inner = if most - least < SMOOTH * cells.pixel_at(least) { within(outer) } else { half(0) };
        [inner, outer]
    }
}
