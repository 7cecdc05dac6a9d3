//! The small molecules that every film has. `scripts/molecules.py` computes their table.

use std::sync::LazyLock;

use flyby_base::{Result, fingerprint, table};
use glam::Vec3;
use serde::Deserialize;

use crate::file::{Bond, BondOrder, Topology};
use crate::{Element, Molecule, Recipe, Structure};

#[derive(Deserialize)]
struct MoleculeRow {
    name: String,
    /// The element, x, y and z of each.
    atoms: String,
    /// The indices of the two atoms of each. All other bonds are single.
    double_bonds: String,
}

static ROWS: LazyLock<Vec<MoleculeRow>> = LazyLock::new(|| table!("molecules/built_in.csv"));

impl MoleculeRow {
    fn molecule(&self) -> Result<Molecule> {
        let words: Vec<&str> = self.atoms.split(' ').collect();
        let atoms = words.as_chunks::<4>().0;
        let positions =
            atoms.iter().map(|[_, x, y, z]| Vec3::from([x, y, z].map(|own| own.parse().unwrap_or(0.0)))).collect();
        let ends: Vec<u32> = self.double_bonds.split(' ').filter_map(|end| end.parse().ok()).collect();
        let topology = Topology {
            bonds: ends.as_chunks().0.iter().map(|&atoms| Bond { atoms, order: BondOrder::Double }).collect(),
            ..Topology::of_elements(atoms.iter().map(|[symbol, ..]| Element::named(symbol).unwrap_or_default()))
        };
        Molecule::of(Structure::new(fingerprint(&self.name), topology, positions, true), &Recipe::default())
    }
}

/// Each with its name.
pub fn all() -> impl Iterator<Item = (&'static str, Molecule)> {
    ROWS.iter().map(|row| (&*row.name, row.molecule().expect("a bundled molecule has atoms")))
}
