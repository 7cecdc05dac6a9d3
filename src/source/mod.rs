//! Text, places in it, and errors that name those places.

pub(crate) mod accents;
mod budget;
mod error;
pub(crate) mod limits;
mod suggest;

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

pub(crate) use budget::{Budget, Cost};
pub use error::Error;
pub(crate) use error::{Located, Result, fail};
pub(crate) use suggest::{did_you_mean, one_of};

/// One file of a project, or one console entry.
#[derive(PartialEq, Eq)]
pub(crate) struct Source {
    pub name: String,
    pub text: String,
}

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self { name: name.into(), text: text.into() })
    }

    pub fn span(self: &Arc<Self>, bytes: Range<usize>) -> Span {
        Span { source: self.clone(), start: bytes.start, end: bytes.end }
    }

    /// The bytes of the line around `offset`, without its line break or a byte-order mark.
    pub fn line_around(&self, offset: usize) -> Range<usize> {
        let mark = if self.text.starts_with('\u{feff}') { 3.min(offset) } else { 0 };
        let start = self.text[..offset].rfind(['\n', '\r']).map_or(mark, |at| at + 1);
        let end = self.text[offset..].find(['\n', '\r']).map_or(self.text.len(), |at| offset + at);
        start..end
    }

    /// The line of `offset`, counted from 1.
    pub fn line_of(&self, offset: usize) -> usize {
        let before = &self.text[..offset];
        1 + before.matches(['\n', '\r']).count() - before.matches("\r\n").count()
    }
}

/// A stretch of a source, in bytes.
#[derive(Clone)]
pub(crate) struct Span {
    pub source: Arc<Source>,
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn text(&self) -> &str {
        &self.source.text[self.start..self.end]
    }

    pub fn line(&self) -> usize {
        self.source.line_of(self.start)
    }

    /// The column, counted in characters from 1.
    pub fn column(&self) -> usize {
        1 + self.source.text[self.source.line_around(self.start).start..self.start].chars().count()
    }

    /// From the start of this span to the end of `last`.
    pub fn to(&self, last: &Span) -> Span {
        self.source.span(self.start..last.end)
    }

    /// The empty span at this one's end, where something is missing.
    pub fn after(&self) -> Span {
        self.source.span(self.end..self.end)
    }
}

impl fmt::Display for Span {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}:{}", self.source.name, self.line(), self.column())
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

/// Users' text for a message: quoted, and cut short if it is long.
pub(crate) fn quoted(text: &str) -> String {
    let shown: String = text.chars().take(60).map(|c| if c.is_control() { '\u{fffd}' } else { c }).collect();
    format!("\"{shown}{}\"", if text.chars().nth(60).is_some() { "…" } else { "" })
}

/// A number and a noun that takes an s in the plural.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
