// Blinn's blobs. A beam gathers the atoms that it passes, and each sample then finds where their densities sum to 1.

const MOST_GATHERED = 64u;

// Each is a centre, counted from the beam's origin, and one over the radius squared.
var<private> gathered: array<vec4f, MOST_GATHERED>;
var<private> gathered_count: u32;

// The density at which the Gaussian is e to the power of `-exponent`. Its tail is faded out.
fn density(exponent: vec4f) -> vec4f {
    let x = min(exponent, vec4f(TAIL.y));
    let root = (1.0 - x * 0.25047094) + (x * x) * (0.03117486 - x * 0.00213403);
    let kept = min((TAIL.y - x) / (TAIL.y - TAIL.x), vec4f(1.0));
    let half_way = root * root * kept * (2.0 - kept);
    return half_way * half_way;
}

// A blob along four rays: it is `squared` radii squared away at the depth `middle`.
struct Passage {
    squared: vec4f,
    middle: vec4f,
    // How much that grows with the square of the depth from there.
    growth: vec4f,
}

fn passage(rays: FourRays, blob: vec4f) -> Passage {
    let stretch = dots(rays.directions, rays.directions);
    let offset = in_all_lanes(blob.xyz) - rays.origins;
    let middle = dots(offset, rays.directions) / stretch;
    let miss = offset - scaled(rays.directions, middle);
    return Passage(dots(miss, miss) * blob.w, middle, stretch * blob.w);
}

// The square of a blob's least distance from the beam's middle up to a depth, in its radii.
fn remoteness(direction: vec3f, far: f32, blob: vec4f) -> f32 {
    let miss = blob.xyz - direction * clamp(dot(blob.xyz, direction) / dot(direction, direction), 0.0, far);
    return dot(miss, miss) * blob.w;
}

// When the list is full, the blob takes the place of the one that matters least.
fn gather(direction: vec3f, far: f32, blob: vec4f) {
    var place = gathered_count;
    if place == MOST_GATHERED {
        var most = remoteness(direction, far, blob);
        for (var index = 0u; index < MOST_GATHERED; index++) {
            let other = remoteness(direction, far, gathered[index]);
            place = select(place, index, other > most);
            most = max(most, other);
        }
        steps += MOST_GATHERED / 8u;
    }
    if place < MOST_GATHERED {
        gathered[place] = blob;
        gathered_count = max(gathered_count, place + 1u);
    }
}

// The surface lies before the first of the blobs' own spheres. A shadow ray that passes through one is stopped.
fn bounded(query: Query, rays: FourRays, blob: vec4f, bound: vec4f) -> vec4f {
    let own_passage = passage(rays, blob);
    let inside = 1.0 - own_passage.squared;
    if query.purpose == SHADOWING {
        let stops = (own_passage.squared < vec4f(CORE)) & (own_passage.middle > vec4f()) & (own_passage.middle < bound);
        return select(bound, vec4f(-1.0), stops);
    }
    let depth = own_passage.middle - sqrt(max(inside, vec4f()) / own_passage.growth);
    return select(bound, min(bound, depth), (inside > vec4f()) & (depth > vec4f()));
}

