//! Pixels as video encoders take them. Converting them here gives every encoder the same colours.

/// BT.709 in the limited range, as three planes, with half as many chroma samples each way. An odd side gets one more
/// row or column, since H.264 needs that.
pub fn i420(width: usize, height: usize, rgba: &[[u8; 4]]) -> Vec<u8> {
    let across = width.div_ceil(2);
    let down = height.div_ceil(2);
    let mut planes = vec![0; 6 * across * down];
    let (luma, chroma) = planes.split_at_mut(4 * across * down);
    let (blue, red) = chroma.split_at_mut(across * down);
    // The matrix, in 65536ths.
    let dot = |[r, g, b]: [i32; 3], weights: [i32; 3]| r * weights[0] + g * weights[1] + b * weights[2];
    for (row, luma) in luma.chunks_mut(4 * across).enumerate() {
        let lines = [0, 1].map(|offset| &rgba[(2 * row + offset).min(height - 1) * width..][..width]);
        for column in 0..across {
            let mut sum = [0; 3];
            for (y, x) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
                let [r, g, b, _] = lines[y][(2 * column + x).min(width - 1)].map(i32::from);
                luma[2 * (y * across + column) + x] =
                    (16 + ((dot([r, g, b], [11966, 40254, 4064]) + (1 << 15)) >> 16)) as u8;
                sum = [sum[0] + r, sum[1] + g, sum[2] + b];
            }
            let level = |weights| (128 + ((dot(sum, weights) + (1 << 17)) >> 18)) as u8;
            blue[row * across + column] = level([-6596, -22188, 28784]);
            red[row * across + column] = level([28784, -26145, -2639]);
        }
    }
    planes
}
