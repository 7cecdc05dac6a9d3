//! The back end that paints a frame's passes on a graphics card, through wgpu.
//!
//! The processor's renderers prepare each pass, so constants, tables and all work for a frame have one source. What they
//! prepare becomes a `Plan` of draws, which is carried out strip by strip. A pass that has no shader, or that does not
//! fit, is painted by the processor and uploaded.

#[macro_use]
mod record;

mod card;
mod cover;
mod execute;
mod flat;
mod frame;
mod gpu;
mod heap;
mod images;
mod parts;
mod pipelines;
mod plan;
mod solids;
mod space;
mod targets;
pub mod trial;

pub use card::{Counters, Options};
pub use gpu::{Destination, Gpu, Painted, Request, Trouble};
pub use plan::Sharing;
pub use wgpu;
