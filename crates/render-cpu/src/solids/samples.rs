//! The depth buffer of one tile: for each of a pixel's eight samples, the nearest primitive.

use std::ops::Range;

use bytemuck::cast;
use flyby_picture::BAND_ROWS;
use flyby_picture::lanes::{Each, Lanes, Lanes3, ONE, ZERO, splat};
use glam::{DVec2, Vec2};
use wide::i32x4;

use super::bins::{STEPS, ScreenVertex, area};
use super::blobs::{Depths, SIDE};
use super::item::SceneItem;
use super::quadric::Quadric;
use super::view::CameraSpace;

pub(super) const COLUMNS: usize = 64;
pub(super) const PIXELS: usize = COLUMNS * BAND_ROWS;

/// The places of the samples, in sixteenths of a pixel from its top left. No two share a row or a column, and the first
/// is all but central.
const ACROSS: [[i32; 4]; 2] = [[9, 5, 11, 13], [7, 1, 15, 3]];
const DOWN: [[i32; 4]; 2] = [[9, 7, 3, 13], [15, 11, 5, 1]];

/// Gives the place of a sample, in pixels from a pixel's top left.
pub(super) fn offset(sample: usize) -> Vec2 {
    Vec2::new(ACROSS.as_flattened()[sample] as f32, DOWN.as_flattened()[sample] as f32) / 16.0
}

/// Gives the places of half of the samples, in pixels from a pixel's top left.
#[inline(always)]
pub(super) fn offsets(half: usize) -> [Lanes; 2] {
    [ACROSS[half], DOWN[half]].each(|steps| i32x4::from_array(steps).round_float() * (1.0 / 16.0))
}

#[derive(Clone, Copy, Default)]
pub(super) struct Pixel {
    /// 0 where there is nothing.
    pub nearnesses: [Lanes; 2],
    pub tags: [i32x4; 2],
}

pub(super) struct Samples {
    pub pixels: Box<[Pixel; PIXELS]>,
    /// While layers are peeled, only what is farther than these nearnesses counts.
    pub peeled: Vec<[Lanes; 2]>,
    /// The frame's pixel at the tile's top left.
    pub left: usize,
    pub top: usize,
}

/// The pixels of a tile that a primitive may touch.
pub(super) struct Window {
    pub columns: Range<usize>,
    pub rows: Range<usize>,
}

impl Samples {
    pub fn new(top: usize) -> Self {
        Self { pixels: Box::new([Pixel::default(); PIXELS]), peeled: Vec::new(), left: 0, top }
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
        mut dots: [ScreenVertex; 3],
        window: &Window,
        rank: u16,
        tag: i32,
    ) -> bool {
        if area(&dots) < 0 {
            dots.swap(1, 2);
        }
        let left = (self.left + window.columns.start) as i32 * STEPS;
        let top = (self.top + window.rows.start) as i32 * STEPS;
        let width = window.columns.len() as i32 * 16;
        let height = window.rows.len() as i32 * 16;

        // Each edge as a function of sixteenths of a pixel, not negative inside. A sample on it goes to one side only.
        let edges = [(0, 1), (1, 2), (2, 0)].each(|(from, to)| {
            let a = dots[from].y - dots[to].y;
            let b = dots[to].x - dots[from].x;
            let c = i64::from(a) * i64::from(left - dots[from].x) + i64::from(b) * i64::from(top - dots[from].y);
            let c = (c - i64::from(a < 0 || (a == 0 && b < 0))) >> (STEPS / 16).trailing_zeros();
            (a, b, c.clamp(-1 << 30, 1 << 30) as i32)
        });
        if edges.iter().any(|&(a, b, c)| a.max(0) * width + b.max(0) * height + c < 0) {
            return false;
        }
        let at_start = |half: usize| {
            let x = i32x4::from_array(ACROSS[half]);
            let y = i32x4::from_array(DOWN[half]);
            edges.each(|(a, b, c)| x * i32x4::splat(a) + y * i32x4::splat(b) + i32x4::splat(c))
        };
        let mut starts = [at_start(0), at_start(1)];
        let per_column = edges.each(|edge| i32x4::splat(edge.0 * 16));
        let per_row = edges.each(|edge| i32x4::splat(edge.1 * 16));

        let rises = [1, 2].each(|to| f64::from(dots[to].nearness - dots[0].nearness) / area(&dots) as f64);
        let slope_x = f64::from(edges[2].0) * rises[0] + f64::from(edges[0].0) * rises[1];
        let slope_y = f64::from(edges[2].1) * rises[0] + f64::from(edges[0].1) * rises[1];
        let mut nearness =
            f64::from(dots[0].nearness) + slope_x * f64::from(left - dots[0].x) + slope_y * f64::from(top - dots[0].y);
        if rank > 0 {
            // Snapping tilts a face by up to a step, so one that lies on another must clear that.
            nearness =
                nearness * f64::from(lift(rank)) + (slope_x.abs() + slope_y.abs()) * 2.0 * f64::from(rank.min(8));
        }
        let [slope_x, slope_y] = [slope_x, slope_y].each(|slope| splat((slope * f64::from(STEPS)) as f32));
        let mut nearnesses = [0, 1].each(offsets).each(|[x, y]| x * slope_x + y * slope_y + nearness as f32);

        let tag = i32x4::splat(tag);
        let mut taken = ZERO;
        for row in window.rows.clone() {
            let mut values = starts;
            let mut column = ZERO;
            for at in row * COLUMNS + window.columns.start..row * COLUMNS + window.columns.end {
                let outside = values.each(|[a, b, c]| a | b | c);
                if (outside[0] & outside[1]).to_bitmask() != 15 {
                    for half in 0..2 {
                        let inside = cast(outside[half].simd_gt(i32x4::splat(-1)));
                        taken |= self.offer::<PEEL>(at, half, inside, nearnesses[half] + slope_x * column, tag);
                    }
                }
                values = values.each(|[a, b, c]| [a + per_column[0], b + per_column[1], c + per_column[2]]);
                column += ONE;
            }
            starts = starts.each(|[a, b, c]| [a + per_row[0], b + per_row[1], c + per_row[2]]);
            nearnesses = nearnesses.each(|nearness| nearness + slope_y);
        }
        taken.any()
    }

