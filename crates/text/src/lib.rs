//! Shapes text in the bundled font and gives its outlines.

use std::sync::LazyLock;

use flyby_base::asset::builtin::FONT;
use flyby_mesh::shapes::flatten;
use glam::{DVec2, Vec2};
use harfrust::{Buffer, Feature, Font, ShapeOptions, ShaperFont, Tag};
use serde::{Deserialize, Serialize};
use skrifa::instance::{LocationRef, Size};
pub use skrifa::outline::pen::PathElement;
use skrifa::{FontRef, GlyphId, MetadataProvider};

/// The distance from one baseline to the next, in ems.
const LINE_HEIGHT: f64 = 1.25;

static SHAPING: LazyLock<Font> = LazyLock::new(|| Font::new(FONT, 0).expect("the bundled font is sound"));
static OUTLINES: LazyLock<FontRef> = LazyLock::new(|| FontRef::new(FONT).expect("the bundled font is sound"));

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Align {
    Left,
    Center,
    Right,
}

/// The first character of `text` that the font cannot draw.
pub fn missing_character(text: &str) -> Option<char> {
    let characters = OUTLINES.charmap();
    text.chars().find(|&c| !c.is_whitespace() && characters.map(c).is_none())
}

/// A shaped line, in the font's own units with y up.
struct ShapedLine {
    glyphs: Vec<(DVec2, Vec<PathElement>)>,
    width: f64,
}

/// The font's units in an em, and in the height of a capital.
pub fn em_and_capital() -> (f64, f64) {
    let metrics = OUTLINES.metrics(Size::unscaled(), LocationRef::default());
    (metrics.units_per_em.into(), metrics.cap_height.unwrap_or(metrics.ascent).into())
}

/// Shapes one line, with `spacing` more units between its letters.
fn shape(text: &str, spacing: f64, tabular: bool) -> ShapedLine {
    let features = [Feature::new(Tag::new(b"tnum"), tabular.into(), ..)];
    let mut buffer = Buffer::new();
    buffer.push_str(&text.replace(char::is_whitespace, " "));
    buffer.guess_segment_properties();
    let mut line = ShapedLine { glyphs: Vec::new(), width: 0.0 };
    if harfrust::shape(&ShaperFont::new(&SHAPING), &mut buffer, ShapeOptions::default().features(&features)).is_err() {
        return line;
    }
    let outlines = OUTLINES.outline_glyphs();
    for (info, position) in buffer.glyph_infos().iter().zip(buffer.glyph_positions()) {
        let mut path = Vec::new();
        let glyph = outlines.get(GlyphId::new(info.glyph_id));
        if glyph.is_some_and(|glyph| glyph.draw(Size::unscaled(), &mut path).is_ok()) {
            line.glyphs.push((DVec2::new(line.width + f64::from(position.x_offset), position.y_offset.into()), path));
        }
        line.width += f64::from(position.x_advance) + spacing;
    }
    line.width -= spacing;
    line
}

/// Gives each letter's outlines as polygons. A capital is one unit high, and the origin is halfway up the block of
/// capitals.
pub fn figures(text: &str, align: Align, spacing: f32, tolerance: f32) -> Vec<Vec<Vec<Vec2>>> {
    let (em, capital) = em_and_capital();
    let mut figures = Vec::new();
    for (origin, path) in lay_out(text, align, f64::from(spacing) * capital / em, false) {
        let point = |x: f32, y: f32| (origin.as_vec2() + Vec2::new(x, y)) / capital as f32;
        let mut outlines: Vec<Vec<Vec2>> = Vec::new();
        for element in path {
            let from = outlines.last().and_then(|outline| outline.last().copied()).unwrap_or_default();
            match (element, outlines.last_mut()) {
                (PathElement::MoveTo { x, y }, _) => outlines.push(vec![point(x, y)]),
                (PathElement::LineTo { x, y }, Some(outline)) => outline.push(point(x, y)),
                (PathElement::QuadTo { cx0, cy0, x, y }, Some(outline)) => {
                    let control = point(cx0, cy0);
                    let to = point(x, y);
                    flatten([from, control.lerp(from, 1.0 / 3.0), control.lerp(to, 1.0 / 3.0), to], tolerance, outline);
                }
                (PathElement::CurveTo { cx0, cy0, cx1, cy1, x, y }, Some(outline)) => {
                    flatten([from, point(cx0, cy0), point(cx1, cy1), point(x, y)], tolerance, outline);
                }
                _ => {}
            }
        }
        figures.push(outlines);
    }
    figures
}

/// Gives each letter's outlines as polygons, in ems.
pub fn lettering(text: &str, align: Align, spacing: f64) -> Vec<Vec<Vec<DVec2>>> {
    let (em, capital) = em_and_capital();
    let figures = figures(text, align, (spacing * em / capital) as f32, 6e-4).into_iter();
    figures
        .map(|figure| {
            figure
                .into_iter()
                .map(|outline| outline.into_iter().map(|point| point.as_dvec2() * (capital / em)).collect())
                .collect()
        })
        .collect()
}

/// The glyphs of one or more lines and their places, in the font's own units. `spacing` is in ems.
pub fn lay_out(text: &str, align: Align, spacing: f64, tabular: bool) -> Vec<(DVec2, Vec<PathElement>)> {
    let (em, capital) = em_and_capital();
    let mut glyphs = Vec::new();
    let mut baseline = (text.lines().count() as f64 - 1.0) * LINE_HEIGHT * em / 2.0 - capital / 2.0;
    for line in text.lines().map(|text| shape(text, spacing * em, tabular)) {
        let start = DVec2::new(-line.width * f64::from(align as u8) / 2.0, baseline);
        glyphs.extend(line.glyphs.into_iter().map(|(offset, path)| (start + offset, path)));
        baseline -= LINE_HEIGHT * em;
    }
    glyphs
}
