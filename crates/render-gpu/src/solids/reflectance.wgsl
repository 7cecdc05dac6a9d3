// glTF's model of materials: a GGX mirror over a matt or a clear body, and a varnish over both.

// One mirroring layer. One that is absent returns nothing.
struct Mirror {
    normal: vec3f,
    rough: f32,
    // The cosine between its normal and the line of sight.
    facing: f32,
    // The share of an even light that it returns; and what one facet mirrors squarely and at a grazing angle.
    albedo: vec3f,
    square: vec3f,
    grazing: vec3f,
}

struct Reflectance {
    normal: vec3f,
    diffuse: vec3f,
    through: vec3f,
    mirror: Mirror,
    coat: Mirror,
}

fn fifth_power(x: f32) -> f32 {
    return squared(x * x) * x;
}

// The share of an even light that a white mirror returns after one bounce, and the mean of Schlick's term in that.
fn integrals(rough: f32, facing: f32) -> vec2f {
    let powers = vec3f(rough, rough * rough, rough * rough * rough);
    let slant = 1.0 - facing;
    let edge = fifth_power(slant);
    let lost = dot(powers, LOST + LOST_BY_SLANT * slant + LOST_AT_EDGE * edge);
    let schlick = dot(powers, SCHLICK_BY_SLANT) * slant * slant + (1.0 + dot(powers, SCHLICK_AT_EDGE)) * edge;
    return vec2f(1.0 - clamp(lost, 0.0, 0.7), saturate(schlick));
}

// `bounces` is 1 if the light that meets a second facet is given back, by Turquin's compensation.
fn layer(normal: vec3f, rough: f32, facing: f32, own_square: vec3f, own_grazing: f32, bounces: f32) -> Mirror {
    let known = integrals(rough, facing);
    let gain = 1.0 + own_square * ((1.0 / known.x - 1.0) * bounces);
    let square = gain * own_square;
    let grazing = gain * own_grazing;
    return Mirror(normal, rough, facing, mix(square, grazing, known.y) * known.x, square, grazing);
}

fn plus(mirror: Mirror, other: Mirror, share: f32) -> Mirror {
    let albedo = mirror.albedo + other.albedo * share;
    return Mirror(other.normal, other.rough, other.facing, albedo, mirror.square + other.square * share, mirror.grazing + other.grazing * share);
}

// `all_share` multiplies all that it returns. A surface that light is leaving is seen from inside a piece of glass.
fn reflectance_of(material: Material, look: Look, spot: Spot, all_share: f32, is_leaving: bool) -> Reflectance {
    var facing = clamp(dot(look.normal, spot.sight), 0.01, 1.0);
    if is_leaving {
        facing = sqrt(max(1.0 - (1.0 - facing * facing) * squared(material.index), 1e-4));
    }
    var surface = Reflectance(look.normal, vec3f(), vec3f(), Mirror(), Mirror());
    var share = all_share;
    if has(RICH) && material.coat > 0.0 {
        let varnish = layer(spot.normal, look.coat_rough, clamp(dot(spot.normal, spot.sight), 0.01, 1.0), vec3f(VARNISH), 1.0, 0.0);
        surface.coat = plus(Mirror(), varnish, look.coat * share);
        share *= 1.0 - varnish.albedo.x * look.coat;
    }

    var entering = share * (1.0 - look.metal);
    let square = min(look.specular * (look.shine * material.fresnel), vec3f(1.0));
    let is_tinted = has(RICH) && is(material.traits, HAS_TINTED_SHINE);
    let sheen = layer(look.normal, look.rough, facing, square, min(min(look.shine, largest(square) * 50.0), 1.0), f32(is_tinted));
    surface.mirror = plus(Mirror(), sheen, entering);
    entering *= saturate(1.0 - largest(sheen.albedo));
    if has(RICH) && material.metal > 0.0 {
        surface.mirror = plus(surface.mirror, layer(look.normal, look.rough, facing, look.base, 1.0, 1.0), share * look.metal);
    }
    if has(GLASS) && material.glass > 0.0 {
        // Light crosses two faces of a solid, and takes its colour from both together.
        surface.through = select(look.base, sqrt(look.base), is(material.traits, HAS_VOLUME)) * (entering * look.glass);
        entering *= 1.0 - look.glass;
    }
    surface.diffuse = look.base * entering;
    return surface;
}

// A matt surface that returns as much. It serves for light that is scattered again before it is seen.
fn dulled(surface: Reflectance) -> Reflectance {
    return Reflectance(surface.normal, surface.diffuse + surface.mirror.albedo + surface.coat.albedo, surface.through, Mirror(), Mirror());
}

fn is_present(mirror: Mirror) -> bool {
    return mirror.facing > 0.0;
}

// What a mirror shows of a light of strength 1. `radius` is the tangent of the light's angular radius.
fn highlight(mirror: Mirror, toward: vec3f, sight: vec3f, radius: f32) -> vec3f {
    let lit = max(dot(mirror.normal, toward), 0.0);
    let halfway = unit(toward + sight);
    let alpha = clamp(sqrt(squared(mirror.rough * mirror.rough) + radius * radius * 0.13), NARROWEST, 1.0);
    let spread = max(squared(dot(mirror.normal, halfway)) * (alpha * alpha - 1.0) + 1.0, alpha * alpha);
    let masking = 2.0 * mix(2.0 * lit * mirror.facing, lit + mirror.facing, alpha) + 1e-12;
    let schlick = fifth_power(saturate(1.0 - dot(toward, halfway)));
    return mix(mirror.square, mirror.grazing, schlick) * (alpha * alpha * lit / (spread * spread * masking));
}

// The middle of what it mirrors. The rougher it is, the more that leans towards its normal.
fn mirrored_direction(mirror: Mirror, sight: vec3f) -> vec3f {
    let mirrored = mirror.normal * (2.0 * max(dot(mirror.normal, sight), 0.0)) - sight;
    return mix(mirrored, mirror.normal, squared(mirror.rough * mirror.rough));
}
