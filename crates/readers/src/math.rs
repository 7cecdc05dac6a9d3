//! TeX notation, in ems.

use kurbo::{Affine, BezPath, Rect, Shape as _};
use ratex_font::FontId;
use ratex_types::{Color, DisplayItem, PathCommand};
use skrifa::instance::{LocationRef, Size};
use skrifa::outline::pen::PathElement;
use skrifa::{FontRef, MetadataProvider};

use crate::art::{ReadArt, ReadPaint, ReadShape};

const TOLERANCE: f64 = 4e-4;

pub fn read(tex: &str) -> Result<ReadArt, String> {
    let nodes = ratex_parser::parser::parse(tex.trim().trim_matches('$')).map_err(|error| error.message)?;
    let layout = ratex_layout::layout(&nodes, &ratex_layout::LayoutOptions::default());
    ratex_layout::validate_layout(&layout)?;
    let list = ratex_layout::to_display_list(&layout);
    let mut art = ReadArt::new([list.width, list.total_height()]);
    for item in list.items {
        let mut name = None;
        let mut filled = true;
        let (path, color) = match item {
            DisplayItem::GlyphPath { x, y, scale, font, char_code, color } => {
                let letter = char::from_u32(char_code).unwrap_or('?');
                let outline = glyph(&font, char_code).ok_or(format!("the fonts for formulas have no {letter}"))?;
                name = Some(letter.into());
                (Affine::translate((x, y)) * Affine::scale(scale) * outline, color)
            }
            DisplayItem::Line { x, y, width, thickness, color, .. } => {
                (Rect::new(x, y - thickness / 2.0, x + width, y + thickness / 2.0).to_path(TOLERANCE), color)
            }
            DisplayItem::Rect { x, y, width, height, color } => {
                (Rect::new(x, y, x + width, y + height).to_path(TOLERANCE), color)
            }
            DisplayItem::Path { x, y, commands, fill, color } => {
                filled = fill;
                (Affine::translate((x, y)) * curve(&commands), color)
            }
        };
        let own = (color != Color::BLACK).then(|| [color.r, color.g, color.b].map(f64::from));
        let paint = ReadPaint { color: own, opacity: color.a.into() };
        let shape = ReadShape {
            name,
            fill: filled.then_some(paint),
            line: (!filled).then_some(paint),
            width: 0.04,
            ..ReadShape::default()
        };
        art.add(&path, TOLERANCE, shape)?;
    }
    Ok(art)
}

fn curve(commands: &[PathCommand]) -> BezPath {
    let mut path = BezPath::new();
    for command in commands.iter().skip_while(|command| !matches!(command, PathCommand::MoveTo { .. })) {
        match *command {
            PathCommand::MoveTo { x, y } => path.move_to((x, y)),
            PathCommand::LineTo { x, y } => path.line_to((x, y)),
            PathCommand::QuadTo { x1, y1, x, y } => path.quad_to((x1, y1), (x, y)),
            PathCommand::CubicTo { x1, y1, x2, y2, x, y } => path.curve_to((x1, y1), (x2, y2), (x, y)),
            PathCommand::Close => path.close_path(),
        }
    }
    path
}

fn glyph(font: &str, code: u32) -> Option<BezPath> {
    let bytes = ratex_katex_fonts::ttf_bytes(&format!("KaTeX_{font}.ttf"))?;
    let letter = ratex_font::katex_ttf_glyph_char(FontId::parse(font)?, code);
    let font = FontRef::new(&bytes).ok()?;
    let mut elements = Vec::new();
    let mut path = BezPath::new();
    font.outline_glyphs().get(font.charmap().map(letter)?)?.draw(Size::unscaled(), &mut elements).ok()?;
    let em = f64::from(font.metrics(Size::unscaled(), LocationRef::default()).units_per_em);
    let point = |x: f32, y: f32| (f64::from(x) / em, -f64::from(y) / em);
    for element in elements {
        match element {
            PathElement::MoveTo { x, y } => path.move_to(point(x, y)),
            PathElement::LineTo { x, y } => path.line_to(point(x, y)),
            PathElement::QuadTo { cx0, cy0, x, y } => path.quad_to(point(cx0, cy0), point(x, y)),
            PathElement::CurveTo { cx0, cy0, cx1, cy1, x, y } => {
                path.curve_to(point(cx0, cy0), point(cx1, cy1), point(x, y));
            }
            PathElement::Close => path.close_path(),
        }
    }
    Some(path)
}
