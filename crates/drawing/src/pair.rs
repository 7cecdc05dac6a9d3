//! One stroke in two keys, point for point, and its shape on the way.

use std::f64::consts::{PI, TAU};

use flyby_animation::Name;
use flyby_base::Ordered;
use glam::{DVec2, DVec4, Vec4Swizzles};

use super::motion::{Similarity, angle, conjugate};
use super::signature::Alignment;
use super::{Origin, Stroke, Style, line};

/// A corner turns by at least this many radians, within this share of the stroke's length.
const CORNER: (f64, f64) = (0.6, 0.02);
/// Two corners may meet if they are no further apart than this share.
const CORNER_REACH: f64 = 0.11;
/// The course of a line is taken over this share of it on either side.
const STRETCH: f64 = 0.04;

pub(crate) struct Pair {
    /// Its stroke in each key, if it has one there.
    pub strokes: [Option<usize>; 2],
    /// The stroke's points, unrolled. There are as many in each key.
    pub points: [Vec<DVec4>; 2],
    pub ring: bool,
    pub reversed: bool,
    pub styles: [Style; 2],
    pub name: Option<Name>,
    pub origins: [Option<Box<Origin>>; 2],
    /// If it rides on another pair: the index of the point that it is held by, that pair, and the index there.
    pub held: Option<(usize, usize, f64)>,
    way: PairPath,
}

enum PairPath {
    /// Each point goes straight, as seen from what the motion carries.
    Carried(Similarity),
    /// Lengths and angles are blended, and the motion carries the mean of the points by these weights.
    Bent { edges: Vec<BlendedEdge>, weights: Vec<f64>, anchor: DVec2, motion: Similarity },
}

struct BlendedEdge {
    lengths: [f64; 2],
    heading: DVec2,
    turn: f64,
}

/// The shares at which a line has corners, each with its turn. A corner is defined as in `CORNER`.
pub(crate) fn corners(points: &[DVec4], shares: &[f64], (least, window): (f64, f64)) -> Vec<(f64, f64)> {
    let at = |share: f64| line::at(points, line::index_of(shares, share)).xy();
    let turn = |(point, &share): (&DVec4, &f64)| {
        (share, angle((at(share + window) - point.xy()).rotate(conjugate(point.xy() - at(share - window)))))
    };
    let inner = points.iter().zip(shares).filter(|(_, share)| (window..1.0 - window).contains(*share));
    let sharp: Vec<(f64, f64)> = inner.map(turn).filter(|corner| corner.1.abs() > least).collect();
    let sharpest = |run: &[(f64, f64)]| run.iter().copied().max_by(|a, b| a.1.abs().total_cmp(&b.1.abs()));
    sharp.chunk_by(|a, b| b.0 - a.0 < window).filter_map(sharpest).collect()
}

/// Corners that turn the same way and are each other's nearest.
fn meeting(own: &[(f64, f64)], theirs: &[(f64, f64)]) -> Vec<[f64; 2]> {
    let nearest = |list: &[(f64, f64)], to: (f64, f64)| {
        let apart = |corner: &(f64, f64)| (corner.0 - to.0).abs();
        list.iter()
            .copied()
            .filter(|corner| corner.1 * to.1 > 0.0 && apart(corner) < CORNER_REACH)
            .min_by(|a, b| apart(a).total_cmp(&apart(b)))
    };
    let mut met: Vec<[f64; 2]> = Vec::new();
    for &corner in own {
        let other = nearest(theirs, corner)
            .filter(|other| nearest(own, *other) == Some(corner) && met.last().is_none_or(|last| last[1] < other.0));
        met.extend(other.map(|other| [corner.0, other.0]));
    }
    met
}

