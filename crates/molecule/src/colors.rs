//! What colour each atom has.

use flyby_animation::Name;
use flyby_picture::Color;
use glam::Vec3;
use rustc_hash::FxHashMap;

use super::Atom;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Scheme {
    #[default]
    Element,
    Chain,
    Residue,
    /// White, so that it takes the colour that it is drawn in.
    Plain,
}

const CHAINS: [u32; 8] = [0x4f9be8, 0xf2994a, 0x5fc486, 0xe8606e, 0xa783e0, 0xf0d053, 0x4cc9cf, 0xe58cc4];
/// The chain of a nucleotide that a polymerase brings.
pub(crate) const NEW_CHAIN: &str = "new";

fn of_element(element: &str) -> u32 {
    match element {
        "H" => 0xf4f4f4,
        "C" => 0x9aa0a8,
        "N" => 0x3f6fe8,
        "O" => 0xe8402f,
        "S" => 0xf2d23c,
        "P" => 0xf5902a,
        "F" | "Cl" => 0x55d455,
        "Br" => 0xa8352c,
        "I" => 0x8d35a6,
        "Li" | "Na" | "K" => 0xa46be8,
        "Mg" | "Ca" => 0x6fc23a,
        "Fe" | "Cu" => 0xd9702e,
        "Zn" => 0x7f86b5,
        _ => 0xe98fb8,
    }
}

/// Bases by their letter on a plain backbone; amino acids by their side chain's kind.
fn of_residue(atom: &Atom) -> u32 {
    let base = atom.residue.strip_prefix('D').unwrap_or(&atom.residue);
    match base {
        "A" | "C" | "G" | "T" | "U" if atom.name.contains(['\'', 'P', '*']) => {
            if &*atom.chain == NEW_CHAIN {
                0xb98cf0
            } else {
                0xdfe3ea
            }
        }
        "A" => 0x4fc46b,
        "C" => 0x3f8cf0,
        "G" => 0xf5c632,
        "T" | "U" => 0xee4f45,
        "ASP" | "GLU" => 0xe8514a,
        "LYS" | "ARG" | "HIS" => 0x4a80e8,
        "SER" | "THR" | "ASN" | "GLN" => 0x5cc49a,
        "CYS" | "MET" => 0xf0d04a,
        "PHE" | "TYR" | "TRP" => 0xa783e0,
        "ALA" | "VAL" | "LEU" | "ILE" => 0xd9d5cc,
        "GLY" | "PRO" => 0xe8b08a,
        _ => of_element(&atom.element),
    }
}

impl Scheme {
    pub const NAMES: &[&str] = &["element", "chain", "residue", "plain"];

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES
            .iter()
            .position(|own| *own == name)
            .map(|index| [Self::Element, Self::Chain, Self::Residue, Self::Plain][index])
    }

    /// Linear. `chains` are in order.
    pub(crate) fn colors(self, atoms: &[Atom], chains: &[Name]) -> Vec<Vec3> {
        let color = |atom: &Atom| match self {
            Self::Element => of_element(&atom.element),
            Self::Chain if &*atom.chain == NEW_CHAIN => CHAINS[1],
            Self::Chain => CHAINS[chains.binary_search(&atom.chain).unwrap_or(0) % CHAINS.len()],
            Self::Residue => of_residue(atom),
            Self::Plain => 0xffffff,
        };
        // A large molecule has few colours, and each takes three powers to turn into light.
        let mut known = FxHashMap::default();
        let light = |&levels: &u32| Color::from_levels((levels << 8 | 255).to_be_bytes()).linear(1.0).truncate();
        atoms.iter().map(|atom| *known.entry(color(atom)).or_insert_with_key(light)).collect()
    }
}
