//! The light of a surface that a ray has met.

use flyby_mesh::RayPacket;
use flyby_picture::lanes::{Each, Lanes, Lanes3, ONE, ZERO, saturate, splat};
use glam::Vec3;

use super::aim::{kept_above, scattered};
use super::{Hit, Meeting, Ray, RayKind, SPREADS, Tracer, Tracing, lanes, leaving, mask};
use crate::solids::PreparedSolids;
use crate::solids::light::Spread;
use crate::solids::reflectance::Reflectance;
use crate::solids::surface::{Spot, Surface};
use crate::solids::tessellate::ItemShape;

/// What hides the sky from a floor sends some light back to it.
pub const FLOOR_SHADE: f32 = 0.8;

/// The sky's light that a white floor loses to what stands on it.
pub fn sky_lost(scene: &PreparedSolids, tracing: &Tracing, spot: &Spot, rays: &[Ray]) -> Lanes3 {
    let direction = scattered(spot.normal, tracing.spreads[SPREADS - 1].at(lanes(rays, |ray| ray.choice)));
    let passing = scene.passing(RayPacket { origin: spot.above_bulge(), direction, length: splat(1e30) });
    scene.skies.smoothed(direction) * ((ONE - passing) * FLOOR_SHADE)
}

impl Tracer {
    /// The light of the lamps on a surface that a ray has met, and how much of that is left by their shadows.
    fn lamplight(scene: &PreparedSolids, meeting: &Meeting) -> [Lanes3; 2] {
        let Meeting { rays, spot, look, surface, .. } = *meeting;
        let mut whole = Lanes3::default();
        let mut left = Lanes3::default();
        for lamp in &scene.lamps {
            let light = lamp.shining_on(surface, spot.point, look.openness);
            let probe = |spread: &Spread| {
                let aim = spread.at(lanes(rays, |ray| ray.choice.wrapping_mul(5)));
                lamp.probe(spot.above_bulge(), light.largest().simd_gt(splat(1e-5)), Some(aim))
            };
            whole = whole + light;
            left = left + light * lamp.spread.as_ref().map_or(ONE, |spread| scene.passing(probe(spread)));
        }
        [whole, left]
    }

    /// Adds the light of up to four hits of one item, and sends their rays on.
    pub(super) fn shade(&mut self, scene: &PreparedSolids, tracing: &Tracing, hits: &[Hit]) {
        let item = &scene.items[hits[0].item as usize];
        let material = &item.look.material;
        let mut rays = lanes(hits, |hit| {
            let kept = if hit.ray.is_inside { (hit.ray.absorption * -hit.distance).map(libm::expf) } else { Vec3::ONE };
            Ray { weight: hit.ray.weight * kept, ..hit.ray }
        });
        let rays = &mut rays[..hits.len()];
        let distance = Lanes::from_array(lanes(hits, |hit| hit.distance));
        let direction = Lanes3::of_vectors(lanes(rays, |ray| ray.direction));
        let point = Lanes3::of_vectors(lanes(rays, |ray| ray.origin)) + direction * distance;
        let growth = if scene.view.flat { 0.0 } else { 1.0 / scene.view.focal as f32 };
        let width = Lanes::from_array(lanes(rays, |ray| ray.width)) + distance * growth;
        let faces = lanes(hits, |hit| hit.face);
        let geometry = match &item.body {
            ItemShape::Mesh(mesh) if item.stroke.is_some() => {
                Surface::of_wires(&mesh.geometry, item, faces.each(|face| face[0]), point, direction)
            }
            ItemShape::Mesh(mesh) => Surface::of_mesh(&mesh.geometry, item, faces.each(|face| face[0]), point, true),
            ItemShape::Quadric(quadric) => Surface::of_quadric(*quadric, item, faces.each(|face| face[0]), point),
            ItemShape::Field(field) => field.surface_of_balls(faces, point),
            ItemShape::Cluster(_) => return,
        };
        let spot = &Spot::along_ray(&geometry, point, direction, width, distance);
        let look = &item.look.appearance(&geometry, spot);

        let unlit = material.finish.unlit;
        // The opacity of solid glass decides whether a ray goes in. One that has gone in meets the far side in full.
        let mut alpha = look.alpha;
        if let Some(leaving) = leaving(item, spot, rays) {
            let is_inside = mask(rays, |ray| ray.is_inside);
            alpha = (leaving & alpha.simd_lt(ONE)).bitselect(ONE & is_inside, alpha);
        }
        self.pass_on(rays, spot, Lanes3::even(ONE - alpha));
        rays.iter_mut().zip(alpha.to_array()).for_each(|(ray, alpha)| ray.weight *= alpha);
        let rays = &*rays;
        self.add_light(rays, look.base * splat(unlit) + look.glow);
        if unlit >= 1.0 {
            return;
        }
        let is_last = rays[0].kind >= RayKind::Blurred;
        let leaving = leaving(item, spot, rays).filter(|_| !is_last);
        let surface = Reflectance::new(&item.look, look, spot, splat(1.0 - unlit), leaving);
        let surface = &if is_last { surface.dulled() } else { surface };
        let meeting = &Meeting { rays, item, spot, look, surface };
        let [whole, left] = Self::lamplight(scene, meeting);
        if material.catches_shadows {
            let sky = scene.skies.on_matt(spot.normal, ONE);
            let lost = (whole - left + sky_lost(scene, tracing, spot, rays)).mean() / ((whole + sky).mean() + 1e-9);
            return self.pass_on(rays, spot, Lanes3::even(saturate(ONE - lost)));
        }
        if !is_last {
            let rest = self.branch(scene, tracing, meeting);
            return self.add_light(rays, left + rest);
        }
        let mut sky = scene.skies.on_matt(surface.normal, ZERO);
        if scene.skies.cast_shadows() {
            let aim = tracing.spreads[SPREADS - 1].at(lanes(rays, |ray| ray.choice.wrapping_mul(3)));
            let direction = kept_above(scattered(surface.normal, aim), spot.face);
            let passing = scene.passing(RayPacket { origin: spot.above_bulge(), direction, length: splat(1e30) });
            sky = sky + scene.skies.smoothed(direction) * passing;
        }
        self.pass_on(rays, spot, surface.through);
        self.add_light(rays, left + surface.diffuse * sky * look.openness);
    }
}
