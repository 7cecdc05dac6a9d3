//! A large image, held as compressed tiles. Only those that frames look at are expanded, under a budget.

use std::io::{Read, Write};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use flate2::Compression;
use lru::LruCache;

use super::texture::Rows;

const SIDE: usize = 128;
/// A tile has one more row and column than its share, so that the four texels around any place are in one.
pub(crate) const STRIDE: usize = SIDE + 1;
const TEXELS: usize = STRIDE * STRIDE;
/// The most tiles of one level of one image that are expanded at once. They take 32 MB.
const MOST_EXPANDED: usize = (32 << 20) / (4 * STRIDE * STRIDE);

struct TileStore {
    across: usize,
    packed: Vec<Vec<u8>>,
    expanded: Mutex<LruCache<usize, Arc<[u32]>>>,
}

/// A clone starts a new frame, which keeps the tiles that it has used until it is dropped, so that it takes no lock.
pub(crate) struct Tiles {
    store: Arc<TileStore>,
    used: Vec<OnceLock<Arc<[u32]>>>,
}

impl Clone for Tiles {
    fn clone(&self) -> Self {
        Self { store: self.store.clone(), used: vec![OnceLock::new(); self.used.len()] }
    }
}

/// Neighbours are alike, and so are the channels of one texel. So each channel is stored by itself, as its steps less
/// those of green, which packs well.
fn pack(texels: impl Iterator<Item = u32>) -> Vec<u8> {
    let mut planes = vec![0; 4 * TEXELS];
    let mut last = [0_u8; 4];
    for (index, texel) in texels.map(u32::to_le_bytes).enumerate() {
        let [red, green, blue, alpha] = std::array::from_fn(|channel| texel[channel].wrapping_sub(last[channel]));
        for (plane, step) in [red.wrapping_sub(green), green, blue.wrapping_sub(green), alpha].into_iter().enumerate() {
            planes[plane * TEXELS + index] = step;
        }
        last = texel;
    }
    let mut packer = flate2::write::DeflateEncoder::new(Vec::new(), Compression::fast());
    let mut packed = packer.write_all(&planes).and_then(|()| packer.finish()).expect("memory takes any write");
    packed.shrink_to_fit();
    packed
}

fn unpack(packed: &[u8]) -> Arc<[u32]> {
    let mut planes = vec![0; 4 * TEXELS];
    flate2::read::DeflateDecoder::new(packed).read_exact(&mut planes).expect("it was packed here");
    let mut last = [0_u8; 4];
    let texel = |index: usize| {
        let [red, green, blue, alpha] = std::array::from_fn(|plane| planes[plane * TEXELS + index]);
        let steps = [red.wrapping_add(green), green, blue.wrapping_add(green), alpha];
        last = std::array::from_fn(|channel| last[channel].wrapping_add(steps[channel]));
        u32::from_le_bytes(last)
    };
    (0..TEXELS).map(texel).collect()
}

impl Tiles {
    pub fn new(width: usize, height: usize, rows: Rows) -> Self {
        let across = width.div_ceil(SIDE);
        let mut packed = Vec::new();
        for top in (0..height).step_by(SIDE) {
            let slab: Vec<Vec<u32>> = (top..top + STRIDE).map(|y| rows(y.min(height - 1))).collect();
            packed.extend((0..across).map(|column| {
                let texels = slab.iter().flat_map(|row| (0..STRIDE).map(|x| row[(column * SIDE + x).min(width - 1)]));
                pack(texels)
            }));
        }
        Self {
            used: vec![OnceLock::new(); packed.len()],
            store: Arc::new(TileStore { across, packed, expanded: Mutex::new(LruCache::unbounded()) }),
        }
    }

    pub fn bytes(&self) -> usize {
        self.store.packed.iter().map(Vec::len).sum::<usize>() + MOST_EXPANDED.min(self.used.len()) * 4 * STRIDE * STRIDE
    }

    /// Appends the whole image, which is of this size, row by row.
    pub fn append(&self, [width, height]: [usize; 2], texels: &mut Vec<u32>) {
        for (packed, top) in self.store.packed.chunks(self.store.across).zip((0..height).step_by(SIDE)) {
            let tiles: Vec<Arc<[u32]>> = packed.iter().map(|tile| unpack(tile)).collect();
            for row in 0..SIDE.min(height - top) {
                texels.extend(tiles.iter().flat_map(|tile| &tile[row * STRIDE..][..SIDE]).take(width));
            }
        }
    }

    /// The texels from one on, in rows of `STRIDE`.
    #[inline(always)]
    pub fn from(&self, column: usize, row: usize) -> &[u32] {
        let tile = row / SIDE * self.store.across + column / SIDE;
        &self.used[tile].get_or_init(|| self.store.expand(tile))[row % SIDE * STRIDE + column % SIDE..]
    }
}

impl TileStore {
    #[cold]
    fn expand(&self, tile: usize) -> Arc<[u32]> {
        let mut expanded = self.expanded.lock().unwrap_or_else(PoisonError::into_inner);
        let texels = expanded.get_or_insert(tile, || unpack(&self.packed[tile])).clone();
        if expanded.len() > MOST_EXPANDED {
            expanded.pop_lru();
        }
        texels
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_texel_comes_back_with_its_neighbours_and_the_budget_holds() {
        let width = 3000;
        let height = 3000;
        let texel = |x: usize, y: usize| (x * 7 + y * 0x10003) as u32;
        let tiles = Tiles::new(width, height, &|y| (0..width).map(|x| texel(x, y)).collect());
        for (x, y) in (0..width - 1).step_by(127).flat_map(|x| (0..height - 1).step_by(127).map(move |y| (x, y))) {
            let block = tiles.from(x, y);
            assert_eq!([block[0], block[STRIDE + 1]], [texel(x, y), texel(x + 1, y + 1)]);
        }
        assert!(tiles.used.len() > MOST_EXPANDED);
        assert_eq!(tiles.store.expanded.lock().unwrap().len(), MOST_EXPANDED);
    }
}
