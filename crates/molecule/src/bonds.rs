//! Finds bonds by distance, and follows them.

use flyby_mesh::Neighbours;
use rustc_hash::FxHashMap;

use crate::file::{Bond, BondOrder};
use crate::{Element, ResidueKind, Structure};

/// How much longer than its covalent radii a bond may be, and the longest that is looked for.
const SLACK: f32 = 0.45;
const LONGEST: f32 = 2.6;
/// Past this, a listed bond is to another cell of a crystal, or comes from serial numbers that have started again.
const LONGEST_LINK: f32 = 3.0;
const MOST_BONDS: usize = 8;
/// Rings are followed only through atoms of at most this many bonds, which leaves out lattices of metal.
const MOST_RING_BONDS: usize = 4;
const LARGEST_RING: usize = 7;

/// The atoms that each atom is bonded to.
#[derive(Clone, Default)]
pub struct Adjacency {
    starts: Vec<u32>,
    /// Each atom comes with the index of the bond.
    others: Vec<(u32, u32)>,
}

impl Adjacency {
    pub(crate) fn new(atoms: usize, bonds: &[Bond]) -> Self {
        let mut starts = vec![0; atoms + 1];
        bonds.iter().flat_map(|bond| bond.atoms).for_each(|atom| starts[atom as usize + 1] += 1);
        (0..atoms).for_each(|atom| starts[atom + 1] += starts[atom]);
        let mut ends = starts.clone();
        let mut others = vec![(0, 0); 2 * bonds.len()];
        for (Bond { atoms: [a, b], .. }, bond) in bonds.iter().zip(0..) {
            for (own, other) in [(*a, *b), (*b, *a)] {
                others[ends[own as usize] as usize] = (other, bond);
                ends[own as usize] += 1;
            }
        }
        Self { starts, others }
    }

    /// The atoms bonded to one, each with the index of that bond.
    pub fn links(&self, atom: u32) -> &[(u32, u32)] {
        &self.others[self.starts[atom as usize] as usize..self.starts[atom as usize + 1] as usize]
    }

    pub fn of(&self, atom: u32) -> impl Iterator<Item = u32> + Clone {
        self.links(atom).iter().map(|(other, _)| *other)
    }

    pub fn degree(&self, atom: u32) -> usize {
        self.links(atom).len()
    }

    /// The atoms of the smallest ring that has a bond, in order, if it has up to seven and `may_pass` allows them all.
    pub(crate) fn ring(&self, [first, second]: [u32; 2], may_pass: &dyn Fn(u32) -> bool) -> Option<Vec<u32>> {
        fn extend(all: &Adjacency, path: &mut Vec<u32>, best: &mut Option<Vec<u32>>, may_pass: &dyn Fn(u32) -> bool) {
            let last = path[path.len() - 1];
            if all.degree(last) > MOST_RING_BONDS || !may_pass(last) {
                return;
            }
            for next in all.of(last) {
                let most = best.as_ref().map_or(LARGEST_RING, |ring| ring.len() - 1);
                if next == path[0] && (3..=most).contains(&path.len()) {
                    *best = Some(path.clone());
                } else if path.len() < most && all.degree(next) > 1 && !path.contains(&next) {
                    path.push(next);
                    extend(all, path, best, may_pass);
                    path.pop();
                }
            }
        }
        let mut best = None;
        if self.degree(first) > 1 && may_pass(first) {
            extend(self, &mut vec![first, second], &mut best, may_pass);
        }
        best
    }
}

/// An ion or a water is only held by its neighbours, however close a model puts them.
fn are_loose(structure: &Structure, atoms: [u32; 2]) -> bool {
    let residues = atoms.map(|atom| structure.residue_of(atom));
    let is_apart = |residue: &&crate::Residue| matches!(residue.kind, ResidueKind::Ion | ResidueKind::Water);
    !std::ptr::eq(residues[0], residues[1]) && residues.iter().any(is_apart)
}

fn are_bonded(structure: &Structure, atoms: [u32; 2], length: f32) -> bool {
    let [own, other] = atoms.map(|atom| structure.atoms[atom as usize].element);
    let are_hydrogens = own == Element::H && other == Element::H;
    (0.4..(own.covalent_radius() + other.covalent_radius() + SLACK).min(LONGEST)).contains(&length)
        && !(are_hydrogens && length > 0.9)
        && !are_loose(structure, atoms)
}

/// The bonds of a structure, with the orders of those that are `given`. `links` are bonds too, even if they are long.
pub(crate) fn between(structure: &Structure, given: &[Bond], links: &[[u32; 2]]) -> Vec<Bond> {
    let ordered = |[a, b]: [u32; 2]| [a.min(b), a.max(b)];
    let orders: FxHashMap<[u32; 2], BondOrder> = given.iter().map(|bond| (ordered(bond.atoms), bond.order)).collect();
    let neighbours = Neighbours::new(&structure.positions, LONGEST);
    let mut bonds = Vec::new();
    let mut found = Vec::new();
    for (&position, atom) in structure.positions.iter().zip(0..) {
        neighbours.find(position, &mut found);
        let near = found
            .iter()
            .filter(|&&(other, squared)| other < atom && are_bonded(structure, [other, atom], squared.sqrt()));
        let bond = |&(other, _): &(u32, f32)| Bond {
            atoms: [other, atom],
            order: orders.get(&[other, atom]).copied().unwrap_or_default(),
        };
        bonds.extend(near.take(MOST_BONDS).map(bond));
    }
    for &atoms in links {
        let length = structure.positions[atoms[0] as usize].distance(structure.positions[atoms[1] as usize]);
        let is_missed = (1.0..LONGEST_LINK).contains(&length) && !are_bonded(structure, atoms, length);
        bonds.extend((is_missed && !are_loose(structure, atoms)).then_some(Bond { atoms, order: BondOrder::Single }));
    }
    // A chain of alpha carbons or of phosphorus atoms alone is joined up as a trace.
    for [own, next] in
        structure.residues.array_windows().filter(|[own, next]| own.joins && own.atoms.len().min(next.atoms.len()) == 1)
    {
        let ends = structure.guide_atom(own).zip(structure.guide_atom(next));
        bonds.extend(ends.map(|ends| Bond { atoms: ends.into(), order: BondOrder::Single }));
    }
    bonds
}
