//! Values that change with the frame: symbols, their keys, and formulas over them.

mod curve;
pub mod date;
mod formula;
mod functions;
mod scope;
mod sets;
mod symbols;
mod track;
mod value;

pub use curve::Curve;
pub use formula::{Expression, Formula};
pub use functions::{FUNCTIONS, Function};
pub use scope::{CLOCKS, Scope};
pub use sets::Sets;
pub use symbols::{Definitions, Symbols};
pub use track::{Key, KeyLine, Law, Origin, Track};
pub use value::{Value, show_number};

/// The name of a symbol, an object, an image or a shot.
pub type Name = std::sync::Arc<str>;
