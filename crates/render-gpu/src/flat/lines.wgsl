// Thin lines. Each pixel first keeps the greatest cover and nearness of any segment, so that joints are painted once.

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) start: vec3f,
    @location(1) @interpolate(flat) along: vec3f,
}

// A point is a place in pixels and a nearness, which is 0 where a line is broken.
fn point_at(index: u32) -> vec3f {
    let at = own.points + 3u * index;
    return bitcast<vec3f>(vec3u(images[at], images[at + 1u], images[at + 2u]));
}

@vertex
fn corners(@builtin(vertex_index) vertex: u32) -> Corner {
    let start = point_at(vertex / 6u);
    let end = point_at(vertex / 6u + 1u);
    if min(start.z, end.z) <= 0.0 {
        return Corner(vec4f(0.0, 0.0, 0.0, 1.0), vec3f(), vec3f());
    }
    let along = end - start;
    let way = select(vec2f(1.0, 0.0), along.xy / max(length(along.xy), 1e-6), length(along.xy) > 1e-6);
    let corner = square_corner(vertex);
    let outward = (corner * 2.0 - 1.0) * own.reach;
    let pixel = start.xy + along.xy * corner.x + way * outward.x + vec2f(-way.y, way.x) * outward.y;
    return Corner(clip_of_pixel(pixel), start, along);
}

@fragment
fn gather(corner: Corner) -> @location(0) vec4f {
    let offset = in_frame(corner.position) - corner.start.xy;
    let along = corner.along;
    let share = saturate(dot(offset, along.xy) / (dot(along.xy, along.xy) + 1e-12));
    let cover = saturate(own.reach - length(offset - along.xy * share));
    // The fourth root brings the depths of a whole orbit within the range of 16 bits.
    let nearness = sqrt(sqrt(max(corner.start.z + along.z * share, 0.0)));
    return vec4f(cover, select(0.0, nearness, cover > 0.0), 0.0, 0.0);
}

@fragment
fn paint(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let gathered = textureLoad(source, vec2u(position.xy), 0);
    let depth = own.nearest_depth / max(squared(gathered.y * gathered.y), 1e-18);
    return placed(position, own.color * gathered.x, depth, own.pixel);
}
