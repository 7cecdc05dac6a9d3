//! Passes, and the renderers that paint them. Renderers know nothing of time, commands or each other.
//!
//! To add one: write its pass type with a `Draw` implementation, and name it in `passes!` in `pass.rs`.

mod atmosphere;
mod card;
mod composite;
mod font;
mod footprint;
mod glow;
mod ink;
mod lens;
mod line_test;
mod lines;
mod made;
mod mix;
mod operation;
mod order;
mod pass;
mod planet;
mod rings;
mod sample;
mod scene;
mod shadow;
mod shutter;
mod sky;
pub(crate) mod solids;
mod stars;
mod text;

pub(crate) use atmosphere::Atmosphere;
pub(crate) use card::Card;
pub(crate) use composite::Composite;
pub(crate) use font::{lettering, missing_character};
pub(crate) use glow::Glow;
pub(crate) use ink::{Ink, Mark, clipped};
pub(crate) use lens::{FLAT_HEIGHT, Lens};
pub(crate) use lines::Lines;
pub(crate) use made::Made;
pub(crate) use mix::Mix;
pub(crate) use operation::{Blend, Effect, Operation, Photograph, Tip};
pub(crate) use order::Order;
pub(crate) use pass::{Pass, Passes, Target};
pub(crate) use planet::Planet;
pub(crate) use rings::{Half, ProfileSpan, Rings, Sheet, Spoke, Spokes};
pub(crate) use sample::Sample;
pub(crate) use scene::{Asset, Assets, Form, Need, Scene};
pub(crate) use shadow::{Casters, Sun};
pub(crate) use shutter::Shutter;
pub(crate) use sky::{Ground, Sky};
pub(crate) use solids::Solids;
pub(crate) use stars::{Spot, Stars};
pub(crate) use text::{Align, Text};