// Where the gathered blobs' surface lies, or else `bound`. Each step goes to where the logarithm of the density would
// reach 0 if it bent as the steepest blob's does.
fn marched(rays: FourRays, field: Field, first_bound: vec4f) -> vec4f {
    var bound = first_bound;
    var tails = vec4f();
    var steepest = vec4f(1e-20);
    var by_cores = vec4f(FAR);
    var by_tails = vec4f(FAR);
    for (var index = 0u; index < gathered_count; index++) {
        let blob = passage(rays, gathered[index]);
        let least = (blob.squared - 1.0) * field.sharpness;
        let counts = (least < vec4f(TAIL.y)) & (blob.middle - field.reach * inverseSqrt(blob.growth) < bound);
        tails += vec4f(counts);
        steepest = select(steepest, max(steepest, blob.growth), counts);
        let entry = blob.middle - sqrt(max(ENTRY - least, vec4f()) / (blob.growth * field.sharpness));
        by_cores = select(by_cores, min(by_cores, entry), (least < vec4f(TAIL.x)) & (blob.middle > vec4f()));
        by_tails = select(by_tails, min(by_tails, entry), (least < vec4f(TAIL.y)) & (blob.middle > vec4f()));
    }
    let has_many = tails > vec4f(FEW_TAILS);
    let faintest = select(vec4f(TAIL.x), vec4f(TAIL.y), has_many);
    var depth = select(by_cores, by_tails, has_many);
    var going = (depth < bound) & (tails > vec4f());
    let longest = 0.7 * inverseSqrt(steepest);
    let pixel = own.pixel * select(min(depth, vec4f(1e10)), vec4f(1.0), own.is_flat != 0u);
    let tolerance = clamp(pixel * field.sharpness * sqrt(steepest), vec4f(0.06), vec4f(0.3));
    depth = select(vec4f(), min(max(depth, longest * 0.3), bound), going);

    var found = bound;
    var was_inside = vec4<bool>();
    for (var turn = 0u; turn < MOST_STEPS && any(going); turn++) {
        var sum = vec4f();
        var slope = vec4f();
        var next = vec4f(FAR);
        for (var index = 0u; index < gathered_count; index++) {
            let blob = passage(rays, gathered[index]);
            let least = (blob.squared - 1.0) * field.sharpness;
            let steepness = blob.growth * field.sharpness;
            let before = blob.middle - depth;
            let added = density(least + before * before * steepness);
            sum += added;
            slope += added * before * steepness;
            let entry = blob.middle - sqrt(max(ENTRY - least, vec4f()) / steepness);
            next = select(next, min(next, entry), (least < faintest) & (before > vec4f()));
        }
        steps += gathered_count;

        let logarithm = log(sum + 1e-9);
        let shortfall = -logarithm * sum;
        let discriminant = slope * slope - steepest * field.sharpness * sum * shortfall;
        let is_rising = slope > vec4f();
        let is_inside = sum > vec4f(1.0);
        let crosses = (discriminant > vec4f()) & is_rising;
        let towards = shortfall / max(slope + select(slope, sqrt(max(discriminant, vec4f())), crosses), vec4f(1e-20));
        let step = clamp(select(select(longest, -longest, is_inside), towards, is_rising), longest * -0.5, longest);
        // A ray that all but grazes the surface must come much nearer before it is sure to cross.
        let needed = select(vec4f(0.02), tolerance, discriminant * 3.0 > slope * slope);
        let arrived = going & crosses & (abs(logarithm) < needed) & (abs(step) < longest * 0.4);
        bound = select(bound, depth, going & is_inside);
        was_inside |= is_inside;
        // Until a ray comes to the next blob, the density can only fall.
        let wanted = max(depth + step, select(vec4f(), next, (sum < vec4f(0.9)) & !was_inside));
        let has_passed = (depth >= bound) & !is_inside;
        found = select(found, select(bound, min(wanted, bound), arrived), going);
        going &= !arrived & !has_passed & (wanted < vec4f(FAR / 2.0)) & (wanted > vec4f());
        depth = select(vec4f(), min(wanted, bound), going);
    }
    return found;
}

// The sum of the densities at a depth, and the mean of the blobs' middles by their weight there.
fn summed_along(rays: FourRays, field: Field, depth: vec4f) -> mat2x4f {
    var sum = vec4f();
    var weight = vec4f(1e-30);
    var moment = vec4f();
    for (var index = 0u; index < gathered_count; index++) {
        let blob = passage(rays, gathered[index]);
        let exponent = (blob.squared - 1.0 + blob.growth * (depth - blob.middle) * (depth - blob.middle)) * field.sharpness;
        let added = select(vec4f(), density(exponent), blob.squared < vec4f(squared(field.shadow_reach)));
        sum += added;
        weight += added * blob.growth;
        moment += added * blob.growth * blob.middle;
    }
    steps += gathered_count;
    return mat2x4f(sum, moment / weight);
}

// The rays along which the sum peaks above the surface's level. Each peak lies a mean shift from some blob's middle.
fn peaked(rays: FourRays, field: Field, end: vec4f) -> vec4<bool> {
    var most = vec4f();
    for (var index = 0u; index < gathered_count; index++) {
        let blob = passage(rays, gathered[index]);
        let behind = min(blob.middle, vec4f());
        most += density((blob.squared - 1.0 + blob.growth * behind * behind) * field.sharpness);
    }
    var open = (end > vec4f()) & (most > vec4f(STOPPING));
    var stopped = vec4<bool>();
    let least_height = max(1.0 / f32(gathered_count), 0.1);
    for (var index = 0u; index < gathered_count && any(open); index++) {
        let blob = passage(rays, gathered[index]);
        if any(open & (blob.middle > vec4f()) & (density((blob.squared - 1.0) * field.sharpness) > vec4f(least_height))) {
            let peak = summed_along(rays, field, blob.middle)[1];
            let is_inside = (summed_along(rays, field, peak)[0] > vec4f(STOPPING)) & (peak > vec4f()) & (peak < end);
            stopped |= open & is_inside;
            open &= !is_inside;
        }
    }
    return stopped;
}

fn atom_at(copy: Copy, cluster: Cluster, index: u32) -> Atom {
    return stored_Atom(copy.cluster + cluster.atoms, index);
}

// The walk through the atoms of a copy, whose boxes hold them at their own size.
fn walk_atoms(beam: Beam, copy: Copy, cluster: Cluster, size: f32, spare: f32) -> Walk {
    let margin = cluster.largest * max(size - 1.0, 0.0) + spare / copy.scale;
    return start_walk(copy.cluster + cluster.tree, into_pose(beam, copy.pose), vec2f(margin, 0.0));
}

