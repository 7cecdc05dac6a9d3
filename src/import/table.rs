//! Tables of numbers, as spreadsheets and people save them.

use super::model::text;
use crate::source::{Result, fail, limits, quoted};

pub(crate) struct Table {
    /// The last row before the numbers.
    pub headings: Vec<String>,
    /// Each with its line.
    rows: Vec<(u64, Vec<String>)>,
    delimiter: u8,
}

fn number(cell: &str) -> Option<f64> {
    cell.replace(',', ".").replace('−', "-").parse().ok().filter(|it: &f64| it.is_finite())
}

/// Whether its mark could as well part thousands, as in 1,234.
fn looks_grouped(cell: &str, mark: char) -> bool {
    let parts = cell.trim_start_matches('-').split_once(mark);
    parts.is_some_and(|(whole, rest)| {
        (1..=3).contains(&whole.len()) && !whole.starts_with('0') && rest.len() == 3 && number(rest).is_some()
    })
}

pub(crate) fn read(bytes: &[u8]) -> Result<Table> {
    let mut text = text(bytes)?;
    let is_data = |line: &&str| {
        line.trim_start_matches(['"', ' ', '\t', ';', ',', '-', '+', '.']).starts_with(|c: char| c.is_ascii_digit())
    };
    let lines: Vec<&str> = text.lines().filter(is_data).take(limits::CURVE_POINTS + 1).collect();
    if lines.len() > limits::CURVE_POINTS {
        fail!("it has more than {} rows; thin it out", limits::CURVE_POINTS);
    }
    let parts_most =
        |mark: &u8| 2 * lines.iter().filter(|line| line.trim().contains(char::from(*mark))).count() > lines.len();
    let is_spaced = |line: &&str| {
        line.split_whitespace().count() > 1
            && line.split_whitespace().all(|it| !it.ends_with(',') && !it.starts_with(','))
    };
    let delimiter =
        [b';', b'\t'].into_iter().find(parts_most).unwrap_or(if lines.iter().all(is_spaced) { b' ' } else { b',' });
    if delimiter == b' ' {
        text = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n").collect();
    }

    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All).comment(Some(b'#'));
    let mut table = Table { headings: Vec::new(), rows: Vec::new(), delimiter };
    let mut has_begun = false;
    for record in reader.from_reader(text.as_bytes()).records() {
        let record = record.or_else(|error| fail!("it is not a table: {error}"))?;
        let cells: Vec<String> = record.iter().map(Into::into).collect();
        let (filled, numbers) =
            (cells.iter().filter(|it| !it.is_empty()).count(), cells.iter().filter_map(|it| number(it)).count());
        if !has_begun && filled > 0 && numbers == 0 {
            (table.headings, table.rows) = (cells, Vec::new());
        } else if filled > 0 {
            // One number among words may be a title's, if headings follow. Otherwise its row is faulty data.
            has_begun |= numbers >= filled.min(2);
            table.rows.push((record.position().map_or(0, csv::Position::line), cells));
        }
    }
    match table.rows.first() {
        None => fail!("it has no rows of numbers; save two columns, x and y, as CSV"),
        Some((line, cells))
            if delimiter == b','
                && !table.headings.is_empty()
                && table.headings.len() < cells.len()
                && (table.headings.len() > 1 || cells.len() == 2 && !cells.concat().contains('.')) =>
        {
            fail!(
                "line {line} has more cells than the heading above it; if its commas are decimal, save it with points or semicolons"
            )
        }
        Some(_) => Ok(table),
    }
}

impl Table {
    /// The columns that have numbers in half their rows or more, from 0; or both, if there are two and one is empty or has units.
    pub fn numeric(&self) -> Vec<usize> {
        let width = self.rows[0].1.len().max(self.headings.len());
        let cells = |index: usize| self.rows.iter().filter_map(move |it| it.1.get(index));
        let is_lost = |index| {
            width == 2
                && self.headings.get(index).is_some_and(|it: &String| !it.is_empty())
                && cells(index).all(|it| it.is_empty() || it.contains(|c: char| c.is_ascii_digit()))
        };
        (0..width)
            .filter(|&it| is_lost(it) || 2 * cells(it).filter_map(|it| number(it)).count() >= self.rows.len())
            .collect()
    }

    /// Each row's line, and its number in a column.
    pub fn column(&self, index: usize) -> Result<Vec<(u64, f64)>> {
        let cells = || self.rows.iter().map(|(line, cells)| (*line, cells.get(index).map_or("", |it| it)));
        let marked = |mark: char| cells().filter(move |(_, cell)| cell.contains(mark));
        let is_mixed = marked('.').next().is_some();
        if let Some((line, cell)) = marked(',')
            .next()
            .filter(|_| is_mixed || self.delimiter != b';' && marked(',').all(|it| looks_grouped(it.1, ',')))
        {
            fail!(
                "line {line} has {}, whose comma may be decimal or may part thousands; save it without separators of thousands",
                quoted(cell)
            );
        }
        let has_decimal_commas = self.delimiter == b';'
            && self.rows.iter().flat_map(|it| &it.1).any(|it| it.contains(',') && number(it).is_some());
        if let Some((line, cell)) = marked('.').next().filter(|_| has_decimal_commas) {
            fail!("line {line} has {} among decimal commas; save it without separators of thousands", quoted(cell));
        }
        let widest = self.rows[0].1.len().max(self.headings.len());
        if let Some((line, _)) = self.rows.iter().find(|(_, cells)| cells.iter().skip(widest).any(|it| !it.is_empty()))
        {
            fail!("line {line} has more cells than the first row; look for a stray comma");
        }
        let read = |(line, cell): (u64, &str)| match number(cell) {
            Some(number) => Ok((line, number)),
            None => fail!(
                "line {line} has {} in column {}, where a number is needed",
                if cell.is_empty() { "nothing".into() } else { quoted(cell) },
                index + 1
            ),
        };
        cells().map(read).collect()
    }
}
