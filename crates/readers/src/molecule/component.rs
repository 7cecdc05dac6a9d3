//! Chemical components: the archive's description of one ligand, and the bonds that a structure lists for its residues.

use std::collections::HashMap;

use flyby_molecule::file::{Bond, BondOrder, Topology};
use flyby_molecule::{Element, MoleculeFile, Residue};

use super::cif::Block;
use super::{Result, add_model, check_count, element, position};

/// For each kind of residue, its bonds by the names of their atoms.
pub(super) type Templates<'a> = HashMap<&'a str, Vec<([&'a str; 2], BondOrder)>>;

pub(super) fn templates<'a>(block: &Block<'a>) -> Result<Templates<'a>> {
    let mut templates = Templates::new();
    for [residue, first, second, order] in
        block.rows("chem_comp_bond", ["comp_id", "atom_id_1", "atom_id_2", "value_order|type"])?
    {
        let order = match order.get(..4).map(str::to_lowercase).as_deref() {
            Some("doub") => BondOrder::Double,
            Some("trip") => BondOrder::Triple,
            Some("arom" | "delo") => BondOrder::Aromatic,
            _ => BondOrder::Single,
        };
        templates.entry(residue).or_default().push(([first, second], order));
    }
    Ok(templates)
}

/// The bonds that the templates give to the atoms that are there.
pub(super) fn bonds(topology: &Topology, templates: &Templates) -> Vec<Bond> {
    let mut bonds = Vec::new();
    for (residue, template) in
        topology.residues.iter().filter_map(|residue| Some((residue, templates.get(&*residue.name)?)))
    {
        let atoms: HashMap<&str, u32> =
            residue.atoms.clone().map(|atom| (&*topology.atoms[atom as usize].name, atom)).collect();
        let bond =
            |&([a, b], order): &([&str; 2], BondOrder)| Some(Bond { atoms: [*atoms.get(a)?, *atoms.get(b)?], order });
        bonds.extend(
            template.iter().take(8 * atoms.len() + 400).filter_map(bond).filter(|bond| bond.atoms[0] != bond.atoms[1]),
        );
    }
    bonds
}

pub(super) fn read(block: &Block) -> Result<MoleculeFile> {
    const SETS: [[&str; 3]; 2] = [
        ["pdbx_model_cartn_x_ideal", "pdbx_model_cartn_y_ideal", "pdbx_model_cartn_z_ideal"],
        ["model_cartn_x|x", "model_cartn_y|y", "model_cartn_z|z"],
    ];
    let mut topology = Topology::default();
    let mut names = Vec::new();
    for [residue, name, symbol] in block.rows("chem_comp_atom", ["comp_id", "atom_id", "type_symbol"])? {
        if names.is_empty() {
            topology.start(Residue { name: residue.into(), number: 1, chain: "A".into(), ..Residue::default() });
        }
        topology.push(
            Element::named(symbol).or_else(|| element::guessed(name, residue)).unwrap_or_default(),
            name.into(),
            0.0,
        );
        names.push(name);
        check_count(names.len())?;
    }
    // The ideal coordinates are the tidier, but some entries lack them or leave them at 0.
    let mut found = None;
    let mut lacking = None;
    for set in SETS {
        let positions: Vec<_> = block.rows("chem_comp_atom", set)?.map(position).collect();
        lacking = positions.iter().position(Option::is_none).or(lacking);
        let whole = positions.into_iter().collect::<Option<Vec<_>>>();
        found = found.or(whole.filter(|all| all.len() == 1 || all.iter().any(|own| *own != all[0])));
    }
    let Some(positions) = found else {
        let Some(name) = names.get(lacking.unwrap_or(0)) else { return Err("it has no atoms".into()) };
        return Err(block.at(name, format!("the atom {name} has no coordinates; download the ligand as SDF instead")));
    };
    topology.bonds = bonds(&topology, &templates(block)?);
    topology.has_all_bonds = !topology.bonds.is_empty();
    let mut file = MoleculeFile::default();
    add_model(&mut file, topology, positions);
    Ok(file)
}
