//! glTF's materials as Flyby's.

use std::collections::HashMap;

use flyby_base::asset::AssetId;
use flyby_base::quoted;
use flyby_model::Model;
use flyby_passes::solids::{Edge, Map, MapRole, Material, Volume};
use glam::{Affine2, Vec2, Vec3, Vec4};
use serde_json::Value;

use super::data::Data;
use super::schema::{index, number, numbers};

pub(super) const EXTENSIONS: [&str; 12] = [
    "KHR_materials_clearcoat",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_volume",
    "KHR_texture_transform",
    IMAGE_SOURCES[0],
    IMAGE_SOURCES[1],
    IMAGE_SOURCES[2],
];
/// The extensions that give a texture its image.
const IMAGE_SOURCES: [&str; 3] = ["EXT_texture_webp", "KHR_texture_basisu", "EXT_texture_avif"];
/// What a surface of the usual refractive index mirrors when it is seen squarely.
const USUAL_MIRRORING: f32 = 0.04;
const NEAREST: usize = 9728;

/// A material, and what it needs of a mesh.
#[derive(Clone, Default)]
pub(super) struct Surface {
    /// `None` if the file gives none.
    pub material: Option<Material>,
    /// The sets of texture coordinates that its maps take as their first and second.
    pub sets: Vec<usize>,
    pub has_alpha: bool,
}

#[derive(Default)]
pub(super) struct Materials {
    images: HashMap<usize, Option<AssetId>>,
}

fn share(value: &Value, default: f32) -> f32 {
    number(value, default).clamp(0.0, 1.0)
}

fn color(value: &Value, default: f32) -> Vec3 {
    Vec3::from(numbers(value, [default; 3])).max(Vec3::ZERO)
}

fn volume(own: &Value) -> Option<Volume> {
    let thickness = number(&own["thicknessFactor"], 0.0);
    let depth = color(&own["attenuationColor"], 1.0).map(|part| -libm::logf(part.clamp(1e-4, 1.0)));
    let distance = number(&own["attenuationDistance"], f32::INFINITY).max(1e-9);
    (thickness > 0.0).then_some(Volume { absorption: depth / distance, thickness })
}

/// All of a material but its maps.
fn factors(own: &Value) -> Material {
    let extension = |name: &str| &own["extensions"][format!("KHR_materials_{name}")];
    let usual = &own["pbrMetallicRoughness"];
    let glossy = extension("pbrSpecularGlossiness");
    let strength = number(&extension("emissive_strength")["emissiveStrength"], 1.0).clamp(0.0, 1e6);
    let mut material = Material {
        glow: color(&own["emissiveFactor"], 0.0).min(Vec3::splat(1e3)) * strength,
        specular: extension("specular").get("specularColorFactor").map(|factor| color(factor, 1.0)),
        volume: volume(extension("volume")),
        one_sided: own["doubleSided"] != true,
        ..Material::default()
    };
    let finish = &mut material.finish;
    finish.rough = share(&usual["roughnessFactor"], 1.0);
    finish.metal = share(&usual["metallicFactor"], 1.0);
    finish.shine = share(&extension("specular")["specularFactor"], 1.0);
    finish.glass = share(&extension("transmission")["transmissionFactor"], 0.0);
    finish.coat = share(&extension("clearcoat")["clearcoatFactor"], 0.0);
    finish.coat_rough = share(&extension("clearcoat")["clearcoatRoughnessFactor"], 0.0);
    // An index of 0 stands for an infinite one, with which the specular colour is all that counts.
    finish.index = Some(number(&extension("ior")["ior"], 1.5)).filter(|index| *index >= 1.0).unwrap_or(1e4);
    let mut factor = &usual["baseColorFactor"];
    if glossy.is_object() {
        finish.rough = 1.0 - share(&glossy["glossinessFactor"], 1.0);
        finish.metal = 0.0;
        material.specular = Some(color(&glossy["specularFactor"], 1.0) / USUAL_MIRRORING);
        factor = &glossy["diffuseFactor"];
    }
    if extension("unlit").is_object() {
        finish.unlit = 1.0;
        material.glow = Vec3::ZERO;
    }

    let factor = Vec4::from(numbers(factor, [1.0; 4])).clamp(Vec4::ZERO, Vec4::ONE);
    material.color = factor.with_w(1.0);
    match own["alphaMode"].as_str() {
        Some("BLEND") => material.color *= factor.w,
        Some("MASK") => {
            let cutoff = number(&own["alphaCutoff"], 0.5) / factor.w.max(1e-6);
            material.color *= f32::from(cutoff <= 1.0);
            material.cutoff = Some(cutoff.clamp(0.0, 1.0));
        }
        _ => material.cutoff = Some(0.0),
    }
    material
}

