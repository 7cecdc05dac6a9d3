//! Rearranges one formula into another.
//!
//! A sign that changes shape cannot be read on the way. So signs that both formulas have move whole, in runs that keep
//! their neighbours, and go round each other on arcs. The rest fade out early or fade in late.

use std::f64::consts::PI;
use std::ops::Range;
use std::sync::Arc;

use flyby_animation::Name;
use flyby_base::Ordered;
use glam::DVec2;

use super::motion::Similarity;
use super::pair::Pair;
use super::pairing::fading;
use super::signature::Alignment;
use super::{Stroke, line};

/// Longer formulas are matched as any other drawings are.
const MOST_SIGNS: usize = 300;
/// The share of the way in which a sign that only one formula has fades.
const FADING: f64 = 0.3;
/// The heights that are tried for an arc, in ems.
const ARCS: [f64; 9] = [0.0, 0.7, -0.7, 1.1, -1.1, 1.6, -1.6, 2.2, -2.2];

struct Sign<'a> {
    strokes: Range<usize>,
    /// A rule or a radical has none.
    letter: Option<&'a Name>,
    term: Option<&'a Name>,
    is_rule: bool,
    bounds: [DVec2; 2],
}

/// Signs that follow each other in both formulas, and move together.
struct Run {
    signs: Vec<[usize; 2]>,
    travel: DVec2,
    bow: DVec2,
}

impl Stroke {
    /// The marked term of a formula that it lies in.
    pub fn term(&self) -> Option<&Name> {
        let source = self.origin.as_ref()?.nearer()?;
        source.art.terms.as_ref()?.get(*source.trace().path.first()?)?.as_ref()
    }

    /// Whether the next stroke is of the same sign of a formula.
    pub fn shares_sign(&self, next: &Self) -> bool {
        let [Some(own), Some(other)] = [self, next].map(|stroke| stroke.origin.as_ref()?.nearer()) else {
            return false;
        };
        Arc::ptr_eq(&own.art, &other.art)
            && own.placing == other.placing
            && own.trace().path.first() == other.trace().path.first()
    }
}

/// Whether all of some strokes were traced from formulas.
pub fn is_formula(strokes: &[Stroke]) -> bool {
    let is_sign = |stroke: &Stroke| {
        stroke.origin.as_ref().and_then(|origin| origin.nearer()).is_some_and(|own| own.art.terms.is_some())
    };
    !strokes.is_empty() && strokes.iter().all(is_sign)
}

fn signs(key: &[Stroke]) -> Vec<Sign<'_>> {
    let mut signs: Vec<Sign> = Vec::new();
    for strokes in key.chunk_by(Stroke::shares_sign) {
        let start = signs.last().map_or(0, |last| last.strokes.end);
        let letter = strokes[0].trace().and_then(|trace| trace.part.as_ref());
        let is_rule = letter.is_none() && strokes[0].points.len() == 4;
        signs.push(Sign {
            strokes: start..start + strokes.len(),
            letter,
            term: strokes[0].term(),
            is_rule,
            bounds: line::extent(strokes),
        });
    }
    signs
}

impl Sign<'_> {
    fn middle(&self) -> DVec2 {
        self.bounds[0].midpoint(self.bounds[1])
    }
}

/// How far along its arc something is, after a share of the way. It rises quickly, to clear its neighbours.
pub(crate) fn rise(share: f64) -> f64 {
    libm::pow(libm::sin(PI * share.clamp(0.0, 1.0)).max(0.0), 0.75)
}

/// The share by which a pair's style is blended. A sign that only one key has is gone before the others pass it.
pub(crate) fn style_share(pair: &Pair, share: f64) -> f64 {
    match pair.strokes {
        [_, None] => (share / FADING).min(1.0),
        [None, _] => (1.0 - (1.0 - share) / FADING).max(0.0),
        _ => share,
    }
}

/// Takes the longest stretch that both formulas have, again and again; of equal ones, that which moves least.
fn runs([own, theirs]: &[Vec<Sign>; 2]) -> Vec<Run> {
    // A term that only one formula marks holds nothing back.
    let shared = |sign: &Sign, others: &[Sign]| {
        sign.term.filter(|_| others.iter().any(|other| other.term == sign.term)).cloned()
    };
    let terms = [
        own.iter().map(|sign| shared(sign, theirs)).collect::<Vec<_>>(),
        theirs.iter().map(|sign| shared(sign, own)).collect(),
    ];
    let mut is_free = [vec![true; own.len()], vec![true; theirs.len()]];
    let mut runs = Vec::new();
    loop {
        let is_like = |from: usize, to: usize| {
            let [a, b] = [&own[from], &theirs[to]];
            let is_same_sign = a.letter == b.letter && a.is_rule == b.is_rule && a.strokes.len() == b.strokes.len();
            is_free[0][from] && is_free[1][to] && is_same_sign && terms[0][from] == terms[1][to]
        };
        let travel = |from: usize, to: usize| theirs[to].middle() - own[from].middle();
        let length = |from: usize, to: usize| {
            let keeps_up = |step: usize| {
                let size = (own[from].bounds[1] - own[from].bounds[0]).max_element();
                travel(from + step, to + step).distance(travel(from, to)) < 0.8 * size
            };
            let steps = 0..(own.len() - from).min(theirs.len() - to);
            steps.take_while(|&step| is_like(from + step, to + step) && keeps_up(step)).count()
        };
        let starts = (0..own.len()).flat_map(|from| (0..theirs.len()).map(move |to| (from, to)));
        let candidates =
            starts.filter(|&(from, to)| is_like(from, to)).map(|(from, to)| (length(from, to).max(1), from, to));
        let best = candidates
            .max_by(|a, b| a.0.cmp(&b.0).then(travel(b.1, b.2).length().total_cmp(&travel(a.1, a.2).length())));
        let Some((count, from, to)) = best else { return runs };
        runs.push(Run {
            signs: (0..count).map(|step| [from + step, to + step]).collect(),
            travel: travel(from, to),
            bow: DVec2::ZERO,
        });
        is_free[0][from..from + count].fill(false);
        is_free[1][to..to + count].fill(false);
    }
}

