//! The words of an SVG, and how each gets to another version of the file.
//!
//! Letters that morph or change places cannot be read on the way, so words either move whole or dissolve.

use std::collections::BTreeMap;

use glam::{DVec2, Vec4Swizzles};

use super::{Stroke, line};

/// Two labels are in one row or column if their middles differ by at most this share of their height.
const ALIGNED: f64 = 0.25;
/// With more changed labels than this in a key, each dissolves where it stands.
const MOST_TRAVELLING: usize = 400;

pub(crate) struct Label {
    /// The strokes of its letters, without their holes.
    pub letters: Vec<usize>,
    /// The straight lines that have a group to themselves with it, as a tick and its grid line do.
    pub ticks: Vec<usize>,
    middle: DVec2,
    size: DVec2,
}

pub(crate) enum Way<'a> {
    /// It becomes the same words in the other key.
    MovesTo(&'a Label),
    /// It is clear in the other key, and this far from its own place.
    Fades(DVec2),
}

fn path(stroke: &Stroke) -> &[usize] {
    stroke.trace().map_or(&[], |trace| &trace.path)
}

/// The ticks of the words at a path, given one of their letters.
fn ticks(key: &[Stroke], words: &[usize], letter: usize) -> Option<Vec<usize>> {
    let group = words.split_last().map(|(_, group)| group).filter(|group| !group.is_empty())?;
    let is_inside = |index: &usize| path(&key[*index]).starts_with(group);
    let around = (0..letter).rev().take_while(is_inside).chain((letter..key.len()).take_while(is_inside));
    let others = around.filter(|&index| !path(&key[index]).starts_with(words));
    others.map(|index| (key[index].points.len() == 2).then_some(index)).collect()
}

impl Label {
    /// The labels of a key, less the strokes that are settled.
    pub fn all(key: &[Stroke], is_settled: &[bool]) -> Vec<Self> {
        let mut found = BTreeMap::<&[usize], Vec<usize>>::new();
        for (index, stroke) in key.iter().enumerate().filter(|(index, stroke)| !stroke.hole && !is_settled[*index]) {
            if let Some(depth) = stroke.trace().and_then(|trace| trace.words_depth) {
                found.entry(&path(stroke)[..depth]).or_default().push(index);
            }
        }
        let label = |(words, letters): (&[usize], Vec<usize>)| {
            let [min, max] = line::bounds(letters.iter().flat_map(|&index| &key[index].points));
            let ticks = ticks(key, words, letters[0]).unwrap_or_default();
            Self { letters, ticks, middle: min.midpoint(max), size: max - min }
        };
        found.into_iter().map(label).collect()
    }

    /// Whether a label of the second key has the same letters, wherever it stands.
    fn reads_as(&self, other: &Self, keys: [&[Stroke]; 2]) -> bool {
        let slack = 0.01 * self.size.min_element();
        let shift = other.middle - self.middle;
        let is_same = |(&from, &to): (&usize, &usize)| {
            let own = &keys[0][from].points;
            let theirs = &keys[1][to].points;
            own.len() == theirs.len()
                && own.iter().zip(theirs).all(|(a, b)| (a.xy() + shift).abs_diff_eq(b.xy(), slack))
        };
        self.letters.len() == other.letters.len() && self.letters.iter().zip(&other.letters).all(is_same)
    }

    /// The only label that stands in its column, if `axis` is that of x, or else in its row.
    fn only_in_line(&self, axis: usize, labels: &[Self]) -> Option<usize> {
        let is_in_line = |index: &usize| (labels[*index].middle - self.middle)[axis].abs() <= ALIGNED * self.size.y;
        let mut found = (0..labels.len()).filter(is_in_line);
        found.next().filter(|_| found.next().is_none())
    }

    /// The label that takes its place, as the value on a bar has one: each is alone in their column or row.
    fn successor(&self, own: &[Self], theirs: &[Self]) -> Option<usize> {
        (0..2).find_map(|axis| {
            let other = self.only_in_line(axis, own).and(self.only_in_line(axis, theirs))?;
            let is_mutual = theirs[other].only_in_line(axis, own).is_some();
            (is_mutual && self.ticks.is_empty() && theirs[other].ticks.is_empty()).then_some(other)
        })
    }
}

/// The way of each label of each key.
pub(crate) fn ways<'a>(keys: [&[Stroke]; 2], labels: &'a [Vec<Label>; 2]) -> [Vec<Way<'a>>; 2] {
    let mut ways = labels.each_ref().map(|own| own.iter().map(|_| Way::Fades(DVec2::ZERO)).collect::<Vec<_>>());
    if labels.iter().any(|own| own.len() > MOST_TRAVELLING) {
        return ways;
    }
    let successors = [0, 1].map(|side| {
        labels[side].iter().map(|label| label.successor(&labels[side], &labels[1 - side])).collect::<Vec<_>>()
    });
    for side in 0..2 {
        for (index, successor) in successors[side].iter().enumerate() {
            let travel = successor.map(|other| labels[1 - side][other].middle - labels[side][index].middle);
            // It keeps to its own column or row, since the ink of other letters has a slightly different middle.
            ways[side][index] =
                Way::Fades(travel.map_or(DVec2::ZERO, |way| way * DVec2::AXES[way.abs().max_position()]));
        }
    }
    // A number on an axis or a bar must not fly off to an equal number that means something else.
    let may_go = |side: usize, index: usize, other: usize| {
        labels[side][index].ticks.is_empty() && successors[side][index].is_none_or(|successor| successor == other)
    };
    for (from, label) in labels[0].iter().enumerate() {
        let is_free = |to: usize| matches!(ways[1][to], Way::Fades(_)) && may_go(0, from, to) && may_go(1, to, from);
        if let Some(to) = (0..labels[1].len()).find(|&to| is_free(to) && label.reads_as(&labels[1][to], keys)) {
            ways[0][from] = Way::MovesTo(&labels[1][to]);
            ways[1][to] = Way::MovesTo(label);
        }
    }
    ways
}
