//! Keeps a bucket with its region through edits. Its seed is only how the script names that region.

use std::collections::BTreeMap;

use flyby_base::{Ordered, Result, limits};

use super::area::{Area, Areas, wall};
use super::{Bucket, Cel, Drawing, Paint, Stroke, Style, line};

/// A region's outline gets points at this share of the drawing apart, so that it can follow any change.
const SPACING: f64 = 0.005;
/// How many areas one region may fall into. The largest are kept.
const MOST_PARTS: usize = 64;

/// The areas that are mostly within a region, the largest first; or else the one that has most of it.
fn heirs(region: &Area, areas: &Areas, least: f64) -> Vec<usize> {
    let mut near: Vec<usize> = areas.near(line::bounds(&region.0[0])).collect();
    near.order_by(|a, b| b.cmp(a));
    let overlap = |area: usize| {
        let samples = areas.all[area].samples();
        let within: f64 = samples.iter().filter(|sample| region.holds(sample.0)).map(|sample| sample.1).sum();
        (area, within, samples.iter().map(|sample| sample.1).sum::<f64>())
    };
    let overlaps: Vec<(usize, f64, f64)> = near.into_iter().take(4 * MOST_PARTS).map(overlap).collect();
    let parts = overlaps.iter().filter(|&&(_, within, whole)| within > (0.5 * whole).max(least));
    let parts: Vec<usize> = parts.map(|part| part.0).take(MOST_PARTS).collect();
    if !parts.is_empty() {
        return parts;
    }
    let mut shares: BTreeMap<usize, f64> = BTreeMap::new();
    for (point, weight) in region.samples() {
        areas.at(point).into_iter().for_each(|area| *shares.entry(area).or_default() += weight);
    }
    shares.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|share| share.0).into_iter().collect()
}

/// Gives each bucket that has a region a seed in every area that is left of it. Those of further areas go last.
fn reseed(buckets: &mut Vec<Bucket>, regions: &[Option<Area>], lines: &[Stroke], areas: &Areas) {
    let least = wall(lines).powi(2);
    let mut taken: Vec<usize> = buckets[regions.len()..].iter().filter_map(|bucket| areas.at(bucket.seed)).collect();
    let mut added = Vec::new();
    for (bucket, region) in buckets.iter_mut().zip(regions).rev() {
        let mut heirs = region.as_ref().map_or(Vec::new(), |region| heirs(region, areas, least));
        let present = areas.at(bucket.seed).filter(|area| heirs.contains(area));
        // Where it is covered altogether, it goes on lying beneath.
        let beneath = present.or(heirs.first().copied());
        heirs.retain(|area| !taken.contains(area));
        taken.extend(&heirs);
        let Some(own) = present.filter(|area| heirs.contains(area)).or(heirs.first().copied()).or(beneath) else {
            continue;
        };
        if Some(own) != present {
            bucket.seed = areas.all[own].inside();
        }
        let others = heirs.into_iter().filter(|&area| area != own);
        added.extend(others.map(|area| Bucket { seed: areas.all[area].inside(), ..*bucket }));
    }
    added.truncate(limits::BUCKETS.saturating_sub(buckets.len()));
    buckets.extend(added);
}

/// Makes a change of shape, and then finds each bucket's region again. Returns the work, in steps of a frame.
///
/// The change meets the regions' outlines as further strokes that are `poured`, and moves them with their walls.
pub fn reshaping(cel: &mut Cel, change: impl FnOnce(&mut Cel) -> Result<()>) -> Result<usize> {
    if cel.buckets.is_empty() {
        return change(cel).map(|()| 0);
    }
    let before = Areas::enclosed_by(&cel.lines())?;
    let [min, max] = line::extent(&cel.strokes);
    let regions: Vec<Option<&Area>> =
        cel.buckets.iter().map(|bucket| Some(&before.all[before.at(bucket.seed)?])).collect();
    for mut outline in regions.iter().flatten().flat_map(|area| area.strokes(Paint::NONE)) {
        outline.points = line::subdivided(&outline.unrolled(), SPACING * min.distance(max));
        outline.points.pop();
        cel.strokes.push(outline);
    }
    change(cel)?;
    let outlines: Vec<Stroke> = cel.strokes.extract_if(.., |stroke| stroke.poured).collect();
    let mut moved = outlines
        .chunk_by(|_, next| next.hole)
        .map(|shape| Area(shape.iter().map(|outline| outline.points.clone()).collect()));
    let regions: Vec<Option<Area>> = regions.iter().map(|region| region.and_then(|_| moved.next())).collect();
    cel.check()?;
    let lines = cel.lines();
    let after = Areas::enclosed_by(&lines)?;
    reseed(&mut cel.buckets, &regions, &lines, &after);
    Ok(before.work + after.work)
}

