//! What the machine can tell of its names and values.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use flyby_base::Span;

use super::data::{HeapObject, RecordRole};
use super::expand::{Binding, Identifier, SYSTEM, USER};
use super::{Machine, PrintStyle, Value, primitives};

/// What a name or a value is.
pub struct Description {
    /// "procedure", "syntax", "list of 3" and the like.
    pub kind: String,
    /// How it is used, or else how it is written.
    pub usage: String,
    pub help: String,
    /// Where a user defined it.
    pub place: Option<Span>,
    /// Which of the host's procedures it is.
    pub request: Option<usize>,
}

impl Machine {
    pub fn procedure_name(&self, value: Value) -> Option<&str> {
        match (value, self.heap.object(value)) {
            (Value::Primitive(index), _) => Some(primitives::ALL[index as usize].name),
            (Value::Request(index), _) => Some(self.requests[index as usize]),
            (_, Some(HeapObject::Closure { lambda, .. })) => {
                self.program.lambdas[*lambda as usize].about.name.map(|name| self.heap.name(name))
            }
            (_, Some(HeapObject::RecordProcedure(procedure))) => Some(self.heap.name(procedure.name)),
            _ => None,
        }
        .filter(|name| !name.starts_with('%'))
    }

    /// How many arguments it takes, if it is a procedure.
    pub fn arity(&self, value: Value) -> Option<RangeInclusive<usize>> {
        Some(match (value, self.heap.object(value)) {
            (Value::Primitive(index), _) => primitives::ALL[index as usize].arity.clone(),
            (Value::Request(_), _) | (_, Some(HeapObject::Continuation(_))) => 0..=usize::MAX,
            (_, Some(HeapObject::Closure { lambda, .. })) => {
                let lambda = &self.program.lambdas[*lambda as usize];
                lambda.required..=if lambda.has_rest { usize::MAX } else { lambda.required }
            }
            (_, Some(HeapObject::Parameter(_))) => 0..=0,
            (_, Some(HeapObject::RecordProcedure(procedure))) => match &procedure.role {
                RecordRole::Construct(fields, _) => fields.len()..=fields.len(),
                RecordRole::Test | RecordRole::Get(_) => 1..=1,
                RecordRole::Set(_) => 2..=2,
            },
            _ => return None,
        })
    }

    /// How a procedure is called.
    pub(crate) fn usage(&self, procedure: Value) -> String {
        let mut words = vec![self.procedure_name(procedure).unwrap_or("procedure").to_owned()];
        let label = |symbol| self.heap.name(symbol).to_uppercase();
        match (procedure, self.heap.object(procedure)) {
            (Value::Primitive(index), _) => words = vec![primitives::ALL[index as usize].usage.into()],
            (_, Some(HeapObject::Closure { lambda, .. })) => {
                let lambda = &self.program.lambdas[*lambda as usize];
                words.extend(lambda.about.parameters.iter().copied().map(label));
                words.extend(lambda.has_rest.then(|| "…".into()));
            }
            (_, Some(HeapObject::RecordProcedure(procedure))) => {
                match (&procedure.role, self.heap.object(procedure.kind)) {
                    (RecordRole::Construct(filled, _), Some(HeapObject::RecordType { fields, .. })) => {
                        words.extend(filled.iter().map(|&field| label(fields[field])));
                    }
                    (RecordRole::Set(_), _) => words.push("RECORD VALUE".into()),
                    _ => words.push("RECORD".into()),
                }
            }
            _ => {}
        }
        format!("({})", words.join(" "))
    }

    fn has_meaning(&self, binding: &Binding) -> bool {
        !matches!(binding, &Binding::Global(cell) if self.globals[cell as usize] == Value::Undefined)
    }

    /// Every name that means something to a script, in order.
    pub fn visible_names(&self) -> BTreeSet<&str> {
        let bindings = [USER, SYSTEM].into_iter().flat_map(|top| &self.names.tops[top as usize]);
        let names = bindings.filter(|(_, binding)| self.has_meaning(binding)).filter_map(|(name, _)| match name {
            Identifier::Symbol(symbol) => Some(self.heap.name(*symbol)),
            Identifier::Alias(_) => None,
        });
        names.filter(|name| !name.starts_with('%')).collect()
    }

    fn binding(&self, name: &str) -> Option<&Binding> {
        let symbol = self.heap.known_symbol(name)?;
        let own = self.names.tops[USER as usize].get(&Identifier::Symbol(symbol));
        own.or(self.built_in(symbol)).filter(|binding| self.has_meaning(binding))
    }

