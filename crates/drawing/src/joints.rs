//! Keeps strokes joined on the way, if the end of one touches the other in both keys.

use std::collections::VecDeque;

use flyby_base::Ordered;
use glam::{DVec2, DVec4, Vec4Swizzles};

use super::figure::{Attachment, Link};
use super::line;
use super::nearby::Segments;
use super::pair::Pair;

/// How many segments around an end are looked at.
const MOST_TRIED: usize = 200;
const MOST_HOSTS: usize = 6;
/// The share of its host that a joint may move along.
const MOST_SLIDE: f64 = 0.2;

pub(crate) struct Touch {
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
pub(crate) fn touches(
    lines: &[(impl AsRef<[DVec4]>, f64)],
    strokes: impl Iterator<Item = usize>,
    diagonal: f64,
    may_host: impl Fn(usize, usize) -> bool,
) -> Vec<Touch> {
    let mut strokes = strokes.peekable();
    if strokes.peek().is_none() {
        return Vec::new();
    }
    let segments = Segments::of(lines.iter().map(|line| line.0.as_ref()).enumerate());
    let widest = lines.iter().map(|line| line.1).fold(0.0, f64::max);
    let mut found: Vec<Touch> = Vec::new();
    for stroke in strokes {
        let own = lines[stroke].0.as_ref();
        let most = 0.08 * line::length(own);
        let reach = |width: f64| (lines[stroke].1.midpoint(width) + 0.003 * diagonal).min(most) + 1e-9 * diagonal;
        for is_last in [false, true] {
            let first = found.len();
            let near = segments.around(end(own, is_last)).take_while(|place| place.distance <= reach(widest));
            for place in near
                .take(MOST_TRIED)
                .filter(|place| place.line != stroke && place.distance <= reach(lines[place.line].1))
            {
                let is_new = found[first..].iter().all(|known| known.host != place.line);
                if is_new && found.len() - first < MOST_HOSTS && may_host(stroke, place.line) {
                    found.push(Touch { stroke, is_last, host: place.line, at: place.at });
                }
            }
            found[first..].order_by_key(|known| known.host);
        }
    }
    found
}

/// A point that must keep its place beside a point that has been placed already. Each is given for both keys.
struct Tie {
    pairs: [usize; 2],
    indices: [[f64; 2]; 2],
    gaps: [DVec2; 2],
}

impl Tie {
    /// With the gaps that the keys have there.
    fn new(all: &[Pair], pairs: [usize; 2], indices: [[f64; 2]; 2]) -> Self {
        let point = |end: usize, side: usize| at(&all[pairs[end]].points[side], indices[end][side]);
        Self { pairs, indices, gaps: [0, 1].map(|side| point(0, side) - point(1, side)) }
    }

    fn of_link(all: &[Pair], link: &Link) -> Self {
        let indices = |end: usize| {
            let points = &all[link.limbs[end]].points;
            let last = points[0].len() as f64 - 1.0;
            match link.holds[end] {
                Attachment::Start => [0.0; 2],
                Attachment::End => [last; 2],
                Attachment::Near(places) => {
                    let [from, to] = [0, 1].map(|side| line::nearest(&points[side], places[side]).0);
                    let slide = line::share_at(&points[0], to) - line::share_at(&points[0], from);
                    // It slides the shorter way round.
                    [from, to - slide.round() * last]
                }
            }
        };
        Self::new(all, link.limbs, [indices(0), indices(1)])
    }

