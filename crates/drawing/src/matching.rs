//! Decides which stroke of one key becomes which of the next, and which way round.
//!
//! Pins, names and an SVG's parts come first, then groups that move as one, then the cheapest assignment of the rest. Holes are matched
//! within their owners.

use std::f64::consts::{PI, TAU};

use flyby_base::Ordered;
use glam::{DVec2, Vec4Swizzles};
use serde::Serialize;

use super::joints::{Touch, touches};
use super::motion::{Similarity, angle, conjugate};
use super::signature::{Alignment, Fit, Signature};
use super::{Stroke, consensus, line};

/// With more strokes than this in both keys, not every stroke is tried against every other.
const CROWD: usize = 400;
/// The strokes of one region of a crowd.
const REGION: usize = 128;

/// Strokes count from 0.
#[derive(Clone, Debug, Serialize)]
pub struct Pin {
    pub from: usize,
    pub to: usize,
    /// A point of each that must meet.
    pub points: Option<[DVec2; 2]>,
}

/// What the animator says of a matching.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Hints {
    pub pins: Vec<Pin>,
    /// Strokes whose partners are walked the other way, each after the number of its key.
    pub flips: Vec<(usize, usize)>,
}

impl Hints {
    /// Every stroke that they name, after the number of its key.
    pub fn strokes(&self) -> impl Iterator<Item = (usize, usize)> {
        self.pins.iter().flat_map(|pin| [(0, pin.from), (1, pin.to)]).chain(self.flips.iter().copied())
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Match {
    pub to: usize,
    pub alignment: Alignment,
    pub motion: Similarity,
    /// The first of the strokes that the motion carries whole.
    pub group: Option<usize>,
}

pub(crate) struct CostTable<'a> {
    pub keys: [&'a [Stroke]; 2],
    pub signatures: [&'a [Signature]; 2],
    pub diagonal: f64,
    pub matches: Vec<Option<Match>>,
    taken: [Vec<bool>; 2],
    pinned: Vec<usize>,
    /// The partner that a pin or a name gives each stroke of each key.
    forced: [Vec<Option<usize>>; 2],
}

/// The stroke that each is a hole of, or else itself.
pub(crate) fn owners(strokes: &[Stroke]) -> Vec<usize> {
    let step = |owner: &mut usize, (index, stroke): (usize, &Stroke)| {
        *owner = if stroke.hole { *owner } else { index };
        Some(*owner)
    };
    strokes.iter().enumerate().scan(0, step).collect()
}

/// The pairing of rows and columns that costs least.
fn assign(rows: &[usize], columns: &[usize], cost: impl Fn(usize, usize) -> f64) -> Vec<(usize, usize)> {
    let costs = rows.iter().flat_map(|&row| columns.iter().map(move |&column| (row, column)));
    let costs = costs.map(|(row, column)| cost(row, column).min(1e9)).collect();
    let (own, theirs) = lsap::solve(rows.len(), columns.len(), &costs, false).unwrap_or_default();
    own.into_iter().zip(theirs).map(|(row, column)| (rows[row], columns[column])).collect()
}

impl<'a> CostTable<'a> {
    /// The strokes of each key that are `aside` take no part. `known` pairs yield only to pins and names.
    pub fn solved(
        keys: [&'a [Stroke]; 2],
        signatures: [&'a [Signature]; 2],
        hints: &Hints,
        aside: &[Vec<usize>; 2],
        known: &[(usize, usize)],
    ) -> Self {
        let mut taken = keys.map(|key| vec![false; key.len()]);
        (0..2).for_each(|side| aside[side].iter().for_each(|&stroke| taken[side][stroke] = true));
        // Distances count against the size of what takes part, which may be only the face of a figure.
        let extent = |side: usize| {
            line::bounds(keys[side].iter().zip(&taken[side]).filter(|entry| !entry.1).flat_map(|entry| &entry.0.points))
        };
        let diagonal = [0, 1].map(extent).map(|[min, max]| min.distance(max)).into_iter().fold(1e-9, f64::max);
        let mut table = Self {
            keys,
            signatures,
            diagonal,
            matches: vec![None; keys[0].len()],
            taken,
            pinned: hints.pins.iter().map(|pin| pin.from).collect(),
            forced: keys.map(|key| vec![None; key.len()]),
        };
        hints.pins.iter().rev().for_each(|pin| table.force(pin.from, pin.to));
        table.force_namesakes();
        known.iter().for_each(|&(from, to)| table.force(from, to));
        consensus::gather(&mut table);
        let expected = table.assign_rest();
        table.match_holes();
        table.align_rest(expected.factor);
        table
    }

    pub fn is_free(&self, from: usize) -> bool {
        !self.taken[0][from] && !self.keys[0][from].hole
    }

    pub fn is_pinned(&self, from: usize) -> bool {
        self.pinned.contains(&from)
    }

    /// Whether two strokes are free, and could be one shape.
    pub fn may_fit(&self, from: usize, to: usize) -> bool {
        let allowed =
            self.forced[0][from] == Some(to) || self.forced[0][from].is_none() && self.forced[1][to].is_none();
        allowed
            && !self.taken[1][to]
            && self.is_free(from)
            && !self.keys[1][to].hole
            && self.keys[0][from].closed == self.keys[1][to].closed
    }

    pub fn take(&mut self, from: usize, found: Match) {
        self.matches[from] = Some(found);
        self.taken[0][from] = true;
        self.taken[1][found.to] = true;
    }

    fn pair(&mut self, (from, to): (usize, usize)) {
        self.take(from, Match { to, alignment: Alignment::default(), motion: Similarity::STILL, group: None });
    }

    fn force(&mut self, from: usize, to: usize) {
        if self.forced[0][from].is_none() && self.forced[1][to].is_none() {
            self.forced[0][from] = Some(to);
            self.forced[1][to] = Some(from);
        }
    }

    fn force_namesakes(&mut self) {
        let mut named = std::collections::BTreeMap::<_, [Vec<usize>; 2]>::new();
        for (side, key) in self.keys.into_iter().enumerate() {
            let is_free = |index: usize| !self.taken[side][index] && self.forced[side][index].is_none();
            for (index, stroke) in key.iter().enumerate().filter(|(index, stroke)| !stroke.hole && is_free(*index)) {
                stroke.name.iter().for_each(|name| named.entry(name).or_default()[side].push(index));
            }
        }
        for namesakes in named.into_values() {
            self.assigned(namesakes, &Similarity::STILL).into_iter().for_each(|(from, to)| self.force(from, to));
        }
    }

    /// How unlikely it is that one stroke becomes another, if the drawing as a whole has moved so.
    fn cost(&self, from: usize, to: usize, expected: &Similarity) -> f64 {
        let a = &self.signatures[0][from];
        let b = &self.signatures[1][to];
        let scale = expected.factor.length();
        let span = expected.factor.rotate(a.span());
        let styles = [&self.keys[0][from].style, &self.keys[1][to].style];
        let swing = 2.0 * span.distance_squared(b.span()).min(span.distance_squared(-b.span()));
        let travel = (expected.of(a.centre).distance_squared(b.centre) + swing) / self.diagonal.powi(2);
        let growth = (a.length * scale - b.length).abs() / (a.length * scale + b.length + 1e-300);
        // A hand leaves a loop a little open in one key and closes it in the next, and it is the same loop.
        let loops = [a.is_loop, b.is_loop];
        let unlikeness = if loops == [true; 2] && a.closed != b.closed { 0.1 } else { a.unlikeness(b) };
        let differences = [loops[0] != loops[1], styles[0].fill != styles[1].fill, styles[0].line != styles[1].line];
        // A stroke of just the same length is likely the same limb, however it has swung.
        let stretch = (40.0 * (a.length - b.length).abs() / (a.length + b.length + 1e-300)).min(1.0);
        0.12 * stretch
            + travel
            + 0.2 * travel.sqrt()
            + 0.35 * unlikeness
            + 0.4 * growth
            + 0.25 * differences.iter().filter(|differs| **differs).count() as f64
    }

    /// The cheapest pairing of two lists of strokes. A crowd is paired region by region, so that the work grows in
    /// proportion to it.
    fn assigned(&self, strokes: [Vec<usize>; 2], expected: &Similarity) -> Vec<(usize, usize)> {
        let most = if strokes[0].len() * strokes[1].len() > CROWD * CROWD { REGION } else { usize::MAX };
        let centre = |side: usize, stroke: usize| match self.signatures[side][stroke].centre {
            centre if side == 0 => expected.of(centre),
            centre => centre,
        };
        let mut pairs = Vec::new();
        let mut regions = vec![strokes];
        while let Some(mut region) = regions.pop() {
            if region[0].len().min(region[1].len()) <= most / 4 || region[0].len().max(region[1].len()) <= most {
                pairs.extend(assign(&region[0], &region[1], |from, to| self.cost(from, to, expected)));
                continue;
            }
            let centres: Vec<_> = region[1].iter().map(|&index| centre(1, index).extend(0.0).extend(0.0)).collect();
            let [min, max] = line::bounds(&centres);
            let axis = (max - min).max_position();
            let halves = [0, 1].map(|side| {
                region[side].order_by(|&a, &b| centre(side, a)[axis].total_cmp(&centre(side, b)[axis]));
                region[side].split_off(region[side].len() / 2)
            });
            regions.extend([region, halves]);
        }
        pairs
    }

    /// The motion of the drawing as a whole, as far as these strokes tell it.
    fn overall(&self, rest: [&[usize]; 2]) -> Similarity {
        let [(from, own), (to, theirs)] = [0, 1].map(|side| {
            let all = || {
                rest[side]
                    .iter()
                    .map(|&index| &self.signatures[side][index])
                    .map(|signature| (signature, signature.length + 1e-9))
            };
            let total: f64 = all().map(|weighted| weighted.1).sum();
            let centre = all().map(|(signature, weight)| signature.centre * weight).sum::<DVec2>() / total;
            (
                centre,
                (all()
                    .map(|(signature, weight)| {
                        (signature.centre.distance_squared(centre) + signature.size * signature.size) * weight
                    })
                    .sum::<f64>()
                    / total)
                    .sqrt(),
            )
        });
        let turned = |turn: f64| Similarity::taking(from, to, DVec2::from_angle(turn) * (theirs / own));
        if rest[0].len().min(rest[1].len()) < 2 || rest[0].len() * rest[1].len() > 6400 {
            return if rest[0].len() == rest[1].len() { turned(0.0) } else { Similarity::STILL };
        }
        let score = |motion: &Similarity| {
            let pairs = assign(rest[0], rest[1], |from, to| self.cost(from, to, motion));
            let mean = pairs.iter().map(|&(from, to)| self.cost(from, to, motion)).sum::<f64>() / pairs.len() as f64;
            // Two or three strokes can be made to fit by turning, whatever the animator meant.
            (mean + 0.01) * (1.0 + angle(motion.factor).abs() * (0.1 + 2.0 / (pairs.len() as f64).powi(2)))
        };
        let motions = [Similarity::STILL].into_iter().chain((0..24).map(|step| turned(f64::from(step) * TAU / 24.0)));
        motions
            .map(|motion| (score(&motion), motion))
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map_or(Similarity::STILL, |best| best.1)
    }

    fn rest(&self) -> [Vec<usize>; 2] {
        let theirs = (0..self.keys[1].len()).filter(|&to| !self.taken[1][to] && !self.keys[1][to].hole);
        [(0..self.matches.len()).filter(|&from| self.is_free(from)).collect(), theirs.collect()]
    }

    fn assign_rest(&mut self) -> Similarity {
        let [own, theirs] = self.rest();
        let expected =
            if own.is_empty() || theirs.is_empty() { Similarity::STILL } else { self.overall([&own, &theirs]) };
        for from in 0..self.matches.len() {
            self.forced[0][from]
                .filter(|_| self.matches[from].is_none())
                .into_iter()
                .for_each(|to| self.pair((from, to)));
        }
        // A shape that each key has just once is the same thing, however far it has gone.
        let [own, theirs] = self.rest();
        let [a, b] = self.signatures;
        let is_same = |from: usize, to: usize| a[from].closed == b[to].closed && a[from].unlikeness(&b[to]) < 1e-3;
        for &from in own.iter().filter(|&&from| own.len().max(theirs.len()) <= CROWD && !a[from].is_straight()) {
            if let [to] = theirs.iter().copied().filter(|&to| is_same(from, to)).take(2).collect::<Vec<_>>()[..]
                && own.iter().filter(|&&other| is_same(other, to)).count() == 1
            {
                self.pair((from, to));
            }
        }
        let [own, theirs] = self.rest();
        let mut pairs = self.assigned([own, theirs], &expected);
        // Among other strokes, a filled shape had better shrink away than unroll into a line.
        let is_area = |stroke: &Stroke| stroke.closed && stroke.style.fill.shows();
        let is_odd = |&(from, to): &(usize, usize)| {
            let a = &self.keys[0][from];
            let b = &self.keys[1][to];
            a.closed != b.closed && (is_area(a) || is_area(b))
        };
        if !pairs.iter().all(is_odd) || self.matches.iter().any(Option::is_some) {
            pairs.retain(|pair| !is_odd(pair));
        }
        pairs.into_iter().for_each(|pair| self.pair(pair));
        expected
    }

    fn match_holes(&mut self) {
        let keys = self.keys;
        let holes =
            |side: usize, owner: usize| (owner + 1..keys[side].len()).take_while(move |&index| keys[side][index].hole);
        let mut pairs = Vec::new();
        for (from, found) in self.matches.iter().enumerate().filter_map(|(from, found)| Some((from, (*found)?))) {
            let own: Vec<usize> = holes(0, from).filter(|&hole| self.matches[hole].is_none()).collect();
            let theirs: Vec<usize> = holes(1, found.to).filter(|&hole| !self.taken[1][hole]).collect();
            if !own.is_empty() && !self.keys[0][from].hole && !self.keys[1][found.to].hole {
                let motion = if found.group.is_some() {
                    found.motion
                } else {
                    self.best_fit(from, found.to, DVec2::X, None).motion
                };
                pairs.extend(self.assigned([own, theirs], &motion));
            }
        }
        pairs.into_iter().for_each(|pair| self.pair(pair));
    }

    /// An exact fit may turn any way. The less alike two strokes are, the more they keep to the `expected` turn.
    pub fn best_fit(&self, from: usize, to: usize, expected: DVec2, reversed: Option<bool>) -> Fit {
        best_fit(&self.signatures[0][from], &self.signatures[1][to], expected, reversed)
    }

    /// The direction in which just one end of an open stroke stays where it is, unless the stroke turns exactly.
    fn by_staying_end(&self, from: usize, to: usize) -> Option<bool> {
        let a = &self.signatures[0][from];
        let b = &self.signatures[1][to];
        let [own, theirs] = [&self.keys[0][from], &self.keys[1][to]]
            .map(|stroke| [stroke.points[0].xy(), stroke.points[stroke.points.len() - 1].xy()]);
        let stays = [0, 1].map(|turn| (0..2).any(|end| own[end].distance(theirs[end ^ turn]) < 0.04 * a.length));
        let is_exact = !a.is_straight() && a.fit(b, Alignment { reversed: stays[0], start: 0.0 }).misfit < 1e-3;
        (!a.closed && !b.closed && stays[0] != stays[1] && !is_exact).then_some(stays[1])
    }

    /// Settles direction and motion for the pairs that belong to no group.
    fn align_rest(&mut self, expected: DVec2) {
        let is_loose = |from: usize| self.matches[from].is_some_and(|found| found.group.is_none());
        let loose: Vec<usize> = (0..self.matches.len()).filter(|&from| is_loose(from)).collect();
        let partner = |from: usize| self.matches[from].map(|found| found.to);
        let ends = [loose.clone(), loose.iter().filter_map(|&from| partner(from)).collect()];
        let [own, theirs] = [0, 1].map(|side| {
            let lines: Vec<_> =
                self.keys[side].iter().map(|stroke| (stroke.unrolled(), stroke.style.inked())).collect();
            let is_open = |stroke: usize| !self.keys[side][stroke].closed;
            let mut found = touches(
                &lines,
                ends[side].iter().copied().filter(|&stroke| is_open(stroke)),
                self.diagonal,
                |_, host| is_open(host),
            );
            // How far it is from the middle of its host, whichever way that runs.
            found.iter_mut().for_each(|touch| touch.at = (line::share_at(&lines[touch.host].0, touch.at) - 0.5).abs());
            found.order_by_key(|touch| touch.stroke);
            found
        });
        // Ends that touch the same strokes are the same end.
        let agreement = |from: usize, to: usize| -> i32 {
            let votes = of_stroke(&own, from).iter().flat_map(|mine| {
                let same = of_stroke(&theirs, to)
                    .iter()
                    .filter(move |other| Some(other.host) == partner(mine.host) && (other.at - mine.at).abs() < 0.2);
                same.map(|other| if other.is_last == mine.is_last { 1 } else { -1 })
            });
            votes.sum()
        };
        let votes: Vec<i32> = loose.iter().zip(&ends[1]).map(|(&from, &to)| agreement(from, to)).collect();
        let owners = owners(self.keys[0]);
        for ((&from, &to), vote) in loose.iter().zip(&ends[1]).zip(votes) {
            let owner = self.matches[owners[from]].filter(|_| owners[from] != from);
            let mut fit = self.best_fit(
                from,
                to,
                owner.map_or(expected, |owner| owner.motion.factor),
                (vote != 0).then_some(vote < 0).or(self.by_staying_end(from, to)),
            );
            // A hole is carried by its owner, or it would leave it on the way.
            fit.motion = owner.map_or(fit.motion, |owner| owner.motion);
            let group = owner.map(|owner| owner.group.unwrap_or(owners[from]));
            self.take(from, Match { to, alignment: fit.alignment, motion: fit.motion, group });
        }
    }
}

/// The touches are in order of their strokes.
fn of_stroke(touches: &[Touch], stroke: usize) -> &[Touch] {
    &touches[touches.partition_point(|touch| touch.stroke < stroke)
        ..touches.partition_point(|touch| touch.stroke <= stroke)]
}

pub(crate) fn best_fit(a: &Signature, b: &Signature, expected: DVec2, reversed: Option<bool>) -> Fit {
    let turn = |fit: &Fit| angle(fit.motion.factor.rotate(conjugate(expected))).abs() / PI;
    let mut fits = a.fits(b, 4, expected, 0.05);
    let least = fits.iter().map(|fit| fit.misfit).fold(1.0, f64::min);
    if least > 0.02 && a.closed {
        fits.extend(a.fits(b, 1, expected, 1.0));
    }
    fits.retain(|fit| reversed.is_none_or(|wanted| wanted == fit.alignment.reversed));
    // A smile becomes a frown by bending, though a half turn would do it too.
    let bends = |fit: &Fit| {
        fits.iter().any(|other| turn(other) > 0.85) && turn(fit) < 0.15 && a.mirrors(b, fit.alignment.reversed)
    };
    let cost = |fit: &Fit| if bends(fit) { -1.0 } else { fit.misfit + turn(fit) * (0.05 + 2.5 * least) };
    fits.iter().min_by(|a, b| cost(a).total_cmp(&cost(b))).copied().unwrap_or_else(|| a.fit(b, Alignment::default()))
}

/// A closed stroke, cut open where that best suits an open one.
pub(crate) fn opened(closed: &Stroke, open: &Stroke) -> Stroke {
    let middle = |stroke: &Stroke| line::bounds(&stroke.points).into_iter().sum::<DVec2>() / 2.0;
    let gap = open.points[0].xy().midpoint(open.points[open.points.len() - 1].xy()) - middle(open) + middle(closed);
    let mut points = closed.points.clone();
    points.rotate_left(line::nearest(&closed.points, gap).0.round() as usize);
    Stroke { points: Stroke { points, ..closed.clone() }.unrolled(), closed: false, ..closed.clone() }
}
