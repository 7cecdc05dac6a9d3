//! PNG and JPEG images.

use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageError, ImageReader};

use crate::picture::Texels;
use crate::source::{Error, Result, fail, limits};

/// Decodes an image, turned the way that its camera says is up.
pub fn decode(bytes: &[u8]) -> Result<Texels> {
    let explain = |error: ImageError| match error {
        ImageError::Unsupported(_) => Error::new("it is not a PNG or JPEG image; save it as one of those"),
        _ => Error::new(format!("it is damaged ({}); save it again", error.to_string().trim())),
    };
    let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(|error| explain(error.into()))?;
    let mut decoder = reader.into_decoder().map_err(explain)?;
    let (width, height) = decoder.dimensions();
    if !(1..=limits::SIDE).contains(&width) || !(1..=limits::SIDE).contains(&height) {
        fail!("it is {width} by {height} pixels, and the limit is {} a side; scale it down", limits::SIDE);
    }
    let orientation = decoder.orientation().map_err(explain)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(explain)?;
    image.apply_orientation(orientation);
    let image = image.into_rgba8();
    Ok(Texels::from_srgb(image.width() as usize, image.height() as usize, &image))
}
