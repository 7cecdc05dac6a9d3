//! Rings: a cloud of particles in a thin disc.
//!
//! Drawn in halves, so that a planet can be painted between them without a depth buffer.

mod backlight;
mod grazing;
mod scatter;
mod sheet;
mod spokes;
mod stretch;

use backlight::Backlight;
pub use backlight::LOWEST_EYE;
use flyby_base::Result;
use flyby_passes::{Half, Lens, RingSheet, Rings, Spokes, reach};
use flyby_picture::lanes::{INDEX, LANES, LaneMap, Lanes, Lanes3, ONE, ZERO, decay, splat};
use flyby_picture::{Band, Quad};
use glam::{DAffine3, DVec2, DVec3};
pub use sheet::{Matter, PLAIN_ALBEDO};

use super::footprint::{Footprint, Stretch, around_ellipse};
use super::rays::{PlaneHit, Ray, Rays};
use super::shadow::Sunlight;
use crate::draw::{Draw, PreparedPass, Setup};
use crate::footprint::clip;

/// A pixel that spans more than this share of the rings' radius is sampled as a grazing one.
pub const GRAZING_SPAN: f64 = 1.0 / 24.0;
pub const GRAZING_SAMPLES: usize = 16;

impl Draw for Rings {
    fn prepare(&self, setup: &Setup) -> Result<Option<Box<dyn PreparedPass>>> {
        let RingSheet { pose, outer, .. } = self.sheet;
        let Some(rays) = Rays::new(self.lens, pose, setup.size) else { return Ok(None) };
        let toward_eye = rays.eye.unwrap_or(-rays.exact(0.0, 0.0).0);

        // The half to draw is where `side · (x, z, 1)` is positive. From straight above, any diameter will do.
        let level = DVec2::new(toward_eye.x, toward_eye.z);
        let parting = if rays.eye.is_some() { self.planet * self.planet } else { 0.0 };
        let front = if level.length() > 1e-9 * toward_eye.length() {
            level.extend(-parting) / level.length()
        } else {
            DVec3::Y
        };
        let side = self.half.map_or(DVec3::Z, |half| if half == Half::Front { front } else { -front });

        let disc: Vec<DVec3> = around_ellipse(DVec3::ZERO, DVec3::X * outer, DVec3::Z * outer).collect();
        let half = clip(&disc, |corner| side.dot(DVec3::new(corner.x, corner.z, 1.0)));
        let outline = half.into_iter().map(|corner| pose.transform_point3(corner));
        let Some(footprint) = Footprint::of(outline, self.lens, setup.size) else { return Ok(None) };

        let size = reach(&pose);
        let normal = self.sheet.normal();
        let matter = Matter::new(&self.sheet, setup)?;
        let eye_heights = [1.0, -1.0].map(|far: f64| match self.lens {
            Lens::Flat => normal.z.abs() as f32,
            Lens::Fov(_) => {
                let above = normal.dot(pose.translation).abs();
                let along = (pose.translation.reject_from_normalized(normal).length() + far * outer * size).max(0.0);
                (above / libm::hypot(above, along)) as f32
            }
        });
        let suns = self.suns.iter().zip(Sunlight::all(&self.suns, pose, &self.shadows, setup)?);
        let suns = suns.map(|(sun, mut light)| {
            let height = normal.dot(sun.toward).abs().max(1e-6) as f32;
            light.color = light.color * splat(scatter::exposure(height));
            let on_our_side = light.toward.y * toward_eye.y > 0.0;
            let backlight = if on_our_side { None } else { matter.backlight(eye_heights, height) };
            RingSun { toward: sun.toward.into(), height, on_our_side, backlight, light }
        });
        let suns = suns.collect();
        Ok(Some(Box::new(PreparedRings {
            footprint,
            across: across_horizon(&rays),
            rays,
            matter,
            outer,
            side: side.into(),
            keeps_parting: self.half == Some(Half::Back),
            shape: LaneMap::new(DAffine3::from_mat3(pose.matrix3 * (1.0 / size))),
            normal: normal.into(),
            color: self.color.into(),
            dust: self.dust.clamp(0.0, 1.0),
            spokes: self.spokes.clone().map(|spokes| (spokes::reach(&spokes), spokes)),
            suns,
        })))
    }
}

/// The step of one pixel along which rays rise fastest, or for a flat lens, slide fastest over the plane.
fn across_horizon(rays: &Rays) -> DVec2 {
    let column = rays.change(1.0, 0.0);
    let row = rays.change(0.0, 1.0);
    let sight = rays.exact(0.0, 0.0).0;
    let rise =
        |(direction, moment): (DVec3, DVec3)| if rays.eye.is_some() { direction.y } else { sight.cross(moment).y };
    DVec2::new(rise(column), rise(row)).normalize_or(DVec2::Y)
}

pub struct RingSun {
    pub toward: Lanes3,
    /// The sine of its angle above or below the plane.
    pub height: f32,
    pub on_our_side: bool,
    backlight: Option<Backlight>,
    pub light: Sunlight,
}

pub struct PreparedRings {
    pub footprint: Footprint,
    pub rays: Rays,
    pub across: DVec2,
    pub matter: Matter,
    pub outer: f64,
    pub side: Lanes3,
    /// Whether points exactly on the parting belong to this half.
    pub keeps_parting: bool,
    /// Turns a ray's direction into camera space.
    pub shape: LaneMap,
    pub normal: Lanes3,
    pub color: Lanes3,
    pub dust: f32,
    /// The spokes, with the radii between which they lie.
    pub spokes: Option<((f32, f32), Spokes)>,
    pub suns: Vec<RingSun>,
}

