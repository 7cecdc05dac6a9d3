//! Corners on the screen, and the clipping that brings them there.

use std::ops::Range;

use flyby_picture::lanes::Each;
use glam::{DVec2, DVec4, Vec4Swizzles};

use super::gouraud::VertexLevels;

/// Corners are snapped to this many steps a pixel. Edges are then exact, and two faces never fight over a sample.
pub(super) const STEPS: i32 = 64;
/// Corners may lie this many pixels outside the frame before a triangle has to be clipped.
pub(super) const GUARD: f64 = 1024.0;
pub const NEAR: f64 = 1e-6;

/// A corner on the screen.
#[derive(Clone, Copy, Default)]
pub(super) struct ScreenVertex {
    pub x: i32,
    pub y: i32,
    /// Not above 0 if the corner must be clipped.
    pub nearness: f32,
    pub levels: VertexLevels,
}

impl ScreenVertex {
    /// Where it lies, in pixels from the top left of one.
    #[inline(always)]
    pub fn place(&self, [left, top]: [usize; 2]) -> [f32; 2] {
        [self.x - left as i32 * STEPS, self.y - top as i32 * STEPS].each(|steps| steps as f32 / STEPS as f32)
    }
}

/// How far inside each side of the view a point is.
pub(super) fn inside(point: DVec4, size: DVec2, margin: f64) -> [f64; 5] {
    let DVec4 { x, y, w, .. } = point;
    [w - NEAR, x + margin * w, y + margin * w, (size.x + margin) * w - x, (size.y + margin) * w - y]
}

pub(super) fn dot(x: f64, y: f64, nearness: f64) -> ScreenVertex {
    // Adding this leaves the nearest integer in the low bits, which is much quicker than a cast.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    let snap = |place: f64| (place * f64::from(STEPS) + ROUNDER).to_bits() as i32;
    ScreenVertex { x: snap(x), y: snap(y), nearness: nearness as f32, levels: VertexLevels::NONE }
}

pub(super) fn divided(point: DVec4, size: DVec2) -> ScreenVertex {
    let per_w = 1.0 / point.w;
    let place = (point.xy() * per_w).max(DVec2::splat(-GUARD)).min(size + GUARD);
    dot(place.x, place.y, point.z * per_w)
}

/// The part of a polygon that is inside the frustum.
pub(super) fn clipped(corners: &[DVec4], size: DVec2, margin: f64) -> Vec<DVec4> {
    (0..5).fold(corners.to_vec(), |polygon, plane| {
        let side = |point| inside(point, size, margin)[plane];
        // An edge is cut from its inner end, so that the two triangles that share it get the very same point.
        let crossing = |a: DVec4, b: DVec4, _| {
            let (from, to) = if side(a) >= 0.0 { (a, b) } else { (b, a) };
            from + (to - from) * (side(from) / (side(from) - side(to)))
        };
        flyby_mesh::clip_polygon(&polygon, side, crossing)
    })
}

pub fn is_out_of_view(corners: &[DVec4], size: DVec2, margin: f64) -> bool {
    (0..5).any(|side| corners.iter().all(|&corner| inside(corner, size, margin)[side] < 0.0))
}

/// The pixels that dots span along one axis, of `limit`.
#[inline(always)]
pub(super) fn span([a, b, c]: [i32; 3], limit: i32) -> Range<usize> {
    let pixel = |steps: i32| (steps >> STEPS.trailing_zeros()).max(0).min(limit) as usize;
    // No sample lies within a sixteenth of a pixel of its edge.
    pixel(a.min(b).min(c) + STEPS / 16 - 1)..pixel(a.max(b).max(c) + STEPS - STEPS / 16)
}

/// Twice the area, above 0 if the corners run clockwise on the screen.
#[inline(always)]
pub(super) fn area([a, b, c]: &[ScreenVertex; 3]) -> i64 {
    i64::from(b.x - a.x) * i64::from(c.y - a.y) - i64::from(b.y - a.y) * i64::from(c.x - a.x)
}
