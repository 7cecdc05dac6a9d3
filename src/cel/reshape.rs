//! Pulling, pushing and distorting a cel.

use glam::{DAffine3, DVec2, DVec4, Vec4Swizzles};

use super::{Cel, Stroke, line};
use crate::source::Result;

/// Transforms some strokes, and the buckets that lie nearest to them.
pub(crate) fn transform(cel: &mut Cel, chosen: &[usize], by: &DAffine3) {
    for bucket in &mut cel.buckets {
        let away = cel.strokes.iter().map(|stroke| line::nearest(&stroke.unrolled(), bucket.seed).1).enumerate();
        if away.min_by(|a, b| a.1.total_cmp(&b.1)).is_some_and(|(index, _)| chosen.contains(&index)) {
            bucket.seed = by.transform_point3(bucket.seed.extend(0.0)).truncate();
        }
    }
    chosen.iter().for_each(|&index| cel.strokes[index].transform(by));
}

/// Moves every point by a rule. A stroke that it changes first gets points this close together, so that it can curve.
pub(crate) fn warp(cel: &mut Cel, spacing: f64, mut rule: impl FnMut(DVec2) -> Result<DVec2>) -> Result<()> {
    for stroke in &mut cel.strokes {
        let mut points = line::subdivided(&stroke.flattened().unrolled(), spacing);
        points.truncate(points.len() - usize::from(stroke.closed));
        let moved = points.iter().map(|point| Ok(point.with_xy(rule(point.xy())?))).collect::<Result<Vec<DVec4>>>()?;
        if moved != points {
            *stroke = Stroke { points: thinned(&moved, spacing * 2e-3), smooth: false, ..stroke.clone() };
        }
    }
    for bucket in &mut cel.buckets {
        bucket.seed = rule(bucket.seed)?;
    }
    cel.check()
}

/// Without the points that lie on the line between their neighbours.
fn thinned(points: &[DVec4], tolerance: f64) -> Vec<DVec4> {
    let (mut kept, mut last) = (vec![points[0]], 0);
    for next in 2..points.len() {
        let chord = [points[last], points[next]];
        let strays = |point: &DVec4| line::at(&chord, line::nearest(&chord, point.xy()).0).distance(*point) > tolerance;
        if next - last > 64 || points[last + 1..next].iter().any(strays) {
            last = next - 1;
            kept.push(points[last]);
        }
    }
    kept.extend(points[1..].last());
    kept
}

/// Moves the written point that is nearest to `from`, and any at the same place, so that joined strokes stay joined.
pub(crate) fn pull_point(cel: &mut Cel, from: DVec2, to: DVec2) {
    let points = cel.strokes.iter().flat_map(|stroke| &stroke.points).map(|point| point.xy());
    let nearest = points.min_by(|a, b| a.distance_squared(from).total_cmp(&b.distance_squared(from)));
    let points = cel.strokes.iter_mut().flat_map(|stroke| &mut stroke.points);
    points.filter(|point| Some(point.xy()) == nearest).for_each(|point| *point = point.with_xy(to));
}

/// Draws all that is within `reach` along, the less the further off.
pub(crate) fn pull(cel: &mut Cel, from: DVec2, to: DVec2, reach: f64) -> Result<()> {
    warp(cel, reach / 12.0, |point| {
        Ok(point + (to - from) * (1.0 - point.distance_squared(from) / (reach * reach)).max(0.0).powi(2))
    })
}

/// Slides a circle or a square along a way. What it meets is pushed out to its edge.
pub(crate) fn push(cel: &mut Cel, way: &[DVec2], radius: f64, square: bool) -> Result<()> {
    let way: Vec<DVec4> = way.iter().map(|point| point.extend(0.0).extend(0.0)).collect();
    let (steps, [min, max]) = (line::subdivided(&way, radius / 6.0), line::bounds(&way));
    let may_meet =
        |[low, high]: [DVec2; 2]| low.cmple(max + 2.0 * radius).all() && high.cmpge(min - 2.0 * radius).all();
    let reached: Vec<usize> =
        (0..cel.strokes.len()).filter(|&it| may_meet(line::bounds(&cel.strokes[it].flattened().points))).collect();
    for centre in steps.iter().map(|it| it.xy()) {
        let is_near = |stroke: &Stroke| line::nearest(&stroke.flattened().unrolled(), centre).1 < radius * 1.5;
        let near: Vec<usize> = reached.iter().copied().filter(|&it| is_near(&cel.strokes[it])).collect();
        let mut part =
            Cel { strokes: near.iter().map(|&it| cel.strokes[it].clone()).collect(), buckets: cel.buckets.clone() };
        warp(&mut part, radius / 5.0, |point| {
            let offset = point - centre;
            let axis = offset.abs().max_position();
            Ok(match square {
                true if offset.abs()[axis] < radius => {
                    point + DVec2::AXES[axis] * (radius.copysign(offset[axis]) - offset[axis])
                }
                false if offset.length() < radius => centre + offset.normalize_or(DVec2::Y) * radius,
                _ => point,
            })
        })?;
        near.into_iter().zip(part.strokes).for_each(|(index, stroke)| cel.strokes[index] = stroke);
        cel.buckets = part.buckets;
    }
    Ok(())
}
