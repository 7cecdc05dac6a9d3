//! Matches two drawings of one figure that were cut into strokes differently.
//!
//! Strokes are cut where they meet or turn sharply, and joined end to end, until each limb is one stroke in both keys.

mod network;
mod route;
mod search;

use flyby_base::Ordered;
use glam::{DVec2, DVec4};
use network::Network;
use route::Route;
use search::{Cover, SearchKey};

use super::{Hints, Pin, Stroke, line};

/// A figure with more points than this is not drawn by hand.
const MOST_POINTS: usize = 40_000;

/// Where on a limb a link is.
#[derive(Clone, Copy)]
pub(crate) enum Attachment {
    Start,
    End,
    /// The place nearest to this point in each key.
    Near([DVec2; 2]),
}

/// Two limbs that are joined in both keys.
pub(crate) struct Link {
    pub limbs: [usize; 2],
    pub holds: [Attachment; 2],
}

/// The strokes as they were drawn that a new one has ink from, and whether it runs against each.
pub(crate) type Origins = Vec<(usize, bool)>;

/// Two keys, cut so that their limbs correspond.
#[derive(Default)]
pub(crate) struct Figure {
    pub keys: [Vec<Stroke>; 2],
    pub origins: [Vec<Origins>; 2],
    /// Each limb's stroke in the two keys.
    pub limbs: Vec<[usize; 2]>,
    pub links: Vec<Link>,
    /// Parts of strokes that no limb has. They grow or shrink where they are.
    pub scraps: [Vec<usize>; 2],
    /// The animator's, for the new numbers.
    pub hints: Hints,
}

/// The strokes of a key that may be limbs: plain lines and closed outlines that are not spoken for.
fn free(key: &[Stroke], is_spoken_for: impl Fn(usize) -> bool) -> Vec<usize> {
    let is_free = |&index: &usize| {
        let Stroke { style, name, hole, points, .. } = &key[index];
        let is_holed = *hole || key.get(index + 1).is_some_and(|next| next.hole);
        let is_line = style.inked() > 0.0 && style.head == 0.0 && line::length(points) > 0.0;
        let is_whole = key[index].closed || !has_inside(&key[index]);
        is_line && is_whole && name.is_none() && !is_holed && !is_spoken_for(index)
    };
    (0..key.len()).filter(is_free).collect()
}

fn has_inside(stroke: &Stroke) -> bool {
    stroke.style.fill.shows() || stroke.style.hides
}

fn side<'a>(key: &'a [Stroke], chosen: &[usize], pins: Vec<Option<usize>>) -> Option<SearchKey<'a>> {
    (chosen.iter().map(|&index| key[index].points.len()).sum::<usize>() <= MOST_POINTS).then_some(())?;
    let network = Network::of(key, chosen)?;
    let mut routes = route::all(&network, key)?;
    // A shape with an inside is never opened, and a pinned stroke is never cut.
    routes.retain(|route| {
        let strokes = || route.legs.iter().map(|leg| network.edges[leg.0].stroke);
        (route.ring || !strokes().any(|index| has_inside(&key[index])))
            && (route.is_whole(&network, key) || strokes().all(|index| pins[index].is_none()))
    });
    let side = SearchKey::new(key, network, routes, pins);
    (side.ink > 0.0).then_some(side)
}

/// A stroke of the new key, before the strokes are put in order.
struct Cut {
    stroke: Stroke,
    origins: Origins,
    /// The stroke that it is painted in the place of.
    rank: usize,
    role: StrokeRole,
}

#[derive(Clone, Copy, PartialEq)]
enum StrokeRole {
    Limb(usize),
    Scrap,
    Whole,
}

/// A route as a stroke. One of no length is a dot of the ink at its station.
fn drawn(side: &SearchKey, route: &Route, role: StrokeRole) -> Cut {
    let edges = &side.network.edges;
    let mut origins: Origins = route.legs.iter().map(|&(edge, end)| (edges[edge].stroke, end == 0)).collect();
    origins.dedup();
    let there = edges.iter().find(|edge| edge.stations.contains(&route.stations[0])).unwrap_or(&edges[0]);
    let rank = origins.first().map_or(there.stroke, |origin| origin.0);
    let style = side.strokes[rank].style;
    let mut points: Vec<DVec4> = route.points(&side.network, style.width);
    if points.is_empty() {
        points = vec![there.end(usize::from(there.stations[0] != route.stations[0])); 2];
    }
    let origin = side.strokes[rank].origin.clone();
    Cut { stroke: Stroke { points, closed: route.ring, style, origin, ..Stroke::default() }, origins, rank, role }
}

