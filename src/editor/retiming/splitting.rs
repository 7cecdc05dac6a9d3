//! Moves a symbol's keys, and splits the motion that crosses a cut so that it keeps its shape on both sides.

use flyby_animation::{Expression, FUNCTIONS, Formula, Key, Law, Name, Track, Value, date, show_number};
use flyby_base::{Ordered, quoted};
use flyby_film::Shot;
use flyby_picture::Color;

use super::{Cut, Retiming};
use crate::document::{Anchor, Splice};
use crate::editor::is_date;
use crate::editor::times::{SLACK, is_in_seconds, spell_offset, spell_time};

/// A smooth key feels its neighbours, so this many keys on each side of a cut may need another law.
const REACH: usize = 3;
const MOST_ADDED: usize = 300;
/// The frames of a stretch at which the new motion is compared with the old.
const TRIALS: usize = 48;

/// A key of the new track.
#[derive(Clone)]
struct Planned {
    key: Key,
    /// The index of the old key that it is, or else the text of its value.
    origin: Result<usize, String>,
}

struct Splitter<'a> {
    shot: &'a Shot,
    old: &'a Track,
    cut: Cut,
    is_logarithmic: bool,
    /// Two numbers of the track that are nearer than this are the same.
    tolerance: f64,
}

fn handle(number: f64) -> f64 {
    show_number(number, 10).parse().unwrap_or(number)
}

/// The part of a Bézier law between two shares of its time, as a law of its own.
fn part_of_bezier([x1, y1, x2, y2]: [f64; 4], shares: [f64; 2]) -> Law {
    let blossom = |[a, b]: [f64; 2], [r, s, t]: [f64; 3]| {
        let between = |from: f64, to: f64, share: f64| from + (to - from) * share;
        let [p, q, u] = [between(0.0, a, r), between(a, b, r), between(b, 1.0, r)];
        between(between(p, q, s), between(q, u, s), t)
    };
    let halved = |share: f64| {
        (1..=50)
            .map(|step| libm::ldexp(1.0, -step))
            .fold(0.0, |low, step| if blossom([x1, x2], [low + step; 3]) <= share { low + step } else { low })
    };
    let [from, to] = shares.map(halved);
    let [xs, ys] = [[x1, x2], [y1, y2]].map(|own| {
        let [first, last] = [from, to].map(|end| blossom(own, [end; 3]));
        [[from, from, to], [from, to, to]].map(|inner| handle((blossom(own, inner) - first) / (last - first)))
    });
    Law::Bezier([xs[0].clamp(0.0, 1.0), ys[0], xs[1].clamp(0.0, 1.0), ys[1]])
}

/// The law that has gone these shares of the way after a third and two thirds of the time, and is a cubic.
fn cubic([a, b]: [f64; 2]) -> Law {
    let tidy = |number: f64| if number.abs() < 1e-10 { 0.0 } else { handle(number) };
    Law::Bezier([1.0 / 3.0, tidy(3.0 * a - 1.5 * b + 1.0 / 3.0), 2.0 / 3.0, tidy(3.0 * b - 1.5 * a - 5.0 / 6.0)])
}

/// A law as it follows a key's value.
fn spelt(law: Law) -> String {
    match law {
        Law::Smooth => String::new(),
        Law::Bezier([x1, y1, x2, y2]) if [x1, x2] == [1.0 / 3.0, 2.0 / 3.0] => format!(" bezier 1/3 {y1} 2/3 {y2}"),
        law => format!(" {law}"),
    }
}

