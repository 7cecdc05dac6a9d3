//! Values that change with the frame: symbols, their keys, and formulas over them.

mod curve;
pub(crate) mod date;
mod formula;
mod functions;
mod scope;
mod sets;
mod symbols;
mod track;
mod value;

pub(crate) use curve::Curve;
pub(crate) use formula::{Expression, Formula};
pub(crate) use functions::{FUNCTIONS, Function};
pub(crate) use scope::{CLOCKS, Scope};
pub(crate) use sets::Sets;
pub(crate) use symbols::{Definitions, Symbols};
pub(crate) use track::{Key, Law, Origin, Track, Written};
pub(crate) use value::{Value, show_number};

/// The name of a symbol, an object, an image or a shot.
pub(crate) type Name = std::sync::Arc<str>;
