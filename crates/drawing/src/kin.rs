//! Pairs the strokes of two versions of one SVG, such as a chart before and after its values change.
//!
//! Programs number their ids, so an id in common means nothing unless much of the art is the same too.

use std::collections::BTreeMap;

use glam::DVec2;

use super::labels::{self, Label, Way};
use super::matching::owners;
use super::{Hints, Stroke};

/// The share of the smaller key's strokes that must stand unchanged in the other.
const LEAST_UNCHANGED: f64 = 0.25;

#[derive(Default)]
pub(crate) struct Kinship {
    pub pairs: Vec<(usize, usize)>,
    /// The strokes of each key that are clear in the other, and how far from their own place they are there.
    pub fading: [BTreeMap<usize, DVec2>; 2],
}

/// The strokes of each key that have one tag, in order. Holes go with their owners, and are left out.
fn grouped<Tag: Ord>(
    keys: [&[Stroke]; 2],
    tag: impl Fn(usize, usize, &Stroke) -> Option<Tag>,
) -> impl Iterator<Item = [Vec<usize>; 2]> {
    let mut groups = BTreeMap::<Tag, [Vec<usize>; 2]>::new();
    for (side, key) in keys.into_iter().enumerate() {
        for (index, stroke) in key.iter().enumerate().filter(|(_, stroke)| !stroke.hole) {
            tag(side, index, stroke).into_iter().for_each(|tag| groups.entry(tag).or_default()[side].push(index));
        }
    }
    groups.into_values()
}

fn in_step([own, theirs]: [Vec<usize>; 2]) -> impl Iterator<Item = (usize, usize)> {
    own.into_iter().zip(theirs)
}

impl Kinship {
    /// What is unchanged pairs with itself, and the rest by the part that it lies in. Other keys are not kin.
    pub fn of(keys: [&[Stroke]; 2], hints: &Hints) -> Option<Self> {
        let place = |_, _, stroke: &Stroke| {
            let rounded = stroke.points.iter().map(|point| [point.x, point.y].map(|own| (own * 100.0).round() as i64));
            stroke.trace().map(|_| rounded.collect::<Vec<_>>())
        };
        let pairs: Vec<_> = grouped(keys, place).flat_map(in_step).collect();
        let fewest = keys.map(|key| key.iter().filter(|stroke| !stroke.hole).count()).into_iter().min().unwrap_or(0);
        if pairs.is_empty() || (pairs.len() as f64) < LEAST_UNCHANGED * fewest as f64 {
            return None;
        }
        let mut kinship = Self { pairs, ..Self::default() };
        kinship.settle_words(keys, hints);
        let is_settled = kinship.settled(keys, hints);
        let parts =
            grouped(keys, |side, index, stroke| stroke.trace()?.part.clone().filter(|_| !is_settled[side][index]));
        kinship.pairs.extend(parts.filter(|[own, theirs]| own.len() == theirs.len()).flat_map(in_step));
        Some(kinship)
    }

    /// Whether each stroke of each key is paired, fading or named by a hint.
    fn settled(&self, keys: [&[Stroke]; 2], hints: &Hints) -> [Vec<bool>; 2] {
        let mut is_settled = keys.map(|key| vec![false; key.len()]);
        let paired = self.pairs.iter().flat_map(|&(from, to)| [(0, from), (1, to)]);
        let fading = (0..2).flat_map(|side| self.fading[side].keys().map(move |&index| (side, index)));
        paired.chain(fading).chain(hints.strokes()).for_each(|(side, index)| is_settled[side][index] = true);
        is_settled
    }

    fn settle_words(&mut self, keys: [&[Stroke]; 2], hints: &Hints) {
        let is_settled = self.settled(keys, hints);
        let labels = [0, 1].map(|side| Label::all(keys[side], &is_settled[side]));
        for (side, ways) in labels::ways(keys, &labels).into_iter().enumerate() {
            let mut travels = BTreeMap::new();
            for (label, way) in labels[side].iter().zip(ways) {
                match way {
                    Way::MovesTo(other) if side == 0 => {
                        self.pairs.extend(in_step([label.letters.clone(), other.letters.clone()]));
                    }
                    Way::MovesTo(_) => {}
                    Way::Fades(travel) => {
                        travels.extend(label.letters.iter().chain(&label.ticks).map(|&index| (index, travel)));
                    }
                }
            }
            // A hole fades with its owner.
            let open = owners(keys[side]).into_iter().enumerate().filter(|&(index, _)| !is_settled[side][index]);
            self.fading[side] = open.filter_map(|(index, owner)| Some((index, *travels.get(&owner)?))).collect();
        }
    }
}
