//! Strokes as an SVG file, in their own units.

use flyby_animation::show_number;
use flyby_drawing::{Paint, Stroke, line, shapes};
use flyby_picture::Color;
use glam::{DVec2, DVec4, Vec4Swizzles};

fn number(value: f64) -> String {
    show_number(value, 6)
}

fn path(points: impl IntoIterator<Item = DVec4>, closed: bool) -> String {
    let mut points: Vec<String> =
        points.into_iter().map(|point| format!("{} {}", number(point.x), number(-point.y))).collect();
    // A dot needs a segment to show.
    points.resize(points.len().max(2), points[0].clone());
    format!("M{}{}", points.join("L"), if closed { "Z" } else { "" })
}

fn paint(attribute: &str, paint: Paint) -> String {
    let Color([red, green, blue, alpha]) = paint.resolved(Color::BLACK);
    let color = if paint.pen >= 1.0 { "currentColor".into() } else { Color([red, green, blue, 1.0]).to_string() };
    format!(
        r#"{attribute}="{color}"{}"#,
        if alpha < 1.0 { format!(r#" opacity="{}""#, number(alpha)) } else { String::new() }
    )
}

fn outline(stroke: &Stroke) -> String {
    let points = stroke.unrolled();
    let Stroke { style, .. } = stroke;
    let piece = |data: String, pressure: f64, paint: &str| {
        format!(r#"<path d="{data}" stroke-width="{}"{paint}/>"#, number(style.width * pressure))
    };
    if points.iter().all(|point| point.w == points[0].w) {
        return piece(
            path(stroke.points.iter().copied(), stroke.closed),
            points[0].w,
            &format!(" {}", paint("stroke", style.line)),
        );
    }
    // SVG has one width for a path.
    let pieces: String =
        points.array_windows().map(|&[a, b]| piece(path([a, b], false), a.w.midpoint(b.w), "")).collect();
    format!("<g {}>{pieces}</g>", paint("stroke", style.line))
}

pub fn write(strokes: &[Stroke]) -> String {
    let strokes = &shapes::with_heads(strokes.to_vec());
    let [min, max] = line::extent(strokes);
    let widest = strokes
        .iter()
        .flat_map(|stroke| stroke.points.iter().map(|point| point.w * stroke.style.inked()))
        .fold(0.0, f64::max);
    let margin = widest / 2.0 + min.distance(max) * 0.02 + 1e-3;
    let [x, y, width, height] = DVec2::new(min.x - margin, -max.y - margin)
        .extend(0.0)
        .extend(0.0)
        .with_zw(max - min + 2.0 * margin)
        .to_array()
        .map(number);
    let mut opened = String::new();
    let mut body = String::new();
    let is_pale = |paint: &Paint| paint.resolved(Color::BLACK).0[..3].iter().all(|level| *level > 0.85);
    let mut paints = strokes
        .iter()
        .flat_map(|stroke| [stroke.style.line.faded(stroke.style.width.min(1.0)), stroke.style.fill])
        .filter(|paint| paint.shows());
    // Viewers show SVG on white, where a white drawing would be a blank page.
    let backdrop = match !strokes.is_empty() && paints.all(|paint| is_pale(&paint)) {
        true => format!(
            "<rect id=\"flyby-backdrop\" x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" fill=\"black\"/>\n"
        ),
        false => String::new(),
    };
    for (index, shape) in strokes.chunk_by(|_, next| next.hole).enumerate() {
        let oriented = |stroke: &Stroke| match (line::area(&stroke.points) < 0.0) != stroke.hole {
            true => path(stroke.points.iter().rev().copied(), true),
            false => path(stroke.points.iter().copied(), true),
        };
        let style = &shape[0].style;
        let area = format!(
            r#"d="{}"{}"#,
            shape.iter().map(oriented).collect::<String>(),
            if style.even_odd { r#" fill-rule="evenodd""# } else { "" }
        );
        if style.hides {
            opened.insert_str(0, &format!(r#"<g mask="url(#level-{index})">"#));
            let page = format!(r#"x="{x}" y="{y}" width="{width}" height="{height}""#);
            body += &format!(
                "</g><mask id=\"level-{index}\" maskUnits=\"userSpaceOnUse\" {page}><rect {page} fill=\"white\"/><path {area} fill=\"black\"/></mask>\n"
            );
        }
        if style.fill.shows() {
            body += &format!("<path {area} {}/>\n", paint("fill", style.fill));
        }
        shape.iter().filter(|stroke| stroke.style.inked() > 0.0).for_each(|stroke| body += &(outline(stroke) + "\n"));
    }
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"{x} {y} {width} {height}\" \
         fill=\"none\" stroke-linecap=\"round\" stroke-linejoin=\"round\">\n{backdrop}{opened}{body}</svg>"
    )
}
