//! Makes a pair of every stroke of two keys: with its match, with a shape that it splits from, or with nothing.

use flyby_base::Ordered;
use glam::{DAffine3, DVec2, DVec4, Vec4Swizzles};

use super::figure::Figure;
use super::joints::Joints;
use super::kin::Kinship;
use super::matching::{CostTable, Match, best_fit, opened, owners};
use super::motion::{Similarity, angle};
use super::nearby::Segments;
use super::pair::Pair;
use super::signature::{Alignment, Fit, Signature};
use super::{Hints, Stroke, line};

/// How many segments around a shape are looked at for one that it splits from.
const MOST_TRIED: usize = 2000;

pub(crate) struct Pairing {
    pub pairs: Vec<Pair>,
    pub joints: Joints,
    /// The strokes of each key that are carried whole with others, in order.
    pub grouped: [Vec<usize>; 2],
}

/// Another way than the matcher's: tip to tip for arrows, through pinned points, or a squash in place of a loose turn.
fn overruled(of: &[Stroke; 2], alignment: Alignment, motion: &Similarity, pinned: Option<[DVec2; 2]>) -> Option<Fit> {
    let is_arrow = of.iter().all(|stroke| stroke.style.head > 0.0) && alignment.reversed;
    let is_turned = angle(motion.factor).abs() > 0.35;
    if if of[0].closed { pinned.is_none() && !is_turned } else { !is_arrow } {
        return None;
    }
    let [a, b] = of.each_ref().map(Signature::of);
    match pinned {
        _ if !a.closed => Some(a.fit(&b, Alignment::default())),
        Some(points) => {
            let [gone, there] = [0, 1]
                .map(|side| (of[side].unrolled(), points[side]))
                .map(|(path, point)| line::share_at(&path, line::nearest(&path, point).0));
            Some(a.fit(
                &b,
                Alignment {
                    start: (there + if alignment.reversed { gone } else { -gone }).rem_euclid(1.0),
                    ..alignment
                },
            ))
        }
        None => {
            let [own, theirs] = of.each_ref().map(|stroke| line::bounds(&stroke.points)).map(|[min, max]| max - min);
            let loose = a.fit(&b, alignment).misfit;
            let mut stretched = of[0].clone();
            stretched.transform(&DAffine3::from_scale((theirs / own.max(theirs * 1e-3)).extend(1.0)));
            let upright = Signature::of(&stretched).fits(&b, 1, DVec2::X, 1.0).pop()?;
            let is_squash = loose > 0.005 && upright.misfit < loose + 0.04 && angle(upright.motion.factor).abs() < 0.1;
            is_squash.then(|| Fit {
                motion: Similarity::taking(a.centre, b.centre, DVec2::X * (b.length / a.length)),
                ..upright
            })
        }
    }
}

fn matched(table: &CostTable, from: usize, found: Match, hints: &Hints, again: bool) -> Pair {
    let mut of = [&table.keys[0][from], &table.keys[1][found.to]].map(Stroke::clone);
    let to = found.to;
    let mut alignment = found.alignment;
    let mut motion = found.motion;
    let mut rigid = found.group.is_some();
    let flips = hints.flips.iter().filter(|flip| [(0, from), (1, to)].contains(flip)).count() % 2 == 1;
    let pinned = hints.pins.iter().rfind(|pin| (pin.from, pin.to) == (from, to)).and_then(|pin| pin.points);
    if let Some(side) = (0..2).find(|&side| of[side].closed && !of[1 - side].closed) {
        of[side] = opened(&of[side], &of[1 - side]);
    }
    if again || flips || table.keys[0][from].closed != table.keys[1][to].closed {
        let [a, b] = of.each_ref().map(Signature::of);
        let mut fit = best_fit(&a, &b, DVec2::X, None);
        if flips {
            let own =
                if again || table.keys[0][from].closed != table.keys[1][to].closed { fit.alignment } else { alignment };
            fit = a.fit(&b, Alignment { reversed: !own.reversed, ..own });
        }
        alignment = fit.alignment;
        motion = fit.motion;
        rigid = false;
    }
    if let Some(fit) = overruled(&of, alignment, &motion, pinned).filter(|_| !flips) {
        alignment = fit.alignment;
        motion = fit.motion;
        rigid = false;
    }
    rigid |= of[0].closed == table.keys[0][from].closed
        && table.signatures[0][from].fit(&table.signatures[1][to], alignment).misfit < 1e-4;
    if !rigid
        && !flips
        && pinned.is_none()
        && let Some(pair) = stretched([from, to], &of)
    {
        return pair;
    }
    Pair::aligned([from, to], of.each_ref(), alignment, motion, rigid && pinned.is_none(), pinned)
}

