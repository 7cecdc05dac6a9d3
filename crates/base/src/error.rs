//! The one error type: a cause, the likely fix, and where it happened.

use std::fmt;

use super::Span;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Returns early with a formatted message, placed at a span if one is given: `fail!(at span, "…")`.
#[macro_export]
macro_rules! fail {
    (at $span:expr, $($message:tt)*) => { return Err($crate::Error::formatted(format_args!($($message)*)).at(&$span)) };
    ($($message:tt)*) => { return Err($crate::Error::formatted(format_args!($($message)*))) };
}

/// A mistake in a film, or a warning about one.
///
/// It displays as `file:line:column: cause; likely fix`. The alternate form, `{:#}`, adds the line itself and how it
/// was reached.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    message: String,
    span: Option<Span>,
    /// How the place was reached, innermost first.
    trail: Vec<(String, Span)>,
    /// More text could mend it, so a console should ask for another line.
    unfinished: bool,
    output: String,
}

const LONGEST_TRAIL: usize = 8;

impl Error {
    /// This is for `fail!`, whose many uses then stay small.
    #[doc(hidden)]
    #[cold]
    #[inline(never)]
    pub fn formatted(message: std::fmt::Arguments) -> Self {
        Self::new(message.to_string())
    }

    #[doc(hidden)]
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            message: message.into(),
            span: None,
            trail: Vec::new(),
            unfinished: false,
            output: String::new(),
        }))
    }

    #[doc(hidden)]
    pub fn unfinished(message: impl Into<String>) -> Self {
        let mut error = Self::new(message);
        error.0.unfinished = true;
        error
    }

    /// Whether the text stopped short, inside a block or a parenthesis.
    pub fn is_unfinished(&self) -> bool {
        self.0.unfinished
    }

    #[doc(hidden)]
    pub fn after_output(mut self, output: &str) -> Self {
        self.0.output = output.into();
        self
    }

    /// What a console entry printed before it failed.
    pub fn output(&self) -> &str {
        &self.0.output
    }

    #[doc(hidden)]
    pub fn reworded(mut self, reword: impl FnOnce(&str) -> String) -> Self {
        self.0.message = reword(&self.0.message);
        self
    }

    /// Places the error, unless it already has a more exact place.
    #[doc(hidden)]
    #[inline(never)]
    pub fn at(mut self, span: &Span) -> Self {
        self.0.span.get_or_insert_with(|| span.clone());
        self
    }

    #[doc(hidden)]
    pub fn moved_to(mut self, span: Span) -> Self {
        self.0.span = Some(span);
        self
    }

    /// Records a step of the way here, such as "loaded from".
    #[doc(hidden)]
    pub fn via(mut self, how: impl Into<String>, span: &Span) -> Self {
        if self.0.span.is_some() && self.0.trail.len() < LONGEST_TRAIL {
            self.0.trail.push((how.into(), span.clone()));
        }
        self.at(span)
    }

    #[doc(hidden)]
    pub fn is_at(&self, place: &Span) -> bool {
        self.span().is_some_and(|span| span.start == place.start && span.source.name == place.source.name)
    }

    #[doc(hidden)]
    pub fn span(&self) -> Option<&Span> {
        self.0.span.as_ref()
    }

    /// The cause and the likely fix, without the place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The file, line and column, the last two counted from 1.
    pub fn place(&self) -> Option<(&str, usize, usize)> {
        self.span().map(|span| (span.source.name.as_str(), span.line(), span.column()))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Some(span) = self.span() else { return out.write_str(self.message()) };
        write!(out, "{span}: {}", self.message())?;
        if !out.alternate() {
            return Ok(());
        }
        let line = &span.source.text[span.source.line_around(span.start)];
        if line.len() <= 200 {
            let line = line.replace(char::is_control, " ");
            let marked = span.text().lines().next().map_or(1, |first| first.chars().count().max(1));
            write!(out, "\n    {line}\n    {}{}", " ".repeat(span.column() - 1), "^".repeat(marked))?;
        }
        self.0.trail.iter().try_for_each(|(how, span)| write!(out, "\n  {how} {span}"))
    }
}

impl std::error::Error for Error {}

/// Places the error of a result.
pub trait Located {
    fn at(self, span: &Span) -> Self;
}

impl<T> Located for Result<T> {
    fn at(self, span: &Span) -> Self {
        self.map_err(|error| error.at(span))
    }
}
