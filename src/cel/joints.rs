//! Keeps strokes joined on the way, if the end of one touches the other in both keys.

use std::collections::VecDeque;

use glam::{DVec2, DVec4, Vec4Swizzles};

use super::line;
use super::pair::Pair;

/// Segments are looked at in runs of this many, each with its box.
const RUN: usize = 16;
const MOST_HOSTS: usize = 6;
/// The share of its host that a joint may move along.
const MOST_SLIDE: f64 = 0.2;

pub(super) struct Touch {
    pub stroke: usize,
    pub is_last: bool,
    pub host: usize,
    /// An index of the host's points.
    pub at: f64,
}

fn end(points: &[DVec4], is_last: bool) -> DVec2 {
    points[if is_last { points.len() - 1 } else { 0 }].xy()
}

/// What the ends of some lines touch. Each line comes with its width.
pub(super) fn touches(
    lines: &[(impl AsRef<[DVec4]>, f64)],
    strokes: impl Iterator<Item = usize>,
    diagonal: f64,
    may_host: impl Fn(usize, usize) -> bool,
) -> Vec<Touch> {
    let run = |points: &[DVec4], index: usize| index * RUN..points.len().min((index + 1) * RUN + 1);
    let boxes = |(points, _): &(_, f64)| {
        let points: &[DVec4] = AsRef::as_ref(points);
        (
            line::bounds(points),
            (0..points.len().div_ceil(RUN)).map(|it| line::bounds(&points[run(points, it)])).collect::<Vec<_>>(),
        )
    };
    let (boxes, mut found) = (lines.iter().map(boxes).collect::<Vec<_>>(), Vec::new());
    for stroke in strokes {
        let (own, width) = (lines[stroke].0.as_ref(), lines[stroke].1);
        let most = 0.08 * line::length(own);
        for is_last in [false, true] {
            let point = end(own, is_last);
            let touch = |host: usize| {
                let reach = (width.midpoint(lines[host].1) + 0.003 * diagonal).min(most) + 1e-9 * diagonal;
                let is_near = |[min, max]: &[DVec2; 2]| (*min - point).max(point - *max).max_element() <= reach;
                let points = lines[host].0.as_ref();
                (host != stroke && is_near(&boxes[host].0) && may_host(stroke, host)).then_some(())?;
                let near = boxes[host].1.iter().enumerate().filter(|it| is_near(it.1));
                let places = near.map(|(index, _)| (index, line::nearest(&points[run(points, index)], point)));
                let (index, (at, _)) = places.filter(|it| it.1.1 <= reach).min_by(|a, b| a.1.1.total_cmp(&b.1.1))?;
                Some(Touch { stroke, is_last, host, at: (index * RUN) as f64 + at })
            };
            found.extend((0..lines.len()).filter_map(touch).take(MOST_HOSTS));
        }
    }
    found
}

/// A point that must keep its place beside a point that has been placed already. Each is given for both keys.
struct Joint {
    pairs: [usize; 2],
    indices: [[f64; 2]; 2],
    gaps: [DVec2; 2],
}

/// Units, each a group of pairs, in the order that they are placed; and the joints that hold each.
#[derive(Default)]
pub(super) struct Joints(Vec<(Vec<usize>, Vec<Joint>)>);

