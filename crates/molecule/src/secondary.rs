//! Finds helices and strands from the hydrogen bonds of the backbone, by Kabsch and Sander's rules.

use flyby_mesh::Neighbours;
use glam::Vec3;
use rustc_hash::FxHashSet;

use crate::{ResidueKind, Secondary, Structure};

/// A hydrogen bond has less energy than this, in kcal/mol.
const BOND_ENERGY: f32 = -0.5;
/// The product of the partial charges of C=O and N-H, in kcal Å/mol.
const COUPLING: f32 = 27.888;
/// The alpha carbons of residues that are so bonded are nearer than this.
const REACH: f32 = 9.0;

#[derive(Clone, Copy)]
struct Peptide {
    nitrogen: Vec3,
    hydrogen: Option<Vec3>,
    carbon: Vec3,
    oxygen: Vec3,
}

/// Two residues that lie side by side in a sheet.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Bridge {
    residues: [usize; 2],
    is_parallel: bool,
}

struct Backbone {
    alphas: Vec<Option<Vec3>>,
    /// For each residue, a number that it shares with those that it is joined to.
    pieces: Vec<usize>,
    /// The residues whose alpha carbons are near each other, with the lower first.
    near: Vec<[usize; 2]>,
}

impl Backbone {
    fn of(structure: &Structure) -> Self {
        let alpha = |residue: &crate::Residue| {
            structure
                .guide_atom(residue)
                .filter(|_| residue.kind == ResidueKind::Protein)
                .map(|atom| structure.positions[atom as usize])
        };
        let alphas: Vec<Option<Vec3>> = structure.residues.iter().map(alpha).collect();
        let pieces = structure
            .residues
            .iter()
            .scan(0, |piece, residue| Some(std::mem::replace(piece, *piece + usize::from(!residue.joins))));
        let (residues, points): (Vec<usize>, Vec<Vec3>) =
            alphas.iter().enumerate().filter_map(|(index, alpha)| Some((index, (*alpha)?))).unzip();
        let neighbours = Neighbours::new(&points, REACH);
        let mut near = Vec::new();
        let mut found = Vec::new();
        for (&own, &point) in residues.iter().zip(&points) {
            neighbours.find(point, &mut found);
            near.extend(
                found
                    .iter()
                    .map(|(other, _)| [own, residues[*other as usize]])
                    .filter(|[own, other]| own < other)
                    .take(40),
            );
        }
        Self { pieces: pieces.collect(), alphas, near }
    }

    fn is_unbroken(&self, first: usize, last: usize) -> bool {
        self.pieces.get(last).is_some_and(|piece| self.pieces.get(first) == Some(piece))
    }
}

fn peptides(structure: &Structure) -> Vec<Option<Peptide>> {
    let mut all: Vec<Option<Peptide>> = Vec::new();
    for (index, residue) in structure.residues.iter().enumerate() {
        let place = |name: &str| structure.atom_named(residue, name).map(|atom| structure.positions[atom as usize]);
        let before =
            index.checked_sub(1).filter(|&before| structure.residues[before].joins).and_then(|before| all[before]);
        let own = || {
            let nitrogen = place("N").filter(|_| residue.kind == ResidueKind::Protein)?;
            // The hydrogen points the opposite way to the oxygen of the same peptide bond.
            let hydrogen = before
                .filter(|_| &*residue.name != "PRO")
                .map(|before| nitrogen + (before.carbon - before.oxygen).normalize_or_zero());
            Some(Peptide { nitrogen, hydrogen, carbon: place("C")?, oxygen: place("O")? })
        };
        all.push(own());
    }
    all
}

/// Each pair of residues of which the first one's C=O is bonded to the second one's N-H.
fn hydrogen_bonds(peptides: &[Option<Peptide>], backbone: &Backbone) -> FxHashSet<[usize; 2]> {
    let energy = |[acceptor, donor]: [usize; 2]| {
        let Peptide { carbon, oxygen, .. } = peptides[acceptor]?;
        let Peptide { nitrogen, hydrogen, .. } = peptides[donor]?;
        let nearness = |a: Vec3, b: Vec3| 1.0 / a.distance(b).max(0.5);
        Some(
            COUPLING
                * (nearness(oxygen, nitrogen) + nearness(carbon, hydrogen?)
                    - nearness(oxygen, hydrogen?)
                    - nearness(carbon, nitrogen)),
        )
    };
    let pairs = backbone.near.iter().filter(|[a, b]| b - a > 1).flat_map(|&[a, b]| [[a, b], [b, a]]);
    pairs.filter(|&pair| energy(pair).is_some_and(|energy| energy < BOND_ENERGY)).collect()
}

