//! Invented detail, for a globe that is seen more closely than its map can bear.
//!
//! One tile of fractal noise is repeated over Mercator's projection, which keeps shapes at every latitude. It has nothing
//! coarser than two texels of the map, so it fades by itself as the globe recedes.

use std::f32::consts::{LN_2, PI, TAU};
use std::sync::Arc;

use flyby_base::{Cached, Result};
use flyby_picture::lanes::{Each, Lanes, ONE, ZERO, fraction, rough_log2, saturate, splat};
use flyby_picture::noise::tiled;
use flyby_picture::{Texels, Texture, Wrap};
use glam::Vec2;

use crate::draw::Setup;
use crate::sphere::Hit;

const SIDE: usize = 512;
/// The tile covers this many texels of the map, and its coarsest octave has this many cells across.
const SPAN: f32 = 32.0;
const CELLS: i32 = 20;
/// Very close up, it is laid on again at this many times the frequency.
pub const FINER: f32 = 11.0;

pub struct Tile(pub Texture);

impl Cached for Tile {
    fn bytes(&self) -> usize {
        self.0.bytes()
    }
}

/// Two independent noises, and the slopes east and south of a land of ridges.
#[inline(never)]
fn tile() -> Tile {
    let field = |seed: u32, falloff: f32, shape: fn(f32) -> f32| {
        let at = |index: usize| {
            let point = Vec2::new((index % SIDE) as f32, (index / SIDE) as f32) / SIDE as f32;
            (0..4)
                .rev()
                .fold(0.0, |finer, octave| finer * falloff + shape(tiled(point, CELLS << octave, seed + octave)))
        };
        (0..SIDE * SIDE).map(at).collect::<Vec<f32>>()
    };
    let first = field(10, 0.7, |noise| noise);
    let second = field(20, 0.7, |noise| noise);
    let ridges = field(30, 0.42, |noise| -noise.abs());
    let texel = |index: usize| {
        let slope = |step: usize| (ridges[(index + step) % ridges.len()] - ridges[index]) * 9.0;
        let amounts = Lanes::from_array([first[index] * 1.1, second[index] * 1.1, slope(1), slope(SIDE)]);
        // A texture holds square roots, and these are read back as they are held.
        let level = saturate(amounts * 0.5 + 0.5);
        Texels::pack(level * level)
    };
    Tile(Texture::new(Texels { width: SIDE, height: SIDE, packed: (0..SIDE * SIDE).map(texel).collect() }, Wrap::Tile))
}

pub struct Grain {
    pub tile: Arc<Tile>,
    pub strength: f32,
    /// The height of the map, and the tiles round it.
    pub height: usize,
    pub tiles: f32,
}

/// Where four points lie on the grain.
#[derive(Clone, Copy)]
pub struct Patch {
    /// Both are in tiles.
    place: [Lanes; 2],
    /// A sample's width in the tile's texels.
    footprint: Lanes,
    tiles: f32,
    stretch: Lanes,
    /// It rises from 0 as the map's texels grow beyond two pixels.
    pub strength: Lanes,
}

/// The tiles round a map of this height.
#[inline(always)]
fn tiles(height: usize) -> f32 {
    (2.0 * height as f32 / SPAN).round()
}

/// How many tiles south of the equator some points lie, on a map of this height.
#[inline(always)]
pub(crate) fn mercator(hit: &Hit, height: usize) -> Lanes {
    let tangent = hit.circle().fast_max(splat(1e-3)) / (ONE + hit.point.y.abs());
    (rough_log2(tangent) * (LN_2 * tiles(height) / TAU)) ^ (hit.point.y & splat(-0.0))
}

impl Patch {
    /// The same, some way across a map.
    #[inline(always)]
    pub fn moved(self, [across, down]: [Lanes; 2]) -> Self {
        let [u, v] = self.place;
        Self { place: [u + across * self.tiles, v + down * self.stretch * (self.tiles / 2.0)], ..self }
    }
}

impl Grain {
    pub fn new(strength: f32, height: usize, setup: &Setup) -> Result<Option<Self>> {
        let tile = || setup.cache.get_or_build(&(), || Ok(tile()));
        (strength > 0.0)
            .then(|| Ok(Self { tile: tile()?, strength: strength.min(4.0), height, tiles: tiles(height) }))
            .transpose()
    }

    /// Whether there is any at a sample of this width, in radii.
    pub fn shows_at(&self, footprint: f32) -> bool {
        footprint * self.height as f32 / PI < 0.44
    }

    /// `None` where the map has detail enough. `stretch` is one over the radius of the parallel.
    #[inline(always)]
    pub fn patch(&self, u: Lanes, mercator: Lanes, stretch: Lanes, footprint: Lanes) -> Option<Patch> {
        let strength = saturate(2.2 - footprint * (5.0 * self.height as f32 / PI));
        strength.simd_gt(ZERO).any().then(|| Patch {
            place: [u * self.tiles, mercator],
            footprint: footprint * stretch * (self.tiles * SIDE as f32 / TAU),
            tiles: self.tiles,
            stretch,
            strength: strength * self.strength,
        })
    }

    /// The first `N` of the tile's fields, from about -1 to 1.
    #[inline(always)]
    pub fn at<const N: usize>(&self, patch: &Patch) -> [Lanes; N] {
        let [u, v] = patch.place;
        let mut sum: [Lanes; N] = self.tile.0.amounts(fraction(u), fraction(v), patch.footprint);
        sum.iter_mut().for_each(|amount| *amount = *amount * 2.0 - 1.0);
        let nearness = saturate(1.2 - patch.footprint * 1.2);
        if nearness.simd_gt(ZERO).any() {
            let [u, v] = [u, v].each(|part| fraction(part * FINER));
            for (amount, finer) in sum.iter_mut().zip(self.tile.0.amounts::<N>(u, v, patch.footprint * FINER)) {
                *amount += (finer * 2.0 - 1.0) * nearness * 0.4;
            }
        }
        sum
    }

    /// Shifts a place on a map by up to a texel, which frays its edges. Gives the factor for its brightness.
    pub fn roughen(&self, hit: &Hit, uv: &mut [Lanes; 2], depth: f32) -> Lanes {
        let height = self.height;
        let stretch = ONE / (hit.circle() + 1e-3);
        let Some(patch) = self.patch(uv[0], mercator(hit, height), stretch, hit.footprint) else { return ONE };
        let [first, second] = self.at(&patch).each(|amount| amount * patch.strength);
        *uv = [fraction(uv[0] + first * (0.5 / height as f32)), uv[1] + second * (1.0 / height as f32)];
        (ONE + (first + second) * (0.7 * depth)).fast_max(ZERO)
    }
}
