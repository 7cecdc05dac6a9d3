//! The description of one frame: resolved drawing steps, grouped by the target that they draw on.
//!
//! Everything is placed relative to the camera, which looks down -z with y up, and nothing depends on the size in
//! pixels, so the same passes make the preview and the print.

use flyby_base::asset::AssetId;
use serde::{Deserialize, Serialize};

use crate::Need;

/// What a kind of pass reads besides its own fields.
pub(crate) trait Inputs {
    fn needs(&self, _needs: &mut Vec<Need>) {}
}

macro_rules! passes {
    ($($word:literal $kind:ident),* $(,)?) => {
        #[derive(Clone, Debug, Serialize, Deserialize)]
        pub enum Pass {
            $(#[serde(rename = $word)] $kind(super::$kind)),*
        }

        impl Pass {
            pub const KINDS: &[&str] = &[$($word),*];

            fn inputs(&self) -> &dyn Inputs {
                match self {
                    $(Self::$kind(pass) => pass),*
                }
            }

            pub fn kind(&self) -> &'static str {
                match self {
                    $(Self::$kind(_) => $word),*
                }
            }

            /// Its fields, as the `pass` command spells them.
            pub fn to_json(&self) -> serde_json::Result<String> {
                match self {
                    $(Self::$kind(pass) => serde_json::to_string(pass)),*
                }
            }

            pub fn from_json(kind: &str, fields: &str) -> serde_json::Result<Self> {
                match kind {
                    $($word => serde_json::from_str(fields).map(Self::$kind),)*
                    _ => Err(serde::de::Error::unknown_variant(kind, Self::KINDS)),
                }
            }
        }

        $(impl From<super::$kind> for Pass {
            fn from(pass: super::$kind) -> Self {
                Self::$kind(pass)
            }
        })*
    };
}

passes! {
    "atmosphere" Atmosphere,
    "backdrop" Backdrop,
    "card" Card,
    "composite" Composite,
    "galaxy" Galaxy,
    "glow" Glow,
    "haze" Haze,
    "lines" Lines,
    "made" Made,
    "mix" Mix,
    "operation" Operation,
    "order" DepthRun,
    "paths" Paths,
    "planet" Planet,
    "rings" Rings,
    "shaft" Shaft,
    "shutter" Shutter,
    "sky" Sky,
    "solids" Solids,
    "spot" Spot,
    "stars" Stars,
}

impl Pass {
    /// The targets that it reads.
    pub fn sources(&self) -> Vec<&String> {
        match self {
            Self::Composite(composite) => [&composite.target].into_iter().chain(&composite.matte).collect(),
            Self::Mix(mix) => mix.target.iter().collect(),
            Self::Shutter(shutter) => shutter.moments.iter().collect(),
            _ => Vec::new(),
        }
    }

    /// Whether it takes the processor long enough for a graphics card to help.
    pub fn suits_gpu(&self) -> bool {
        match self {
            Self::Operation(operation) => operation.is_plain_blur(),
            Self::Solids(solids) => !solids.outline,
            Self::Atmosphere(_) | Self::Galaxy(_) | Self::Haze(_) | Self::Planet(_) | Self::Rings(_) => true,
            Self::Backdrop(_) | Self::Shaft(_) | Self::Sky(_) => true,
            _ => false,
        }
    }

    pub fn needs(&self) -> Vec<Need> {
        let mut needs = Vec::new();
        self.inputs().needs(&mut needs);
        needs
    }
}

/// An off-screen picture as large as the frame, clear at first. Later targets may read it by name.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Target {
    pub name: String,
    pub passes: Vec<Pass>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Passes {
    /// The colour is 8-bit sRGB with straight alpha.
    pub background: [u8; 4],
    /// How many pictures are averaged.
    pub samples: u32,
    pub targets: Vec<Target>,
    /// What is drawn on the frame itself, after every target.
    pub frame: Vec<Pass>,
}

impl Passes {
    /// A frame of one sample, with nothing behind it.
    pub fn on_clear(frame: Vec<Pass>) -> Self {
        Self { background: [0; 4], samples: 1, targets: Vec::new(), frame }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("passes are plain data")
    }

    pub fn fingerprint(&self) -> u128 {
        flyby_base::fingerprint(self)
    }

    pub fn from_json(json: &str) -> serde_json::Result<Self> {
        serde_json::from_str(json)
    }

    /// The assets that must be at hand, each named once.
    pub fn needs(&self) -> Vec<Need> {
        let mut seen = std::collections::HashSet::new();
        self.all().flat_map(Pass::needs).filter(|need| seen.insert(need.clone())).collect()
    }

    pub fn all(&self) -> impl Iterator<Item = &Pass> {
        self.targets.iter().flat_map(|target| &target.passes).chain(&self.frame)
    }

    pub fn made(&self) -> impl Iterator<Item = (AssetId, &super::Made)> {
        self.all().filter_map(|pass| if let Pass::Made(made) = pass { Some((AssetId::made(made), made)) } else { None })
    }

    pub fn suits_gpu(&self) -> bool {
        self.all().any(Pass::suits_gpu)
    }

    pub fn is_opaque(&self) -> bool {
        self.background[3] == 255 && !self.all().any(|pass| matches!(pass, Pass::Mix(mix) if mix.background[3] < 255))
    }
}
