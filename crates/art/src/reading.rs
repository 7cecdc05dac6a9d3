//! What the core asks of the readers of SVG and TeX, and what they answer. In the browser they are a module of their own.

use flyby_base::asset::AssetId;
use glam::DVec2;
use serde::{Deserialize, Serialize};
use serde_bytes::{ByteBuf, Bytes};

use crate::Mark;

#[derive(Serialize, Deserialize)]
pub struct Request<'a> {
    #[serde(borrow)]
    pub file: &'a Bytes,
    /// The film's own fonts, each after its name there.
    #[serde(borrow)]
    pub fonts: Vec<(&'a str, &'a Bytes)>,
    /// The files that an earlier answer wanted, where they were found.
    #[serde(borrow)]
    pub linked: Option<Vec<(&'a str, &'a Bytes)>>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Reading {
    /// They have y up, and the origin in the middle of the page.
    pub marks: Vec<Mark>,
    pub page: DVec2,
    /// For a formula, how far its page reaches below its baseline.
    pub depth: f64,
    /// For a formula, the marked term that each of its marks lies in.
    pub terms: Vec<Option<String>>,
    pub images: Vec<(AssetId, ByteBuf)>,
    /// What is not drawn, each as the end of "it is drawn without …".
    pub skipped: Vec<String>,
    /// Whether other fonts could change it.
    pub has_text: bool,
    /// The files that it links to. If there are any, it is empty, and must be asked for again with those.
    pub wanted: Vec<String>,
}

/// A reading, or the cause for which there is none.
pub type Answer = Result<Reading, String>;

pub fn pack(message: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(message).expect("messages are plain data")
}

pub fn unpack<'a, Message: Deserialize<'a>>(bytes: &'a [u8]) -> Option<Message> {
    postcard::from_bytes(bytes).ok()
}
