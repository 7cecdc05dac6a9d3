// Settles the samples near a plain mesh's contours without a beam, which is slow where it grazes a surface.
//
// The rasteriser's samples, one to a pixel, are the corners of a lattice of squares. Any other sample shows the same
// surface as a corner of its square, unless a contour runs between them. Each square has a word of the pairs that are
// parted so: a byte for each corner, with a bit for each of the square's eight samples.

// The rasteriser rounds its vertices, and so may find a corner on the wrong side of an edge that is this near.
const ROUNDING = 0.1;

// Squares are counted from the one above and left of the strip's first pixel.
fn square_index(square: vec2i) -> u32 {
    return squares_start() + u32(square.y + 1) * (u32(strip.frame.x) + 1u) + u32(square.x + 1);
}

// The places of four samples from their pixel's corner of the lattice.
fn from_corner(four: Four) -> mat2x4f {
    return mat2x4f(four.x - own.shaded_offset.x, four.y - own.shaded_offset.y);
}

// The samples of a square, among four, that an edge parts from a corner. All places are from the square's top left.
fn parted_lanes(four: Four, corner: vec2f, start: vec2f, way: vec2f, reach: f32) -> u32 {
    let places = from_corner(four);
    let x = fract(places[0]) - start.x;
    let y = fract(places[1]) - start.y;
    let aside = y * way.x - x * way.y;
    let corner_aside = dot(corner - start, vec2f(-way.y, way.x));
    let corner_along = dot(corner - start, way);
    let share = abs(corner_aside) / (abs(corner_aside) + abs(aside) + 1e-12);
    let along = mix(vec4f(corner_along), x * way.x + y * way.y, share);
    let crosses = (aside * corner_aside <= vec4f()) & (abs(along - reach / 2.0) <= vec4f(reach / 2.0 + 1e-3));
    let is_unsure = (abs(corner_aside) < ROUNDING) & (abs(corner_along - reach / 2.0) < reach / 2.0 + ROUNDING);
    return mask_of(crosses | vec4(is_unsure));
}

fn parted_from(corner: vec2f, start: vec2f, way: vec2f, reach: f32) -> u32 {
    let eight = eight_samples(255u, FAR);
    return parted_lanes(eight.inner, corner, start, way, reach) | (parted_lanes(eight.outer, corner, start, way, reach) << 4u);
}

// The word of a square for one edge.
fn parted_by(start: vec2f, end: vec2f) -> u32 {
    let reach = length(end - start);
    let way = select(vec2f(1.0, 0.0), (end - start) / reach, reach > 1e-6);
    let upper = parted_from(vec2f(0.0, 0.0), start, way, reach) | (parted_from(vec2f(1.0, 0.0), start, way, reach) << 8u);
    let lower = parted_from(vec2f(0.0, 1.0), start, way, reach) | (parted_from(vec2f(1.0, 1.0), start, way, reach) << 8u);
    return upper | (lower << 16u);
}
