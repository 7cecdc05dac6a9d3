//! Sunlight, and the rings and globes that stand in its way.
//!
//! Shadows are found by geometry for each pixel, not from a shadow map, so they stay exact across a solar system.

use std::f32::consts::PI;

use flyby_base::Result;
use flyby_passes::{Casters, Sun, invert, reach};
use flyby_picture::lanes::{LaneMap, Lanes, Lanes3, ONE, ZERO, atan2, decay, extremes, saturate, splat};
use glam::{DAffine3, DVec3};

use super::rings::Matter;
use crate::draw::Setup;

/// One sun as it reaches the points of one object.
pub struct Sunlight {
    /// The direction to the sun, in the object's space. It is one unit long in the camera's.
    pub toward: DVec3,
    pub color: Lanes3,
    pub radius: f32,
    pub globes: Vec<Caster>,
    pub rings: Vec<(Caster, Matter, f32)>,
}

pub struct Caster {
    pub from_object: LaneMap,
    pub toward_sun: Lanes3,
    /// The caster's units for one of the object's.
    pub scale: f32,
}

impl Sunlight {
    pub fn all(suns: &[Sun], pose: DAffine3, casters: &Casters, setup: &Setup) -> Result<Vec<Self>> {
        suns.iter().map(|sun| Self::new(sun, pose, casters, setup)).collect()
    }

    fn new(sun: &Sun, pose: DAffine3, casters: &Casters, setup: &Setup) -> Result<Self> {
        let caster = |caster_pose: DAffine3| {
            let from_camera = invert(caster_pose)?;
            Some(Caster {
                from_object: LaneMap::new(from_camera * pose),
                toward_sun: (from_camera.matrix3 * sun.toward).normalize_or_zero().into(),
                scale: (reach(&pose) / reach(&caster_pose)) as f32,
            })
        };
        let mut rings = Vec::new();
        for sheet in &casters.rings {
            let slant = 1.0 / sheet.normal().dot(sun.toward).abs().max(1e-6);
            let matter = Matter::new(sheet, setup)?;
            rings.extend(caster(sheet.pose).map(|caster| (caster, matter, slant as f32)));
        }
        Ok(Self {
            toward: pose.matrix3.inverse() * sun.toward,
            color: sun.color.into(),
            radius: sun.radius as f32,
            globes: casters.globes.iter().filter_map(|&globe| caster(globe)).collect(),
            rings,
        })
    }

    /// The share of this sun's light that reaches `point`, averaged over a patch `footprint` across.
    #[inline(always)]
    pub fn reaching(&self, point: Lanes3, footprint: Lanes) -> Lanes {
        let mut share = ONE;
        for globe in &self.globes {
            share *= self.past_globe(globe, point, footprint);
        }
        for (caster, matter, slant) in &self.rings {
            share *= self.through_rings(caster, matter, *slant, point, footprint);
        }
        share
    }

    /// Whether no edge of a shadow lies between four points in a row, which are at most `spacing` apart.
    #[inline(never)]
    pub fn is_even_along(&self, point: Lanes3, spacing: Lanes) -> bool {
        // Patches that overlap see even the smallest shadow.
        let [least, most] = extremes(self.reaching(point, spacing * 1.5));
        most - least < 1e-5
    }

    #[inline(always)]
    fn past_globe(&self, globe: &Caster, point: Lanes3, footprint: Lanes) -> Lanes {
        let point = globe.from_object.point(point);
        let along = -point.dot(globe.toward_sun);
        let nearest = point + globe.toward_sun * along;
        let miss_squared = nearest.dot(nearest);
        // The sun's radius where the globe is, in radii of the globe; widened to anti-alias the edge.
        let disc = along * self.radius + footprint * (0.75 * globe.scale);
        let outer = ONE + disc;
        let shadowed = along.simd_gt(ZERO) & miss_squared.simd_lt(outer * outer);
        if !shadowed.any() {
            return ONE;
        }
        // The two discs overlap in a segment of each, on either side of their common chord.
        let apart = miss_squared.sqrt() + 1e-12;
        let to_chord = (miss_squared + (ONE - disc) * outer) / (2.0 * apart);
        let disc = disc + 1e-12;
        let half_chord =
            ((outer - apart) * (apart + ONE - disc) * (apart - ONE + disc) * (outer + apart)).fast_max(ZERO).sqrt()
                / (2.0 * apart);
        let segment = |radius: Lanes, to_chord: Lanes| {
            // As a series, since a small segment is the difference of two nearly equal numbers.
            let angle = 2.0 * atan2(half_chord, to_chord);
            let sine = 2.0 * half_chord * to_chord / (radius * radius);
            let small = angle * angle * angle * (1.0 / 6.0 - angle * angle * (1.0 / 120.0));
            radius * radius * 0.5 * angle.simd_lt(splat(0.5)).bitselect(small, angle - sine)
        };
        let hidden = (segment(ONE, to_chord) + segment(disc, apart - to_chord)) / (disc * disc * PI);
        ONE - (shadowed & saturate(hidden))
    }

    #[inline(always)]
    fn through_rings(&self, rings: &Caster, matter: &Matter, slant: f32, point: Lanes3, footprint: Lanes) -> Lanes {
        let point = rings.from_object.point(point);
        let sun = rings.toward_sun;
        let along = -point.y / sun.y;
        let sunward = along.simd_gt(ZERO);
        if !sunward.any() {
            return ONE;
        }
        let x = point.x + sun.x * along;
        let z = point.z + sun.z * along;
        let radius = (x * x + z * z).sqrt();
        // A low sun squeezes many ringlets into a narrow shadow.
        let squeeze = (x * sun.x + z * sun.z) / (radius * sun.y + 1e-20);
        let blur = (footprint * rings.scale + along * splat(1.5 * self.radius)) * (ONE + squeeze * squeeze).sqrt();
        match matter.at(radius, blur, sunward) {
            Some(ring) => ONE - ring.cover * (ONE - decay(ring.depth * slant)),
            None => ONE,
        }
    }
}