/// One key's strokes, with the limbs in the place of the ink that they cover.
fn recut(side: &SearchKey, limbs: &[&Route]) -> Vec<Cut> {
    let edges = &side.network.edges;
    let covered = limbs.iter().fold(0, |mask, route| mask | route.mask);
    let is_covered = |edge: usize| covered >> edge & 1 == 1;
    let is_cut = |stroke: usize| (0..edges.len()).any(|edge| edges[edge].stroke == stroke && is_covered(edge));
    // A scrap is a longest run of one stroke's edges that no limb has.
    let is_scrap = |route: &&Route| {
        let (Some(first), Some(last)) = (route.legs.first(), route.legs.last()) else { return false };
        let is_longest = [edges[first.0].beyond[0], edges[last.0].beyond[1]].into_iter().flatten().all(is_covered);
        let is_run = !route.ring && route.hops == 0 && first.1 == 1;
        is_run && route.mask & covered == 0 && is_longest && is_cut(edges[first.0].stroke)
    };
    let whole = |rank: usize| Cut {
        stroke: side.strokes[rank].clone(),
        origins: vec![(rank, false)],
        rank,
        role: StrokeRole::Whole,
    };
    let mut cuts: Vec<Cut> =
        limbs.iter().zip(0..).map(|(route, limb)| drawn(side, route, StrokeRole::Limb(limb))).collect();
    cuts.extend(side.routes.iter().filter(is_scrap).map(|route| drawn(side, route, StrokeRole::Scrap)));
    cuts.extend((0..side.strokes.len()).filter(|&index| !is_cut(index)).map(whole));
    cuts.order_by_key(|cut| cut.rank);
    cuts
}

/// The links by which each piece hangs on its joint, and those that close loops. They number pieces.
fn links(sides: &[SearchKey; 2], cover: &Cover) -> Vec<Link> {
    let routes = |piece: usize| [0, 1].map(|side| &sides[side].routes[cover.pieces[piece].0.routes[side]]);
    let ends = |piece: usize| routes(piece).map(|route| route.stations[1]);
    let hold = |piece: usize, stations: [usize; 2]| match routes(piece)[0].ring {
        false if ends(piece) == stations => Attachment::End,
        false if routes(piece).map(|route| route.stations[0]) == stations => Attachment::Start,
        _ => Attachment::Near([0, 1].map(|side| sides[side].network.stations[stations[side]])),
    };
    let mut links = Vec::new();
    for (number, (piece, joint)) in cover.pieces.iter().enumerate() {
        let is_ring = routes(number)[0].ring;
        if let Some(joint) = joint {
            let own = if is_ring { hold(number, piece.stations) } else { Attachment::Start };
            links.push(Link { limbs: [number, joint.piece], holds: [own, hold(joint.piece, joint.stations)] });
        }
        let met = cover.joints.iter().find(|joint| joint.piece < number && joint.stations == ends(number));
        if let Some(met) = met.filter(|_| !is_ring) {
            links.push(Link { limbs: [number, met.piece], holds: [Attachment::End, hold(met.piece, met.stations)] });
        }
    }
    links
}

/// Lets a limb with a free end run on to the end of its stroke. A tail that has grown stretches, and does not sprout a tip.
fn lengthen(sides: &[SearchKey; 2], cover: &mut Cover, links: &[Link]) {
    for (number, (piece, _)) in cover.pieces.iter_mut().enumerate() {
        let mut holds = links.iter().flat_map(|link| link.limbs.into_iter().zip(link.holds));
        if holds.any(|(limb, hold)| limb == number && matches!(hold, Attachment::End)) {
            continue;
        }
        for (index, side) in sides.iter().enumerate() {
            let own = &side.routes[piece.routes[index]];
            let is_longer = |route: &Route| {
                let is_free = route.mask & cover.masks[index] == own.mask && route.length < 2.0 * own.length;
                is_free && route.hops == own.hops && route.legs.starts_with(&own.legs) && route.runs_out(&side.network)
            };
            if let Some(longer) = side.routes.iter().position(is_longer).filter(|_| !own.ring) {
                piece.routes[index] = longer;
                cover.masks[index] |= side.routes[longer].mask;
            }
        }
    }
}

