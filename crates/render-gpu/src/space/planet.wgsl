// Textured ellipsoids, lit by suns.

// The Sun's limb is darker and redder.
fn shining(ray: Ray, hit: Hit) -> vec3f {
    let facing = abs(dot(hit.point, unit(ray.direction)));
    return vec3f(sqrt(facing) * 0.42 + 0.58, facing * 0.56 + 0.14, facing * facing * 0.2 + 0.012);
}

fn sunlight_on(sun: Sun, hit: Hit, normal: vec3f, facing: f32) -> vec3f {
    var strength = max(dot(normal, sun.toward), 0.0);
    if has(BUMPED) {
        // A slope that faces the Sun is still dark once the Sun has set.
        strength *= saturate(dot(hit.point, sun.toward) * 25.0 + 0.6);
    }
    strength = mix(strength, 2.0 * strength / (strength + facing + 0.05), own.dust) * mix(1.0, sqrt(facing), own.limb);
    let share = reaching(sun, hit.point, hit.footprint);
    return sun.color * (share + own.umbra * (1.0 - share)) * strength;
}

fn light_on(ray: Ray, hit: Hit, bumped: vec3f) -> vec3f {
    if has(LUMINOUS) {
        return shining(ray, hit);
    }
    let per_normal = 1.0 / length(own.normals * bumped);
    let facing = abs(dot(hit.point, ray.direction) * per_normal) / length(own.shape * ray.direction);
    var light = own.ambient;
    for (var index = 0u; ; index++) {
        light += sunlight_on(sun_at(index), hit, bumped * per_normal, facing);
        if is_last(index, own.suns.count, has(CROWDED)) {
            break;
        }
    }
    return light;
}

fn bumped_at(hit: Hit, uv: vec2f) -> vec3f {
    let point = hit.point;
    let radius = length(point.xz);
    let slopes = slopes_at(own.relief, uv, texels_across(own.relief, hit.footprint), false);
    let per_radius = 1.0 / (radius + 1e-9);
    let stretch = 2.0 * f32(own.relief.size.y) / f32(own.relief.size.x);
    let east = vec3f(point.z, 0.0, -point.x) * (per_radius * slopes.x / max(radius, 0.1));
    let south = vec3f(point.x * point.y * per_radius, -radius, point.z * point.y * per_radius) * (slopes.y * stretch);
    return point - (east + south) * own.bump_depth;
}

fn color_at(ray: Ray, hit: Hit) -> vec4f {
    var uv = globe_uv(hit.point);
    var bumped = hit.point;
    if has(BUMPED) {
        bumped = bumped_at(hit, uv);
    }
    var color = own.color * vec4f(light_on(ray, hit, bumped), 1.0) * hit.cover;
    if !has(MAPPED) {
        return color;
    }
    if has(GRAINY) {
        let here = patch_at(own.grain, hit, uv.x, 1.0 / (length(hit.point.xz) + 1e-3));
        if here.strength > 0.0 {
            let noise = grain_at(own.grain, here).xy * here.strength;
            uv = vec2f(fract(uv.x + noise.x * 0.5 / own.grain.height), uv.y + noise.y / own.grain.height);
            let depth = select(MOTTLING, GRANULATION, has(LUMINOUS));
            color *= vec4f(vec3f(max(1.0 + (noise.x + noise.y) * 0.7 * depth, 0.0)), 1.0);
        }
    }
    return color * filtered(own.map, uv, texels_across(own.map, hit.footprint), COLORS, true);
}

@fragment
fn paint(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = in_frame(position);
    let across = select(1.0, 4.0, has(SMALL));
    let spacing = 1.0 / across;
    var sum = vec4f();
    for (var sample = 0.5; ; sample += 1.0) {
        let row = floor(sample * spacing);
        let ray = ray_through(own.rays, pixel + (vec2f(sample - row * across, row + 0.5) * spacing - 0.5));
        let hit = meet_sphere(own.rays, ray, spacing);
        sum += select(vec4f(), color_at(ray, hit), hit.cover > 0.0);
        if !has(SMALL) || sample + 1.0 > across * across {
            break;
        }
    }
    let ray = ray_through(own.rays, pixel);
    return placed(position, sum * squared(spacing), depth_of(own.rays, ray, on_sphere(ray)), own.rays.pixel);
}
