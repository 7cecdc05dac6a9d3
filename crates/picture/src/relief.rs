//! Height images, and the slopes that bump a surface.

use std::ops::Range;

use glam::Vec2;

use super::lanes::{Each, Lanes, mix};
use super::texture::{Level, leaning, mip_choice};
use super::{Texels, Wrap};

/// The steepest slope that a normal map can give.
const STEEPEST: f32 = 4.0;

pub struct Heights {
    pub width: usize,
    pub height: usize,
    pub levels: Vec<u16>,
}

impl Heights {
    /// Gives the mean height of a block of cells, from 0 to 1.
    pub fn mean(&self, columns: Range<usize>, rows: Range<usize>) -> f32 {
        let count = columns.len() * rows.len();
        let levels = rows.flat_map(|y| &self.levels[y * self.width..][columns.clone()]);
        (levels.map(|&level| u64::from(level)).sum::<u64>() as f64 / count as f64 / 65535.0) as f32
    }
}

/// Mip-mapped slopes, rightwards and downwards, in 16 bits each. Unlike normals, slopes average correctly.
pub struct Relief {
    pub width: usize,
    pub height: usize,
    pub levels: Vec<Level>,
    /// The slope of one step.
    pub unit: f32,
}

fn pack(slope: Vec2) -> u32 {
    let [x, y] = slope.round().to_array().each(|part| u32::from(part as i16 as u16));
    x | y << 16
}

fn unpack(texel: u32) -> Vec2 {
    Vec2::new((texel as i16).into(), ((texel >> 16) as i16).into())
}

impl Relief {
    /// Its slopes are those of white standing as high above black as the image is wide.
    pub fn of_heights(heights: &Heights, wrap: Wrap) -> Self {
        let Heights { width, height, levels } = heights;
        let level = |x: usize, y: usize| f32::from(levels[y * width + x]);
        let slope = |index: usize| {
            let x = index % width;
            let y = index / width;
            let [left, right] = [x + width - 1, x + 1].each(|column| column % width);
            let above = y.saturating_sub(1);
            let below = (y + 1).min(height - 1);
            let [left, right] = if wrap == Wrap::Globe { [left, right] } else { [left.min(x), right.max(x)] };
            pack(Vec2::new(level(right, y) - level(left, y), level(x, below) - level(x, above)) / 2.0)
        };
        let packed = (0..levels.len()).map(slope).collect();
        Self::new(Texels { width: *width, height: *height, packed }, *width as f32 / 65535.0, wrap)
    }

    /// Makes a relief from a normal map, with green pointing up the image.
    pub fn of_normals(width: usize, height: usize, rgb: &[u8], wrap: Wrap) -> Self {
        let slope = |pixel: &[u8; 3]| {
            let [x, y, z] = pixel.each(|level| f32::from(level) / 127.5 - 1.0);
            pack(Vec2::new(-x, y) / z.max(0.01) * (32767.0 / STEEPEST))
        };
        Self::new(
            Texels { width, height, packed: rgb.as_chunks().0.iter().map(slope).collect() },
            STEEPEST / 32767.0,
            wrap,
        )
    }

    fn new(mut texels: Texels, unit: f32, wrap: Wrap) -> Self {
        let mut relief =
            Self { width: texels.width, height: texels.height, levels: vec![Level::new(&texels, wrap)], unit };
        while texels.packed.len() > 1 {
            let width = texels.width.div_ceil(2);
            let height = texels.height.div_ceil(2);
            let at = |x: usize, y: usize| {
                unpack(texels.packed[y.min(texels.height - 1) * texels.width + x.min(texels.width - 1)])
            };
            let mean = |index: usize| {
                let x = index % width * 2;
                let y = index / width * 2;
                pack((at(x, y) + at(x + 1, y) + at(x, y + 1) + at(x + 1, y + 1)) / 4.0)
            };
            texels = Texels { width, height, packed: (0..width * height).map(mean).collect() };
            relief.levels.push(Level::new(&texels, wrap));
        }
        relief
    }

    pub fn bytes(&self) -> usize {
        self.levels.iter().map(Level::bytes).sum()
    }

    #[inline(always)]
    fn slopes(&self, level: usize, u: Lanes, v: Lanes) -> [Lanes; 2] {
        let (corners, weights) = self.levels[level].around(u, v);
        [16, 0].each(|shift: i32| {
            (0..4).fold(Lanes::ZERO, |sum, at: usize| {
                sum + ((corners[at] << shift) >> 16_i32).round_float() * weights[at]
            })
        })
    }

    /// The same as `sample`, read as `Texture::quickly` reads a colour.
    #[inline(always)]
    pub fn quickly(&self, u: Lanes, v: Lanes, footprint: Lanes) -> [Lanes; 2] {
        let (index, share) = mip_choice(footprint, self.levels.len());
        let (index, share) = leaning(index, share);
        let fine = self.slopes(index, u, v);
        let Some(share) = share else { return fine.each(|slope| slope * self.unit) };
        let coarse = self.slopes(index + 1, u, v);
        [0, 1].each(|axis| mix(fine[axis], coarse[axis], share) * self.unit)
    }

    /// The slopes at (u, v), each 0 to 1, averaged over about `footprint` full-size texels across.
    #[inline(always)]
    pub fn sample(&self, u: Lanes, v: Lanes, footprint: Lanes) -> [Lanes; 2] {
        if !footprint.simd_gt(Lanes::ONE).any() {
            return self.slopes(0, u, v).each(|slope| slope * self.unit);
        }
        let (index, share) = mip_choice(footprint, self.levels.len());
        let fine = self.slopes(index, u, v);
        let coarse = self.slopes((index + 1).min(self.levels.len() - 1), u, v);
        [0, 1].each(|axis| mix(fine[axis], coarse[axis], share) * self.unit)
    }
}
