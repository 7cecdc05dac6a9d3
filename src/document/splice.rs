//! Changes to a script's text that leave the rest of it, comments and layout, alone.

use std::fmt;
use std::ops::Range;

use flyby_base::{Ordered, Source, Span};

/// One change that a console entry made to a script.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edit {
    /// The script's path.
    pub file: String,
    /// The line on which the new text starts, counted from 1.
    pub line: usize,
    /// The text that was replaced. Empty for a new line.
    pub before: String,
    /// The new text.
    pub after: String,
    /// The rest of its line, before and after it, if it is a part of one.
    context: (String, String),
}

impl Edit {
    /// A file that was written whole.
    pub(crate) fn whole(file: String, after: String) -> Self {
        Self { file, line: 1, before: String::new(), after, context: Default::default() }
    }

    /// This and the next edit as one, if that changes a later part of the same line.
    pub(crate) fn joined(&self, next: &Self) -> Option<Self> {
        let between = next.context.0.strip_prefix(&self.context.0)?.strip_prefix(&self.after)?;
        let is_same_line = (&self.file, self.line) == (&next.file, next.line) && !self.context.0.is_empty();
        is_same_line.then(|| Self {
            before: format!("{}{between}{}", self.before, next.before),
            after: format!("{}{between}{}", self.after, next.after),
            context: (self.context.0.clone(), next.context.1.clone()),
            ..next.clone()
        })
    }

    /// The lines in which two versions of a script differ.
    pub(crate) fn between(file: &str, old: &str, new: &str) -> Self {
        let old: Vec<&str> = old.lines().collect();
        let new: Vec<&str> = new.lines().collect();
        let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
        let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
        let brief = |lines: &[&str]| {
            let mut filled =
                lines[head..lines.len() - tail].iter().map(|line| line.trim()).filter(|line| !line.is_empty());
            let first = filled.next().unwrap_or_default();
            let shown: String = first.chars().take(60).collect();
            if shown.len() < first.len() || filled.next().is_some() { shown + " …" } else { shown }
        };
        Self { file: file.into(), line: head + 1, before: brief(&old), after: brief(&new), context: Default::default() }
    }
}

impl fmt::Display for Edit {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}: ", self.file, self.line)?;
        let whole = format!("{}{}{}", self.context.0, self.after, self.context.1);
        match (self.after.trim(), self.before.trim()) {
            (_, "") => out.write_str(whole.trim()),
            ("", before) => write!(out, "removed {before}"),
            (_, before) => write!(out, "{}  (was: {before})", whole.trim()),
        }
    }
}

/// Where a new line goes.
#[derive(Clone)]
pub(crate) enum Anchor {
    /// The place after this statement and its comment, indented like it and by this much more.
    After(Span, &'static str),
    /// The place before this statement and the comment lines above it.
    Before(Span),
    /// The place on the line before this statement.
    Above(Span),
    /// At the end of the script that this span is in.
    End(Span),
}

/// An edit that is yet to be made: `lead`, `text` and `trail` replace `span`.
#[derive(Clone)]
pub(crate) struct Splice {
    pub span: Span,
    lead: String,
    pub text: String,
    trail: String,
}

pub(crate) fn line_break(source: &Source) -> &'static str {
    if source.text.contains("\r\n") { "\r\n" } else { "\n" }
}

fn indentation(span: &Span) -> &str {
    let line = &span.source.text[span.source.line_around(span.start)];
    &line[..line.len() - line.trim_start().len()]
}

/// `text` with its later lines indented, and its line breaks like the script's.
fn laid_out(text: &str, source: &Source, indent: &str) -> String {
    let indented = |(index, line): (usize, &str)| {
        if index == 0 || line.is_empty() { line.into() } else { format!("{indent}{line}") }
    };
    text.lines().enumerate().map(indented).collect::<Vec<String>>().join(line_break(source))
}

/// The start of the comment lines that stand directly above the line of `span`.
pub(crate) fn above_comments(span: &Span) -> usize {
    let source = &span.source;
    let own = source.line_around(span.start).start;
    let mut start = own;
    while let Some(before) = source.text[..start].strip_suffix(line_break(source)) {
        let line = source.line_around(before.len());
        if !source.text[line.clone()].trim_start().starts_with([';', '#']) {
            return start;
        }
        start = line.start;
    }
    // Comments at the very top describe the script, not its first statement.
    own
}

impl Splice {
    pub fn replace(span: &Span, text: &str) -> Self {
        Self::verbatim(span, &laid_out(text, &span.source, indentation(span)))
    }

    /// Replaces whole lines with some that start at the margin.
    pub fn lines(span: &Span, text: &str) -> Self {
        Self::verbatim(span, &laid_out(text, &span.source, ""))
    }

    /// Gives the same edits, with each cut back to where the one before it ends.
    pub fn without_overlaps(mut splices: Vec<Self>) -> Vec<Self> {
        splices.order_by_key(|splice| (splice.span.source.name.clone(), splice.span.start));
        for index in 1..splices.len() {
            let before = splices[index - 1].span.clone();
            let own = &mut splices[index].span;
            if own.source.name == before.source.name {
                own.start = own.start.max(before.end);
                own.end = own.end.max(before.end);
            }
        }
        splices
    }

