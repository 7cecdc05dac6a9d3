//! Tripos MOL2. Each molecule of a file is a model.

use std::collections::HashMap;

use flyby_molecule::file::{Bond, BondOrder, Topology};
use flyby_molecule::{Element, MoleculeFile, Residue};
use glam::Vec3;

use super::{Result, add_model, at_line, check_count, element, position};

#[derive(Default)]
struct Record<'a> {
    topology: Topology,
    positions: Vec<Vec3>,
    indices: HashMap<&'a str, u32>,
    substructure: Option<[&'a str; 2]>,
    /// The number of atoms that its heading announces, and the line of that.
    announced: Option<(usize, usize)>,
}

impl<'a> Record<'a> {
    fn add_atom(&mut self, [id, name, x, y, z, kind, number, residue]: [&'a str; 8]) -> Result<()> {
        let place = position([x, y, z])
            .filter(|_| !kind.is_empty())
            .ok_or("an atom needs its number, its name, x, y, z and its type")?;
        if self.substructure.replace([number, residue]) != Some([number, residue]) {
            // The name of a residue ends with its number, as in ASP25.
            let letters = residue.trim_end_matches(|own: char| own.is_ascii_digit());
            let is_named = !letters.is_empty() && letters.chars().all(|own| own.is_ascii_alphanumeric());
            self.topology.start(Residue {
                name: if is_named { letters.to_uppercase() } else { "LIG".into() }.into(),
                number: residue[letters.len()..].parse().or(number.parse()).unwrap_or(1),
                chain: "A".into(),
                ..Residue::default()
            });
        }
        // A SYBYL type starts with its element, as in C.ar. AMBER's are in small letters, and its "ca" is no calcium.
        let symbol = kind
            .split('.')
            .next()
            .filter(|symbol| symbol.starts_with(char::is_uppercase) && !symbol.chars().skip(1).any(char::is_uppercase));
        let element = symbol.and_then(Element::named).or_else(|| element::guessed(name, residue));
        self.indices.insert(id, self.positions.len() as u32);
        self.topology.push(element.unwrap_or_default(), name.to_uppercase().into(), 0.0);
        self.positions.push(place);
        check_count(self.positions.len())
    }

    fn add_bond(&mut self, ends: [&str; 2], kind: &str) -> Result<()> {
        let [Some(&first), Some(&second)] = ends.map(|end| self.indices.get(end)) else {
            return Err("a bond needs its number, two atoms that are listed above, and its type".into());
        };
        let order = match kind {
            "2" => BondOrder::Double,
            "3" => BondOrder::Triple,
            "ar" => BondOrder::Aromatic,
            _ => BondOrder::Single,
        };
        self.topology.bonds.extend((kind != "nc" && first != second).then_some(Bond { atoms: [first, second], order }));
        self.topology.has_all_bonds = true;
        Ok(())
    }

    fn finish(mut self, file: &mut MoleculeFile) -> Result<()> {
        if let Some((atoms, line)) = self.announced.filter(|(atoms, _)| *atoms != self.positions.len()) {
            return Err(at_line(line, format!("{atoms} atoms are announced, but {} follow", self.positions.len())));
        }
        // Some programs name each atom by its element alone. Numbering them lets a script tell them apart.
        let atoms = &mut self.topology.atoms;
        if self.topology.residues.len() == 1
            && atoms.iter().all(|atom| atom.name.eq_ignore_ascii_case(atom.element.symbol()))
        {
            *atoms = Topology::of_elements(atoms.iter().map(|atom| atom.element)).atoms;
        }
        add_model(file, self.topology, self.positions);
        Ok(())
    }
}

pub fn read(text: &str) -> Result<MoleculeFile> {
    let mut file = MoleculeFile::default();
    let mut record = Record::default();
    let mut section = ("", 0);
    for (line, number) in
        text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty() && !line.starts_with('#'))
    {
        if let Some(name) = line.strip_prefix("@<TRIPOS>") {
            section = (name, number);
            if name == "MOLECULE" {
                std::mem::take(&mut record).finish(&mut file)?;
            }
            continue;
        }
        let mut words = line.split_whitespace();
        let words = [0; 8].map(|_| words.next().unwrap_or(""));
        match section {
            ("MOLECULE", start) if number == start + 2 => {
                record.announced = words[0].parse().ok().map(|atoms| (atoms, number));
            }
            ("ATOM", _) => record.add_atom(words).map_err(|cause| at_line(number, cause))?,
            ("BOND", _) => record.add_bond([words[1], words[2]], words[3]).map_err(|cause| at_line(number, cause))?,
            _ => {}
        }
    }
    record.finish(&mut file)?;
    if file.models.is_empty() { Err("it has no section @<TRIPOS>ATOM".into()) } else { Ok(file) }
}
