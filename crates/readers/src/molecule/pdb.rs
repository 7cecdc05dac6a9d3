//! PDB files, which have fixed columns.

use std::collections::{BTreeMap, HashMap};

use flyby_molecule::file::{Bond, BondOrder, Copies};
use flyby_molecule::{MoleculeFile, Secondary};
use glam::DAffine3;

use super::sites::{self, AtomSite, ResiduePlace, Stretch};
use super::{Result, add_model, at_line, check_count, columns, element, position};

/// All that a file says besides its atoms.
#[derive(Default)]
struct Header<'a> {
    file: MoleculeFile,
    stretches: Vec<Stretch<'a>>,
    sheets: std::collections::HashSet<&'a str>,
    /// How often a CONECT record names each pair of serial numbers. Twice means a double bond.
    connections: BTreeMap<[&'a str; 2], usize>,
    is_measured: bool,
}

/// `chain` and `number` are the columns at which those start.
fn place(line: &str, chain: usize, number: usize) -> ResiduePlace<'_> {
    let numeral = columns(line, number..number + 4);
    ResiduePlace {
        chain: columns(line, chain..chain + 1),
        // Past 9999, simulation programs write a residue's number with letters.
        number: numeral.parse().or_else(|_| i64::from_str_radix(numeral, 36)).unwrap_or(1),
        insertion: columns(line, number + 4..number + 5).chars().next(),
    }
}

/// Programs and people often leave off the columns after z.
fn site(line: &str, is_docking: bool) -> Option<AtomSite<'_>> {
    let mut place = place(line, 21, 22);
    let assembly_chain = place.chain;
    // CHARMM names segments in place of chains. Old entries of the archive have their code there, and then a line's number.
    if place.chain.is_empty() && !is_docking && columns(line, 72..76).starts_with(char::is_alphabetic) {
        place.chain = columns(line, 72..76);
    }
    Some(AtomSite {
        serial: columns(line, 6..11),
        element: element::of_column(columns(line, 76..if is_docking { 79 } else { 78 }), is_docking),
        name: columns(line, 12..16),
        residue: Some(columns(line, 17..21)).filter(|name| !name.is_empty()).unwrap_or("UNK"),
        place,
        assembly_chain,
        position: position([30, 38, 46].map(|start| columns(line, start..start + 8)))?,
        alternate: columns(line, 16..17),
        occupancy: columns(line, 54..60).parse().unwrap_or(1.0),
        b_factor: columns(line, 60..66).parse().ok().filter(|own: &f32| own.is_finite()).unwrap_or(0.0),
    })
}

impl<'a> Header<'a> {
    fn read(&mut self, line: &'a str) -> Result<()> {
        match columns(line, 0..6) {
            "HELIX" => {
                self.file.helices += 1;
                self.stretches.push((Secondary::Helix, [place(line, 19, 21), place(line, 31, 33)]));
            }
            "SHEET" => {
                self.sheets.insert(columns(line, 11..14));
                self.stretches.push((Secondary::Strand, [place(line, 21, 22), place(line, 32, 33)]));
            }
            "CONECT" => {
                for other in [11, 16, 21, 26].map(|start| columns(line, start..start + 5)) {
                    *self.connections.entry([columns(line, 6..11), other]).or_default() += 1;
                }
            }
            "EXPDTA" => self.is_measured = !line.contains("THEORETICAL"),
            "TITLE"
                if ["ALPHAFOLD", "ESMFOLD"].iter().any(|name| line.contains(name)) && line.contains("PREDICTION") =>
            {
                self.file.is_predicted = true;
            }
            "REMARK" if columns(line, 7..10) == "350" => self.read_assembly(columns(line, 10..72))?,
            _ => {}
        }
        Ok(())
    }

    fn read_assembly(&mut self, remark: &str) -> Result<()> {
        let assemblies = &mut self.file.assemblies;
        let (heading, chains) = remark.split_once(':').unwrap_or((remark, ""));
        let is_new_part = heading == "APPLY THE FOLLOWING TO CHAINS";
        if heading == "BIOMOLECULE" || (is_new_part && assemblies.is_empty()) {
            assemblies.push(Vec::new());
        }
        let Some(assembly) = assemblies.last_mut() else { return Ok(()) };
        assembly.extend(is_new_part.then(|| Copies { chains: Vec::new(), transforms: Vec::new() }));
        let Some(copies) = assembly.last_mut() else { return Ok(()) };
        if is_new_part || heading == "AND CHAINS" {
            let names = chains.split([',', ' ']).filter(|name| !name.is_empty());
            copies.chains.extend(names.map(|name| if name == "NULL" { "" } else { name }.into()));
        }
        let Some(row) = ["BIOMT1", "BIOMT2", "BIOMT3"].iter().position(|word| remark.starts_with(word)) else {
            return Ok(());
        };
        let numbers: Vec<f64> = remark
            .split_whitespace()
            .skip(2)
            .map_while(|word| word.parse().ok())
            .filter(|own: &f64| own.abs() < 1e6)
            .collect();
        copies.transforms.extend((row == 0).then_some(DAffine3::IDENTITY));
        let (Some(transform), &[x, y, z, shift]) = (copies.transforms.last_mut(), &numbers[..]) else {
            return Err(
                "a row of BIOMT needs its copy's number and four more, after a first row; mend or remove it".into()
            );
        };
        let mut entries = transform.to_cols_array_2d();
        entries.iter_mut().zip([x, y, z, shift]).for_each(|(column, entry)| column[row] = entry);
        *transform = DAffine3::from_cols_array_2d(&entries);
        Ok(())
    }

