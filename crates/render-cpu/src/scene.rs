//! Prepares a frame's passes, then runs any rows through them, a band at a time.

use std::ops::Range;
use std::sync::Arc;

use flyby_base::{Cache, Result};
use flyby_passes::{Assets, Pass, Passes};
use flyby_picture::lanes::LANES;
use flyby_picture::{BAND_ROWS, Band, Color, Quad, Raster};
use glam::{DVec2, Vec4};

use crate::Sample;
use crate::draw::{PreparedPass, Setup, Stack};

/// A frame of many samples is summed this many pixels at a time.
const SUMMED_PIXELS: usize = 4 << 20;

/// A whole frame's passes at one size, with their assets. Pixels are written as 8-bit sRGB with straight alpha.
pub struct Scene<'a> {
    pub passes: &'a Passes,
    pub width: usize,
    pub height: usize,
    pub assets: Assets,
    pub cache: &'a Cache,
    /// It is called with a number of rows each time that a sample has been added to them.
    pub on_sample: Option<Box<dyn Fn(usize) + 'a>>,
}

/// One sample of a frame, with all the work done that its rows share. Any rows can be painted from it, any number of
/// times, as long as they start at a multiple of `BAND_ROWS`.
pub struct PreparedFrame {
    painters: Arc<Stack>,
    width: usize,
    background: Vec4,
    sample: Option<Sample>,
}

impl PreparedFrame {
    /// Calls `take` with each band of `rows`.
    pub fn paint(&self, rows: Range<usize>, take: &mut dyn FnMut(&Band)) {
        let mut band = Band::new(self.width, self.background);
        for top in rows.clone().step_by(BAND_ROWS) {
            band.start(top..rows.end.min(top + BAND_ROWS));
            self.painters.paint(&mut band);
            take(&band);
        }
    }

    /// Whether its passes can be painted apart and then laid on.
    pub fn only_covers(&self) -> bool {
        self.painters.only_covers()
    }

    /// Paints on a band that has something on it already.
    pub fn paint_on(&self, band: &mut Band) {
        self.painters.paint(band);
    }

    /// Adds this sample to `sums`, which hold those before it, and writes their mean to `out`.
    pub fn accumulate(&self, rows: Range<usize>, sums: &mut [Quad], out: Option<&mut [u8]>) {
        let count = self.sample.map_or(1, |sample| sample.index + 1);
        let mut sums = sums.chunks_mut(self.width.div_ceil(LANES) * BAND_ROWS);
        let mut out = out.into_iter().flat_map(|out| out.chunks_mut(self.width * 4 * BAND_ROWS));
        self.paint(rows, &mut |band| band.accumulate(sums.next().unwrap_or_default(), count, out.next()));
    }
}

impl Scene<'_> {
    /// Prepares the sample with this index. Without one, it prepares a frame of one sample, or a draft of any other.
    pub fn prepare(&self, sample_index: Option<u32>) -> Result<PreparedFrame> {
        self.prepare_some(&self.passes.frame, sample_index)
    }

    /// The same for some of the frame's own passes.
    pub fn prepare_some(&self, own: &[Pass], sample_index: Option<u32>) -> Result<PreparedFrame> {
        let sample = sample_index.map(|index| Sample { index, count: self.passes.samples });
        let size = DVec2::new(self.width as f64, self.height as f64);
        let painters = Setup::new(size, sample, &self.assets, self.cache).frame(own, &self.passes.targets)?;
        let background = Color::from_levels(self.passes.background).linear(1.0);
        Ok(PreparedFrame { painters, width: self.width, background, sample })
    }

    /// The number of quads that hold the sums of one row.
    fn stride(&self) -> usize {
        self.width.div_ceil(LANES)
    }

    /// The sums of all the samples of some rows. Their mean is written to `out`.
    fn sum(&self, rows: Range<usize>, mut out: Option<&mut [u8]>) -> Result<Vec<Quad>> {
        let mut sums = vec![Quad::CLEAR; self.stride() * rows.len()];
        for index in 0..self.passes.samples {
            let out = out.take_if(|_| index + 1 == self.passes.samples);
            self.prepare(Some(index))?.accumulate(rows.clone(), &mut sums, out);
            if let Some(on_sample) = &self.on_sample {
                on_sample(rows.len());
            }
        }
        Ok(sums)
    }

    fn summed_strips(&self) -> impl Iterator<Item = Range<usize>> {
        let height = self.height;
        let strip_rows = (SUMMED_PIXELS / self.width).next_multiple_of(BAND_ROWS);
        (0..height).step_by(strip_rows).map(move |top| top..height.min(top + strip_rows))
    }

    /// Calls `take` with each row of the finished frame, as linear light.
    pub fn each_row(&self, take: &mut dyn FnMut(&mut dyn Iterator<Item = Vec4>)) -> Result<()> {
        let samples = self.passes.samples.max(1);
        let mut give = |row: &mut dyn Iterator<Item = Quad>| {
            let pixels = row.flat_map(|quad| quad.pixels()).take(self.width);
            take(&mut pixels.map(|sum| Vec4::from(sum.to_array()) / samples as f32));
        };
        if samples == 1 {
            self.prepare(None)?
                .paint(0..self.height, &mut |band| band.rows.clone().for_each(|y| give(&mut band.light(y))));
            return Ok(());
        }
        for rows in self.summed_strips() {
            self.sum(rows, None)?.chunks(self.stride()).for_each(|row| give(&mut row.iter().copied()));
        }
        Ok(())
    }

    /// The finished frame, as linear light.
    pub fn raster(&self) -> Result<Raster> {
        let mut pixels = Vec::with_capacity(self.width * self.height);
        self.each_row(&mut |row| pixels.extend(row))?;
        Ok(Raster::of_light(self.width, self.height, pixels))
    }

    /// The finished frame.
    pub fn render(&self) -> Result<Vec<u8>> {
        let row_bytes = self.width * 4;
        let mut rgba = vec![0; row_bytes * self.height];
        if self.passes.samples <= 1 {
            let frame = self.prepare(None)?;
            frame.paint(0..self.height, &mut |band| band.encode(&mut rgba[band.rows.start * row_bytes..]));
            return Ok(rgba);
        }
        for rows in self.summed_strips() {
            self.sum(rows.clone(), Some(&mut rgba[rows.start * row_bytes..rows.end * row_bytes]))?;
        }
        Ok(rgba)
    }
}
