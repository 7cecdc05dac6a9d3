//! A flat, unlit card: a picture or a plain colour, square or round.

use std::f64::consts::FRAC_PI_2;
use std::sync::Arc;

use flyby_base::Result;
use flyby_passes::{Card, Lens};
use flyby_picture::lanes::{Lanes, ONE, ZERO, saturate};
use flyby_picture::{Band, Quad, Texture, Wrap};
use glam::{DAffine3, DVec3};

use super::footprint::Footprint;
use super::rays::{Ray, Rays};
use crate::draw::{Draw, PreparedPass, Setup};

impl Draw for Card {
    fn prepare(&self, setup: &Setup) -> Result<Option<Box<dyn PreparedPass>>> {
        // Rays meet the x-z plane, so the card lies down: its top is at -z. It has no thickness to scale.
        let mut lying = self.pose * DAffine3::from_rotation_x(FRAC_PI_2);
        let axes = &mut lying.matrix3;
        axes.y_axis = axes.z_axis.cross(axes.x_axis).normalize_or_zero() * axes.x_axis.length();
        let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)];
        let outline = corners.into_iter().map(|(x, y)| self.pose.transform_point3(DVec3::new(x, y, 0.0)));
        let (Some(rays), Some(footprint)) =
            (Rays::new(self.lens, lying, setup.size), Footprint::of(outline, self.lens, setup.size))
        else {
            return Ok(None);
        };
        let picture = self.picture.as_ref().map(|id| setup.texture(id, Wrap::Flat)).transpose()?;
        let is_flat = self.lens == Lens::Flat;
        Ok(Some(Box::new(PreparedCard {
            footprint,
            rays,
            color: self.color.into(),
            picture,
            round: self.round,
            is_flat,
        })))
    }
}

pub struct PreparedCard {
    pub footprint: Footprint,
    pub rays: Rays,
    pub color: Quad,
    pub picture: Option<Arc<Texture>>,
    pub round: bool,
    /// In a flat layer it blends in sRGB. Through a camera it is part of a lit scene.
    pub is_flat: bool,
}

impl PreparedPass for PreparedCard {
    fn paint(&self, band: &mut Band) {
        match &self.picture {
            _ if !self.is_flat => self.footprint.paint(band, &self.rays, |ray, _, _| self.shade(ray, self.color)),
            Some(_) => {
                self.footprint.paint_flat(band, &self.rays, |ray| Some(self.shade(ray, self.color)?.to_levels()));
            }
            None => {
                let levels = self.color.to_levels();
                self.footprint.paint_flat(band, &self.rays, |ray| self.shade(ray, levels));
            }
        }
    }
}

#[inline(always)]
fn length(a: Lanes, b: Lanes) -> Lanes {
    (a * a + b * b).sqrt()
}

/// The share of a pixel, `width` wide and centred at `place`, that lies between -1 and 1.
#[inline(always)]
fn between_edges(place: Lanes, width: Lanes) -> Lanes {
    let per_width = ONE / (width + 1e-20);
    saturate((ONE - place) * per_width + 0.5) - saturate((-ONE - place) * per_width + 0.5)
}

impl PreparedCard {
    #[inline(always)]
    fn shade(&self, ray: &Ray, color: Quad) -> Option<Quad> {
        let hit = self.rays.meet_plane(ray);
        let cover = if self.round {
            let (radius, per_column, per_row) = hit.radius();
            between_edges(radius, length(per_column, per_row))
        } else {
            let width = |axis: usize| length(hit.per_column[axis], hit.per_row[axis]);
            between_edges(hit.x, width(0)) * between_edges(hit.z, width(1))
        } & hit.ahead;
        if !cover.simd_gt(ZERO).any() {
            return None;
        }
        let Some(picture) = &self.picture else { return Some(color * cover) };
        let texels =
            |[dx, dz]: [Lanes; 2]| length(dx * (picture.width as f32 / 2.0), dz * (picture.height as f32 / 2.0));
        let footprint = texels(hit.per_column).fast_max(texels(hit.per_row));
        Some(picture.sample(hit.x * 0.5 + 0.5, hit.z * 0.5 + 0.5, footprint).tinted(color) * cover)
    }
}
