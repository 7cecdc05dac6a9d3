//! Shapes text in the bundled font, gives its outlines, and fills outlines.

mod coverage;

use std::sync::LazyLock;

pub use coverage::coverage;
use flyby_base::asset::builtin;
use flyby_mesh::bezier::flatten;
use glam::{DVec2, Vec2};
use harfrust::{Buffer, Feature, Font, ShapeOptions, ShaperFont, Tag};
pub use read_fonts::model::glyph::outline::PathElement;
use read_fonts::ps::cff::CffFontRef;
use read_fonts::types::GlyphId;
use read_fonts::{FontRef, TableProvider};
use serde::{Deserialize, Serialize};

/// The distance from one baseline to the next, in ems.
const LINE_HEIGHT: f64 = 1.25;

struct Typeface {
    font: Font,
    /// These are read directly, since a reader of every kind of outline would add a quarter of a megabyte.
    outlines: CffFontRef<'static>,
    capital_height: i16,
}

static TYPEFACE: LazyLock<Typeface> = LazyLock::new(|| {
    let read = |bytes: &'static [u8]| {
        let tables = FontRef::new(bytes).ok()?;
        let font = Font::new(bytes, 0)?;
        let outlines =
            CffFontRef::new(tables.cff().ok()?.offset_data().as_bytes(), 0, Some(font.units_per_em().into())).ok()?;
        Some(Typeface { font, outlines, capital_height: tables.os2().ok()?.s_cap_height()? })
    };
    read(builtin::font()).expect("the bundled font is sound")
});

fn outline(glyph: GlyphId) -> Option<Vec<PathElement>> {
    let outlines = &TYPEFACE.outlines;
    let subfont = outlines.subfont(outlines.subfont_index(glyph)?, &[]).ok()?;
    let mut path = Vec::new();
    outlines.draw(&subfont, glyph, &[], None, &mut path).ok().map(|_| path)
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Align {
    Left,
    Center,
    Right,
}

/// The first character of `text` that the font cannot draw.
pub fn missing_character(text: &str) -> Option<char> {
    let characters = TYPEFACE.font.charmap();
    text.chars().find(|&c| !c.is_whitespace() && characters.map_unicode(c).is_none())
}

/// A shaped line, in the font's own units with y up.
struct ShapedLine {
    glyphs: Vec<(DVec2, Vec<PathElement>)>,
    width: f64,
}

/// The font's units in an em, and in the height of a capital.
pub fn em_and_capital() -> (f64, f64) {
    (TYPEFACE.font.units_per_em().into(), TYPEFACE.capital_height.into())
}

/// Shapes one line, with `spacing` more units between its letters.
fn shape(text: &str, spacing: f64, tabular: bool) -> ShapedLine {
    let features = [Feature::new(Tag::new(b"tnum"), tabular.into(), ..)];
    let mut buffer = Buffer::new();
    buffer.push_str(&text.replace(char::is_whitespace, " "));
    buffer.guess_segment_properties();
    let mut line = ShapedLine { glyphs: Vec::new(), width: 0.0 };
    if harfrust::shape(&ShaperFont::new(&TYPEFACE.font), &mut buffer, ShapeOptions::default().features(&features))
        .is_err()
    {
        return line;
    }
    for (info, position) in buffer.glyph_infos().iter().zip(buffer.glyph_positions()) {
        if let Some(path) = outline(GlyphId::new(info.glyph_id)) {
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
