//! A stroke's shape as a few Fourier coefficients of its length.
//!
//! They are exact for a polyline, and do not hang on where its points lie along it. Starting a closed stroke elsewhere
//! only turns them, so the best start is a search in one smooth variable. An open stroke is walked there and back.

use std::f64::consts::{PI, TAU};

use flyby_base::Ordered;
use glam::{DVec2, Vec4Swizzles};

use super::motion::{Similarity, angle, conjugate};
use super::{Stroke, line};

const WAVES: usize = 6;
const STARTS: usize = 32;

pub(crate) struct Signature {
    pub centre: DVec2,
    /// The Fourier terms for 1, 2, … turns forwards, and backwards.
    waves: [[DVec2; 2]; WAVES],
    /// The root mean square distance from its centre.
    pub size: f64,
    pub length: f64,
    pub closed: bool,
    /// It is closed, or all but.
    pub is_loop: bool,
    /// Above 0 if it runs anticlockwise.
    sense: f64,
    /// The strengths of its first waves, which no motion changes.
    form: [f64; 8],
}

/// How the second of two strokes is walked, to keep step with the first.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Alignment {
    pub reversed: bool,
    /// A share of its length, if it is closed.
    pub start: f64,
}

#[derive(Clone, Copy)]
pub(crate) struct Fit {
    pub alignment: Alignment,
    pub motion: Similarity,
    /// What the motion leaves unexplained, from 0 to 1.
    pub misfit: f64,
}

impl Signature {
    pub fn of(stroke: &Stroke) -> Self {
        let points = stroke.unrolled();
        let length = line::length(&points);
        let closed = stroke.closed;
        let mut centre = DVec2::ZERO;
        let mut waves = [[DVec2::ZERO; 2]; WAVES];
        let round = if closed { length } else { 2.0 * length };
        let mut gone = 0.0;
        let mut heading = DVec2::ZERO;
        // Its second derivative is an impulse at each corner.
        let mut corner = |change: DVec2, gone: f64| {
            let step = DVec2::from_angle(-TAU * gone / round);
            let mut phase = DVec2::X;
            for (index, [forwards, backwards]) in waves.iter_mut().enumerate() {
                phase = phase.rotate(step);
                let change = change * (-round / (TAU * (index + 1) as f64).powi(2));
                let both = if closed {
                    [change.rotate(phase), change.rotate(conjugate(phase))]
                } else {
                    [change * (2.0 * phase.x); 2]
                };
                *forwards += both[0];
                *backwards += both[1];
            }
        };
        for [a, b] in points.array_windows().filter(|[a, b]| a.xy() != b.xy()) {
            let (next, step) = (b.xy() - a.xy()).normalize_and_length();
            corner(next - heading, gone);
            centre += a.xy().midpoint(b.xy()) * (step / length);
            gone += step;
            heading = next;
        }
        if length > 0.0 {
            corner(-heading, gone);
        }

        let size = waves.as_flattened().iter().map(|wave| wave.length_squared()).sum::<f64>().sqrt();
        let sense = waves[0][0].length() - waves[0][1].length();
        let form =
            std::array::from_fn(|at| waves[at / 2][(at + usize::from(sense < 0.0)) % 2].length() / size.max(1e-300));
        let is_loop = closed || points[0].xy().distance(points[points.len() - 1].xy()) < 0.15 * length;
        Self {
            centre: if length > 0.0 { centre } else { points[0].xy() },
            waves,
            size,
            length,
            closed,
            is_loop,
            sense,
            form,
        }
    }

    /// Gives 0 for strokes of one shape, however they lie, and about 1 for a line and a circle.
    pub fn unlikeness(&self, other: &Self) -> f64 {
        self.form.iter().zip(other.form).map(|(a, b)| (a - b).abs()).sum()
    }

    pub fn is_straight(&self) -> bool {
        !self.closed && self.form[2] + self.form[6] < 0.01 && self.size > self.length * 0.28
    }

    /// The way from its first end to its last, about; nothing if it is closed.
    pub fn span(&self) -> DVec2 {
        if self.closed { DVec2::ZERO } else { -self.waves[0][0] }
    }

