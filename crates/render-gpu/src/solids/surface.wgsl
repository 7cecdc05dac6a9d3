// The surface at a point of an item, and what its material is like there.

struct Surface {
    // The true normal, which points out of the solid, and the one that shades it. Only the first is a unit long.
    face: vec3f,
    normal: vec3f,
    // The offset from the facet to the curved surface that it stands for.
    bulge: vec3f,
    curvature: f32,
    mapping: Mapping,
    second_mapping: Mapping,
    tint: vec4f,
    // The light of the haze before it, and the share of its own light that gets through that and out of crevices.
    veil: vec4f,
}

fn bare_surface(face: vec3f, normal: vec3f) -> Surface {
    return Surface(face, normal, vec3f(), 0.0, Mapping(), Mapping(), vec4f(1.0), vec4f(0.0, 0.0, 0.0, 1.0));
}

fn premultiplied(color: vec4f) -> vec4f {
    return vec4f(max(color.rgb, vec3f()), 1.0) * saturate(color.a);
}

fn quadric_surface(item: Item, body: Body, is_capped: bool, point: vec3f) -> Surface {
    let into = inverse(axes_of(item.pose));
    let own_point = into * (point - origin_of(item.pose));
    let normal = normals_of(item.pose) * quadric_normal(body, own_point, is_capped) * handedness(item);
    var surface = bare_surface(unit(normal), normal);
    surface.curvature = select(1.0 / scale_of(item.pose), 0.0, is_capped);
    if has(MAPS) {
        let mapping = quadric_mapping(body, own_point, is_capped, is(material_of(item).traits, IS_GLOBE));
        surface.mapping = Mapping(mapping.uv, transpose(into) * mapping.gradients);
        surface.second_mapping = surface.mapping;
    }
    return surface;
}

// Lines face whoever looks at them.
fn wire_surface(item: Item, body: Body, wire: u32, point: vec3f, ray: vec3f) -> Surface {
    var surface = bare_surface(unit(ray), ray);
    if is(item.traits, HAS_OWN_COLORS) {
        let guide = shapes[body.entries + wire];
        let start = moved(item.pose, position_of(item, body, guide.x));
        let along = moved(item.pose, position_of(item, body, guide.y)) - start;
        let share = saturate(dot(point - start, along) / (dot(along, along) + 1e-30));
        surface.tint = premultiplied(mix(stored_floats(body.colors + guide.x), stored_floats(body.colors + guide.y), share));
    }
    return surface;
}

fn mapping_between(a: vec2f, b: vec2f, c: vec2f, weights: vec2f, rises: mat2x3f) -> Mapping {
    let changes = mat2x2f(b - a, c - a);
    return Mapping(a + changes * weights, rises * transpose(changes));
}

// The offset from a point to the tangent plane of a corner.
fn to_tangent_plane(normal: vec3f, from_corner: vec3f) -> vec3f {
    return normal * (-dot(from_corner, normal) / (dot(normal, normal) + 1e-30));
}

fn mesh_surface(item: Item, body: Body, triangle: u32, point: vec3f) -> Surface {
    let corners = shapes[body.entries + triangle].xyz;
    let at = body.vertices + 2u * corners;
    let positions = mat3x4f(stored_floats(at.x), stored_floats(at.y), stored_floats(at.z));
    let own_normals = mat3x4f(stored_floats(at.x + 1u), stored_floats(at.y + 1u), stored_floats(at.z + 1u));
    let edges = axes_of(item.pose) * mat2x3f(positions[1].xyz - positions[0].xyz, positions[2].xyz - positions[0].xyz);

    // The weights of the second and third corners rise along these two vectors.
    let size = largest(abs(edges[0]) + abs(edges[1])) + 1e-30;
    let area = cross(edges[0] / size, edges[1] / size);
    let per_area = 1.0 / (length(area) + 1e-15);
    let face = area * per_area;
    let rises = mat2x3f(cross(edges[1] / size, face), cross(face, edges[0] / size)) * (per_area / size);
    let weights = clamp((point - moved(item.pose, positions[0].xyz)) * rises, vec2f(-0.25), vec2f(1.25));
    let shares = vec3f(1.0 - weights.x - weights.y, weights);
    let normals = normals_of(item.pose) * mat3x3f(own_normals[0].xyz, own_normals[1].xyz, own_normals[2].xyz);
    let normal = normals * shares;
    var surface = bare_surface(face * handedness(item), select(face, normal, dot(normal, normal) > 1e-30));

    if has(RICH) {
        let to_b = length(own_normals[1].xyz - own_normals[0].xyz) / (length(edges[0]) + 1e-15);
        surface.curvature = max(to_b, length(own_normals[2].xyz - own_normals[0].xyz) / (length(edges[1]) + 1e-15));
    }
    if has(SHADOWS) || has(TRACING) {
        // Hanika's way to keep facets from shadowing each other.
        let within = edges * weights;
        let first = to_tangent_plane(normals[0], within);
        surface.bulge = mat3x3f(first, to_tangent_plane(normals[1], within - edges[0]), to_tangent_plane(normals[2], within - edges[1])) * shares;
    }
    if has(MAPS) {
        let uvs = transpose(mat2x3f(transpose(positions)[3], transpose(own_normals)[3]));
        surface.mapping = mapping_between(uvs[0], uvs[1], uvs[2], weights, rises);
        surface.second_mapping = surface.mapping;
        if body.second_uvs != 0u {
            let second = body.second_uvs + corners;
            surface.second_mapping = mapping_between(stored_floats(second.x).xy, stored_floats(second.y).xy, stored_floats(second.z).xy, weights, rises);
        }
    }
    if has(VERTEX_COLORS) && body.colors != 0u {
        // As differences, so that equal alphas give exactly that alpha.
        let first = stored_floats(body.colors + corners.x);
        let changes = mat2x4f(stored_floats(body.colors + corners.y) - first, stored_floats(body.colors + corners.z) - first);
        surface.tint = premultiplied(first + changes * weights);
    }
    return surface;
}

