//! Writes file formats.

pub mod bundle;
#[cfg(target_arch = "wasm32")]
pub mod gif;
pub mod png;
pub mod size;
pub mod svg;
pub mod video;
