//! The files that a model names.

use std::sync::Arc;

use flyby_base::asset::AssetId;
use flyby_base::quoted;
use flyby_model::Model;
use flyby_model::reading::{Host, IMAGE_FAULT, IS_NORMAL_MAP, NEIGHBOUR, SKIPPED};

pub(crate) struct Neighbours<'a> {
    pub host: &'a mut Host<'a>,
}

impl Neighbours<'_> {
    pub fn get(&mut self, path: &str) -> Option<Arc<[u8]>> {
        (self.host)(NEIGHBOUR, path.as_bytes()).map(Arc::from)
    }

    /// Keeps the image at a path in the model, or notes why not.
    pub fn image(&mut self, path: &str, model: &mut Model) -> Option<AssetId> {
        let Some(bytes) = self.get(path) else {
            model.skip(format!("the image {}, which is not beside it", quoted(path)));
            return None;
        };
        self.keep_image(bytes, path, model)
    }

    pub fn keep_image(&mut self, bytes: Arc<[u8]>, name: &str, model: &mut Model) -> Option<AssetId> {
        let id = AssetId::of_bytes(&bytes);
        if !model.assets.contains_key(&id) {
            if let Some(fault) = (self.host)(IMAGE_FAULT, &bytes) {
                model.skip(format!("the image {} ({})", quoted(name), String::from_utf8_lossy(&fault)));
                return None;
            }
            model.assets.insert(id.clone(), bytes);
        }
        Some(id)
    }

    pub fn is_normal_map(&mut self, image: &[u8]) -> bool {
        (self.host)(IS_NORMAL_MAP, image).is_some()
    }

    pub fn tell_skipped(&mut self, what: &str) {
        (self.host)(SKIPPED, what.as_bytes());
    }
}
