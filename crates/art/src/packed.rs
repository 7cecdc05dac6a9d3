//! Lists of points in JSON, as Base64 of their little-endian f32 coordinates.
//!
//! Passes go between workers as JSON, and writing and reading points as decimals took two fifths of a frame of drawings.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use glam::Vec2;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub(crate) fn serialize<S: Serializer>(points: &[Vec2], serializer: S) -> Result<S::Ok, S::Error> {
    if !serializer.is_human_readable() {
        return points.serialize(serializer);
    }
    let bytes: Vec<[[u8; 4]; 2]> = points.iter().map(|point| [point.x.to_le_bytes(), point.y.to_le_bytes()]).collect();
    serializer.serialize_str(&STANDARD.encode(bytes.as_flattened().as_flattened()))
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Vec2>, D::Error> {
    if !deserializer.is_human_readable() {
        return Vec::deserialize(deserializer);
    }
    let bytes = STANDARD.decode(String::deserialize(deserializer)?).map_err(D::Error::custom)?;
    let point = |&[x, y]: &[[u8; 4]; 2]| Vec2::new(f32::from_le_bytes(x), f32::from_le_bytes(y));
    Ok(bytes.as_chunks().0.as_chunks().0.iter().map(point).collect())
}
