//! Where the ribbons of a molecule run.
//!
//! A natural cubic spline goes through the alpha carbons. That keeps a helix round, which Catmull and Rom's does not.
//! Strands are first smoothed, to take out their pleats. A ribbon's width lies across the chain's bends: along the axis of
//! a helix, and in the plane of a sheet.

use flyby_mesh::molecular::{Balls, Guide, RibbonForm};
use glam::{Quat, Vec3};

use crate::{AtomList, Molecule, Residue, ResidueKind, Scheme, Secondary, Structure};

const RUNG_RADIUS: f32 = 0.5;
/// A rung goes on this far past its base, to meet its partner's.
const RUNG_BEYOND: f32 = 1.1;
const DASH_RADIUS: f32 = 0.16;
/// The length of a dash and its gap, where residues are missing, and the longest stretch that gets dashes.
const DASH_PERIOD: f32 = 1.3;
const LONGEST_GAP: f32 = 40.0;

/// A residue that has a ribbon, and the atom that guides it.
pub(crate) type Guided<'a> = (&'a Residue, u32);

/// The derivatives at the points of a natural cubic spline, by Thomas's method.
fn tangents(points: &[Vec3]) -> Vec<Vec3> {
    let last = points.len() - 1;
    if last == 0 {
        return vec![Vec3::X * 3.0];
    }
    let mut factors = Vec::with_capacity(points.len());
    let mut found: Vec<Vec3> = Vec::with_capacity(points.len());
    for index in 0..=last {
        let diagonal = if index == 0 || index == last { 2.0 } else { 4.0 };
        let factor = 1.0 / (diagonal - factors.last().unwrap_or(&0.0));
        let chord = points[(index + 1).min(last)] - points[index.saturating_sub(1)];
        found.push((3.0 * chord - found.last().unwrap_or(&Vec3::ZERO)) * factor);
        factors.push(factor);
    }
    (0..last).rev().for_each(|index| found[index] = found[index] - found[index + 1] * factors[index]);
    found
}

fn forms(piece: &[Guided]) -> Vec<RibbonForm> {
    let mut forms = Vec::with_capacity(piece.len());
    for run in piece.chunk_by(|a, b| a.0.secondary == b.0.secondary) {
        let form = match (run[0].0.kind, run[0].0.secondary, run.len()) {
            (ResidueKind::Nucleic, ..) => RibbonForm::Nucleic,
            (_, Secondary::Helix, 3..) => RibbonForm::Helix,
            (_, Secondary::Strand, 2..) => RibbonForm::Strand,
            _ => RibbonForm::Loop,
        };
        forms.extend(std::iter::repeat_n(form, run.len() - 1));
        forms.push(if form == RibbonForm::Strand { RibbonForm::Arrow } else { form });
    }
    forms
}

