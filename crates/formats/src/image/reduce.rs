//! Reads an image that is too large to hold at a half, a quarter or an eighth of its size.

use std::io::Cursor;

use flyby_base::{Result, limits};
use image::{DynamicImage, GrayImage, ImageBuffer, ImageDecoder, ImageFormat, RgbImage, RgbaImage};
use jpeg_decoder::PixelFormat;

use super::{damaged, explain};

/// How many pixels along each side become one.
pub(super) fn factor(width: u32, height: u32) -> u32 {
    width.max(height).div_ceil(limits::SIDE).next_power_of_two()
}

#[inline(never)]
pub(super) fn read(
    bytes: &[u8],
    format: ImageFormat,
    decoder: Box<dyn ImageDecoder + '_>,
    factor: u32,
) -> Result<DynamicImage> {
    let (width, height) = decoder.dimensions();
    let reduced = match format {
        ImageFormat::Jpeg => jpeg(bytes, width.div_ceil(factor), height.div_ceil(factor))?,
        ImageFormat::Png => png(bytes, factor)?,
        _ => None,
    };
    if let Some(image) = reduced {
        return Ok(image);
    }
    // The rest can only be read whole.
    let layout = decoder.color_type();
    let mut samples = Vec::new();
    samples.try_reserve_exact(decoder.total_bytes() as usize).map_err(|_| damaged("it is too large for the memory"))?;
    samples.resize(decoder.total_bytes() as usize, 0);
    decoder.read_image_boxed(&mut samples).map_err(explain)?;
    let is_deep = layout.bytes_per_pixel() > layout.channel_count();
    let mut reducer = Reducer::new(width, layout.channel_count().into(), factor, is_deep.then_some(u16::from_ne_bytes));
    samples.chunks(width as usize * usize::from(layout.bytes_per_pixel())).for_each(|row| reducer.add(row));
    Ok(reducer.finish())
}

/// The smaller picture comes straight from the file's cosines. Gives nothing for the inks of a printer.
fn jpeg(bytes: &[u8], width: u32, height: u32) -> Result<Option<DynamicImage>> {
    let mut decoder = jpeg_decoder::Decoder::new(bytes);
    // It takes the smallest scale at which either side is long enough, so only the longer is asked for.
    let [across, down] = if width >= height { [width as u16, u16::MAX] } else { [u16::MAX, height as u16] };
    let (width, height) = decoder.scale(across, down).map_err(damaged)?;
    let format = decoder.info().map(|info| info.pixel_format);
    let mut samples = || decoder.decode().map_err(damaged);
    Ok(match format {
        Some(PixelFormat::RGB24) => RgbImage::from_raw(width.into(), height.into(), samples()?).map(Into::into),
        Some(PixelFormat::L8) => GrayImage::from_raw(width.into(), height.into(), samples()?).map(Into::into),
        _ => None,
    })
}

/// Reads it row by row. Gives nothing if it is interlaced.
fn png(bytes: &[u8], factor: u32) -> Result<Option<DynamicImage>> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().map_err(damaged)?;
    if reader.info().interlaced {
        return Ok(None);
    }
    let (layout, depth) = reader.output_color_type();
    let deep = (depth == png::BitDepth::Sixteen).then_some(u16::from_be_bytes as _);
    let mut reducer = Reducer::new(reader.info().width, layout.samples(), factor, deep);
    while let Some(row) = reader.next_row().map_err(damaged)? {
        reducer.add(row.data());
    }
    Ok(Some(reducer.finish()))
}

/// Takes the mean of each square of pixels, as their rows come.
struct Reducer {
    width: usize,
    channels: usize,
    factor: usize,
    /// Reads a sample of 16 bits, if they have so many.
    deep: Option<fn([u8; 2]) -> u16>,
    /// For each square of the present rows, the sums of its channels weighed by alpha, and how many pixels it has had.
    sums: Vec<([u64; 4], u64)>,
    rows_summed: usize,
    samples: Vec<u8>,
    /// A grey image of 16 bits is likely one of heights, so it keeps them all.
    heights: Vec<u16>,
}

impl Reducer {
    fn new(width: u32, channels: usize, factor: u32, deep: Option<fn([u8; 2]) -> u16>) -> Self {
        let sums = vec![([0; 4], 0); width.div_ceil(factor) as usize];
        let factor = factor as usize;
        Self {
            width: width as usize,
            channels,
            factor,
            deep,
            sums,
            rows_summed: 0,
            samples: Vec::new(),
            heights: Vec::new(),
        }
    }

    fn has_alpha(&self) -> bool {
        self.channels.is_multiple_of(2)
    }

    fn add(&mut self, row: &[u8]) {
        let colors = self.channels - usize::from(self.has_alpha());
        let sample = |index: usize| {
            u64::from(self.deep.map_or(257 * u16::from(row[index]), |read| read(row.as_chunks().0[index])))
        };
        for x in 0..self.width {
            let first = x * self.channels;
            let weight = if colors < self.channels { sample(first + colors) } else { 1 };
            let (sums, count) = &mut self.sums[x / self.factor];
            (0..colors).for_each(|channel| sums[channel] += sample(first + channel) * weight);
            sums[3] += weight;
            *count += 1;
        }
        self.rows_summed += 1;
        if self.rows_summed == self.factor {
            self.flush();
        }
    }

    fn flush(&mut self) {
        let has_alpha = self.has_alpha();
        for (sums, count) in self.sums.iter_mut().map(std::mem::take) {
            let level = |channel: usize| sums[if self.channels < 3 { 0 } else { channel }] / sums[3].max(1);
            let byte = |level: u64| ((level + 128) / 257) as u8;
            if self.channels == 1 && self.deep.is_some() {
                self.heights.push(level(0) as u16);
                continue;
            }
            self.samples.extend([0, 1, 2].map(level).map(byte));
            self.samples.extend(has_alpha.then(|| byte(sums[3] / count)));
        }
        self.rows_summed = 0;
    }

    fn finish(mut self) -> DynamicImage {
        if self.rows_summed > 0 {
            self.flush();
        }
        let width = self.sums.len() as u32;
        let rows = |samples: usize, channels: u32| samples as u32 / (channels * width);
        let image: Option<DynamicImage> = match self.has_alpha() {
            _ if !self.heights.is_empty() => {
                ImageBuffer::<image::Luma<u16>, _>::from_raw(width, rows(self.heights.len(), 1), self.heights)
                    .map(Into::into)
            }
            true => RgbaImage::from_raw(width, rows(self.samples.len(), 4), self.samples).map(Into::into),
            false => RgbImage::from_raw(width, rows(self.samples.len(), 3), self.samples).map(Into::into),
        };
        image.unwrap_or_default()
    }
}
