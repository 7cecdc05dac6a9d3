//! Radiance HDR and OpenEXR files. A large one is reduced as it is read.

use std::io::Cursor;

use exr::block::UncompressedBlock;
use exr::block::reader::ChunksReader;
use exr::meta::attribute::SampleType;
use exr::meta::header::Header;
use flyby_base::{Result, fail, limits};
use flyby_picture::{Radiance, Texels};
use glam::Vec3;
use image::ImageDecoder;
use image::codecs::hdr::HdrDecoder;

use crate::damaged;

const WIDEST: usize = 4096;
/// The library holds the whole of an HDR file in floating point, so that has a lower limit. It is 8192 by 4096 and a bit.
const MOST_HDR_PIXELS: u64 = 60_000_000;
const EXR_SIGNATURE: &[u8] = b"v/1\x01";

/// Sums square blocks of pixels.
struct Reducer {
    side: usize,
    size: [usize; 2],
    sums: Vec<Vec3>,
}

impl Reducer {
    fn new(width: usize, height: usize, most_pixels: u64) -> Result<Self> {
        if !(1..=most_pixels).contains(&(width as u64 * height as u64)) {
            let millions = most_pixels / 1_000_000;
            fail!("it is {width} by {height} pixels, and the limit is {millions} million; use its 4K or 8K version");
        }
        let side = width.max(height).div_ceil(WIDEST).min(width.min(height));
        let size = [width / side, height / side];
        Ok(Self { side, size, sums: vec![Vec3::ZERO; size[0] * size[1]] })
    }

    /// `channels` is 1 for each that the value is of. A sun that was too bright for its file is infinite there.
    fn add(&mut self, x: usize, y: usize, channels: Vec3, value: f32) {
        let column = x / self.side;
        let row = y / self.side;
        if column < self.size[0] && row < self.size[1] && value > 0.0 {
            self.sums[row * self.size[0] + column] += channels * if value.is_finite() { value } else { 65_504.0 };
        }
    }

    fn finish(self) -> Radiance {
        let packed = self.sums.iter().map(|sum| Radiance::pack(*sum / (self.side * self.side) as f32)).collect();
        Radiance(Texels { width: self.size[0], height: self.size[1], packed })
    }
}

fn hdr(bytes: &[u8]) -> Result<Radiance> {
    let decoder = HdrDecoder::new_nonstrict(Cursor::new(bytes)).map_err(damaged)?;
    let width = decoder.dimensions().0 as usize;
    let mut reducer = Reducer::new(width, decoder.dimensions().1 as usize, MOST_HDR_PIXELS)?;
    let picture = image::DynamicImage::from_decoder(decoder).map_err(damaged)?.into_rgb32f();
    for (index, value) in picture.iter().enumerate() {
        reducer.add(index / 3 % width, index / 3 / width, Vec3::AXES[index % 3], *value);
    }
    Ok(reducer.finish())
}

/// For each channel of a layer, which of red, green and blue it is. The first of each name counts, and grey serves for all.
fn colors_of(header: &Header) -> Vec<Vec3> {
    let names: Vec<String> = header.channels.list.iter().map(|channel| channel.name.to_string()).collect();
    let find = |letter: &str| {
        let plain = names.iter().position(|name| name == letter);
        plain.or_else(|| names.iter().position(|name| name.ends_with(&format!(".{letter}"))))
    };
    let mut colors = vec![Vec3::ZERO; names.len()];
    for (letter, color) in ["R", "G", "B"].into_iter().zip(Vec3::AXES) {
        if let Some(index) = find(letter).or_else(|| find("Y")) {
            colors[index] += color;
        }
    }
    colors
}

fn exr(bytes: &[u8]) -> Result<Radiance> {
    let reader = exr::block::read(Cursor::new(bytes), false).map_err(damaged)?;
    let has_colors = |header: &Header| !header.deep && colors_of(header).iter().any(|color| *color != Vec3::ZERO);
    let Some(layer) = reader.headers().iter().position(has_colors) else {
        fail!("it has no red, green and blue channels; save it as RGB");
    };
    let header = reader.headers()[layer].clone();
    let colors = colors_of(&header);
    let mut reducer = Reducer::new(header.layer_size.width(), header.layer_size.height(), limits::RADIANCE_PIXELS)?;
    let add = |_: &exr::meta::MetaData, block: UncompressedBlock| {
        for line in block.lines(&header.channels).filter(|line| colors[line.location.channel] != Vec3::ZERO) {
            let values: exr::error::Result<Vec<f32>> = match header.channels.list[line.location.channel].sample_type {
                SampleType::F16 => line.read_samples::<exr::prelude::f16>().map(|own| own.map(f32::from)).collect(),
                SampleType::F32 => line.read_samples::<f32>().collect(),
                SampleType::U32 => line.read_samples::<u32>().map(|own| own.map(|whole| whole as f32)).collect(),
            };
            let start = line.location.position;
            for (value, x) in values?.into_iter().zip(start.x()..) {
                reducer.add(x, start.y(), colors[line.location.channel], value);
            }
        }
        Ok(())
    };
    let chunks =
        reader.filter_chunks(false, |_, tile, block| block.layer == layer && tile.is_largest_resolution_level());
    chunks.and_then(|chunks| chunks.decompress_sequential(false, add)).map_err(damaged)?;
    Ok(reducer.finish())
}

pub(crate) fn read(bytes: &[u8]) -> Result<Radiance> {
    match bytes {
        _ if bytes.starts_with(EXR_SIGNATURE) => exr(bytes),
        [b'#', b'?', ..] => hdr(bytes),
        _ => fail!("it is neither a Radiance HDR nor an OpenEXR image; save it as one of those"),
    }
}
