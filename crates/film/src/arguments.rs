//! The values of a step's arguments at one frame.

use flyby_animation::Value;
use flyby_base::{Located, Result};
use flyby_picture::Color;
use glam::{DVec2, DVec3};

use crate::{Argument, Call, Optional, Stage};

impl Stage<'_, '_> {
    /// What a key or a `set` of `NAME.FIELD` gives a step that was drawn `as NAME`.
    pub fn overridden(&mut self, call: &Call, field: &str) -> Result<Option<Value>> {
        call.name().map_or(Ok(None), |name| self.overriding(&format!("{name}.{field}")))
    }

    /// The value of a symbol, if it is keyed, set or pending.
    pub fn overriding(&mut self, symbol: &str) -> Result<Option<Value>> {
        if self.scope.overrides(symbol) { self.scope.symbol(symbol) } else { Ok(None) }
    }

    pub fn value(&mut self, argument: Argument) -> Result<Value> {
        self.overridden(argument.call, argument.field)?.map_or_else(|| self.scope.evaluate(&argument), Ok)
    }

    pub fn optional_value(&mut self, argument: Optional) -> Result<Option<Value>> {
        match argument.given() {
            Some(argument) => self.value(argument).map(Some),
            None => self.overridden(argument.call, argument.field),
        }
    }

    pub fn number(&mut self, argument: Argument) -> Result<f64> {
        self.value(argument)?.number().at(&argument.span)
    }

    pub fn optional_number(&mut self, argument: Optional) -> Result<Option<f64>> {
        self.optional_value(argument)?.map(|value| value.number().at(argument.place())).transpose()
    }

    /// The values of a parameter that takes many. No key can override those.
    pub fn numbers(&mut self, arguments: &[Argument]) -> Result<Vec<f64>> {
        arguments.iter().map(|argument| self.scope.number(argument)).collect()
    }

    pub fn point(&mut self, [x, y, z]: [Argument; 3]) -> Result<DVec3> {
        Ok(DVec3::new(self.number(x)?, self.number(y)?, self.number(z)?))
    }

    pub fn flat_point(&mut self, [x, y]: [Argument; 2]) -> Result<DVec2> {
        Ok(DVec2::new(self.number(x)?, self.number(y)?))
    }

    pub fn color(&mut self, argument: Optional) -> Result<Option<Color>> {
        self.optional_value(argument)?.map(|value| value.color().at(argument.place())).transpose()
    }
}