fn at_point(point: vec3f) -> Beam {
    return Beam(point, vec3f(), mat2x3f(), vec2f());
}

// What the copies near one add to the shade at a point.
fn shade_of_neighbours(body: Body, field: Field, own_copy: u32, point: vec3f) -> vec4f {
    var sum = vec4f();
    var copies = start_walk(body.tree, OwnBeam(at_point(point), 0.0), vec2f(field.neighbourhood, 0.0));
    while advance(&copies, 0.0) {
        let copy = stored_Copy(body.entries, copies.entry);
        let cluster = stored_Cluster(copy.cluster, 0u);
        let offset = moved(copy.pose, cluster.centre) - point;
        let area = squared(0.5 * cluster.radius * copy.scale);
        let apart = max(dot(offset, offset), area);
        let hidden = max(area / apart - 1.0 / squared(NEIGHBOURHOOD), 0.0) * f32(copies.entry != own_copy);
        sum += vec4f(offset * 0.5 * inverseSqrt(apart), 0.25) * hidden;
    }
    return sum;
}

// The densities are summed again at the point, for its normal, its colour and its shade. A ray from another surface has
// met an atom's own sphere, and sees it as a hard one.
fn field_surface(body: Body, point: vec3f, ray: vec3f, width: f32, is_seen: bool) -> Surface {
    let field = stored_Field(body.vertices, 0u);
    let blends = is_seen && field.sharpness > 0.0;
    var weights = 1e-20;
    var outward = vec3f();
    var color = vec3f();
    var shade = vec4f();
    var radii = 0.0;
    var copies = start_walk(body.tree, OwnBeam(at_point(point), 0.0), vec2f(2.0 * width, 0.0));
    while advance(&copies, 0.0) {
        let copy = stored_Copy(body.entries, copies.entry);
        let cluster = stored_Cluster(copy.cluster, 0u);
        var own_weights = 0.0;
        var own_shade = vec4f();
        var centre = vec3f();
        var atoms = walk_atoms(at_point(point), copy, cluster, field.size * select(1.0, field.reach, blends), select(2.0 * width, 0.0, blends));
        while advance(&atoms, 0.0) {
            let atom = atom_at(copy, cluster, atoms.entry);
            let radius = max(atom.radius * copy.scale * field.size, 1e-15);
            let offset = (point - moved(copy.pose, atom.centre)) / radius;
            let beyond = dot(offset, offset) - 1.0;
            // Hard spheres that touch the pixel blend near their crease, which smooths it.
            let closeness = squared(1.0 / (1.0 + min(abs(beyond) * radius * 1.5 / width, 1e3)));
            let aside = abs(offset.xy + ray.xy * offset.z) * radius - radius;
            let touches = !is_seen || (max(aside.x, aside.y) < 0.7 * width && abs(offset.z) * radius < radius + 2.0 * width);
            let weight = select(closeness * closeness * closeness * f32(touches), density(vec4f(beyond * field.sharpness)).x, blends);
            own_weights += weight;
            outward += offset * (weight / radius);
            color += atom.color * weight;
            own_shade += atom.shade * weight;
            centre += offset * (radius * weight);
            radii += radius * weight;
        }
        weights += own_weights;
        shade += vec4f(axes_of(copy.pose) * own_shade.xyz / copy.scale, own_shade.w);
        if is_seen && field.neighbourhood > 0.0 && own_weights > 0.0 {
            shade += shade_of_neighbours(body, field, copies.entry, point - centre / own_weights) * own_weights;
        }
    }

    // At an outline the normal may lean just away from the eye, and would be lit as the other side's.
    let sight = unit(ray);
    var normal = unit(outward / weights);
    normal -= sight * clamp(dot(normal, sight) + 0.01, 0.0, 0.5);
    var surface = bare_surface(unit(normal), normal);
    surface.tint = vec4f(color / weights, 1.0);
    if !is_seen {
        // Rays towards the lights start clear of the tails, which blend the atoms above their own spheres.
        surface.bulge = normal * select(0.0, 0.25 * radii / weights, field.sharpness > 0.0);
        return surface;
    }
    let hidden = max(dot(shade, vec4f(normal, 1.0)) / weights, 0.0) * SHADE.y * field.occlusion;
    let far = saturate((own.eye.z - point.z - field.cued.x) / (field.cued.y - field.cued.x)) * field.cue_share;
    surface.veil = vec4f(field.cue_color * far, mix(SHADE.x, 1.0, decay(hidden)) * (1.0 - far));
    return surface;
}

