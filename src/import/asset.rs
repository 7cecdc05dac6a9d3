//! Decodes what passes name, into the form in which a renderer reads it.

use std::sync::Arc;

use super::image;
use crate::asset::builtin;
use crate::mesh::patch::Patch;
use crate::mesh::{Geometry, Mesh};
use crate::picture::{Heights, Profile, Relief, Texels, Texture};
use crate::render::{Asset, Form, Need};
use crate::source::{Result, fail};
use crate::space;

/// Two squares each way, so that `texture checker tile N N` has twice N.
fn checker() -> Texels {
    const SIDE: usize = 512;
    let level = |index: usize| if (index % SIDE < SIDE / 2) == (index / SIDE < SIDE / 2) { 255 } else { 190 };
    let rgba: Vec<u8> = (0..SIDE * SIDE).map(level).flat_map(|level| [level, level, level, 255]).collect();
    Texels::from_srgb(SIDE, SIDE, &rgba)
}

fn picture(need: &Need, file: Option<&[u8]>) -> Result<::image::DynamicImage> {
    let name = need.id.builtin_name();
    match file.or_else(|| builtin::map_bytes(name?)) {
        Some(bytes) => image::decode(bytes),
        None if let Some(texels) = name.and_then(generated) => Ok(image::from_texels(&texels)),
        None => fail!("the image {} has not arrived", need.id),
    }
}

fn generated(name: &str) -> Option<Texels> {
    if name == builtin::CHECKER { Some(checker()) } else { space::generated_map(name) }
}

pub(crate) fn patches(bytes: &[u8]) -> Result<Vec<Patch>> {
    if !bytes.len().is_multiple_of(size_of::<Patch>()) {
        fail!("a set of patches ends too soon");
    }
    Ok(bytemuck::pod_collect_to_vec(bytes))
}

/// `file` is `None` for what is built in.
pub(crate) fn decode(need: &Need, file: Option<&[u8]>) -> Result<Asset> {
    let texture = |texels, wrap| Asset::Texture(Arc::new(Texture::new(texels, wrap)));
    let heights = || -> Result<Heights> {
        let grey = picture(need, file)?.into_luma16();
        Ok(Heights { width: grey.width() as usize, height: grey.height() as usize, levels: grey.into_raw() })
    };
    Ok(match (need.form, file) {
        (Form::Profile, _) => Asset::Profile(Arc::new(Profile::new(&space::saturn_rings::generate()))),
        (Form::Mesh, Some(bytes)) => Asset::Mesh(Arc::new(Mesh::new(Geometry::decode(bytes)?))),
        (Form::Patches, Some(bytes)) => Asset::Patches(patches(bytes)?.into()),
        (Form::Mesh | Form::Patches, None) => fail!("the model {} has not arrived", need.id),
        (Form::Texture(wrap), None) if let Some(texels) = need.id.builtin_name().and_then(generated) => {
            texture(texels, wrap)
        }
        (Form::Texture(wrap) | Form::Opaque(wrap) | Form::Levels(wrap), _) => {
            let mut pixels = picture(need, file)?.into_rgba8();
            if let Form::Opaque(_) = need.form {
                pixels.pixels_mut().for_each(|pixel| pixel[3] = 255);
            }
            let read = if let Form::Levels(_) = need.form { Texels::from_levels } else { Texels::from_srgb };
            texture(read(pixels.width() as usize, pixels.height() as usize, &pixels), wrap)
        }
        (Form::Heights, _) => Asset::Heights(Arc::new(heights()?)),
        (Form::Relief { wrap, normals: false }, _) => Asset::Relief(Arc::new(Relief::of_heights(&heights()?, wrap))),
        (Form::Relief { wrap, normals: true }, _) => {
            let pixels = picture(need, file)?.into_rgb8();
            Asset::Relief(Arc::new(Relief::of_normals(
                pixels.width() as usize,
                pixels.height() as usize,
                &pixels,
                wrap,
            )))
        }
    })
}
