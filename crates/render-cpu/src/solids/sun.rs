//! The sharp shadows of a sun. Its rays are parallel, so what one can meet is looked up in a grid, with no tree to walk.
//!
//! Points are in the sun's space, where z is the height towards it. The answers are those that tracing would give, and
//! whatever suits no grid is traced.

use std::sync::OnceLock;

use flyby_mesh::{Bounds, Bvh, RayPacket};
use flyby_picture::lanes::{LaneMap, Lanes, Lanes3, ONE, ZERO, splat};
use glam::{DAffine3, DMat3, DVec3, Vec3};

use super::blobs::{BlobGrid, ShadowGaussian};
use super::casters::Passage;
use super::facets::MeshGrid;
use super::item::SceneItem;
use super::tessellate::ItemShape;

/// With more casters than this above a region, each packet of rays finds its own.
const MOST_CANDIDATES: usize = 16;

/// Grids are made when a ray first needs them, since each worker paints only some of the frame.
enum Lookup {
    /// A ray from outside a solid enters it by a face that is turned from the sun. So those faces have their own grid.
    Mesh {
        backs: OnceLock<MeshGrid>,
        all: OnceLock<MeshGrid>,
    },
    Blobs(OnceLock<BlobGrid>),
    Traced,
}

struct Caster {
    item: u32,
    bounds: Bounds,
    /// It casts no shadow on its own front.
    is_convex: bool,
    lookup: Box<Lookup>,
}

pub(super) struct SunShadow {
    toward: DVec3,
    turn: DAffine3,
    pub to_sun: LaneMap,
    casters: Vec<Caster>,
    tree: Bvh,
}

/// The casters that may shade a region of a tile.
#[derive(Default)]
pub(super) struct Candidates {
    casters: Vec<usize>,
}

/// What is known of the light at some points.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Exposure {
    Lit,
    /// It reaches those of them that lie on the front of this item.
    LitOnFront(u32),
    #[default]
    Unknown,
}

impl Exposure {
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Lit, own) | (own, Self::Lit) => own,
            _ if self == other => self,
            _ => Self::Unknown,
        }
    }
}

/// Four rays towards the sun.
#[derive(Clone, Copy)]
pub(super) struct SunRays {
    /// Where they start, in the view's space.
    pub origin: Lanes3,
    pub lanes: Lanes,
    /// The item from whose front they all start, if there is one.
    pub from_front: Option<u32>,
}

fn triangles(item: &SceneItem) -> usize {
    if let ItemShape::Mesh(mesh) = &item.body { mesh.geometry.triangles.len() } else { 0 }
}

impl SunShadow {
    /// Meshes are traced if `casting` have more triangles than `most_triangles`, since copies then share one tree.
    pub fn new(toward: DVec3, items: &[SceneItem], casting: &[usize], most_triangles: usize) -> Self {
        let toward = toward.normalize_or(DVec3::Y);
        // A low sun sees a landscape squeezed along its vertical, so the cells are squeezed the same way.
        let largest = casting.iter().map(|&index| &items[index]).max_by_key(|item| triangles(item));
        let level = largest.and_then(|item| item.pose.matrix3.y_axis.normalize_or_zero().cross(toward).try_normalize());
        let across = level.filter(|own| own.dot(toward).abs() < 1e-9).unwrap_or(toward.any_orthonormal_vector());
        let turn = DAffine3::from_mat3(DMat3::from_cols(across, toward.cross(across), toward).transpose());

        // Only a part of a solid's or a terrain's triangles go into its grid.
        let cost = |item: &SceneItem| triangles(item) * if item.hides_inside || item.is_terrain { 1 } else { 8 };
        let has_grids = casting.iter().map(|&index| cost(&items[index])).sum::<usize>() <= most_triangles;
        let caster = |&index: &usize| {
            let item = &items[index];
            let lookup = match &item.body {
                _ if !item.look.is_opaque() || item.look.material.faded > 0.0 => Lookup::Traced,
                ItemShape::Mesh(_) if has_grids => Lookup::Mesh { backs: OnceLock::new(), all: OnceLock::new() },
                ItemShape::Field(field) if field.is_round() => Lookup::Blobs(OnceLock::new()),
                _ => Lookup::Traced,
            };
            let bounds = Bounds::of(item.body.bounds().corners(&(turn * item.pose)).map(DVec3::as_vec3));
            let is_convex = match &item.body {
                ItemShape::Mesh(mesh) => mesh.is_convex(),
                body => matches!(body, ItemShape::Quadric(_)),
            };
            Caster { item: index as u32, bounds, is_convex, lookup: Box::new(lookup) }
        };
        let casters: Vec<Caster> = casting.iter().map(caster).collect();
        let tree = Bvh::new(&casters.iter().map(|caster| caster.bounds).collect::<Vec<_>>(), 1);
        Self { toward, turn, to_sun: LaneMap::new(turn), casters, tree }
    }

