//! Mip-mapped images.
//!
//! A texel holds the square root of its light in 8 bits: as fine as sRGB to the eye, and one multiplication away from
//! the linear light that filtering needs.

use std::sync::Arc;

use bytemuck::cast;
use serde::{Deserialize, Serialize};
use wide::i32x4;

use super::lanes::{Each, LANES, Lanes, Lanes3, ONE, ZERO, clamp, mix, nearest, rough_log2, saturate, splat};
use super::tiles::{STRIDE, Tiles};
use super::{Quad, linear_from_srgb, resample};

/// A level of more texels than this is held in tiles.
const MOST_UNTILED: usize = 9 << 20;

/// How an image's edges meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Wrap {
    Flat,
    /// It repeats both ways.
    Tile,
    /// A map of a sphere: its sides join, and its top and bottom rows each circle a pole.
    Globe,
}

/// An image at one size.
pub struct Texels {
    pub width: usize,
    pub height: usize,
    pub packed: Vec<u32>,
}

impl Texels {
    /// Packs one pixel of linear, premultiplied RGBA.
    #[inline]
    pub fn pack(pixel: Lanes) -> u32 {
        let [r, g, b, a] = nearest(saturate(pixel).sqrt() * 255.0).1.to_array();
        (r | g << 8 | b << 16 | a << 24) as u32
    }

    #[inline]
    pub fn unpack(texel: u32) -> Lanes {
        const STEP: f32 = 1.0 / 255.0;
        let spread = i32x4::from_array([texel as i32, texel as i32, texel as i32, (texel >> 24) as i32]);
        let masked = (spread & i32x4::from_array([0xff, 0xff00, 0xff_0000, 0xff])).round_float();
        let root = masked * Lanes::from_array([STEP, STEP / 256.0, STEP / 65536.0, STEP]);
        root * root
    }

    /// Makes a texture from 8-bit sRGB with straight alpha.
    pub fn from_srgb(width: usize, height: usize, rgba: &[u8]) -> Self {
        Self::through(std::array::from_fn(|level| linear_from_srgb(level as f32 / 255.0)), width, height, rgba)
    }

    /// From levels that are plain shares of 255.
    pub fn from_levels(width: usize, height: usize, rgba: &[u8]) -> Self {
        Self::through(std::array::from_fn(|level| level as f32 / 255.0), width, height, rgba)
    }

    fn through(light: [f32; 256], width: usize, height: usize, rgba: &[u8]) -> Self {
        let packed = rgba.as_chunks().0.iter().map(|&[r, g, b, a]: &[u8; 4]| {
            let [r, g, b] = [r, g, b].each(|level| light[usize::from(level)]);
            Self::pack(Lanes::from_array([r, g, b, 1.0]) * (f32::from(a) / 255.0))
        });
        Self { width, height, packed: packed.collect() }
    }
}

/// One size of a texture, inside a border of one texel so that a lookup never has to wrap or clamp.
#[derive(Clone)]
pub(crate) struct Level {
    width: Lanes,
    height: Lanes,
    stride: usize,
    /// Empty if it is in tiles.
    bordered: Arc<[u32]>,
    tiles: Option<Tiles>,
}

#[derive(Clone)]
pub struct Texture {
    pub width: usize,
    pub height: usize,
    levels: Vec<Level>,
    pub opaque: bool,
}

impl Texture {
    pub fn new(mut texels: Texels, wrap: Wrap) -> Self {
        let width = texels.width;
        let height = texels.height;
        let opaque = texels.packed.iter().all(|texel| texel >> 24 == 255);
        let mut levels = Vec::new();
        loop {
            let smaller = (texels.packed.len() > 1).then(|| resample::halve(&texels));
            if wrap == Wrap::Globe {
                resample::even_out_towards_poles(&mut texels);
            }
            levels.push(Level::new(&texels, wrap).tiled_if_large());
            let Some(smaller) = smaller else { break };
            texels = smaller;
        }
        Self { width, height, levels, opaque }
    }

    /// The texture for one frame to sample.
    pub fn for_frame(self: &Arc<Self>) -> Arc<Self> {
        if self.levels[0].tiles.is_some() { Arc::new(Self::clone(self)) } else { self.clone() }
    }

    pub fn bytes(&self) -> usize {
        self.levels.iter().map(Level::bytes).sum()
    }

