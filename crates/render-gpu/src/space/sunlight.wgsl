// Sunlight, and the rings and globes that stand in its way. The shader that uses it says what `own.suns` are.

// Most things have one sun and at most one caster of each kind, which then need no list. With no sun, the first is black.
fn sun_at(index: u32) -> Sun {
    if has(CROWDED) {
        return stored_Sun(own.suns.at, index);
    }
    return own.suns.first;
}

struct RingSample {
    cover: f32,
    depth: f32,
    albedo: f32,
    redness: f32,
}

fn profile_level(matter: Matter, level: u32, place: f32) -> vec4f {
    let start = matter.profile + 2u * matter.entries - ((2u * matter.entries) >> level) + 3u * level;
    let position = place * f32(matter.entries >> level) + 0.5;
    let at = start + u32(position);
    return mix(bitcast<vec4f>(shapes[at]), bitcast<vec4f>(shapes[at + 1u]), fract(position));
}

// The profile's cover around a radius, and its other three numbers each times that.
fn profile_at(matter: Matter, radius: f32, width: f32) -> vec4f {
    let place = saturate((radius - matter.start) * matter.per_radius);
    let last = firstLeadingBit(matter.entries);
    let depth = clamp(rough_log2(width * matter.per_radius * f32(matter.entries)), 0.0, f32(last));
    let level = u32(depth);
    return mix(profile_level(matter, level, place), profile_level(matter, min(level + 1u, last), place), fract(depth));
}

// The share of a pixel that lies between the edges, times the opacity.
fn between_edges(matter: Matter, radius: f32, width: f32) -> f32 {
    let within = saturate((vec2f(matter.outer, max(matter.inner, -1e10)) - radius) / (width + 1e-20) + 0.5);
    return (within.x - within.y) * matter.opacity;
}

fn matter_at(matter: Matter, radius: f32, width: f32) -> RingSample {
    let cover = between_edges(matter, radius, width);
    if !has(PROFILED) || matter.entries == 0u || cover <= 0.0 {
        return RingSample(cover, matter.depth, PLAIN_ALBEDO, 0.0);
    }
    let read = profile_at(matter, radius, width);
    let parts = read.yzw / (read.x + 1e-12);
    return RingSample(read.x * cover, parts.x * matter.depth, parts.y, parts.z);
}

// The area of a disc beyond a chord. A small one is a series, since it is the difference of two nearly equal numbers.
fn segment(radius: f32, half_chord: f32, to_chord: f32) -> f32 {
    let angle = 2.0 * angle_of(half_chord, to_chord);
    let sine = 2.0 * half_chord * to_chord / (radius * radius);
    let small = angle * angle * angle * (1.0 / 6.0 - angle * angle * (1.0 / 120.0));
    return radius * radius * 0.5 * select(angle - sine, small, angle < 0.5);
}

fn past_globe(sun: Sun, globe: Caster, own_point: vec3f, footprint: f32) -> f32 {
    let point = moved(globe.from_object, own_point);
    let along = -dot(point, globe.toward_sun);
    let apart = length(point + globe.toward_sun * along) + 1e-12;
    let disc = along * sun.radius + footprint * 0.75 * globe.scale + 1e-12;
    let outer = 1.0 + disc;
    let to_chord = (apart * apart + (1.0 - disc) * outer) / (2.0 * apart);
    let product = (outer - apart) * (apart + 1.0 - disc) * (apart - 1.0 + disc) * (outer + apart);
    let half_chord = sqrt(max(product, 0.0)) / (2.0 * apart);
    let hidden = segment(1.0, half_chord, to_chord) + segment(disc, half_chord, apart - to_chord);
    return select(1.0, 1.0 - saturate(hidden / (disc * disc * PI)), (along > 0.0) & (apart < outer));
}

fn through_rings(sun: Sun, rings: Caster, own_point: vec3f, footprint: f32) -> f32 {
    let point = moved(rings.from_object, own_point);
    let toward = rings.toward_sun;
    let is_beyond = (point.y * toward.y < 0.0) & (abs(toward.y) >= 1e-9);
    let along = select(0.0, -point.y / toward.y, is_beyond);
    let place = point.xz + toward.xz * along;
    let radius = length(place);
    // A low sun squeezes many ringlets into a narrow shadow.
    let squeeze = dot(place, toward.xz) / (radius * toward.y + 1e-20);
    let blur = (footprint * rings.scale + along * 1.5 * sun.radius) * sqrt(1.0 + squeeze * squeeze);
    let ring = matter_at(rings.matter, radius, blur);
    return select(1.0, 1.0 - ring.cover * (1.0 - decay(ring.depth * rings.slant)), is_beyond);
}

// The share of a sun's light that reaches a point, averaged over a patch `footprint` across.
fn reaching(sun: Sun, point: vec3f, footprint: f32) -> f32 {
    var share = 1.0;
    if has(CROWDED) {
        for (var index = 0u; index < sun.globe_count; index++) {
            share *= past_globe(sun, stored_Caster(sun.globes, index), point, footprint);
        }
        for (var index = 0u; index < sun.ring_count; index++) {
            share *= through_rings(sun, stored_Caster(sun.rings, index), point, footprint);
        }
        return share;
    }
    if has(GLOBE_SHADOWS) {
        share *= past_globe(sun, own.suns.globe, point, footprint);
    }
    if has(RING_SHADOWS) {
        share *= through_rings(sun, own.suns.rings, point, footprint);
    }
    return share;
}
