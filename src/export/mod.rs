//! Writes file formats.

pub(crate) mod png;
