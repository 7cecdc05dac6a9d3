//! A parameter as it was written. It stays unexpanded until a frame is evaluated.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Function, Name, Value};
use crate::source::Span;

#[derive(Clone, Debug)]
pub(crate) struct Formula {
    pub expression: Expression,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum Expression {
    Constant(Value),
    Symbol(Name),
    Call(&'static Function, Arc<[Formula]>),
}

impl Formula {
    pub fn constant(value: impl Into<Value>, span: &Span) -> Self {
        Self { expression: Expression::Constant(value.into()), span: span.clone() }
    }

    /// The text of a name, a choice or a string.
    pub fn word(&self) -> Option<&Name> {
        match &self.expression {
            Expression::Constant(Value::Text(text)) => Some(text),
            _ => None,
        }
    }

    /// Adds every symbol that the formula names.
    pub fn mentions(&self, names: &mut HashSet<Name>) {
        match &self.expression {
            Expression::Constant(_) => {}
            Expression::Symbol(name) => drop(names.insert(name.clone())),
            Expression::Call(_, arguments) => arguments.iter().for_each(|argument| argument.mentions(names)),
        }
    }
}
