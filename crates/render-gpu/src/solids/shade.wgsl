// Colours a fragment. In a frame of many samples, the surfaces that its rays meet go through the same steps in turn.

// What one surface covers of one pixel.
struct Fragment {
    tag: u32,
    face: u32,
    depth: f32,
    // The place of the sample at which it is shaded, from the pixel's middle.
    offset: vec2f,
    // A bit for each sample.
    mask: u32,
    // The rasteriser's normal, where nothing else of the triangle is needed. It is never 0.
    normal: u32,
}

fn has_own_normal(fragment: Fragment) -> bool {
    return !has(FACETS) && (!has(FOLLOWED) || fragment.normal != 0u);
}

struct Shaded {
    // Until it is finished, this is straight light and the material's own opacity.
    color: vec4f,
    // The share of each channel that comes through from behind, if it is glass.
    through: vec3f,
    is_glass: bool,
    // No solid behind it shows, or rays have found those already.
    is_last: bool,
    // The tone curve leaves light up to this alone, and `haze` lies before the surface.
    own_light: f32,
    haze: vec3f,
    // A floor that catches shadows is as dark as the share of this that its light falls short by.
    whole: f32,
}

// A surface that a ray has met.
struct Meeting {
    ray: PathRay,
    item: Item,
    material: Material,
    spot: Spot,
    look: Look,
    // The light of the haze before it, and the share of its own light that gets through.
    veil: vec4f,
    is_of_blobs: bool,
}

fn surface_under(item: Item, body: Body, fragment: Fragment, ray: PathRay, point: vec3f, width: f32) -> Surface {
    if has(QUADRICS) && body.kind <= CONE {
        return quadric_surface(item, body, fragment.face != 0u, point);
    }
    if has(WIRES) && body.kind == LINES {
        return wire_surface(item, body, fragment.face, point, ray.direction);
    }
    if has(BLOBS) && body.kind == FIELD {
        return field_surface(body, point, ray.direction, width, ray.round == 0u);
    }
    if has(MESHES) && !has_own_normal(fragment) {
        return mesh_surface(item, body, fragment.face, point);
    }
    return bare_surface(-unit(ray.direction) * 1e-3 + unfolded(fragment.normal), unfolded(fragment.normal));
}

fn meeting_of(fragment: Fragment, own_ray: PathRay) -> Meeting {
    var ray = own_ray;
    let is_seen = !has(TRACING) || ray.round == 0u;
    let item = item_at(item_of(fragment.tag));
    let body = body_of(item);
    let material = material_of(item);
    let depth = fragment.depth / select(1.0, rank_share(item), has(RANKS) && is_seen);
    let point = ray.origin + ray.direction * depth;
    let width = select(ray.width + depth * select(own.pixel, 0.0, own.is_flat != 0u), pixel_width(depth), is_seen);
    if has(TRACING) && ray.is_inside {
        ray.weight *= decay3(ray.absorption * depth);
    }
    let surface = surface_under(item, body, fragment, ray, point, width);
    var spot = spot_on(surface, point, ray.direction, width, depth, is_seen);
    if has_own_normal(fragment) {
        spot.normal = surface.normal;
    }
    let is_of_blobs = has(BLOBS) && body.kind == FIELD;
    var veil = surface.veil;
    if has(RICH) && !is_of_blobs {
        let far = saturate((-point.z - material.cue_start) * material.per_cue_depth) * material.cue_share;
        veil = vec4f(material.cue_color * far, 1.0 - far);
    }
    return Meeting(ray, item, material, spot, look_at(material, surface, spot), veil, is_of_blobs);
}

// The light of the lamps: with nothing in the way, and past what is. Then the light of the sky along one ray, with
// nothing in the way and past what is, if there is an `aim_at_sky`.
struct Arriving {
    whole: vec3f,
    left: vec3f,
    sky: vec3f,
    sky_left: vec3f,
}

