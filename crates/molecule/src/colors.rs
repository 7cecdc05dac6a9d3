//! What colour each atom has.

use flyby_animation::Name;
use flyby_picture::Color;
use glam::Vec3;
use rustc_hash::FxHashMap;

use crate::polymers::{hydropathy, is_backbone, usual_name};
use crate::{Element, ResidueKind, Secondary, Structure};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scheme {
    Element,
    Chain,
    Residue,
    /// White, so that it takes the colour that it is drawn in.
    Plain,
    Structure,
    /// From blue at the start of each chain to red at its end.
    Rainbow,
    /// AlphaFold's four bands of pLDDT.
    Confidence,
    BFactor,
    Hydrophobicity,
}

const CHAINS: [u32; 8] = [0x4f9be8, 0xf2994a, 0x5fc486, 0xe8606e, 0xa783e0, 0xf0d053, 0x4cc9cf, 0xe58cc4];
const RAINBOW: [u32; 6] = [0x3d5ce0, 0x35b5e8, 0x45cf7d, 0xe8dc45, 0xf5973a, 0xe5443f];
const COLD_TO_HOT: [u32; 3] = [0x3f6fe8, 0xf0f0f0, 0xe8402f];
const WET_TO_OILY: [u32; 3] = [0x1a9aa8, 0xf2f2ee, 0xd9a520];
/// The carbons of a ligand stand out from those of its protein: green, or beside a rainbow, magenta.
const LIGAND_CARBONS: [u32; 2] = [0x5fd35f, 0xf06ae0];
/// The chain of a nucleotide that a polymerase brings.
pub(crate) const NEW_CHAIN: &str = "new";

impl Scheme {
    pub const NAMES: &[&str] = &[
        "element",
        "chain",
        "residue",
        "plain",
        "structure",
        "rainbow",
        "plddt",
        "confidence",
        "b-factor",
        "hydrophobicity",
    ];

    pub fn named(name: &str) -> Option<Self> {
        use Scheme::{BFactor, Chain, Confidence, Element, Hydrophobicity, Plain, Rainbow, Residue, Structure};
        let schemes =
            [Element, Chain, Residue, Plain, Structure, Rainbow, Confidence, Confidence, BFactor, Hydrophobicity];
        Self::NAMES.iter().position(|own| *own == name).map(|index| schemes[index])
    }
}

fn of_element(element: Element) -> u32 {
    match element.symbol() {
        "H" => 0xf4f4f4,
        "C" => 0x9aa0a8,
        "N" => 0x3f6fe8,
        "O" => 0xe8402f,
        "S" => 0xf2d23c,
        "P" | "Se" => 0xf5902a,
        "F" | "Cl" => 0x55d455,
        "Br" => 0xa8352c,
        "I" => 0x8d35a6,
        "Li" | "Na" | "K" | "Rb" | "Cs" | "Mn" => 0xa46be8,
        "Mg" | "Ca" | "Sr" | "Ba" | "Ni" => 0x6fc23a,
        "Fe" | "Cu" => 0xd9702e,
        "Zn" => 0x7f86b5,
        "Si" | "Cd" => 0xe8c88f,
        "Au" => 0xf5c623,
        "Al" | "Ti" | "Ag" | "Pt" | "Hg" | "Pd" => 0xc4c6d4,
        "He" | "Ne" | "Ar" | "Kr" | "Xe" => 0x80d1e3,
        _ => 0xe98fb8,
    }
}

fn of_base(name: &str) -> Option<u32> {
    match usual_name(name) {
        "A" => Some(0x4fc46b),
        "C" => Some(0x3f8cf0),
        "G" => Some(0xf5c632),
        "T" | "U" => Some(0xee4f45),
        _ => None,
    }
}

