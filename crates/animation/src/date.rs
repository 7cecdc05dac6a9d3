//! Calendar dates in UTC, to and from Julian dates in TDB.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use flyby_base::{Result, fail, quoted, table};
use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::Offset;
use serde::Deserialize;

use crate::show_number;

/// The day on which a table's times of day are put, when they have no date.
pub const DAY_OF_CLOCKS: &str = "2000-01-01";

pub const J2000: f64 = 2_451_545.0;
pub const DAY: f64 = 86_400.0;
const UNIX_EPOCH: f64 = 2_440_587.5;
/// The years 1950 to 2050, to which the orbits were fitted.
pub const FITTED: RangeInclusive<f64> = 2_433_282.5..=2_470_172.5;
/// The years 1 to 9998.
const ALLOWED: RangeInclusive<f64> = 1_721_425.5..=5_373_119.5;

const DAY_FORMATS: [&str; 8] =
    ["%Y-%m-%d", "%Y/%m/%d", "%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y", "%Y-%b-%d", "%d-%b-%Y"];

/// Each row is a Unix time, and TAI - UTC in seconds from then on.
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

/// Names of time zones, with their hours and minutes ahead of UTC. Many are shared between countries, so a date that
/// has one is not read; the message gives the likeliest offset.
const ZONES: &str = "est -05:00 edt -04:00 cst -06:00 cdt -05:00 mst -07:00 mdt -06:00 pst -08:00 pdt -07:00 akst -09:00 \
    akdt -08:00 hst -10:00 ast -04:00 adt -03:00 nst -03:30 ndt -02:30 brt -03:00 art -03:00 wet +00:00 west +01:00 \
    bst +01:00 cet +01:00 cest +02:00 mez +01:00 mesz +02:00 eet +02:00 eest +03:00 msk +03:00 wat +01:00 sast +02:00 \
    eat +03:00 pkt +05:00 ist +05:30 wib +07:00 sgt +08:00 hkt +08:00 awst +08:00 jst +09:00 kst +09:00 acst +09:30 \
    aest +10:00 aedt +11:00 nzst +12:00 nzdt +13:00";

/// What to write in place of a word, if it names a time zone.
pub fn zone_advice(word: &str) -> Option<String> {
    let name = word.trim_matches(['(', ')', '[', ']']);
    let mut zones = ZONES.split_whitespace().skip_while(|zone| !zone.eq_ignore_ascii_case(name));
    match zones.next().filter(|zone| zone.starts_with(char::is_alphabetic)).and(zones.next()) {
        Some(offset) => {
            Some(format!("{} names a time zone; write its offset from UTC instead: {offset}", quoted(name)))
        }
        None if name.contains('/') && name.starts_with(char::is_alphabetic) => Some(format!(
            "{} names a time zone; write its offset from UTC on that day instead, like -05:00",
            quoted(name)
        )),
        None => None,
    }
}

/// Reads `1981-08-26T03:24`, `Aug 26 1981 3:24 pm -05:00`, `26 August 1981` and the like.
pub fn parse(text: &str) -> Result<f64> {
    let seconds = match text.parse::<Timestamp>() {
        Ok(instant) => Some(instant.as_duration().as_secs_f64()),
        Err(_) => match WrittenDate::of(text) {
            Some(written) => written.unix_seconds(text)?,
            None => None,
        },
    };
    if let Some(seconds) = seconds {
        return checked(UNIX_EPOCH + (seconds + tdb_minus_utc(seconds)) / DAY);
    }
    if let Some(advice) = text.split_whitespace().skip(1).find_map(zone_advice) {
        fail!("{advice}");
    }
    if text.starts_with('-') || text.to_lowercase().contains("bc") {
        fail!("{} lies outside the years 1 to 9998; choose a later date", quoted(text));
    }
    fail!("{} is not a date in the calendar; write one like 1981-08-26T03:24 or \"Aug 26 1981\"", quoted(text))
}

/// The parts of a date as people write it.
struct WrittenDate {
    /// The words that are left for the day.
    day: String,
    time: Time,
    seconds_ahead: f64,
}

/// The seconds in an offset such as `-05:00`, `+0530` or `-5`.
fn offset(word: &str) -> Option<f64> {
    let digits = word.strip_prefix(['+', '-'])?;
    let (hours, minutes) = digits.split_once(':').unwrap_or(match digits.len() {
        4 => digits.split_at_checked(2)?,
        _ => (digits, "0"),
    });
    let hours = hours.parse::<u8>().ok()?;
    let minutes = minutes.parse::<u8>().ok()?;
    let seconds = f64::from(hours) * 3600.0 + f64::from(minutes) * 60.0;
    (hours <= 14 && minutes < 60).then_some(if word.starts_with('-') { -seconds } else { seconds })
}

