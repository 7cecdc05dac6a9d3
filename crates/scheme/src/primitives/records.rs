//! What `define-record-type` is made of.

use flyby_base::{Result, fail};

use super::{DONE, Primitive, plain};
use crate::data::{HeapObject, RecordProcedure, RecordRole, Symbol};
use crate::{Machine, Value};

pub fn primitives() -> Vec<Primitive> {
    vec![
        plain("%record-type NAME FIELDS", |m, a| {
            let fields = m.items(a[1])?.into_iter().map(|field| symbol(m, field)).collect::<Result<_>>()?;
            Ok(m.heap.add(HeapObject::RecordType { name: symbol(m, a[0])?, fields }))
        }),
        plain("%record-constructor NAME TYPE FIELDS", |m, a| {
            let filled = m.items(a[2])?.into_iter().map(|field| place(m, a[1], field)).collect::<Result<_>>()?;
            procedure(m, a, RecordRole::Construct(filled, fields(m, a[1]).len()))
        }),
        plain("%record-test NAME TYPE", |m, a| procedure(m, a, RecordRole::Test)),
        plain("%record-getter NAME TYPE FIELD", |m, a| procedure(m, a, RecordRole::Get(place(m, a[1], a[2])?))),
        plain("%record-setter NAME TYPE FIELD", |m, a| procedure(m, a, RecordRole::Set(place(m, a[1], a[2])?))),
    ]
}

fn symbol(m: &Machine, name: Value) -> Result<Symbol> {
    m.as_symbol(name).map_err(|error| error.reworded(|cause| format!("define-record-type {cause}")))
}

fn fields(m: &Machine, kind: Value) -> &[Symbol] {
    if let Some(HeapObject::RecordType { fields, .. }) = m.heap.object(kind) { fields } else { &[] }
}

fn place(m: &Machine, kind: Value, field: Value) -> Result<usize> {
    match fields(m, kind).iter().position(|&known| Value::Symbol(known) == field) {
        Some(place) => Ok(place),
        None => fail!("a {} has no field {}; add it to the record's fields", m.type_name(kind), m.brief(field)),
    }
}

fn procedure(m: &mut Machine, arguments: &[Value], role: RecordRole) -> Result<Value> {
    let procedure = RecordProcedure { name: symbol(m, arguments[0])?, kind: arguments[1], role };
    Ok(m.heap.add(HeapObject::RecordProcedure(Box::new(procedure))))
}

impl Machine {
    pub(crate) fn use_record(&mut self, procedure: &RecordProcedure, arguments: &[Value]) -> Result<Value> {
        if let RecordRole::Construct(filled, count) = &procedure.role {
            let mut parts = vec![Value::FALSE; 1 + count];
            parts[0] = procedure.kind;
            filled.iter().zip(arguments).for_each(|(place, value)| parts[1 + place] = *value);
            return Ok(self.heap.add(HeapObject::Record(parts)));
        }
        let fields = match self.heap.object_mut(arguments[0]) {
            Some(HeapObject::Record(parts)) if parts[0] == procedure.kind => Some(&mut parts[1..]),
            _ => None,
        };
        match (&procedure.role, fields) {
            (RecordRole::Test, fields) => Ok(fields.is_some().into()),
            (RecordRole::Get(place), Some(fields)) => Ok(fields[*place]),
            (RecordRole::Set(place), Some(fields)) => {
                fields[*place] = arguments[1];
                DONE
            }
            _ => Err(self.wrong(&format!("a {} record", self.type_name(procedure.kind)), arguments[0])),
        }
    }
}
