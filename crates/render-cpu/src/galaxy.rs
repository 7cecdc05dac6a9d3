//! The Milky Way's glow, from a photograph without its stars.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use flyby_base::Result;
use flyby_base::asset::{AssetId, builtin};
use flyby_passes::Galaxy;
use flyby_picture::lanes::{INDEX, LANES, Lanes3, ZERO, atan2, saturate, splat};
use flyby_picture::{Band, Quad, Texture, Wrap};
use glam::DAffine3;

use super::rays::Rays;
use crate::draw::{Draw, PreparedPass, Setup};

/// The photograph's empty sky has this much light, and its tint is weakened by this share.
pub const FLOOR: f32 = 0.0012;
pub const PALING: f32 = 0.45;
const GAIN: f32 = 0.42;

impl Draw for Galaxy {
    fn prepare(&self, setup: &Setup) -> Result<Option<Box<dyn PreparedPass>>> {
        let map = setup.texture(&AssetId::builtin(builtin::MILKY_WAY), Wrap::Globe)?;
        let footprint = map.height as f32 / PI / self.lens.focal(setup.size.y) as f32;
        let rays = Rays::new(self.lens, DAffine3::from_mat3(self.sky), setup.size);
        Ok(rays.map(|rays| Box::new(PreparedGalaxy { map, rays, footprint, gain: self.brightness * GAIN }) as _))
    }
}

pub struct PreparedGalaxy {
    pub map: Arc<Texture>,
    pub rays: Rays,
    pub footprint: f32,
    pub gain: f32,
}

impl PreparedPass for PreparedGalaxy {
    fn paint(&self, band: &mut Band) {
        for row in band.rows.clone() {
            let first = self.rays.through(0, row);
            for (index, quad) in band.span(row, 0..usize::MAX).1.iter_mut().enumerate() {
                let Lanes3 { x, y, z } = first.stepped(&self.rays.per_column, INDEX + (index * LANES) as f32).direction;
                let ascension = atan2(y, x) * (1.0 / TAU) + 0.5;
                let from_pole = atan2((x * x + y * y).sqrt(), z) * (1.0 / PI);
                let light = self.map.sample(ascension, from_pole, splat(self.footprint)).rgb;
                let grey = light.mean() * PALING - FLOOR;
                let rgb = light.map(|part| saturate((part * (1.0 - PALING) + grey).fast_max(ZERO) * self.gain));
                quad.paint(Quad { rgb, alpha: rgb.largest() });
            }
        }
    }
}
