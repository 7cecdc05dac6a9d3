//! Structures in mmCIF. Chains and residues go by the author's names and numbers, as in papers and PDB files.

use std::collections::{HashMap, HashSet};

use flyby_base::limits;
use flyby_molecule::file::{Assembly, Copies};
use flyby_molecule::{Element, MoleculeFile, Secondary};
use glam::DAffine3;

use super::cif::Block;
use super::sites::{self, AtomSite, ResiduePlace, Stretch};
use super::{Result, add_model, check_count, component, position};

fn place<'a>([chain, number, insertion]: [&'a str; 3]) -> ResiduePlace<'a> {
    ResiduePlace { chain, number: number.parse().unwrap_or(1), insertion: insertion.chars().next() }
}

/// The helices and the strands, and the name of each sheet.
fn stretches<'a>(block: &Block<'a>) -> Result<(Vec<Stretch<'a>>, HashSet<&'a str>)> {
    let mut found = Vec::new();
    let mut sheets = HashSet::new();
    for table in ["struct_conf", "struct_sheet_range"] {
        let columns = [
            "conf_type_id|sheet_id",
            "beg_auth_asym_id|beg_label_asym_id",
            "beg_auth_seq_id|beg_label_seq_id",
            "pdbx_beg_pdb_ins_code",
            "end_auth_asym_id|end_label_asym_id",
            "end_auth_seq_id|end_label_seq_id",
            "pdbx_end_pdb_ins_code",
        ];
        for [kind, a, b, c, d, e, f] in block.rows(table, columns)? {
            // AlphaFold lists strands, turns and bends among the helices. A polyproline helix is drawn as a loop.
            let secondary = match kind {
                _ if table == "struct_sheet_range" || kind == "STRN" => Secondary::Strand,
                _ if kind.starts_with("HELX") && !kind.contains("_PP_") => Secondary::Helix,
                _ => continue,
            };
            sheets.extend((secondary == Secondary::Strand).then_some(kind));
            found.push((secondary, [place([a, b, c]), place([d, e, f])]));
        }
    }
    Ok((found, sheets))
}

/// The transforms of an expression such as `1,2`, `(1-60)` or `(X0)(1-5,11)`, in which brackets in a row multiply.
fn transforms(expression: &str, operators: &HashMap<&str, DAffine3>) -> Option<Vec<DAffine3>> {
    let mut products = vec![DAffine3::IDENTITY];
    for group in expression.split(['(', ')']).filter(|group| !group.trim().is_empty()) {
        let mut factors = Vec::new();
        for item in group.split(',').map(str::trim) {
            match item.split_once('-').and_then(|(first, last)| Some(first.parse::<u32>().ok()?..=last.parse().ok()?)) {
                Some(range) => {
                    factors.extend(range.map(|id| operators.get(&*id.to_string())).collect::<Option<Vec<_>>>()?);
                }
                None => factors.push(operators.get(item)?),
            }
            if products.len() * factors.len() > limits::COPIES {
                return None;
            }
        }
        products = products.iter().flat_map(|product| factors.iter().map(move |factor| *product * **factor)).collect();
    }
    Some(products)
}

fn read_assemblies(block: &Block, file: &mut MoleculeFile) -> Result<()> {
    let columns = [
        "id",
        "matrix[1][1]",
        "matrix[2][1]",
        "matrix[3][1]",
        "matrix[1][2]",
        "matrix[2][2]",
        "matrix[3][2]",
        "matrix[1][3]",
        "matrix[2][3]",
        "matrix[3][3]",
        "vector[1]",
        "vector[2]",
        "vector[3]",
    ];
    let mut operators = HashMap::new();
    for [id, entries @ ..] in block.rows("pdbx_struct_oper_list", columns)? {
        let entries = entries.map(|entry| entry.parse().unwrap_or(f64::NAN));
        operators
            .extend(entries.iter().all(|entry| entry.abs() < 1e6).then(|| (id, DAffine3::from_cols_array(&entries))));
    }
    let rows: Vec<_> =
        block.rows("pdbx_struct_assembly_gen", ["assembly_id", "oper_expression", "asym_id_list"])?.collect();
    for parts in rows.chunk_by(|a, b| a[0] == b[0]).take(200) {
        let copies = |&[_, expression, chains]: &[&str; 3]| {
            Some(Copies {
                chains: chains.split(',').map(|chain| chain.trim().into()).collect(),
                transforms: transforms(expression, &operators)?,
            })
        };
        match parts.iter().take(1000).map(copies).collect::<Option<Assembly>>() {
            Some(assembly) => file.assemblies.push(assembly),
            None => file.skipped.push(format!(
                "its assembly {}, whose operators are missing or make over {} copies",
                parts[0][0],
                limits::COPIES
            )),
        }
    }
    Ok(())
}

pub fn read(text: &str) -> Result<MoleculeFile> {
    let block = Block::with(text, &["atom_site", "chem_comp_atom"])?;
    if block.has("atom_site_fract_x") {
        return Err("it is a crystal's cell, in fractional coordinates; export the molecule as MOL2, SDF or XYZ".into());
    }
    if !block.has("atom_site") {
        return if block.has("chem_comp_atom") {
            component::read(&block)
        } else {
            Err("it has no table _atom_site or _chem_comp_atom".into())
        };
    }
    let (stretches, sheets) = stretches(&block)?;
    let helices = stretches.iter().filter(|(secondary, _)| *secondary == Secondary::Helix).count();
    let mut file = MoleculeFile { helices, sheets: sheets.len(), ..MoleculeFile::default() };
    read_assemblies(&block, &mut file)?;
    let templates = component::templates(&block)?;
    let mut finish = |sites: &mut Vec<AtomSite>| {
        let (mut topology, kept) = sites::gathered(sites, &stretches);
        if file.models.is_empty() {
            topology.bonds = component::bonds(&topology, &templates);
        }
        add_model(&mut file, topology, kept.iter().map(|site| site.position).collect());
        sites.clear();
    };
    let columns = [
        "pdbx_pdb_model_num",
        "type_symbol",
        "auth_atom_id|label_atom_id",
        "auth_comp_id|label_comp_id",
        "auth_asym_id|label_asym_id",
        "auth_seq_id|label_seq_id",
        "pdbx_pdb_ins_code",
        "label_asym_id",
        "cartn_x",
        "cartn_y",
        "cartn_z",
        "label_alt_id",
        "occupancy",
        "b_iso_or_equiv",
    ];
    let mut sites = Vec::new();
    let mut last_model = None;
    for row in block.rows("atom_site", columns)? {
        let [
            model,
            symbol,
            name,
            residue,
            chain,
            number,
            insertion,
            assembly_chain,
            x,
            y,
            z,
            alternate,
            occupancy,
            b_factor,
        ] = row;
        if last_model.replace(model).is_some_and(|last| last != model) {
            finish(&mut sites);
        }
        sites.push(AtomSite {
            serial: "",
            element: Element::named(symbol),
            name,
            residue,
            place: place([chain, number, insertion]),
            assembly_chain,
            position: position([x, y, z])
                .ok_or_else(|| block.at(x, "Cartn_x, Cartn_y and Cartn_z are not three numbers within 1e6"))?,
            alternate,
            occupancy: occupancy.parse().unwrap_or(1.0),
            b_factor: b_factor.parse().ok().filter(|own: &f32| own.is_finite()).unwrap_or(0.0),
        });
        check_count(sites.len())?;
    }
    finish(&mut sites);
    file.is_predicted = block.has("ma_qa_metric") || (!block.has("exptl") && sites::looks_predicted(&file));
    Ok(file)
}
