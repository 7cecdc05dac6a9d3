//! What surfaces cover of pixels, which is what gets shaded.

use bytemuck::cast;
use flyby_picture::lanes::{Each, LANES, Lanes};
use wide::i32x4;

use super::samples::offset;
use super::stencil::COLUMNS;

/// What one surface covers of one pixel.
#[derive(Clone, Copy)]
pub(super) struct Fragment {
    pub item: u32,
    /// Twice its primitive's place in the tile's list, and one more on a quadric's cap.
    pub primitive: u32,
    /// Of the sample at which it is shaded.
    pub nearness: f32,
    pub sample: u8,
    /// A bit for each sample.
    pub mask: u8,
    pub pixel: u16,
}

/// Up to four fragments of one item. Spare lanes repeat the last.
pub(super) struct Batch {
    /// The columns and rows of the frame at which they are shaded.
    pub places: [Lanes; 2],
    pub nearness: Lanes,
    pub primitives: [u32; LANES],
    pub pixels: [u16; LANES],
    pub masks: [u8; LANES],
    pub item: u32,
    pub count: usize,
    /// They are the whole of a quad of the frame buffer, and no solid shows through them.
    pub is_quad: bool,
}

impl Batch {
    /// `corner` is the frame's pixel at the tile's top left.
    #[inline(always)]
    pub fn of(fragments: &[Fragment], corner: [usize; 2]) -> Self {
        let four = [0, 1, 2, 3].each(|lane: usize| &fragments[lane.min(fragments.len() - 1)]);
        let pixels = i32x4::from_array(four.each(|fragment| fragment.pixel.into()));
        let wholes = [pixels & i32x4::splat(COLUMNS as i32 - 1), pixels >> COLUMNS.trailing_zeros()];
        let offsets = four.each(|fragment| offset(usize::from(fragment.sample) % 8));
        Self {
            places: [0, 1].each(|axis| {
                (wholes[axis] + corner[axis] as i32).round_float() + Lanes::from_array(offsets.each(|own| own[axis]))
            }),
            nearness: Lanes::from_array(four.each(|fragment| fragment.nearness)),
            primitives: four.each(|fragment| fragment.primitive),
            pixels: four.each(|fragment| fragment.pixel),
            masks: four.each(|fragment| fragment.mask),
            item: four[0].item,
            count: fragments.len(),
            is_quad: false,
        }
    }

    /// The places of their primitives in the tile's list.
    #[inline(always)]
    pub fn slots(&self) -> [u32; LANES] {
        self.primitives.each(|primitive| primitive / 2)
    }

    /// The column and the row in the frame of each pixel.
    #[inline(always)]
    pub fn pixels_in_frame(&self, [left, top]: [usize; 2]) -> [[usize; 2]; LANES] {
        self.pixels.each(|pixel| [left + usize::from(pixel) % COLUMNS, top + usize::from(pixel) / COLUMNS])
    }
}

/// For each half of a pixel's samples, the lanes that `mask` has.
#[inline(always)]
pub(super) fn lanes_of(mask: u8) -> [Lanes; 2] {
    let bits = [[1, 2, 4, 8], [16, 32, 64, 128]].each(i32x4::from_array);
    bits.each(|bits| cast((i32x4::splat(mask.into()) & bits).simd_eq(bits)))
}

#[inline(always)]
pub(super) fn mask_of([low, high]: [Lanes; 2]) -> u8 {
    (low.to_bitmask() | high.to_bitmask() << 4) as u8
}
