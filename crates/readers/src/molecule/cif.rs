//! The atoms of an mmCIF file.

use std::io::BufReader;

use pdbtbx::{Format, PDBError, ReadOptions, StrictnessLevel};

use super::{AtomSite, ReadStructure, element};

/// The file with all but its heading and its table of atoms blanked out. The library is strict about much that does not
/// matter here, such as a unit cell of unknown size.
fn only_atoms(text: &str) -> String {
    let lines: Vec<&str> = text.lines().collect();
    let is_heading = |line: &&str| line.trim_start().starts_with("_atom_site.");
    let ends_table = |line: &&str| ["_", "loop_", "data_"].iter().any(|start| line.trim_start().starts_with(start));
    let first = lines.iter().position(is_heading).unwrap_or(lines.len());
    let end = first + lines[first..].iter().take_while(|line| is_heading(line) || !ends_table(line)).count();
    let start = lines[..first].iter().rposition(|line| line.trim() == "loop_").unwrap_or(first);
    let heading = lines.iter().position(|line| line.trim_start().starts_with("data_"));
    let kept = |index: usize| (start..end).contains(&index) || Some(index) == heading;
    lines.iter().enumerate().flat_map(|(index, line)| [if kept(index) { line } else { "" }, "\n"]).collect()
}

fn explain(errors: Vec<PDBError>) -> String {
    let Some(first) = errors.iter().find(|error| error.fails(StrictnessLevel::Loose)) else {
        return "it is damaged".into();
    };
    let context = first.context().to_string();
    let line = context.lines().find_map(|line| line.split_once('│')?.0.trim().parse::<usize>().ok());
    let place = line.map(|line| format!("at line {line}, ")).unwrap_or_default();
    format!("{place}{}: {}", first.short_description(), first.long_description())
}

pub fn read(text: &str) -> Result<ReadStructure, String> {
    let mut options = ReadOptions::new();
    options.set_format(Format::Mmcif).set_level(StrictnessLevel::Loose).set_only_atomic_coords(true);
    let (structure, _) = options.read_raw(BufReader::new(only_atoms(text).as_bytes())).map_err(explain)?;

    let mut sites = Vec::new();
    for chain in structure.models().take(1).flat_map(|model| model.chains()) {
        for (residue, conformer) in
            chain.residues().flat_map(|residue| residue.conformers().map(move |conformer| (residue, conformer)))
        {
            sites.extend(conformer.atoms().map(|atom| AtomSite {
                element: atom.element().copied().or_else(|| element::guessed(atom.name(), conformer.name())),
                name: atom.name().into(),
                residue: conformer.name().into(),
                number: residue.serial_number(),
                insertion: residue.insertion_code().unwrap_or_default().into(),
                chain: chain.id().into(),
                position: atom.pos().into(),
                alternate: conformer.alternative_location().unwrap_or_default().into(),
                occupancy: atom.occupancy(),
            }));
        }
    }
    ReadStructure::of(structure.model_count(), &sites)
}
