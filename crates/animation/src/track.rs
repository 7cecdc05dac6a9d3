//! A symbol's keys, and the laws that lead from one to the next.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use flyby_base::{Located, Ordered, Result, Span, fail};
use flyby_picture::Color;

use super::{Formula, Value};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Law {
    Smooth,
    Linear,
    Accelerate,
    Decelerate,
    Ease,
    Hold,
    Overshoot,
    Spring,
    /// Two handles, each a share of the time and a share of the change, as in CSS.
    Bezier([f64; 4]),
}

/// A spring swings to and fro two and a half times.
const SPRING_PHASE: f64 = 5.0 * std::f64::consts::PI;

impl Law {
    pub const NAMES: &[&str] = &["smooth", "linear", "accelerate", "decelerate", "ease", "hold", "overshoot", "spring"];
    const ALL: [Self; 8] = [
        Self::Smooth,
        Self::Linear,
        Self::Accelerate,
        Self::Decelerate,
        Self::Ease,
        Self::Hold,
        Self::Overshoot,
        Self::Spring,
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().position(|known| *known == name).map(|index| Self::ALL[index])
    }

    pub fn name(self) -> &'static str {
        Self::ALL.iter().position(|law| *law == self).map_or("bezier", |index| Self::NAMES[index])
    }

    /// How much of the way has been gone after a share of the time.
    pub fn progress(self, time: f64) -> f64 {
        match self {
            Self::Smooth | Self::Linear => time,
            Self::Accelerate => time * time,
            Self::Decelerate => time * (2.0 - time),
            Self::Ease => time * time * (3.0 - 2.0 * time),
            Self::Hold => 0.0,
            // This cubic passes its end by a tenth, and comes back to rest.
            Self::Overshoot => 1.0 + (time - 1.0) * (time - 1.0) * (2.701_58 * time - 1.0),
            // It starts from rest, and the swings die away to nothing at the key itself.
            Self::Spring => {
                let left = (1.0 - time) * (1.0 - time) * libm::exp(-4.5 * time);
                let (sine, cosine) = libm::sincos(SPRING_PHASE * time);
                1.0 - left * (cosine + 6.5 / SPRING_PHASE * sine)
            }
            Self::Bezier([x1, y1, x2, y2]) => {
                let cubic = |a: f64, b: f64, t: f64| t * (3.0 * (1.0 - t) * ((1.0 - t) * a + t * b) + t * t);
                // Time never runs backwards along the curve, so halving finds the place.
                let halved = |low: f64, step: i32| {
                    let middle = low + libm::ldexp(1.0, -step);
                    if cubic(x1, x2, middle) <= time { middle } else { low }
                };
                cubic(y1, y2, (1..=50).fold(0.0, halved))
            }
        }
    }
}

/// Spells a law as it follows a key's value.
impl std::fmt::Display for Law {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Bezier([x1, y1, x2, y2]) => write!(out, "bezier {x1} {y1} {x2} {y2}"),
            _ => out.write_str(self.name()),
        }
    }
}

/// A key's own line of a script.
#[derive(Debug)]
pub struct KeyLine {
    pub line: Span,
    pub frame: Formula,
}

#[derive(Clone, Debug)]
pub struct Key {
    /// The frame that is nearest to it.
    pub frame: u32,
    /// How far after that frame it lies. Only a key that is timed in seconds falls between frames.
    pub lag: f64,
    pub value: Formula,
    /// Shapes the way to this key.
    pub law: Law,
    /// Tells it from the other keys of its track, wherever it is moved.
    pub id: u32,
    /// `None` if a loop, a motion file or Scheme made it.
    pub written: Option<Arc<KeyLine>>,
}

impl Key {
    pub fn new(frame: u32, value: Formula, law: Law) -> Self {
        Self { frame, lag: 0.0, value, law, id: 0, written: None }
    }

    pub fn at(time: f64, value: Formula, law: Law) -> Self {
        Self { lag: time - time.round(), ..Self::new(time.round() as u32, value, law) }
    }

    /// Its exact place, in frames.
    pub fn time(&self) -> f64 {
        f64::from(self.frame) + self.lag
    }
}

#[derive(Clone, Debug, Default)]
pub enum Origin {
    #[default]
    Keys,
    /// A procedure, by the number that Scheme keeps it under. The track has a key for each frame sampled so far.
    Driver { procedure: usize, span: Span },
    /// A procedure that has been sampled over the whole shot.
    Sampled,
}

/// A symbol's keys. Only a driver that has not run has none.
#[derive(Clone, Debug, Default)]
pub struct Track {
    sorted: Vec<Key>,
    /// Keys that came before the end of `sorted`. They join it all at once, since each would move all that follow it.
    late: Vec<Key>,
    merged: OnceLock<Vec<Key>>,
    /// The keys stand before the first shot, and give way to any that the shot has.
    pub inherited: bool,
    pub origin: Origin,
    inserted: u32,
}

impl Track {
    /// Gives the keys in order of frame.
    pub fn keys(&self) -> &[Key] {
        if self.late.is_empty() {
            return &self.sorted;
        }
        self.merged.get_or_init(|| {
            let late: BTreeMap<u32, &Key> = self.late.iter().map(|key| (key.frame, key)).collect();
            let kept = self.sorted.iter().filter(|key| !late.contains_key(&key.frame));
            let mut all: Vec<Key> = kept.chain(late.values().copied()).cloned().collect();
            all.order_by_key(|key| key.frame);
            all
        })
    }

    pub fn last_frame(&self) -> Option<u32> {
        self.sorted.last().map(|key| key.frame)
    }

    fn settle(&mut self) {
        self.keys();
        if let Some(merged) = self.merged.take() {
            self.sorted = merged;
            self.late.clear();
        }
    }

