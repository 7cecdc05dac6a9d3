// Beams, and their walk through a tree of boxes.
//
// A beam is the eight rays of a pixel's samples, which walk a tree once for all of them. The ray of a sample at (x, y)
// passes through origin + direction t + (x steps[0] + y steps[1]) (width.x + width.y t). A single ray has no width.

struct Beam {
    origin: vec3f,
    direction: vec3f,
    steps: mat2x3f,
    width: vec2f,
}

fn is_wide(beam: Beam) -> bool {
    return any(beam.width != vec2f());
}

// Two unit vectors square to a unit axis and to each other, by Duff's construction.
fn sideways(axis: vec3f) -> mat2x3f {
    let sign = select(1.0, -1.0, axis.z < 0.0);
    let a = -1.0 / (sign + axis.z);
    let b = axis.x * axis.y * a;
    return mat2x3f(vec3f(1.0 + sign * axis.x * axis.x * a, sign * b, -sign * axis.x), vec3f(b, sign + axis.y * axis.y * a, -axis.y));
}

fn single_ray(origin: vec3f, direction: vec3f) -> Beam {
    return Beam(origin, direction, sideways(unit(direction)), vec2f());
}

fn beam_through(pixel: vec2f) -> Beam {
    let sight = sight_through(pixel);
    let across = mat2x3f(vec3f(own.pixel, 0.0, 0.0), vec3f(0.0, -own.pixel, 0.0));
    return Beam(sight.origin, sight.direction, across, select(vec2f(0.0, 1.0), vec2f(1.0, 0.0), own.is_flat != 0u));
}

// A beam in the space of a pose. It starts anew where it passes the pose's origin, so that its numbers stay small.
struct OwnBeam {
    beam: Beam,
    skipped: f32,
}

fn into_pose(beam: Beam, pose: mat3x4f) -> OwnBeam {
    let offset = beam.origin - origin_of(pose);
    let skipped = -dot(offset, beam.direction) / (dot(beam.direction, beam.direction) + 1e-30);
    let into = inverse(axes_of(pose));
    let width = vec2f(beam.width.x + beam.width.y * skipped, beam.width.y);
    return OwnBeam(Beam(into * (offset + beam.direction * skipped), into * beam.direction, into * beam.steps, width), skipped);
}

// Walks that lie within each other share one stack.
var<private> stack: array<u32, STACK_DEPTH>;
var<private> stack_top: u32;

struct Walk {
    tree: u32,
    floor: u32,
    // The entry that has been reached, and the end of its leaf.
    entry: u32,
    end: u32,
    skipped: f32,
    // The beam's two sides along each axis: where they start, and one over their slopes.
    high: vec3f,
    low: vec3f,
    per_high: vec3f,
    per_low: vec3f,
    runs_back: u32,
}

// Every box is taken to be larger by `margin.x`, and by `margin.y` for each length of the direction.
fn start_walk(tree: u32, own_beam: OwnBeam, margin: vec2f) -> Walk {
    let beam = own_beam.beam;
    let half_width = (abs(beam.steps[0]) + abs(beam.steps[1])) * 0.5;
    let rounding = 2e-6 * largest(abs(beam.origin));
    let room = half_width * beam.width.x + margin.x + margin.y * own_beam.skipped + rounding;
    let growth = half_width * beam.width.y + margin.y;
    let high = beam.direction + growth;
    let low = beam.direction - growth;
    let per_high = 1.0 / select(high, vec3f(1e-18), abs(high) < vec3f(1e-18));
    let per_low = 1.0 / select(low, vec3f(-1e-18), abs(low) < vec3f(1e-18));
    let runs_back = dot(vec3u(beam.direction < vec3f()), vec3u(1u, 2u, 4u));
    let walk = Walk(tree, stack_top, 0u, 0u, own_beam.skipped, beam.origin + room, beam.origin - room, per_high, per_low, runs_back);
    stack[stack_top] = 0u;
    stack_top++;
    return walk;
}

// Goes on to the next entry whose box the beam may touch before `far`. Nearer ones mostly come first.
fn advance(walk: ptr<function, Walk>, far: f32) -> bool {
    (*walk).entry++;
    steps++;
    if far < 0.0 || is_spent() {
        stack_top = (*walk).floor;
        return false;
    }
    while (*walk).entry >= (*walk).end && stack_top > (*walk).floor && !is_spent() {
        steps++;
        stack_top--;
        let at = (*walk).tree + 2u * stack[stack_top];
        let least = shapes[at];
        let most = shapes[at + 1u];
        let a = (bitcast<vec3f>(least.xyz) - (*walk).high) * (*walk).per_high;
        let b = (bitcast<vec3f>(most.xyz) - (*walk).low) * (*walk).per_low;
        let a_enters = (*walk).per_high > vec3f();
        let b_enters = (*walk).per_low < vec3f();
        let enter = largest(max(select(vec3f(-FAR), a, a_enters), select(vec3f(-FAR), b, b_enters)));
        let leave = -largest(-min(select(a, vec3f(FAR), a_enters), select(b, vec3f(FAR), b_enters)));
        if max(enter, -(*walk).skipped) <= min(leave + abs(leave) * 1e-6, far - (*walk).skipped) {
            let count = most.w & 0xffffu;
            (*walk).entry = least.w;
            (*walk).end = least.w + count;
            if count == 0u {
                let nearer = ((*walk).runs_back >> (most.w >> 16u)) & 1u;
                stack[stack_top] = least.w + 1u - nearer;
                stack[stack_top + 1u] = least.w + nearer;
                stack_top += 2u;
                steps = select(steps, MOST_THREAD_STEPS + 1u, stack_top + 2u > STACK_DEPTH);
            }
        }
    }
    return (*walk).entry < (*walk).end;
}
