// A thin atmosphere seen from space.

@fragment
fn paint(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let ray = ray_through(own.rays, in_frame(position));
    let miss_squared = dot(ray.moment, ray.moment) / dot(ray.direction, ray.direction);
    let facing = sqrt(max(1.0 - miss_squared, 0.0));
    let above = max(sqrt(miss_squared) - 1.0, 0.0) / own.height;
    let slant = max(1.0 / (facing + own.per_grazing) - own.clear, 0.0) * decay(above) * saturate(TOP - above);
    if slant <= 0.0 || (own.rays.has_eye != 0u && dot(own.rays.eye, ray.direction) >= 0.0) {
        return vec4f();
    }

    let point = on_sphere(ray);
    let sight = unit(own.shape * ray.direction);
    var light = vec3f();
    for (var index = 0u; index < own.suns.count; index++) {
        let sun = sun_at(index);
        let lit = saturate(dot(point, sun.toward) * 1.4 + 0.16);
        let ahead = max(dot(sight, sun.seen), 0.0);
        let share = lit * lit / (lit + 0.25) * (0.9 + 9.0 * squared(ahead * ahead));
        light += sun.color * (share * reaching(sun, point, own.pixel));
    }
    let scattered = 1.0 - decay3(own.depth * slant);
    let color = vec4f(scattered * own.tint * light, scattered.y);
    // It follows its planet, whose edge must not hide it, so it only veils what comes later.
    if has(VEILED) {
        add_veil(position, color, depth_of(own.rays, ray, point * (1.0 + own.height)), own.rays.pixel);
    }
    return color;
}
