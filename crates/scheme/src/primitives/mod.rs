//! The procedures that are written in Rust. Those that call other procedures are Scheme, in `library/`.

mod arithmetic;
mod control;
mod format;
mod lists;
mod numbers;
mod ports;
mod records;
mod sequences;
mod tables;
mod text;

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use flyby_base::Result;

use super::{Machine, Value};

/// Its arguments have been counted.
type Plain = fn(&mut Machine, &[Value]) -> Result<Value>;

#[derive(Clone, Copy)]
pub(crate) enum PrimitiveBody {
    Plain(Plain),
    /// These end in another call, so the machine carries them out.
    Apply,
    ApplyValues,
    Capture,
    Eval,
}

pub(crate) struct Primitive {
    pub name: &'static str,
    pub usage: &'static str,
    pub help: &'static str,
    pub arity: RangeInclusive<usize>,
    pub rule: PrimitiveBody,
    pub shortcut: Shortcut,
}

/// The commonest cases of the commonest primitives, which the inner loop works out itself.
#[derive(Clone, Copy)]
pub(crate) enum Shortcut {
    None,
    Add,
    Subtract,
    Equal,
    Less,
    Greater,
    Not,
    IsNull,
}

impl Shortcut {
    #[inline(always)]
    pub fn of(self, arguments: &[Value]) -> Option<Value> {
        Some(match (self, arguments) {
            (Self::Add, &[Value::Exact(a), Value::Exact(b)]) => Value::Exact(a.checked_add(b)?),
            (Self::Subtract, &[Value::Exact(a), Value::Exact(b)]) => Value::Exact(a.checked_sub(b)?),
            (Self::Equal, &[Value::Exact(a), Value::Exact(b)]) => Value::Boolean(a == b),
            (Self::Less, &[Value::Exact(a), Value::Exact(b)]) => Value::Boolean(a < b),
            (Self::Greater, &[Value::Exact(a), Value::Exact(b)]) => Value::Boolean(a > b),
            (Self::Not, &[value]) => Value::Boolean(!value.is_true()),
            (Self::IsNull, &[value]) => Value::Boolean(matches!(value, Value::Nil)),
            _ => return None,
        })
    }
}

impl Primitive {
    /// `declaration` is the name, its parameters, and perhaps help after a colon. Brackets mark an optional parameter,
    /// and `…` lets the one before it come any number of times.
    fn new(declaration: &'static str, rule: PrimitiveBody) -> Self {
        let (usage, help) = declaration.split_once(": ").unwrap_or((declaration, ""));
        let words: Vec<&str> = usage.split(' ').collect();
        let most = words.len() - 1;
        let optional = words.iter().filter(|word| word.starts_with('[')).count();
        let arity = if words.contains(&"…") { most - optional - 2..=usize::MAX } else { most - optional..=most };
        Self { name: words[0], usage, help, arity, rule, shortcut: Shortcut::None }
    }

    fn or(self, shortcut: Shortcut) -> Self {
        Self { shortcut, ..self }
    }
}

fn plain(declaration: &'static str, rule: Plain) -> Primitive {
    Primitive::new(declaration, PrimitiveBody::Plain(rule))
}

const DONE: Result<Value> = Ok(Value::Unspecified);

/// Whether `holds` is true of each argument's key and the next one's.
fn ordered<T>(arguments: &[Value], key: impl Fn(Value) -> Result<T>, holds: fn(&T, &T) -> bool) -> Result<Value> {
    let mut last = key(arguments[0])?;
    let mut all = true;
    for &argument in &arguments[1..] {
        let next = key(argument)?;
        all &= holds(&last, &next);
        last = next;
    }
    Ok(all.into())
}

pub(crate) static ALL: LazyLock<Vec<Primitive>> = LazyLock::new(|| {
    let topics = [
        arithmetic::primitives,
        numbers::primitives,
        lists::primitives,
        text::primitives,
        sequences::primitives,
        tables::primitives,
        records::primitives,
        ports::primitives,
        format::primitives,
        control::primitives,
    ];
    topics.iter().flat_map(|topic| topic()).collect()
});

pub(crate) fn named(name: &str) -> Value {
    Value::Primitive(ALL.iter().position(|primitive| primitive.name == name).expect("it is built in") as u32)
}
