//! The frame buffer: a band of rows, small enough to stay in cache while every pass paints it.
//!
//! Lit things blend as linear light, and flat things as sRGB levels. Each quad stays in the form in which it was last
//! painted, so a title over a planet converts only the quads under its letters, and only once.

use std::ops::Range;

use glam::Vec4;

use super::lanes::{LANES, splat};
use super::{Quad, Veils};

/// Bands always start at a multiple of this, so that no way of sharing out a frame changes a pixel.
pub const BAND_ROWS: usize = 8;

pub struct Band {
    pub width: usize,
    /// The rows of the frame that the band now holds.
    pub rows: Range<usize>,
    quads: Vec<Quad>,
    /// Whether each quad holds sRGB levels.
    is_levels: Vec<bool>,
    /// Whether any quad of each row may.
    has_levels: [bool; BAND_ROWS],
    background: Quad,
    background_levels: Quad,
    /// The quads of each row that may differ from the background. Only these are encoded and cleared.
    touched: [Range<usize>; BAND_ROWS],
    /// These are kept only while passes share one depth order.
    pub veils: Option<Veils>,
}

/// Some quads of a row, for flat things to paint. They go by their places in the whole row.
pub struct FlatSpan<'a> {
    quads: &'a mut [Quad],
    is_levels: &'a mut [bool],
    background: &'a Quad,
    background_levels: &'a Quad,
}

impl FlatSpan<'_> {
    /// A quad, as sRGB levels.
    #[inline(always)]
    pub fn levels(&mut self, index: usize) -> &mut Quad {
        let quad = &mut self.quads[index];
        if !std::mem::replace(&mut self.is_levels[index], true) {
            *quad = if quad.same_as(self.background) { *self.background_levels } else { quad.to_levels() };
        }
        quad
    }

    /// Paints levels over a quad.
    #[inline(always)]
    pub fn paint(&mut self, index: usize, top: Quad) {
        self.levels(index).paint(top);
    }

    /// Replaces some quads with one of levels.
    #[inline(always)]
    pub fn fill(&mut self, indices: Range<usize>, levels: Quad) {
        self.quads[indices.clone()].fill(levels);
        self.is_levels[indices].fill(true);
    }
}

impl Band {
    /// `background` is light.
    pub fn new(width: usize, background: Vec4) -> Self {
        let background = Quad::from(background);
        let count = width.div_ceil(LANES) * BAND_ROWS;
        Self {
            width,
            rows: 0..0,
            quads: vec![background; count],
            is_levels: vec![false; count],
            has_levels: [false; BAND_ROWS],
            background,
            background_levels: background.to_levels(),
            touched: Default::default(),
            veils: None,
        }
    }

    /// The number of quads in a row.
    pub fn stride(&self) -> usize {
        self.width.div_ceil(LANES)
    }

    /// Where row `y` lies among the quads.
    fn place_of(&self, y: usize) -> Range<usize> {
        let start = (y - self.rows.start) * self.stride();
        start..start + self.stride()
    }

