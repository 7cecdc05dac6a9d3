//! Where an axis has its ticks, and what they say.

use std::f64::consts::PI;

use flyby_animation::{date, show_number};
use flyby_film::{Scale, ScaleKind};

use crate::library::captions::Caption;

const MOST_TICKS: usize = 200;
const YEAR: f64 = 365.25;

pub(super) struct Tick {
    pub value: f64,
    /// A minor tick has none.
    pub label: Option<Caption>,
}

/// The least of 1, 2 or 5 times a power of ten that is at least so large.
pub(super) fn round_step(least: f64) -> f64 {
    let power = libm::pow(10.0, libm::log10(least).floor());
    [1.0, 2.0, 5.0]
        .map(|factor| factor * power)
        .into_iter()
        .find(|step| *step >= least * (1.0 - 1e-9))
        .unwrap_or(10.0 * power)
}

fn multiples(step: f64, [low, high]: [f64; 2]) -> impl Iterator<Item = f64> {
    let first = (low / step - 1e-7).ceil();
    (0..MOST_TICKS)
        .map(move |index| (first + index as f64) * step + 0.0)
        .take_while(move |value| *value <= high + 1e-7 * step)
}

/// A number with a true minus, so many decimals, and its thousands parted if it has five digits or more.
pub(super) fn fixed(value: f64, decimals: usize, parts_thousands: bool) -> String {
    let text = format!("{:.decimals$}", value.abs());
    let (whole, fraction) = text.split_at(text.find('.').unwrap_or(text.len()));
    let is_parted = |index: usize| parts_thousands && index > 0 && (whole.len() - index).is_multiple_of(3);
    let digits: String = whole
        .char_indices()
        .flat_map(|(index, digit)| is_parted(index).then_some('\u{202f}').into_iter().chain([digit]))
        .collect();
    let sign = if value < 0.0 && text.contains(|c| ('1'..='9').contains(&c)) { "−" } else { "" };
    format!("{sign}{digits}{fraction}")
}

/// The fewest decimals, up to six, that show a number.
pub(super) fn decimals_of(value: f64) -> usize {
    let shows = |count: &i32| {
        let scaled = value * 10f64.powi(*count);
        (scaled - scaled.round()).abs() <= 1e-6 * scaled.abs()
    };
    (0..6).find(shows).unwrap_or(6) as usize
}

fn scientific(value: f64) -> Caption {
    let text = format!("{:e}", show_number(value, 9).parse().unwrap_or(value)).replace('-', "−");
    let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    let text = match digits {
        "0" => "0".into(),
        "1" => format!("10^{exponent}^"),
        _ => format!("{digits}×10^{exponent}^"),
    };
    Caption { text, is_styled: true }
}

/// A multiple of π over a small number, if a step is one.
fn in_turns(value: f64, step: f64) -> Option<Caption> {
    let is_whole = |number: f64| (number - number.round()).abs() < 1e-7;
    (1..=12).find(|&parts| is_whole(step / PI * f64::from(parts))).filter(|_| step > 0.2)?;
    let parts = (1..=12).find(|&parts| is_whole(value / PI * f64::from(parts)))?;
    let count = (value / PI * f64::from(parts)).round();
    let times = fixed(count, 0, false);
    let top = if count == 0.0 {
        times
    } else if count.abs() == 1.0 {
        times.replace('1', "π")
    } else {
        times + "π"
    };
    Some(Caption::plain(if parts == 1 { top } else { format!("{top}/{parts}") }))
}

fn linear(ends: [f64; 2], step: f64) -> Vec<Tick> {
    let largest = ends[0].abs().max(ends[1].abs());
    let decimals = decimals_of(step).min(2 + (-libm::log10(step)).ceil().max(0.0) as usize);
    let label = |value: f64| match in_turns(value, step) {
        Some(caption) => caption,
        None if !(1e-5..1e10).contains(&step) => scientific(value),
        None => Caption::plain(fixed(value, if value == 0.0 { 0 } else { decimals }, largest >= 1e4)),
    };
    multiples(step, ends).map(|value| Tick { value, label: Some(label(value)) }).collect()
}

/// `room` is how many labels fit.
fn logarithmic([low, high]: [f64; 2], room: f64) -> Vec<Tick> {
    let decades = libm::log10(high / low);
    if decades < 0.9 {
        return linear([low, high], round_step((high - low) / (0.7 * room)));
    }
    let stride = round_step(decades / room).max(1.0);
    let is_plain = low >= 0.99e-3 && high <= 1.01e5;
    let label = |value: f64| {
        if is_plain { Caption::plain(fixed(value, decimals_of(value), high >= 1e4)) } else { scientific(value) }
    };
    let mut ticks = Vec::new();
    for exponent in multiples(stride, [libm::log10(low).floor(), libm::log10(high)]) {
        for digit in 1..=if decades <= 0.8 * room { 9u8 } else { 1 } {
            let value = f64::from(digit) * libm::pow(10.0, exponent);
            let is_named = digit == 1 || (3.0 * decades <= room && [2, 5].contains(&digit));
            ticks.extend(
                (low * (1.0 - 1e-9)..=high * (1.0 + 1e-9))
                    .contains(&value)
                    .then(|| Tick { value, label: is_named.then(|| label(value)) }),
            );
        }
    }
    ticks
}

