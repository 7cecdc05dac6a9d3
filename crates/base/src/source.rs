//! Text, and places in it.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

/// One file of a project, or one console entry.
#[derive(PartialEq, Eq)]
pub struct Source {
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
pub struct Span {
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

    /// Whether both start at one place of one script.
    pub fn has_start_of(&self, other: &Span) -> bool {
        self.start == other.start && self.source.name == other.source.name
    }

    /// Gives the span from the start of this span to the end of `last`.
    pub fn to(&self, last: &Span) -> Span {
        self.source.span(self.start..last.end)
    }

    /// Gives the span up to the end of its last line, if only a comment follows it there.
    pub fn with_comment(&self) -> Span {
        let rest = &self.source.text[self.end..self.source.line_around(self.end).end];
        self.source.span(self.start..self.end + if rest.trim_start().starts_with(';') { rest.len() } else { 0 })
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
