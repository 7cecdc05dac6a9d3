//! Decodes what passes name, into the form in which a renderer reads it.

use std::sync::Arc;

use flyby_base::asset::{AssetId, builtin};
use flyby_base::{Result, fail, limits};
use flyby_mesh::patch::Patch;
use flyby_mesh::{Geometry, Mesh};
use flyby_passes::solids::Balls;
use flyby_passes::{Asset, AssetForm, Decoder, Need};
use flyby_picture::{Heights, Profile, Raster, Relief, Texels, Texture};
use glam::Vec2;

use super::image;

/// Two squares each way, so that `texture checker tile N N` has twice N.
fn checker() -> Texels {
    const SIDE: usize = 512;
    let level = |index: usize| if (index % SIDE < SIDE / 2) == (index / SIDE < SIDE / 2) { 255 } else { 190 };
    let rgba: Vec<u8> = (0..SIDE * SIDE).map(level).flat_map(|level| [level, level, level, 255]).collect();
    Texels::from_srgb(SIDE, SIDE, &rgba)
}

/// The cover of Voyager's record, in the manner of the real one: the record, its signal, the pulsars and hydrogen.
fn record() -> Texels {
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

fn picture(need: &Need, file: Option<&[u8]>) -> Result<::image::DynamicImage> {
    let name = need.id.builtin_name();
    match file.or_else(|| builtin::map_bytes(name?)) {
        Some(bytes) if matches!(need.form, AssetForm::Texture(_) | AssetForm::Opaque(_) | AssetForm::Pixels) => {
            image::decode(bytes, image::Meaning::Colors)
        }
        Some(bytes) => image::decode(bytes, image::Meaning::Numbers),
        None if let Some(texels) = name.and_then(generated) => Ok(image::from_texels(&texels)),
        None => fail!("the image {} has not arrived", need.id),
    }
}

fn generated(name: &str) -> Option<Texels> {
    match name {
        builtin::CHECKER => Some(checker()),
        builtin::RECORD => Some(record()),
        flyby_space::craters::NAME => {
            let Heights { width, height, levels } = flyby_space::craters::generate();
            Some(Texels::from_levels(
                width,
                height,
                &levels
                    .iter()
                    .flat_map(|level| [(level >> 8) as u8, (level >> 8) as u8, (level >> 8) as u8, 255])
                    .collect::<Vec<_>>(),
            ))
        }
        _ => flyby_space::generated_map(name),
    }
}

pub fn patches(bytes: &[u8]) -> Result<Vec<Patch>> {
    if !bytes.len().is_multiple_of(size_of::<Patch>()) {
        fail!("a set of patches ends too soon");
    }
    Ok(bytemuck::pod_collect_to_vec(bytes))
}

#[inline(never)]
fn art(bytes: &[u8]) -> Result<Asset> {
    Ok(Asset::Art { marks: flyby_art::decode(bytes)?.into(), bytes: 3 * bytes.len() })
}

/// `file` is `None` for what is built in.
pub fn decode(need: &Need, file: Option<&[u8]>) -> Result<Asset> {
    Ok(match (need.form, file) {
        (AssetForm::Profile, _) => match need.id.builtin_name().and_then(flyby_space::ring_profile) {
            Some(generate) => Asset::Profile(Arc::new(Profile::new(&generate()))),
            None => fail!("there is no ring profile {}", need.id),
        },
        (AssetForm::Mesh, Some(bytes)) => Asset::Mesh(Arc::new(Mesh::new(Geometry::decode(bytes)?))),
        (AssetForm::Patches, Some(bytes)) => Asset::Patches(patches(bytes)?.into()),
        (AssetForm::Atoms, Some(bytes)) => Asset::Atoms(Arc::new(Balls::decode(bytes)?)),
        (AssetForm::Art, Some(bytes)) => art(bytes)?,
        (AssetForm::Mesh | AssetForm::Patches | AssetForm::Atoms | AssetForm::Art, None) => {
            fail!("the model or drawing {} has not arrived", need.id)
        }
        (AssetForm::Texture(wrap), None) if let Some(texels) = need.id.builtin_name().and_then(generated) => {
            Asset::Texture(Arc::new(Texture::new(texels, wrap)))
        }
        (AssetForm::Heights | AssetForm::Relief { normals: false, .. }, None)
            if need.id.builtin_name() == Some(flyby_space::craters::NAME) =>
        {
            of_heights(need.form, flyby_space::craters::generate())
        }
        _ => of_picture(need.form, picture(need, file)?)?,
    })
}

/// Decodes the files that a function finds, and what is built in.
pub struct FileDecoder<'a, 'b>(pub &'a dyn Fn(&AssetId) -> Option<&'b [u8]>);

impl Decoder for FileDecoder<'_, '_> {
    fn decode(&self, need: &Need) -> Result<Asset> {
        decode(need, self.0(&need.id))
    }

    fn convert(&self, picture: Raster, form: AssetForm) -> Result<Asset> {
        if form == AssetForm::Pixels {
            return Ok(Asset::Pixels(Arc::new(picture)));
        }
        let width = picture.width as u32;
        let height = picture.height as u32;
        let levels = picture.into_rgba16().into_flattened();
        let image = ::image::ImageBuffer::<::image::Rgba<u16>, _>::from_raw(width, height, levels);
        of_picture(form, image.unwrap_or_default().into())
    }
}

fn of_heights(form: AssetForm, heights: Heights) -> Asset {
    match form {
        AssetForm::Relief { wrap, .. } => Asset::Relief(Arc::new(Relief::of_heights(&heights, wrap))),
        _ => Asset::Heights(Arc::new(heights)),
    }
}

pub(crate) fn of_picture(form: AssetForm, picture: ::image::DynamicImage) -> Result<Asset> {
    let width = picture.width() as usize;
    let height = picture.height() as usize;
    Ok(match form {
        AssetForm::Texture(wrap) | AssetForm::Opaque(wrap) | AssetForm::Levels(wrap) => {
            let has_alpha = picture.has_alpha() && !matches!(form, AssetForm::Opaque(_));
            let samples = if has_alpha { picture.into_rgba8().into_raw() } else { picture.into_rgb8().into_raw() };
            let is_srgb = !matches!(form, AssetForm::Levels(_));
            Asset::Texture(Arc::new(Texture::of_samples(width, height, samples, is_srgb, wrap)))
        }
        AssetForm::Relief { wrap, normals: true } => {
            Asset::Relief(Arc::new(Relief::of_normals(width, height, &picture.into_rgb8(), wrap)))
        }
        AssetForm::Heights | AssetForm::Relief { .. } => {
            of_heights(form, Heights { width, height, levels: picture.into_luma16().into_raw() })
        }
        AssetForm::Pixels => {
            let shrink = ((width * height) as f64 / limits::PICTURE_PIXELS as f64).sqrt().ceil() as u32;
            let picture = if shrink > 1 {
                picture.thumbnail(picture.width() / shrink, picture.height() / shrink)
            } else {
                picture
            };
            let levels = picture.into_rgba16();
            let mut raster =
                Raster::from_rgba16(levels.width() as usize, levels.height() as usize, levels.as_chunks().0);
            raster.light();
            Asset::Pixels(Arc::new(raster))
        }
        AssetForm::Profile | AssetForm::Mesh | AssetForm::Patches | AssetForm::Atoms | AssetForm::Art => {
            fail!("a picture cannot stand for a model or a curve")
        }
    })
}
