// The lamps and the skies of a pass, and what each gives a surface.

fn lamp_at(index: u32) -> Lamp {
    if has(SEVERAL_LAMPS) {
        return stored_Lamp(own.lamps, index);
    }
    return own.lamp;
}

fn sky_at(index: u32) -> Sky {
    if has(SEVERAL_SKIES) {
        return stored_Sky(own.skies, index);
    }
    return own.sky;
}

// The point of the unit disc that a pixel takes from one of this sample's spreads.
fn aim_of(spread: u32, choice: u32) -> vec2f {
    let at = own.spreads + 2u * (spread * SPREAD_POINTS + choice % SPREAD_POINTS);
    return bitcast<vec2f>(vec2u(images[at], images[at + 1u]));
}

fn choice_of(pixel: vec2f) -> u32 {
    let place = vec2u(pixel) % CHOICE_TILE;
    return images[own.choices + place.y * CHOICE_TILE + place.x];
}

fn is_point(lamp: Lamp) -> bool {
    return has(POINT_LAMPS) && is(lamp.traits, IS_POINT);
}

// What a surface shows of a lamp's light, where nothing is in the way.
fn shining_on(lamp: Lamp, surface: Reflectance, spot: Spot) -> vec3f {
    var toward = lamp.place;
    var radius = lamp.radius;
    var strength = 1.0;
    if is_point(lamp) {
        let offset = lamp.place - spot.point;
        let apart = dot(offset, offset);
        toward = unit(offset);
        radius /= sqrt(apart) + 1e-30;
        strength = saturate(1.0 - squared(min(apart * lamp.per_range_squared, 1.0))) / (1.0 + apart * lamp.per_reach_squared);
        strength *= eased((-dot(toward, lamp.axis) - lamp.outer) * lamp.per_fade);
    }
    let lit = dot(surface.normal, toward);
    // Smooth surfaces find the picture of some lamps in the panorama that they were taken from.
    let in_panorama = saturate(vec2f(surface.mirror.rough, surface.coat.rough) * f32(STEPS) - f32(LAST_WITH_KEYS));
    let shares = select(vec2f(1.0), in_panorama, is(lamp.traits, IS_IN_PANORAMA));
    var light = surface.diffuse * lit + highlight(surface.mirror, toward, spot.sight, radius) * shares.x;
    if has(RICH) && is_present(surface.coat) {
        light += highlight(surface.coat, toward, spot.sight, radius) * shares.y;
    }
    return select(vec3f(), light * lamp.color * strength, lit > 0.0);
}

fn harmonics_at(terms: array<vec3f, 9>, way: vec3f) -> vec3f {
    var sum = terms[0] + terms[1] * way.x + terms[2] * way.y + terms[3] * way.z;
    if has(PANORAMAS) {
        sum += (terms[4] * way.x + terms[6] * way.y + terms[7] * way.z) * way.x + (terms[5] * way.y + terms[8] * way.z) * way.y;
    }
    return max(sum, vec3f());
}

// What a white matt surface shows of the skies: of those that cast no shadows, and of those that do.
fn skies_on_matt(normal: vec3f) -> mat2x3f {
    var sums = mat2x3f();
    for (var index = 0u; has(SKIES); index++) {
        let sky = sky_at(index);
        let light = harmonics_at(sky.on_matt, normal);
        sums += mat2x3f(light * (1.0 - sky.shadows), light * sky.shadows);
        if is_last(index, own.sky_count, has(SEVERAL_SKIES)) {
            break;
        }
    }
    return sums;
}

// The light that a ray from a matt surface finds, of the skies that cast shadows.
fn skies_smoothed(direction: vec3f) -> vec3f {
    var sum = vec3f();
    for (var index = 0u; has(SKIES); index++) {
        let sky = sky_at(index);
        sum += harmonics_at(sky.smoothed, direction) * sky.shadows;
        if is_last(index, own.sky_count, has(SEVERAL_SKIES)) {
            break;
        }
    }
    return sum;
}

// What a mirror of some roughness shows in a direction.
fn skies_reflected(direction: vec3f, rough: f32) -> vec3f {
    var sum = vec3f();
    for (var index = 0u; has(SKIES); index++) {
        let sky = sky_at(index);
        if has(PANORAMAS) && sky.panorama != 0u {
            sum += panorama_at(sky.panorama, panorama_place(sky.turn * direction), rough) * sky.color;
        } else {
            sum += mix(GROUND, 1.0, eased(dot(direction, sky.up) / (rough * rough * 2.6 + rough * 0.4 + 0.02) + 0.5)) * sky.color;
        }
        if is_last(index, own.sky_count, has(SEVERAL_SKIES)) {
            break;
        }
    }
    return sum;
}

fn mirrored_skylight(mirror: Mirror, sight: vec3f, open: f32) -> vec3f {
    // A smooth mirror looks one way only, and that way is open more often than not.
    let share = max(mix(open * (2.0 - open), open, mirror.rough), 0.0);
    return mirror.albedo * skies_reflected(mirrored_direction(mirror, sight), mirror.rough) * share;
}

// What a surface shows of the skies in a frame of one sample, if it sees the share `unhidden` of them.
fn skylight(surface: Reflectance, look: Look, sight: vec3f, on_matt: mat2x3f, unhidden: f32) -> vec3f {
    let open = mix(unhidden, 1.0, mean(look.base) * RETURNED);
    var light = surface.diffuse * (on_matt * vec2f(1.0, open)) * look.openness;
    light += mirrored_skylight(surface.mirror, sight, open * look.openness);
    if has(RICH) && is_present(surface.coat) {
        light += mirrored_skylight(surface.coat, sight, open * look.openness);
    }
    return light;
}

// The rays from a point to a lamp: to a place on its disc in a frame of many samples, or else to its middle from all
// the samples of a pixel, which `across` leads to.
fn beam_to(lamp: Lamp, origin: vec3f, aim: vec2f, face: vec3f, across: mat2x3f) -> Beam {
    let toward = select(lamp.place, lamp.place - origin, is_point(lamp));
    if has(TRACING) {
        return single_ray(origin, toward + sideways(unit(toward)) * aim * lamp.radius);
    }
    // Light that skims the surface would flatten the beam.
    if abs(dot(face, unit(toward))) < 0.02 {
        return single_ray(origin, toward);
    }
    return Beam(origin, toward, across, vec2f(1.0, -f32(is_point(lamp))));
}

// The share of light that gets along the samples of a beam that `mask` has.
fn passing(beam: Beam, mask: u32, end: f32) -> f32 {
    let wanted = select(1u, mask, is_wide(beam));
    var eight = eight_samples(wanted, end);
    follow(beam, Query(SHADOWING, CASTS, 0u), &eight);
    let inner = select(vec4f(), eight.inner.passing * eight.inner.past_fades, lanes_of(wanted));
    let outer = select(vec4f(), eight.outer.passing * eight.outer.past_fades, lanes_of(wanted >> 4u));
    return total(inner + outer) / f32(countOneBits(wanted));
}
