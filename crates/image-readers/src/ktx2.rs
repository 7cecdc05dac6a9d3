//! KTX2 textures of Basis Universal.

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use flyby_base::{Result, fail, limits};

use crate::damaged;

pub(crate) fn read(bytes: &[u8]) -> Result<Vec<u8>> {
    let unread = |error: basisu::Error| damaged(format!("{error:?}"));
    let texture = Transcoder::new(bytes).map_err(unread)?;
    let (width, height) = texture.base_dimensions();
    if width.max(height) > limits::SIDE {
        fail!("it is more than {} pixels a side; scale it down", limits::SIDE);
    }
    let rgba = texture.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(unread)?;
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    encoder.write_header().and_then(|mut writer| writer.write_image_data(&rgba)).map_err(damaged)?;
    Ok(file)
}
