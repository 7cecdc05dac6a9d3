//! A thin atmosphere seen from space: a haze that thickens towards the limb, and fades out beyond it.

use flyby_base::Result;
use flyby_passes::{Atmosphere, reach};
use flyby_picture::lanes::{LaneMap, Lanes, Lanes3, ONE, ZERO, decay, saturate, splat};
use flyby_picture::{Band, Quad};
use glam::DAffine3;

use super::footprint::Footprint;
use super::rays::{Ray, Rays};
use super::shadow::Sunlight;
use crate::draw::{Draw, PreparedPass, Setup};

/// It ends this many scale heights up.
pub const TOP: f32 = 9.0;

impl Draw for Atmosphere {
    fn prepare(&self, setup: &Setup) -> Result<Option<Box<dyn PreparedPass>>> {
        let (size, Some(rays)) = (reach(&self.pose), Rays::new(self.lens, self.pose, setup.size)) else {
            return Ok(None);
        };
        let pixel = (self.lens.depth(self.pose.translation).abs() / (self.lens.focal(setup.size.y) * size)) as f32;
        let limb_pixel = pixel * rays.eye.map_or(1.0, |eye| (1.0 - 1.0 / eye.length_squared()).max(0.0).sqrt() as f32);
        // One that is thinner than a pixel is spread over one, and fainter.
        let height = self.height.max(0.6 * limb_pixel).max(1e-6);
        let top = f64::from(1.0 + TOP * height);
        let Some(footprint) = Footprint::of_sphere(&rays, &self.pose, top, self.lens, setup.size) else {
            return Ok(None);
        };
        let suns = Sunlight::all(&self.suns, self.pose, &self.shadows, setup)?;
        let shape = LaneMap::new(DAffine3::from_mat3(self.pose.matrix3 * (1.0 / size)));
        let suns = self
            .suns
            .iter()
            .zip(suns)
            .map(|(sun, light)| (sun.toward.into(), light.toward.normalize_or_zero().into(), light))
            .collect();
        let depth = self.depth.into();
        let tint = self.tint.into();
        let grazing = (std::f32::consts::TAU / height).sqrt() * (self.height / height).sqrt();
        Ok(Some(Box::new(PreparedAtmosphere {
            footprint,
            eye: rays.eye.map(Lanes3::from),
            rays,
            shape,
            depth,
            tint,
            height,
            grazing,
            clear: self.clear,
            pixel,
            suns,
        })))
    }
}

pub struct PreparedAtmosphere {
    pub footprint: Footprint,
    pub rays: Rays,
    pub eye: Option<Lanes3>,
    pub shape: LaneMap,
    pub depth: Lanes3,
    pub tint: Lanes3,
    pub height: f32,
    /// How many times its depth a ray crosses that just clears the ground.
    pub grazing: f32,
    pub clear: f32,
    pub pixel: f32,
    /// The direction to each sun, in the camera's space and in the body's, and its light.
    pub suns: Vec<(Lanes3, Lanes3, Sunlight)>,
}

impl PreparedPass for PreparedAtmosphere {
    fn paint(&self, band: &mut Band) {
        // It follows its planet, whose edge must not hide it, so it only veils what comes later.
        let mut veils = band.veils.take();
        self.footprint.paint(band, &self.rays, |ray, column, row| {
            let color = self.shade(ray)?;
            if let Some(veils) = &mut veils
                && let Some(depth) = self.rays.depth_of(ray, ray.on_sphere() * splat(1.0 + self.height))
            {
                veils.add(column, row, color, depth);
            }
            Some(color)
        });
        band.veils = veils;
    }
}

impl PreparedAtmosphere {
    #[inline(always)]
    fn shade(&self, &Ray { direction, moment }: &Ray) -> Option<Quad> {
        let per_square = ONE / direction.dot(direction);
        let miss_squared = moment.dot(moment) * per_square;
        let facing = (ONE - miss_squared).fast_max(ZERO).sqrt();
        let above = (miss_squared.sqrt() - ONE).fast_max(ZERO) / self.height;
        // Both ways of counting the air agree at the limb.
        let slant =
            (ONE / (facing + 1.0 / self.grazing) - self.clear).fast_max(ZERO) * decay(above) * saturate(TOP - above);
        let slant = self.eye.map_or(slant, |eye| slant & eye.dot(direction).simd_lt(ZERO));
        if !slant.simd_gt(ZERO).any() {
            return None;
        }
        let point = direction.cross(moment) * per_square - direction * (facing * per_square.sqrt());
        let sight = self.shape.vector(direction).unit();
        let mut light = Lanes3::default();
        for (toward, own_toward, sun) in &self.suns {
            // Air a little way past the terminator is still in the Sun, and it throws much of that light onwards.
            let lit: Lanes = saturate(point.dot(*own_toward) * 1.4 + 0.16);
            let ahead = sight.dot(*toward).fast_max(ZERO);
            let share = lit * lit / (lit + 0.25) * (0.9 + 9.0 * (ahead * ahead) * (ahead * ahead));
            light = light + sun.color * (share * sun.reaching(point, splat(self.pixel)));
        }
        let scattered = self.depth.map(|depth| ONE - decay(depth * slant));
        Some(Quad { rgb: scattered * self.tint * light, alpha: scattered.y })
    }
}
