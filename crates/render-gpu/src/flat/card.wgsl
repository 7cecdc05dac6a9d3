// A flat, unlit card: a picture or a plain colour, square or round.

// The share of a pixel, `width` wide and centred at `place`, that lies between -1 and 1.
fn between_edges(place: f32, width: f32) -> f32 {
    let within = saturate((vec2f(1.0, -1.0) - place) / (width + 1e-20) + 0.5);
    return within.x - within.y;
}

fn cover_of(hit: PlaneHit) -> f32 {
    if !hit.is_ahead {
        return 0.0;
    }
    if own.is_round != 0u {
        return between_edges(length(hit.place), radial_width(hit));
    }
    let widths = sqrt(hit.per_column * hit.per_column + hit.per_row * hit.per_row);
    return between_edges(hit.place.x, widths.x) * between_edges(hit.place.y, widths.y);
}

@fragment
fn paint(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let hit = meet_plane(own.rays, ray_through(own.rays, in_frame(position)));
    let cover = cover_of(hit);
    var color = own.color * cover;
    if has(MAPPED) && cover > 0.0 {
        let half_size = vec2f(own.picture.size) / 2.0;
        let footprint = max(length(hit.per_column * half_size), length(hit.per_row * half_size));
        color *= filtered(own.picture, hit.place * 0.5 + 0.5, footprint, COLORS, false);
    }
    if own.rays.has_eye != 0u {
        return color;
    }
    // In a flat layer it blends in sRGB.
    return levels_over(to_levels(color), light_beneath(position));
}
