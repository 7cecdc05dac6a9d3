//! The solar system: where its bodies are at any time, and the passes that show them.
//!
//! Positions are in km from the Sun, on J2000 equatorial axes. Times are Julian dates, TDB.

mod body;

mod looks;
mod orbit;
mod rotation;
mod saturn_map;
pub(crate) mod saturn_rings;
mod scheduler;
mod surfaces;
mod view;

pub(crate) use body::Body;
pub(crate) use looks::{generated_map, map_of};
pub(crate) use scheduler::{Observer, schedule};
pub(crate) use view::{WORLD_FROM_J2000, framing_fov, vantage};
