//! Calendar dates in UTC, to and from Julian dates in TDB.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::Offset;
use serde::Deserialize;

use crate::anim::show_number;
use crate::asset::builtin::table;
use crate::source::{Result, fail, quoted};

pub const J2000: f64 = 2_451_545.0;
pub const DAY: f64 = 86_400.0;
const UNIX_EPOCH: f64 = 2_440_587.5;
/// The years 1950 to 2050, to which the orbits were fitted.
pub const FITTED: RangeInclusive<f64> = 2_433_282.5..=2_470_172.5;
/// The years 1 to 9998.
const ALLOWED: RangeInclusive<f64> = 1_721_425.5..=5_373_119.5;

const DAY_FORMATS: [&str; 8] =
    ["%Y-%m-%d", "%Y/%m/%d", "%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y", "%Y-%b-%d", "%d-%b-%Y"];

/// From each Unix time on, TAI - UTC in seconds.
static LEAPS: LazyLock<Vec<(f64, f64)>> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct Row {
        from_utc_date: String,
        tai_minus_utc_s: f64,
    }
    let leap = |row: Row| Some((unix_seconds(row.from_utc_date.parse().ok()?)?, row.tai_minus_utc_s));
    table!("orbits/leap_seconds.csv").into_iter().filter_map(leap).collect()
});

fn unix_seconds(utc: DateTime) -> Option<f64> {
    Some(Offset::UTC.to_timestamp(utc).ok()?.as_duration().as_secs_f64())
}

fn tdb_minus_utc(unix_seconds: f64) -> f64 {
    32.184 + LEAPS.iter().rev().find(|(from, _)| *from <= unix_seconds).unwrap_or(&LEAPS[0]).1
}

/// Reads `1981-08-26T03:24`, `Aug 26 1981 03:24`, `26 August 1981` and the like.
pub fn parse(text: &str) -> Result<f64> {
    let seconds = match text.parse::<Timestamp>() {
        Ok(instant) => Some(instant.as_duration().as_secs_f64()),
        Err(_) => calendar(text).and_then(unix_seconds),
    };
    if let Some(seconds) = seconds {
        return checked(UNIX_EPOCH + (seconds + tdb_minus_utc(seconds)) / DAY);
    }
    let fields: Vec<&str> = text.split(['/', '.', '-', ' ']).collect();
    if fields.len() >= 3 && fields[..2].iter().all(|field| field.len() <= 2 && field.parse::<u8>().is_ok()) {
        fail!("in {}, day and month could be either way round; put the year first, as in 1981-08-26", quoted(text));
    }
    if text.starts_with('-') || text.to_lowercase().contains("bc") {
        fail!("{} lies outside the years 1 to 9998; choose a later date", quoted(text));
    }
    fail!("{} is not a date in the calendar; write one like 1981-08-26T03:24 or \"Aug 26 1981\"", quoted(text))
}

fn calendar(text: &str) -> Option<DateTime> {
    let mut text = text.to_lowercase().replace(',', " ");
    if let Some(at) = text.find('t').filter(|&at| text[..at].ends_with(|c: char| c.is_ascii_digit()) && at > 4) {
        text.replace_range(at..=at, if text[at..].starts_with("th") { "t" } else { " " });
    }
    let words = text.split_whitespace().filter(|word| !["utc", "ut", "gmt"].contains(word));
    let (clock, day): (Vec<&str>, Vec<&str>) = words.partition(|word| word.contains(':'));
    let time = match clock[..] {
        [] => Time::midnight(),
        [clock] => ["%H:%M", "%H:%M:%S%.f"].iter().find_map(|format| Time::strptime(format, clock).ok())?,
        _ => return None,
    };
    let day = day.into_iter().map(plain_word).collect::<Vec<_>>().join(" ");
    // A year of fewer than four digits is more likely a slip than antiquity.
    let full_year = |date: &Date| day.contains(&format!("{:04}", date.year()));
    let date = DAY_FORMATS.iter().find_map(|format| Date::strptime(format, &day).ok().filter(full_year))?;
    Some(date.to_datetime(time))
}

/// "28th" as "28", "aug." as "aug" and "sept" as "sep".
fn plain_word(word: &str) -> &str {
    let ordinal = ["st", "nd", "rd", "th"].iter().find_map(|suffix| word.strip_suffix(suffix));
    match ordinal.filter(|day| day.parse::<u8>().is_ok()).unwrap_or(word.trim_end_matches('.')) {
        "sept" => "sep",
        word => word,
    }
}

pub fn checked(julian: f64) -> Result<f64> {
    if !ALLOWED.contains(&julian) {
        let number = show_number(julian, 12);
        fail!("the Julian date {number} lies outside the years 1 to 9998; write a date like 1981-08-26");
    }
    Ok(julian)
}

/// To the second.
fn utc(julian: f64) -> Option<DateTime> {
    let tdb = (julian - UNIX_EPOCH) * DAY;
    let seconds = tdb - tdb_minus_utc(tdb - tdb_minus_utc(tdb) + 0.5);
    Timestamp::from_second(seconds.round() as i64).ok().map(|instant| Offset::UTC.to_datetime(instant))
}

/// In UTC, by a pattern of `strftime`.
pub fn format(julian: f64, pattern: &str) -> Result<String> {
    match utc(checked(julian)?).map(|time| jiff::fmt::strtime::format(pattern, time)) {
        Some(Ok(text)) => Ok(text),
        _ => fail!("{} is not a pattern for dates; write one like \"%-d %B %Y %H:%M\"", quoted(pattern)),
    }
}

/// In UTC, to the second, leaving off what is zero.
pub fn show(julian: f64) -> String {
    let Some(time) = utc(julian) else { return show_number(julian, 15) };
    let format = match (time.hour(), time.minute(), time.second()) {
        (0, 0, 0) => "%Y-%m-%d",
        (_, _, 0) => "%Y-%m-%dT%H:%M",
        _ => "%Y-%m-%dT%H:%M:%S",
    };
    time.strftime(format).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_epoch_is_64_seconds_before_noon_in_utc() {
        assert!((parse("2000-01-01T11:58:55.816").unwrap() - J2000).abs() < 1e-8);
    }

    #[test]
    fn other_spellings_are_the_same_date() {
        let spellings = [
            "Aug 28 1981",
            "August 28, 1981",
            "28 Aug 1981",
            "28th august 1981",
            "AUG. 28TH, 1981 00:00 UTC",
            "1981/8/28",
            "1981-8-28",
            "1981-08-28 0:00",
            "1981-08-28t00:00:00",
            "1981-08-28T00:00Z",
            "1981-08-28T02:00+02:00",
            "1981-Aug-28",
        ];
        for text in spellings {
            assert_eq!(parse(text).map(show).map_err(|error| error.to_string()), Ok("1981-08-28".into()), "{text}");
        }
    }

    #[test]
    fn doubtful_dates_are_refused() {
        assert!(parse("01/02/1981").unwrap_err().message().contains("either way round"));
        for text in ["Feb 30 1981", "Aug 28 81", "1981-08-28T25:00", "Aug 28 1981 3:00 pm", ""] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
