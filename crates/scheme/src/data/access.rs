//! Makes values, and takes them apart.
//!
//! A message here goes on from the name of the procedure that failed: "car" "needs a pair, not 5".

use std::any::Any;
use std::ops::Range;
use std::rc::Rc;

use flyby_base::{Error, Result, fail, limits};

use super::value::Held;
use super::{HeapObject, HostHandle, Symbol, Value};
use crate::{Machine, Number};

macro_rules! contents {
    ($($read:ident $write:ident $variant:ident $type:ty, $wanted:literal;)*) => {$(
        pub(crate) fn $read(&self, value: Value) -> Result<&$type> {
            match self.heap.object(value) {
                Some(HeapObject::$variant(contents)) => Ok(contents),
                _ => Err(self.wrong($wanted, value)),
            }
        }

        pub(crate) fn $write(&mut self, value: Value) -> Result<&mut $type> {
            self.$read(value)?;
            let Some(HeapObject::$variant(contents)) = self.heap.object_mut(value) else { unreachable!("just checked") };
            Ok(contents)
        }
    )*};
}

impl Machine {
    pub fn wrong(&self, wanted: &str, found: Value) -> Error {
        Error::new(format!("needs {wanted}, not {}", self.brief(found)))
    }

    contents! {
        characters characters_mut Text Vec<char>, "a string";
        vector vector_mut Vector Vec<Value>, "a vector";
        bytes bytes_mut Bytes Vec<u8>, "a bytevector";
        table table_mut Table super::HashTable, "a hash table";
        port port_mut Port super::Port, "a port";
        parameter parameter_mut Parameter [Value; 2], "a parameter";
    }

    /// Makes sure that `count` things of `each` bytes would fit, before they are made.
    pub(crate) fn reserve(&self, count: usize, each: usize) -> Result<()> {
        let bytes = count.saturating_mul(each);
        // Some of what is in use may be garbage, which only the next collection can tell.
        if bytes > limits::SCHEME_BYTES || self.heap.used + bytes > 2 * limits::SCHEME_BYTES {
            fail!("would take more than the {} MB that Scheme may use; make less data", limits::SCHEME_BYTES >> 20);
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn pair(&self, value: Value) -> Result<[Value; 2]> {
        self.heap.pair(value).ok_or_else(|| self.wrong("a pair", value))
    }

    #[inline]
    pub(crate) fn number(&self, value: Value) -> Result<Number> {
        value.as_number().ok_or_else(|| self.wrong("a number", value))
    }

    pub(crate) fn real(&self, value: Value) -> Result<f64> {
        self.number(value).map(Number::real)
    }

    pub(crate) fn count(&self, value: Value) -> Result<usize> {
        match value {
            Value::Exact(count @ 0..) => Ok(count.try_into().unwrap_or(usize::MAX)),
            Value::Real(_) => Err(self.wrong("an exact count, such as (exact (round x)) gives", value)),
            _ => Err(self.wrong("a whole number from 0 up", value)),
        }
    }

    pub(crate) fn index(&self, value: Value, length: usize) -> Result<usize> {
        match self.count(value)? {
            index if index < length => Ok(index),
            _ => Err(self.wrong(&format!("an index below {length}"), value)),
        }
    }

    /// An optional start and end within `length`.
    pub(crate) fn range(&self, ends: &[Value], length: usize) -> Result<Range<usize>> {
        let end = |at: usize, otherwise| ends.get(at).map_or(Ok(otherwise), |&end| self.count(end));
        let range = end(0, 0)?..end(1, length)?;
        if range.start > range.end || range.end > length {
            fail!("needs a start and an end in order from 0 to {length}, not {} and {}", range.start, range.end);
        }
        self.heap.charge(range.len());
        Ok(range)
    }

    pub(crate) fn character(&self, value: Value) -> Result<char> {
        if let Value::Character(character) = value { Ok(character) } else { Err(self.wrong("a character", value)) }
    }

    pub(crate) fn byte(&self, value: Value) -> Result<u8> {
        if let Value::Exact(byte @ 0..=255) = value { Ok(byte as u8) } else { Err(self.wrong("a byte", value)) }
    }

    pub(crate) fn as_symbol(&self, value: Value) -> Result<Symbol> {
        if let Value::Symbol(symbol) = value { Ok(symbol) } else { Err(self.wrong("a symbol", value)) }
    }

    pub fn name(&self, value: Value) -> Result<&str> {
        self.as_symbol(value).map(|symbol| self.heap.name(symbol))
    }

    pub fn text(&self, value: Value) -> Result<String> {
        let characters = self.characters(value)?;
        self.heap.charge(characters.len());
        Ok(characters.iter().collect())
    }

    /// The items of a list, and what follows its last pair. A circular list ends on a pair.
    pub fn unroll(&self, mut list: Value) -> (Vec<Value>, Value) {
        let mut items = Vec::new();
        let mut landmark = list;
        while let Some([first, rest]) = self.heap.pair(list) {
            items.push(first);
            list = rest;
            // Brent's test: a cycle comes back to a landmark that moves ever more rarely.
            if list == landmark {
                break;
            } else if items.len().is_power_of_two() {
                landmark = list;
            }
        }
        self.heap.charge(2 * items.len());
        (items, list)
    }

    pub fn items(&self, list: Value) -> Result<Vec<Value>> {
        match self.unroll(list) {
            (items, Value::Nil) => Ok(items),
            _ => Err(self.wrong("a list", list)),
        }
    }

    pub fn vector_items(&self, value: Value) -> Option<&[Value]> {
        if let Some(HeapObject::Vector(items)) = self.heap.object(value) { Some(items) } else { None }
    }

    pub fn handle<T: HostHandle>(&self, value: Value) -> Option<&T> {
        let Some(HeapObject::Handle(Held(handle))) = self.heap.object(value) else { return None };
        (&**handle as &dyn Any).downcast_ref()
    }

    pub fn is_procedure(&self, value: Value) -> bool {
        use HeapObject::{Closure, Continuation, Parameter, RecordProcedure};
        matches!(value, Value::Primitive(_) | Value::Request(_))
            || matches!(
                self.heap.object(value),
                Some(Closure { .. } | Continuation(_) | Parameter(_) | RecordProcedure(_))
            )
    }

    pub fn new_symbol(&mut self, name: &str) -> Value {
        Value::Symbol(self.heap.symbol(name))
    }

    pub fn new_text(&mut self, text: &str) -> Value {
        self.heap.add(HeapObject::Text(text.chars().collect()))
    }

    pub fn new_vector(&mut self, items: Vec<Value>) -> Value {
        self.heap.add(HeapObject::Vector(items))
    }

    pub fn new_handle(&mut self, handle: impl HostHandle) -> Value {
        self.heap.add(HeapObject::Handle(Held(Rc::new(handle))))
    }

    pub fn new_list(&mut self, items: &[Value]) -> Value {
        self.prepend(items, Value::Nil)
    }

    pub fn prepend(&mut self, items: &[Value], tail: Value) -> Value {
        self.heap.charge(2 * items.len());
        items.iter().rfold(tail, |rest, &item| self.heap.cons(item, rest))
    }

    pub(crate) fn new_values(&mut self, values: &[Value]) -> Value {
        if let [only] = values { *only } else { self.heap.add(HeapObject::Values(values.to_vec())) }
    }

    /// The values that an expression gave: usually one.
    pub fn values(&self, result: Value) -> Vec<Value> {
        if let Some(HeapObject::Values(values)) = self.heap.object(result) { values.clone() } else { vec![result] }
    }
}