impl PreparedPass for PreparedRings {
    fn paint(&self, band: &mut Band) {
        let on_plane = |ray: &Ray| {
            // Edge on, a pixel's own ray may miss the rings that its other samples meet.
            let PlaneHit { x, z, .. } = self.rays.meet_plane(ray);
            let near = (x * x + z * z).simd_lt(splat((4.0 * self.outer * self.outer) as f32));
            Lanes3 { x: x & near, y: ZERO, z: z & near }
        };
        let settle = |ray: &Ray, quads: &mut Stretch| self.settle(ray, quads);
        self.footprint.paint_in_depth(band, &self.rays, on_plane, settle, |ray, column, row| {
            let hit = self.rays.meet_plane(ray);
            if self.is_steep(&hit) {
                self.shade(ray, &hit, ONE)
            } else {
                Some(Quad::from_pixels(std::array::from_fn(|lane| self.grazing_pixel(column + lane, row))))
            }
        });
    }
}

impl PreparedRings {
    /// How far a hit slides over the plane for a step in pixels.
    #[inline(always)]
    fn along(&self, hit: &PlaneHit, step: DVec2) -> [Lanes; 2] {
        [0, 1].map(|axis| hit.per_column[axis] * step.x as f32 + hit.per_row[axis] * step.y as f32)
    }

    /// Whether one sample is enough for each pixel.
    #[inline(always)]
    fn is_steep(&self, hit: &PlaneHit) -> bool {
        let [dx, dz] = self.along(hit, self.across);
        (dx * dx + dz * dz).simd_lt(splat((self.outer * GRAZING_SPAN).powi(2) as f32)).all()
    }

    /// How far each hit lies within the half that is drawn.
    #[inline(always)]
    fn within_half(&self, hit: &PlaneHit) -> Lanes {
        hit.x * self.side.x + hit.z * self.side.y + self.side.z
    }

    #[inline(never)]
    fn grazing_pixel(&self, column: usize, row: usize) -> Lanes {
        let centre = self.rays.exact(column as f64 + 0.5, row as f64 + 0.5);
        let across = self.rays.change(self.across.x, self.across.y);
        let Some((from, to)) = grazing::stretch(centre, across, self.outer, self.rays.eye.map(|eye| eye.y)) else {
            return ZERO;
        };
        let spacing = (to - from) / GRAZING_SAMPLES as f64;
        let first = Ray::from((centre.0 + across.0 * from, centre.1 + across.1 * from));
        let step = Ray::from((across.0 * spacing, across.1 * spacing));

        let mut sum = Quad::CLEAR;
        for group in (0..GRAZING_SAMPLES).step_by(LANES) {
            let ray = first.stepped(&step, INDEX + (group as f32 + 0.5));
            let mut hit = self.rays.meet_plane(&ray);
            // Each sample stands for a thin slice of the pixel.
            (hit.per_column, hit.per_row) =
                (self.along(&hit, self.across.perp()), self.along(&hit, self.across * spacing));
            sum = sum + self.shade(&ray, &hit, splat(spacing as f32)).unwrap_or(Quad::CLEAR);
        }
        let [a, b, c, d] = sum.pixels();
        (a + b) + (c + d)
    }

    #[inline(always)]
    fn shade(&self, ray: &Ray, hit: &PlaneHit, weight: Lanes) -> Option<Quad> {
        let side = self.within_half(hit);
        let in_half = if self.keeps_parting { side.simd_ge(ZERO) } else { side.simd_gt(ZERO) };
        let (radius, per_column, per_row) = hit.radius();
        let width = (per_column * per_column + per_row * per_row).sqrt();
        let ring = self.matter.at(radius, width, in_half & hit.ahead)?;

        let sight = self.shape.vector(ray.direction);
        let per_length = ONE / sight.dot(sight).sqrt();
        let eye_height = (sight.dot(self.normal) * per_length).abs() + 1e-7;
        let seen_through = decay(ring.depth / eye_height);

        let footprint = hit.footprint();
        let point = Lanes3 { x: hit.x, y: ZERO, z: hit.z };
        let spoke = match &self.spokes {
            Some(((inner, outer), spokes)) if (radius.simd_gt(splat(*inner)) & radius.simd_lt(splat(*outer))).any() => {
                spokes::dust_at(spokes, hit.x, hit.z, radius)
            }
            _ => ZERO,
        };
        // Collisions grind the thinnest rings finest.
        let dust = self.dust + (1.0 - self.dust) * 0.3 / (ONE + ring.depth * 20.0);
        let mut light = Lanes3::default();
        for sun in &self.suns {
            let layer = match &sun.backlight {
                None => scatter::layer(ring.depth, seen_through, eye_height, sun.height, sun.on_our_side) * ring.albedo,
                // The table has the gaps in it already, and the ring's cover is about to be applied.
                Some(backlight) => {
                    let (place, span) = self.matter.place(radius, width);
                    backlight.at(place, span, eye_height) * self.matter.cover(radius, width) / (ring.cover + 1e-9)
                }
            };
            let returned = layer * scatter::phase(-sight.dot(sun.toward) * per_length, dust, spoke);
            light = light + sun.light.color * (returned * sun.light.reaching(point, footprint));
        }
        let rgb = light * self.color * scatter::tint(ring.redness);
        Some(Quad { rgb, alpha: ONE - seen_through }.covering(ring.cover * weight))
    }
}
