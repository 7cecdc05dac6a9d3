// The rays through pixels, in an object's own space, and where they meet its unit sphere and its x-z plane.

fn stepped(ray: Ray, step: Ray, count: f32) -> Ray {
    return Ray(ray.direction + step.direction * count, ray.moment + step.moment * count);
}

fn ray_through(rays: Rays, pixel: vec2f) -> Ray {
    let offset = pixel - rays.anchor;
    return stepped(stepped(rays.at_anchor, rays.per_column, offset.x), rays.per_row, offset.y);
}

// Where a ray enters the unit sphere, or else passes nearest to it.
fn on_sphere(ray: Ray) -> vec3f {
    let per_square = 1.0 / dot(ray.direction, ray.direction);
    let inside = max(1.0 - dot(ray.moment, ray.moment) * per_square, 0.0);
    return cross(ray.direction, ray.moment) * per_square - ray.direction * sqrt(inside * per_square);
}

fn depth_of(rays: Rays, ray: Ray, point: vec3f) -> f32 {
    return dot(point - rays.eye, ray.direction) / dot(ray.direction, ray.direction) * rays.reach;
}

struct Hit {
    point: vec3f,
    cover: f32,
    // The width of the patch that a sample stands for, in radii.
    footprint: f32,
}

// The samples are `spacing` pixels apart.
fn meet_sphere(rays: Rays, ray: Ray, spacing: f32) -> Hit {
    let per_square = 1.0 / dot(ray.direction, ray.direction);
    let miss_squared = dot(ray.moment, ray.moment) * per_square;
    let across = dot(ray.moment, rays.per_column.moment) - miss_squared * dot(ray.direction, rays.per_column.direction);
    let down = dot(ray.moment, rays.per_row.moment) - miss_squared * dot(ray.direction, rays.per_row.direction);
    let miss = sqrt(miss_squared) + 1e-20;
    let step = length(vec2f(across, down) * per_square) * spacing / miss + 1e-20;
    var cover = saturate((1.0 - miss) / step + 0.5);

    // An edge pixel is shaded at the middle of the part that the body covers.
    let inward = max(min(miss, 1.0 - cover * step * 0.5), 0.0);
    let nearest = cross(ray.direction, ray.moment) * (per_square * inward / miss);
    let facing = sqrt(max(1.0 - inward * inward, 1e-6));
    let back = facing * sqrt(per_square);
    let middle = -dot(rays.eye, ray.direction) * per_square;
    let width = rays.step_width * spacing * select(1.0, abs(middle - back), rays.has_eye != 0u);
    cover = select(0.0, cover, (rays.has_eye == 0u) | (middle > 0.0));
    return Hit(nearest - ray.direction * back, cover, width / min(sqrt(facing), facing * 2.0));
}

fn globe_uv(point: vec3f) -> vec2f {
    return saturate(vec2f(angle_of(point.x, point.z) / TAU + 0.5, angle_of(length(point.xz), point.y) / PI));
}

struct PlaneHit {
    place: vec2f,
    per_column: vec2f,
    per_row: vec2f,
    is_ahead: bool,
}

// Where a ray lands on the plane, times the height of its direction.
fn landing(ray: Ray) -> vec2f {
    return vec2f(ray.moment.z, -ray.moment.x);
}

fn meet_plane(rays: Rays, ray: Ray) -> PlaneHit {
    let is_level = abs(ray.direction.y) < 1e-12;
    let per_height = 1.0 / select(ray.direction.y, 1e-12, is_level);
    let place = landing(ray) * per_height;
    let per_column = (landing(rays.per_column) - place * rays.per_column.direction.y) * per_height;
    let per_row = (landing(rays.per_row) - place * rays.per_row.direction.y) * per_height;
    let side = select(ray.direction.y, -rays.eye.y, rays.has_eye != 0u);
    return PlaneHit(place, per_column, per_row, !is_level & (side * per_height > 0.0));
}

// How much the distance from the origin changes across a pixel.
fn radial_width(hit: PlaneHit) -> f32 {
    let outward = hit.place / (length(hit.place) + 1e-20);
    return length(vec2f(dot(outward, hit.per_column), dot(outward, hit.per_row)));
}
