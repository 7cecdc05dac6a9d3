//! PNG and JPEG images.

use std::io::Cursor;

use flyby_base::{Error, Result, fail, limits};
use flyby_picture::Texels;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageReader};

fn explain(error: ImageError) -> Error {
    match error {
        ImageError::Unsupported(_) => Error::new("it is not a PNG or JPEG image; save it as one of those"),
        _ => Error::new(format!("it is damaged ({}); save it again", error.to_string().trim())),
    }
}

/// Reads an image's header, which tells which way is up.
fn open(bytes: &[u8]) -> Result<(impl ImageDecoder, Orientation)> {
    let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(|error| explain(error.into()))?;
    let mut decoder = reader.into_decoder().map_err(explain)?;
    let (width, height) = decoder.dimensions();
    if !(1..=limits::SIDE).contains(&width) || !(1..=limits::SIDE).contains(&height) {
        fail!("it is {width} by {height} pixels, and the limit is {} a side; scale it down", limits::SIDE);
    }
    let orientation = decoder.orientation().map_err(explain)?;
    Ok((decoder, orientation))
}

/// The width and height that `decode` would give.
pub fn size(bytes: &[u8]) -> Result<(u32, u32)> {
    let (decoder, orientation) = open(bytes)?;
    let (width, height) = decoder.dimensions();
    // The tags from 5 on turn it by a quarter.
    Ok(if orientation.to_exif() >= 5 { (height, width) } else { (width, height) })
}

/// Decodes an image, turned the way that its camera says is up.
pub fn decode(bytes: &[u8]) -> Result<DynamicImage> {
    let (decoder, orientation) = open(bytes)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(explain)?;
    image.apply_orientation(orientation);
    Ok(image)
}

pub fn from_texels(texels: &Texels) -> DynamicImage {
    // A texel's square root of light is near enough to sRGB for heights and mattes.
    let pixel = |x: u32, y: u32| image::Rgba(texels.packed[y as usize * texels.width + x as usize].to_le_bytes());
    image::RgbaImage::from_fn(texels.width as u32, texels.height as u32, pixel).into()
}

/// Whether an image is mostly the blue of a flat normal.
pub fn looks_like_normals(bytes: &[u8]) -> bool {
    let is_blue = |image::Rgb([red, green, blue]): &&image::Rgb<u8>| *blue > 200 && *red.max(green) < *blue - 20;
    decode(bytes)
        .map(DynamicImage::into_rgb8)
        .is_ok_and(|image| image.pixels().filter(is_blue).count() * 2 > image.pixels().len())
}
