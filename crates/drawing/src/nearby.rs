//! Finds the parts of many lines that lie near a point, or cross, without trying them all.

use glam::{DVec2, DVec4, Vec4Swizzles};
use rstar::{AABB, PointDistance, RTree, RTreeObject};

use super::line;

/// A long segment has a box that is near everything, so it is indexed in parts of this share of the drawing.
const LONGEST: f64 = 1.0 / 32.0;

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

impl RTreeObject for Segment {
    type Envelope = AABB<[f64; 2]>;

    fn envelope(&self) -> Self::Envelope {
        AABB::from_corners(self.ends[0].into(), self.ends[1].into())
    }
}

impl PointDistance for Segment {
    fn distance_2(&self, point: &[f64; 2]) -> f64 {
        self.nearest((*point).into()).distance.powi(2)
    }
}

pub(crate) struct Segments(RTree<Segment>);

impl Segments {
    /// The lines are unrolled, and each comes with the number that its places will have.
    pub fn of<'a>(lines: impl Iterator<Item = (usize, &'a [DVec4])> + Clone) -> Self {
        let [min, max] = line::bounds(lines.clone().flat_map(|line| line.1));
        let whole: f64 = lines.clone().map(|line| line::length(line.1)).sum();
        let longest = (min.distance(max) * LONGEST).max(whole / 200_000.0).max(1e-300);
        let mut segments = Vec::new();
        for (line, points) in lines {
            // A dot is one segment of no length.
            for first in 0..points.len().saturating_sub(1).max(1) {
                let last = (first + 1).min(points.len() - 1);
                let parts = (points[first].xy().distance(points[last].xy()) / longest).ceil().max(1.0);
                for part in 0..parts as usize {
                    let indices = [part, part + 1].map(|end| first as f64 + (last - first) as f64 * end as f64 / parts);
                    segments.push(Segment { line, ends: indices.map(|index| line::at(points, index).xy()), indices });
                }
            }
        }
        segments.retain(|segment| segment.ends.iter().all(|end| end.is_finite()));
        Self(RTree::bulk_load(segments))
    }

    /// The nearest place of each segment, the nearest first.
    pub fn around(&self, point: DVec2) -> impl Iterator<Item = LinePoint> {
        let found = point.is_finite().then(|| self.0.nearest_neighbor_iter(point.into()));
        found.into_iter().flatten().map(move |segment| segment.nearest(point))
    }

    /// Where the lines cross themselves and each other. There is an item for each two segments that had to be tried.
    pub fn crossings(&self) -> impl Iterator<Item = Option<[LinePoint; 2]>> {
        let candidates = self.0.intersection_candidates_with_other_tree(&self.0);
        let once = candidates.filter(|(a, b)| (a.line, a.indices[0]) < (b.line, b.indices[0]));
        once.map(|(a, b)| a.crossing(b).filter(|_| (a.line, a.indices[1]) != (b.line, b.indices[0])))
    }
}
