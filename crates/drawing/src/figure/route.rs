//! The ways along a network that a hand might have drawn as one stroke.

use flyby_base::Ordered;
use glam::{DVec2, DVec4, Vec4Swizzles};

use super::network::Network;
use crate::{Stroke, line};

/// How often a route may pass from the end of one stroke to the end of another.
const MOST_HOPS: usize = 3;
const MOST_ROUTES: usize = 6000;
pub(super) const SAMPLES: usize = 9;
/// A ring may stay open by this share of its length.
const WIDEST_GAP: f64 = 0.22;
/// The least area of a ring, over the square of its length. That of a circle is 0.08.
const ROUNDNESS: f64 = 0.042;

/// An edge, and the end of it that a route leaves by.
pub(super) type RouteLeg = (usize, usize);

#[derive(Clone)]
pub(super) struct Route {
    pub legs: Vec<RouteLeg>,
    /// Its edges, a bit for each.
    pub mask: u128,
    /// Those that it starts and ends at.
    pub stations: [usize; 2],
    pub length: f64,
    /// Points at even steps along it.
    pub samples: [DVec2; SAMPLES],
    pub hops: usize,
    /// It is taken as a closed shape.
    pub ring: bool,
}

/// Two points that carry a line over a gap without ink. Where the ink covers the gap, there are none.
fn bridge(from: DVec4, to: DVec4, width: f64) -> impl Iterator<Item = DVec4> {
    let gap = from.xy().distance(to.xy());
    let taper = (0.25 * width / gap).min(0.25);
    [taper, 1.0 - taper].into_iter().filter(move |_| gap > width).map(move |share| from.lerp(to, share).with_w(0.0))
}

impl Route {
    fn along(network: &Network, legs: Vec<RouteLeg>, hops: usize) -> Self {
        let (first, start) = legs[0];
        let (last, end) = legs[legs.len() - 1];
        let mut route = Self {
            mask: legs.iter().fold(0, |mask, leg| mask | 1 << leg.0),
            stations: [network.edges[first].stations[1 - start], network.edges[last].stations[end]],
            legs,
            hops,
            ..Self::staying(network, 0)
        };
        let points = route.points(network, f64::INFINITY);
        let shares = line::shares(&points);
        let sample = |step: usize| line::at(&points, line::index_of(&shares, step as f64 / (SAMPLES - 1) as f64));
        route.length = line::length(&points);
        route.samples = std::array::from_fn(|step| sample(step).xy());
        route
    }

    /// A route of no length, for an edge that only the other key has.
    pub fn staying(network: &Network, station: usize) -> Self {
        let samples = [network.stations[station]; SAMPLES];
        Self { legs: Vec::new(), mask: 0, stations: [station; 2], length: 0.0, samples, hops: 0, ring: false }
    }

    /// Its points, for a line of this width. Those of a ring are not unrolled.
    pub fn points(&self, network: &Network, width: f64) -> Vec<DVec4> {
        let mut points: Vec<DVec4> = Vec::new();
        for &(edge, end) in &self.legs {
            let edge = &network.edges[edge];
            points.extend(points.last().map(|&last| bridge(last, edge.end(1 - end), width)).into_iter().flatten());
            let first = points.len();
            points.extend(&edge.points);
            if end == 0 {
                points[first..].reverse();
            }
        }
        points.dedup();
        match points[..] {
            [first, .., last] if self.ring && first.xy().distance(last.xy()) < 1e-9 * self.length => {
                points.pop();
            }
            [first, .., last] if self.ring => points.extend(bridge(last, first, width)),
            _ => {}
        }
        points
    }

    /// Every station on it.
    pub fn calls(&self, network: &Network) -> impl Iterator<Item = usize> {
        let rest = self.legs.iter().map(|&(edge, end)| network.edges[edge].stations[end]);
        [self.stations[0]].into_iter().filter(|&station| station != self.stations[1]).chain(rest)
    }

