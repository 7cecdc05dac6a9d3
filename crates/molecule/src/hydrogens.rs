//! Places the hydrogens that a structure leaves out, by the lengths and angles of its other bonds. They are for pictures.

use flyby_base::fingerprint;
use glam::{DQuat, DVec3};

use crate::bonds::Adjacency;
use crate::file::{Atom, Bond, BondOrder};
use crate::{Element, Structure};

const TETRAHEDRAL: f64 = 109.47;

/// The directions of an atom's hydrogens. `own` goes to each neighbour, and `beyond` to one of theirs.
fn directions(atom: &Atom, own: &[DVec3], beyond: Option<DVec3>) -> Vec<DVec3> {
    let units = own.iter().map(|bond| bond.normalize()).collect::<Vec<_>>();
    let longest = own.iter().map(|bond| bond.length()).fold(0.0, f64::max);
    let away = -units.iter().sum::<DVec3>();
    // Around its one bond, at this angle from it, starting opposite the next atom on.
    let fan = |count: u32, degrees: f64| {
        let aside = beyond
            .and_then(|bond| (-bond).reject_from(units[0]).try_normalize())
            .unwrap_or(units[0].any_orthonormal_vector());
        let (sin, cos) = libm::sincos(degrees.to_radians());
        let turn = |step| DQuat::from_axis_angle(units[0], std::f64::consts::TAU * f64::from(step) / f64::from(count));
        (0..count).map(|step| turn(step) * (units[0] * cos + aside * sin)).collect()
    };
    let angle = units.get(1).map_or(0.0, |unit| units[0].angle_between(*unit).to_degrees());
    match (atom.element.symbol(), own.len()) {
        ("C", 3) if away.length() > 0.55 => vec![away],
        ("C", 2) if angle > 160.0 => Vec::new(),
        ("C", 2) if own[0].length() + own[1].length() < 2.87 => vec![away],
        ("C", 2) => [1.0, -1.0]
            .map(|side| away.normalize() * 0.577 + units[0].cross(units[1]).normalize_or(DVec3::X) * 0.816 * side)
            .into(),
        ("C", 1) if longest < 1.25 => vec![away],
        ("C", 1) if longest < 1.4 => fan(2, 120.0),
        ("C", 1) => fan(3, TETRAHEDRAL),
        // In a ring, a nitrogen with a hydrogen has the wider angle; in one of five, only its name tells.
        ("N", 2) if longest > 1.42 || angle > 122.2 || ["NE1", "NE2"].contains(&&*atom.name) => vec![away],
        ("N", 1) if longest > 1.42 => fan(3, TETRAHEDRAL),
        ("N", 1) if longest > 1.22 => fan(2, 120.0),
        ("O", 1) if (1.335..1.49).contains(&longest) && !atom.name.contains('P') && !atom.name.starts_with("O3'") => {
            fan(1, TETRAHEDRAL)
        }
        ("S", 1) => fan(1, 96.0),
        ("O", 0) => vec![DVec3::new(0.79, 0.612, 0.0), DVec3::new(-0.79, 0.612, 0.0)],
        _ => Vec::new(),
    }
}

/// The structure with hydrogens on those of some atoms that have none. They come after all its other atoms.
pub(crate) fn added(structure: &Structure, atoms: &[u32]) -> Structure {
    let mut grown = Structure { id: fingerprint(&(structure.id, "hydrogens", atoms)), ..structure.clone() };
    let bonded = |atom: u32| structure.adjacency.of(atom);
    let is_bare = |atom: &&u32| bonded(**atom).all(|other| structure.atoms[other as usize].element != Element::H);
    for &index in atoms.iter().filter(is_bare) {
        let atom = &structure.atoms[index as usize];
        let position = structure.positions[index as usize];
        let toward = |other: u32| (structure.positions[other as usize] - position).as_dvec3();
        let own: Vec<DVec3> = bonded(index).map(toward).filter(|bond| bond.length() > 0.1).collect();
        let beyond = bonded(index).next().and_then(|other| bonded(other).find(|&further| further != index)).map(toward);
        let length = atom.element.covalent_radius() + Element::H.covalent_radius();
        for direction in directions(atom, &own, beyond) {
            grown.bonds.push(Bond { atoms: [index, grown.atoms.len() as u32], order: BondOrder::Single });
            grown.atoms.push(Atom { element: Element::H, name: format!("H{}", atom.name).into(), ..atom.clone() });
            grown.positions.push(position + direction.normalize_or(DVec3::X).as_vec3() * length);
        }
    }
    Structure { adjacency: Adjacency::new(grown.atoms.len(), &grown.bonds), ..grown }
}
