//! A bucket's fill on the way from one key to the next.
//!
//! An inbetween's areas are found afresh, since its strokes cross in other places. Probes that ride just inside the
//! key's area say which of them is meant.

use std::collections::BTreeMap;

use flyby_base::Result;
use glam::{DVec2, DVec4, Vec4Swizzles};

use super::area::{Area, Areas, wall};
use super::nearby::Segments;
use super::pair::Pair;
use super::{Drawing, Paint, Stroke, line};

const PROBES: usize = 48;
/// An area that holds this many of a bucket's probes is that bucket's.
const ENOUGH: usize = PROBES / 6;

/// A bucket of one key, on the way to or from the other.
struct Carried {
    /// Each is a pair, an index of its points, and 1 for its left or -1 for its right.
    probes: Vec<(usize, f64, f64)>,
    paints: [Paint; 2],
}

fn heading(points: &[DVec4], index: f64) -> DVec2 {
    (line::at(points, index + 0.5).xy() - line::at(points, (index - 0.5).max(0.0)).xy()).normalize_or_zero()
}

impl Carried {
    /// `lines` are the pairs as they lie in the area's key, and `segments` are theirs.
    fn new(area: &Area, lines: &[Vec<DVec4>], segments: &Segments, paint: Paint) -> Self {
        let outline = [&area.0[0][..], &area.0[0][..1]].concat();
        let shares = line::shares(&outline);
        let probe = |step: usize| {
            let point = line::at(&outline, line::index_of(&shares, (step as f64 + 0.5) / PROBES as f64)).xy();
            let place = segments.around(point).next()?;
            let points = &lines[place.line];
            let side = heading(points, place.at).perp_dot(point - line::at(points, place.at).xy());
            Some((place.line, place.at, side.signum()))
        };
        Self { probes: (0..PROBES).filter_map(probe).collect(), paints: [paint; 2] }
    }

    /// Where its probes are when the pairs lie as `lines`, so far inside them.
    fn places(&self, lines: &[Vec<DVec4>], inside: f64) -> Vec<DVec2> {
        let place = |&(pair, at, side): &(usize, f64, f64)| {
            line::at(&lines[pair], at).xy() + heading(&lines[pair], at).perp() * side * inside
        };
        self.probes.iter().map(place).collect()
    }

    fn outline(&self, lines: &[Vec<DVec4>]) -> Area {
        Area(vec![self.places(lines, 0.0).into_iter().map(|place| place.extend(0.0).extend(1.0)).collect()])
    }
}

#[derive(Default)]
pub(crate) struct Fills(Vec<Carried>);

impl Fills {
    pub fn between(drawings: [&Drawing; 2], pairs: &[Pair]) -> Self {
        let filled = drawings.map(|drawing| drawing.filled().collect::<Vec<_>>());
        if filled.iter().all(Vec::is_empty) {
            return Self::default();
        }
        let lines = [0, 1].map(|side| pairs.iter().map(|pair| pair.points[side].clone()).collect::<Vec<_>>());
        let mut all = Vec::new();
        let mut is_reached = vec![false; filled[1].len()];
        for (side, other) in [(0, 1), (1, 0)] {
            let segments = Segments::of(lines[side].iter().map(|line| &line[..]).enumerate());
            let inside = wall(&drawings[other].lines);
            for (index, &(area, paint)) in filled[side].iter().enumerate() {
                let mut carried = Carried::new(area, &lines[side], &segments, paint);
                let places = carried.places(&lines[other], inside);
                let held = |(area, _): &(&Area, Paint)| places.iter().filter(|&&place| area.holds(place)).count();
                let counterpart = filled[other].iter().map(held).zip(0..).max().filter(|best| best.0 >= ENOUGH);
                carried.paints[other] =
                    counterpart.map_or(Paint::NONE, |(_, index): (_, usize)| filled[other][index].1);
                if side == 0 {
                    counterpart.into_iter().for_each(|(_, index)| is_reached[index] = true);
                }
                all.extend((side == 0 || !is_reached[index]).then_some(carried));
            }
        }
        Self(all)
    }

    /// What is filled when the pairs lie as `lines`, which make the `strokes`.
    pub fn at(&self, lines: &[Vec<DVec4>], strokes: &[Stroke], share: f64) -> Result<Vec<Stroke>> {
        if self.0.is_empty() {
            return Ok(Vec::new());
        }
        let areas = Areas::enclosed_by(strokes)?;
        let inside = wall(strokes);
        let mut poured = Vec::new();
        // Each area goes to the bucket that has most probes in it.
        let mut owners: BTreeMap<usize, (usize, Paint)> = BTreeMap::new();
        for carried in self.0.iter().filter(|carried| !carried.probes.is_empty()) {
            let paint = carried.paints[0].blend(carried.paints[1], share);
            let outline = carried.outline(lines);
            let mut counts: BTreeMap<usize, usize> = BTreeMap::new();
            for area in carried.places(lines, inside).into_iter().filter_map(|place| areas.at(place)) {
                *counts.entry(area).or_default() += 1;
            }
            if counts.values().all(|&count| count < ENOUGH) {
                // Its walls have parted.
                poured.extend(outline.strokes(paint));
                continue;
            }
            for (area, count) in counts {
                let is_own = count >= ENOUGH || outline.holds(areas.all[area].inside());
                if is_own && owners.get(&area).is_none_or(|owner| owner.0 <= count) {
                    owners.insert(area, (count, paint));
                }
            }
        }
        poured.extend(owners.into_iter().flat_map(|(area, (_, paint))| areas.all[area].poured(paint, inside)));
        Ok(poured)
    }
}
