//! Breakdowns: poses that lie on the way between two keys, and share that way's law and path.
//!
//! While a breakdown is just what the way would show there, the way passes through it as if it were not there.

use flyby_animation::Formula;
use flyby_base::{Cached, Ordered, Result};
use glam::{DVec2, DVec4, Vec4Swizzles};

use super::sequence::{Cels, Transition, aside, placed};
use super::{Cel, CelPlacement, Drawing, Hints, Paint, Pin, PosePart, Sequence, Stroke, Timing, Tween, line};

/// How many poses a breakdown looks past for the two cels that it names.
const FARTHEST: usize = 100;

/// Whether a drawing is a copy of a cel, to the digits that a script is written with.
fn is_copy(drawing: &Drawing, cel: &Cel) -> bool {
    let [min, max] = line::extent(&cel.strokes);
    let slack = 2e-4 * min.distance(max);
    let is_same_paint = |a: Paint, b: Paint| {
        let [a, b] = [a, b].map(|paint| DVec4::from(paint.resolved(flyby_picture::Color::WHITE).0));
        a.abs_diff_eq(b, 0.004) || a.w.max(b.w) < 0.004
    };
    let is_same_point = |(a, b): (&DVec4, &DVec4)| a.xyz().abs_diff_eq(b.xyz(), slack) && (a.w - b.w).abs() < 0.011;
    let is_same = |(a, b): (&Stroke, &Stroke)| {
        let [own, theirs] = [a, b].map(|stroke| {
            let mut points = stroke.unrolled();
            points.dedup_by(|later, earlier| is_same_point((later, earlier)));
            points
        });
        let is_same_line = a.points.len() == b.points.len() && a.points.iter().zip(&b.points).all(is_same_point)
            || own.len() == theirs.len() && own.iter().zip(&theirs).all(is_same_point);
        is_same_line
            && (a.closed, a.hole) == (b.closed, b.hole)
            && (a.style.inked() - b.style.inked()).abs() <= 1e-3 * b.style.inked()
            && (a.style.inked() == 0.0 || is_same_paint(a.style.line, b.style.line))
            && is_same_paint(a.style.fill, b.style.fill)
    };
    let mut buckets = drawing.source.buckets.iter().zip(&cel.buckets);
    (drawing.lines.len(), drawing.source.buckets.len()) == (cel.strokes.len(), cel.buckets.len())
        && drawing.lines.iter().zip(&cel.strokes).all(is_same)
        && buckets.all(|(a, b)| is_same_paint(a.paint, b.paint) && a.seed.abs_diff_eq(b.seed, slack))
}

impl PosePart {
    fn has_own_way(&self) -> bool {
        self.timing != Timing::LINEAR || self.path.is_some()
    }
}

/// Whether a pose is just what the way past it shows.
struct IsCopy(bool);

impl Cached for IsCopy {
    fn bytes(&self) -> usize {
        0
    }
}

impl Sequence {
    /// For a breakdown, the poses that it lies between. If the cels that it names are not around it, it is a key.
    pub fn breakdown(&self, pose: usize) -> Option<[usize; 2]> {
        let [earlier, later] = self.poses[pose].between.as_ref()?;
        let only = |index: usize| match &self.poses[index].parts[..] {
            [part] if part.place == CelPlacement::HOME => Some(&part.cel),
            _ => None,
        };
        let find = |indices: &mut dyn Iterator<Item = usize>, cel: &Formula| {
            let has = |index: usize| only(index).is_some_and(|own| own.word() == cel.word());
            let stops = |&index: &usize| has(index) || only(index).is_none() || self.poses[index].between.is_none();
            indices.take(FARTHEST).find(stops).filter(|&at| has(at))
        };
        only(pose)?;
        Some([find(&mut (0..pose).rev(), earlier)?, find(&mut (pose + 1..self.poses.len()), later)?])
    }

    /// The nearest poses at or outside two that are no breakdowns.
    pub(crate) fn keys_around(&self, [mut from, mut to]: [usize; 2]) -> [usize; 2] {
        while let Some([earlier, _]) = self.breakdown(from) {
            from = earlier;
        }
        while let Some([_, later]) = self.breakdown(to) {
            to = later;
        }
        [from, to]
    }

    /// The poses between which the frames just before a pose are worked out.
    pub fn ends_of_way(&self, pose: usize, cels: Cels) -> Result<[usize; 2]> {
        let [first, last] = self.keys_around([pose - 1, pose]);
        let declared = (first + 1..last).filter_map(|at| self.breakdown(at));
        let mut around: Vec<[usize; 2]> = declared.filter(|&[from, to]| from < pose && pose <= to).collect();
        around.order_by_key(|&[from, to]| (std::cmp::Reverse(to - from), from));
        around.dedup();
        for ends in around {
            if self.passes_through(ends, cels)? {
                return Ok(ends);
            }
        }
        Ok([pose - 1, pose])
    }

