//! PDB and mmCIF: the atoms of the first model, each at its likeliest position.

use std::io::BufReader;

use pdbtbx::{Conformer, Format, PDB, PDBError, ReadOptions, StrictnessLevel};
use serde::Serialize;

#[derive(Serialize)]
pub struct Structure {
    models: usize,
    atoms: Vec<Atom>,
}

#[derive(Serialize)]
struct Atom {
    element: &'static str,
    name: String,
    residue: String,
    number: isize,
    chain: String,
    position: [f64; 3],
    /// Van der Waals, and covalent.
    radii: [f64; 2],
}

fn parse(text: &str, format: Format) -> Result<PDB, String> {
    let explain = |errors: Vec<PDBError>| {
        let first = errors.iter().find(|error| error.fails(StrictnessLevel::Loose));
        let line = first.and_then(|error| {
            let context = error.context().to_string();
            context.lines().find_map(|line| line.split_once('│')?.0.trim().parse::<usize>().ok())
        });
        let cause =
            first.map_or("it is damaged".into(), |it| format!("{}: {}", it.short_description(), it.long_description()));
        line.map_or(cause.clone(), |line| format!("at line {line}, {cause}"))
    };
    let mut options = ReadOptions::new();
    options.set_format(format).set_level(StrictnessLevel::Loose).set_only_atomic_coords(true);
    options.read_raw(BufReader::new(text.as_bytes())).map(|(structure, _)| structure).map_err(explain)
}

fn atoms(structure: &PDB) -> Result<Vec<Atom>, String> {
    let mut found = Vec::new();
    for chain in structure.models().take(1).flat_map(|model| model.chains()) {
        for residue in chain.residues() {
            let occupancy =
                |it: &&Conformer| it.atoms().map(|atom| atom.occupancy()).sum::<f64>() / it.atom_count().max(1) as f64;
            let Some(likeliest) = residue.conformers().rev().max_by(|a, b| occupancy(a).total_cmp(&occupancy(b)))
            else {
                continue;
            };
            for atom in likeliest.atoms() {
                let (element, (x, y, z)) = (atom.element(), atom.pos());
                let radii = element
                    .map(|it| it.atomic_radius())
                    .map_or([1.7, 0.75], |it| [it.van_der_waals.unwrap_or(2.0), it.covalent_single]);
                let (name, chain, number) = (atom.name().into(), chain.id().into(), residue.serial_number());
                found.push(Atom {
                    element: element.map_or("", |it| it.symbol()),
                    name,
                    residue: likeliest.name().into(),
                    number,
                    chain,
                    position: [x, y, z],
                    radii,
                });
            }
        }
    }
    if found.is_empty() { Err("it has no atoms; it needs ATOM or HETATM records".into()) } else { Ok(found) }
}

/// An atom's line with all its columns. Programs and people often leave off those after z.
fn whole(line: &str) -> Result<String, String> {
    let mut line: String = format!("{:<80}", line.trim_end())
        .chars()
        .map(|c| if c.is_ascii() && !c.is_control() { c } else { '?' })
        .take(80)
        .collect();
    if [30, 38, 46].iter().any(|&at| !line[at..at + 8].trim().parse::<f64>().is_ok_and(f64::is_finite)) {
        return Err("x, y and z are not in columns 31 to 54; PDB is a format of fixed columns".into());
    }
    for (columns, usual) in [(54..60, "  1.00"), (60..66, "  0.00"), (17..20, "UNK"), (21..22, "A"), (22..26, "   1")] {
        if line[columns.clone()].trim().is_empty() {
            line.replace_range(columns, usual);
        }
    }
    // Without an element, a name that starts in column 14 starts with one of one letter.
    if !line[76..78].trim().starts_with(char::is_alphabetic) {
        let letters: String = line[12..16].chars().filter(char::is_ascii_alphabetic).collect();
        let is_long =
            line.starts_with("HETATM") && line[12..].starts_with(char::is_alphabetic) && letters == line[17..20].trim();
        line.replace_range(76..78, &format!("{:>2}", &letters[..letters.len().min(1 + usize::from(is_long))]));
    }
    // Serial numbers overflow in large files, and nothing here needs them or the charge.
    line.replace_range(6..11, "    1");
    line.replace_range(78..80, "  ");
    Ok(line)
}

pub fn read_pdb(text: &str) -> Result<Structure, String> {
    // Only the first model's atoms are handed on, since the library is strict about records that do not matter here.
    let (mut models, mut kept, text) = (0, String::new(), text.replace("\r\n", "\n").replace('\r', "\n"));
    for (line, number) in text.lines().zip(1..) {
        models += usize::from(line.starts_with("MODEL"));
        if models <= 1 && (line.starts_with("ATOM") || line.starts_with("HETATM")) {
            kept += &whole(line).map_err(|cause| format!("at line {number}, {cause}"))?;
        }
        kept.push('\n');
    }
    if kept.trim().is_empty() {
        return Err("it has no ATOM or HETATM records".into());
    }
    Ok(Structure { models: models.max(1), atoms: atoms(&parse(&kept, Format::Pdb)?)? })
}

pub fn read_cif(text: &str) -> Result<Structure, String> {
    let structure = parse(text, Format::Mmcif)?;
    Ok(Structure { models: structure.model_count(), atoms: atoms(&structure)? })
}
