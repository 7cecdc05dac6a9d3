//! Which triangles share an edge.

use std::array;

use super::{Geometry, Mesh};

impl Geometry {
    /// Gives the triangles at each vertex, as one list and the place in it where each vertex's start.
    fn fans(&self) -> (Vec<u32>, Vec<u32>) {
        let mut starts = vec![0; self.vertices.len() + 1];
        for &corner in self.triangles.as_flattened() {
            starts[corner as usize] += 1;
        }
        for vertex in 1..starts.len() {
            starts[vertex] += starts[vertex - 1];
        }
        let mut faces = vec![0; 3 * self.triangles.len()];
        for (triangle, face) in self.triangles.iter().zip(0..) {
            for &corner in triangle {
                starts[corner as usize] -= 1;
                faces[starts[corner as usize] as usize] = face;
            }
        }
        (faces, starts)
    }

    fn adjacency(&self) -> Vec<[u32; 3]> {
        // An edge between two hubs is taken for a rim, so that no mesh takes quadratic time.
        const MOST_SEARCHED: usize = 32;
        let (faces, starts) = self.fans();
        let fan = |vertex: u32| &faces[starts[vertex as usize] as usize..starts[vertex as usize + 1] as usize];
        let beyond = |from: u32, to: u32| {
            let runs_back = |face: &&u32| {
                let [a, b, c] = self.triangles[**face as usize];
                [[a, b], [b, c], [c, a]].contains(&[to, from])
            };
            let smaller = if fan(from).len() < fan(to).len() { fan(from) } else { fan(to) };
            smaller.iter().take(MOST_SEARCHED).find(runs_back).map_or(Mesh::RIM, |face| *face)
        };
        self.triangles.iter().map(|corners| array::from_fn(|at| beyond(corners[at], corners[(at + 1) % 3]))).collect()
    }
}

impl Mesh {
    /// Stands for the triangle beyond a rim, a crease or a seam.
    pub const RIM: u32 = u32::MAX;

    /// For each triangle, those beyond its three edges. Edge N runs from corner N to the next.
    pub fn adjacency(&self) -> &[[u32; 3]] {
        match &self.rest {
            Some(rest) => rest.adjacency(),
            None => self.adjacency.get_or_init(|| self.geometry.adjacency()),
        }
    }
}
