//! Makes a panorama of the planets and rings around a point, with the renderers that draw them for the camera.

use flyby_base::{Cache, Result};
use flyby_passes::{Assets, Lens, Pass, Passes};
use flyby_picture::{Panorama, Radiance};
use glam::{DAffine3, DMat3, DVec3, Vec2, Vec3};

use crate::Scene;

/// The pixels along the side of each face of the cube that is drawn.
const SIDE: usize = 64;
const WIDTH: usize = 256;

/// Takes directions to those of a camera that looks along an axis, forwards if `face` is even.
fn turn(face: usize) -> DMat3 {
    let back = DVec3::AXES[face / 2] * if face.is_multiple_of(2) { -1.0 } else { 1.0 };
    let up = DVec3::AXES[(face / 2 + 1) % 3];
    DMat3::from_cols(up.cross(back), up, back).transpose()
}

pub(crate) fn panorama(passes: &[Pass], assets: &Assets, cache: &Cache) -> Result<Panorama> {
    let mut faces = Vec::new();
    for turn in (0..6).map(turn) {
        let seen = passes.iter().filter_map(|pass| pass.seen_through(Lens::Fov(90.0), DAffine3::from_mat3(turn)));
        let passes = &Passes::on_clear(seen.collect());
        let scene = Scene { passes, width: SIDE, height: SIDE, assets: assets.clone(), cache, on_sample: None };
        let face = scene.raster()?;
        // Most faces show only empty space.
        faces.push(face.pixels.iter().any(|pixel| pixel.max_element() > 0.0).then(|| (turn.as_mat3(), face)));
    }
    let light = Radiance::from_fn(WIDTH, |direction| {
        let axis = direction.abs().max_position();
        let Some((turn, face)) = &faces[2 * axis + usize::from(direction[axis] < 0.0)] else { return Vec3::ZERO };
        let seen = *turn * direction;
        face.at((Vec2::new(seen.x, -seen.y) / -seen.z + 1.0) * (SIDE as f32 / 2.0)).truncate()
    });
    // A lamp that came and went from one frame to the next would flicker, so none is taken out.
    Ok(Panorama::without_lamps(&light))
}
