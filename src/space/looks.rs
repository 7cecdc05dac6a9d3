//! What each body looks like: its map, and how its surface returns light.

use glam::Vec3;

use super::{Body, saturn_map, surfaces};
use crate::asset::{AssetId, builtin};
use crate::picture::Texels;

pub(super) struct Look {
    /// Multiplies the map, since mosaics come grey, enhanced, or stretched to any brightness.
    pub tint: Vec3,
    /// The geometric albedo, which sets its brightness as a point.
    pub albedo: f64,
    /// Its hue as a point.
    pub hue: Vec3,
    /// See `Planet::dust`.
    pub dust: f32,
}

pub(super) fn look(body: &Body) -> Look {
    const WHITE: [f32; 3] = [1.0; 3];
    const WARM: [f32; 3] = [1.0, 0.9, 0.72];
    let (tint, albedo, hue, dust) = match body.name.as_str() {
        "mercury" => ([1.0, 0.93, 0.84], 0.14, WARM, 0.7),
        "venus" => (WHITE, 0.69, [1.0, 0.96, 0.86], 0.15),
        "earth" => ([1.3; 3], 0.43, [0.65, 0.8, 1.0], 0.2),
        "moon" => ([0.8; 3], 0.12, WHITE, 0.8),
        "mars" => ([1.5, 1.9, 1.0], 0.17, [1.0, 0.6, 0.35], 0.4),
        "jupiter" => ([1.3; 3], 0.54, WARM, 0.0),
        "io" => ([1.5; 3], 0.63, [1.0, 0.88, 0.5], 0.6),
        "europa" => ([1.5, 1.38, 1.16], 0.67, WARM, 0.5),
        "ganymede" => ([1.5; 3], 0.43, WARM, 0.7),
        "callisto" => ([1.7, 1.5, 1.25], 0.22, WARM, 0.8),
        "saturn" => (WHITE, 0.5, [1.0, 0.86, 0.62], 0.0),
        "enceladus" => ([1.95, 2.1, 2.05], 1.38, WHITE, 0.4),
        "mimas" | "tethys" | "dione" | "rhea" => ([2.0, 1.92, 1.95], 1.0, WHITE, 0.6),
        "titan" => (WHITE, 0.22, [1.0, 0.66, 0.3], 0.3),
        "uranus" => (WHITE, 0.49, [0.7, 0.92, 1.0], 0.1),
        "neptune" => (WHITE, 0.44, [0.5, 0.72, 1.0], 0.1),
        "triton" => (WHITE, 0.76, WHITE, 0.5),
        "phobos" | "deimos" => (WHITE, 0.07, WARM, 0.8),
        _ => (WHITE, 0.3, WHITE, 0.7),
    };
    Look { tint: tint.into(), albedo, hue: hue.into(), dust }
}

/// The map of the body with this name, photographed or generated.
pub(crate) fn map_of(name: &str) -> Option<AssetId> {
    let known = builtin::MAPS.contains(&name) || name == "saturn" || surfaces::NAMES.contains(&name);
    known.then(|| AssetId::builtin(name))
}

/// Makes the map of a body that has no photographed one.
pub(crate) fn generated_map(name: &str) -> Option<Texels> {
    if name == "saturn" { Some(saturn_map::generate()) } else { surfaces::generate(name) }
}
