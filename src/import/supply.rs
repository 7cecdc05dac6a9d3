//! Gets the assets that passes need: from a cache, by decoding a file, or by rendering a picture.

use std::collections::HashMap;
use std::sync::Arc;

use glam::Vec4;
use lru::LruCache;

use super::asset;
use crate::asset::AssetId;
use crate::mesh;
use crate::picture::{Profile, RingMatter};
use crate::render::{Asset, Assets, Form, Made, Need, Passes, Scene};
use crate::source::{Budget, Cost, Result, fail, limits};

pub(crate) struct Supply<'a, 'b> {
    recipes: HashMap<AssetId, &'a Made>,
    file: &'a dyn Fn(&Need) -> Option<&'b [u8]>,
    cache: &'a mut LruCache<Need, Asset>,
    meshes: &'a mesh::Cache,
    held: Assets,
    /// Evaluation has foreseen most of the cost. This counts what only decoding can tell.
    budget: Budget,
}

pub(crate) fn bytes_held(asset: &Asset) -> usize {
    match asset {
        Asset::Texture(texture) => texture.bytes(),
        Asset::Pixels(raster) => size_of_val(&raster.pixels[..]),
        Asset::Profile(profile) => profile.bytes(),
        Asset::Relief(relief) => relief.bytes(),
        Asset::Heights(heights) => size_of_val(&heights.levels[..]),
        Asset::Mesh(mesh) => mesh.bytes(),
        Asset::Atoms(cluster) => cluster.bytes(),
        Asset::Patches(patches) => size_of_val(&patches[..]),
    }
}

impl<'a, 'b> Supply<'a, 'b> {
    pub fn new(
        passes: &'a Passes,
        file: &'a dyn Fn(&Need) -> Option<&'b [u8]>,
        cache: &'a mut LruCache<Need, Asset>,
        meshes: &'a mesh::Cache,
    ) -> Self {
        Self { recipes: passes.made().collect(), file, cache, meshes, held: Assets::new(), budget: Budget::of_frame() }
    }

    pub fn gather(&mut self, passes: &Passes) -> Result<Assets> {
        passes.needs().into_iter().map(|need| Ok((need.clone(), self.get(&need)?))).collect()
    }

    pub fn get(&mut self, need: &Need) -> Result<Asset> {
        if let Some(held) = self.held.get(need) {
            return Ok(held.clone());
        }
        let asset = match (self.cache.get(need).cloned(), self.recipes.get(&need.id)) {
            (Some(known), _) => known,
            (None, Some(recipe)) => self.make(recipe, need.form)?,
            (None, None) => asset::decode(need, (self.file)(need))?,
        };
        self.cache.put(need.clone(), asset.clone());
        self.held.insert(need.clone(), asset.clone());
        self.budget.spend(Cost { steps: 0, bytes: bytes_held(&asset) as u64 }, "images and models")?;
        Ok(asset)
    }

    fn make(&mut self, recipe: &Made, form: Form) -> Result<Asset> {
        match recipe {
            Made::Profile { depths } if form == Form::Profile && depths.len().is_power_of_two() => {
                let matter = |&depth: &f32| RingMatter { depth: depth.max(0.0).into(), albedo: 0.55, redness: 0.0 };
                Ok(Asset::Profile(Arc::new(Profile::new(&depths.iter().map(matter).collect::<Vec<_>>()))))
            }
            &Made::Picture { width, height, ref passes }
                if limits::holds_picture(width, height) && passes.samples <= limits::SAMPLES =>
            {
                let scene = Scene {
                    passes,
                    width: width as usize,
                    height: height as usize,
                    assets: self.gather(passes)?,
                    meshes: self.meshes,
                    on_sample: None,
                };
                let mut raster = scene.raster()?;
                if form == Form::Pixels {
                    return Ok(Asset::Pixels(Arc::new(raster)));
                }
                let deep = |levels: &Vec4| (*levels * 65535.0 + 0.5).to_array().map(|it| it as u16);
                let levels = image::ImageBuffer::<image::Rgba<u16>, _>::from_raw(
                    width,
                    height,
                    raster.levels().pixels.iter().flat_map(deep).collect(),
                );
                asset::of_picture(form, levels.unwrap_or_default().into())
            }
            _ => fail!("a made pass does not fit its use; dump the frame again"),
        }
    }
}
