//! Values, and the objects that they point to.

use std::any::Any;
use std::collections::BTreeSet;
use std::fmt::Display;
use std::rc::Rc;
use std::sync::Arc;

use flyby_base::Source;

use crate::Number;
use crate::machine::Thread;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(pub(super) u32);

/// Two values are `==` when they are `eqv?`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Unspecified,
    /// What a variable holds before its definition has run. No program ever sees it.
    Undefined,
    Nil,
    Eof,
    Boolean(bool),
    Exact(i64),
    /// The bits of an `f64`.
    Real(u64),
    Character(char),
    Symbol(Symbol),
    Pair(u32),
    Object(u32),
    Primitive(u32),
    /// A procedure that the host carries out.
    Request(u32),
    Environment(u32),
}

impl Value {
    pub const FALSE: Self = Self::Boolean(false);

    pub fn is_true(self) -> bool {
        !matches!(self, Self::Boolean(false))
    }

    pub fn as_number(self) -> Option<Number> {
        match self {
            Self::Exact(whole) => Some(Number::Exact(whole)),
            Self::Real(bits) => Some(Number::Inexact(f64::from_bits(bits))),
            _ => None,
        }
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::Boolean(truth)
    }
}

impl From<f64> for Value {
    fn from(real: f64) -> Self {
        // Processors differ in the bits of the NaN that they make.
        Self::Real(if real.is_nan() { f64::NAN } else { real }.to_bits())
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self::Exact(count as i64)
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        match number {
            Number::Exact(whole) => Self::Exact(whole),
            Number::Inexact(real) => real.into(),
        }
    }
}

/// Names something of the host's. The collector frees the name, never the thing.
pub trait HostHandle: Any + Display {}

#[derive(Clone)]
pub struct Held(pub Rc<dyn HostHandle>);

impl PartialEq for Held {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

#[derive(Clone, PartialEq)]
pub enum HeapObject {
    Free,
    Closure {
        lambda: u32,
        captured: Box<[Value]>,
    },
    /// Holds a variable that is assigned, so that closures and continuations share it.
    Cell(Value),
    Text(Vec<char>),
    Vector(Vec<Value>),
    Bytes(Vec<u8>),
    /// The result of `values`, unless there is exactly one.
    Values(Vec<Value>),
    RecordType {
        name: Symbol,
        fields: Box<[Symbol]>,
    },
    /// Its type, then its fields.
    Record(Vec<Value>),
    RecordProcedure(Box<RecordProcedure>),
    /// Its value, and its converter.
    Parameter(Box<[Value; 2]>),
    Condition(Box<Condition>),
    Continuation(Box<Continuation>),
    Table(Box<HashTable>),
    Port(Box<Port>),
    Handle(Held),
}

#[derive(Clone, PartialEq)]
pub struct RecordProcedure {
    pub name: Symbol,
    pub kind: Value,
    pub role: RecordRole,
}

#[derive(Clone, PartialEq)]
pub enum RecordRole {
    /// The field that each argument fills, and how many fields there are.
    Construct(Rc<[usize]>, usize),
    Test,
    Get(usize),
    Set(usize),
}

/// What `error` raises.
#[derive(Clone, PartialEq)]
pub struct Condition {
    pub message: Value,
    pub irritants: Value,
    pub from_reader: bool,
}

#[derive(Clone, PartialEq)]
pub struct Continuation {
    pub thread: Thread,
    pub winders: Value,
    pub handlers: Value,
}

/// Entries keep the order in which they came, so that a film does not depend on hashes.
#[derive(Clone, Default, PartialEq)]
pub struct HashTable {
    /// Keys are compared by `eqv?`, not by `equal?`.
    pub by_identity: bool,
    /// Hash, key and value.
    pub entries: Vec<(u64, Value, Value)>,
    /// Hash, and place in `entries`.
    pub index: BTreeSet<(u64, usize)>,
}

#[derive(Clone, PartialEq)]
pub struct Port {
    pub input: bool,
    pub binary: bool,
    pub open: bool,
    /// It writes to the console.
    pub console: bool,
    /// What has been written, or the bytes to read.
    pub bytes: Vec<u8>,
    /// The text to read.
    pub text: Arc<Source>,
    pub offset: usize,
}

impl HeapObject {
    pub(super) fn bytes(&self) -> usize {
        const VALUE: usize = size_of::<Value>();
        48 + match self {
            Self::Closure { captured, .. } => captured.len() * VALUE,
            Self::Text(text) => text.len() * 4,
            Self::Vector(items) | Self::Values(items) | Self::Record(items) => items.len() * VALUE,
            Self::Bytes(bytes) => bytes.len(),
            Self::RecordType { fields, .. } => fields.len() * 4,
            Self::Continuation(continuation) => {
                100 + continuation.thread.stack.len() * VALUE + continuation.thread.frames.len() * 8
            }
            Self::Table(table) => 64 + table.entries.len() * HashTable::ENTRY_BYTES,
            Self::Port(port) => 160 + port.bytes.len() + port.text.text.len(),
            Self::Handle(_) => 160,
            Self::Free | Self::Cell(_) => 0,
            _ => 64,
        }
    }

    /// Adds the values that it keeps alive.
    pub(super) fn trace(&self, found: &mut Vec<Value>) {
        match self {
            Self::Closure { captured, .. } => found.extend(captured),
            Self::Cell(value) => found.push(*value),
            Self::Vector(items) | Self::Values(items) | Self::Record(items) => found.extend(items),
            Self::RecordProcedure(procedure) => found.push(procedure.kind),
            Self::Parameter(parts) => found.extend(**parts),
            Self::Condition(condition) => found.extend([condition.message, condition.irritants]),
            Self::Continuation(continuation) => {
                found.extend(continuation.thread.stack.iter().chain([&continuation.winders, &continuation.handlers]));
            }
            Self::Table(table) => found.extend(table.entries.iter().flat_map(|&(_, key, value)| [key, value])),
            _ => {}
        }
    }
}

impl HashTable {
    pub const ENTRY_BYTES: usize = 80;
}
