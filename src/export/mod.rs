//! Writes file formats.

pub(crate) mod bundle;
#[cfg(target_arch = "wasm32")]
pub(crate) mod gif;
pub(crate) mod png;
pub(crate) mod size;
pub(crate) mod svg;
pub(crate) mod video;
