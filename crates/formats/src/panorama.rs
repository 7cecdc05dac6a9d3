//! Panoramas that light a scene: those of files, and the two that are built in.

use flyby_base::asset::builtin;
use flyby_base::{Result, fail};
use flyby_passes::Need;
use flyby_picture::{Harmonics, KeyLight, Panorama, Radiance, Texels, linear_from_srgb, srgb_from_linear};
use glam::{Vec2, Vec3};
use image::DynamicImage;

/// A larger picture is reduced to this width.
const WIDEST: u32 = 4096;
const STUDIO_WIDTH: usize = 512;
/// The built-in photograph holds a light L as L / (1 + L times this), which keeps its sky from clipping.
const SQUEEZE: f32 = 0.85;
const OUTDOOR_SUN: KeyLight =
    KeyLight { toward: Vec3::new(-0.5, 0.643, 0.58), radius: 0.02, color: Vec3::new(0.6, 0.55, 0.46) };

/// A picture of any brightness, clipped to what a screen shows.
pub(crate) fn on_screen(Radiance(texels): &Radiance) -> DynamicImage {
    let level = |light: f32| (srgb_from_linear(light) * 255.0 + 0.5) as u8;
    let levels = texels.packed.iter().flat_map(|&texel| Radiance::unpack(texel).to_array().map(level));
    image::RgbImage::from_raw(texels.width as u32, texels.height as u32, levels.collect()).unwrap_or_default().into()
}

/// The light of an ordinary picture, with `expand` applied to each channel.
fn light_of(picture: DynamicImage, expand: fn(f32) -> f32) -> Radiance {
    let picture =
        if picture.width().max(picture.height()) > WIDEST { picture.thumbnail(WIDEST, WIDEST) } else { picture };
    let lights: [f32; 256] = std::array::from_fn(|level| expand(linear_from_srgb(level as f32 / 255.0)));
    let picture = picture.into_rgb8();
    let texel = |pixel: &image::Rgb<u8>| Radiance::pack(pixel.0.map(|level| lights[usize::from(level)]).into());
    let packed = picture.pixels().map(texel).collect();
    Radiance(Texels { width: picture.width() as usize, height: picture.height() as usize, packed })
}

pub(crate) fn of_picture(picture: DynamicImage) -> Panorama {
    Panorama::new(light_of(picture, |light| light))
}

/// The panorama of a packed file, or one that is built in. `None` for any other picture.
pub(crate) fn decode(need: &Need, file: Option<&[u8]>) -> Result<Option<Panorama>> {
    Ok(match (need.id.builtin_name(), file.or_else(|| builtin::map_bytes(need.id.builtin_name()?))) {
        (Some(builtin::STUDIO), _) => Some(studio()),
        (Some(builtin::OUTDOORS), None) => fail!("the panorama {} has not arrived", need.id),
        (Some(builtin::OUTDOORS), Some(bytes)) => {
            let picture = super::image::decode(bytes, super::image::Meaning::Numbers)?;
            let light = light_of(picture, |squeezed| squeezed / (1.0 - SQUEEZE * squeezed));
            Some(Panorama::of_parts(
                vec![KeyLight { toward: OUTDOOR_SUN.toward.normalize(), ..OUTDOOR_SUN }],
                &light,
                &light,
            ))
        }
        (_, bytes) => bytes.and_then(Radiance::decode).map(Panorama::new),
    })
}

/// A photographer's lamp behind a rectangle of cloth, which is brightest in its middle.
struct Softbox {
    /// Its direction, and its right and top edges divided by their distances from its middle.
    axes: [Vec3; 3],
    light: Vec3,
}

impl Softbox {
    /// `half` is its size at a distance of 1.
    fn new(toward: Vec3, half: Vec2, light: Vec3) -> Self {
        let toward = toward.normalize();
        let right = Vec3::Y.cross(toward).normalize();
        Self { axes: [toward, right / half.x, toward.cross(right) / half.y], light }
    }

    fn at(&self, direction: Vec3) -> Vec3 {
        let ahead = direction.dot(self.axes[0]);
        if ahead < 0.3 {
            return Vec3::ZERO;
        }
        let place = Vec2::new(direction.dot(self.axes[1]), direction.dot(self.axes[2])) / ahead;
        let beyond = (place.abs() - 0.75).max(Vec2::ZERO).length();
        self.light * ease(0.32, 0.18, beyond) * (1.15 - 0.22 * place.length_squared())
    }
}

/// It runs smoothly from 0 to 1 as `value` runs from `from` to `to`.
fn ease(from: f32, to: f32, value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// A room with a white floor, seen from +z: a warm key over the left shoulder, a cool fill, a top light and two rims.
///
/// Matt surfaces get a dimmer room than mirrors see. So a colour keeps its value and its shading, and metal, which shows
/// nothing but the room, is as bright as paint beside it.
fn studio() -> Panorama {
    let key = KeyLight { toward: builtin::STUDIO_KEY.into(), radius: 0.24, color: Vec3::new(0.63, 0.605, 0.565) };
    let key_half = Vec2::new(0.2, 0.25);
    let key_box = Softbox::new(key.toward, key_half, key.color * (0.82 / key_half.element_product()));
    let others = [
        Softbox::new(Vec3::new(0.9, 0.15, 0.55), Vec2::new(0.2, 0.55), Vec3::new(1.3, 1.38, 1.5)),
        Softbox::new(Vec3::new(0.1, 0.8, -0.6), Vec2::new(0.9, 0.55), Vec3::splat(0.8)),
        Softbox::new(Vec3::new(0.85, 0.25, -0.55), Vec2::new(0.12, 0.5), Vec3::splat(2.6)),
        Softbox::new(Vec3::new(-0.85, 0.2, -0.5), Vec2::new(0.1, 0.45), Vec3::splat(1.7)),
    ];
    let soft = |direction: Vec3| {
        let Vec3 { x, y, z } = direction;
        let behind_camera = ease(0.2, 1.0, z);
        let wall =
            Vec3::new(0.97, 1.0, 1.07) * (0.05 + 0.27 * ease(0.1, 0.9, y) + 0.26 * behind_camera * behind_camera);
        // The floor is brightest far off and to the left, so that a flat face of metal is never one flat grey. It is
        // warm, since dim gold would look green.
        let floor = Vec3::new(1.05, 0.95, 0.88) * ((0.2 + 0.7 * ease(-1.1, -0.3, y)) * (0.74 - 0.42 * x + 0.12 * z));
        let room = floor.lerp(wall, ease(0.04, 0.14, y));
        others.iter().fold(room, |sum, softbox| sum + softbox.at(direction))
    };
    let mirrored = Radiance::from_fn(STUDIO_WIDTH, |direction| soft(direction) + key_box.at(direction));
    let mut studio = Panorama::of_parts(vec![key], &mirrored, &Radiance::from_fn(STUDIO_WIDTH / 2, soft));
    studio.harmonics = Harmonics::graded(0.26, Vec3::new(0.1, 0.1, 0.22));
    studio
}
