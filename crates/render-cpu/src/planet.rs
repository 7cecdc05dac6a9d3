//! Textured ellipsoids, lit by suns.
//!
//! Each pixel's ray is met with the unit sphere in the body's own space, so the outline is exact at any size and
//! needs no mesh.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use flyby_base::Result;
use flyby_passes::{Asset, Planet, reach};
use flyby_picture::lanes::{LaneMap, Lanes, Lanes3, ONE, ZERO, atan2, mix, saturate, splat};
use flyby_picture::{Band, Quad, Relief, Texture, Wrap};
use glam::{DAffine3, DMat3, DVec3, Vec3};

use super::footprint::Footprint;
use super::rays::{Ray, Rays};
use super::shadow::Sunlight;
use crate::draw::{Draw, PreparedPass, Setup};

/// Below this radius in pixels, a crescent is thinner than a pixel, and each pixel takes 4 × 4 samples.
const SMALL_RADIUS: f64 = 16.0;
/// A body smaller than this is drawn at this radius and fainter, so that it cannot slip between samples.
const LEAST_RADIUS: f64 = 0.8;

impl Draw for Planet {
    fn prepare(&self, setup: &Setup) -> Result<Option<Box<dyn PreparedPass>>> {
        let pixel_at_unit_depth = 1.0 / self.lens.focal(setup.size.y);
        let radius = reach(&self.pose) / (self.lens.depth(self.pose.translation).abs() * pixel_at_unit_depth);
        let growth = (LEAST_RADIUS / radius).max(1.0);
        let drawn = self.pose * DAffine3::from_scale(DVec3::splat(growth));
        let Some(rays) = Rays::new(self.lens, drawn, setup.size) else { return Ok(None) };

        let footprint = Footprint::of_sphere(&rays, &drawn, 1.0, self.lens, setup.size);
        let Some(footprint) = footprint.filter(|_| rays.eye.is_none_or(|eye| eye.length() > 1.0)) else {
            return Ok(None);
        };
        let relief = match self.relief().map(|need| setup.asset(&need)).transpose()?.zip(self.bump.as_ref()) {
            Some((Asset::Relief(relief), bump)) => Some((relief.clone(), bump.depth)),
            _ => None,
        };

        let size = reach(&self.pose);
        let shape = self.pose.matrix3 * (1.0 / size);
        let map = |matrix: DMat3| LaneMap::new(DAffine3::from_mat3(matrix));
        let suns = Sunlight::all(&self.suns, self.pose, &self.shadows, setup)?;
        let (direction_step, moment_step) = rays.change(1.0, 0.0);
        Ok(Some(Box::new(PreparedPlanet {
            footprint,
            small: radius < SMALL_RADIUS,
            eye: rays.eye.map(Lanes3::from),
            pixel: splat(if rays.eye.is_some() { direction_step } else { moment_step }.length() as f32),
            rays,
            shape: map(shape),
            normals: map(shape.inverse().transpose()),
            color: (self.color / (growth * growth) as f32).into(),
            map: self.map.as_ref().map(|id| setup.texture(id, Wrap::Globe)).transpose()?,
            dust: self.dust.clamp(0.0, 1.0),
            limb: self.limb.clamp(0.0, 1.0),
            relief,
            ambient: self.ambient.into(),
            umbra: (self.umbra != Vec3::ZERO).then(|| self.umbra.into()),
            suns: suns.into_iter().map(|sun| ((sun.toward * size).into(), sun)).collect(),
        })))
    }
}

struct PreparedPlanet {
    footprint: Footprint,
    rays: Rays,
    small: bool,
    eye: Option<Lanes3>,
    /// A pixel's width in body radii: for each unit along a ray, unless the lens is flat.
    pixel: Lanes,
    /// Take directions and normals from the unit sphere to the true, flattened shape.
    shape: LaneMap,
    normals: LaneMap,
    color: Quad,
    map: Option<Arc<Texture>>,
    dust: f32,
    limb: f32,
    /// The bump map, with the depth of its bumps.
    relief: Option<(Arc<Relief>, f32)>,
    ambient: Lanes3,
    umbra: Option<Lanes3>,
    suns: Vec<(Lanes3, Sunlight)>,
}

