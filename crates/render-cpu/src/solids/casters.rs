//! Follows rays towards a light, through everything that casts a shadow.

use flyby_mesh::{Bounds, Bvh, Mesh, RayPacket};
use flyby_picture::lanes::{Each, LaneMap, Lanes, Lanes3, ONE, ZERO, splat};
use glam::{DVec3, Vec3};

use super::item::SceneItem;
use super::look::TextureLookup;
use super::tessellate::ItemShape;

pub(super) struct ShadowCasters {
    tree: Bvh,
    /// Each item that casts a shadow, and the transform into its space.
    casters: Vec<(usize, LaneMap)>,
}

impl ShadowCasters {
    pub fn new(items: &[SceneItem]) -> Self {
        let casts = |(index, item): (usize, &SceneItem)| {
            let bounds = Bounds::of(item.body.bounds().corners(&item.pose).map(DVec3::as_vec3));
            let inverse = item
                .inverse
                .filter(|_| item.look.material.casts && item.stroke.is_none() && bounds.centre().is_finite())?;
            Some((bounds, (index, LaneMap::new(inverse))))
        };
        let (boxes, casters): (Vec<Bounds>, _) = items.iter().enumerate().filter_map(casts).unzip();
        Self { tree: Bvh::new(&boxes, 1), casters }
    }

    /// The share of light that gets along each ray.
    #[inline(never)]
    pub fn passing(&self, items: &[SceneItem], mut probe: RayPacket) -> Lanes {
        let mut share = ONE;
        self.tree.walk(&mut probe, |caster, probe| {
            let item = &items[self.casters[caster].0];
            let to_own = &self.casters[caster].1;
            let mut own =
                RayPacket { origin: to_own.point(probe.origin), direction: to_own.vector(probe.direction), ..*probe };
            match &item.body {
                ItemShape::Quadric(quadric) => {
                    let chord = quadric.meet(own.origin, own.direction);
                    for (end, capped) in chord.ends.into_iter().zip(chord.capped) {
                        let crossed = chord.met & end.simd_gt(ZERO) & end.simd_lt(own.length);
                        let uv = || quadric.mapping(own.origin + own.direction * end, capped, false).0;
                        share *= ONE - (crossed & opacity(item, uv));
                    }
                }
                ItemShape::Mesh(mesh) => share *= through_mesh(mesh, item, &mut own),
                ItemShape::Field(field) => {
                    share *= ONE - (field.stops(&mut own) & splat(item.look.material.color.w.min(1.0)));
                }
                ItemShape::Cluster(_) => {}
            }
            probe.length = share.simd_gt(ZERO).bitselect(probe.length, -ONE);
        });
        share
    }
}

#[inline(always)]
fn opacity(item: &SceneItem, uv: impl Fn() -> [Lanes; 2]) -> Lanes {
    let alpha = splat(item.look.material.color.w.min(1.0));
    if item.look.holed {
        alpha * item.look.tint(&TextureLookup { uv: uv(), ..TextureLookup::default() }).alpha
    } else {
        alpha
    }
}

#[inline(always)]
fn through_mesh(mesh: &Mesh, item: &SceneItem, probe: &mut RayPacket) -> Lanes {
    let mut share = ONE;
    // Opaque faces overlap a little, so that no light leaks between them.
    let slack = splat(if item.look.is_opaque() { 1e-5 } else { 0.0 });
    mesh.tree().walk(probe, |face, probe| {
        let corners = mesh.geometry.triangles[face].each(|index| &mesh.geometry.vertices[index as usize]);
        let [to_b, to_c]: [Vec3; 2] = [1, 2].each(|to| corners[to].position - corners[0].position);
        // Cramer's rule for the ray's length and the weights of the second and third corners.
        let offset = Lanes3::from(corners[0].position) - probe.origin;
        let normal = Lanes3::from(to_b.cross(to_c));
        let moment = offset.cross(probe.direction);
        let per_volume = ONE / normal.dot(probe.direction);
        let b = moment.dot(to_c.into()) * per_volume;
        let c = -moment.dot(to_b.into()) * per_volume;
        let length = offset.dot(normal) * per_volume;
        let within = b.fast_min(c).fast_min(ONE - b - c).simd_ge(-slack);
        let crossed = within & length.simd_gt(ZERO) & length.simd_lt(probe.length);
        if crossed.any() {
            let blend = |[p, q, r]: [f32; 3]| b * (q - p) + c * (r - p) + p;
            let uv = || [blend(corners.each(|corner| corner.u)), blend(corners.each(|corner| corner.v))];
            share *= ONE - (crossed & opacity(item, uv));
            probe.length = share.simd_gt(ZERO).bitselect(probe.length, -ONE);
        }
    });
    share
}
