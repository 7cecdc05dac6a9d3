//! Characters, symbols, and what only strings can do. `sequences.rs` has the rest of strings.

use flyby_base::{Result, fail};

use super::{Primitive, ordered, plain};
use crate::data::HeapObject;
use crate::{Machine, Value};

/// The five comparisons of one kind of key.
macro_rules! comparisons {
    ($prefix:literal, $key:expr) => {
        comparisons!($prefix, $key, "=" eq, "<" lt, ">" gt, "<=" le, ">=" ge)
    };
    ($prefix:literal, $key:expr, $($sign:literal $test:ident),*) => {
        [$(plain(concat!($prefix, $sign, "? A B …"), |m, a| ordered(a, |value| $key(m, value), |a, b| a.$test(b)))),*]
    };
}

pub fn primitives() -> Vec<Primitive> {
    let mut all = vec![
        plain("char? VALUE", |_, a| Ok(matches!(a[0], Value::Character(_)).into())),
        plain("char->integer CHAR", |m, a| Ok((m.character(a[0])? as usize).into())),
        plain("integer->char N", |m, a| {
            let character = u32::try_from(m.count(a[0])?).ok().and_then(char::from_u32);
            character.map(Value::Character).ok_or_else(|| m.wrong("a Unicode scalar value", a[0]))
        }),
        plain("char-alphabetic? CHAR", |m, a| Ok(m.character(a[0])?.is_alphabetic().into())),
        plain("char-numeric? CHAR", |m, a| Ok(digit(m.character(a[0])?).is_some().into())),
        plain("char-whitespace? CHAR", |m, a| Ok(m.character(a[0])?.is_whitespace().into())),
        plain("char-upper-case? CHAR", |m, a| Ok(m.character(a[0])?.is_uppercase().into())),
        plain("char-lower-case? CHAR", |m, a| Ok(m.character(a[0])?.is_lowercase().into())),
        plain("digit-value CHAR", |m, a| Ok(digit(m.character(a[0])?).map_or(Value::FALSE, Value::from))),
        plain("char-upcase CHAR", |m, a| {
            m.character(a[0]).map(|character| Value::Character(single(character, character.to_uppercase())))
        }),
        plain("char-downcase CHAR", |m, a| {
            m.character(a[0]).map(|character| Value::Character(single(character, character.to_lowercase())))
        }),
        plain("char-foldcase CHAR", |m, a| folded_character(m, a[0]).map(Value::Character)),
        plain("symbol? VALUE", |_, a| Ok(matches!(a[0], Value::Symbol(_)).into())),
        plain("symbol=? A B …", |m, a| ordered(a, |value| m.as_symbol(value), PartialEq::eq)),
        plain("symbol->string SYMBOL", |m, a| Ok(m.heap.add(HeapObject::Text(m.name(a[0])?.chars().collect())))),
        plain("string->symbol STRING", |m, a| m.text(a[0]).map(|name| m.new_symbol(&name))),
        plain("symbol-append PART …: Joins symbols, numbers and strings into one symbol.", |m, a| {
            let parts = a.iter().map(|&part| m.shortened(part, crate::PrintStyle::Display, 1000));
            Ok(m.new_symbol(&parts.take(1000).collect::<String>()))
        }),
        plain("string-upcase STRING", |m, a| m.text(a[0]).map(|text| m.new_text(&text.to_uppercase()))),
        plain("string-downcase STRING", |m, a| m.text(a[0]).map(|text| m.new_text(&text.to_lowercase()))),
        plain("string-foldcase STRING", |m, a| folded_text(m, a[0]).map(|text| m.new_text(&text))),
        plain("string->utf8 STRING [START] [END]", |m, a| {
            let text = m.characters(a[0])?;
            let text: String = text[m.range(&a[1..], text.len())?].iter().collect();
            Ok(m.heap.add(HeapObject::Bytes(text.into())))
        }),
        plain("utf8->string BYTEVECTOR [START] [END]", |m, a| {
            let bytes = m.bytes(a[0])?;
            let Ok(text) = str::from_utf8(&bytes[m.range(&a[1..], bytes.len())?]) else {
                fail!("needs bytes that are UTF-8")
            };
            m.reserve(text.len(), 4)?;
            Ok(m.heap.add(HeapObject::Text(text.chars().collect())))
        }),
    ];
    all.extend(comparisons!("char", Machine::character));
    all.extend(comparisons!("char-ci", folded_character));
    all.extend(comparisons!("string", Machine::text));
    all.extend(comparisons!("string-ci", folded_text));
    all
}

/// A change of case that would make several characters of one leaves it alone.
fn single(original: char, mut changed: impl ExactSizeIterator<Item = char>) -> char {
    if changed.len() == 1 { changed.next().unwrap_or(original) } else { original }
}

fn folded_character(m: &Machine, value: Value) -> Result<char> {
    let upper = m.character(value).map(|character| single(character, character.to_uppercase()))?;
    Ok(single(upper, upper.to_lowercase()))
}

fn folded_text(m: &Machine, value: Value) -> Result<String> {
    Ok(m.text(value)?.to_uppercase().chars().flat_map(char::to_lowercase).collect())
}

fn digit(character: char) -> Option<usize> {
    use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};
    // Unicode lays out each script's digits in a row, from 0 to 9.
    let run = ('\0'..=character).rev().take_while(|digit| digit.general_category() == GeneralCategory::DecimalNumber);
    run.count().checked_sub(1).map(|before| before % 10)
}
