//! B-DNA. In a nucleotide's own frame the helix's axis is z, and its strand runs 5′ to 3′ along that.

use std::sync::LazyLock;

use flyby_animation::Name;
use flyby_base::{Result, fail, fingerprint, limits, quoted, table};
use glam::{DAffine3, DVec3};
use serde::Deserialize;

use crate::file::Topology;
use crate::{Coloring, Element, ListKind, Molecule, Recipe, Residue, ResidueKind, Scheme, Structure};

/// The twist and the rise from one pair to the next, in degrees and ångströms.
pub(crate) const TWIST: f64 = 36.0;
const RISE: f64 = 3.38;
pub(crate) const BASES: [char; 4] = ['A', 'C', 'G', 'T'];
/// The transform from a nucleotide's partner to itself.
pub(crate) const ACROSS: DAffine3 = DAffine3::from_cols(DVec3::X, DVec3::NEG_Y, DVec3::NEG_Z, DVec3::ZERO);

#[derive(Deserialize)]
struct NucleotideRow {
    base: char,
    atom: Name,
    element: Name,
    x: f64,
    y: f64,
    z: f64,
}

static ROWS: LazyLock<Vec<NucleotideRow>> = LazyLock::new(|| table!("molecules/bdna_nucleotides.csv"));

/// Gives the transform from the frame of the nucleotide so many places towards the 3′ end.
pub(crate) fn along(places: f64) -> DAffine3 {
    DAffine3::from_translation(DVec3::Z * RISE * places) * DAffine3::from_rotation_z((TWIST * places).to_radians())
}

/// The middle of the bond to the next nucleotide.
pub(crate) fn joint() -> DVec3 {
    let place = |name: &str| {
        ROWS.iter().find(|row| *row.atom == *name).map_or(DVec3::ZERO, |row| DVec3::new(row.x, row.y, row.z))
    };
    place("O3'").midpoint(along(1.0).transform_point3(place("P")))
}

pub(crate) fn complement(base: usize) -> usize {
    3 - base
}

/// Reads a sequence as indices of `BASES`. Case, spaces, digits and a FASTA title do not count.
pub fn parse(text: &str) -> Result<Vec<usize>> {
    let lines = text.lines().filter(|line| !line.starts_with('>'));
    let letters =
        lines.flat_map(str::chars).filter(|c| !c.is_whitespace() && !c.is_ascii_digit() && !"-'′’".contains(*c));
    let base = |(index, letter): (usize, char)| match BASES.iter().position(|base| base.eq_ignore_ascii_case(&letter)) {
        Some(base) => Ok(base),
        None => fail!("base {} is {}; DNA has only A, C, G and T", index + 1, quoted(&letter.to_string())),
    };
    let bases = letters.enumerate().map(base).collect::<Result<Vec<_>>>()?;
    if !(1..=limits::BASES).contains(&bases.len()) {
        fail!("a sequence has 1 to {} bases, not {}", limits::BASES, bases.len());
    }
    Ok(bases)
}

/// Each nucleotide is given by its base, its chain, its number and its frame.
fn structure<'a>(nucleotides: impl Iterator<Item = (usize, &'a str, usize, DAffine3)>, id: u128) -> Structure {
    let mut topology = Topology::default();
    let mut positions = Vec::new();
    for (base, chain, number, pose) in nucleotides {
        let name = format!("D{}", BASES[base]).into();
        topology.start(Residue { name, number: number as i64, chain: chain.into(), ..Residue::default() });
        for row in ROWS.iter().filter(|row| row.base == BASES[base]) {
            topology.push(Element::named(&row.element).unwrap_or_default(), row.atom.clone(), 0.0);
            positions.push(pose.transform_point3(DVec3::new(row.x, row.y, row.z)).as_vec3());
        }
    }
    let mut structure = Structure::new(id, topology, positions, true);
    // Even a lone nucleotide is drawn as a part of a strand.
    structure.residues.iter_mut().for_each(|residue| residue.kind = ResidueKind::Nucleic);
    structure
}

/// The frame of the first strand's nucleotide at `index`, in a helix of `count` that stands along y about the origin.
pub(crate) fn upright(index: usize, count: usize) -> DAffine3 {
    let top = index as f64 + 1.0 - count as f64;
    let last = count as f64 - 1.0;
    // So turned that when the top pair opens, the strands lean to the right and to the left.
    let base =
        DAffine3::from_rotation_x(-90f64.to_radians()) * DAffine3::from_translation(DVec3::Z * RISE * last / 2.0);
    base * DAffine3::from_rotation_z(-108f64.to_radians()) * along(top)
}

/// Chain A is the sequence, from the bottom up, and chain B its complement.
pub fn helix(bases: &[usize], single: bool) -> Structure {
    let count = bases.len();
    let first = bases.iter().enumerate().map(|(index, &base)| (base, "A", index + 1, upright(index, count)));
    let second = (bases.iter().enumerate().rev())
        .map(|(index, &base)| (complement(base), "B", count - index, upright(index, count) * ACROSS));
    structure(first.chain(second.filter(|_| !single)), fingerprint(&(bases, single)))
}

pub(crate) fn nucleotide(base: usize, chain: &str, scheme: Scheme) -> Result<Molecule> {
    let structure = structure([(base, chain, 1, DAffine3::IDENTITY)].into_iter(), fingerprint(&(base, chain)));
    let coloring = Coloring { scheme: Some(scheme), carbons: None };
    let mut molecule = Molecule::of(structure, &Recipe { coloring, hydrogens: true, ..Recipe::default() })?;
    molecule.lists[ListKind::Ribbons as usize] = molecule.ribbon_of_nucleotide();
    molecule.lists[ListKind::Trace as usize] = molecule.trace_of_nucleotide();
    Ok(molecule)
}
