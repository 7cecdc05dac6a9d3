// The Milky Way's glow.

@fragment
fn paint(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let sight = ray_through(own.rays, in_frame(position)).direction;
    let uv = vec2f(angle_of(sight.y, sight.x) / TAU + 0.5, angle_of(length(sight.xy), sight.z) / PI);
    let read = filtered(own.map, uv, own.footprint, COLORS, false).rgb;
    let light = saturate(max(mix(read, vec3f(mean(read)), PALING) - FLOOR, vec3f()) * own.gain);
    return vec4f(light, largest(light));
}