/// Each texture that a material may name, with what it does.
fn slots(own: &Value) -> Vec<(MapRole, &Value)> {
    let extension = |name: &str| &own["extensions"][format!("KHR_materials_{name}")];
    let usual = &own["pbrMetallicRoughness"];
    let glossy = extension("pbrSpecularGlossiness");
    let mut slots = if glossy.is_object() {
        let both = &glossy["specularGlossinessTexture"];
        vec![(MapRole::Color, &glossy["diffuseTexture"]), (MapRole::Specular, both), (MapRole::Gloss, both)]
    } else {
        vec![
            (MapRole::Color, &usual["baseColorTexture"]),
            (MapRole::Finish, &usual["metallicRoughnessTexture"]),
            (MapRole::Specular, &extension("specular")["specularColorTexture"]),
            (MapRole::Shine, &extension("specular")["specularTexture"]),
        ]
    };
    slots.extend([
        (MapRole::Normals, &own["normalTexture"]),
        (MapRole::Glow, &own["emissiveTexture"]),
        (MapRole::Occlusion, &own["occlusionTexture"]),
        (MapRole::Glass, &extension("transmission")["transmissionTexture"]),
        (MapRole::Coat, &extension("clearcoat")["clearcoatTexture"]),
        (MapRole::CoatRough, &extension("clearcoat")["clearcoatRoughnessTexture"]),
    ]);
    slots.truncate(if extension("unlit").is_object() { 1 } else { slots.len() });
    slots
}

/// How a texture lies on its surface.
fn placed(map: Map, slot: &Value, sampler: &Value) -> Map {
    let placing = &slot["extensions"]["KHR_texture_transform"];
    let [scale, offset] =
        [("scale", 1.0), ("offset", 0.0)].map(|(name, usual)| Vec2::from(numbers(&placing[name], [usual; 2])));
    let edge = |mode: &Value| match index(mode) {
        Some(33071) => Edge::Clamp,
        Some(33648) => Edge::Mirror,
        _ => Edge::Repeat,
    };
    Map {
        strength: if map.role == MapRole::Normals {
            number(&slot["scale"], 1.0)
        } else {
            share(&slot["strength"], 1.0)
        },
        // The angle runs anticlockwise on the image, whose v runs down.
        transform: Affine2::from_scale_angle_translation(scale, -number(&placing["rotation"], 0.0), offset),
        edges: [edge(&sampler["wrapS"]), edge(&sampler["wrapT"])],
        nearest: index(&sampler["magFilter"]) == Some(NEAREST),
        ..map
    }
}

impl Materials {
    fn image(&mut self, number: usize, data: &mut Data, model: &mut Model) -> Option<AssetId> {
        let image = &data.document.images[number];
        let read = || {
            let uri = image["uri"].as_str();
            let name = uri.filter(|uri| !uri.starts_with("data:")).or(image["name"].as_str());
            let name = name.map_or_else(|| format!("number {number}"), str::to_owned);
            let bytes = match index(&image["bufferView"]) {
                Some(view) => data.view(view).ok().map(|bytes| bytes[..].into()),
                None => uri.and_then(|uri| data.fetch(uri).ok()?),
            };
            let Some(bytes) = bytes else {
                model.skip(format!("the image {}, which is not beside it", quoted(&name)));
                return None;
            };
            data.neighbours.keep_image(&bytes, &name, model)
        };
        self.images.entry(number).or_insert_with(read).clone()
    }

    /// The first of a texture's images that can be read. Its plain one is the best, if it has several.
    fn texture(&mut self, texture: &Value, data: &mut Data, model: &mut Model) -> Option<AssetId> {
        let sources = [texture].into_iter().chain(IMAGE_SOURCES.map(|name| &texture["extensions"][name]));
        let named = model.skipped.len();
        let image = sources.filter_map(|own| index(&own["source"])).find_map(|image| self.image(image, data, model))?;
        model.skipped.truncate(named);
        Some(image)
    }

    pub fn surface(&mut self, number: Option<usize>, data: &mut Data, model: &mut Model) -> Surface {
        let document = data.document;
        let Some(own) = number.and_then(|number| document.materials.get(number)) else { return Surface::default() };
        let mut material = factors(own);
        let mut sets = Vec::new();
        for (role, slot) in slots(own) {
            let Some(texture) = index(&slot["index"]).map(|texture| &document.textures[texture]) else { continue };
            let set = index(&slot["extensions"]["KHR_texture_transform"]["texCoord"]).or(index(&slot["texCoord"]));
            let set = set.unwrap_or(0);
            if !sets.contains(&set) && sets.len() == 2 {
                model.skip("the maps of a third set of texture points");
                continue;
            }
            let Some(image) = self.texture(texture, data, model) else {
                // Without their maps, these would make all of the surface glow, or all of it metal.
                match role {
                    MapRole::Glow => material.glow = Vec3::ZERO,
                    MapRole::Finish => material.finish.metal = 0.0,
                    MapRole::Specular => material.specular = None,
                    _ => {}
                }
                continue;
            };
            sets.extend(Some(set).filter(|set| !sets.contains(set)));
            let sampler = index(&texture["sampler"]).map_or(&Value::Null, |sampler| &document.samplers[sampler]);
            material.maps.push(Map { second_set: set != sets[0], ..placed(Map::new(role, image), slot, sampler) });
        }
        if own["extensions"]["KHR_materials_clearcoat"].get("clearcoatNormalTexture").is_some() {
            model.skip("the normal map of a clear coat");
        }
        Surface { has_alpha: material.cutoff != Some(0.0), material: Some(material), sets }
    }
}
