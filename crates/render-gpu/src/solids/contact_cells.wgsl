// The coarse pictures of depths from which contact shade is judged, one for each degree of solidity. A cell has its
// nearness, the share of the sky that it sees, and that share blurred. The shader that uses this declares `cells`.

const NEARNESS = 0u;
const JUDGED = 1u;
const BLURRED_SHARE = 2u;

fn cell_index(degree: u32, cell: vec2i, part: u32) -> u32 {
    return own.contact.at + 3u * ((degree * own.contact.size.y + u32(cell.y)) * own.contact.size.x + u32(cell.x)) + part;
}

fn is_cell(cell: vec2i) -> bool {
    return all(vec2u(cell) < own.contact.size);
}

fn cell_nearness(degree: u32, cell: vec2i) -> f32 {
    if !is_cell(cell) {
        return 0.0;
    }
    return cells[cell_index(degree, cell, NEARNESS)];
}

// How much two nearnesses belong to one surface.
fn kinship(near: f32, other: f32) -> f32 {
    let step = SAME_SURFACE * own.contact.side * own.pixel * select(near, 1.0, own.is_flat != 0u);
    return saturate(1.0 - abs(other - near) / (step + 1e-30));
}

// The share of the sky that is seen from a point of an item. Only the pictures that have its item count.
fn contact_openness(item: Item, pixel: vec2f, near: f32) -> f32 {
    let place = pixel / own.contact.side;
    var hidden = 0.0;
    var below = 0.0;
    for (var degree = 0u; degree < ((item.traits >> DEGREES_SHIFT) & 7u); degree++) {
        var sums = vec2f(0.02);
        for (var corner = 0; corner < 4; corner++) {
            let offset = vec2i(corner & 1, corner >> 1u);
            let cell = vec2i(place) + offset;
            let shares = select(1.0 - fract(place), fract(place), offset != vec2i());
            let weight = kinship(near, cells[cell_index(degree, cell, NEARNESS)]) * shares.x * shares.y;
            sums += vec2f(cells[cell_index(degree, cell, BLURRED_SHARE)], 1.0) * weight;
        }
        hidden += (1.0 - sums.x / sums.y) * (own.contact.degrees[degree] - below);
        below = own.contact.degrees[degree];
    }
    return 1.0 - hidden / max(below, 1e-9);
}
