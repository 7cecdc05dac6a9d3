// The images of a material, and how they are filtered.

// Where a pixel falls on an image, and how that changes from one column and one row to the next.
struct Lookup {
    uv: vec2f,
    per_column: vec2f,
    per_row: vec2f,
}

fn turned(map: Map, uv: vec2f) -> vec2f {
    return map.turn.xy * uv.x + map.turn.zw * uv.y;
}

fn wrapped(map: Map, uv: vec2f) -> vec2f {
    let within = select(uv, 1.0 - abs(fract(uv * 0.5) * 2.0 - 1.0), map.edges == vec2u(MIRRORS));
    return select(clamp(within, map.inset, 1.0 - map.inset), fract(uv), map.edges == vec2u(REPEATS));
}

// Moves a place to the middle of its texel, except within a pixel of the next, so that the squares have smooth edges.
fn snapped(size: vec2f, lookup: Lookup) -> vec2f {
    let pixel = (abs(lookup.per_column) + abs(lookup.per_row)) * size;
    let edge = floor(lookup.uv * size + 0.5);
    return (edge + saturate((lookup.uv * size - edge) / clamp(pixel, vec2f(1e-6), vec2f(1.0)) + 0.5) - 0.5) / size;
}

// A map's colour or its slopes, averaged over a pixel. One that lies along a slant is filtered as squares in a row.
fn read_map(map: Map, on_surface: Lookup) -> vec4f {
    let lookup = Lookup(turned(map, on_surface.uv) + map.shift, turned(map, on_surface.per_column), turned(map, on_surface.per_row));
    let size = vec2f(map.image.size);
    let across = length(lookup.per_column * size);
    let down = length(lookup.per_row * size);
    let longer = max(across, down);
    let shorter = min(across, down);
    let side = select(lookup.per_row, lookup.per_column, across > down);

    let has_slopes = has(RELIEFS) && map.role == SLOPES_ROLE;
    let uv = select(lookup.uv, snapped(size, lookup), map.is_nearest != 0u && !has_slopes);
    let taps = select(floor(clamp(longer / max(shorter, 1.0), 1.0, MOST_TAPS) + 0.7), 1.0, has_slopes);
    let footprint = max(shorter, longer * select(1.0 / taps, 0.7, has_slopes));
    var sum = vec4f();
    for (var tap = 0.5; ; tap += 1.0) {
        sum += filtered(map.image, wrapped(map, uv + side * (tap / taps - 0.5)), footprint, select(COLORS, SLOPES, has_slopes), false);
        if tap + 1.0 > taps {
            break;
        }
    }
    return sum / taps;
}

// A tint whose alpha is all or nothing, but for a short ramp that keeps the edge of a hole smooth.
fn cut_off(material: Material, tint: vec4f) -> vec4f {
    if !has(CLEAR) || !is(material.traits, HAS_CUTOFF) || tint.a > 0.999 {
        return tint;
    }
    let alpha = saturate((tint.a - material.cutoff) * 8.0 + 0.5);
    return vec4f(tint.rgb * (alpha / (tint.a + 1e-9)), alpha);
}

fn matte_level(texel: vec4f) -> f32 {
    return dot(texel.rgb, vec3f(0.25, 0.625, 0.125));
}

// The share of the light that a surface stops. `cosine` is that of the light's angle to its normal.
fn opacity_at(material: Material, uv: vec2f, cosine: f32) -> f32 {
    if !has(CLEAR) {
        return 1.0;
    }
    var opacity = min(material.color.a, 1.0);
    if has(MAPS) && is(material.traits, IS_HOLED) {
        for (var index = 0u; index < material.map_count; index++) {
            let map = stored_Map(material.maps, index);
            if map.role == COLOR_ROLE || map.role == MATTE_ROLE {
                let place = wrapped(map, turned(map, uv) + map.shift);
                let texel = bilinear(map.image.at + images[map.image.at], map.image.size, place, COLORS);
                opacity *= select(cut_off(material, texel).a, matte_level(texel), map.role == MATTE_ROLE);
            }
        }
    }
    // A solid bends light away from its rim, which is what gives the shadow of a glass its dark outline.
    let slant = 1.0 - abs(cosine);
    let brightness = mean(material.base);
    let through_solid = (1.0 - slant * slant) * 0.93 * sqrt(brightness) * decay(mean(material.absorption) * material.thickness / 2.0);
    let through_sheet = (1.0 - squared(slant * slant) * slant) * 0.96 * brightness;
    let passed = select(through_sheet, through_solid, is(material.traits, HAS_VOLUME));
    return opacity * (1.0 - passed * material.glass * (1.0 - material.metal));
}
