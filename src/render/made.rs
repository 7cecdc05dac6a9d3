//! Assets that a frame makes for itself. Other passes name one by the hash of its recipe, so it is made again only when
//! that changes.

use serde::{Deserialize, Serialize};

use super::Passes;
use super::pass::Draw;
use super::scene::{Need, Painter, Setup};
use crate::source::Result;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub(crate) enum Made {
    Picture {
        width: u32,
        height: u32,
        passes: Passes,
    },
    /// Optical depths at even steps outwards.
    Profile {
        depths: Vec<f32>,
    },
}

impl Draw for Made {
    fn needs(&self, needs: &mut Vec<Need>) {
        if let Self::Picture { passes, .. } = self {
            needs.extend(passes.needs().into_iter().filter(|need| !need.id.is_made()));
        }
    }

    fn prepare(&self, _: &Setup) -> Result<Option<Box<dyn Painter>>> {
        Ok(None)
    }
}
