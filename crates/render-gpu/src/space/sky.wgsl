// The sky and the level ground around an observer who stands on a body.

@fragment
fn paint(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let sight = unit(ray_through(own.rays, in_frame(position)).direction);
    let rise = dot(sight, own.up) + own.dip;
    let low = decay(max(rise, 0.0) * 4.5);
    let apart = dot(sight - own.sun, sight - own.sun);
    let glow = (own.sunward / (1.0 + apart * 2.5) + own.all_round) * (low * low * low);
    let light = mix(own.zenith, own.horizon, low) + glow + own.halo / (1.0 + apart * 30.0);

    let below = saturate(0.5 - rise * own.per_pixel);
    let air = light * mix(1.0, decay(-min(rise, 0.0) * 8.0), below);
    let ground = mix(own.ground.rgb, light, own.haze * 0.5 / (1.0 - min(rise, 0.0) * 150.0));
    let color = mix(vec4f(air, own.veil), vec4f(ground, 1.0), below * own.ground.a);
    let behind = light_beneath(position);
    // Light that is added must cover too, or a clear background would drop it.
    let cover = saturate(max(color.a, largest(color.rgb)));
    return vec4f(over(color, behind).rgb, mix(behind.a, 1.0, cover));
}
