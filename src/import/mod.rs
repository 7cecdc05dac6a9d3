//! Reads users' files, through libraries.

pub(crate) mod art;
pub(crate) mod asset;
pub(crate) mod bundle;
pub(crate) mod compiled;
mod gltf;
pub(crate) mod guard;
pub(crate) mod horizons;
pub(crate) mod image;
pub(crate) mod model;
mod molecule;
mod obj;
mod patches;
mod readers;
mod stl;
pub(crate) mod supply;
pub(crate) mod table;
pub(crate) mod wav;
