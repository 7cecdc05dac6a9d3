//! Gets the assets that passes need: from the cache, by decoding a file, or by rendering a picture.

use std::collections::HashMap;
use std::sync::Arc;

use flyby_base::asset::AssetId;
use flyby_base::{Budget, Cache, Cached, Cost, Result, fail, limits};
use flyby_passes::{Asset, AssetForm, Assets, Decoder, Made, Need, Passes};
use flyby_picture::{Profile, RingMatter};

use crate::Scene;

/// Everything that a frame's passes name.
pub fn gather_assets(passes: &Passes, decoder: &dyn Decoder, cache: &Cache) -> Result<Assets> {
    // Holding what is known keeps it from being dropped to make room for the rest.
    let _known: Vec<Arc<Asset>> = passes.needs().iter().filter_map(|need| cache.get(need)).collect();
    let recipes = passes.made().collect();
    Supply { recipes, decoder, cache, held: Assets::new(), budget: Budget::of_frame() }.gather(passes)
}

struct Supply<'a> {
    recipes: HashMap<AssetId, &'a Made>,
    decoder: &'a dyn Decoder,
    cache: &'a Cache,
    held: Assets,
    /// Evaluation has foreseen most of the cost. This counts what only decoding can tell.
    budget: Budget,
}

impl Supply<'_> {
    fn gather(&mut self, passes: &Passes) -> Result<Assets> {
        passes.needs().into_iter().map(|need| Ok((need.clone(), self.get(&need)?))).collect()
    }

    fn get(&mut self, need: &Need) -> Result<Arc<Asset>> {
        if let Some(held) = self.held.get(need) {
            return Ok(held.clone());
        }
        let cache = self.cache;
        let asset = cache.get_or_build(need, || match self.recipes.get(&need.id) {
            Some(recipe) => self.make(recipe, need.form),
            None => self.decoder.decode(need),
        })?;
        self.held.insert(need.clone(), asset.clone());
        self.budget.spend(Cost { steps: 0, bytes: asset.bytes() as u64 }, "images and models")?;
        Ok(asset)
    }

    fn make(&mut self, recipe: &Made, form: AssetForm) -> Result<Asset> {
        match recipe {
            Made::Profile { depths } if form == AssetForm::Profile && depths.len().is_power_of_two() => {
                let matter = |&depth: &f32| RingMatter { depth: depth.max(0.0).into(), albedo: 0.55, redness: 0.0 };
                Ok(Asset::Profile(Arc::new(Profile::new(&depths.iter().map(matter).collect::<Vec<_>>()))))
            }
            &Made::Picture { width, height, ref passes }
                if limits::holds_picture(width, height) && passes.samples <= limits::SAMPLES =>
            {
                let assets = self.gather(passes)?;
                let scene = Scene {
                    passes,
                    width: width as usize,
                    height: height as usize,
                    assets,
                    cache: self.cache,
                    on_sample: None,
                };
                self.decoder.convert(scene.raster()?, form)
            }
            Made::Surroundings { passes } if form == AssetForm::Panorama => {
                let assets = self.gather(&Passes::on_clear(passes.clone()))?;
                Ok(Asset::Panorama(Arc::new(crate::surroundings::panorama(passes, &assets, self.cache)?)))
            }
            _ => fail!("a made pass does not fit its use; dump the frame again"),
        }
    }
}
