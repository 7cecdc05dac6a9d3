//! glTF's materials as Flyby's.

use std::collections::HashMap;

use flyby_base::asset::AssetId;
use flyby_base::quoted;
use flyby_model::Model;
use flyby_passes::solids::{Bump, Finish, Material};
use flyby_picture::Wrap;
use glam::{Vec3, Vec4};
use gltf::material::AlphaMode;
use gltf::texture::WrappingMode;
use gltf::{Document, Texture};

use super::data::{Data, fetch};
use crate::Neighbours;

pub(super) struct Materials<'a, 'b> {
    document: &'a Document,
    neighbours: &'a mut Neighbours<'b>,
    images: HashMap<usize, Option<AssetId>>,
}

impl<'a, 'b> Materials<'a, 'b> {
    pub fn new(document: &'a Document, neighbours: &'a mut Neighbours<'b>) -> Self {
        Self { document, neighbours, images: HashMap::new() }
    }

    fn image(&mut self, texture: &Texture, data: &Data, model: &mut Model) -> Option<AssetId> {
        // From the JSON, since the library's own view of an image panics if it lacks a field.
        let index = self.document.as_json().textures[texture.index()].source.value();
        let image = self.document.as_json().images.get(index)?;
        let read = || {
            let name = image.uri.as_ref().filter(|uri| !uri.starts_with("data:")).or(image.name.as_ref());
            let name = name.cloned().unwrap_or_else(|| format!("number {index}"));
            let bytes = match (image.buffer_view, &image.uri) {
                (Some(view), _) => {
                    self.document.views().nth(view.value()).and_then(|found| data.bytes(&found).ok()).map(Into::into)
                }
                (None, uri) => uri.as_ref().and_then(|uri| fetch(uri, self.neighbours).ok()?),
            };
            let Some(bytes) = bytes else {
                model.skip(format!("the image {}, which is not beside it", quoted(&name)));
                return None;
            };
            self.neighbours.keep_image(bytes, &name, model)
        };
        self.images.entry(index).or_insert_with(read).clone()
    }

    /// `None` for a primitive that has no material.
    pub fn get(&mut self, own: &gltf::Material, data: &Data, model: &mut Model) -> Option<Material> {
        own.index()?;
        let surface = own.pbr_metallic_roughness();
        let mut material = Material::default();
        let factor = Vec4::from(surface.base_color_factor()).clamp(Vec4::ZERO, Vec4::ONE);
        material.color = factor.with_w(1.0) * if own.alpha_mode() == AlphaMode::Blend { factor.w } else { 1.0 };
        material.cutoff = match own.alpha_mode() {
            AlphaMode::Opaque => Some(0.0),
            AlphaMode::Mask => Some((own.alpha_cutoff().unwrap_or(0.5) / factor.w.max(1e-6)).min(2.0)),
            AlphaMode::Blend => None,
        };
        let [rough, metal] =
            [surface.roughness_factor(), surface.metallic_factor()].map(|factor| factor.clamp(0.0, 1.0));
        material.finish = Finish { rough, metal, shine: 1.0, unlit: f32::from(own.unlit()) };

        if let Some(info) = surface.base_color_texture() {
            material.texture = self.image(&info.texture(), data, model);
            let sampler = info.texture().sampler();
            match [sampler.wrap_s(), sampler.wrap_t()] {
                [WrappingMode::ClampToEdge, WrappingMode::ClampToEdge] => material.wrap = Wrap::Flat,
                modes if modes.contains(&WrappingMode::MirroredRepeat) => {
                    model.skip("the mirroring of a repeated texture");
                }
                _ => {}
            }
            if let Some(placing) = info.texture_transform() {
                material.tiles = Vec4::from_slice(&[placing.scale(), placing.offset()].concat())
                    .clamp(Vec4::splat(-1e6), Vec4::splat(1e6));
                if placing.rotation() != 0.0 {
                    model.skip("the rotation of a texture");
                }
            }
        }
        material.finish_map =
            surface.metallic_roughness_texture().and_then(|info| self.image(&info.texture(), data, model));
        material.bump = own.normal_texture().and_then(|info| {
            Some(Bump {
                image: self.image(&info.texture(), data, model)?,
                depth: info.scale().clamp(-100.0, 100.0),
                normals: true,
            })
        });
        if own.occlusion_texture().is_some() {
            model.skip("occlusion maps");
        }
        match own.emissive_texture() {
            Some(_) => model.skip("emissive maps"),
            None => {
                let glow = Vec3::from(own.emissive_factor()) * own.emissive_strength().unwrap_or(1.0);
                material.glow = glow.max(Vec3::ZERO).min(Vec3::splat(1e6));
            }
        }
        Some(material)
    }
}
