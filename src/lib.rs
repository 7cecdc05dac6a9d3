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

mod project;
#[cfg(target_arch = "wasm32")]
mod web;

pub use flyby_base::Error;
pub use flyby_base::asset::Folder;
pub use project::{
    Compiled, Edit, Frame, Image, Info, Observation, Png, Project, Renderer, Reply, Sound, Steering, binary_order,
    frame_size, gif_timing,
};

/// The reference of every command, in Markdown.
pub fn reference() -> String {
    flyby_language::reference()
}
