//! A drawing command, kept as it was written so that it can run again at every frame.

use std::sync::Arc;

use flyby_animation::Name;
use flyby_base::Result;

use crate::{Call, Grip, Stage};

pub type Apply = fn(&mut Stage, &Step) -> Result<()>;

#[derive(Clone)]
pub struct Step {
    pub call: Call,
    /// The steps inside a block.
    pub body: Vec<Arc<Step>>,
    pub apply: Apply,
    pub traits: StepTraits,
}

/// What a command declares of its steps, for the checks and the tools that look over a film.
#[derive(Clone, Copy, Default)]
pub struct StepTraits {
    pub effect: StepEffect,
    /// It has bounds, a life and the common fields.
    pub is_thing: bool,
    /// Its line gives some of the common options.
    pub has_common_options: bool,
    /// It has an `x` and a `y` of its own.
    pub has_place: bool,
    /// It reads a `color` of its own.
    pub has_color: bool,
    /// Its first argument names what it draws, and the thing goes by that name unless it has another.
    pub has_subject: bool,
    /// It is words, which stay upright and as large under a camera.
    pub faces_viewer: bool,
    /// It is drawn on the last axes, unless it names others.
    pub is_plotted: bool,
    /// It stands on a base, and grows by being drawn on, not from its middle.
    pub rises: bool,
    /// It reads the steps that follow it.
    pub looks_ahead: bool,
    /// It puts the steps after it in another space than those before.
    pub changes_space: bool,
    /// What to do instead, for a user who expects it to change the bodies of space.
    pub advice_for_space: Option<&'static str>,
    /// The fields that a handle multiplies to enlarge it. Of two, the first is its width. Without any, it is scaled.
    pub size_fields: &'static [&'static str],
    /// Why no drag can move it, if that is so whatever its arguments are.
    pub why_it_stays: Option<&'static str>,
    /// Gives the arguments that the workshop may drag.
    pub grip: Option<fn(&Call) -> Grip>,
}

impl StepTraits {
    /// Whether its own `x` and `y` say where it is. Those of an ellipsoid say how large it is.
    pub fn has_own_position(&self) -> bool {
        self.has_place && !self.size_fields.contains(&"x")
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum StepEffect {
    #[default]
    Draws,
    /// It draws the solar system, which takes nothing from the pen.
    DrawsSpace,
    /// It only changes how the things after it are drawn.
    SetsPen,
    /// It saves the pen's transform, or brings that back.
    StacksPen,
}

impl Step {
    /// A step that draws, and has no lines of its own.
    pub fn new(call: Call, apply: Apply) -> Self {
        Self { call, body: Vec::new(), apply, traits: StepTraits::default() }
    }

    /// The object, image or other definition that it draws.
    pub fn subject(&self) -> Option<&Name> {
        self.call.fields.first().filter(|_| self.traits.has_subject)?.1.word()
    }

    /// What acts and other things know it by.
    pub fn name(&self) -> Option<&Name> {
        self.traits.is_thing.then(|| self.call.name().or(self.subject()))?
    }

    /// Whether a click can select it: it is a thing, or else draws by itself.
    pub fn is_picked(&self) -> bool {
        self.traits.is_thing || (self.traits.effect == StepEffect::Draws && self.body.is_empty())
    }

    /// Whether it is a text, a label or a formula.
    pub fn is_words(&self) -> bool {
        self.traits.size_fields == ["size"]
    }

    /// Whether its line has one of the common flags.
    pub fn is(&self, flag: &str) -> bool {
        self.traits.has_common_options && self.call.get(flag).is_some()
    }

    /// Calls `visit` for each of `steps` and each step inside them.
    pub fn walk(steps: &[Arc<Step>], visit: &mut dyn FnMut(&Step)) {
        for step in steps {
            visit(step);
            Self::walk(&step.body, visit);
        }
    }
}
