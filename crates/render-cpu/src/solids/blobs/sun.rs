//! A field's atoms in a grid across the rays of a sun.

use flyby_mesh::Bounds;
use flyby_passes::solids::TAIL;
use flyby_picture::lanes::{Lanes, Lanes3, ONE, ZERO, splat};
use glam::{DAffine3, Vec2, Vec3};

use super::Field;
use super::shadow::{CORE, ShadowGaussian, peaks};
use crate::solids::grid::{Grid, rising};

/// The rays through a cell with more atoms than this are traced.
const LONGEST_LIST: usize = 1000;

/// An atom in the sun's space.
#[derive(Clone, Copy)]
struct Atom {
    centre: Vec3,
    /// One over the radius squared.
    per_area: f32,
    /// How far it adds to a shadow.
    reach: f32,
}

pub(in crate::solids) struct BlobGrid {
    /// The highest comes first.
    atoms: Vec<Atom>,
    grid: Grid,
    sharpness: Option<f32>,
}

impl BlobGrid {
    pub fn new(field: &Field, to_sun: DAffine3) -> Self {
        let mut atoms = Vec::new();
        for copy in &field.copies {
            let pose = to_sun.as_affine3a() * copy.pose;
            let reach = field.shadow_reach(copy);
            atoms.extend(copy.cluster.atoms.iter().map(|atom| {
                let radius = atom.radius * copy.scale * field.style.size;
                Atom {
                    centre: pose.transform_point3(atom.centre),
                    per_area: 1.0 / (radius * radius),
                    reach: radius * reach,
                }
            }));
        }
        let atoms: Vec<Atom> =
            rising(atoms.iter().map(|atom| -atom.centre.z - atom.reach)).map(|at| atoms[at]).collect();
        let boxed = |atom: &Atom| Bounds { min: atom.centre - atom.reach, max: atom.centre + atom.reach };
        let grid =
            Grid::new(&atoms.iter().map(boxed).collect::<Vec<_>>(), 2.0, 4 * atoms.len(), |index, centre, half| {
                let Atom { centre: own, reach, .. } = atoms[index];
                ((own.truncate() - centre).abs() - half).max(Vec2::ZERO).length_squared() < reach * reach
            });
        Self { atoms, grid, sharpness: field.style.sharpness() }
    }

    /// Those of the `open` lanes whose rays it stops, and those that must be traced.
    #[inline(never)]
    pub fn stops(&self, point: Lanes3, open: Lanes, bumps: &mut Vec<ShadowGaussian>) -> [Lanes; 2] {
        let mut stopped = ZERO;
        let mut unknown = ZERO;
        let sharpness = self.sharpness.unwrap_or(1.0);
        self.grid.walk(point, open, |cell, lanes| {
            let list = self.grid.list(cell);
            if list.len() > LONGEST_LIST {
                unknown |= lanes;
                return ZERO;
            }
            // Every atom is written down, and kept only if it is near. A branch would be guessed wrong too often.
            if bumps.len() < list.len() {
                bumps.resize(list.len(), ShadowGaussian::default());
            }
            let mut count = 0;
            let mut going = lanes;
            for &index in list {
                let atom = &self.atoms[index as usize];
                let offset = Lanes3::from(atom.centre) - point;
                going &= (offset.z + atom.reach).simd_gt(ZERO);
                if !going.any() {
                    break;
                }
                let miss = offset.x * offset.x + offset.y * offset.y;
                let squared = miss * atom.per_area;
                stopped |= squared.simd_lt(splat(CORE)) & offset.z.simd_gt(ZERO);
                going &= !stopped;
                let is_near = going & miss.simd_lt(splat(atom.reach * atom.reach));
                let least = is_near.select((squared - 1.0) * sharpness, splat(TAIL.1));
                bumps[count] = ShadowGaussian { least, middle: offset.z, steepness: splat(sharpness * atom.per_area) };
                count += usize::from(is_near.any());
            }
            let left = lanes & !stopped;
            if self.sharpness.is_some() && count > 1 && left.any() {
                stopped |= peaks(&bumps[..count], left.select(splat(1e30), -ONE));
            }
            stopped
        });
        [stopped & open, unknown & !stopped]
    }
}
