//! Chooses atoms of a structure.

use std::collections::BTreeSet;

use flyby_animation::Name;
use flyby_base::{Result, fail, one_of, quoted};
use flyby_mesh::Neighbours;
use glam::Vec3;

use crate::polymers::{is_backbone, usual_name};
use crate::{Element, Molecule, Residue, ResidueKind, Secondary, Structure};

/// Some residues, as a list names them: `ASP`, `25`, `48-50`, `Asp25`, `52A`, or any of those after a chain and a colon.
#[derive(Clone, Debug, Default)]
pub struct ResiduePattern {
    chain: Option<Name>,
    name: Option<String>,
    numbers: Option<[i64; 2]>,
    insertion: Option<char>,
}

impl ResiduePattern {
    /// Fails if it matches nothing. A word that is a residue's name is taken for that, even if it is a number too.
    pub fn parse(word: &str, structure: &Structure) -> Result<Self> {
        let word = word.trim_end_matches(',');
        let (chain, rest) = word.split_once(':').map_or((None, word), |(chain, rest)| (Some(Name::from(chain)), rest));
        let rest = rest.to_uppercase();
        let by_name = Self { chain: chain.clone(), name: Some(rest.clone()), ..Self::default() };
        let by_number = || {
            let (name, numerals) = rest.split_at(rest.find(|own: char| own.is_ascii_digit() || own == '-')?);
            let digits = numerals.trim_end_matches(|own: char| own.is_ascii_alphabetic());
            let dash = digits.char_indices().skip(1).find(|(_, own)| ['-', '–'].contains(own));
            let ends = dash.map_or([digits; 2], |(at, dash)| [&digits[..at], &digits[at + dash.len_utf8()..]]);
            Some(Self {
                chain: chain.clone(),
                name: (!name.is_empty()).then(|| name.into()),
                numbers: Some([ends[0].parse().ok()?, ends[1].parse().ok()?]),
                insertion: numerals[digits.len()..].chars().next(),
            })
        };
        // After a chain, a number is a number first.
        let mut readings = [Some(by_name), by_number()];
        readings.rotate_left(usize::from(chain.is_some()));
        let is_found = |pattern: &Self| structure.residues.iter().any(|residue| pattern.matches(residue));
        if let Some(pattern) = readings.into_iter().flatten().find(is_found) {
            return Ok(pattern);
        }
        if let Some(chain) = chain.as_ref().filter(|chain| !structure.chains().contains(chain)) {
            fail!(
                "this molecule has no chain {}; choose {}",
                quoted(chain),
                one_of(structure.chains().iter().take(30))
            );
        }
        let Some(numbered) = by_number() else {
            let names: BTreeSet<&str> = structure.residues.iter().map(|residue| &*residue.name).collect();
            fail!("this molecule has no residue {}; choose {}", quoted(word), one_of(names.iter().take(30)));
        };
        let unnamed = Self { name: None, ..numbered };
        if let Some(other) = structure.residues.iter().find(|residue| unnamed.matches(residue)) {
            fail!("this molecule has no residue {}; the one of that number is {}", quoted(word), other.label());
        }
        fail!("this molecule has no residue {}; {}", quoted(word), numbering(structure))
    }

    pub fn matches(&self, residue: &Residue) -> bool {
        let is_one = self.numbers.is_some_and(|[first, last]| first == last);
        self.chain.as_ref().is_none_or(|chain| *chain == residue.chain)
            && self.name.as_ref().is_none_or(|name| **name == *residue.name || name == usual_name(&residue.name))
            && self.numbers.is_none_or(|[first, last]| (first..=last).contains(&residue.number))
            && (!is_one || self.insertion == residue.insertion)
    }
}

fn numbering(structure: &Structure) -> String {
    let numbers = structure.residues.iter().map(|residue| residue.number);
    format!("its residues are numbered from {} to {}", numbers.clone().min().unwrap_or(0), numbers.max().unwrap_or(0))
}

/// What an atom must be, to be chosen. An empty list allows all.
#[derive(Clone, Debug, Default)]
pub struct Selection<'a> {
    pub kinds: Vec<ResidueKind>,
    pub chains: Vec<Name>,
    pub residues: Vec<ResiduePattern>,
    pub numbers: Option<(f64, f64)>,
    /// Names of atoms, in capitals.
    pub names: Vec<String>,
    pub elements: Vec<Element>,
    pub is_heavy: bool,
    pub secondary: Option<Secondary>,
    /// Only the backbone, or else only the side chains with their alpha carbons.
    pub backbone: Option<bool>,
    /// Whole residues that come within a distance of another molecule, and are not part of it.
    pub near: Option<(f32, &'a Molecule)>,
    pub except: Vec<&'a Molecule>,
}

