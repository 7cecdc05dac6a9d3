// Marks the blocks in which one sample cannot settle a mesh: along its contours, and where two surfaces meet.

@group(1) @binding(3) var centres: texture_2d<u32>;
@group(1) @binding(4) var<storage, read_write> marks: array<atomic<u32>>;

// The rasteriser fills about this many pixels in the time of one step.
const PIXELS_IN_STEP = 8.0;

fn mark(block: vec2u, near: f32) {
    if atomicMax(&marks[mark_index(block)], bitcast<u32>(max(near, 1e-20))) == 0u {
        let place = atomicAdd(&marks[0], 3u) / 3u;
        atomicStore(&marks[list_start() + place], block.x | (block.y << 16u));
    }
}

// How far inside the strip's four sides a point is, each times its depth.
fn within_strip(point: vec4f) -> vec4f {
    return vec4f(point.xy - vec2f(0.0, strip.top) * point.w, vec2f(strip.frame.x, strip.top + strip.rows) * point.w - point.xy);
}

fn most_of(parts: vec4f) -> f32 {
    return max(max(parts.x, parts.y), max(parts.z, parts.w));
}

// Notes what an edge parts in the nine squares that overlap a block.
fn part_squares(block: vec2u, ends: mat2x2f) {
    for (var index = 0u; ; index++) {
        let square = vec2i(2u * block + vec2u(index % 3u, index / 3u)) - 1;
        let word = parted_by(ends[0] - vec2f(square), ends[1] - vec2f(square));
        if (word != 0u) & all(vec2f(square) < vec2f(strip.frame.x, strip.rows)) {
            atomicOr(&marks[square_index(square)], word);
        }
        if is_last(index, 9u, true) {
            break;
        }
    }
    steps += 9u;
}

fn mark_edge(first: vec4f, second: vec4f) {
    let a = within_strip(first);
    let b = within_strip(second);
    let crossings = a / select(a - b, vec4f(1.0), a == b);
    let enter = most_of(select(vec4f(), crossings, a < vec4f()));
    let leave = -most_of(-select(vec4f(1.0), crossings, b < vec4f()));
    if any(max(a, b) < vec4f()) || enter > leave {
        return;
    }
    let ends = mat2x4f(mix(first, second, enter), mix(first, second, leave));
    let to_blocks = vec3f(0.5, 0.5, 1.0);
    var start = (ends[0].xyz / max(ends[0].w, NEAR) - vec3f(0.0, strip.top, 0.0)) * to_blocks;
    var end = (ends[1].xyz / max(ends[1].w, NEAR) - vec3f(0.0, strip.top, 0.0)) * to_blocks;
    let in_lattice = mat2x2f(start.xy * 2.0 - 0.5 - own.shaded_offset, end.xy * 2.0 - 0.5 - own.shaded_offset);
    var last = vec2f(f32(blocks_across()), ceil(strip.rows / 2.0)) - 1.0;

    // It goes a block at a time along its longer side.
    let is_steep = abs(end.y - start.y) > abs(end.x - start.x);
    start = select(start, start.yxz, is_steep);
    end = select(end, end.yxz, is_steep);
    last = select(last, last.yx, is_steep);
    let left = select(start, end, end.x < start.x);
    let span = select(end, start, end.x < start.x) - left;
    for (var along = clamp(floor(left.x), 0.0, last.x); along <= min(left.x + span.x, last.x); along += 1.0) {
        let shares = saturate((vec2f(along, along + 1.0) - left.x) / max(span.x, 1e-6));
        let aside = left.y + span.y * shares;
        let near = left.z + max(span.z * shares.x, span.z * shares.y);
        for (var row = max(floor(min(aside.x, aside.y)), 0.0); row <= min(max(aside.x, aside.y), last.y); row += 1.0) {
            let block = vec2u(select(vec2f(along, row), vec2f(row, along), is_steep));
            mark(block, near);
            if !has(FACETS) {
                part_squares(block, in_lattice);
            }
            steps++;
        }
    }
}

// The item that holds a triangle, by its place among those of all that are rasterised.
fn item_holding(triangle: u32) -> vec2u {
    if !has(SEVERAL_ITEMS) {
        return vec2u(0u, triangle);
    }
    var low = 0u;
    var high = own.rasterised_items;
    while high - low > 1u {
        let middle = (low + high) / 2u;
        let is_before = images[own.first_triangles + middle] <= triangle;
        low = select(low, middle, is_before);
        high = select(middle, high, is_before);
    }
    return vec2u(low, triangle - images[own.first_triangles + low]);
}

