//! Follows rays towards a light, through everything that casts a shadow.

use flyby_mesh::{Bounds, Bvh, Geometry, Mesh, RayPacket};
use flyby_picture::lanes::{Each, Lanes, Lanes3, ONE, ZERO, splat};
use glam::{DVec3, Vec3};

use super::item::SceneItem;
use super::maps::TextureLookup;
use super::tessellate::ItemShape;

pub(super) struct ShadowCasters {
    tree: Bvh,
    /// The items that cast shadows.
    pub items: Vec<usize>,
}

impl ShadowCasters {
    pub fn new(items: &[SceneItem], may_cast: &dyn Fn(&SceneItem) -> bool) -> Self {
        let casts = |(index, item): (usize, &SceneItem)| {
            let bounds = Bounds::of(item.body.bounds().corners(&item.pose).map(DVec3::as_vec3));
            let is_solid = item.inverse.is_some() && item.stroke.is_none() && bounds.centre().is_finite();
            (is_solid && may_cast(item) && item.look.material.casts).then_some((bounds, index))
        };
        let (boxes, items): (Vec<Bounds>, _) = items.iter().enumerate().filter_map(casts).unzip();
        Self { tree: Bvh::new(&boxes, 1), items }
    }

    /// The share of light that gets along each ray.
    #[inline(never)]
    pub fn passing(&self, items: &[SceneItem], mut probe: RayPacket) -> Lanes {
        let mut passage = Passage::CLEAR;
        self.tree.walk(&mut probe, |caster, probe| {
            passage.cross(&items[self.items[caster]], probe);
            probe.length = passage.open().bitselect(probe.length, -ONE);
        });
        passage.share()
    }
}

/// What is left of the light along four rays.
pub(super) struct Passage {
    share: Lanes,
    /// A thing that fades as a whole stops its share of the light once, however many of its faces are in the way.
    past_fades: Lanes,
}

impl Passage {
    pub const CLEAR: Self = Self { share: ONE, past_fades: ONE };

    #[inline(always)]
    pub fn share(&self) -> Lanes {
        self.share * self.past_fades
    }

    /// The lanes that have any light left.
    #[inline(always)]
    pub fn open(&self) -> Lanes {
        self.share.simd_gt(ZERO)
    }

    #[inline(always)]
    pub fn stop(&mut self, lanes: Lanes) {
        self.share &= !lanes;
    }

    /// Takes away what an item stops.
    #[inline(never)]
    pub fn cross(&mut self, item: &SceneItem, probe: &RayPacket) {
        let origin = item.from_view.point(probe.origin);
        let mut own = RayPacket { origin, direction: item.from_view.vector(probe.direction), ..*probe };
        let mut share = self.share;
        match &item.body {
            ItemShape::Quadric(quadric) => {
                let chord = quadric.meet(own.origin, own.direction);
                for (end, capped) in chord.ends.into_iter().zip(chord.capped) {
                    let crossed = chord.met & end.simd_gt(ZERO) & end.simd_lt(own.length);
                    let uv = || quadric.mapping(own.origin + own.direction * end, capped, false).0;
                    let normal = || quadric.normal(own.origin + own.direction * end, capped);
                    share *= ONE - (crossed & opacity(item, own.direction, normal, uv));
                }
            }
            ItemShape::Mesh(mesh) => share *= through_mesh(mesh, item, &mut own),
            ItemShape::Field(field) => {
                let material = &item.look.material;
                let opacity = material.color.w.min(1.0) * (1.0 - 0.7 * material.finish.glass);
                share *= ONE - (field.stops(&mut own) & splat(opacity));
            }
            ItemShape::Cluster(_) => {}
        }
        let faded = item.look.material.faded;
        if faded > 0.0 && item.look.is_opaque_unfaded() {
            self.past_fades = self.past_fades.fast_min(share.simd_lt(self.share).bitselect(splat(faded), ONE));
        } else {
            self.share = share;
        }
    }
}

