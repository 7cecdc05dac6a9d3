//! The blocks that are open around the running line.

use std::sync::Arc;

use flyby_animation::Name;
use flyby_film::Step;

use crate::library::machines::OpenMachine;
use crate::library::sequences::OpenSequence;
use crate::library::simulations::OpenSimulation;

pub(crate) enum Block {
    /// Lines, or a call of Scheme. If they are `nested`, they may run many times, so the console cannot rewrite them.
    Lines {
        nested: bool,
    },
    /// Steps go here instead of into the layer.
    Steps(Vec<Arc<Step>>),
    /// The steps that are collected just inside it are drawn once, where they stand.
    Group,
    /// A name belongs to a stroke here, and makes no symbols.
    Cel,
    Sequence(OpenSequence),
    Simulation(OpenSimulation),
    Machine(OpenMachine),
    /// An overlay or an underlay, which is a shot of its own.
    Overlay,
    Picture,
    Within,
    Motion,
    /// A script that is being loaded, by its path.
    File(String),
    /// The procedure that drives a symbol of a shot.
    Drive {
        shot: usize,
        symbol: Name,
    },
    /// A callback or a drive, which may only look at the film.
    Callback(Counting),
}

/// Where a callback's frames are counted from.
#[derive(Clone, Copy)]
pub(crate) enum Counting {
    Shot(usize),
    Film,
}

/// The innermost is last.
#[derive(Default)]
pub(crate) struct Blocks(pub(super) Vec<Block>);

impl Blocks {
    pub fn any(&self, is_wanted: impl Fn(&Block) -> bool) -> bool {
        self.0.iter().any(is_wanted)
    }

    /// What `pick` takes from the innermost block that it takes anything from.
    pub fn innermost<'a, T>(&'a mut self, pick: impl Fn(&'a mut Block) -> Option<T>) -> Option<T> {
        self.0.iter_mut().rev().find_map(pick)
    }

    pub fn depth(&self) -> usize {
        self.0.iter().filter(|block| matches!(block, Block::Lines { .. })).count()
    }

    /// Whether the running line is inside a loop, an object or Scheme.
    pub fn is_nested(&self) -> bool {
        self.any(|block| matches!(block, Block::Lines { nested: true }))
    }

    /// How many loops, objects and the like lie around the running line.
    pub fn nesting(&self) -> usize {
        self.0.iter().filter(|block| matches!(block, Block::Lines { nested: true })).count()
    }

    pub fn is_collecting(&self) -> bool {
        self.any(|block| matches!(block, Block::Steps(_)))
    }

    pub fn collects_only_groups(&self) -> bool {
        let count = |is_wanted: fn(&Block) -> bool| self.0.iter().filter(|block| is_wanted(block)).count();
        count(|block| matches!(block, Block::Steps(_))) == count(|block| matches!(block, Block::Group))
    }

    pub fn collected_steps(&mut self) -> Option<&mut Vec<Arc<Step>>> {
        self.innermost(|block| if let Block::Steps(steps) = block { Some(steps) } else { None })
    }

    pub fn is_in_cel(&self) -> bool {
        self.any(|block| matches!(block, Block::Cel))
    }

    pub fn is_in_picture(&self) -> bool {
        self.any(|block| matches!(block, Block::Picture))
    }

    pub fn callback(&self) -> Option<Counting> {
        self.0.iter().rev().find_map(|block| if let Block::Callback(counting) = block { Some(*counting) } else { None })
    }

    /// The paths of the scripts that are running, outermost first.
    pub fn files(&self) -> Vec<&str> {
        self.0
            .iter()
            .filter_map(|block| if let Block::File(path) = block { Some(path.as_str()) } else { None })
            .collect()
    }

    /// What a message calls the block whose steps are being collected.
    pub fn collector(&self) -> &'static str {
        if self.is_in_cel() {
            "a cel"
        } else if self.any(|block| matches!(block, Block::Sequence(_))) {
            "a sequence"
        } else if self.any(|block| matches!(block, Block::Simulation(_) | Block::Machine(_))) {
            "a simulation or a machine"
        } else if self.collects_only_groups() {
            "a group"
        } else {
            "an object"
        }
    }
}
