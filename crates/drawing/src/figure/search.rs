//! Covers two networks with pieces, each a route in both, so that limbs keep their lengths and their joints.
//!
//! A cover grows from the joints that it has found so far. Covers that use equally many edges compete, and the
//! best few go on, as in a stack decoder.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use flyby_base::Ordered;
use glam::DVec2;

use super::network::Network;
use super::route::{Route, SAMPLES};
use crate::{Stroke, line};

/// How many covers of each size go on.
const BEAM: usize = 32;
/// How many pieces a cover tries from one joint, and how many from nowhere.
const TRIES: (usize, usize) = (10, 12);

// A loss is a length, as a share of all the ink. These are the weights of its terms.
const STRETCH: f64 = 1.0;
const TURN: f64 = 0.1;
const TRAVEL: f64 = 0.25;
const GAP: f64 = 0.8;
/// The loss for a joint that slides about a quarter of the way round a ring.
const SLIDE: f64 = 0.012;
const RECOLOUR: f64 = 0.3;
/// The most that stretching costs between two whole strokes. A leg that is folded is drawn much shorter.
const FORESHORTENED: f64 = 0.2;
/// For a loop that would have to open into a line.
const UNCURL: f64 = 0.5;
/// A gain, for two strokes that the animator has pinned.
const PINNED: f64 = 0.5;
/// For each piece that takes a cut, and for each time that one passes to another stroke.
const PIECE: (f64, f64) = (0.006, 0.002);
/// For a piece that hangs on nothing, though it touches what is covered already: by its ink, and at most.
const LOOSE: (f64, f64) = (1.0, 0.1);
/// What ink is expected to cost while the search goes on, and what it costs if it is left over.
const UNCOVERED: (f64, f64) = (0.25, 0.7);

/// One key, ready for the search.
pub(super) struct SearchKey<'a> {
    pub strokes: &'a [Stroke],
    pub network: Network,
    pub routes: Vec<Route>,
    /// Whether each route is a stroke just as that was drawn.
    wholes: Vec<bool>,
    /// The pin that holds each stroke, if one does.
    pins: Vec<Option<usize>>,
    /// The routes that start at each station, and the rings that pass it.
    starting: Vec<Vec<usize>>,
    /// The first route of no length. There is one for each station.
    staying: usize,
    components: Vec<u128>,
    pub ink: f64,
    centre: DVec2,
    diagonal: f64,
}

impl<'a> SearchKey<'a> {
    pub fn new(strokes: &'a [Stroke], network: Network, mut routes: Vec<Route>, pins: Vec<Option<usize>>) -> Self {
        let mut starting = vec![Vec::new(); network.stations.len()];
        for (index, route) in routes.iter().enumerate() {
            route.calls(&network).filter(|_| route.ring).for_each(|station| starting[station].push(index));
            starting[route.stations[0]].extend((!route.ring).then_some(index));
        }
        let edges = network.edges.iter().map(|edge| (line::centroid(&edge.points), line::length(&edge.points)));
        let ink: f64 = edges.clone().map(|edge| edge.1).sum();
        let centre = edges.map(|(centre, length)| centre * length).sum::<DVec2>() / ink;
        let [min, max] = line::bounds(network.edges.iter().flat_map(|edge| &edge.points));
        let staying = routes.len();
        routes.extend((0..network.stations.len()).map(|station| Route::staying(&network, station)));
        let wholes = routes.iter().map(|route| route.is_whole(&network, strokes)).collect();
        let components = network.components();
        Self {
            strokes,
            network,
            routes,
            wholes,
            pins,
            starting,
            staying,
            components,
            ink,
            centre,
            diagonal: min.distance(max),
        }
    }

    /// The stations that might be meant as this one, each with how far off it is.
    pub fn near(&self, station: usize) -> impl Iterator<Item = (usize, f64)> {
        let places = &self.network.stations;
        let all = places.iter().map(move |place| place.distance(places[station])).enumerate();
        all.filter(|near| near.1 < 1.8 * self.network.slack)
    }

    fn pin(&self, route: &Route) -> Option<usize> {
        self.pins[self.network.edges[route.legs.first()?.0].stroke]
    }

