//! Shapes text in the bundled font and gives its outlines.

use std::sync::LazyLock;

use glam::DVec2;
use harfrust::{Buffer, Font, ShapeOptions, ShaperFont};
use skrifa::instance::{LocationRef, Size};
use skrifa::outline::pen::PathElement;
use skrifa::{FontRef, GlyphId, MetadataProvider};

use crate::asset::builtin::FONT;

static SHAPING: LazyLock<Font> = LazyLock::new(|| Font::new(FONT, 0).expect("the bundled font is sound"));
static OUTLINES: LazyLock<FontRef> = LazyLock::new(|| FontRef::new(FONT).expect("the bundled font is sound"));

/// The first character of `text` that the font cannot draw.
pub(crate) fn missing_character(text: &str) -> Option<char> {
    let characters = OUTLINES.charmap();
    text.chars().find(|&c| !c.is_whitespace() && characters.map(c).is_none())
}

/// A shaped line, in the font's own units with y up.
pub(super) struct Line {
    pub glyphs: Vec<(DVec2, Vec<PathElement>)>,
    pub width: f64,
}

/// The font's units in an em, and in the height of a capital.
pub(super) fn em_and_capital() -> (f64, f64) {
    let metrics = OUTLINES.metrics(Size::unscaled(), LocationRef::default());
    (metrics.units_per_em.into(), metrics.cap_height.unwrap_or(metrics.ascent).into())
}

/// Shapes one line, with `spacing` more units between its letters.
pub(super) fn shape(text: &str, spacing: f64) -> Line {
    let mut buffer = Buffer::new();
    buffer.push_str(&text.replace(char::is_whitespace, " "));
    buffer.guess_segment_properties();
    let mut line = Line { glyphs: Vec::new(), width: 0.0 };
    if harfrust::shape(&ShaperFont::new(&SHAPING), &mut buffer, ShapeOptions::default()).is_err() {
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
