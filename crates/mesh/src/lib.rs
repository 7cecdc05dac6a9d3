//! Triangle meshes: how they are built, stored, deformed and searched. Nothing here knows of cameras or light.

mod adjacency;
pub mod bends;
mod bezier;
mod builder;
mod bvh;
mod clip;
mod codec;
mod deform;
mod edges;
mod isosurface;
pub mod molecular;
mod neighbours;
pub mod patch;
mod section;
pub mod shapes;
pub mod terrain;

use std::sync::{Arc, OnceLock};

pub use bends::Bend;
pub use builder::{Builder, CREASE, Corner};
pub use bvh::{Bvh, BvhNode, RayPacket};
use bytemuck::{Pod, Zeroable};
pub use clip::clip_polygon;
pub use deform::{Deformation, Warp, WarpKind};
use flyby_base::Cached;
use glam::{DAffine3, DVec3, Vec3};
pub use neighbours::Neighbours;
use rustc_hash::FxHashMap;

/// Two SIMD loads fetch it whole.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Vertex {
    pub position: Vec3,
    pub u: f32,
    pub normal: Vec3,
    /// Down from the top of an image.
    pub v: f32,
}

/// The joints that move a vertex of a skin.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct SkinWeights {
    pub joints: [u16; 4],
    pub weights: [f32; 4],
}

/// What is stored of a mesh. Each list that goes with the vertices is empty, or as long as they are.
#[derive(Clone, Default)]
pub struct Geometry {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u32; 3]>,
    /// Linear, with straight alpha.
    pub colors: Vec<[f32; 4]>,
    /// Second texture coordinates, such as those of a map of baked shadows.
    pub second_uvs: Vec<[f32; 2]>,
    pub bindings: Vec<SkinWeights>,
    /// For each morph target, how far each position and normal moves.
    pub targets: Vec<Vec<[Vec3; 2]>>,
    /// Edges that a line drawing shows even where the surface is smooth.
    pub guides: Vec<[u32; 2]>,
}

#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, point| all.with(Self { min: point, max: point }))
    }

    pub fn with(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn size(self) -> Vec3 {
        (self.max - self.min).max(Vec3::ZERO)
    }

    pub fn centre(self) -> Vec3 {
        (self.min + self.max) / 2.0
    }

    /// Bit 0 of a corner's index chooses its x, bit 1 its y and bit 2 its z.
    pub fn corners(self, pose: &DAffine3) -> [DVec3; 8] {
        let corner =
            |index: usize| Vec3::from_array([0, 1, 2].map(|axis| [self.min, self.max][index >> axis & 1][axis]));
        std::array::from_fn(|index| pose.transform_point3(corner(index).as_dvec3()))
    }
}

impl Geometry {
    pub fn corners(&self, triangle: [u32; 3]) -> [Vec3; 3] {
        triangle.map(|index| self.vertices[index as usize].position)
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::of(self.vertices.iter().map(|vertex| vertex.position))
    }

    /// Gives, for each vertex, the first one at the same position.
    fn welded(&self) -> Vec<u32> {
        let mut first = FxHashMap::default();
        first.reserve(self.vertices.len() / 2);
        let key = |vertex: &Vertex| (vertex.position + 0.0).to_array().map(f32::to_bits);
        self.vertices.iter().zip(0..).map(|(vertex, index)| *first.entry(key(vertex)).or_insert(index)).collect()
    }

    /// Whether every piece is closed and faces outwards, so that from outside no back face can be seen.
    fn is_closed(&self) -> bool {
        let welded = self.welded();
        let triangles = || self.triangles.iter().map(|triangle| triangle.map(|index| welded[index as usize]));
        // In a closed surface each edge is run once each way, so any sum over them cancels.
        let mark = |a: u32, b: u32| xxhash_rust::xxh3::xxh3_64(bytemuck::bytes_of(&[a, b]));
        let edges = triangles().flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]);
        if edges.fold(0u64, |sum, (a, b)| sum.wrapping_add(mark(a, b)).wrapping_sub(mark(b, a))) != 0 {
            return false;
        }
        let pieces = connected(welded.len(), triangles());
        let mut volumes = vec![0.0; welded.len()];
        for triangle in triangles() {
            let piece = pieces[triangle[0] as usize] as usize;
            let [a, b, c] = self.corners(triangle).map(|corner| (corner - self.vertices[piece].position).as_dvec3());
            volumes[piece] += a.dot(b.cross(c));
        }
        triangles().all(|[a, ..]| volumes[pieces[a as usize] as usize] > 0.0)
    }
}

