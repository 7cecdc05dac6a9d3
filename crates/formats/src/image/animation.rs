//! The frames of an animated GIF, WebP or PNG, each as an image of its own.

use std::io::Cursor;
use std::sync::Arc;

use flyby_base::asset::AssetId;
use flyby_base::{Result, fail, limits};
use image::codecs::gif::GifDecoder;
use image::codecs::png::PngDecoder;
use image::codecs::webp::WebPDecoder;
use image::{AnimationDecoder, Frames, ImageFormat, ImageResult};

use super::explain;
use crate::export;

/// Browsers show a frame this long if its file asks for a hundredth of a second or less.
const USUAL_SECONDS: f64 = 0.1;

pub struct AnimationFrame {
    /// When the next one comes.
    pub end_seconds: f64,
    pub id: AssetId,
    pub file: Arc<[u8]>,
}

fn decoded(bytes: &[u8]) -> ImageResult<Option<Frames<'_>>> {
    let file = Cursor::new(bytes);
    Ok(match image::guess_format(bytes)? {
        ImageFormat::Gif => Some(GifDecoder::new(file)?.into_frames()),
        ImageFormat::WebP => {
            Some(WebPDecoder::new(file)?).filter(WebPDecoder::has_animation).map(WebPDecoder::into_frames)
        }
        ImageFormat::Png => {
            let decoder = PngDecoder::new(file)?;
            if decoder.is_apng()? { Some(decoder.apng()?.into_frames()) } else { None }
        }
        _ => None,
    })
}

/// Gives none for a still image.
pub fn frames(bytes: &[u8]) -> Result<Vec<AnimationFrame>> {
    let mut frames = Vec::new();
    let mut end_seconds = 0.0;
    let mut pixels = 0;
    for frame in decoded(bytes).map_err(explain)?.into_iter().flatten() {
        let frame = frame.map_err(explain)?;
        let (width, height) = frame.buffer().dimensions();
        pixels += u64::from(width) * u64::from(height);
        if pixels > limits::IMAGE_PIXELS || frames.len() >= limits::IMAGE_FRAMES {
            let millions = limits::IMAGE_PIXELS / 1_000_000;
            fail!(
                "it has more than {} frames, or {millions} million pixels in all of them; shorten it",
                limits::IMAGE_FRAMES
            );
        }
        let seconds = std::time::Duration::from(frame.delay()).as_secs_f64();
        end_seconds += if seconds > 0.0101 { seconds } else { USUAL_SECONDS };
        let file = export::png::encode::<1>(width, height, bytemuck::cast_slice(frame.buffer()), true);
        frames.push(AnimationFrame { end_seconds, id: AssetId::of_bytes(&file), file: file.into() });
    }
    Ok(if frames.len() > 1 { frames } else { Vec::new() })
}