fn by_hydrogen_bonds(peptides: &[Option<Peptide>], backbone: &Backbone) -> Vec<Secondary> {
    let bonds = hydrogen_bonds(peptides, backbone);
    let has = |acceptor: usize, donor: usize| bonds.contains(&[acceptor, donor]);
    let mut found = vec![Secondary::Loop; peptides.len()];

    let mut bridges = FxHashSet::default();
    let is_inner = |residue: usize| residue > 0 && backbone.is_unbroken(residue - 1, residue + 1);
    for &[i, j] in backbone.near.iter().filter(|&&[i, j]| j - i > 2 && is_inner(i) && is_inner(j)) {
        let is_parallel = (has(i - 1, j) && has(j, i + 1)) || (has(j - 1, i) && has(i, j + 1));
        let is_antiparallel = (has(i, j) && has(j, i)) || (has(i - 1, j + 1) && has(j - 1, i + 1));
        bridges.extend((is_parallel || is_antiparallel).then_some(Bridge { residues: [i, j], is_parallel }));
    }
    // Two bridges in a row make a ladder. A bulge may lie between them, of up to one residue and four.
    let gaps = (1..=5)
        .flat_map(|along| (1..=5).map(move |across| [along, across]))
        .filter(|[along, across]| *along.min(across) <= 2);
    for (&Bridge { residues: [i, j], is_parallel }, [along, across]) in
        bridges.iter().flat_map(|bridge| gaps.clone().map(move |gap| (bridge, gap)))
    {
        let other = if is_parallel { j + across } else { j.saturating_sub(across) };
        let stretches = [[i, i + along], [j.min(other), j.max(other)]];
        if bridges.contains(&Bridge { residues: [i + along, other], is_parallel })
            && stretches.iter().all(|&[first, last]| backbone.is_unbroken(first, last))
        {
            stretches.into_iter().for_each(|[first, last]| found[first..=last].fill(Secondary::Strand));
        }
    }
    // Two turns in a row make a helix. An alpha helix wins over a strand, and the rarer kinds do not.
    for (turn, start) in [4, 3, 5].into_iter().flat_map(|turn| (1..peptides.len()).map(move |start| (turn, start))) {
        let is_helix = backbone.is_unbroken(start - 1, start + turn)
            && has(start - 1, start - 1 + turn)
            && has(start, start + turn);
        if is_helix && (turn == 4 || !found[start..start + turn].contains(&Secondary::Strand)) {
            found[start..start + turn].fill(Secondary::Helix);
        }
    }
    found
}

/// For alpha carbons alone: a helix and a strand each have their own distances to the second, third and fourth residue on.
fn by_distances(backbone: &Backbone) -> Vec<Secondary> {
    const PATTERNS: [(Secondary, [f32; 3], f32); 2] =
        [(Secondary::Strand, [6.6, 10.0, 13.0], 1.0), (Secondary::Helix, [5.5, 5.2, 6.2], 0.8)];
    let mut found = vec![Secondary::Loop; backbone.alphas.len()];
    for (secondary, lengths, slack) in PATTERNS {
        for start in (0..found.len()).filter(|&start| backbone.is_unbroken(start, start + 4)) {
            let fits = |(length, step): (f32, usize)| {
                let ends = backbone.alphas[start].zip(backbone.alphas[start + step]);
                ends.is_some_and(|(from, to)| (from.distance(to) - length).abs() < slack)
            };
            if lengths.into_iter().zip(2..).all(fits) {
                found[start..=start + 4].fill(secondary);
            }
        }
    }
    found
}

pub(crate) fn assign(structure: &mut Structure) {
    let backbone = Backbone::of(structure);
    let peptides = peptides(structure);
    let found = by_hydrogen_bonds(&peptides, &backbone).into_iter().zip(by_distances(&backbone));
    for ((residue, peptide), (bonded, measured)) in structure.residues.iter_mut().zip(peptides).zip(found) {
        residue.secondary = if peptide.is_some() { bonded } else { measured };
    }
}
