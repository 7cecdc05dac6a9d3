//! Operations on all that a target holds so far: filters, arithmetic and paint.
//!
//! Lengths are in the units of a flat layer; on a globe, brushes take degrees.

use flyby_base::Cost;
use flyby_base::asset::AssetId;
use glam::{Affine2, Vec2, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use crate::pass::Inputs;
use crate::{FLAT_HEIGHT, Need};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Operation {
    /// The picture is a map of a sphere, with longitude 0 in its middle.
    pub globe: bool,
    pub effect: Effect,
}

/// Colours are sRGB levels with straight alpha.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Effect {
    Flood {
        color: Vec4,
    },
    Noise {
        size: f32,
        amount: f32,
        octaves: u32,
        rough: f32,
        seed: u32,
    },
    /// Keeps shares of the picture and of its blur.
    Blur {
        radius: f32,
        sharp: f32,
        blurred: f32,
    },
    Levels {
        from: [f32; 2],
        gamma: f32,
        to: [f32; 2],
    },
    /// From each point to the one that it shows.
    Warp {
        source: Affine2,
    },
    Lay {
        image: AssetId,
        blend: Blend,
        opacity: f32,
    },
    Stroke {
        points: Vec<Vec2>,
        radius: f32,
        tip: Tip,
    },
    Spots {
        count: u32,
        radii: [f32; 2],
        seed: u32,
        tip: Tip,
    },
    Unproject {
        photographs: Vec<Photograph>,
    },
}

impl Inputs for Operation {
    fn needs(&self, needs: &mut Vec<Need>) {
        match &self.effect {
            Effect::Lay { image, .. } => needs.push(Need::pixels(image)),
            Effect::Unproject { photographs } => {
                needs.extend(photographs.iter().map(|photograph| Need::pixels(&photograph.image)));
            }
            _ => {}
        }
    }
}

impl Operation {
    /// Whether it is a blur or a bloom of a picture that is no map of a globe.
    pub fn is_plain_blur(&self) -> bool {
        !self.globe && matches!(self.effect, Effect::Blur { .. })
    }

    /// The pixels that it touches in a picture of this size, as far as that can be told beforehand.
    pub fn cost(&self, width: usize, height: usize) -> Cost {
        let pixels = width * height;
        match &self.effect {
            Effect::Spots { count, radii: [small, large], tip, .. } => {
                let per_unit = height as f32 / if self.globe { 180.0 } else { FLAT_HEIGHT as f32 };
                // The sizes follow an inverse cube, so this is the mean of their squares.
                let ratio = (large / small).max(1.001);
                let mean_square = small * small * 2.0 * libm::logf(ratio) / (1.0 - ratio.powi(-2));
                let side = 2.0 * mean_square.sqrt() * tip.reach() * per_unit + 2.0;
                // A large spot mostly lies partly off the picture.
                let across = |length: usize| side * length as f32 / (side / 4.0 + length as f32).max(side);
                Cost::steps((across(width) * across(height)) as usize + 100).times(*count as usize)
            }
            _ => Cost::steps(pixels).times(self.passes_over()),
        }
    }

    /// About how many times it touches each pixel, unless it counts for itself.
    pub fn passes_over(&self) -> usize {
        match &self.effect {
            Effect::Stroke { .. } | Effect::Spots { .. } => 0,
            Effect::Noise { octaves, .. } => 2 * (*octaves).min(12) as usize,
            Effect::Unproject { photographs } => 8 * photographs.len(),
            _ => 8,
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Blend {
    Over,
    Add,
    Subtract,
    Multiply,
    Screen,
    Lighten,
    Darken,
    Difference,
    /// Keeps what is below where the top is white.
    Mask,
}

impl Blend {
    pub const NAMES: &[&str] =
        &["over", "add", "subtract", "multiply", "screen", "lighten", "darken", "difference", "mask"];

    pub fn named(name: &str) -> Option<Self> {
        serde_json::from_value(name.into()).ok()
    }

    /// Blends two colours, given as levels with straight alpha.
    #[inline]
    pub fn of(self, below: Vec4, top: Vec4) -> Vec4 {
        let a = below.truncate();
        let b = top.truncate();
        let both = match self {
            Self::Over => b,
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Screen => a + b - a * b,
            Self::Lighten => a.max(b),
            Self::Darken => a.min(b),
            Self::Difference => (a - b).abs(),
            Self::Mask => return below.with_w(below.w * top.w * b.dot(Vec3::new(0.2126, 0.7152, 0.0722))),
        };
        let alpha = top.w + below.w * (1.0 - top.w);
        (a.lerp(b.lerp(both, below.w), top.w / alpha.max(1e-9))).extend(alpha)
    }
}

/// A crater's rim falls away over this share of its radius.
pub const APRON: f32 = 0.9;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Tip {
    /// `soft` is the share of the radius over which it fades.
    Paint { color: Vec4, soft: f32 },
    /// Lowers the levels by `depth` in the middle. With a rim it is a crater, whose floor is flat for a share of the radius.
    Carve { depth: f32, rim: f32, flat: f32 },
}

impl Tip {
    /// How far its mark reaches, in radii.
    pub fn reach(&self) -> f32 {
        if matches!(self, Self::Carve { rim, .. } if *rim != 0.0) { 1.0 + APRON } else { 1.0 }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Photograph {
    pub image: AssetId,
    /// The longitude and latitude under the camera, and under the sun if its light is to be divided out.
    pub from: Vec2,
    pub sun: Option<Vec2>,
    /// One over the camera's distance from the centre, in radii.
    pub nearness: f32,
    /// The disc, in a photograph 1080 units high; and the degrees by which its north is anticlockwise of up.
    pub centre: Vec2,
    pub radius: f32,
    pub roll: f32,
    /// How dusty the surface looks, as in `Planet::dust`.
    pub dust: f32,
}
