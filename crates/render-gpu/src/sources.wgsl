// The pictures that a draw may read. `beneath` is a copy of its target as it was before the draw.

@group(1) @binding(0) var beneath: texture_2d<f32>;
@group(1) @binding(1) var source: texture_2d<f32>;
@group(1) @binding(2) var matte: texture_2d<f32>;

fn light_beneath(position: vec4f) -> vec4f {
    return textureLoad(beneath, vec2u(position.xy), 0);
}
