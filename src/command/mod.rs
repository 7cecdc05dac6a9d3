//! The command language: its parser, the registry of commands, and the session that runs them to build a film.

mod bind;
mod complete;
mod declare;
mod formula;
mod library;
mod parse;
mod registry;
mod session;

pub(crate) use bind::bind;
pub(crate) use complete::{Completion, complete};
pub(crate) use declare::{Action, Command, Home};
pub(crate) use library::space::Shown;
pub(crate) use parse::{Parser, Statement, quote};
pub(crate) use registry::{find, reference};
pub(crate) use session::{Mark, Place, Session};
