//! `format`, with the commonest directives of Common Lisp's.

use flyby_base::{Result, fail, limits};

use super::numbers::in_radix;
use super::{Primitive, plain, ports};
use crate::{Machine, PrintStyle, Value};

/// The limit for a width or a number of decimals.
const WIDEST: usize = 1000;

pub fn primitives() -> Vec<Primitive> {
    vec![plain(
        "format [DESTINATION] TEMPLATE VALUE …: Fills in ~a (display), ~s (write), ~d ~b ~o ~x (in a radix), ~f (with \
         decimals), ~% (a new line) and ~~. Widths go first, as in ~5a, ~3,'0d and ~8,2f. It returns a string, or \
         writes to a port, or to the console for #t.",
        |m, a| {
            let has_destination = a.len() > 1 && m.characters(a[0]).is_err();
            let (destination, a) = if has_destination { (a[0], &a[1..]) } else { (Value::FALSE, a) };
            let text = fill(m, &m.text(a[0])?, &a[1..])?;
            match destination {
                Value::Boolean(false) => Ok(m.new_text(&text)),
                Value::Boolean(true) => ports::put(m, None, text.as_bytes(), false),
                port => ports::put(m, Some(&port), text.as_bytes(), false),
            }
        },
    )]
}

fn fill(m: &Machine, template: &str, values: &[Value]) -> Result<String> {
    let mut out = String::new();
    let mut characters = template.chars();
    let mut values = values.iter();
    while let Some(character) = characters.next() {
        if character != '~' {
            out.push(character);
            continue;
        }
        // A width, then after a comma either decimals or a quoted character to pad with.
        let mut numbers = [None::<usize>; 2];
        let mut commas = 0;
        let mut padding = ' ';
        let directive = loop {
            match characters.next() {
                Some(',') if commas == 0 => commas = 1,
                Some('\'') => padding = characters.next().unwrap_or(' '),
                Some(digit @ '0'..='9') => {
                    numbers[commas] = Some((numbers[commas].unwrap_or(0) * 10 + (digit as usize - 48)).min(WIDEST));
                }
                Some(directive) => break directive.to_ascii_lowercase(),
                None => fail!("needs a directive after the last ~; write ~~ for a tilde"),
            }
        };
        let mut next =
            || values.next().copied().map_or_else(|| fail!("needs a value for ~{directive}; give it more"), Ok);
        let text = match (directive, numbers[1]) {
            ('~', _) => "~".into(),
            ('%', _) => "\n".into(),
            ('a', _) => m.printed(next()?, PrintStyle::Display)?,
            ('s', _) => m.printed(next()?, PrintStyle::Write)?,
            ('b', _) => in_radix(m.number(next()?)?, 2)?,
            ('o', _) => in_radix(m.number(next()?)?, 8)?,
            ('d', _) => in_radix(m.number(next()?)?, 10)?,
            ('x', _) => in_radix(m.number(next()?)?, 16)?,
            ('f', Some(decimals)) => format!("{:.decimals$}", m.real(next()?)?),
            ('f', None) => m.printed(m.real(next()?)?.into(), PrintStyle::Display)?,
            _ => fail!("has no directive ~{directive}; use ~a, ~s, ~d, ~b, ~o, ~x, ~f, ~% or ~~"),
        };
        let pad = padding.to_string().repeat(numbers[0].unwrap_or(0).saturating_sub(text.chars().count()));
        out.extend(if "as".contains(directive) { [text, pad] } else { [pad, text] });
        if out.len() > limits::OUTPUT_BYTES {
            fail!("would make more than {} MB of text; make less", limits::OUTPUT_BYTES >> 20);
        }
    }
    if values.len() > 0 {
        fail!("has {} more values than directives; add a ~a for each", values.len());
    }
    Ok(out)
}
