//! Reads words and parenthesised lists as formulas.

use std::sync::Arc;

use flyby_animation::{CLOCKS, Data, Expression, FUNCTIONS, Formula, Name, Reference, Referent, Value, date};
use flyby_base::{Located, Result, Span, did_you_mean, fail, quoted};
use flyby_film::{Film, Thing};
use flyby_picture::Color;
use flyby_scheme::{Datum, Number, Syntax};

use super::declare::Type;

/// The counters of loops that are being unrolled, innermost last.
pub(crate) type Counters = [(Name, f64)];

/// What gives the words of a formula their meaning.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub counters: &'a Counters,
    pub film: &'a Film,
}

impl<'a> Context<'a> {
    /// Outside any loop.
    pub fn of(film: &'a Film) -> Self {
        Self { counters: &[], film }
    }
}

/// A time in seconds that is this near to a frame is on it, so that four decimals are enough to name any frame.
const NEAR_FRAME: f64 = 0.004;

/// The number in a word such as `1.5s`.
pub(crate) fn seconds(word: &str) -> Option<f64> {
    let digits = word.strip_suffix(['s', 'S']).filter(|_| looks_numeric(word))?;
    Some(Number::parse(&digits.replace(['−', '–'], "-"), 10)?.real()).filter(|seconds| seconds.abs() < 1e12)
}

pub fn frames_in(seconds: f64, fps: f64) -> f64 {
    let frames = seconds * fps;
    if (frames - frames.round()).abs() < NEAR_FRAME { frames.round() } else { frames }
}

/// A symbol's name as it is stored: built-in ones ignore case.
pub fn symbol_name(word: &str) -> Name {
    let lower = word.to_lowercase();
    let owner = lower.split_once('.').map(|(owner, _)| owner);
    let built_in = ["fov", "time", "background"].iter().chain(&CLOCKS).any(|name| *name == lower)
        || matches!(owner, Some("camera" | "orbit" | "view" | "layer"));
    if built_in { lower.into() } else { word.into() }
}

/// Whether a word starts as a number or a date does, and so cannot be a symbol.
pub(crate) fn looks_numeric(word: &str) -> bool {
    word.trim_start_matches(['+', '-', '−', '–', '.']).starts_with(|c: char| c.is_ascii_digit())
}

fn finite(number: Number, span: &Span) -> Result<Formula> {
    if !number.real().is_finite() {
        fail!(at span, "{} gives {number}, and only finite numbers can be used; check what it is made from", quoted(span.text()));
    }
    Ok(Formula::constant(number.real(), span))
}

/// A number with a typographer's minus, or with a sign for degrees or per cent.
fn typeset_number(word: &str) -> Option<f64> {
    let word = word.replace(['−', '–'], "-");
    let (digits, whole) = match word.strip_suffix('%') {
        Some(digits) => (digits, 100.0),
        None => (word.strip_suffix(['°', 'º']).or(word.strip_suffix("deg")).unwrap_or(&word), 1.0),
    };
    Some(Number::parse(digits, 10)?.real() / whole)
}

pub(crate) fn from_word(word: &str, kind: Type, span: &Span, context: Context) -> Result<Formula> {
    if word.starts_with('#') {
        return match (word, Color::parse(word)) {
            ("#t" | "#f", _) => Ok(Formula::constant(Value::Boolean(word == "#t"), span)),
            (_, Some(color)) => Ok(Formula::constant(Value::Color(color), span)),
            _ => {
                fail!(at span, "{} is not a colour; write six hex digits, like #ff8800. A comment starts with ;", quoted(word))
            }
        };
    }
    // A slash in a bare word is far more often a date than a ratio.
    if let Some(number) = Number::parse(word, 10).filter(|_| kind != Type::Date || !word.contains('/')) {
        return finite(number, span);
    }
    if let Some(number) = typeset_number(word).filter(|_| kind != Type::Date) {
        return finite(Number::Inexact(number), span);
    }
    if let Some(seconds) = seconds(word).filter(|_| !matches!(kind, Type::Color | Type::Date)) {
        context.film.note_seconds();
        let expression = Expression::Seconds { seconds, frames: frames_in(seconds, context.film.fps) };
        return Ok(Formula { expression, span: span.clone() });
    }
    if word.starts_with(['\'', '‘', '’']) || word == "=" {
        let hint = if word == "=" { "leave it out" } else { "text goes in double quotes, and a symbol has no quote" };
        fail!(at span, "{} is not a value; {hint}", quoted(word));
    }
    if word.contains(',') {
        fail!(at span, "{} has a comma; write decimals with a point, like 1.5, and part values with spaces", quoted(word));
    }
    if looks_numeric(word) {
        let separators = word.matches(['-', '/', '.']).count();
        if separators < 2 && kind != Type::Date {
            let wanted = if kind == Type::Color {
                "a colour; write one like #ff8800"
            } else if word.ends_with(['N', 'S', 'E', 'W']) {
                "a number; leave out the letter, and make south and west negative"
            } else if word.chars().skip(1).any(|c| "*+^/".contains(c)) {
                "a number; a formula is written like (* 2 3)"
            } else {
                "a number; write digits only, without units. A time in seconds is written like 1.5s"
            };
            fail!(at span, "{} is not {wanted}", quoted(word));
        }
        return Ok(Formula::constant(date::parse(word).at(span)?, span));
    }
    let name = symbol_name(word);
    Ok(match context.counters.iter().rev().find(|(counter, _)| *counter == name) {
        Some(&(_, value)) => Formula::constant(value, span),
        None => Formula { expression: Expression::Symbol(name), span: span.clone() },
    })
}

