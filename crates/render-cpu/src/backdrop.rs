//! A panorama, seen behind everything.

use std::f64::consts::TAU;
use std::sync::Arc;

use flyby_base::Result;
use flyby_passes::solids::Backdrop;
use flyby_picture::lanes::{INDEX, LANES, Lanes, Lanes3, ONE, splat};
use flyby_picture::{Band, Panorama, Quad, rolled_off};
use glam::{DAffine3, Vec3};

use super::rays::Rays;
use crate::draw::{Draw, PreparedPass, Setup};

/// A panorama whose texels are this many pixels wide is smoothed, and looked up only at every fourth pixel each way.
const ENLARGED: f64 = 5.0;

impl Draw for Backdrop {
    fn prepare(&self, setup: &Setup) -> Result<Option<Box<dyn PreparedPass>>> {
        let panorama = setup.panorama(&self.image)?;
        let rays = Rays::new(self.lens, DAffine3::from_mat3(self.turn.transpose()), setup.size);
        let is_enlarged = self.lens.focal(setup.size.y) * TAU > ENLARGED * f64::from(panorama.width(self.blur));
        let width = setup.size.x as usize;
        Ok(rays.map(|rays| Box::new(PreparedBackdrop { panorama, rays, is_enlarged, width, pass: self.clone() }) as _))
    }
}

pub struct PreparedBackdrop {
    pub panorama: Arc<Panorama>,
    pub rays: Rays,
    pub is_enlarged: bool,
    width: usize,
    pub pass: Backdrop,
}

impl PreparedBackdrop {
    /// Gives the directions of some columns of a row.
    fn sights(&self, y: usize) -> impl Fn(Lanes) -> Lanes3 {
        let first = self.rays.through(0, y);
        move |columns| first.stepped(&self.rays.per_column, columns).direction
    }

    /// The light at every fourth pixel of a row.
    fn lattice(&self, y: usize) -> Vec<Vec3> {
        let sight = self.sights(y);
        let four = |first: usize| self.panorama.seen(sight((INDEX + first as f32) * LANES as f32), self.pass.blur);
        (0..=self.width.div_ceil(LANES)).step_by(LANES).flat_map(|first| four(first).vectors()).collect()
    }

    #[inline(always)]
    fn paint_row(&self, band: &mut Band, y: usize, light: impl Fn(usize) -> Lanes3) {
        let color = Lanes3::from(self.pass.color.truncate() / self.pass.color.w.max(1e-9));
        let opacity = splat(self.pass.color.w.clamp(0.0, 1.0));
        for (index, quad) in band.span(y, 0..self.width).1.iter_mut().enumerate() {
            quad.paint(Quad { rgb: rolled_off(light(index) * color, ONE), alpha: ONE } * opacity);
        }
    }
}

impl PreparedPass for PreparedBackdrop {
    fn paint(&self, band: &mut Band) {
        let rows = band.rows.clone();
        if !self.is_enlarged {
            for y in rows {
                let sight = self.sights(y);
                let light =
                    |at: usize| self.panorama.reflected(sight(INDEX + (at * LANES) as f32), splat(self.pass.blur));
                self.paint_row(band, y, light);
            }
            return;
        }
        let first = rows.start / LANES;
        let lattice: Vec<Vec<Vec3>> = (first..=rows.end.div_ceil(LANES)).map(|row| self.lattice(row * LANES)).collect();
        for y in rows {
            let [above, below] = [0, 1].map(|by| &lattice[y / LANES - first + by]);
            let down = (y % LANES) as f32 / LANES as f32;
            self.paint_row(band, y, |at| {
                let left = above[at].lerp(below[at], down);
                let right = above[at + 1].lerp(below[at + 1], down);
                Lanes3::from(left) + Lanes3::from(right - left) * (INDEX * (1.0 / LANES as f32))
            });
        }
    }
}
