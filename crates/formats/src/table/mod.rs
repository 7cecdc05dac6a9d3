//! Tables of numbers, as spreadsheets and people save them.

mod dates;
mod sheet;

use flyby_base::asset::plain_text;
use flyby_base::{Result, fail, limits, quoted};
pub use sheet::columns;

pub struct Table {
    /// The last row before the numbers.
    pub headings: Vec<String>,
    /// Each row's cells, with the number of its line.
    rows: Vec<(u64, Vec<String>)>,
    delimiter: u8,
}

/// The marks that may part thousands, beside a point or a comma.
const GAPS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// A cell's number, if `decimal` is its decimal mark. Any other mark must part its digits in threes.
fn number_with(cell: &str, decimal: char) -> Option<f64> {
    let cell = cell.replace(['−', '–'], "-");
    let (whole, fraction) = cell.split_once(decimal).unwrap_or((&cell, ""));
    let groups: Vec<&str> = whole.split(|c| c == '.' || c == ',' || GAPS.contains(&c)).collect();
    let leading = groups[0].trim_start_matches(['-', '+']);
    let is_grouped = (1..=3).contains(&leading.len())
        && !leading.starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit()));
    if groups.len() > 1 && !is_grouped {
        return None;
    }
    let point = if cell.contains(decimal) { "." } else { "" };
    format!("{}{point}{fraction}", groups.concat()).parse().ok().filter(|number: &f64| number.is_finite())
}

fn is_number(cell: &str) -> bool {
    ['.', ','].into_iter().any(|decimal| number_with(cell, decimal).is_some())
}

/// The decimal mark, if a cell can be read with only one of the two.
fn decimal_mark(cell: &str) -> Option<char> {
    match (number_with(cell, '.'), number_with(cell, ',')) {
        (Some(_), None) => Some('.'),
        (None, Some(_)) => Some(','),
        _ => None,
    }
}

/// A line that starts with `#` is a comment, unless that starts a spreadsheet's error, such as `#N/A` or `#DIV/0!`.
fn is_comment(line: &str) -> bool {
    let Some(rest) = line.trim_start().strip_prefix('#') else { return false };
    let (first, others) = rest.split_once([',', ';', '\t', ' ']).unwrap_or((rest, ""));
    let is_error = first.starts_with(char::is_uppercase)
        && (first.ends_with(['!', '?']) || ["N/A", "NV", "N/D", "N/B", "Н/Д"].contains(&first));
    let is_overflow = first.len() > 1 && first.bytes().all(|byte| byte == b'#') && others.starts_with(char::is_numeric);
    !is_error && !is_overflow
}