    /// Clears the band and moves it to other rows.
    pub fn start(&mut self, rows: Range<usize>) {
        let stride = self.stride();
        for (row, touched) in self.touched.iter_mut().map(std::mem::take).enumerate() {
            let place = row * stride + touched.start..row * stride + touched.end;
            self.quads[place.clone()].fill(self.background);
            self.is_levels[place].fill(false);
        }
        self.has_levels = [false; BAND_ROWS];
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

    /// A copy of the band, which is in no depth order.
    #[must_use]
    pub fn copied(&self) -> Self {
        Self {
            rows: self.rows.clone(),
            quads: self.quads.clone(),
            is_levels: self.is_levels.clone(),
            touched: self.touched.clone(),
            veils: None,
            ..*self
        }
    }

    /// A copy of the band, painted further by `paint`. Only what that touches counts as touched in it.
    pub fn painted_over(&self, paint: impl FnOnce(&mut Self)) -> Self {
        let mut copy = Self { touched: Default::default(), ..self.copied() };
        paint(&mut copy);
        copy
    }

    /// The rows of the band that lie within `rows`.
    pub fn overlap(&self, rows: &Range<usize>) -> Range<usize> {
        self.rows.start.max(rows.start)..self.rows.end.min(rows.end)
    }

    /// The quads of row `y` that have been painted on.
    pub fn touched(&self, y: usize) -> Range<usize> {
        self.touched[y - self.rows.start].clone()
    }

    /// The quads of a row, in whichever form they have. Alpha is the same in both.
    pub fn row(&self, y: usize) -> &[Quad] {
        &self.quads[self.place_of(y)]
    }

    /// Whether each quad of a row holds sRGB levels.
    pub fn forms(&self, y: usize) -> &[bool] {
        &self.is_levels[self.place_of(y)]
    }

    /// The quads of a row, as light.
    pub fn light(&self, y: usize) -> impl Iterator<Item = Quad> {
        let forms = self.forms(y);
        self.row(y).iter().zip(forms).map(|(quad, &is_levels)| if is_levels { quad.to_light() } else { *quad })
    }

    /// A quad of row `y`, as sRGB levels.
    #[inline(always)]
    pub fn levels(&self, y: usize, index: usize) -> Quad {
        let at = self.place_of(y).start + index;
        match &self.quads[at] {
            quad if self.is_levels[at] => *quad,
            quad if quad.same_as(&self.background) => self.background_levels,
            quad => quad.to_levels(),
        }
    }

    fn touch(&mut self, y: usize, quads: Range<usize>) {
        let touched = &mut self.touched[y - self.rows.start];
        *touched = if touched.end == 0 { quads } else { touched.start.min(quads.start)..touched.end.max(quads.end) };
    }

    /// The quads that hold `columns` of row `y`, as light, and the column at which the first of them starts.
    pub fn span(&mut self, y: usize, columns: Range<usize>) -> (usize, &mut [Quad]) {
        let first = columns.start / LANES;
        let end = columns.end.min(self.width).div_ceil(LANES);
        if columns.is_empty() || first >= end {
            return (0, &mut []);
        }
        self.touch(y, first..end);
        let start = self.place_of(y).start;
        let quads = &mut self.quads[start + first..start + end];
        if self.has_levels[y - self.rows.start] {
            for (quad, is_levels) in quads.iter_mut().zip(&mut self.is_levels[start + first..]) {
                if std::mem::take(is_levels) {
                    *quad = quad.to_light();
                }
            }
        }
        (first * LANES, quads)
    }

    /// Row `y`, of which only these quads may be painted.
    #[inline(always)]
    pub fn flat_span(&mut self, y: usize, quads: Range<usize>) -> FlatSpan<'_> {
        if !quads.is_empty() {
            self.touch(y, quads);
            self.has_levels[y - self.rows.start] = true;
        }
        let place = self.place_of(y);
        FlatSpan {
            quads: &mut self.quads[place.clone()],
            is_levels: &mut self.is_levels[place],
            background: &self.background,
            background_levels: &self.background_levels,
        }
    }

    /// Adds the band's light to `sums`, and writes the mean of `count` such pictures as `encode` would.
    pub fn accumulate(&self, sums: &mut [Quad], count: u32, out: Option<&mut [u8]>) {
        for (row, y) in sums.chunks_mut(self.stride()).zip(self.rows.clone()) {
            row.iter_mut().zip(self.light(y)).for_each(|(sum, quad)| *sum = *sum + quad);
        }
        let share = splat(1.0 / count as f32);
        let rows = out.into_iter().flat_map(|out| out.chunks_exact_mut(self.width * 4));
        for (bytes, row) in rows.zip(sums.chunks(self.stride())) {
            for (group, &sum) in bytes.chunks_mut(4 * LANES).zip(row) {
                group.copy_from_slice(&(sum * share).encode_light()[..group.len()]);
            }
        }
    }

    /// Writes the band's rows as 8-bit sRGB with straight alpha.
    pub fn encode(&self, out: &mut [u8]) {
        let plain = self.background.encode_light();
        for ((y, bytes), touched) in self.rows.clone().zip(out.chunks_exact_mut(self.width * 4)).zip(&self.touched) {
            let row = self.row(y);
            let is_levels = &self.is_levels[self.place_of(y)];
            let (groups, rest) = bytes.as_chunks_mut();
            let start = touched.start.min(groups.len());
            let end = touched.end.min(groups.len());
            groups[..start].fill(plain);
            groups[end..].fill(plain);
            for (group, (quad, &is_levels)) in groups[start..end].iter_mut().zip(row.iter().zip(is_levels).skip(start))
            {
                *group = match is_levels {
                    true => quad.encode_levels(),
                    false if quad.same_as(&self.background) => plain,
                    false => quad.encode_light(),
                };
            }
            if !rest.is_empty() {
                rest.copy_from_slice(&self.levels(y, groups.len()).encode_levels()[..rest.len()]);
            }
        }
    }
}
