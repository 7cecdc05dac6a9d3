//! Meshes for the bonds between atoms.

use std::f32::consts::TAU;

use flyby_mesh::{Geometry, Vertex};
use glam::{Vec2, Vec3};

use crate::solids::Balls;

impl Balls {
    /// Its bonds as lines, and three circles for each atom that has none.
    pub fn sketch(&self, size: f32) -> Geometry {
        const SIDES: u32 = 14;
        let Balls { balls, bonds } = self;
        let mut places: Vec<Vec3> = balls.iter().map(|ball| Vec3::from_slice(ball)).collect();
        let mut guides = bonds.clone();
        let mut is_bonded = vec![false; balls.len()];
        bonds.as_flattened().iter().for_each(|&atom| is_bonded[atom as usize] = true);
        for (ball, axis) in balls
            .iter()
            .zip(is_bonded)
            .filter(|entry| !entry.1)
            .flat_map(|(ball, _)| Vec3::AXES.map(|axis| (ball, axis)))
        {
            let (u, v) = axis.any_orthonormal_pair();
            let first = places.len() as u32;
            let turns = (0..SIDES).map(|side| Vec2::from_angle(TAU * side as f32 / SIDES as f32) * ball[3] * size);
            places.extend(turns.map(|turn| Vec3::from_slice(ball) + u * turn.x + v * turn.y));
            guides.extend((0..SIDES).map(|side| [first + side, first + (side + 1) % SIDES]));
        }
        Geometry {
            vertices: places.into_iter().map(|position| Vertex { position, ..Vertex::default() }).collect(),
            guides,
            ..Geometry::default()
        }
    }

    /// A tube for each bond, each half in its atom's colour.
    pub fn sticks(&self, radius: f32) -> Geometry {
        let Balls { balls, bonds } = self;
        let mut mesh = Geometry::default();
        let sides: u32 = if bonds.len() > 20_000 { 5 } else { 12 };
        for ends in bonds.iter().flat_map(|&[a, b]| [[a, b], [b, a]]) {
            let [own, other] = ends.map(|end| &balls[end as usize]);
            let from = Vec3::from_slice(own);
            let to = Vec3::from_slice(own).midpoint(Vec3::from_slice(other));
            let first = mesh.vertices.len() as u32;
            let (u, v) = (to - from).normalize_or(Vec3::X).any_orthonormal_pair();
            for side in 0..sides {
                let turn = Vec2::from_angle(TAU * side as f32 / sides as f32);
                let [own_side, next] = [side, (side + 1) % sides].map(|corner| first + 2 * corner);
                let normal = u * turn.x + v * turn.y;
                // A little past the middle, so that no gap shows between the halves.
                mesh.vertices.extend([from, from.lerp(to, 1.01)].map(|end| Vertex {
                    position: end + normal * radius,
                    normal,
                    ..Vertex::default()
                }));
                mesh.colors.extend([[own[4], own[5], own[6], 1.0]; 2]);
                mesh.triangles.extend([[own_side, next, next + 1], [own_side, next + 1, own_side + 1]]);
            }
        }
        mesh
    }
}
