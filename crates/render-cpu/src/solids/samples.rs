//! The depth buffer of one tile: for each of a pixel's eight samples, the nearest primitive.

use bytemuck::cast;
use flyby_picture::lanes::{Each, Lanes, ZERO, splat};
use glam::Vec2;
use wide::i32x4;

use super::blobs::Depths;
use super::item::SceneItem;
use super::quadric::{PixelRays, Quadric};
use super::stencil::{COLUMNS, PIXELS, Stencil, Window, ones};
use super::triangle::{SIXTEENTHS, Triangle};
use super::view::CameraSpace;

/// The places of the samples, in sixteenths of a pixel from its top left. No two share a row or a column, and the first
/// is all but central.
const ACROSS: [[i32; 4]; 2] = [[9, 5, 11, 13], [7, 1, 15, 3]];
const DOWN: [[i32; 4]; 2] = [[9, 7, 3, 13], [15, 11, 5, 1]];

/// Gives the place of a sample, in sixteenths of a pixel.
#[inline(always)]
pub(super) fn place(sample: usize) -> [i32; 2] {
    [ACROSS.as_flattened()[sample], DOWN.as_flattened()[sample]]
}

/// Gives the place of a sample, in pixels from a pixel's top left.
#[inline(always)]
pub fn offset(sample: usize) -> Vec2 {
    Vec2::from(place(sample).each(|steps| steps as f32 / 16.0))
}

/// Gives the places of half of the samples, in pixels from a pixel's top left.
#[inline(always)]
pub fn offsets(half: usize) -> [Lanes; 2] {
    [ACROSS[half], DOWN[half]].each(|steps| i32x4::from_array(steps).round_float() * (1.0 / 16.0))
}

#[derive(Clone, Copy, bytemuck::Zeroable)]
pub(super) struct Pixel {
    /// 0 where there is nothing.
    pub nearnesses: [Lanes; 2],
    pub tags: [i32x4; 2],
}

pub(super) struct Samples {
    pub pixels: Box<[Pixel; PIXELS]>,
    /// While layers are peeled, only what is farther than these nearnesses counts.
    pub peeled: Vec<[Lanes; 2]>,
}

impl Samples {
    pub fn new() -> Self {
        Self { pixels: bytemuck::zeroed_box(), peeled: Vec::new() }
    }

    /// Returns the lanes that it wrote.
    #[inline(always)]
    fn offer<const PEEL: bool>(
        &mut self,
        at: usize,
        half: usize,
        mut inside: Lanes,
        nearness: Lanes,
        tag: i32x4,
    ) -> Lanes {
        let pixel = &mut self.pixels[at % PIXELS];
        inside &= nearness.simd_gt(pixel.nearnesses[half]);
        if PEEL {
            inside &= nearness.simd_lt(self.peeled[at][half]);
        }
        pixel.nearnesses[half] = inside.bitselect(nearness, pixel.nearnesses[half]);
        pixel.tags[half] = cast(inside.bitselect(cast::<_, Lanes>(tag), cast(pixel.tags[half])));
        inside
    }

    /// Returns whether any sample took `tag`.
    #[inline(always)]
    pub fn triangle<const PEEL: bool>(
        &mut self,
        triangle: &Triangle,
        window: &Window,
        pixels: &Stencil,
        tag: i32,
    ) -> bool {
        let Triangle { edges, nearness, per_column, per_row } = *triangle;
        let starts = [0, 1].each(|half| {
            let x = i32x4::from_array(ACROSS[half]);
            let y = i32x4::from_array(DOWN[half]);
            edges.each(|edge| x * edge.per_x + y * edge.per_y + edge.at_origin)
        });
        let nearnesses = [0, 1].each(offsets).each(|[x, y]| x * per_column + y * per_row + nearness);

        let tag = i32x4::splat(tag);
        let mut taken = ZERO;
        for (y, row) in window.rows.clone().enumerate() {
            for x in ones(pixels.0[row] >> window.columns.start) {
                let [a, b, c] = edges.each(|edge| (edge.per_x * x as i32 + edge.per_y * y as i32) * SIXTEENTHS);
                let outside = starts.each(|start| (start[0] + a) | (start[1] + b) | (start[2] + c));
                if (outside[0] & outside[1]).to_bitmask() != 15 {
                    let at = row * COLUMNS + window.columns.start + x;
                    let rise = per_column * x as i32 as f32 + per_row * y as i32 as f32;
                    for half in 0..2 {
                        let inside = cast(outside[half].simd_gt(i32x4::splat(-1)));
                        taken |= self.offer::<PEEL>(at, half, inside, nearnesses[half] + rise, tag);
                    }
                }
            }
        }
        taken.any()
    }

    /// Offers the depths that a tile's blobs have at some pixels.
    pub fn depths<const PEEL: bool>(
        &mut self,
        depths: &Depths,
        pixels: &Stencil,
        view: &CameraSpace,
        tags: [i32x4; 2],
    ) {
        pixels.each_pixel(|at| {
            for (half, depth) in depths.samples(at).into_iter().enumerate() {
                self.offer::<PEEL>(at, half, depth.simd_lt(splat(1e20)), view.nearness(depth), tags[half]);
            }
        });
    }

    /// `tags` are for its side and for its caps.
    pub fn quadric<const PEEL: bool>(
        &mut self,
        quadric: Quadric,
        item: &SceneItem,
        view: &CameraSpace,
        window: &Window,
        pixels: &Stencil,
        tags: [i32; 2],
    ) -> bool {
        let rays = PixelRays::new(item, view, window);
        let tags = tags.each(|tag| cast::<_, Lanes>(i32x4::splat(tag)));
        let mut taken = ZERO;
        pixels.each_pixel(|at| {
            for half in 0..2 {
                let [x, y] = offsets(half);
                let [origin, direction] = rays.at(x + (at % COLUMNS) as i32 as f32, y + (at / COLUMNS) as i32 as f32);
                let chord = quadric.meet(origin, direction);
                if !chord.met.any() {
                    continue;
                }
                let [near, far] = chord.ends.each(|end| view.nearness(end + rays.depth));
                // The far side shows from inside, and through the near one.
                let mut front = near.simd_gt(ZERO);
                if PEEL {
                    front &= near.simd_lt(self.peeled[at][half]);
                }
                let tag = front.bitselect(chord.capped[0], chord.capped[1]).bitselect(tags[1], tags[0]);
                taken |= self.offer::<PEEL>(at, half, chord.met, front.bitselect(near, far), cast(tag));
            }
        });
        taken.any()
    }
}
