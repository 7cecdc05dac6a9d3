// Where a beam meets the triangles and the lines of a mesh.

// An affine map from an item's space to a beam's, in which the third part is the depth along it.
struct BeamSpace {
    axes: mat3x3f,
    origin: vec3f,
    width: vec2f,
}

fn beam_space(beam: Beam, pose: mat3x4f) -> BeamSpace {
    // The steps are brought to about one unit, so that the determinant of a narrow beam stays in range.
    let per_step = 1.0 / length(beam.steps[0]);
    let into = inverse(mat3x3f(beam.steps[0] * per_step, beam.steps[1] * per_step, beam.direction));
    let scale = vec3f(per_step, per_step, 1.0);
    let axes = into * axes_of(pose);
    let origin = into * (origin_of(pose) - beam.origin) * scale;
    return BeamSpace(mat3x3f(axes[0] * scale, axes[1] * scale, axes[2] * scale), origin, beam.width);
}

// A point whose first three parts are in proportion to (x, y, 1) for the sample that meets it. The last is its depth.
fn in_beam(space: BeamSpace, point: vec3f) -> vec4f {
    let place = space.axes * point + space.origin;
    return vec4f(place.xy, space.width.x + space.width.y * place.z, place.z);
}

// A triangle as the weights of its corners, which are linear in a sample's place until they are made to sum to 1.
// Triangles that share an edge work out the very same numbers for it, so no ray slips between them.
struct Facet {
    weights: mat3x3f,
    depths: vec3f,
}

fn facet_of(space: BeamSpace, item: Item, body: Body, corners: vec4u) -> Facet {
    let a = in_beam(space, position_of(item, body, corners.x));
    let b = in_beam(space, position_of(item, body, corners.y));
    let c = in_beam(space, position_of(item, body, corners.z));
    return Facet(mat3x3f(cross(b.xyz, c.xyz), cross(c.xyz, a.xyz), cross(a.xyz, b.xyz)), vec3f(a.w, b.w, c.w));
}

// The depth of each sample, or -1 where it misses by more than `slack` or meets a side that has the sign `back`.
fn facet_depths(facet: Facet, four: Four, slack: f32, back: f32) -> vec4f {
    let weights = mat3x4f(four.x, four.y, vec4f(1.0)) * facet.weights;
    let sum = weights[0] + weights[1] + weights[2];
    let per_sum = 1.0 / select(sum, vec4f(1.0), sum == vec4f());
    let shares = scaled(weights, per_sum);
    let is_met = (min(shares[0], min(shares[1], shares[2])) >= vec4f(-slack)) & (sum != vec4f()) & (sum * back <= vec4f());
    let depths = facet.depths.x + shares[1] * (facet.depths.y - facet.depths.x) + shares[2] * (facet.depths.z - facet.depths.x);
    return select(vec4f(-1.0), depths, is_met);
}

// What a flat shape's depths are multiplied by, so that it lies just above the earlier ones in its plane.
fn rank_share(item: Item) -> f32 {
    return 1.0 - f32(item.traits >> RANK_SHIFT) * 2e-6;
}

// The same for the back of a clear solid, so that it lies just beneath a floor that it stands on.
fn back_share(material: Material, query: Query) -> f32 {
    return select(1.0, 1.0 + 1e-4, has(CLEAR) && query.purpose == SEEING && !is(material.traits, IS_OPAQUE));
}

// How much more a flat shape is raised where it slants, since rounding grows with the slope.
fn rank_lift(item: Item, facet: Facet) -> f32 {
    let sums = facet.weights * vec3f(1.0);
    let moments = facet.weights * (facet.depths - facet.depths.x);
    let slopes = abs(moments.xy - sums.xy * (moments.z / sums.z)) / abs(sums.z);
    return select(0.0, (slopes.x + slopes.y) * f32(min(item.traits >> RANK_SHIFT, 8u)) / 32.0, abs(sums.z) > 1e-20);
}

fn facet_opacity(material: Material, body: Body, corners: vec4u, facet: Facet, direction: vec3f) -> f32 {
    if !has(CLEAR) || is(material.traits, IS_OPAQUE) {
        return 1.0;
    }
    let at_middle = vec3f(facet.weights[0].z, facet.weights[1].z, facet.weights[2].z);
    let within = max(at_middle * sign(mean(at_middle)), vec3f(1e-30));
    let shares = within / (3.0 * mean(within));
    let at = body.vertices + 2u * corners.xyz;
    let first = mat3x4f(stored_floats(at.x), stored_floats(at.y), stored_floats(at.z)) * shares;
    let second = mat3x4f(stored_floats(at.x + 1u), stored_floats(at.y + 1u), stored_floats(at.z + 1u)) * shares;
    return opacity_at(material, vec2f(first.w, second.w), dot(unit(direction), unit(second.xyz)));
}

