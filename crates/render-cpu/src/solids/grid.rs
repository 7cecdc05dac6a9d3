//! Things as a sun sees them, sorted into a grid across its rays. A ray can meet only those in its own cell.

use bytemuck::cast;
use flyby_picture::lanes::{Each, LANES, Lanes, Lanes3, ZERO, nearest, splat};
use glam::{Vec2, Vec3};
use wide::i32x4;

use flyby_mesh::Bounds;

/// However few things there are, a grid may have this many cells, so that it follows their outlines.
const SPARE_CELLS: f32 = 8192.0;

#[derive(Clone, Copy)]
struct Cell {
    /// Where its list starts. It ends where the next cell's starts.
    start: u32,
    /// The height towards the sun of the highest thing in it.
    top: f32,
}

pub(super) struct Grid {
    origin: Vec2,
    per_cell: Vec2,
    /// The last column and row. The cells along all four sides are empty, and take the rays that pass outside.
    last: Vec2,
    cells: Vec<Cell>,
    entries: Vec<u32>,
}

impl Grid {
    /// Cells are about `fineness` times smaller than the things, if there is `room` for so many. `touches` is asked whether a large thing, by its number,
    /// may reach into the cell with this centre and half size. Each list keeps the order of the boxes.
    #[inline(always)]
    pub fn new(boxes: &[Bounds], fineness: f32, room: usize, touches: impl Fn(usize, Vec2, Vec2) -> bool) -> Self {
        let mut whole = Bounds::EMPTY;
        let mut sides = Vec3::ZERO;
        for bounds in boxes {
            let size = bounds.size();
            whole = whole.with(*bounds);
            sides += size.with_z(size.x * size.y);
        }
        let count = boxes.len() as f32;
        let extent = whole.size().truncate().max(Vec2::splat(1e-15));
        let mean = (sides.truncate() / count.max(1.0)).max(extent * 1e-4);
        // The cells grow until both they and the entries in them are few enough.
        let most = room as f32 + SPARE_CELLS;
        let mut side = mean / if count < SPARE_CELLS / 16.0 { 4.0 * fineness } else { fineness };
        while (extent / side + 3.0).element_product() > most
            || sides.z / side.element_product() > 8.0 * count + SPARE_CELLS
        {
            side *= 1.2;
        }
        let origin = if boxes.is_empty() { Vec2::ZERO } else { whole.min.truncate() - side * 1.01 };
        let per_cell = side.recip();
        let last = (extent * per_cell + 2.02).floor();
        let columns = last.x as usize + 1;

        let empty = Cell { start: 0, top: f32::NEG_INFINITY };
        let mut cells = vec![empty; columns * (last.y as usize + 1) + 1];
        let mut pairs = Vec::with_capacity(3 * boxes.len());
        for (index, bounds) in boxes.iter().enumerate() {
            let [least, most] =
                [bounds.min, bounds.max].each(|end| ((end.truncate() - origin) * per_cell).min(last).as_uvec2());
            let is_large = most.x > least.x && most.y > least.y;
            for y in least.y..most.y + 1 {
                for x in least.x..most.x + 1 {
                    let centre = origin + Vec2::new(x as f32 + 0.5, y as f32 + 0.5) * side;
                    if !is_large || touches(index, centre, side * 0.51) {
                        let at = y as usize * columns + x as usize;
                        let cell = &mut cells[at];
                        cell.start += 1;
                        cell.top = if bounds.max.z > cell.top { bounds.max.z } else { cell.top };
                        pairs.push([at as u32, index as u32]);
                    }
                }
            }
        }
        let mut end = 0;
        for cell in &mut cells {
            end += cell.start;
            cell.start = end;
        }
        let mut entries = vec![0; pairs.len()];
        for &[at, index] in pairs.iter().rev() {
            let cell = &mut cells[at as usize];
            cell.start -= 1;
            entries[cell.start as usize] = index;
        }
        Self { origin, per_cell, last, cells, entries }
    }

    /// Calls `meet` with each cell that holds something above a point of the `open` lanes, and with the lanes in that
    /// cell. It gives those that it has settled.
    #[inline(always)]
    pub fn walk(&self, point: Lanes3, open: Lanes, mut meet: impl FnMut(usize, Lanes) -> Lanes) {
        let along = |place: Lanes, axis: usize| {
            let cells = (place - self.origin[axis]) * self.per_cell[axis];
            (cells & cells.simd_gt(ZERO)).fast_min(splat(self.last[axis])).floor()
        };
        let (_, row) = nearest(along(point.y, 1));
        let (_, column) = nearest(along(point.x, 0));
        let indices = row * (self.last.x as i32 + 1) + column;
        let tops = Lanes::from_array(indices.to_array().each(|at| self.cells[at as usize].top));
        let mut open = open & point.z.simd_lt(tops);
        while open.any() {
            let at = indices.as_array()[open.to_bitmask().trailing_zeros() as usize % LANES];
            let lanes = open & cast::<_, Lanes>(indices.simd_eq(i32x4::splat(at)));
            open &= !(meet(at as usize, lanes) | lanes);
        }
    }

    /// The numbers of the things in a cell.
    #[inline(always)]
    pub fn list(&self, cell: usize) -> &[u32] {
        &self.entries[self.cells[cell].start as usize..self.cells[cell + 1].start as usize]
    }

    pub fn lists(&self) -> impl Iterator<Item = &[u32]> {
        (0..self.cells.len() - 1).map(|cell| self.list(cell))
    }

    /// Whether anything may lie above a point in a box. A large box is not looked into.
    pub fn may_cover(&self, points: Bounds) -> bool {
        const MOST_CELLS: u32 = 600;
        let [least, most] = [points.min, points.max]
            .each(|end| ((end.truncate() - self.origin) * self.per_cell).min(self.last).as_uvec2());
        let columns = self.last.x as usize + 1;
        let row = |y: u32| &self.cells[y as usize * columns..][least.x as usize..=most.x as usize];
        let covers = |y: u32| row(y).iter().fold(false, |any, cell| any | (cell.top > points.min.z));
        least.cmpgt(most).any() || (most - least + 1).element_product() > MOST_CELLS || (least.y..=most.y).any(covers)
    }
}

/// The places of some numbers, from that of the least to that of the greatest.
pub(super) fn rising(numbers: impl Iterator<Item = f32>) -> impl Iterator<Item = usize> {
    // As integers, floats are in the right order once the negative ones are turned round.
    let key = |(place, number): (usize, f32)| {
        let bits = number.to_bits() as i32;
        i64::from(bits ^ (bits >> 31 & i32::MAX)) << 32 | place as i64
    };
    let mut keys: Vec<i64> = numbers.enumerate().map(key).collect();
    keys.sort_unstable();
    keys.into_iter().map(|key| key as u32 as usize)
}
