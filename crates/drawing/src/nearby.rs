//! Finds the parts of many lines that lie near a point, or cross, without trying them all.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use glam::{DVec2, DVec4, Vec4Swizzles};
use rstar::{AABB, PointDistance, RTree, RTreeObject};

use super::line;

/// A long segment has a box that is near everything, so it is indexed in parts of this share of the drawing.
const LONGEST: f64 = 1.0 / 32.0;
/// The most segments in a run.
const RUN: usize = 16;

/// A place on one of the lines.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LinePoint {
    pub line: usize,
    /// An index of its points, which may lie between two.
    pub at: f64,
    /// From the point that was asked about.
    pub distance: f64,
}

struct Segment {
    line: usize,
    ends: [DVec2; 2],
    indices: [f64; 2],
}

impl Segment {
    fn bounds(&self) -> [DVec2; 2] {
        [self.ends[0].min(self.ends[1]), self.ends[0].max(self.ends[1])]
    }

    /// Whether their boxes meet.
    fn is_near(&self, other: &Self) -> bool {
        let [min, max] = self.bounds();
        let [low, high] = other.bounds();
        min.cmple(high).all() && low.cmple(max).all()
    }

    fn place(&self, share: f64, distance: f64) -> LinePoint {
        let [from, to] = self.indices;
        LinePoint { line: self.line, at: from + (to - from) * share, distance }
    }

    fn nearest(&self, point: DVec2) -> LinePoint {
        let [start, end] = self.ends;
        let along = end - start;
        let share = ((point - start).dot(along) / along.length_squared().max(1e-300)).clamp(0.0, 1.0);
        self.place(share, point.distance(start + along * share))
    }

    fn crossing(&self, other: &Self) -> Option<[LinePoint; 2]> {
        let own = self.ends[1] - self.ends[0];
        let theirs = other.ends[1] - other.ends[0];
        let offset = other.ends[0] - self.ends[0];
        let shares = DVec2::new(offset.perp_dot(theirs), offset.perp_dot(own)) / own.perp_dot(theirs);
        let is_within = (0.0..1.0).contains(&shares.x) && (0.0..1.0).contains(&shares.y);
        is_within.then(|| [self.place(shares.x, 0.0), other.place(shares.y, 0.0)])
    }
}

/// Some segments that follow each other along a line. The tree holds these, since it is far slower to build than to ask.
struct Run {
    segments: Range<usize>,
    bounds: AABB<[f64; 2]>,
}

impl RTreeObject for Run {
    type Envelope = AABB<[f64; 2]>;

    fn envelope(&self) -> Self::Envelope {
        self.bounds
    }
}

impl PointDistance for Run {
    /// None of its segments is nearer than this.
    fn distance_2(&self, point: &[f64; 2]) -> f64 {
        self.bounds.distance_2(point)
    }
}

pub(crate) struct Segments {
    segments: Vec<Segment>,
    runs: RTree<Run>,
}

impl Segments {
    /// The lines are unrolled, and each comes with the number that its places will have.
    pub fn of<'a>(lines: impl Iterator<Item = (usize, &'a [DVec4])> + Clone) -> Self {
        let [min, max] = line::bounds(lines.clone().flat_map(|line| line.1));
        let whole: f64 = lines.clone().map(|line| line::length(line.1)).sum();
        let longest = (min.distance(max) * LONGEST).max(whole / 200_000.0).max(1e-300);
        let mut segments = Vec::with_capacity(lines.clone().map(|line| line.1.len()).sum());
        for (line, points) in lines {
            // A dot is one segment of no length.
            for first in 0..points.len().saturating_sub(1).max(1) {
                let last = (first + 1).min(points.len() - 1);
                let ends = [points[first].xy(), points[last].xy()];
                let length = ends[0].distance(ends[1]);
                if length <= longest {
                    segments.push(Segment { line, ends, indices: [first as f64, last as f64] });
                    continue;
                }
                let parts = if length.is_finite() { (length / longest).ceil() } else { 0.0 };
                for part in 0..parts as usize {
                    let indices = [part, part + 1].map(|end| first as f64 + end as f64 / parts);
                    segments.push(Segment { line, ends: indices.map(|index| line::at(points, index).xy()), indices });
                }
            }
        }
        Self { runs: RTree::bulk_load(runs(&segments, longest)), segments }
    }

    /// The nearest place of each segment, the nearest first.
    pub fn around(&self, point: DVec2) -> impl Iterator<Item = LinePoint> {
        let runs = point.is_finite().then(|| self.runs.nearest_neighbor_iter_with_distance_2(point.into()));
        let mut runs = runs.into_iter().flatten().peekable();
        // The bits of a distance are in the order of its value.
        let mut opened = BinaryHeap::<Reverse<(u64, usize)>>::new();
        std::iter::from_fn(move || {
            let nearest = |opened: &BinaryHeap<Reverse<(u64, usize)>>| opened.peek().map(|top| f64::from_bits(top.0.0));
            while let Some((run, _)) = runs.next_if(|run| nearest(&opened).is_none_or(|known| run.1.sqrt() < known)) {
                for index in run.segments.clone() {
                    opened.push(Reverse((self.segments[index].nearest(point).distance.to_bits(), index)));
                }
            }
            opened.pop().map(|Reverse((_, index))| self.segments[index].nearest(point))
        })
    }

    /// Where the lines cross themselves and each other. There is an item for each two segments that had to be tried.
    pub fn crossings(&self) -> impl Iterator<Item = Option<[LinePoint; 2]>> {
        let runs = self.runs.intersection_candidates_with_other_tree(&self.runs);
        let runs = runs.filter(|(own, other)| own.segments.start <= other.segments.start);
        let pairs = runs.flat_map(|(own, other)| {
            own.segments
                .clone()
                .flat_map(|a| (other.segments.start.max(a + 1)..other.segments.end).map(move |b| (a, b)))
        });
        let near = pairs.map(|(a, b)| (&self.segments[a], &self.segments[b])).filter(|(a, b)| a.is_near(b));
        near.map(|(a, b)| a.crossing(b).filter(|_| (a.line, a.indices[1]) != (b.line, b.indices[0])))
    }
}

/// Cuts the segments into runs that reach no further than `longest` along either axis.
fn runs(segments: &[Segment], longest: f64) -> Vec<Run> {
    let mut runs = Vec::new();
    let mut start = 0;
    while let Some(first) = segments.get(start) {
        let [mut min, mut max] = first.bounds();
        let mut end = start + 1;
        for next in segments[end..].iter().take(RUN - 1).take_while(|next| next.line == first.line) {
            let [low, high] = next.bounds();
            if (max.max(high) - min.min(low)).max_element() > longest {
                break;
            }
            min = min.min(low);
            max = max.max(high);
            end += 1;
        }
        runs.push(Run { segments: start..end, bounds: AABB::from_corners(min.into(), max.into()) });
        start = end;
    }
    runs
}
