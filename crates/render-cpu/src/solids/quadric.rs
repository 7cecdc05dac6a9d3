//! Spheres, cylinders and cones, met by rays in their own space, so that they are exact at any size.

use std::f32::consts::{PI, TAU};

use flyby_mesh::Bounds;
use flyby_passes::solids::Shape;
use flyby_picture::lanes::{Each, INDEX, LANES, Lanes, Lanes3, ONE, ZERO, atan2, splat};
use glam::{DVec2, Vec3};

use super::item::SceneItem;
use super::stencil::{Stencil, Window};
use super::view::CameraSpace;

#[derive(Clone, Copy)]
pub enum Quadric {
    Sphere,
    /// Its radius is `middle + slope * y`, from y = -0.5 to 0.5.
    Cone {
        middle: f32,
        slope: f32,
    },
}

/// The stretch of four rays that lies inside a quadric.
pub(super) struct Chord {
    pub met: Lanes,
    /// Where it starts and ends, in lengths of the ray's direction.
    pub ends: [Lanes; 2],
    /// The lanes in which that end is on a cap.
    pub capped: [Lanes; 2],
}

/// The rays through a tile, in a quadric's own space.
pub(super) struct PixelRays {
    /// The origins and the directions: at the tile's top left, per column and per row.
    parts: [[Lanes3; 3]; 2],
    /// They start at the depth of its centre, so that they stay small numbers however far off it is.
    pub depth: f32,
}

impl PixelRays {
    #[inline(always)]
    pub fn new(item: &SceneItem, view: &CameraSpace, window: &Window) -> Self {
        let inverse = item.inverse.unwrap_or_default();
        let depth = view.eye.z - item.pose.translation.z;
        let [first, right, below] = [DVec2::ZERO, DVec2::X, DVec2::Y].each(|by| {
            let (origin, direction) = view.ray(DVec2::new(window.left as f64, window.top as f64) + by);
            [inverse.transform_point3(origin + direction * depth), inverse.transform_vector3(direction)]
        });
        let parts = [0, 1].each(|at| [first[at], right[at] - first[at], below[at] - first[at]].each(Lanes3::from));
        Self { parts, depth: depth as f32 }
    }

    /// The origins and the directions at places in the tile.
    #[inline(always)]
    pub fn at(&self, x: Lanes, y: Lanes) -> [Lanes3; 2] {
        self.parts.each_ref().each(|[first, per_column, per_row]| *first + *per_column * x + *per_row * y)
    }
}

impl Quadric {
    /// The pixels of a window that it may touch: those whose middle ray passes near enough to its centre or its axis.
    pub(super) fn reach(self, item: &SceneItem, view: &CameraSpace, window: &Window) -> Stencil {
        let mut rays = PixelRays::new(item, view, window);
        let half = self.bounds().max;
        if let Self::Cone { .. } = self {
            rays.parts.as_flattened_mut().iter_mut().for_each(|part| part.y = ZERO);
        }
        // Any other ray of the pixel stays this near to the middle one, all through the quadric's depth.
        let [apart, diverging] =
            rays.parts.each_ref().each(|[_, across, down]| (across.length() + down.length()) * 0.5);
        let farthest = apart + diverging * (2.0 * item.scale * half.length()) + half.x;
        let mut reach = Stencil::default();
        for row in window.rows.clone() {
            for column in window.columns.clone().step_by(LANES) {
                let [origin, direction] = rays.at(INDEX + (column as f32 + 0.5), splat(row as f32 + 0.5));
                let moment = origin.cross(direction);
                let misses = moment.dot(moment).simd_gt(direction.dot(direction) * (farthest * farthest));
                reach.0[row] |= u64::from(misses.to_bitmask() ^ 15) << column;
            }
        }
        reach & Stencil::of_window(window)
    }

    pub fn of(shape: &Shape) -> Option<Self> {
        match *shape {
            Shape::Sphere => Some(Self::Sphere),
            Shape::Cone { bottom, top } => {
                Some(Self::Cone { middle: bottom.abs().midpoint(top.abs()), slope: top.abs() - bottom.abs() })
            }
            _ => None,
        }
    }

