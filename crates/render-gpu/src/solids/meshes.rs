//! Puts meshes in the heap, each with its tree of boxes.

use std::sync::Arc;

use flyby_mesh::{Bounds, Bvh, BvhNode, Geometry, Mesh};
use glam::Vec3;

use crate::heap::Source;
use crate::plan::{Planned, Planner};
use crate::record::{Declarations, ROW};

/// The kinds of body.
pub const SPHERE: u32 = 0;
pub const CONE: u32 = 1;
pub const MESH: u32 = 2;
pub const LINES: u32 = 3;
pub const FIELD: u32 = 4;

const RIM: u32 = Mesh::RIM;
/// A mesh's place on the screen is judged from up to this many boxes.
const MOST_BOXES: usize = 128;

records! {
    /// The shape of an item. Its lists are addresses, or 0 for those that it lacks.
    pub struct Body {
        kind: u32,
        tree: u32,
        /// Its triangles, lines or copies of clusters, in the order of the tree's leaves.
        entries: u32,
        /// Its vertices, or the record of its field.
        vertices: u32,
        /// For each triangle, the far corners of the three beyond its edges.
        opposites: u32,
        colors: u32,
        second_uvs: u32,
        /// In pixels.
        line_width: f32,
        /// A cone's radius is `middle + slope * y`.
        middle: f32,
        slope: f32,
        /// The three vertices of each triangle, if it is one surface whose normals alone can shade it.
        numbers: u32,
    }
}

pub fn declare(all: &mut Declarations) {
    all.stored::<Body>();
    constants!(all; SPHERE, CONE, MESH, LINES, FIELD, RIM);
}

/// What the host knows of a mesh that is on the card.
#[derive(Clone)]
pub struct Resident {
    pub body: Body,
    /// Together they hold it more closely than its own box does.
    pub boxes: Arc<[Bounds]>,
    /// It has several surfaces, which may cross.
    pub has_pieces: bool,
}

/// The rows of a tree's nodes. `first` gives what a leaf holds in place of the start of its entries.
pub fn tree_words(tree: &Bvh, first: impl Fn(u32) -> u32) -> impl Iterator<Item = u32> {
    tree.nodes.iter().flat_map(move |node| {
        let [least, most] = [node.bounds.min, node.bounds.max].map(|corner| corner.to_array().map(f32::to_bits));
        let start = if node.count == 0 { node.first } else { first(node.first) };
        [
            least[0],
            least[1],
            least[2],
            start,
            most[0],
            most[1],
            most[2],
            u32::from(node.count) | u32::from(node.axis) << 16,
        ]
    })
}

fn top_boxes(tree: &Bvh) -> Arc<[Bounds]> {
    let mut level: Vec<&BvhNode> = tree.nodes.iter().take(1).collect();
    for _ in 0..MOST_BOXES.ilog2() {
        let below = |node| match node {
            &BvhNode { count: 0, first, .. } => &tree.nodes[first as usize..][..2],
            leaf => std::slice::from_ref(leaf),
        };
        level = level.into_iter().flat_map(below).collect();
    }
    level.iter().map(|node| node.bounds).collect()
}

fn opposites(mesh: &Mesh, face: usize) -> [u32; ROW] {
    let Geometry { triangles, vertices, .. } = &mesh.geometry;
    let corners = mesh.geometry.corners(triangles[face]);
    let far_corner = |edge: usize| {
        let beyond = triangles.get(*mesh.adjacency()[face].get(edge)? as usize)?;
        let ends = [corners[edge], corners[(edge + 1) % 3]];
        beyond.iter().copied().find(|corner| !ends.contains(&vertices[*corner as usize].position))
    };
    std::array::from_fn(|edge| far_corner(edge).unwrap_or(RIM))
}

/// Lists that lie one after the other in an entry of the heap.
#[derive(Default)]
struct Lists(Vec<u32>);

