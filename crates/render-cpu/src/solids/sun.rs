//! The sharp shadows of a sun. Its rays are parallel, so what one can meet is looked up in a grid, with no tree to walk.
//!
//! Points are in the sun's space, where z is the height towards it. The answers are those that tracing would give, and
//! whatever suits no grid is traced.

use std::sync::OnceLock;

use flyby_mesh::{Bounds, Bvh, Mesh, RayPacket};
use flyby_picture::lanes::{Each, LaneMap, Lanes, Lanes3, ONE, ZERO, splat};
use glam::{DAffine3, DMat3, DVec3, Vec2, Vec3, Vec3A};

use super::blobs::{BlobGrid, ShadowGaussian};
use super::casters::Passage;
use super::grid::Grid;
use super::item::SceneItem;
use super::tessellate::ItemShape;

/// The rays through a cell with more triangles than this are traced.
const LONGEST_LIST: usize = 128;
/// With more casters than this above a tile, each packet of rays finds its own.
const MOST_CANDIDATES: usize = 16;

/// A triangle, as the weights of its second and third corners at each place.
struct Facet {
    first: Vec3,
    weights: [Vec2; 2],
    /// How much higher those corners are than the first.
    rises: [f32; 2],
}

struct MeshGrid {
    facets: Vec<Facet>,
    grid: Grid,
}

impl MeshGrid {
    /// Takes the faces whose area, as the sun sees it, has not the sign `skipped`.
    fn new(mesh: &Mesh, to_sun: DAffine3, skipped: f32) -> Self {
        let to_sun = to_sun.as_affine3a();
        let points: Vec<Vec3A> =
            mesh.geometry.vertices.iter().map(|vertex| to_sun.transform_point3a(vertex.position.into())).collect();
        let mut facets = Vec::new();
        let mut boxes = Vec::new();
        for triangle in &mesh.geometry.triangles {
            let [a, b, c] = triangle.each(|index| points[index as usize]);
            let to_b = b - a;
            let to_c = c - a;
            let area = to_b.x * to_c.y - to_b.y * to_c.x;
            if area * skipped <= 0.0 && area.is_normal() {
                let weights = [Vec2::new(to_c.y, -to_c.x), Vec2::new(-to_b.y, to_b.x)].each(|own| own * (1.0 / area));
                facets.push(Facet { first: a.into(), weights, rises: [to_b.z, to_c.z] });
                boxes.push(Bounds { min: a.min(b).min(c).into(), max: a.max(b).max(c).into() });
            }
        }
        let grid =
            Grid::new(&boxes, 1.5, (4 * boxes.len()).max(mesh.geometry.triangles.len()), |index, centre, half| {
                let Facet { first, weights: [b, c], .. } = facets[index];
                let most = |weight: Vec2| weight.dot(centre - first.truncate()) + weight.abs().dot(half);
                (most(b) >= 0.0) & (most(c) >= 0.0) & (most(-b - c) >= -1.0)
            });
        Self { facets, grid }
    }

    /// Those of the `open` lanes whose rays it stops, and those that must be traced.
    #[inline(always)]
    fn stops(&self, point: Lanes3, open: Lanes) -> [Lanes; 2] {
        let mut stopped = ZERO;
        let mut unknown = ZERO;
        self.grid.walk(point, open, |list, lanes| {
            if list.len() > LONGEST_LIST {
                unknown |= lanes;
                return ZERO;
            }
            for &index in list {
                let Facet { first, weights, rises } = &self.facets[index as usize];
                let x = point.x - first.x;
                let y = point.y - first.y;
                let [b, c] = weights.each(|weight| x * weight.x + y * weight.y);
                // The triangle is taken to be a little larger, so that no ray slips between two.
                let is_within = b.fast_min(c).fast_min(ONE - b - c).simd_ge(splat(-1e-5));
                stopped |= is_within & (b * rises[0] + c * rises[1]).simd_gt(point.z - first.z);
                if !(lanes & !stopped).any() {
                    break;
                }
            }
            stopped
        });
        [stopped & open, unknown & !stopped]
    }
}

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

/// What the rays of one tile share.
#[derive(Default)]
pub(super) struct Candidates {
    casters: Vec<usize>,
    bumps: Vec<ShadowGaussian>,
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

        let has_grids = casting.iter().map(|&index| triangles(&items[index])).sum::<usize>() <= most_triangles;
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

    /// Finds the casters that may shade the points within a box in the sun's space. Returns whether there are any.
    pub fn find(&self, points: Bounds, candidates: &mut Candidates) -> bool {
        candidates.casters.clear();
        self.tree.overlapping(Bounds { max: points.max.with_z(f32::INFINITY), ..points }, |caster| {
            candidates.casters.push(caster);
            candidates.casters.len() <= MOST_CANDIDATES
        });
        !candidates.casters.is_empty()
    }

    /// The share of the sun's light that gets along each ray.
    #[inline(never)]
    pub fn passing(&self, items: &[SceneItem], rays: &SunRays, candidates: &mut Candidates) -> Lanes {
        let point = self.to_sun.point(rays.origin);
        let Candidates { casters, bumps } = candidates;
        let mut passage = Passage::CLEAR;
        if casters.len() > MOST_CANDIDATES {
            let length = rays.lanes.bitselect(splat(1e30), -ONE);
            self.tree.walk(&mut RayPacket { origin: point, direction: Vec3::Z.into(), length }, |caster, probe| {
                self.cross(&self.casters[caster], items, rays, point, &mut passage, bumps);
                probe.length = passage.open().bitselect(probe.length, -ONE);
            });
        } else {
            for &caster in casters.iter() {
                self.cross(&self.casters[caster], items, rays, point, &mut passage, bumps);
            }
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
            (Lookup::Mesh { backs, all }, ItemShape::Mesh(mesh)) => {
                // A ray from the top of a terrain cannot get beneath it but by crossing it.
                let is_outside = item.hides_inside || (item.is_terrain && is_from_front);
                let (grid, skipped) = if is_outside { (backs, item.handedness) } else { (all, 0.0) };
                grid.get_or_init(|| MeshGrid::new(mesh, self.turn * item.pose, skipped)).stops(point, open)
            }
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
