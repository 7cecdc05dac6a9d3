//! The conformations between two others.
//!
//! Moving atoms in straight lines would shrink whatever turns. Here each atom's surroundings turn from the one
//! conformation to the other, and take its bonds with them at their full lengths. The atoms are then put where they best
//! fit all those bonds, and the contacts that both conformations have. Unlike a blend of torsions, that keeps rings closed
//! and does not swing the far end of a chain.

use std::collections::VecDeque;
use std::sync::Arc;

use flyby_base::{Cache, Cached, Result, fail};
use flyby_mesh::Neighbours;
use glam::{DAffine3, DVec3, Quat, Vec3};

use crate::alignment::paired_atoms;
use crate::superposition::{best_motion, best_rotation};
use crate::{Molecule, Structure, Superposition};

/// Residues nearer than this in both conformations, and as near to within a slack, hold on to each other.
const CONTACT: f32 = 9.0;
const CONTACT_SLACK: f32 = 1.5;
const CONTACT_WEIGHT: f32 = 0.03;
/// A turn whose quaternion has a smaller real part is so near a half turn that it may go either way round.
const HALF_TURN: f32 = 0.35;
const MOST_FITTING_ROUNDS: usize = 300;
const MENDING_ROUNDS: usize = 40;

/// The positions of all the atoms of a structure.
pub struct Conformation(pub Vec<Vec3>);

impl Cached for Conformation {
    fn bytes(&self) -> usize {
        size_of_val(&self.0[..])
    }
}

struct Morph {
    ends: [Vec<Vec3>; 2],
    /// How the surroundings of each atom turn.
    turns: Vec<Quat>,
    /// The bonds and then the contacts, each with its weight.
    edges: Vec<([usize; 2], f32)>,
    bonds: usize,
}

impl Cached for Morph {
    fn bytes(&self) -> usize {
        40 * self.turns.len() + size_of_val(&self.edges[..])
    }
}

/// Moves the ends of a bond until it has a length, each by its share.
fn mend(positions: &mut [Vec3], [a, b]: [usize; 2], length: f32, shares: [f32; 2]) {
    let bond = positions[b] - positions[a];
    let excess = bond - bond.normalize_or_zero() * length;
    positions[a] += excess * shares[0];
    positions[b] -= excess * shares[1];
}

/// Gives places to the atoms that the other conformation lacks. They ride with their residues, or with those around them.
fn completed(structure: &Structure, from: &[Vec3], known: &[Option<Vec3>]) -> Vec<Vec3> {
    let motion = |residue: &crate::Residue| {
        let atoms = residue.atoms.start as usize..residue.atoms.end as usize;
        let pairs: Vec<[DVec3; 2]> =
            atoms.filter_map(|atom| Some([from[atom].as_dvec3(), known[atom]?.as_dvec3()])).collect();
        (!pairs.is_empty()).then(|| best_motion(&pairs))
    };
    if known.iter().all(Option::is_some) {
        return known.iter().flatten().copied().collect();
    }
    let motions: Vec<Option<DAffine3>> = structure.residues.iter().map(motion).collect();
    // For each residue, the nearest on either side along its backbone that has a motion.
    let mut anchors = vec![[None; 2]; motions.len()];
    for index in 0..motions.len() {
        let before = index.checked_sub(1).filter(|&before| structure.residues[before].joins);
        anchors[index][0] = motions[index].map(|_| index).or_else(|| anchors[before?][0]);
        let back = motions.len() - 1 - index;
        anchors[back][1] = motions[back]
            .map(|_| back)
            .or_else(|| anchors.get(back + 1).filter(|_| structure.residues[back].joins)?[1]);
    }
    let place = |atom: usize| {
        let residue = structure.atoms[atom].residue as usize;
        let carried =
            |anchor: usize| motions[anchor].unwrap_or_default().transform_point3(from[atom].as_dvec3()).as_vec3();
        known[atom].unwrap_or_else(|| match anchors[residue] {
            [Some(before), Some(after)] if before < after => {
                carried(before).lerp(carried(after), (residue - before) as f32 / (after - before) as f32)
            }
            [before, after] => before.or(after).map_or(from[atom], carried),
        })
    };
    let mut positions: Vec<Vec3> = (0..from.len()).map(place).collect();
    let ends = structure.bonds.iter().map(|bond| bond.atoms.map(|atom| atom as usize));
    let loose: Vec<[usize; 2]> = ends.filter(|ends| ends.iter().any(|&atom| known[atom].is_none())).collect();
    for &[a, b] in (0..4 * MENDING_ROUNDS).flat_map(|_| &loose) {
        let free = [a, b].map(|atom| f32::from(known[atom].is_none()));
        mend(&mut positions, [a, b], from[a].distance(from[b]), free.map(|own| own / (free[0] + free[1])));
    }
    positions
}

