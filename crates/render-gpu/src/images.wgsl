// Reads images from the heap, where they lie as they do in the processor's memory: with a border, and level by level.

const COLORS = 0u;
const AMOUNTS = 1u;
const SLOPES = 2u;
const GREYS = 3u;
const RADIANCE = 4u;

fn texel(start: u32, index: u32, kind: u32) -> vec4f {
    let word = images[start + select(index, index >> 2u, kind == GREYS)];
    if kind == GREYS {
        return vec4f(f32((word >> ((index & 3u) * 8u)) & 255u) * (1.0 / 255.0));
    }
    if kind == SLOPES {
        return vec4f(unpack2x16snorm(word), 0.0, 0.0);
    }
    if kind == RADIANCE {
        let mantissas = (vec3u(word) >> (vec3u(0u, 1u, 2u) * u32(MANTISSA_BITS))) & vec3u(u32(MOST_MANTISSA));
        let scale = bitcast<f32>(((word >> (3u * u32(MANTISSA_BITS))) + u32(127 - BIAS)) << 23u);
        return vec4f(vec3f(mantissas) * scale, 1.0);
    }
    let root = unpack4x8unorm(word);
    return select(root, root * root, kind == COLORS);
}

fn bilinear(start: u32, size: vec2u, uv: vec2f, kind: u32) -> vec4f {
    let place = saturate(uv) * vec2f(size) + 0.5;
    let corner = vec2i(place);
    let share = place - vec2f(corner);
    let stride = size.x + 3u;
    let index = u32(corner.y) * stride + u32(corner.x);
    let upper = mix(texel(start, index, kind), texel(start, index + 1u, kind), share.x);
    let lower = mix(texel(start, index + stride, kind), texel(start, index + stride + 1u, kind), share.x);
    return mix(upper, lower, share.y);
}

// The image at a place, averaged over `footprint` texels. If `is_quick`, two levels blend only in a narrow band.
fn filtered(image: Image, uv: vec2f, footprint: f32, kind: u32, is_quick: bool) -> vec4f {
    var depth = clamp(rough_log2(footprint), 0.0, f32(image.levels - 1u));
    if is_quick {
        depth = floor(depth) + saturate(fract(depth) * 4.0 - 1.5);
    }
    var level = u32(i32(depth));
    var left = fract(depth);
    var weight = 1.0 - left;
    var sum = vec4f();
    loop {
        let size = (image.size + (1u << level) - 1u) >> vec2u(level);
        sum += bilinear(image.at + images[image.at + level], size, uv, kind) * weight;
        if left <= 0.0 {
            break;
        }
        level++;
        weight = left;
        left = 0.0;
    }
    return sum;
}

fn slopes_at(image: Image, uv: vec2f, footprint: f32, is_quick: bool) -> vec2f {
    return filtered(image, uv, footprint, SLOPES, is_quick).xy * image.steepest;
}

// The width in a globe's texels of a patch that is this many radii across.
fn texels_across(image: Image, radii: f32) -> f32 {
    return radii * f32(image.size.y) * (1.0 / PI);
}
