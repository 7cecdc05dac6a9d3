//! An enzyme's table of states.

use flyby_animation::Name;
use glam::DVec3;

/// What an enzyme does over a state. Places are in the frame of the nucleotide at its site.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Act {
    /// Opens the pair at its site, so that the strands lean out by these degrees.
    Pry(f64),
    /// Moves the two strands this much further apart, once they are free.
    Spread(f64),
    Advance,
    /// Goes to the open site that is nearest to the fork.
    Seek,
    Reach(DVec3),
    /// Starts a nucleotide off, to arrive beside its site as the state ends.
    Launch,
    Place,
    Eject,
    Leave,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trigger {
    /// Its site is off the strand.
    End,
    /// Its site is still paired, or too near the fork.
    Blocked,
    Filled,
    Mismatch,
    Complete,
    /// Too few sites by the fork are open to start a fragment.
    Short,
}

impl Trigger {
    pub const NAMES: &[&str] = &["end", "blocked", "filled", "mismatch", "complete", "short"];

    pub fn named(name: &str) -> Option<Self> {
        let all = [Self::End, Self::Blocked, Self::Filled, Self::Mismatch, Self::Complete, Self::Short];
        Self::NAMES.iter().position(|own| *own == name).map(|index| all[index])
    }
}

/// One state. Others are named by their place in the table.
#[derive(Clone, Debug)]
pub struct MachineState {
    pub name: Name,
    pub steps: u32,
    /// On the way in, the first that holds sends it elsewhere.
    pub branches: Vec<(Trigger, usize)>,
    pub acts: Vec<Act>,
    /// Past the end of the table, it stops.
    pub next: usize,
}

#[derive(Clone, Debug, Default)]
pub struct StateMachine {
    pub states: Vec<MachineState>,
}
