//! The frame buffer: a band of rows, small enough to stay in cache while every pass paints it.

use std::ops::{Add, Mul, Range};

use bytemuck::{Pod, Zeroable, cast};
use glam::Vec4;
use wide::i32x4;

use super::Veils;
use super::lanes::{LANES, Lanes, Lanes3, ONE, ZERO, nearest, saturate, splat};

/// Bands always start at a multiple of this, so that no way of sharing out a frame changes a pixel.
pub const BAND_ROWS: usize = 8;

/// Four neighbouring pixels of a row.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Quad {
    pub rgb: Lanes3,
    pub alpha: Lanes,
}

impl Quad {
    pub const CLEAR: Self = Self { rgb: Lanes3 { x: ZERO, y: ZERO, z: ZERO }, alpha: ZERO };

    /// Paints `top` over these pixels.
    #[inline(always)]
    pub fn paint(&mut self, top: Quad) {
        *self = top + *self * (ONE - top.alpha);
    }

    /// These pixels at a share of their strength. Where that is none they are clear, even if they held NaN.
    #[inline(always)]
    pub fn covering(self, share: Lanes) -> Quad {
        let Quad { rgb, alpha } = self * share;
        let any = share.simd_gt(ZERO);
        Quad { rgb: Lanes3 { x: rgb.x & any, y: rgb.y & any, z: rgb.z & any }, alpha: alpha & any }
    }

    /// Multiplies channel by channel.
    #[inline(always)]
    pub fn tinted(self, tint: Quad) -> Quad {
        Quad { rgb: self.rgb * tint.rgb, alpha: self.alpha * tint.alpha }
    }

    #[inline(always)]
    pub fn pixels(self) -> [Lanes; LANES] {
        Lanes::transpose([self.rgb.x, self.rgb.y, self.rgb.z, self.alpha])
    }

    #[inline(always)]
    pub fn from_pixels(pixels: [Lanes; LANES]) -> Self {
        let [x, y, z, alpha] = Lanes::transpose(pixels);
        Self { rgb: Lanes3 { x, y, z }, alpha }
    }

    #[inline(always)]
    fn same_as(&self, other: &Quad) -> bool {
        let a = self.rgb;
        let b = other.rgb;
        (a.x.simd_eq(b.x) & a.y.simd_eq(b.y) & a.z.simd_eq(b.z) & self.alpha.simd_eq(other.alpha)).all()
    }

    /// Gives the pixels as 8-bit sRGB with straight alpha.
    #[inline(always)]
    fn encode(&self) -> [u8; 4 * LANES] {
        debug_assert!(self.same_as(self), "a pixel is not a number");
        let (_, alpha) = nearest(saturate(self.alpha) * 255.0);
        let mut rgb = self.rgb;
        if !alpha.simd_eq(i32x4::splat(255)).all() {
            let seen: Lanes = cast(alpha.simd_gt(i32x4::ZERO));
            rgb = rgb * (seen & (ONE / self.alpha));
        }
        cast(srgb_level(rgb.x) | srgb_level(rgb.y) << 8 | srgb_level(rgb.z) << 16 | alpha << 24)
    }
}

/// The sRGB curve as a sum of roots, within an eighth of a level.
#[inline(always)]
fn srgb_level(light: Lanes) -> i32x4 {
    let light = saturate(light);
    let root = light.sqrt();
    let curve = (root.sqrt() * 76.342_08 - 19.649_154) + (root * 212.080_92 - light * 13.853_048);
    nearest(light.simd_lt(splat(0.003_130_8)).bitselect(light * (12.92 * 255.0), curve)).1
}

impl From<Vec4> for Quad {
    fn from(color: Vec4) -> Self {
        Self { rgb: color.truncate().into(), alpha: splat(color.w) }
    }
}

impl Add for Quad {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { rgb: self.rgb + other.rgb, alpha: self.alpha + other.alpha }
    }
}

impl Mul<Lanes> for Quad {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: Lanes) -> Self {
        Self { rgb: self.rgb * factor, alpha: self.alpha * factor }
    }
}

pub struct Band {
    pub width: usize,
    /// The rows of the frame that the band now holds.
    pub rows: Range<usize>,
    quads: Vec<Quad>,
    background: Quad,
    /// The quads of each row that may differ from the background. Only these are encoded and cleared.
    touched: [Range<usize>; BAND_ROWS],
    /// These are kept only while passes share one depth order.
    pub veils: Option<Veils>,
}