    /// Its stations from first to last, each with how far along it that is.
    pub fn calls_along(&self, network: &Network) -> impl Iterator<Item = (usize, f64)> {
        let step = |gone: &mut f64, &(edge, end): &RouteLeg| {
            *gone += line::length(&network.edges[edge].points) / self.length;
            Some((network.edges[edge].stations[end], *gone))
        };
        [(self.stations[0], 0.0)].into_iter().chain(self.legs.iter().scan(0.0, step))
    }

    /// Whether it is all of one stroke.
    pub fn is_one_stroke(&self, network: &Network) -> bool {
        let mut beyond = self.legs.iter().flat_map(|leg| network.edges[leg.0].beyond).flatten();
        self.hops == 0 && !self.legs.is_empty() && beyond.all(|edge| self.mask >> edge & 1 == 1)
    }

    /// The same, and closed only if that was drawn closed.
    pub fn is_whole(&self, network: &Network, key: &[Stroke]) -> bool {
        self.is_one_stroke(network) && key[network.edges[self.legs[0].0].stroke].closed == self.ring
    }

    /// Whether it ends where the pen was lifted.
    pub fn runs_out(&self, network: &Network) -> bool {
        !self.ring && self.legs.last().is_some_and(|&(edge, end)| network.edges[edge].beyond[end].is_none())
    }

    pub fn centre(&self) -> DVec2 {
        (self.samples.iter().sum::<DVec2>() - self.samples[0].midpoint(self.samples[SAMPLES - 1]))
            / (SAMPLES - 1) as f64
    }

    /// The same as a ring, if it goes once round something anticlockwise.
    fn closed(&self, network: &Network) -> Option<Self> {
        let gap = self.samples[0] - self.samples[SAMPLES - 1];
        let (edge, end) = self.legs[self.legs.len() - 1];
        let (first, start) = self.legs[0];
        let is_lifted = network.edges[edge].beyond[end].is_none() && network.edges[first].beyond[1 - start].is_none();
        let heading = self.samples[SAMPLES - 1] - self.samples[SAMPLES - 2];
        let has_gap = is_lifted && gap.length() < WIDEST_GAP * self.length && gap.dot(heading) > 0.0;
        (has_gap || self.stations[0] == self.stations[1]).then_some(())?;
        let length = self.length + gap.length();
        let is_round = line::area(&self.points(network, f64::INFINITY)) > ROUNDNESS * length * length;
        is_round.then(|| Self { ring: true, length, ..self.clone() })
    }
}

/// Every route in both directions, and every ring once. `None` if there are too many.
pub(super) fn all(network: &Network, key: &[Stroke]) -> Option<Vec<Route>> {
    let edges = &network.edges;
    let legs = || (0..edges.len()).flat_map(|edge| [(edge, 0), (edge, 1)]);
    let mut routes: Vec<Route> = legs().map(|leg| Route::along(network, vec![leg], 0)).collect();
    let mut done = 0;
    while let Some(route) = routes.get(done).cloned() {
        (routes.len() < MOST_ROUTES).then_some(())?;
        let (last, end) = route.legs[route.legs.len() - 1];
        let style = &key[edges[last].stroke].style;
        let is_hop = |&(edge, leaving): &RouteLeg| {
            edges[last].beyond[end].is_none()
                && edges[edge].beyond[1 - leaving].is_none()
                && edges[edge].stations[1 - leaving] == route.stations[1]
                && key[edges[edge].stroke].style == *style
        };
        let hops = legs().filter(|_| route.hops < MOST_HOPS).filter(is_hop).map(|leg| (leg, route.hops + 1));
        let onwards = edges[last].beyond[end].map(|edge| ((edge, end), route.hops));
        for (leg, hops) in onwards.into_iter().chain(hops).filter(|(leg, _)| route.mask >> leg.0 & 1 == 0) {
            routes.push(Route::along(network, [&route.legs[..], &[leg]].concat(), hops));
        }
        done += 1;
    }
    let mut rings: Vec<Route> = routes.iter().filter_map(|route| route.closed(network)).collect();
    rings.order_by_key(|ring| (ring.mask, ring.hops));
    rings.dedup_by_key(|ring| ring.mask);
    routes.extend(rings);
    Some(routes)
}
