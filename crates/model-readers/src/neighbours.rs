//! The files that a model names.

use std::sync::Arc;

use flyby_base::asset::AssetId;
use flyby_base::quoted;
use flyby_model::Model;
use flyby_model::reading::{AS_STORED, Host, IMAGE_FAULT, IS_NORMAL_MAP, NEIGHBOUR, SKIPPED, TRANSCODED};

const KTX2_SIGNATURE: &[u8] = b"\xabKTX 20\xbb";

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
        self.keep_image(&bytes, path, model)
    }

    /// Keeps an image in a form that a render worker can decode, or notes why not.
    pub fn keep_image(&mut self, bytes: &[u8], name: &str, model: &mut Model) -> Option<AssetId> {
        let transcoded = bytes.starts_with(KTX2_SIGNATURE).then(|| (self.host)(TRANSCODED, bytes));
        if let Some(None) = transcoded {
            model.skip(format!("the image {}, a KTX2 that is damaged or not of Basis Universal", quoted(name)));
            return None;
        }
        let bytes: Arc<[u8]> = [AS_STORED, transcoded.flatten().as_deref().unwrap_or(bytes)].concat().into();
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
