//! Files of molecules, and their figures.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use flyby_base::asset::File;
use flyby_base::{Error, Result, fingerprint};
use flyby_molecule::{Element, ListKind, Molecule, MoleculeFile, Recipe, ResidueKind, Secondary, Structure};
use serde_json::{Value, json};

use super::readers;

/// The kind of molecule file that a name in small letters ends with, if it ends with one.
pub(crate) fn kind_of(name: &str) -> Option<&str> {
    let kind = name.trim_end_matches(".txt").trim_end_matches(".gz").rsplit('.').next()?;
    let is_pdb = ["pdb", "ent"].contains(&kind.trim_end_matches(|own: char| own.is_ascii_digit()));
    (is_pdb || ["pdbqt", "cif", "mmcif", "sdf", "sd", "mol", "mol2", "xyz"].contains(&kind)).then_some(kind)
}

pub fn is_molecule(path: &str) -> bool {
    kind_of(&path.to_lowercase()).is_some()
}

pub(crate) fn read(kind: &str, file: &File) -> Result<Molecule> {
    let answer: Option<std::result::Result<MoleculeFile, String>> =
        flyby_art::reading::unpack(&readers::read_molecule(kind, &file.bytes)?);
    let read = answer.unwrap_or_else(|| Err("its reader gave no answer".into())).map_err(Error::new)?;
    Molecule::of(Structure::of_file(Arc::new(read), fingerprint(&(file.id(), kind))), &Recipe::default())
}

/// Its figures. They are of its first model, without water unless that is all that it has.
pub(crate) fn facts(molecule: &Molecule) -> Value {
    let structure = &molecule.structure;
    let balls = &molecule.list(ListKind::Atoms).balls;
    let mut elements = BTreeMap::<&str, usize>::new();
    for &atom in &molecule.shown {
        let symbol = structure.atoms[atom as usize].element.symbol();
        *elements.entry(if symbol.is_empty() { "?" } else { symbol }).or_default() += 1;
    }
    let is_water =
        |(atom, index): &(&flyby_molecule::file::Atom, u32)| atom.element == Element::O && structure.is_water(*index);
    let of_secondary =
        |wanted: Secondary| structure.residues.iter().filter(|residue| residue.secondary == wanted).count();
    let names_of = |kind: ResidueKind| -> BTreeSet<&str> {
        let residues = structure.residues.iter().filter(|residue| residue.kind == kind && structure.has_polymer());
        residues.map(|residue| &*residue.name).collect()
    };
    let in_copies = |copies: &flyby_molecule::file::Copies| {
        molecule.shown.iter().filter(|&&atom| copies.has(structure.residue_of(atom))).count() * copies.transforms.len()
    };
    let above_zero = |count: usize| (count > 0).then_some(count);
    let file = structure.file.as_deref();
    json!({
        "atoms": molecule.shown.len(),
        "models": structure.models(),
        "bonds": balls.bonds.len() + balls.multiples.len(),
        "waters": structure.atoms.iter().zip(0..).filter(is_water).count(),
        "chains": structure.chains(),
        "radius": molecule.radius,
        "elements": elements,
        "residues": above_zero(structure.residues.iter().filter(|residue| residue.is_polymer()).count()),
        "ligands": names_of(ResidueKind::Ligand),
        "ions": names_of(ResidueKind::Ion),
        "helices": file.and_then(|file| above_zero(file.helices)),
        "sheets": file.and_then(|file| above_zero(file.sheets)),
        "helix_residues": of_secondary(Secondary::Helix),
        "strand_residues": of_secondary(Secondary::Strand),
        "assemblies": above_zero(structure.assemblies()),
        "assembly_atoms": structure.assembly(0).map_or(molecule.shown.len(), |assembly| assembly.iter().map(in_copies).sum()),
        "skipped": file.map(|file| &file.skipped),
    })
}
