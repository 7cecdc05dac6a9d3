//! One model of a molecule, with all that is worked out from it: its bonds, its polymers and their secondary structure.

use std::sync::Arc;

use flyby_base::{Result, counted, fail, fingerprint};
use glam::{DAffine3, DVec3, Vec3};

use crate::bonds::{self, Adjacency};
use crate::file::{Assembly, Atom, Bond, Copies, MoleculeFile, Residue, Topology};
use crate::{orders, polymers, secondary};

#[derive(Clone)]
pub struct Structure {
    /// A hash of what it was made from.
    pub id: u128,
    /// Structures that have the same atoms in the same order share this. Added hydrogens come after those.
    pub family: u128,
    pub atoms: Vec<Atom>,
    pub residues: Vec<Residue>,
    pub bonds: Vec<Bond>,
    pub adjacency: Adjacency,
    /// Its file gave all its bonds, with their orders.
    pub(crate) has_given_orders: bool,
    pub positions: Vec<Vec3>,
    /// Where its origin is among the molecules of files, if it is from one.
    pub origin: Option<DVec3>,
    pub file: Option<Arc<MoleculeFile>>,
    /// Which of its file's models it is, from 0.
    pub model: usize,
    /// The transform from its file's coordinates to its own.
    pub(crate) from_file: DAffine3,
    /// It has been laid onto another, and so is where its user wants it.
    pub(crate) is_superposed: bool,
}

impl Structure {
    pub(crate) fn new(id: u128, mut topology: Topology, positions: Vec<Vec3>, has_secondary: bool) -> Self {
        polymers::classify(&mut topology, &positions);
        let Topology { atoms, residues, bonds: given, has_all_bonds, links } = topology;
        let mut own = Self {
            id,
            family: id,
            atoms,
            residues,
            bonds: Vec::new(),
            adjacency: Adjacency::default(),
            has_given_orders: has_all_bonds,
            positions,
            origin: None,
            file: None,
            model: 0,
            from_file: DAffine3::IDENTITY,
            is_superposed: false,
        };
        own.bonds = if has_all_bonds { given.clone() } else { bonds::between(&own, &given, &links) };
        own.adjacency = Adjacency::new(own.atoms.len(), &own.bonds);
        if !has_all_bonds {
            orders::perceive(&mut own, &given);
        }
        if !has_secondary {
            secondary::assign(&mut own);
        }
        own
    }

    /// A file's first model, with the middle of its atoms at the origin. Water does not count towards the middle.
    pub fn of_file(file: Arc<MoleculeFile>, id: u128) -> Self {
        let mut own = Self::of_model(file, 0, id, DAffine3::IDENTITY);
        let is_dry = (0..own.atoms.len()).any(|atom| !own.is_water(atom as u32));
        let counted = || own.positions.iter().zip(0..).filter(|(_, atom)| !is_dry || !own.is_water(*atom));
        let middle = counted().map(|(position, _)| position.as_dvec3()).sum::<DVec3>() / counted().count() as f64;
        own.shift(DAffine3::from_translation(-middle));
        Self { origin: Some(middle), ..own }
    }

    fn of_model(file: Arc<MoleculeFile>, model: usize, id: u128, from_file: DAffine3) -> Self {
        let read = &file.models[model];
        let topology = read.topology.as_ref().or(file.models[0].topology.as_ref()).cloned().unwrap_or_default();
        let mut own = Self::new(id, topology, read.positions.clone(), file.helices + file.sheets > 0);
        own.shift(from_file);
        Self { file: Some(file), model, ..own }
    }

    pub(crate) fn shift(&mut self, by: DAffine3) {
        self.positions.iter_mut().for_each(|position| *position = by.transform_point3(position.as_dvec3()).as_vec3());
        self.from_file = by * self.from_file;
    }

    pub fn models(&self) -> usize {
        self.file.as_ref().map_or(1, |file| file.models.len())
    }

    /// Whether a model of its file has the same atoms as it has.
    pub fn shares_atoms_with(&self, model: usize) -> bool {
        let is_as_first =
            |model: usize| model == 0 || self.file.as_ref().is_some_and(|file| file.models[model].topology.is_none());
        model == self.model || (is_as_first(model) && is_as_first(self.model))
    }

    /// Another model of its file, in the same coordinates. They count from 0.
    pub fn other_model(&self, model: usize) -> Result<Self> {
        let Some(file) = self.file.clone().filter(|file| model < file.models.len()) else {
            fail!("it has {}, and they count from 1", counted(self.models(), "model"));
        };
        let other = Self::of_model(file, model, fingerprint(&(self.id, model)), self.from_file);
        let family = if self.shares_atoms_with(model) { self.family } else { other.family };
        Ok(Self { family, origin: self.origin, is_superposed: self.is_superposed, ..other })
    }

    /// Its biological assemblies, in its own coordinates.
    pub fn assembly(&self, index: usize) -> Option<Assembly> {
        let to_file = self.from_file.inverse();
        let own = |copies: &Copies| Copies {
            chains: copies.chains.clone(),
            transforms: copies.transforms.iter().map(|transform| self.from_file * *transform * to_file).collect(),
        };
        Some(self.file.as_ref()?.assemblies.get(index)?.iter().map(own).collect())
    }

    pub fn assemblies(&self) -> usize {
        self.file.as_ref().map_or(0, |file| file.assemblies.len())
    }

    pub fn residue_of(&self, atom: u32) -> &Residue {
        &self.residues[self.atoms[atom as usize].residue as usize]
    }

    /// The residues that some atoms are in.
    pub(crate) fn residues_of(&self, atoms: &[u32]) -> Vec<&Residue> {
        let mut is_wanted = vec![false; self.residues.len()];
        atoms.iter().for_each(|&atom| is_wanted[self.atoms[atom as usize].residue as usize] = true);
        self.residues.iter().zip(is_wanted).filter_map(|(residue, is_wanted)| is_wanted.then_some(residue)).collect()
    }

    pub fn is_water(&self, atom: u32) -> bool {
        self.residue_of(atom).kind == crate::ResidueKind::Water
    }

    pub fn has_polymer(&self) -> bool {
        self.residues.iter().any(Residue::is_polymer)
    }

    /// The atom of a residue that has a name.
    pub fn atom_named(&self, residue: &Residue, name: &str) -> Option<u32> {
        polymers::atom_named(&self.atoms, residue, name)
    }

    /// The atom through which a residue's ribbon runs.
    pub fn guide_atom(&self, residue: &Residue) -> Option<u32> {
        match residue.kind {
            crate::ResidueKind::Protein => self.atom_named(residue, "CA"),
            crate::ResidueKind::Nucleic => self.atom_named(residue, "C4'").or_else(|| self.atom_named(residue, "P")),
            _ => None,
        }
    }

    /// The names of its chains, in order.
    pub fn chains(&self) -> Vec<flyby_animation::Name> {
        let runs = self.residues.chunk_by(|a, b| a.chain == b.chain);
        runs.map(|run| run[0].chain.clone()).collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }

    /// The offset that takes another's coordinates to its own.
    pub fn offset_of(&self, other: &Self) -> Vec3 {
        self.origin.zip(other.origin).map_or(Vec3::ZERO, |(own, other)| (other - own).as_vec3())
    }
}
