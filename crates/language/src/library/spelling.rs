//! A cel as the lines that would draw it.

use flyby_animation::show_number;
use flyby_art::{Ends, Joins};
use flyby_drawing::{Bucket, Cel, Paint, Shade, Stroke, Style, line};
use flyby_picture::Color;

use crate::arguments::Keyword;
use crate::quote;

/// Spells a name as a word of a command.
pub fn name(text: &str) -> String {
    let is_plain =
        text.starts_with(char::is_alphabetic) && text.chars().all(|c| c.is_alphanumeric() || "-_/".contains(c));
    if is_plain { text.into() } else { quote(text) }
}

/// Enough that no rounding shows when the cel fills the frame.
pub fn decimals(cel: &Cel) -> usize {
    let [min, max] = line::extent(&cel.strokes);
    (4.0 - min.distance(max).max(1e-6).log10()).ceil().clamp(1.0, 12.0) as usize
}

pub fn number(value: f64, decimals: usize) -> String {
    show_number(format!("{value:.decimals$}").parse().unwrap_or(value), 15)
}

fn color(paint: Paint) -> String {
    if paint.shows() { paint.resolved(Color::WHITE).to_string() } else { "none".into() }
}

fn gradient(shade: &Shade, stroke: &Stroke) -> String {
    let colors: Vec<String> = shade.colors().map(|own| color(Paint::own(own))).collect();
    let direction = if shade.radial { "radial".into() } else { format!("toward {}", number(shade.toward, 2)) };
    let on_line = if shade.is_line && stroke.closed && !stroke.style.fill.shows() { " fill none" } else { "" };
    format!("gradient {} {direction}{on_line}", colors.join(" "))
}

pub fn stroke(stroke: &Stroke, decimals: usize) -> String {
    let Stroke { points, style, .. } = stroke;
    let usual = Style::default();
    let mut words: Vec<String> = vec!["stroke".into()];
    words.push(
        points
            .iter()
            .map(|point| format!("{} {}", number(point.x, decimals), number(point.y, decimals)))
            .collect::<Vec<_>>()
            .join("  "),
    );
    let flags = [
        ("closed", stroke.closed),
        ("smooth", stroke.smooth),
        ("hole", stroke.hole),
        ("filled", style.fill == Paint::PEN),
        ("hides", style.hides),
        ("even-odd", style.even_odd),
    ];
    words.extend(flags.iter().filter(|flag| flag.1).map(|flag| flag.0.into()));
    words.extend((style.line != usual.line && style.inked() > 0.0).then(|| format!("color {}", color(style.line))));
    words.extend((style.inked() != usual.width).then(|| format!("width {}", show_number(style.inked(), 4))));
    words.extend((style.head > 0.0).then(|| format!("head {}", show_number(style.head, 4))));
    words.extend((style.fill.shows() && style.fill != Paint::PEN).then(|| format!("fill {}", color(style.fill))));
    words.extend(style.dashes.map(|[dash, gap]| format!("dashes {} {}", show_number(dash, 4), show_number(gap, 4))));
    words.extend((style.ends != style.usual_ends()).then(|| format!("ends {}", Ends::WORDS[style.ends as usize])));
    words.extend((style.joins != usual.joins).then(|| format!("joins {}", Joins::WORDS[style.joins as usize])));
    words.extend(style.shade.map(|shade| gradient(&shade, stroke)));
    for (part, word, usual, decimals) in [(2, "depth", "0", decimals), (3, "pressure", "1", 2)] {
        let values: Vec<String> = points.iter().map(|point| number(point[part], decimals)).collect();
        words.extend(values.iter().any(|value| value != usual).then(|| format!("{word} {}", values.join(" "))));
    }
    words.extend(stroke.name.as_ref().map(|own| format!("as {}", name(own))));
    words.join(" ")
}

pub fn bucket(Bucket { seed, paint }: &Bucket, decimals: usize) -> String {
    let color = if *paint == Paint::PEN { String::new() } else { format!(" {}", color(*paint)) };
    format!("bucket {} {}{color}", number(seed.x, decimals), number(seed.y, decimals))
}

pub fn lines(cel: &Cel) -> Vec<String> {
    let decimals = decimals(cel);
    cel.strokes
        .iter()
        .map(|own| stroke(own, decimals))
        .chain(cel.buckets.iter().map(|own| bucket(own, decimals)))
        .collect()
}

/// The block that defines a cel under this name.
pub fn definition(own_name: &str, cel: &Cel) -> String {
    let body: String = lines(cel).iter().map(|line| format!("  {line}\n")).collect();
    format!("cel {}\n{body}end", name(own_name))
}