impl WrittenDate {
    fn of(text: &str) -> Option<Self> {
        let mut text = text.to_lowercase().replace(',', " ").replace(['−', '–'], "-");
        text = text.replace("a.m.", "am").replace("p.m.", "pm");
        if let Some(at) = text.find('t').filter(|&at| text[..at].ends_with(|c: char| c.is_ascii_digit()) && at > 4) {
            text.replace_range(at..=at, if text[at..].starts_with("th") { "t" } else { " " });
        }
        let mut day = Vec::<&str>::new();
        let mut clock = None::<String>;
        let mut seconds_ahead = None;
        for word in text.split_whitespace().filter(|word| !["utc", "ut", "gmt", "z", "at"].contains(word)) {
            let zoned = word.strip_prefix("utc").or(word.strip_prefix("gmt"));
            // A bare signed number is an offset only in full, so that it cannot be the value after a date.
            let is_offset = zoned.is_some() || word.starts_with(['+', '-']) && word.len() >= 5 && clock.is_some();
            if is_offset {
                seconds_ahead.replace(offset(zoned.unwrap_or(word))?).is_none().then_some(())?;
            } else if ["am", "pm"].contains(&word) {
                clock = Some(clock.or_else(|| Some(day.pop()?.to_owned()))? + word);
            } else if word.contains(':') || word.ends_with("am") || word.ends_with("pm") {
                let (own, zone) = word.split_at(word.find(['+', '-']).unwrap_or(word.len()));
                seconds_ahead = if zone.is_empty() { seconds_ahead } else { Some(offset(zone)?) };
                clock.replace(own.trim_end_matches('z').to_owned()).is_none().then_some(())?;
            } else {
                day.push(plain_word(word));
            }
        }
        let formats = ["%H:%M", "%H:%M:%S%.f", "%I:%M%p", "%I:%M:%S%.f%p", "%I%p"];
        let time = match clock {
            None => Time::midnight(),
            Some(clock) => formats.iter().find_map(|format| Time::strptime(format, &clock).ok())?,
        };
        Some(Self { day: day.join(" "), time, seconds_ahead: seconds_ahead.unwrap_or(0.0) })
    }

    /// `None` if its words are no day. `text` is all of it, for a message.
    fn unix_seconds(&self, text: &str) -> Result<Option<f64>> {
        // A year of fewer than four digits is more likely a slip than antiquity.
        let has_full_year = |date: &Date| self.day.contains(&format!("{:04}", date.year()));
        let read = |format: &str, day: &str| Date::strptime(format, day).ok().filter(has_full_year);
        let slashed = self.day.replace(['.', '-', ' '], "/");
        let date = match (read("%d/%m/%Y", &slashed), read("%m/%d/%Y", &slashed)) {
            (Some(one), Some(other)) if one != other => {
                fail!("in {}, day and month could be either way round; write {one} or {other}", quoted(text))
            }
            (one, other) => one.or(other).or_else(|| DAY_FORMATS.iter().find_map(|format| read(format, &self.day))),
        };
        Ok(date.and_then(|date| unix_seconds(date.to_datetime(self.time))).map(|local| local - self.seconds_ahead))
    }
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

/// Gives a Julian date in UTC, rounded to the second.
fn utc(julian: f64) -> Option<DateTime> {
    let tdb = (julian - UNIX_EPOCH) * DAY;
    let seconds = tdb - tdb_minus_utc(tdb - tdb_minus_utc(tdb) + 0.5);
    Timestamp::from_second(seconds.round() as i64).ok().map(|instant| Offset::UTC.to_datetime(instant))
}

/// Writes a Julian date in UTC, by a pattern of `strftime`.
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
            "1981-08-27 19:00 -05:00",
            "1981-08-27 19:00-0500",
            "August 27 1981 7:00 pm UTC-5",
            "Aug 28, 1981 at 5:30 a.m. GMT+05:30",
            "28 Aug 1981 12 AM",
            "28/08/1981",
            "8/28/1981",
            "28.08.1981 00:00",
        ];
        for text in spellings {
            assert_eq!(parse(text).map(show).map_err(|error| error.to_string()), Ok("1981-08-28".into()), "{text}");
        }
    }

    #[test]
    fn doubtful_dates_are_refused() {
        assert!(parse("01/02/1981").unwrap_err().message().contains("either way round"));
        assert!(parse("2024-04-08 13:42 CDT").unwrap_err().message().ends_with("instead: -05:00"));
        assert!(parse("2024-04-08 13:42 America/Chicago").unwrap_err().message().contains("names a time zone"));
        for text in ["Feb 30 1981", "Aug 28 81", "1981-08-28T25:00", "Aug 28 1981 13:00 pm", "13/13/2024", ""] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
