// Follows a beam through all the items of a pass.

fn follow(beam: Beam, query: Query, eight: ptr<function, Eight>) {
    var walk = start_walk(own.tree, OwnBeam(beam, 0.0), vec2f());
    while advance(&walk, farthest(eight)) {
        let item = item_at(walk.entry);
        if !is(item.traits, query.wanted) {
            continue;
        }
        let body = body_of(item);
        if has(MESHES) && body.kind == MESH {
            meet_mesh(beam, query, walk.entry, item, body, eight);
        } else if has(QUADRICS) && body.kind <= CONE {
            meet_quadric(beam, query, walk.entry, item, body, eight);
        } else if has(WIRES) && query.purpose != SHADOWING && body.kind == LINES {
            meet_wires(beam, query, walk.entry, item, body, eight);
        } else if has(BLOBS) && body.kind == FIELD {
            meet_field(beam, query, walk.entry, item, body, eight);
        }
    }
}
