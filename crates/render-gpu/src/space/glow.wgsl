// A source of light seen directly: its disc, its glare and its corona.

fn corona(offset: vec2f, beyond: f32) -> f32 {
    let index = u32(i32(round(angle_of(-offset.y, offset.x) * f32(RAYS) / TAU)) + i32(RAYS)) % RAYS;
    let streamer = bitcast<vec2f>(vec2u(images[own.streamers + 2u * index], images[own.streamers + 2u * index + 1u]));
    let height = max(beyond, 0.0) / (own.radius + 1e-6);
    let falloff = 1.0 / (1.0 + height / mix(0.8, streamer.x, saturate(height * 2.0)));
    let fade = saturate(1.0 - height / (CORONA_REACH - 1.0));
    let rays = squared(falloff * falloff) * falloff * 1.3 * mix(1.0, streamer.y, saturate(height * 5.0));
    return (rays + decay(height * 22.0) * 2.0) * fade * fade * own.corona;
}

@fragment
fn paint(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let offset = in_frame(position) - own.centre;
    let beyond = length(offset) - own.radius;
    let away = max(beyond, 0.0) / own.glare;
    let fade = saturate(1.0 - away / GLARE_REACH);
    let disc = saturate(0.5 - beyond);
    let light = disc * 8.0 * min(own.radius, 1.0) + 2.5 * own.shine * fade * fade / (1.0 + away * (1.0 + away));
    var exposure = vec4f(own.color.rgb / max(own.color.a, 1e-9), 1.0) * light;
    if own.corona > 0.0 {
        exposure += corona(offset, beyond);
    }
    let color = (1.0 - vec4f(decay3(exposure.rgb), decay(exposure.a))) * own.color.a;
    // Glare is in the eye, and lies over everything. The disc alone hides what comes to be behind it.
    if has(VEILED) {
        add_veil(position, color * disc, own.depth, own.pixel);
    }
    return color;
}
