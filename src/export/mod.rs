//! Writes file formats.

pub(crate) mod bundle;
pub(crate) mod png;
pub(crate) mod svg;
