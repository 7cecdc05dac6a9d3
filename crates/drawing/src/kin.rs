//! Pairs the strokes of two versions of one SVG, such as a chart before and after its values change.
//!
//! Programs number their ids, so an id in common means nothing unless much of the art is the same too.

use std::collections::BTreeMap;

use super::Stroke;

/// The share of the smaller key's strokes that must stand unchanged in the other.
const LEAST_UNCHANGED: f64 = 0.25;

/// The strokes of each key that have one label, in order. Holes go with their owners, and are left out.
fn grouped<Label: Ord>(
    keys: [&[Stroke]; 2],
    label: impl Fn(usize, usize, &Stroke) -> Option<Label>,
) -> impl Iterator<Item = [Vec<usize>; 2]> {
    let mut groups = BTreeMap::<Label, [Vec<usize>; 2]>::new();
    for (side, key) in keys.into_iter().enumerate() {
        for (index, stroke) in key.iter().enumerate().filter(|(_, stroke)| !stroke.hole) {
            label(side, index, stroke).into_iter().for_each(|label| groups.entry(label).or_default()[side].push(index));
        }
    }
    groups.into_values()
}

/// What is unchanged pairs with itself, and the rest by the part that it lies in. Other keys give no pairs.
pub(crate) fn pairs(keys: [&[Stroke]; 2]) -> Vec<(usize, usize)> {
    let part = |stroke: &Stroke| stroke.origin.as_ref()?.nearer()?.trace().part.clone();
    let place = |_, _, stroke: &Stroke| {
        let rounded = stroke.points.iter().map(|point| [point.x, point.y].map(|own| (own * 100.0).round() as i64));
        part(stroke).map(|_| rounded.collect::<Vec<_>>())
    };
    let in_step = |[own, theirs]: [Vec<usize>; 2]| own.into_iter().zip(theirs);
    let mut pairs: Vec<_> = grouped(keys, place).flat_map(in_step).collect();
    let fewest = keys.map(|key| key.iter().filter(|stroke| !stroke.hole).count()).into_iter().min().unwrap_or(0);
    if pairs.is_empty() || (pairs.len() as f64) < LEAST_UNCHANGED * fewest as f64 {
        return Vec::new();
    }
    let mut is_paired = keys.map(|key| vec![false; key.len()]);
    for &(from, to) in &pairs {
        is_paired[0][from] = true;
        is_paired[1][to] = true;
    }
    let parts = grouped(keys, |side, index, stroke| part(stroke).filter(|_| !is_paired[side][index]));
    pairs.extend(parts.filter(|[own, theirs]| own.len() == theirs.len()).flat_map(in_step));
    pairs
}
