//! Columns of dates, months, quarters and times of day.

use flyby_animation::date;
use flyby_base::Result;

use super::is_number;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

fn is_clock(cell: &str) -> bool {
    let hours = cell.split_once(':').and_then(|(hours, _)| hours.parse::<u8>().ok());
    hours.is_some_and(|hours| hours < 24)
}

/// A whole date for a time of day, or for a month or a quarter such as `Jan-24`, `2022 JAN` or `2024-Q3`.
fn spelt_out(cell: &str) -> Option<String> {
    if is_clock(cell) {
        return Some(format!("{} {cell}", date::DAY_OF_CLOCKS)).filter(|whole| date::parse(whole).is_ok());
    }
    let (first, second) = cell.split_once([' ', '-', '/']).or(cell.split_at_checked(4))?;
    let month = |word: &str| {
        let word = word.to_lowercase();
        let quarter = ["q1", "q2", "q3", "q4"].iter().position(|quarter| *quarter == word).map(|index| 3 * index);
        quarter.or(MONTHS.iter().position(|month| word.len() >= 3 && month.starts_with(&word)))
    };
    let (month, year) = month(first).map(|month| (month, second)).or(month(second).map(|month| (month, first)))?;
    let year = match (year.len(), year.parse::<u32>().ok()?) {
        (4, year) => year,
        // Excel writes a month as Jan-24 and a day as 24-Jan, and ends its century with 29.
        (2, short) if year == second && cell.contains('-') => short + if short < 30 { 2000 } else { 1900 },
        _ => return None,
    };
    Some(format!("{year:04}-{:02}-01", month + 1))
}

/// Whether a cell is laid out as a date is, even if its day and month could be either way round.
pub(super) fn looks_like_date(cell: &str) -> bool {
    let has_year = cell.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.len() == 4);
    let is_slashed =
        cell.split(['/', '.', '-']).filter(|part| part.starts_with(|c: char| c.is_ascii_digit())).count() == 3;
    let is_whole = || has_year && !is_number(cell) && (is_slashed || date_of(cell, None).is_ok());
    cell.len() < 40 && (spelt_out(cell).is_some() || is_whole())
}

/// `is_day_first` tells the order of a date such as 03/04/2020, if the column shows it.
fn date_of(cell: &str, is_day_first: Option<bool>) -> Result<f64> {
    if let Some(whole) = spelt_out(cell) {
        return date::parse(&whole);
    }
    let (day, time) = cell.split_once(' ').unwrap_or((cell, ""));
    // Those who write dates with points put the day first.
    let is_day_first = is_day_first.or(day.contains('.').then_some(true));
    match (&day.split(['/', '.', '-']).collect::<Vec<_>>()[..], is_day_first) {
        ([year, month], _) if year.len() == 4 && month.len() == 2 && time.is_empty() => {
            date::parse(&format!("{year}-{month}-01"))
        }
        ([first, second, year], Some(is_day_first)) if year.len() == 4 && first.len() <= 2 => {
            let [day, month] = if is_day_first { [first, second] } else { [second, first] };
            date::parse(format!("{year}-{month:0>2}-{day:0>2} {time}").trim())
        }
        _ => date::parse(cell),
    }
}

pub(super) fn dates(cells: &[(u64, &str)]) -> Result<Vec<f64>> {
    let order = |(_, cell): &(u64, &str)| {
        let parts: Vec<u32> = cell.split(['/', '.', '-']).take(2).map_while(|part| part.parse().ok()).collect();
        parts.iter().position(|part| (13..=31).contains(part)).filter(|_| parts[0] <= 31).map(|index| index == 0)
    };
    let is_day_first = cells.iter().find_map(order);
    let read = |&(line, cell): &(u64, &str)| {
        date_of(cell, is_day_first).map_err(|error| error.reworded(|cause| format!("on line {line}, {cause}")))
    };
    let mut times = cells.iter().map(read).collect::<Result<Vec<_>>>()?;
    // Times of day that fall back by over half a day have passed midnight.
    for index in (1..times.len()).filter(|index| is_clock(cells[*index].1)) {
        times[index] += (times[index - 1] - times[index] - 0.5).ceil().max(0.0);
    }
    Ok(times)
}
