//! A mip-mapped map of a globe with one byte a texel, for an amount such as cloud cover.
//!
//! A globe's maps are read faster than memory can deliver them, so a quarter of the bytes is most of the speed.

use bytemuck::{cast, pod_read_unaligned};
use wide::i32x4;

use super::lanes::{Each, Lanes, mix, nearest, saturate, splat};
use super::texture::{leaning, mip_choice, sole_level};

struct Level {
    size: [Lanes; 2],
    stride: usize,
    /// It has a border, so that a lookup never has to wrap or clamp.
    bordered: Vec<u8>,
}

pub struct GreyMap {
    pub height: usize,
    levels: Vec<Level>,
}

impl Level {
    fn new(width: usize, height: usize, levels: &[u8]) -> Self {
        let stride = width + 3;
        let mut bordered = Vec::with_capacity(stride * (height + 3));
        for y in 0..height + 3 {
            let row = &levels[(y.clamp(1, height) - 1) * width..][..width];
            [&row[width - 1..], row, &[row[0]; 2]].into_iter().for_each(|part| bordered.extend_from_slice(part));
        }
        Self { size: [width, height].map(|side| splat(side as f32)), stride, bordered }
    }

    #[inline(always)]
    fn bilinear(&self, u: Lanes, v: Lanes) -> Lanes {
        let x = u * self.size[0];
        let y = v * self.size[1];
        let (left, column) = nearest(x);
        let (top, row) = nearest(y);
        // With rows of one length and an index that is known to fit, no read needs a check of its own.
        let lower = &self.bordered[self.stride..];
        let upper = &self.bordered[..lower.len()];
        let Some(last) = lower.len().checked_sub(2) else { return Lanes::ZERO };
        let corners: i32x4 = cast((row * i32x4::splat(self.stride as i32) + column).to_array().each(
            #[inline(always)]
            |at| {
                let at = (at as u32 as usize).min(last);
                let pair = |row: &[u8]| u32::from(pod_read_unaligned::<u16>(&row[at..at + 2]).to_le());
                pair(upper) | pair(lower) << 16
            },
        ));
        let [a, b, c, d] = [0, 8, 16, 24].each(|shift: i32| ((corners >> shift) & i32x4::splat(0xff)).round_float());
        let across = x - left + 0.5;
        mix(mix(a, b, across), mix(c, d, across), y - top + 0.5) * (1.0 / 255.0)
    }
}

impl GreyMap {
    pub fn new(mut width: usize, mut height: usize, mut levels: Vec<u8>) -> Self {
        let mut map = Self { height, levels: vec![Level::new(width, height, &levels)] };
        while levels.len() > 1 {
            let mut smaller = Vec::with_capacity(levels.len() / 4);
            for pair in levels.chunks(2 * width) {
                let columns = pair[..width].chunks(2).zip(pair[pair.len() - width..].chunks(2));
                let sum = |two: &[u8]| u16::from(two[0]) + u16::from(two[two.len() - 1]);
                smaller.extend(columns.map(|(above, below)| ((sum(above) + sum(below) + 2) / 4) as u8));
            }
            levels = smaller;
            width = width.div_ceil(2);
            height = height.div_ceil(2);
            map.levels.push(Level::new(width, height, &levels));
        }
        map
    }

    pub fn width(&self) -> usize {
        self.levels[0].stride - 3
    }

    /// The texels of each level, with a border of one before and two after.
    pub fn bordered_levels(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        self.levels.iter().map(|level| &level.bordered[..])
    }

    pub fn bytes(&self) -> usize {
        self.levels.iter().map(|level| level.bordered.len()).sum()
    }

    /// The one level that `sample` would read at every footprint between two, if there is one.
    #[inline(always)]
    pub fn sole_level(&self, footprints: [f32; 2]) -> Option<impl Fn(Lanes, Lanes) -> Lanes> {
        let level = &self.levels[sole_level(footprints, self.levels.len())?];
        Some(
            #[inline(always)]
            |u, v| level.bilinear(saturate(u), saturate(v)),
        )
    }

    /// The amount from 0 to 1, read as `Texture::quickly` reads a colour.
    #[inline(always)]
    pub fn sample(&self, u: Lanes, v: Lanes, footprint: Lanes) -> Lanes {
        let u = saturate(u);
        let v = saturate(v);
        if !footprint.simd_gt(Lanes::ONE).any() {
            return self.levels[0].bilinear(u, v);
        }
        let (index, share) = mip_choice(footprint, self.levels.len());
        let (index, share) = leaning(index, share);
        let fine = self.levels[index].bilinear(u, v);
        share.map_or(
            fine,
            #[inline(always)]
            |share| mix(fine, self.levels[index + 1].bilinear(u, v), share),
        )
    }
}
