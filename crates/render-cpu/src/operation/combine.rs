//! Resampling a picture, and arithmetic between two.

use flyby_base::{Budget, Cost, Result};
use flyby_picture::Raster;
use glam::{Affine2, Vec2};

use super::{Chart, WHAT};

/// A picture of the chart's size. `source` goes from its pixels to those of `light`.
pub(super) fn warped(light: &Raster, source: Affine2, chart: &Chart, budget: &mut Budget) -> Result<Raster> {
    let width = chart.width;
    let height = chart.height;
    let across = source.x_axis;
    let down = source.y_axis;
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
