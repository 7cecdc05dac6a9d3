//! Moves a mesh's vertices: morph targets first, then its skin, then bends and twists.

use std::sync::{Arc, OnceLock};

use glam::{Affine3A, DAffine3, Mat3A, Vec3, Vec3A};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Geometry, Mesh};

/// Before a mesh is bent, no edge is left longer than this share of its diagonal.
const LONGEST_EDGE: f32 = 1.0 / 40.0;
/// How many triangles that may add.
const MOST_ADDED: usize = 400_000;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum WarpKind {
    /// Curls the y axis towards +x.
    Bend,
    /// Turns about the y axis.
    Twist,
}

/// Leaves what is below `from` alone, and carries what is above `to` along.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Warp {
    pub kind: WarpKind,
    pub degrees: f32,
    pub from: f32,
    pub to: f32,
    /// The transform from the mesh's space to the warp's own.
    pub space: DAffine3,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Deformation {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub morphs: Vec<f32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub joints: Vec<Affine3A>,
    /// The warps are in the order in which they act.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warps: Vec<Warp>,
}

impl Deformation {
    pub fn is_none(&self) -> bool {
        self.morphs.is_empty() && self.joints.is_empty() && self.warps.is_empty()
    }
}

impl Warp {
    /// A point and its normal, in the warp's space.
    fn apply(&self, point: Vec3A, normal: Vec3A) -> (Vec3A, Vec3A) {
        let rate = self.degrees.to_radians() / (self.to - self.from);
        let along = point.y.max(self.from).min(self.to) - self.from;
        let within = if point.y > self.from && point.y < self.to { rate } else { 0.0 };
        match self.kind {
            WarpKind::Twist => {
                let turn = Mat3A::from_rotation_y(rate * along);
                let shear = within * (point.x * normal.z - point.z * normal.x);
                (turn * point, turn * (normal + Vec3A::Y * shear))
            }
            WarpKind::Bend => {
                // The chord of the arc, in a form that holds as the angle goes to nothing.
                let half = rate * along / 2.0;
                let (sin, cos) = libm::sincosf(half);
                let chord = Vec3A::new(sin, cos, 0.0) * along * if half.abs() < 1e-6 { 1.0 } else { sin / half };
                let turn = Mat3A::from_rotation_z(-2.0 * half);
                let stretch = 1.0 - within * point.x;
                let beyond = point - Vec3A::Y * (self.from + along);
                (Vec3A::Y * self.from + chord + turn * beyond, turn * (normal * Vec3A::new(stretch, 1.0, stretch)))
            }
        }
    }
}

/// Takes normals where `matrix` takes their surface, even if it flattens it.
fn cofactors(matrix: Mat3A) -> Mat3A {
    let Mat3A { x_axis: x, y_axis: y, z_axis: z } = matrix;
    Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y))
}

impl Mesh {
    pub fn deformed(self: &Arc<Self>, by: &Deformation) -> Self {
        let rest = &self.geometry;
        let warps = by.warps.iter().filter(|warp| warp.to > warp.from);
        let warps: Vec<_> =
            warps.map(|warp| (warp, warp.space.as_affine3a(), warp.space.inverse().as_affine3a())).collect();
        let mut vertices = rest.vertices.clone();
        for (index, vertex) in vertices.iter_mut().enumerate() {
            let mut point = Vec3A::from(vertex.position);
            let mut normal = Vec3A::from(vertex.normal);
            for (target, &weight) in rest.targets.iter().zip(&by.morphs) {
                let [shift, tilt] = target[index].map(Vec3A::from);
                point += shift * weight;
                normal += tilt * weight;
            }
            if let Some(binding) = rest.bindings.get(index).filter(|_| !by.joints.is_empty()) {
                let mut moved = Vec3A::ZERO;
                let mut turn = Mat3A::ZERO;
                for (joint, weight) in binding.joints.into_iter().zip(binding.weights) {
                    let joint = by.joints.get(usize::from(joint)).unwrap_or(&Affine3A::IDENTITY);
                    moved += joint.transform_point3a(point) * weight;
                    turn += joint.matrix3 * weight;
                }
                point = moved;
                normal = cofactors(turn) * normal;
            }
            for (warp, into, back) in &warps {
                (point, normal) = warp.apply(into.transform_point3a(point), back.matrix3.transpose() * normal);
                point = back.transform_point3a(point);
                normal = into.matrix3.transpose() * normal;
            }
            if point.is_finite() {
                vertex.position = point.into();
                vertex.normal = normal.normalize_or_zero().into();
            }
        }
        let triangles = rest.triangles.clone();
        let colors = rest.colors.clone();
        let guides = rest.guides.clone();
        let second_uvs = rest.second_uvs.clone();
        let geometry = Geometry { vertices, triangles, colors, second_uvs, guides, ..Geometry::default() };
        // A deformation may turn part of a surface inside out.
        let bounds = geometry.bounds();
        let surfaces = self.surfaces.clone();
        let closed = false;
        Self {
            geometry,
            bounds,
            surfaces,
            closed,
            rest: Some(self.clone()),
            tree: Arc::default(),
            adjacency: Arc::default(),
            is_convex: OnceLock::new(),
            bends: OnceLock::new(),
            edges: OnceLock::new(),
        }
    }

