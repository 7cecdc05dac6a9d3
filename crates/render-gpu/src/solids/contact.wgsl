// Contact shade for a frame of one sample, in three steps over its cells.

@group(1) @binding(5) var<storage, read_write> cells: array<f32>;

// A cell is measured at its top left corner.
@compute @workgroup_size(8, 8)
fn measure(@builtin(global_invocation_id) thread: vec3u) {
    let cell = vec2i(thread.xy);
    if !is_cell(cell) || is_stopped() {
        return;
    }
    let sight = sight_through(vec2f(cell) * own.contact.side);
    var eight = one_sample(FAR);
    follow(single_ray(sight.origin, sight.direction), Query(BOUNCING, IN_CONTACT << thread.z, HIDES_BACKS_FROM_EYE), &eight);
    cells[cell_index(thread.z, cell, NEARNESS)] = select(0.0, nearness(eight.inner.end.x), eight.inner.tag.x != 0u);
    report_steps(thread.xy);
}

fn point_at(cell: vec2i, near: f32) -> vec3f {
    let sight = sight_through(vec2f(cell) * own.contact.side);
    return sight.origin + sight.direction * nearness(max(near, 1e-6));
}

// The offset to the next cell along an axis. At an edge, the slope is that of the side which goes on straight.
fn tangent(degree: u32, cell: vec2i, step: vec2i, near: f32) -> vec3f {
    let back = cell_nearness(degree, cell - step);
    let ahead = cell_nearness(degree, cell + step);
    let before = near - back;
    let after = ahead - near;
    let bend_before = abs(back - cell_nearness(degree, cell - 2 * step) - before) + abs(before) * 0.1;
    let bend_after = abs(cell_nearness(degree, cell + 2 * step) - ahead - after) + abs(after) * 0.1;
    return point_at(cell + step, near + select(after, before, bend_before < bend_after)) - point_at(cell, near);
}

@compute @workgroup_size(8, 8)
fn judge(@builtin(global_invocation_id) thread: vec3u) {
    let cell = vec2i(thread.xy);
    if !is_cell(cell) {
        return;
    }
    let near = cell_nearness(thread.z, cell);
    var hidden = 0.0;
    if near > 0.0 {
        let point = point_at(cell, near);
        let across = unit(tangent(thread.z, cell, vec2i(1, 0), near));
        var normal = unit(cross(across, unit(tangent(thread.z, cell, vec2i(0, 1), near))));
        normal = select(normal, -normal, dot(normal, sight_through(vec2f(cell) * own.contact.side).direction) > 0.0);
        let reach = pixel_width(nearness(near)) * 1.5 * REACH * strip.frame.y;
        for (var tap = 0u; tap < TAPS; tap++) {
            let at = own.contact.taps + 2u * (thread.y % PATTERNS * TAPS + tap);
            let other_cell = cell + bitcast<vec2i>(vec2u(images[at], images[at + 1u]));
            let other = cell_nearness(thread.z, other_cell);
            if other > 0.0 {
                let offset = (point_at(other_cell, other) - point) / reach;
                let apart = min(dot(offset, offset), 1e9);
                let above = max(squared(clamp(dot(offset, normal), 0.0, 1e4)) - apart * LEAST_RISE, 0.0);
                hidden += above / (apart * (1.0 + apart * apart) + 1e-30);
            }
        }
    }
    cells[cell_index(thread.z, cell, JUDGED)] = 1.0 / (1.0 + hidden * 2.0 * STRENGTH / f32(TAPS));
}

// Each row compares itself with other neighbours than the next row does, and this joins four rows.
@compute @workgroup_size(8, 8)
fn blur(@builtin(global_invocation_id) thread: vec3u) {
    let cell = vec2i(thread.xy);
    if !is_cell(cell) {
        return;
    }
    let near = cell_nearness(thread.z, cell);
    var sums = vec2f(1e-6);
    for (var tap = 0; tap < 15 && near > 0.0; tap++) {
        let other = vec2i(cell.x + tap % 3 - 1, clamp(cell.y + tap / 3 - 2, 0, i32(own.contact.size.y) - 1));
        if is_cell(other) {
            let weight = kinship(near, cell_nearness(thread.z, other)) * select(1.0, 0.5, tap < 3 || tap >= 12);
            sums += vec2f(cells[cell_index(thread.z, other, JUDGED)], 1.0) * weight;
        }
    }
    cells[cell_index(thread.z, cell, BLURRED_SHARE)] = sums.x / sums.y;
}
