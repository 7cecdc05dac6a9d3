// What the samples of a beam have met, four at a time.

// A beam looks for the nearest surface from the eye, or from another surface; or it finds how much light gets through.
const SEEING = 0u;
const BOUNCING = 1u;
const SHADOWING = 2u;

struct Query {
    purpose: u32,
    // Items count if they have one of the first traits, and their backs do not if they have one of the second.
    wanted: u32,
    culled: u32,
}

struct Four {
    x: vec4f,
    y: vec4f,
    // Only what lies between these depths counts. A sample that has ended has a negative end.
    start: vec4f,
    end: vec4f,
    tag: vec4u,
    face: vec4u,
    passing: vec4f,
    // A thing that fades as a whole stops its share of the light once, however many of its faces are in the way.
    past_fades: vec4f,
}

// The outer samples surround the inner ones. A single ray is the first inner one.
struct Eight {
    inner: Four,
    outer: Four,
}

fn lanes_of(mask: u32) -> vec4<bool> {
    return (vec4u(mask) & vec4u(1u, 2u, 4u, 8u)) != vec4u();
}

fn mask_of(lanes: vec4<bool>) -> u32 {
    return dot(vec4u(lanes), vec4u(1u, 2u, 4u, 8u));
}

fn greatest(lanes: vec4f) -> f32 {
    return max(max(lanes.x, lanes.y), max(lanes.z, lanes.w));
}

fn total(lanes: vec4f) -> f32 {
    return dot(lanes, vec4f(1.0));
}

fn four_at(x: vec4f, y: vec4f, mask: u32, end: f32) -> Four {
    return Four(x, y, vec4f(), select(vec4f(-1.0), vec4f(end), lanes_of(mask)), vec4u(), vec4u(), vec4f(1.0), vec4f(1.0));
}

// `mask` has a bit for each sample that is wanted.
fn eight_samples(mask: u32, end: f32) -> Eight {
    return Eight(four_at(INNER_X, INNER_Y, mask, end), four_at(OUTER_X, OUTER_Y, mask >> 4u, end));
}

fn one_sample(end: f32) -> Eight {
    return Eight(four_at(vec4f(), vec4f(), 1u, end), four_at(vec4f(), vec4f(), 0u, end));
}

fn farthest(eight: ptr<function, Eight>) -> f32 {
    return greatest(max((*eight).inner.end, (*eight).outer.end));
}

fn is_within(four: Four, depth: vec4f) -> vec4<bool> {
    return (depth > four.start) & (depth < four.end);
}

fn taking(four: Four, depth: vec4f, tag: vec4u, face: vec4u) -> Four {
    let takes = is_within(four, depth);
    var next = four;
    next.end = select(four.end, depth, takes);
    next.tag = select(four.tag, tag, takes);
    next.face = select(four.face, face, takes);
    return next;
}

// The samples once those of `lanes` have crossed a surface that stops the share `opacity` of the light.
fn dimmed(four: Four, lanes: vec4<bool>, material: Material, opacity: f32) -> Four {
    var next = four;
    if has(CLEAR) && is(material.traits, FADES_AS_ONE) {
        next.past_fades = select(four.past_fades, min(four.past_fades, vec4f(material.faded)), lanes);
    } else {
        next.passing = select(four.passing, four.passing * (1.0 - opacity), lanes);
        next.end = select(vec4f(-1.0), four.end, next.passing > vec4f());
    }
    return next;
}

// Four vectors are held as their four x, y and z.
fn in_all_lanes(vector: vec3f) -> mat3x4f {
    return mat3x4f(vec4f(vector.x), vec4f(vector.y), vec4f(vector.z));
}

fn dots(a: mat3x4f, b: mat3x4f) -> vec4f {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

fn scaled(vectors: mat3x4f, by: vec4f) -> mat3x4f {
    return mat3x4f(vectors[0] * by, vectors[1] * by, vectors[2] * by);
}

struct FourRays {
    origins: mat3x4f,
    directions: mat3x4f,
}

fn rays_of(beam: Beam, four: Four) -> FourRays {
    let aside = scaled(in_all_lanes(beam.steps[0]), four.x) + scaled(in_all_lanes(beam.steps[1]), four.y);
    return FourRays(in_all_lanes(beam.origin) + aside * beam.width.x, in_all_lanes(beam.direction) + aside * beam.width.y);
}