impl Lists {
    /// Gives one more than the list's first row, or 0 if it is empty.
    fn add(&mut self, words: impl IntoIterator<Item = u32>) -> u32 {
        let start = self.0.len();
        self.0.extend(words);
        self.0.resize(self.0.len().next_multiple_of(ROW), 0);
        if self.0.len() == start { 0 } else { (start / ROW) as u32 + 1 }
    }

    fn with_vertices(geometry: &Geometry, kind: u32, tree: &Bvh) -> (Self, Body) {
        let mut lists = Self::default();
        let body = Body {
            kind,
            tree: lists.add(tree_words(tree, |first| first)),
            vertices: lists.add(bytemuck::cast_slice(&geometry.vertices).iter().copied()),
            colors: lists.add(geometry.colors.as_flattened().iter().map(|part| part.to_bits())),
            second_uvs: lists.add(geometry.second_uvs.iter().flat_map(|[u, v]| [u.to_bits(), v.to_bits(), 0, 0])),
            ..Body::default()
        };
        (lists, body)
    }
}

fn faces(mesh: &Mesh) -> (Vec<u32>, Resident) {
    let tree = mesh.tree();
    let (mut lists, mut body) = Lists::with_vertices(&mesh.geometry, MESH, tree);
    let triangle = |face: &u32| {
        let [a, b, c] = mesh.geometry.triangles[*face as usize];
        // A tag has room for only a part of a surface's number, so its bits are first mixed.
        [a, b, c, mesh.surfaces[a as usize].wrapping_mul(0x9e37_79b1) >> 19]
    };
    body.entries = lists.add(tree.items.iter().flat_map(triangle));
    body.opposites = lists.add(tree.items.iter().flat_map(|face| opposites(mesh, *face as usize)));
    let has_pieces = mesh.surfaces.iter().any(|surface| *surface != mesh.surfaces[0]);
    let Geometry { triangles, vertices, .. } = &mesh.geometry;
    let leans_out = |triangle: &[u32; 3]| {
        let [a, b, c] = mesh.geometry.corners(*triangle);
        let face = (b - a).cross(c - a);
        let normals = triangle.map(|corner| vertices[corner as usize].normal);
        normals.iter().all(|normal| *normal != Vec3::ZERO && normal.dot(face) >= 0.0)
    };
    if !has_pieces && triangles.iter().all(leans_out) {
        body.numbers = lists.add(tree.items.iter().flat_map(|face| triangles[*face as usize]));
    }
    (lists.0, Resident { body, boxes: top_boxes(tree), has_pieces })
}

fn lines(mesh: &Mesh) -> (Vec<u32>, Resident) {
    let Geometry { guides, vertices, .. } = &mesh.geometry;
    let boxes: Vec<Bounds> =
        guides.iter().map(|guide| Bounds::of(guide.map(|end| vertices[end as usize].position))).collect();
    let tree = Bvh::new(&boxes, 2);
    let (mut lists, mut body) = Lists::with_vertices(&mesh.geometry, LINES, &tree);
    body.entries = lists.add(tree.items.iter().flat_map(|guide| guides[*guide as usize].into_iter().chain([0, 0])));
    (lists.0, Resident { body, boxes: top_boxes(&tree), has_pieces: false })
}

impl Planner<'_> {
    /// A mesh's triangles, or with a width, its lines.
    pub(super) fn mesh(&mut self, mesh: &Arc<Mesh>, line_width: Option<f64>) -> Planned<Resident> {
        let (at, mut resident) =
            self.store.shapes.keep_with(Source::shared(mesh, line_width.is_some().into()), |heap| {
                let Geometry { vertices, triangles, .. } = &mesh.geometry;
                heap.check_room(8 * vertices.len() + 15 * triangles.len())?;
                Ok(if line_width.is_some() { lines(mesh) } else { faces(mesh) })
            })?;
        let Body { tree, entries, vertices, opposites, colors, second_uvs, numbers, .. } = &mut resident.body;
        for list in
            [tree, entries, vertices, opposites, colors, second_uvs, numbers].into_iter().filter(|list| **list != 0)
        {
            *list += at - 1;
        }
        resident.body.line_width = line_width.unwrap_or(0.0) as f32;
        Ok(resident)
    }
}
