//! Sets of the pixels of one tile.

use std::ops::{BitAnd, BitOrAssign, Range};

use flyby_picture::BAND_ROWS;
use flyby_picture::lanes::{Each, INDEX, LANES, Lanes, ONE, clamp, nearest, saturate, splat};

use super::screen::ScreenVertex;

pub(super) const COLUMNS: usize = 64;
pub(super) const PIXELS: usize = COLUMNS * BAND_ROWS;

/// The first pixel of each quad of a row.
const FIRST_LANES: u64 = 0x1111_1111_1111_1111;

/// The pixels of a tile that a primitive may touch. It is never empty.
pub(super) struct Window {
    pub columns: Range<usize>,
    pub rows: Range<usize>,
    /// The frame's pixel at the tile's top left.
    pub left: usize,
    pub top: usize,
}

/// A bit for each pixel, and a word for each row.
#[derive(Clone, Copy, Default)]
pub(super) struct Stencil(pub [u64; BAND_ROWS]);

/// A word with these bits, of which there is at least one.
#[inline(always)]
pub(super) fn bits(columns: &Range<usize>) -> u64 {
    (u64::MAX >> (COLUMNS - columns.len())) << columns.start
}

/// The places of the bits that are set, lowest first.
#[inline(always)]
pub(super) fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        place
    })
}

/// The first column of each quad that holds any of these pixels of a row.
#[inline(always)]
pub(super) fn quads(row: u64) -> impl Iterator<Item = usize> {
    ones((row | row >> 1 | row >> 2 | row >> 3) & FIRST_LANES)
}

/// The least and the greatest x of an edge or a triangle with these corners, in each of four strips of one height.
#[inline(always)]
pub(super) fn extents(corners: &[[f32; 2]], tops: Lanes, height: f32) -> [Lanes; 2] {
    let mut least = splat(f32::INFINITY);
    let mut most = splat(f32::NEG_INFINITY);
    for first in 0..if corners.len() == 2 { 1 } else { corners.len() } {
        let [x, y] = corners[first].each(splat);
        let [other_x, other_y] = corners[(first + 1) % corners.len()].each(splat);
        let meets = y.fast_min(other_y).simd_lt(tops + height) & y.fast_max(other_y).simd_ge(tops);
        // A level edge comes out whole, since the strip's two sides lie far beyond its two ends.
        let per_rise = ONE / (other_y - y + 1e-9);
        let [enter, leave] =
            [tops - 1e-3, tops + (height + 1e-3)].each(|side| x + (other_x - x) * saturate((side - y) * per_rise));
        least = meets.select(least.fast_min(enter.fast_min(leave)), least);
        most = meets.select(most.fast_max(enter.fast_max(leave)), most);
    }
    [least, most]
}

impl Stencil {
    #[inline(always)]
    pub fn of_window(window: &Window) -> Self {
        let columns = bits(&window.columns);
        Self(std::array::from_fn(|row| if window.rows.contains(&row) { columns } else { 0 }))
    }

    /// The pixels that an edge or a triangle with these corners may touch.
    #[inline(always)]
    pub fn of_outline<const N: usize>(corners: &[ScreenVertex; N], window: &Window) -> Self {
        if window.columns.len() <= 3 {
            return Self::of_window(window);
        }
        let corners: [[f32; 2]; N] = std::array::from_fn(|at| corners[at].place([window.left, window.top]));
        let [first, end] = [window.columns.start, window.columns.end].each(|column| splat(column as i32 as f32));
        let halves = [INDEX, INDEX + LANES as f32].each(|tops| {
            let [least, most] = extents(&corners, tops, 1.0);
            [least, most + 1.0].each(|place| nearest(clamp(place, first, end).floor()).1.to_array())
        });
        let mut rows = [0; BAND_ROWS];
        for row in window.rows.clone() {
            let [first, end] = halves[row / LANES % 2].each_ref().each(|own| own[row % LANES] as usize);
            rows[row % BAND_ROWS] = if first < end { bits(&(first..end)) } else { 0 };
        }
        Self(rows)
    }

    /// The columns that have any pixel.
    #[inline(always)]
    pub fn columns(&self) -> u64 {
        self.0.iter().fold(0, |all, row| all | row)
    }

    /// Calls `take` with the number of each pixel, row by row.
    #[inline(always)]
    pub fn each_pixel(&self, mut take: impl FnMut(usize)) {
        for (row, &word) in self.0.iter().enumerate() {
            for column in ones(word) {
                take(row * COLUMNS + column);
            }
        }
    }

    /// The number of each pixel, square by square.
    #[inline(always)]
    pub fn by_squares(&self) -> impl Iterator<Item = usize> {
        let rows = self.0.map(u64::to_le_bytes);
        (0..COLUMNS / BAND_ROWS).flat_map(move |square| {
            let word = u64::from_le_bytes(rows.map(|row| row[square]));
            ones(word).map(move |bit| bit / BAND_ROWS * COLUMNS + square * BAND_ROWS + bit % BAND_ROWS)
        })
    }

    /// Those of its pixels that make up whole quads.
    #[inline(always)]
    pub fn whole_quads(&self) -> Self {
        Self(self.0.map(|row| (row & row >> 1 & row >> 2 & row >> 3 & FIRST_LANES) * 15))
    }

    #[inline(always)]
    pub fn without(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|row| self.0[row] & !other.0[row]))
    }

    #[inline(always)]
    pub fn contains(&self, pixel: usize) -> bool {
        self.0[pixel / COLUMNS % BAND_ROWS] >> (pixel % COLUMNS) & 1 == 1
    }

    #[inline(always)]
    pub fn insert(&mut self, pixel: usize) {
        self.0[pixel / COLUMNS % BAND_ROWS] |= 1 << (pixel % COLUMNS);
    }
}

impl BitAnd for Stencil {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|row| self.0[row] & other.0[row]))
    }
}

impl BitOrAssign for Stencil {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own |= other);
    }
}
