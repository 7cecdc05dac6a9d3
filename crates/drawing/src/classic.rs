//! Burtnyk and Wein's rule: stroke to stroke in drawing order, and point to point.

use glam::DVec4;

use super::pair::Pair;
use super::{Stroke, line};

/// Into how many parts the item at `index` is cut, so that `count` become `wanted`. The first ones are cut more.
fn parts(index: usize, count: usize, wanted: usize) -> usize {
    wanted / count + usize::from(index < wanted % count)
}

/// The index of its stroke, its points, and whether it is all of that stroke.
type StrokePiece = (usize, Vec<DVec4>, bool);

fn pieces(strokes: &[Stroke], wanted: usize) -> Vec<StrokePiece> {
    let cut = |(index, stroke): (usize, &Stroke)| {
        let count = parts(index, strokes.len(), wanted);
        let points = stroke.unrolled();
        let share = move |part: usize| part as f64 / count as f64;
        (0..count).map(move |part| {
            (
                index,
                if count == 1 { points.clone() } else { line::cut(&points, share(part), share(part + 1)) },
                count == 1,
            )
        })
    };
    strokes.iter().enumerate().flat_map(cut).collect()
}

/// Gives the points, with pseudo points spread evenly among its segments.
fn equalised(points: &[DVec4], wanted: usize) -> Vec<DVec4> {
    let segments = points.len() - 1;
    let wanted = wanted - 1;
    if segments == 0 {
        return vec![points[0]; wanted + 1];
    }
    let filled = |(index, &[a, b]): (usize, &[DVec4; 2])| {
        let count = ((index as u64 + 1) * wanted as u64).div_ceil(segments as u64)
            - (index as u64 * wanted as u64).div_ceil(segments as u64);
        (0..count).map(move |step| a.lerp(b, step as f64 / count as f64))
    };
    points.array_windows().enumerate().flat_map(filled).chain([points[segments]]).collect()
}

/// Neither key is empty.
pub(crate) fn pairs(keys: [&[Stroke]; 2]) -> Vec<Pair> {
    let [own, theirs] = keys.map(|key| pieces(key, keys[0].len().max(keys[1].len())));
    let pair = |((from, a, is_all), (to, b, is_whole)): (StrokePiece, StrokePiece)| {
        let of = [&keys[0][from], &keys[1][to]];
        let count = a.len().max(b.len());
        let ring = is_all && is_whole && of[0].closed && of[1].closed;
        Pair::straight([Some(from), Some(to)], of, [equalised(&a, count), equalised(&b, count)], ring)
    };
    own.into_iter().zip(theirs).map(pair).collect()
}
