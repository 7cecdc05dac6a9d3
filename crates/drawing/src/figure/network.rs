//! A drawing as stations, where its lines end, meet or turn sharply, and the edges of ink between them.

use flyby_base::Ordered;
use glam::{DVec2, DVec4, Vec4Swizzles};

use crate::nearby::Segments;
use crate::{Stroke, line, pair};

/// A set of edges is a mask of this many bits.
const MOST_EDGES: usize = 128;
/// A sharp turn is measured over this many times the slack on either side, and is at least this many radians.
const CORNER: (f64, f64) = (1.2, 0.6);

pub(super) struct NetworkEdge {
    pub stroke: usize,
    pub points: Vec<DVec4>,
    pub stations: [usize; 2],
    /// The edge of the same stroke beyond each of its ends.
    pub beyond: [Option<usize>; 2],
}

pub(super) struct Network {
    pub stations: Vec<DVec2>,
    pub edges: Vec<NetworkEdge>,
    /// How far a hand may miss a line that it means to meet.
    pub slack: f64,
}

/// A place where a stroke may be cut.
#[derive(Clone, Copy)]
struct CutPoint {
    stroke: usize,
    /// The length of the stroke before it.
    gone: f64,
    /// Which of several marks close together says where the cut is: an end, then a meeting, then a corner.
    rank: u8,
}

/// Marks, and which of them are one station.
#[derive(Default)]
struct Marks {
    all: Vec<CutPoint>,
    leaders: Vec<usize>,
}

impl Marks {
    fn add(&mut self, stroke: usize, gone: f64, rank: u8) -> usize {
        self.leaders.push(self.all.len());
        self.all.push(CutPoint { stroke, gone, rank });
        self.all.len() - 1
    }

    fn leader(&self, mut mark: usize) -> usize {
        while self.leaders[mark] != mark {
            mark = self.leaders[mark];
        }
        mark
    }

    fn unite(&mut self, a: usize, b: usize) {
        let [a, b] = [a, b].map(|mark| self.leader(mark));
        self.leaders[a.max(b)] = a.min(b);
    }

    /// The cuts of a stroke in order. Marks within the slack of a cut join it.
    fn cuts(&mut self, stroke: usize, length: f64, closed: bool, slack: f64) -> Vec<usize> {
        let mut own: Vec<usize> = (0..self.all.len()).filter(|&index| self.all[index].stroke == stroke).collect();
        own.order_by_key(|&index| self.all[index].rank);
        let mut cuts: Vec<usize> = Vec::new();
        for mark in own {
            let apart = |cut: &usize| {
                let along = (self.all[*cut].gone - self.all[mark].gone).abs();
                if closed { along.min(length - along) } else { along }
            };
            let nearest = cuts.iter().copied().min_by(|a, b| apart(a).total_cmp(&apart(b)));
            match nearest.filter(|cut| self.all[mark].rank > 0 && apart(cut) < slack) {
                Some(cut) => self.unite(cut, mark),
                None => cuts.push(mark),
            }
        }
        cuts.order_by(|&a, &b| self.all[a].gone.total_cmp(&self.all[b].gone));
        cuts
    }
}

/// A stroke, unrolled and measured.
struct Measured {
    points: Vec<DVec4>,
    shares: Vec<f64>,
    length: f64,
    closed: bool,
}

impl Measured {
    fn of(stroke: &Stroke) -> Self {
        let points = stroke.unrolled();
        Self { shares: line::shares(&points), length: line::length(&points), points, closed: stroke.closed }
    }

    fn gone(&self, index: f64) -> f64 {
        let first = (index as usize).min(self.shares.len() - 2);
        let from = self.shares[first];
        let to = self.shares[first + 1];
        (from + (to - from) * (index - first as f64)) * self.length
    }

    /// The part between two lengths. That of a closed stroke may run over its start.
    fn part(&self, from: f64, to: f64) -> Vec<DVec4> {
        let cut = |from: f64, to: f64| line::cut(&self.points, from / self.length, to / self.length);
        if from < to { cut(from, to) } else { [&cut(from, self.length)[..], &cut(0.0, to)[1..]].concat() }
    }
}

/// It follows the size of the drawing, but stays well under the length of the strokes that hold most of its ink.
fn slack(strokes: &[Measured]) -> f64 {
    let [min, max] = line::bounds(strokes.iter().flat_map(|stroke| &stroke.points));
    let mut lengths: Vec<f64> = strokes.iter().map(|stroke| stroke.length).collect();
    lengths.order_by(f64::total_cmp);
    let mut left = lengths.iter().sum::<f64>() / 2.0;
    let usual = lengths.iter().find(|&&length| {
        left -= length;
        left <= 0.0
    });
    (0.03 * min.distance(max)).min(0.13 * usual.unwrap_or(&0.0))
}

