//! A see-through cone, such as a shadow or a sunbeam. Each ray takes colour by the length of it that lies inside.

use flyby_base::Result;
use flyby_passes::Shaft;
use flyby_picture::lanes::{INDEX, Lanes, Lanes3, ONE, ZERO, mix, saturate, smoothstep, splat};
use flyby_picture::{Band, Quad};
use glam::{DVec2, DVec3};

use super::footprint::{Footprint, around_ellipse};
use super::rays::{Ray, Rays};
use crate::draw::{Draw, PreparedPass, Setup};

/// The most globes that hide one shaft.
const MOST_GLOBES: usize = 8;

impl Draw for Shaft {
    fn prepare(&self, setup: &Setup) -> Result<Option<Box<dyn PreparedPass>>> {
        let Some(rays) = Rays::new(self.lens, self.pose, setup.size) else { return Ok(None) };
        let Some(eye) = rays.eye.filter(|eye| eye.length() < 1e9) else { return Ok(None) };
        let ring = |y: f64, radius: f64| around_ellipse(DVec3::Y * y, DVec3::X * radius, DVec3::Z * radius);
        let corners =
            ring(0.0, 1.0).chain(ring(1.0, self.end_radius.into())).map(|corner| self.pose.transform_point3(corner));
        let Some(footprint) = Footprint::of_points(corners, self.lens, setup.size) else { return Ok(None) };
        let globes = self.globes.iter().filter_map(|globe| Rays::new(self.lens, *globe, setup.size));
        let size = DVec2::new(self.pose.matrix3.x_axis.length(), self.pose.matrix3.y_axis.length());
        Ok(Some(Box::new(PreparedShaft {
            footprint,
            rays,
            eye: eye.into(),
            globes: globes.take(MOST_GLOBES).collect(),
            length: (size.y / size.x) as f32,
            pass: self.clone(),
        })))
    }
}

pub struct PreparedShaft {
    pub footprint: Footprint,
    pub rays: Rays,
    pub eye: Lanes3,
    pub globes: Vec<Rays>,
    /// In radii of its start.
    pub length: f32,
    pub pass: Shaft,
}

impl PreparedPass for PreparedShaft {
    fn paint(&self, band: &mut Band) {
        self.footprint.paint(band, &self.rays, |ray, column, row| self.shade(ray, column, row));
    }
}

impl PreparedShaft {
    /// Places on a ray count in lengths of its direction, from its nearest point to the cone's origin.
    fn shade(&self, ray: &Ray, column: usize, row: usize) -> Option<Quad> {
        let way = ray.direction;
        let per_square = ONE / way.dot(way);
        let origin = way.cross(ray.moment) * per_square;
        let eye = (self.eye - origin).dot(way) * per_square;
        let per_height = ONE / (way.y.abs().fast_max(splat(1e-12)) ^ (way.y & splat(-0.0)));
        let caps = [-origin.y * per_height, (ONE - origin.y) * per_height];
        let mut near = caps[0].fast_min(caps[1]).fast_max(eye);
        let mut far = caps[0].fast_max(caps[1]);

        // The ray is inside where a quadratic is negative: between its roots, or beyond one if the ray is steeper than the wall.
        let taper = self.pass.end_radius - 1.0;
        let radius = ONE + origin.y * taper;
        let a = way.x * way.x + way.z * way.z - (way.y * taper) * (way.y * taper);
        let b = origin.x * way.x + origin.z * way.z - radius * way.y * taper;
        let c = origin.x * origin.x + origin.z * origin.z - radius * radius;
        let root = (b * b - a * c).fast_max(ZERO).sqrt();
        let [enter, leave] = [(-b - root) / a, (-b + root) / a];
        let is_shallow = a.simd_gt(ZERO);
        let is_widening = (way.y * taper).simd_gt(ZERO);
        near = (is_shallow | is_widening).bitselect(near.fast_max(enter), near);
        far = (is_shallow | !is_widening).bitselect(far.fast_min(leave), far);
        if !far.simd_gt(near).any() {
            return None;
        }
        let depth_of_one = self.rays.depth_of(ray, self.eye + way)?.along_axis;
        let mut share = ONE;
        for globe in &self.globes {
            let own = globe.through(column, row).stepped(&globe.per_column, INDEX);
            let depth = globe.depth_of(&own, own.on_sphere())?.along_axis;
            let is_met = own.moment.dot(own.moment).simd_lt(own.direction.dot(own.direction)) & depth.simd_gt(ZERO);
            far = is_met.bitselect(far.fast_min(eye + depth / depth_of_one), far);
            share = is_met.bitselect(splat(self.pass.over_globes), share);
        }
        let height: Lanes = saturate(origin.y + way.y * (near + far) * 0.5);
        let crossed = (far - near) * Lanes3 { y: way.y * self.length, ..way }.length();
        let thickness = saturate(crossed * 0.5 / (ONE + height * taper + 1e-6));
        let [start, end] = self.pass.ends.map(splat);
        let kept = mix(start, ONE, smoothstep(height * 2.0)) * mix(end, ONE, smoothstep(2.0 - height * 2.0));
        Some(Quad::from(self.pass.color).covering((thickness.sqrt() * kept * share) & far.simd_gt(near)))
    }
}
