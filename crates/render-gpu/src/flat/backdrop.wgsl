// A panorama, seen behind everything.

// A copy of the panorama through a cubic B-spline. Two bilinear lookups along each axis stand for its four texels.
fn smoothly(step: u32, place: vec2f) -> vec3f {
    let copy = shapes[own.panorama + step];
    let size = vec2f(copy.yz);
    let after = fract(place * size - 0.5);
    let before = 1.0 - after;
    let first = before * before * before / 6.0;
    let last = after * after * after / 6.0;
    let near = first + 2.0 / 3.0 - after * after * (1.0 - after * 0.5);
    let near_place = place - (first / near + after) / size;
    let far_place = place + (1.0 + last / (1.0 - near) - after) / size;
    var sum = vec3f();
    for (var corner = 0u; corner < 4u; corner++) {
        let is_far = (vec2u(corner) & vec2u(1u, 2u)) != vec2u();
        let uv = select(near_place, far_place, is_far);
        let weights = select(near, 1.0 - near, is_far);
        sum += bilinear(copy.x, copy.yz, vec2f(fract(uv.x), uv.y), RADIANCE).rgb * (weights.x * weights.y);
    }
    return sum;
}

@fragment
fn paint(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let place = panorama_place(ray_through(own.rays, in_frame(position)).direction);
    var light = vec3f();
    if own.is_enlarged != 0u {
        let steps = saturate(own.blur) * f32(STEPS);
        for (var step = u32(steps); f32(step) < steps + 0.999; step++) {
            light += smoothly(step, place) * (1.0 - abs(steps - f32(step)));
        }
    } else {
        light = panorama_at(own.panorama, place, own.blur);
    }
    return vec4f(rolled_off(light * own.color.rgb / max(own.color.a, 1e-9), 1.0), 1.0) * saturate(own.color.a);
}