/// The share of the light that a surface stops.
#[inline(always)]
fn opacity(item: &SceneItem, direction: Lanes3, normal: impl Fn() -> Lanes3, uv: impl Fn() -> [Lanes; 2]) -> Lanes {
    let material = &item.look.material;
    let mut opacity = splat(material.color.w.min(1.0));
    if item.look.holed {
        opacity *= item.look.tint(None, &[TextureLookup { uv: uv(), ..TextureLookup::default() }; 2]).alpha;
    }
    let glass = material.finish.glass * (1.0 - material.finish.metal);
    if glass > 0.0 {
        let brightness = material.color.truncate().element_sum() / (3.0 * material.color.w);
        let slant = ONE - direction.unit().dot(normal().unit()).abs();
        // A solid bends light away from its rim, which is what gives the shadow of a glass its dark outline.
        let passed = match material.volume {
            Some(volume) => {
                let absorbed = libm::expf(volume.absorption.element_sum() * volume.thickness / -6.0);
                (ONE - slant * slant) * (0.93 * brightness.sqrt() * absorbed)
            }
            None => (ONE - slant * slant * slant * slant * slant) * (0.96 * brightness),
        };
        opacity *= ONE - passed * glass;
    }
    opacity
}

/// Where four rays cross a triangle.
pub(super) struct Crossing {
    pub met: Lanes,
    pub distance: Lanes,
    pub is_front: Lanes,
    normal: Lanes3,
    /// The weights of its second and third corners.
    weights: [Lanes; 2],
}

/// The triangle is taken to be larger by `slack`, so that no ray slips between two.
#[inline(always)]
pub(super) fn crossing(geometry: &Geometry, face: usize, probe: &RayPacket, slack: f32) -> Crossing {
    let corners = geometry.triangles[face].each(|index| geometry.vertices[index as usize].position);
    let [to_b, to_c]: [Vec3; 2] = [1, 2].each(|to| corners[to] - corners[0]);
    // Cramer's rule for the ray's length and the two weights.
    let offset = Lanes3::from(corners[0]) - probe.origin;
    let normal = Lanes3::from(to_b.cross(to_c));
    let moment = offset.cross(probe.direction);
    let per_volume = ONE / normal.dot(probe.direction);
    let b = moment.dot(to_c.into()) * per_volume;
    let c = -moment.dot(to_b.into()) * per_volume;
    let distance = offset.dot(normal) * per_volume;
    let within = b.fast_min(c).fast_min(ONE - b - c).simd_ge(splat(-slack));
    let met = within & distance.simd_gt(ZERO) & distance.simd_lt(probe.length);
    Crossing { met, distance, is_front: per_volume.simd_lt(ZERO), normal, weights: [b, c] }
}

#[inline(always)]
fn through_mesh(mesh: &Mesh, item: &SceneItem, probe: &mut RayPacket) -> Lanes {
    let mut share = ONE;
    let slack = if item.look.is_opaque() { 1e-5 } else { 0.0 };
    mesh.tree().walk(probe, |face, probe| {
        let Crossing { met, normal, weights: [b, c], .. } = crossing(&mesh.geometry, face, probe, slack);
        if met.any() {
            let corners = mesh.geometry.triangles[face].each(|index| &mesh.geometry.vertices[index as usize]);
            let blend = |[p, q, r]: [f32; 3]| b * (q - p) + c * (r - p) + p;
            let uv = || [blend(corners.each(|corner| corner.u)), blend(corners.each(|corner| corner.v))];
            let smooth = || {
                let [x, y, z] = [0, 1, 2].each(|axis| blend(corners.each(|corner| corner.normal[axis])));
                Lanes3 { x, y, z } + normal * splat(1e-12)
            };
            share *= ONE - (met & opacity(item, probe.direction, smooth, uv));
            probe.length = share.simd_gt(ZERO).bitselect(probe.length, -ONE);
        }
    });
    share
}
