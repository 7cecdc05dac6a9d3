//! Pixels and the tables that they are read from. Light is linear, and premultiplied by alpha.

mod band;
mod blur;
mod color;
mod grey;
pub mod lanes;
pub mod noise;
pub mod panorama;
mod profile;
mod quad;
mod raster;
mod relief;
mod resample;
mod texture;
mod tiles;
pub mod tone;
mod veils;

pub use band::{BAND_ROWS, Band, FlatSpan};
pub use blur::BlurBox;
pub use color::{Color, deep_levels, linear_from_srgb, srgb_from_linear};
pub use grey::GreyMap;
pub use panorama::{Harmonics, KeyLight, LaneHarmonics, Panorama, Radiance};
pub use profile::{Profile, RingMatter, RingSample};
pub use quad::Quad;
pub use raster::Raster;
pub use relief::{Heights, Relief};
pub use texture::{Level, Texels, Texture, Wrap};
pub use tone::rolled_off;
pub use veils::{Depth, Veils};
