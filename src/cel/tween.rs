//! The way from one drawing to another, worked out once.

use std::sync::{Arc, LazyLock};

use glam::{DAffine3, DVec2, DVec4, Vec4Swizzles};

use super::bucket::{Carried, enclosed};
use super::joints::Joints;
use super::matching::{Match, Table, best_fit, opened, owners};
use super::motion::{Motion, angle};
use super::pair::Pair;
use super::signature::{Alignment, Fit, Signature};
use super::{Drawing, Hints, Paint, Stroke, classic, line};
use crate::asset::Memo;
use crate::source::{Result, fail};

pub(crate) struct Tween {
    pairs: Vec<Pair>,
    classic: bool,
    joints: Joints,
    /// The pairs in the order of each key, each with whether it is a hole there.
    orders: [Vec<(usize, bool)>; 2],
    buckets: Vec<Carried>,
    centres: [DVec2; 2],
}

static TWEENS: LazyLock<Memo<Tween>> =
    LazyLock::new(|| Memo::new(192 << 20, |it| it.pairs.iter().map(|pair| 112 * pair.points[0].len()).sum()));

fn middle<'a>(points: impl IntoIterator<Item = &'a DVec4>) -> DVec2 {
    let [min, max] = line::bounds(points);
    min.midpoint(max)
}

/// Another way than the matcher's: tip to tip for arrows, through pinned points, or a squash in place of a loose turn.
fn overruled(of: &[Stroke; 2], alignment: Alignment, motion: &Motion, pinned: Option<[DVec2; 2]>) -> Option<Fit> {
    let (is_arrow, is_turned) =
        (of.iter().all(|it| it.style.head > 0.0) && alignment.reversed, angle(motion.factor).abs() > 0.35);
    if if of[0].closed { pinned.is_none() && !is_turned } else { !is_arrow } {
        return None;
    }
    let [a, b] = of.each_ref().map(Signature::of);
    match pinned {
        _ if !a.closed => Some(a.fit(&b, Alignment::default())),
        Some(points) => {
            let [gone, there] = [0, 1]
                .map(|side| (of[side].unrolled(), points[side]))
                .map(|(it, point)| line::share_at(&it, line::nearest(&it, point).0));
            Some(a.fit(
                &b,
                Alignment {
                    start: (there + if alignment.reversed { gone } else { -gone }).rem_euclid(1.0),
                    ..alignment
                },
            ))
        }
        None => {
            let ([own, theirs], loose) = (
                of.each_ref().map(|it| line::bounds(&it.points)).map(|[min, max]| max - min),
                a.fit(&b, alignment).misfit,
            );
            let mut stretched = of[0].clone();
            stretched.transform(&DAffine3::from_scale((theirs / own.max(theirs * 1e-3)).extend(1.0)));
            let upright = Signature::of(&stretched).fits(&b, 1, DVec2::X, 1.0).pop()?;
            let is_squash = loose > 0.005 && upright.misfit < loose + 0.04 && angle(upright.motion.factor).abs() < 0.1;
            is_squash.then(|| Fit {
                motion: Motion::taking(a.centre, b.centre, DVec2::X * (b.length / a.length)),
                ..upright
            })
        }
    }
}

fn matched(table: &Table, from: usize, found: Match, hints: &Hints, again: bool) -> Pair {
    let (mut of, to) = ([&table.keys[0][from], &table.keys[1][found.to]].map(Stroke::clone), found.to);
    let (mut alignment, mut motion, mut rigid) = (found.alignment, found.motion, found.group.is_some());
    let flips = hints.flips.iter().filter(|it| **it == from).count() % 2 == 1;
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
        (alignment, motion, rigid) = (fit.alignment, fit.motion, false);
    }
    if let Some(fit) = overruled(&of, alignment, &motion, pinned).filter(|_| !flips) {
        (alignment, motion, rigid) = (fit.alignment, fit.motion, false);
    }
    rigid |= of[0].closed == table.keys[0][from].closed
        && table.signatures[0][from].fit(&table.signatures[1][to], alignment).misfit < 1e-4;
    Pair::aligned([from, to], of.each_ref(), alignment, motion, rigid && pinned.is_none(), pinned)
}

