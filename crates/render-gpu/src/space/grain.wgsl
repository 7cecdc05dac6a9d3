// Invented detail, for a globe that is seen more closely than its map can bear.

// Where a point lies on the grain.
struct Patch {
    place: vec2f,
    footprint: f32,
    strength: f32,
}

fn patch_at(grain: Grain, hit: Hit, u: f32, stretch: f32) -> Patch {
    let tangent = max(length(hit.point.xz), 1e-3) / (1.0 + abs(hit.point.y));
    let mercator = rough_log2(tangent) * (0.69314718 * grain.tiles / TAU) * select(1.0, -1.0, hit.point.y < 0.0);
    let strength = saturate(2.2 - hit.footprint * (5.0 * grain.height / PI)) * grain.strength;
    let footprint = hit.footprint * stretch * grain.tiles * f32(grain.tile.size.x) / TAU;
    return Patch(vec2f(u * grain.tiles, mercator), footprint, strength);
}

// The tile's four fields, from about -1 to 1. Very close up, it is laid on a second time.
fn grain_at(grain: Grain, here: Patch) -> vec4f {
    let nearness = saturate(1.2 - here.footprint * 1.2);
    var sum = vec4f();
    for (var octave = 0; octave < select(1, 2, nearness > 0.0); octave++) {
        let scale = select(1.0, FINER, octave == 1);
        let amounts = filtered(grain.tile, fract(here.place * scale), here.footprint * scale, AMOUNTS, false);
        sum += (amounts * 2.0 - 1.0) * select(1.0, nearness * 0.4, octave == 1);
    }
    return sum;
}
