//! Strokes that are computed.

use std::f64::consts::TAU;

use flyby_art::{Ends, Joins};
use flyby_base::Ordered;
use glam::{DVec2, Vec4Swizzles};

use super::picture::Projection;
use super::{Shade, Stroke, Style, line};

/// A smooth stroke through these is within a millionth of a circle.
const CIRCLE_POINTS: u32 = 12;
/// The widest line that traces a filled shape as it is drawn on, in flat units.
const WIDEST_TRACE: f64 = 5.0;
/// A backdrop covers at least this share of its drawing's box.
const BACKDROP_AREA: f64 = 0.4;
/// The share of the time in which a backdrop fades in.
const BACKDROP_TIME: f64 = 0.1;

pub fn circle(centre: DVec2, radius: f64, style: Style) -> Stroke {
    let point = |step| centre + DVec2::from_angle(TAU * f64::from(step) / f64::from(CIRCLE_POINTS)) * radius;
    Stroke { smooth: true, ..Stroke::through((0..CIRCLE_POINTS).map(point), true, style) }
}

/// `bend` bows it to the left by a share of its length.
pub fn arrow(from: DVec2, to: DVec2, bend: f64, style: Style) -> Stroke {
    let middle = (bend != 0.0).then(|| from.midpoint(to) + (to - from).perp() * bend.clamp(-0.37, 0.37));
    Stroke { smooth: middle.is_some(), ..Stroke::through([from].into_iter().chain(middle).chain([to]), false, style) }
}

/// The strokes with each arrowhead as a filled shape, and its shaft cut short of the tip.
pub fn with_heads(strokes: Vec<Stroke>) -> Vec<Stroke> {
    let parts = |mut shaft: Stroke| {
        let length = if shaft.style.head > 0.0 && !shaft.closed { line::length(&shaft.points) } else { 0.0 };
        let Some(&tip) = shaft.points.last().filter(|_| length > 0.0) else { return [Some(shaft), None] };
        let head = shaft.style.head.min(0.6 * length);
        shaft.style.shade = shaft.held_shade();
        shaft.points = line::cut(&shaft.points, 0.0, 1.0 - 0.75 * head / length);
        let end = shaft.points[shaft.points.len() - 1];
        let barb =
            |side: f64| tip + (end - tip) / 0.75 + ((tip - end).xy().perp() * (0.56 * side)).extend(0.0).extend(0.0);
        let shade = shaft.style.shade.filter(|shade| shade.is_line);
        let head = Stroke {
            points: vec![barb(1.0), tip, barb(-1.0), end],
            closed: true,
            style: Style { shade: shade.map(Shade::on_inside), ..Style::filled(shaft.style.line) },
            ..Stroke::default()
        };
        [Some(shaft), Some(head)]
    };
    strokes.into_iter().flat_map(parts).flatten().collect()
}

/// The outlines of one filled shape, with each hole marked and after the outline that it is cut from.
pub fn with_holes(mut outlines: Vec<Stroke>) -> Vec<Stroke> {
    if outlines.len() < 2 || outlines.len() > flyby_base::limits::STROKES || !outlines[0].style.fill.shows() {
        return outlines;
    }
    let areas: Vec<f64> = outlines.iter().map(|outline| line::area(&outline.points)).collect();
    let boxes: Vec<[DVec2; 2]> = outlines.iter().map(|outline| line::bounds(&outline.points)).collect();
    let mut order: Vec<usize> = (0..outlines.len()).collect();
    order.order_by(|&a, &b| areas[b].abs().total_cmp(&areas[a].abs()));
    // Each outline is listed under the one that it is a hole of, or else under itself.
    let mut owners: Vec<usize> = (0..outlines.len()).collect();
    for (rank, &index) in order.iter().enumerate() {
        let points = &outlines[index].points;
        let probe = points[0].xy().lerp(points[points.len() / 2].xy(), 1e-4);
        let within = |&outer: &usize| {
            boxes[outer][0].cmple(boxes[index][0]).all() && boxes[outer][1].cmpge(boxes[index][1]).all()
        };
        let around = order[..rank]
            .iter()
            .copied()
            .filter(within)
            .map(|outer| (outer, line::winding(&outlines[outer].points, probe)));
        let around: Vec<(usize, i32)> = around.filter(|outline| outline.1 != 0).collect();
        let winding = around.iter().map(|outline| outline.1).sum::<i32>() + areas[index].signum() as i32;
        let is_hole = if outlines[index].style.even_odd { around.len() % 2 == 1 } else { winding == 0 };
        if let Some(&(outer, _)) = around.last().filter(|_| is_hole) {
            owners[index] = owners[outer];
            outlines[index].hole = true;
        }
    }
    let mut listed: Vec<(usize, Stroke)> = owners.into_iter().zip(outlines).collect();
    listed.order_by_key(|(owner, stroke)| (*owner, stroke.hole));
    listed.into_iter().map(|entry| entry.1).collect()
}

