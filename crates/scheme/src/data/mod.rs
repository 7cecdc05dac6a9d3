//! Scheme's data: what a value is, where it lives, and how it is compared and written.
//!
//! Nothing here recurses on the shape of data, so any depth and any cycle is safe.

mod access;
mod equal;
mod heap;
mod print;
mod syntax;
mod value;

pub(crate) use heap::Heap;
pub use print::PrintStyle;
pub(crate) use syntax::Labels;
pub(crate) use value::{Condition, Continuation, HashTable, HeapObject, Port, RecordProcedure, RecordRole, Symbol};
pub use value::{HostHandle, Value};
