//! TeX notation, in ems.

mod terms;
mod words;

use flyby_art::reading::{Answer, Reading};
use flyby_art::{Fill, Geometry, Group, Line, Mark, Paint, Shape, Source};
use glam::{DAffine2, DVec2, Vec3};
use kurbo::{Affine, BezPath, Rect, Shape as _};
use ratex_font::FontId;
use ratex_types::{Color, DisplayItem, DisplayList, PathCommand};
use skrifa::instance::{LocationRef, Size};
use skrifa::outline::pen::PathElement;
use skrifa::{FontRef, MetadataProvider};

const LINE_WIDTH: f32 = 0.04;

fn lay_out(tex: &str) -> Result<DisplayList, String> {
    let nodes = ratex_parser::parser::parse(tex).map_err(|error| error.message)?;
    let layout = ratex_layout::layout(&nodes, &ratex_layout::LayoutOptions::default());
    ratex_layout::validate_layout(&layout)?;
    Ok(ratex_layout::to_display_list(&layout))
}

/// Whether KaTeX's own fonts have all of some notation.
fn is_known(tex: &str) -> bool {
    let has_glyph = |item: &DisplayItem| match item {
        DisplayItem::GlyphPath { font, char_code, .. } => glyph(font, *char_code).is_some(),
        _ => true,
    };
    lay_out(tex).is_ok_and(|list| list.items.iter().all(has_glyph))
}

pub fn read(tex: &str) -> Answer {
    let unmarked = terms::unmarked(tex.trim().trim_matches('$'))?;
    let (tex, all_words) = words::replaced(&unmarked.plain, &is_known, true)?;
    let list = lay_out(&tex)?;
    let mut terms = Vec::new();
    if !unmarked.names.is_empty() {
        let colored = lay_out(&words::replaced(&unmarked.colored, &is_known, false)?.0)?;
        terms = colored.items.iter().map(|item| unmarked.names.get(terms::number(item)?).cloned()).collect();
    }
    let page = DVec2::new(list.width, list.total_height());
    let upright = DAffine2::from_scale(DVec2::new(1.0, -1.0)) * DAffine2::from_translation(-page / 2.0);
    let mut marks: Vec<Mark> = Vec::new();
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
                (Rect::new(x, y - thickness / 2.0, x + width, y + thickness / 2.0).to_path(0.0), color)
            }
            DisplayItem::Rect { x, y, width, height, color } => {
                (Rect::new(x, y, x + width, y + height).to_path(0.0), color)
            }
            DisplayItem::Path { x, y, commands, fill, color } => {
                filled = fill;
                (Affine::translate((x, y)) * curve(&commands), color)
            }
        };
        if let Some(words) = words::of_rule(&color, &all_words) {
            let rule = path.bounding_box();
            let scale = rule.width() / words.width;
            let origin = upright.transform_point2(DVec2::new(rule.x0, rule.y0 + words::HEIGHT * scale));
            let mut group = Mark::from(Group { name: Some(words.text.clone()), ..Group::of(words.marks.clone()) });
            group.transform(&DAffine2::from_scale_angle_translation(DVec2::splat(scale), 0.0, origin));
            marks.push(group);
            continue;
        }
        let source =
            if color == Color::BLACK { Source::Pen } else { Source::Color(Vec3::new(color.r, color.g, color.b)) };
        let paint = Paint { source, opacity: color.a };
        let mut shape = Shape::new(Geometry::Path(path.into_iter().collect()), upright);
        match filled {
            true => shape.fill = Some(Fill::new(paint)),
            false => shape.line = Some(Box::new(Line::new(paint, LINE_WIDTH))),
        }
        marks.push(if name.is_some() { Group { name, ..Group::of(vec![shape.into()]) }.into() } else { shape.into() });
    }
    Ok(Reading { marks, page, depth: list.depth, terms, ..Reading::default() })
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
