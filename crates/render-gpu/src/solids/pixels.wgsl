// Paints the solids of a pixel: finds the nearest surface at each sample, shades each surface once, and peels the
// samples for what lies behind any that can be seen through.

@group(1) @binding(3) var centres: texture_2d<u32>;
@group(1) @binding(4) var<storage> marks: array<u32>;
@group(1) @binding(5) var<storage> cells: array<f32>;

// The marked blocks are drawn apart, each as one triangle that holds its four pixels and no other.
@vertex
fn corners(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    if !has(AT_EDGES) {
        return slab_corner(vertex);
    }
    let block = marks[list_start() + vertex / 3u];
    let corner = select(vec2f(f32(vertex % 3u) * 2.9 - 0.45, 0.25), vec2f(1.0, 2.45), vertex % 3u == 2u);
    return clip_of_pixel(vec2f(f32(block & 0xffffu), f32(block >> 16u)) * 2.0 + corner + vec2f(0.0, strip.top));
}

// What the see-through layers so far have left to show at four samples.
struct Layers {
    filters: mat3x4f,
    // The fade of the last solid that is seen through only because it fades.
    fading: vec4f,
}

// All that a pixel has gathered.
struct Gathered {
    inner: Layers,
    outer: Layers,
    color: vec4f,
    // The same as it shows through the passes that are nearer, and its least depth.
    veiled: vec4f,
    depth: f32,
}

fn clear_shares(layers: Layers) -> vec4f {
    return layers.filters * vec3f(1.0 / 3.0);
}

// Puts a fragment behind the layers at some of four samples. Returns what it adds to their sum.
fn add_layer(layers: ptr<function, Layers>, mask: u32, material: Material, shaded: Shaded) -> vec4f {
    var lanes = lanes_of(mask);
    if !has(CLEAR) {
        return shaded.color * total(vec4f(lanes));
    }
    if material.faded > 0.0 {
        let is_hidden = (*layers).fading == vec4f(material.fade_group);
        (*layers).fading = select((*layers).fading, vec4f(material.fade_group), lanes & vec4(is(material.traits, FADES_AS_ONE)));
        lanes &= !is_hidden;
    }
    let shown = vec4f(lanes) * (*layers).filters;
    let before = (*layers).filters;
    (*layers).filters = mat3x4f(
        select(before[0], before[0] * shaded.through.r, lanes),
        select(before[1], before[1] * shaded.through.g, lanes),
        select(before[2], before[2] * shaded.through.b, lanes),
    );
    return vec4f(shaded.color.rgb * shown, mean(shown * (1.0 - shaded.through)));
}

fn add_fragment(gathered_so_far: ptr<function, Gathered>, position: vec4f, fragment: Fragment, depth: f32, shaded: Shaded) {
    let material = material_of(item_at(item_of(fragment.tag)));
    var inner = (*gathered_so_far).inner;
    var outer = (*gathered_so_far).outer;
    let color = (add_layer(&inner, fragment.mask, material, shaded) + add_layer(&outer, fragment.mask >> 4u, material, shaded)) / 8.0;
    (*gathered_so_far).inner = inner;
    (*gathered_so_far).outer = outer;
    (*gathered_so_far).color += color;
    if has(VEILED) {
        (*gathered_so_far).veiled += through_veils(position, color, depth * own.unit, own.pixel);
        (*gathered_so_far).depth = min((*gathered_so_far).depth, fragment.depth);
    }
}

// The samples that show the same surface as a fragment, and not another fold of it.
fn alike(four: Four, fragment: Fragment) -> vec4<bool> {
    let is_close = abs(four.end - fragment.depth) < vec4f(FOLD * pixel_width(fragment.depth));
    return (four.tag == vec4u(fragment.tag)) & ((four.face == vec4u(fragment.face)) | is_close);
}

fn four_holding(eight: Eight, sample: u32) -> Four {
    if sample >= 4u {
        return eight.outer;
    }
    return eight.inner;
}

// The fragment of the first of some samples, counting from the one that is shaded.
fn first_fragment(eight: Eight, left: u32) -> Fragment {
    let sample = (firstTrailingBit((left | (left << 8u)) >> own.shaded_sample) + own.shaded_sample) % 8u;
    let four = four_holding(eight, sample);
    let lane = sample % 4u;
    var fragment = Fragment(four.tag[lane], four.face[lane], four.end[lane], vec2f(four.x[lane], four.y[lane]), 0u, 0u);
    fragment.mask = left & (mask_of(alike(eight.inner, fragment)) | (mask_of(alike(eight.outer, fragment)) << 4u) | (1u << sample));
    return fragment;
}

