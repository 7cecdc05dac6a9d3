//! A list of atoms, made ready to be drawn any number of times.

use std::f32::consts::TAU;
use std::ops::Range;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use glam::{IVec3, Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::{Atoms, Balls};
use crate::asset::Memo;
use crate::mesh::{Bounds, Geometry, Tree, Vertex};
use crate::render::Asset;
use crate::source::{Result, fail};

const CHUNK: usize = 32;
/// Atoms shade those within this many mean radii.
const SHADE_REACH: f32 = 5.0;
/// Of a crowded cell's atoms, this many stand for all.
const MOST_SHADING: usize = 24;

#[derive(Clone, Copy)]
pub(super) struct Atom {
    pub centre: Vec3,
    pub radius: f32,
    pub color: Vec3,
    /// Its neighbours hide the share w + xyz · n of the sky from a normal n.
    pub shade: Vec4,
}

/// Atoms that lie together, within `radius` of `centre`.
pub(super) struct Chunk {
    pub atoms: Range<usize>,
    pub centre: Vec3,
    pub radius: f32,
    pub largest: f32,
}

pub(crate) struct Cluster {
    source: Arc<Balls>,
    pub(super) atoms: Vec<Atom>,
    pub(super) chunks: Vec<Chunk>,
    pub(super) whole: Chunk,
    /// The tree that was last asked for, with its size.
    tree: Mutex<Option<(f32, Arc<Tree>)>>,
}

impl Chunk {
    fn of(atoms: &[Atom], first: usize) -> Self {
        let centre = atoms.iter().map(|it| it.centre).sum::<Vec3>() / atoms.len().max(1) as f32;
        let most = |size: &dyn Fn(&Atom) -> f32| atoms.iter().map(size).fold(0.0, f32::max);
        Self {
            atoms: first..first + atoms.len(),
            centre,
            radius: most(&|it| it.centre.distance(centre)),
            largest: most(&|it| it.radius),
        }
    }
}

/// Halves atoms along their longest side until each part is a chunk.
fn split(atoms: &mut [Atom], first: usize, chunks: &mut Vec<Chunk>) {
    if atoms.len() <= CHUNK {
        return chunks.push(Chunk::of(atoms, first));
    }
    let (axis, half) = (Bounds::of(atoms.iter().map(|it| it.centre)).size().max_position(), atoms.len() / 2);
    atoms.sort_by(|a, b| a.centre[axis].total_cmp(&b.centre[axis]));
    let (low, high) = atoms.split_at_mut(half);
    split(low, first, chunks);
    split(high, first + half, chunks);
}

/// What a sphere adds to an atom's shade. It fades to nothing at `reach`.
pub(super) fn shade_from(offset: Vec3, radius: f32, reach: f32) -> Vec4 {
    let squared = offset.length_squared().max(radius * radius);
    let hidden = radius * radius / squared * (1.0 - squared / (reach * reach)).max(0.0);
    (offset * (0.5 / squared.sqrt())).extend(0.25) * hidden
}

fn add_shade(atoms: &mut [Atom]) {
    let reach = SHADE_REACH * atoms.iter().map(|it| it.radius).sum::<f32>() / atoms.len() as f32;
    let cell = |atom: &Atom| (atom.centre / reach).floor().clamp(Vec3::splat(-1e9), Vec3::splat(1e9)).as_ivec3();
    let mut cells: FxHashMap<IVec3, Vec<Vec4>> = FxHashMap::default();
    atoms.iter().for_each(|atom| cells.entry(cell(atom)).or_default().push(atom.centre.extend(atom.radius)));
    for atom in atoms.iter_mut() {
        let own = cell(atom);
        for near in (0..27).filter_map(|it| cells.get(&(own + IVec3::new(it % 3, it / 3 % 3, it / 9) - 1))) {
            let stride = near.len().div_ceil(MOST_SHADING);
            let others = near.iter().step_by(stride).filter(|it| it.truncate() != atom.centre);
            let sum: Vec4 = others.map(|it| shade_from(it.truncate() - atom.centre, it.w, reach)).sum();
            atom.shade += sum * stride as f32;
        }
    }
    // Overlapping neighbours hide the same sky, so crowds are scaled to a protein's.
    let mean = atoms.iter().map(|it| it.shade.w).sum::<f32>() / atoms.len() as f32;
    atoms.iter_mut().for_each(|atom| atom.shade /= mean.max(0.8));
}

impl Cluster {
    pub fn new(source: Arc<Balls>) -> Self {
        let atom = |ball: &[f32; 7]| Atom {
            centre: Vec3::from_slice(ball),
            radius: ball[3],
            color: Vec3::from_slice(&ball[4..]),
            shade: Vec4::ZERO,
        };
        let (mut atoms, mut chunks): (Vec<Atom>, _) = (source.balls.iter().map(atom).collect(), Vec::new());
        add_shade(&mut atoms);
        split(&mut atoms, 0, &mut chunks);
        Self { source, whole: Chunk::of(&atoms, 0), atoms, chunks, tree: Mutex::default() }
    }

    pub(in crate::render) fn of(atoms: &Atoms, asset: Option<&Asset>) -> Result<Arc<Self>> {
        static LISTED: LazyLock<Memo<Cluster>> = LazyLock::new(|| Memo::new(64 << 20, Cluster::bytes));
        match (atoms, asset) {
            (Atoms::Listed(balls), _) => {
                let hash = xxhash_rust::xxh3::xxh3_128(&balls.encode());
                LISTED.get(&hash, || balls.check().map(|()| Self::new(balls.clone())))
            }
            (_, Some(Asset::Atoms(cluster))) => Ok(cluster.clone()),
            _ => fail!("a molecule has not arrived"),
        }
    }

    pub fn len(&self) -> usize {
        self.atoms.len()
    }

    pub fn bytes(&self) -> usize {
        self.atoms.len() * 150
    }

    pub fn bounds(&self) -> Bounds {
        let reach = self.whole.radius + self.whole.largest;
        Bounds { min: self.whole.centre - reach, max: self.whole.centre + reach }
    }

    /// Around its atoms at this many times their size, or a little more.
    pub(super) fn tree(&self, size: f32) -> Arc<Tree> {
        let size = (size * 8.0).ceil() / 8.0;
        let mut last = self.tree.lock().unwrap_or_else(PoisonError::into_inner);
        let known = last.take().filter(|(own, _)| *own == size).unwrap_or_else(|| {
            let bounds = |it: &Atom| Bounds { min: it.centre - it.radius * size, max: it.centre + it.radius * size };
            (size, Arc::new(Tree::new(&self.atoms.iter().map(bounds).collect::<Vec<_>>(), 4)))
        });
        last.insert(known).1.clone()
    }

    /// Its bonds as lines, and three circles for each atom that has none.
    pub fn sketch(&self, size: f32) -> Geometry {
        const SIDES: u32 = 14;
        let Balls { balls, bonds } = &*self.source;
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
        let (Balls { balls, bonds }, mut mesh) = (&*self.source, Geometry::default());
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
