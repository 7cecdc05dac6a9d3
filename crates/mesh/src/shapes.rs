//! Blinn's medium-level shapes, expanded into triangles. A `tolerance` is how far a chord may stray from its curve.

use std::f32::consts::{FRAC_PI_4, PI, TAU};

use glam::{Vec2, Vec3};

use super::bezier::flatten;
use super::{Bounds, Builder, CREASE, Corner, Geometry};

/// A power of two.
fn sides(radius: f32, tolerance: f32) -> usize {
    ((PI * (radius / (2.0 * tolerance)).sqrt()) as usize).clamp(16, 512).next_power_of_two()
}

/// Twice the area, above 0 if the outline runs anticlockwise.
fn winding(outline: &[Vec2]) -> f32 {
    outline.iter().zip(outline.iter().cycle().skip(1)).map(|(a, b)| (a - outline[0]).perp_dot(b - outline[0])).sum()
}

/// A texture covers the face's bounds, upright where it can be.
pub fn polygon(points: &[Vec3]) -> Geometry {
    let normal: Vec3 = points.array_windows().map(|[a, b]| (a - points[0]).cross(b - points[0])).sum();
    let normal = normal.normalize_or(Vec3::Z);
    let right = Vec3::Y.cross(normal).normalize_or(Vec3::X);
    let flat = |point: &Vec3| Vec3::new(point.dot(right), point.dot(right.cross(normal)), 0.0);
    let bounds = Bounds::of(points.iter().map(flat));
    let uv = |point: &Vec3| ((flat(point) - bounds.min) / bounds.size().max(Vec3::splat(1e-30))).truncate();
    let mut builder = Builder::default();
    let corners: Vec<u32> = points.iter().map(|point| builder.corner(Corner::new(*point, normal, uv(point)))).collect();
    builder.face(&corners, &[]);
    builder.finish(CREASE)
}

/// A box that reaches `half` each way, with its edges rounded to `radius`. Each face has the whole texture.
pub fn cuboid(half: Vec3, radius: f32, tolerance: f32) -> Geometry {
    let radius = radius.min(half.min_element()).max(0.0);
    let core = half - radius;
    let steps = if radius > 0.0 { sides(radius, tolerance).min(128) / 8 } else { 0 };
    // Along a face: which end of the core, and how far the normal leans that way. Each face has half of each round.
    let lean = |step: usize| {
        if step == steps { f32::from(steps > 0) } else { libm::tanf(FRAC_PI_4 * step as f32 / steps as f32) }
    };
    let stops: Vec<(f32, f32)> =
        (0..=steps).rev().map(|step| (-1.0, lean(step))).chain((0..=steps).map(|step| (1.0, lean(step)))).collect();

    let mut builder = Builder::default();
    let count = stops.len();
    for out in [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z] {
        let right = Vec3::Y.cross(out).normalize_or(Vec3::X);
        let up = out.cross(right);
        let mut corner = |index: usize| {
            let (x, lean_x) = stops[index % count];
            let (y, lean_y) = stops[index / count];
            let normal = (out + right * x * lean_x + up * y * lean_y).normalize();
            let position = (out + right * x + up * y) * core + normal * radius;
            let share = position / half.max(Vec3::splat(1e-30));
            builder.corner(Corner::new(position, normal, Vec2::new(share.dot(right), -share.dot(up)) / 2.0 + 0.5))
        };
        let corners: Vec<u32> = (0..count * count).map(&mut corner).collect();
        for at in (0..count * (count - 1)).filter(|at| at % count < count - 1) {
            builder.quad([at, at + 1, at + count + 1, at + count].map(|index| corners[index]));
        }
        for (at, side) in (0..count - 1).flat_map(|at| [(at, 0), (at, count - 1)]).filter(|_| steps > 0) {
            builder.guide(corners[side * count + at], corners[side * count + at + 1]);
            builder.guide(corners[at * count + side], corners[(at + 1) * count + side]);
        }
    }
    builder.finish(CREASE)
}

/// Gives, for each segment of a path, its two ends, each with the normal on its right. Gentle corners share theirs.
fn with_normals(path: &[Vec2]) -> Vec<[(Vec2, Vec2); 2]> {
    let mut path = path.to_vec();
    path.dedup();
    let normals: Vec<Vec2> = path.array_windows().map(|[a, b]| (a - b).perp()).collect();
    let closed = path.first() == path.last();
    let count = normals.len();
    let blended = |own: usize, other: Option<usize>| {
        let [a, b] = [own, other.unwrap_or(own)].map(|index| normals[index]);
        // By length, so that a long straight side stays flat where a curve leaves it.
        if a.normalize_or_zero().dot(b.normalize_or_zero()) > CREASE { a + b } else { a }.normalize_or(Vec2::X)
    };
    let segment = |index: usize| {
        let before = (index > 0 || closed).then_some((index + count - 1) % count);
        let after = (index + 1 < count || closed).then_some((index + 1) % count);
        [(path[index], blended(index, before)), (path[index + 1], blended(index, after))]
    };
    (0..count).map(segment).collect()
}