    /// Offers the depths of a cell that spans these columns. Returns whether any sample took its tag.
    pub fn depths<const PEEL: bool>(
        &mut self,
        depths: &Depths,
        columns: Range<usize>,
        view: &CameraSpace,
        tags: [i32x4; 2],
    ) -> bool {
        let mut taken = ZERO;
        let rows = (view.size.y as usize - self.top).min(BAND_ROWS);
        for (row, depths) in depths.chunks(SIDE).enumerate().take(rows) {
            for (column, halves) in columns.clone().zip(depths) {
                for (half, &depth) in halves.iter().enumerate() {
                    taken |= self.offer::<PEEL>(
                        row * COLUMNS + column,
                        half,
                        depth.simd_lt(splat(1e20)),
                        view.nearness(depth),
                        tags[half],
                    );
                }
            }
        }
        taken.any()
    }

    /// `tags` are for its side and for its caps.
    pub fn quadric<const PEEL: bool>(
        &mut self,
        quadric: Quadric,
        item: &SceneItem,
        view: &CameraSpace,
        window: &Window,
        tags: [i32; 2],
    ) -> bool {
        let Some(inverse) = item.inverse else { return false };
        // Rays start at the depth of its centre, so that they stay small numbers however far off it is.
        let depth = view.eye.z - item.pose.translation.z;
        let ray = |x: f64, y: f64| {
            let (origin, direction) = view.ray(DVec2::new(self.left as f64 + x, self.top as f64 + y));
            [inverse.transform_point3(origin + direction * depth), inverse.transform_vector3(direction)]
        };
        let first = ray(0.0, 0.0);
        let right = ray(1.0, 0.0);
        let below = ray(0.0, 1.0);
        let [origin, direction] =
            [0, 1].each(|at| [first[at], right[at] - first[at], below[at] - first[at]].each(Lanes3::from));
        let meet = |x: Lanes, y: Lanes| {
            let at = |[first, per_column, per_row]: [Lanes3; 3]| first + per_column * x + per_row * y;
            quadric.meet(at(origin), at(direction))
        };

        let tags = tags.each(|tag| cast::<_, Lanes>(i32x4::splat(tag)));
        let mut taken = ZERO;
        for (row, column) in window.rows.clone().flat_map(|row| window.columns.clone().map(move |column| (row, column)))
        {
            for half in 0..2 {
                let [x, y] = offsets(half);
                let at = row * COLUMNS + column;
                let chord = meet(x + column as f32, y + row as f32);
                if !chord.met.any() {
                    continue;
                }
                let [near, far] = chord.ends.each(|end| view.nearness(end + depth as f32));
                // The far side shows from inside, and through the near one.
                let mut front = near.simd_gt(ZERO);
                if PEEL {
                    front &= near.simd_lt(self.peeled[at][half]);
                }
                let tag = front.bitselect(chord.capped[0], chord.capped[1]).bitselect(tags[1], tags[0]);
                taken |= self.offer::<PEEL>(at, half, chord.met, front.bitselect(near, far), cast(tag));
            }
        }
        taken.any()
    }
}

/// What the nearnesses of a flat shape of this rank are multiplied by.
#[inline(always)]
pub(super) fn lift(rank: u16) -> f32 {
    1.0 + f32::from(rank) * 2e-6
}
