//! Pulling, pushing and distorting a cel.

use flyby_base::{Result, limits};
use glam::{DAffine3, DVec2, DVec4, Vec4Swizzles};

use super::nearby::Segments;
use super::{Cel, Stroke, line};

/// Transforms some strokes, which are in order, and the regions that they bound.
pub fn transform(cel: &mut Cel, chosen: &[usize], by: &DAffine3) {
    let lines: Vec<Stroke> =
        cel.strokes.iter().filter(|stroke| !stroke.poured && !cel.buckets.is_empty()).map(Stroke::flattened).collect();
    let unrolled: Vec<Vec<DVec4>> = lines.iter().map(Stroke::unrolled).collect();
    let segments = Segments::of(unrolled.iter().map(|line| &line[..]).enumerate());
    let chosen_wall = |point: DVec2| {
        segments.around(point).next().map(|place| place.line).filter(|index| chosen.binary_search(index).is_ok())
    };
    for bucket in cel.buckets.iter_mut().filter(|bucket| chosen_wall(bucket.seed).is_some()) {
        bucket.seed = by.transform_point3(bucket.seed.extend(0.0)).truncate();
    }
    for outline in cel.strokes.iter_mut().filter(|stroke| stroke.poured) {
        let walls: Vec<Option<usize>> = outline.points.iter().map(|point| chosen_wall(point.xy())).collect();
        let goes = 2 * walls.iter().flatten().count() > walls.len();
        for (point, wall) in outline.points.iter_mut().zip(walls) {
            // An open stroke is a wall that is shifted. A closed one only lay over the region, unless it is most of it.
            if goes || wall.is_some_and(|index| !lines[index].closed) {
                *point = by.transform_point3(point.xyz()).extend(point.w);
            }
        }
    }
    chosen.iter().for_each(|&index| cel.strokes[index].transform(by));
}

/// Moves every point by a rule. A stroke that it changes first gets points this close together, so that it can curve.
pub fn warp(cel: &mut Cel, spacing: f64, mut rule: impl FnMut(DVec2) -> Result<DVec2>) -> Result<()> {
    // A cel that grows past its limit is refused afterwards, so the rest is not worth moving.
    let mut count = 0;
    for stroke in &mut cel.strokes {
        let mut points = line::subdivided(&stroke.flattened().unrolled(), spacing);
        points.truncate(points.len() - usize::from(stroke.closed));
        let moved = points.iter().map(|point| Ok(point.with_xy(rule(point.xy())?))).collect::<Result<Vec<DVec4>>>()?;
        if moved != points {
            *stroke = Stroke { points: thinned(&moved, spacing * 2e-3), smooth: false, ..stroke.clone() };
        }
        count += stroke.points.len();
        if count > 2 * limits::CEL_POINTS {
            break;
        }
    }
    for bucket in &mut cel.buckets {
        bucket.seed = rule(bucket.seed)?;
    }
    Ok(())
}

/// Gives the line without the points that lie on the line between their neighbours.
fn thinned(points: &[DVec4], tolerance: f64) -> Vec<DVec4> {
    let mut kept = vec![points[0]];
    let mut last = 0;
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

/// Draws all that is within `reach` along, the less the further off.
pub fn pull(cel: &mut Cel, from: DVec2, to: DVec2, reach: f64) -> Result<()> {
    warp(cel, reach / 12.0, |point| {
        Ok(point + (to - from) * (1.0 - point.distance_squared(from) / (reach * reach)).max(0.0).powi(2))
    })
}

/// Slides a circle or a square along a way. What it meets is pushed out to its edge.
pub fn push(cel: &mut Cel, way: &[DVec2], radius: f64, square: bool) -> Result<()> {
    let way: Vec<DVec4> = way.iter().map(|point| point.extend(0.0).extend(0.0)).collect();
    let steps = line::subdivided(&way, radius / 6.0);
    let [min, max] = line::bounds(&way);
    let may_meet =
        |[low, high]: [DVec2; 2]| low.cmple(max + 2.0 * radius).all() && high.cmpge(min - 2.0 * radius).all();
    let reached: Vec<usize> = (0..cel.strokes.len())
        .filter(|&index| may_meet(line::bounds(&cel.strokes[index].flattened().points)))
        .collect();
    for centre in steps.iter().map(|step| step.xy()) {
        let is_near = |stroke: &Stroke| line::nearest(&stroke.flattened().unrolled(), centre).1 < radius * 1.5;
        let near: Vec<usize> = reached.iter().copied().filter(|&index| is_near(&cel.strokes[index])).collect();
        let mut part = Cel {
            strokes: near.iter().map(|&index| cel.strokes[index].clone()).collect(),
            buckets: cel.buckets.clone(),
        };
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
        part.check()?;
        near.into_iter().zip(part.strokes).for_each(|(index, stroke)| cel.strokes[index] = stroke);
        cel.buckets = part.buckets;
    }
    Ok(())
}
