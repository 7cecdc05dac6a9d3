//! Reads users' files, and writes frames and projects, through libraries.

pub mod art;
pub mod asset;
pub mod bundle;
pub mod compiled;
pub mod export;
mod gltf;
pub mod guard;
pub mod horizons;
pub mod image;
pub mod model;
mod molecule;
mod obj;
mod patches;
mod readers;
mod stl;
pub mod table;
pub mod wav;