// Above 0 if the eye sees the front of a triangle in the view's space.
fn facing(a: vec3f, b: vec3f, c: vec3f) -> f32 {
    let toward = select(own.eye - a, vec3f(0.0, 0.0, 1.0), own.is_flat != 0u);
    return dot(cross(b - a, c - a), toward);
}

// About how many pixels the rasteriser will fill for a triangle.
fn filled(a: vec4f, b: vec4f, c: vec4f) -> f32 {
    let whole = strip.frame.x * strip.rows;
    if min(a.w, min(b.w, c.w)) <= NEAR {
        return whole;
    }
    let to_b = b.xy / b.w - a.xy / a.w;
    let to_c = c.xy / c.w - a.xy / a.w;
    return min(abs(to_b.x * to_c.y - to_b.y * to_c.x) / 2.0 + length(to_b) + length(to_c), whole);
}

// A triangle of those that are rasterised, with its corners in the view's space.
struct Posed {
    item: Item,
    body: Body,
    face: u32,
    corners: vec4u,
    points: mat3x3f,
}

fn posed(number: u32) -> Posed {
    let holder = item_holding(number);
    let item = item_at(holder.x);
    let body = body_of(item);
    let corners = shapes[body.entries + holder.y];
    let a = moved(item.pose, position_of(item, body, corners.x));
    let b = moved(item.pose, position_of(item, body, corners.y));
    let c = moved(item.pose, position_of(item, body, corners.z));
    return Posed(item, body, holder.y, corners, mat3x3f(a, b, c));
}

// A bit for each edge that is a contour, as it is unless the triangle beyond it is seen from the same side.
fn contours_of(triangle: Posed) -> u32 {
    let item = triangle.item;
    let body = triangle.body;
    let a = triangle.points[0];
    let b = triangle.points[1];
    let c = triangle.points[2];
    let is_front = facing(a, b, c) > 0.0;
    let seen = mat3x4f(projected(a), projected(b), projected(c));
    let is_outside = any(max(within_strip(seen[0]), max(within_strip(seen[1]), within_strip(seen[2]))) < vec4f());
    if is_outside | ((is_front == is(item.traits, IS_MIRRORED)) & is(item.traits, HIDES_BACKS_FROM_EYE)) {
        return 0u;
    }
    let beyond = shapes[body.opposites + triangle.face].xyz;
    let known = select(beyond, triangle.corners.xyz, beyond == vec3u(RIM));
    let facings = vec3f(
        facing(b, a, moved(item.pose, position_of(item, body, known.x))),
        facing(c, b, moved(item.pose, position_of(item, body, known.y))),
        facing(a, c, moved(item.pose, position_of(item, body, known.z))),
    );
    steps += u32(filled(seen[0], seen[1], seen[2]) / PIXELS_IN_STEP);
    return dot(vec3u((beyond == vec3u(RIM)) | ((facings > vec3f()) != vec3(is_front))), vec3u(1u, 2u, 4u));
}

// A thread first sifts several triangles, since few have a contour.
@compute @workgroup_size(64)
fn contours(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let first = thread.y * groups.x * 64u + thread.x;
    let threads = groups.x * groups.y * 64u;
    if first == 0u {
        atomicStore(&marks[1], 1u);
    }
    if first >= own.rasterised_triangles {
        return;
    }
    var edges = 0u;
    for (var turn = 0u; ; turn++) {
        edges |= contours_of(posed(first + turn * threads)) << (3u * turn);
        if first + (turn + 1u) * threads >= own.rasterised_triangles {
            break;
        }
    }
    while edges != 0u && !is_stopped() {
        let edge = firstTrailingBit(edges);
        var points = posed(first + (edge / 3u) * threads).points;
        mark_edge(projected(points[edge % 3u]), projected(points[(edge + 1u) % 3u]));
        edges &= edges - 1u;
    }
    if steps > 64u {
        spend(steps);
        if is_stopped() {
            atomicStore(&marks[GIVEN_UP], 1u);
        }
    }
}

// Where two surfaces cross, no contour runs.
@compute @workgroup_size(8, 8)
fn crossings(@builtin(global_invocation_id) thread: vec3u) {
    let corner = vec2i(thread.xy * 2u);
    let last = vec2i(i32(strip.frame.x), i32(strip.rows)) - 1;
    if any(corner > last) {
        return;
    }
    let tag = textureLoad(centres, corner, 0).x;
    var differs = false;
    // A line through the block parts two of these, which stand around it.
    for (var at = 0; at < 4; at++) {
        let other = textureLoad(centres, clamp(corner + vec2i(at & 1, at >> 1u) * 3 - 1, vec2i(), last), 0).x;
        differs |= other != tag && other != 0u && tag != 0u;
    }
    if differs {
        mark(thread.xy, FAR);
    }
}
