//! Lays one structure onto another, by Horn's method of quaternions.

use flyby_base::{Result, fail};
use glam::{DAffine3, DMat3, DQuat, DVec3};

use crate::alignment::paired_atoms;
use crate::{Element, Molecule, Structure};

/// Pairs that end up farther apart than this are left out in turn, so that a moving domain does not pull the rest askew.
const CLOSE: f64 = 2.0;
const ROUNDS: usize = 30;

/// The eigenvalues of a symmetric matrix with their vectors, by Jacobi's rotations.
pub(crate) fn eigen<const N: usize>(mut matrix: [[f64; N]; N]) -> [(f64, [f64; N]); N] {
    let mut vectors: [[f64; N]; N] = std::array::from_fn(|row| std::array::from_fn(|column| f64::from(row == column)));
    for (p, q) in (0..8).flat_map(|_| (0..N).flat_map(|p| (p + 1..N).map(move |q| (p, q)))) {
        if matrix[p][q].abs() <= 1e-14 * (matrix[p][p].abs() + matrix[q][q].abs()) {
            continue;
        }
        let ratio = (matrix[q][q] - matrix[p][p]) / (2.0 * matrix[p][q]);
        let tangent = ratio.signum() / (ratio.abs() + (ratio * ratio + 1.0).sqrt());
        let cosine = 1.0 / (tangent * tangent + 1.0).sqrt();
        let turned = |a: f64, b: f64| (cosine * (a - tangent * b), cosine * (tangent * a + b));
        for row in &mut matrix {
            (row[p], row[q]) = turned(row[p], row[q]);
        }
        for column in 0..N {
            (matrix[p][column], matrix[q][column]) = turned(matrix[p][column], matrix[q][column]);
            (vectors[p][column], vectors[q][column]) = turned(vectors[p][column], vectors[q][column]);
        }
    }
    std::array::from_fn(|index| (matrix[index][index], vectors[index]))
}

/// The rotation that best takes the first vector of each pair to the second. Of several as good, it is the least.
pub(crate) fn best_rotation(pairs: impl Iterator<Item = [DVec3; 2]>) -> DQuat {
    let products: DMat3 = pairs.map(|[from, to]| DMat3::from_cols(to * from.x, to * from.y, to * from.z)).sum();
    let [[xx, xy, xz], [yx, yy, yz], [zx, zy, zz]] = products.to_cols_array_2d();
    let bias = 1e-7 * products.to_cols_array().iter().map(|part| part.abs()).sum::<f64>() + 1e-30;
    let solutions = eigen([
        [xx + yy + zz + bias, yz - zy, zx - xz, xy - yx],
        [yz - zy, xx - yy - zz, xy + yx, zx + xz],
        [zx - xz, xy + yx, yy - xx - zz, yz + zy],
        [xy - yx, zx + xz, yz + zy, zz - xx - yy],
    ]);
    let (_, [w, x, y, z]) = solutions.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
    DQuat::from_xyzw(x, y, z, w).normalize() * w.signum()
}

/// The rigid motion that best takes the first point of each pair to the second.
pub(crate) fn best_motion(pairs: &[[DVec3; 2]]) -> DAffine3 {
    let [from, to] = [0, 1].map(|side| pairs.iter().map(|pair| pair[side]).sum::<DVec3>() / pairs.len().max(1) as f64);
    let rotation = best_rotation(pairs.iter().map(|pair| [pair[0] - from, pair[1] - to]));
    DAffine3::from_rotation_translation(rotation, to - rotation * from)
}

pub struct Superposition {
    /// From the coordinates of the one that moves to those of the other.
    pub transform: DAffine3,
    /// The root of the mean squared distance, with every pair fitted, and the number of those.
    pub deviation: f64,
    pub pairs: usize,
    /// The same for the two as they lie.
    pub deviation_in_place: f64,
}

impl Superposition {
    /// Polymers are fitted by one atom of each residue, and small molecules by their heavy atoms.
    pub fn of(structure: &Structure, atoms: &[u32], target: &Molecule) -> Result<Self> {
        let mut paired = paired_atoms([(structure, atoms), (&target.structure, &target.shown)]);
        let is_guide = |[atom, _]: &[u32; 2]| structure.guide_atom(structure.residue_of(*atom)) == Some(*atom);
        let is_polymer = paired.iter().filter(|pair| is_guide(pair)).count() >= 3;
        paired.retain(|pair| !is_polymer || is_guide(pair));
        let is_heavy = |[atom, _]: &[u32; 2]| structure.atoms[*atom as usize].element != Element::H;
        let has_skeleton = paired.iter().filter(|pair| is_heavy(pair)).count() >= 3;
        paired.retain(|pair| !has_skeleton || is_heavy(pair));
        if paired.len() < 3 {
            fail!(
                "the two have fewer than three atoms in common; they must be like polymers, or one small molecule with its atoms in the same order"
            );
        }
        let places = |&[own, other]: &[u32; 2]| {
            [structure.positions[own as usize].as_dvec3(), target.structure.positions[other as usize].as_dvec3()]
        };
        let all: Vec<[DVec3; 2]> = paired.iter().map(places).collect();
        let miss = |transform: &DAffine3, [from, to]: &[DVec3; 2]| transform.transform_point3(*from).distance(*to);
        let mut transform = best_motion(&all);
        let spread =
            |by: DAffine3| (all.iter().map(|pair| miss(&by, pair).powi(2)).sum::<f64>() / all.len() as f64).sqrt();
        let deviation = spread(transform);
        let deviation_in_place = spread(DAffine3::from_translation(target.structure.offset_of(structure).as_dvec3()));
        let mut kept = all.clone();
        for _ in (0..ROUNDS).filter(|_| is_polymer) {
            let limit = CLOSE.max(0.8 * kept.iter().map(|pair| miss(&transform, pair)).fold(0.0, f64::max));
            let close: Vec<[DVec3; 2]> = all.iter().copied().filter(|pair| miss(&transform, pair) <= limit).collect();
            if close.len() < (all.len() / 4).max(3) {
                break;
            }
            kept = close;
            transform = best_motion(&kept);
        }
        Ok(Self { transform, deviation, pairs: all.len(), deviation_in_place })
    }
}
