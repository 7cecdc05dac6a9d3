//! SVG files and TeX formulas, as strokes.

use std::sync::{Arc, LazyLock};

use glam::DVec2;
use serde::Deserialize;

use super::{guard, readers};
use crate::asset::{AssetId, Memo};
use crate::cel::{Cel, Paint, Stroke, Style, shapes};
use crate::picture::Color;
use crate::source::Result;

#[derive(Deserialize)]
struct Read {
    size: DVec2,
    shapes: Vec<Shape>,
    skipped: Vec<String>,
}

#[derive(Deserialize)]
struct Shape {
    name: Option<String>,
    outlines: Vec<(Vec<DVec2>, bool)>,
    fill: Option<Ink>,
    even_odd: bool,
    line: Option<Ink>,
    width: f64,
}

#[derive(Deserialize)]
struct Ink {
    color: Option<[f64; 3]>,
    opacity: f64,
}

/// With y up, and the origin in the middle of its page.
pub(crate) struct Art {
    pub cel: Cel,
    pub page: DVec2,
    pub shapes: usize,
    pub skipped: Vec<String>,
}

fn paint(ink: Option<Ink>) -> Paint {
    match ink {
        Some(Ink { color: Some([red, green, blue]), opacity }) => Paint::own(Color([red, green, blue, opacity])),
        Some(Ink { opacity, .. }) => Paint::PEN.faded(opacity),
        None => Paint::NONE,
    }
}

fn read(kind: &str, bytes: &[u8]) -> Result<Art> {
    let Read { size, shapes, skipped } = readers::read(kind, bytes)?;
    let mut art = Art { cel: Cel::default(), page: size, shapes: shapes.len(), skipped };
    for Shape { name, outlines, fill, even_odd, line, width } in shapes {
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

pub(super) fn svg(bytes: &[u8]) -> Result<Art> {
    read("svg", bytes)
}

/// One em high.
pub(crate) fn math(tex: &str) -> Result<Arc<Art>> {
    static TYPESET: LazyLock<Memo<Art>> = LazyLock::new(|| Memo::new(16 << 20, |art| art.cel.points() * 32));
    TYPESET.get(&tex, || guard::reading(&AssetId::of_bytes(tex.as_bytes()), || read("math", tex.as_bytes())))
}
