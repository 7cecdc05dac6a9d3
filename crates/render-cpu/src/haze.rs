//! Glowing gas and dust. Each puff is a Gaussian in space, and so very nearly one on the screen.

use flyby_base::Result;
use flyby_passes::{Haze, Puff};
use flyby_picture::lanes::{INDEX, LANES, Lanes3, ONE, ZERO, decay, splat};
use flyby_picture::{Band, Quad};
use glam::{DVec2, DVec3, Vec2};

use crate::draw::{Draw, PreparedPass, Setup};

/// The narrowest Gaussian, in pixels, whose light does not change as it moves between them.
const LEAST_SIGMA: f64 = 0.8;
/// A puff ends where its light has fallen to this.
const FAINTEST: f32 = 6e-5;

/// A Gaussian on the screen, as one for each row.
pub struct Splat {
    pub centre: Vec2,
    /// How far its middle moves along a row for each row down.
    pub shear: f32,
    /// Half the inverse variances: along a row, and from row to row.
    pub falloff: Vec2,
    /// The exponent at which it ends.
    pub limit: f32,
    pub light: Lanes3,
}

impl Draw for Haze {
    fn prepare(&self, setup: &Setup) -> Result<Option<Box<dyn PreparedPass>>> {
        let on_screen = |point: DVec3| Some(self.lens.project(point, setup.size)).filter(|seen| seen.z > 0.0);
        let splat = |puff: &Puff| {
            let seen = on_screen(puff.centre)?;
            let centre = seen.truncate() / seen.z;
            let scale = self.lens.focal(setup.size.y) / seen.z;
            let further = on_screen(puff.centre + puff.along * 1e-3)?;
            let along: DVec2 = (further.truncate() / further.z - centre) * 1e3;
            let own = (puff.width * scale).powi(2);
            let round = own + LEAST_SIGMA * LEAST_SIGMA;
            let area = (round * (round + along.length_squared())).sqrt();
            // Its light is kept however it is foreshortened or blurred.
            let light = puff.light * ((own * (own + (puff.along.length() * scale).powi(2))).sqrt() / area) as f32;
            let tall = round + along.y * along.y;
            let falloff = DVec2::new(0.5 * tall / (area * area), 0.5 / tall).as_vec2();
            let limit = libm::logf(light.max_element() / FAINTEST);
            let shear = (along.x * along.y / tall) as f32;
            let is_sound = limit > 0.0 && light.is_finite() && centre.length() < 1e6 && falloff.min_element() > 0.0;
            is_sound.then_some(Splat { centre: centre.as_vec2(), shear, falloff, limit, light: light.into() })
        };
        let splats: Vec<Splat> = self.puffs.iter().filter_map(splat).collect();
        Ok((!splats.is_empty()).then(|| Box::new(PreparedHaze(splats)) as _))
    }
}

pub struct PreparedHaze(pub Vec<Splat>);

impl PreparedPass for PreparedHaze {
    fn paint(&self, band: &mut Band) {
        let mut sums = vec![Lanes3::default(); band.width.div_ceil(LANES)];
        for y in band.rows.clone() {
            let mut touched = sums.len()..0;
            for own in &self.0 {
                let down = y as f32 + 0.5 - own.centre.y;
                let exponent = down * down * own.falloff.y;
                if exponent >= own.limit {
                    continue;
                }
                let middle = own.centre.x + down * own.shear;
                let half = ((own.limit - exponent) / own.falloff.x).sqrt();
                let quads = (middle - half) as usize / LANES..((middle + half) as usize / LANES + 1).min(sums.len());
                touched = touched.start.min(quads.start)..touched.end.max(quads.end);
                let floor = decay(splat(own.limit));
                for index in quads {
                    let across = INDEX + ((index * LANES) as f32 + 0.5 - middle);
                    let share = (decay(across * across * own.falloff.x + exponent) - floor).fast_max(ZERO);
                    sums[index] = sums[index] + own.light * share;
                }
            }
            if touched.is_empty() {
                continue;
            }
            let row = band.span(y, touched.start * LANES..touched.end * LANES).1;
            for (quad, sum) in row.iter_mut().zip(&mut sums[touched]) {
                let rgb = std::mem::take(sum).map(|light| (ONE - decay(light)).fast_max(ZERO));
                quad.paint(Quad { rgb, alpha: rgb.largest() });
            }
        }
    }
}
