//! What a shape is painted with.

use flyby_base::asset::AssetId;
use glam::{DAffine2, DVec2, Vec2, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use crate::Mark;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Paint {
    pub source: Source,
    pub opacity: f32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Color(Vec3),
    /// The colour that the figure is drawn in.
    Pen,
    Shaded(Box<Shaded>),
}

/// Paint that varies from place to place.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shaded {
    pub shading: Shading,
    /// From the shading's space to that of the shape's outline.
    pub transform: DAffine2,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Shading {
    Gradient(Gradient),
    /// A tile from the origin to `size`, which repeats both ways.
    Pattern {
        marks: Vec<Mark>,
        size: DVec2,
    },
    /// It lies between the origin and (1, 1), with its top row at y = 0.
    Image {
        id: AssetId,
        pixelated: bool,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gradient {
    pub ramp: Ramp,
    /// Colours at rising shares of the way.
    pub stops: Vec<(f32, Vec4)>,
    pub spread: Spread,
    /// The colours are mixed as linear light, and not as levels.
    pub in_light: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Ramp {
    /// From x = 0 to x = 1.
    Linear,
    /// From a circle about the focus to the unit circle.
    Radial { focus: Vec2, radius: f32 },
}

/// What lies beyond the ends of a gradient.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Spread {
    Pad,
    Reflect,
    Repeat,
}

impl Paint {
    pub const PEN: Self = Self { source: Source::Pen, opacity: 1.0 };

    pub fn color(color: Vec4) -> Self {
        Self { source: Source::Color(color.truncate()), opacity: color.w }
    }

    pub fn shading(shading: Shading, transform: DAffine2, opacity: f32) -> Self {
        Self { source: Source::Shaded(Box::new(Shaded { shading, transform })), opacity }
    }

    pub fn shaded(&self) -> Option<&Shaded> {
        if let Source::Shaded(shaded) = &self.source { Some(shaded) } else { None }
    }
}

impl Ramp {
    /// The transform that makes a linear ramp run between two points.
    pub fn between(from: DVec2, to: DVec2) -> DAffine2 {
        DAffine2::from_cols(to - from, (to - from).perp(), from)
    }
}
