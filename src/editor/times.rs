//! Rewrites a time in the way that it was written: in frames, in seconds, or from a cue.

use flyby_animation::{Expression, Formula, Pauses};
use flyby_language::frames_in;

/// Times that are nearer than this many frames are the same.
pub(crate) const SLACK: f64 = 1e-6;

/// Whether a time as it stands in the text is in seconds.
pub(crate) fn is_in_seconds(text: &str) -> bool {
    text.split([' ', '(', ')']).any(|word| {
        word.strip_suffix(['s', 'S']).is_some_and(|digits| {
            digits.ends_with(|c: char| c.is_ascii_digit()) && !digits.contains(char::is_alphabetic)
        })
    })
}

/// Some frames as a script has them. A time between two frames can only be written in seconds.
pub(crate) fn spell_time(frames: f64, in_seconds: bool, fps: f64) -> String {
    if !in_seconds && (frames - frames.round()).abs() < SLACK {
        return format!("{}", frames.round() + 0.0);
    }
    let mut spelt = (0..=12).map(|decimals| format!("{:.decimals$}", frames / fps));
    let reads_back =
        |text: &String| text.parse().is_ok_and(|seconds| (frames_in(seconds, fps) - frames).abs() < SLACK / 10.0);
    let exact = spelt.clone().find(reads_back);
    format!("{}s", exact.or(spelt.next_back()).unwrap_or_default())
}

/// Some frames as a person would write them: in seconds if that takes few digits.
pub(crate) fn tidy_time(frames: f64, fps: f64) -> String {
    let seconds = spell_time(frames, true, fps);
    let is_short = seconds.split_once('.').is_none_or(|(_, decimals)| decimals.len() <= "25s".len());
    if is_short && frames != 0.0 { seconds } else { spell_time(frames, false, fps) }
}

/// The text that makes a formula come to `wanted` frames, where it now comes to `now`. What hangs on a cue still does.
pub(crate) fn respelt(formula: &Formula, now: f64, wanted: f64, in_seconds: bool, fps: f64) -> String {
    if formula.is_constant() {
        return spell_time(wanted, is_in_seconds(formula.span.text()), fps);
    }
    let frames = |own: &Formula| match &own.expression {
        Expression::Seconds { frames, .. } => Some(*frames),
        Expression::Constant(value) => value.number().ok(),
        _ => None,
    };
    let (base, offset, in_seconds) = match &formula.expression {
        Expression::Call(function, arguments)
            if let ([base, last], "+" | "-") = (&arguments[..], function.name)
                && let Some(offset) = frames(last) =>
        {
            (base, if function.name == "+" { offset } else { -offset }, is_in_seconds(last.span.text()))
        }
        _ => (formula, 0.0, in_seconds),
    };
    spell_offset(base.span.text(), offset + wanted - now, in_seconds, fps)
}

/// The time that is so many frames after another.
pub(crate) fn spell_offset(base: &str, offset: f64, in_seconds: bool, fps: f64) -> String {
    let sign = if offset > 0.0 { '+' } else { '-' };
    if offset.abs() < SLACK {
        base.into()
    } else {
        format!("({sign} {base} {})", spell_time(offset.abs(), in_seconds, fps))
    }
}

/// The option that gives some pauses, after a space; or nothing if there are none.
pub(crate) fn spell_pauses(pauses: &Pauses, in_seconds: bool, fps: f64) -> String {
    let times = pauses
        .0
        .iter()
        .flat_map(|pause| [pause.at, pause.length])
        .map(|frames| format!(" {}", spell_time(frames, in_seconds, fps)));
    if pauses.0.is_empty() { String::new() } else { format!(" pause{}", times.collect::<String>()) }
}
