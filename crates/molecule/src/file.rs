//! What a file says of a molecule. The readers give this, and work nothing out.

use std::ops::Range;

use flyby_animation::Name;
pub use flyby_mesh::molecular::BondOrder;
use glam::{DAffine3, Vec3};
use serde::{Deserialize, Serialize};

use crate::Element;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Atom {
    pub element: Element,
    pub name: Name,
    /// The index of its residue.
    pub residue: u32,
    /// In a predicted structure, this is the confidence.
    pub b_factor: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Secondary {
    #[default]
    Loop,
    Helix,
    Strand,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum ResidueKind {
    Protein,
    Nucleic,
    #[default]
    Ligand,
    Ion,
    Water,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Residue {
    pub name: Name,
    pub number: i64,
    /// It tells apart residues of one number.
    pub insertion: Option<char>,
    pub chain: Name,
    /// What assemblies call its chain.
    pub assembly_chain: Name,
    pub atoms: Range<u32>,
    pub secondary: Secondary,
    /// These two are worked out once the file has been read.
    pub kind: ResidueKind,
    /// The backbone runs on from it into the next residue.
    pub joins: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Bond {
    pub atoms: [u32; 2],
    pub order: BondOrder,
}

/// All that stays the same while a molecule moves.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Topology {
    pub atoms: Vec<Atom>,
    pub residues: Vec<Residue>,
    pub bonds: Vec<Bond>,
    /// Otherwise its bonds are only those whose orders the file gives.
    pub has_all_bonds: bool,
    /// Bonds that the file lists with no order.
    pub links: Vec<[u32; 2]>,
}

#[derive(Serialize, Deserialize)]
pub struct Model {
    /// A model that has the atoms of the first has none.
    pub topology: Option<Topology>,
    pub positions: Vec<Vec3>,
}

/// Some chains, and the transform of each copy of them.
#[derive(Clone, Serialize, Deserialize)]
pub struct Copies {
    pub chains: Vec<Name>,
    pub transforms: Vec<DAffine3>,
}

impl Copies {
    /// Old entries leave the chain of a ligand blank, and mean it to be in every assembly.
    pub fn has(&self, residue: &Residue) -> bool {
        residue.assembly_chain.is_empty() || self.chains.contains(&residue.assembly_chain)
    }
}

pub type Assembly = Vec<Copies>;

#[derive(Default, Serialize, Deserialize)]
pub struct MoleculeFile {
    /// There is at least one.
    pub models: Vec<Model>,
    pub assemblies: Vec<Assembly>,
    /// How many helices and sheets it lists. With none, they are computed.
    pub helices: usize,
    pub sheets: usize,
    /// Its B-factors are the confidence of a prediction.
    pub is_predicted: bool,
    /// What it is drawn without, each as the end of "it is drawn without …".
    pub skipped: Vec<String>,
}

impl Topology {
    /// Adds an atom to the last residue.
    pub fn push(&mut self, element: Element, name: Name, b_factor: f32) {
        self.atoms.push(Atom { element, name, residue: self.residues.len() as u32 - 1, b_factor });
        self.residues.last_mut().into_iter().for_each(|residue| residue.atoms.end = self.atoms.len() as u32);
    }

    /// Starts a residue, which has no atoms yet.
    pub fn start(&mut self, residue: Residue) {
        let first = self.atoms.len() as u32;
        self.residues.push(Residue { atoms: first..first, ..residue });
    }

    /// A small molecule of one residue. Its atoms are named by counting those of each element: C1, C2, N1.
    pub fn of_elements(elements: impl IntoIterator<Item = Element>) -> Self {
        let mut topology = Self::default();
        let mut counts = std::collections::BTreeMap::new();
        topology.start(Residue { name: "LIG".into(), number: 1, chain: "A".into(), ..Residue::default() });
        for element in elements {
            let count = counts.entry(element).or_insert(0);
            *count += 1;
            topology.push(element, format!("{}{count}", element.symbol().to_uppercase()).into(), 0.0);
        }
        topology
    }
}

impl Residue {
    pub fn is_polymer(&self) -> bool {
        matches!(self.kind, ResidueKind::Protein | ResidueKind::Nucleic)
    }

    /// Its number, with its insertion code.
    pub fn numeral(&self) -> String {
        format!("{}{}", self.number, String::from_iter(self.insertion))
    }

    /// How a figure labels it, such as Asp25.
    pub fn label(&self) -> String {
        match self.kind {
            ResidueKind::Protein => {
                let letters = self.name.chars().enumerate();
                let name: String =
                    letters.map(|(index, own)| if index == 0 { own } else { own.to_ascii_lowercase() }).collect();
                name + &self.numeral()
            }
            ResidueKind::Nucleic => format!("{}{}", self.name.strip_prefix('D').unwrap_or(&self.name), self.numeral()),
            _ => format!("{} {}", self.name, self.numeral()),
        }
    }
}
