//! Where rays meet a unit sphere, with an edge that is smooth to the pixel.

use std::f32::consts::{PI, TAU};

use flyby_picture::lanes::{Lanes, Lanes3, ONE, ZERO, atan2, saturate, splat};

use super::rays::{Ray, Rays};

pub struct Sphere {
    pub rays: Rays,
    pub eye: Option<Lanes3>,
    /// A pixel's width in body radii: for each unit along a ray, unless the lens is flat.
    pixel: Lanes,
}

/// Where four rays meet the unit sphere.
pub struct Hit {
    pub cover: Lanes,
    pub point: Lanes3,
    /// The width of the patch that a sample stands for, in radii.
    pub footprint: Lanes,
}

impl Hit {
    /// The radius of the point's parallel.
    #[inline(always)]
    pub fn circle(&self) -> Lanes {
        (self.point.x * self.point.x + self.point.z * self.point.z).sqrt()
    }

    /// The point's place on a map.
    #[inline(always)]
    pub fn uv(&self, circle: Lanes) -> [Lanes; 2] {
        let Lanes3 { x, y, z } = self.point;
        [saturate(atan2(x, z) * (1.0 / TAU) + 0.5), saturate(atan2(circle, y) * (1.0 / PI))]
    }
}

impl Sphere {
    pub fn new(rays: Rays) -> Self {
        let (direction_step, moment_step) = rays.change(1.0, 0.0);
        let pixel = splat(if rays.eye.is_some() { direction_step } else { moment_step }.length() as f32);
        Self { eye: rays.eye.map(Lanes3::from), pixel, rays }
    }

    /// The samples are `spacing` pixels apart.
    #[inline(always)]
    pub fn meet(&self, ray: &Ray, spacing: f32) -> Option<Hit> {
        let Ray { direction, moment } = *ray;
        let per_square = ONE / direction.dot(direction);
        // How far from the centre the ray passes, squared, and half of how that changes from pixel to pixel.
        let mut miss_squared = moment.dot(moment) * per_square;
        let change = |step: &Ray| (moment.dot(step.moment) - miss_squared * direction.dot(step.direction)) * per_square;
        let per_column = change(&self.rays.per_column);
        let per_row = change(&self.rays.per_row);
        let slope_squared = (per_column * per_column + per_row * per_row) * (spacing * spacing);

        let mut nearest = direction.cross(moment) * per_square;
        let mut cover = ONE;
        let inside = ONE - miss_squared;
        if !(inside.simd_gt(ZERO) & (inside * inside).simd_gt(slope_squared * 2.0)).all() {
            let miss = miss_squared.sqrt() + 1e-20;
            let step = slope_squared.sqrt() / miss + 1e-20;
            cover = saturate((ONE - miss) / step + 0.5);
            if !cover.simd_gt(ZERO).any() {
                return None;
            }
            // An edge pixel is shaded at the middle of the part that the body covers.
            let inward = miss.fast_min(ONE - cover * step * 0.5).fast_max(ZERO);
            nearest = nearest * (inward / miss);
            miss_squared = inward * inward;
        }

        let facing = (ONE - miss_squared).fast_max(splat(1e-6)).sqrt();
        let back = facing * per_square.sqrt();
        let mut width = self.pixel * spacing;
        if let Some(eye) = self.eye {
            let middle = -eye.dot(direction) * per_square;
            cover &= middle.simd_gt(ZERO);
            width *= (middle - back).abs();
        }
        // Foreshortening stretches a pixel one way only. Filtering for all of it would blur the other way too.
        let footprint = width / facing.sqrt().fast_min(facing * 2.0);
        Some(Hit { cover, point: nearest - direction * back, footprint })
    }
}