/// The points and the guides of an unbroken piece of chain.
pub(crate) fn guides(atoms: &[Vec3], forms: &[RibbonForm]) -> (Vec<Vec3>, Vec<Guide>) {
    let last = atoms.len() - 1;
    let is_strand = |index: usize| matches!(forms[index], RibbonForm::Strand | RibbonForm::Arrow);
    let point = |index: usize| {
        let is_inner = index > 0 && index < last;
        let pull = if is_inner { atoms[index - 1].midpoint(atoms[index + 1]) - atoms[index] } else { Vec3::ZERO };
        let share = match forms[index] {
            RibbonForm::Strand | RibbonForm::Arrow => 0.5,
            RibbonForm::Loop => 0.2,
            RibbonForm::Helix | RibbonForm::Nucleic => 0.0,
        };
        atoms[index] + (pull * share).clamp_length_max(1.2)
    };
    let points: Vec<Vec3> = (0..=last).map(point).collect();
    let tangents = tangents(&points);
    let along = |index: usize| tangents[index].normalize_or(Vec3::X);
    let carried = |side: Vec3, from: usize, to: usize| Quat::from_rotation_arc(along(from), along(to)) * side;
    let binormal = |index: usize| {
        // The end of a helix takes the axis from within it, since the chain turns away there.
        let is_helix = |other: usize| forms.get(other) == Some(&RibbonForm::Helix);
        let inward = if is_helix(index) {
            index + usize::from(index == 0 || !is_helix(index - 1)) - usize::from(!is_helix(index + 1))
        } else {
            index
        };
        let at = inward.clamp(1, last.max(2) - 1);
        let [before, after] = [atoms[at.min(last)] - atoms[at - 1], atoms[(at + 1).min(last)] - atoms[at.min(last)]];
        before.cross(after).reject_from_normalized(along(index)).normalize_or(along(index).any_orthonormal_vector())
    };
    let mut sides: Vec<Vec3> = (0..=last).map(binormal).collect();
    for index in 1..=last {
        // A cord is round, and so need not twist at all.
        let untwisted = carried(sides[index - 1], index - 1, index).normalize();
        let is_cord = matches!(forms[index], RibbonForm::Loop | RibbonForm::Nucleic);
        sides[index] = if is_cord { untwisted } else { sides[index] * untwisted.dot(sides[index]).signum() };
    }
    let guide = |index: usize| {
        let others = [index.saturating_sub(1), (index + 1).min(last)]
            .into_iter()
            .filter(|&other| is_strand(index) && is_strand(other));
        let side = others.map(|other| carried(sides[other], other, index) * 0.7).sum::<Vec3>() + sides[index];
        Guide {
            tangent: tangents[index],
            side: side.normalize_or(sides[index]),
            form: forms[index],
            joins: index < last,
            shown: true,
        }
    };
    let guides = (0..=last).map(guide).collect();
    (points, guides)
}

/// The atom of a base that pairs, and the end of its rung.
pub(crate) fn rung(structure: &Structure, residue: &Residue, positions: &[Vec3]) -> Option<(u32, Vec3)> {
    let names = if structure.atom_named(residue, "N9").is_some() { ["C4", "N1"] } else { ["C6", "N3"] };
    let [far, pairing] =
        names.map(|name| structure.atom_named(residue, name).filter(|_| residue.kind == ResidueKind::Nucleic));
    let end = positions[pairing? as usize];
    Some((pairing?, end + (end - positions[far? as usize]).normalize_or_zero() * RUNG_BEYOND))
}

impl Structure {
    fn guided(&self) -> Vec<Guided<'_>> {
        self.residues.iter().filter_map(|residue| Some((residue, self.guide_atom(residue)?))).collect()
    }
}

impl Molecule {
    pub(crate) fn ribbons(&self, positions: &[Vec3]) -> AtomList {
        let structure = &*self.structure;
        let usual = Some(self.palette.usual_scheme(true));
        let mut paint = self.palette.painter(structure);
        let mut balls = Balls::default();
        let mut listed: Vec<Guided> = Vec::new();
        let guided = structure.guided();
        for piece in guided.chunk_by(|own, _| own.0.joins).filter(|piece| piece.iter().any(|own| self.has(own.1))) {
            let places: Vec<Vec3> = piece.iter().map(|(_, atom)| positions[*atom as usize]).collect();
            let (points, guides) = guides(&places, &forms(piece));
            let is_shown = |index: usize| piece.get(index).is_some_and(|own| self.has(own.1));
            let is_needed = |index: usize| (index.saturating_sub(1)..=index + 1).any(is_shown);
            for index in (0..piece.len()).filter(|&index| is_needed(index)) {
                balls.push(points[index], 1.5, paint(piece[index].1, usual));
                balls.guides.push(Guide {
                    shown: is_shown(index),
                    joins: guides[index].joins && is_needed(index + 1),
                    ..guides[index]
                });
                listed.push(piece[index]);
            }
        }
        let mut atoms: Vec<u32> = listed.iter().map(|(_, atom)| *atom).collect();
        for (index, &(residue, atom)) in listed.iter().enumerate().filter(|(_, (_, atom))| self.has(*atom)) {
            if let Some((pairing, end)) = rung(structure, residue, positions).filter(|(pairing, _)| self.has(*pairing))
            {
                let tip = balls.push(end, RUNG_RADIUS, paint(pairing, Some(Scheme::Residue)));
                balls.bonds.push([index as u32, tip]);
                atoms.push(pairing);
            }
            let is_gap = |(next, other): &&Guided| {
                !residue.joins && next.chain == residue.chain && next.number > residue.number + 1 && self.has(*other)
            };
            if listed.get(index + 1).filter(is_gap).is_some() {
                let count = add_dashes(&mut balls, [index, index + 1]);
                atoms.extend(std::iter::repeat_n(atom, count));
            }
        }
        AtomList::new(balls, atoms)
    }