impl Morph {
    fn new(structure: &Structure, ends: [Vec<Vec3>; 2]) -> Self {
        let adjacency = &structure.adjacency;
        let turn = |atom: u32| {
            // An atom at the end of a bond has no surroundings of its own, and turns with its neighbour.
            let own = adjacency.of(atom).next().filter(|_| adjacency.degree(atom) == 1).unwrap_or(atom);
            let bond = |other: u32| ends.each_ref().map(|end| (end[other as usize] - end[own as usize]).as_dvec3());
            best_rotation(adjacency.of(own).map(bond)).as_quat()
        };
        let mut turns: Vec<Quat> = (0..structure.atoms.len() as u32).map(turn).collect();
        // Neighbours that turn about half round must do so the same way.
        let mut is_reached = vec![false; turns.len()];
        let mut waiting = VecDeque::new();
        for first in 0..turns.len() {
            waiting.extend((!std::mem::replace(&mut is_reached[first], true)).then_some(first));
            while let Some(own) = waiting.pop_front() {
                for other in adjacency.of(own as u32).map(|other| other as usize) {
                    if !std::mem::replace(&mut is_reached[other], true) {
                        if turns[other].w < HALF_TURN && turns[other].dot(turns[own]) < 0.0 {
                            turns[other] = -turns[other];
                        }
                        waiting.push_back(other);
                    }
                }
            }
        }

        let mut edges: Vec<_> =
            structure.bonds.iter().map(|bond| (bond.atoms.map(|atom| atom as usize), 1.0)).collect();
        let guides: Vec<usize> =
            structure.residues.iter().filter_map(|residue| Some(structure.guide_atom(residue)? as usize)).collect();
        let neighbours = Neighbours::new(&guides.iter().map(|&atom| ends[0][atom]).collect::<Vec<_>>(), CONTACT);
        let mut found = Vec::new();
        for &own in &guides {
            neighbours.find(ends[0][own], &mut found);
            let lasts = |&(other, squared): &(usize, f32)| {
                other > own && (ends[1][own].distance(ends[1][other]) - squared.sqrt()).abs() < CONTACT_SLACK
            };
            let near = found.iter().map(|&(other, squared)| (guides[other as usize], squared));
            edges.extend(near.filter(lasts).take(30).map(|(other, _)| ([own, other], CONTACT_WEIGHT)));
        }
        Self { ends, turns, edges, bonds: structure.bonds.len() }
    }

    fn at(&self, share: f32) -> Vec<Vec3> {
        let [from, to] = &self.ends;
        let part = |turn: &Quat| {
            let (axis, angle) = turn.to_axis_angle();
            Quat::from_axis_angle(axis, angle * share)
        };
        let parts: Vec<Quat> = self.turns.iter().map(part).collect();
        let wanted = |&([a, b], _): &([usize; 2], f32)| {
            let [first, last] = [from[b] - from[a], to[b] - to[a]];
            let way: Vec3 =
                [a, b].iter().map(|&end| parts[end] * first.lerp(self.turns[end].inverse() * last, share)).sum();
            way.normalize_or_zero() * (first.length() + (last.length() - first.length()) * share)
        };
        let wanted: Vec<Vec3> = self.edges.iter().map(wanted).collect();
        let mut positions: Vec<Vec3> = from.iter().zip(to).map(|(from, to)| from.lerp(*to, share)).collect();
        self.fit(&mut positions, &wanted);
        for _ in 0..MENDING_ROUNDS {
            for ((ends, _), wanted) in self.edges.iter().zip(&wanted).take(self.bonds) {
                mend(&mut positions, *ends, wanted.length(), [0.5; 2]);
            }
        }
        positions
    }

    /// Makes the edges as like some vectors as can be, by conjugate gradients. The middle of each separate piece stays.
    fn fit(&self, positions: &mut [Vec3], wanted: &[Vec3]) {
        let pull = |forces: &mut [Vec3], strain: &dyn Fn(usize, [usize; 2]) -> Vec3| {
            forces.fill(Vec3::ZERO);
            for (index, &([a, b], weight)) in self.edges.iter().enumerate() {
                let force = strain(index, [a, b]) * weight;
                forces[b] += force;
                forces[a] -= force;
            }
        };
        let dot = |a: &[Vec3], b: &[Vec3]| a.iter().zip(b).map(|(a, b)| f64::from(a.dot(*b))).sum::<f64>();
        let mut residual = vec![Vec3::ZERO; positions.len()];
        pull(&mut residual, &|index, [a, b]| wanted[index] - (positions[b] - positions[a]));
        let mut direction = residual.clone();
        let mut response = residual.clone();
        let mut error = dot(&residual, &residual);
        for _ in 0..MOST_FITTING_ROUNDS {
            pull(&mut response, &|_, [a, b]| direction[b] - direction[a]);
            let stiffness = dot(&direction, &response);
            if error < 1e-9 * positions.len() as f64 || stiffness <= 0.0 {
                break;
            }
            let step = (error / stiffness) as f32;
            positions.iter_mut().zip(&direction).for_each(|(position, direction)| *position += *direction * step);
            residual.iter_mut().zip(&response).for_each(|(residual, response)| *residual -= *response * step);
            let last = std::mem::replace(&mut error, dot(&residual, &residual));
            direction
                .iter_mut()
                .zip(&residual)
                .for_each(|(direction, residual)| *direction = *residual + *direction * (error / last) as f32);
        }
    }
}

