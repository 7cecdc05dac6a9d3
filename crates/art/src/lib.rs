//! Vector art, as plain data: what text, drawings and SVG files all become, and what the path pass paints.
//!
//! Colours are sRGB levels from 0 to 1, with straight alpha. A group has no transform, so all the marks of a picture are
//! in one space, and any of them can be taken out of its group and redrawn.

mod group;
mod outline;
mod packed;
mod paint;
pub mod reading;
mod shape;
pub mod svg;
mod svg_filter;

use flyby_base::asset::AssetId;
use flyby_base::{Error, Result};
use glam::{DAffine2, DMat3, Vec2, Vec4};
pub use group::{Blend, Filter, Group, Mask, MaskKind};
pub use outline::{Outline, Polyline, affine, flatten};
pub use paint::{Gradient, Paint, Ramp, Shaded, Shading, Source, Spread};
use serde::{Deserialize, Serialize};
pub use shape::{Ends, Fill, Geometry, Glyph, Joins, Line, Shape};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    Shape(Shape),
    Brush(Brush),
    Group(Box<Group>),
    Figure(Box<Figure>),
}

/// A line with round ends and joins, whose width may vary.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Brush {
    #[serde(with = "packed")]
    pub points: Vec<Vec2>,
    /// It has a width for each point, or one for all.
    pub widths: Vec<f32>,
    /// It is a plain colour, or the pen's.
    pub paint: Paint,
}

/// Art in a space of its own, as one frame shows it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Figure {
    pub marks: Marks,
    /// It may be a perspective.
    pub transform: DMat3,
    /// The colour of what has none of its own.
    pub pen: Vec4,
    /// The share of its points that have been drawn.
    pub reveal: f32,
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Marks {
    Listed(Vec<Mark>),
    /// An asset that holds the marks, so that a frame need not carry them; and the images that they name.
    Stored {
        id: AssetId,
        images: Vec<AssetId>,
    },
}

/// What is changed about the groups of one name.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Part {
    pub name: String,
    pub transform: DAffine2,
    /// It multiplies the part's own, unless the part is clear and so waits to be shown.
    pub opacity: Option<f32>,
    /// It replaces every colour of the part.
    pub color: Option<Vec4>,
}

impl Figure {
    pub fn new(marks: Marks, transform: impl Into<DMat3>, pen: Vec4) -> Self {
        Self { marks, transform: transform.into(), pen, reveal: 1.0, parts: Vec::new() }
    }
}

impl From<Shape> for Mark {
    fn from(shape: Shape) -> Self {
        Self::Shape(shape)
    }
}

impl From<Brush> for Mark {
    fn from(brush: Brush) -> Self {
        Self::Brush(brush)
    }
}

impl From<Group> for Mark {
    fn from(group: Group) -> Self {
        Self::Group(Box::new(group))
    }
}

impl From<Figure> for Mark {
    fn from(figure: Figure) -> Self {
        Self::Figure(Box::new(figure))
    }
}

impl Mark {
    pub fn transform(&mut self, by: &DAffine2) {
        match self {
            Self::Shape(shape) => shape.transform = *by * shape.transform,
            Self::Brush(brush) => {
                let widening = by.matrix2.determinant().abs().sqrt() as f32;
                brush.points.iter_mut().for_each(|point| *point = by.transform_point2(point.as_dvec2()).as_vec2());
                brush.widths.iter_mut().for_each(|width| *width *= widening);
            }
            Self::Group(group) => {
                group.transform_effects(by);
                group.marks.iter_mut().for_each(|mark| mark.transform(by));
            }
            Self::Figure(figure) => figure.transform = DMat3::from(*by) * figure.transform,
        }
    }
}

/// Visits every mark, and also those of masks, patterns and filters.
pub fn visit_all<'a>(marks: &'a [Mark], visit: &mut dyn FnMut(&'a Mark)) {
    for mark in marks {
        visit(mark);
        match mark {
            Mark::Shape(shape) => {
                for shaded in shape.paints().filter_map(Paint::shaded) {
                    if let Shading::Pattern { marks, .. } = &shaded.shading {
                        visit_all(marks, visit);
                    }
                }
            }
            Mark::Group(group) => {
                visit_all(&group.marks, visit);
                group.masks.iter().for_each(|mask| visit_all(&mask.marks, visit));
                group.filters.iter().flat_map(Filter::images).for_each(|marks| visit_all(marks, visit));
            }
            Mark::Figure(figure) => {
                if let Marks::Listed(marks) = &figure.marks {
                    visit_all(marks, visit);
                }
            }
            Mark::Brush(_) => {}
        }
    }
}

/// The images that some marks name. One may be listed several times.
pub fn images(marks: &[Mark]) -> Vec<AssetId> {
    let mut found = Vec::new();
    visit_all(marks, &mut |mark| match mark {
        Mark::Shape(shape) => {
            for shaded in shape.paints().filter_map(Paint::shaded) {
                if let Shading::Image { id, .. } = &shaded.shading {
                    found.push(id.clone());
                }
            }
        }
        Mark::Figure(figure) => {
            if let Marks::Stored { images, .. } = &figure.marks {
                found.extend_from_slice(images);
            }
        }
        _ => {}
    });
    found
}

/// The bytes of an asset that holds marks. They are never saved, so their layout is free to change.
pub fn encode(marks: &[Mark]) -> Vec<u8> {
    reading::pack(&marks)
}

pub fn decode(bytes: &[u8]) -> Result<Vec<Mark>> {
    reading::unpack(bytes).ok_or_else(|| Error::new("this asset holds no art; dump the frame again"))
}