/// `None` if the strokes cross too often to be a figure.
fn marks(strokes: &[Measured], slack: f64) -> Option<Marks> {
    let segments = Segments::of(strokes.iter().map(|stroke| &stroke.points[..]).enumerate());
    let mut marks = Marks::default();
    for (index, stroke) in strokes.iter().enumerate() {
        let window = CORNER.0 * slack / stroke.length;
        let ends = [(0.0, 0), (1.0, 0)].into_iter().filter(|_| !stroke.closed);
        let corners = pair::corners(&stroke.points, &stroke.shares, (CORNER.1, window));
        // Two strokes may both turn at a joint, and touch there without crossing.
        for (share, rank) in ends.chain(corners.into_iter().map(|corner| (corner.0, 3))) {
            let gone = share * stroke.length;
            let point = line::at(&stroke.points, line::index_of(&stroke.shares, share));
            let own = marks.add(index, gone, rank);
            let mut met = vec![(index, gone)];
            for place in segments.around(point.xy()).take_while(|place| place.distance < slack) {
                let there = strokes[place.line].gone(place.at);
                if met.iter().all(|&(line, gone)| line != place.line || (gone - there).abs() > 3.0 * slack) {
                    met.push((place.line, there));
                    let host = marks.add(place.line, there, rank + 1);
                    marks.unite(own, host);
                }
            }
        }
        if stroke.closed {
            marks.add(index, 0.0, 5);
        }
    }
    for (tried, crossing) in segments.crossings().enumerate() {
        (tried < 1_000_000 && marks.all.len() < 16 * MOST_EDGES).then_some(())?;
        if let Some(places) = crossing {
            let [a, b] = places.map(|place| marks.add(place.line, strokes[place.line].gone(place.at), 2));
            marks.unite(a, b);
        }
    }
    Some(marks)
}

impl Network {
    /// Of the chosen strokes, which all have some length. `None` if it would have too many edges.
    pub fn of(key: &[Stroke], chosen: &[usize]) -> Option<Self> {
        (1..=MOST_EDGES).contains(&chosen.len()).then_some(())?;
        let strokes: Vec<Measured> = chosen.iter().map(|&index| Measured::of(&key[index])).collect();
        let slack = slack(&strokes);
        let mut marks = marks(&strokes, slack)?;
        let cuts: Vec<Vec<usize>> = strokes
            .iter()
            .enumerate()
            .map(|(index, stroke)| marks.cuts(index, stroke.length, stroke.closed, slack))
            .collect();
        let mut leaders: Vec<usize> = cuts.iter().flatten().map(|&cut| marks.leader(cut)).collect();
        leaders.order();
        leaders.dedup();

        let mut edges: Vec<NetworkEdge> = Vec::new();
        for ((stroke, cuts), &number) in strokes.iter().zip(&cuts).zip(chosen) {
            let first = edges.len();
            let count = cuts.len() - usize::from(!stroke.closed);
            for index in 0..count {
                let ends = [cuts[index], cuts[(index + 1) % cuts.len()]];
                let before = (index > 0 || stroke.closed).then(|| first + (index + count - 1) % count);
                let after = (index + 1 < count || stroke.closed).then(|| first + (index + 1) % count);
                edges.push(NetworkEdge {
                    stroke: number,
                    points: stroke.part(marks.all[ends[0]].gone, marks.all[ends[1]].gone),
                    stations: ends.map(|cut| leaders.partition_point(|&leader| leader < marks.leader(cut))),
                    beyond: [before, after],
                });
            }
        }
        let mut sums = vec![(DVec2::ZERO, 0.0); leaders.len()];
        for edge in &edges {
            for end in 0..2 {
                sums[edge.stations[end]].0 += edge.end(end).xy();
                sums[edge.stations[end]].1 += 1.0;
            }
        }
        let stations = sums.into_iter().map(|(sum, count)| sum / count).collect();
        (edges.len() <= MOST_EDGES).then_some(Self { stations, edges, slack })
    }

    /// For each station, all the edges that can be reached from it.
    pub fn components(&self) -> Vec<u128> {
        let mut reached = vec![0u128; self.stations.len()];
        for (index, edge) in self.edges.iter().enumerate() {
            let joined = 1 << index | reached[edge.stations[0]] | reached[edge.stations[1]];
            for (station, own) in reached.iter_mut().enumerate() {
                if *own & joined != 0 || edge.stations.contains(&station) {
                    *own = joined;
                }
            }
        }
        reached
    }
}

impl NetworkEdge {
    /// Its first point for 0, and its last for 1.
    pub fn end(&self, end: usize) -> DVec4 {
        self.points[end * (self.points.len() - 1)]
    }
}
