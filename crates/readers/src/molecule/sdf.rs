//! MDL's MOL files, V2000 and V3000, and SDF, which is a series of them. Each record is a model.

use std::collections::HashMap;

use flyby_molecule::file::{Bond, BondOrder, Topology};
use flyby_molecule::{Element, MoleculeFile};
use glam::Vec3;

use super::{Result, add_model, at_line, check_count, columns, position};

/// The usual length of a bond, for a flat sketch whose units are the screen's.
const BOND_LENGTH: f32 = 1.45;

/// A line, and its number in the file.
type Line<'a> = (&'a str, usize);

#[derive(Default)]
struct Record {
    elements: Vec<Element>,
    positions: Vec<Vec3>,
    bonds: Vec<Bond>,
}

fn order(code: &str) -> BondOrder {
    match code {
        "2" => BondOrder::Double,
        "3" => BondOrder::Triple,
        "4" => BondOrder::Aromatic,
        _ => BondOrder::Single,
    }
}

impl Record {
    /// A symbol such as R or * stands for any group, and has no element.
    fn add_atom(&mut self, symbol: &str, place: Option<Vec3>, number: usize) -> Result<()> {
        let place = place.filter(|_| !symbol.is_empty());
        self.positions.push(
            place.ok_or_else(|| {
                at_line(number, "an atom needs x, y, z and its element; is the count of atoms right?")
            })?,
        );
        self.elements.push(Element::named(symbol).unwrap_or_default());
        check_count(self.elements.len())
    }

    fn add_bond(&mut self, [first, second]: [Option<u32>; 2], code: &str, number: usize) -> Result<()> {
        let count = self.elements.len();
        let atoms =
            first.zip(second).filter(|(first, second)| first != second && (*first.max(second) as usize) < count);
        let atoms =
            atoms.ok_or_else(|| at_line(number, format!("a bond needs two of the {count} atoms, and its order")))?;
        self.bonds.push(Bond { atoms: atoms.into(), order: order(code) });
        Ok(())
    }

    /// The lines start with that of the counts. Past 99 its fields touch, so words serve only where columns do not.
    fn of_v2000(lines: &[Line]) -> Result<Self> {
        fn fields(line: &str) -> [&str; 3] {
            let fixed = [0, 3, 6].map(|start| columns(line, start..start + 3));
            let mut words = line.split_whitespace();
            if fixed[..2].iter().all(|field| field.parse::<u32>().is_ok()) {
                fixed
            } else {
                [0; 3].map(|_| words.next().unwrap_or(""))
            }
        }
        let (counts, number) = lines[0];
        let [Ok(atoms), Ok(bonds), _] = fields(counts).map(str::parse::<u16>).map(|count| count.map(usize::from))
        else {
            return Err(at_line(
                number,
                "the numbers of atoms and of bonds should stand here, on a record's fourth line",
            ));
        };
        let Some(lines) = lines.get(1..=atoms + bonds) else {
            return Err(at_line(
                number,
                format!("{atoms} atoms and {bonds} bonds are announced, but the record ends sooner"),
            ));
        };
        let mut record = Self::default();
        for &(line, number) in &lines[..atoms] {
            let mut words = line.split_whitespace();
            let [x, y, z, symbol] = [0; 4].map(|_| words.next().unwrap_or(""));
            match position([x, y, z]) {
                Some(place) if symbol.parse::<u32>().is_err() => record.add_atom(symbol, Some(place), number)?,
                _ => record.add_atom(
                    columns(line, 31..34),
                    position([0, 10, 20].map(|start| columns(line, start..start + 10))),
                    number,
                )?,
            }
        }
        for &(line, number) in &lines[atoms..] {
            let [first, second, code] = fields(line);
            record.add_bond([first, second].map(|end| end.parse::<u32>().ok()?.checked_sub(1)), code, number)?;
        }
        Ok(record)
    }

