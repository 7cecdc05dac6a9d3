//! Textured ellipsoids, lit by suns.
//!
//! Each pixel's ray is met with the unit sphere in the body's own space, so the outline is exact at any size and
//! needs no mesh.

mod stretch;

use std::f32::consts::PI;
use std::sync::Arc;

use flyby_base::Result;
use flyby_passes::{Asset, Planet, reach};
use flyby_picture::lanes::{LaneMap, Lanes3, ONE, ZERO, mix, saturate, splat};
use flyby_picture::{Band, Quad, Relief, Texture, Wrap};
use glam::{DAffine3, DMat3, DVec3, Vec3};

use super::footprint::{Footprint, Stretch};
use super::grain::Grain;
use super::rays::{Ray, Rays};
use super::shadow::Sunlight;
use super::sphere::{Hit, Sphere};
use crate::draw::{Draw, PreparedPass, Setup};

/// Below this radius in pixels, a crescent is thinner than a pixel, and each pixel takes 4 × 4 samples.
const SMALL_RADIUS: f64 = 16.0;
/// A body smaller than this is drawn at this radius and fainter, so that it cannot slip between samples.
const LEAST_RADIUS: f64 = 0.8;
/// How much grain changes the brightness of the Sun's face, and of a surface.
pub const GRANULATION: f32 = 0.16;
pub const MOTTLING: f32 = 0.34;

impl Draw for Planet {
    fn prepare(&self, setup: &Setup) -> Result<Option<Box<dyn PreparedPass>>> {
        if let Some(living) = &self.living {
            return crate::earth::prepare(self, living, setup);
        }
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

        let texture = self.map.as_ref().map(|id| setup.texture(id, Wrap::Globe)).transpose()?;
        let size = reach(&self.pose);
        let shape = self.pose.matrix3 * (1.0 / size);
        let map = |matrix: DMat3| LaneMap::new(DAffine3::from_mat3(matrix));
        let suns = Sunlight::all(&self.suns, self.pose, &self.shadows, setup)?;
        Ok(Some(Box::new(PreparedPlanet {
            footprint,
            small: radius < SMALL_RADIUS,
            sphere: Sphere::new(rays),
            grain: Grain::new(self.grain, texture.as_ref().map_or(1, |map| map.height), setup)?,
            is_luminous: self.is_luminous,
            shape: map(shape),
            normals: map(shape.inverse().transpose()),
            color: (self.color / (growth * growth) as f32).into(),
            map: texture,
            dust: self.dust.clamp(0.0, 1.0),
            limb: self.limb.clamp(0.0, 1.0),
            relief,
            ambient: self.ambient.into(),
            umbra: (self.umbra != Vec3::ZERO).then(|| self.umbra.into()),
            suns: suns.into_iter().map(|sun| ((sun.toward * size).into(), sun)).collect(),
        })))
    }
}

pub struct PreparedPlanet {
    pub footprint: Footprint,
    pub sphere: Sphere,
    pub small: bool,
    pub grain: Option<Grain>,
    pub is_luminous: bool,
    /// Take directions and normals from the unit sphere to the true, flattened shape.
    pub shape: LaneMap,
    pub normals: LaneMap,
    pub color: Quad,
    pub map: Option<Arc<Texture>>,
    pub dust: f32,
    pub limb: f32,
    /// The bump map, with the depth of its bumps.
    pub relief: Option<(Arc<Relief>, f32)>,
    pub ambient: Lanes3,
    pub umbra: Option<Lanes3>,
    pub suns: Vec<(Lanes3, Sunlight)>,
}

impl PreparedPass for PreparedPlanet {
    fn paint(&self, band: &mut Band) {
        let settle = |ray: &Ray, quads: &mut Stretch| self.settle(ray, quads);
        self.footprint.paint_in_depth(band, &self.sphere.rays, Ray::on_sphere, settle, |ray, _, _| match self.small {
            true => Some(self.supersampled(ray)),
            false => self.sample(ray, 1.0),
        });
    }
}

/// The Sun's limb is darker and redder, since a slanted ray comes from higher and cooler gas.
#[inline(always)]
fn shining(ray: &Ray, hit: &Hit) -> Lanes3 {
    let facing = hit.point.dot(ray.direction.unit()).abs();
    Lanes3 { x: facing.sqrt() * 0.42 + 0.58, y: facing * 0.56 + 0.14, z: facing * facing * 0.2 + 0.012 }
}

impl PreparedPlanet {
    #[inline(never)]
    fn supersampled(&self, centre: &Ray) -> Quad {
        const OFFSETS: [f32; 4] = [-0.375, -0.125, 0.125, 0.375];
        let mut sum = Quad::CLEAR;
        for down in OFFSETS {
            for across in OFFSETS {
                let ray = centre
                    .stepped(&self.sphere.rays.per_row, splat(down))
                    .stepped(&self.sphere.rays.per_column, splat(across));
                sum = sum + self.sample(&ray, 0.25).unwrap_or(Quad::CLEAR);
            }
        }
        sum * splat(1.0 / 16.0)
    }

    /// The colour of samples `spacing` pixels apart.
    #[inline(never)]
    fn sample(&self, ray: &Ray, spacing: f32) -> Option<Quad> {
        let hit = self.sphere.meet(ray, spacing)?;
        let mut color = self.color * hit.cover;
        let Lanes3 { x, y, z } = hit.point;
        let mut uv = [ZERO; 2];
        let mut bumped = hit.point;
        let radius = hit.circle();
        if self.map.is_some() || self.relief.is_some() {
            uv = hit.uv(radius);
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
        if map.opaque && !color.rgb.largest().simd_gt(ZERO).any() {
            return Some(color);
        }
        if let Some(grain) = &self.grain {
            let depth = if self.is_luminous { GRANULATION } else { MOTTLING };
            color.rgb = color.rgb * grain.roughen(&hit, &mut uv, depth);
        }
        Some(color.tinted(map.quickly(uv[0], uv[1], hit.footprint * (map.height as f32 / PI))))
    }

    #[inline(always)]
    fn light(&self, ray: &Ray, hit: &Hit, bumped: Lanes3) -> Lanes3 {
        if self.is_luminous {
            return shining(ray, hit);
        }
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
