// Joins one picture to another.

// Mixes the target with the source in sRGB, where the matte lets it.
@fragment
fn mixed(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = vec2u(position.xy);
    var share = own.share;
    if own.has_matte != 0u {
        let alpha = textureLoad(matte, pixel, 0).a;
        share *= select(alpha, 1.0 - alpha, own.is_outside != 0u);
    }
    let below = light_beneath(position);
    let top = textureLoad(source, pixel, 0);
    if all(top == below) {
        return below;
    }
    return to_light(mix(to_levels(below), to_levels(top), share));
}

// Paints a picture of the whole frame over the target, as light or as any flat image.
@fragment
fn laid(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let top = textureLoad(source, vec2u(in_frame(position)), 0);
    if own.is_light != 0u {
        return over(top, light_beneath(position));
    }
    return levels_over(to_levels(top), light_beneath(position));
}
