// Glowing gas and dust. The puffs are summed on a picture of their own, which is then exposed.

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) puff: u32,
}

@vertex
fn corners(@builtin(vertex_index) vertex: u32) -> Corner {
    let puff = stored_Puff(own.puffs, vertex / 6u);
    let offset = (square_corner(vertex) * 2.0 - 1.0) * (sqrt(puff.limit / puff.falloff) + 0.5);
    return Corner(clip_of_pixel(puff.centre + vec2f(offset.x + offset.y * puff.shear, offset.y)), vertex / 6u);
}

@fragment
fn gather(corner: Corner) -> @location(0) vec4f {
    let puff = stored_Puff(own.puffs, corner.puff);
    var offset = in_frame(corner.position) - puff.centre;
    offset.x -= offset.y * puff.shear;
    let share = max(decay(dot(offset * offset, puff.falloff)) - decay(puff.limit), 0.0);
    return vec4f(min(puff.light * share, vec3f(41.0)), 0.0);
}

@fragment
fn paint(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let light = 1.0 - decay3(textureLoad(source, vec2u(position.xy), 0).rgb);
    return vec4f(light, largest(light));
}