/// Where four rays meet the unit sphere.
struct Hit {
    cover: Lanes,
    point: Lanes3,
    /// The width of the patch that a sample stands for, in radii.
    footprint: Lanes,
}

impl PreparedPass for PreparedPlanet {
    fn paint(&self, band: &mut Band) {
        if self.small {
            self.footprint.paint_in_depth(band, &self.rays, Ray::on_sphere, |ray, _, _| Some(self.supersampled(ray)));
        } else {
            self.footprint.paint_in_depth(band, &self.rays, Ray::on_sphere, |ray, _, _| self.sample(ray, 1.0));
        }
    }
}

impl PreparedPlanet {
    fn supersampled(&self, centre: &Ray) -> Quad {
        const OFFSETS: [f32; 4] = [-0.375, -0.125, 0.125, 0.375];
        let mut sum = Quad::CLEAR;
        for down in OFFSETS {
            for across in OFFSETS {
                let ray = centre.stepped(&self.rays.per_row, splat(down)).stepped(&self.rays.per_column, splat(across));
                sum = sum + self.sample(&ray, 0.25).unwrap_or(Quad::CLEAR);
            }
        }
        sum * splat(1.0 / 16.0)
    }

    /// The colour of samples `spacing` pixels apart.
    #[inline(always)]
    fn sample(&self, ray: &Ray, spacing: f32) -> Option<Quad> {
        let hit = self.meet(ray, spacing)?;
        let mut color = self.color * hit.cover;
        let Lanes3 { x, y, z } = hit.point;
        let mut uv = [ZERO; 2];
        let mut bumped = hit.point;
        let radius = (x * x + z * z).sqrt();
        if self.map.is_some() || self.relief.is_some() {
            uv = [saturate(atan2(x, z) * (1.0 / TAU) + 0.5), saturate(atan2(radius, y) * (1.0 / PI))];
        }
        if let Some((relief, depth)) = &self.relief {
            let [eastward, southward] = relief.sample(uv[0], uv[1], hit.footprint * (relief.height as f32 / PI));
            // Towards the poles, a row of the map goes round an ever smaller circle.
            let per_radius = ONE / (radius + 1e-9);
            let stretch = 2.0 * relief.height as f32 / relief.width as f32;
            let east = Lanes3 { x: z, y: ZERO, z: -x } * (per_radius * eastward / radius.fast_max(splat(0.1)));
            let south = Lanes3 { x: x * y * per_radius, y: -radius, z: z * y * per_radius } * (southward * stretch);
            bumped = bumped - (east + south) * splat(*depth);
        }
        color.rgb = color.rgb * self.light(ray, &hit, bumped);
        let Some(map) = &self.map else { return Some(color) };
        Some(color.tinted(map.sample(uv[0], uv[1], hit.footprint * (map.height as f32 / PI))))
    }

    #[inline(always)]
    fn meet(&self, ray: &Ray, spacing: f32) -> Option<Hit> {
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

    #[inline(always)]
    fn light(&self, ray: &Ray, hit: &Hit, bumped: Lanes3) -> Lanes3 {
        let per_normal = ONE / self.normals.vector(bumped).length();
        let mut light = self.ambient;
        for (toward, sun) in &self.suns {
            let mut strength = (bumped.dot(*toward) * per_normal).fast_max(ZERO);
            if self.relief.is_some() {
                // A slope that faces the Sun is still dark once the Sun has set.
                strength *= saturate(hit.point.dot(*toward) * 25.0 + 0.6);
            }
            if !strength.simd_gt(ZERO).any() {
                continue;
            }
            if self.dust > 0.0 || self.limb > 0.0 {
                let facing =
                    (hit.point.dot(ray.direction) * per_normal).abs() / self.shape.vector(ray.direction).length();
                strength = mix(strength, 2.0 * strength / (strength + facing + 0.05), splat(self.dust));
                strength *= mix(ONE, facing.sqrt(), splat(self.limb));
            }
            let reaching = sun.reaching(hit.point, hit.footprint);
            light = light + sun.color * (strength * reaching);
            if let Some(umbra) = self.umbra {
                light = light + sun.color * umbra * (strength * (ONE - reaching));
            }
        }
        light
    }
}
