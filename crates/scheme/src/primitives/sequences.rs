//! Strings, vectors and bytevectors: one set of procedures, written once for all three.

use flyby_base::{Result, fail};

use super::{DONE, Primitive, plain};
use crate::data::HeapObject;
use crate::{Machine, Value};

/// What one of the three kinds of sequence holds.
trait Element: Copy + 'static {
    const BLANK: Self;
    fn all(m: &Machine, sequence: Value) -> Result<&Vec<Self>>;
    fn all_mut(m: &mut Machine, sequence: Value) -> Result<&mut Vec<Self>>;
    fn of(m: &Machine, value: Value) -> Result<Self>;
    fn value(self) -> Value;
    fn object(all: Vec<Self>) -> HeapObject;
}

macro_rules! element {
    ($type:ty, $blank:expr, $all:ident, $all_mut:ident, $of:expr, $value:expr, $object:ident) => {
        impl Element for $type {
            const BLANK: Self = $blank;
            fn all(m: &Machine, sequence: Value) -> Result<&Vec<Self>> {
                m.$all(sequence)
            }
            fn all_mut(m: &mut Machine, sequence: Value) -> Result<&mut Vec<Self>> {
                m.$all_mut(sequence)
            }
            fn of(m: &Machine, value: Value) -> Result<Self> {
                $of(m, value)
            }
            fn value(self) -> Value {
                $value(self)
            }
            fn object(all: Vec<Self>) -> HeapObject {
                HeapObject::$object(all)
            }
        }
    };
}
element!(char, ' ', characters, characters_mut, Machine::character, Value::Character, Text);
element!(u8, 0, bytes, bytes_mut, Machine::byte, |byte| Value::Exact(i64::from(byte)), Bytes);
element!(Value, Value::Unspecified, vector, vector_mut, |_, value| Ok(value), std::convert::identity, Vector);

macro_rules! common {
    ($type:ty, $name:literal, $label:literal, $element:literal) => {
        [
            plain(concat!($name, "? VALUE"), |m, a| Ok(is::<$type>(m, a[0]).into())),
            plain(concat!($name, " ITEM …"), of_items::<$type>),
            plain(concat!("make-", $name, " COUNT [FILL]"), make::<$type>),
            plain(concat!($name, "-length ", $label), |m, a| Ok(<$type>::all(m, a[0])?.len().into())),
            plain(concat!($name, $element, "-ref ", $label, " INDEX"), get::<$type>),
            plain(concat!($name, $element, "-set! ", $label, " INDEX ITEM"), set::<$type>),
            plain(concat!($name, "-copy ", $label, " [START] [END]"), convert::<$type, $type>),
            plain(concat!($name, "-copy! TO AT FROM [START] [END]"), copy_into::<$type>),
            plain(concat!($name, "-fill! ", $label, " ITEM [START] [END]"), fill::<$type>),
            plain(concat!($name, "-append ", $label, " …"), append::<$type>),
        ]
    };
}

pub fn primitives() -> Vec<Primitive> {
    let mut all = vec![
        plain("substring STRING START [END]", convert::<char, char>),
        plain("string->vector STRING [START] [END]", convert::<char, Value>),
        plain("vector->string VECTOR [START] [END]", convert::<Value, char>),
        plain("string->list STRING [START] [END]", to_list::<char>),
        plain("vector->list VECTOR [START] [END]", to_list::<Value>),
        plain("list->string LIST", |m, a| m.items(a[0]).and_then(|items| of_items::<char>(m, &items))),
        plain("list->vector LIST", |m, a| m.items(a[0]).map(|items| m.new_vector(items))),
    ];
    all.extend(common!(char, "string", "STRING", ""));
    all.extend(common!(Value, "vector", "VECTOR", ""));
    all.extend(common!(u8, "bytevector", "BYTEVECTOR", "-u8"));
    all
}

fn is<T: Element>(m: &Machine, value: Value) -> bool {
    m.heap
        .object(value)
        .is_some_and(|own| std::mem::discriminant(own) == std::mem::discriminant(&T::object(Vec::new())))
}

fn of_items<T: Element>(m: &mut Machine, items: &[Value]) -> Result<Value> {
    let all = items.iter().map(|&item| T::of(m, item)).collect::<Result<_>>()?;
    Ok(m.heap.add(T::object(all)))
}

fn make<T: Element>(m: &mut Machine, arguments: &[Value]) -> Result<Value> {
    let count = m.count(arguments[0])?;
    let fill = arguments.get(1).map_or(Ok(T::BLANK), |&fill| T::of(m, fill))?;
    m.reserve(count, size_of::<T>())?;
    Ok(m.heap.add(T::object(vec![fill; count])))
}

fn get<T: Element>(m: &mut Machine, arguments: &[Value]) -> Result<Value> {
    let all = T::all(m, arguments[0])?;
    Ok(all[m.index(arguments[1], all.len())?].value())
}

fn set<T: Element>(m: &mut Machine, arguments: &[Value]) -> Result<Value> {
    let index = m.index(arguments[1], T::all(m, arguments[0])?.len())?;
    let item = T::of(m, arguments[2])?;
    T::all_mut(m, arguments[0])?[index] = item;
    DONE
}

/// The part of a sequence between an optional start and end.
fn part<'a, T: Element>(m: &'a Machine, arguments: &[Value]) -> Result<&'a [T]> {
    let all = T::all(m, arguments[0])?;
    Ok(&all[m.range(&arguments[1..], all.len())?])
}

fn convert<From: Element, To: Element>(m: &mut Machine, arguments: &[Value]) -> Result<Value> {
    let part = part::<From>(m, arguments)?;
    m.reserve(part.len(), size_of::<To>())?;
    let all = part.iter().map(|item| To::of(m, item.value())).collect::<Result<_>>()?;
    Ok(m.heap.add(To::object(all)))
}

fn to_list<T: Element>(m: &mut Machine, arguments: &[Value]) -> Result<Value> {
    let part = part::<T>(m, arguments)?;
    m.reserve(part.len(), size_of::<[Value; 2]>())?;
    Ok(m.new_list(&part.iter().map(|item| item.value()).collect::<Vec<_>>()))
}

fn copy_into<T: Element>(m: &mut Machine, arguments: &[Value]) -> Result<Value> {
    let at = m.count(arguments[1])?;
    let part = part::<T>(m, &arguments[2..])?.to_vec();
    let to = T::all_mut(m, arguments[0])?;
    let Some(room) = to.get_mut(at..at.saturating_add(part.len())) else {
        fail!("cannot fit {} items from {at} into {}", part.len(), to.len());
    };
    room.copy_from_slice(&part);
    DONE
}

fn fill<T: Element>(m: &mut Machine, arguments: &[Value]) -> Result<Value> {
    let range = m.range(&arguments[2..], T::all(m, arguments[0])?.len())?;
    let item = T::of(m, arguments[1])?;
    T::all_mut(m, arguments[0])?[range].fill(item);
    DONE
}

fn append<T: Element>(m: &mut Machine, arguments: &[Value]) -> Result<Value> {
    let parts = arguments.iter().map(|&part| T::all(m, part).map(Vec::as_slice)).collect::<Result<Vec<_>>>()?;
    m.reserve(parts.iter().fold(0, |sum, part| part.len().saturating_add(sum)), size_of::<T>())?;
    Ok(m.heap.add(T::object(parts.concat())))
}