/// Both lines with a point wherever either has one. `anchors` are shares that must meet.
fn in_step(lines: [&[DVec4]; 2], anchors: impl FnOnce(&[Vec<f64>; 2]) -> Vec<[f64; 2]>) -> [Vec<DVec4>; 2] {
    let mut shares = lines.map(line::shares);
    let anchors = [&[[0.0; 2]], &anchors(&shares)[..], &[[1.0; 2]]].concat();
    let (known, wanted): (Vec<f64>, Vec<DVec4>) =
        anchors.iter().map(|anchor| (anchor[1], DVec4::splat(anchor[0]))).unzip();
    shares[1].iter_mut().for_each(|share| *share = line::at(&wanted, line::index_of(&known, *share)).x);
    let mut all = [&shares[0][..], &shares[1][..], &[1.0]].concat();
    all.order_by(f64::total_cmp);
    all.dedup_by(|later, earlier| *later - *earlier < 1e-6);
    *all.last_mut().expect("there are two ends") = 1.0;
    [0, 1].map(|side| all.iter().map(|&share| line::at(lines[side], line::index_of(&shares[side], share))).collect())
}

/// The heading of each segment of a line, seen over a stretch that is long enough to miss the tremor of a hand.
/// It counts whole turns.
fn courses(points: &[DVec4]) -> Vec<f64> {
    let shares = line::shares(points);
    let at = |share: f64| line::at(points, line::index_of(&shares, share)).xy();
    let mut course = 0.0;
    let next = |[from, to]: &[f64; 2]| {
        let chord = at(to + STRETCH) - at(from - STRETCH);
        if chord != DVec2::ZERO {
            course += libm::remainder(angle(chord) - course, TAU);
        }
        course
    };
    shares.array_windows().map(next).collect()
}

impl Pair {
    /// Point goes straight to point.
    pub fn straight(strokes: [Option<usize>; 2], of: [&Stroke; 2], points: [Vec<DVec4>; 2], ring: bool) -> Self {
        let styles = of.map(|stroke| stroke.style);
        let name = of[0].name.clone().or(of[1].name.clone());
        Self {
            strokes,
            points,
            ring,
            reversed: false,
            styles,
            name,
            origins: of.map(|stroke| stroke.origin.clone()),
            held: None,
            way: PairPath::Carried(Similarity::STILL),
        }
    }

    /// `of` are both closed or both open. With `rigid`, the motion explains nearly all.
    pub fn aligned(
        strokes: [usize; 2],
        of: [&Stroke; 2],
        alignment: Alignment,
        motion: Similarity,
        rigid: bool,
        pinned: Option<[DVec2; 2]>,
    ) -> Self {
        let [own, mut theirs] = of.map(Stroke::unrolled);
        let ring = of[0].closed;
        let share_at = |points: &[DVec4], point| line::share_at(points, line::nearest(points, point).0);
        if ring && (1e-7..1.0 - 1e-7).contains(&alignment.start) {
            theirs = [&line::cut(&theirs, alignment.start, 1.0)[..], &line::cut(&theirs, 0.0, alignment.start)[1..]]
                .concat();
        }
        if alignment.reversed {
            theirs.reverse();
        }
        let points = in_step([&own, &theirs], |shares| match pinned {
            Some([from, to]) => {
                vec![[share_at(&own, from), share_at(&theirs, to)].map(|share| share.clamp(1e-4, 1.0 - 1e-4))]
            }
            None if rigid => Vec::new(),
            None => meeting(&corners(&own, &shares[0], CORNER), &corners(&theirs, &shares[1], CORNER)),
        });
        Self { reversed: alignment.reversed, ..Self::straight(strokes.map(Some), of, points, ring) }
            .moving(motion, rigid)
    }

    pub fn moving(self, motion: Similarity, rigid: bool) -> Self {
        let way = if rigid { None } else { self.bent(&motion) };
        Self { way: way.unwrap_or(PairPath::Carried(motion)), ..self }
    }

    /// As a limb of a figure, which keeps its length however it bends, and never bends through itself.
    pub fn jointed(self) -> Self {
        let [own, theirs] = self.points.each_ref().map(|points| courses(points));
        let has_course = self.points.iter().all(|points| line::length(points) > 0.0);
        let mut courses = own.iter().zip(&theirs).map(|(from, to)| if has_course { to - from } else { 0.0 });
        let edges = self.edges(0.0, |_| courses.next().unwrap_or_default());
        Self { way: self.way_along(edges, &self.motion()), ..self }
    }

    pub fn motion(&self) -> Similarity {
        let (PairPath::Carried(motion) | PairPath::Bent { motion, .. }) = self.way;
        motion
    }

