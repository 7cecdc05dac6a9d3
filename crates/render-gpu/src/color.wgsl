// The sRGB curve and the tone curve. Colours are premultiplied, as light and as levels.

fn straight(color: vec4f) -> vec3f {
    return color.rgb * select(0.0, 1.0 / clamp(color.a, 1e-12, 1.0), color.a > 1e-12);
}

fn levels_of_light(unbounded: vec3f) -> vec3f {
    let light = saturate(unbounded);
    let root = sqrt(light);
    let fourth = sqrt(root);
    let curve = (fourth * 0.19613233 - 0.064610995) + root * (1.1226894 - fourth * 0.3355085) + light * 0.08133206;
    return select(min(curve, vec3f(1.0)), light * 12.92, light < vec3f(0.0031308));
}

fn to_levels(color: vec4f) -> vec4f {
    return vec4f(levels_of_light(straight(color)), 1.0) * saturate(color.a);
}

fn to_light(color: vec4f) -> vec4f {
    let levels = saturate(straight(color));
    let curve = pow((levels + 0.055) * (1.0 / 1.055), vec3f(2.4));
    return vec4f(select(curve, levels * (1.0 / 12.92), levels <= vec3f(0.04045)), 1.0) * saturate(color.a);
}

fn over(top: vec4f, below: vec4f) -> vec4f {
    return top + below * (1.0 - top.a);
}

// Paints sRGB levels over light, as flat art blends.
fn levels_over(top: vec4f, below: vec4f) -> vec4f {
    return select(below, to_light(over(top, to_levels(below))), top.a > 0.0);
}

// Leaves light alone up to `own`, and above that bends it towards the screen's limit.
fn rolled_off(light: vec3f, own: f32) -> vec3f {
    let knee = clamp(own, LOWEST_KNEE, 1.0);
    let peak = largest(light);
    let excess = max(peak - knee, 0.0);
    let room = 1.0 - knee;
    let bent = knee + room * excess / (room + excess + 1e-12);
    let kept = 1.0 / (1.0 + max(peak - bent, 0.0) * PALING);
    return select(light, light * (kept * bent / (peak + 1e-12)) + bent * (1.0 - kept), excess > 0.0);
}
