//! The syntax of CIF: tags and values, in pairs and in loops, as tables.

use std::collections::HashMap;

use super::{Result, at_line};

/// One category. A category that is written as pairs is a table of one row.
#[derive(Default)]
pub(super) struct Table<'a> {
    columns: Vec<String>,
    values: Vec<&'a str>,
}

/// The tables of one block, by their names in small letters.
pub(super) struct Block<'a> {
    text: &'a str,
    tables: HashMap<String, Table<'a>>,
}

enum Token<'a> {
    Block,
    Loop,
    Tag(&'a str),
    Value(&'a str),
}

/// The line on which a part of a text starts.
fn line_of(text: &str, part: &str) -> usize {
    let offset = (part.as_ptr() as usize).saturating_sub(text.as_ptr() as usize).min(text.len());
    1 + text.as_bytes()[..offset].iter().filter(|byte| **byte == b'\n').count()
}

/// Takes the next token off the `rest` of a text.
fn token<'a>(text: &'a str, rest: &mut &'a str) -> Result<Option<Token<'a>>> {
    *rest = rest.trim_start();
    while rest.starts_with('#') {
        *rest = rest[rest.find('\n').unwrap_or(rest.len())..].trim_start();
    }
    let start = *rest;
    let is_first_on_line = text[..text.len() - start.len()].ends_with('\n');
    let unclosed =
        |what: &str| at_line(line_of(text, start), format!("{what} is never closed; the file may be cut short"));
    match start.chars().next() {
        None => Ok(None),
        Some(';') if is_first_on_line => {
            let end = start.find("\n;").ok_or_else(|| unclosed("a text that starts with ;"))?;
            *rest = &start[end + 2..];
            Ok(Some(Token::Value(start[1..=end].trim())))
        }
        // A quote ends a value only before a space, so that names such as "O5'" can hold one.
        Some(quote @ ('\'' | '"')) => {
            let ends = |&(at, own): &(usize, char)| {
                own == quote && start[at + 1..].chars().next().is_none_or(char::is_whitespace)
            };
            let (end, _) = start
                .char_indices()
                .skip(1)
                .take_while(|(_, own)| *own != '\n')
                .find(ends)
                .ok_or_else(|| unclosed("a quote"))?;
            *rest = &start[end + 1..];
            Ok(Some(Token::Value(&start[1..end])))
        }
        Some(_) => {
            let (word, after) = start.split_at(start.find(char::is_whitespace).unwrap_or(start.len()));
            *rest = after;
            let starts_with = |keyword: &str| word.get(..5).is_some_and(|own| own.eq_ignore_ascii_case(keyword));
            Ok(Some(match word {
                // These two stand for a value that is unknown, or does not apply.
                "?" | "." => Token::Value(&word[..0]),
                _ if word.starts_with('_') => Token::Tag(word),
                _ if starts_with("loop_") => Token::Loop,
                _ if starts_with("data_") => Token::Block,
                _ => Token::Value(word),
            }))
        }
    }
}

impl<'a> Block<'a> {
    /// The first block that has one of some tables.
    pub fn with(text: &'a str, wanted: &[&str]) -> Result<Self> {
        let mut block = Self { text, tables: HashMap::new() };
        let mut rest = text;
        let mut open = (String::new(), Table::default());
        while let Some(token) = token(text, &mut rest)? {
            match token {
                Token::Value(value) => open.1.values.push(value),
                Token::Tag(tag) => {
                    let tag = tag[1..].to_lowercase();
                    let (category, column) = tag.split_once('.').unwrap_or((&tag, ""));
                    if category != open.0 {
                        block.close(std::mem::replace(&mut open, (category.into(), Table::default())));
                    }
                    open.1.columns.push(column.into());
                }
                Token::Loop => block.close(std::mem::take(&mut open)),
                Token::Block => {
                    block.close(std::mem::take(&mut open));
                    if wanted.iter().any(|name| block.has(name)) {
                        break;
                    }
                    block.tables.clear();
                }
            }
        }
        block.close(open);
        Ok(block)
    }

    fn close(&mut self, (name, table): (String, Table<'a>)) {
        if !table.columns.is_empty() {
            self.tables.entry(name).or_insert(table);
        }
    }

    pub fn has(&self, table: &str) -> bool {
        self.tables.contains_key(table)
    }

    /// The rows of a table, with the values of some columns. Of several names for one, parted by `|`, the first that has
    /// a value counts. A value that is missing is empty.
    pub fn rows<const N: usize>(&self, name: &str, columns: [&str; N]) -> Result<impl Iterator<Item = [&'a str; N]>> {
        let (names, values) =
            self.tables.get(name).map_or((&[][..], &[][..]), |table| (&table.columns[..], &table.values[..]));
        let width = names.len().max(1);
        if !values.len().is_multiple_of(width) {
            // The first row that does not start a line comes after the one that is too short or too long.
            let before = |value: &str| &self.text[..(value.as_ptr() as usize - self.text.as_ptr() as usize)];
            let is_astray = |row: &usize| {
                !before(values[row * width]).trim_end_matches([' ', '\t', '"', '\'', ';']).ends_with('\n')
            };
            let row = (1..values.len().div_ceil(width)).find(is_astray).map_or(values.len() / width, |row| row - 1);
            return Err(self.at(
                values[row * width],
                format!("a row of _{name} does not have a value for each of its {width} columns"),
            ));
        }
        let places = columns
            .map(|own| own.split('|').filter_map(|own| names.iter().position(|name| name == own)).collect::<Vec<_>>());
        Ok(values.chunks(width).map(move |row| {
            places.each_ref().map(|places| {
                places.iter().map(|&place| row[place]).find(|value| !value.is_empty()).unwrap_or(&row[0][..0])
            })
        }))
    }

    /// A cause, with the line of the value that it is about.
    pub fn at(&self, value: &str, cause: impl std::fmt::Display) -> String {
        at_line(line_of(self.text, value), cause)
    }
}