/// How many of the first strokes are only the backdrop of some art, such as the white page and panel of a chart.
fn backdrop_count(strokes: &[Stroke]) -> usize {
    let [min, max] = line::extent(strokes);
    let is_backdrop = |[stroke, next]: &&[Stroke; 2]| {
        let is_panel = stroke.origin.is_some() && stroke.points.len() == 4 && stroke.style.inked() == 0.0 && !next.hole;
        is_panel && line::area(&stroke.points).abs() >= BACKDROP_AREA * (max - min).element_product()
    };
    strokes.array_windows().take_while(is_backdrop).count()
}

/// The strokes as they stand when a share of the drawing has been done, in order.
///
/// A filled shape with no line is traced thinly, and then fills, while the next is begun. A backdrop only fades in.
pub fn revealed(strokes: &[Stroke], share: f64, projection: &Projection) -> Vec<Stroke> {
    let (backdrop, strokes) = strokes.split_at(backdrop_count(strokes));
    let shapes: Vec<&[Stroke]> = strokes.chunk_by(|_, next| next.hole).collect();
    let length = |shape: &[Stroke]| {
        if shape[0].poured { 0.0 } else { shape.iter().map(|stroke| line::length(&stroke.unrolled())).sum() }
    };
    let total = shapes.iter().map(|shape| length(shape)).sum::<f64>().max(1e-300);
    let lines = strokes.iter().any(|stroke| stroke.style.inked() > 0.0);
    // The last part of the time is left for the last fills.
    let fading = if strokes.iter().any(|stroke| stroke.style.fill.shows()) { 0.2 } else { 1e-9 };
    let reached = share / (1.0 - fading);
    let mut start = 0.0;
    let mut shown = backdrop.to_vec();
    for stroke in &mut shown {
        stroke.style.fill = stroke.style.fill.faded((share / BACKDROP_TIME).min(1.0));
    }
    for shape in shapes {
        let own = (length(shape) / total).max(1e-12);
        let end = if shape[0].poured { 1.0 } else { start + own };
        let drawn = (reached - start) / own;
        let filled = ((reached - end) * (1.0 - fading) / fading).clamp(0.0, 1.0);
        start += own;
        for stroke in shape.iter().filter(|_| drawn > 0.0) {
            if let Some(origin) = stroke.origin.as_ref().and_then(|origin| origin.revealed(drawn * (1.0 - fading))) {
                shown.push(Stroke { origin: Some(Box::new(origin)), ..stroke.clone() });
                continue;
            }
            let mut style = Style {
                fill: stroke.style.fill.faded(filled),
                hides: stroke.style.hides && drawn >= 1.0,
                shade: stroke.held_shade(),
                ..stroke.style
            };
            if style.inked() == 0.0 && !stroke.poured {
                let [min, max] = line::bounds(&shape[0].points);
                let width =
                    (max - min).min_element().max((max - min).max_element() * 0.3) * if lines { 0.04 } else { 0.025 };
                let width = width.min(WIDEST_TRACE / projection.magnification_at(shape[0].points[0]));
                style.line = stroke.style.fill.faded(1.0 - filled);
                style = Style { width, ends: Ends::Round, joins: Joins::Round, dashes: None, ..style };
            }
            let points = if drawn < 1.0 { line::cut(&stroke.unrolled(), 0.0, drawn) } else { stroke.points.clone() };
            let origin = stroke.origin.clone();
            shown.push(Stroke { points, closed: stroke.closed && drawn >= 1.0, style, name: None, origin, ..*stroke });
        }
    }
    shown
}
