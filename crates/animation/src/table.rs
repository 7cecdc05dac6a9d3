//! A table as a spreadsheet has it: columns of text, numbers or dates, under their headings.

use flyby_base::{Result, did_you_mean, fail, quoted};

use super::Name;

/// It has at least one column, and all its columns are equally long.
pub struct Table {
    pub path: String,
    pub columns: Vec<Column>,
}

pub struct Column {
    pub heading: Name,
    pub cells: Vec<Name>,
    /// Its numbers or Julian dates, with none for an empty cell; or else why it has no numbers, by line.
    pub numbers: std::result::Result<Vec<Option<f64>>, String>,
    pub is_date: bool,
    /// The sign that stands beside its numbers, such as % or $.
    pub unit: Option<char>,
    /// Most of its cells are numbers or dates, even if one spoils the rest.
    pub is_numeric: bool,
}

impl Table {
    pub fn rows(&self) -> usize {
        self.columns[0].cells.len()
    }

    /// A column by its heading, or by its number from 1.
    pub fn column(&self, wanted: &str) -> Result<&Column> {
        let lower = wanted.to_lowercase();
        let exact = self.columns.iter().find(|column| *column.heading == *wanted);
        let by_heading = exact.or_else(|| self.columns.iter().find(|column| column.heading.to_lowercase() == lower));
        let by_number = || self.columns.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
        by_heading.or_else(by_number).map_or_else(
            || {
                let headings = self.columns.iter().map(|column| &column.heading);
                let hint = did_you_mean(wanted, headings, "give its heading, or its number from 1");
                fail!("{} has no column {}{hint}", quoted(&self.path), quoted(wanted))
            },
            Ok,
        )
    }

    pub fn numbers<'a>(&self, column: &'a Column) -> Result<&'a [Option<f64>]> {
        column.numbers.as_deref().or_else(|cause| fail!("{} cannot be used: {cause}", quoted(&self.path)))
    }
}
