//! The lists of balls from which the styles of a molecule are drawn.

use std::sync::Arc;

use flyby_base::asset::AssetId;
use flyby_mesh::molecular::{Balls, BondOrder, MultipleBond};
use flyby_passes::solids::{Atoms, Runs, Tint};
use glam::Vec3;
use rustc_hash::FxHashMap;

use crate::{Coloring, Element, Molecule, Recoloring, ResidueKind, Scheme, Structure, chain_color};

/// Passes carry a list this small, and name a larger one.
const MOST_LISTED: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum ListKind {
    Atoms,
    /// The atoms of proteins and nucleic acids, for a surface.
    Polymer,
    Ribbons,
    /// One ball for each residue, bonded to the next.
    Trace,
    /// The atoms that are in no polymer.
    Others,
    /// Those, and the atoms of residues that ribbons cannot show, since the atom that guides them is not chosen.
    Unguided,
}

impl ListKind {
    pub(crate) const ALL: [Self; 6] =
        [Self::Atoms, Self::Polymer, Self::Ribbons, Self::Trace, Self::Others, Self::Unguided];
}

#[derive(Clone)]
pub struct AtomList {
    pub balls: Arc<Balls>,
    /// The atom of the structure that each ball stands for.
    pub atoms: Arc<[u32]>,
    /// Its bytes, if passes name it.
    pub stored: Option<(AssetId, Arc<[u8]>)>,
}

impl AtomList {
    pub(crate) fn new(balls: Balls, atoms: Vec<u32>) -> Self {
        Self { balls: Arc::new(balls), atoms: atoms.into(), stored: None }
    }

    pub(crate) fn stored(self) -> Self {
        let bytes = (self.balls.balls.len() > MOST_LISTED).then(|| self.balls.encode());
        Self { stored: bytes.map(|bytes| (AssetId::of_bytes(&bytes), bytes.into())), ..self }
    }

    pub fn for_pass(&self) -> Atoms {
        self.stored.as_ref().map_or_else(|| Atoms::Listed(self.balls.clone()), |(id, _)| Atoms::Stored(id.clone()))
    }

    /// The runs of the balls that pass a test.
    pub fn runs(&self, is_wanted: impl Fn(usize) -> bool) -> Runs {
        let mut runs = Runs::new();
        (0..self.balls.balls.len()).filter(|&ball| is_wanted(ball)).for_each(|ball| extend(&mut runs, ball as u32));
        runs
    }

    /// The runs of the balls whose atoms pass a test.
    pub fn runs_of_atoms(&self, is_wanted: impl Fn(u32) -> bool) -> Runs {
        self.runs(|ball| self.atoms.get(ball).is_some_and(|&atom| is_wanted(atom)))
    }
}

/// Adds a ball that comes after all those of some runs.
fn extend(runs: &mut Runs, ball: u32) {
    match runs.last_mut() {
        Some([_, end]) if *end == ball => *end += 1,
        _ => runs.push([ball, ball + 1]),
    }
}

/// The direction in which the second line of a multiple bond lies, and whether the bond is in a ring.
fn side_of(structure: &Structure, positions: &[Vec3], ends: [u32; 2]) -> (Vec3, bool) {
    let place = |atom: u32| positions[atom as usize];
    if let Some(ring) = structure.adjacency.ring(ends, &|_| true) {
        return (ring.iter().map(|&atom| place(atom) - place(ends[0])).sum::<Vec3>().normalize_or_zero(), true);
    }
    let beside =
        ends.into_iter().find_map(|end| Some((end, structure.adjacency.of(end).find(|other| !ends.contains(other))?)));
    let axis = place(ends[1]) - place(ends[0]);
    // A straight molecule has no plane, and so takes that of the screen when it lies broadside.
    let side =
        beside.map(|(end, other)| (place(other) - place(end)).reject_from(axis)).filter(|side| side.length() > 0.1);
    (side.unwrap_or(Vec3::Z.cross(axis)).normalize_or_zero(), false)
}

impl Molecule {
    pub fn list(&self, kind: ListKind) -> &AtomList {
        self.lists.get(kind as usize).unwrap_or(&self.lists[0])
    }

    pub fn lists(&self) -> &[AtomList] {
        &self.lists
    }

    /// One of its lists, with the structure's atoms at some positions.
    pub fn listed(&self, kind: ListKind, positions: &[Vec3]) -> AtomList {
        let structure = &*self.structure;
        let is_polymer = |atom: u32| structure.residue_of(atom).is_polymer();
        match kind {
            ListKind::Atoms => self.with_bonds(&|_| true, positions),
            ListKind::Others => self.with_bonds(&|atom| !is_polymer(atom), positions),
            ListKind::Unguided => {
                let guides = structure.residues.iter().map(|residue| structure.guide_atom(residue));
                let is_guided: Vec<bool> = guides.map(|guide| guide.is_some_and(|guide| self.has(guide))).collect();
                self.with_bonds(&|atom| !is_guided[structure.atoms[atom as usize].residue as usize], positions)
            }
            ListKind::Polymer => {
                let atoms: Vec<u32> = self.shown.iter().copied().filter(|&atom| is_polymer(atom)).collect();
                AtomList::new(self.balls(&atoms, positions, Some(self.palette.usual_scheme(false))), atoms)
            }
            ListKind::Ribbons => self.ribbons(positions),
            ListKind::Trace => self.trace(positions),
        }
    }

