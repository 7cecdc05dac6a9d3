//! Pairs the residues and the atoms of two structures.

use std::collections::BTreeMap;

use crate::polymers::usual_name;
use crate::{Element, Residue, Structure};

/// Longer sequences than can fill a table of this size are paired by their numbers.
const MOST_CELLS: usize = 25_000_000;
const MATCH: i32 = 5;
const MISMATCH: i32 = -1;
const GAP: i32 = -3;

/// Needleman and Wunsch's alignment, in which overhanging ends cost nothing.
fn aligned(own: &[&Residue], other: &[&Residue]) -> Vec<[usize; 2]> {
    if own.len() * other.len() > MOST_CELLS {
        let key = |residue: &Residue| (residue.chain.clone(), residue.number, residue.insertion);
        let theirs: BTreeMap<_, usize> = other.iter().map(|residue| key(residue)).zip(0..).collect();
        return own
            .iter()
            .enumerate()
            .filter_map(|(index, residue)| Some([index, *theirs.get(&key(residue))?]))
            .collect();
    }
    let names = |residues: &[&Residue]| -> Vec<u64> {
        residues
            .iter()
            .map(|residue| usual_name(&residue.name).bytes().fold(0, |code, byte| code << 8 | u64::from(byte)))
            .collect()
    };
    let [own_names, other_names] = [own, other].map(names);
    // For each cell, the steps back along the two sequences, as two bits.
    let mut steps = vec![0u8; own.len() * other.len()];
    let mut scores = vec![0; other.len() + 1];
    for (row, residue) in own.iter().enumerate() {
        let mut diagonal = 0;
        for (column, theirs) in other.iter().enumerate() {
            // Numbers settle which of several like residues is meant, as beside a gap.
            let likeness = if own_names[row] == other_names[column] { MATCH } else { MISMATCH }
                + i32::from(residue.number == theirs.number);
            let skipping_own = scores[column + 1] + if column + 1 == other.len() { 0 } else { GAP };
            let skipping_theirs = scores[column] + if row + 1 == own.len() { 0 } else { GAP };
            let (score, step) = [(diagonal + likeness, 3), (skipping_theirs, 2), (skipping_own, 1)]
                .into_iter()
                .max_by_key(|own| own.0)
                .unwrap_or_default();
            diagonal = std::mem::replace(&mut scores[column + 1], score);
            steps[row * other.len() + column] = step;
        }
    }
    let mut pairs = Vec::new();
    let mut at = [own.len(), other.len()];
    while !at.contains(&0) {
        let step = usize::from(steps[(at[0] - 1) * other.len() + at[1] - 1]);
        at = [at[0] - (step & 1), at[1] - (step >> 1)];
        pairs.extend((step == 3).then_some(at));
    }
    pairs.reverse();
    pairs
}

/// The atoms of one structure, each with its like in another. Polymers are paired by their sequences, and all else by name.
pub(crate) fn paired_atoms(sides: [(&Structure, &[u32]); 2]) -> Vec<[u32; 2]> {
    let [(own, own_atoms), (other, other_atoms)] = sides;
    if own.family == other.family {
        let count = other.atoms.len().min(own.atoms.len()) as u32;
        let is_same = |&&atom: &&u32| atom < count && own.atoms[atom as usize].name == other.atoms[atom as usize].name;
        return own_atoms
            .iter()
            .filter(is_same)
            .filter(|atom| other_atoms.binary_search(atom).is_ok())
            .map(|&atom| [atom; 2])
            .collect();
    }
    let [(own_polymer, own_rest), (other_polymer, other_rest)] = sides.map(|(structure, atoms)| {
        structure.residues_of(atoms).into_iter().partition::<Vec<_>, _>(|residue| residue.is_polymer())
    });
    if own_polymer.is_empty() && other_polymer.is_empty() {
        // Files of one small molecule name its atoms in many ways, but mostly keep their order.
        let heavy = |(structure, atoms): (&Structure, &[u32])| -> Vec<(u32, Element)> {
            atoms.iter().map(|&atom| (atom, structure.atoms[atom as usize].element)).collect()
        };
        let [mut first, mut second] = sides.map(heavy);
        if first.len() != second.len() {
            [&mut first, &mut second].into_iter().for_each(|atoms| atoms.retain(|(_, element)| *element != Element::H));
        }
        if first.iter().map(|own| own.1).eq(second.iter().map(|own| own.1)) {
            return first.iter().zip(second).map(|(own, other)| [own.0, other.0]).collect();
        }
    }
    let mut residues: Vec<[&Residue; 2]> =
        aligned(&own_polymer, &other_polymer).into_iter().map(|[a, b]| [own_polymer[a], other_polymer[b]]).collect();
    let mut waiting: BTreeMap<&str, Vec<&Residue>> = BTreeMap::new();
    // Waters are too many and too alike to be told apart, and "LIG" is no name at all.
    let has_name = |residue: &&&Residue| residue.kind != crate::ResidueKind::Water && &*residue.name != "LIG";
    other_rest
        .iter()
        .rev()
        .filter(has_name)
        .for_each(|residue| waiting.entry(&residue.name).or_default().push(residue));
    residues.extend(own_rest.iter().filter_map(|residue| Some([*residue, waiting.get_mut(&*residue.name)?.pop()?])));

    let mut pairs = Vec::new();
    for [first, second] in residues {
        let is_mutated = usual_name(&first.name) != usual_name(&second.name);
        for atom in first.atoms.clone().filter(|atom| own_atoms.binary_search(atom).is_ok()) {
            let name = &own.atoms[atom as usize];
            let is_shared = !is_mutated || crate::polymers::is_backbone(name, first.kind);
            pairs.extend(
                other
                    .atom_named(second, &name.name)
                    .filter(|like| is_shared && other_atoms.binary_search(like).is_ok())
                    .map(|like| [atom, like]),
            );
        }
    }
    pairs
}