/// By the kind of its side chain.
fn of_amino_acid(name: &str) -> Option<u32> {
    match usual_name(name) {
        "ASP" | "GLU" => Some(0xe8514a),
        "LYS" | "ARG" | "HIS" => Some(0x4a80e8),
        "SER" | "THR" | "ASN" | "GLN" => Some(0x5cc49a),
        "CYS" | "MET" => Some(0xf0d04a),
        "PHE" | "TYR" | "TRP" => Some(0xa783e0),
        "ALA" | "VAL" | "LEU" | "ILE" => Some(0xd9d5cc),
        "GLY" | "PRO" => Some(0xe8b08a),
        _ => None,
    }
}

/// The colour at a share of the way along some stops.
fn ramp(stops: &[u32], share: f32) -> u32 {
    let place = share.clamp(0.0, 1.0) * (stops.len() - 1) as f32;
    let index = (place as usize).min(stops.len() - 2);
    let [from, to] = [stops[index], stops[index + 1]].map(u32::to_be_bytes);
    let level = |at: usize| {
        (f32::from(from[at]) + (f32::from(to[at]) - f32::from(from[at])) * (place - index as f32)).round() as u8
    };
    u32::from_be_bytes(std::array::from_fn(level))
}

fn light(levels: u32) -> Vec3 {
    Color::from_levels((levels << 8 | 255).to_be_bytes()).linear(1.0).truncate()
}

/// The linear colour of the chain at a place in the order of chains.
pub fn chain_color(index: usize) -> Vec3 {
    light(CHAINS[index % CHAINS.len()])
}

/// How a molecule is coloured.
#[derive(Clone, Copy, Debug, Default)]
pub struct Coloring {
    /// Without one, each style has its own.
    pub scheme: Option<Scheme>,
    /// Carbons have this colour, in levels of sRGB, and other atoms that of their element.
    pub carbons: Option<[u8; 3]>,
}

/// The colours that a tint gives.
#[derive(Clone, Copy)]
pub enum Recoloring {
    /// Those that its molecule has.
    Own,
    /// Linear.
    Color(Vec3),
    Scheme(Scheme),
}

/// What the schemes need to know of a whole structure.
#[derive(Default)]
pub(crate) struct Palette {
    pub coloring: Coloring,
    pub chains: Vec<Name>,
    /// For each residue, how far along its chain it is.
    shares: Vec<f32>,
    /// The B-factors at the ends of their scale.
    b_factors: [f32; 2],
    polymer_chains: usize,
    pub is_predicted: bool,
}

impl Palette {
    pub fn new(structure: &Structure, coloring: Coloring) -> Self {
        let runs = || structure.residues.chunk_by(|a, b| a.chain == b.chain);
        let mut shares = Vec::with_capacity(structure.residues.len());
        for run in runs() {
            let last = run.iter().rposition(|residue| residue.is_polymer()).unwrap_or(0).max(1);
            shares.extend((0..run.len()).map(|index| index as f32 / last as f32));
        }
        // A few loose atoms would otherwise take up most of the scale.
        let dry = || {
            structure
                .atoms
                .iter()
                .zip(0..)
                .filter(|(_, index)| !structure.is_water(*index))
                .map(|(atom, _)| atom.b_factor)
        };
        let count = dry().count().max(1) as f32;
        let mean = dry().sum::<f32>() / count;
        let deviation = (dry().map(|own| (own - mean) * (own - mean)).sum::<f32>() / count).sqrt();
        let least = dry().fold(mean, f32::min).max(mean - 2.0 * deviation);
        let most = dry().fold(mean, f32::max).min(mean + 2.0 * deviation);
        Self {
            coloring,
            chains: structure.chains(),
            shares,
            b_factors: [least, most],
            polymer_chains: runs().filter(|run| run.iter().any(|residue| residue.is_polymer())).count(),
            is_predicted: structure.file.as_ref().is_some_and(|file| file.is_predicted),
        }
    }

    /// The scheme of a surface, or of ribbons, when none is asked for.
    pub fn usual_scheme(&self, is_ribbon: bool) -> Scheme {
        match () {
            () if self.is_predicted => Scheme::Confidence,
            () if is_ribbon && self.polymer_chains == 1 => Scheme::Rainbow,
            () => Scheme::Chain,
        }
    }

