//! The sky and the level ground around an observer who stands on a body.

use flyby_base::Result;
use flyby_passes::{Ground, Sky};
use flyby_picture::lanes::{INDEX, LANES, Lanes3, ONE, ZERO, decay, mix, saturate, splat};
use flyby_picture::{Band, Quad};
use glam::DAffine3;

use super::rays::Rays;
use crate::draw::{Draw, PreparedPass, Setup};

impl Draw for Sky {
    fn prepare(&self, setup: &Setup) -> Result<Option<Box<dyn PreparedPass>>> {
        let rays = Rays::new(self.lens, DAffine3::IDENTITY, setup.size);
        let per_pixel = self.lens.focal(setup.size.y) as f32;
        Ok(rays.map(|rays| Box::new(PreparedSky { sky: *self, rays, per_pixel }) as _))
    }
}

pub struct PreparedSky {
    pub sky: Sky,
    pub rays: Rays,
    pub per_pixel: f32,
}

impl PreparedPass for PreparedSky {
    fn paint(&self, band: &mut Band) {
        let Sky { up, sun, zenith, horizon, sunward, all_round, halo, .. } = self.sky;
        let [up, sun] = [up, sun].map(Lanes3::from);
        let [zenith, horizon, sunward, all_round, halo] = [zenith, horizon, sunward, all_round, halo].map(Lanes3::from);
        for y in band.rows.clone() {
            let first = self.rays.through(0, y);
            for (index, quad) in band.span(y, 0..usize::MAX).1.iter_mut().enumerate() {
                let sight = first.stepped(&self.rays.per_column, INDEX + (index * LANES) as f32).direction.unit();
                let rise = sight.dot(up) + self.sky.dip;
                let from_sun = sight - sun;
                let low = decay(rise.fast_max(ZERO) * 4.5);
                let apart = from_sun.dot(from_sun);
                let glow = (sunward * (ONE / (ONE + apart * 2.5)) + all_round) * (low * low * low);
                let light = zenith + (horizon - zenith) * low + glow + halo * (ONE / (ONE + apart * 30.0));
                let below = saturate(0.5 - rise * self.per_pixel);
                let (rgb, alpha) = match self.sky.ground {
                    Some(Ground { color, haze, opacity }) => {
                        let haze = haze * 0.5 / (ONE - rise.fast_min(ZERO) * 150.0);
                        let ground = Lanes3::from(color) * (ONE - haze) + light * haze;
                        let air = light * mix(ONE, decay(-rise.fast_min(ZERO) * 8.0), below);
                        let below = below * opacity;
                        (air + (ground - air) * below, mix(splat(self.sky.veil), ONE, below))
                    }
                    None => (light * mix(ONE, decay(-rise.fast_min(ZERO) * 8.0), below), splat(self.sky.veil)),
                };
                let hidden = *quad * (ONE - alpha);
                // Light that is added must cover too, or a clear background would drop it.
                let cover = saturate(alpha.fast_max(rgb.x).fast_max(rgb.y).fast_max(rgb.z));
                *quad = Quad { rgb: rgb + hidden.rgb, alpha: cover + quad.alpha * (ONE - cover) };
            }
        }
    }
}