    /// Whether all the poses between two are just what the way between those shows.
    fn passes_through(&self, ends: [usize; 2], cels: Cels) -> Result<bool> {
        let [from, to] = ends;
        let is_hinted = |pose: usize| to - from > 1 && !self.hints([pose - 1, pose], 0).is_empty();
        if (from + 1..=to).any(is_hinted) || (from + 1..to).any(|at| self.poses[at].parts[0].has_own_way()) {
            return Ok(false);
        }
        for pose in &self.poses[from + 1..to] {
            let frame = f64::from(pose.frame);
            let Some(leg) = self.legs(ends, frame, cels)?.pop() else { return Ok(false) };
            let own = (cels.find)(&pose.parts[0].cel)?;
            let [earlier, later] =
                ends.map(|end| (cels.find)(&self.poses[end].parts[0].cel).map(|drawing| drawing.hash));
            let manner = (leg.way.name(), leg.classic, self.skin.is_some());
            let recipe = (own.hash, earlier?, later?, leg.shares, leg.aside, &leg.hints, manner);
            let shown = || Ok(Cel::of_painted(placed(self.on_way(ends, frame, cels)?)));
            if !cels.cache.get_or_build(&recipe, || Ok(IsCopy(is_copy(&own, &shown()?))))?.0 {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The pins between two keys, for a part of their way. They hold while a breakdown has the strokes that it was made with.
    fn inherited(&self, keys: [usize; 2], ends: [usize; 2], cels: Cels) -> Result<Vec<Pin>> {
        let hints: Hints = self.hints(keys, 0).into_iter().collect();
        if hints.pins.is_empty() || self.skin.is_some() {
            return Ok(Vec::new());
        }
        let cel = |pose: usize| (cels.find)(&self.poses[pose].parts[0].cel);
        let tween = Tween::between([&*cel(keys[0])?, &*cel(keys[1])?], false, &hints, cels.cache)?;
        let counts = [cel(ends[0])?.lines.len(), cel(ends[1])?.lines.len()];
        let number = |pin: &Pin, side: usize| {
            if ends[side] == keys[side] {
                return Some([pin.from, pin.to][side]);
            }
            let shares = self.shares(keys, self.poses[keys[1]].parts[0].timing, self.poses[ends[side]].frame.into());
            tween.number_of(pin.from, shares.x.midpoint(shares.y), counts[side])
        };
        Ok(hints
            .pins
            .iter()
            .filter_map(|pin| Some(Pin { from: number(pin, 0)?, to: number(pin, 1)?, points: None }))
            .collect())
    }

    fn shares(&self, ends: [usize; 2], timing: Timing, frame: f64) -> DVec2 {
        let [start, end] = ends.map(|end| f64::from(self.poses[end].frame));
        timing.shares((frame - start) / (end - start))
    }

    /// Gives each part's way between two poses, at a frame.
    pub(crate) fn legs(&self, ends: [usize; 2], frame: f64, cels: Cels) -> Result<Vec<Transition<'_>>> {
        let [from, to] = ends.map(|end| &self.poses[end]);
        let keys = self.keys_around(ends);
        let mut sources = from.sources();
        let mut legs = Vec::new();
        for (index, part) in to.parts.iter().enumerate() {
            let mut hints: Hints = self.hints(ends, index).into_iter().collect();
            if keys != ends {
                hints.pins.splice(..0, self.inherited(keys, ends, cels)?);
            }
            // The later key's law and path hold for the whole way, but where a breakdown has its own.
            let paced = if keys[1] != ends[1] && part.has_own_way() { ends } else { keys };
            let leader = &self.poses[paced[1]].parts[index];
            let [start, now, end] =
                [from.frame.into(), frame, to.frame.into()].map(|frame| self.shares(paced, leader.timing, frame));
            let shares =
                Some((now - start) / (end - start)).filter(|ratio| paced != ends && ratio.is_finite()).unwrap_or(now);
            let path = leader.path.as_ref().map(cels.find).transpose()?;
            let off = |shares: DVec2| aside(path.as_ref()?, shares.x.midpoint(shares.y));
            let aside = || Some(off(now)? - off(start)?.lerp(off(end)?, shares.x.midpoint(shares.y)));
            let way = leader.timing.way;
            legs.push(Transition {
                source: sources.next(),
                part,
                way,
                shares,
                aside: aside(),
                hints,
                classic: to.classic,
            });
        }
        Ok(legs)
    }
}