    /// Each turns by about what `expected` makes of the turn of the one before, and all by about `overall`.
    fn edges(&self, overall: f64, mut expected: impl FnMut(f64) -> f64) -> Vec<BlendedEdge> {
        let [own, theirs] = &self.points;
        let mut edges = Vec::new();
        let mut turn = overall;
        for (a, b) in own.array_windows().zip(theirs.array_windows()) {
            let [(from, before), (to, after)] =
                [a, b].map(|[start, end]| (end.xy() - start.xy()).normalize_and_length());
            turn = expected(turn);
            if before > 0.0 && after > 0.0 {
                turn += libm::remainder(angle(to.rotate(conjugate(from))) - turn, TAU);
            }
            edges.push(BlendedEdge {
                lengths: [before, after],
                heading: if before > 0.0 { from } else { to.rotate(DVec2::from_angle(-turn)) },
                turn,
            });
        }
        let total: f64 = edges.iter().map(|edge| edge.lengths[0] + edge.lengths[1]).sum();
        let mean = edges.iter().map(|edge| edge.turn * (edge.lengths[0] + edge.lengths[1])).sum::<f64>() / total;
        edges.iter_mut().for_each(|edge| edge.turn -= ((mean - overall) / TAU).round() * TAU);
        edges
    }

    /// `None` if the stroke would have to loop on the way.
    fn bent(&self, motion: &Similarity) -> Option<PairPath> {
        let overall = angle(motion.factor);
        let edges = self.edges(overall, |before| before);
        let most = if self.ring { 0.8 * PI } else { 1.3 * PI };
        edges.iter().all(|edge| (edge.turn - overall).abs() < most).then(|| self.way_along(edges, motion))
    }

    fn way_along(&self, edges: Vec<BlendedEdge>, motion: &Similarity) -> PairPath {
        let [own, theirs] = &self.points;
        // The points that move least hold the rest, so that a shoulder stays while an elbow bends.
        let travel = self.travel();
        let weights = own
            .iter()
            .zip(theirs)
            .map(|(a, b)| (a.xy().distance_squared(b.xy()) / (travel * travel + 1e-300) + 1e-3).powi(-2));
        let mut weights: Vec<f64> = weights.collect();
        let total: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
        let [anchor, end] =
            [own, theirs].map(|points| points.iter().zip(&weights).map(|(point, weight)| point.xy() * *weight).sum());
        PairPath::Bent { edges, weights, anchor, motion: Similarity::taking(anchor, end, motion.factor) }
    }

    /// The mean distance that its points go.
    pub fn travel(&self) -> f64 {
        self.points[0].iter().zip(&self.points[1]).map(|(a, b)| a.xy().distance(b.xy())).sum::<f64>()
            / self.points[0].len() as f64
    }

    pub fn at(&self, share: f64) -> Vec<DVec4> {
        let both = self.points[0].iter().zip(&self.points[1]);
        let mut points: Vec<DVec4> = both.clone().map(|(a, b)| a.lerp(*b, share)).collect();
        match &self.way {
            PairPath::Carried(motion) => {
                let back = motion.inverse();
                let part = motion.part(share);
                points
                    .iter_mut()
                    .zip(both)
                    .for_each(|(point, (a, b))| *point = point.with_xy(part.of(a.xy().lerp(back.of(b.xy()), share))));
            }
            PairPath::Bent { edges, weights, anchor, motion } => {
                let mut walked = vec![(DVec2::ZERO, 0.0)];
                for BlendedEdge { lengths: [before, after], heading, turn } in edges {
                    let (place, gone) = walked[walked.len() - 1];
                    let length = before + (after - before) * share;
                    walked.push((place + heading.rotate(DVec2::from_angle(turn * share)) * length, gone + length));
                }
                // A ring's gap is shared out along it.
                let (gap, total) = if self.ring { walked[walked.len() - 1] } else { (DVec2::ZERO, 1.0) };
                let places = walked.iter().map(|(place, gone)| *place - gap * (gone / total.max(1e-300)));
                let shift = motion.part(share).of(*anchor)
                    - places.clone().zip(weights).map(|(point, weight)| point * *weight).sum::<DVec2>();
                points.iter_mut().zip(places).for_each(|(point, place)| *point = point.with_xy(place + shift));
            }
        }
        let last = points.len() - 1;
        points[last] = points[if self.ring { 0 } else { last }];
        points
    }
}
