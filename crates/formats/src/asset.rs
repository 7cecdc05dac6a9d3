//! Decodes what passes name, into the form in which a renderer reads it.

use std::sync::Arc;

use flyby_base::asset::{AssetId, builtin};
use flyby_base::{Cache, Result, fail, limits};
use flyby_mesh::patch::Patch;
use flyby_mesh::{Geometry, Mesh};
use flyby_passes::solids::Balls;
use flyby_passes::{Asset, AssetForm, Decoder, Need, Passes};
use flyby_picture::{GreyMap, Heights, Profile, Raster, Relief, Texels, Texture};

use super::{image, panorama, patterns};

fn picture(need: &Need, file: Option<&[u8]>) -> Result<::image::DynamicImage> {
    let name = need.id.builtin_name();
    match file.or_else(|| builtin::map_bytes(name?)) {
        Some(bytes)
            if matches!(
                need.form,
                AssetForm::Texture(_) | AssetForm::Opaque(_) | AssetForm::Pixels | AssetForm::Panorama
            ) =>
        {
            image::decode(bytes, image::Meaning::Colors)
        }
        Some(bytes) => image::decode(bytes, image::Meaning::Numbers),
        None if let Some(texels) = name.and_then(generated) => Ok(image::from_texels(&texels)),
        None => fail!("the image {} has not arrived", need.id),
    }
}

fn generated_heights(name: &str) -> Option<Heights> {
    match name {
        builtin::FOIL => Some(patterns::foil()),
        flyby_space::craters::NAME => Some(flyby_space::craters::generate()),
        flyby_space::craters::PLUTO => Some(flyby_space::craters::of_pluto()),
        _ => None,
    }
}

fn generated(name: &str) -> Option<Texels> {
    match name {
        builtin::CHECKER => Some(patterns::checker()),
        builtin::RECORD => Some(patterns::record()),
        _ if let Some(Heights { width, height, levels }) = generated_heights(name) => {
            let greys = levels.iter().map(|level| (level >> 8) as u8);
            Some(Texels::from_levels(
                width,
                height,
                &greys.flat_map(|grey| [grey, grey, grey, 255]).collect::<Vec<_>>(),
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
            if let Some(heights) = need.id.builtin_name().and_then(generated_heights) =>
        {
            of_heights(need.form, heights)
        }
        (AssetForm::Panorama, _) if let Some(panorama) = panorama::decode(need, file)? => {
            Asset::Panorama(Arc::new(panorama))
        }
        _ => of_picture(need.form, picture(need, file)?)?,
    })
}

/// The names of the files that a worker must be given before it can paint some passes.
pub fn missing_files(passes: &Passes, cache: &Cache) -> Vec<String> {
    let is_file = |id: &AssetId| match id.builtin_name() {
        Some(name) => builtin::is_file(name),
        None => !id.is_made(),
    };
    let is_missing = |need: &Need| is_file(&need.id) && cache.get::<Asset>(need).is_none();
    passes.needs().into_iter().filter(is_missing).map(|need| need.id.to_string()).collect()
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
        AssetForm::Texture(wrap)
        | AssetForm::Opaque(wrap)
        | AssetForm::Levels(wrap)
        | AssetForm::OpaqueLevels(wrap) => {
            let has_alpha = picture.has_alpha() && matches!(form, AssetForm::Texture(_) | AssetForm::Levels(_));
            let samples = if has_alpha { picture.into_rgba8().into_raw() } else { picture.into_rgb8().into_raw() };
            let is_srgb = matches!(form, AssetForm::Texture(_) | AssetForm::Opaque(_));
            Asset::Texture(Arc::new(Texture::of_samples(width, height, samples, is_srgb, wrap)))
        }
        AssetForm::Alpha(wrap) => {
            let samples = picture.into_rgba8().pixels().flat_map(|pixel| [pixel[3]; 3]).collect();
            Asset::Texture(Arc::new(Texture::of_samples(width, height, samples, false, wrap)))
        }
        AssetForm::Grey => {
            let covered = |&[level, alpha]: &[u8; 2]| (u16::from(level) * u16::from(alpha) / 255) as u8;
            let levels = match picture.has_alpha() {
                true => picture.into_luma_alpha8().as_chunks().0.iter().map(covered).collect(),
                false => picture.into_luma8().into_raw(),
            };
            Asset::Grey(Arc::new(GreyMap::new(width, height, levels)))
        }
        AssetForm::Panorama => Asset::Panorama(Arc::new(panorama::of_picture(picture))),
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
