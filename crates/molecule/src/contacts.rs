//! Finds hydrogen bonds from the distances and angles of their heavy atoms, since most structures have no hydrogens.

use flyby_mesh::Neighbours;
use flyby_mesh::molecular::BondOrder;
use glam::Vec3;

use crate::{Element, Molecule, Structure};

/// Nearer atoms than this clash, or are covalently bonded.
const SHORTEST: f32 = 2.2;
/// The cosine of the least angle between a hydrogen bond and any covalent one at its ends: 90 degrees, less a little.
const SHARPEST: f32 = 0.05;

/// A molecule, with the positions of all its structure's atoms in a space that it shares with another.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub molecule: &'a Molecule,
    pub positions: &'a [Vec3],
}

/// Whether an atom can give a hydrogen, and whether it can take one.
fn roles(structure: &Structure, atom: u32) -> [bool; 2] {
    let element = |atom: u32| structure.atoms[atom as usize].element;
    let links = structure.adjacency.links(atom);
    let has = |order: BondOrder| links.iter().any(|(_, bond)| structure.bonds[*bond as usize].order == order);
    let hydrogens = links.iter().filter(|(other, _)| element(*other) == Element::H).count();
    let heavy = links.len() - hydrogens;
    match element(atom) {
        Element::O => {
            // Both oxygens of an acid have lost their hydrogens, though only one bond is drawn double.
            let is_double = |&(_, bond): &(u32, u32)| structure.bonds[bond as usize].order != BondOrder::Single;
            let has_oxo = |centre: u32| {
                structure.adjacency.links(centre).iter().any(|link| element(link.0) == Element::O && is_double(link))
            };
            [hydrogens > 0 || heavy == 0 || (heavy == 1 && !has_oxo(links[0].0)), true]
        }
        Element::N => {
            let is_unsaturated = has(BondOrder::Aromatic) || has(BondOrder::Double);
            let is_imine = has(BondOrder::Triple) || (heavy == 2 && has(BondOrder::Double));
            let is_in_tryptophan = &*structure.atoms[atom as usize].name == "NE1";
            let accepts =
                hydrogens == 0 && (has(BondOrder::Triple) || (heavy == 2 && is_unsaturated && !is_in_tryptophan));
            let is_in_arginine = &*structure.residue_of(atom).name == "ARG";
            [hydrogens > 0 || is_in_arginine || (heavy < 3 && !is_imine), accepts && !is_in_arginine]
        }
        _ => [false; 2],
    }
}

impl Side<'_> {
    fn polar_atoms(&self) -> Vec<(u32, [bool; 2])> {
        let all = self.molecule.shown.iter().map(|&atom| (atom, roles(&self.molecule.structure, atom)));
        all.filter(|(_, roles)| roles.contains(&true)).collect()
    }

    /// Whether a place lies on the side of an atom that its other bonds leave free.
    fn is_open(&self, atom: u32, place: Vec3) -> bool {
        let structure = &self.molecule.structure;
        let own = self.positions[atom as usize];
        let way = (place - own).normalize_or_zero();
        let mut heavy =
            structure.adjacency.of(atom).filter(|&other| structure.atoms[other as usize].element != Element::H);
        heavy.all(|other| (self.positions[other as usize] - own).normalize_or_zero().dot(way) < SHARPEST)
    }
}

/// The pairs of an atom of each that are hydrogen-bonded, and no farther apart than `longest`.
pub fn hydrogen_bonds([own, other]: [Side; 2], longest: f32) -> Vec<[u32; 2]> {
    let structure = &own.molecule.structure;
    let is_one = structure.family == other.molecule.structure.family;
    let theirs = other.polar_atoms();
    let neighbours =
        Neighbours::new(&theirs.iter().map(|(atom, _)| other.positions[*atom as usize]).collect::<Vec<_>>(), longest);
    let mut pairs = Vec::new();
    let mut found = Vec::new();
    for (atom, [gives, takes]) in own.polar_atoms() {
        let place = own.positions[atom as usize];
        neighbours.find(place, &mut found);
        for &(index, _) in found.iter().filter(|(_, squared)| *squared > SHORTEST * SHORTEST) {
            let (partner, [partner_gives, partner_takes]) = theirs[index as usize];
            let is_repeated = is_one && partner < atom && own.molecule.has(partner) && other.molecule.has(atom);
            let near = || structure.adjacency.of(atom).flat_map(|next| structure.adjacency.of(next));
            let is_kin = is_one
                && near()
                    .any(|second| second == partner || structure.adjacency.of(second).any(|third| third == partner));
            let is_open = own.is_open(atom, other.positions[partner as usize]) && other.is_open(partner, place);
            if ((gives && partner_takes) || (takes && partner_gives)) && is_open && !is_repeated && !is_kin {
                pairs.push([atom, partner]);
            }
        }
    }
    pairs
}
