// What every shader starts with: its resources, and the way from the frame's pixels to those of a strip.

const PI = 3.14159265;
const TAU = 6.28318531;

@group(0) @binding(0) var<uniform> strip: Strip;
@group(0) @binding(1) var<uniform> head: Head;
@group(0) @binding(3) var<storage> images: array<u32>;
@group(0) @binding(4) var<storage> shapes: array<vec4u>;

// A feature that is fixed costs nothing when it is off. The others are read as the shader runs.
fn has(feature: u32) -> bool {
    return ((FIXED_FEATURES | (head.features & OPEN_FEATURES)) & feature) != 0u;
}

// A software adapter runs a loop once more for a test at its top, so the loops of each pixel end with this test. It also
// lets the compiler drop a loop that never has `several` turns.
fn is_last(index: u32, count: u32, several: bool) -> bool {
    return !several || index + 1u >= count;
}

fn clip_of_pixel(pixel: vec2f) -> vec4f {
    return vec4f(2.0 * pixel.x / strip.frame.x - 1.0, 1.0 - 2.0 * (pixel.y - strip.top) / strip.rows, 0.0, 1.0);
}

// The place in the frame of a fragment of the strip.
fn in_frame(position: vec4f) -> vec2f {
    return vec2f(position.x, position.y + strip.top);
}

// The corners of two triangles that make a square from 0 to 1.
fn square_corner(vertex: u32) -> vec2f {
    let at = vertex % 6u;
    return vec2f(f32((0x32u >> at) & 1u), f32((0x2cu >> at) & 1u));
}

// The corners of the slabs that hold all that a pass may touch.
fn slab_corner(vertex: u32) -> vec4f {
    let slab = vertex / 6u;
    let columns = head.slabs[slab / 4u][slab % 4u];
    let corner = square_corner(vertex);
    let x = mix(f32(columns & 0xffffu), f32(columns >> 16u), corner.x);
    let y = clamp((f32(slab) + corner.y) * head.slab_rows, head.top, head.bottom);
    return clip_of_pixel(vec2f(x, y));
}

@vertex
fn slabs(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    return slab_corner(vertex);
}

// An affine map is held as its three rows.
fn moved(map: mat3x4f, point: vec3f) -> vec3f {
    return vec4f(point, 1.0) * map;
}

fn unit(vector: vec3f) -> vec3f {
    return vector * (1.0 / (length(vector) + 1e-30));
}

fn largest(parts: vec3f) -> f32 {
    return max(parts.x, max(parts.y, parts.z));
}

// It is 1 for the first of the least, and 0 for the others.
fn first_least(values: vec4f) -> vec4f {
    let is_least = values == vec4f(min(min(values.x, values.y), min(values.z, values.w)));
    let chosen = select(select(select(3, 2, is_least.z), 1, is_least.y), 0, is_least.x);
    return vec4f(vec4i(chosen) == vec4i(0, 1, 2, 3));
}

fn mean(parts: vec3f) -> f32 {
    return (parts.x + parts.y + parts.z) * (1.0 / 3.0);
}

fn squared(x: f32) -> f32 {
    return x * x;
}

fn eased(x: f32) -> f32 {
    let share = saturate(x);
    return share * share * (3.0 - 2.0 * share);
}

fn decay(x: f32) -> f32 {
    return exp(-min(x, 41.0));
}

fn decay3(x: vec3f) -> vec3f {
    return exp(-min(x, vec3f(41.0)));
}

// A logarithm that is exact at powers of two and straight between them.
fn rough_log2(x: f32) -> f32 {
    return f32(bitcast<i32>(x)) * (1.0 / 8388608.0) - 127.0;
}

// The angle of (x, y). A card's own function may be off by a texel of a large map, and has no value at the origin.
fn angle_of(y: f32, x: f32) -> f32 {
    let across = abs(x);
    let up = abs(y);
    let ratio = min(across, up) / (max(across, up) + 1e-30);
    let t = ratio * ratio;
    let t2 = t * t;
    let series = (0.9999955 - t * 0.33298873) + t2 * ((0.1955895 - t * 0.1211103) + t2 * (0.057331175 - t * 0.01342233));
    let quadrant = select(ratio * series, PI / 2.0 - ratio * series, up > across);
    let angle = select(quadrant, PI - quadrant, x < 0.0);
    return select(angle, -angle, y < 0.0);
}