/// If a closed shape is only stretched along the axes, as a chart's bar is, each point goes straight to its own place.
fn stretched(strokes: [usize; 2], of: &[Stroke; 2]) -> Option<Pair> {
    let count = of[0].points.len();
    if !of[0].closed || count != of[1].points.len() {
        return None;
    }
    let [own, theirs] = of.each_ref().map(|stroke| {
        let [min, max] = line::bounds(&stroke.points);
        stroke.points.iter().map(|point| (point.xy() - min) / (max - min)).collect::<Vec<_>>()
    });
    let meet = |from: usize, to: usize| own[from].abs_diff_eq(theirs[to % count], 1e-3);
    let start = (0..count).find(|&to| meet(0, to))?;
    let nth = |from: usize, reversed: bool| if reversed { start + count - from } else { start + from };
    let reversed =
        [false, true].into_iter().find(|&reversed| (0..count).all(|from| meet(from, nth(from, reversed))))?;
    let points = (0..=count).map(|from| of[1].points[nth(from, reversed) % count]).collect();
    let mut pair = Pair::straight(strokes.map(Some), of.each_ref(), [of[0].unrolled(), points], true);
    pair.reversed = reversed;
    Some(pair)
}

fn limb(strokes: [usize; 2], of: [&Stroke; 2]) -> Pair {
    let [a, b] = of.map(Signature::of);
    if !a.closed {
        let motion = Similarity::taking(a.centre, b.centre, DVec2::X);
        return Pair::aligned(strokes, of, Alignment::default(), motion, false, None).jointed();
    }
    // A wobbly ring fits best at a turn that means nothing, so it takes a clear gain to turn it.
    let Some(fit) = a.fits(&b, 1, DVec2::X, 0.5).pop() else { unreachable!("the cost of a fit has a lowest value") };
    Pair::aligned(strokes, of, fit.alignment, fit.motion, fit.misfit < 0.1, None)
}

/// Makes what lies inside a figure's ring in both keys ride on it, as a face does on a head.
fn seat_riders(pairs: &mut [Pair], limbs: usize) {
    let (limbs, rest) = pairs.split_at_mut(limbs);
    for rider in rest.iter_mut().filter(|rest| rest.held.is_none()) {
        let holds =
            |ring: &Pair, side: usize| line::winding(&ring.points[side], line::middle(&rider.points[side])) != 0;
        let is_host = |ring: &Pair| {
            let is_larger = line::length(&ring.points[0]) > line::length(&rider.points[0]);
            ring.ring && is_larger && holds(ring, 0) && holds(ring, 1)
        };
        let host = limbs.iter().position(is_host);
        rider.held = host.map(|host| (0, host, line::nearest(&limbs[host].points[0], rider.points[0][0].xy()).0));
    }
}

/// A stroke that only one key has. It shrinks to where it touches one of the `hosts`, or else to its own middle.
fn lone(stroke: &Stroke, index: usize, side: usize, pairs: &[Pair], hosts: &Segments, owner: Option<&Pair>) -> Pair {
    let own = stroke.unrolled();
    let tried =
        if stroke.closed { (0..own.len()).step_by(own.len().div_ceil(12)).collect() } else { vec![0, own.len() - 1] };
    let places = tried.into_iter().filter_map(|point| Some((point, hosts.around(own[point].xy()).next()?)));
    let nearest = places.min_by(|a, b| a.1.distance.total_cmp(&b.1.distance));
    let reach = line::length(&own) * if stroke.closed { 0.06 } else { 0.08 };
    let touching = nearest.filter(|(_, place)| owner.is_none() && place.distance <= reach);
    let held = touching.map(|(point, place)| (point, place.line, place.at));
    let motion = owner.or(nearest.map(|(_, place)| &pairs[place.line])).map_or(Similarity::STILL, Pair::motion);
    let place = match held {
        Some((_, host, at)) => line::at(&pairs[host].points[1 - side], at).xy(),
        None => if side == 0 { motion } else { motion.inverse() }.of(line::middle(&stroke.points)),
    };
    let mut points = [own.iter().map(|point| point.with_xy(place).with_w(0.0)).collect(), own];
    let mut strokes = [None, Some(index)];
    if side == 0 {
        points.reverse();
        strokes.reverse();
    }
    let mut pair = Pair::straight(strokes, [stroke; 2], points, stroke.closed).moving(motion, true);
    pair.held = held;
    pair
}

