//! The outline of a line whose width varies, for the ends, joins, dashes and paints that a brush does not have.

use std::f64::consts::TAU;

use flyby_art::{Ends, Joins, Line, Outline};
use glam::{DVec2, DVec4, Vec4Swizzles};

use super::{Style, line};

/// A line of more dashes than this is drawn whole.
const MOST_DASHES: f64 = 2000.0;

/// Each point has the line's width there as its pressure. The pieces all run one way, so a non-zero fill joins them.
pub(crate) fn outline(points: &[DVec4], closed: bool, style: &Style, dashes: Option<[f64; 2]>) -> Outline {
    let mut outline = Outline::default();
    let length = line::length(points);
    match dashes.filter(|[dash, gap]| length / (dash + gap) <= MOST_DASHES) {
        Some([dash, gap]) => {
            for start in (0..).map(|index| f64::from(index) * (dash + gap)).take_while(|start| *start < length) {
                let end = (start + dash).max(start + length * 1e-6).min(length);
                add_line(&line::cut(points, start / length, end / length), false, style, &mut outline);
            }
        }
        None => add_line(points, closed, style, &mut outline),
    }
    outline
}

fn add_line(points: &[DVec4], closed: bool, style: &Style, outline: &mut Outline) {
    let mut add = |corners: &[DVec2]| {
        let area: f64 = corners.array_windows().map(|[a, b]| (*a - corners[0]).perp_dot(*b - corners[0])).sum();
        let corner = |index: usize| corners[if area < 0.0 { corners.len() - 1 - index } else { index }].as_vec2();
        outline.add_polyline((0..corners.len()).map(corner), true);
    };
    let disc = |point: DVec4| -> [DVec2; 32] {
        std::array::from_fn(|step| point.xy() + DVec2::from_angle(TAU * step as f64 / 32.0) * point.w / 2.0)
    };
    let segments: Vec<(DVec4, DVec4, DVec2)> =
        points.array_windows().filter_map(|&[from, to]| Some((from, to, (to - from).xy().try_normalize()?))).collect();
    for &(from, to, along) in &segments {
        let [start, end] = [from, to].map(|point| along.perp() * point.w / 2.0);
        add(&[from.xy() - start, to.xy() - end, to.xy() + end, from.xy() + start]);
    }

    let after = segments.iter().skip(1).chain(segments.first().filter(|_| closed));
    for (&(_, corner, before), &(_, _, next)) in segments.iter().zip(after) {
        let outwards = -before.perp_dot(next).signum() * corner.w / 2.0;
        let [first, second] = [before, next].map(|along| along.perp() * outwards);
        let closeness = 1.0 + before.dot(next);
        let has_miter = style.joins == Joins::Miter && closeness * f64::from(Line::MITER_LIMIT).powi(2) >= 2.0;
        match style.joins {
            Joins::Round if closeness < 1.98 => add(&disc(corner)),
            _ if has_miter => {
                add(&[DVec2::ZERO, first, (first + second) / closeness, second].map(|offset| corner.xy() + offset));
            }
            _ => add(&[DVec2::ZERO, first, second].map(|offset| corner.xy() + offset)),
        }
    }

    let ends = segments.first().map(|&(from, _, along)| (from, -along)).into_iter();
    for (point, ahead) in ends.chain(segments.last().map(|&(_, to, along)| (to, along))).filter(|_| !closed) {
        let reach = ahead * point.w / 2.0;
        match style.ends {
            Ends::Round => add(&disc(point)),
            Ends::Square => add(&[-reach.perp(), reach - reach.perp(), reach + reach.perp(), reach.perp()]
                .map(|offset| point.xy() + offset)),
            Ends::Butt => {}
        }
    }
}
