//! Blinn's enzymes: a lump of blobs at seeded random places.

use flyby_passes::solids::Balls;
use glam::{Vec3, Vec3Swizzles};

use super::Molecule;

/// With a `hole`, it is a ring about y.
pub fn enzyme(radius: f32, hole: f32, count: u32, color: Vec3, seed: u64) -> Molecule {
    let mut random = fastrand::Rng::with_seed(seed);
    let (body, middle) = if hole > 0.0 { ((radius - hole) / 2.0, hole.midpoint(radius)) } else { (radius, 0.0) };
    // Together they about fill it.
    let volume = if hole > 0.0 { 4.7 * middle * body * body } else { body * body * body };
    let size = (0.92 * libm::cbrtf(volume / count as f32)).min(0.9 * body);
    let ball = |_| {
        let tries = std::iter::repeat_with(|| Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0);
        let offset = tries.take(64).find(|offset| offset.length() < 1.0).unwrap_or_default() * (body - 0.7 * size);
        let around = glam::Vec2::from_angle(random.f32() * std::f32::consts::TAU).extend(0.0).xzy() * middle;
        let Vec3 { x, y, z } = around + offset;
        let tone = color * (0.75 + 0.4 * random.f32());
        [x, y, z, size * (0.7 + 0.45 * random.f32()), tone.x, tone.y, tone.z]
    };
    Molecule::of_blobs(Balls { balls: (0..count).map(ball).collect(), ..Balls::default() })
}