// The depths of the rasteriser's triangle at each sample.
fn settled_depths(beam: Beam, centre: vec4u, eight: Eight) -> mat2x4f {
    let item = item_at(item_of(centre.x));
    let body = body_of(item);
    let facet = facet_of(beam_space(beam, item.pose), item, body, shapes[body.entries + centre.y]);
    let depth = bitcast<f32>(centre.z);
    let inner = facet_depths(facet, eight.inner, FAR, 0.0);
    let outer = facet_depths(facet, eight.outer, FAR, 0.0);
    // A triangle that is edge on has no plane to speak of.
    let is_sound = all(abs(inner - depth) < vec4f(0.25 * depth)) && all(abs(outer - depth) < vec4f(0.25 * depth));
    return mat2x4f(select(vec4f(depth), inner, is_sound), select(vec4f(depth), outer, is_sound));
}

// The samples that are left open go on from just beyond what they have met.
fn peeled(four: Four, layers: Layers, ended: u32) -> Four {
    let is_open = (four.tag != vec4u()) & (clear_shares(layers) > vec4f(0.002)) & !lanes_of(ended);
    var next = four_at(four.x, four.y, mask_of(is_open), FAR);
    next.start = select(vec4f(), four.end * (1.0 + 4e-7), is_open);
    return next;
}

// Gives each sample of a plain mesh what the rasteriser found at the nearest corner that no contour parts it from, with
// the normal in place of the face. Returns whether all have such a corner.
fn borrow(pixel: vec2i, is_settled: bool, eight: ptr<function, Eight>) -> bool {
    var found = *eight;
    var has_all = true;
    for (var sample = 0u; ; sample++) {
        let lanes = lanes_of(1u << (sample % 4u));
        let places = from_corner(four_holding(found, sample));
        let place = vec2f(total(select(vec4f(), places[0], lanes)), total(select(vec4f(), places[1], lanes)));
        let square = pixel + vec2i(floor(place));
        let parted = select((vec4u(marks[square_index(square)]) >> (vec4u(0u, 8u, 16u, 24u) + sample)) & vec4u(1u), vec4u(), sample == own.shaded_sample);
        let x = vec4f(0.0, 1.0, 0.0, 1.0) + floor(place.x);
        let y = vec4f(0.0, 0.0, 1.0, 1.0) + floor(place.y);
        let is_outside = (abs(x + f32(pixel.x) + 0.5 - strip.frame.x / 2.0) > vec4f(strip.frame.x / 2.0)) | (abs(y + f32(pixel.y) + 0.5 - strip.rows / 2.0) > vec4f(strip.rows / 2.0));
        let is_barred = (parted != vec4u()) | is_outside;
        // The pixel's own corner comes before all others.
        let nearest = first_least(select(x * x + y * y, vec4f(FAR), is_barred));
        has_all &= is_settled | !all(is_barred);
        let centre = textureLoad(centres, pixel + select(vec2i(vec2f(dot(nearest, x), dot(nearest, y))), vec2i(), is_settled), 0);
        let depth = select(-1.0, bitcast<f32>(centre.z), centre.x != 0u);
        found.inner = taking(found.inner, select(vec4f(-1.0), vec4f(depth), lanes_of(1u << sample)), vec4u(centre.x), vec4u(centre.w));
        found.outer = taking(found.outer, select(vec4f(-1.0), vec4f(depth), lanes_of((1u << sample) >> 4u)), vec4u(centre.x), vec4u(centre.w));
        if is_last(sample, 8u, true) {
            break;
        }
    }
    if has_all {
        *eight = found;
    }
    return has_all;
}

