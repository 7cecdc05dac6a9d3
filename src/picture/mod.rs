//! Pixels and the tables that they are read from. All light here is linear and premultiplied by alpha.

mod band;
mod blur;
mod color;
pub(crate) mod lanes;
pub(crate) mod noise;
mod profile;
mod raster;
mod relief;
mod resample;
mod texture;
mod tiles;
mod veils;

pub(crate) use band::{BAND_ROWS, Band, Quad};
pub(crate) use color::{Color, deep_levels, linear_from_srgb, srgb_from_linear};
pub(crate) use profile::{Profile, RingMatter, RingSample};
pub(crate) use raster::Raster;
pub(crate) use relief::{Heights, Relief};
pub(crate) use texture::{Texels, Texture, Wrap};
pub(crate) use veils::{Depth, Veils};