    /// The stroke that a route starts on.
    pub fn stroke(&self, route: &Route) -> Option<&Stroke> {
        route.legs.first().map(|leg| &self.strokes[self.network.edges[leg.0].stroke])
    }
}

#[derive(Clone, Copy)]
pub(super) struct RoutePair {
    pub routes: [usize; 2],
    /// The stations at which it hangs on its joint.
    pub stations: [usize; 2],
    masks: [u128; 2],
    loss: f64,
    /// The share of all ink that it covers.
    ink: f64,
}

/// A station of each key that are the same place of the figure.
#[derive(Clone, Copy)]
pub(super) struct StationPair {
    pub stations: [usize; 2],
    /// The piece that it lies on.
    pub piece: usize,
    /// On a ring or a pinned stroke, the loss of sliding from one to the other.
    slide: f64,
}

#[derive(Clone, Default)]
pub(super) struct Cover {
    /// The pieces, each with the joint that it hangs on.
    pub pieces: Vec<(RoutePair, Option<StationPair>)>,
    pub joints: Vec<StationPair>,
    pub masks: [u128; 2],
    loss: f64,
    ink: f64,
}

impl Cover {
    pub fn final_loss(&self) -> f64 {
        self.loss + UNCOVERED.1 * (1.0 - self.ink).max(0.0)
    }

    fn has_room_for(&self, piece: &RoutePair) -> bool {
        (0..2).all(|side| self.masks[side] & piece.masks[side] == 0)
    }
}

/// A cover that may be made: an earlier one and a piece more.
struct SearchStep {
    from: Rc<Cover>,
    piece: RoutePair,
    joint: Option<StationPair>,
    loss: f64,
    promise: f64,
}

struct FigureSearch<'a> {
    sides: &'a [SearchKey<'a>; 2],
    /// The length that counts as 1 in each key.
    units: [f64; 2],
    hanging: BTreeMap<[usize; 2], Rc<[RoutePair]>>,
}

fn best_first(pieces: &mut Vec<RoutePair>, most: usize) {
    let promise = |piece: &RoutePair| piece.loss - UNCOVERED.0 * piece.ink;
    pieces.order_by(|a, b| promise(a).total_cmp(&promise(b)));
    pieces.truncate(most);
}

