//! Vector tables from JPL's Horizons system, labelled or as CSV.

use glam::DVec3;

use super::model::text;
use crate::anim::date::{self, DAY};
use crate::source::{Result, fail, quoted};
use crate::space::{AU, State, j2000_from_ecliptic};

/// The name of the table's centre, and its rows on J2000 equatorial axes.
pub(crate) fn read(bytes: &[u8]) -> Result<(String, Vec<State>)> {
    let text = text(bytes)?.replace('\u{a0}', " ");
    let Some((head, rest)) = text.split_once("$$SOE") else {
        fail!("it has no $$SOE line; save a whole Vector Table from Horizons")
    };
    let Some((body, _)) = rest.split_once("$$EOE") else { fail!("it has no $$EOE line; is it cut short?") };
    let field = |name: &str| {
        let value = |line: &str| {
            line.split_once(':')
                .filter(|(key, _)| key.trim().to_lowercase().starts_with(name))
                .map(|it| it.1.trim().to_lowercase())
        };
        head.lines().filter_map(value).collect::<Vec<_>>().join(" ")
    };
    if !head.contains("JDTDB") && !head.contains("JDCT") || !head.split([',', ' ', '\t', '\n']).any(|word| word == "X")
    {
        fail!("it is not a table of X, Y and Z against JDTDB; ask Horizons for a Vector Table in TDB");
    }
    let (centre, site, frame) =
        (field("center body name"), field("center-site"), field("reference frame") + &field("coordinate syst"));
    if centre.is_empty() || !(site.is_empty() || site.contains("center") || site.contains("geocentric")) {
        fail!("it is not from the centre of a body; ask Horizons for one such as @sun");
    }
    if frame.is_empty() || frame.contains("1950") || frame.contains("of date") || frame.contains("body") {
        fail!("its frame is {}; ask Horizons for ICRF or the ecliptic of J2000", quoted(&frame));
    }
    let (length, duration) = match field("output units").split([' ', ',']).next() {
        Some("km-s") => (1.0, 1.0 / DAY),
        Some("km-d") => (1.0, 1.0),
        Some("au-d") => (AU, 1.0),
        _ => fail!("it does not give its units as KM-S, KM-D or AU-D; keep the header that Horizons writes"),
    };
    let turn = if frame.contains("ecliptic") { j2000_from_ecliptic() } else { glam::DMat3::IDENTITY } * length;

    // A record starts at its date, and has the numbers after that.
    let mut records: Vec<(usize, Vec<f64>)> = Vec::new();
    for (line, number) in body.lines().zip(head.matches('\n').count() + 1..) {
        let dated = line.contains("A.D.") || line.contains("B.C.");
        let words = line
            .split([',', '=', ' ', '\t', '"'])
            .filter(|word| !word.is_empty() && !word.starts_with(char::is_alphabetic));
        let words = words.enumerate().filter(|(at, _)| !dated || !(1..=2).contains(at)).map(|it| it.1);
        records.extend(dated.then(|| (number, Vec::new())));
        for word in words {
            match (word.parse::<f64>().ok().filter(|it| it.abs() < 1e15), records.last_mut()) {
                (Some(value), Some((_, numbers))) => numbers.push(value),
                _ => fail!("line {number} has {} where a number or a date is needed", quoted(word)),
            }
        }
    }
    let (has_speeds, mut states) = (head.contains("VX"), Vec::<State>::new());
    for (line, numbers) in records {
        if numbers.len() < if has_speeds { 7 } else { 4 } {
            fail!("the row at line {line} lacks some of its numbers");
        }
        if date::checked(numbers[0]).is_err() || states.last().is_some_and(|last| last.time >= numbers[0]) {
            fail!("the date at line {line} is out of range, or not after the one before it");
        }
        let velocity = has_speeds.then(|| turn * DVec3::from_slice(&numbers[4..]) / duration);
        states.push(State { time: numbers[0], position: turn * DVec3::from_slice(&numbers[1..]), velocity });
    }
    if states.len() < 2 {
        fail!("it has fewer than two rows; ask Horizons for a longer span");
    }
    let name = centre.split(['(', '{']).next().unwrap_or_default().trim();
    let name = match name {
        "earth-moon barycenter" => "emb",
        "solar system barycenter" => "ssb",
        _ => name.trim_end_matches(" barycenter"),
    };
    Ok((name.into(), states))
}