/// A stroke that only one key has. It shrinks to where it touches another, or else to its own middle.
fn lone(stroke: &Stroke, index: usize, side: usize, pairs: &[Pair], owner: Option<&Pair>) -> Pair {
    let (own, centre) = (stroke.unrolled(), middle(&stroke.points));
    // Only the nearest few are searched point by point.
    let mut near: Vec<(f64, usize)> = pairs
        .iter()
        .map(|it| {
            it.points[side].iter().step_by(8).map(|it| it.xy().distance_squared(centre)).fold(f64::INFINITY, f64::min)
        })
        .zip(0..)
        .collect();
    near.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let tried =
        if stroke.closed { (0..own.len()).step_by(own.len().div_ceil(12)).collect() } else { vec![0, own.len() - 1] };
    let places = near.iter().take(6).flat_map(|&(_, host)| tried.iter().map(move |&point| (point, host)));
    let nearest = places
        .map(|(point, host)| (point, host, line::nearest(&pairs[host].points[side], own[point].xy())))
        .min_by(|a, b| a.2.1.total_cmp(&b.2.1));
    let reach = line::length(&own) * if stroke.closed { 0.06 } else { 0.08 };
    let held = nearest.filter(|it| owner.is_none() && it.2.1 <= reach).map(|(point, host, (at, _))| (point, host, at));
    let motion = owner.or(nearest.map(|it| &pairs[it.1])).map_or(Motion::STILL, Pair::motion);
    let place = match held {
        Some((_, host, at)) => line::at(&pairs[host].points[1 - side], at).xy(),
        None => if side == 0 { motion } else { motion.inverse() }.of(centre),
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

/// The pairs, and the unit that each moves with.
fn modern(keys: [&[Stroke]; 2], hints: &Hints) -> (Vec<Pair>, Vec<usize>, f64) {
    let signatures = keys.map(|key| key.iter().map(Signature::of).collect::<Vec<_>>());
    let table = Table::solved(keys, [&signatures[0], &signatures[1]], hints);
    let (mut pairs, mut units, mut places) = (Vec::new(), Vec::new(), keys.map(|key| vec![None; key.len()]));
    for (from, found) in table.matches.iter().enumerate().filter_map(|(from, found)| Some((from, (*found)?))) {
        (places[0][from], places[1][found.to]) = (Some(pairs.len()), Some(pairs.len()));
        units.push(found.group.and_then(|first| places[0][first]).unwrap_or(pairs.len()));
        pairs.push(matched(&table, from, found, hints, false));
    }
    let paired = pairs.len();
    for side in 0..2 {
        for (index, owner) in owners(keys[side]).into_iter().enumerate() {
            let (own, owner) = (&signatures[side][index], places[side][owner]);
            if places[side][index].is_some() {
                continue;
            }
            // A shape that lies over one of its own kind and size splits off from that.
            let is_source = |&other: &usize| {
                let (it, strokes) = (&signatures[1 - side][other], keys[1 - side]);
                let is_whole =
                    |key: &[Stroke], at: usize| !key[at].hole && key.get(at + 1).is_none_or(|next| !next.hole);
                let is_alike = it.closed
                    && own.closed
                    && (0.4..2.5).contains(&(it.length / own.length))
                    && is_whole(strokes, other)
                    && is_whole(keys[side], index);
                let has_gone =
                    places[1 - side][other].is_some_and(|at| at < paired && pairs[at].travel() > 0.1 * it.size);
                is_alike
                    && has_gone
                    && strokes[other].name.is_none()
                    && keys[side][index].name.is_none()
                    && it.centre.distance(own.centre) < it.size.max(own.size)
            };
            let pair = match (0..keys[1 - side].len()).find(is_source) {
                Some(other) => {
                    let (from, to) = if side == 0 { (index, other) } else { (other, index) };
                    matched(
                        &table,
                        from,
                        Match { to, alignment: Alignment::default(), motion: Motion::STILL, group: None },
                        hints,
                        true,
                    )
                }
                None => lone(&keys[side][index], index, side, &pairs[..paired], owner.map(|it| &pairs[it])),
            };
            places[side][index] = Some(pairs.len());
            units.push(owner.map_or(pairs.len(), |it| units[it]));
            pairs.push(pair);
        }
    }
    (pairs, units, table.diagonal)
}

/// Pairs that a key lacks keep their place among those of the other, and a hole stays after its owner.
fn order(pairs: &[Pair], keys: [&[Stroke]; 2], side: usize) -> Vec<(usize, bool)> {
    let owners = keys.map(owners);
    let mut of_stroke = keys.map(|key| vec![0; key.len()]);
    for (index, pair) in pairs.iter().enumerate().rev() {
        (0..2).for_each(|side| pair.strokes[side].into_iter().for_each(|stroke| of_stroke[side][stroke] = index));
    }
    let rank = |index: usize| match pairs[index].strokes {
        strokes if let Some(own) = strokes[side] => (own, 0),
        strokes => {
            let other = strokes[1 - side].unwrap_or(0);
            (
                (0..other)
                    .rev()
                    .find_map(|it| pairs[of_stroke[1 - side][it]].strokes[side])
                    .map_or(0, |it| owners[side][it]),
                other + 1,
            )
        }
    };
    let owner = |index: usize| {
        let side = if pairs[index].strokes[side].is_some() { side } else { 1 - side };
        pairs[index].strokes[side].filter(|&it| keys[side][it].hole).map(|it| of_stroke[side][owners[side][it]])
    };
    let mut order: Vec<(usize, bool)> = (0..pairs.len()).map(|index| (index, owner(index).is_some())).collect();
    order.sort_by_cached_key(|&(index, is_hole)| {
        (rank(owner(index).unwrap_or(index)), owner(index).unwrap_or(index), is_hole)
    });
    order
}

impl Tween {
    /// With `classic`, neither drawing is empty.
    pub fn between(drawings: [&Drawing; 2], classic: bool, hints: &Hints) -> Result<Arc<Self>> {
        let keys = drawings.map(|it| &it.lines[..]);
        let mut named =
            hints.pins.iter().flat_map(|pin| [(0, pin.from), (1, pin.to)]).chain(hints.flips.iter().map(|&it| (0, it)));
        if named.any(|(side, index)| index >= keys[side].len()) {
            fail!("a pair or a flip of this pose names a stroke that its cel lacks; correct the number");
        }
        TWEENS.get(&(drawings.map(|it| it.hash), classic, hints), || {
            let (pairs, joints) = if classic {
                (classic::pairs(keys), Joints::default())
            } else {
                let (pairs, units, diagonal) = modern(keys, hints);
                let joints = Joints::between(&pairs, &units, diagonal);
                (pairs, joints)
            };
            Ok(Self::of(drawings, pairs, joints, classic))
        })
    }

    /// For stick figures whose strokes and points correspond in order.
    pub(super) fn of_bones(drawings: [&Drawing; 2]) -> Result<Arc<Self>> {
        TWEENS.get(&drawings.map(|it| it.hash), || {
            let pair = |(index, (a, b)): (usize, (&Stroke, &Stroke))| {
                let motion = Signature::of(a).fit(&Signature::of(b), Alignment::default()).motion;
                Pair::straight([Some(index); 2], [a, b], [a.unrolled(), b.unrolled()], a.closed && b.closed)
                    .moving(motion, false)
            };
            let pairs: Vec<Pair> = drawings[0].lines.iter().zip(&drawings[1].lines).enumerate().map(pair).collect();
            let [min, max] = line::extent(&drawings[0].lines);
            let joints = Joints::between(&pairs, &(0..pairs.len()).collect::<Vec<_>>(), min.distance(max));
            Ok(Self::of(drawings, pairs, joints, false))
        })
    }

    fn of(drawings: [&Drawing; 2], pairs: Vec<Pair>, joints: Joints, classic: bool) -> Self {
        let keys = drawings.map(|it| &it.lines[..]);
        let [own, theirs] = drawings.map(|it| {
            it.areas.iter().zip(&it.source.buckets).filter_map(|(area, it)| Some((area.as_ref()?, it.paint)))
        });
        let (areas, mut paints): (Vec<_>, Vec<_>) = theirs.map(|(area, paint)| (area, Some(paint))).unzip();
        let (ends, mut buckets): (Vec<_>, _) =
            (pairs.iter().filter(|_| !areas.is_empty()).map(|it| it.points[1].clone()).collect(), Vec::new());
        for (area, paint) in own {
            let mut carried = Carried::new(area, &pairs, 0, [paint, Paint::NONE]);
            let found = if areas.is_empty() { Vec::new() } else { carried.among(&areas, &ends, keys[1]) };
            carried.paints[1] = found.iter().find_map(|&it| paints[it].take()).unwrap_or(Paint::NONE);
            buckets.push(carried);
        }
        buckets.extend(
            areas
                .iter()
                .zip(paints)
                .filter_map(|(area, paint)| Some(Carried::new(area, &pairs, 1, [Paint::NONE, paint?]))),
        );
        let centres = keys.map(|key| middle(key.iter().flat_map(|it| &it.points)));
        Self { orders: [0, 1].map(|side| order(&pairs, keys, side)), pairs, classic, joints, buckets, centres }
    }

    /// Each stroke of the first key and of the second that go together, and whether against each other.
    #[cfg(target_arch = "wasm32")]
    pub fn matches(&self) -> impl Iterator<Item = ([Option<usize>; 2], bool)> {
        self.orders[0].iter().map(|&(index, _)| (self.pairs[index].strokes, self.pairs[index].reversed))
    }

    /// `shares` are those of x and y. With `guided`, the middle of the drawing goes straight, for a path to be added.
    pub fn at(&self, shares: DVec2, guided: bool) -> Vec<Stroke> {
        let (share, [from, to]) = (shares.x.midpoint(shares.y), self.centres);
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
        let shift = match guided {
            true => from + (to - from) * shares - middle(lines.iter().flatten()),
            false => (to - from) * (shares - share) * f64::from(!self.classic),
        };
        lines
            .iter_mut()
            .flatten()
            .filter(|_| shift != DVec2::ZERO)
            .for_each(|point| *point += shift.extend(0.0).extend(0.0));

        let is_late = share > 0.5;
        let stroke = |&(index, hole): &(usize, bool)| {
            let (pair, mut points) = (&self.pairs[index], lines[index].clone());
            if is_late && pair.reversed {
                points.reverse();
            }
            points.truncate(points.len() - usize::from(pair.ring && points.len() > 1));
            let style = pair.styles[0].blend(&pair.styles[1], share);
            Stroke { points, closed: pair.ring, hole, name: pair.name.clone(), style, ..Stroke::default() }
        };
        let strokes: Vec<Stroke> = self.orders[usize::from(is_late)].iter().map(stroke).collect();
        if self.buckets.is_empty() {
            return strokes;
        }
        let areas = enclosed(&strokes);
        let poured: Vec<Stroke> =
            self.buckets.iter().flat_map(|it| it.strokes(&areas, &lines, &strokes, share)).collect();
        [poured, strokes].concat()
    }
}
