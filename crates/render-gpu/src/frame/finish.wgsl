// Adds a strip to the sums of the samples before it, and writes their mean in the form that is wanted.

@group(0) @binding(5) var<storage, read_write> sums: array<vec4f>;

@fragment
fn paint(@builtin(position) position: vec4f) -> @location(0) vec4f {
    var pixel = vec2u(position.xy);
    if has(ON_CANVAS) {
        pixel.y -= u32(strip.top);
    }
    var light = textureLoad(source, pixel, 0);
    if has(SUMMED) {
        let index = ((u32(strip.top) + pixel.y) % own.rows_of_sums) * u32(strip.frame.x) + pixel.x;
        if own.count > 1.0 {
            light += sums[index];
        }
        sums[index] = light;
        light /= own.count;
    }
    if has(AS_LIGHT) {
        return light;
    }
    let alpha = saturate(light.a);
    let levels = vec4f(levels_of_light(straight(light)), 1.0);
    if has(ON_CANVAS) {
        return levels * alpha;
    }
    return select(vec4f(), vec4f(levels.rgb, alpha), alpha * 255.0 >= 0.5);
}
