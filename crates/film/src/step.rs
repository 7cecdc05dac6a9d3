//! A drawing command, kept as it was written so that it can run again at every frame.

use std::sync::Arc;

use flyby_animation::{Formula, Name};
use flyby_base::{Result, Span, limits};

use super::Stage;
use crate::{Film, Thing};

/// A command's parameters by name, in the order written. One that takes many values appears once for each.
#[derive(Clone, Debug)]
pub struct Arguments {
    pub fields: Vec<(&'static str, Formula)>,
    /// The whole command.
    pub span: Span,
}

impl Arguments {
    pub fn all(&self, field: &str) -> impl Iterator<Item = &Formula> {
        self.fields.iter().filter(move |(name, _)| *name == field).map(|(_, formula)| formula)
    }

    pub fn get(&self, field: &str) -> Option<&Formula> {
        self.all(field).next()
    }

    /// A name, choice or string, if it was given.
    pub fn word(&self, field: &str) -> Option<&Name> {
        self.get(field)?.word()
    }

    /// A name, choice or string that the command requires.
    pub fn name(&self, field: &str) -> &Name {
        self[field].word().expect("the parameter is declared as a word")
    }

    /// Whether a switch was given as `off`.
    pub fn is_off(&self, field: &str) -> bool {
        self.word(field).is_some_and(|state| &**state == "off")
    }

    /// Where a parameter was written, or else the command.
    pub fn place(&self, field: &str) -> &Span {
        self.get(field).map_or(&self.span, |formula| &formula.span)
    }
}

impl std::ops::Index<&str> for Arguments {
    type Output = Formula;

    fn index(&self, field: &str) -> &Formula {
        self.get(field).expect("the parameter is declared as required, or with a default")
    }
}

pub type Apply = fn(&mut Stage, &Step) -> Result<()>;

#[derive(Clone)]
pub struct Step {
    pub command: &'static str,
    pub arguments: Arguments,
    /// The steps inside a block.
    pub body: Vec<Arc<Step>>,
    pub apply: Apply,
}

impl Step {
    /// The name given by `as NAME`.
    pub fn name(&self) -> Option<&Name> {
        self.arguments.word("as")
    }

    /// Calls `visit` for each of `steps` and each step inside them.
    pub fn walk(steps: &[Arc<Step>], visit: &mut impl FnMut(&Step)) {
        for step in steps {
            visit(step);
            Self::walk(&step.body, visit);
        }
    }
}

impl Film {
    /// The last frame of the clip or the sequence that a step plays from the start of its shot, or else 0.
    pub fn end_of(&self, Step { command, arguments, .. }: &Step) -> u32 {
        let thing = arguments.word("name").filter(|_| *command == "draw" && arguments.get("frame").is_none());
        let end = match thing.and_then(|name| self.things.get(name)) {
            Some(Thing::Model(model)) => {
                let clip = arguments.get("clip").map_or(model.clips.first(), |name| model.clip(&name.to_string()));
                clip.map_or(0, |clip| (clip.seconds() * self.fps - 1e-3).ceil() as u32)
            }
            Some(Thing::Sequence(sequence)) => sequence.last_frame(),
            Some(Thing::Simulation(simulation)) => simulation.steps,
            _ => 0,
        };
        end.min(limits::FRAMES)
    }
}
