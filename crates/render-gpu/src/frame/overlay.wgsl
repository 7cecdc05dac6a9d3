// Lays on what the processor has painted, which comes as runs of pixels along rows.

struct Corner {
    @builtin(position) position: vec4f,
    // The run's first column, the address of its pixels, and their form.
    @location(0) @interpolate(flat) run: vec3u,
}

@vertex
fn corners(@builtin(vertex_index) vertex: u32) -> Corner {
    let at = own.at + 3u * (vertex / 6u);
    let start = vec2u(images[at] & 0xffffu, images[at] >> 16u);
    let extent = images[at + 1u];
    let pixel = vec2f(start) + square_corner(vertex) * vec2f(f32(extent & 0xffffu), 1.0);
    return Corner(clip_of_pixel(pixel), vec3u(start.x, own.pixels + images[at + 2u], extent >> 16u));
}

@fragment
fn paint(corner: Corner) -> @location(0) vec4f {
    let column = u32(corner.position.x) - corner.run.x;
    let form = corner.run.z;
    var color = unpack4x8unorm(images[corner.run.y + column]);
    if form != BYTE_LEVELS {
        let at = corner.run.y + 2u * column;
        color = vec4f(unpack2x16float(images[at]), unpack2x16float(images[at + 1u]));
    }
    let below = light_beneath(corner.position) * own.kept_beneath;
    if form == HALF_LIGHT {
        return over(color, below);
    }
    return levels_over(color, below);
}
