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
        let mut places: Vec<Vec3> = balls.iter().map(|it| Vec3::from_slice(it)).collect();
        let (mut guides, mut is_bonded) = (bonds.clone(), vec![false; balls.len()]);
        bonds.as_flattened().iter().for_each(|&it| is_bonded[it as usize] = true);
        for (ball, axis) in
            balls.iter().zip(is_bonded).filter(|it| !it.1).flat_map(|(ball, _)| Vec3::AXES.map(|axis| (ball, axis)))
        {
            let ((u, v), first) = (axis.any_orthonormal_pair(), places.len() as u32);
            let turns = (0..SIDES).map(|side| Vec2::from_angle(TAU * side as f32 / SIDES as f32) * ball[3] * size);
            places.extend(turns.map(|it| Vec3::from_slice(ball) + u * it.x + v * it.y));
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
        let (Balls { balls, bonds }, mut mesh) = (self, Geometry::default());
        let sides: u32 = if bonds.len() > 20_000 { 5 } else { 12 };
        for ends in bonds.iter().flat_map(|&[a, b]| [[a, b], [b, a]]) {
            let [own, other] = ends.map(|it| &balls[it as usize]);
            let (from, to, first) = (
                Vec3::from_slice(own),
                Vec3::from_slice(own).midpoint(Vec3::from_slice(other)),
                mesh.vertices.len() as u32,
            );
            let (u, v) = (to - from).normalize_or(Vec3::X).any_orthonormal_pair();
            for side in 0..sides {
                let (turn, [own_side, next]) = (
                    Vec2::from_angle(TAU * side as f32 / sides as f32),
                    [side, (side + 1) % sides].map(|it| first + 2 * it),
                );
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
