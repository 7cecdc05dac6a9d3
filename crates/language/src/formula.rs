//! Reads words and parenthesised lists as formulas.

use flyby_animation::{CLOCKS, Expression, FUNCTIONS, Formula, Name, Value, date};
use flyby_base::{Located, Result, Span, did_you_mean, fail, quoted};
use flyby_picture::Color;
use flyby_scheme::{Datum, Number, Syntax};

use super::declare::Type;

/// The counters of loops that are being unrolled, innermost last.
pub(crate) type Counters = [(Name, f64)];

/// A symbol's name as it is stored: built-in ones ignore case.
pub(crate) fn symbol_name(word: &str) -> Name {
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

pub(crate) fn from_word(word: &str, kind: Type, span: &Span, counters: &Counters) -> Result<Formula> {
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
                "a number; write digits only, without units"
            };
            fail!(at span, "{} is not {wanted}", quoted(word));
        }
        return Ok(Formula::constant(date::parse(word).at(span)?, span));
    }
    let name = symbol_name(word);
    Ok(match counters.iter().rev().find(|(counter, _)| *counter == name) {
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

pub(crate) fn from_syntax(syntax: &Syntax, kind: Type, counters: &Counters) -> Result<Formula> {
    let span = &syntax.span;
    let (head, arguments) = match &syntax.datum {
        Datum::Number(number) => return finite(*number, span),
        Datum::Boolean(truth) => return Ok(Formula::constant(Value::Boolean(*truth), span)),
        Datum::Text(text) => return from_text(text, kind, span),
        Datum::Symbol(word) => return from_word(word, kind, span, counters),
        Datum::List(items, None) if let Some(call) = items.split_first() => call,
        _ => fail!(at span, "this is not a formula; write one like (* 2 spin)"),
    };
    let Datum::Symbol(name) = &head.datum else {
        fail!(at head.span, "a formula starts with what to do; write (* 2 spin), not (2 * spin)");
    };
    if let ("quote", [inner]) = (name.as_str(), arguments) {
        return from_syntax(inner, kind, counters);
    }
    let Some(function) = FUNCTIONS.iter().find(|function| function.name.eq_ignore_ascii_case(name)) else {
        let names = FUNCTIONS.iter().map(|function| function.name).filter(|name| name.len() > 2);
        let hint = did_you_mean(name, names, "it comes first, as in (* 2 spin), and \"help formulas\" lists them");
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
    let arguments = arguments.iter().map(|argument| from_syntax(argument, inner, counters)).collect::<Result<_>>()?;
    Ok(Formula { expression: Expression::Call(function, arguments), span: span.clone() })
}
