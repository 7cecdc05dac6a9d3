//! The way from one drawing to another, worked out once.

use std::sync::Arc;

use flyby_base::{Cache, Cached, Result, fail};
use glam::{DVec2, DVec4};

use super::bucket::Fills;
use super::figure::{Figure, Origins};
use super::joints::Joints;
use super::kin::Kinship;
use super::matching::owners;
use super::pair::Pair;
use super::pairing::Pairing;
use super::signature::{Alignment, Signature};
use super::{Drawing, Hints, Origin, Stroke, classic, line, signs};

pub struct Tween {
    pairs: Vec<Pair>,
    classic: bool,
    joints: Joints,
    /// The pairs in the order of each key, each with whether it is a hole there.
    orders: [Vec<(usize, bool)>; 2],
    fills: Fills,
    centres: [DVec2; 2],
    /// The strokes that each limb was cut from, if the keys were cut as a figure.
    origins: Option<[Vec<Origins>; 2]>,
    /// If it rearranges a formula, how far each pair bows out halfway.
    bows: Option<Vec<DVec2>>,
}

/// In a drawing of more strokes than this, those that move as a group are not cut.
const FEW: usize = 24;
/// How much it counts against a pairing that ink goes far, beside that it comes apart.
const TRAVEL: f64 = 0.4;

impl Cached for Tween {
    fn bytes(&self) -> usize {
        self.pairs.iter().map(|pair| 112 * pair.points[0].len()).sum()
    }
}

/// Pairs that a key lacks keep their place among those of the other, and a hole stays after its owner.
fn order(pairs: &[Pair], keys: [&[Stroke]; 2], side: usize) -> Vec<(usize, bool)> {
    let owners = keys.map(owners);
    let mut of_stroke = keys.map(|key| vec![0; key.len()]);
    for (index, pair) in pairs.iter().enumerate().rev() {
        (0..2).for_each(|side| pair.strokes[side].into_iter().for_each(|stroke| of_stroke[side][stroke] = index));
    }
    // For each stroke of the other key, the last before it that this key has too.
    let mut last = None;
    let before: Vec<Option<usize>> = of_stroke[1 - side]
        .iter()
        .map(|&pair| {
            let before = last;
            last = pairs[pair].strokes[side].or(last);
            before
        })
        .collect();
    let rank = |index: usize| match pairs[index].strokes {
        strokes if let Some(own) = strokes[side] => (own, 0),
        strokes => {
            let other = strokes[1 - side].unwrap_or(0);
            (before[other].map_or(0, |index| owners[side][index]), other + 1)
        }
    };
    let owner = |index: usize| {
        let side = if pairs[index].strokes[side].is_some() { side } else { 1 - side };
        pairs[index].strokes[side]
            .filter(|&index| keys[side][index].hole)
            .map(|index| of_stroke[side][owners[side][index]])
    };
    let mut order: Vec<(usize, bool)> = (0..pairs.len()).map(|index| (index, owner(index).is_some())).collect();
    order.sort_by_cached_key(|&(index, is_hole)| {
        (rank(owner(index).unwrap_or(index)), owner(index).unwrap_or(index), is_hole)
    });
    order
}

/// The strokes paired as they were drawn, or cut into the limbs of a figure if that comes out clearly better.
fn modern(keys: [&[Stroke]; 2], hints: &Hints) -> (Pairing, Option<Figure>) {
    if let Some(kinship) = Kinship::of(keys, hints) {
        return (Pairing::of(keys, hints, &Figure::default(), &kinship), None);
    }
    let plain = Pairing::of(keys, hints, &Figure::default(), &Kinship::default());
    let settled = if keys[0].len().max(keys[1].len()) > FEW { plain.grouped.clone() } else { Default::default() };
    let Some(figure) = Figure::of(keys, hints, &settled, || plain.faults().0 > 0.01) else { return (plain, None) };
    let cut = Pairing::of([&figure.keys[0], &figure.keys[1]], &figure.hints, &figure, &Kinship::default());
    let [as_drawn, as_cut] = [&plain, &cut].map(Pairing::faults).map(|(broken, travel)| broken + TRAVEL * travel);
    if as_cut < 0.95 * as_drawn { (cut, Some(figure)) } else { (plain, None) }
}

impl Tween {
    /// With `classic`, neither drawing is empty.
    pub fn between(drawings: [&Drawing; 2], classic: bool, hints: &Hints, cache: &Cache) -> Result<Arc<Self>> {
        let keys = drawings.map(|drawing| &drawing.lines[..]);
        if hints.strokes().any(|(side, index)| index >= keys[side].len()) {
            fail!("a pair or a flip of this pose names a stroke that its cel lacks; correct the number");
        }
        cache.get_or_build(&(drawings.map(|drawing| drawing.hash), classic, hints), || {
            if classic {
                return Ok(Self { classic, ..Self::of(drawings, keys, classic::pairs(keys), Joints::default()) });
            }
            if let Some((pairs, bows)) = signs::rearrangement(keys).filter(|_| hints.strokes().next().is_none()) {
                return Ok(Self { bows: Some(bows), ..Self::of(drawings, keys, pairs, Joints::default()) });
            }
            Ok(match modern(keys, hints) {
                (Pairing { pairs, joints, .. }, None) => Self::of(drawings, keys, pairs, joints),
                (Pairing { pairs, joints, .. }, Some(Figure { keys, origins, .. })) => {
                    Self { origins: Some(origins), ..Self::of(drawings, [&keys[0], &keys[1]], pairs, joints) }
                }
            })
        })
    }

