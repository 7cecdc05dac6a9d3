//! What a band has been painted with so far, by depth, so that passes of any kind can hide each other in any order.
//!
//! A depth buffer would not do: rings, air and the edges of everything are partly clear. So each layer of colour is
//! kept, and what is painted later is first seen through those that are nearer. If they give the light V and let the
//! share T through, a colour C of alpha A becomes AV + TC, and painting that over the band as usual gives the same as
//! painting all of them far to near.

use super::lanes::{LANES, Lanes, ONE, ZERO, saturate, splat};
use super::{BAND_ROWS, Quad};

/// More veils than this over one quad are merged, so that a crowd of planets costs no more than a few.
const MOST_DEEP: usize = 24;

/// How far four pixels are from the camera, in the layer's units.
#[derive(Clone, Copy)]
pub struct Depth {
    pub along_axis: Lanes,
    /// The width of a pixel at a depth of one. Surfaces that cross are blended over that, which smooths the seam.
    pub pixel: f32,
}

impl Depth {
    /// How much of each pixel lies behind another depth.
    #[inline(always)]
    fn behind(self, other: Lanes) -> Lanes {
        saturate((self.along_axis - other) / (self.along_axis.fast_min(other).abs() * self.pixel + 1e-30) + 0.499)
    }
}

#[derive(Clone, Copy)]
struct Veil {
    /// As it shows through the veils that are nearer still.
    color: Quad,
    depth: Lanes,
}

pub struct Veils {
    stride: usize,
    top: usize,
    quads: Vec<Vec<Veil>>,
}

impl Veils {
    pub fn new(width: usize, top: usize) -> Self {
        let stride = width.div_ceil(LANES);
        Self { stride, top, quads: vec![Vec::new(); stride * BAND_ROWS] }
    }

    fn index(&self, column: usize, row: usize) -> usize {
        (row - self.top) * self.stride + column / LANES
    }

    /// The light and the cover of all that is nearer than a depth, in the quad that holds a column.
    #[inline(always)]
    pub fn before(&self, column: usize, row: usize, depth: Depth) -> Quad {
        let veils = self.quads[self.index(column, row)].iter();
        veils.fold(Quad::CLEAR, |sum, veil| sum + veil.color * depth.behind(veil.depth))
    }

    /// Keeps a colour, and gives what to paint in its place.
    #[inline(always)]
    pub fn add(&mut self, column: usize, row: usize, color: Quad, depth: Depth) -> Quad {
        let has_color = color.alpha.simd_gt(ZERO);
        let depth = Depth { along_axis: has_color.bitselect(depth.along_axis, splat(1e30)), ..depth };
        let nearer = self.before(column, row, depth);
        let own = Veil { color: color * saturate(ONE - nearer.alpha), depth: depth.along_axis };
        let index = self.index(column, row);
        let veils = &mut self.quads[index];
        for veil in veils.iter_mut() {
            veil.color = veil.color * (ONE - color.alpha * (ONE - depth.behind(veil.depth)));
        }
        veils.push(own);
        veils.retain(|veil| veil.color.alpha.simd_gt(splat(1e-4)).any());
        if veils.len() > MOST_DEEP {
            let oldest = veils.remove(0);
            veils[0] = Veil { color: veils[0].color + oldest.color, depth: veils[0].depth.fast_min(oldest.depth) };
        }
        own.color + nearer * color.alpha
    }
}