    /// The sum that a motion's factor is fitted to.
    pub fn correlation(&self, other: &Self, Alignment { reversed, start }: Alignment) -> DVec2 {
        let step =
            if self.closed { DVec2::from_angle(TAU * start) } else { DVec2::X * if reversed { -1.0 } else { 1.0 } };
        let mut phase = DVec2::X;
        let mut sum = DVec2::ZERO;
        let side = usize::from(reversed);
        for (own, theirs) in self.waves.iter().zip(&other.waves) {
            phase = phase.rotate(step);
            sum += conjugate(own[side]).rotate(theirs[0]).rotate(phase)
                + conjugate(own[1 - side]).rotate(theirs[1]).rotate(conjugate(phase));
        }
        sum
    }

    /// The alignments at which `cost`, of their correlation, dips; the lowest first, and at most `most`.
    fn dips(&self, other: &Self, most: usize, cost: impl Fn(DVec2) -> f64) -> Vec<Alignment> {
        let at = |reversed, start| cost(self.correlation(other, Alignment { reversed, start }));
        // Walked against each other, a shape would turn inside out, unless it has no inside.
        let is_round = self.closed && (self.sense * other.sense).abs() > 0.01 * self.size * other.size;
        let mut found = Vec::new();
        for reversed in
            [false, true].into_iter().filter(|&reversed| !is_round || reversed == (self.sense * other.sense < 0.0))
        {
            if !self.closed {
                found.push((at(reversed, 0.0), reversed, 0.0));
                continue;
            }
            let costs: [f64; STARTS] = std::array::from_fn(|index| at(reversed, index as f64 / STARTS as f64));
            let dips = (0..STARTS)
                .filter(|&index| costs[index] <= costs[(index + 1) % STARTS].min(costs[(index + STARTS - 1) % STARTS]));
            found.extend(dips.map(|index| (costs[index], reversed, index as f64 / STARTS as f64)));
        }
        found.order_by(|a, b| a.0.total_cmp(&b.0));
        let refined = |(mut lowest, reversed, mut start): (f64, bool, f64)| {
            for halving in (1..=26).filter(|_| self.closed) {
                let step = libm::ldexp(1.0 / STARTS as f64, -halving);
                let better = [start - step, start + step]
                    .into_iter()
                    .map(|place| (at(reversed, place), place))
                    .find(|tried| tried.0 < lowest);
                (lowest, start) = better.unwrap_or((lowest, start));
            }
            Alignment { reversed, start: start.rem_euclid(1.0) }
        };
        found.into_iter().take(most).map(refined).collect()
    }

    fn misfit(&self, other: &Self, correlation: DVec2) -> f64 {
        let both = self.size * other.size;
        if both > 0.0 { (1.0 - (correlation / both).length_squared()).max(0.0).sqrt() } else { 0.0 }
    }

    pub fn fit(&self, other: &Self, alignment: Alignment) -> Fit {
        let correlation = self.correlation(other, alignment);
        let factor = correlation.normalize_or(DVec2::X) * (other.length / self.length);
        Fit {
            alignment,
            motion: Similarity::taking(self.centre, other.centre, factor),
            misfit: self.misfit(other, correlation),
        }
    }

    /// The likeliest ways onto a stroke of the same kind. `reluctance` is the cost of a half turn from `expected`.
    pub fn fits(&self, other: &Self, most: usize, expected: DVec2, reluctance: f64) -> Vec<Fit> {
        let cost =
            |sum: DVec2| self.misfit(other, sum) + reluctance * angle(sum.rotate(conjugate(expected))).abs() / PI;
        self.dips(other, most, cost).into_iter().map(|alignment| self.fit(other, alignment)).collect()
    }

    /// How far a motion leaves it from another stroke, as a root mean square, and the alignment that gives that.
    pub fn distance(&self, motion: &Similarity, other: &Self) -> (f64, Alignment) {
        let gain = |sum: DVec2| sum.dot(motion.factor);
        let alignment = self.dips(other, 1, |sum| -gain(sum)).pop().unwrap_or_default();
        let waves = (motion.factor.length() * self.size).powi(2) + other.size.powi(2)
            - 2.0 * gain(self.correlation(other, alignment));
        ((waves.max(0.0) + motion.of(self.centre).distance_squared(other.centre)).sqrt(), alignment)
    }

    /// Whether the other is its own mirror image, top to bottom or side to side.
    pub fn mirrors(&self, other: &Self, reversed: bool) -> bool {
        let image = Self { waves: self.waves.map(|both| both.map(conjugate)), ..*self };
        !self.closed && image.fit(other, Alignment { reversed, start: 0.0 }).misfit < 0.06
    }
}
