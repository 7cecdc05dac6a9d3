//! How quickly a mesh's surface turns around each vertex.

use glam::Vec3A;

use crate::Mesh;

/// The triangles that meet at a vertex.
#[derive(Clone, Copy, Default)]
pub struct Bend {
    /// The largest angle between two of a triangle's normals, its true one among them, in radians if it is small.
    pub turn: f32,
    /// Their longest side.
    pub reach: f32,
}

impl Mesh {
    /// One for each vertex.
    pub fn bends(&self) -> &[Bend] {
        self.bends.get_or_init(|| {
            let vertices = &self.geometry.vertices;
            let normals: Vec<Vec3A> =
                vertices.iter().map(|vertex| Vec3A::from(vertex.normal).normalize_or_zero()).collect();
            let longest = |[a, b, c]: [Vec3A; 3]| {
                Vec3A::new(a.distance_squared(b), b.distance_squared(c), c.distance_squared(a)).max_element().sqrt()
            };
            let mut bends = vec![Bend::default(); vertices.len()];
            for &triangle in &self.geometry.triangles {
                let corners @ [a, b, c] = self.geometry.corners(triangle).map(Vec3A::from);
                let own = triangle.map(|index| normals[index as usize]);
                let lean = (b - a).cross(c - a).normalize_or_zero().cross(own[0]).length();
                let turn = longest(own).max(lean);
                let reach = longest(corners);
                for index in triangle {
                    let bend = &mut bends[index as usize];
                    *bend = Bend { turn: bend.turn.max(turn), reach: bend.reach.max(reach) };
                }
            }
            bends
        })
    }
}
