//! Reads other programs' file formats.

pub(crate) mod image;
