//! Files of molecules: PDB, mmCIF, chemical components, SDF, MOL2 and XYZ, plain or gzipped.
//!
//! They are read by Flyby's own code, because pdbtbx refuses files of the archive itself, drops atoms of those from
//! simulation programs, and reads neither assemblies nor bonds.

mod cif;
mod component;
mod element;
mod mmcif;
mod mol2;
mod pdb;
mod sdf;
mod sites;
mod xyz;

use std::io::Read;

use flyby_base::limits;
use flyby_molecule::MoleculeFile;
use flyby_molecule::file::{Model, Topology};
use glam::Vec3;

type Result<T> = std::result::Result<T, String>;

/// The kind is a file's ending, without any `.gz`.
pub fn read(kind: &str, bytes: &[u8]) -> Result<MoleculeFile> {
    // Browsers unpack what they download and keep its name, so the bytes say whether it is packed.
    let mut unpacked = Vec::new();
    let is_packed = bytes.starts_with(&[0x1f, 0x8b]);
    if is_packed {
        let outcome = flate2::read::MultiGzDecoder::new(bytes).take(limits::FILE_BYTES + 1).read_to_end(&mut unpacked);
        outcome.map_err(|_| "it is damaged or cut short, and cannot be unpacked; download it again")?;
        if unpacked.len() as u64 > limits::FILE_BYTES {
            return Err(format!("it unpacks to more than {} MB; save a part of it", limits::FILE_BYTES >> 20));
        }
    }
    let text = crate::text_of(if is_packed { &unpacked } else { bytes })?.replace("\r\n", "\n").replace('\r', "\n");
    // Text that is copied from a web page may have spaces that do not break.
    let text = text.replace('\u{a0}', " ");
    let file = match kind {
        "cif" | "mmcif" => mmcif::read(&text),
        "sdf" | "sd" | "mol" => sdf::read(&text),
        "mol2" => mol2::read(&text),
        "xyz" => xyz::read(&text),
        // The archive's .pdb1 is an assembly, with a model for each copy.
        _ => pdb::read(&text, kind.ends_with(|last: char| last.is_ascii_digit())),
    }?;
    if file.models.is_empty() {
        return Err("it has no atoms".into());
    }
    Ok(file)
}

fn at_line(number: usize, cause: impl std::fmt::Display) -> String {
    format!("at line {number}, {cause}")
}

/// Fails once a model has too many atoms, so that a huge file is refused before it has all been read.
fn check_count(atoms: usize) -> Result<()> {
    if atoms > limits::ATOMS {
        Err(format!("it has more than {} atoms; save a part of it", limits::ATOMS))
    } else {
        Ok(())
    }
}

/// Three words as a position. No atom lies farther out than 32 bits can place it.
fn position(words: [&str; 3]) -> Option<Vec3> {
    let [x, y, z] = words.map(|word| word.trim().parse::<f32>().ok().filter(|number| number.abs() <= 1e6));
    Some(Vec3::new(x?, y?, z?))
}

/// The characters in some columns of a line, from 0, without the spaces around them.
fn columns(line: &str, range: std::ops::Range<usize>) -> &str {
    let byte = |column: usize| match line.is_ascii() {
        true => column.min(line.len()),
        false => line.char_indices().nth(column).map_or(line.len(), |(at, _)| at),
    };
    line[byte(range.start)..byte(range.end)].trim()
}

/// Adds a model to a file, unless it is empty.
fn add_model(file: &mut MoleculeFile, topology: Topology, positions: Vec<Vec3>) {
    let is_like = |first: &Topology| {
        let is_same = |(own, other): (&flyby_molecule::file::Atom, &flyby_molecule::file::Atom)| {
            (own.element, &own.name, own.residue) == (other.element, &other.name, other.residue)
        };
        let has_same_bonds = !topology.has_all_bonds || first.bonds == topology.bonds;
        first.atoms.len() == topology.atoms.len()
            && first.atoms.iter().zip(&topology.atoms).all(is_same)
            && has_same_bonds
    };
    let is_as_first = file.models.first().and_then(|first| first.topology.as_ref()).is_some_and(is_like);
    file.models
        .extend((!positions.is_empty()).then(|| Model { topology: (!is_as_first).then_some(topology), positions }));
}
