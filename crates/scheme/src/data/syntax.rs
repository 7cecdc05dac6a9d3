//! Between what the reader gives and values on the heap.

use std::collections::HashMap;

use flyby_base::{Result, Span, fail, limits};

use super::{HeapObject, Value};
use crate::{Datum, Machine, Syntax};

/// What each `#1=` of one datum stands for.
pub(crate) type Labels = HashMap<u32, Value>;

impl Machine {
    pub(crate) fn build(&mut self, syntax: &Syntax, labels: &mut Labels) -> Result<Value> {
        Ok(match &syntax.datum {
            Datum::Boolean(truth) => (*truth).into(),
            Datum::Number(number) => (*number).into(),
            Datum::Character(character) => Value::Character(*character),
            Datum::Text(text) => self.new_text(text),
            Datum::Symbol(name) => self.new_symbol(name),
            Datum::Bytes(bytes) => self.heap.add(HeapObject::Bytes(bytes.clone())),
            Datum::List(items, tail) => {
                let items = items.iter().map(|item| self.build(item, labels)).collect::<Result<Vec<_>>>()?;
                let tail = tail.as_ref().map_or(Ok(Value::Nil), |tail| self.build(tail, labels))?;
                self.prepend(&items, tail)
            }
            Datum::Vector(items) => {
                let items = items.iter().map(|item| self.build(item, labels)).collect::<Result<_>>()?;
                self.new_vector(items)
            }
            Datum::Labelled(label, inner) => self.build_labelled(*label, inner, labels)?,
            Datum::Reference(label) => match labels.get(label) {
                Some(value) => *value,
                None => fail!(at syntax.span, "nothing before this is labelled #{label}="),
            },
        })
    }

    /// A list or vector may mention its own label, so it gets its place first and its contents after.
    fn build_labelled(&mut self, label: u32, inner: &Syntax, labels: &mut Labels) -> Result<Value> {
        let place = match &inner.datum {
            Datum::List(items, _) if !items.is_empty() => self.heap.cons(Value::Nil, Value::Nil),
            Datum::Vector(_) => self.new_vector(Vec::new()),
            _ => return self.build(inner, labels).inspect(|&value| labels.extend([(label, value)])),
        };
        labels.insert(label, place);
        match (place, self.build(inner, labels)?) {
            (Value::Pair(to), Value::Pair(from)) => self.heap.pairs.swap(to as usize, from as usize),
            (Value::Object(to), Value::Object(from)) => self.heap.objects.swap(to as usize, from as usize),
            _ => unreachable!("a datum is built as what it was read as"),
        }
        Ok(place)
    }

    /// Numbers, truths, strings, symbols and lists of them, as if they had been read at `span`.
    pub fn to_syntax(&self, value: Value, span: &Span) -> Result<Syntax> {
        self.syntax_within(value, span, limits::LIST_DEPTH, &mut 100_000)
    }

    fn syntax_within(&self, value: Value, span: &Span, depth: usize, room: &mut usize) -> Result<Syntax> {
        if depth == 0 || *room == 0 {
            fail!("needs a formula that is not so large or so deep");
        }
        *room -= 1;
        self.heap.charge(40);
        let datum = match value {
            Value::Boolean(truth) => Datum::Boolean(truth),
            Value::Symbol(symbol) => Datum::Symbol(self.heap.name(symbol).into()),
            Value::Pair(_) | Value::Nil => {
                let items = self.items(value)?.into_iter().map(|item| self.syntax_within(item, span, depth - 1, room));
                Datum::List(items.collect::<Result<_>>()?, None)
            }
            _ if let Some(number) = value.as_number() => Datum::Number(number),
            _ if let Ok(text) = self.text(value) => {
                *room = room.saturating_sub(text.len() / 16);
                Datum::Text(text)
            }
            _ => return Err(self.wrong("a number, a string, a symbol or a formula", value)),
        };
        Ok(Syntax { datum, span: span.clone() })
    }
}
