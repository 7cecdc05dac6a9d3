// One of the six boxes that make a Gaussian blur. Each thread slides the box along a piece of a row or a column.

@group(1) @binding(1) var source: texture_2d<f32>;
@group(1) @binding(2) var original: texture_2d<f32>;
@group(1) @binding(6) var blurred: texture_storage_2d<PICTURE_FORMAT, write>;

fn pixel_of(line: i32, at: i32) -> vec2i {
    let within = clamp(at, 0, i32(own.length) - 1);
    return select(vec2i(within, line), vec2i(line, within), own.is_down != 0u);
}

fn light_at(line: i32, at: i32) -> vec4f {
    return textureLoad(source, pixel_of(line, at), 0);
}

@compute @workgroup_size(64)
fn slide(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x >= own.lines {
        return;
    }
    let line = i32(thread.x);
    let first = i32(thread.y * own.piece);
    let reach = i32(own.reach);
    var sum = vec4f();
    for (var at = first - reach + 1; at < first + reach; at++) {
        sum += light_at(line, at);
    }
    var before = light_at(line, first - reach);
    for (var at = first; at < min(first + i32(own.piece), i32(own.length)); at++) {
        let after = light_at(line, at + reach);
        var light = max((sum + (before + after) * own.end) * own.weight, vec4f());
        if own.sharp != 0.0 {
            light = max(textureLoad(original, pixel_of(line, at), 0) * own.sharp + light * own.blurred, vec4f());
            light.a = min(light.a, 1.0);
        }
        textureStore(blurred, pixel_of(line, at), light);
        before = light_at(line, at - reach + 1);
        sum += after - before;
    }
}
