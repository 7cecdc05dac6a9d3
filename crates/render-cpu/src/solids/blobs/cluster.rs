//! A list of atoms, made ready to be drawn any number of times.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use flyby_base::{Cache, Cached, Ordered, Result};
use flyby_mesh::{Bounds, Bvh};
use flyby_passes::Asset;
use flyby_passes::solids::{Atoms, Balls, DRAWN_ATOM_BYTES};
use glam::{IVec3, Vec3, Vec4};
use rustc_hash::FxHashMap;

const CHUNK: usize = 32;
/// Atoms shade those within this many mean radii.
const SHADE_REACH: f32 = 5.0;
/// Of a crowded cell's atoms, this many stand for all.
const MOST_SHADING: usize = 24;

#[derive(Clone, Copy)]
pub struct ClusterAtom {
    pub centre: Vec3,
    pub radius: f32,
    pub color: Vec3,
    /// Its neighbours hide the share w + xyz · n of the sky from a normal n.
    pub shade: Vec4,
}

/// Atoms that lie together, within `radius` of `centre`.
pub struct Chunk {
    pub atoms: Range<usize>,
    pub centre: Vec3,
    pub radius: f32,
    pub largest: f32,
}

pub struct Cluster {
    pub atoms: Vec<ClusterAtom>,
    pub(super) chunks: Vec<Chunk>,
    pub whole: Chunk,
    /// The tree that was last asked for, with its size.
    tree: Mutex<Option<(f32, Arc<Bvh>)>>,
}

impl Chunk {
    fn of(atoms: &[ClusterAtom], first: usize) -> Self {
        let centre = atoms.iter().map(|atom| atom.centre).sum::<Vec3>() / atoms.len().max(1) as f32;
        let most = |size: &dyn Fn(&ClusterAtom) -> f32| atoms.iter().map(size).fold(0.0, f32::max);
        Self {
            atoms: first..first + atoms.len(),
            centre,
            radius: most(&|atom| atom.centre.distance(centre)),
            largest: most(&|atom| atom.radius),
        }
    }
}

/// Halves atoms along their longest side until each part is a chunk.
fn split(atoms: &mut [ClusterAtom], first: usize, chunks: &mut Vec<Chunk>) {
    if atoms.len() <= CHUNK {
        return chunks.push(Chunk::of(atoms, first));
    }
    let axis = Bounds::of(atoms.iter().map(|atom| atom.centre)).size().max_position();
    let half = atoms.len() / 2;
    atoms.order_by(|a, b| a.centre[axis].total_cmp(&b.centre[axis]));
    let (low, high) = atoms.split_at_mut(half);
    split(low, first, chunks);
    split(high, first + half, chunks);
}

/// What a sphere adds to an atom's shade. It fades to nothing at `reach`.
fn shade_from(offset: Vec3, radius: f32, reach: f32) -> Vec4 {
    let squared = offset.length_squared().max(radius * radius);
    let hidden = radius * radius / squared * (1.0 - squared / (reach * reach)).max(0.0);
    (offset * (0.5 / squared.sqrt())).extend(0.25) * hidden
}

fn add_shade(atoms: &mut [ClusterAtom]) {
    let reach = SHADE_REACH * atoms.iter().map(|atom| atom.radius).sum::<f32>() / atoms.len() as f32;
    let cell = |atom: &ClusterAtom| (atom.centre / reach).floor().clamp(Vec3::splat(-1e9), Vec3::splat(1e9)).as_ivec3();
    let mut cells: FxHashMap<IVec3, Vec<Vec4>> = FxHashMap::default();
    atoms.iter().for_each(|atom| cells.entry(cell(atom)).or_default().push(atom.centre.extend(atom.radius)));
    for atom in atoms.iter_mut() {
        let own = cell(atom);
        for near in
            (0..27).filter_map(|offset| cells.get(&(own + IVec3::new(offset % 3, offset / 3 % 3, offset / 9) - 1)))
        {
            let stride = near.len().div_ceil(MOST_SHADING);
            let others = near.iter().step_by(stride).filter(|other| other.truncate() != atom.centre);
            let sum: Vec4 = others.map(|other| shade_from(other.truncate() - atom.centre, other.w, reach)).sum();
            atom.shade += sum * stride as f32;
        }
    }
    // Overlapping neighbours hide the same sky, so crowds are scaled to a protein's.
    let mean = atoms.iter().map(|atom| atom.shade.w).sum::<f32>() / atoms.len() as f32;
    atoms.iter_mut().for_each(|atom| atom.shade /= mean.max(0.8));
}

impl Cluster {
    /// The centre and the radius of each atom.
    pub fn balls(&self) -> impl Iterator<Item = (Vec3, f32)> {
        self.atoms.iter().map(|atom| (atom.centre, atom.radius))
    }

    fn new(source: &Balls) -> Self {
        let atom = |ball: &[f32; 7]| ClusterAtom {
            centre: Vec3::from_slice(ball),
            radius: ball[3],
            color: Vec3::from_slice(&ball[4..]),
            shade: Vec4::ZERO,
        };
        let mut atoms: Vec<ClusterAtom> = source.balls.iter().map(atom).collect();
        let mut chunks = Vec::new();
        add_shade(&mut atoms);
        split(&mut atoms, 0, &mut chunks);
        Self { whole: Chunk::of(&atoms, 0), atoms, chunks, tree: Mutex::default() }
    }

    /// `asset` is the one that a stored list needs.
    pub fn of(atoms: &Atoms, asset: Option<&Asset>, cache: &Cache) -> Result<Arc<Self>> {
        cache.get_or_build(&atoms.key(), || atoms.balls(asset).map(|balls| Self::new(&balls)))
    }

    pub fn atom_count(&self) -> usize {
        self.atoms.len()
    }

    /// The radius of its largest atom.
    pub fn largest(&self) -> f32 {
        self.whole.largest
    }

    pub fn bounds(&self) -> Bounds {
        let reach = self.whole.radius + self.whole.largest;
        Bounds { min: self.whole.centre - reach, max: self.whole.centre + reach }
    }

    /// Gives the hierarchy of boxes around its atoms at this many times their size, or a little more.
    pub(super) fn tree(&self, size: f32) -> Arc<Bvh> {
        let size = (size * 8.0).ceil() / 8.0;
        let mut last = self.tree.lock().unwrap_or_else(PoisonError::into_inner);
        let known = last.take().filter(|(own, _)| *own == size).unwrap_or_else(|| {
            let bounds = |atom: &ClusterAtom| Bounds {
                min: atom.centre - atom.radius * size,
                max: atom.centre + atom.radius * size,
            };
            (size, Arc::new(Bvh::new(&self.atoms.iter().map(bounds).collect::<Vec<_>>(), 4)))
        });
        last.insert(known).1.clone()
    }
}

impl Cached for Cluster {
    fn bytes(&self) -> usize {
        self.atoms.len() * DRAWN_ATOM_BYTES
    }
}
