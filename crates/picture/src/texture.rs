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
#[derive(Clone)]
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
        Self { width, height, packed: packed(&light_of_levels(true), rgba, 4) }
    }

    /// From levels that are plain shares of 255.
    pub fn from_levels(width: usize, height: usize, rgba: &[u8]) -> Self {
        Self { width, height, packed: packed(&light_of_levels(false), rgba, 4) }
    }

    fn row(&self, y: usize) -> Vec<u32> {
        self.packed[y * self.width..][..self.width].to_vec()
    }
}

/// Gives a row of texels. A large image is read this way, so that no second copy of it is held.
pub(crate) type Rows<'a> = &'a dyn Fn(usize) -> Vec<u32>;

fn light_of_levels(is_srgb: bool) -> [f32; 256] {
    std::array::from_fn(|level| if is_srgb { linear_from_srgb(level as f32 / 255.0) } else { level as f32 / 255.0 })
}

/// Packs pixels of three or four channels.
fn packed(light: &[f32; 256], samples: &[u8], channels: usize) -> Vec<u32> {
    let texel = |pixel: &[u8]| {
        let [r, g, b] = [pixel[0], pixel[1], pixel[2]].each(|level| light[usize::from(level)]);
        Texels::pack(Lanes::from_array([r, g, b, 1.0]) * pixel.get(3).map_or(1.0, |alpha| f32::from(*alpha) / 255.0))
    };
    samples.chunks_exact(channels).map(texel).collect()
}

/// One size of a texture, inside a border of one texel so that a lookup never has to wrap or clamp.
#[derive(Clone)]
pub struct Level {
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
    pub levels: Vec<Level>,
    pub opaque: bool,
}

impl Texture {
    pub fn new(texels: Texels, wrap: Wrap) -> Self {
        let opaque = texels.packed.iter().all(|texel| texel >> 24 == 255);
        Self { width: texels.width, height: texels.height, levels: Level::chain(texels, wrap), opaque }
    }