/// Ticks on whole years, months, days, hours, minutes or seconds of UTC, at least so many days apart.
fn dates([low, high]: [f64; 2], least: f64) -> Option<Vec<Tick>> {
    let field = |time: f64, pattern: &str| date::format(time, pattern).ok()?.parse::<f64>().ok();
    // Leap seconds move a tick by a moment, which must not lose one that stands on an end.
    let slack = (1e-4 * (high - low)).min(1e-3);
    let times: Vec<f64> = if least > 14.0 {
        let step = [1.0, 2.0, 3.0, 6.0]
            .into_iter()
            .find(|months| months * 30.5 >= least)
            .unwrap_or(12.0 * round_step(least / YEAR).max(1.0));
        let month = |time: f64| Some(12.0 * field(time, "%Y")? + field(time, "%m")? - 1.0);
        let first_day =
            |month: f64| date::parse(&format!("{:04}-{:02}-01", (month / 12.0).floor(), month % 12.0 + 1.0)).ok();
        multiples(step, [month(low)?, month(high + slack)?]).filter_map(first_day).collect()
    } else {
        let seconds = [
            1, 2, 5, 15, 30, 60, 120, 300, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200, 86_400, 172_800, 604_800,
            1_209_600,
        ];
        let step = seconds.map(|seconds| f64::from(seconds) / 86_400.0).into_iter().find(|step| *step >= least)?;
        let midnight = date::parse(&date::format(low, "%Y-%m-%d").ok()?).ok()?;
        multiples(step, [low - midnight - slack, high - midnight + slack]).map(|days| midnight + days).collect()
    };
    let times: Vec<f64> = times.into_iter().filter(|time| (low - slack..=high + slack).contains(time)).collect();
    // A label has a second line for the larger unit, where that changes.
    let (small, large) = match least {
        183.1.. => ("%Y", ""),
        14.01.. => ("%b", "%Y"),
        0.501.. => ("%-d %b", "%Y"),
        0.000_35.. => ("%H:%M", "%-d %b %Y"),
        _ => ("%H:%M:%S", "%-d %b %Y"),
    };
    let is_undated = high - low < 2.0 && date::format(low + slack, "%Y-%m-%d").ok()? == date::DAY_OF_CLOCKS;
    let large = if is_undated { "" } else { large };
    let mut last = String::new();
    let tick = |value: f64| {
        let [own, wider] = [small, large]
            .map(|pattern| date::format(value + 2e-5 * least.min(1.0).floor(), pattern).unwrap_or_default());
        let text = if wider == last { own } else { format!("{own}\n{wider}") };
        last = wider;
        Tick { value, label: Some(Caption::plain(text)) }
    };
    Some(times.into_iter().map(tick).collect())
}

/// The ticks of a scale, for which `room` labels fit unless a `step` is given.
pub(super) fn of(scale: &Scale, room: f64, step: Option<f64>) -> Vec<Tick> {
    let ends = [scale.from.min(scale.to), scale.from.max(scale.to)];
    let least = (ends[1] - ends[0]) / room.max(2.0);
    match (scale.kind, step) {
        (ScaleKind::Date, _) => dates(ends, step.unwrap_or(least)).unwrap_or_default(),
        (ScaleKind::Log, None) => logarithmic(ends, room.max(2.0)),
        // These numbers are likely to be years, which have no fractions.
        (_, None) if ends[0] >= 1000.0 && ends[1] <= 2500.0 && ends[1] - ends[0] >= 2.0 => {
            linear(ends, round_step(least).max(1.0))
        }
        _ => linear(ends, step.unwrap_or(round_step(least))),
    }
}

/// The round ends of an axis that holds these values, and for which `room` labels fit.
pub(super) fn around(kind: ScaleKind, [low, high]: [f64; 2], room: f64) -> [f64; 2] {
    match kind {
        ScaleKind::Log => [libm::log10(low * (1.0 + 1e-9)).floor(), libm::log10(high * (1.0 - 1e-9)).floor() + 1.0]
            .map(|power| libm::pow(10.0, power)),
        _ if high - low <= 1e-12 * high.abs() => {
            let margin = if kind == ScaleKind::Date || high == 0.0 { 1.0 } else { round_step(high.abs() / 2.0) };
            [low - margin, high + margin]
        }
        ScaleKind::Date => [low, high],
        ScaleKind::Linear => {
            let step = round_step((high - low) / room.max(2.0));
            [(low / step + 1e-7).floor() * step, (high / step - 1e-7).ceil() * step]
        }
    }
}
