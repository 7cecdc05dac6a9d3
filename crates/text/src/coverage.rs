//! How much of each pixel an outline covers. Letters and ink are both filled here, so the rasteriser is compiled once.

use zeno::{Command, Fill, Mask, Transform};

/// Gives the rows of a mask, from 0 to 255, whose top left corner is at `corner` in the pixels of the path.
pub fn coverage(path: &[Command], rule: Fill, corner: [f32; 2], width: usize, height: usize) -> Vec<u8> {
    let mut mask = vec![0; width * height];
    Mask::new(path)
        .style(rule)
        .transform(Some(Transform::translation(-corner[0], -corner[1])))
        .size(width as u32, height as u32)
        .render_into(&mut mask, None);
    mask
}
