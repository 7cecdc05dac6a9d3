//! The edges that a line drawing of a mesh shows.

use glam::{DVec4, Vec3};

use super::{Geometry, Mesh};

const NONE: u32 = u32::MAX;
/// The cosine of 15 degrees. Normals that differ by more make a crease.
const SMOOTH: f32 = 0.966;

/// An edge, and the triangles on its two sides. A rim or a crease counts as having only one.
pub(crate) struct Edge {
    ends: [u32; 2],
    sides: [u32; 2],
}

impl Mesh {
    fn edges(&self) -> &[Edge] {
        if let Some(rest) = &self.rest {
            return rest.edges();
        }
        self.edges.get_or_init(|| {
            let Geometry { vertices, triangles, .. } = &self.geometry;
            let welded = self.geometry.welded();
            // Each side of each triangle: the places of its ends, in order; the vertices there; and the triangle.
            let half = |ends: [u32; 2], face: u32| {
                let ends = if welded[ends[0] as usize] < welded[ends[1] as usize] { ends } else { [ends[1], ends[0]] };
                (ends.map(|end| welded[end as usize]), ends, face)
            };
            let sides =
                |(&[a, b, c], face): (&[u32; 3], u32)| [half([a, b], face), half([b, c], face), half([c, a], face)];
            let mut halves: Vec<_> = triangles.iter().zip(0..).flat_map(sides).collect();
            halves.sort_unstable();
            let normal = |vertex: u32| vertices[vertex as usize].normal.normalize_or_zero();
            let edge = |same: &[([u32; 2], [u32; 2], u32)]| match *same {
                [(_, ends, a), (_, others, b)]
                    if (0..2).any(|end| normal(ends[end]).dot(normal(others[end])) > SMOOTH) =>
                {
                    Edge { ends, sides: [a, b] }
                }
                _ => Edge { ends: same[0].1, sides: [same[0].2, NONE] },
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
