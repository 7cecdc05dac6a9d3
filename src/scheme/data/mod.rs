//! Scheme's data: what a value is, where it lives, and how it is compared and written.
//!
//! Nothing here recurses on the shape of data, so any depth and any cycle is safe.

mod access;
mod equal;
mod heap;
mod print;
mod syntax;
mod value;

pub(super) use heap::Heap;
pub(crate) use print::Style;
pub(super) use syntax::Labels;
pub(super) use value::{Condition, Continuation, Object, Port, RecordProcedure, Role, Symbol, Table};
pub(crate) use value::{Handle, Value};
