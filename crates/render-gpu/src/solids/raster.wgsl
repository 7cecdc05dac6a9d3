// Draws the opaque meshes at one sample a pixel, which settles the pixels inside their smooth parts.

@group(1) @binding(4) var<storage> marks: array<u32>;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) triangle: vec2u,
    @location(1) point: vec3f,
    @location(2) normal: vec3f,
}

@vertex
fn corners(@builtin(vertex_index) vertex: u32, @builtin(instance_index) index: u32) -> Corner {
    let item = item_at(index);
    let body = body_of(item);
    let face = u32(i32(vertex) / 3);
    let triangle = shapes[body.entries + face];
    // A pose that mirrors a mesh would turn its triangles over.
    let turn = vertex - 3u * face;
    let corner = select(turn, 2u - turn, is(item.traits, IS_MIRRORED));
    let own_vertex = select(select(triangle.z, triangle.y, corner == 1u), triangle.x, corner == 0u);
    let point = moved(item.pose, position_of(item, body, own_vertex));
    var normal = vec3f();
    if !has(FACETS) {
        normal = normals_of(item.pose) * stored_floats(body.vertices + 2u * own_vertex + 1u).xyz;
    }

    let seen = projected(point);
    // The middle of each pixel stands for the sample that is shaded.
    let place = seen.xy - (own.shaded_offset + vec2f(0.0, strip.top)) * seen.w;
    let depth = select(NEAR, seen.z / (2.0 * own.eye.z), own.is_flat != 0u);
    let clip = vec4f(2.0 * place.x / strip.frame.x - seen.w, seen.w - 2.0 * place.y / strip.rows, depth, seen.w);
    return Corner(select(clip, vec4f(0.0, 0.0, 0.0, 1.0), marks[GIVEN_UP] != 0u), vec2u(tag_of(index, triangle.w), face), point, normal);
}

@fragment
fn paint(corner: Corner) -> @location(0) vec4u {
    let face = cross(unit(dpdy(corner.point)), unit(dpdx(corner.point)));
    var normal = 0u;
    if !has(FACETS) {
        let own_normal = select(face, corner.normal, dot(corner.normal, corner.normal) > 1e-30);
        normal = folded(select(own_normal, -own_normal, dot(own_normal, face) < 0.0));
    }
    return vec4u(corner.triangle, bitcast<u32>(own.eye.z - corner.point.z), normal);
}
