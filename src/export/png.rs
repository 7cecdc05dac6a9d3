//! PNG frames.

use png::{BitDepth, ColorType, Compression, Encoder, EncodingError, Filter, SrgbRenderingIntent};

/// Encodes 8-bit sRGB with straight alpha. The alpha channel is kept only if asked for.
pub fn encode(width: u32, height: u32, rgba: &[u8], alpha: bool) -> Vec<u8> {
    let write = |samples: &[u8]| -> Result<Vec<u8>, EncodingError> {
        let mut file = Vec::new();
        let mut encoder = Encoder::new(&mut file, width, height);
        encoder.set_color(if alpha { ColorType::Rgba } else { ColorType::Rgb });
        encoder.set_depth(BitDepth::Eight);
        encoder.set_source_srgb(SrgbRenderingIntent::Perceptual);
        // Stronger settings take several times as long as rendering does.
        encoder.set_compression(Compression::Fast);
        encoder.set_filter(Filter::Up);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(samples)?;
        writer.finish()?;
        Ok(file)
    };
    let opaque = || rgba.as_chunks().0.iter().map(|&[r, g, b, _]: &[u8; 4]| [r, g, b]).collect::<Vec<_>>();
    if alpha { write(rgba) } else { write(opaque().as_flattened()) }.expect("a whole frame can be written to memory")
}
