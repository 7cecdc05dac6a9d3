// Points of light, each a Gaussian on a square of its own.

struct Splat {
    @builtin(position) position: vec4f,
    // The middle in pixels, and half the inverse variance.
    @location(0) @interpolate(flat) shape: vec3f,
    @location(1) @interpolate(flat) peak: vec4f,
}

@vertex
fn corners(@builtin(vertex_index) vertex: u32) -> Splat {
    let star = stored_Star(own.stars, vertex / 6u);
    let toward = own.sky * star.toward;
    let scale = strip.frame.y / FLAT_HEIGHT;
    let color = star.color / dot(star.color, vec3f(0.2126, 0.7152, 0.0722));
    let light = min(star.light * own.brightness * largest(color), 2000.0) * scale * max(scale, 1.0);
    let centre = strip.frame / 2.0 + toward.xy * vec2f(1.0, -1.0) * (own.focal / max(-toward.z, 1e-9));
    let sigma = max(sqrt(max(light, 0.0) / TAU), LEAST_SIGMA * max(scale, 1.0));
    let reach = sigma * 4.2;
    if toward.z >= 0.0 || !(light > 0.0) || any(centre < vec2f(-reach)) || any(centre > strip.frame + reach) {
        return Splat(vec4f(0.0, 0.0, 0.0, 1.0), vec3f(), vec4f());
    }
    let corner = centre + (square_corner(vertex) * 2.0 - 1.0) * (reach + 0.5);
    let peak = vec4f(color / largest(color), 1.0) * (light / (TAU * sigma * sigma));
    return Splat(clip_of_pixel(corner), vec3f(centre, 0.5 / (sigma * sigma)), peak);
}

@fragment
fn paint(splat: Splat) -> @location(0) vec4f {
    let offset = in_frame(splat.position) - splat.shape.xy;
    return splat.peak * decay(dot(offset, offset) * splat.shape.z);
}
