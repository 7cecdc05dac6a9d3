//! Finds bonds by distance.

use glam::IVec3;
use rustc_hash::FxHashMap;

use super::Atom;

/// How much longer than its covalent radii a bond may be, and the longest that is looked for.
const SLACK: f64 = 0.45;
const LONGEST: f64 = 2.6;
/// No real cell is fuller, so a file of atoms on top of each other is not searched to the end.
const MOST_IN_CELL: usize = 12;

pub(crate) fn between(atoms: &[Atom]) -> Vec<[u32; 2]> {
    let mut cells = FxHashMap::<IVec3, Vec<u32>>::default();
    let mut bonds = Vec::new();
    for (atom, index) in atoms.iter().zip(0..) {
        let cell = (atom.position / LONGEST).floor().as_ivec3();
        let near = (0..27)
            .filter_map(|offset| cells.get(&(cell + IVec3::new(offset % 3, offset / 3 % 3, offset / 9) - 1)))
            .flatten();
        let is_bonded = |other: &Atom| {
            let length = atom.position.distance(other.position);
            let are_hydrogens = &*atom.element == "H" && &*other.element == "H";
            (0.4..(atom.radii[1] + other.radii[1] + SLACK).min(LONGEST)).contains(&length)
                && !(are_hydrogens && length > 0.9)
        };
        bonds.extend(near.filter(|&&other| is_bonded(&atoms[other as usize])).take(8).map(|&other| [other, index]));
        let own = cells.entry(cell).or_default();
        own.extend((own.len() < MOST_IN_CELL).then_some(index));
    }
    bonds
}
