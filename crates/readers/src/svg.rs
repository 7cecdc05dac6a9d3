//! SVG, in CSS pixels.

use kurbo::{Affine, BezPath, Point};
use usvg::tiny_skia_path::{
    PathSegment, {self},
};
use usvg::{Group, Node, roxmltree};

use crate::art::{ReadArt, ReadPaint, ReadShape};

/// Stands for `currentColor`, which the film decides.
const CURRENT: usvg::Color = usvg::Color { red: 1, green: 2, blue: 3 };

pub fn read(text: &str) -> Result<ReadArt, String> {
    let lenient = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    let document = roxmltree::Document::parse_with_options(text.trim_start(), lenient)
        .map_err(|error| format!("it is not sound XML: {error}"))?;
    crate::svg_weight::check(&document)?;
    let root = document.root_element();
    let has_color = root.has_attribute("color")
        || root.attribute("style").is_some_and(|style| style.split(';').any(|rule| rule.trim().starts_with("color")));
    let options =
        usvg::Options { style_sheet: (!has_color).then(|| "svg { color: #010203 }".into()), ..Default::default() };
    // A film reads nothing outside its folder.
    let image_href =
        usvg::ImageHrefResolver { resolve_data: Box::new(|_, _, _, _| None), resolve_string: Box::new(|_, _, _| None) };
    let tree = usvg::Tree::from_xmltree(&document, &options, &usvg::Resolvers { image_href })
        .map_err(|error| format!("it is not sound SVG: {error}"))?;

    let mut art = ReadArt::new([tree.size().width().into(), tree.size().height().into()]);
    for (tag, advice) in [
        ("text", "; turn text into paths"),
        ("image", ""),
        ("foreignObject", ""),
        ("animate", ""),
        ("animateTransform", ""),
    ] {
        let count = document.descendants().filter(|node| node.tag_name().name() == tag).count();
        art.skipped.extend(
            (count > 0).then(|| format!("its {count} {tag} element{}{advice}", if count == 1 { "" } else { "s" })),
        );
    }
    add_group(tree.root(), 1.0, &mut art)?;
    Ok(art)
}

fn add_group(group: &Group, opacity: f64, art: &mut ReadArt) -> Result<(), String> {
    let effects = [
        ("clipping", group.clip_path().is_some()),
        ("masks", group.mask().is_some()),
        ("filters", !group.filters().is_empty()),
    ];
    art.skipped.extend(effects.iter().filter(|effect| effect.1).map(|effect| format!("its {}", effect.0)));
    let opacity = opacity * f64::from(group.opacity().get());
    group.children().iter().try_for_each(|node| match node {
        Node::Group(inner) => add_group(inner, opacity, art),
        // Flyby puts a backdrop behind a white drawing that it exports, and that is no part of the drawing.
        Node::Path(path) if path.is_visible() && path.id() != "flyby-backdrop" => add_path(path, opacity, art),
        _ => Ok(()),
    })
}

fn paint(paint: &usvg::Paint, opacity: f64, art: &mut ReadArt) -> Option<ReadPaint> {
    let parts = |color: usvg::Color| [color.red, color.green, color.blue].map(|level| f64::from(level) / 255.0);
    let stops = match paint {
        usvg::Paint::Color(color) => {
            return Some(ReadPaint { color: (*color != CURRENT).then(|| parts(*color)), opacity });
        }
        usvg::Paint::LinearGradient(gradient) => gradient.stops(),
        usvg::Paint::RadialGradient(gradient) => gradient.stops(),
        usvg::Paint::Pattern(_) => {
            art.skipped.insert("its patterns".into());
            return None;
        }
    };
    art.skipped.insert("its gradients, each of which is its mean colour".into());
    let total: f64 = stops.iter().map(|stop| f64::from(stop.opacity().get())).sum();
    let mean = |part: usize| {
        stops.iter().map(|stop| parts(stop.color())[part] * f64::from(stop.opacity().get())).sum::<f64>()
            / total.max(1e-9)
    };
    Some(ReadPaint { color: Some([0, 1, 2].map(mean)), opacity: opacity * total / stops.len().max(1) as f64 })
}

fn add_path(path: &usvg::Path, opacity: f64, art: &mut ReadArt) -> Result<(), String> {
    let mut curve = BezPath::new();
    let point = |point: tiny_skia_path::Point| Point::new(point.x.into(), point.y.into());
    for segment in path.data().segments() {
        match segment {
            PathSegment::MoveTo(to) => curve.move_to(point(to)),
            PathSegment::LineTo(to) => curve.line_to(point(to)),
            PathSegment::QuadTo(control, to) => curve.quad_to(point(control), point(to)),
            PathSegment::CubicTo(first, second, to) => curve.curve_to(point(first), point(second), point(to)),
            PathSegment::Close => curve.close_path(),
        }
    }
    let usvg::Transform { sx, ky, kx, sy, tx, ty } = path.abs_transform();
    let transform = Affine::new([sx, ky, kx, sy, tx, ty].map(f64::from));
    art.skipped.extend(path.stroke().and_then(usvg::Stroke::dasharray).map(|_| "its dashes".into()));
    let shape = ReadShape {
        // An editor's own names end in a number, and mean nothing.
        name: Some(path.id()).filter(|id| id.ends_with(char::is_alphabetic)).map(String::from),
        outlines: Vec::new(),
        fill: path.fill().and_then(|fill| paint(fill.paint(), opacity * f64::from(fill.opacity().get()), art)),
        even_odd: path.fill().is_some_and(|fill| fill.rule() == usvg::FillRule::EvenOdd),
        line: path.stroke().and_then(|line| paint(line.paint(), opacity * f64::from(line.opacity().get()), art)),
        width: path.stroke().map_or(0.0, |line| f64::from(line.width().get()) * transform.determinant().abs().sqrt()),
    };
    art.add(&(transform * curve), art.size[0].hypot(art.size[1]) * 4e-5, shape)
}
