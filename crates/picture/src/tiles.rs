//! A large image, held as compressed tiles. Only those that frames look at are expanded, under a budget.

use std::io::{Read, Write};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use flate2::Compression;
use lru::LruCache;

const SIDE: usize = 128;
/// A tile has one more row and column than its share, so that the four texels around any place are in one.
pub(crate) const STRIDE: usize = SIDE + 1;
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

impl Tiles {
    pub fn new(texels: &[u32], width: usize) -> Self {
        let across = width.div_ceil(SIDE);
        let height = texels.len() / width;
        let pack = |tile: usize| {
            let texel = |at: usize| {
                texels[(tile / across * SIDE + at / STRIDE).min(height - 1) * width
                    + (tile % across * SIDE + at % STRIDE).min(width - 1)]
            };
            // Neighbours are alike, so their differences pack well.
            let steps: Vec<u32> = (0..STRIDE * STRIDE)
                .map(texel)
                .scan(0, |last, texel| Some(texel.wrapping_sub(std::mem::replace(last, texel))))
                .collect();
            let mut packer = flate2::write::DeflateEncoder::new(Vec::new(), Compression::fast());
            packer
                .write_all(bytemuck::cast_slice(&steps))
                .and_then(|()| packer.finish())
                .expect("memory takes any write")
        };
        let packed: Vec<_> = (0..across * height.div_ceil(SIDE)).map(pack).collect();
        Self {
            used: vec![OnceLock::new(); packed.len()],
            store: Arc::new(TileStore { across, packed, expanded: Mutex::new(LruCache::unbounded()) }),
        }
    }

    pub fn bytes(&self) -> usize {
        self.store.packed.iter().map(Vec::len).sum::<usize>() + MOST_EXPANDED.min(self.used.len()) * 4 * STRIDE * STRIDE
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
        let texels = expanded.get_or_insert(tile, || {
            let mut steps = vec![0u32; STRIDE * STRIDE];
            let mut unpacker = flate2::read::DeflateDecoder::new(&self.packed[tile][..]);
            unpacker.read_exact(bytemuck::cast_slice_mut(&mut steps)).expect("it was packed here");
            steps
                .iter()
                .scan(0u32, |sum, step| {
                    Some(*sum).map(|before| before.wrapping_add(*step)).inspect(|value| *sum = *value)
                })
                .collect()
        });
        let texels = texels.clone();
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
        let tiles = Tiles::new(&(0..width * height).map(|at| texel(at % width, at / width)).collect::<Vec<_>>(), width);
        for (x, y) in (0..width - 1).step_by(127).flat_map(|x| (0..height - 1).step_by(127).map(move |y| (x, y))) {
            let block = tiles.from(x, y);
            assert_eq!([block[0], block[STRIDE + 1]], [texel(x, y), texel(x + 1, y + 1)]);
        }
        assert!(tiles.used.len() > MOST_EXPANDED);
        assert_eq!(tiles.store.expanded.lock().unwrap().len(), MOST_EXPANDED);
    }
}
