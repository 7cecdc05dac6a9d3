//! The reference back end: it paints a frame's passes on the processor, and gives the same bits everywhere.
//!
//! Each kind of pass has a renderer in a file of its own. Renderers know nothing of time, commands or each other.
//! What they prepare for a frame is public, with their constants and tables, since the other back end draws from it.

pub mod atmosphere;
pub mod backdrop;
mod beneath;
pub mod card;
mod composite;
pub mod draw;
pub mod earth;
pub mod footprint;
pub mod galaxy;
pub mod glow;
pub mod grain;
pub mod haze;
pub mod lines;
mod mix;
pub mod operation;
mod order;
mod paths;
pub mod planet;
pub mod rays;
pub mod rings;
mod sample;
mod scene;
pub mod shadow;
pub mod shaft;
pub mod shutter;
pub mod sky;
pub mod solids;
pub mod sphere;
pub mod stars;
mod supply;
mod surroundings;

pub use beneath::Beneath;
pub use sample::Sample;
pub use scene::{PreparedFrame, Scene};
pub use supply::gather_assets;