fn arriving_at(meeting: Meeting, surface: Reflectance, openness: f32, fragment: Fragment, choice: u32, aim_at_sky: vec3f) -> Arriving {
    let spot = meeting.spot;
    let is_seen = !has(TRACING) || meeting.ray.round == 0u;
    // At a grazing angle a pixel reaches far along the tangent plane. It is kept within a few widths.
    let longest = spot.width * LONGEST_STEP;
    let lengths = vec2f(length(spot.steps[0]), length(spot.steps[1])) + 1e-30;
    let across = mat2x3f(spot.steps[0] * min(longest / lengths.x, 1.0), spot.steps[1] * min(longest / lengths.y, 1.0));
    var origin = above_bulge(spot) + spot.face * select(0.0, spot.width * CLEARANCE, is_seen);
    if !has(TRACING) {
        origin -= across * fragment.offset;
    }

    var arriving = Arriving();
    let has_sky_ray = has(TRACING) && any(aim_at_sky != vec3f());
    for (var index = 0u; ; index++) {
        let is_sky = has(TRACING) && index == own.lamp_count;
        var light = vec3f();
        var shadow = 1.0;
        var beam = Beam();
        var end = FAR;
        if is_sky {
            light = skies_smoothed(aim_at_sky);
            beam = single_ray(above_bulge(spot), aim_at_sky);
            arriving.sky = light;
        } else {
            let lamp = lamp_at(index);
            light = shining_on(lamp, surface, spot);
            arriving.whole += light;
            light *= select(1.0, openness, is(lamp.traits, IS_OF_SKY) && lamp.shadow == 0.0);
            shadow = lamp.shadow;
            var aim = vec2f();
            if has(TRACING) {
                aim = aim_of(lamp.spread, select(choice * 5u, choice, is_seen));
            }
            beam = beam_to(lamp, origin, aim, spot.face, across);
            end = select(FAR, 1.0, is_point(lamp));
        }
        if has(SHADOWS) && shadow > 0.0 && largest(light) > 1e-5 {
            light *= mix(1.0, passing(beam, fragment.mask, end), shadow);
        }
        arriving.left += select(light, vec3f(), is_sky);
        arriving.sky_left += select(vec3f(), light, is_sky);
        if is_last(index, own.lamp_count + u32(has_sky_ray), has(SEVERAL_LAMPS) || has(TRACING)) {
            break;
        }
    }
    return arriving;
}

// Starts the colour of a surface that the eye sees. Returns the share of its light that it returns.
fn start_seen(meeting: Meeting, shaded: ptr<function, Shaded>) -> f32 {
    let material = meeting.material;
    let look = meeting.look;
    let slant = saturate(1.0 - dot(meeting.spot.normal, meeting.spot.sight));
    var alpha = look.alpha;
    if has(CLEAR) && is(material.traits, IS_MEMBRANE) {
        alpha *= mix(alpha, 2.0 - alpha, slant);
    }
    (*shaded).is_last = is(material.traits, CATCHES_SHADOWS);
    (*shaded).haze = meeting.veil.rgb;
    if has(UNLIT) && !is(meeting.item.traits, IS_LIT) {
        (*shaded).color = vec4f(look.base * meeting.veil.a + look.glow, alpha);
        return 0.0;
    }
    (*shaded).own_light = max(largest(max(look.base, look.glow)), 1e-9);
    (*shaded).color = vec4f(look.base * (meeting.veil.a * material.unlit) + look.glow, alpha);
    var share = meeting.veil.a * (1.0 - material.unlit) * (1.0 + (0.25 - slant * 1.3) * material.rim_shade);
    if has(TRACING) && has(GLASS) && is(material.traits, REFRACTS) {
        // Rays find all that lies behind solid glass, and what its opacity lets by too.
        (*shaded).color = vec4f((*shaded).color.rgb * alpha, 1.0);
        pass_on(meeting.ray, meeting.spot, vec3f(1.0 - alpha));
        share *= alpha;
    }
    return share;
}

