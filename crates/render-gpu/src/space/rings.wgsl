// Rings: a cloud of particles in a thin disc, lit by single scattering.

// Bands that are seen from their unlit side are lit at this many radii across a pixel, and only then averaged.
const BACKLIT_TAPS = 8;

fn phase(cos_phase: f32, dust: f32, spoke: f32) -> f32 {
    let full = cos_phase * 0.5 + 0.5;
    let against = squared(1.0 - full);
    let plain = 0.85 + 0.6 * full * full * (1.0 - dust) + (0.3 + 6.0 * dust) * against * against;
    return plain * (1.0 + min(spoke, 1.0) * (against * 3.0 - 1.0));
}

// The light from a layer, before albedo and phase. `eye` and `sun` are the cosines of their angles from the normal.
fn layer(depth: f32, seen_through: f32, eye: f32, sun: f32, is_sunlit: bool) -> f32 {
    let lit_through = decay(depth / sun);
    let is_level = abs(eye - sun) < sun * 3e-3;
    let unlit = select(sun / (eye - sun) * (seen_through - lit_through), depth / eye * seen_through, is_level);
    return select(unlit, sun / (eye + sun) * (1.0 - seen_through * lit_through), is_sunlit);
}

// The light of banded rings from their unlit side, times their albedo and their cover.
fn backlight(radius: f32, width: f32, eye_height: f32, sun: f32) -> f32 {
    let eye = max(eye_height, LOWEST_EYE);
    let step = width * 2.0 / f32(BACKLIT_TAPS);
    var sum = 0.0;
    for (var tap = 0; tap < BACKLIT_TAPS; tap++) {
        let offset = f32(tap) + 0.5 - f32(BACKLIT_TAPS) / 2.0;
        let read = profile_at(own.matter, radius + offset * step, step);
        let depth = read.y / (read.x + 1e-12) * own.matter.depth;
        sum += layer(depth, decay(depth / eye), eye, sun, false) * read.z * (f32(BACKLIT_TAPS) / 2.0 - abs(offset));
    }
    return sum / squared(f32(BACKLIT_TAPS) / 2.0);
}

fn spoke_dust(place: vec2f, radius: f32) -> f32 {
    if !has(SPOKED) || radius <= own.spoke_radii.x || radius >= own.spoke_radii.y {
        return 0.0;
    }
    let longitude = angle_of(place.x, place.y);
    let rate = own.orbit / (radius * sqrt(radius)) - own.spin;
    var sum = 0.0;
    for (var index = 0u; index < own.spoke_count; index++) {
        let spoke = stored_Spoke(own.spokes, index);
        let turns = (longitude - spoke.longitude - rate * spoke.age) / TAU;
        let across = (turns - round(turns)) * TAU / spoke.width;
        let along = (radius - spoke.radius) / spoke.length;
        sum += squared(max(1.0 - across * across, 0.0) * max(1.0 - along * along, 0.0)) * spoke.strength;
    }
    return sum;
}

fn color_at(ray: Ray, hit: PlaneHit) -> vec4f {
    let side = dot(own.side, vec3f(hit.place, 1.0));
    let is_own = hit.is_ahead & ((side > 0.0) | ((side == 0.0) & (own.keeps_parting != 0u)));
    let radius = length(hit.place);
    let width = radial_width(hit);
    let ring = matter_at(own.matter, radius, width);

    let sight = unit(own.shape * ray.direction);
    let eye_height = abs(dot(sight, own.normal)) + 1e-7;
    let seen_through = decay(ring.depth / eye_height);
    let footprint = sqrt((dot(hit.per_column, hit.per_column) + dot(hit.per_row, hit.per_row)) * 0.5);
    let spoke = spoke_dust(hit.place, radius);
    let dust = own.dust + (1.0 - own.dust) * 0.3 / (1.0 + ring.depth * 20.0);
    var light = vec3f();
    for (var index = 0u; ; index++) {
        let sun = sun_at(index);
        let is_sunlit = sun.is_on_our_side != 0u;
        var returned = layer(ring.depth, seen_through, eye_height, sun.height, is_sunlit) * ring.albedo;
        if has(PROFILED) && !is_sunlit && own.matter.entries != 0u {
            let edges = between_edges(own.matter, radius, width);
            returned = backlight(radius, width, eye_height, sun.height) * edges / (ring.cover + 1e-9);
        }
        returned *= phase(-dot(sight, sun.seen), dust, spoke);
        light += sun.color * (returned * reaching(sun, vec3f(hit.place.x, 0.0, hit.place.y), footprint));
        if is_last(index, own.suns.count, has(CROWDED)) {
            break;
        }
    }
    let tint = 1.0 - ring.redness * vec3f(0.0, 0.22, 0.5);
    return select(vec4f(), vec4f(light * own.color * tint, 1.0 - seen_through) * ring.cover, is_own & (ring.cover > 0.0));
}

