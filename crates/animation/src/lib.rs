//! Values that change with the frame: symbols, their keys, and formulas over them.

mod act;
mod curve;
pub mod date;
mod formula;
mod functions;
mod pauses;
mod reference;
mod scope;
mod sets;
mod symbols;
mod table;
mod track;
mod value;

pub use act::{Act, ActKind, Emphasis, Manner, Parting, Stagger};
pub use curve::Curve;
pub use formula::{Expression, Formula};
pub use functions::{FUNCTIONS, Function};
pub use pauses::{Pause, Pauses};
pub use reference::{Data, Reference, Referent};
pub use scope::{CLOCKS, NOT_FINITE, Scope};
pub use sets::Sets;
pub use symbols::{Cue, Definitions, Loop, Symbols};
pub use table::{Column, Table};
pub use track::{Key, KeyLine, Law, Origin, Track};
pub use value::{Value, show_number};

/// The name of a symbol, an object, an image or a shot.
pub type Name = std::sync::Arc<str>;
