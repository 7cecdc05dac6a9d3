//! Brushes. A mark is a function of the distance from its stroke, which on a globe is measured on the sphere.

use flyby_base::{Budget, Cost, Result};
use flyby_passes::{APRON, Blend, Tip};
use flyby_picture::Raster;
use glam::{Vec2, Vec3, Vec4};

use super::chart::on_globe;
use super::{Chart, WHAT};

/// `out` is the distance from the stroke and `pixel` a pixel's size, both in radii.
fn mark(tip: &Tip, below: Vec4, out: f32, pixel: f32) -> Vec4 {
    match *tip {
        Tip::Paint { color, soft } => {
            let cover = ((1.0 - out + pixel / 2.0) / (soft + pixel)).clamp(0.0, 1.0);
            Blend::Over.of(below, color.with_w(color.w * cover * cover * (3.0 - 2.0 * cover)))
        }
        Tip::Carve { depth, rim, flat } => {
            let wall = ((out - flat) / (1.0 - flat).max(1e-3)).clamp(0.0, 1.0);
            let rise = match (rim == 0.0, out < 1.0) {
                (true, _) => -depth * (1.0 - wall * wall).powi(2),
                (false, true) => (depth + rim) * wall * wall - depth,
                (false, false) => rim * (1.0 - (out - 1.0) / APRON).max(0.0).powi(3),
            };
            (below.truncate() + rise).extend(below.w)
        }
    }
}

/// A stroke marks each pixel once, however often it passes it.
fn along(raster: &mut Raster, chart: &Chart, path: &[Vec3], radius: f32, tip: &Tip, budget: &mut Budget) -> Result<()> {
    let reach = radius * tip.reach() + chart.pixel();
    let mut nearest = vec![f32::INFINITY; if path.len() > 2 { raster.pixels.len() } else { 0 }];
    let mut touched = Vec::new();
    let ends = path.iter().zip(path.iter().skip(1).chain(path.first().filter(|_| path.len() == 1)));
    budget.spend(Cost::steps(nearest.len() / 16 + 100), WHAT)?;
    for (&from, &to) in ends {
        let way = to - from;
        let middle = from.midpoint(to);
        let [columns, rows] =
            chart.around(if chart.globe { middle.normalize_or(from) } else { middle }, reach + 0.51 * way.length());
        budget.spend(Cost::steps(columns.len() * rows.len() + 10), WHAT)?;
        let per_length = 1.0 / way.length_squared().max(1e-20);
        for (x, y) in rows.flat_map(|y| columns.clone().map(move |x| (x % chart.width, y))) {
            let offset = chart.point(x, y) - from;
            let index = y * chart.width + x;
            let chord = (offset - way * (offset.dot(way) * per_length).clamp(0.0, 1.0)).length();
            let distance = if chart.globe && chord < reach { 2.0 * libm::asinf((chord / 2.0).min(1.0)) } else { chord };
            match nearest.get_mut(index) {
                _ if distance >= reach => {}
                Some(least) => {
                    touched.extend(least.is_infinite().then_some(index));
                    *least = least.min(distance);
                }
                None => {
                    raster.pixels[index] = mark(tip, raster.pixels[index], distance / radius, chart.pixel() / radius);
                }
            }
        }
    }
    touched.into_iter().for_each(|index| {
        raster.pixels[index] = mark(tip, raster.pixels[index], nearest[index] / radius, chart.pixel() / radius);
    });
    Ok(())
}

pub(super) fn stroke(
    raster: &mut Raster,
    chart: &Chart,
    points: &[Vec2],
    radius: f32,
    tip: &Tip,
    budget: &mut Budget,
) -> Result<()> {
    if !chart.globe {
        return along(
            raster,
            chart,
            &points.iter().map(|point| point.extend(0.0)).collect::<Vec<_>>(),
            radius,
            tip,
            budget,
        );
    }
    // Great circles, in chords short enough to hug the sphere.
    let mut path: Vec<Vec3> = points.iter().take(1).copied().map(on_globe).collect();
    for [from, to] in points.array_windows().map(|ends| ends.map(on_globe)) {
        let steps = (from.angle_between(to) * 40.0).ceil().max(1.0) as u32;
        path.extend((1..=steps).map(|step| from.slerp(to, step as f32 / steps as f32)));
    }
    along(raster, chart, &path, radius.to_radians(), tip, budget)
}

/// Like craters, small ones are the more common, and a carved one is as deep as it is wide beside the largest.
pub(super) fn spots(
    raster: &mut Raster,
    chart: &Chart,
    count: u32,
    [small, large]: [f32; 2],
    seed: u32,
    tip: &Tip,
    budget: &mut Budget,
) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(seed.into());
    for _ in 0..count {
        let [across, up] = [random.f32(), random.f32()].map(|share| share * 2.0 - 1.0);
        let radius = small / (1.0 - random.f32() * (1.0 - (small / large).powi(2))).sqrt();
        let tip = match *tip {
            Tip::Carve { depth, rim, flat } => {
                Tip::Carve { depth: depth * radius / large, rim: rim * radius / large, flat }
            }
            Tip::Paint { .. } => *tip,
        };
        let place = if chart.globe {
            Vec2::new(180.0 * across, libm::asinf(up).to_degrees())
        } else {
            Vec2::new(across, up) * raster.size() * chart.pixel() / 2.0
        };
        stroke(raster, chart, &[place], radius, &tip, budget)?;
    }
    Ok(())
}