    pub fn bounds(self) -> Bounds {
        let half = match self {
            Self::Sphere => Vec3::ONE,
            Self::Cone { middle, slope } => Vec3::splat(middle + slope.abs() / 2.0).with_y(0.5),
        };
        Bounds { min: -half, max: half }
    }

    #[inline(always)]
    pub(super) fn meet(self, origin: Lanes3, direction: Lanes3) -> Chord {
        // Starting from where it passes the centre, a ray from afar loses no precision.
        let per_length = ONE / direction.length();
        let d = direction * per_length;
        let start = -origin.dot(d);
        let o = origin + d * start;
        let along = |ends: [Lanes; 2]| ends.each(|end| (start + end) * per_length);

        let Self::Cone { middle, slope } = self else {
            let inside = ONE - o.dot(o);
            let half = inside.fast_max(ZERO).sqrt();
            return Chord { met: inside.simd_gt(ZERO), ends: along([-half, half]), capped: [ZERO; 2] };
        };
        let nonzero = |part: Lanes| part.abs().simd_lt(splat(1e-12)).bitselect(splat(1e-12), part);
        let radius = o.y * slope + middle;
        let growth = d.y * slope;
        let a = nonzero(d.x * d.x + d.z * d.z - growth * growth);
        let b = o.x * d.x + o.z * d.z - radius * growth;
        let c = o.x * o.x + o.z * o.z - radius * radius;
        let discriminant = b * b - a * c;
        let q = -(b + (discriminant.fast_max(splat(1e-30)).sqrt() ^ (b & splat(-0.0))));
        let first = (q / a).fast_min(c / q);
        let second = (q / a).fast_max(c / q);
        // A ray steeper than the side enters the double cone twice, and only one half of that is ours.
        let steep = a.simd_lt(ZERO);
        let widening = growth.simd_gt(ZERO);
        let far = splat(1e30);
        let enter = steep.bitselect(widening.bitselect(second, -far), first);
        let leave = steep.bitselect(widening.bitselect(far, first), second);

        let per_height = ONE / nonzero(d.y);
        let low = (-o.y - 0.5) * per_height;
        let high = (0.5 - o.y) * per_height;
        let near_cap = low.fast_min(high);
        let far_cap = low.fast_max(high);
        let ends = [enter.fast_max(near_cap), leave.fast_min(far_cap)];
        let met = (steep | discriminant.simd_gt(ZERO)) & ends[0].simd_lt(ends[1]);
        Chord { met, ends: along(ends), capped: [near_cap.simd_gt(enter), far_cap.simd_lt(leave)] }
    }

    /// Gives the normal at a point. It is not a unit long.
    #[inline(always)]
    pub fn normal(self, point: Lanes3, capped: Lanes) -> Lanes3 {
        let Self::Cone { slope, .. } = self else { return point };
        let radius = (point.x * point.x + point.z * point.z).sqrt() + 1e-10;
        Lanes3 { x: ZERO, y: point.y, z: ZERO }.or(capped, Lanes3 { y: radius * -slope, ..point })
    }

    /// Where a point is on its images, and the gradients of u and v. On a `globe`, u's does not grow at the poles,
    /// since the map's own rows are blurred there.
    #[inline(always)]
    pub fn mapping(self, point: Lanes3, capped: Lanes, globe: bool) -> ([Lanes; 2], [Lanes3; 2]) {
        let Lanes3 { x, y, z } = point;
        let radius = (x * x + z * z).sqrt() + 1e-10;
        let u = atan2(x, z) * (1.0 / TAU) + 0.5;
        let east = Lanes3 { x: z, y: ZERO, z: -x } * (ONE / (radius * TAU * if globe { ONE } else { radius }));
        if let Self::Sphere = self {
            let south = Lanes3 { x: x * y / radius, y: -radius, z: z * y / radius } * splat(1.0 / PI);
            return ([u, atan2(radius, y) * (1.0 / PI)], [east, south]);
        }
        // A cap has the image flat on it.
        let per_width = 0.5 / self.bounds().max.x;
        let uv = [capped.bitselect(x * per_width + 0.5, u), capped.bitselect(z * per_width + 0.5, 0.5 - y)];
        let [right, near] = [Vec3::X, Vec3::Z].each(|axis| Lanes3::from(axis * per_width));
        (uv, [right.or(capped, east), near.or(capped, Vec3::NEG_Y.into())])
    }
}
