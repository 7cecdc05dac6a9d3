//! The text engine. It chooses a face for each character, shapes with HarfRust, breaks lines by ICU's rules, orders them
//! by Unicode's bidirectional algorithm, and gives vector art.
//!
//! It runs as a frame is evaluated, so text can be measured, and a renderer needs no font. Lengths are in ems, with y up.

mod breaks;
mod bundled;
mod color_glyphs;
mod decoration;
mod face;
mod font;
mod host;
mod layout;
mod markup;
mod pieces;
mod setting;
mod shaping;
mod subtitle;

pub use breaks::breaks_by_dictionary;
pub use decoration::{Backing, Decoration, Letters, Shadow};
pub use face::Face;
pub use font::{BOLD, FaceChooser, Family, Font};
pub use layout::{Align, Anchor, Block, Inline, Paragraph, Span, Style};
pub use markup::{MathSetter, styled};
pub use pieces::Piece;
pub use setting::{SetLine, SetRun, Setting};
pub use subtitle::{Phrase, Subtitle};
