//! Sets of the pixels of one tile.

use std::ops::{BitAnd, BitOrAssign, Range};

use flyby_picture::BAND_ROWS;

use super::bins::{STEPS, ScreenVertex};

pub(super) const COLUMNS: usize = 64;
pub(super) const PIXELS: usize = COLUMNS * BAND_ROWS;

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

impl Stencil {
    #[inline(always)]
    pub fn of_window(window: &Window) -> Self {
        let columns = bits(&window.columns);
        Self(std::array::from_fn(|row| if window.rows.contains(&row) { columns } else { 0 }))
    }

    /// The pixels that an edge or a triangle with these corners may touch.
    pub fn of_outline(corners: &[ScreenVertex], window: &Window) -> Self {
        if window.columns.len() <= 3 {
            return Self::of_window(window);
        }
        let place = |dot: &ScreenVertex| {
            [dot.x - window.left as i32 * STEPS, dot.y - window.top as i32 * STEPS]
                .map(|steps| steps as f32 / STEPS as f32)
        };
        let mut spans = [[f32::INFINITY, f32::NEG_INFINITY]; BAND_ROWS];
        for first in 0..if corners.len() == 2 { 1 } else { corners.len() } {
            let a = place(&corners[first]);
            let b = place(&corners[(first + 1) % corners.len()]);
            let ([x, top], [other_x, bottom]) = if a[1] < b[1] { (a, b) } else { (b, a) };
            let slope = (other_x - x) / (bottom - top + 1e-9);
            for row in window.rows.clone().filter(|&row| top < (row + 1) as f32 && bottom >= row as f32) {
                let enter = if top < row as f32 { x + slope * (row as f32 - top) } else { x };
                let leave = if bottom > (row + 1) as f32 { x + slope * ((row + 1) as f32 - top) } else { other_x };
                let [least, most] = &mut spans[row];
                for end in [enter, leave] {
                    *least = if end < *least { end } else { *least };
                    *most = if end > *most { end } else { *most };
                }
            }
        }
        Self(spans.map(|[least, most]| {
            let columns = (least as usize).max(window.columns.start)..((most + 1.0) as usize).min(window.columns.end);
            if columns.is_empty() { 0 } else { bits(&columns) }
        }))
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