/// Quoted text is a date or a colour if it reads as one, unless text is what is wanted.
pub(crate) fn from_text(text: &str, kind: Type, span: &Span) -> Result<Formula> {
    let value = match kind {
        Type::Date if let Some(julian) = Number::parse(text, 10) => return finite(julian, span),
        Type::Date => date::parse(text).at(span)?.into(),
        Type::Any if let Ok(julian) = date::parse(text) => julian.into(),
        Type::Color => Value::Color(Value::from(text).color().at(span)?),
        Type::Number => fail!(at span, "a number is needed here; leave the quotes off {}", quoted(text)),
        _ => text.into(),
    };
    Ok(Formula::constant(value, span))
}

pub(crate) fn from_syntax(syntax: &Syntax, kind: Type, context: Context) -> Result<Formula> {
    let span = &syntax.span;
    let (head, arguments) = match &syntax.datum {
        Datum::Number(number) => return finite(*number, span),
        Datum::Boolean(truth) => return Ok(Formula::constant(Value::Boolean(*truth), span)),
        Datum::Text(text) => return from_text(text, kind, span),
        Datum::Symbol(word) => return from_word(word, kind, span, context),
        Datum::List(items, None) if let Some(call) = items.split_first() => call,
        _ => fail!(at span, "this is not a formula; write one like (* 2 spin)"),
    };
    let Datum::Symbol(name) = &head.datum else {
        fail!(at head.span, "a formula starts with what to do; write (* 2 spin), not (2 * spin)");
    };
    if let ("quote", [inner]) = (name.as_str(), arguments) {
        return from_syntax(inner, kind, context);
    }
    let Some(function) = FUNCTIONS.iter().find(|function| function.name.eq_ignore_ascii_case(name)) else {
        let names = FUNCTIONS.iter().map(|function| function.name).filter(|name| name.len() > 2);
        let advice = match name.as_str() {
            "^" | "**" | "pow" => "a power is written like (expt x 2)",
            _ => "it comes first, as in (* 2 spin), and \"help formulas\" lists them",
        };
        let hint = did_you_mean(name, names, advice);
        fail!(at head.span, "formulas have no function called {}{hint}", quoted(name));
    };
    if !function.arity.contains(&arguments.len()) {
        let least = *function.arity.start();
        let most = *function.arity.end();
        let wanted = match most - least {
            0 => least.to_string(),
            1 => format!("{least} or {most}"),
            _ => format!("{least} or more"),
        };
        fail!(at span, "{name} takes {wanted} values, not {}; add or remove some", arguments.len());
    }
    let inner = if ["join", "date"].contains(&function.name) || kind == Type::Text { Type::Text } else { Type::Any };
    let read = |(index, argument): (usize, &Syntax)| match function.referents.get(index) {
        Some(referent) => reference(argument, *referent, context.film),
        // A heading is text, even if it reads as a date.
        None if function.name == "cell" => from_syntax(argument, Type::Text, context),
        None => from_syntax(argument, if function.referents.is_empty() { inner } else { Type::Any }, context),
    };
    let mut arguments: Vec<Formula> = arguments.iter().enumerate().map(read).collect::<Result<_>>()?;
    if !function.referents.is_empty() && arguments.len() < *function.arity.end() {
        arguments.push(Formula { expression: Expression::Symbol("time".into()), span: span.clone() });
    }
    Ok(Formula { expression: Expression::Call(function, arguments.into()), span: span.clone() })
}

/// The curve, the table or the body that an argument names.
fn reference(syntax: &Syntax, referent: Referent, film: &Film) -> Result<Formula> {
    let span = &syntax.span;
    let name = match &syntax.datum {
        Datum::Symbol(name) | Datum::Text(name) => Formula::constant(name.as_str(), span),
        Datum::List(items, None) if let [_, inner] = &items[..] => return reference(inner, referent, film),
        _ => fail!(at span, "a name is needed here, and no formula"),
    };
    let text = name.word().cloned().unwrap_or_default();
    let data = match referent {
        Referent::Curve => film.named(&name, "curve", |thing| {
            if let Thing::Curve(curve) = thing { Some(Data::Curve(curve.clone())) } else { None }
        })?,
        Referent::Table => Data::Table(film.table(&name)?),
        Referent::Body => {
            let body = film.bodies.named(&flyby_space::plain(&text)).at(span)?.clone();
            Data::Body(Box::new(move |time| body.position(time)))
        }
    };
    Ok(Formula::constant(Value::Reference(Arc::new(Reference { name: text, data })), span))
}
