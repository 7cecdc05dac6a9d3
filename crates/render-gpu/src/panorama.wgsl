// Reads a panorama. `table` is where the address and the size of each of its blurred copies lie.

fn panorama_place(direction: vec3f) -> vec2f {
    return vec2f(angle_of(direction.z, direction.x) / TAU + 0.5, angle_of(length(direction.xz), direction.y) / PI);
}

// What a mirror of some roughness shows at a place.
fn panorama_at(table: u32, place: vec2f, rough: f32) -> vec3f {
    let steps = saturate(rough) * f32(STEPS);
    var sum = vec3f();
    let first = u32(steps + 1e-3);
    let last = max(first, u32(steps + 0.999));
    for (var step = first; step <= last; step++) {
        let copy = shapes[table + step];
        sum += bilinear(copy.x, copy.yz, place, RADIANCE).rgb * (1.0 - abs(steps - f32(step)));
    }
    return sum;
}