    /// The colour at (u, v), each 0 to 1 from the top left, averaged over about `footprint` full-size texels across.
    #[inline(always)]
    pub fn sample(&self, u: Lanes, v: Lanes, footprint: Lanes) -> Quad {
        let u = saturate(u);
        let v = saturate(v);
        if !footprint.simd_gt(ONE).any() {
            return self.levels[0].bilinear(u, v, self.opaque);
        }
        let (index, share) = mip_choice(footprint, self.levels.len());
        let fine = self.levels[index].bilinear(u, v, self.opaque);
        let Some(next) = self.levels.get(index + 1) else { return fine };
        let coarse = next.bilinear(u, v, self.opaque);
        Quad { rgb: fine.rgb + (coarse.rgb - fine.rgb) * share, alpha: mix(fine.alpha, coarse.alpha, share) }
    }
}

/// The level that four neighbouring pixels share, and how far each leans towards the next coarser one.
#[inline(always)]
pub(crate) fn mip_choice(footprint: Lanes, levels: usize) -> (usize, Lanes) {
    let depth = clamp(rough_log2(footprint), ZERO, splat(levels as f32 - 1.0));
    let [a, b, c, d] = nearest(depth - 0.499_99).1.to_array();
    let index = a.min(b).min(c).min(d);
    (index as usize, (depth - index as f32).fast_min(ONE))
}

impl Level {
    pub fn bytes(&self) -> usize {
        self.tiles.as_ref().map_or(self.bordered.len() * 4, Tiles::bytes)
    }

    fn tiled_if_large(self) -> Self {
        if self.bordered.len() <= MOST_UNTILED {
            return self;
        }
        Self { tiles: Some(Tiles::new(&self.bordered, self.stride)), bordered: Arc::default(), ..self }
    }

    pub fn new(texels: &Texels, wrap: Wrap) -> Self {
        let width = texels.width;
        let height = texels.height;
        let mut bordered = Vec::with_capacity((width + 3) * (height + 3));
        // A spare row and column take the lookups that land exactly on the far edge.
        for y in 0..height + 3 {
            let source = if wrap == Wrap::Tile { (y + height - 1) % height } else { y.clamp(1, height) - 1 };
            let mut row = texels.packed[source * width..][..width].to_vec();
            if wrap == Wrap::Globe && !(1..=height).contains(&y) {
                // Beyond a pole lies the far side of the same row.
                row.rotate_left(width / 2);
            }
            let first = row[0];
            let last = row[width - 1];
            let (before, after) = if wrap == Wrap::Flat { (first, last) } else { (last, first) };
            bordered.push(before);
            bordered.extend(row);
            bordered.extend([after; 2]);
        }
        Self {
            width: splat(width as f32),
            height: splat(height as f32),
            stride: width + 3,
            bordered: bordered.into(),
            tiles: None,
        }
    }

    /// The four texels around each place, and their weights.
    #[inline(always)]
    pub fn around(&self, u: Lanes, v: Lanes) -> ([i32x4; 4], [Lanes; 4]) {
        // Rounding finds the texel up and to the left, because the border shifts texel centres by a half.
        let x = u * self.width;
        let y = v * self.height;
        let (left, column) = nearest(x);
        let (top, row) = nearest(y);
        let across = x - left + 0.5;
        let down = y - top + 0.5;

        let four = |block: &[u32], stride: usize| {
            let block = &block[..stride + 2];
            cast::<[u32; 4], Lanes>([block[0], block[1], block[stride], block[stride + 1]])
        };
        let corners = match &self.tiles {
            None => (row * i32x4::splat(self.stride as i32) + column).to_array().each(
                #[inline(always)]
                |at| four(&self.bordered[at as usize..], self.stride),
            ),
            Some(tiles) => std::array::from_fn(|lane| {
                four(tiles.from(column.to_array()[lane] as usize, row.to_array()[lane] as usize), STRIDE)
            }),
        };
        let corners: [i32x4; LANES] = cast(Lanes::transpose(corners));

        let below = down;
        let above = ONE - down;
        (corners, [above - above * across, above * across, below - below * across, below * across])
    }

    #[inline(always)]
    fn bilinear(&self, u: Lanes, v: Lanes, opaque: bool) -> Quad {
        let (corners, weights) = self.around(u, v);
        let channel = |shift: i32| {
            let weighted = |corner: usize| {
                let root = (corners[corner] >> shift & i32x4::splat(0xff)).round_float();
                root * root * weights[corner]
            };
            ((weighted(0) + weighted(1)) + (weighted(2) + weighted(3))) * (1.0 / 65025.0)
        };
        Quad {
            rgb: Lanes3 { x: channel(0), y: channel(8), z: channel(16) },
            alpha: if opaque { ONE } else { channel(24) },
        }
    }
}
