// The depth order that passes share. Each pixel keeps four layers of colour with their depths, and what is painted later
// is first seen through those that are nearer.

struct Veils {
    colors: array<vec4u, 2>,
    depths: vec4f,
}

@group(0) @binding(5) var<storage, read_write> veils: array<Veils>;

fn veil_index(position: vec4f) -> u32 {
    return u32(position.y) * u32(strip.frame.x) + u32(position.x);
}

fn unpacked(words: vec2u) -> vec4f {
    return vec4f(unpack2x16float(words.x), unpack2x16float(words.y));
}

fn packed(color: vec4f) -> vec2u {
    let bounded = clamp(color, vec4f(), vec4f(6e4));
    return vec2u(pack2x16float(bounded.xy), pack2x16float(bounded.zw));
}

fn veil_colors(held: Veils) -> mat4x4f {
    return mat4x4f(unpacked(held.colors[0].xy), unpacked(held.colors[0].zw), unpacked(held.colors[1].xy), unpacked(held.colors[1].zw));
}

// How much of a pixel at some depth lies behind each of four others. `pixel` is its width at a depth of one.
fn shares_behind(depth: f32, pixel: f32, others: vec4f) -> vec4f {
    return saturate((depth - others) / (abs(min(vec4f(depth), others)) * pixel + 1e-20) + 0.499);
}

// A colour as it shows through all that is nearer.
fn through_veils(position: vec4f, color: vec4f, depth: f32, pixel: f32) -> vec4f {
    let held = veils[veil_index(position)];
    let nearer = veil_colors(held) * shares_behind(depth, pixel, held.depths);
    return color * saturate(1.0 - nearer.a) + nearer * color.a;
}

// Leaves a colour among the veils. It takes the place of the faintest, which joins the one that is closest to it.
fn add_veil(position: vec4f, color: vec4f, depth: f32, pixel: f32) {
    if color.a <= 0.0 {
        return;
    }
    let held = veils[veil_index(position)];
    var colors = veil_colors(held);
    let behind = shares_behind(depth, pixel, held.depths);
    let shown = color * saturate(1.0 - (colors * behind).a);
    let kept = 1.0 - color.a * (1.0 - behind);
    colors = mat4x4f(colors[0] * kept.x, colors[1] * kept.y, colors[2] * kept.z, colors[3] * kept.w);

    let faintest = first_least(transpose(colors)[3]);
    let ousted = colors * faintest;
    let depths = select(held.depths, vec4f(depth), faintest > vec4f());
    let closest = first_least(abs(depths - dot(held.depths, faintest)));
    for (var at = 0; at < 4; at++) {
        colors[at] = mix(colors[at], shown, faintest[at]) + ousted * closest[at];
    }
    let low = vec4u(packed(colors[0]), packed(colors[1]));
    let high = vec4u(packed(colors[2]), packed(colors[3]));
    veils[veil_index(position)] = Veils(array(low, high), depths);
}

// Gives what to paint for a colour that takes its place in the depth order.
fn placed(position: vec4f, color: vec4f, depth: f32, pixel: f32) -> vec4f {
    if !has(VEILED) || color.a <= 0.0 {
        return color;
    }
    let seen = through_veils(position, color, depth, pixel);
    add_veil(position, color, depth, pixel);
    return seen;
}