    fn add_model(&mut self, sites: &[AtomSite]) {
        if sites.is_empty() {
            return;
        }
        let (mut topology, kept) = sites::gathered(sites, &self.stretches);
        if self.file.models.is_empty() && !self.connections.is_empty() {
            let atoms: HashMap<&str, u32> = kept.iter().map(|site| site.serial).zip(0..).collect();
            let bond = |(&[a, b], &count): (&[&str; 2], &usize)| {
                let order =
                    [BondOrder::Double, BondOrder::Triple].get(count.checked_sub(2)?).filter(|_| !b.is_empty())?;
                Some(Bond { atoms: [*atoms.get(a)?, *atoms.get(b)?], order: *order })
            };
            topology.bonds = self.connections.iter().filter_map(bond).collect();
            let is_first_mention =
                |[a, b]: &&[&str; 2]| !b.is_empty() && (a < b || !self.connections.contains_key(&[*b, *a]));
            let link = |[a, b]: &[&str; 2]| Some([*atoms.get(a)?, *atoms.get(b)?]);
            topology.links = self.connections.keys().filter(is_first_mention).filter_map(link).collect();
        }
        add_model(&mut self.file, topology, kept.iter().map(|site| site.position).collect());
    }
}

/// With `joins_models`, they are copies in one assembly, and each copy's chains get names of their own.
pub fn read(text: &str, joins_models: bool) -> Result<MoleculeFile> {
    let ends_frames = has_frames(text);
    let is_docking =
        text.contains("\nTORSDOF") || text.lines().any(|line| is_atom(line) && columns(line, 76..80) == "OA");
    let mut header = Header::default();
    for (line, number) in text.lines().zip(1..).filter(|(line, _)| !is_atom(line)) {
        header.read(line).map_err(|cause| at_line(number, cause))?;
    }
    let mut sites = Vec::new();
    let mut total = 0;
    for (line, number) in text.lines().zip(1..) {
        if is_atom(line) {
            let cause = "x, y and z are not in columns 31 to 54; PDB is a format of fixed columns";
            sites.push(site(line, is_docking).ok_or_else(|| at_line(number, cause))?);
            total += 1;
            check_count(if joins_models { total } else { sites.len() })?;
        } else if ["MODEL", "ENDMDL"].contains(&columns(line, 0..6)) || (ends_frames && line.trim() == "END") {
            header.add_model(&std::mem::take(&mut sites));
        }
    }
    header.add_model(&sites);
    let mut file = MoleculeFile { sheets: header.sheets.len(), ..header.file };
    if file.models.is_empty() {
        return Err("it has no ATOM or HETATM records".into());
    }
    file.assemblies.retain(|assembly| !joins_models && assembly.iter().any(|copies| !copies.transforms.is_empty()));
    file.is_predicted |= !header.is_measured && sites::looks_predicted(&file);
    if joins_models {
        join_models(&mut file);
    }
    Ok(file)
}

fn is_atom(line: &str) -> bool {
    line.starts_with("ATOM") || line.starts_with("HETATM")
}

/// VMD parts the frames of a trajectory by END alone. So are files parted that were pasted together, but those differ.
fn has_frames(text: &str) -> bool {
    let mut parts =
        text.split("\nEND\n").map(|part| part.lines().filter(|line| is_atom(line)).map(|line| columns(line, 12..27)));
    parts.next().zip(parts.next()).is_some_and(|(first, second)| first.eq(second))
}

fn join_models(file: &mut MoleculeFile) {
    let later = file.models.split_off(1);
    let whole = &mut file.models[0];
    let first = whole.topology.clone().unwrap_or_default();
    let joined = whole.topology.get_or_insert_default();
    for (model, copy) in later.into_iter().zip(2..) {
        let own = model.topology.as_ref().unwrap_or(&first);
        for residue in &own.residues {
            joined.start(flyby_molecule::Residue {
                chain: format!("{}-{copy}", residue.chain).into(),
                ..residue.clone()
            });
            for atom in &own.atoms[residue.atoms.start as usize..residue.atoms.end as usize] {
                joined.push(atom.element, atom.name.clone(), atom.b_factor);
            }
        }
        whole.positions.extend(model.positions);
    }
}