    /// Gives the same surface with short edges. An edge is halved by its length alone, so its two sides agree.
    pub fn refined(&self) -> Self {
        let mut longest = self.bounds.size().length() * LONGEST_EDGE;
        loop {
            match halve_edges(self.geometry.clone(), longest) {
                Some(geometry) => return Self::new(geometry),
                None => longest *= 2.0,
            }
        }
    }
}

/// `None` if that takes too many triangles.
fn halve_edges(mut geometry: Geometry, longest: f32) -> Option<Geometry> {
    let mut middles = FxHashMap::default();
    let most = geometry.triangles.len() + MOST_ADDED;
    let length = |geometry: &Geometry, a: u32, b: u32| {
        geometry.vertices[a as usize].position.distance(geometry.vertices[b as usize].position)
    };
    let mut middle = |geometry: &mut Geometry, a: u32, b: u32| {
        *middles.entry([a.min(b), a.max(b)]).or_insert_with(|| geometry.add_middle(a as usize, b as usize))
    };
    let mut waiting = std::mem::take(&mut geometry.triangles);
    while let Some([a, b, c]) = waiting.pop() {
        let turns =
            [[a, b, c], [b, c, a], [c, a, b]].map(|corners| (length(&geometry, corners[0], corners[1]), corners));
        let (length, [a, b, c]) =
            turns.into_iter().fold(turns[0], |best, turn| if turn.0 > best.0 { turn } else { best });
        if length > longest {
            let middle = middle(&mut geometry, a, b);
            waiting.extend([[a, middle, c], [middle, b, c]]);
        } else {
            geometry.triangles.push([a, b, c]);
        }
        if geometry.triangles.len() + waiting.len() > most {
            return None;
        }
    }
    let mut waiting = std::mem::take(&mut geometry.guides);
    while let Some([a, b]) = waiting.pop() {
        if length(&geometry, a, b) > longest && geometry.guides.len() + waiting.len() < most {
            let middle = middle(&mut geometry, a, b);
            waiting.extend([[a, middle], [middle, b]]);
        } else {
            geometry.guides.push([a, b]);
        }
    }
    Some(geometry)
}

impl Geometry {
    fn add_middle(&mut self, a: usize, b: usize) -> u32 {
        let index = self.vertices.len();
        let other = self.vertices[b];
        let vertex = self.copy_vertex(a);
        vertex.position = vertex.position.midpoint(other.position);
        vertex.normal = (vertex.normal + other.normal).normalize_or(other.normal);
        vertex.u = vertex.u.midpoint(other.u);
        vertex.v = vertex.v.midpoint(other.v);
        if !self.colors.is_empty() {
            self.colors[index] = std::array::from_fn(|part| self.colors[a][part].midpoint(self.colors[b][part]));
        }
        if !self.second_uvs.is_empty() {
            self.second_uvs[index] = [0, 1].map(|axis| self.second_uvs[a][axis].midpoint(self.second_uvs[b][axis]));
        }
        for target in &mut self.targets {
            target[index] = [0, 1].map(|part| Vec3::midpoint(target[a][part], target[b][part]));
        }
        index as u32
    }
}
