//! Places the hydrogens that a structure leaves out, by the orders of its other bonds, or their lengths and angles. They are for pictures.

use flyby_base::fingerprint;
use glam::{DQuat, DVec3};

use crate::bonds::Adjacency;
use crate::file::{Atom, Bond, BondOrder};
use crate::{Element, Structure};

const TETRAHEDRAL: f64 = 109.47;

/// Directions around an atom's one bond, at an angle from it, starting opposite the next atom on.
fn fan(bond: DVec3, beyond: Option<DVec3>, count: u32, degrees: f64) -> Vec<DVec3> {
    let aside =
        beyond.and_then(|next| (-next).reject_from(bond).try_normalize()).unwrap_or(bond.any_orthonormal_vector());
    let (sin, cos) = libm::sincos(degrees.to_radians());
    let turn = |step| DQuat::from_axis_angle(bond, std::f64::consts::TAU * f64::from(step) / f64::from(count));
    (0..count).map(|step| turn(step) * (bond * cos + aside * sin)).collect()
}

/// The two directions that make a tetrahedron with two bonds.
fn pair(first: DVec3, second: DVec3) -> Vec<DVec3> {
    let away = -(first + second).normalize_or_zero();
    [1.0, -1.0].map(|side| away * 0.577 + first.cross(second).normalize_or(DVec3::X) * 0.816 * side).into()
}

/// The directions of an atom's hydrogens. `own` goes to each neighbour, and `beyond` to one of theirs.
fn directions(atom: &Atom, own: &[DVec3], beyond: Option<DVec3>) -> Vec<DVec3> {
    let units = own.iter().map(|bond| bond.normalize()).collect::<Vec<_>>();
    let longest = own.iter().map(|bond| bond.length()).fold(0.0, f64::max);
    let away = -units.iter().sum::<DVec3>();
    let fan = |count: u32, degrees: f64| fan(units[0], beyond, count, degrees);
    let angle = units.get(1).map_or(0.0, |unit| units[0].angle_between(*unit).to_degrees());
    match (atom.element.symbol(), own.len()) {
        ("C", 3) if away.length() > 0.55 => vec![away],
        ("C", 2) if angle > 160.0 => Vec::new(),
        ("C", 2) if own[0].length() + own[1].length() < 2.87 => vec![away],
        ("C", 2) => pair(units[0], units[1]),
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

/// The same by valence, for a file that gives the orders of all its bonds. It has no answer for an aromatic nitrogen.
fn by_valence(structure: &Structure, index: u32, own: &[DVec3], beyond: Option<DVec3>) -> Option<Vec<DVec3>> {
    // In halves, since an aromatic bond counts for one and a half.
    let used = |atom: u32| -> usize {
        let halves = |&(_, bond): &(u32, u32)| match structure.bonds[bond as usize].order {
            BondOrder::Single => 2,
            BondOrder::Aromatic => 3,
            BondOrder::Double => 4,
            BondOrder::Triple => 6,
        };
        structure.adjacency.links(atom).iter().map(halves).sum()
    };
    let element = |atom: u32| structure.atoms[atom as usize].element;
    // The end of a nitro group or of an azide bears the charge that its nitrogen of four bonds calls for.
    let is_anion = element(index) != Element::C
        && own.len() == 1
        && structure.adjacency.of(index).any(|other| element(other) == Element::N && used(other) >= 7);
    let valence: usize = match element(index) {
        _ if is_anion => 0,
        Element::C => 4,
        Element::N
            if own.len() == 2
                && used(index) == 6
                && structure
                    .adjacency
                    .links(index)
                    .iter()
                    .any(|link| structure.bonds[link.1 as usize].order == BondOrder::Aromatic) =>
        {
            return None;
        }
        Element::N => 3,
        Element::O | Element::S => 2,
        _ => 0,
    };
    let count = (2 * valence).saturating_sub(used(index)) / 2;
    let unsaturation = |atom: u32| used(atom) - 2 * structure.adjacency.degree(atom);
    // The nitrogen of an amide or of a ring is flat too.
    let is_flat = unsaturation(index) > 0
        || (element(index) == Element::N && structure.adjacency.of(index).any(|other| unsaturation(other) > 0));
    let units: Vec<DVec3> = own.iter().map(|bond| bond.normalize()).collect();
    let away = -units.iter().sum::<DVec3>();
    let all = match units[..] {
        [] => return None,
        [_] if unsaturation(index) >= 4 => vec![away],
        [bond] if is_flat => fan(bond, beyond, 2, 120.0),
        [bond] => fan(bond, beyond, 3, TETRAHEDRAL),
        [_, _] if is_flat => vec![away],
        [first, second] => pair(first, second),
        [first, second, third, ..] => {
            let normal = (second - first).cross(third - first);
            vec![normal * normal.dot(away).signum()]
        }
    };
    Some(all.into_iter().take(count).collect())
}

/// The structure with hydrogens on those of some atoms that have none. They come after all its other atoms.
pub(crate) fn added(structure: &Structure, atoms: &[u32]) -> Structure {
    let mut grown = Structure { id: fingerprint(&(structure.id, "hydrogens", atoms)), ..structure.clone() };
    let bonded = |atom: u32| structure.adjacency.of(atom);
    let is_bare = |atom: &&u32| bonded(**atom).all(|other| structure.atoms[other as usize].element != Element::H);
    // A residue that has hydrogens on its carbons has all that it should, and its bare atoms are charged or unsaturated.
    let mut is_complete = vec![false; structure.residues.len()];
    for (atom, index) in structure.atoms.iter().zip(0..) {
        is_complete[atom.residue as usize] |= atom.element == Element::C && !is_bare(&&index);
    }
    for &index in
        atoms.iter().filter(is_bare).filter(|&&atom| !is_complete[structure.atoms[atom as usize].residue as usize])
    {
        let atom = &structure.atoms[index as usize];
        let position = structure.positions[index as usize];
        let toward = |other: u32| (structure.positions[other as usize] - position).as_dvec3();
        let own: Vec<DVec3> = bonded(index).map(toward).filter(|bond| bond.length() > 0.1).collect();
        let beyond = bonded(index).next().and_then(|other| bonded(other).find(|&further| further != index)).map(toward);
        let length = atom.element.covalent_radius() + Element::H.covalent_radius();
        let is_oxo = atom.element == Element::O
            && bonded(index).any(|other| {
                own.len() == 1 && matches!(structure.atoms[other as usize].element, Element::S | Element::P)
            });
        let by_shape = || if is_oxo { Vec::new() } else { directions(atom, &own, beyond) };
        let known = structure.has_given_orders.then(|| by_valence(structure, index, &own, beyond)).flatten();
        for direction in known.unwrap_or_else(by_shape) {
            grown.bonds.push(Bond { atoms: [index, grown.atoms.len() as u32], order: BondOrder::Single });
            grown.atoms.push(Atom { element: Element::H, name: format!("H{}", atom.name).into(), ..atom.clone() });
            grown.positions.push(position + direction.normalize_or(DVec3::X).as_vec3() * length);
        }
    }
    Structure { adjacency: Adjacency::new(grown.atoms.len(), &grown.bonds), ..grown }
}
