//! Finds groups of strokes that one motion carries from a key to the next.
//!
//! Each stroke proposes the motions that take it onto strokes of its shape. The one that most of its neighbours agree
//! with wins, and claims every stroke that it explains.

use std::f64::consts::PI;

use flyby_base::Ordered;
use glam::DVec2;
use rstar::primitives::GeomWithData;
use rstar::{AABB, RTree};

use super::matching::{CostTable, Match};
use super::motion::{Similarity, angle, conjugate};
use super::signature::Alignment;

const NEIGHBOURS: usize = 16;
/// Each seed looks at the whole drawing, so only so many are tried.
const MOST_SEEDS: usize = 300;
/// How many strokes are looked at where one lands.
const LOOKED_AT: usize = 256;
/// In a small drawing a stroke tries every other; in a large one, the most alike.
const TRIED: usize = 2400;
/// How far a stroke may be from where a motion puts it: shares of its size, and of its distance from the proposer.
const SLACK: (f64, f64) = (0.05, 0.008);

struct ConsensusSearch<'a, 'b> {
    table: &'a mut CostTable<'b>,
    /// The second key's strokes, by their centres.
    centres: RTree<GeomWithData<[f64; 2], usize>>,
    /// The stroke that lies where each of the first key's does.
    twins: Vec<Option<(usize, Alignment)>>,
}

impl ConsensusSearch<'_, '_> {
    /// The free stroke onto which a motion takes this one.
    fn landing(&self, from: usize, motion: &Similarity, proposer: DVec2) -> Option<(usize, Alignment)> {
        let [own, theirs] = self.table.signatures;
        let own = &own[from];
        let scale = motion.factor.length();
        let centre = motion.of(own.centre);
        let slack = scale * (SLACK.0 * own.size + SLACK.1 * own.centre.distance(proposer)) + 1e-9;
        (self.table.is_free(from) && centre.is_finite()).then_some(())?;
        let near =
            self.centres.locate_in_envelope(AABB::from_corners((centre - slack).into(), (centre + slack).into()));
        let is_likely =
            |&to: &usize| (theirs[to].size - own.size * scale).abs() <= slack && self.table.may_fit(from, to);
        let mut likely: Vec<usize> = near.take(LOOKED_AT).map(|found| found.data).filter(is_likely).collect();
        let away = |to: usize| theirs[to].centre.distance_squared(centre);
        likely.order_by(|&a, &b| away(a).total_cmp(&away(b)).then(a.cmp(&b)));
        let tried = likely.into_iter().take(8).map(|to| (to, own.distance(motion, &theirs[to])));
        let best = tried.filter(|(_, (distance, _))| *distance <= slack).min_by(|a, b| a.1.0.total_cmp(&b.1.0));
        best.map(|(to, (_, alignment))| (to, alignment))
    }

    fn proposals(&self, seed: usize) -> Vec<Similarity> {
        let [own, theirs] = self.table.signatures;
        let most = (TRIED / own.len()).max(4);
        let own = &own[seed];
        let alike = (0..theirs.len()).filter(|&to| self.table.may_fit(seed, to) && own.unlikeness(&theirs[to]) < 0.06);
        let oddness = |to: usize| {
            own.unlikeness(&theirs[to]) + (theirs[to].length - own.length).abs() / (theirs[to].length + own.length)
        };
        let mut alike: Vec<(f64, usize)> = alike.map(|to| (oddness(to), to)).collect();
        alike.order_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let fits = alike.iter().take(most).flat_map(|&(_, to)| own.fits(&theirs[to], most.min(4), DVec2::X, 0.01));
        fits.filter(|fit| fit.misfit < SLACK.0).map(|fit| fit.motion).collect()
    }