impl Cel {
    /// From strokes as they are painted: what was poured becomes buckets again.
    pub fn of_painted(strokes: Vec<Stroke>) -> Self {
        let poured =
            strokes.chunk_by(|_, next| next.hole).filter(|shape| shape[0].poured && shape[0].style.fill.shows());
        let bucket = |shape: &[Stroke]| Bucket {
            seed: Area(shape.iter().map(|outline| outline.points.clone()).collect()).inside(),
            paint: shape[0].style.fill,
        };
        let buckets = poured.take(limits::BUCKETS).map(bucket).collect();
        Self { strokes: strokes.into_iter().filter(|stroke| !stroke.poured).collect(), buckets }
    }

    /// Paints a bucket that would be hidden beneath a filled shape onto that shape. Returns whether there is one.
    fn paint_over(&mut self, bucket: &Bucket, areas: &Areas) -> bool {
        let lines = self.lines();
        let mut end = lines.len();
        for shape in lines.chunk_by(|_, next| next.hole).rev() {
            let start = end - shape.len();
            let inside = Area(shape.iter().map(|outline| outline.points.clone()).collect());
            if shape[0].style.fill.color.0[3] < 1.0 || !inside.holds(bucket.seed) {
                end = start;
                continue;
            }
            match areas.at(bucket.seed).map(|index| &areas.all[index]).filter(|area| area.size() < 0.8 * inside.size())
            {
                // Other lines mark off a part of the shape.
                Some(area) if bucket.paint.shows() => {
                    let patch = area
                        .poured(bucket.paint, wall(&lines))
                        .into_iter()
                        .map(|outline| Stroke { poured: false, ..outline });
                    self.strokes.splice(end..end, patch);
                }
                _ => self.strokes[start..end]
                    .iter_mut()
                    .for_each(|stroke| stroke.style = Style { fill: bucket.paint, ..stroke.style }),
            }
            return true;
        }
        false
    }
}

impl Drawing {
    /// A cel that lines have made out of an `earlier` drawing, or out of nothing.
    ///
    /// New strokes divide a fill without emptying any of it, and a new bucket takes the place of what it covers.
    pub fn edited(mut cel: Cel, earlier: Option<&Self>) -> Result<Self> {
        if let Some(earlier) = earlier.filter(|_| !cel.buckets.is_empty()) {
            cel.check()?;
            let lines = cel.lines();
            let areas = Areas::enclosed_by(&lines)?;
            let old = earlier.areas.len().min(cel.buckets.len());
            let is_unmoved = |stroke: &Stroke| {
                stroke.written.is_none_or(|index| earlier.source.strokes[index].points == stroke.points)
            };
            if cel.strokes.iter().all(is_unmoved) {
                let is_pouring = cel.strokes.iter().all(|stroke| stroke.written.is_some());
                for bucket in cel.buckets.split_off(old) {
                    if !is_pouring || !cel.paint_over(&bucket, &areas) {
                        cel.buckets.push(bucket);
                    }
                }
                reseed(&mut cel.buckets, &earlier.areas[..old], &lines, &areas);
            }
            let filled: Vec<Option<usize>> = cel.buckets.iter().map(|bucket| areas.at(bucket.seed)).collect();
            let mut is_covered = (0..filled.len())
                .map(|index| index < old && filled[index].is_some() && filled[index + 1..].contains(&filled[index]));
            cel.buckets.retain(|_| is_covered.next() == Some(false));
        }
        cel.buckets.retain(|bucket| bucket.paint.shows());
        Self::new(cel)
    }
}