impl Selection<'_> {
    /// Those of some atoms that it allows.
    pub(crate) fn among(&self, structure: &Structure, atoms: &[u32]) -> Result<Vec<u32>> {
        fn allows<Item>(list: &[Item], is_match: impl Fn(&Item) -> bool) -> bool {
            list.is_empty() || list.iter().any(is_match)
        }
        let near = self.near.map(|(reach, other)| residues_near(structure, other, reach));
        let allowed: Vec<bool> = (structure.residues.iter().enumerate())
            .map(|(index, residue)| {
                allows(&self.kinds, |kind| *kind == residue.kind)
                    && allows(&self.chains, |chain| *chain == residue.chain)
                    && allows(&self.residues, |pattern| pattern.matches(residue))
                    && self.numbers.is_none_or(|(from, to)| (from..=to).contains(&(residue.number as f64)))
                    && self.secondary.is_none_or(|own| own == residue.secondary && residue.kind == ResidueKind::Protein)
                    && near.as_ref().is_none_or(|near| near[index])
            })
            .collect();
        let others = self.except.iter().chain(self.near.iter().map(|(_, other)| other));
        let excluded: Vec<_> = others.filter(|other| other.structure.family == structure.family).collect();
        let is_chosen = |&index: &u32| {
            let atom = &structure.atoms[index as usize];
            let residue = structure.residue_of(index);
            let is_in_part = |wants_backbone: bool| {
                let is_root = residue.kind == ResidueKind::Protein
                    && (&*atom.name == "CA" || (&*residue.name, &*atom.name) == ("PRO", "N"));
                residue.is_polymer() && (is_root || is_backbone(atom, residue.kind) == wants_backbone)
            };
            allowed[atom.residue as usize]
                && allows(&self.names, |name| **name == *atom.name)
                && allows(&self.elements, |element| *element == atom.element)
                && !(self.is_heavy && atom.element == Element::H)
                && self.backbone.is_none_or(is_in_part)
                && !excluded.iter().any(|other| other.has(index))
        };
        let chosen: Vec<u32> = atoms.iter().copied().filter(is_chosen).collect();
        if chosen.is_empty() {
            fail!("that leaves no atoms; {}", self.hint(structure, atoms));
        }
        Ok(chosen)
    }

    fn hint(&self, structure: &Structure, atoms: &[u32]) -> String {
        let has_kind = atoms.iter().any(|&atom| self.kinds.contains(&structure.residue_of(atom).kind));
        let anywhere = self
            .near
            .and_then(|(_, other)| Some((Self { near: None, ..self.clone() }.among(structure, atoms).ok()?, other)));
        match anywhere {
            _ if !self.kinds.is_empty() && !has_kind => {
                "it has no residue of that kind; info lists what a file has".into()
            }
            Some((others, other)) => {
                let offset = structure.offset_of(&other.structure);
                let theirs = other
                    .shown
                    .iter()
                    .step_by(other.shown.len().div_ceil(200))
                    .map(|&atom| other.structure.positions[atom as usize] + offset);
                let gaps = theirs.flat_map(|place| {
                    others.iter().map(move |&atom| structure.positions[atom as usize].distance(place))
                });
                format!("the nearest that passes the other tests is {:.2} Å away", gaps.fold(f32::MAX, f32::min))
            }
            None if self.numbers.is_some() => numbering(structure),
            None => "none passes all the tests of this line".into(),
        }
    }
}

/// For each residue, whether it comes within reach of another molecule.
fn residues_near(structure: &Structure, other: &Molecule, reach: f32) -> Vec<bool> {
    let offset = structure.offset_of(&other.structure);
    let theirs: Vec<Vec3> = other.shown.iter().map(|&atom| other.structure.positions[atom as usize] + offset).collect();
    let neighbours = Neighbours::new(&theirs, reach);
    let mut is_near = vec![false; structure.residues.len()];
    for (atom, &position) in structure.atoms.iter().zip(&structure.positions) {
        let known = &mut is_near[atom.residue as usize];
        *known = *known || neighbours.has_any(position);
    }
    is_near
}
