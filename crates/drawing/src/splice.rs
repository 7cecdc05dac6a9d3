//! Cutting a stroke in two, and joining strokes end to end.

use flyby_base::{Result, fail};
use glam::{DVec2, DVec4, Vec4Swizzles};

use super::pull::add_point;
use super::{Cel, Stroke, line};

/// Cuts a stroke where it is nearest to a point. A closed one opens there; of an open one, the rest comes next.
pub fn cut(cel: &mut Cel, index: usize, point: DVec2) -> Result<()> {
    if cel.strokes[index].hole || cel.strokes.get(index + 1).is_some_and(|next| next.hole) {
        fail!("a shape with holes cannot be cut; erase its holes first");
    }
    let stroke = &mut cel.strokes[index];
    let seen = stroke.flattened().unrolled();
    let place = add_point(stroke, line::nearest(&seen, point).0, stroke.style.inked().min(0.02 * line::length(&seen)));
    let at = stroke.points.iter().position(|point| point.xy() == place).unwrap_or(0);
    if stroke.closed {
        stroke.points.rotate_left(at);
        stroke.points = stroke.unrolled();
        stroke.closed = false;
    } else if 0 < at && at + 1 < stroke.points.len() {
        let rest = Stroke { points: stroke.points[at..].to_vec(), name: None, written: None, ..stroke.clone() };
        stroke.points.truncate(at + 1);
        stroke.style.head = 0.0;
        cel.strokes.insert(index + 1, rest);
    }
    Ok(())
}

/// Makes one stroke of several, which are in order, by their nearest ends. One by itself is closed.
pub fn join(cel: &mut Cel, chosen: &[usize]) -> Result<()> {
    if let Some(closed) = chosen.iter().find(|&&index| cel.strokes[index].closed || cel.strokes[index].hole) {
        fail!("stroke {} is closed, and has no end to join; cut it first", closed + 1);
    }
    let Some((&first, others)) = chosen.split_first() else { return Ok(()) };
    let is_alike = others.iter().all(|&index| cel.strokes[index].smooth == cel.strokes[first].smooth);
    let taken =
        |index: usize| if is_alike { cel.strokes[index].points.clone() } else { cel.strokes[index].flattened().points };
    let slack = cel.strokes[first].style.inked();
    let end = |points: &[DVec4], is_last: bool| points[if is_last { points.len() - 1 } else { 0 }].xy();
    let mut points = taken(first);
    let mut rest: Vec<Vec<DVec4>> = others.iter().map(|&index| taken(index)).collect();
    let ways = [(true, false), (true, true), (false, true), (false, false)];
    while let Some((_, index, (appends, by_last))) = (0..rest.len())
        .flat_map(|index| ways.map(|way| (end(&points, way.0).distance(end(&rest[index], way.1)), index, way)))
        .min_by(|a, b| a.0.total_cmp(&b.0))
    {
        let mut other = rest.remove(index);
        if appends == by_last {
            other.reverse();
        }
        let (head, tail) = if appends { (points, other) } else { (other, points) };
        let is_shared = end(&head, true).distance(end(&tail, false)) <= slack;
        points = [&head[..], &tail[usize::from(is_shared)..]].concat();
    }
    let meets = points.len() > 3 && end(&points, true).distance(end(&points, false)) <= slack;
    points.truncate(points.len() - usize::from(meets));
    let stroke = &mut cel.strokes[first];
    stroke.points = points;
    stroke.closed = meets || others.is_empty();
    stroke.smooth &= is_alike;
    let mut indices = 0..;
    cel.strokes.retain(|_| indices.next().is_some_and(|index| others.binary_search(&index).is_err()));
    Ok(())
}
