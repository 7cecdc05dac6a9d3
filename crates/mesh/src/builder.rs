//! Gathers faces into a geometry: triangulates them, joins equal corners, and finds the normals that they lack.

use bytemuck::{Pod, Zeroable};
use earcut::Earcut;
use glam::{DVec2, DVec3, Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::{Geometry, Vertex};

/// The cosine of 35 degrees. Faces that meet more sharply keep an edge between them.
pub const CREASE: f32 = 0.819;
/// A vertex of more faces than this is a cone's tip or a fan's middle, and each face keeps its own normal there.
const MOST_NEIGHBOURS: usize = 128;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Corner {
    /// Its normal is zero if it is to be found from the faces.
    pub vertex: Vertex,
    pub color: [f32; 4],
}

impl Corner {
    pub fn new(position: Vec3, normal: Vec3, uv: Vec2) -> Self {
        Self { vertex: Vertex { position, u: uv.x, normal, v: uv.y }, color: [1.0; 4] }
    }
}

#[derive(Default)]
pub struct Builder {
    geometry: Geometry,
    known: FxHashMap<[u32; 12], u32>,
    cutter: Earcut<f64>,
}

impl Builder {
    pub fn corner(&mut self, corner: Corner) -> u32 {
        *self.known.entry(bytemuck::cast(corner)).or_insert_with(|| {
            self.geometry.vertices.push(corner.vertex);
            self.geometry.colors.push(corner.color);
            self.geometry.vertices.len() as u32 - 1
        })
    }

    pub fn guide(&mut self, from: u32, to: u32) {
        self.geometry.guides.push([from, to]);
    }

    /// Leaves out a triangle with two corners at one place, as a grid has at a pole.
    pub fn quad(&mut self, [a, b, c, d]: [u32; 4]) {
        for triangle in [[a, b, c], [a, c, d]] {
            let [p, q, r] = self.geometry.corners(triangle);
            if p != q && q != r && r != p {
                self.geometry.triangles.push(triangle);
            }
        }
    }

    /// A face, which may be concave. Its corners from each of `holes` on go round a hole.
    pub fn face(&mut self, corners: &[u32], holes: &[u32]) {
        if let &[a, b, c] = corners {
            return self.geometry.triangles.push([a, b, c]);
        }
        let points: Vec<DVec3> =
            corners.iter().map(|&corner| self.geometry.vertices[corner as usize].position.as_dvec3()).collect();
        let outline = &points[..holes.first().map_or(points.len(), |&end| end as usize)];
        // Newell's normal, which is right for a concave outline too.
        let fan = outline.array_windows().map(|[a, b]| (a - points[0]).cross(b - points[0]));
        let normal: DVec3 = fan.sum();
        // Dropping an axis, unlike turning the face, keeps corners that lie on one line exactly on it.
        let axis = normal.abs().max_position();
        let flat: Vec<DVec2> =
            points.iter().map(|point| DVec2::new(point[(axis + 1) % 3], point[(axis + 2) % 3])).collect();
        let mut cut: Vec<u32> = Vec::new();
        self.cutter.earcut(flat.iter().map(DVec2::to_array), holes, &mut cut);

        let turn =
            |&[a, b, c]: &[u32; 3]| (flat[b as usize] - flat[a as usize]).perp_dot(flat[c as usize] - flat[a as usize]);
        let mut cut = cut.as_chunks().0.to_vec();
        if cut.iter().map(turn).sum::<f64>() * normal[axis] < 0.0 {
            cut.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        if holes.is_empty() {
            restore_corners(&mut cut, corners.len() as u32);
        }
        self.geometry.triangles.extend(cut.iter().map(|triangle| triangle.map(|index| corners[index as usize])));
    }

    pub fn triangles(&self) -> usize {
        self.geometry.triangles.len()
    }

    pub fn finish(mut self, crease: f32) -> Geometry {
        if self.geometry.colors.iter().all(|color| *color == [1.0; 4]) {
            self.geometry.colors = Vec::new();
        }
        self.geometry.with_normals(crease)
    }
}

/// The cutter passes over a corner on a straight edge. A neighbouring face may turn there, which would leave a crack.
fn restore_corners(triangles: &mut Vec<[u32; 3]>, count: u32) {
    let mut used = vec![false; count as usize];
    triangles.as_flattened().iter().for_each(|&corner| used[corner as usize] = true);
    let mut index = 0;
    while let Some(&[a, b, c]) = triangles.get(index) {
        let skips = |&[from, to, _]: &[u32; 3]| {
            let next = (1..count).map(|step| (from + step) % count).find(|&other| used[other as usize]);
            next == Some(to) && (from + 1) % count != to
        };
        match [[a, b, c], [b, c, a], [c, a, b]].into_iter().find(skips) {
            Some([from, to, apex]) => {
                let between = (from + 1) % count;
                used[between as usize] = true;
                triangles[index] = [from, between, apex];
                triangles.push([between, to, apex]);
            }
            None => index += 1,
        }
    }
}

impl Geometry {
    /// Each zero normal becomes the mean of the faces around it that meet at a cosine above `crease`.
    pub fn with_normals(mut self, crease: f32) -> Self {
        if self.vertices.iter().all(|vertex| vertex.normal != Vec3::ZERO) {
            return self;
        }
        let welded = self.welded();
        let area = |&triangle: &[u32; 3]| {
            let [a, b, c] = self.corners(triangle).map(Vec3::as_dvec3);
            (b - a).cross(c - a)
        };
        let areas: Vec<DVec3> = self.triangles.iter().map(area).collect();
        // Each triangle's corners, by place.
        let mut corners: Vec<(u32, u32)> =
            self.triangles.as_flattened().iter().map(|&corner| welded[corner as usize]).zip(0..).collect();
        corners.sort_unstable();

        let mut pulls = Vec::new();
        let mut made = Vec::new();
        for around in corners.chunk_by(|a, b| a.0 == b.0) {
            pulls.clear();
            pulls.extend(around.iter().map(|&(_, corner)| {
                let face = corner as usize / 3;
                let at = corner as usize % 3;
                let points = self.corners(self.triangles[face]).map(Vec3::as_dvec3);
                let [to, from] = [1, 2].map(|step| points[(at + step) % 3] - points[at]);
                // By area and angle, so that a large flat face stays flat beside a small bevel.
                (
                    areas[face].normalize_or_zero().as_vec3(),
                    areas[face] * libm::atan2(areas[face].length(), to.dot(from)),
                )
            }));
            made.clear();
            for (&(_, corner), &(own, _)) in around.iter().zip(&pulls) {
                let index = self.triangles.as_flattened()[corner as usize];
                let few = pulls.len() <= MOST_NEIGHBOURS;
                let near =
                    pulls.iter().take(if few { pulls.len() } else { 0 }).filter(|(other, _)| own.dot(*other) > crease);
                let normal = near
                    .map(|(_, pull)| *pull)
                    .sum::<DVec3>()
                    .normalize_or(own.as_dvec3())
                    .as_vec3()
                    .normalize_or(Vec3::Y);
                let earlier =
                    made.iter().rev().take(MOST_NEIGHBOURS).find(|&&(from, to, _)| (from, to) == (index, normal));
                self.triangles.as_flattened_mut()[corner as usize] = match earlier {
                    Some(&(.., vertex)) => vertex,
                    None if self.vertices[index as usize].normal != Vec3::ZERO => index,
                    None => {
                        made.push((index, normal, self.vertices.len() as u32));
                        self.copy_vertex(index as usize).normal = normal;
                        self.vertices.len() as u32 - 1
                    }
                };
            }
        }
        self.without_spare_vertices()
    }

    pub(crate) fn copy_vertex(&mut self, index: usize) -> &mut Vertex {
        self.colors.extend(self.colors.get(index).copied());
        self.second_uvs.extend(self.second_uvs.get(index).copied());
        self.bindings.extend(self.bindings.get(index).copied());
        self.targets.iter_mut().for_each(|target| target.push(target[index]));
        self.vertices.push_mut(self.vertices[index])
    }

    fn without_spare_vertices(mut self) -> Self {
        let mut places = vec![u32::MAX; self.vertices.len()];
        let mut kept = Vec::new();
        for index in self.triangles.as_flattened_mut().iter_mut().chain(self.guides.as_flattened_mut()) {
            if places[*index as usize] == u32::MAX {
                places[*index as usize] = kept.len() as u32;
                kept.push(*index as usize);
            }
            *index = places[*index as usize];
        }
        fn pick<T: Copy>(list: &[T], kept: &[usize]) -> Vec<T> {
            kept.iter().filter_map(|&index| list.get(index).copied()).collect()
        }
        Self {
            vertices: pick(&self.vertices, &kept),
            colors: pick(&self.colors, &kept),
            second_uvs: pick(&self.second_uvs, &kept),
            bindings: pick(&self.bindings, &kept),
            targets: self.targets.iter().map(|target| pick(target, &kept)).collect(),
            ..self
        }
    }
}

impl Geometry {
    /// If it has no places for a texture, lays one over it from the direction in which it is thinnest.
    pub fn with_flat_mapping(mut self) -> Self {
        if self.vertices.iter().all(|vertex| [vertex.u, vertex.v] == [0.0; 2]) {
            let bounds = self.bounds();
            let size = bounds.size().max(Vec3::splat(1e-30));
            for vertex in &mut self.vertices {
                let Vec3 { x, y, z } = (vertex.position - bounds.min) / size;
                (vertex.u, vertex.v) = match size {
                    _ if size.z <= size.x.min(size.y) => (x, 1.0 - y),
                    _ if size.y <= size.x => (x, z),
                    _ => (1.0 - z, 1.0 - y),
                };
            }
        }
        self
    }
}
