//! The pixels that a draw may touch, as a span of columns in each of a few slabs of rows.

use std::ops::Range;

use flyby_render_cpu::footprint::Footprint;
use glam::{UVec2, UVec4, Vec2};

pub const SLABS: usize = 32;

records! {
    /// What every draw is told, besides its own record.
    pub struct Head {
        features: u32,
        top: f32,
        bottom: f32,
        slab_rows: f32,
        /// Each slab's first column, below the one after its last.
        slabs: [UVec4; SLABS / 4],
    }
}

#[derive(Clone)]
pub struct Cover {
    frame: UVec2,
    rows: Range<u32>,
    columns: [Range<u32>; SLABS],
}

fn joined(a: &Range<u32>, b: &Range<u32>) -> Range<u32> {
    match (a.is_empty(), b.is_empty()) {
        (true, _) => b.clone(),
        (_, true) => a.clone(),
        _ => a.start.min(b.start)..a.end.max(b.end),
    }
}

impl Cover {
    pub fn none(frame: UVec2) -> Self {
        Self { frame, rows: 0..0, columns: std::array::from_fn(|_| 0..0) }
    }

    pub fn whole(frame: UVec2) -> Self {
        let mut cover = Self::none(frame);
        cover.add(0..frame.x, 0..frame.y);
        cover
    }

    pub fn of_footprint(footprint: &Footprint, frame: UVec2) -> Self {
        let mut cover = Self::none(frame);
        for (columns, row) in footprint.columns.iter().zip(footprint.rows.start as u32..) {
            cover.add(columns.start.into()..columns.end.into(), row..row + 1);
        }
        cover
    }

    /// It is even, so that no block of 2 × 2 pixels lies in two slabs.
    fn slab_rows(&self) -> u32 {
        self.frame.y.div_ceil(SLABS as u32).next_multiple_of(2)
    }

    pub fn add(&mut self, columns: Range<u32>, rows: Range<u32>) {
        let columns = columns.start..columns.end.min(self.frame.x);
        let rows = rows.start..rows.end.min(self.frame.y);
        if columns.is_empty() || rows.is_empty() {
            return;
        }
        for slab in rows.start / self.slab_rows()..rows.end.div_ceil(self.slab_rows()) {
            self.columns[slab as usize] = joined(&self.columns[slab as usize], &columns);
        }
        self.rows = joined(&self.rows, &rows);
    }

    /// Adds the pixels that a box touches, and returns how many they are.
    pub fn add_box(&mut self, least: Vec2, most: Vec2) -> u64 {
        let least = least.as_uvec2().min(self.frame);
        let most = most.ceil().as_uvec2().min(self.frame);
        self.add(least.x..most.x, least.y..most.y);
        most.saturating_sub(least).element_product().into()
    }

    pub fn join(&mut self, other: &Self) {
        self.rows = joined(&self.rows, &other.rows);
        self.columns.iter_mut().zip(&other.columns).for_each(|(own, other)| *own = joined(own, other));
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn pixels(&self) -> u64 {
        self.columns.iter().map(|columns| columns.len() as u64).sum::<u64>() * u64::from(self.slab_rows())
    }

    /// The columns and the rows that hold its part of a strip, if it has one.
    pub fn box_in(&self, strip: &Range<u32>) -> Option<[Range<u32>; 2]> {
        let rows = self.rows.start.max(strip.start)..self.rows.end.min(strip.end);
        let slabs = (rows.start / self.slab_rows()) as usize..rows.end.div_ceil(self.slab_rows()) as usize;
        let columns = self.columns.get(slabs)?.iter().fold(0..0, |all, own| joined(&all, own));
        (!rows.is_empty() && !columns.is_empty()).then_some([columns, rows])
    }

    pub fn head(&self, features: u32) -> Head {
        let words = self.columns.clone().map(|columns| columns.start | columns.end << 16);
        Head {
            features,
            top: self.rows.start as f32,
            bottom: self.rows.end as f32,
            slab_rows: self.slab_rows() as f32,
            slabs: bytemuck::cast(words),
        }
    }
}
