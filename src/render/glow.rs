//! A source of light seen directly, such as the Sun: its disc, inside the glare that a lens or an eye adds.

use glam::{DVec3, Vec2, Vec4};
use serde::{Deserialize, Serialize};

use super::Lens;
use super::pass::Draw;
use super::scene::{Painter, Setup};
use crate::picture::lanes::{INDEX, LANES, Lanes3, ONE, ZERO, decay, saturate};
use crate::picture::{Band, Quad};
use crate::source::Result;

/// The glare ends this many of its own widths from the disc.
const GLARE_REACH: f32 = 40.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Glow {
    pub lens: Lens,
    pub centre: DVec3,
    pub radius: f64,
    /// The width of the brightest glare around the disc, as a share of the frame's height.
    pub glare: f32,
    pub color: Vec4,
}

impl Draw for Glow {
    fn prepare(&self, setup: &Setup) -> Result<Option<Box<dyn Painter>>> {
        let projected = self.lens.project(self.centre, setup.size);
        let centre = (projected.truncate() / projected.z).as_vec2();
        let distance = if self.lens == Lens::Flat { 1.0 } else { self.centre.length() };
        let radius = (self.radius * self.lens.focal(setup.size.y) / distance) as f32;
        let glare = (self.glare * setup.size.y as f32).max(0.25);
        let seen = projected.z > 0.0 && centre.is_finite() && radius.is_finite();
        Ok(seen.then(|| Box::new(Prepared { centre, radius, glare, color: self.color }) as _))
    }
}

struct Prepared {
    centre: Vec2,
    radius: f32,
    glare: f32,
    color: Vec4,
}

impl Painter for Prepared {
    fn paint(&self, band: &mut Band) {
        let reach = self.radius + self.glare * GLARE_REACH;
        let hue = Lanes3::from(self.color.truncate() / self.color.w.max(1e-9));
        for y in band.rows.clone() {
            let down = y as f32 + 0.5 - self.centre.y;
            let half = (reach * reach - down * down).max(0.0).sqrt();
            let (left, quads) = band.span(y, (self.centre.x - half) as usize..(self.centre.x + half) as usize);
            for (index, quad) in quads.iter_mut().enumerate() {
                let across = INDEX + ((left + index * LANES) as f32 + 0.5 - self.centre.x);
                let beyond = (across * across + down * down).sqrt() - self.radius;
                // Glare falls with the square of distance, and is eased to nothing so that it has no rim.
                let away = beyond.fast_max(ZERO) / self.glare;
                let fade = saturate(ONE - away * (1.0 / GLARE_REACH));
                let light = saturate(0.5 - beyond) * 8.0 + 2.5 * fade * fade / (ONE + away * (ONE + away));
                // Like film, it burns out to white in the middle and keeps its hue further out.
                let exposed = |hue| ONE - decay(light * hue);
                let rgb = Lanes3 { x: exposed(hue.x), y: exposed(hue.y), z: exposed(hue.z) };
                quad.paint(Quad { rgb, alpha: exposed(ONE) } * (ONE * self.color.w));
            }
        }
    }
}