impl Splitter<'_> {
    /// A track's value at a time. Its formulas are worked out at the frame `source` of the old shot.
    fn value(&self, track: &Track, time: f64, source: f64) -> Option<Value> {
        let mut scope = self.shot.scope(&self.shot.layers[0], f64::from(self.shot.start) + source);
        let evaluate = |formula: &Formula| scope.evaluate(formula);
        if self.is_logarithmic { track.at_by_factors(time, evaluate) } else { track.at(time, evaluate) }.ok()
    }

    fn old_value(&self, time: f64) -> Option<Value> {
        self.value(self.old, time, time)
    }

    fn is_same(&self, values: [Option<Value>; 2]) -> bool {
        match values.each_ref().map(|value| value.as_ref().map(|value| (value.number(), value.color()))) {
            [Some((Ok(a), _)), Some((Ok(b), _))] => {
                (a - b).abs() <= if self.is_logarithmic { 1e-8 * a } else { self.tolerance + 4e-16 * a.abs() }
            }
            [Some((_, Ok(a))), Some((_, Ok(b)))] => a.0.iter().zip(b.0).all(|(own, other)| (own - other).abs() < 1e-7),
            _ => values[0] == values[1],
        }
    }

    /// Whether the way to a key shows what the old track did. The first key stands for all that comes before it, and
    /// the index after the last for all that follows.
    fn agrees(&self, plan: &[Planned], index: usize) -> bool {
        let near = &plan[index.saturating_sub(2)..(index + 2).min(plan.len())];
        let mut track = Track::default();
        near.iter().for_each(|planned| track.insert(planned.key.clone()));
        let last_old = self.cut.start(self.old.keys()[self.old.keys().len() - 1].time());
        let from = index.checked_sub(1).map_or(0.0, |before| plan[before].key.time().ceil());
        let to =
            plan.get(index).map_or(last_old.max(self.cut.at).max(from) + 1.0, |planned| planned.key.time().floor());
        let spread = (0..=TRIALS).map(|step| (from + (to - from) * step as f64 / TRIALS as f64).round());
        let around_cut =
            [-1.0, 0.0, self.cut.length.max(0.0) - 1.0, self.cut.length.max(0.0)].map(|step| self.cut.at + step);
        let mut frames = spread.chain(around_cut).filter(|frame| (from..=to).contains(frame));
        frames.all(|frame| {
            self.is_same([self.value(&track, frame, self.cut.source(frame)), self.old_value(self.cut.source(frame))])
        })
    }

    /// The old keys on either side of an old time, if it lies between two.
    fn segment(&self, time: f64) -> Option<[&Key; 2]> {
        let keys = self.old.keys();
        let next = keys.partition_point(|key| key.time() <= time);
        Some([keys.get(next.checked_sub(1)?)?, keys.get(next)?])
    }

    /// The laws that might lead from one new key to the next as the old track did.
    fn laws(&self, from: &Key, to: &Key) -> Vec<Law> {
        let time = |share: f64| self.cut.source(from.time() + (to.time() - from.time()) * share.min(1.0 - 1e-13));
        let through = |measure: &dyn Fn(f64) -> Option<f64>| {
            let [first, a, b, last] = [0.0, 1.0 / 3.0, 2.0 / 3.0, 1.0].map(|share| measure(time(share)));
            let shares = [a?, b?].map(|own| Some((own - first?) / (last? - first?)).filter(|share| share.abs() < 1e6));
            Some(cubic([shares[0]?, shares[1]?]))
        };
        let mut laws = vec![Law::Linear, Law::Hold, Law::Ease, Law::Accelerate, Law::Decelerate];
        if let Some([earlier, later]) = self.segment(time(0.5)) {
            let share = |time: f64| (time - earlier.time()) / (later.time() - earlier.time());
            laws.push(later.law);
            laws.extend(through(&|time| Some(later.law.progress(share(time)))));
            if let Law::Bezier(handles) = later.law {
                laws.push(part_of_bezier(handles, [0.0, 1.0].map(|end| share(time(end)))));
            }
        }
        let number = |time: f64| {
            self.old_value(time)?.number().ok().map(|own| if self.is_logarithmic { libm::log(own) } else { own })
        };
        laws.into_iter().chain(through(&number)).collect()
    }

    /// A new key on a frame, with the value that the old track had for it.
    fn added(&self, frame: f64) -> Option<Planned> {
        let time = if self.cut.length > 0.0 && frame == self.cut.at { frame - 1e-9 } else { self.cut.source(frame) };
        let keys = self.old.keys();
        let value = self.old_value(time)?;
        let planned = |formula: Formula, text: String| {
            Some(Planned { key: Key::at(frame, formula, Law::Linear), origin: Err(text) })
        };
        let next = keys.partition_point(|key| key.time() <= time);
        let near = [next.saturating_sub(1), next.min(keys.len() - 1)].map(|index| &keys[index]);
        let span = &near[0].value.span;
        // A value that an old key has is written as that key has it.
        if let Some(key) =
            near.iter().find(|key| self.is_same([self.value(self.old, key.time(), time), Some(value.clone())]))
        {
            return planned(key.value.clone(), key.value.span.text().into());
        }
        let [from, to] = near;
        let is_plain = value.number().is_ok() && from.value.is_constant() && to.value.is_constant();
        if !is_plain && !self.is_logarithmic && (to.law != Law::Smooth || keys.len() == 2) {
            let share = handle(to.law.progress((time - from.time()) / (to.time() - from.time())));
            let arguments = [from.value.clone(), to.value.clone(), Formula::constant(share, span)];
            let mix = Expression::Call(FUNCTIONS.iter().find(|function| function.name == "mix")?, arguments.into());
            return planned(
                Formula { expression: mix, span: span.clone() },
                format!("(mix {} {} {share})", span.text(), to.value.span.text()),
            );
        }
        if let Ok(exact) = value.number() {
            let as_date = Some(date::show(exact))
                .filter(|_| is_date(&from.value))
                .and_then(|text| Some((date::parse(&text).ok()?, text)));
            let texts =
                (1..=17).map(|digits| show_number(exact, digits)).filter_map(|text| Some((text.parse().ok()?, text)));
            let slack = if self.is_logarithmic { 1e-10 * exact } else { self.tolerance / 50.0 };
            let (number, text) = as_date
                .into_iter()
                .chain([(0.0, "0".into())])
                .chain(texts)
                .find(|(number, _): &(f64, _)| (number - exact).abs() <= slack)?;
            return planned(Formula::constant(number, span), text);
        }
        let [red, green, blue, alpha] = value.color().ok()?.0.map(handle);
        planned(
            Formula::constant(Value::Color(Color([red, green, blue, alpha])), span),
            format!("(rgb {red} {green} {blue} {alpha})"),
        )
    }

    /// Gives the way to a key a law under which it agrees, if there is one.
    fn mend(&self, plan: &mut [Planned], index: usize) -> bool {
        if self.agrees(plan, index) {
            return true;
        }
        let Some([from, to]) = plan.get(index.wrapping_sub(1)..).and_then(|rest| rest.first_chunk()) else {
            return false;
        };
        let own = to.key.law;
        let is_mended = self.laws(&from.key, &to.key).into_iter().any(|law| {
            plan[index].key.law = law;
            self.agrees(plan, index)
        });
        if !is_mended {
            plan[index].key.law = own;
        }
        is_mended
    }

    /// Mends the ways near the cut. Gives the index of the first key whose way cannot be mended, if any.
    fn mend_all(&self, plan: &mut [Planned]) -> Option<usize> {
        let is_touched = |planned: &Planned| planned.origin.is_err();
        let place = plan.partition_point(|planned| planned.key.time() < self.cut.at);
        let first = plan.iter().position(is_touched).unwrap_or(place).min(place).saturating_sub(REACH);
        let last = (plan.iter().rposition(is_touched).unwrap_or(place).max(place) + REACH).min(plan.len());
        (first..=last).find(|&index| !self.mend(plan, index))
    }

    fn add(&self, plan: &mut Vec<Planned>, frame: f64) -> Option<()> {
        // A key between frames gives way, since two cannot share a frame.
        plan.retain(|planned| planned.key.frame != frame as u32 || planned.key.lag == 0.0);
        if plan.iter().all(|planned| planned.key.frame != frame as u32) {
            plan.insert(plan.partition_point(|planned| planned.key.time() < frame), self.added(frame)?);
        }
        Some(())
    }

    /// The keys that show what the old ones did, on both sides of the cut.
    fn plan(&self) -> Option<Vec<Planned>> {
        let Cut { at, length } = self.cut;
        let moved = |(index, key): (usize, &Key)| {
            // A key that a motion reaches just at the place stays there, and the gap comes after it.
            let arrives = index > 0
                && key.law != Law::Hold
                && (key.time() - at).abs() < SLACK
                && self.is_same([self.old_value(at - 1e-9), self.old_value(at)]);
            let is_still =
                index > 0 && self.is_same([self.old_value(self.old.keys()[index - 1].time()), self.old_value(at)]);
            let time = if arrives && !is_still { at } else { self.cut.start(key.time()) };
            let is_kept = length > 0.0 || !(at..at - length).contains(&key.time());
            is_kept.then(|| Planned { key: Key::at(time, key.value.clone(), key.law), origin: Ok(index) })
        };
        let mut plan: Vec<Planned> = self.old.keys().iter().enumerate().filter_map(moved).collect();
        plan.dedup_by_key(|planned| planned.key.frame);
        let mut mended = plan.clone();
        if !plan.is_empty() && self.mend_all(&mut mended).is_none() {
            return Some(mended);
        }
        let edges = if length > 0.0 { [at, at + length] } else { [at - 1.0, at] };
        edges.into_iter().filter(|frame| *frame >= 0.0).try_for_each(|frame| self.add(&mut plan, frame))?;
        // A jump is still one at a higher rate.
        let landing = plan.iter_mut().find(|planned| length < 0.0 && planned.key.time() == at);
        landing.into_iter().for_each(|planned| planned.key.law = Law::Hold);
        for _ in 0..MOST_ADDED {
            let mut mended = plan.clone();
            let Some(index) = self.mend_all(&mut mended) else { return Some(self.pruned(mended)) };
            // What no one law fits is halved, first beside an old key that it has lost.
            let from = index.checked_sub(1).map_or(-1.0, |before| plan[before].key.frame.into());
            let to = plan.get(index).map_or(from + 2.0, |planned| planned.key.frame.into());
            let lost = self
                .old
                .keys()
                .iter()
                .map(|key| self.cut.start(key.time()))
                .flat_map(|time| [time.ceil(), time.floor()]);
            let frame =
                lost.into_iter().find(|frame| from < *frame && *frame < to).unwrap_or(from.midpoint(to).floor());
            let is_between = |planned: &Planned| planned.key.lag != 0.0;
            let beside =
                plan[index.saturating_sub(1)..(index + 1).min(plan.len())].iter().find(|planned| is_between(planned));
            let frame = if from < frame && frame < to { frame } else { beside?.key.frame.into() };
            self.add(&mut plan, frame)?;
        }
        None
    }

    /// The same without the new keys that turn out to do nothing.
    fn pruned(&self, mut plan: Vec<Planned>) -> Vec<Planned> {
        for index in (0..plan.len()).rev() {
            if plan[index].origin.is_err() && plan.len() > 1 {
                let removed = plan.remove(index);
                if !(index.saturating_sub(2)..=(index + 2).min(plan.len())).all(|index| self.agrees(&plan, index)) {
                    plan.insert(index, removed);
                }
            }
        }
        // A law shapes the way to its key, so a new first key has no use for one.
        plan.iter_mut()
            .take(1)
            .for_each(|first| first.key.law = if first.origin == Ok(0) { self.old.keys()[0].law } else { Law::Smooth });
        plan
    }
}