// The stretch of a pixel's crossing, from -0.5 to 0.5, whose rays land within the outer edge.
fn grazed_stretch(ray: Ray) -> vec2f {
    // The numbers are scaled to a pixel's step, so that their fourth powers stay in range.
    let scale = 1.0 / (length(landing(own.across)) / own.matter.outer + abs(own.across.direction.y) + 1e-30);
    let point = landing(ray) * (scale / own.matter.outer);
    let weight = ray.direction.y * scale;
    let point_step = landing(own.across) * (scale / own.matter.outer);
    let weight_step = own.across.direction.y * scale;
    let a = dot(point_step, point_step) - weight_step * weight_step;
    let b = dot(point, point_step) - weight * weight_step;
    let twist = point.x * point_step.y - point.y * point_step.x;
    let apart = point_step * weight - point * weight_step;
    let discriminant = dot(apart, apart) - twist * twist;
    if discriminant <= 0.0 || a == 0.0 {
        return vec2f();
    }
    var ends = (vec2f(-1.0, 1.0) * sqrt(discriminant) - b) / a;
    if a < 0.0 {
        // The camera is over the disc, which then fills all the view from its edge to the camera's feet.
        ends = select(vec2f(ends.x, 1.0), vec2f(-1.0, ends.y), own.rays.has_eye != 0u && own.rays.eye.y > 0.0);
    }
    return clamp(ends, vec2f(-0.5), vec2f(0.5));
}

fn slide(hit: PlaneHit, step: vec2f) -> vec2f {
    return hit.per_column * step.x + hit.per_row * step.y;
}

@fragment
fn paint(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let centre = ray_through(own.rays, in_frame(position));
    let middle = meet_plane(own.rays, centre);
    var stretch = vec2f(-0.5, 0.5);
    var count = 1.0;
    if has(GRAZED) && !(length(slide(middle, own.horizon_step)) < own.matter.outer * GRAZING_SPAN) {
        stretch = grazed_stretch(centre);
        count = select(0.0, f32(GRAZING_SAMPLES), stretch.y > stretch.x);
    }
    let spacing = (stretch.y - stretch.x) / max(count, 1.0);
    var sum = vec4f();
    for (var sample = 0.5; ; sample += 1.0) {
        var ray = centre;
        var hit = middle;
        if has(GRAZED) && count > 1.0 {
            // Each sample stands for a thin slice of the pixel.
            ray = stepped(centre, own.across, stretch.x + sample * spacing);
            let whole = meet_plane(own.rays, ray);
            let level = vec2f(-own.horizon_step.y, own.horizon_step.x);
            hit = PlaneHit(whole.place, slide(whole, level), slide(whole, own.horizon_step * spacing), whole.is_ahead);
        }
        sum += select(vec4f(), color_at(ray, hit) * spacing, count > 0.0);
        if !has(GRAZED) || sample + 1.0 > count {
            break;
        }
    }
    // Edge on, a pixel's own ray may miss the rings that its other samples meet.
    let place = select(vec2f(), middle.place, length(middle.place) < 2.0 * own.matter.outer);
    return placed(position, sum, depth_of(own.rays, centre, vec3f(place.x, 0.0, place.y)), own.rays.pixel);
}
