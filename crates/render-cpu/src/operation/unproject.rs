//! From photographs of a globe to its map: the planet renderer, run backwards.

use std::sync::Arc;

use flyby_passes::{FLAT_HEIGHT, Photograph};
use flyby_picture::Raster;
use glam::{Vec2, Vec3, Vec4};

use super::Chart;
use super::chart::on_globe;

/// Gives, for a point of the globe, its own colour times how well that is seen and lit.
fn reader<'a>(photograph: &'a Photograph, image: &'a Raster, texel: f32) -> impl Fn(Vec3) -> Vec4 + 'a {
    let toward = on_globe(photograph.from);
    let east = on_globe(Vec2::new(photograph.from.x + 90.0, 0.0));
    let sun = photograph.sun.map(on_globe);
    let north = toward.cross(east);
    let per_unit = Vec2::new(1.0, -1.0) * image.height as f32 / FLAT_HEIGHT as f32;
    // Seen from near by, the limb is a smaller circle, nearer to the camera.
    let turn = Vec2::from_angle(photograph.roll.to_radians())
        * photograph.radius
        * (1.0 - photograph.nearness * photograph.nearness).sqrt();
    move |point| {
        let facing = point.dot((toward - point * photograph.nearness).normalize());
        let lit = sun.map_or(1.0, |sun| point.dot(sun));
        let trust = (facing - 0.1).max(0.0) * (lit - 0.08).max(0.0);
        if trust <= 0.0 {
            return Vec4::ZERO;
        }
        let seen = Vec2::new(point.dot(east), point.dot(north)) / (1.0 - point.dot(toward) * photograph.nearness);
        let footprint = texel * photograph.radius * per_unit.x * facing;
        let light = image.over(
            image.size() / 2.0 + (photograph.centre + turn.rotate(seen)) * per_unit,
            Vec2::X * footprint,
            Vec2::Y * footprint,
            false,
        );
        let shading =
            if sun.is_some() { lit + (2.0 * lit / (lit + facing + 0.05) - lit) * photograph.dust } else { 1.0 };
        (light / shading).with_w(light.w) * trust * trust
    }
}

/// Each place takes most from the photographs that show it best, and fades out where none shows it well.
pub(super) fn onto(map: &mut Raster, photographs: &[Photograph], images: &[Arc<Raster>]) {
    const ENOUGH: f32 = 1e-3;
    let chart = Chart::new(map, true);
    let readers: Vec<_> =
        photographs.iter().zip(images).map(|(photograph, image)| reader(photograph, image, chart.pixel())).collect();
    for (pixel, point) in map.pixels.iter_mut().zip(chart.points()) {
        let sum: Vec4 = readers.iter().map(|read| read(point)).sum();
        let top = sum / sum.w.max(ENOUGH);
        *pixel = top + *pixel * (1.0 - top.w);
    }
}
