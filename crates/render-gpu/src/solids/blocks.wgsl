// The marks on blocks of 2 × 2 pixels that need all their samples.
//
// The buffer starts with the arguments of the draw that paints them, and a word that is set if the strip is given up.
// Then each block has the greatest nearness of an edge in it, and last comes the list of those that have one.
// Between those lie the words of the squares that plain meshes need.

const GIVEN_UP = 4u;
const MARKS_START = 8u;

fn blocks_across() -> u32 {
    return (u32(strip.frame.x) + 1u) / 2u;
}

fn mark_index(block: vec2u) -> u32 {
    return MARKS_START + block.y * blocks_across() + block.x;
}

fn squares_start() -> u32 {
    return mark_index(vec2u(0u, (u32(strip.rows) + 1u) / 2u));
}

fn list_start() -> u32 {
    return squares_start() + select((u32(strip.frame.x) + 1u) * (u32(strip.rows) + 1u), 0u, has(FACETS));
}
