// The Earth from space: land and sea, clouds and their shadows, city lights, and air.

// What changes slowly across the disc.
struct Conditions {
    uv: vec2f,
    footprint: f32,
    // One over the radius of the parallel.
    stretch: f32,
    // The direction to the Sun: eastwards, southwards and upwards.
    sun: vec3f,
    // How far across the map a cloud lies that shadows this point.
    toward_cloud: vec2f,
    sunlight: vec3f,
    air: vec3f,
    ambient: vec3f,
    glint: f32,
    tops: f32,
    darkness: f32,
}

// What the maps have at a point.
struct Ground {
    cover: f32,
    shade: f32,
    land: vec4f,
    noise: vec4f,
    sunlit: f32,
    lights: f32,
}

fn air_entry(index: u32) -> vec4f {
    return unpacked(vec2u(images[own.air + 2u * index], images[own.air + 2u * index + 1u]));
}

fn air_at(ray: Ray, row: f32) -> vec4f {
    let side = sqrt(saturate(0.5 - 0.5 * dot(ray.moment, own.sunward) / (length(ray.moment) + 1e-20))) * f32(SIDES - 1u);
    let index = u32(row) * SIDES + u32(side);
    let upper = mix(air_entry(index), air_entry(index + 1u), fract(side));
    let lower = mix(air_entry(index + SIDES), air_entry(index + SIDES + 1u), fract(side));
    return mix(upper, lower, fract(row));
}

// The share of sunlight that the waves mirror towards the eye.
fn glint(point: vec3f, toward: vec3f, sight: vec3f, facing: f32) -> f32 {
    let halfway = unit(toward - sight);
    let level = max(dot(halfway, point), 0.1);
    let slope = max(1.0 / (level * level) - 1.0, 0.0) / WAVES;
    let grazing = saturate(1.0 - dot(halfway, toward));
    let fresnel = squared(grazing * grazing) * grazing * 0.98 + 0.024;
    return (decay(slope) * 0.55 + decay(slope * 5.0) * 0.5) * fresnel / ((facing + 0.15) * 4.0 * WAVES) * own.glint;
}

fn conditions(ray: Ray, hit: Hit, miss: f32, sun: Sun) -> Conditions {
    let point = hit.point;
    let sight = unit(ray.direction);
    let facing = saturate(-dot(point, sight));
    let up = dot(point, sun.toward);
    let day = max(up, 0.0);
    var here: Conditions;
    here.uv = globe_uv(point);
    here.footprint = hit.footprint;
    here.stretch = 1.0 / max(length(point.xz), 1e-3);
    let east = (point.z * sun.toward.x - point.x * sun.toward.z) * here.stretch;
    here.sun = vec3f(east, (point.y * up - sun.toward.y) * here.stretch, up);
    let reach = max(hit.footprint * 1.2, CLOUD_HEIGHT) / (day + 0.2);
    here.toward_cloud = here.sun.xy * reach * vec2f(here.stretch / TAU, 1.0 / PI);

    let sunlight = sun.color * (reaching(sun, point, hit.footprint) * EXPOSURE);
    let slant = 1.0 / (facing + 0.04) - 0.96;
    here.sunlight = sunlight * decay3(own.extinction * max(slant * 0.5 + 1.0 / (day * 0.95 + 0.055) - 0.99, 0.0));
    here.ambient = NIGHTLIGHT + own.skylight * sunlight * eased(up * 2.6 + 0.3);
    if has(AIRY) {
        let row = saturate((miss + 1.0 - sqrt(facing)) * 0.5) * f32(GROUND_ROWS - 1u);
        let clearing = mix(1.0, CLEARING, sqrt(sqrt(facing)) * saturate(facing * 5.0));
        here.air = air_at(ray, row).rgb * sunlight * clearing;
    }
    here.glint = glint(point, sun.toward, sight, facing) * saturate(up * 12.0);
    let height = max(up + 0.05, 0.0);
    here.tops = height / (height * 0.55 + 0.48);
    here.darkness = saturate(0.1 - up * 10.0) * own.light / (1.0 + slant * 0.12);
    return here;
}

fn across_map(uv: vec2f, by: vec2f) -> vec2f {
    return vec2f(fract(uv.x + by.x), uv.y + by.y);
}

fn texels(image: Image, here: Conditions) -> f32 {
    return texels_across(image, here.footprint * SHARPNESS);
}

// The cloud some way across the map. Close up, a thin veil breaks into puffs.
fn cloud_at(here: Conditions, on_grain: Patch, by: vec2f) -> f32 {
    let level = filtered(own.clouds, across_map(here.uv, by), texels(own.clouds, here), GREYS, true).x;
    var cloud = max(level * 1.05 - 0.05, 0.0);
    if on_grain.strength > 0.0 && cloud > 0.0 {
        var there = on_grain;
        there.place += by * own.grain.tiles * vec2f(1.0, here.stretch / 2.0);
        let thickness = cloud + grain_at(own.grain, there).x * saturate(cloud * 5.0) * (0.62 - cloud * 0.25);
        let puffs = eased(thickness * 2.6 - 0.55) * (saturate(thickness) * 0.62 + 0.45);
        cloud = mix(cloud, puffs, saturate(on_grain.strength) * 0.75);
    }
    return min(cloud * own.cover, 1.0);
}