// A point of a surface as it is seen. Both sides are lit, so its normals are turned to the one that is seen.
struct Spot {
    point: vec3f,
    sight: vec3f,
    face: vec3f,
    normal: vec3f,
    // How far the curved surface lies above the facet.
    bulge: f32,
    is_front: bool,
    // The width of a pixel there, and the steps across the surface to the next column and the next row.
    width: f32,
    steps: mat2x3f,
    // Rays start this far off the surface, clear of its rounding errors.
    clearance: f32,
}

fn spot_on(surface: Surface, point: vec3f, ray: vec3f, width: f32, distance: f32, is_seen: bool) -> Spot {
    let is_front = dot(surface.face, ray) < 0.0;
    let face = select(-surface.face, surface.face, is_front);
    let normal = unit(select(surface.normal, -surface.normal, dot(surface.normal, face) < 0.0));
    var spot = Spot(point, -unit(ray), face, normal, max(dot(surface.bulge, face), 0.0), is_front, width, mat2x3f(), 0.0);
    if is_seen {
        // Each step is a pixel, slid along the ray onto the face again.
        let slide = width / min(dot(face, ray), -1e-6);
        spot.steps = mat2x3f(vec3f(width, 0.0, 0.0) - ray * (slide * face.x), vec3f(0.0, -width, 0.0) + ray * (slide * face.y));
        spot.clearance = width * 0.15 + dot(abs(point), vec3f(4e-6));
    } else {
        spot.steps = sideways(face) * width;
        spot.clearance = (length(point) + distance) * 2e-5;
    }
    return spot;
}

// A material at a point. Colours are straight.
struct Look {
    base: vec3f,
    alpha: f32,
    glow: vec3f,
    normal: vec3f,
    // The share of the sky's light that its maps let in.
    openness: f32,
    rough: f32,
    metal: f32,
    shine: f32,
    specular: vec3f,
    glass: f32,
    coat: f32,
    coat_rough: f32,
}

fn tilted(normal: vec3f, map: Map, gradients: mat2x3f, slopes: vec2f) -> vec3f {
    let across = gradients * map.turn.xz;
    let down = gradients * map.turn.yw;
    let ways = mat2x3f(unit(across - normal * dot(across, normal)), unit(down - normal * dot(down, normal)));
    return unit(normal - ways * (slopes * map.image.steepest * map.strength));
}

fn look_at(material: Material, surface: Surface, spot: Spot) -> Look {
    var look = Look(material.base, min(material.color.a, 1.0), material.glow, spot.normal, 1.0, material.rough, material.metal,
        material.shine, material.specular, material.glass, material.coat, material.coat_rough);
    var tint = surface.tint;
    if has(MAPS) && material.map_count > 0u {
        var matte = 1.0;
        for (var index = 0u; ; index++) {
            let map = stored_Map(material.maps, index);
            var mapping = surface.mapping;
            if map.is_second != 0u {
                mapping = surface.second_mapping;
            }
            let texel = read_map(map, Lookup(mapping.uv, spot.steps[0] * mapping.gradients, spot.steps[1] * mapping.gradients));
            switch map.role {
                case COLOR_ROLE: { tint *= texel; }
                case MATTE_ROLE: { matte *= matte_level(texel); }
                case SLOPES_ROLE: { look.normal = tilted(look.normal, map, mapping.gradients, texel.xy); }
                case FINISH_ROLE: {
                    look.rough *= texel.y;
                    look.metal *= texel.z;
                }
                case GLOSS_ROLE: { look.rough = 1.0 - (1.0 - look.rough) * texel.x; }
                case GLOW_ROLE: { look.glow *= texel.rgb; }
                case OCCLUSION_ROLE: { look.openness = mix(1.0, texel.x, map.strength); }
                case SPECULAR_ROLE: { look.specular *= texel.rgb; }
                case SHINE_ROLE: { look.shine *= texel.x; }
                case GLASS_ROLE: { look.glass *= texel.x; }
                case COAT_ROLE: { look.coat *= texel.x; }
                case COAT_ROUGH_ROLE: { look.coat_rough *= texel.y; }
                default: {}
            }
            if is_last(index, material.map_count, true) {
                break;
            }
        }
        tint = cut_off(material, tint) * matte;
    }
    look.base *= straight(tint);
    // Filtering leaves an opaque image a hair short of opaque.
    look.alpha *= select(tint.a, 1.0, tint.a > 0.9999);
    if has(RICH) && is(material.traits, IS_GLOSSY) {
        // Where the normal turns within a pixel, the pixel mirrors more, as a rougher surface would.
        let least = sqrt(min(surface.curvature * spot.width * 0.35, DULL * DULL));
        look.rough = max(look.rough, least);
        look.coat_rough = max(look.coat_rough, least);
    }
    return look;
}
