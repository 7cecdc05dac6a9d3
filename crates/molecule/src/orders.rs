//! Infers double, triple and aromatic bonds from lengths and angles, for files that do not give them. They are for pictures.

use flyby_base::Ordered;
use glam::Vec3;

use crate::file::{Bond, BondOrder};
use crate::{Element, Structure};

/// How far an atom of an aromatic ring may lie from its plane.
const PUCKER: f32 = 0.1;
/// The longest that the bonds of such a ring are, on average.
const AROMATIC_LENGTH: f32 = 1.425;

impl Structure {
    fn length(&self, [a, b]: [u32; 2]) -> f32 {
        self.positions[a as usize].distance(self.positions[b as usize])
    }

    fn element(&self, atom: u32) -> Element {
        self.atoms[atom as usize].element
    }

    /// The length of the sum of the directions of an atom's bonds. It is near 0 if they are flat or straight.
    fn lopsidedness(&self, atom: u32) -> f32 {
        let toward = |other: u32| (self.positions[other as usize] - self.positions[atom as usize]).normalize_or_zero();
        self.adjacency.of(atom).map(toward).sum::<Vec3>().length()
    }

    /// How many double bonds an atom has room for.
    fn room(&self, atom: u32) -> u8 {
        match (self.element(atom), self.adjacency.degree(atom)) {
            (Element::C | Element::N, 1 | 2) | (Element::O | Element::S, 1) | (Element::P, 4) | (Element::S, 3) => 1,
            (Element::C | Element::N, 3) => u8::from(self.lopsidedness(atom) < 0.55),
            (Element::S, 4) => 2,
            _ => 0,
        }
    }

    fn is_aromatic(&self, ring: &[u32]) -> bool {
        let points: Vec<Vec3> = ring.iter().map(|&atom| self.positions[atom as usize]).collect();
        let middle = points.iter().sum::<Vec3>() / points.len() as f32;
        let edges = || (0..ring.len()).map(|index| [index, (index + 1) % ring.len()]);
        let normal =
            edges().map(|[a, b]| (points[a] - middle).cross(points[b] - middle)).sum::<Vec3>().normalize_or_zero();
        let has_sulphur = |ends: &[usize; 2]| ends.iter().any(|&end| self.element(ring[end]) == Element::S);
        let lengths =
            edges().map(|ends| if has_sulphur(&ends) { 1.4 } else { points[ends[0]].distance(points[ends[1]]) });
        (5..=6).contains(&ring.len())
            && points.iter().all(|point| normal.dot(*point - middle).abs() < PUCKER)
            && lengths.sum::<f32>() < AROMATIC_LENGTH * ring.len() as f32
    }
}

/// The longest that a double bond between two elements is, if one is usual.
fn longest_double(elements: [Element; 2]) -> f32 {
    match (elements[0].min(elements[1]), elements[0].max(elements[1])) {
        (Element::C, Element::C) => 1.385,
        (Element::C, Element::N) => 1.335,
        (Element::C | Element::N, Element::O) | (Element::N, Element::N) | (Element::O, Element::O) => 1.29,
        (Element::C, Element::S) => 1.7,
        (Element::O, Element::P | Element::S) => 1.55,
        _ => 0.0,
    }
}

/// Gives orders to the bonds of atoms that the file has said nothing of.
pub(crate) fn perceive(structure: &mut Structure, given: &[Bond]) {
    let atoms = 0..structure.atoms.len() as u32;
    let mut room: Vec<u8> = atoms.map(|atom| structure.room(atom)).collect();
    let mut is_settled = vec![false; room.len()];
    for atom in given.iter().flat_map(|bond| bond.atoms) {
        room[atom as usize] = 0;
        is_settled[atom as usize] = true;
    }
    let mut orders: Vec<BondOrder> = structure.bonds.iter().map(|bond| bond.order).collect();
    // The bonds that may be double, the surest first.
    let mut short: Vec<(f32, usize)> = (structure.bonds.iter().enumerate())
        .map(|(index, bond)| {
            (structure.length(bond.atoms) - longest_double(bond.atoms.map(|atom| structure.element(atom))), index)
        })
        .filter(|(excess, _)| *excess < 0.0)
        .collect();
    short.order_by(|a, b| a.0.total_cmp(&b.0));
    let is_hetero_end = |atom: &u32| matches!(structure.element(*atom), Element::O | Element::S);
    let has_room = |room: &[u8], atoms: [u32; 2]| atoms.iter().all(|&atom| room[atom as usize] > 0);

    // Carbonyls and their like come first, since a ring that has one is not drawn as aromatic.
    for &(_, index) in &short {
        let atoms = structure.bonds[index].atoms;
        if atoms.iter().any(is_hetero_end) && has_room(&room, atoms) {
            orders[index] = BondOrder::Double;
            for atom in atoms {
                // Carbon dioxide is straight, and has two.
                let is_straight = structure.adjacency.degree(atom) == 2 && structure.lopsidedness(atom) < 0.25;
                room[atom as usize] -= u8::from(!is_straight);
                is_settled[atom as usize] = true;
            }
        }
    }
    let may_be_aromatic = |atom: u32| {
        let is_flat = match structure.element(atom) {
            Element::C | Element::N => structure.room(atom) > 0,
            element => matches!(element, Element::O | Element::S),
        };
        is_flat && !is_settled[atom as usize]
    };
    for (index, bond) in structure.bonds.iter().enumerate() {
        if structure.adjacency.ring(bond.atoms, &may_be_aromatic).is_some_and(|ring| structure.is_aromatic(&ring)) {
            orders[index] = BondOrder::Aromatic;
            bond.atoms.iter().for_each(|&atom| room[atom as usize] = 0);
        }
    }
    for &(excess, index) in &short {
        let atoms = structure.bonds[index].atoms;
        // A nitrogen of three bonds has given its pair to the others.
        let is_amine = |atom: &u32| structure.element(*atom) == Element::N && structure.adjacency.degree(*atom) == 3;
        if orders[index] != BondOrder::Single || !has_room(&room, atoms) || atoms.iter().any(is_amine) {
            continue;
        }
        let is_straight = |atom: &u32| match structure.adjacency.degree(*atom) {
            1 => true,
            degree => degree == 2 && structure.lopsidedness(*atom) < 0.3,
        };
        orders[index] =
            if excess < -0.12 && atoms.iter().all(is_straight) { BondOrder::Triple } else { BondOrder::Double };
        atoms.iter().for_each(|&atom| room[atom as usize] = 0);
    }
    structure.bonds.iter_mut().zip(orders).for_each(|(bond, order)| bond.order = order);
}
