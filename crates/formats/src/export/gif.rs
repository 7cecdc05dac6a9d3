//! The pieces of a GIF, so that workers can each encode a frame.

use gif::{Encoder, EncodingError, Frame, Repeat};
use quantette::deps::palette::Srgb;
use quantette::{ImageRef, Pipeline};

/// One frame, with a palette of its own, shown for some hundredths of a second. The file's head comes before the
/// first, and its tail after the last.
pub fn piece(
    width: u16,
    height: u16,
    rgba: &[[u8; 4]],
    delay: u16,
    [is_first, is_last]: [bool; 2],
) -> Result<Vec<u8>, EncodingError> {
    let colors: Vec<Srgb<u8>> = rgba.iter().map(|&[r, g, b, _]| Srgb::new(r, g, b)).collect();
    let image = ImageRef::new(width.into(), height.into(), &colors).expect("a frame is within the limits");
    let (palette, indices) = Pipeline::new().input_image(image).output_srgb8_indexed_image().into_parts();
    let palette: Vec<u8> = palette.iter().flat_map(|color| [color.red, color.green, color.blue]).collect();

    let mut encoder = Encoder::new(Vec::new(), width, height, &[])?;
    encoder.set_repeat(Repeat::Infinite)?;
    if !is_first {
        encoder.get_mut().clear();
    }
    encoder.write_frame(&Frame { delay, ..Frame::from_palette_pixels(width, height, indices, palette, None) })?;
    if is_last { encoder.into_inner() } else { Ok(encoder.get_ref().clone()) }
}