    /// The length that agrees with a motion, less a little for going far. Nothing unless two strokes agree.
    fn support(&self, motion: &Similarity, seed: usize, voters: &[usize]) -> Option<f64> {
        let own = &self.table.signatures[0];
        let mut count = 0;
        let mut length = 0.0;
        let mut is_plain = true;
        for &voter in voters.iter().filter(|&&voter| !self.table.is_pinned(voter)) {
            // A stroke that may simply have stayed is no witness for going elsewhere.
            let landing = self.landing(voter, motion, own[seed].centre);
            if landing.is_some_and(|(to, _)| self.twins[voter].is_none_or(|twin| twin.0 == to)) {
                count += 1;
                length += own[voter].length;
                is_plain &= own[voter].is_straight();
            }
        }
        let travel = motion.of(own[seed].centre).distance(own[seed].centre) / self.table.diagonal;
        let effort =
            0.1 * angle(motion.factor).abs() / PI + 0.1 * libm::log(motion.factor.length()).abs() + 0.02 * travel;
        // A half turn swaps any two parallel lines.
        (count >= 2 + usize::from(is_plain && angle(motion.factor).abs() > 0.99 * PI))
            .then_some(length / (1.0 + effort))
    }

    /// Gives a motion every free stroke that it explains, and fits it to them all.
    fn claim(&mut self, motion: &Similarity, proposer: DVec2) {
        let [own, theirs] = self.table.signatures;
        let mut members = Vec::new();
        for from in 0..own.len() {
            if let Some((to, alignment)) = self.landing(from, motion, proposer) {
                self.table.take(from, Match { to, alignment, motion: *motion, group: None });
                members.push((from, to, alignment));
            }
        }
        let weight = |from: usize| own[from].length + 1e-9;
        let total: f64 = members.iter().map(|member| weight(member.0)).sum();
        let start = members.iter().map(|member| own[member.0].centre * weight(member.0)).sum::<DVec2>() / total;
        let end = members.iter().map(|member| theirs[member.1].centre * weight(member.0)).sum::<DVec2>() / total;
        let mut product = DVec2::ZERO;
        let mut spread = 0.0;
        for &(from, to, alignment) in &members {
            let a = &own[from];
            let b = &theirs[to];
            product +=
                (a.correlation(b, alignment) + conjugate(a.centre - start).rotate(b.centre - end)) * weight(from);
            spread += (a.size * a.size + a.centre.distance_squared(start)) * weight(from);
        }
        let motion = Similarity::taking(start, end, product / spread);
        let group = members.first().map(|member| member.0);
        members
            .into_iter()
            .for_each(|(from, to, alignment)| self.table.take(from, Match { to, alignment, motion, group }));
    }
}

pub(crate) fn gather(table: &mut CostTable) {
    let [own, theirs] = table.signatures;
    let centres = theirs.iter().enumerate().map(|(index, signature)| GeomWithData::new(signature.centre.into(), index));
    let mut search = ConsensusSearch { table, centres: RTree::bulk_load(centres.collect()), twins: Vec::new() };
    search.twins = (0..own.len()).map(|from| search.landing(from, &Similarity::STILL, own[from].centre)).collect();

    let mut seeds: Vec<usize> =
        (0..own.len()).filter(|&index| search.twins[index].is_none() && own[index].length > 0.0).collect();
    seeds.order_by(|&a, &b| own[b].length.total_cmp(&own[a].length));
    let mut left = MOST_SEEDS;
    for seed in seeds {
        if left == 0 || !search.table.is_free(seed) {
            continue;
        }
        left -= 1;
        let proposals = search.proposals(seed);
        let mut voters: Vec<usize> =
            (0..own.len()).filter(|&index| !proposals.is_empty() && search.table.is_free(index)).collect();
        if voters.len() > NEIGHBOURS {
            let away = |index: &usize| own[*index].centre.distance_squared(own[seed].centre);
            voters.select_nth_unstable_by(NEIGHBOURS, |a, b| away(a).total_cmp(&away(b)));
            voters.truncate(NEIGHBOURS);
        }
        let supported = proposals.iter().filter_map(|motion| Some((search.support(motion, seed, &voters)?, motion)));
        if let Some((_, motion)) = supported.max_by(|a, b| a.0.total_cmp(&b.0)) {
            search.claim(motion, own[seed].centre);
        }
    }
    let mut group = None;
    for (from, twin) in std::mem::take(&mut search.twins).into_iter().enumerate() {
        if let Some((to, alignment)) = twin.filter(|&(to, _)| search.table.may_fit(from, to)) {
            let is_still = own[from].distance(&Similarity::STILL, &theirs[to]).0 <= 1e-4 * own[from].size;
            group = group.or(is_still.then_some(from));
            search
                .table
                .take(from, Match { to, alignment, motion: Similarity::STILL, group: group.filter(|_| is_still) });
        }
    }
}
