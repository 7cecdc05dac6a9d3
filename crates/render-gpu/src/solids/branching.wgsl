// The rays that go on from a surface in a frame of many samples: mirrored, bent by glass, and scattered.

// A ray that has only been through glass; one from a smooth mirror, from a rough one, and from a matt surface.
const SEEN_RAY = 0u;
const MIRRORED_RAY = 1u;
const BLURRED_RAY = 2u;
const SCATTERED_RAY = 3u;

const MOST_WAITING = 12u;

struct PathRay {
    origin: vec3f,
    direction: vec3f,
    // The share of the light along it that reaches the eye.
    weight: vec3f,
    // The optical depth of one unit of the glass that it is in, if it is in any.
    absorption: vec3f,
    is_inside: bool,
    width: f32,
    // It sees the sky as a mirror of this roughness does.
    blur: f32,
    kind: u32,
    // The surfaces that it has come by.
    round: u32,
}

var<private> waiting: array<PathRay, MOST_WAITING>;
var<private> waiting_count: u32;

// The ray that goes on from another with a share of its weight.
fn onward(ray: PathRay, spot: Spot, origin: vec3f, direction: vec3f, share: vec3f) -> PathRay {
    return PathRay(origin, direction, ray.weight * share, ray.absorption, ray.is_inside, spot.width, ray.blur, ray.kind, ray.round + 1u);
}

fn send(ray: PathRay) {
    if largest(ray.weight) > 1e-5 && dot(ray.direction, ray.direction) > 0.5 && waiting_count < MOST_WAITING {
        waiting[waiting_count] = ray;
        waiting_count++;
    }
}

fn pass_on(ray: PathRay, spot: Spot, share: vec3f) {
    send(onward(ray, spot, spot.point - spot.face * spot.clearance, -spot.sight, share));
}

fn above_bulge(spot: Spot) -> vec3f {
    return spot.point + spot.face * (spot.clearance + spot.bulge);
}

// A direction about a normal, as likely as light from there is to matter to a matt surface.
fn scattered(normal: vec3f, aim: vec2f) -> vec3f {
    return sideways(normal) * aim + normal * sqrt(max(1.0 - dot(aim, aim), 0.01));
}

fn stretched(vector: vec3f, normal: vec3f, alpha: f32) -> vec3f {
    return vector * alpha + normal * (abs(dot(vector, normal)) * (1.0 - alpha));
}

// The normal of a facet that is seen, by Dupuy and Benyoub's spherical caps.
fn seen_facet(normal: vec3f, sight: vec3f, rough: f32, aim: vec2f) -> vec3f {
    let own_sight = unit(stretched(sight, normal, rough * rough));
    let depth = 1.0 + dot(own_sight, normal);
    let height = 1.0 - dot(aim, aim) * depth;
    let on_cap = sideways(normal) * aim * sqrt(max(depth * (1.0 + height), 0.0)) + normal * height;
    return unit(stretched(on_cap + own_sight, normal, rough * rough) + normal * 1e-9);
}

// Brings a direction back to the side of a face that its normal is on.
fn kept_above(direction: vec3f, face: vec3f) -> vec3f {
    return unit(direction + face * max(0.002 - dot(direction, face), 0.0));
}

// The share of a mirror's light that goes with the ray of its matt body.
fn matt_share(mirror: Mirror, look: Look) -> f32 {
    return saturate((mirror.rough - MATT.x) / (MATT.y - MATT.x)) * (1.0 - look.metal);
}

fn mirror_ray(ray: PathRay, spot: Spot, mirror: Mirror, share: f32, aim: vec2f) {
    let mirrored = reflect(-spot.sight, seen_facet(mirror.normal, spot.sight, mirror.rough, aim));
    // Light that would go into the surface meets another facet, and comes out again.
    let direction = kept_above(mirrored - spot.face * (2.0 * min(dot(mirrored, spot.face), 0.0)), spot.face);
    var next = onward(ray, spot, spot.point + spot.face * spot.clearance, direction, mirror.albedo * share);
    next.kind = select(MIRRORED_RAY, BLURRED_RAY, mirror.rough > BLURRED);
    next.blur = max(ray.blur, mirror.rough * 0.75);
    send(next);
}

// Whether a ray leaves a piece of glass. Where a mesh has no outside, each face is a way in or out by turns.
fn leaves_glass(item: Item, material: Material, spot: Spot, ray: PathRay) -> bool {
    return has(GLASS) && is(material.traits, REFRACTS) && select(ray.is_inside, !spot.is_front, is(item.traits, HAS_OUTSIDE));
}

fn transmit(ray: PathRay, item: Item, material: Material, spot: Spot, look: Look, surface: Reflectance, aim: vec2f) {
    let facet = seen_facet(surface.normal, spot.sight, min(material.rough, look.rough), aim);
    let cosine = dot(facet, spot.sight);
    let mirrored = facet * (2.0 * cosine) - spot.sight;
    if !is(material.traits, REFRACTS) {
        // A sheet bends nothing, but a rough one scatters light as it would mirror it.
        let direction = kept_above(reflect(mirrored, surface.normal), -spot.face);
        send(onward(ray, spot, spot.point - spot.face * spot.clearance, direction, surface.through));
        return;
    }
    // Snell's law. Past the critical angle, the light stays inside.
    let is_leaving = leaves_glass(item, material, spot, ray);
    let ratio = select(1.0 / material.index, material.index, is_leaving);
    let beyond_squared = 1.0 - ratio * ratio * (1.0 - cosine * cosine);
    let crosses = beyond_squared > 0.0;
    let bent = facet * (ratio * cosine - sqrt(max(beyond_squared, 0.0))) - spot.sight * ratio;
    let side = select(spot.face, -spot.face, crosses);
    var next = onward(ray, spot, spot.point + side * spot.clearance, kept_above(select(mirrored, bent, crosses), side), surface.through);
    next.is_inside = is_leaving != crosses;
    next.absorption = material.absorption / scale_of(item.pose);
    send(next);
}

// Sends rays on from a surface that is seen, directly or in a mirror. Returns the colour of its matt part.
// The ray through glass is followed last, since it goes on longest, and so few others wait behind it.
fn branch(ray: PathRay, choice: u32, item: Item, material: Material, spot: Spot, look: Look, surface: Reflectance) -> vec3f {
    let spreads = 3u * min(ray.round, 1u);
    let openness = select(look.openness, sqrt(max(look.openness, 0.0)), own.bounces != 0u);
    if has(GLASS) && material.glass > 0.0 {
        transmit(ray, item, material, spot, look, surface, aim_of(spreads + 2u, choice));
    }
    var diffuse = surface.diffuse;
    var mirror = surface.mirror;
    for (var layer = 0; layer < 2 && is_present(mirror); layer++) {
        diffuse += mirror.albedo * matt_share(mirror, look);
        mirror_ray(ray, spot, mirror, (1.0 - matt_share(mirror, look)) * openness, aim_of(spreads + 1u, choice));
        mirror = surface.coat;
    }
    if own.bounces != 0u {
        let direction = kept_above(scattered(surface.normal, aim_of(spreads, choice)), spot.face);
        var next = onward(ray, spot, above_bulge(spot), direction, diffuse * openness);
        next.kind = SCATTERED_RAY;
        next.width *= SCATTERED_WIDTH;
        send(next);
    }
    return diffuse;
}