impl FigureSearch<'_> {
    /// How unlike two directions are: 0 if they agree, and 4 if they are opposed. Two small turns cost less than one large.
    fn turn(a: DVec2, b: DVec2) -> f64 {
        let apart = 1.0 - a.normalize_or_zero().dot(b.normalize_or_zero());
        apart + 0.5 * apart * apart
    }

    fn piece(&self, indices: [usize; 2], stations: [usize; 2], gap: f64) -> Option<RoutePair> {
        let [a, b] = [0, 1].map(|side| &self.sides[side].routes[indices[side]]);
        let lengths = [a.length / self.units[0], b.length / self.units[1]];
        let slack = self.sides[0].network.slack / self.units[0];
        let stretch = (lengths[0] - lengths[1]).abs();
        let ink = lengths[0].midpoint(lengths[1]);
        let pin = self.sides[0].pin(a);
        let are_whole = self.sides[0].wholes[indices[0]] && self.sides[1].wholes[indices[1]];
        let is_alike = pin.is_some() || are_whole && stretch < ink || stretch < (0.5 * ink).max(3.0 * slack);
        (a.ring == b.ring && ink > 0.0 && is_alike && pin == self.sides[1].pin(b)).then_some(())?;
        let stretch = if are_whole { stretch.min(FORESHORTENED * ink) } else { stretch };
        let is_loop = |route: &Route| route.length > 0.0 && route.stations[0] == route.stations[1];
        let uncurl = f64::from(!a.ring && is_loop(a) != is_loop(b));

        let placed = |side: usize, point: DVec2| (point - self.sides[side].centre) / self.units[side];
        let travel = |from, to| placed(0, from).distance(placed(1, to)) * self.units[0] / self.sides[0].diagonal;
        let (turn, travel) = if a.ring {
            let [from, to] = [0, 1].map(|side| self.sides[side].network.stations[stations[side]]);
            (Self::turn(from - a.centre(), to - b.centre()), travel(a.centre(), b.centre()))
        } else {
            let chords = a.samples.array_windows().zip(b.samples.array_windows());
            let turns = chords.map(|([a, b], [c, d])| Self::turn(*b - *a, *d - *c));
            let travels = a.samples.iter().zip(&b.samples).map(|(from, to)| travel(*from, *to));
            (turns.sum::<f64>() / (SAMPLES - 1) as f64, travels.sum::<f64>() / SAMPLES as f64)
        };
        let strokes = self.sides[0].stroke(a).zip(self.sides[1].stroke(b));
        let recolour = f64::from(strokes.is_some_and(|(a, b)| a.style.line != b.style.line));
        let loss = if pin.is_some() { -PINNED * ink } else { STRETCH * stretch }
            + ink * (TURN * turn + TRAVEL * travel + RECOLOUR * recolour + UNCURL * uncurl)
            + GAP * gap
            + PIECE.0 * f64::from(!are_whole)
            + PIECE.1 * (a.hops + b.hops) as f64;
        Some(RoutePair { routes: indices, stations, masks: [a.mask, b.mask], loss, ink })
    }

    /// The pieces that can hang on a joint at these stations, the most promising first.
    fn hanging(&mut self, stations: [usize; 2]) -> Rc<[RoutePair]> {
        if let Some(known) = self.hanging.get(&stations) {
            return known.clone();
        }
        let [own, theirs] = [0, 1].map(|index| {
            let side = &self.sides[index];
            let near = side
                .near(stations[index])
                .flat_map(|(station, gap)| side.starting[station].iter().map(move |&route| (route, station, gap)));
            let all = near.chain([(side.staying + stations[index], stations[index], 0.0)]);
            all.map(|(route, station, gap)| (route, station, gap / self.units[index])).collect::<Vec<_>>()
        });
        let both = own.iter().flat_map(|a| theirs.iter().map(move |b| (a, b)));
        let mut pieces: Vec<RoutePair> =
            both.filter_map(|(a, b)| self.piece([a.0, b.0], [a.1, b.1], a.2 + b.2)).collect();
        best_first(&mut pieces, 600);
        self.hanging.entry(stations).or_insert(pieces.into()).clone()
    }

    /// The pieces that a cover may start with: those that stay on one stroke in some key.
    fn seeds(&self) -> Vec<RoutePair> {
        let [own, theirs] = self.sides.each_ref().map(|side| &side.routes[..side.staying]);
        let mut seeds = Vec::new();
        for (from, a) in own.iter().enumerate() {
            let others = theirs.iter().enumerate().filter(|(_, b)| a.hops.min(b.hops) == 0);
            // A ring that hangs on nothing has no reason to turn.
            let facing = |b: &Route| {
                let heading = self.sides[0].network.stations[a.stations[0]] - a.centre();
                let turn = |edge: &usize| Self::turn(heading, self.sides[1].network.stations[*edge] - b.centre());
                b.calls(&self.sides[1].network).min_by(|a, b| turn(a).total_cmp(&turn(b)))
            };
            let start = |b: &Route| if a.ring && b.ring { facing(b).unwrap_or(0) } else { b.stations[0] };
            let mut best: Vec<RoutePair> =
                others.filter_map(|(to, b)| self.piece([from, to], [a.stations[0], start(b)], 0.0)).collect();
            best_first(&mut best, 4);
            seeds.extend(best);
        }
        best_first(&mut seeds, 4000);
        seeds
    }

    fn grown(&self, step: &SearchStep) -> Cover {
        let SearchStep { piece, .. } = step;
        let mut cover = Cover::clone(&step.from);
        let [a, b] = [0, 1].map(|side| &self.sides[side].routes[piece.routes[side]]);
        let number = cover.pieces.len();
        let joint = |stations, slide| StationPair { stations, piece: number, slide };
        if a.ring {
            let [own, theirs] = self.sides.each_ref().map(|side| &side.network);
            let headings = |[from, to]: [usize; 2]| [own.stations[from] - a.centre(), theirs.stations[to] - b.centre()];
            let [before, after] = headings(piece.stations).map(DVec2::normalize_or_zero);
            for stations in a.calls(own).flat_map(|from| b.calls(theirs).map(move |to| [from, to])) {
                // What hangs on a ring may turn with it, or stay upright.
                let [from, to] = headings(stations);
                let turn = Self::turn(from, to).min(Self::turn(from.rotate(after), to.rotate(before)));
                cover.joints.extend((turn < 1.5).then(|| joint(stations, SLIDE * turn)));
            }
        } else if self.sides[0].pin(a).is_some() {
            // A pinned stroke is never cut, so other limbs hang on its middle.
            let [own, theirs] = self.sides.each_ref().map(|side| &side.network);
            for (from, share) in a.calls_along(own) {
                let near = b.calls_along(theirs).filter(|call| (call.1 - share).abs() < 0.25);
                cover.joints.extend(near.map(|(to, other)| joint([from, to], (other - share).abs() * GAP * piece.ink)));
            }
        } else {
            let ends = (usize::from(step.joint.is_some())..2).map(|end| [a.stations[end], b.stations[end]]);
            cover.joints.extend(ends.map(|stations| joint(stations, 0.0)));
        }
        cover.pieces.push((*piece, step.joint));
        cover.masks = [0, 1].map(|side| cover.masks[side] | piece.masks[side]);
        cover.loss = step.loss;
        cover.ink += piece.ink;
        cover
    }

    /// Adds what a cover can grow into to the stacks, which are by the number of edges used.
    fn offer(&mut self, cover: &Rc<Cover>, seeds: &[RoutePair], stacks: &mut [Vec<SearchStep>]) {
        let mut add = |piece: &RoutePair, joint: Option<StationPair>, extra: f64| {
            let used: u32 = (0..2).map(|side| (cover.masks[side] | piece.masks[side]).count_ones()).sum();
            let loss = cover.loss + piece.loss + extra;
            let promise = loss - UNCOVERED.0 * (cover.ink + piece.ink);
            stacks[used as usize].push(SearchStep { from: cover.clone(), piece: *piece, joint, loss, promise });
        };
        for joint in &cover.joints {
            let pieces = self.hanging(joint.stations);
            let free = pieces.iter().filter(|piece| cover.has_room_for(piece));
            free.take(TRIES.0).for_each(|piece| add(piece, Some(*joint), joint.slide));
        }
        let tries = if cover.pieces.is_empty() { seeds.len() } else { TRIES.1 };
        for piece in seeds.iter().filter(|piece| cover.has_room_for(piece)).take(tries) {
            let touches = |&side: &usize| self.sides[side].components[piece.stations[side]] & cover.masks[side] != 0;
            add(
                piece,
                None,
                (LOOSE.0 * piece.ink).min(LOOSE.1) * ((0..2).filter(touches).count() as f64 / 2.0).powi(2),
            );
        }
    }
}

