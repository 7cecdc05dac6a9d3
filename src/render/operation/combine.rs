//! Resampling a picture, and arithmetic between two.

use glam::{Affine2, Vec2, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::{Chart, WHAT};
use crate::picture::Raster;
use crate::source::{Budget, Cost, Result};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Blend {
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

    pub fn named(name: &str) -> Self {
        serde_json::from_value(name.into()).unwrap_or(Self::Over)
    }

    /// Of levels with straight alpha.
    #[inline]
    pub(super) fn of(self, below: Vec4, top: Vec4) -> Vec4 {
        let (a, b) = (below.truncate(), top.truncate());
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

/// A picture of the chart's size. `source` goes from its pixels to those of `light`.
pub(super) fn warped(light: &Raster, source: Affine2, chart: &Chart, budget: &mut Budget) -> Result<Raster> {
    let (width, height, [across, down]) = (chart.width, chart.height, [source.x_axis, source.y_axis]);
    budget.spend(
        Cost::steps(width * height).times((across.length().min(16.0) * down.length().min(16.0)) as usize),
        WHAT,
    )?;
    let pixel = |index: usize| {
        light.over(
            source.transform_point2(Vec2::new((index % width) as f32, (index / width) as f32) + 0.5),
            across,
            down,
            chart.globe,
        )
    };
    Ok(Raster::of_light(width, height, (0..width * height).map(pixel).collect()))
}
