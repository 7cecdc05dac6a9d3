//! Scheme's notation, which formulas share. It knows nothing of graphics.

mod number;
mod reader;

pub(crate) use number::Number;
pub(crate) use reader::{Datum, Reader, Syntax};
