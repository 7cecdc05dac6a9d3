//! SVG files and TeX formulas, as strokes.

use std::sync::Arc;

use flyby_base::asset::AssetId;
use flyby_base::{Cache, Cached, Result};
use flyby_drawing::{Cel, Paint, Stroke, Style, shapes};
use flyby_picture::Color;
use glam::DVec2;
use serde::Deserialize;

use super::{guard, readers};

#[derive(Deserialize)]
struct Read {
    size: DVec2,
    shapes: Vec<ArtShape>,
    skipped: Vec<String>,
}

#[derive(Deserialize)]
struct ArtShape {
    name: Option<String>,
    outlines: Vec<(Vec<DVec2>, bool)>,
    fill: Option<ArtPaint>,
    even_odd: bool,
    line: Option<ArtPaint>,
    width: f64,
}

#[derive(Deserialize)]
struct ArtPaint {
    color: Option<[f64; 3]>,
    opacity: f64,
}

/// A drawing from a file, with y up, and the origin in the middle of its page.
pub struct Art {
    pub cel: Cel,
    pub page: DVec2,
    pub shapes: usize,
    pub skipped: Vec<String>,
}

impl Cached for Art {
    fn bytes(&self) -> usize {
        self.cel.points() * 32
    }
}

fn paint(ink: Option<ArtPaint>) -> Paint {
    match ink {
        Some(ArtPaint { color: Some([red, green, blue]), opacity }) => Paint::own(Color([red, green, blue, opacity])),
        Some(ArtPaint { opacity, .. }) => Paint::PEN.faded(opacity),
        None => Paint::NONE,
    }
}

fn read(kind: &str, bytes: &[u8]) -> Result<Art> {
    let Read { size, shapes, skipped } = readers::read(kind, bytes)?;
    let mut art = Art { cel: Cel::default(), page: size, shapes: shapes.len(), skipped };
    for ArtShape { name, outlines, fill, even_odd, line, width } in shapes {
        let style = Style { line: paint(line), width, fill: paint(fill), even_odd, ..Style::default() };
        let stroke = |(points, closed): (Vec<DVec2>, bool)| {
            let points = points.into_iter().map(|point| (point - size / 2.0) * DVec2::new(1.0, -1.0));
            Stroke { name: name.as_deref().map(Into::into), ..Stroke::through(points, closed, style) }
        };
        art.cel.strokes.extend(shapes::with_holes(outlines.into_iter().map(stroke).collect()));
    }
    art.cel.check()?;
    Ok(art)
}

pub(crate) fn svg(bytes: &[u8]) -> Result<Art> {
    read("svg", bytes)
}

/// One em high.
pub fn math(tex: &str, cache: &Cache) -> Result<Arc<Art>> {
    cache.get_or_build(&tex, || guard::reading(&AssetId::of_bytes(tex.as_bytes()), || read("math", tex.as_bytes())))
}