    /// The ribbon of one nucleotide, as if it were in a helix. It ends at the joints on which its neighbours hinge.
    pub(crate) fn ribbon_of_nucleotide(&self) -> AtomList {
        let structure = &*self.structure;
        let Some(&(residue, atom)) = structure.guided().first() else {
            return AtomList::new(Balls::default(), Vec::new());
        };
        let helix: Vec<Vec3> = (-6..=6)
            .map(|step| crate::dna::along(f64::from(step) - 0.5).transform_point3(crate::dna::joint()).as_vec3())
            .collect();
        let (points, guides) = guides(&helix, &[RibbonForm::Nucleic; 13]);
        let mut paint = self.palette.painter(structure);
        let mut balls = Balls::default();
        let mut atoms = vec![atom; 3];
        for index in 5..=7 {
            balls.push(points[index], 1.5, paint(atom, Some(Scheme::Chain)));
            balls.guides.push(Guide { shown: index == 6, joins: index < 7, ..guides[index] });
        }
        if let Some((pairing, end)) = rung(structure, residue, &structure.positions) {
            let tip = balls.push(end, RUNG_RADIUS, paint(pairing, Some(Scheme::Residue)));
            balls.bonds.push([1, tip]);
            atoms.push(pairing);
        }
        AtomList::new(balls, atoms)
    }

    /// The trace of one nucleotide, from one of its joints to the other.
    pub(crate) fn trace_of_nucleotide(&self) -> AtomList {
        let AtomList { balls: whole, atoms, .. } = self.trace(&self.structure.positions);
        let mut balls = Balls { bonds: vec![[0, 1]], ..Balls::default() };
        for step in [-1.0, 0.0] {
            balls.push(crate::dna::along(step).transform_point3(crate::dna::joint()).as_vec3(), 1.5, whole.color(0));
        }
        AtomList::new(balls, vec![atoms[0]; 2])
    }

    pub(crate) fn trace(&self, positions: &[Vec3]) -> AtomList {
        let guided = self.structure.guided();
        let shown: Vec<usize> = (0..guided.len()).filter(|&index| self.has(guided[index].1)).collect();
        let atoms: Vec<u32> = shown.iter().map(|&index| guided[index].1).collect();
        let mut balls = self.balls(&atoms, positions, Some(self.palette.usual_scheme(true)));
        let pairs = shown.array_windows().zip(0..).filter(|&(&[own, next], _)| next == own + 1 && guided[own].0.joins);
        balls.bonds = pairs.map(|(_, ball)| [ball, ball + 1]).collect();
        AtomList::new(balls, atoms)
    }
}

/// Joins two guides by dashes, and gives the number of balls that it has added.
fn add_dashes(balls: &mut Balls, ends: [usize; 2]) -> usize {
    let [from, to] = ends.map(|end| balls.centre(end));
    let count = if from.distance(to) < LONGEST_GAP { (from.distance(to) / DASH_PERIOD) as usize } else { 0 };
    for dash in 0..count {
        let color = balls.color(ends[usize::from(2 * dash >= count)]);
        let own = [0.35, 0.65]
            .map(|share| balls.push(from.lerp(to, (dash as f32 + share) / count as f32), DASH_RADIUS, color));
        balls.bonds.push(own);
    }
    2 * count
}
