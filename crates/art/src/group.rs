//! Marks that are painted together, and then filtered, masked, faded and blended as one.

use filtra_types::Primitive;
use glam::DAffine2;
use serde::{Deserialize, Serialize};

use crate::Mark;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Group {
    /// What a figure's parts know it by.
    pub name: Option<String>,
    pub marks: Vec<Mark>,
    pub filters: Vec<Filter>,
    /// It shows where all of these do.
    pub masks: Vec<Mask>,
    pub opacity: f32,
    pub blend: Blend,
    /// Its marks blend only with each other, even if it has no other effect.
    pub isolated: bool,
    /// Its marks are the letters of a text.
    pub is_words: bool,
}

/// A graph of SVG's filter primitives.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Filter {
    pub graph: filtra_types::Filter<Vec<Mark>>,
    /// From the space in which the graph is measured.
    pub transform: DAffine2,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mask {
    pub kind: MaskKind,
    pub marks: Vec<Mark>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MaskKind {
    /// A clip is such a mask, of opaque shapes.
    Alpha,
    Luminance,
    LinearLuminance,
}

/// The blend modes of CSS.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Blend {
    Normal,
    Multiply,
    Screen,
    Overlay,
    Darken,
    Lighten,
    ColorDodge,
    ColorBurn,
    HardLight,
    SoftLight,
    Difference,
    Exclusion,
    Hue,
    Saturation,
    Color,
    Luminosity,
    PlusLighter,
}

impl Group {
    /// A group with no effect.
    pub fn of(marks: Vec<Mark>) -> Self {
        Self {
            name: None,
            marks,
            filters: Vec::new(),
            masks: Vec::new(),
            opacity: 1.0,
            blend: Blend::Normal,
            isolated: false,
            is_words: false,
        }
    }

    /// Fades some marks as one, so that they do not show through each other.
    pub fn faded(marks: Vec<Mark>, opacity: f32) -> Vec<Mark> {
        if opacity >= 1.0 { marks } else { vec![Self { opacity, ..Self::of(marks) }.into()] }
    }

    /// Whether it looks other than its marks would on their own.
    pub fn has_effect(&self) -> bool {
        let is_covered = !self.masks.is_empty() || !self.filters.is_empty();
        is_covered || self.opacity < 1.0 || self.blend != Blend::Normal || self.isolated
    }

    /// The same group around other marks.
    pub fn around(&self, marks: Vec<Mark>) -> Self {
        Self { name: self.name.clone(), marks, filters: self.filters.clone(), masks: self.masks.clone(), ..*self }
    }

    /// Moves its masks and filters, and leaves its marks.
    pub fn transform_effects(&mut self, by: &DAffine2) {
        self.masks.iter_mut().flat_map(|mask| &mut mask.marks).for_each(|mark| mark.transform(by));
        self.filters.iter_mut().for_each(|filter| filter.transform = *by * filter.transform);
    }
}

impl Mask {
    pub fn clip(marks: Vec<Mark>) -> Self {
        Self { kind: MaskKind::Alpha, marks }
    }
}

impl Filter {
    /// The art that its `feImage` primitives draw.
    pub fn images(&self) -> impl Iterator<Item = &Vec<Mark>> {
        let nodes = self.graph.nodes().iter();
        nodes.filter_map(|node| if let Primitive::Image(marks) = &node.primitive { Some(marks) } else { None })
    }
}