    fn reversed(&self) -> Self {
        let [own, other] = self.indices;
        Self { pairs: [self.pairs[1], self.pairs[0]], indices: [other, own], gaps: self.gaps.map(|gap| -gap) }
    }
}

/// An index that is past the ends of a ring, brought round to lie on it.
fn wrapped(points: &[DVec4], index: f64) -> f64 {
    let last = points.len() as f64 - 1.0;
    if (0.0..=last).contains(&index) { index } else { index.rem_euclid(last.max(1.0)) }
}

fn at(points: &[DVec4], index: f64) -> DVec2 {
    line::at(points, wrapped(points, index)).xy()
}

/// The pairs of a figure that are joined together. Its points that move least go straight, and the rest hang on those.
struct Assembly {
    pairs: Vec<usize>,
    /// A weight for each of their points, in order. The weights add up to 1.
    weights: Vec<f64>,
    centres: [DVec2; 2],
}

impl Assembly {
    fn new(all: &[Pair], pairs: Vec<usize>) -> Self {
        let travel = pairs.iter().map(|&index| all[index].travel()).sum::<f64>() / pairs.len() as f64;
        let mut weights = Vec::new();
        for [own, theirs] in pairs.iter().map(|&index| &all[index].points) {
            weights.extend((0..own.len()).map(|index| {
                let ink = line::length(&own[index.saturating_sub(1)..own.len().min(index + 2)]) + 1e-9 * travel;
                ink * (own[index].xy().distance_squared(theirs[index].xy()) / (travel * travel) + 0.02).powi(-2)
            }));
        }
        let total: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
        let body = Self { pairs, weights, centres: [DVec2::ZERO; 2] };
        Self { centres: [0, 1].map(|side| body.centre(|pair| &all[pair].points[side])), ..body }
    }

    fn centre<'a>(&self, points: impl Fn(usize) -> &'a Vec<DVec4>) -> DVec2 {
        self.pairs
            .iter()
            .flat_map(|&index| points(index))
            .zip(&self.weights)
            .map(|(point, weight)| point.xy() * *weight)
            .sum()
    }
}

#[derive(Default)]
pub(crate) struct Joints {
    /// Units, each a group of pairs, in the order that they are placed; and the joints that hold each.
    order: Vec<(Vec<usize>, Vec<Tie>)>,
    bodies: Vec<Assembly>,
    /// The groups that follow the rest and move nothing else, each with its ties.
    followers: Vec<(Vec<usize>, Vec<Tie>)>,
}