impl Retiming<'_> {
    /// Every key of the track has a line of its own.
    pub(super) fn split(&mut self, shot: &Shot, name: &Name, old: &Track, cut: Cut) {
        let keys = old.keys();
        let mut splitter =
            Splitter { shot, old, cut, is_logarithmic: shot.symbols.logarithmic.contains(name), tolerance: 0.0 };
        let mut numbers: Vec<f64> =
            keys.iter().filter_map(|key| splitter.old_value(key.time())?.number().ok()).collect();
        numbers.order_by(f64::total_cmp);
        splitter.tolerance = numbers.last().zip(numbers.first()).map_or(0.0, |(most, least)| 2e-8 * (most - least));
        let Some(plan) = splitter.plan() else {
            let place = &keys[0].value.span;
            return self
                .unmoved
                .push(format!("the keys of {} at {place} cannot be split here, and have not moved", quoted(name)));
        };
        let lines: Vec<_> = keys.iter().filter_map(|key| key.written.as_deref()).collect();
        let in_seconds = lines
            .iter()
            .any(|line| is_in_seconds(line.frame.span.text()) || (self.in_seconds && !line.frame.is_constant()));
        let cue_of = |this: &Self, index: usize| {
            let found = this.cues.iter().find(|(name, _)| lines[index].frame.has_symbol(name));
            found.map(|(name, frame)| (name.clone(), *frame))
        };
        let mut is_kept = vec![false; keys.len()];
        let mut added = Vec::new();
        // A new key hangs on the cue of the one before it, so that the motion stays whole when that cue moves.
        let mut cue = cue_of(self, 0).filter(|_| plan.iter().all(|planned| planned.origin != Ok(0)));
        for Planned { key, origin } in &plan {
            match *origin {
                Ok(index) => {
                    is_kept[index] = true;
                    cue = cue_of(self, index);
                    self.respell(shot, &lines[index].frame, key.time());
                    if key.law != keys[index].law {
                        self.splices.push(Splice::replace(
                            &keys[index].value.span.after().to(&lines[index].line),
                            &spelt(key.law),
                        ));
                    }
                }
                Err(ref value) => added.push(format!(
                    "key {name} {} {value}{}",
                    match &cue {
                        Some((cue, frame)) => spell_offset(cue, key.time() - frame, in_seconds, self.film.fps),
                        None => spell_time(key.time(), in_seconds, self.film.fps),
                    },
                    spelt(key.law)
                )),
            }
        }
        // The new keys take the place of one that goes, or else stand beside their neighbours.
        let mut gone = lines.iter().zip(&is_kept).filter(|(_, is_kept)| !**is_kept).map(|(written, _)| &written.line);
        if !added.is_empty() {
            let earlier = plan
                .iter()
                .take_while(|planned| planned.origin.is_ok())
                .last()
                .and_then(|planned| planned.origin.clone().ok());
            let anchor = earlier
                .map_or(Anchor::Above(lines[0].line.clone()), |index| Anchor::After(lines[index].line.clone(), ""));
            let text = added.join("\n");
            self.splices.push(
                gone.next().map_or_else(|| Splice::insert(&anchor, &text, false), |line| Splice::replace(line, &text)),
            );
        }
        self.splices.extend(gone.map(Splice::remove));
    }
}
