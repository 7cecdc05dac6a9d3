//! Whole tables, with their headings and their columns of text and dates.

use flyby_animation::{Column, Name};
use flyby_base::asset::whole_text;
use flyby_base::{Result, fail, limits, quoted};

use super::dates::{dates, looks_like_date};
use super::{Table, is_comment, is_number};

/// What programs write for a value that is missing.
const MISSING: [&str; 11] = ["", "na", "n/a", "nan", "null", "-", "–", "—", "..", "...", ":"];
/// The signs that a spreadsheet shows beside its numbers.
const UNITS: [char; 7] = ['%', '$', '€', '£', '¥', '₹', '°'];
/// The rows that are looked at to choose a delimiter.
const SAMPLE_ROWS: usize = 200;

type Row = (u64, Vec<String>);

fn rows(text: &str, delimiter: u8, most: usize) -> Result<Vec<Row>> {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
    let mut rows = Vec::new();
    let mut cells_left = limits::TABLE_CELLS;
    for record in reader.from_reader(text.as_bytes()).records().take(most) {
        let record = record.or_else(|error| fail!("it is not a table: {error}"))?;
        // A record's position is that of the blank lines before it.
        let blank = |start: u64| text[start as usize..].bytes().take_while(|byte| *byte == b'\n').count() as u64;
        let line = record.position().map_or(0, |start| start.line() + blank(start.byte()));
        let Some(left) = cells_left.checked_sub(record.len()) else {
            fail!("it has more than {} cells; keep the rows and columns that are needed", limits::TABLE_CELLS);
        };
        cells_left = left;
        // A quote after a space is no quote to the reader.
        let bare =
            |cell: &str| cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell).to_owned();
        rows.extend(record.iter().any(|cell| !cell.is_empty()).then(|| (line, record.iter().map(bare).collect())));
    }
    Ok(rows)
}

/// The number of cells that most rows have, and how many rows have it.
fn usual_width(rows: &[Row]) -> (usize, usize) {
    let sample = &rows[..rows.len().min(SAMPLE_ROWS)];
    let count = |(_, cells): &Row| (sample.iter().filter(|(_, other)| other.len() == cells.len()).count(), cells.len());
    sample.iter().map(count).max().map_or((0, 0), |(rows, width)| (width, rows))
}

/// The delimiter that parts the most rows alike. Of equals, a comma comes last, since it may be decimal.
fn delimiter(text: &str) -> Result<Option<u8>> {
    let mut best = None;
    for mark in *b",|;\t" {
        let (width, count) = usual_width(&rows(text, mark, SAMPLE_ROWS)?);
        best = best.max((width > 1).then_some((count, mark != b',', mark)));
    }
    Ok(best.map(|(.., mark)| mark))
}

/// A cell's number without its sign of a unit. Accountants put a negative one in brackets.
fn without_unit(cell: &str) -> String {
    let bare = cell.replacen(UNITS, "", 1);
    let owed = bare.trim().strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let bare = owed.map_or(bare.trim().to_owned(), |owed| format!("-{}", owed.trim()));
    if is_number(&bare) { bare } else { cell.to_owned() }
}

fn is_missing(cell: &str) -> bool {
    cell.len() <= 4 && MISSING.contains(&&*cell.to_lowercase())
}

fn is_value(cell: &str) -> bool {
    is_number(&without_unit(cell)) || looks_like_date(cell)
}

/// Whether the first row names the columns. Years count as names, if the rows below do not go on with them.
fn has_headings(rows: &[Row]) -> bool {
    let [(_, first), rest @ ..] = rows else { return false };
    let below = |index: usize| rest.iter().take(SAMPLE_ROWS).filter_map(move |(_, cells)| cells.get(index));
    let is_word = |cell: &String| !is_missing(cell) && !is_value(cell);
    let is_above_values = |(index, cell): (usize, &String)| {
        is_word(cell) && 2 * below(index).filter(|cell| is_value(cell)).count() > below(index).count()
    };
    let is_year =
        |cell: &String| cell.parse().is_ok_and(|year: u32| (1500..2200).contains(&year)) || looks_like_date(cell);
    let values: Vec<usize> = (0..first.len()).filter(|index| is_value(&first[*index])).collect();
    let has_years = !is_value(&first[0])
        && values.len() >= (first.len() - 1).clamp(1, 2)
        && values.iter().all(|index| is_year(&first[*index]))
        && !below(values[0]).all(is_year);
    first.iter().enumerate().any(is_above_values) || !first.iter().any(|cell| is_value(cell)) || has_years
}