impl Figure {
    /// `None` if the keys are too intricate, or have no limbs in common, or no figure `is_needed`. The `settled` strokes
    /// are left as they are.
    pub fn of(
        keys: [&[Stroke]; 2],
        hints: &Hints,
        settled: &[Vec<usize>; 2],
        is_needed: impl FnOnce() -> bool,
    ) -> Option<Self> {
        let [own, theirs] = [0, 1].map(|index| {
            let is_hinted = |stroke: usize| {
                let is_flipped = hints.flips.contains(&(index, stroke));
                let mut own = hints.pins.iter().filter(|pin| [pin.from, pin.to][index] == stroke);
                is_flipped || own.any(|pin| pin.points.is_some())
            };
            free(keys[index], |stroke| settled[index].binary_search(&stroke).is_ok() || is_hinted(stroke))
        });
        (own.len() + theirs.len() > 2).then_some(())?;
        let pins = |side: usize| {
            (0..keys[side].len())
                .map(|stroke| hints.pins.iter().rposition(|pin| [pin.from, pin.to][side] == stroke))
                .collect()
        };
        let sides = [side(keys[0], &own, pins(0))?, side(keys[1], &theirs, pins(1))?];
        is_needed().then_some(())?;
        // More ink means either a larger figure or more things.
        let growth = sides[1].ink / sides[0].ink;
        let scales = [1.0].into_iter().chain((libm::log(growth).abs() > 0.1).then_some(growth));
        let covers = scales.map(|scale| search::cover(&sides, scale));
        let mut cover = covers.min_by(|a, b| a.final_loss().total_cmp(&b.final_loss()))?;

        // A whole stroke that is joined to nothing is matched better by its shape.
        let mut links = links(&sides, &cover);
        lengthen(&sides, &mut cover, &links);
        let route = |piece: usize, side: usize| &sides[side].routes[cover.pieces[piece].0.routes[side]];
        let is_whole = |piece: usize, side: usize| route(piece, side).is_one_stroke(&sides[side].network);
        let is_limb = |&piece: &usize| {
            !is_whole(piece, 0) || !is_whole(piece, 1) || links.iter().any(|link| link.limbs.contains(&piece))
        };
        let kept: Vec<usize> = (0..cover.pieces.len()).filter(is_limb).collect();
        links
            .iter_mut()
            .for_each(|link| link.limbs = link.limbs.map(|piece| kept.partition_point(|&earlier| earlier < piece)));

        let cuts = [0, 1]
            .map(|side| recut(&sides[side], &kept.iter().map(|&earlier| route(earlier, side)).collect::<Vec<_>>()));
        let mut figure = Self { limbs: vec![[0; 2]; kept.len()], links, ..Self::default() };
        let mut numbers = keys.map(|key| vec![None; key.len()]);
        for (side, cuts) in cuts.into_iter().enumerate() {
            for (index, cut) in cuts.into_iter().enumerate() {
                match cut.role {
                    StrokeRole::Limb(limb) => figure.limbs[limb][side] = index,
                    StrokeRole::Scrap => figure.scraps[side].push(index),
                    StrokeRole::Whole => numbers[side][cut.rank] = Some(index),
                }
                figure.keys[side].push(cut.stroke);
                figure.origins[side].push(cut.origins);
            }
        }
        // Pins that have become limbs need no more saying.
        let pin = |pin: &Pin| Some(Pin { from: numbers[0][pin.from]?, to: numbers[1][pin.to]?, ..*pin });
        let flip = |&(side, stroke): &(usize, usize)| Some((side, numbers[side][stroke]?));
        figure.hints.pins = hints.pins.iter().filter_map(pin).collect();
        figure.hints.flips = hints.flips.iter().filter_map(flip).collect();
        (!kept.is_empty()).then_some(figure)
    }
}
