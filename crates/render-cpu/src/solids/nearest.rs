//! Finds the first solid that each of four rays meets.

use bytemuck::cast;
use flyby_mesh::{Bounds, Bvh, Mesh, RayPacket};
use flyby_picture::lanes::{Each, LANES, LaneMap, Lanes, Lanes3, ONE, ZERO, saturate};
use glam::{DVec3, Vec3};

use super::casters::crossing;
use super::item::SceneItem;
use super::tessellate::ItemShape;
use super::view::CameraSpace;

/// Lines of more pieces than this are seen only directly, since every sample would have to sort them again.
const MOST_WIRES: usize = 100_000;
pub(super) const NOTHING: u32 = u32::MAX;

/// What four rays have met.
pub(super) struct Hits {
    pub distances: Lanes,
    pub items: [u32; LANES],
    /// A triangle, a cap, a piece of a line, or an atom and the copy that it is in.
    pub faces: [[u32; 2]; LANES],
}

/// A piece of a line in the view's units, with its radius at each end.
struct Wire {
    ends: [Vec3; 2],
    radii: [f32; 2],
}

enum Target {
    Solid(Box<LaneMap>),
    Wires(Vec<Wire>, Bvh),
}

pub(super) struct Targets {
    tree: Bvh,
    targets: Vec<(u32, Target)>,
}

impl Hits {
    /// Takes these distances in the lanes of `met`, and ends the rays there.
    #[inline(always)]
    fn take(&mut self, met: Lanes, distances: Lanes, item: u32, face: [u32; 2], probe: &mut RayPacket) {
        let lanes = met.to_bitmask();
        if lanes == 0 {
            return;
        }
        probe.length = met.bitselect(distances, probe.length);
        for lane in (0..LANES).filter(|lane| lanes >> lane & 1 == 1) {
            self.items[lane] = item;
            self.faces[lane] = face;
        }
    }
}

fn wires(mesh: &Mesh, item: &SceneItem, width: f64, view: &CameraSpace) -> (Bounds, Target) {
    let wire = |guide: &[u32; 2]| {
        let ends = guide.each(|at| item.pose.transform_point3(mesh.geometry.vertices[at as usize].position.as_dvec3()));
        let radius = |end: DVec3| (width / 2.0 / view.focal * if view.flat { 1.0 } else { end.z.abs() }) as f32;
        Wire { ends: ends.each(DVec3::as_vec3), radii: ends.each(radius) }
    };
    let wires: Vec<Wire> = mesh.geometry.guides.iter().map(wire).collect();
    let boxed = |wire: &Wire| {
        let Bounds { min, max } = Bounds::of(wire.ends);
        let radius = wire.radii[0].max(wire.radii[1]);
        Bounds { min: min - radius, max: max + radius }
    };
    let boxes: Vec<Bounds> = wires.iter().map(boxed).collect();
    (boxes.iter().copied().fold(Bounds::EMPTY, Bounds::with), Target::Wires(wires, Bvh::new(&boxes, 2)))
}

impl Wire {
    /// The lanes whose rays pass within it, and how far they have gone there. Their directions are a unit long.
    #[inline(always)]
    fn meet(&self, probe: &RayPacket) -> (Lanes, Lanes) {
        let flattened = |vector: Lanes3| vector - probe.direction * vector.dot(probe.direction);
        let start = Lanes3::from(self.ends[0]) - probe.origin;
        let along = Lanes3::from(self.ends[1] - self.ends[0]);
        let across = flattened(along);
        let share = saturate(-start.dot(across) / (across.dot(across) + 1e-30));
        let closest = start + along * share;
        let radius = share * (self.radii[1] - self.radii[0]) + self.radii[0];
        // It counts as a little nearer than it is, as it does when it is drawn on a surface.
        (flattened(closest).length().simd_lt(radius), closest.dot(probe.direction) - radius)
    }
}

impl Targets {
    pub fn new(items: &[SceneItem], view: &CameraSpace) -> Self {
        let target = |(item, index): (&SceneItem, u32)| {
            let (bounds, target) = match (&item.body, item.stroke) {
                (ItemShape::Mesh(mesh), Some((_, width))) if mesh.geometry.guides.len() <= MOST_WIRES => {
                    wires(mesh, item, width, view)
                }
                (_, Some(_)) => return None,
                (body, None) => {
                    let bounds = Bounds::of(body.bounds().corners(&item.pose).map(DVec3::as_vec3));
                    (bounds, Target::Solid(Box::new(LaneMap::new(item.inverse?))))
                }
            };
            bounds.centre().is_finite().then_some((bounds, (index, target)))
        };
        let (boxes, targets): (Vec<Bounds>, _) = items.iter().zip(0..).filter_map(target).unzip();
        Self { tree: Bvh::new(&boxes, 1), targets }
    }

    /// The lanes of `scattered` carry light and not a picture, and pass whatever casts no shadow.
    #[inline(never)]
    pub fn first(&self, items: &[SceneItem], mut probe: RayPacket, scattered: Lanes) -> Hits {
        let mut hits = Hits { distances: ZERO, items: [NOTHING; LANES], faces: [[0; 2]; LANES] };
        self.tree.walk_near_first(&mut probe, |target, probe| {
            let (index, target) = &self.targets[target];
            let item = &items[*index as usize];
            let material = &item.look.material;
            let passes = if material.casts || material.catches_shadows { ZERO } else { scattered };
            let mut own = RayPacket { length: passes.bitselect(-ONE, probe.length), ..*probe };
            let is_ahead = |distance: Lanes, probe: &RayPacket| distance.simd_gt(ZERO) & distance.simd_lt(probe.length);
            if let Target::Solid(into) = target {
                own.origin = into.point(probe.origin);
                own.direction = into.vector(probe.direction);
            }
            match (target, &item.body) {
                (Target::Wires(wires, tree), _) => tree.walk_near_first(&mut own, |wire, own| {
                    let (met, distance) = wires[wire].meet(own);
                    hits.take(met & is_ahead(distance, own), distance, *index, [wire as u32, 0], own);
                }),
                (_, ItemShape::Quadric(quadric)) => {
                    let chord = quadric.meet(own.origin, own.direction);
                    for (end, capped) in chord.ends.into_iter().zip(chord.capped) {
                        let met = chord.met & is_ahead(end, &own);
                        hits.take(met & capped, end, *index, [1, 0], &mut own);
                        hits.take(met & !capped, end, *index, [0, 0], &mut own);
                    }
                }
                (_, ItemShape::Mesh(mesh)) => mesh.tree().walk_near_first(&mut own, |face, own| {
                    let crossing = crossing(&mesh.geometry, face, own, 1e-5);
                    // The back of a face still keeps the light out.
                    let is_seen = if item.hides_backs() { crossing.is_front | scattered } else { cast([-1; LANES]) };
                    hits.take(crossing.met & is_seen, crossing.distance, *index, [face as u32, 0], own);
                }),
                (_, ItemShape::Field(field)) => field.meet_balls(&mut own, |met, distance, ball, own| {
                    hits.take(met & is_ahead(distance, own), distance, *index, ball, own);
                }),
                (_, ItemShape::Cluster(_)) => {}
            }
            probe.length = passes.bitselect(probe.length, own.length);
        });
        Hits { distances: probe.length, ..hits }
    }
}
