// Draws the opaque meshes at one sample a pixel, which settles the pixels inside their smooth parts.

@group(1) @binding(4) var<storage> marks: array<u32>;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) triangle: vec2u,
    // The normal that a plain mesh is shaded with, and the depth.
    @location(1) normal_and_depth: vec4f,
}

// A plain mesh is drawn by the numbers of its vertices. Any other needs those of its triangles too, and so by corners.
@vertex
fn corners(@builtin(vertex_index) number: u32, @builtin(instance_index) index: u32) -> Corner {
    let item = item_at(index);
    let body = body_of(item);
    var vertex = number;
    var triangle = vec2u(tag_of(index, 0u), 0u);
    var normal = vec3f();
    if has(FACETS) {
        let face = u32(i32(number) / 3);
        let entry = shapes[body.entries + face];
        // A pose that mirrors a mesh would turn its triangles over.
        let turn = number - 3u * face;
        let corner = select(turn, 2u - turn, is(item.traits, IS_MIRRORED));
        vertex = select(select(entry.z, entry.y, corner == 1u), entry.x, corner == 0u);
        triangle = vec2u(tag_of(index, entry.w), face);
    } else {
        normal = normals_of(item.pose) * stored_floats(body.vertices + 2u * vertex + 1u).xyz;
    }
    let point = moved(item.pose, position_of(item, body, vertex));

    let seen = projected(point);
    // The middle of each pixel stands for the sample that is shaded.
    let place = seen.xy - (own.shaded_offset + vec2f(0.0, strip.top)) * seen.w;
    let depth = select(NEAR, seen.z / (2.0 * own.eye.z), own.is_flat != 0u);
    let clip = vec4f(2.0 * place.x / strip.frame.x - seen.w, seen.w - 2.0 * place.y / strip.rows, depth, seen.w);
    return Corner(select(clip, vec4f(0.0, 0.0, 0.0, 1.0), marks[GIVEN_UP] != 0u), triangle, vec4f(normal, own.eye.z - point.z));
}

@fragment
fn paint(corner: Corner, @builtin(front_facing) is_front: bool) -> @location(0) vec4u {
    var normal = 0u;
    if !has(FACETS) {
        normal = folded(select(-corner.normal_and_depth.xyz, corner.normal_and_depth.xyz, is_front)) | 1u;
    }
    return vec4u(corner.triangle, bitcast<u32>(corner.normal_and_depth.w), normal);
}