// Land that is seen more closely than its map can bear, with a sharp coast and snow in fields.
fn frayed(here: Conditions, land: vec4f, noise: vec4f, strength: f32) -> vec4f {
    let steepness = max(mix(1.0, 1.1 * PI / (here.footprint * SHARPNESS * f32(MAP_HEIGHT)), saturate(strength)), 1.0);
    let alpha = saturate((land.a - 0.5 + noise.y * land.a * (1.0 - land.a) * 1.2) * steepness + 0.5);
    let aside = across_map(here.uv, vec2f(noise.y * here.stretch, noise.x * 2.0) / f32(MAP_HEIGHT));
    let mixed = filtered(own.map, aside, texels(own.map, here), COLORS, false) + land * 0.3;
    let color = mixed.rgb / (mixed.a + 1e-5);
    let snow = min(saturate((color.z - color.x * 0.45) * 2.2 - 0.04), 0.9);
    let level = snow - 0.4 + noise.x * saturate(snow * 8.0) * 0.6;
    let fields = mix(snow, min(saturate(level * 5.0 + 0.3), 0.9), saturate(steepness * 0.5 - 0.5));
    let rock = max(color - snow * SNOW, vec3f()) * ((1.0 - fields) / (1.0 - snow));
    return vec4f(rock * max(1.0 + (noise.x - noise.y) * 0.3, 0.0) + fields * SNOW, 1.0) * alpha;
}

fn ground_at(here: Conditions, hit: Hit) -> Ground {
    var on_grain = Patch();
    if has(GRAINY) {
        on_grain = patch_at(own.grain, hit, here.uv.x, here.stretch);
    }
    var ground = Ground(0.0, 0.0, vec4f(1.0), vec4f(), here.sun.z, 0.0);
    if has(CLOUDY) {
        ground.cover = cloud_at(here, on_grain, vec2f());
        if here.tops > 0.0 {
            ground.shade = cloud_at(here, on_grain, here.toward_cloud);
        }
    }
    if has(MAPPED) {
        ground.land = filtered(own.map, here.uv, texels(own.map, here), COLORS, true);
        ground.land.a = max(ground.land.a, own.least_land);
        if on_grain.strength > 0.0 && ground.land.a > 0.0 {
            ground.noise = grain_at(own.grain, on_grain) * on_grain.strength;
            ground.land = frayed(here, ground.land, ground.noise, on_grain.strength);
        }
    }
    let noise = ground.noise;
    if has(BUMPED) && ground.land.a > 0.0 && here.sun.z > -0.03 {
        let slopes = slopes_at(own.relief, here.uv, texels(own.relief, here), true) * own.bump_depths
            * vec2f(min(here.stretch, 10.0), 1.0);
        let rugged = min((abs(slopes.x) + abs(slopes.y)) * 9.0 + 0.06, 0.9);
        ground.sunlit -= dot(slopes + noise.zw * rugged, here.sun.xy) * ground.land.a * saturate(here.sun.z * 12.0 + 0.3);
    }
    if has(INHABITED) && ground.land.a > 0.0 && here.darkness > 0.0 {
        let towns = 1.0 + noise.x * 1.1 + (noise.z + noise.w) * 0.9 - abs(noise.y) * 1.3;
        let glow = filtered(own.lights, here.uv, texels(own.lights, here), GREYS, true).x * max(towns, 0.0);
        ground.lights = glow * (glow * (glow * 1.1 + 0.25) + 0.04) * saturate(ground.land.a * 2.0) * here.darkness;
    }
    return ground;
}

fn light_of(here: Conditions, ground: Ground) -> vec3f {
    let sea = 1.0 - ground.land.a;
    let color = ground.land.rgb + SEA * sea;
    let opacity = ground.cover * (ground.cover * 0.75 + 0.25);
    let unshaded = (1.0 - ground.shade * 0.8) * (1.0 - opacity);
    let sunlit = max(ground.sunlit, 0.0);
    let matt = sunlit * (1.45 - min(sunlit, 1.0) * 0.5) * unshaded;
    let modelling = max(1.0 + (ground.cover - ground.shade) * (1.5 - here.sun.z * 0.8), 0.3);
    let white = opacity * CLOUD;
    let direct = color * matt + GLINT * (here.glint * sea * unshaded) + white * here.tops * modelling;
    let albedo = color * (1.0 - opacity) + white;
    let towns = SODIUM * (ground.lights * (1.0 - opacity * 0.8));
    let light = min(direct * here.sunlight + albedo * here.ambient + here.air + towns, vec3f(1.25));
    let excess = max(light - 0.75, vec3f());
    return light - excess * excess;
}

// The air beyond the limb.
fn halo(ray: Ray, miss: f32, sun: Sun) -> vec4f {
    let distance = length(own.rays.eye);
    var share = eased((distance - miss) / min(distance - 1.0, own.air_top) * 1.5);
    share *= saturate((1.0 + own.air_top - miss) * 8.0 / own.air_top) * own.halo;
    if share <= 0.0 || dot(own.rays.eye, ray.direction) >= 0.0 {
        return vec4f();
    }
    let air = air_at(ray, saturate((miss - 1.0) / own.air_top) * f32(LIMB_ROWS - 1u) + f32(GROUND_ROWS));
    let light = rolled_off(air.rgb * sun.color * (reaching(sun, on_sphere(ray), own.pixel) * EXPOSURE), 0.0);
    return vec4f(light, saturate(max(air.a, largest(light)))) * share;
}

@fragment
fn paint(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let ray = ray_through(own.rays, in_frame(position));
    let hit = meet_sphere(own.rays, ray, 1.0);
    let miss = length(ray.moment) / length(ray.direction);
    let sun = sun_at(0u);
    var color = vec4f();
    if hit.cover > 0.0 {
        let here = conditions(ray, hit, miss, sun);
        color = vec4f(light_of(here, ground_at(here, hit)), 1.0) * hit.cover;
    }
    if has(AIRY) && color.a < 1.0 {
        color += halo(ray, miss, sun) * (1.0 - color.a);
    }
    return placed(position, color * own.color, depth_of(own.rays, ray, on_sphere(ray)), own.rays.pixel);
}