// Takes the opacity of a surface that a ray has met, and returns the weight that is left for the surface itself.
fn start_met(meeting: Meeting, is_leaving: bool) -> vec3f {
    // The opacity of solid glass decides whether a ray goes in. One that has gone in meets the far side in full.
    let alpha = select(meeting.look.alpha, f32(meeting.ray.is_inside), is_leaving && meeting.look.alpha < 1.0);
    pass_on(meeting.ray, meeting.spot, vec3f(1.0 - alpha));
    return meeting.ray.weight * alpha;
}

// Notes what shows through glass that the eye sees. Returns the share of the light behind it that rays must find.
fn see_glass(meeting: Meeting, through: vec3f, shaded: ptr<function, Shaded>) -> vec3f {
    let material = meeting.material;
    // A smooth sheet leaves what is behind it to the next layer of fragments, whose edges are finer.
    let blurs = material.rough > 0.1 && material.color.a >= 1.0 && !is(material.traits, IS_HOLED);
    let is_followed = has(TRACING) && (is(material.traits, REFRACTS) || blurs);
    (*shaded).is_glass = true;
    (*shaded).is_last = is_followed;
    (*shaded).through = select(through * decay3(material.absorption * material.thickness / 2.0), vec3f(), is_followed);
    return select(vec3f(), through, is_followed);
}

// Adds the light of one surface, and sends its rays on.
fn add_light(met: Meeting, fragment: Fragment, pixel: vec2f, shaded: ptr<function, Shaded>) {
    var meeting = met;
    let material = meeting.material;
    let spot = meeting.spot;
    let look = meeting.look;
    let is_seen = !has(TRACING) || meeting.ray.round == 0u;
    let is_leaving = has(TRACING) && leaves_glass(meeting.item, material, spot, meeting.ray);
    var share = 1.0 - material.unlit;
    if is_seen {
        share = start_seen(meeting, shaded);
    } else {
        meeting.ray.weight = start_met(meeting, is_leaving);
        (*shaded).color += vec4f(meeting.ray.weight * (look.base * material.unlit + look.glow), 0.0);
    }
    if has(UNLIT) && select(material.unlit >= 1.0, !is(meeting.item.traits, IS_LIT), is_seen) {
        return;
    }

    let ends_path = has(TRACING) && meeting.ray.kind >= BLURRED_RAY;
    var surface = reflectance_of(material, look, spot, share, is_leaving && !ends_path);
    if ends_path {
        surface = dulled(surface);
    }
    if has(GLASS) && is_seen && material.glass > 0.0 {
        surface.through = see_glass(meeting, surface.through, shaded);
    }
    var unhidden = 1.0;
    if has(CONTACT) && !meeting.is_of_blobs {
        unhidden = contact_openness(meeting.item, pixel + fragment.offset, nearness(fragment.depth));
    }
    let catches = has(CATCHERS) && is(material.traits, CATCHES_SHADOWS);
    var choice = 0u;
    var aim_at_sky = vec3f();
    if has(TRACING) {
        choice = choice_of(pixel);
        if catches {
            aim_at_sky = scattered(spot.normal, aim_of(TRACING_SPREADS - 1u, choice));
        } else if ends_path && own.skies_cast_shadows != 0u {
            aim_at_sky = kept_above(scattered(surface.normal, aim_of(TRACING_SPREADS - 1u, choice * 3u)), spot.face);
        }
    }
    let arriving = arriving_at(meeting, surface, look.openness * unhidden, fragment, choice, aim_at_sky);
    let on_matt = skies_on_matt(select(surface.normal, spot.normal, catches));
    let whole_sky = on_matt[0] + on_matt[1];
    let sky_lost = (arriving.sky - arriving.sky_left) * FLOOR_SHADE;

    var light = arriving.left;
    if !has(TRACING) {
        if has(SKIES) {
            light += skylight(surface, look, spot.sight, on_matt, unhidden);
        }
    } else if catches && is_seen {
        light += whole_sky - sky_lost;
    } else if catches {
        let lost = mean(arriving.whole - arriving.left + sky_lost) / (mean(arriving.whole + whole_sky) + 1e-9);
        pass_on(meeting.ray, spot, vec3f(saturate(1.0 - lost)));
        return;
    } else if ends_path {
        pass_on(meeting.ray, spot, surface.through);
        light += surface.diffuse * (on_matt[0] + arriving.sky_left) * look.openness;
    } else {
        light += branch(meeting.ray, choice, meeting.item, material, spot, look, surface) * on_matt[0] * look.openness;
    }
    if catches {
        (*shaded).whole = max(mean(arriving.whole + whole_sky), 1e-20);
    }
    (*shaded).color += vec4f(meeting.ray.weight * light, 0.0);
}

