//! Reads other programs' file formats.

pub(crate) mod bundle;
pub(crate) mod image;
