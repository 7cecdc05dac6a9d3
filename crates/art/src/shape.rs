//! Outlines that are filled, lined, or both.

use std::sync::Arc;

use glam::{DAffine2, Vec2};
use kurbo::{Affine, PathEl, Rect};
use serde::{Deserialize, Serialize};

use crate::{Outline, Paint};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shape {
    pub geometry: Geometry,
    /// It acts on the line's width and on the paints too.
    pub transform: DAffine2,
    pub fill: Option<Fill>,
    pub line: Option<Box<Line>>,
    /// Its edges are not smoothed.
    pub crisp: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Geometry {
    Path(Outline),
    /// They are painted as one path, so letters that join show no seam.
    Glyphs(Vec<Glyph>),
}

/// An outline, and each place where it stands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Glyph {
    pub outline: Arc<Outline>,
    pub places: Vec<Vec2>,
    /// The way in which its word is written, and so drawn on.
    pub right_to_left: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fill {
    pub paint: Paint,
    pub even_odd: bool,
    /// The earlier marks of its group are cleared from it first.
    pub hides: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Line {
    pub paint: Paint,
    pub width: f32,
    pub ends: Ends,
    pub joins: Joins,
    /// A mitre longer than this many widths becomes a bevel.
    pub miter_limit: f32,
    /// The lengths of dashes and gaps in turn, and how far into them the line starts.
    pub dashes: Vec<f32>,
    pub dash_offset: f32,
    /// It is painted before the fill.
    pub beneath: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ends {
    Round,
    Butt,
    Square,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Joins {
    Round,
    Miter,
    Bevel,
}

impl Line {
    /// The limit that SVG and CSS start with.
    pub const MITER_LIMIT: f32 = 4.0;

    /// A solid line with round ends and joins.
    pub fn new(paint: Paint, width: f32) -> Self {
        Self {
            paint,
            width,
            ends: Ends::Round,
            joins: Joins::Round,
            miter_limit: Self::MITER_LIMIT,
            dashes: Vec::new(),
            dash_offset: 0.0,
            beneath: false,
        }
    }

    /// How far it may reach from its outline.
    pub fn reach(&self) -> f64 {
        let corner = if self.joins == Joins::Miter { self.miter_limit.max(1.5) } else { 1.5 };
        f64::from(self.width * corner) / 2.0
    }
}

impl Fill {
    pub fn new(paint: Paint) -> Self {
        Self { paint, even_odd: false, hides: false }
    }
}

impl Geometry {
    pub fn steps(&self) -> Box<dyn Iterator<Item = PathEl> + '_> {
        match self {
            Self::Path(outline) => Box::new(outline.steps()),
            Self::Glyphs(glyphs) => Box::new(glyphs.iter().flat_map(|glyph| {
                glyph.places.iter().flat_map(|place| {
                    let shift = Affine::translate((place.x.into(), place.y.into()));
                    glyph.outline.steps().map(move |step| shift * step)
                })
            })),
        }
    }

    /// The number of its ends and control points.
    pub fn points(&self) -> usize {
        match self {
            Self::Path(outline) => outline.points().len(),
            Self::Glyphs(glyphs) => glyphs.iter().map(|glyph| glyph.outline.points().len() * glyph.places.len()).sum(),
        }
    }

    /// The box around those.
    pub fn hull(&self) -> Rect {
        match self {
            Self::Path(outline) => outline.hull(),
            Self::Glyphs(glyphs) => {
                let hulls = glyphs.iter().flat_map(|glyph| {
                    let hull = glyph.outline.hull();
                    glyph.places.iter().map(move |place| hull + kurbo::Vec2::new(place.x.into(), place.y.into()))
                });
                hulls.reduce(|all, hull| all.union(hull)).unwrap_or_default()
            }
        }
    }
}

impl Shape {
    /// A shape that is not yet painted.
    pub fn new(geometry: Geometry, transform: DAffine2) -> Self {
        Self { geometry, transform, fill: None, line: None, crisp: false }
    }

    pub fn filled(outline: Outline, transform: DAffine2, paint: Paint) -> Self {
        Self { fill: Some(Fill::new(paint)), ..Self::new(Geometry::Path(outline), transform) }
    }

    pub fn paints(&self) -> impl Iterator<Item = &Paint> {
        self.fill.iter().map(|fill| &fill.paint).chain(self.line.iter().map(|line| &line.paint))
    }

    pub fn paints_mut(&mut self) -> impl Iterator<Item = &mut Paint> {
        self.fill.iter_mut().map(|fill| &mut fill.paint).chain(self.line.iter_mut().map(|line| &mut line.paint))
    }

    /// A box that holds all that it paints, before its transform.
    pub fn hull(&self) -> Rect {
        let reach = self.line.as_ref().map_or(0.0, |line| line.reach());
        self.geometry.hull().inflate(reach, reach)
    }
}