// Gathers the blobs that matter, and brings each sample's bound forward to the first of their own spheres.
fn gather_field(beam: Beam, query: Query, body: Body, field: Field, rays: array<FourRays, 2>, bounds: ptr<function, mat2x4f>) {
    let blends = field.sharpness > 0.0 && query.purpose != BOUNCING;
    let reach = select(1.0, select(field.reach, field.shadow_reach, query.purpose == SHADOWING), blends);
    let half_width = (length(beam.steps[0]) + length(beam.steps[1])) * 0.5;
    var far = greatest(max((*bounds)[0], (*bounds)[1]));
    gathered_count = 0u;
    var copies = start_walk(body.tree, OwnBeam(beam, 0.0), vec2f());
    while advance(&copies, far) {
        let copy = stored_Copy(body.entries, copies.entry);
        let cluster = stored_Cluster(copy.cluster, 0u);
        var atoms = walk_atoms(beam, copy, cluster, field.size * reach, 0.0);
        while advance(&atoms, far) {
            let atom = atom_at(copy, cluster, atoms.entry);
            let radius = atom.radius * copy.scale * field.size;
            let blob = vec4f(moved(copy.pose, atom.centre) - beam.origin, 1.0 / max(radius * radius, 1e-30));
            let middle = dot(blob.xyz, beam.direction) / dot(beam.direction, beam.direction);
            let room = half_width * abs(beam.width.x + beam.width.y * middle) * sqrt(blob.w);
            if remoteness(beam.direction, far, blob) < squared(reach + room) {
                (*bounds)[0] = bounded(query, rays[0], blob, (*bounds)[0]);
                (*bounds)[1] = bounded(query, rays[1], blob, (*bounds)[1]);
                far = greatest(max((*bounds)[0], (*bounds)[1]));
                if blends {
                    gather(beam.direction, far, blob);
                }
            }
        }
    }
}

// What the gathered blobs make of four samples' bounds.
fn blended(query: Query, rays: FourRays, field: Field, bound: vec4f) -> vec4f {
    if query.purpose == SHADOWING {
        return select(bound, vec4f(-1.0), peaked(rays, field, bound));
    }
    return marched(rays, field, bound);
}

// The inner samples need no work of their own where the outer ones, which surround them, agree.
fn settled_within(query: Query, outer: Four, found: vec4f, inner: Four, bounds: ptr<function, vec4f>) -> bool {
    let is_met = found < outer.end;
    if any(outer.end < vec4f()) {
        return false;
    }
    if !any(is_met) {
        return all(*bounds == inner.end);
    }
    if !all(is_met) {
        return false;
    }
    if query.purpose == SHADOWING {
        *bounds = vec4f(-1.0);
        return true;
    }
    // Where they lie on one slope, so do the inner ones.
    let least = -greatest(-found);
    if greatest(found) - least >= SMOOTH * pixel_width(least) {
        return false;
    }
    *bounds = found.x + mat3x4f(BY_SECOND, BY_THIRD, BY_FOURTH) * (found.yzw - found.x);
    return true;
}

fn meet_field(beam: Beam, query: Query, index: u32, item: Item, body: Body, eight: ptr<function, Eight>) {
    let field = stored_Field(body.vertices, 0u);
    let centred = Beam(vec3f(), beam.direction, beam.steps, beam.width);
    let rays = array(rays_of(centred, (*eight).inner), rays_of(centred, (*eight).outer));
    var bounds = mat2x4f((*eight).inner.end, (*eight).outer.end);
    gather_field(beam, query, body, field, rays, &bounds);

    var inner = bounds[0];
    var outer = bounds[1];
    if query.purpose != BOUNCING && gathered_count > 1u {
        for (var half_of = i32(is_wide(beam)); half_of >= 0; half_of--) {
            let is_outer = half_of == 1;
            var own_rays = rays[0];
            if is_outer {
                own_rays = rays[1];
            }
            let found = blended(query, own_rays, field, select(inner, outer, is_outer));
            inner = select(found, inner, is_outer);
            outer = select(outer, found, is_outer);
            if is_outer && settled_within(query, (*eight).outer, outer, (*eight).inner, &inner) {
                break;
            }
        }
    }

    if query.purpose == SHADOWING {
        let material = material_of(item);
        let opacity = min(material.color.a, 1.0) * (1.0 - 0.7 * material.glass);
        (*eight).inner = dimmed((*eight).inner, (inner < vec4f()) & ((*eight).inner.end > vec4f()), material, opacity);
        (*eight).outer = dimmed((*eight).outer, (outer < vec4f()) & ((*eight).outer.end > vec4f()), material, opacity);
        return;
    }
    // Only the first surface of a field shows. Once it has been peeled, finding it again must not give another layer.
    let peeled = select(2.0 * pixel_width(greatest(max((*eight).inner.start, (*eight).outer.start))), 0.0, is(material_of(item).traits, IS_OPAQUE));
    inner = select(inner, vec4f(-1.0), ((*eight).inner.start > vec4f()) & (inner < (*eight).inner.start + peeled));
    outer = select(outer, vec4f(-1.0), ((*eight).outer.start > vec4f()) & (outer < (*eight).outer.start + peeled));
    // Each sample is a face of its own, so that only its depth joins it to others.
    (*eight).inner = taking((*eight).inner, inner, vec4u(tag_of(index, 0u)), vec4u(0u, 1u, 2u, 3u));
    (*eight).outer = taking((*eight).outer, outer, vec4u(tag_of(index, 0u)), vec4u(4u, 5u, 6u, 7u));
}
