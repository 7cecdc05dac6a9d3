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

pub(crate) use answer::Answer;
pub(crate) use bind::bind;
pub(crate) use complete::{Completion, complete};
pub(crate) use controls::{Control, ControlKind};
pub(crate) use declare::{Action, Command, Home, Parameter};
pub(crate) use issuing::{Issued, is_kept};
pub(crate) use library::{sequences, spelling};

pub(crate) use parse::{Atom, Parser, Statement, Token, quote};
#[cfg(target_arch = "wasm32")]
pub(crate) use registry::libraries;
pub(crate) use registry::{named, reference};
pub(crate) use scheme::definition;
pub(crate) use session::{Mark, Session, is_scheme_file};