impl Joints {
    /// `units` are numbered below `pairs.len()`.
    pub fn between(pairs: &[Pair], units: &[usize], diagonal: f64) -> Self {
        let lasts = |pair: usize| pairs[pair].strokes.iter().all(Option::is_some);
        let [own, theirs] = [0, 1].map(|side| {
            let lines: Vec<_> = pairs.iter().map(|pair| (&pair.points[side], pair.styles[side].inked())).collect();
            touches(&lines, (0..pairs.len()).filter(|&it| !pairs[it].ring && lasts(it)), diagonal, |a, b| {
                units[a] != units[b] && lasts(b)
            })
        });
        let (mut held, mut members) =
            ((0..pairs.len()).map(|_| Vec::new()).collect::<Vec<_>>(), vec![Vec::new(); pairs.len()]);
        for touch in &own {
            let first = theirs.partition_point(|it| (it.stroke, it.is_last) < (touch.stroke, touch.is_last));
            let mut same =
                theirs[first..].iter().take_while(|it| (it.stroke, it.is_last) == (touch.stroke, touch.is_last));
            let Some(later) = same.find(|it| it.host == touch.host) else { continue };
            let (stroke, host) = (touch.stroke, touch.host);
            // An end that touches quite another part of its host has only brushed it.
            let slide = (line::share_at(&pairs[host].points[0], touch.at)
                - line::share_at(&pairs[host].points[1], later.at))
            .abs();
            let later = match slide {
                ..=MOST_SLIDE => later.at,
                _ if pairs[host].ring && slide >= 1.0 - MOST_SLIDE => touch.at,
                _ => continue,
            };
            let indices =
                [[if touch.is_last { pairs[stroke].points[0].len() as f64 - 1.0 } else { 0.0 }; 2], [touch.at, later]];
            let gaps = [0, 1].map(|side| {
                end(&pairs[stroke].points[side], touch.is_last)
                    - line::at(&pairs[host].points[side], indices[1][side]).xy()
            });
            held[units[stroke]].push(Joint { pairs: [stroke, host], indices, gaps });
            held[units[host]].push(Joint {
                pairs: [host, stroke],
                indices: [indices[1], indices[0]],
                gaps: gaps.map(|gap| -gap),
            });
        }
        units.iter().enumerate().for_each(|(pair, &unit)| members[unit].push(pair));

        // What moves least is placed first, and all that stands still stays.
        let travel: Vec<f64> = members
            .iter()
            .map(|own| own.iter().map(|&it| pairs[it].travel()).sum::<f64>() / own.len().max(1) as f64)
            .collect();
        let mut roots: Vec<usize> = (0..pairs.len()).filter(|&unit| !held[unit].is_empty()).collect();
        roots.sort_by(|&a, &b| travel[a].total_cmp(&travel[b]));
        let (mut order, mut is_queued, mut is_placed) =
            (Vec::new(), vec![false; pairs.len()], vec![false; pairs.len()]);
        let mut queue: VecDeque<usize> =
            roots.iter().copied().take_while(|&unit| travel[unit] < 1e-4 * diagonal).collect();
        queue.iter().for_each(|&unit| is_queued[unit] = true);
        for root in roots {
            queue.extend((queue.is_empty() && !std::mem::replace(&mut is_queued[root], true)).then_some(root));
            while let Some(unit) = queue.pop_front() {
                let (fixed, later): (Vec<Joint>, Vec<Joint>) =
                    std::mem::take(&mut held[unit]).into_iter().partition(|it| is_placed[units[it.pairs[1]]]);
                queue.extend(
                    later
                        .iter()
                        .map(|it| units[it.pairs[1]])
                        .filter(|&next| !std::mem::replace(&mut is_queued[next], true)),
                );
                is_placed[unit] = true;
                order.extend((!fixed.is_empty()).then(|| (members[unit].clone(), fixed)));
            }
        }
        // What grows or shrinks follows, and moves nothing else.
        for (stroke, (point, host, at)) in
            pairs.iter().enumerate().filter_map(|(index, pair)| Some((index, pair.held?)))
        {
            let gaps =
                [0, 1].map(|side| (pairs[stroke].points[side][point] - line::at(&pairs[host].points[side], at)).xy());
            order.push((
                members[units[stroke]].clone(),
                vec![Joint { pairs: [stroke, host], indices: [[point as f64; 2], [at; 2]], gaps }],
            ));
        }
        Self(order)
    }

    /// Moves each unit as a whole onto its joints, and bends its strokes by what is left.
    pub fn close(&self, lines: &mut [Vec<DVec4>], share: f64) {
        for (members, joints) in &self.0 {
            let error = |joint: &Joint| {
                let [own, other] = joint.indices.map(|[from, to]| from + (to - from) * share);
                let wanted = line::at(&lines[joint.pairs[1]], other).xy() + joint.gaps[0].lerp(joint.gaps[1], share);
                (joint.pairs[0], own, wanted - line::at(&lines[joint.pairs[0]], own).xy())
            };
            let mut errors: Vec<(usize, f64, DVec2)> = joints.iter().map(error).collect();
            errors.sort_by(|a, b| a.1.total_cmp(&b.1));
            let mean = errors.iter().map(|it| it.2).sum::<DVec2>() / errors.len() as f64;
            for &member in members {
                let (mut indices, mut moves): (Vec<f64>, Vec<DVec4>) =
                    errors.iter().filter(|it| it.0 == member).map(|it| (it.1, it.2.extend(0.0).extend(0.0))).unzip();
                let points = &mut lines[member];
                if moves.is_empty() {
                    (indices, moves) = (vec![0.0], vec![mean.extend(0.0).extend(0.0)]);
                }
                // A ring's ends must move alike.
                if points.first() == points.last() && moves.len() > 1 {
                    let round = points.len() as f64 - 1.0;
                    indices = [&[indices[indices.len() - 1] - round], &indices[..], &[indices[0] + round]].concat();
                    moves = [&moves[moves.len() - 1..], &moves[..], &moves[..1]].concat();
                }
                points
                    .iter_mut()
                    .enumerate()
                    .for_each(|(index, point)| *point += line::at(&moves, line::index_of(&indices, index as f64)));
            }
        }
    }
}