    pub fn chain_index(&self, chain: &Name) -> usize {
        self.chains.binary_search(chain).unwrap_or(0)
    }

    /// A scheme that has nothing to say of an atom gives none.
    fn levels(&self, structure: &Structure, index: u32, scheme: Scheme) -> Option<u32> {
        let atom = &structure.atoms[index as usize];
        let residue = structure.residue_of(index);
        let is_new = &*residue.chain == NEW_CHAIN;
        let is_inert = self.polymer_chains > 0 && !residue.is_polymer();
        Some(match scheme {
            Scheme::Element => of_element(atom.element),
            Scheme::Plain => 0xffffff,
            Scheme::Chain => CHAINS[if is_new { 1 } else { self.chain_index(&residue.chain) % CHAINS.len() }],
            Scheme::Residue => match of_base(&residue.name) {
                Some(_) if is_backbone(atom, ResidueKind::Nucleic) => {
                    if is_new {
                        0xb98cf0
                    } else {
                        0xdfe3ea
                    }
                }
                base => base.or(of_amino_acid(&residue.name))?,
            },
            Scheme::BFactor => {
                let [least, most] = self.b_factors;
                ramp(&COLD_TO_HOT, if most > least { (atom.b_factor - least) / (most - least) } else { 0.5 })
            }
            _ if is_inert => return None,
            // Some programs write it as a share of 1.
            Scheme::Confidence => match atom.b_factor * if self.b_factors[1] <= 1.0 { 100.0 } else { 1.0 } {
                90.0.. => 0x0053d6,
                70.0.. => 0x65cbf3,
                50.0.. => 0xffdb13,
                _ => 0xff7d45,
            },
            Scheme::Rainbow => ramp(&RAINBOW, self.shares[atom.residue as usize]),
            Scheme::Hydrophobicity => {
                let usual = (residue.kind == ResidueKind::Nucleic).then_some(-4.5);
                ramp(&WET_TO_OILY, 0.5 + hydropathy(&residue.name).or(usual)? / 9.0)
            }
            Scheme::Structure => match (residue.kind, residue.secondary) {
                (ResidueKind::Nucleic, _) => 0xa783e0,
                (ResidueKind::Protein, Secondary::Helix) => 0xe8506e,
                (ResidueKind::Protein, Secondary::Strand) => 0xf5c632,
                (ResidueKind::Protein, Secondary::Loop) => 0xd5d9e0,
                _ => return None,
            },
        })
    }

    /// Gives a function from an atom, and the scheme that its style would choose, to its linear colour.
    pub fn painter<'a>(&'a self, structure: &'a Structure) -> impl FnMut(u32, Option<Scheme>) -> Vec3 + 'a {
        self.painter_in(structure, self.coloring)
    }

    /// The same in another colouring than its own.
    pub fn painter_in<'a>(
        &'a self,
        structure: &'a Structure,
        coloring: Coloring,
    ) -> impl FnMut(u32, Option<Scheme>) -> Vec3 + 'a {
        let ligand_carbon = LIGAND_CARBONS[usize::from(self.usual_scheme(true) == Scheme::Rainbow)];
        // A large molecule has few colours, and each takes three powers to turn into light.
        let mut known = FxHashMap::default();
        move |atom, usual| {
            let element = structure.atoms[atom as usize].element;
            let is_ligand = self.polymer_chains > 0 && structure.residue_of(atom).kind == ResidueKind::Ligand;
            let levels = match coloring {
                Coloring { carbons: Some([red, green, blue]), .. } if element == Element::C => {
                    Some(u32::from_be_bytes([0, red, green, blue]))
                }
                Coloring { carbons: Some(_), .. } => None,
                Coloring { scheme, .. } => scheme.or(usual).and_then(|scheme| self.levels(structure, atom, scheme)),
            };
            let own = if is_ligand && element == Element::C { ligand_carbon } else { of_element(element) };
            *known.entry(levels.unwrap_or(own)).or_insert_with_key(|&levels| light(levels))
        }
    }
}