// Follows the waiting rays until one meets a surface. The others get the light of the sky.
fn next_meeting(ray: ptr<function, PathRay>, fragment: ptr<function, Fragment>, shaded: ptr<function, Shaded>) -> bool {
    while waiting_count > 0u && !is_spent() {
        waiting_count--;
        *ray = waiting[waiting_count];
        let is_scattered = (*ray).kind == SCATTERED_RAY;
        let is_faint = (*ray).round > MOST_ROUNDS || ((*ray).round > 1u && largest((*ray).weight) < FAINT);
        var eight = one_sample(select(FAR, -1.0, is_faint));
        // The back of a face still keeps scattered light out.
        let query = Query(BOUNCING, select(IS_ANY, SCATTERS, is_scattered), select(HIDES_BACKS, 0u, is_scattered));
        follow(single_ray((*ray).origin, (*ray).direction), query, &eight);
        if eight.inner.tag.x != 0u {
            *fragment = Fragment(eight.inner.tag.x, eight.inner.face.x, eight.inner.end.x, vec2f(), 1u, 0u);
            return true;
        }
        if (*ray).kind == SEEN_RAY && own.shows_sky == 0u {
            (*shaded).through += (*ray).weight * f32((*shaded).is_last);
        } else if is_scattered {
            (*shaded).color += vec4f((*ray).weight * skies_smoothed((*ray).direction), 0.0);
        } else {
            (*shaded).color += vec4f((*ray).weight * skies_reflected((*ray).direction, (*ray).blur), 0.0);
        }
    }
    waiting_count = 0u;
    return false;
}

fn finished(shaded: Shaded) -> Shaded {
    var done = shaded;
    let light = shaded.color.rgb;
    let alpha = shaded.color.a;
    done.color = vec4f(select(light, rolled_off(light, shaded.own_light), shaded.own_light > 0.0) + shaded.haze, 1.0) * alpha;
    if has(CATCHERS) && shaded.whole > 0.0 {
        done.color = vec4f(vec3f(), saturate((shaded.whole - mean(light)) / (shaded.whole + 1e-9)) * alpha);
    }
    done.through = vec3f(1.0 - done.color.a);
    if has(GLASS) && shaded.is_glass {
        done.through = saturate(1.0 - alpha + shaded.through * alpha);
        done.color.a = 1.0 - mean(done.through);
    }
    return done;
}

// `pixel` is the middle of the fragment's pixel.
fn shade(first: Fragment, pixel: vec2f) -> Shaded {
    let sight = sight_through(pixel + first.offset);
    var ray = PathRay(sight.origin, sight.direction, vec3f(1.0), vec3f(), false, 0.0, 0.0, SEEN_RAY, 0u);
    var fragment = first;
    var shaded = Shaded();
    loop {
        steps += 8u;
        add_light(meeting_of(fragment, ray), fragment, pixel, &shaded);
        if !has(TRACING) || !next_meeting(&ray, &fragment, &shaded) {
            break;
        }
    }
    return finished(shaded);
}
