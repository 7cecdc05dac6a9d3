//! The rays that go on from a surface: mirrored, bent by glass, and scattered.

use flyby_picture::lanes::{Each, Lanes, Lanes3, ONE, ZERO, saturate, splat};

use super::aim::{facet, kept_above, scattered};
use super::{Meeting, Ray, RayKind, SPREADS, Tracer, Tracing, lanes, mask};
use crate::solids::PreparedSolids;
use crate::solids::item::SceneItem;
use crate::solids::reflectance::Mirror;
use crate::solids::surface::Spot;
use crate::solids::tessellate::ItemShape;

/// What a mirror rougher than this shows is too blurred to need reflections of its own.
pub const BLURRED: f32 = 0.35;
/// Between these roughnesses, the sheen of what is no metal comes to share the ray of its matt body.
pub const MATT: [f32; 2] = [0.5, 0.7];
/// How much wider than a pixel a ray from a matt surface is taken to be, when it reads an image.
pub const SCATTERED_WIDTH: f32 = 16.0;

/// The lanes in which rays leave a piece of glass. Where a mesh has no outside, each face is a way in or out by turns.
pub fn leaving(item: &SceneItem, spot: &Spot, rays: &[Ray]) -> Option<Lanes> {
    let has_outside = item.look.material.one_sided || !matches!(&item.body, ItemShape::Mesh(mesh) if !mesh.closed);
    let is_leaving = || if has_outside { !spot.is_front } else { mask(rays, |ray| ray.is_inside) };
    item.look.material.refracts().then(is_leaving)
}

impl Tracer {
    /// Starts a ray from each of `rays`. `change` makes it of its kind, given its lane.
    fn send(
        &mut self,
        rays: &[Ray],
        spot: &Spot,
        [origin, direction, weight]: [Lanes3; 3],
        change: impl Fn(usize, &mut Ray),
    ) {
        let [origins, directions, weights] = [origin, direction, weight].each(Lanes3::vectors);
        let widths = spot.width.to_array();
        for (lane, ray) in rays.iter().enumerate() {
            let weight = ray.weight * weights[lane];
            if weight.max_element() > 1e-5 && (origins[lane] + directions[lane]).is_finite() {
                let mut next =
                    Ray { origin: origins[lane], direction: directions[lane], weight, width: widths[lane], ..*ray };
                change(lane, &mut next);
                self.rays.push(next);
            }
        }
    }

    /// Sends rays on from a surface that is seen, directly or in a mirror. Returns the light that needs none.
    pub fn branch(&mut self, scene: &PreparedSolids, tracing: &Tracing, meeting: &Meeting) -> Lanes3 {
        let Meeting { rays, spot, look, surface, .. } = *meeting;
        let aim = |at: usize| tracing.spreads[(at + 3 * self.round.min(1)) % SPREADS].at(lanes(rays, |ray| ray.choice));
        let [matt_aim, mirror_aim, glass_aim] = [0, 1, 2].each(aim);
        // Rays find most of what a map of occlusion shows, but not the detail that the mesh lacks.
        let openness = if tracing.bounces { look.openness.sqrt() } else { look.openness };
        let mut diffuse = surface.diffuse;
        for mirror in surface.mirrors() {
            let shared = saturate((mirror.rough - MATT[0]) * (1.0 / (MATT[1] - MATT[0]))) * (ONE - look.metal);
            diffuse = diffuse + mirror.albedo * shared;
            self.reflect(meeting, mirror, mirror.albedo * ((ONE - shared) * openness), mirror_aim);
        }
        self.transmit(meeting, glass_aim);
        if tracing.bounces {
            let direction = kept_above(scattered(surface.normal, matt_aim), spot.face);
            self.send(rays, spot, [spot.above_bulge(), direction, diffuse * openness], |_, ray| {
                ray.kind = RayKind::Scattered;
                ray.width *= SCATTERED_WIDTH;
            });
        }
        diffuse * scene.skies.on_matt(surface.normal, ZERO) * look.openness
    }

    fn reflect(&mut self, meeting: &Meeting, mirror: &Mirror, weight: Lanes3, aim: [Lanes; 2]) {
        let Meeting { rays, spot, .. } = *meeting;
        let facet = facet(mirror.normal, spot.sight, mirror.rough, aim);
        let direction = facet * (2.0 * facet.dot(spot.sight)) - spot.sight;
        // Light that would go into the surface meets another facet, and comes out again.
        let direction = kept_above(direction - spot.face * (2.0 * direction.dot(spot.face).fast_min(ZERO)), spot.face);
        let roughs = mirror.rough.to_array();
        self.send(rays, spot, [spot.point + spot.face * spot.clearance, direction, weight], |lane, ray| {
            ray.kind = if roughs[lane] > BLURRED { RayKind::Blurred } else { RayKind::Mirrored };
            // The samples blur it too. This much more takes away their grain.
            ray.blur = ray.blur.max(roughs[lane] * 0.75);
        });
    }

    /// Sends rays on through glass.
    fn transmit(&mut self, meeting: &Meeting, aim: [Lanes; 2]) {
        let Meeting { rays, item, spot, look, surface } = *meeting;
        let material = &item.look.material;
        if material.finish.glass <= 0.0 {
            return;
        }
        let facet = facet(surface.normal, spot.sight, splat(material.finish.rough).fast_min(look.rough), aim);
        let cosine = facet.dot(spot.sight);
        let mirrored = facet * (2.0 * cosine) - spot.sight;
        let under = spot.face * -ONE;
        let Some(leaving) = leaving(item, spot, rays) else {
            // A sheet bends nothing, but a rough one scatters light as it would mirror it.
            let onward = mirrored - surface.normal * (2.0 * mirrored.dot(surface.normal));
            let origin = spot.point + under * spot.clearance;
            return self.send(rays, spot, [origin, kept_above(onward, under), surface.through], |_, _| {});
        };
        // Snell's law. Past the critical angle, the light stays inside.
        let ratio = leaving.bitselect(splat(material.finish.index), splat(1.0 / material.finish.index));
        let beyond_squared = ONE - ratio * ratio * (ONE - cosine * cosine);
        let crosses = beyond_squared.simd_gt(ZERO);
        let bent = facet * (ratio * cosine - beyond_squared.fast_max(ZERO).sqrt()) - spot.sight * ratio;
        let side = under.or(crosses, spot.face);
        let direction = kept_above(bent.or(crosses, mirrored), side);
        let absorption = material.volume.unwrap_or_default().absorption / item.scale;
        let ends_inside = (leaving ^ crosses).to_bitmask();
        self.send(rays, spot, [spot.point + side * spot.clearance, direction, surface.through], |lane, ray| {
            ray.is_inside = ends_inside >> lane & 1 == 1;
            ray.absorption = absorption;
        });
    }

    /// Sends rays straight on, with a share of their weight.
    pub fn pass_on(&mut self, rays: &[Ray], spot: &Spot, share: Lanes3) {
        self.send(rays, spot, [spot.point - spot.face * spot.clearance, spot.sight * -ONE, share], |_, _| {});
    }
}
