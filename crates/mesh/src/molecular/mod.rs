//! Meshes for molecules: sticks, ribbons and surfaces. Lengths are in ångströms.
//!
//! A mesh is built without colours, and remembers which atoms own each vertex, so that a colour can change at every frame
//! without its being built again.

mod balls;
mod ribbons;
mod skin;
mod sticks;

use std::sync::Arc;

pub use balls::{Balls, BondOrder, Guide, MultipleBond, RibbonForm};
use flyby_base::Cached;
use glam::Vec3;
pub use ribbons::ribbons;
pub use skin::{blob_skin, solvent_excluded};
pub use sticks::sticks;

use crate::{Geometry, Mesh, Vertex};

/// The atoms whose colours a vertex mixes, each with its share.
type Owners = [(u32, f32); 3];

pub struct AtomMesh {
    mesh: Arc<Mesh>,
    owners: Vec<Owners>,
    /// Its pieces are only a few pixels across, so all of one colour can be shaded as one surface.
    is_distant: bool,
}

#[derive(Default)]
struct Builder {
    geometry: Geometry,
    owners: Vec<Owners>,
}

impl Builder {
    fn count(&self) -> u32 {
        self.owners.len() as u32
    }

    fn vertex(&mut self, position: Vec3, normal: Vec3, atom: u32) {
        self.geometry.vertices.push(Vertex { position, normal, ..Vertex::default() });
        self.owners.push([(atom, 1.0), (atom, 0.0), (atom, 0.0)]);
    }

    /// Joins the last two rings of so many vertices. They run anticlockwise, seen from beyond the last.
    fn join_rings(&mut self, sides: u32) {
        let first = self.count() - 2 * sides;
        for side in 0..sides {
            let own = first + side;
            let next = first + (side + 1) % sides;
            self.geometry.triangles.extend([[own, next, next + sides], [own, next + sides, own + sides]]);
        }
    }

    fn finish(self) -> AtomMesh {
        AtomMesh { mesh: Arc::new(Mesh::open(self.geometry)), owners: self.owners, is_distant: false }
    }

    /// The same for a mesh of many pieces, each of one colour.
    fn finish_pieces(self, tolerance: f32) -> AtomMesh {
        AtomMesh { is_distant: tolerance > 0.04, ..self.finish() }
    }
}

impl AtomMesh {
    /// The mesh in the colours of some balls, which lie as those do that it was built from.
    pub fn colored(&self, balls: &Balls) -> Mesh {
        let mixed = |owners: &Owners| {
            let color: Vec3 = owners.iter().map(|&(atom, share)| balls.color(atom as usize) * share).sum();
            color.extend(1.0).to_array()
        };
        let mut mesh = self.mesh.recolored(self.owners.iter().map(mixed).collect());
        if self.is_distant {
            let number = |color: &[f32; 4]| xxhash_rust::xxh3::xxh3_64(bytemuck::bytes_of(color)) as u32;
            mesh.surfaces = mesh.geometry.colors.iter().map(number).collect();
        }
        mesh
    }
}

impl Cached for AtomMesh {
    fn bytes(&self) -> usize {
        self.mesh.bytes() + size_of_val(&self.owners[..])
    }
}

/// The sides that a circle needs to stay within a tolerance of its radius.
fn sides_of(radius: f32, tolerance: f32) -> u32 {
    (std::f32::consts::PI * (radius / (2.0 * tolerance)).sqrt()).ceil().clamp(3.0, 64.0) as u32
}

/// A tolerance at which a large molecule still has a bearable mesh. `triangles` gives its size at any tolerance.
fn afforded(mut tolerance: f32, triangles: impl Fn(f32) -> usize) -> f32 {
    const MOST: usize = 1_500_000;
    while triangles(tolerance) > MOST && tolerance < 4.0 {
        tolerance *= 2.0;
    }
    tolerance
}