impl Band {
    pub fn new(width: usize, background: Vec4) -> Self {
        let background = Quad::from(background);
        let quads = vec![background; width.div_ceil(LANES) * BAND_ROWS];
        Self { width, rows: 0..0, quads, background, touched: Default::default(), veils: None }
    }

    /// Clears the band and moves it to other rows.
    pub fn start(&mut self, rows: Range<usize>) {
        for (row, touched) in self.quads.chunks_mut(self.width.div_ceil(LANES)).zip(&mut self.touched) {
            row[std::mem::take(touched)].fill(self.background);
        }
        self.rows = rows;
        self.veils = None;
    }

    /// A clear band on the same rows, painted by `paint`.
    pub fn apart(&self, paint: impl FnOnce(&mut Self)) -> Self {
        let mut own = Self::new(self.width, Vec4::ZERO);
        own.start(self.rows.clone());
        paint(&mut own);
        own
    }

    /// Paints such a band over this one, at the strength that `share` gives for a row and a quad of it.
    pub fn lay(&mut self, top: &Self, share: impl Fn(usize, usize) -> Lanes) {
        for (y, touched) in top.rows.clone().zip(top.touched.clone()) {
            let quads = self.span(y, touched.start * LANES..touched.end * LANES).1;
            quads.iter_mut().zip(touched).for_each(|(quad, index)| quad.paint(top.row(y)[index] * share(y, index)));
        }
    }

    /// The rows of the band that lie within `rows`.
    pub fn overlap(&self, rows: &Range<usize>) -> Range<usize> {
        self.rows.start.max(rows.start)..self.rows.end.min(rows.end)
    }

    pub fn row(&self, y: usize) -> &[Quad] {
        let stride = self.width.div_ceil(LANES);
        &self.quads[(y - self.rows.start) * stride..][..stride]
    }

    /// The quads that hold `columns` of row `y`, and the column at which the first of them starts.
    pub fn span(&mut self, y: usize, columns: Range<usize>) -> (usize, &mut [Quad]) {
        let first = columns.start / LANES;
        let end = columns.end.min(self.width).div_ceil(LANES);
        if columns.is_empty() || first >= end {
            return (0, &mut []);
        }
        let row = y - self.rows.start;
        let touched = &mut self.touched[row];
        *touched = if touched.end == 0 { first..end } else { touched.start.min(first)..touched.end.max(end) };
        (first * LANES, &mut self.quads[row * self.width.div_ceil(LANES)..][first..end])
    }

    /// Adds the band's rows to `sums`, and writes the mean of `count` such pictures as `encode` would.
    pub fn accumulate(&self, sums: &mut [Quad], count: u32, out: Option<&mut [u8]>) {
        sums.iter_mut().zip(&self.quads).for_each(|(sum, &quad)| *sum = *sum + quad);
        let share = splat(1.0 / count as f32);
        let rows = out.into_iter().flat_map(|out| out.chunks_exact_mut(self.width * 4));
        for (bytes, row) in rows.zip(sums.chunks(self.width.div_ceil(LANES))) {
            for (group, &sum) in bytes.chunks_mut(4 * LANES).zip(row) {
                group.copy_from_slice(&(sum * share).encode()[..group.len()]);
            }
        }
    }

    /// Writes the band's rows as 8-bit sRGB with straight alpha.
    pub fn encode(&self, out: &mut [u8]) {
        let plain = self.background.encode();
        for ((y, bytes), touched) in self.rows.clone().zip(out.chunks_exact_mut(self.width * 4)).zip(&self.touched) {
            let row = self.row(y);
            let (groups, rest) = bytes.as_chunks_mut();
            let start = touched.start.min(groups.len());
            let end = touched.end.min(groups.len());
            groups[..start].fill(plain);
            groups[end..].fill(plain);
            for (group, quad) in groups[start..end].iter_mut().zip(&row[start..end]) {
                *group = if quad.same_as(&self.background) { plain } else { quad.encode() };
            }
            if let Some(last) = row.get(groups.len()) {
                rest.copy_from_slice(&last.encode()[..rest.len()]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linear_from_srgb;

    #[test]
    fn every_srgb_level_survives_the_round_trip_at_any_alpha() {
        for level in 0..=255u8 {
            for alpha in [1.0, 0.5, 0.004] {
                let light = linear_from_srgb(f32::from(level) / 255.0);
                let bytes = Quad::from(Vec4::new(light, light, light, 1.0) * alpha).encode();
                assert_eq!(bytes[..4], [level, level, level, (alpha * 255.0f32).round() as u8]);
            }
        }
    }
}