    /// The value of a script's or a built-in variable.
    pub fn global(&self, name: &str) -> Option<Value> {
        if let Binding::Global(cell) = self.binding(name)? { Some(self.globals[*cell as usize]) } else { None }
    }

    pub fn describe_name(&self, name: &str) -> Option<Description> {
        let (usage, place) = match self.binding(name)? {
            Binding::Special(special) => (format!("({})", special.usage), None),
            Binding::Macro(transformer) => {
                let usages: Vec<String> = transformer.usages.iter().map(|usage| format!("({name}{usage}")).collect();
                let built_in = self.heap.known_symbol(name).and_then(|symbol| self.built_in(symbol));
                let own = !matches!(built_in, Some(Binding::Macro(transformer)) if std::rc::Rc::ptr_eq(transformer, transformer));
                (usages.join(" or "), own.then(|| transformer.span.clone()))
            }
            _ => return self.global(name).map(|value| self.describe(value)),
        };
        Some(Description { kind: "syntax".into(), usage, help: String::new(), place, request: None })
    }

    pub fn describe(&self, value: Value) -> Description {
        let usage =
            if self.is_procedure(value) { self.usage(value) } else { self.shortened(value, PrintStyle::Write, 200) };
        let mut entry = Description { kind: self.kind(value), usage, help: String::new(), place: None, request: None };
        match (value, self.heap.object(value)) {
            (Value::Primitive(index), _) => entry.help = primitives::ALL[index as usize].help.into(),
            (Value::Request(index), _) => entry.request = Some(index as usize),
            (_, Some(HeapObject::Closure { lambda, .. })) => {
                let lambda = &self.program.lambdas[*lambda as usize];
                entry.help = lambda.about.help.clone();
                entry.place = (lambda.entry as usize >= self.program.library_end).then(|| lambda.about.span.clone());
            }
            _ => {}
        }
        entry
    }

    fn kind(&self, value: Value) -> String {
        match (value, self.heap.object(value)) {
            (Value::Pair(_), _) if let (items, Value::Nil) = self.unroll(value) => format!("list of {}", items.len()),
            (Value::Pair(_), _) => "pair".into(),
            (Value::Nil, _) => "empty list".into(),
            (Value::Boolean(_), _) => "boolean".into(),
            (Value::Exact(_), _) => "exact number".into(),
            (Value::Real(_), _) => "inexact number".into(),
            (Value::Character(_), _) => "character".into(),
            (Value::Symbol(_), _) => "symbol".into(),
            (_, Some(HeapObject::Text(text))) => format!("string of {}", text.len()),
            (_, Some(HeapObject::Vector(items))) => format!("vector of {}", items.len()),
            (_, Some(HeapObject::Bytes(bytes))) => format!("bytevector of {}", bytes.len()),
            (_, Some(HeapObject::Record(_))) => "record".into(),
            (_, Some(HeapObject::Table(_))) => "hash table".into(),
            (_, Some(HeapObject::Parameter(_))) => "parameter".into(),
            _ if self.is_procedure(value) => "procedure".into(),
            _ => "object".into(),
        }
    }

    /// The first `most` parts of a value with their labels, and how many it has in all.
    pub fn contents(&self, value: Value, most: usize) -> (Vec<(String, Value)>, usize) {
        let numbered = |items: &[Value]| {
            (items.iter().take(most).enumerate().map(|(index, item)| (index.to_string(), *item)).collect(), items.len())
        };
        let all = |parts: Vec<(String, Value)>| (parts.iter().take(most).cloned().collect(), parts.len());
        match (self.heap.pair(value), self.heap.object(value)) {
            (Some(_), _) if let (items, Value::Nil) = self.unroll(value) => numbered(&items),
            (Some([first, rest]), _) => all(vec![("car".into(), first), ("cdr".into(), rest)]),
            (_, Some(HeapObject::Vector(items))) => numbered(items),
            (_, Some(HeapObject::Record(parts))) => {
                let names = self.field_names(value).iter().map(|&name| self.heap.name(name).to_owned());
                all(names.zip(parts[1..].iter().copied()).collect())
            }
            (_, Some(HeapObject::Table(table))) => {
                let entries = table.entries.iter().take(most).map(|&(_, key, value)| (self.brief(key), value));
                (entries.collect(), table.entries.len())
            }
            (_, Some(HeapObject::Condition(condition))) => {
                all(vec![("message".into(), condition.message), ("irritants".into(), condition.irritants)])
            }
            (_, Some(HeapObject::Parameter(parts))) => all(vec![("value".into(), parts[0])]),
            _ => (Vec::new(), 0),
        }
    }
}
