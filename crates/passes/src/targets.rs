//! Passes that combine other passes, or make assets for them.

use serde::{Deserialize, Serialize};

use crate::pass::Inputs;
use crate::{Need, Pass, Passes};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Composite {
    pub target: String,
    pub opacity: f32,
    /// Another target. This one shows only where that is opaque, or with `outside`, where it is clear.
    #[serde(default)]
    pub matte: Option<String>,
    #[serde(default)]
    pub outside: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mix {
    pub target: Option<String>,
    /// What lies behind the target, in 8-bit sRGB with straight alpha.
    pub background: [u8; 4],
    /// The other picture's share of the sRGB levels.
    pub share: f32,
}

/// Motion blur: each sample of a frame paints another moment of the time that the shutter is open.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shutter {
    /// The targets that hold the moments, in order of time.
    pub moments: Vec<String>,
}

/// Starts or ends a run of passes that hide each other by depth, and not by the order in which they are painted.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DepthRun {
    pub by_depth: bool,
}

/// An asset that a frame makes for itself. Other passes name it by the hash of this recipe, so it is made again only
/// when that changes.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Made {
    Picture {
        width: u32,
        height: u32,
        passes: Passes,
    },
    /// A panorama of the planets and rings that lie around the origin.
    Surroundings {
        passes: Vec<Pass>,
    },
    /// Optical depths at even steps outwards.
    Profile {
        depths: Vec<f32>,
    },
}

impl Inputs for Made {
    fn needs(&self, needs: &mut Vec<Need>) {
        let inner = match self {
            Self::Picture { passes, .. } => passes.needs(),
            Self::Surroundings { passes } => passes.iter().flat_map(Pass::needs).collect(),
            Self::Profile { .. } => Vec::new(),
        };
        needs.extend(inner.into_iter().filter(|need| !need.id.is_made()));
    }
}

impl Inputs for Composite {}

impl Inputs for Mix {}

impl Inputs for Shutter {}

impl Inputs for DepthRun {}
