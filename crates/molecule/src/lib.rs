//! Molecules, and the simulator that moves them. Lengths are in ångströms.

mod bonds;
mod colors;
pub mod dna;
mod enzyme;
mod hydrogens;
mod machine;
mod replication;
mod simulation;
mod world;

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

pub use colors::Scheme;
pub use enzyme::enzyme;
use flyby_animation::Name;
use flyby_base::asset::AssetId;
use flyby_base::{Result, fail};
use flyby_passes::solids::{Atoms, Balls};
use glam::DVec3;
pub use machine::{Act, MachineState, StateMachine, Trigger};
use serde::Deserialize;
pub use simulation::{Instruction, Simulation, SimulationSnapshot};

/// Passes carry a molecule this small, and name a larger one.
const MOST_LISTED: usize = 256;

#[derive(Clone, Deserialize)]
pub struct Atom {
    /// The symbol is spelt as in the periodic table.
    pub element: Name,
    pub name: Name,
    pub residue: Name,
    pub number: i64,
    pub chain: Name,
    pub position: DVec3,
    /// Van der Waals, and covalent.
    pub radii: [f64; 2],
}

impl Atom {
    pub fn is_water(&self) -> bool {
        ["HOH", "WAT", "H2O", "DOD", "SOL", "TIP", "TIP3"].contains(&&*self.residue)
    }
}

/// Which atoms show, and how. An empty list allows all.
#[derive(Clone, Debug, Default)]
pub struct AtomSelection {
    pub scheme: Scheme,
    pub chains: Vec<Name>,
    pub residues: Vec<Name>,
    pub numbers: Option<(f64, f64)>,
    pub water: bool,
    pub hydrogens: bool,
}

pub struct Molecule {
    /// Those that do not show too.
    pub all: Arc<[Atom]>,
    pub models: usize,
    /// Where its origin is in the coordinates of its file, if it has one.
    pub origin: Option<DVec3>,
    pub balls: Arc<Balls>,
    pub id: AssetId,
    /// The middle of what shows, and the radius about that.
    pub centre: DVec3,
    pub radius: f64,
    /// Its balls are blobs of their own sizes, and no atoms.
    pub is_blobs: bool,
}

impl fmt::Debug for Molecule {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.id.fmt(out)
    }
}

impl Molecule {
    pub fn of(all: Arc<[Atom]>, choice: &AtomSelection) -> Result<Self> {
        let among =
            |list: &[Name], name: &str| list.is_empty() || list.iter().any(|item| item.eq_ignore_ascii_case(name));
        let is_chosen = |atom: &&Atom| {
            let is_numbered = choice.numbers.is_none_or(|(from, to)| (from..=to).contains(&(atom.number as f64)));
            is_numbered
                && (choice.chains.is_empty() || choice.chains.contains(&atom.chain))
                && among(&choice.residues, &atom.residue)
        };
        // Water shows by itself if there is nothing else.
        let has_water = choice.water || all.iter().filter(is_chosen).all(Atom::is_water);
        let mut shown = Vec::with_capacity(all.len());
        shown.extend(all.iter().filter(is_chosen).filter(|atom| has_water || !atom.is_water()).cloned());
        if shown.is_empty() {
            let numbers = all.iter().map(|atom| atom.number);
            fail!(
                "that leaves no atoms; its residues are numbered from {} to {}",
                numbers.clone().min().unwrap_or(0),
                numbers.max().unwrap_or(0)
            );
        }
        if choice.hydrogens {
            shown.extend(hydrogens::missing(&shown));
        }
        let colors = choice.scheme.colors(&shown, &chains(&all));
        let ball = |(atom, color): (&Atom, glam::Vec3)| {
            let [x, y, z] = atom.position.as_vec3().to_array();
            [x, y, z, atom.radii[0] as f32, color.x, color.y, color.z]
        };
        let balls = Balls { balls: shown.iter().zip(colors).map(ball).collect(), bonds: bonds::between(&shown) };
        balls.check()?;
        Ok(Self { all, is_blobs: false, ..Self::of_blobs(balls) })
    }

    fn of_blobs(balls: Balls) -> Self {
        let place = |ball: &[f32; 7]| glam::Vec3::from_slice(ball).as_dvec3();
        let centre = balls.balls.iter().map(place).sum::<DVec3>() / balls.balls.len().max(1) as f64;
        let radius =
            balls.balls.iter().map(|ball| place(ball).distance(centre) + f64::from(ball[3])).fold(0.0, f64::max);
        Self {
            all: Arc::new([]),
            models: 1,
            origin: None,
            id: AssetId::of_bytes(&balls.encode()),
            balls: Arc::new(balls),
            centre,
            radius,
            is_blobs: true,
        }
    }

    pub fn atoms(&self) -> Atoms {
        if self.balls.balls.len() <= MOST_LISTED {
            Atoms::Listed(self.balls.clone())
        } else {
            Atoms::Stored(self.id.clone())
        }
    }

    pub fn chains(&self) -> Vec<Name> {
        chains(&self.all)
    }
}

fn chains(atoms: &[Atom]) -> Vec<Name> {
    let runs = atoms.chunk_by(|a, b| a.chain == b.chain);
    runs.map(|run| run[0].chain.clone()).collect::<BTreeSet<_>>().into_iter().collect()
}
