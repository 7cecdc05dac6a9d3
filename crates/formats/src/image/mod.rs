//! PNG, JPEG, WebP and GIF images.

mod animation;
mod profile;
mod reduce;

use std::io::Cursor;

pub use animation::{AnimationFrame, frames};
use flyby_base::{Error, Result, fail, limits};
use flyby_model::reading::AS_STORED;
use flyby_picture::{Radiance, Texels};
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

/// What an image's levels stand for.
#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    /// They are brought into sRGB, by the file's profile.
    Colors,
    /// They are heights or the like, and stay as they are.
    Numbers,
}

/// Says how to convert a file that is an image of another format.
fn advice(bytes: &[u8]) -> &'static str {
    match (bytes.get(4..8), bytes.get(8..12)) {
        (Some(b"ftyp"), Some(b"avif" | b"avis")) => {
            "it is an AVIF image, which Flyby does not read; save it as JPEG, PNG or WebP"
        }
        (Some(b"ftyp"), Some(b"heic" | b"heix" | b"hevc" | b"heim" | b"heis" | b"mif1" | b"msf1")) => {
            "it is a HEIC photograph, which Flyby does not read; convert it to JPEG: with File > Export in a Mac's Preview, \
             with Save as in Windows Photos, or with heif-convert on Linux. An iPhone takes JPEG if Settings > Camera > \
             Formats is Most Compatible"
        }
        _ if bytes.starts_with(b"II*\0") || bytes.starts_with(b"MM\0*") => {
            "it is a TIFF or a camera's raw image, which Flyby does not read; save it as PNG or JPEG"
        }
        _ => "it is not a PNG, JPEG, WebP or GIF image; save it as one of those",
    }
}

fn damaged(cause: impl ToString) -> Error {
    Error::new(format!("it is damaged ({}); save it again", cause.to_string().trim()))
}

fn explain(error: ImageError) -> Error {
    match error {
        ImageError::Unsupported(_) => {
            Error::new(format!("it is of a rare kind ({error}); save it again as plain PNG or JPEG"))
        }
        _ => damaged(error),
    }
}

/// An image whose header has been read.
struct Opened<Decoder> {
    decoder: Decoder,
    format: ImageFormat,
    orientation: Orientation,
}

fn open(bytes: &[u8]) -> Result<Opened<impl ImageDecoder>> {
    let known = [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP, ImageFormat::Gif];
    let Some(format) = image::guess_format(bytes).ok().filter(|format| known.contains(format)) else {
        fail!("{}", advice(bytes));
    };
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.no_limits();
    let mut decoder = reader.into_decoder().map_err(explain)?;
    let (width, height) = decoder.dimensions();
    let pixels = u64::from(width) * u64::from(height);
    if width.max(height) > limits::IMAGE_SIDE || !(1..=limits::IMAGE_PIXELS).contains(&pixels) {
        let millions = limits::IMAGE_PIXELS / 1_000_000;
        let side = limits::IMAGE_SIDE;
        fail!(
            "it is {width} by {height} pixels, and the limits are {side} a side and {millions} million in all; scale it down"
        );
    }
    let orientation = decoder.orientation().map_err(explain)?;
    Ok(Opened { decoder, format, orientation })
}

/// Its width and height as it is shown, before any reduction.
pub fn size(bytes: &[u8]) -> Result<(u32, u32)> {
    let Opened { decoder, orientation, .. } = open(bytes)?;
    let (width, height) = decoder.dimensions();
    // The tags from 5 on turn it by a quarter.
    Ok(if orientation.to_exif() >= 5 { (height, width) } else { (width, height) })
}

/// The pixels that an image of this size has once it is decoded.
pub fn decoded_pixels(width: u32, height: u32) -> usize {
    let factor = reduce::factor(width, height);
    width.div_ceil(factor) as usize * height.div_ceil(factor) as usize
}

/// Whether a JPEG lacks the marker that ends it. The decoder leaves the missing rows grey.
fn is_cut_jpeg(bytes: &[u8]) -> bool {
    let Some(mut rest) = bytes.strip_prefix(&[0xff, 0xd8]) else { return false };
    // A thumbnail has an end of its own, so the segments before the scan are stepped over.
    while let [0xff, marker, high, low, ..] = *rest {
        if marker == 0xda {
            return !rest.array_windows().any(|pair| *pair == [0xff, 0xd9]);
        }
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    false
}

/// What of an image cannot be drawn, as the end of "it is drawn without …".
pub fn skipped(bytes: &[u8]) -> Option<String> {
    if is_cut_jpeg(bytes) {
        return Some("its last part, since the file is cut short; copy it again".into());
    }
    let profile = open(bytes).ok()?.decoder.icc_profile().ok()??;
    (!profile::is_usable(&profile)).then(|| "its colour profile, so its colours may be off; convert it to sRGB".into())
}

/// Decodes an image, turned the way that its camera says is up. A very large one is reduced as it is read.
pub fn decode(bytes: &[u8], meaning: Meaning) -> Result<DynamicImage> {
    if let Some(light) = Radiance::decode(bytes) {
        return Ok(super::panorama::on_screen(&light));
    }
    let is_as_stored = bytes.starts_with(AS_STORED);
    let bytes = bytes.strip_prefix(AS_STORED).unwrap_or(bytes);
    let Opened { mut decoder, format, orientation } = open(bytes)?;
    let profile = decoder.icc_profile().ok().flatten().filter(|_| meaning == Meaning::Colors && !is_as_stored);
    let (width, height) = decoder.dimensions();
    let mut image = match reduce::factor(width, height) {
        1 => DynamicImage::from_decoder(decoder).map_err(explain)?,
        factor => reduce::read(bytes, format, Box::new(decoder), factor)?,
    };
    if let Some(profile) = profile {
        image = profile::into_srgb(image, &profile);
    }
    if !is_as_stored {
        image.apply_orientation(orientation);
    }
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
    decode(bytes, Meaning::Numbers)
        .map(DynamicImage::into_rgb8)
        .is_ok_and(|image| image.pixels().filter(is_blue).count() * 2 > image.pixels().len())
}