/// Gives each run, from the stillest on, the lowest arc that keeps it clear of those before it.
fn choose_arcs(runs: &mut [Run], signs: &[Vec<Sign>; 2], em: f64) {
    let boxes = |run: &Run, bow: DVec2, share: f64| -> Vec<[DVec2; 2]> {
        let own = |&[from, to]: &[usize; 2]| {
            [0, 1].map(|end| signs[0][from].bounds[end].lerp(signs[1][to].bounds[end], share) + bow * rise(share))
        };
        run.signs.iter().map(own).collect()
    };
    // The middle of the way counts most, since that is where the eye has time to read.
    let shares = [(0.2, 0.5), (0.35, 1.0), (0.5, 4.0), (0.65, 1.0), (0.8, 0.5)];
    runs.order_by(|a, b| a.travel.length().total_cmp(&b.travel.length()));
    let mut taken = shares.map(|_| Vec::<[DVec2; 2]>::new());
    for run in runs {
        let side =
            run.travel.try_normalize().filter(|_| run.travel.length() > 0.2 * em).map_or(DVec2::ZERO, DVec2::perp);
        let cost = |height: f64| {
            let overlap = |a: &[DVec2; 2], b: &[DVec2; 2]| {
                ((a[1].min(b[1]) - a[0].max(b[0])) / em + 0.06).max(DVec2::ZERO).element_product()
            };
            let at = |(&(share, weight), others): (&(f64, f64), &Vec<_>)| -> f64 {
                let own = boxes(run, side * height * em, share);
                weight * own.iter().flat_map(|own| others.iter().map(|other| overlap(own, other))).sum::<f64>()
            };
            shares.iter().zip(&taken).map(at).sum::<f64>() + 0.03 * height.abs()
        };
        let best = ARCS.map(|height| (cost(height), height)).into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
        run.bow = side * best.map_or(0.0, |(_, height)| height) * em;
        shares.iter().zip(&mut taken).for_each(|((share, _), others)| others.extend(boxes(run, run.bow, *share)));
    }
}

/// The pairs that rearrange a formula, each with the height of its arc; unless the keys are no formulas.
pub(crate) fn rearrangement(keys: [&[Stroke]; 2]) -> Option<(Vec<Pair>, Vec<DVec2>)> {
    let signs = keys.into_iter().all(is_formula).then(|| keys.map(signs))?;
    signs.iter().all(|own| own.len() <= MOST_SIGNS).then_some(())?;
    let mut runs = runs(&signs);
    let em = line::magnification(&keys[0][0].origin.as_ref()?.nearer()?.placing).max(1e-9);
    // The bar of a fraction means nothing without its signs, so it does not travel alone.
    runs.retain(|run| run.travel.length() < em || !run.signs.iter().all(|[from, _]| signs[0][*from].is_rule));
    choose_arcs(&mut runs, &signs, em);
    let mut pairs = Vec::new();
    for (&[from, to], run) in runs.iter().flat_map(|run| run.signs.iter().map(move |pair| (pair, run))) {
        for strokes in signs[0][from].strokes.clone().zip(signs[1][to].strokes.clone()).map(<[usize; 2]>::from) {
            let of = [&keys[0][strokes[0]], &keys[1][strokes[1]]];
            let pair = match of[0].points.len() == of[1].points.len() {
                true => Pair::straight(strokes.map(Some), of, of.map(Stroke::unrolled), of[0].closed),
                false => Pair::aligned(strokes, of, Alignment::default(), Similarity::STILL, true, None),
            };
            pairs.push((pair, run.bow));
        }
    }
    for (side, own) in signs.iter().enumerate() {
        let is_matched = |index: usize| runs.iter().flat_map(|run| &run.signs).any(|pair| pair[side] == index);
        for (_, sign) in own.iter().enumerate().filter(|(index, _)| !is_matched(*index)) {
            // What changes within a term goes along with it.
            let middle = |signs: &[Sign]| {
                let corners = signs
                    .iter()
                    .filter(|other| sign.term.is_some() && other.term == sign.term)
                    .map(|other| other.bounds);
                corners.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).map(|[min, max]| min.midpoint(max))
            };
            let travel = middle(&signs[1 - side]).zip(middle(own)).map_or(DVec2::ZERO, |(there, here)| there - here);
            pairs.extend(
                sign.strokes.clone().map(|index| (fading(&keys[side][index], index, side, travel), DVec2::ZERO)),
            );
        }
    }
    Some(pairs.into_iter().unzip())
}