    /// Makes the tween for stick figures whose strokes and points correspond in order.
    pub(crate) fn of_bones(drawings: [&Drawing; 2], cache: &Cache) -> Result<Arc<Self>> {
        cache.get_or_build(&drawings.map(|drawing| drawing.hash), || {
            let pair = |(index, (a, b)): (usize, (&Stroke, &Stroke))| {
                let motion = Signature::of(a).fit(&Signature::of(b), Alignment::default()).motion;
                Pair::straight([Some(index); 2], [a, b], [a.unrolled(), b.unrolled()], a.closed && b.closed)
                    .moving(motion, false)
            };
            let pairs: Vec<Pair> = drawings[0].lines.iter().zip(&drawings[1].lines).enumerate().map(pair).collect();
            let [min, max] = line::extent(&drawings[0].lines);
            let joints = Joints::between(&pairs, &(0..pairs.len()).collect::<Vec<_>>(), min.distance(max), 0, &[]);
            Ok(Self::of(drawings, drawings.map(|drawing| &drawing.lines[..]), pairs, joints))
        })
    }

    /// The pairs number the strokes of `keys`.
    fn of(drawings: [&Drawing; 2], keys: [&[Stroke]; 2], pairs: Vec<Pair>, joints: Joints) -> Self {
        Self {
            orders: [0, 1].map(|side| order(&pairs, keys, side)),
            fills: Fills::between(drawings, &pairs),
            centres: keys.map(|key| line::middle(key.iter().flat_map(|stroke| &stroke.points))),
            pairs,
            joints,
            classic: false,
            origins: None,
            bows: None,
        }
    }

    /// The strokes of the first key and of the second that go together, whole or in part, and whether against each other.
    pub fn matches(&self) -> Vec<([usize; 2], bool)> {
        let mut found = Vec::new();
        for pair in self.orders[0].iter().map(|&(index, _)| &self.pairs[index]) {
            let [Some(from), Some(to)] = pair.strokes else { continue };
            let [own, theirs] = match &self.origins {
                Some([own, theirs]) => [&own[from][..], &theirs[to][..]],
                None => [&[(from, false)][..], &[(to, false)][..]],
            };
            let count = if own.is_empty() || theirs.is_empty() { 0 } else { own.len().max(theirs.len()) };
            for step in 0..count {
                let [a, b] = [own, theirs].map(|line| line[step * line.len() / count]);
                let new = ([a.0, b.0], pair.reversed ^ a.1 ^ b.1);
                found.extend((self.origins.is_none() || !found.contains(&new)).then_some(new));
            }
        }
        found
    }

    /// Which stroke of an inbetween a stroke of the first key has become, if that inbetween still has so many.
    pub(crate) fn number_of(&self, stroke: usize, share: f64, count: usize) -> Option<usize> {
        let is_own = |own: usize| match &self.origins {
            Some([origins, _]) => origins[own].iter().any(|origin| origin.0 == stroke),
            None => own == stroke,
        };
        let order = &self.orders[usize::from(share > 0.5)];
        order
            .iter()
            .position(|piece| self.pairs[piece.0].strokes[0].is_some_and(is_own))
            .filter(|_| order.len() == count)
    }

    /// `shares` are those of x and y. With `guided`, the middle of the drawing goes straight, for a path to be added.
    pub fn at(&self, shares: DVec2, guided: bool) -> Result<Vec<Stroke>> {
        let share = shares.x.midpoint(shares.y);
        let [from, to] = self.centres;
        let straight = |pair: &Pair| {
            pair.points[0]
                .iter()
                .zip(&pair.points[1])
                .map(|(a, b)| *a + (*b - *a) * shares.extend(share).extend(share))
                .collect()
        };
        let mut lines: Vec<Vec<DVec4>> =
            self.pairs.iter().map(|pair| if self.classic { straight(pair) } else { pair.at(share) }).collect();
        self.joints.close(&mut lines, share);
        for (line, bow) in lines.iter_mut().zip(self.bows.iter().flatten()) {
            line.iter_mut().for_each(|point| *point += (*bow * signs::rise(share)).extend(0.0).extend(0.0));
        }
        let shift = match guided {
            true => from + (to - from) * shares - line::middle(lines.iter().flatten()),
            false => (to - from) * (shares - share) * f64::from(!self.classic),
        };
        lines
            .iter_mut()
            .flatten()
            .filter(|_| shift != DVec2::ZERO)
            .for_each(|point| *point += shift.extend(0.0).extend(0.0));

        let is_late = share > 0.5;
        let stroke = |&(index, hole): &(usize, bool)| {
            let pair = &self.pairs[index];
            let mut points = lines[index].clone();
            if is_late && pair.reversed {
                points.reverse();
            }
            points.truncate(points.len() - usize::from(pair.ring && points.len() > 1));
            // A law that overshoots takes the points past the key, but no colour lies beyond it.
            let share = if self.bows.is_some() { signs::style_share(pair, share) } else { share }.clamp(0.0, 1.0);
            let style = pair.styles[0].blend(&pair.styles[1], share);
            let origin = Origin::between(&pair.origins, share);
            Stroke { points, closed: pair.ring, hole, name: pair.name.clone(), style, origin, ..Stroke::default() }
        };
        let strokes: Vec<Stroke> = self.orders[usize::from(is_late)].iter().map(stroke).collect();
        Ok([self.fills.at(&lines, &strokes, share)?, strokes].concat())
    }
}
