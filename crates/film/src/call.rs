//! A command as it was written, and views of its arguments.

use std::ops::Deref;

use flyby_animation::{Formula, Name};
use flyby_base::Span;

/// The field that holds the name of what is drawn `as NAME`.
pub const NAME_FIELD: &str = "as";

/// One use of a command. Its handler reads it through the struct that the command declares.
#[derive(Clone, Debug)]
pub struct Call {
    pub command: &'static str,
    /// Its arguments, in the order written. A parameter that takes many values appears once for each.
    pub fields: Vec<(&'static str, Formula)>,
    /// The command's first line.
    pub span: Span,
}

impl Call {
    pub fn all(&self, field: &str) -> impl Iterator<Item = &Formula> {
        self.fields.iter().filter(move |(name, _)| *name == field).map(|(_, formula)| formula)
    }

    pub fn get(&self, field: &str) -> Option<&Formula> {
        self.all(field).next()
    }

    /// The name given by `as NAME`.
    pub fn name(&self) -> Option<&Name> {
        self.get(NAME_FIELD)?.word()
    }

    /// Whether Scheme made the call. Then each argument has the span of the whole call.
    pub fn is_from_scheme(&self) -> bool {
        self.span.text().starts_with(['(', '['])
    }
}

/// An argument that may be a symbol or a formula. A key of `NAME.FIELD` overrides it.
#[derive(Clone, Copy)]
pub struct Argument<'a> {
    pub field: &'static str,
    pub formula: &'a Formula,
    pub call: &'a Call,
}

impl Argument<'_> {
    /// Whether it stands in the text, and is not a default.
    pub fn is_written(&self) -> bool {
        self.span.start < self.span.end
    }
}

impl Deref for Argument<'_> {
    type Target = Formula;

    fn deref(&self) -> &Formula {
        self.formula
    }
}

/// An argument that may have been left out. Even then, a key of `NAME.FIELD` gives it a value.
#[derive(Clone, Copy)]
pub struct Optional<'a> {
    pub field: &'static str,
    pub formula: Option<&'a Formula>,
    pub call: &'a Call,
}

impl<'a> Optional<'a> {
    pub fn given(self) -> Option<Argument<'a>> {
        self.formula.map(|formula| Argument { field: self.field, formula, call: self.call })
    }

    pub fn is_given(self) -> bool {
        self.formula.is_some()
    }

    /// Where it was written, or else the command.
    pub fn place(self) -> &'a Span {
        self.formula.map_or(&self.call.span, |formula| &formula.span)
    }
}

impl<'a> From<Argument<'a>> for Optional<'a> {
    fn from(Argument { field, formula, call }: Argument<'a>) -> Self {
        Self { field, formula: Some(formula), call }
    }
}

/// Arguments that are given together or not at all.
pub fn all_given<const N: usize>(arguments: [Optional; N]) -> Option<[Argument; N]> {
    let first = arguments.first()?.given()?;
    let is_whole = arguments.iter().all(|argument| argument.is_given());
    is_whole.then(|| arguments.map(|argument| argument.given().unwrap_or(first)))
}

/// An argument that is a name, a path or a flag, and is the same at every frame.
#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub text: &'a Name,
    pub formula: &'a Formula,
}

impl<'a> Word<'a> {
    pub fn of(formula: &'a Formula) -> Option<Self> {
        formula.word().map(|text| Self { text, formula })
    }
}

impl Deref for Word<'_> {
    type Target = Formula;

    fn deref(&self) -> &Formula {
        self.formula
    }
}
