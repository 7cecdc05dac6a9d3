// Spheres, cylinders and cones, met by rays in their own space, so that they are exact at any size.

// The stretch of four rays that lies inside a quadric.
struct Chord {
    is_met: vec4<bool>,
    near: vec4f,
    far: vec4f,
    is_near_capped: vec4<bool>,
    is_far_capped: vec4<bool>,
}

fn nonzero(part: vec4f) -> vec4f {
    return select(part, vec4f(1e-12), abs(part) < vec4f(1e-12));
}

// The rays start where they pass the centre, and their directions are a unit long.
fn cone_chord(body: Body, o: mat3x4f, d: mat3x4f) -> Chord {
    let radius = o[1] * body.slope + body.middle;
    let growth = d[1] * body.slope;
    let a = nonzero(d[0] * d[0] + d[2] * d[2] - growth * growth);
    let b = o[0] * d[0] + o[2] * d[2] - radius * growth;
    let c = o[0] * o[0] + o[2] * o[2] - radius * radius;
    let discriminant = b * b - a * c;
    let q = -(b + sqrt(max(discriminant, vec4f(1e-30))) * select(vec4f(1.0), vec4f(-1.0), b < vec4f()));
    let first = min(q / a, c / q);
    let second = max(q / a, c / q);

    // A ray steeper than the side enters the double cone twice, and only one half of that is ours.
    let is_steep = a < vec4f();
    let widens = growth > vec4f();
    let enter = select(first, select(vec4f(-FAR), second, widens), is_steep);
    let leave = select(second, select(first, vec4f(FAR), widens), is_steep);
    let low = (-o[1] - 0.5) / nonzero(d[1]);
    let high = (0.5 - o[1]) / nonzero(d[1]);
    let near = max(enter, min(low, high));
    let far = min(leave, max(low, high));
    return Chord((is_steep | (discriminant > vec4f())) & (near < far), near, far, near > enter, far < leave);
}

fn chord_of(body: Body, own_beam: OwnBeam, four: Four) -> Chord {
    let rays = rays_of(own_beam.beam, four);
    let per_length = inverseSqrt(dots(rays.directions, rays.directions));
    let d = scaled(rays.directions, per_length);
    let start = -dots(rays.origins, d);
    let o = rays.origins + scaled(d, start);
    let inside = 1.0 - dots(o, o);
    let half_chord = sqrt(max(inside, vec4f()));
    var chord = Chord(inside > vec4f(), -half_chord, half_chord, vec4<bool>(), vec4<bool>());
    if body.kind == CONE {
        chord = cone_chord(body, o, d);
    }
    chord.near = select(vec4f(-1.0), (start + chord.near) * per_length + own_beam.skipped, chord.is_met);
    chord.far = select(vec4f(-1.0), (start + chord.far) * per_length + own_beam.skipped, chord.is_met);
    return chord;
}

// It is not a unit long.
fn quadric_normal(body: Body, point: vec3f, is_capped: bool) -> vec3f {
    if body.kind == SPHERE {
        return point;
    }
    return select(vec3f(point.x, (length(point.xz) + 1e-10) * -body.slope, point.z), vec3f(0.0, point.y, 0.0), is_capped);
}

// A place on a surface's images, and the gradient of each coordinate across the surface.
struct Mapping {
    uv: vec2f,
    gradients: mat2x3f,
}

// On a globe the gradient of u does not grow at the poles, since the map's own rows are blurred there.
fn quadric_mapping(body: Body, point: vec3f, is_capped: bool, is_globe: bool) -> Mapping {
    let radius = length(point.xz) + 1e-10;
    let u = angle_of(point.x, point.z) / TAU + 0.5;
    let east = vec3f(point.z, 0.0, -point.x) / (radius * TAU * select(radius, 1.0, is_globe));
    if body.kind == SPHERE {
        let south = vec3f(point.x * point.y / radius, -radius, point.z * point.y / radius) / PI;
        return Mapping(vec2f(u, angle_of(radius, point.y) / PI), mat2x3f(east, south));
    }
    if is_capped {
        let per_width = 0.5 / (body.middle + abs(body.slope) / 2.0);
        return Mapping(point.xz * per_width + 0.5, mat2x3f(vec3f(per_width, 0.0, 0.0), vec3f(0.0, 0.0, per_width)));
    }
    return Mapping(vec2f(u, 0.5 - point.y), mat2x3f(east, vec3f(0.0, -1.0, 0.0)));
}

fn shadowed_by_quadric(item: Item, body: Body, own_beam: OwnBeam, four: Four, chord: Chord) -> Four {
    let material = material_of(item);
    if !has(CLEAR) || is(material.traits, IS_OPAQUE) {
        return dimmed(four, is_within(four, chord.near) | is_within(four, chord.far), material, 1.0);
    }
    var next = four;
    for (var end = 0; end < 2; end++) {
        let depths = select(chord.near, chord.far, end == 1);
        let lanes = is_within(next, depths);
        if any(lanes) {
            let depth = total(select(vec4f(), depths, lanes)) / total(vec4f(lanes));
            let point = own_beam.beam.origin + own_beam.beam.direction * (depth - own_beam.skipped);
            let is_capped = any(lanes & select(chord.is_near_capped, chord.is_far_capped, end == 1));
            let cosine = dot(unit(own_beam.beam.direction), unit(quadric_normal(body, point, is_capped)));
            next = dimmed(next, lanes, material, opacity_at(material, quadric_mapping(body, point, is_capped, false).uv, cosine));
        }
    }
    return next;
}

fn past_quadric(own_beam: OwnBeam, query: Query, index: u32, item: Item, body: Body, four: Four) -> Four {
    let chord = chord_of(body, own_beam, four);
    if query.purpose == SHADOWING {
        return shadowed_by_quadric(item, body, own_beam, four, chord);
    }
    // The far side shows from inside, and through the near one.
    let is_front = chord.near > four.start;
    let face = vec4u(select(chord.is_far_capped, chord.is_near_capped, is_front));
    let depths = select(chord.far * back_share(material_of(item), query), chord.near, is_front);
    return taking(four, depths, vec4u(tag_of(index, 0u)) | (face << vec4u(ITEM_BITS)), face);
}

fn meet_quadric(beam: Beam, query: Query, index: u32, item: Item, body: Body, eight: ptr<function, Eight>) {
    let own_beam = into_pose(beam, item.pose);
    steps += 2u;
    (*eight).inner = past_quadric(own_beam, query, index, item, body, (*eight).inner);
    if is_wide(beam) {
        (*eight).outer = past_quadric(own_beam, query, index, item, body, (*eight).outer);
    }
}
