//! A source of light seen directly, such as the Sun: its disc, inside the glare that a lens or an eye adds.

use std::f32::consts::TAU;

use flyby_base::Result;
use flyby_passes::{Glow, Lens};
use flyby_picture::lanes::{INDEX, LANES, Lanes, Lanes3, ONE, ZERO, atan2, decay, mix, nearest, saturate, splat};
use flyby_picture::noise::solid;
use flyby_picture::{Band, Depth, Quad};
use glam::{Vec2, Vec4};

use crate::draw::{Draw, PreparedPass, Setup};

/// The glare ends this many of its own widths from the disc.
pub const GLARE_REACH: f32 = 40.0;
/// The corona ends this many radii from the centre, and has this many rays.
pub const CORONA_REACH: f32 = 7.0;
pub const RAYS: usize = 2048;

impl Draw for Glow {
    fn prepare(&self, setup: &Setup) -> Result<Option<Box<dyn PreparedPass>>> {
        let projected = self.lens.project(self.centre, setup.size);
        let centre = (projected.truncate() / projected.z).as_vec2();
        let distance = if self.lens == Lens::Flat { 1.0 } else { self.centre.length() };
        let radius = (self.radius * self.lens.focal(setup.size.y) / distance) as f32;
        let glare = (self.glare * setup.size.y as f32).max(0.25);
        let seen = projected.z > 0.0 && centre.is_finite() && radius.is_finite();
        let turn = libm::atan2(self.north.y, self.north.x) as f32;
        let corona =
            (self.corona > 0.0).then(|| (0..RAYS).map(|ray| streamer(ray as f32 * TAU / RAYS as f32 - turn)).collect());
        let Self { color, shine, corona: corona_strength, .. } = *self;
        let depth = (self.lens != Lens::Flat).then(|| Depth {
            along_axis: splat(projected.z as f32),
            pixel: (1.0 / self.lens.focal(setup.size.y)) as f32,
        });
        Ok(seen.then(|| {
            Box::new(PreparedGlow { depth, centre, radius, glare, color, shine, corona, corona_strength }) as _
        }))
    }
}

/// How far the corona reaches at an angle from the pole, and how bright its fine rays are there. The pattern is invented.
fn streamer(angle: f32) -> [f32; 2] {
    let around = |frequency: f32, seed: u32| solid(Vec2::from_angle(angle).extend(0.5) * frequency, seed);
    let equatorial = libm::sinf(angle).powi(2);
    [
        0.62 + equatorial * (0.5 + 0.75 * around(2.3, 3)) + 0.12 * around(6.0, 5),
        1.0 + 0.3 * around(14.0, 7) + 0.2 * around(37.0, 9),
    ]
}

pub struct PreparedGlow {
    pub depth: Option<Depth>,
    pub shine: f32,
    pub corona: Option<Vec<[f32; 2]>>,
    pub corona_strength: f32,
    pub centre: Vec2,
    pub radius: f32,
    pub glare: f32,
    pub color: Vec4,
}

impl PreparedPass for PreparedGlow {
    fn paint(&self, band: &mut Band) {
        let reach = self.reach();
        let hue = Lanes3::from(self.color.truncate() / self.color.w.max(1e-9));
        let mut veils = band.veils.take();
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
                let light = saturate(0.5 - beyond) * 8.0 * self.radius.min(1.0)
                    + 2.5 * self.shine * fade * fade / (ONE + away * (ONE + away));
                // Like film, it burns out to white in the middle and keeps its hue further out.
                let corona = self.corona.as_ref().map_or(ZERO, |rays| self.corona(rays, across, down, beyond));
                let exposed = |hue| ONE - decay(light * hue + corona);
                let rgb = Lanes3 { x: exposed(hue.x), y: exposed(hue.y), z: exposed(hue.z) };
                let color = Quad { rgb, alpha: exposed(ONE) } * (ONE * self.color.w);
                quad.paint(color);
                // Glare is in the eye, and lies over everything. The disc alone hides what comes to be behind it.
                if let Some((veils, depth)) = veils.as_mut().zip(self.depth).filter(|_| beyond.simd_lt(ONE).any()) {
                    veils.add(left + index * LANES, y, color * saturate(0.5 - beyond), depth);
                }
            }
        }
        band.veils = veils;
    }
}

impl PreparedGlow {
    /// The radius in pixels at which it ends.
    pub fn reach(&self) -> f32 {
        self.radius * if self.corona.is_some() { CORONA_REACH } else { 1.0 } + self.glare * GLARE_REACH
    }

    #[inline(always)]
    fn corona(&self, rays: &[[f32; 2]], across: Lanes, down: f32, beyond: Lanes) -> Lanes {
        let ray = nearest(atan2(splat(-down), across) * (RAYS as f32 / TAU))
            .1
            .to_array()
            .map(|ray| rays[ray as usize % RAYS]);
        let [reach, fine] = [0, 1].map(|part| Lanes::from_array(ray.map(|lane| lane[part])));
        let height = beyond.fast_max(ZERO) / (self.radius + 1e-6);
        // The inner corona is even; the streamers stand out further off.
        let falloff = ONE / (ONE + height / mix(splat(0.8), reach, saturate(height * 2.0)));
        let fade = saturate(ONE - height / (CORONA_REACH - 1.0));
        let squared = falloff * falloff;
        (squared * squared * falloff * 1.3 * mix(ONE, fine, saturate(height * 5.0)) + decay(height * 22.0) * 2.0)
            * fade
            * fade
            * self.corona_strength
    }
}
