//! The record of which line did what.

use flyby_base::Span;
use flyby_film::LayerAddress;

use crate::{Ability, Declared, Home};

/// A statement that has run. A `load` comes after the statements of its file, and a block after its own.
#[derive(Clone)]
pub struct Mark {
    pub span: Span,
    /// A form of Scheme has no command.
    pub command: Option<&'static str>,
    pub abilities: &'static [Ability],
    pub home: Home,
    /// Where the next statement would go.
    pub place: LayerAddress,
    pub sets: Vec<String>,
    /// It stands in a block or was called by Scheme, so one line may have run many times.
    pub nested: bool,
}

impl Mark {
    pub fn is<C: Declared>(&self) -> bool {
        self.command == Some(C::NAME)
    }

    pub fn is_scheme(&self) -> bool {
        self.command.is_none()
    }

    pub fn can(&self, ability: Ability) -> bool {
        self.abilities.contains(&ability)
    }
}
