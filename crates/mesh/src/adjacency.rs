//! Which triangles share an edge.

use std::array;

use rustc_hash::FxHashMap;

use super::Mesh;

/// An edge between two hubs of more triangles than this may be taken for a rim, so that no mesh takes quadratic time.
const MOST_SEARCHED: usize = 32;

/// Gives the triangles at each vertex, as one list and the place in it where those of each vertex start.
fn fans(triangles: &[[u32; 3]], vertices: usize) -> (Vec<u32>, Vec<u32>) {
    let mut starts = vec![0; vertices + 1];
    for &corner in triangles.as_flattened() {
        starts[corner as usize] += 1;
    }
    for vertex in 1..starts.len() {
        starts[vertex] += starts[vertex - 1];
    }
    let mut faces = vec![0; 3 * triangles.len()];
    for (triangle, face) in triangles.iter().zip(0..) {
        for &corner in triangle {
            starts[corner as usize] -= 1;
            faces[starts[corner as usize] as usize] = face;
        }
    }
    (faces, starts)
}

fn adjacency(triangles: &[[u32; 3]], vertices: usize) -> Vec<[u32; 3]> {
    let (faces, starts) = fans(triangles, vertices);
    let fan = |vertex: u32| &faces[starts[vertex as usize] as usize..starts[vertex as usize + 1] as usize];
    let beyond = |from: u32, to: u32| {
        let runs_back = |face: &&u32| {
            let [a, b, c] = triangles[**face as usize];
            [[a, b], [b, c], [c, a]].contains(&[to, from])
        };
        let smaller = if fan(from).len() < fan(to).len() { fan(from) } else { fan(to) };
        smaller.iter().take(MOST_SEARCHED).find(runs_back).map_or(Mesh::RIM, |face| *face)
    };
    triangles.iter().map(|corners| array::from_fn(|at| beyond(corners[at], corners[(at + 1) % 3]))).collect()
}

impl Mesh {
    /// Stands for the triangle beyond a rim or a crease.
    pub const RIM: u32 = u32::MAX;

    /// For each triangle, those beyond its three edges. Edge N runs from corner N to the next.
    pub fn adjacency(&self) -> &[[u32; 3]] {
        match &self.rest {
            Some(rest) => rest.adjacency(),
            None => self.adjacency.get_or_init(|| adjacency(&self.smoothly_welded(), self.surfaces.len())),
        }
    }

    /// The triangles, with one vertex for all those of a surface that have one position and one normal.
    fn smoothly_welded(&self) -> Vec<[u32; 3]> {
        let mut first = FxHashMap::default();
        let vertices = self.geometry.vertices.iter().zip(self.surfaces.iter()).zip(0..);
        let welded: Vec<u32> = vertices
            .map(|((vertex, surface), index)| {
                let bits = [vertex.position, vertex.normal].map(|own| (own + 0.0).to_array().map(f32::to_bits));
                *first.entry((bits, surface)).or_insert(index)
            })
            .collect();
        self.geometry.triangles.iter().map(|triangle| triangle.map(|index| welded[index as usize])).collect()
    }
}
