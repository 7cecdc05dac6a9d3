// The items of a pass of solids, and the camera that sees them.

const FAR = 1e30;

// A tag is one more than an item's number, below the number of one of its surfaces. It is 0 where there is nothing.
const ITEM_BITS = 19u;

fn tag_of(item: u32, surface: u32) -> u32 {
    return (item + 1u) | (surface << ITEM_BITS);
}

fn item_of(tag: u32) -> u32 {
    return (tag & ((1u << ITEM_BITS) - 1u)) - 1u;
}

// The one item of a pass needs no list.
fn item_at(index: u32) -> Item {
    if has(SEVERAL_ITEMS) {
        return stored_Item(own.items, index);
    }
    return own.item;
}

fn body_of(item: Item) -> Body {
    if has(SEVERAL_ITEMS) {
        return stored_Body(own.bodies, item.body);
    }
    return own.body;
}

fn material_of(item: Item) -> Material {
    if has(SEVERAL_ITEMS) {
        return stored_Material(own.materials, item.material);
    }
    return own.material;
}

fn is(traits: u32, wanted: u32) -> bool {
    return (traits & wanted) != 0u;
}

fn axes_of(pose: mat3x4f) -> mat3x3f {
    return transpose(mat3x3f(pose[0].xyz, pose[1].xyz, pose[2].xyz));
}

fn origin_of(pose: mat3x4f) -> vec3f {
    return vec3f(pose[0].w, pose[1].w, pose[2].w);
}

fn inverse(axes: mat3x3f) -> mat3x3f {
    let first = cross(axes[1], axes[2]);
    return transpose(mat3x3f(first, cross(axes[2], axes[0]), cross(axes[0], axes[1]))) * (1.0 / dot(first, axes[0]));
}

// The longest of a pose's axes.
fn scale_of(pose: mat3x4f) -> f32 {
    let axes = axes_of(pose);
    return sqrt(largest(vec3f(dot(axes[0], axes[0]), dot(axes[1], axes[1]), dot(axes[2], axes[2]))));
}

// Takes normals where a pose takes their surface, and keeps their length near 1.
fn normals_of(pose: mat3x4f) -> mat3x3f {
    let axes = axes_of(pose) * (1.0 / scale_of(pose));
    return mat3x3f(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
}

fn handedness(item: Item) -> f32 {
    return select(1.0, -1.0, is(item.traits, IS_MIRRORED));
}

fn stored_floats(at: u32) -> vec4f {
    return bitcast<vec4f>(shapes[at]);
}

// Where a vertex is drawn. The hull that makes an outline is swollen along its normals.
fn position_of(item: Item, body: Body, vertex: u32) -> vec3f {
    var position = stored_floats(body.vertices + 2u * vertex).xyz;
    if has(HULLS) && item.swell > 0.0 {
        position += stored_floats(body.vertices + 2u * vertex + 1u).xyz * item.swell;
    }
    return position;
}

struct Sight {
    origin: vec3f,
    // It is one unit deep.
    direction: vec3f,
}

fn sight_through(pixel: vec2f) -> Sight {
    let across = (pixel - strip.frame / 2.0) * vec2f(own.pixel, -own.pixel);
    if own.is_flat != 0u {
        return Sight(vec3f(across, own.eye.z), vec3f(0.0, 0.0, -1.0));
    }
    return Sight(own.eye, vec3f(across + own.lean, -1.0));
}

fn pixel_width(depth: f32) -> f32 {
    return own.pixel * select(depth, 1.0, own.is_flat != 0u);
}

// The nearness for a depth, and the reverse too. It is linear across a flat face on the screen.
fn nearness(depth: f32) -> f32 {
    return select(1.0 / max(depth, 1e-20), 2.0 * own.eye.z - depth, own.is_flat != 0u);
}

// A point's place in pixels and its nearness, each times the last part.
fn projected(point: vec3f) -> vec4f {
    let w = select(-point.z, 1.0, own.is_flat != 0u);
    let across = (point.xy - own.eye.xy + own.lean * point.z) * vec2f(own.focal, -own.focal);
    return vec4f(across + strip.frame / 2.0 * w, select(1.0, point.z + own.eye.z, own.is_flat != 0u), w);
}

// A unit vector in two numbers, as a place on an unfolded octahedron.
fn folded(direction: vec3f) -> u32 {
    let place = direction.xy / (abs(direction.x) + abs(direction.y) + abs(direction.z));
    let beyond = (1.0 - abs(place.yx)) * select(vec2f(-1.0), vec2f(1.0), place >= vec2f());
    return pack2x16snorm(select(place, beyond, direction.z < 0.0));
}

fn unfolded(word: u32) -> vec3f {
    let place = unpack2x16snorm(word);
    let z = 1.0 - abs(place.x) - abs(place.y);
    return unit(vec3f(place + min(z, 0.0) * select(vec2f(-1.0), vec2f(1.0), place >= vec2f()), z));
}