    /// From pixels of 8 bits a channel, with or without straight alpha. They are sRGB, or else plain shares of 255.
    pub fn of_samples(width: usize, height: usize, samples: Vec<u8>, is_srgb: bool, wrap: Wrap) -> Self {
        let channels = samples.len() / (width * height);
        let light = light_of_levels(is_srgb);
        if width * height <= MOST_UNTILED {
            return Self::new(Texels { width, height, packed: packed(&light, &samples, channels) }, wrap);
        }
        let opaque = channels == 3 || samples.iter().skip(3).step_by(4).all(|alpha| *alpha == 255);
        let rows = |y: usize| packed(&light, &samples[y * width * channels..][..width * channels], channels);
        let first = Level::of_rows(width, height, &rows, wrap);
        let smaller = resample::halve(width, height, &rows);
        drop(samples);
        Self { width, height, levels: [first].into_iter().chain(Level::chain(smaller, wrap)).collect(), opaque }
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

    /// The same as `sample`, for a footprint of no more than a texel.
    #[inline(always)]
    pub fn finest(&self, u: Lanes, v: Lanes) -> Quad {
        self.levels[0].bilinear(saturate(u), saturate(v), self.opaque)
    }

    /// The same as `sample`, but it blends two sizes only in a narrow band between them, and so mostly reads one.
    #[inline(always)]
    pub fn quickly(&self, u: Lanes, v: Lanes, footprint: Lanes) -> Quad {
        let u = saturate(u);
        let v = saturate(v);
        let (index, share) = mip_choice(footprint, self.levels.len());
        let (index, share) = leaning(index, share);
        let fine = self.levels[index].bilinear(u, v, self.opaque);
        let Some(share) = share else { return fine };
        let coarse = self.levels[index + 1].bilinear(u, v, self.opaque);
        Quad { rgb: fine.rgb + (coarse.rgb - fine.rgb) * share, alpha: mix(fine.alpha, coarse.alpha, share) }
    }

    /// The one level that `quickly` would read at every footprint between two, if there is one.
    #[inline(always)]
    pub fn sole_level(&self, footprints: [f32; 2]) -> Option<impl Fn(Lanes, Lanes) -> Quad> {
        let level = &self.levels[sole_level(footprints, self.levels.len())?];
        Some(
            #[inline(always)]
            |u, v| level.bilinear(saturate(u), saturate(v), self.opaque),
        )
    }

    /// Some channels as they are stored, which is about as sRGB has them. It is quicker, for maps of plain amounts.
    #[inline(always)]
    pub fn amounts<const N: usize>(&self, u: Lanes, v: Lanes, footprint: Lanes) -> [Lanes; N] {
        let u = saturate(u);
        let v = saturate(v);
        if !footprint.simd_gt(ONE).any() {
            return self.levels[0].amounts(u, v);
        }
        let (index, share) = mip_choice(footprint, self.levels.len());
        let mut amounts: [Lanes; N] = self.levels[index].amounts(u, v);
        if let Some(next) = self.levels.get(index + 1) {
            for (fine, coarse) in amounts.iter_mut().zip(next.amounts::<N>(u, v)) {
                *fine = mix(*fine, coarse, share);
            }
        }
        amounts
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

/// Narrows the blend from one level to the next. There is no share where one level will do.
#[inline(always)]
pub(crate) fn leaning(index: usize, share: Lanes) -> (usize, Option<Lanes>) {
    let share = saturate(share * 4.0 - 1.5);
    match (share.simd_gt(ZERO).any(), share.simd_lt(ONE).any()) {
        (false, _) => (index, None),
        (true, false) => (index + 1, None),
        (true, true) => (index, Some(share)),
    }
}

#[inline(always)]
pub(crate) fn sole_level([least, most]: [f32; 2], levels: usize) -> Option<usize> {
    let (index, share) = mip_choice(Lanes::from_array([least, most, least, most]), levels);
    // Footprints that span two levels lean as far as they can, but do not all land on the next.
    let (index, blend) = leaning(index, share);
    (blend.is_none() && (most < 1.0 || most < 1.7 * least)).then_some(index)
}

/// The two texels that a block starts with, and the two below them.
#[inline(always)]
fn four(block: &[u32], stride: usize) -> Lanes {
    let block = &block[..stride + 2];
    let pair = |at: usize| cast::<_, u64>([block[at], block[at + 1]]);
    cast(wide::u64x2::from_array([pair(0), pair(stride)]))
}

impl Level {
    pub fn size(&self) -> [Lanes; 2] {
        [self.width, self.height]
    }

    /// What all its clones share, for as long as any is left.
    pub fn identity(&self) -> &Arc<[u32]> {
        &self.bordered
    }

    /// Appends its texels row by row, with a border of one before and two after.
    pub fn append_bordered(&self, texels: &mut Vec<u32>) {
        match &self.tiles {
            Some(tiles) => tiles.append([self.stride, self.height.to_array()[0] as usize + 3], texels),
            None => texels.extend_from_slice(&self.bordered),
        }
    }

    pub fn bytes(&self) -> usize {
        self.tiles.as_ref().map_or(self.bordered.len() * 4, Tiles::bytes)
    }

    /// The levels of a texture, from this size down to one texel.
    fn chain(texels: Texels, wrap: Wrap) -> Vec<Self> {
        let smaller = |texels: &Texels| {
            (texels.packed.len() > 1).then(|| resample::halve(texels.width, texels.height, &|y| texels.row(y)))
        };
        let level = |texels: Texels| Self::of_rows(texels.width, texels.height, &|y| texels.row(y), wrap);
        std::iter::successors(Some(texels), smaller).map(level).collect()
    }

    /// A level of colours, which is held in tiles if it is large.
    fn of_rows(width: usize, height: usize, rows: Rows, wrap: Wrap) -> Self {
        let evened = |y: usize| {
            let mut row = rows(y);
            if wrap == Wrap::Globe {
                resample::even_out_towards_poles(&mut row, y, height);
            }
            row
        };
        Self::bordered(width, height, &evened, wrap, (width + 3) * (height + 3) > MOST_UNTILED)
    }

    pub fn new(texels: &Texels, wrap: Wrap) -> Self {
        Self::bordered(texels.width, texels.height, &|y| texels.row(y), wrap, false)
    }

    fn bordered(width: usize, height: usize, rows: Rows, wrap: Wrap, in_tiles: bool) -> Self {
        // A spare row and column take the lookups that land exactly on the far edge.
        let bordered_row = |y: usize| {
            let mut row = rows(if wrap == Wrap::Tile { (y + height - 1) % height } else { y.clamp(1, height) - 1 });
            if wrap == Wrap::Globe && !(1..=height).contains(&y) {
                // Beyond a pole lies the far side of the same row.
                row.rotate_left(width / 2);
            }
            let first = row[0];
            let last = row[width - 1];
            let (before, after) = if wrap == Wrap::Flat { (first, last) } else { (last, first) };
            [&[before], &row[..], &[after; 2]].concat()
        };
        let stride = width + 3;
        let tiles = in_tiles.then(|| Tiles::new(stride, height + 3, &bordered_row));
        let mut bordered = Vec::with_capacity(if in_tiles { 0 } else { stride * (height + 3) });
        (0..height + 3).filter(|_| !in_tiles).for_each(|y| bordered.extend_from_slice(&bordered_row(y)));
        Self { width: splat(width as f32), height: splat(height as f32), stride, bordered: bordered.into(), tiles }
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
    fn amounts<const N: usize>(&self, u: Lanes, v: Lanes) -> [Lanes; N] {
        let (corners, weights) = self.around(u, v);
        let mut amounts = [ZERO; N];
        for (channel, amount) in amounts.iter_mut().enumerate() {
            let weighted =
                |at: usize| (corners[at] >> (8 * channel as i32) & i32x4::splat(0xff)).round_float() * weights[at];
            *amount = ((weighted(0) + weighted(1)) + (weighted(2) + weighted(3))) * (1.0 / 255.0);
        }
        amounts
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
