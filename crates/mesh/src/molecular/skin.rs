//! Surfaces around atoms.
//!
//! The solvent-excluded surface is where a ball of water stops as it is rolled over the atoms. Its centre can go on the
//! open parts of spheres around them, and on the arcs in which two of those meet. A grid holds the distance to those.

use std::f32::consts::{PI, TAU};

use flyby_base::Ordered;
use glam::{Vec2, Vec3};

use super::{AtomMesh, Balls, Builder};
use crate::isosurface::Grid;
use crate::{Bounds, Neighbours};

/// The radius of a molecule of water.
const PROBE: f32 = 1.4;
const MOST_POINTS: f32 = 24e6;
/// No atom is larger, and a larger ball would take too long.
const LARGEST: f32 = 12.0;
/// An atom's colour fades over about this depth of its neighbour.
const BLEND: f32 = 0.12;

/// The part of one sphere that another hides: the directions d for which d · axis > level.
#[derive(Clone, Copy)]
struct Cap {
    axis: Vec3,
    level: f32,
    atom: u32,
}

/// The step of the grid. It depends on the view only from far off, so that a surface does not change as a camera closes in.
fn step_of(balls: &Balls, tolerance: f32) -> f32 {
    let mut step = (0.028 * libm::cbrtf(balls.balls.len() as f32)).clamp(0.12, 1.2);
    while step < 8.0 * tolerance && step < 1.0 {
        step *= 1.5;
    }
    step
}

fn grid_around(balls: &Balls, margin: f32, tolerance: f32, value: f32) -> Grid {
    let Bounds { min, max } = Bounds::of(balls.centres());
    Grid::around(Bounds { min: min - margin, max: max + margin }, step_of(balls, tolerance), MOST_POINTS, value)
}

/// Fills `open` with the stretches of a cap's rim that no other cap hides, as angles from `across`.
fn open_arcs(own: &Cap, caps: &[Cap], [across, up]: [Vec3; 2], open: &mut Vec<[f32; 2]>) {
    let rim = (1.0 - own.level * own.level).sqrt();
    // At the angle a, another cap hides the rim if lean · (cos a, sin a) is above a limit.
    let hiding = || {
        caps.iter().filter(|other| other.atom != own.atom).map(|other| {
            let lean = Vec2::new(other.axis.dot(across), other.axis.dot(up)) * rim;
            (lean, other.level - own.level * other.axis.dot(own.axis))
        })
    };
    open.clear();
    if hiding().any(|(lean, limit)| limit < 0.0 && limit * limit >= lean.length_squared()) {
        return;
    }
    open.push([-PI, PI]);
    for (lean, limit) in hiding().filter(|(lean, limit)| limit * limit < lean.length_squared()) {
        let middle = libm::atan2f(lean.y, lean.x);
        let half = libm::acosf((limit / lean.length()).clamp(-1.0, 1.0));
        for middle in [middle, middle - TAU.copysign(middle)] {
            for index in 0..open.len() {
                let [from, to] = open[index];
                if middle - half < to && middle + half > from {
                    open[index] = [from, middle - half];
                    open.push([middle + half, to]);
                }
            }
            open.retain(|[from, to]| from < to);
        }
        if open.is_empty() {
            return;
        }
    }
}

/// Connolly's surface, around atoms of `size` times their radii.
pub fn solvent_excluded(balls: &Balls, size: f32, tolerance: f32) -> AtomMesh {
    let centres = balls.centres();
    let radii: Vec<f32> = balls.balls.iter().map(|ball| (ball[3] * size).min(LARGEST) + PROBE).collect();
    let Some(largest) = radii.iter().copied().reduce(f32::max) else { return Builder::default().finish() };
    // Each point holds the square of its distance from the nearest place where the probe's centre can be.
    let mut grid = grid_around(balls, largest, tolerance, 0.0);
    let step = grid.step;
    let reach = PROBE + (2.8 * step).min(PROBE);
    for (&centre, &radius) in centres.iter().zip(&radii) {
        grid.rows_within(centre, radius, |row, _| row.fill(reach * reach));
    }

    let neighbours = Neighbours::new(&centres, 2.0 * largest);
    let mut found = Vec::new();
    let mut caps = Vec::new();
    let mut open = Vec::new();
    for (atom, (&centre, &radius)) in centres.iter().zip(&radii).enumerate() {
        neighbours.find(centre, &mut found);
        caps.clear();
        for &(other, squared) in found.iter().filter(|(_, squared)| *squared > 1e-8) {
            let distance = squared.sqrt();
            let theirs = radii[other as usize];
            let level = (squared + radius * radius - theirs * theirs) / (2.0 * distance * radius);
            caps.extend((level < 1.0).then(|| Cap {
                axis: (centres[other as usize] - centre) / distance,
                level,
                atom: other,
            }));
        }
        // The largest caps hide the most, so they are tried first.
        caps.order_by(|a, b| a.level.total_cmp(&b.level));
        caps.truncate(96);
        if caps.first().is_some_and(|cap| cap.level <= -1.0) {
            continue;
        }
        let mut is_exposed = caps.is_empty();
        for cap in &caps {
            let is_own = cap.atom as usize > atom;
            if is_exposed && !is_own {
                continue;
            }
            let across = cap.axis.any_orthonormal_vector();
            let up = cap.axis.cross(across);
            open_arcs(cap, &caps, [across, up], &mut open);
            is_exposed |= !open.is_empty();
            let rim = radius * (1.0 - cap.level * cap.level).sqrt();
            for &[from, to] in open.iter().filter(|_| is_own) {
                let count = ((to - from) * rim / step.max(0.25)).ceil().max(1.0);
                for index in 0..=count as u32 {
                    let turn = Vec2::from_angle(from + (to - from) * index as f32 / count) * rim;
                    let probe = centre + cap.axis * (cap.level * radius) + across * turn.x + up * turn.y;
                    add_probe(&mut grid, probe, reach);
                }
            }
        }
        if is_exposed {
            add_open_sphere(&mut grid, centre, radius, &caps);
        }
    }
    grid.values.iter_mut().for_each(|value| *value = value.sqrt() - PROBE);
    owned(&grid, balls, size, largest)
}

