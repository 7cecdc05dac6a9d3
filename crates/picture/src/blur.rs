//! A Gaussian blur, as three passes of a box each way. A box's ends are fractions, so that a keyed blur grows smoothly.

use glam::Vec4;

use super::Raster;

/// A box that makes a Gaussian when it is run three times.
pub struct BlurBox {
    /// The pixels from its middle to each end, and the share of those at the ends that counts.
    pub reach: isize,
    pub end: f32,
    /// One over its whole length.
    pub weight: f32,
}

impl BlurBox {
    /// For a standard deviation in pixels, on a line of some length.
    pub fn new(deviation: f32, length: usize) -> Self {
        let variance = deviation.min(length as f32).powi(2) / 3.0;
        let half = ((12.0 * variance + 1.0).sqrt() / 2.0 - 0.5).floor();
        let end =
            (2.0 * half + 1.0) * (half * (half + 1.0) - 3.0 * variance) / (6.0 * (variance - (half + 1.0).powi(2)));
        Self { reach: half as isize + 1, end, weight: 1.0 / (2.0 * (half + end) + 1.0) }
    }
}

/// Blurs a line by a standard deviation in pixels. Its ends go on outwards, or wrap.
fn blur_line(line: &mut [Vec4], deviation: f32, wraps: bool, padded: &mut Vec<Vec4>) {
    let BlurBox { reach, end, weight } = BlurBox::new(deviation, line.len());
    let length = line.len() as isize;
    for _ in 0..3 {
        let beyond = |at: isize| line[if wraps { at.rem_euclid(length) } else { at.clamp(0, length - 1) } as usize];
        padded.clear();
        padded.extend((-reach..0).map(beyond).chain(line.iter().copied()).chain((length..length + reach).map(beyond)));
        let span = 2 * reach as usize;
        let mut sum: Vec4 = padded[1..span].iter().sum();
        for (out, window) in line.iter_mut().zip(padded.windows(span + 1)) {
            *out = (sum + (window[0] + window[span]) * end) * weight;
            sum += window[span] - window[1];
        }
    }
}

impl Raster {
    /// A map of a globe wraps, and is blurred further along its rows towards the poles.
    pub fn blur(&mut self, deviation: f32, globe: bool) {
        const COLUMNS: usize = 8;
        let width = self.width;
        let height = self.height;
        let mut padded = Vec::new();
        for (row, y) in self.pixels.chunks_mut(width).zip(0..) {
            let parallel = libm::sinf((y as f32 + 0.5) / height as f32 * std::f32::consts::PI) * 2.0 * height as f32
                / width as f32;
            blur_line(row, if globe { deviation / parallel } else { deviation }, globe, &mut padded);
        }
        // A few columns at a time, so that each line of the cache is fetched once.
        let mut columns = vec![Vec4::ZERO; COLUMNS * height];
        for left in (0..width).step_by(COLUMNS) {
            let places = || {
                (0..height).flat_map(|y| {
                    (left..width.min(left + COLUMNS)).map(move |x| (y * width + x, (x - left) * height + y))
                })
            };
            places().for_each(|(own, apart)| columns[apart] = self.pixels[own]);
            columns.chunks_mut(height).for_each(|column| blur_line(column, deviation, false, &mut padded));
            places().for_each(|(own, apart)| self.pixels[own] = columns[apart].max(Vec4::ZERO));
        }
    }
}
