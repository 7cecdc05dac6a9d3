//! The command language: its parser, the registry of commands, and the session that runs them to build a film.

mod answer;
mod ask;
mod bind;
mod complete;
mod controls;
mod declare;
mod formula;
mod issuing;
mod library;
mod parse;
mod registry;
mod scheme;
mod session;
mod steps;

pub use answer::Answer;
pub use bind::bind;
pub use complete::{Completion, complete};
pub use controls::{Control, ControlKind};
pub use declare::{Action, Command, Home, Parameter};
pub use issuing::{Issued, is_kept};
pub use library::{sequences, spelling, views};
pub use parse::{Atom, Parser, Statement, Token, quote};
pub use registry::{libraries, named, reference};
pub use scheme::definition;
pub use session::{Mark, Session, is_scheme_file};
