// A see-through cone. Places on a ray count in lengths of its direction, from its nearest point to the cone's origin.

@fragment
fn paint(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = in_frame(position);
    let ray = ray_through(own.rays, pixel);
    let way = ray.direction;
    let per_square = 1.0 / dot(way, way);
    let origin = cross(way, ray.moment) * per_square;
    let eye = dot(own.rays.eye - origin, way) * per_square;
    let caps = (vec2f(0.0, 1.0) - origin.y) / select(way.y, 1e-12, abs(way.y) < 1e-12);
    var near = max(min(caps.x, caps.y), eye);
    var far = max(caps.x, caps.y);

    // The ray is inside between the roots of a quadratic, or beyond one if it is steeper than the wall.
    let radius = 1.0 + origin.y * own.taper;
    let growth = way.y * own.taper;
    let a = dot(way.xz, way.xz) - growth * growth;
    let b = dot(origin.xz, way.xz) - radius * growth;
    let c = dot(origin.xz, origin.xz) - radius * radius;
    let roots = (vec2f(-1.0, 1.0) * sqrt(max(b * b - a * c, 0.0)) - b) / select(a, 1e-30, a == 0.0);
    near = select(near, max(near, roots.x), a > 0.0 || growth > 0.0);
    far = select(far, min(far, roots.y), a > 0.0 || growth <= 0.0);

    var share = 1.0;
    for (var index = 0u; index < own.globe_count && far > near; index++) {
        let globe = stored_Rays(own.globes, index);
        let sight = ray_through(globe, pixel);
        let depth = depth_of(globe, sight, on_sphere(sight));
        if dot(sight.moment, sight.moment) < dot(sight.direction, sight.direction) && depth > 0.0 {
            far = min(far, eye + depth / own.rays.reach);
            share = own.over_globes;
        }
    }
    if !(far > near) {
        return vec4f();
    }
    let height = saturate(origin.y + way.y * (near + far) * 0.5);
    let crossed = (far - near) * length(way * vec3f(1.0, own.length, 1.0));
    let thickness = saturate(crossed * 0.5 / (1.0 + height * own.taper + 1e-6));
    let kept = mix(own.ends.x, 1.0, eased(height * 2.0)) * mix(own.ends.y, 1.0, eased(2.0 - height * 2.0));
    return own.color * (sqrt(thickness) * kept * share);
}
