//! What PDB and mmCIF share: lists of atom sites, and stretches of secondary structure.

use std::collections::HashMap;

use flyby_molecule::file::Topology;
use flyby_molecule::{Element, MoleculeFile, Residue, Secondary};
use glam::Vec3;

/// An atom as a file lists it, once for each of its alternate locations.
pub(super) struct AtomSite<'a> {
    pub serial: &'a str,
    pub element: Option<Element>,
    pub name: &'a str,
    pub residue: &'a str,
    pub place: ResiduePlace<'a>,
    pub assembly_chain: &'a str,
    pub position: Vec3,
    /// Empty for an atom that has one location.
    pub alternate: &'a str,
    pub occupancy: f32,
    pub b_factor: f32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ResiduePlace<'a> {
    pub chain: &'a str,
    pub number: i64,
    pub insertion: Option<char>,
}

/// A helix or a strand, by its first and last residues.
pub(super) type Stretch<'a> = (Secondary, [ResiduePlace<'a>; 2]);

/// The label of the alternate locations in a residue that are most often taken, or the first of several that tie.
fn likeliest<'a>(residue: &[AtomSite<'a>]) -> &'a str {
    let mut totals: Vec<(&str, f32, f32)> = Vec::new();
    for site in residue.iter().filter(|site| !site.alternate.is_empty()) {
        match totals.iter_mut().take(64).find(|(label, ..)| *label == site.alternate) {
            Some((_, sum, count)) => (*sum, *count) = (*sum + site.occupancy, *count + 1.0),
            None => totals.push((site.alternate, site.occupancy, 1.0)),
        }
    }
    let mean = |(_, sum, count): &(&str, f32, f32)| (1000.0 * sum / count).round() as i64;
    totals.iter().rev().max_by_key(|own| mean(own)).map_or("", |best| best.0)
}

/// A model's atoms at their likeliest locations, with the site of each.
///
/// A residue is a run of sites. Its number alone does not tell it, since programs start counting again.
pub(super) fn gathered<'a, 'b>(sites: &'b [AtomSite<'a>], stretches: &[Stretch]) -> (Topology, Vec<&'b AtomSite<'a>>) {
    let mut topology = Topology::default();
    let mut kept = Vec::with_capacity(sites.len());
    let mut indices = HashMap::new();
    // Two kinds of residue may take turns at one place, as alternates.
    let are_together =
        |a: &AtomSite, b: &AtomSite| a.place == b.place && (a.residue == b.residue || !b.alternate.is_empty());
    for residue in sites.chunk_by(are_together) {
        let chosen = likeliest(residue);
        let own = || residue.iter().filter(|site| site.alternate.is_empty() || site.alternate == chosen);
        let Some(first) = own().next() else { continue };
        let ResiduePlace { chain, number, insertion } = first.place;
        indices.entry(first.place).or_insert(topology.residues.len());
        topology.start(Residue {
            name: first.residue.to_uppercase().into(),
            number,
            insertion,
            chain: if chain.is_empty() { "A" } else { chain }.into(),
            assembly_chain: first.assembly_chain.into(),
            ..Residue::default()
        });
        for site in own() {
            let element = site.element.or_else(|| super::element::guessed(site.name, site.residue));
            // Before 2007 the archive wrote a star for the prime in the names of a sugar's atoms.
            topology.push(
                element.unwrap_or_default(),
                site.name.to_uppercase().replace('*', "'").into(),
                site.b_factor,
            );
            kept.push(site);
        }
    }
    for (secondary, ends) in stretches {
        let [first, last] = ends.map(|end| indices.get(&end).copied());
        // An end that the model lacks is found by the numbers instead.
        let is_within = |residue: &Residue| (ends[0].number..=ends[1].number).contains(&residue.number);
        let residues = &mut topology.residues;
        let first = first
            .or_else(|| Some(last? + 1 - residues[..=last?].iter().rev().take_while(|own| is_within(own)).count()));
        let last = last
            .or_else(|| (first? + residues[first?..].iter().take_while(|own| is_within(own)).count()).checked_sub(1));
        let stretch = first.zip(last).and_then(|(first, last)| residues.get_mut(first..=last));
        stretch.into_iter().flatten().take(2000).for_each(|residue| residue.secondary = *secondary);
    }
    (topology, kept)
}

/// Whether the B-factors of a file that names no method look like a prediction's confidence: one high score to a residue.
pub(super) fn looks_predicted(file: &MoleculeFile) -> bool {
    let Some(Topology { atoms, residues, .. }) = file.models.first().and_then(|model| model.topology.as_ref()) else {
        return false;
    };
    let mean = atoms.iter().map(|atom| atom.b_factor).sum::<f32>() / atoms.len() as f32;
    let changes = || atoms.array_windows().filter(|[a, b]| a.b_factor != b.b_factor);
    atoms.len() > 4 * residues.len()
        && changes().all(|[a, b]| a.residue != b.residue)
        && 2 * changes().count() > residues.len()
        && atoms.iter().all(|atom| (10.0..=100.0).contains(&atom.b_factor))
        && mean > 50.0
}