/// A conformation of the morph that a key names.
fn between(
    structure: &Structure,
    key: (u128, u128),
    share: f64,
    cache: &Cache,
    ends: &dyn Fn() -> Result<[Vec<Vec3>; 2]>,
) -> Result<Arc<Conformation>> {
    cache.get_or_build(&(key, share), || {
        let morph = cache.get_or_build(&key, || Ok(Morph::new(structure, ends()?)))?;
        Ok(Conformation(if share >= 1.0 { morph.ends[1].clone() } else { morph.at(share as f32) }))
    })
}

impl Structure {
    /// Its atoms as one of its file's models has them.
    fn positions_in(&self, model: usize) -> Result<Vec<Vec3>> {
        let Some(file) = self.file.as_ref().filter(|_| model != self.model) else { return Ok(self.positions.clone()) };
        if !self.shares_atoms_with(model) {
            fail!(
                "model {0} has other atoms than model {1}, so it cannot be played; define it with: molecule NAME from … model {0}",
                model + 1,
                self.model + 1
            );
        }
        let read = file.models[model]
            .positions
            .iter()
            .map(|own| Some(self.from_file.transform_point3(own.as_dvec3()).as_vec3()));
        let known: Vec<Option<Vec3>> = read.chain(std::iter::repeat(None)).take(self.atoms.len()).collect();
        Ok(completed(self, &self.positions, &known))
    }

    /// Its atoms in a conformation of another of its family. Hydrogens that were added ride with their residues.
    pub fn following(&self, conformation: &Arc<Conformation>, other: &Self) -> Arc<Conformation> {
        if self.id == other.id {
            return conformation.clone();
        }
        let into_own = self.from_file * other.from_file.inverse();
        let known = |atom: usize| {
            let is_same = other.atoms.get(atom) == Some(&self.atoms[atom]);
            is_same.then(|| into_own.transform_point3(conformation.0[atom].as_dvec3()).as_vec3())
        };
        Arc::new(Conformation(completed(self, &self.positions, &(0..self.atoms.len()).map(known).collect::<Vec<_>>())))
    }

    /// Its atoms in one of its models, or between two. They count from 0.
    pub fn at_model(&self, model: f64, cache: &Cache) -> Result<Arc<Conformation>> {
        let first = model as usize;
        if model.fract() == 0.0 {
            return cache.get_or_build(&(self.id, first), || self.positions_in(first).map(Conformation));
        }
        between(self, (self.id, first as u128), model.fract(), cache, &|| {
            Ok([self.positions_in(first)?, self.positions_in(first + 1)?])
        })
    }

    /// Its atoms at a share of the way to where another molecule has their likes. A polymer from another file is first
    /// laid onto it, unless one of the two has been superposed already.
    pub fn toward(&self, other: &Molecule, share: f64, cache: &Cache) -> Result<Arc<Conformation>> {
        let ends = || {
            let theirs = &*other.structure;
            let [own_atoms, all_theirs] =
                [self, theirs].map(|structure| Vec::from_iter(0..structure.atoms.len() as u32));
            let is_placed =
                self.family == theirs.family || self.is_superposed || theirs.is_superposed || !self.has_polymer();
            let placing = match is_placed {
                true => DAffine3::from_translation(self.offset_of(theirs).as_dvec3()),
                false => Superposition::of(self, &own_atoms, other)?.transform.inverse(),
            };
            let pairs = paired_atoms([
                (self, &own_atoms),
                (theirs, if self.family == theirs.family { &all_theirs } else { &other.shown }),
            ]);
            if pairs.is_empty() {
                fail!(
                    "the two have no atoms in common; they must be like polymers, or one small molecule with its atoms in the same order"
                );
            }
            let mut known = vec![None; self.atoms.len()];
            for [own, like] in pairs {
                known[own as usize] =
                    Some(placing.transform_point3(theirs.positions[like as usize].as_dvec3()).as_vec3());
            }
            Ok([self.positions.clone(), completed(self, &self.positions, &known)])
        };
        between(self, (self.id, other.id), share, cache, &ends)
    }
}
