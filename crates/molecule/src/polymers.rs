//! Tells what kind each residue is, and where backbones run. It goes by atoms and distances more than by names, since
//! simulation programs and modified residues have names of their own.

use glam::Vec3;

use crate::Element;
use crate::file::{Atom, Residue, ResidueKind, Topology};

const WATERS: [&str; 12] = ["HOH", "WAT", "H2O", "DOD", "SOL", "TIP", "TIP3", "TIP4", "TP3", "SPC", "T3P", "T4P"];
/// The groups that end a peptide.
const CAPS: [&str; 4] = ["ACE", "NME", "NH2", "NMA"];
/// The longest bond of a backbone, in a model of poor geometry.
const LONGEST_LINK: f32 = 2.1;
/// The most that neighbouring alpha carbons, and phosphorus atoms, lie apart.
const LONGEST_ALPHA_STEP: f32 = 4.3;
const LONGEST_PHOSPHATE_STEP: f32 = 7.8;
/// No residue of a polymer has more atoms, so no larger one is searched for names.
const LARGEST: usize = 200;

/// Each amino acid's name, and Kyte and Doolittle's measure of how much it shuns water.
const AMINO_ACIDS: [(&str, f32); 20] = [
    ("ALA", 1.8),
    ("ARG", -4.5),
    ("ASN", -3.5),
    ("ASP", -3.5),
    ("CYS", 2.5),
    ("GLN", -3.5),
    ("GLU", -3.5),
    ("GLY", -0.4),
    ("HIS", -3.2),
    ("ILE", 4.5),
    ("LEU", 3.8),
    ("LYS", -3.9),
    ("MET", 1.9),
    ("PHE", 2.8),
    ("PRO", -1.6),
    ("SER", -0.8),
    ("THR", -0.7),
    ("TRP", -0.9),
    ("TYR", -1.3),
    ("VAL", 4.2),
];

/// The usual name of a residue that force fields rename by its charge or its place in the chain.
pub(crate) fn usual_name(name: &str) -> &str {
    match name {
        "HID" | "HIE" | "HIP" | "HSD" | "HSE" | "HSP" | "HISD" | "HISE" | "HISH" => "HIS",
        "CYX" | "CYM" | "CYS2" => "CYS",
        "ASH" | "ASPH" => "ASP",
        "GLH" | "GLUH" => "GLU",
        "LYN" | "LYSH" => "LYS",
        "MSE" => "MET",
        "ADE" => "A",
        "CYT" => "C",
        "GUA" => "G",
        "THY" => "T",
        "URA" => "U",
        _ => {
            let base = name.strip_prefix(['D', 'R']).unwrap_or(name).trim_end_matches(['3', '5']);
            if ["A", "C", "G", "T", "U"].contains(&base) { base } else { name }
        }
    }
}

pub(crate) fn hydropathy(name: &str) -> Option<f32> {
    AMINO_ACIDS.iter().find(|(own, _)| *own == usual_name(name)).map(|(_, hydropathy)| *hydropathy)
}

pub(crate) fn atom_named(atoms: &[Atom], residue: &Residue, name: &str) -> Option<u32> {
    residue.atoms.clone().take(LARGEST).find(|&atom| *atoms[atom as usize].name == *name)
}

/// Whether an atom of a polymer is in its backbone.
pub(crate) fn is_backbone(atom: &Atom, kind: ResidueKind) -> bool {
    match kind {
        ResidueKind::Protein => ["N", "CA", "C", "O", "OXT", "H", "HN", "HA", "HCA"].contains(&&*atom.name),
        ResidueKind::Nucleic => atom.name.contains(['\'', 'P']),
        _ => false,
    }
}

pub(crate) fn classify(topology: &mut Topology, positions: &[Vec3]) {
    let Topology { atoms, residues, .. } = topology;
    let place = |residue: &Residue, name: &str| atom_named(atoms, residue, name).map(|atom| positions[atom as usize]);
    let alpha = |residue: &Residue| {
        atom_named(atoms, residue, "CA")
            .filter(|&atom| atoms[atom as usize].element == Element::C)
            .map(|atom| positions[atom as usize])
    };
    let are_within = |from: Option<Vec3>, to: Option<Vec3>, most: f32| Some(from?.distance(to?) < most);
    for residue in residues.iter_mut() {
        residue.kind = match residue.atoms.len() {
            ..=5 if WATERS.contains(&&*residue.name) => ResidueKind::Water,
            1 if ![Element::C, Element::P].contains(&atoms[residue.atoms.start as usize].element) => ResidueKind::Ion,
            _ => ResidueKind::Ligand,
        };
    }
    for index in 1..residues.len() {
        let [own, next] = [&residues[index - 1], &residues[index]];
        let is_peptide = |residue: &Residue| alpha(residue).is_some() || CAPS.contains(&&*residue.name);
        let peptide = are_within(place(own, "C"), place(next, "N"), LONGEST_LINK)
            .or_else(|| are_within(alpha(own), alpha(next), LONGEST_ALPHA_STEP));
        let is_base = |residue: &Residue| usual_name(&residue.name).len() == 1;
        let ester = are_within(place(own, "O3'"), place(next, "P"), LONGEST_LINK).or_else(|| {
            are_within(place(own, "P"), place(next, "P"), LONGEST_PHOSPHATE_STEP)
                .filter(|_| is_base(own) && is_base(next))
        });
        let kind = match () {
            () if own.chain != next.chain => continue,
            () if peptide == Some(true) && is_peptide(own) && is_peptide(next) => ResidueKind::Protein,
            () if ester == Some(true) => ResidueKind::Nucleic,
            () => continue,
        };
        residues[index - 1].joins = true;
        residues[index - 1].kind = kind;
        residues[index].kind = kind;
    }
    // A residue between two gaps is still of its chain. One after the chain's end is a free amino acid.
    for index in 1..residues.len().saturating_sub(1) {
        let [before, own, after] = [index - 1, index, index + 1].map(|at| &residues[at]);
        let is_within = before.is_polymer() && before.kind == after.kind && before.chain == after.chain;
        if own.kind == ResidueKind::Ligand && is_within && alpha(own).or(place(own, "C4'")).is_some() {
            residues[index].kind = residues[index - 1].kind;
        }
    }
}
