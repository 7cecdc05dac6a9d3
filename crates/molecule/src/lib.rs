//! Molecules, and the simulator that moves them. Lengths are in ångströms.
//!
//! A reader gives a [`MoleculeFile`]. One model of that is a [`Structure`], and some of its atoms, in some colours, are a
//! [`Molecule`]. That has a list of balls for each way in which it can be drawn.

mod alignment;
mod bonds;
pub mod built_in;
mod cartoon;
mod colors;
pub mod contacts;
pub mod dna;
mod element;
mod enzyme;
pub mod file;
pub mod framing;
mod hydrogens;
mod lists;
mod machine;
mod molecule;
mod morph;
mod orders;
mod polymers;
mod replication;
mod secondary;
mod selection;
mod simulation;
mod structure;
mod superposition;
mod world;

pub use colors::{Coloring, Recoloring, Scheme, chain_color};
pub use element::Element;
pub use enzyme::enzyme;
pub use file::{MoleculeFile, Residue, ResidueKind, Secondary};
pub use lists::{AtomList, ListKind};
pub use machine::{Act, MachineState, StateMachine, Trigger};
pub use molecule::{Molecule, Recipe};
pub use morph::Conformation;
pub use selection::{ResiduePattern, Selection};
pub use simulation::{Instruction, Simulation, SimulationSnapshot};
pub use structure::Structure;
pub use superposition::Superposition;