    /// A key on a frame that has one replaces it.
    pub fn insert(&mut self, key: Key) {
        if self.merged.get().is_some() {
            self.settle();
        }
        let key = Key { id: self.inserted, ..key };
        self.inserted += 1;
        if self.last_frame().is_none_or(|last| last < key.frame) { &mut self.sorted } else { &mut self.late }.push(key);
    }

    /// Keeps the first so many keys.
    pub fn truncate(&mut self, count: usize) {
        self.settle();
        self.sorted.truncate(count);
    }

    /// Changes the key with this one's id, and returns how many there are. Keys may share a frame for a while, so that
    /// a script can move them all in any order.
    pub fn replace(&mut self, key: Key) -> usize {
        self.settle();
        self.sorted.retain(|other| other.id != key.id);
        self.sorted.insert(self.sorted.partition_point(|other| other.frame <= key.frame), key);
        self.sorted.len()
    }

    /// The frame of the first round that `frame` repeats, if the track loops.
    pub fn looped(&self, frame: f64) -> f64 {
        let [first, last] = [self.keys().first(), self.keys().last()].map(|key| key.map_or(0.0, Key::time));
        if frame > last && last > first { first + (frame - first) % (last - first) } else { frame }
    }

    /// Works as `at` does, but applies the laws to the logarithm of the values.
    pub fn at_by_factors(&self, frame: f64, mut evaluate: impl FnMut(&Formula) -> Result<Value>) -> Result<Value> {
        let mut exact = Vec::new();
        let logarithm = self.at(frame, |formula| {
            let number = evaluate(formula)?.number().at(&formula.span)?;
            if number <= 0.0 {
                fail!(at formula.span, "a logarithmic key must be above 0; use a small number instead");
            }
            exact.push(number);
            Ok(libm::log(number).into())
        });
        let logarithm = logarithm?.number()?;
        Ok(exact
            .into_iter()
            .find(|candidate| libm::log(*candidate) == logarithm)
            .unwrap_or(libm::exp(logarithm))
            .into())
    }

    /// Before the first key and after the last, the value holds still.
    pub fn at(&self, frame: f64, mut evaluate: impl FnMut(&Formula) -> Result<Value>) -> Result<Value> {
        let next = self.keys().partition_point(|key| key.time() <= frame);
        let from = &self.keys()[next.saturating_sub(1)];
        let Some(to) = self.keys().get(next).filter(|to| to.law != Law::Hold && from.time() < frame) else {
            return evaluate(&from.value);
        };

        let neighbours = usize::from(to.law == Law::Smooth);
        let first = (next - 1).saturating_sub(neighbours);
        let keys = &self.keys()[first..(next + 1 + neighbours).min(self.keys().len())];
        let values = keys.iter().map(|key| evaluate(&key.value)).collect::<Result<Vec<_>>>()?;
        let segment = next - 1 - first;
        if matches!(values[segment], Value::Text(_) | Value::Boolean(_)) && values[segment].color().is_err() {
            return Ok(values[segment].clone());
        }

        let frames: Vec<f64> = keys.iter().map(Key::time).collect();
        let time = (frame - frames[segment]) / (frames[segment + 1] - frames[segment]);
        blend(&values, |parts| match parts {
            [from, end] => from + (end - from) * to.law.progress(time),
            _ => monotone_cubic(&frames, parts, segment, time),
        })
        .at(&to.value.span)
    }
}

/// Combines numbers, or colours component by component. As in CSS, each colour counts by its alpha, so that the way to
/// a clear colour does not pass through its black.
pub(crate) fn blend(values: &[Value], combine: impl Fn(&[f64]) -> f64) -> Result<Value> {
    if let Value::Number(_) = values[0] {
        return Ok(combine(&values.iter().map(Value::number).collect::<Result<Vec<_>>>()?).into());
    }
    let colors = values.iter().map(Value::color).collect::<Result<Vec<_>>>()?;
    let combined = |part: &dyn Fn(&Color) -> f64| combine(&colors.iter().map(part).collect::<Vec<_>>());
    let alpha = combined(&|color| color.0[3]);
    let channel = |index: usize| match index {
        3 => alpha,
        _ if alpha > 0.0 => combined(&|color| color.0[index] * color.0[3]) / alpha,
        _ => combined(&|color| color.0[index]),
    };
    Ok(Value::Color(Color(std::array::from_fn(|index| channel(index).clamp(0.0, 1.0)))))
}

/// Fritsch and Butland's cubic, which never overshoots a key, on one segment of three or four points.
fn monotone_cubic(x: &[f64], y: &[f64], segment: usize, time: f64) -> f64 {
    let width = |at: usize| x[at + 1] - x[at];
    let secant = |at: usize| (y[at + 1] - y[at]) / width(at);
    // At an end, the slope of the parabola through three points, held back if it would overshoot.
    let end = |near: usize, far: usize| {
        let slope = secant(near) + (secant(near) - secant(far)) * width(near) / (width(near) + width(far));
        slope.max((3.0 * secant(near)).min(0.0)).min((3.0 * secant(near)).max(0.0))
    };
    let slope = |at: usize| {
        if at == 0 {
            end(0, 1)
        } else if at == x.len() - 1 {
            end(at - 1, at - 2)
        } else if secant(at - 1) * secant(at) > 0.0 {
            let before = 2.0 * width(at) + width(at - 1);
            let after = width(at) + 2.0 * width(at - 1);
            (before + after) / (before / secant(at - 1) + after / secant(at))
        } else {
            0.0
        }
    };
    let rest = 1.0 - time;
    let chord = secant(segment);
    let bulge = time * rest * (rest * (slope(segment) - chord) - time * (slope(segment + 1) - chord));
    y[segment] + width(segment) * (chord * time + bulge)
}
