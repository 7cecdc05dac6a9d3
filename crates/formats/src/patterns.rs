//! The built-in images that are computed.

use flyby_picture::{Heights, Texels, noise};
use glam::{IVec2, IVec3, Vec2, Vec3};

/// Two squares each way, so that `texture checker tile N N` has twice N.
pub(crate) fn checker() -> Texels {
    const SIDE: usize = 512;
    let level = |index: usize| if (index % SIDE < SIDE / 2) == (index / SIDE < SIDE / 2) { 255 } else { 190 };
    let rgba: Vec<u8> = (0..SIDE * SIDE).map(level).flat_map(|level| [level, level, level, 255]).collect();
    Texels::from_srgb(SIDE, SIDE, &rgba)
}

/// The cover of Voyager's record, in the manner of the real one: the record, its signal, the pulsars and hydrogen.
pub(crate) fn record() -> Texels {
    const SIDE: usize = 256;
    let pixel = |index: usize| {
        let point = (Vec2::new((index % SIDE) as f32, (index / SIDE) as f32) + 0.5) * (2.0 / SIDE as f32) - 1.0;
        let circle = |x: f32, y: f32, radius: f32| (point.distance(Vec2::new(x, y)) - radius).abs();
        let stroke = |from: Vec2, along: Vec2| {
            (point - from - along * ((point - from).dot(along) / along.length_squared()).clamp(0.0, 1.0)).length()
        };
        let pulsar = |at: u32| {
            stroke(Vec2::new(-0.35, 0.42), Vec2::from_angle(at as f32 * 2.4) * (0.15 + (at * 7 % 5) as f32 * 0.05))
        };
        let wave = (point.y + 0.45 + 0.08 * libm::sinf(point.x * 50.0)).abs().max((point.x - 0.42).abs() - 0.24) * 0.4;
        let frame = ((point - Vec2::new(0.42, 0.02)).abs() - Vec2::new(0.2, 0.15)).max_element().abs();
        let marks = [
            circle(-0.38, -0.35, 0.28),
            circle(-0.38, -0.35, 0.02),
            circle(0.3, 0.58, 0.07),
            circle(0.52, 0.58, 0.07),
            circle(0.0, 0.0, 0.95),
            wave,
            frame,
        ];
        let ink = (1.6 - marks.into_iter().chain((0..14).map(pulsar)).fold(1.0, f32::min) * 128.0).clamp(0.0, 1.0);
        let [r, g, b] = [232.0, 184.0, 74.0].map(|gold| (gold * (1.0 - 0.55 * ink)) as u8);
        [r, g, b, ((1.0 - point.length()) * 128.0 * 255.0) as u8]
    };
    Texels::from_srgb(SIDE, SIDE, &(0..SIDE * SIDE).flat_map(pixel).collect::<Vec<_>>())
}

/// The heights of crumpled foil, which repeat: flat facets, with a crease where two meet.
pub(crate) fn foil() -> Heights {
    const SIDE: usize = 256;
    // Each size of crease is the distance to the nearest of some scattered points, measured to a polygon about it.
    let [coarse, fine] = [5, 13].map(|cells: i32| {
        let site = |index: i32| {
            let random = |seed: u32| noise::solid(IVec3::new(index % cells, index / cells, cells).as_vec3(), seed);
            (0.5 + Vec2::new(random(1), random(2)) * 0.45, Vec2::new(random(3), random(4)).normalize_or(Vec2::X))
        };
        let sites: Vec<(Vec2, Vec2)> = (0..cells * cells).map(site).collect();
        move |point: Vec2| {
            let point = point * cells as f32;
            let distance = |index: i32| {
                let cell = point.as_ivec2() + IVec2::new(index % 3 - 1, index / 3 - 1);
                let wrapped = cell.rem_euclid(IVec2::splat(cells));
                let (place, turn) = sites[(wrapped.y * cells + wrapped.x) as usize];
                let Vec2 { x, y } = turn.rotate(point - cell.as_vec2() - place);
                Vec3::new(x * 1.3, y * 0.9 - x * 0.5, -y * 0.8 - x * 0.7).max_element()
            };
            (0..9).map(distance).fold(1.0, f32::min) / cells as f32
        }
    });
    let level = |index: usize| {
        let point = Vec2::new((index % SIDE) as f32, (index / SIDE) as f32) / SIDE as f32;
        ((coarse(point) + 0.7 * fine(point)) * 3.9 * 65535.0) as u16
    };
    Heights { width: SIDE, height: SIDE, levels: (0..SIDE * SIDE).map(level).collect() }
}
