//! An animation studio: films are scripts, and each frame is a pure function of the script and its number.
//!
//! ```
//! use flyby::{Project, Renderer};
//!
//! let mut project = Project::from_script("size 320 180")?;
//! project.command("show saturn from mimas on \"Aug 28 1981\"")?;
//! let image = Renderer::new().render(&project.frame(0)?)?;
//! assert_eq!(image.rgba().len(), 320 * 180 * 4);
//! # Ok::<(), flyby::Error>(())
//! ```

#![warn(missing_docs)]

mod document;
mod editor;
mod output;
mod project;
#[doc(hidden)]
pub mod studio;
mod tools;
#[cfg(target_arch = "wasm32")]
mod web;

pub use document::Edit;
pub use editor::{Reply, Steering};
pub use flyby_base::Error;
pub use flyby_base::asset::Folder;
#[cfg(not(target_arch = "wasm32"))]
pub use flyby_render_gpu::Counters as GpuCounters;
pub use output::{Compiled, Frame, Image, Info, Png, Renderer, Sound, binary_order, frame_size, gif_timing};
pub use project::Project;
pub use tools::Observation;

/// The reference of every command, in Markdown.
pub fn reference() -> String {
    editor::registry().reference()
}
