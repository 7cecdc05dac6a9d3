//! The solar system: where its bodies are at any time, and the passes that show them.
//!
//! Positions are in km from the Sun, on J2000 equatorial axes. Times are Julian dates, TDB.

mod body;
pub(crate) mod craft;
pub(crate) mod craters;
mod eclipse;
mod ephemeris;
pub(crate) mod events;
mod framing;
mod looks;
mod observer;
mod orbit;
mod ring_systems;
mod rotation;
mod saturn_map;
pub(crate) mod saturn_rings;
mod scheduler;
mod sky;
mod station;
mod surfaces;
pub(crate) mod switch;
pub(crate) mod tracks;
pub(crate) mod view;

pub(crate) use body::{Appearance, Body, Catalogue, Path, plain};
pub(crate) use ephemeris::{Ephemeris, State};
pub(crate) use framing::{Side, framing_fov};
pub(crate) use looks::{generated_map, map_of};
pub(crate) use observer::{Observer, Placed, Style};
pub(crate) use orbit::{Conic, j2000_from_ecliptic};
pub(crate) use ring_systems::ring_profile;
pub(crate) use scheduler::{Passing, Scheduled, schedule};
pub(crate) use station::Station;
pub(crate) use view::WORLD_FROM_J2000;

pub(crate) const AU: f64 = 149_597_870.7;