pub fn read(bytes: &[u8]) -> Result<Table> {
    let mut text: String =
        plain_text(bytes)?.lines().flat_map(|line| [if is_comment(line) { "" } else { line }, "\n"]).collect();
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
            && line.split_whitespace().all(|word| !word.ends_with(',') && !word.starts_with(','))
    };
    let delimiter =
        [b';', b'\t'].into_iter().find(parts_most).unwrap_or(if lines.iter().all(is_spaced) { b' ' } else { b',' });
    if delimiter == b' ' {
        text = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n").collect();
    }

    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
    let mut table = Table { headings: Vec::new(), rows: Vec::new(), delimiter };
    let mut has_begun = false;
    for record in reader.from_reader(text.as_bytes()).records() {
        let record = record.or_else(|error| fail!("it is not a table: {error}"))?;
        let cells: Vec<String> = record.iter().map(Into::into).collect();
        let filled = cells.iter().filter(|cell| !cell.is_empty()).count();
        let numbers = cells.iter().filter(|cell| is_number(cell)).count();
        if !has_begun && filled > 0 && numbers == 0 {
            table.headings = cells;
            table.rows = Vec::new();
        } else if filled > 0 {
            // One number among words may be a title's, if headings follow. Otherwise its row is faulty data.
            has_begun |= numbers >= filled.min(2);
            // A record's position is that of the blank lines before it.
            let blank = |start: u64| text[start as usize..].bytes().take_while(|byte| *byte == b'\n').count() as u64;
            table.rows.push((record.position().map_or(0, |start| start.line() + blank(start.byte())), cells));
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
        let cells = |index: usize| self.rows.iter().filter_map(move |row| row.1.get(index));
        let is_lost = |index| {
            width == 2
                && self.headings.get(index).is_some_and(|heading: &String| !heading.is_empty())
                && cells(index).all(|cell| cell.is_empty() || cell.contains(|c: char| c.is_ascii_digit()))
        };
        (0..width)
            .filter(|&column| {
                is_lost(column) || 2 * cells(column).filter(|cell| is_number(cell)).count() >= self.rows.len()
            })
            .collect()
    }

    fn cells(&self, index: usize) -> impl Iterator<Item = (u64, &str)> {
        self.rows.iter().map(move |(line, cells)| (*line, cells.get(index).map_or("", |cell| cell)))
    }

    /// The decimal mark of a column: the first that one of its cells leaves no doubt of, or else the table's.
    fn decimal_mark(&self, index: usize, elsewhere: Option<char>) -> Result<char> {
        if let Some(mark) = self.cells(index).find_map(|(_, cell)| decimal_mark(cell)) {
            return Ok(mark);
        }
        let marked = |mark: char| self.cells(index).find(|(_, cell)| cell.contains(mark) && is_number(cell));
        let (doubtful, name) = match (marked(','), marked('.')) {
            (Some(_), None) if self.delimiter == b';' && elsewhere != Some('.') => return Ok(','),
            (Some(_), _) if self.delimiter == b',' && elsewhere == Some('.') => return Ok('.'),
            (Some(cell), _) => (cell, "comma"),
            (None, Some(cell)) if elsewhere == Some(',') => (cell, "point"),
            (None, _) => return Ok('.'),
        };
        fail!(
            "line {} has {}, whose {name} may be decimal or may part thousands; save it without separators of thousands",
            doubtful.0,
            quoted(doubtful.1)
        )
    }

    /// Gives each row's line, and its number in a column.
    pub fn column(&self, index: usize) -> Result<Vec<(u64, f64)>> {
        let widest = self.rows[0].1.len().max(self.headings.len());
        if let Some((line, _)) =
            self.rows.iter().find(|(_, cells)| cells.iter().skip(widest).any(|cell| !cell.is_empty()))
        {
            fail!("line {line} has more cells than the first row; look for a stray comma");
        }
        let elsewhere = self.rows.iter().flat_map(|(_, cells)| cells).find_map(|cell| decimal_mark(cell));
        let numbers = self.numbers(index, elsewhere, &format!("column {}", index + 1))?;
        Ok(self.rows.iter().map(|(line, _)| *line).zip(numbers).collect())
    }

    /// `elsewhere` is a decimal mark that the table leaves no doubt of, and a message has the column `called` so.
    fn numbers(&self, index: usize, elsewhere: Option<char>, called: &str) -> Result<Vec<f64>> {
        let decimal = self.decimal_mark(index, elsewhere)?;
        // Among decimal commas, 1.250 is more likely a slip than a thousand times its neighbours, unless others are grouped too.
        let is_grouped = self.cells(index).any(|(_, cell)| cell.contains('.') && cell.contains(','));
        // Where commas part the cells, a column of whole numbers has them only to part thousands.
        let is_whole = self.delimiter == b',' && self.cells(index).all(|(_, cell)| !cell.contains('.'));
        let is_grouped = is_grouped || (is_whole && decimal == '.');
        let other = if decimal == '.' { ',' } else { '.' };
        let read = |(line, cell): (u64, &str)| match number_with(cell, decimal) {
            Some(number) if is_grouped || decimal_mark(cell).is_some() || !cell.contains(other) => Ok(number),
            _ if is_number(cell) => fail!(
                "line {line} has {} among decimal {}; save it with one decimal mark, and without separators of thousands",
                quoted(cell),
                if decimal == '.' { "points" } else { "commas" }
            ),
            _ => fail!(
                "line {line} has {} in {called}, where a number is needed",
                if cell.is_empty() { "nothing".into() } else { quoted(cell) }
            ),
        };
        self.cells(index).map(read).collect()
    }
}