fn meet_mesh(beam: Beam, query: Query, index: u32, item: Item, body: Body, eight: ptr<function, Eight>) {
    let own_beam = into_pose(beam, item.pose);
    let space = beam_space(beam, item.pose);
    let material = material_of(item);
    let turn = sign(dot(cross(unit(beam.steps[0]), unit(beam.steps[1])), beam.direction)) * handedness(item);
    let back = select(0.0, turn, is(item.traits, query.culled));
    let slack = select(0.0, 1e-5, is(material.traits, IS_OPAQUE));
    var walk = start_walk(body.tree, own_beam, vec2f(item.swell, 0.0));
    while advance(&walk, farthest(eight)) {
        let corners = shapes[body.entries + walk.entry];
        let facet = facet_of(space, item, body, corners);
        var inner = facet_depths(facet, (*eight).inner, slack, back);
        var outer = vec4f(-1.0);
        if is_wide(beam) {
            outer = facet_depths(facet, (*eight).outer, slack, back);
        }
        if query.purpose == SHADOWING {
            let inner_lanes = is_within((*eight).inner, inner);
            let outer_lanes = is_within((*eight).outer, outer);
            if any(inner_lanes | outer_lanes) {
                let opacity = facet_opacity(material, body, corners, facet, own_beam.beam.direction);
                *eight = Eight(dimmed((*eight).inner, inner_lanes, material, opacity), dimmed((*eight).outer, outer_lanes, material, opacity));
            }
            continue;
        }
        if has(RANKS) && query.purpose == SEEING && item.traits >> RANK_SHIFT != 0u {
            let lift = rank_lift(item, facet);
            inner = max(inner * rank_share(item) - lift, inner * 0.9);
            outer = max(outer * rank_share(item) - lift, outer * 0.9);
        } else if mean(transpose(facet.weights)[2]) * turn > 0.0 {
            inner *= back_share(material, query);
            outer *= back_share(material, query);
        }
        let tag = vec4u(tag_of(index, corners.w));
        *eight = Eight(taking((*eight).inner, inner, tag, vec4u(walk.entry)), taking((*eight).outer, outer, tag, vec4u(walk.entry)));
    }
}

// A line is a thin rectangle on the screen, a little nearer than the surface that it lies on.
fn wire_depths(ends: mat2x4f, half_width: f32, is_dot: bool, four: Four) -> vec4f {
    let nearest = 1e-4 * max(ends[0].z, ends[1].z);
    if nearest <= 0.0 {
        return vec4f(-1.0);
    }
    let change = ends[1] - ends[0];
    let a = select(ends[0], ends[0] + change * ((nearest - ends[0].z) / change.z), ends[0].z < nearest);
    let b = select(ends[1], ends[1] + change * ((nearest - ends[1].z) / change.z), ends[1].z < nearest);
    let span = b.xy / b.z - a.xy / a.z;
    let has_length = length(span) > 1e-6;
    let way = select(vec2f(1.0, 0.0), span / max(length(span), 1e-6), has_length);
    let after_a = (four.x - a.x / a.z) * way.x + (four.y - a.y / a.z) * way.y;
    let before_b = (b.x / b.z - four.x) * way.x + (b.y / b.z - four.y) * way.y;
    let closer = select(b.xy / b.z, a.xy / a.z, abs(after_a.x) < abs(before_b.x));
    let aside = (four.y - closer.y) * way.x - (four.x - closer.x) * way.y;
    let is_met = (abs(aside) <= vec4f(half_width)) & (min(after_a, before_b) >= vec4f(-half_width * select(0.5, 1.0, is_dot)));
    let to_a = max(before_b, vec4f(1e-9));
    let to_b = max(after_a, vec4f(1e-9));
    let near = (to_a * nearness(a.w) + to_b * nearness(b.w)) / (to_a + to_b);
    let depths = select(1.0 / (near * (1.0 + 3.0 * own.pixel)), 2.0 * own.eye.z - near - 3.0 * own.pixel, own.is_flat != 0u);
    return select(vec4f(-1.0), depths, is_met);
}

// To a ray from another surface, a line is a rod of the width that it has on the screen.
fn rod_depth(beam: Beam, ends: mat2x4f, half_width: f32) -> f32 {
    let along = ends[1] - ends[0];
    let closest = ends[0] + along * saturate(-dot(ends[0].xy, along.xy) / (dot(along.xy, along.xy) + 1e-30));
    let radius = half_width * pixel_width(abs(beam.origin.z + beam.direction.z * closest.w));
    return select(-1.0, closest.w - radius, length(closest.xy) < radius);
}

fn meet_wires(beam: Beam, query: Query, index: u32, item: Item, body: Body, eight: ptr<function, Eight>) {
    let space = beam_space(beam, item.pose);
    let half_width = body.line_width / 2.0;
    // The boxes hold only the lines' middles, so the walk makes room for their width at any depth.
    let into = inverse(axes_of(item.pose));
    let stretch = largest(abs(into[0]) + abs(into[1]) + abs(into[2])) * (half_width + 3.0) * 1.5 * own.pixel;
    let margin = select(abs(vec2f(beam.origin.z, beam.direction.z)), vec2f(1.0, 0.0), own.is_flat != 0u) * stretch;
    var walk = start_walk(body.tree, into_pose(beam, item.pose), margin);
    while advance(&walk, farthest(eight)) {
        let guide = shapes[body.entries + walk.entry];
        let ends = mat2x4f(in_beam(space, position_of(item, body, guide.x)), in_beam(space, position_of(item, body, guide.y)));
        let tag = vec4u(tag_of(index, 0u));
        let face = vec4u(walk.entry);
        if query.purpose == SEEING {
            (*eight).inner = taking((*eight).inner, wire_depths(ends, half_width, guide.x == guide.y, (*eight).inner), tag, face);
            (*eight).outer = taking((*eight).outer, wire_depths(ends, half_width, guide.x == guide.y, (*eight).outer), tag, face);
        } else {
            (*eight).inner = taking((*eight).inner, vec4f(rod_depth(beam, ends, half_width)), tag, face);
        }
    }
}
