//! The depths of a field's surface in one tile.

use flyby_picture::lanes::{Each, LANES, Lanes, ZERO};

use crate::solids::samples::offsets;
use crate::solids::stencil::{PIXELS, Stencil};

pub(in crate::solids) struct Depths {
    /// The pixels that the surface may touch, and those of them across which it is one plane.
    pub met: Stencil,
    pub flat: Stencil,
    /// For a flat pixel, the first has the depth at its middle, per column and per row. Any other has its samples.
    pixels: Vec<[Lanes; 2]>,
}

impl Depths {
    pub(super) fn new() -> Self {
        Self { met: Stencil::default(), flat: Stencil::default(), pixels: vec![[ZERO; 2]; PIXELS] }
    }

    #[inline(always)]
    pub(super) fn put_samples(&mut self, at: usize, depths: [Lanes; 2]) {
        self.pixels[at] = depths;
        self.met.insert(at);
    }

    /// Its pixel must be added to `flat`.
    #[inline(always)]
    pub(super) fn put_plane(&mut self, at: usize, plane: Lanes) {
        self.pixels[at][0] = plane;
    }

    /// The depths at the samples of a pixel. They are `MISS` at those that meet nothing.
    #[inline(always)]
    pub fn samples(&self, at: usize) -> [Lanes; 2] {
        if !self.flat.contains(at) {
            return self.pixels[at];
        }
        let [middle, per_column, per_row, _] = self.pixels[at][0].to_array();
        [0, 1].each(offsets).each(|[x, y]| (x - 0.5) * per_column + (y - 0.5) * per_row + middle)
    }

    /// The depths at the middles of four flat pixels from `first` on, and their changes per column and per row.
    #[inline(always)]
    pub fn planes(&self, first: usize) -> [Lanes; 3] {
        let four = &self.pixels[first..first + LANES];
        let [middle, per_column, per_row, _] = Lanes::transpose([0, 1, 2, 3].each(|lane: usize| four[lane][0]));
        [middle, per_column, per_row]
    }
}
