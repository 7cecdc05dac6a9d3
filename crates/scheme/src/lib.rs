//! Scheme: R7RS-small on a bytecode machine with a budget. It knows nothing of graphics.
//!
//! ```text
//! text ──reader──▶ Syntax ──expand──▶ Expression ──compile──▶ bytecode ──machine──▶ Value
//! ```
//!
//! The machine never calls its host. It stops with a request, and goes on when it is given the answer.

mod compile;
mod data;
mod describe;
mod expand;
mod machine;
mod number;
mod primitives;
mod program;
mod reader;

pub use data::{HostHandle, PrintStyle, Value};
pub use describe::Description;
pub use machine::{Machine, Pause};
pub use number::Number;
pub use reader::{Datum, Reader, Syntax};