fn add_probe(grid: &mut Grid, probe: Vec3, reach: f32) {
    let step = grid.step;
    grid.rows_within(probe, reach, |row, offset| {
        let aside = offset.y * offset.y + offset.z * offset.z;
        for (value, column) in row.iter_mut().zip(0i32..) {
            let x = offset.x + column as f32 * step;
            let squared = x * x + aside;
            *value = if squared < *value { squared } else { *value };
        }
    });
}

/// A point's nearest place on a sphere is straight out from its centre, and counts unless a cap hides it.
fn add_open_sphere(grid: &mut Grid, centre: Vec3, radius: f32, caps: &[Cap]) {
    let step = grid.step;
    let mut last_hiding = 0;
    grid.rows_within(centre, radius, |row, first| {
        for (value, column) in row.iter_mut().zip(0i32..) {
            let offset = first.with_x(first.x + column as f32 * step);
            let length = offset.length();
            let squared = (radius - length) * (radius - length);
            let hides = |cap: &Cap| offset.dot(cap.axis) > cap.level * length;
            if squared >= *value || caps.get(last_hiding).is_some_and(hides) {
                continue;
            }
            match caps.iter().position(hides) {
                Some(index) => last_hiding = index,
                None => *value = squared,
            }
        }
    });
}

/// The surface on which Blinn's blobs of `size` times their radii have the density 1.
pub fn blob_skin(balls: &Balls, size: f32, blobbiness: f32, tolerance: f32) -> AtomMesh {
    let radius_of = |atom: usize| (balls.radius(atom) * size).min(LARGEST);
    let Some(largest) = (0..balls.balls.len()).map(radius_of).reduce(f32::max) else {
        return Builder::default().finish();
    };
    let blobbiness = blobbiness.clamp(0.05, 2.0);
    // This many radii out, a blob's density is 0.02.
    let swell = (1.0 + 4.0 * blobbiness).sqrt();
    let mut grid = grid_around(balls, largest * swell, tolerance, 0.0);
    let step = grid.step;
    let edge = libm::expf(-4.0);
    for atom in 0..balls.balls.len() {
        let radius = radius_of(atom);
        grid.rows_within(balls.centre(atom), radius * swell, |row, first| {
            for (value, column) in row.iter_mut().zip(0i32..) {
                let squared = first.with_x(first.x + column as f32 * step).length_squared();
                *value += libm::expf((1.0 - squared / (radius * radius)) / blobbiness) - edge;
            }
        });
    }
    // The logarithm is nearly linear across the surface, as the net needs.
    grid.values.iter_mut().for_each(|value| *value = libm::logf(value.max(0.0) + edge));
    owned(&grid, balls, size, largest * swell)
}

/// A grid's surface, with each vertex given to the atoms that it is nearest to. None is farther off than `reach`.
fn owned(grid: &Grid, balls: &Balls, size: f32, reach: f32) -> AtomMesh {
    let geometry = grid.surface();
    let neighbours = Neighbours::new(&balls.centres(), reach + grid.step);
    let blend = BLEND.max(0.4 * grid.step);
    let mut found = Vec::new();
    let owners_of = |vertex: &crate::Vertex| {
        neighbours.find(vertex.position, &mut found);
        let mut nearest = [(0, f32::MAX); 3];
        for &(atom, squared) in &found {
            let mut own = (atom, squared.sqrt() - balls.radius(atom as usize) * size);
            nearest.iter_mut().for_each(|known| {
                if own.1 < known.1 {
                    std::mem::swap(known, &mut own);
                }
            });
        }
        let weights =
            nearest.map(|(atom, depth)| (atom, (1.0 - (depth - nearest[0].1) / (3.0 * blend)).max(0.0).powi(2)));
        let total: f32 = weights.iter().map(|(_, weight)| weight).sum();
        weights.map(|(atom, weight)| (atom, weight / total))
    };
    let owners = geometry.vertices.iter().map(owners_of).collect();
    Builder { geometry, owners }.finish()
}
