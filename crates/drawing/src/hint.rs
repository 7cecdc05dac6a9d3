//! What an animator says about a matching. A hint belongs to two cels, and holds wherever those are neighbours.

use flyby_animation::Formula;
use flyby_base::{Result, Span, fail};
use glam::DVec2;

use super::sequence::Cels;
use super::{Hints, Pin, PosePart, Sequence};

/// A `pair` or a `flip`, as it is written after the later pose.
#[derive(Clone, Debug)]
pub struct Hint {
    /// The stroke that it names in the earlier cel and in the later, and where that is written. A flip names one.
    pub strokes: [Option<(usize, Span)>; 2],
    pub points: Option<[DVec2; 2]>,
    /// The earlier cel, if it is named. Otherwise it is that of the pose before.
    pub after: Option<Formula>,
    pub line: Span,
}

impl Hint {
    pub fn numbers(&self) -> [Option<usize>; 2] {
        self.strokes.each_ref().map(|stroke| stroke.as_ref().map(|named| named.0))
    }

    fn reversed(&self) -> Self {
        let [earlier, later] = self.strokes.clone();
        Self { strokes: [later, earlier], points: self.points.map(|[a, b]| [b, a]), ..self.clone() }
    }

    pub(crate) fn check(&self, names: [Option<&Formula>; 2], cels: Cels) -> Result<()> {
        for (side, (stroke, number)) in
            self.strokes.iter().enumerate().filter_map(|(side, stroke)| Some((side, stroke.as_ref()?)))
        {
            let count = names[side].map(cels.find).transpose()?.map_or(0, |drawing| drawing.lines.len());
            if *stroke >= count {
                let which = ["earlier", "later"][side];
                fail!(at number, "the {which} cel has no stroke {}, only {count}; correct the number", stroke + 1);
            }
        }
        Ok(())
    }
}

impl FromIterator<Hint> for Hints {
    fn from_iter<T: IntoIterator<Item = Hint>>(all: T) -> Self {
        let mut hints = Self::default();
        for hint in all {
            match hint.numbers() {
                [Some(from), Some(to)] => hints.pins.push(Pin { from, to, points: hint.points }),
                [own, theirs] => hints.flips.extend(own.map(|index| (0, index)).or(theirs.map(|index| (1, index)))),
            }
        }
        hints
    }
}

impl Sequence {
    /// The pose that the hints of a pose are about unless they name a cel. For a key, breakdowns do not count.
    pub fn hinted_from(&self, pose: usize) -> Option<usize> {
        let before = pose.checked_sub(1)?;
        Some(if self.breakdown(pose).is_some() { before } else { self.keys_around([before, pose])[0] })
    }

    /// Every hint, with the names of its earlier and its later cel.
    pub fn all_hints(&self) -> impl Iterator<Item = (&Hint, [Option<&Formula>; 2])> {
        let parts = self
            .poses
            .iter()
            .enumerate()
            .flat_map(|(pose, own)| own.parts.iter().enumerate().map(move |part| (pose, part)));
        parts.flat_map(move |(pose, (index, part))| {
            part.hints.iter().map(move |hint| {
                let usual = || self.poses[self.hinted_from(pose)?].sources().nth(index).map(|source| &source.cel);
                (hint, [hint.after.as_ref().or_else(usual), Some(&part.cel)])
            })
        })
    }

    /// The hints for one part's way between two poses. Those that were given for the way back are turned round.
    pub fn hints(&self, [from, to]: [usize; 2], part: usize) -> Vec<Hint> {
        let Some((source, part)) = self.poses[from].sources().nth(part).zip(self.poses[to].parts.get(part)) else {
            return Vec::new();
        };
        let names =
            |hint: &Hint, other: &PosePart| hint.after.as_ref().is_some_and(|name| name.word() == other.cel.word());
        let is_own = |hint: &&Hint| names(hint, source) || hint.after.is_none() && self.hinted_from(to) == Some(from);
        let back = source.hints.iter().filter(|hint| names(hint, part) && source.cel.word() != part.cel.word());
        back.map(Hint::reversed).chain(part.hints.iter().filter(is_own).cloned()).collect()
    }
}
