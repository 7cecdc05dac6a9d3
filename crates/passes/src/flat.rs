//! Passes that take no light: cards, vector art, and lines in space.

use flyby_art::{Mark, Marks};
use flyby_base::asset::AssetId;
use flyby_picture::Wrap;
use glam::{DAffine3, DVec3, Vec4};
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

/// Text, drawings and SVG, in the units of a flat layer.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Paths {
    pub marks: Vec<Mark>,
    pub role: Role,
    /// It is drawn as in the line test.
    #[serde(default)]
    pub line_test: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Drawing,
    /// Text and its leaders, which lie over a scene and do not part its solids. The line test leaves letters filled.
    Label,
}

impl Paths {
    pub fn new(role: Role, marks: Vec<Mark>) -> Self {
        Self { marks, role, line_test: false }
    }
}

impl Inputs for Paths {
    fn needs(&self, needs: &mut Vec<Need>) {
        flyby_art::visit_all(&self.marks, &mut |mark| {
            if let Mark::Figure(figure) = mark
                && let Marks::Stored { id, .. } = &figure.marks
            {
                needs.push(Need { id: id.clone(), form: AssetForm::Art });
            }
        });
        let images = flyby_art::images(&self.marks).into_iter();
        needs.extend(images.map(|id| Need { id, form: AssetForm::Texture(Wrap::Flat) }));
    }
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

impl Inputs for Lines {}