/// A stroke that only one key has. In the other it is clear, and `travel` away.
pub(crate) fn fading(stroke: &Stroke, index: usize, side: usize, travel: DVec2) -> Pair {
    let mut clear = stroke.clone();
    clear.transform(&DAffine3::from_translation(travel.extend(0.0)));
    clear.origin.clone_from(&stroke.origin);
    clear.style.line = clear.style.line.faded(0.0);
    clear.style.fill = clear.style.fill.faded(0.0);
    let of = if side == 0 { [stroke, &clear] } else { [&clear, stroke] };
    Pair::straight([0, 1].map(|own| (own == side).then_some(index)), of, of.map(Stroke::unrolled), stroke.closed)
}

/// The shape of the other key that a shape splits off from: one of its own kind and size that lay beneath it and has gone.
fn source(table: &CostTable, side: usize, index: usize, pairs: &[Pair], beneath: &Segments) -> Option<usize> {
    let own = &table.signatures[side][index];
    let is_plain = |side: usize, at: usize| {
        let key = table.keys[side];
        key[at].closed && key[at].name.is_none() && !key[at].hole && key.get(at + 1).is_none_or(|next| !next.hole)
    };
    let is_source = |pair: &&Pair| {
        let Some(other) = pair.strokes[1 - side] else { return false };
        let theirs = &table.signatures[1 - side][other];
        is_plain(1 - side, other)
            && (0.4..2.5).contains(&(theirs.length / own.length))
            && theirs.centre.distance(own.centre) < theirs.size.max(own.size)
            && pair.travel() > 0.1 * theirs.size
    };
    is_plain(side, index).then_some(())?;
    let near = beneath.around(own.centre).take(MOST_TRIED).take_while(|place| place.distance < 6.0 * own.size);
    near.map(|place| &pairs[place.line]).filter(is_source).filter_map(|pair| pair.strokes[1 - side]).min()
}

impl Pairing {
    /// With a figure, the keys and hints are its own, and its limbs are the first pairs.
    pub fn of(keys: [&[Stroke]; 2], hints: &Hints, figure: &Figure, kinship: &Kinship) -> Self {
        let signatures = keys.map(|key| key.iter().map(Signature::of).collect::<Vec<_>>());
        let aside = [0, 1].map(|side| {
            let limbs = figure.limbs.iter().map(|limb| limb[side]);
            limbs.chain(figure.scraps[side].clone()).chain(kinship.fading[side].keys().copied()).collect()
        });
        let table = CostTable::solved(keys, [&signatures[0], &signatures[1]], hints, &aside, &kinship.pairs);
        let mut pairs = Vec::new();
        // The unit that each pair moves with, and the pair of each stroke.
        let mut units = Vec::new();
        let mut places = keys.map(|key| vec![None; key.len()]);
        let mut grouped = [Vec::new(), Vec::new()];
        for &strokes in &figure.limbs {
            (0..2).for_each(|side| places[side][strokes[side]] = Some(pairs.len()));
            units.push(pairs.len());
            pairs.push(limb(strokes, [0, 1].map(|side| &keys[side][strokes[side]])));
        }
        for (from, found) in table.matches.iter().enumerate().filter_map(|(from, found)| Some((from, (*found)?))) {
            for (side, stroke) in [from, found.to].into_iter().enumerate() {
                places[side][stroke] = Some(pairs.len());
                grouped[side].extend(found.group.map(|_| stroke));
            }
            units.push(found.group.and_then(|first| places[0][first]).unwrap_or(pairs.len()));
            pairs.push(matched(&table, from, found, hints, false));
        }
        grouped[1].order();

        let paired = pairs.len();
        let count = if places.iter().flatten().all(Option::is_some) { 0 } else { paired };
        let hosts =
            [0, 1].map(|side| Segments::of(pairs[..count].iter().map(|pair| &pair.points[side][..]).enumerate()));
        for side in 0..2 {
            for (index, owner) in owners(keys[side]).into_iter().enumerate() {
                let owner = places[side][owner];
                if places[side][index].is_some() {
                    continue;
                }
                let pair = match source(&table, side, index, &pairs, &hosts[1 - side]) {
                    _ if let Some(&travel) = kinship.fading[side].get(&index) => {
                        fading(&keys[side][index], index, side, travel)
                    }
                    Some(other) => {
                        let (from, to) = if side == 0 { (index, other) } else { (other, index) };
                        let found =
                            Match { to, alignment: Alignment::default(), motion: Similarity::STILL, group: None };
                        matched(&table, from, found, hints, true)
                    }
                    None => lone(&keys[side][index], index, side, &pairs, &hosts[side], owner.map(|host| &pairs[host])),
                };
                places[side][index] = Some(pairs.len());
                units.push(owner.map_or(pairs.len(), |host| units[host]));
                pairs.push(pair);
            }
        }
        seat_riders(&mut pairs, figure.limbs.len());
        let diagonal = keys.map(line::extent).map(|[min, max]| min.distance(max)).into_iter().fold(1e-9, f64::max);
        let joints = Joints::between(&pairs, &units, diagonal, figure.limbs.len(), &figure.links);
        Self { pairs, joints, grouped }
    }

