//! The edges that a line drawing of a mesh shows.

use glam::{DVec4, Vec3};

use super::Mesh;

const NONE: u32 = u32::MAX;

/// An edge, and the triangles on its two sides. A rim, a crease or a seam has only one.
pub(super) struct Edge {
    ends: [u32; 2],
    sides: [u32; 2],
}

impl Mesh {
    fn edges(&self) -> &[Edge] {
        if let Some(rest) = &self.rest {
            return rest.edges();
        }
        self.edges.get_or_init(|| {
            let sides = |(&[a, b, c], face): (&[u32; 3], u32)| {
                [(a, b), (b, c), (c, a)].map(|(p, q)| ([p.min(q), p.max(q)], face))
            };
            let mut halves: Vec<([u32; 2], u32)> = self.geometry.triangles.iter().zip(0..).flat_map(sides).collect();
            halves.sort_unstable();
            let edge = |same: &[([u32; 2], u32)]| Edge {
                ends: same[0].0,
                sides: [same[0].1, same.get(1).map_or(NONE, |it| it.1)],
            };
            halves.chunk_by(|a, b| a.0 == b.0).map(edge).collect()
        })
    }

    /// Rims, creases and silhouettes, as seen from `eye`: a point, or with w = 0 a direction.
    pub fn outline(&self, eye: DVec4) -> impl Iterator<Item = [u32; 2]> {
        let faces_eye = |&triangle: &[u32; 3]| {
            let [a, b, c] = self.geometry.corners(triangle).map(Vec3::as_dvec3);
            (b - a).cross(c - a).dot(eye.truncate() - a * eye.w) > 0.0
        };
        let facing: Vec<bool> = self.geometry.triangles.iter().map(faces_eye).collect();
        let shows = move |Edge { sides: [a, b], .. }: &&Edge| *b == NONE || facing[*a as usize] != facing[*b as usize];
        self.edges().iter().filter(shows).map(|edge| edge.ends)
    }
}