    fn of_v3000(lines: &[Line]) -> Result<Self> {
        let mut record = Self::default();
        let mut indices = HashMap::new();
        let mut section = String::new();
        let mut joined = String::new();
        for (line, number) in
            lines.iter().filter_map(|&(line, number)| Some((line.trim().strip_prefix("M  V30 ")?, number)))
        {
            // A hyphen at the end of a line carries it on.
            joined += line.strip_suffix('-').unwrap_or(line);
            if line.ends_with('-') {
                continue;
            }
            let whole = std::mem::take(&mut joined);
            let mut words = whole.split_whitespace();
            match ([0; 5].map(|_| words.next().unwrap_or("")), &*section) {
                (["END", "CTAB", ..], _) => return Ok(record),
                (["BEGIN", name, ..], _) => section = name.into(),
                (["END", ..], _) => section.clear(),
                ([id, symbol, x, y, z], "ATOM") => {
                    indices.insert(id.to_owned(), record.elements.len() as u32);
                    record.add_atom(symbol, position([x, y, z]), number)?;
                }
                ([_, code, first, second, _], "BOND") => {
                    record.add_bond([first, second].map(|id| indices.get(id).copied()), code, number)?;
                }
                _ => {}
            }
        }
        Err(at_line(lines[lines.len() - 1].1, "the record ends before its END CTAB; the file may be cut short"))
    }

    /// Gives a flat sketch bonds of a real length, and says whether it is one.
    fn scale_if_sketch(&mut self, says_flat: bool) -> bool {
        let length =
            |bond: &Bond| self.positions[bond.atoms[0] as usize].distance(self.positions[bond.atoms[1] as usize]);
        let is_heavy = |bond: &&Bond| bond.atoms.iter().all(|&atom| self.elements[atom as usize] != Element::H);
        let lengths: Vec<f32> = self.bonds.iter().filter(is_heavy).map(length).collect();
        let mean = lengths.iter().sum::<f32>() / lengths.len() as f32;
        let is_flat = self.positions.iter().all(|position| position.z == 0.0) && mean > 1e-3;
        let is_unreal = is_flat && !(1.08..2.4).contains(&mean);
        self.positions.iter_mut().filter(|_| is_unreal).for_each(|position| *position *= BOND_LENGTH / mean);
        is_unreal || (is_flat && says_flat)
    }
}

pub fn read(text: &str) -> Result<MoleculeFile> {
    let lines: Vec<Line> = text.lines().zip(1..).collect();
    let mut file = MoleculeFile::default();
    for lines in lines
        .split(|(line, _)| line.starts_with("$$$$"))
        .filter(|lines| lines.iter().any(|(line, _)| !line.trim().is_empty()))
    {
        // The title is often blank, and is then lost in pasting, so the counts are found by their version.
        let has_version =
            |(line, _): &Line| ["V2000", "V3000"].iter().any(|version| line.trim_end().ends_with(version));
        let Some((header, lines)) = lines
            .split_at_checked(lines.iter().position(has_version).unwrap_or(3))
            .filter(|(_, rest)| !rest.is_empty())
        else {
            return Err(at_line(
                lines[0].1,
                "a record needs three lines of heading, and then the numbers of its atoms and bonds",
            ));
        };
        let mut record = if lines[0].0.contains("V3000") { Record::of_v3000(lines) } else { Record::of_v2000(lines) }?;
        if record.positions.len() > 1 && record.positions.iter().all(|own| *own == record.positions[0]) {
            return Err(at_line(lines[0].1, "all its atoms lie at one point; save it with 3D coordinates"));
        }
        if record.scale_if_sketch(header.iter().any(|(line, _)| columns(line, 20..22) == "2D"))
            && file.models.is_empty()
        {
            file.skipped
                .push("depth, since it is a flat sketch; for its true shape, save it with 3D coordinates".into());
        }
        let has_all_bonds = !record.bonds.is_empty();
        add_model(
            &mut file,
            Topology { bonds: record.bonds, has_all_bonds, ..Topology::of_elements(record.elements) },
            record.positions,
        );
    }
    Ok(file)
}
