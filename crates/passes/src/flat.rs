//! Passes that take no light: cards, drawings, lines and text.

use flyby_base::asset::AssetId;
use flyby_picture::Wrap;
use flyby_text::Align;
use glam::{DAffine2, DAffine3, DVec3, Vec2, Vec4};
use serde::{Deserialize, Serialize};

use crate::pass::Inputs;
use crate::{AssetForm, Lens, Need};

/// It spans -1 to 1 in the x-y plane of its pose.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Card {
    pub lens: Lens,
    pub pose: DAffine3,
    pub color: Vec4,
    pub picture: Option<AssetId>,
    pub round: bool,
}

impl Inputs for Card {
    fn needs(&self, needs: &mut Vec<Need>) {
        needs.extend(self.picture.clone().map(|id| Need { id, form: AssetForm::Texture(Wrap::Flat) }));
    }
}

/// A path to be inked, in the units of a flat layer.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "lowercase")]
pub enum InkPath {
    /// It has a width for each point, or one for all.
    Line { points: Vec<Vec2>, widths: Vec<f32>, color: Vec4 },
    /// With `hides`, the earlier marks are cleared from it.
    Area { outlines: Vec<Vec<Vec2>>, color: Vec4, even_odd: bool, hides: bool },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ink {
    pub marks: Vec<InkPath>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lines {
    pub lens: Lens,
    /// Each is open, in camera space.
    pub paths: Vec<Vec<DVec3>>,
    /// The width is in the units of a flat layer, but never less than a pixel.
    pub width: f32,
    pub color: Vec4,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Text {
    pub text: String,
    /// The transform from ems to the units of a flat layer. The origin is halfway up the block of capitals.
    pub pose: DAffine2,
    pub align: Align,
    /// More room between letters, in ems.
    pub spacing: f64,
    /// All digits are equally wide, so that a running number does not shake.
    #[serde(default)]
    pub tabular: bool,
    pub color: Vec4,
}

impl Inputs for Ink {}

impl Inputs for Lines {}

impl Inputs for Text {}
