//! PNG frames.

use png::{BitDepth, ColorType, Compression, Encoder, EncodingError, Filter, SrgbRenderingIntent};

/// Encodes sRGB with straight alpha, at `N` big-endian bytes a channel. The alpha channel is kept only if asked for.
pub fn encode<const N: usize>(width: u32, height: u32, rgba: &[[[u8; N]; 4]], alpha: bool) -> Vec<u8> {
    let write = |samples: &[[u8; N]]| -> Result<Vec<u8>, EncodingError> {
        let mut file = Vec::new();
        let mut encoder = Encoder::new(&mut file, width, height);
        encoder.set_color(if alpha { ColorType::Rgba } else { ColorType::Rgb });
        encoder.set_depth(if N == 1 { BitDepth::Eight } else { BitDepth::Sixteen });
        encoder.set_source_srgb(SrgbRenderingIntent::Perceptual);
        // Stronger settings take several times as long as rendering does.
        encoder.set_compression(Compression::Fast);
        encoder.set_filter(Filter::Up);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(samples.as_flattened())?;
        writer.finish()?;
        Ok(file)
    };
    let opaque = || rgba.iter().map(|&[r, g, b, _]| [r, g, b]).collect::<Vec<_>>();
    if alpha { write(rgba.as_flattened()) } else { write(opaque().as_flattened()) }
        .expect("a whole frame can be written to memory")
}