    /// Finds the casters that may shade the points within a box in the sun's space.
    pub fn find(&self, items: &[SceneItem], points: Bounds, candidates: &mut Candidates) -> Exposure {
        let mut exposure = Exposure::Lit;
        candidates.casters.clear();
        self.tree.overlapping(Bounds { max: points.max.with_z(f32::INFINITY), ..points }, |index| {
            let caster = &self.casters[index];
            let item = &items[caster.item as usize];
            let is_clear = |is_from_front| {
                self.mesh_grid(caster, item, is_from_front).is_some_and(|own| !own.grid.may_cover(points))
            };
            if !item.is_terrain && is_clear(false) {
                return true;
            }
            let spares_itself = caster.is_convex || (item.is_terrain && is_clear(true));
            let own = if spares_itself { Exposure::LitOnFront(caster.item) } else { Exposure::Unknown };
            exposure = exposure.and(own);
            candidates.casters.push(index);
            candidates.casters.len() <= MOST_CANDIDATES
        });
        exposure
    }

    /// The triangles of a caster that rays can meet, if it has a grid.
    #[inline(always)]
    fn mesh_grid<'a>(&self, caster: &'a Caster, item: &SceneItem, is_from_front: bool) -> Option<&'a MeshGrid> {
        let (Lookup::Mesh { backs, all }, ItemShape::Mesh(mesh)) = (&*caster.lookup, &item.body) else { return None };
        // A ray from the top of a terrain cannot get beneath it but by crossing it.
        let is_outside = item.hides_inside || (item.is_terrain && is_from_front);
        let (grid, skipped) = if is_outside { (backs, item.handedness) } else { (all, 0.0) };
        Some(grid.get_or_init(|| MeshGrid::new(mesh, self.turn * item.pose, skipped)))
    }

    /// The share of the sun's light that gets along each ray.
    #[inline(never)]
    pub fn passing(
        &self,
        items: &[SceneItem],
        rays: &SunRays,
        candidates: Option<&Candidates>,
        bumps: &mut Vec<ShadowGaussian>,
    ) -> Lanes {
        let point = self.to_sun.point(rays.origin);
        let mut passage = Passage::CLEAR;
        if let Some(Candidates { casters }) = candidates.filter(|own| own.casters.len() <= MOST_CANDIDATES) {
            for &caster in casters {
                self.cross(&self.casters[caster], items, rays, point, &mut passage, bumps);
            }
        } else {
            let length = rays.lanes.bitselect(splat(1e30), -ONE);
            self.tree.walk(&mut RayPacket { origin: point, direction: Vec3::Z.into(), length }, |caster, probe| {
                self.cross(&self.casters[caster], items, rays, point, &mut passage, bumps);
                probe.length = passage.open().bitselect(probe.length, -ONE);
            });
        }
        passage.share()
    }

    #[inline(always)]
    fn cross(
        &self,
        caster: &Caster,
        items: &[SceneItem],
        rays: &SunRays,
        point: Lanes3,
        passage: &mut Passage,
        bumps: &mut Vec<ShadowGaussian>,
    ) {
        let is_from_front = rays.from_front == Some(caster.item);
        if caster.is_convex && is_from_front {
            return;
        }
        let Bounds { min, max } = caster.bounds;
        let room = (point.x - min.x).fast_min(max.x - point.x).fast_min((point.y - min.y).fast_min(max.y - point.y));
        let open = rays.lanes & passage.open() & room.fast_min(max.z - point.z).simd_ge(ZERO);
        if !open.any() {
            return;
        }
        let item = &items[caster.item as usize];
        let [stopped, unknown] = match (&*caster.lookup, &item.body) {
            _ if let Some(grid) = self.mesh_grid(caster, item, is_from_front) => grid.stops(point, open),
            (Lookup::Blobs(grid), ItemShape::Field(field)) => {
                grid.get_or_init(|| BlobGrid::new(field, self.turn)).stops(point, open, bumps)
            }
            _ => [ZERO, open],
        };
        passage.stop(stopped);
        if unknown.any() {
            let length = unknown.bitselect(splat(1e30), -ONE);
            passage.cross(item, &RayPacket { origin: rays.origin, direction: self.toward.into(), length });
        }
    }
}
