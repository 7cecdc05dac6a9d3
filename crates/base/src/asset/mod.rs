//! Data that passes name but do not carry: maps, images and ring profiles.

pub mod builtin;
mod files;
pub mod stars;

use std::fmt;
use std::sync::Arc;

pub use files::{
    File, FileVersion, Files, Folder, Shelved, Start, is_wav, plain_text, refuse_if_large, resolve, whole_text,
};
use serde::{Deserialize, Serialize};

use crate::fingerprint;

/// A project's first script.
pub const ENTRY: &str = "film.fly";
/// The file in a `.flyby` that states its format. One without it is in the first format.
pub const MANIFEST: &str = "flyby.json";
pub const FORMAT: u64 = 1;

const BUILTIN: &str = "builtin:";
const MADE: &str = "made:";
const PICTURE: &str = "picture:";

/// A user's file goes by the hash of its bytes. Data that ships with Flyby goes by name, so that it can be named
/// before it has been fetched.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct AssetId(Arc<str>);

impl AssetId {
    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self(content_hash(bytes).into())
    }

    pub fn builtin(name: &str) -> Self {
        Self(format!("{BUILTIN}{name}").into())
    }

    /// For what a pass of the same frame makes, by the hash of that recipe.
    pub fn made(recipe: &impl Serialize) -> Self {
        Self(format!("{MADE}{:032x}", fingerprint(recipe)).into())
    }

    pub fn is_made(&self) -> bool {
        self.0.starts_with(MADE)
    }

    /// Stands for a film's picture until a frame is evaluated.
    pub fn picture(name: &str) -> Self {
        Self(format!("{PICTURE}{name}").into())
    }

    pub fn picture_name(&self) -> Option<&str> {
        self.0.strip_prefix(PICTURE)
    }

    pub fn builtin_name(&self) -> Option<&str> {
        self.0.strip_prefix(BUILTIN)
    }
}

impl From<&str> for AssetId {
    fn from(id: &str) -> Self {
        Self(id.into())
    }
}

impl fmt::Display for AssetId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

pub fn content_hash(bytes: &[u8]) -> String {
    format!("{:032x}", xxhash_rust::xxh3::xxh3_128(bytes))
}