/// Gives, for each of `count` vertices, one vertex that stands for all that triangles join it to.
fn connected(count: usize, triangles: impl Iterator<Item = [u32; 3]>) -> Vec<u32> {
    fn root(parents: &mut [u32], mut at: u32) -> u32 {
        while parents[at as usize] != at {
            parents[at as usize] = parents[parents[at as usize] as usize];
            at = parents[at as usize];
        }
        at
    }
    let mut parents: Vec<u32> = (0..count as u32).collect();
    for triangle in triangles {
        let roots = triangle.map(|corner| root(&mut parents, corner));
        roots.iter().for_each(|&each| parents[each as usize] = roots[0].min(roots[1]).min(roots[2]));
    }
    (0..count as u32).map(|index| root(&mut parents, index)).collect()
}

/// A geometry, with what drawing it needs.
pub struct Mesh {
    pub geometry: Geometry,
    pub bounds: Bounds,
    /// For each vertex, a number that it shares with all that it joins without a crease or a seam.
    pub surfaces: Arc<[u32]>,
    pub closed: bool,
    /// The mesh that this one was deformed from.
    rest: Option<Arc<Mesh>>,
    /// Meshes that differ only in colour share these two.
    tree: Arc<OnceLock<Bvh>>,
    adjacency: Arc<OnceLock<Vec<[u32; 3]>>>,
    edges: OnceLock<Vec<edges::Edge>>,
    is_convex: OnceLock<bool>,
    bends: OnceLock<Vec<Bend>>,
}

impl Mesh {
    pub fn new(geometry: Geometry) -> Self {
        let closed = geometry.is_closed();
        Self { closed, ..Self::open(geometry) }
    }

    /// One whose material says which faces can be seen, which saves finding out whether it is closed.
    pub fn open(geometry: Geometry) -> Self {
        Self {
            bounds: geometry.bounds(),
            surfaces: connected(geometry.vertices.len(), geometry.triangles.iter().copied()).into(),
            closed: false,
            geometry,
            rest: None,
            tree: Arc::default(),
            adjacency: Arc::default(),
            edges: OnceLock::new(),
            is_convex: OnceLock::new(),
            bends: OnceLock::new(),
        }
    }

    fn recolored(&self, colors: Vec<[f32; 4]>) -> Self {
        Self {
            geometry: Geometry { colors, ..self.geometry.clone() },
            surfaces: self.surfaces.clone(),
            rest: self.rest.clone(),
            tree: self.tree.clone(),
            adjacency: self.adjacency.clone(),
            edges: OnceLock::new(),
            is_convex: OnceLock::new(),
            bends: OnceLock::new(),
            ..*self
        }
    }

    /// Whether nothing of it lies in front of any of its faces. A large or a deformed mesh is not looked into.
    pub fn is_convex(&self) -> bool {
        const MOST_PAIRS: usize = 4 << 20;
        *self.is_convex.get_or_init(|| {
            let Geometry { vertices, triangles, .. } = &self.geometry;
            let slack = 1e-5 * self.bounds.size();
            let is_outermost = |&triangle: &[u32; 3]| {
                let [a, b, c] = self.geometry.corners(triangle);
                let normal = (b - a).cross(c - a);
                let most = normal.abs().dot(slack);
                vertices.iter().all(|vertex| normal.dot(vertex.position - a) <= most)
            };
            let is_small = vertices.len().saturating_mul(triangles.len()) <= MOST_PAIRS;
            self.rest.is_none() && is_small && triangles.iter().all(is_outermost)
        })
    }

    /// The triangles, sorted for rays to find.
    pub fn tree(&self) -> &Bvh {
        self.tree.get_or_init(|| {
            let bounds = self.geometry.triangles.iter().map(|&triangle| Bounds::of(self.geometry.corners(triangle)));
            let bounds: Vec<Bounds> = bounds.collect();
            self.rest.as_ref().map_or_else(|| Bvh::new(&bounds, 4), |rest| rest.tree().refitted(&bounds))
        })
    }
}

impl Cached for Mesh {
    /// With room for the tree, the adjacency, the bends and the edges, which are made when they are first needed.
    fn bytes(&self) -> usize {
        let Geometry { vertices, triangles, targets, .. } = &self.geometry;
        vertices.len() * (84 + 24 * targets.len()) + triangles.len() * 72 + size_of::<Self>()
    }
}