impl Joints {
    /// `units` are numbered below `pairs.len()`. The first `limbs` pairs are joined to each other by `links` alone.
    pub fn between(pairs: &[Pair], units: &[usize], diagonal: f64, limbs: usize, links: &[Link]) -> Self {
        let lasts = |pair: usize| pairs[pair].strokes.iter().all(Option::is_some);
        let [own, theirs] = [0, 1].map(|side| {
            let lines: Vec<_> = pairs.iter().map(|pair| (&pair.points[side], pair.styles[side].inked())).collect();
            touches(&lines, (0..pairs.len()).filter(|&index| !pairs[index].ring && lasts(index)), diagonal, |a, b| {
                units[a] != units[b] && lasts(b) && a.max(b) >= limbs
            })
        });
        let mut held = (0..pairs.len()).map(|_| Vec::new()).collect::<Vec<_>>();
        let mut members = vec![Vec::new(); pairs.len()];
        let mut joints: Vec<Tie> = links.iter().map(|link| Tie::of_link(pairs, link)).collect();
        for touch in &own {
            let first = theirs.partition_point(|other| (other.stroke, other.is_last) < (touch.stroke, touch.is_last));
            let mut same = theirs[first..]
                .iter()
                .take_while(|other| (other.stroke, other.is_last) == (touch.stroke, touch.is_last));
            let Some(later) = same.find(|other| other.host == touch.host) else { continue };
            let stroke = touch.stroke;
            let host = touch.host;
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
            joints.push(Tie::new(pairs, [stroke, host], indices));
        }
        for joint in joints {
            held[units[joint.pairs[1]]].push(joint.reversed());
            held[units[joint.pairs[0]]].push(joint);
        }
        units.iter().enumerate().for_each(|(pair, &unit)| members[unit].push(pair));

        // What moves least is placed first, and all that stands still stays.
        let travel: Vec<f64> = members
            .iter()
            .map(|own| own.iter().map(|&index| pairs[index].travel()).sum::<f64>() / own.len().max(1) as f64)
            .collect();
        let mut roots: Vec<usize> = (0..pairs.len()).filter(|&unit| !held[unit].is_empty()).collect();
        roots.order_by(|&a, &b| travel[a].total_cmp(&travel[b]));
        let mut order = Vec::new();
        let mut is_queued = vec![false; pairs.len()];
        let mut is_placed = vec![false; pairs.len()];
        let mut queue: VecDeque<usize> =
            roots.iter().copied().take_while(|&unit| travel[unit] < 1e-4 * diagonal).collect();
        queue.iter().for_each(|&unit| is_queued[unit] = true);
        let mut bodies = Vec::new();
        for root in roots {
            let mut joined: Vec<usize> = Vec::new();
            queue.extend((queue.is_empty() && !std::mem::replace(&mut is_queued[root], true)).then_some(root));
            while let Some(unit) = queue.pop_front() {
                let (fixed, later): (Vec<Tie>, Vec<Tie>) =
                    std::mem::take(&mut held[unit]).into_iter().partition(|joint| is_placed[units[joint.pairs[1]]]);
                queue.extend(
                    later
                        .iter()
                        .map(|joint| units[joint.pairs[1]])
                        .filter(|&next| !std::mem::replace(&mut is_queued[next], true)),
                );
                is_placed[unit] = true;
                joined.extend(&members[unit]);
                order.extend((!fixed.is_empty()).then(|| (members[unit].clone(), fixed)));
            }
            if joined.iter().any(|&pair| pair < limbs) && travel[root] >= 1e-4 * diagonal {
                bodies.push(Assembly::new(pairs, joined));
            }
        }
        let following = |(stroke, pair): (usize, &Pair)| {
            let (point, host, at) = pair.held?;
            let joint = Tie::new(pairs, [stroke, host], [[point as f64; 2], [at; 2]]);
            (!is_placed[units[stroke]]).then(|| (members[units[stroke]].clone(), vec![joint]))
        };
        Self { order, bodies, followers: pairs.iter().enumerate().filter_map(following).collect() }
    }

    /// Puts lines that were each moved by themselves together again.
    pub fn close(&self, lines: &mut [Vec<DVec4>], share: f64) {
        Self::place(&self.order, lines, share);
        for body in &self.bodies {
            let shift = body.centres[0].lerp(body.centres[1], share) - body.centre(|pair| &lines[pair]);
            for &pair in &body.pairs {
                lines[pair].iter_mut().for_each(|point| *point += shift.extend(0.0).extend(0.0));
            }
        }
        Self::place(&self.followers, lines, share);
    }

    /// Moves each unit as a whole onto its joints, and bends its strokes by what is left.
    fn place(units: &[(Vec<usize>, Vec<Tie>)], lines: &mut [Vec<DVec4>], share: f64) {
        for (members, joints) in units {
            let error = |joint: &Tie| {
                let [own, other] = joint.indices.map(|[from, to]| from + (to - from) * share);
                let wanted = at(&lines[joint.pairs[1]], other) + joint.gaps[0].lerp(joint.gaps[1], share);
                let points = &lines[joint.pairs[0]];
                (joint.pairs[0], wrapped(points, own), wanted - at(points, own))
            };
            let mut errors: Vec<(usize, f64, DVec2)> = joints.iter().map(error).collect();
            errors.order_by(|a, b| a.1.total_cmp(&b.1));
            let mean = errors.iter().map(|error| error.2).sum::<DVec2>() / errors.len() as f64;
            for &member in members {
                let (mut indices, mut moves): (Vec<f64>, Vec<DVec4>) = errors
                    .iter()
                    .filter(|error| error.0 == member)
                    .map(|error| (error.1, error.2.extend(0.0).extend(0.0)))
                    .unzip();
                let points = &mut lines[member];
                if moves.is_empty() {
                    indices = vec![0.0];
                    moves = vec![mean.extend(0.0).extend(0.0)];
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