    /// Leaves out each edit that lies inside the text which another takes out.
    pub fn outermost(splices: Vec<Self>) -> Vec<Self> {
        let removed: Vec<Span> =
            splices.iter().filter(|splice| splice.text.is_empty()).map(|splice| splice.span.clone()).collect();
        let is_inside = |Self { span, .. }: &Self| {
            removed
                .iter()
                .any(|outer| outer.source.name == span.source.name && outer.start < span.start && span.end < outer.end)
        };
        splices.into_iter().filter(|splice| !is_inside(splice)).collect()
    }

    pub fn verbatim(span: &Span, text: &str) -> Self {
        Self { span: span.clone(), lead: String::new(), text: text.into(), trail: String::new() }
    }

    /// Takes out a statement, and its line too unless a comment stands on it.
    pub fn remove(span: &Span) -> Self {
        let source = &span.source;
        let line = span.source.line_around(span.start).start..span.source.line_around(span.end).end;
        let after = source.text[span.end..line.end].trim_start();
        if !after.is_empty() || !source.text[line.start..span.start].trim().is_empty() {
            return Self::verbatim(&source.span(span.start..line.end - after.len()), "");
        }
        let next = source.text[line.end..]
            .strip_prefix(line_break(source))
            .map_or(line.end, |rest| source.text.len() - rest.len());
        Self::verbatim(&source.span(line.start..next), "")
    }

    /// The same, and takes out the blank line above it too.
    pub fn remove_with_gap(span: &Span) -> Self {
        let mut own = Self::remove(span);
        let newline = line_break(&span.source);
        let before = span.source.text[..own.span.start].strip_suffix(newline);
        own.span.start = before.filter(|before| before.ends_with(newline)).map_or(own.span.start, str::len);
        own
    }

    /// Inserts a statement. With `apart`, a blank line parts it from its neighbour.
    pub fn insert(anchor: &Anchor, text: &str, apart: bool) -> Self {
        let (Anchor::After(span, _) | Anchor::Before(span) | Anchor::Above(span) | Anchor::End(span)) = anchor;
        let source = &span.source;
        let newline = line_break(&span.source);
        let breaks = newline.repeat(1 + usize::from(apart));
        let end = source.text.trim_end().len();
        let (at, indent, lead, trail) = match anchor {
            Anchor::After(span, deeper) => {
                (source.line_around(span.end).end, indentation(span).to_owned() + deeper, breaks, "")
            }
            Anchor::Before(span) => {
                (above_comments(span), indentation(span).to_owned(), String::new(), breaks.as_str())
            }
            Anchor::Above(span) => {
                (source.line_around(span.start).start, indentation(span).to_owned(), String::new(), breaks.as_str())
            }
            Anchor::End(_) if end == 0 => (0, String::new(), String::new(), newline),
            Anchor::End(_) => (source.line_around(end).end, String::new(), breaks, ""),
        };
        Self {
            span: source.span(at..at),
            text: laid_out(text, source, &indent),
            lead: lead + &indent,
            trail: trail.into(),
        }
    }

    /// Edits of one script, in order, as one.
    pub fn joined(splices: &[Self]) -> Self {
        let first = &splices[0].span;
        let mut text = String::new();
        let mut done = first.start;
        for splice in splices {
            text += &(first.source.text[done..splice.span.start].to_owned() + &splice.inserted());
            done = splice.span.end;
        }
        Self::verbatim(&first.source.span(first.start..done), &text)
    }

    /// A new line goes after what is added to the end of the old one.
    pub fn is_line(&self) -> bool {
        self.lead.contains('\n')
    }

    /// All that takes the place of its span.
    pub fn inserted(&self) -> String {
        [&*self.lead, &self.text, &self.trail].concat()
    }

    pub fn moved_to(&self, span: Span) -> Self {
        Self { span, ..self.clone() }
    }

    /// The whole script afterwards, where the new text lies in it, and the edit as users see it.
    pub fn applied(&self) -> (String, Range<usize>, Edit) {
        let source = &self.span.source;
        let script =
            [&source.text[..self.span.start], &self.lead, &self.text, &self.trail, &source.text[self.span.end..]]
                .concat();
        let start = self.span.start + self.lead.len();
        let line = self.span.line() + self.lead.matches('\n').count();
        let around = source.line_around(self.span.start);
        let is_part =
            self.lead.is_empty() && self.trail.is_empty() && self.span.end <= around.end && around.len() < 200;
        let context = is_part.then(|| {
            let after = source.text[self.span.end..around.end].split(';').next().unwrap_or_default();
            (source.text[around.start..self.span.start].into(), after.into())
        });
        let before = self.span.text().into();
        let after = self.text.clone();
        let context = context.unwrap_or_default();
        let edit = Edit { file: source.name.clone(), line, before, after, context };
        (script, start..start + self.text.len(), edit)
    }
}
