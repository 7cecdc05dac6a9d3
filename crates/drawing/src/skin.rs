//! A drawing that follows a stick figure. Each segment of the figure is a bone.

use flyby_base::{Result, fail};
use glam::{DVec2, DVec4, Vec4Swizzles};

use super::{Drawing, Stroke, line};

const MOST_BONES: usize = 200;

fn bones(figure: &[Stroke]) -> Vec<[DVec4; 2]> {
    figure.iter().flat_map(|stroke| stroke.unrolled().array_windows().copied().collect::<Vec<_>>()).collect()
}

pub(crate) fn check(rest: &Drawing, pose: &Drawing) -> Result<()> {
    let counts =
        |figure: &Drawing| figure.lines.iter().map(|line| (line.points.len(), line.closed)).collect::<Vec<_>>();
    if counts(rest) != counts(pose) || !(1..=MOST_BONES).contains(&bones(&rest.lines).len()) {
        fail!(
            "a skeleton has 1 to {MOST_BONES} straight bones, with the same strokes and points in every pose; copy the first pose and move its points"
        );
    }
    Ok(())
}

/// A point keeps its place along and beside each bone, and heeds the nearest most.
pub(crate) fn skinned(skin: &Drawing, rest: &[Stroke], posed: &[Stroke]) -> Vec<Stroke> {
    let bones: Vec<_> = bones(rest).into_iter().zip(bones(posed)).filter(|([a, b], _)| a.xy() != b.xy()).collect();
    let [min, max] = line::extent(&skin.lines);
    let size = min.distance(max).max(1e-9);
    let mut strokes = skin.strokes();
    let carried = |point: DVec4| {
        let mut sum = DVec2::ZERO;
        let mut total = 0.0;
        for ([from, to], [start, end]) in &bones {
            let (along, length) = (to.xy() - from.xy()).normalize_and_length();
            let (heading, now) = (end.xy() - start.xy()).normalize_and_length();
            let offset = point.xy() - from.xy();
            let gone = offset.dot(along).clamp(0.0, length);
            let aside = DVec2::new(offset.dot(along) - gone, along.perp_dot(offset));
            let weight = (aside.length_squared() / (size * size) + 1e-8).powi(-3);
            sum += (start.xy() + heading * (gone / length * now) + heading.rotate(aside)) * weight;
            total += weight;
        }
        if total > 0.0 { point.with_xy(sum / total) } else { point }
    };
    for stroke in &mut strokes {
        stroke.points = line::subdivided(&stroke.unrolled(), size / 120.0).into_iter().map(carried).collect();
        stroke.points.truncate(stroke.points.len() - usize::from(stroke.closed));
    }
    strokes
}
