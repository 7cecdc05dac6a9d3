//! A parameter as it was written. It stays unexpanded until a frame is evaluated.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use flyby_base::Span;

use super::{Function, Name, Value};

#[derive(Clone, Debug)]
pub struct Formula {
    pub expression: Expression,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Expression {
    Constant(Value),
    /// A time such as `1.5s`, with the frames that it comes to.
    Seconds {
        seconds: f64,
        frames: f64,
    },
    Symbol(Name),
    Call(&'static Function, Arc<[Formula]>),
}

impl Formula {
    pub fn constant(value: impl Into<Value>, span: &Span) -> Self {
        Self { expression: Expression::Constant(value.into()), span: span.clone() }
    }

    pub fn symbol(&self) -> Option<&Name> {
        if let Expression::Symbol(name) = &self.expression { Some(name) } else { None }
    }

    /// Whether it is a value as it stands, with nothing to work out.
    pub fn is_constant(&self) -> bool {
        matches!(self.expression, Expression::Constant(_) | Expression::Seconds { .. })
    }

    /// Whether it or any formula inside it passes a test.
    pub fn has(&self, is_wanted: &dyn Fn(&Expression) -> bool) -> bool {
        is_wanted(&self.expression)
            || matches!(&self.expression, Expression::Call(_, arguments) if arguments.iter().any(|own| own.has(is_wanted)))
    }

    pub fn has_symbol(&self, wanted: &str) -> bool {
        self.has(&|own| matches!(own, Expression::Symbol(name) if **name == *wanted))
    }

    /// The text of a name, a choice or a string.
    pub fn word(&self) -> Option<&Name> {
        match &self.expression {
            Expression::Constant(Value::Text(text)) => Some(text),
            _ => None,
        }
    }

    /// With each symbol under the new name that `renamed` gives it, if any.
    pub fn renamed(&self, renamed: &dyn Fn(&Name) -> Option<Name>) -> Self {
        let expression = match &self.expression {
            Expression::Symbol(name) if let Some(name) = renamed(name) => Expression::Symbol(name),
            Expression::Call(function, arguments) => {
                Expression::Call(function, arguments.iter().map(|argument| argument.renamed(renamed)).collect())
            }
            other => other.clone(),
        };
        Self { expression, span: self.span.clone() }
    }

    /// Adds every symbol that the formula names.
    pub fn mentions(&self, names: &mut HashSet<Name>) {
        match &self.expression {
            Expression::Constant(_) | Expression::Seconds { .. } => {}
            Expression::Symbol(name) => drop(names.insert(name.clone())),
            Expression::Call(_, arguments) => arguments.iter().for_each(|argument| argument.mentions(names)),
        }
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.expression {
            Expression::Constant(Value::Text(text)) => write!(out, "{text:?}"),
            Expression::Constant(value) => value.fmt(out),
            Expression::Seconds { seconds, .. } => write!(out, "{seconds}s"),
            Expression::Symbol(name) => out.write_str(name),
            Expression::Call(function, arguments) => {
                write!(out, "({}", function.name)?;
                arguments.iter().try_for_each(|argument| write!(out, " {argument}"))?;
                out.write_str(")")
            }
        }
    }
}