/// The best cover, if the second key is so many times as large as the first.
pub(super) fn cover(sides: &[SearchKey; 2], scale: f64) -> Cover {
    let unit = sides[0].ink.midpoint(sides[1].ink / scale);
    let mut search = FigureSearch { sides, units: [unit, unit * scale], hanging: BTreeMap::new() };
    let seeds = search.seeds();
    let edges: usize = sides.iter().map(|side| side.network.edges.len()).sum();
    let mut stacks: Vec<Vec<SearchStep>> = (0..=edges).map(|_| Vec::new()).collect();
    let mut best = Rc::new(Cover::default());
    search.offer(&best, &seeds, &mut stacks);
    for used in 0..=edges {
        let mut steps = std::mem::take(&mut stacks[used]);
        steps.order_by(|a, b| a.promise.total_cmp(&b.promise));
        let mut seen = BTreeSet::new();
        let is_new =
            |step: &&SearchStep| seen.insert([0, 1].map(|side| step.from.masks[side] | step.piece.masks[side]));
        for step in steps.iter().filter(is_new).take(BEAM) {
            let cover = Rc::new(search.grown(step));
            search.offer(&cover, &seeds, &mut stacks);
            if cover.final_loss() < best.final_loss() {
                best = cover;
            }
        }
    }
    Rc::unwrap_or_clone(best)
}
