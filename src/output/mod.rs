//! What comes out of a film: frames, images, sounds and compiled models.

mod frame;
#[cfg(not(target_arch = "wasm32"))]
mod gpu;
mod image;
mod models;
mod production;
mod renderer;

pub use frame::Frame;
pub use image::{Image, Png};
pub use models::{Compiled, Info};
pub use production::{Sound, binary_order, frame_size, gif_timing};
pub use renderer::Renderer;
