//! Values from outside the script, which win over its own `set` and `cue` lines.

use flyby_animation::{Formula, Name};
use flyby_base::{Result, Source, did_you_mean, fail, quoted};

use super::Interpreter;
use crate::declare::{Parameter, Type};
use crate::formula::Context;
use crate::{Parser, Token, bind};

impl Interpreter {
    /// The value that a `set` or a `cue` gives its symbol: its own, unless it is overridden.
    pub(crate) fn overridden_set(&self, name: &Name, own: &Formula) -> Result<Formula> {
        let Some(typed) = self.overrides.sets.get(name) else { return Ok(own.clone()) };
        // What replaces text is text, whatever it looks like.
        if own.word().is_some() {
            return Ok(Formula::constant(typed.as_str(), &own.span));
        }
        let source = Source::new(format!("the value for {name}"), typed.as_str());
        let mut parser = Parser::new(&source);
        let atom = match (parser.atom()?, parser.atom()?) {
            (Some(atom), None) => atom,
            _ => crate::Lexeme { token: Token::Quoted(typed.clone()), span: source.span(0..typed.len()) },
        };
        let parameter = Parameter { field: "value", kind: Type::Any, default: None };
        let value = bind::convert(&atom, &parameter, Context::of(&self.film));
        value.unwrap_or_else(|| fail!("{} is no value for {}", quoted(typed), quoted(name)))
    }

    /// Makes sure that each override has had its effect.
    pub(crate) fn check_overrides(&mut self) -> Result<()> {
        let film = self.film.clone();
        let shots = || film.shots().iter().chain(film.overlays.iter().map(|overlay| &overlay.shot));
        for name in self.overrides.sets.clone().keys() {
            let Some(set) = shots().find_map(|shot| shot.symbols.sets.get(name)) else {
                let known = shots().flat_map(|shot| shot.symbols.sets.keys());
                let hint = did_you_mean(name, known, "give it a default with set");
                fail!("no line of the film sets {}{hint}", quoted(name));
            };
            if let Some(shot) = shots().find(|shot| shot.symbols.tracks.contains_key(name)) {
                let message = format!("{} has keys in shot {}, and they win", quoted(name), quoted(&shot.name));
                self.warn(message, &set.span);
            }
        }
        Ok(())
    }
}