    /// How badly the drawing comes apart halfway, and how far its ink goes, as shares of all its ink.
    pub fn faults(&self) -> (f64, f64) {
        let mut halfway: Vec<Vec<DVec4>> = self.pairs.iter().map(|pair| pair.at(0.5)).collect();
        self.joints.close(&mut halfway, 0.5);
        let lengths: Vec<[f64; 2]> =
            self.pairs.iter().map(|pair| pair.points.each_ref().map(|points| line::length(points))).collect();
        let inks = [0, 1].map(|side| lengths.iter().map(|length| length[side]).sum::<f64>().max(1e-300));
        let ink = inks[0].midpoint(inks[1]);
        let boxes = [0, 1].map(|side| line::bounds(self.pairs.iter().flat_map(|pair| &pair.points[side])));
        let diagonal = boxes[0][0].distance(boxes[0][1]).midpoint(boxes[1][0].distance(boxes[1][1]));
        let centres = [0, 1].map(|side| {
            let each =
                self.pairs.iter().zip(&lengths).map(|(pair, own)| line::centroid(&pair.points[side]) * own[side]);
            each.sum::<DVec2>() / inks[side]
        });
        let [own, theirs] =
            [0, 1].map(|side| Segments::of(self.pairs.iter().map(|pair| &pair.points[side][..]).enumerate()));
        let middle = Segments::of(halfway.iter().map(|line| &line[..]).enumerate());

        // A drawing may grow as a whole, or gain strokes and keep its size.
        let stretch = |scale: f64| lengths.iter().map(|[from, to]| (from * scale - to / scale).abs()).sum::<f64>();
        let mut broken = stretch(1.0).min(stretch((inks[1] / inks[0]).sqrt()));
        let mut travel = 0.0;
        for (index, (pair, [from, to])) in self.pairs.iter().zip(&lengths).enumerate() {
            let length = from.midpoint(*to);
            broken += (line::length(&halfway[index]) - length).abs();
            let moves =
                pair.points[0].iter().zip(&pair.points[1]).map(|(a, b)| (*b - *a).xy() - centres[1] + centres[0]);
            travel += length * moves.map(DVec2::length).sum::<f64>() / pair.points[0].len() as f64 / diagonal;

            // An end that touches something in a key is torn off if it is far from everything halfway.
            for end in [0, halfway[index].len() - 1].into_iter().filter(|_| !pair.ring) {
                let gap = |all: &Segments, points: &[DVec4]| {
                    let other = all.around(points[end].xy()).take(MOST_TRIED).find(|place| place.line != index);
                    other.map_or(diagonal, |place| place.distance)
                };
                let gaps = [gap(&own, &pair.points[0]), gap(&theirs, &pair.points[1])];
                if gaps[0].min(gaps[1]) < 0.03 * diagonal {
                    let is_kept = gaps[0].max(gaps[1]) < 0.03 * diagonal;
                    let torn = (gap(&middle, &halfway[index]) - gaps[0].midpoint(gaps[1])).max(0.0);
                    broken += torn * if is_kept { 3.0 } else { 0.5 };
                }
            }
        }
        (broken / ink, travel / ink)
    }
}
