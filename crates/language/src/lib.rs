//! The command language: its parser, the registry of commands, and the interpreter that runs them to build a film.
//!
//! Running a script gives a [`Build`], which never changes and can be shared. A [`Console`] runs more commands on top
//! of one.

mod answer;
#[macro_use]
pub mod arguments;
mod bind;
mod build;
mod common;
mod complete;
mod console;
mod controls;
mod declare;
mod formula;
mod interpreter;
pub mod library;
mod mark;
mod parse;
mod registry;
mod scheme;
mod shared;

pub use answer::QueryAnswer;
pub use arguments::Declared;
pub use bind::bind;
pub use build::{Build, Overrides, Run, is_scheme_file};
pub use common::DEPTH;
pub use complete::Completion;
pub use console::{Console, Position};
pub use controls::{Control, ControlKind};
pub use declare::{Ability, Action, Clause, Command, Count, Entering, Home, Parameter, Type};
pub use formula::{frames_in, symbol_name};
pub use interpreter::{Adjustment, BlockBody, Interpreter, Issued, PauseOptions, Purpose, Transcript};
pub use mark::Mark;
pub use parse::{Lexeme, Parser, Statement, Token, quote};
pub use registry::{Library, Registry, Vocabulary};
pub use scheme::{RandomState, definition};
