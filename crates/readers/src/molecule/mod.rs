//! PDB and mmCIF: the atoms of the first model, each at its likeliest position.

pub mod cif;
mod element;
pub mod pdb;

use pdbtbx::Element;
use serde::Serialize;

#[derive(Serialize)]
pub struct ReadStructure {
    models: usize,
    atoms: Vec<ReadAtom>,
}

#[derive(Serialize)]
struct ReadAtom {
    element: String,
    name: String,
    residue: String,
    number: isize,
    chain: String,
    position: [f64; 3],
    /// Van der Waals, and covalent.
    radii: [f64; 2],
}

/// An atom as a file lists it, once for each of its alternate locations.
struct AtomSite {
    element: Option<Element>,
    name: String,
    residue: String,
    number: isize,
    /// Tells apart residues of one number.
    insertion: String,
    chain: String,
    position: [f64; 3],
    /// Empty for an atom that has one location.
    alternate: String,
    occupancy: f64,
}

/// The label of the alternate locations in a residue that are most often taken, or the first of several that tie.
fn likeliest(residue: &[AtomSite]) -> &str {
    let mut totals: Vec<(&str, f64, f64)> = Vec::new();
    for site in residue.iter().filter(|site| !site.alternate.is_empty()) {
        match totals.iter_mut().take(64).find(|(label, ..)| *label == site.alternate) {
            Some((_, sum, count)) => (*sum, *count) = (*sum + site.occupancy, *count + 1.0),
            None => totals.push((&site.alternate, site.occupancy, 1.0)),
        }
    }
    totals.iter().rev().max_by(|a, b| (a.1 / a.2).total_cmp(&(b.1 / b.2))).map_or("", |best| best.0)
}

impl ReadStructure {
    /// A residue is a run of sites. Its number alone does not tell it, since programs start counting again.
    fn of(models: usize, sites: &[AtomSite]) -> Result<Self, String> {
        let mut atoms = Vec::new();
        for residue in sites.chunk_by(|a, b| (a.number, &a.insertion, &a.chain) == (b.number, &b.insertion, &b.chain)) {
            let chosen = likeliest(residue);
            atoms.extend(
                residue.iter().filter(|site| site.alternate.is_empty() || site.alternate == chosen).map(ReadAtom::from),
            );
        }
        if atoms.is_empty() {
            return Err("it has no atoms; it needs ATOM or HETATM records".into());
        }
        Ok(Self { models: models.max(1), atoms })
    }
}

impl From<&AtomSite> for ReadAtom {
    fn from(site: &AtomSite) -> Self {
        let radii = site.element.map(|element| element.atomic_radius());
        Self {
            element: site.element.map(element::symbol).unwrap_or_default(),
            name: site.name.to_uppercase(),
            residue: site.residue.to_uppercase(),
            number: site.number,
            chain: if site.chain.is_empty() { "A".into() } else { site.chain.clone() },
            position: site.position,
            radii: radii.map_or([1.7, 0.75], |radii| [radii.van_der_waals.unwrap_or(2.0), radii.covalent_single]),
        }
    }
}
