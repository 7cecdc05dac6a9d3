//! What a symbol or a formula comes to at one frame.

use std::fmt;
use std::sync::Arc;

use flyby_base::{Result, fail, quoted};
use flyby_picture::Color;

use super::{Name, Reference};

/// A date is a number: its Julian date.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Number(f64),
    Color(Color),
    Boolean(bool),
    Text(Name),
    /// It is only ever an argument of a function that reads it.
    Reference(Arc<Reference>),
}

impl Value {
    pub fn number(&self) -> Result<f64> {
        match self {
            Self::Number(number) => Ok(*number),
            _ => fail!("a number is needed here, not {}", self.described()),
        }
    }

    pub fn color(&self) -> Result<Color> {
        match self {
            Self::Color(color) => Ok(*color),
            Self::Text(text) if let Some(color) = Color::parse(text) => Ok(color),
            _ => fail!("a colour is needed here, not {}; write one like #ff8800 or orange", self.described()),
        }
    }

    /// As in Scheme, everything but false is true.
    pub fn is_true(&self) -> bool {
        *self != Self::Boolean(false)
    }

    fn described(&self) -> String {
        match self {
            Self::Number(_) => format!("the number {self}"),
            Self::Color(_) => format!("the colour {self}"),
            Self::Boolean(_) => format!("the truth value {self}"),
            Self::Reference(reference) => quoted(&reference.name),
            Self::Text(text) => format!("the text {}", quoted(text)),
        }
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => out.write_str(&show_number(*number, 15)),
            Self::Color(color) => color.fmt(out),
            Self::Boolean(truth) => out.write_str(if *truth { "#t" } else { "#f" }),
            Self::Text(text) => out.write_str(text),
            Self::Reference(reference) => out.write_str(&reference.name),
        }
    }
}

/// A number to so many significant digits, without trailing zeros.
pub fn show_number(number: f64, digits: usize) -> String {
    let rounded = format!("{number:.*e}", digits - 1).parse().unwrap_or(number) + 0.0;
    if rounded == 0.0 || (1e-7..1e21).contains(&rounded.abs()) { format!("{rounded}") } else { format!("{rounded:e}") }
}
