//! A mistake or a warning, as the page shows it.

use flyby_base::Error;
use serde::Serialize;

#[derive(Clone, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Problem {
    /// With its place, its line and how it was reached.
    full: String,
    message: String,
    place: Option<TextRange>,
}

/// Lines count from 1. Columns count from 0, in the UTF-16 units of JavaScript's strings.
#[derive(Clone, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
struct TextRange {
    file: String,
    line: usize,
    from: usize,
    to: usize,
}

impl From<&Error> for Problem {
    fn from(error: &Error) -> Self {
        let place = error.span().map(|span| {
            let line = span.source.line_around(span.start);
            let column = |end: usize| span.source.text[line.start..end.min(line.end)].encode_utf16().count();
            TextRange {
                file: span.source.name.clone(),
                line: span.line(),
                from: column(span.start),
                to: column(span.end),
            }
        });
        Self { full: format!("{error:#}"), message: error.message().into(), place }
    }
}
