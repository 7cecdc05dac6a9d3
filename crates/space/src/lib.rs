//! The solar system: where its bodies are at any time, and the passes that show them.
//!
//! Positions are in km from the Sun, on J2000 equatorial axes. Times are Julian dates, TDB.

mod body;
pub mod craft;
pub mod craters;
mod eclipse;
mod ephemeris;
pub mod events;
mod framing;
mod known;
mod looks;
mod observer;
mod orbit;
mod ring_systems;
mod rotation;
mod saturn_map;
pub mod saturn_rings;
mod scheduler;
mod sky;
mod station;
mod surfaces;
pub mod switch;
pub mod tracks;
pub mod view;

pub use body::{Appearance, Body, Catalogue, Trajectory, plain};
pub use ephemeris::{Ephemeris, StateVector};
pub use framing::{Vantage, framing_fov};
pub use looks::{generated_map, map_of};
pub use observer::{BodyStyle, Observer, PlacedBody};
pub use orbit::{Conic, j2000_from_ecliptic};
pub use ring_systems::ring_profile;
pub use scheduler::{Passing, Scheduled, schedule};
pub use station::Station;
pub use view::WORLD_FROM_J2000;

pub const AU: f64 = 149_597_870.7;