// `centre` is what the rasteriser found, if that holds for the whole pixel. Surfaces may cross in the pixel if `crosses`.
fn gather_layers(position: vec4f, centre: vec4u, is_settled: bool, crosses: bool, so_far: ptr<function, Gathered>) {
    let pixel = in_frame(position);
    let beam = beam_through(pixel);
    var eight = eight_samples(255u, FAR);
    var settled = mat2x4f(vec4f(-1.0), vec4f(-1.0));
    var is_borrowed = false;
    if has(RASTERISED) && has(FACETS) && centre.x != 0u {
        settled = settled_depths(beam, centre, eight);
    } else if !has(FACETS) && !crosses {
        is_borrowed = borrow(vec2i(position.xy), is_settled, &eight);
    }
    let wanted = select(IS_IN_VIEW, IS_FOLLOWED, is_settled | is_borrowed);
    for (var layer = 0u; layer < CLEAR_LAYERS; layer++) {
        eight.inner = taking(eight.inner, settled[0], vec4u(centre.x), vec4u(centre.y));
        eight.outer = taking(eight.outer, settled[1], vec4u(centre.x), vec4u(centre.y));
        follow(beam, Query(SEEING, wanted, HIDES_BACKS_FROM_EYE), &eight);

        var left = mask_of(eight.inner.tag != vec4u()) | (mask_of(eight.outer.tag != vec4u()) << 4u);
        var ended = 0u;
        while left != 0u && !is_spent() {
            var fragment = first_fragment(eight, left);
            fragment.normal = select(0u, fragment.face, is_borrowed);
            let shaded = shade(fragment, pixel);
            let depths = select(vec4f(), eight.inner.end, lanes_of(fragment.mask)) + select(vec4f(), eight.outer.end, lanes_of(fragment.mask >> 4u));
            add_fragment(so_far, position, fragment, total(depths) / f32(countOneBits(fragment.mask)), shaded);
            ended |= select(0u, fragment.mask, shaded.is_last);
            left &= ~fragment.mask;
        }
        if !has(CLEAR) {
            break;
        }
        eight = Eight(peeled(eight.inner, (*so_far).inner, ended), peeled(eight.outer, (*so_far).outer, ended >> 4u));
        if farthest(&eight) < 0.0 || is_spent() {
            break;
        }
    }
}

// Glass colours what lies behind it. Where nothing does yet, it shows its own colour, as it would against a pale wall.
fn over_beneath(position: vec4f, color: vec4f, so_far: Gathered) -> vec4f {
    let behind = light_beneath(position);
    let through = vec4f(0.125) * (so_far.inner.filters + so_far.outer.filters);
    let painted = over(color, behind);
    if all(through == vec3f(through.x)) {
        return painted;
    }
    let light = max(painted.rgb + (through - mean(through)) * (behind.rgb + (1.0 - behind.a) * 0.5), vec3f());
    return vec4f(light, max(max(painted.a, saturate(largest(light))), behind.a));
}

@fragment
fn paint(@builtin(position) position: vec4f) -> @location(0) vec4f {
    var centre = vec4u();
    var marked = 0.0;
    if has(RASTERISED) {
        centre = textureLoad(centres, vec2u(position.xy), 0);
        marked = bitcast<f32>(marks[mark_index(vec2u(position.xy) / 2u)]);
    }
    // An edge that lies well behind the surface of the whole block is hidden by it.
    let near = select(0.0, nearness(bitcast<f32>(centre.z)), centre.x != 0u);
    let spread = 4.0 * (abs(dpdx(near)) + abs(dpdy(near))) + FOLD * own.pixel * select(near, 1.0, own.is_flat != 0u);
    let is_settled = !has(AT_EDGES) || marked < near - spread;
    let has_rays = has(FOLLOWED) || has(SHADOWS) || has(TRACING);

    let open = Layers(in_all_lanes(vec3f(1.0)), vec4f());
    var so_far = Gathered(open, open, vec4f(), vec4f(), FAR);
    let is_wanted = (has(AT_EDGES) | (marked == 0.0)) & (has(FOLLOWED) | (centre.x != 0u));
    if is_wanted && !(has_rays && is_stopped()) {
        if has(FOLLOWED) {
            gather_layers(position, select(vec4u(), centre, is_settled), is_settled, marked == FAR, &so_far);
        } else {
            let fragment = Fragment(centre.x, centre.y, bitcast<f32>(centre.z), own.shaded_offset, 255u, centre.w);
            add_fragment(&so_far, position, fragment, fragment.depth, shade(fragment, in_frame(position)));
        }
    }
    if has_rays {
        report_steps(vec2u(position.xy));
    }

    var color = so_far.color;
    if has(VEILED) {
        add_veil(position, color, so_far.depth * own.unit, own.pixel);
        color = so_far.veiled;
    }
    if has(GLASS) {
        return over_beneath(position, color, so_far);
    }
    return color;
}
