//! PDB and mmCIF files.

use flyby_base::{Result, fail, limits};
use flyby_molecule::{Atom, Molecule};
use serde::Deserialize;

use super::readers;

#[derive(Deserialize)]
struct Structure {
    models: usize,
    atoms: Vec<Atom>,
}

/// Reads a molecule, and puts the middle of its atoms at the origin. Water does not count towards the middle.
pub(crate) fn read(kind: &str, bytes: &[u8]) -> Result<Molecule> {
    let starts = bytes.split(|byte| *byte == b'\n').take_while(|line| !line.starts_with(b"ENDMDL"));
    if starts.filter(|line| line.starts_with(b"ATOM") || line.starts_with(b"HETATM")).count() > limits::ATOMS {
        fail!("it has more than {} atoms; save a part of it", limits::ATOMS);
    }
    let Structure { models, mut atoms } = readers::read(kind, bytes)?;
    if atoms.len() > limits::ATOMS || atoms.iter().any(|atom| atom.position.abs().max_element() > 1e6) {
        fail!("it has more than {} atoms, or one more than 1e6 Å out; save a part of it", limits::ATOMS);
    }
    let is_dry = atoms.iter().any(|atom| !atom.is_water());
    let counted = || atoms.iter().filter(|atom| !is_dry || !atom.is_water());
    let middle = counted().map(|atom| atom.position).sum::<glam::DVec3>() / counted().count() as f64;
    atoms.iter_mut().for_each(|atom| atom.position -= middle);
    Ok(Molecule { models, origin: Some(middle), ..Molecule::of(atoms.into(), &Default::default())? })
}