/// A curve through the points: a cubic between each two, along the line between their neighbours.
fn smoothed(points: &[Vec2], tolerance: f32) -> Vec<Vec2> {
    let closed = points.first() == points.last() && points.len() > 3;
    let last = points.len() - 1;
    let heading = |index: usize| {
        let before = if index > 0 {
            index - 1
        } else if closed {
            last - 1
        } else {
            0
        };
        let after = if index < last {
            index + 1
        } else if closed {
            1
        } else {
            last
        };
        let [a, b] = [points[index] - points[before], points[after] - points[index]].map(Vec2::normalize_or_zero);
        // A profile leaves the axis squarely, or its pole would be a spike.
        if points[index].x == 0.0 && !closed && index.is_multiple_of(last) { (a + b).with_y(0.0) } else { a + b }
            .normalize_or_zero()
    };
    let mut curve = vec![points[0]];
    for (index, &[a, d]) in points.array_windows().enumerate() {
        let reach = a.distance(d) / 3.0;
        let start = curve.len() - 1;
        flatten([a, a + heading(index) * reach, d - heading(index + 1) * reach, d], tolerance, &mut curve);
        curve[start..].iter_mut().for_each(|point| point.x = point.x.max(0.0));
    }
    curve
}

/// Turns a profile of radii and heights about the y axis. A texture's middle faces +z, with its top at the far end.
pub fn revolve(profile: &[Vec2], smooth: bool, tolerance: f32) -> Geometry {
    let profile = if smooth && profile.len() > 2 { smoothed(profile, tolerance) } else { profile.to_vec() };
    let segments = with_normals(&profile);
    let widest = profile.iter().map(|point| point.x).fold(0.0, f32::max);
    let count = sides(widest, tolerance).min((2_000_000 / profile.len().max(1)).next_power_of_two().max(16));
    let length = segments.iter().map(|[a, b]| a.0.distance(b.0)).sum::<f32>();
    let mut gone = 0.0;
    let inside_out = profile.array_windows().map(|[a, b]| (a.x + b.x) * (b.y - a.y)).sum::<f32>() < 0.0;

    let mut builder = Builder::default();
    for ends in segments {
        let along = [gone, gone + ends[0].0.distance(ends[1].0)];
        gone = along[1];
        let mut corner = |side: usize, end: usize| {
            let (point, normal) = ends[end];
            let (sin, cos) = libm::sincosf(TAU * (side % count) as f32 / count as f32);
            let turned = |point: Vec2| Vec3::new(-sin * point.x, point.y, -cos * point.x) + 0.0;
            let uv = Vec2::new(side as f32 / count as f32, 1.0 - along[end] / length);
            builder.corner(Corner::new(turned(point), turned(normal), uv))
        };
        let rungs: Vec<[u32; 2]> = (0..=count).map(|side| [corner(side, 0), corner(side, 1)]).collect();
        for &[[a, d], [b, c]] in rungs.array_windows() {
            builder.quad(if inside_out { [a, d, c, b] } else { [a, b, c, d] });
        }
        rungs.iter().step_by(count / 8).for_each(|&[a, b]| builder.guide(a, b));
    }
    builder.finish(CREASE)
}

fn encloses(outline: &[Vec2], point: Vec2) -> bool {
    let crosses = |(a, b): &(&Vec2, &Vec2)| {
        (a.y > point.y) != (b.y > point.y) && point.x < a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x)
    };
    outline.iter().zip(outline.iter().cycle().skip(1)).filter(crosses).count() % 2 == 1
}

/// Gives figures in the x-y plane a depth, from z = -0.5 to 0.5. In a figure, an outline that runs against the largest
/// one is a hole.
pub fn extrude(figures: &[Vec<Vec<Vec2>>]) -> Geometry {
    let bounds = Bounds::of(figures.iter().flatten().flatten().map(|point| point.extend(0.0)));
    let uv = |point: Vec2| {
        (point - Vec2::new(bounds.min.x, bounds.max.y)).abs() / bounds.size().truncate().max(Vec2::splat(1e-30))
    };
    let mut builder = Builder::default();
    for figure in figures {
        let largest =
            figure.iter().map(|outline| winding(outline)).fold(0.0, |a: f32, b| if b.abs() > a.abs() { b } else { a });
        let mut outlines = figure.clone();
        for outline in &mut outlines {
            outline.dedup();
            if outline.len() > 1 && outline.first() == outline.last() {
                outline.pop();
            }
            if largest < 0.0 {
                outline.reverse();
            }
        }
        outlines.retain(|outline| outline.len() > 2);

        for outline in outlines.iter().filter(|outline| winding(outline) > 0.0) {
            let is_hole = |other: &&Vec<Vec2>| {
                winding(other) < 0.0 && -winding(other) < winding(outline) && encloses(outline, other[0])
            };
            for z in [0.5, -0.5] {
                let mut corners = Vec::new();
                let mut holes = Vec::new();
                for ring in [outline].into_iter().chain(outlines.iter().filter(is_hole)) {
                    let start = corners.len();
                    holes.extend((start > 0).then_some(start as u32));
                    corners.extend(
                        ring.iter()
                            .map(|&point| builder.corner(Corner::new(point.extend(z), Vec3::Z * z * 2.0, uv(point)))),
                    );
                    if z < 0.0 {
                        corners[start..].reverse();
                    }
                }
                builder.face(&corners, &holes);
            }
        }
        for [a, b] in outlines.iter().flat_map(|outline| with_normals(&[&outline[..], &outline[..1]].concat())) {
            let corners = [(a, 0.5), (a, -0.5), (b, -0.5), (b, 0.5)];
            let corners = corners.map(|((point, normal), z)| {
                builder.corner(Corner::new(point.extend(z), normal.extend(0.0), uv(point)))
            });
            builder.quad(corners);
        }
    }
    builder.finish(CREASE)
}