    pub(crate) fn balls(&self, atoms: &[u32], positions: &[Vec3], usual: Option<Scheme>) -> Balls {
        let mut paint = self.palette.painter(&self.structure);
        let mut balls = Balls::default();
        for &atom in atoms {
            balls.push(
                positions[atom as usize],
                self.structure.atoms[atom as usize].element.radius(),
                paint(atom, usual),
            );
        }
        balls
    }

    fn with_bonds(&self, is_wanted: &dyn Fn(u32) -> bool, positions: &[Vec3]) -> AtomList {
        let structure = &*self.structure;
        let atoms: Vec<u32> = self.shown.iter().copied().filter(|&atom| is_wanted(atom)).collect();
        let mut balls = self.balls(&atoms, positions, None);
        for (&atom, ball) in atoms.iter().zip(0..) {
            for &(other, bond) in structure.adjacency.links(atom).iter().filter(|(other, _)| *other < atom) {
                let Ok(first) = atoms.binary_search(&other) else { continue };
                let ends = [first as u32, ball];
                match structure.bonds[bond as usize].order {
                    BondOrder::Single => balls.bonds.push(ends),
                    order => {
                        let (side, in_ring) = side_of(structure, positions, [other, atom]);
                        balls.multiples.push(MultipleBond { ends, order, side, in_ring });
                    }
                }
            }
        }
        AtomList::new(balls, atoms)
    }

    /// The tints that colour its atoms in a list of another of its family.
    pub fn tints(&self, list: &AtomList, kind: ListKind, recoloring: Recoloring, share: f32) -> Vec<Tint> {
        if let Recoloring::Color(color) = recoloring {
            let runs = list.runs_of_atoms(|atom| self.has(atom));
            return Vec::from_iter((!runs.is_empty()).then_some(Tint { runs, color, share }));
        }
        let is_polymer = matches!(kind, ListKind::Polymer | ListKind::Ribbons | ListKind::Trace);
        let usual = is_polymer.then(|| self.palette.usual_scheme(kind != ListKind::Polymer));
        let coloring = match recoloring {
            Recoloring::Scheme(scheme) => Coloring { scheme: Some(scheme), carbons: None },
            _ => self.palette.coloring,
        };
        let mut paint = self.palette.painter_in(&self.structure, coloring);
        let mut tints: Vec<Tint> = Vec::new();
        let mut places = FxHashMap::default();
        for (&atom, ball) in list.atoms.iter().zip(0..).filter(|(atom, _)| self.has(**atom)) {
            let color = paint(atom, usual);
            let place = *places.entry(color.to_array().map(f32::to_bits)).or_insert(tints.len());
            tints.extend((place == tints.len()).then(|| Tint { runs: Vec::new(), color, share }));
            extend(&mut tints[place].runs, ball);
        }
        tints
    }

    /// Whether it takes the colour that it is drawn in as it is.
    pub fn is_plain(&self) -> bool {
        self.is_blobs || self.palette.coloring.scheme == Some(Scheme::Plain)
    }

    /// The tint that gives one of its lists a colour. Sticks keep the colours of atoms other than carbon, and a polymer's
    /// ligands keep all theirs.
    pub fn main_tint(&self, list: &AtomList, kind: ListKind, is_sticks: bool, color: Vec3) -> Tint {
        let is_beside_polymer = self.has_polymer() && matches!(kind, ListKind::Others | ListKind::Unguided);
        let is_by_element = matches!(self.palette.coloring.scheme, None | Some(Scheme::Element));
        let is_carbon = |atom: u32| self.structure.atoms[atom as usize].element == Element::C;
        let keeps_elements = is_sticks && is_by_element && list.atoms.iter().any(|&atom| is_carbon(atom));
        Tint {
            runs: list.runs_of_atoms(|atom| !is_beside_polymer && (!keeps_elements || is_carbon(atom))),
            color,
            share: 1.0,
        }
    }

    /// The tints that give the chains of one copy in an assembly colours of their own, if it is coloured by chain.
    pub fn tints_of_copy(&self, kind: ListKind, list: &AtomList, scheme: Option<Scheme>, copy: usize) -> Vec<Tint> {
        let Coloring { scheme, carbons } =
            if scheme.is_some() { Coloring { scheme, carbons: None } } else { self.palette.coloring };
        let is_usual = scheme.is_none()
            && !self.palette.is_predicted
            && matches!(kind, ListKind::Polymer | ListKind::Ribbons | ListKind::Trace);
        if carbons.is_some() || !(is_usual || scheme == Some(Scheme::Chain)) {
            return Vec::new();
        }
        let chains = self.palette.chains.len();
        // With a number of chains that shares a factor with that of the colours, copies would soon repeat each other.
        let first = copy * (chains | 1);
        let mut tints: Vec<Tint> = Vec::new();
        let mut start = 0;
        let key = |atom: &u32| {
            let residue = self.structure.residue_of(*atom);
            let is_rung = is_usual
                && kind == ListKind::Ribbons
                && residue.kind == ResidueKind::Nucleic
                && self.structure.guide_atom(residue) != Some(*atom);
            (!is_rung).then_some(&residue.chain)
        };
        for run in list.atoms.chunk_by(|a, b| key(a) == key(b)) {
            let end = start + run.len() as u32;
            let color = key(&run[0]).map(|chain| chain_color(first + self.palette.chain_index(chain)));
            tints.extend(color.map(|color| Tint { runs: vec![[start, end]], color, share: 1.0 }));
            start = end;
        }
        tints
    }
}