fn column(rows: &[Row], index: usize, heading: Name, delimiter: u8, mark: Option<char>) -> Column {
    fn cell(row: &Row, index: usize) -> &str {
        row.1.get(index).map_or("", |cell| cell)
    }
    let filled: Vec<(u64, &str)> =
        rows.iter().map(|row| (row.0, cell(row, index))).filter(|(_, cell)| !is_missing(cell)).collect();
    let sample = &filled[..filled.len().min(SAMPLE_ROWS)];
    let is_mostly = |is_wanted: &dyn Fn(&str) -> bool| {
        !sample.is_empty() && 2 * sample.iter().filter(|(_, cell)| is_wanted(cell)).count() >= sample.len()
    };
    let is_date = is_mostly(&looks_like_date);
    let values = if is_date {
        dates(&filled)
    } else {
        let rows = filled.iter().map(|(line, cell)| (*line, vec![without_unit(cell)])).collect();
        Table { headings: Vec::new(), rows, delimiter }.numbers(0, mark, &format!("the column {}", quoted(&heading)))
    };
    let spread = |values: Vec<f64>| {
        let mut values = values.into_iter();
        rows.iter().map(|row| if is_missing(cell(row, index)) { None } else { values.next() }).collect()
    };
    Column {
        cells: rows.iter().map(|row| cell(row, index).into()).collect(),
        numbers: values.map(spread).map_err(|error| error.message().to_owned()),
        is_numeric: is_mostly(&is_value),
        unit: UNITS.into_iter().find(|unit| is_mostly(&|cell| cell.contains(*unit))),
        heading,
        is_date,
    }
}

/// The columns of a file of delimited text. Comments, and titles above the headings, are left out.
pub fn columns(bytes: &[u8]) -> Result<Vec<Column>> {
    let text = whole_text(bytes)?;
    // Only what comes before the table can be a comment, since a row may start with a rank or a tag.
    let is_preamble = |line: &str| {
        line.trim().is_empty()
            || line.to_lowercase().trim_matches('"').starts_with("sep=")
            || (is_comment(line) && !line.starts_with("#,") && !line.starts_with("#;"))
    };
    let skipped = text.lines().take_while(|line| is_preamble(line)).count();
    let mut text: String = text
        .lines()
        .enumerate()
        .flat_map(|(index, line)| [if index < skipped || line.starts_with("# ") { "" } else { line }, "\n"])
        .collect();
    let mut mark = delimiter(&text)?;
    let is_spaced = |line: &str| line.split_whitespace().skip(1).all(is_number);
    if mark.is_none()
        && text.lines().skip(skipped + 1).take(SAMPLE_ROWS).all(is_spaced)
        && text.lines().skip(skipped + 1).any(|line| line.trim().contains(' '))
    {
        text = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n").collect();
        mark = Some(b' ');
    }
    let mark = mark.unwrap_or(b',');
    let mut rows = rows(&text, mark, usize::MAX)?;
    let filled = |(_, cells): &Row| cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
    let is_wide = rows.iter().take(SAMPLE_ROWS).any(|row| filled(row) > 1);
    let titles = rows.iter().take_while(|row| is_wide && filled(row) == 1 && !is_value(&row.1[0])).count();
    rows.drain(..titles);
    // Notes on the source, or the names of groups of columns, fill few cells and have the headings below them.
    let width = usual_width(&rows).0;
    let is_sparse = |(_, cells): &&Row| 2 * cells.iter().filter(|cell| !cell.is_empty()).count() <= width;
    let notes = rows.iter().take_while(is_sparse).count();
    if rows.len() > notes + 1 && has_headings(&rows[notes..]) {
        rows.drain(..notes);
    }
    if let Some((line, _)) = rows.iter().find(|(_, cells)| {
        cells.iter().any(|cell| {
            cell.lines().count() > 1
                && cell.matches(char::from(mark)).count() >= usual_width(&rows).0.max(2) - 1
                && cell.ends_with(|c: char| c.is_ascii_digit())
        })
    }) {
        fail!("a quote on line {line} is not closed on that line; close it, or remove it");
    }
    let headings = if has_headings(&rows) { rows.remove(0).1 } else { Vec::new() };
    // Above a series of dates, an office of statistics tells its codes and units.
    let has_no_number = |(_, cells): &&Row| !is_value(&cells[0]) && !cells.iter().any(|cell| is_number(cell));
    let details = rows.iter().take_while(has_no_number).count();
    if rows.get(details).is_some_and(|(_, cells)| is_value(&cells[0])) {
        rows.drain(..details);
    }
    // Notes under the table fill one cell each, and start after a blank line or with a word and a colon.
    let first_note = rows.iter().rposition(|row| filled(row) > 1).map_or(rows.len(), |last| last + 1);
    let starts_notes = |index: &usize| {
        let (line, cells) = &rows[*index];
        !is_value(&cells[0])
            && (*line > rows[index - 1].0 + 1 || cells[0].contains(": ") || cells[0].starts_with("```"))
    };
    rows.truncate((first_note..rows.len()).find(starts_notes).unwrap_or(rows.len()));
    let Some(first) = rows.first() else { fail!("it has no rows under its headings; save the table as CSV") };
    let width = if headings.is_empty() { usual_width(&rows).0.max(filled(first)) } else { headings.len() };
    if let Some((line, _)) = rows.iter().find(|row| filled(row) > width) {
        fail!(
            "line {line} has more cells than the first row; put text with a comma in quotes, and save decimals with points or semicolons"
        );
    }
    let decimal = rows.iter().flat_map(|(_, cells)| cells).find_map(|cell| super::decimal_mark(&without_unit(cell)));
    let heading = |index: usize| headings.get(index).map_or("", |heading| heading);
    let is_used = |index: &usize| {
        !heading(*index).is_empty() || rows.iter().any(|row| row.1.get(*index).is_some_and(|cell| !cell.is_empty()))
    };
    Ok((0..width).filter(is_used).map(|index| column(&rows, index, heading(index).into(), mark, decimal)).collect())
}
