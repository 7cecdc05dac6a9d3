//! The filters that build a texture's mip levels.

use std::f64::consts::PI;

use super::Texels;
use super::lanes::{Lanes, ZERO};
use super::texture::Rows;

/// Gives, for each of `to` cells, the first of the `from` cells that it covers and the shares of that one and the next
/// two.
fn shares(from: usize, to: usize) -> Vec<(usize, [f32; 3])> {
    let length = from as f64 / to as f64;
    let cell = |index: usize| {
        let start = index as f64 * length;
        let first = index * from / to;
        let overlap = |at: usize| ((start + length).min(at as f64 + 1.0) - start.max(at as f64)).max(0.0);
        (first, std::array::from_fn(|next| (overlap(first + next) / length) as f32))
    };
    (0..to).map(cell).collect()
}

/// Half the size, each texel the mean of the area that it covers.
pub(crate) fn halve(full_width: usize, full_height: usize, rows: Rows) -> Texels {
    let width = full_width.div_ceil(2);
    let height = full_height.div_ceil(2);
    let columns = shares(full_width, width);
    let mut packed = Vec::with_capacity(width * height);
    let mut blended = vec![ZERO; full_width + 2];
    for (first, weights) in shares(full_height, height) {
        blended.fill(ZERO);
        for (y, weight) in (first..full_height).zip(weights).filter(|(_, weight)| *weight > 0.0) {
            blended.iter_mut().zip(rows(y)).for_each(|(sum, texel)| *sum += Texels::unpack(texel) * weight);
        }
        packed.extend(
            columns
                .iter()
                .map(|&(x, [a, b, c])| Texels::pack(blended[x] * a + blended[x + 1] * b + blended[x + 2] * c)),
        );
    }
    Texels { width, height, packed }
}

/// Blurs row `y` of a map until its detail is as wide on the globe as it is high.
///
/// One mip level then suits every direction, so the poles are neither smeared into a star nor left to sparkle.
pub(crate) fn even_out_towards_poles(row: &mut [u32], y: usize, height: usize) {
    let width = row.len();
    let circle = libm::sin((y as f64 + 0.5) / height as f64 * PI);
    let window = (width as f64 / (2.0 * height as f64 * circle)).min(width as f64) as f32;
    if window < 1.5 {
        return;
    }
    // A box of whole texels, and a part of one more at each end.
    let reach = ((window - 1.0) / 2.0) as usize;
    let part = (window - 1.0) / 2.0 - reach as f32;
    let wrapped = row.iter().cycle().skip(2 * width - reach - 1).take(width + 2 * reach + 2);
    let light: Vec<Lanes> = wrapped.map(|&texel| Texels::unpack(texel)).collect();
    let mut sum = light[1..=2 * reach + 1].iter().fold(ZERO, |sum, &texel| sum + texel);
    for (x, texel) in row.iter_mut().enumerate() {
        let before = light[x];
        let after = light[x + 2 * reach + 2];
        *texel = Texels::pack((sum + (before + after) * part) / window);
        sum += after - light[x + 1];
    }
}
