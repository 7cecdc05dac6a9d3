//! Writes values as text.

use std::collections::HashMap;

use flyby_base::{Result, fail, limits};

use super::{HeapObject, Value};
use crate::reader::CHARACTER_NAMES;
use crate::{Machine, Number};

#[derive(Clone, Copy, PartialEq)]
pub enum PrintStyle {
    /// For people: strings and characters as they are.
    Display,
    /// Values are written so that `read` takes them back, with labels on cycles.
    Write,
    /// With labels on all that is shared.
    Shared,
    /// Values are written with no labels.
    Simple,
}

enum PrintTask {
    Value(Value),
    /// What follows an item of a list.
    Rest(Value),
    /// The parts of a vector or a record, from this one on.
    Parts(Value, usize),
    Literal(&'static str),
}

impl Machine {
    /// For a message: written, and cut short if it is long.
    pub fn brief(&self, value: Value) -> String {
        self.shortened(value, PrintStyle::Simple, 60)
    }

    pub fn shortened(&self, value: Value, style: PrintStyle, most: usize) -> String {
        let text = self.print(value, style, most * 4);
        text.char_indices().nth(most).map_or(text.clone(), |(cut, _)| format!("{}…", &text[..cut]))
    }

    pub(crate) fn printed(&self, value: Value, style: PrintStyle) -> Result<String> {
        let text = self.print(value, style, limits::OUTPUT_BYTES);
        if text.len() > limits::OUTPUT_BYTES {
            fail!("would write more than {} MB; write less", limits::OUTPUT_BYTES >> 20);
        }
        Ok(text)
    }

    /// The values that are written inside this one.
    fn parts(&self, value: Value) -> &[Value] {
        match (value, self.heap.object(value)) {
            (Value::Pair(index), _) => &self.heap.pairs[index as usize],
            (_, Some(HeapObject::Vector(items) | HeapObject::Values(items))) => items,
            (_, Some(HeapObject::Record(items))) => &items[1..],
            _ => &[],
        }
    }

    /// The values that need a label, none of them numbered yet.
    fn labelled(&self, root: Value, style: PrintStyle) -> HashMap<Value, Option<usize>> {
        let mut labels = HashMap::new();
        let mut is_open = HashMap::from([(root, true)]);
        let mut path = vec![(root, 0)];
        while let Some((value, next)) = path.pop() {
            self.heap.charge(20);
            let Some(&part) = self.parts(value).get(next) else {
                is_open.insert(value, false);
                continue;
            };
            path.push((value, next + 1));
            match is_open.get(&part) {
                Some(&open) if open || style == PrintStyle::Shared => drop(labels.insert(part, None)),
                None if !self.parts(part).is_empty() => {
                    is_open.insert(part, true);
                    path.push((part, 0));
                }
                _ => {}
            }
        }
        labels
    }

    /// Stops soon after `most` bytes.
    fn print(&self, value: Value, style: PrintStyle, most: usize) -> String {
        let plain = style == PrintStyle::Simple || self.parts(value).is_empty();
        let mut labels = if plain { HashMap::new() } else { self.labelled(value, style) };
        let mut out = String::new();
        let mut tasks = vec![PrintTask::Value(value)];
        let mut numbered = 0;
        while let Some(task) = tasks.pop().filter(|_| out.len() <= most) {
            match task {
                PrintTask::Literal(text) => out += text,
                PrintTask::Rest(Value::Nil) => out += ")",
                PrintTask::Rest(rest) => match self.heap.pair(rest).filter(|_| !labels.contains_key(&rest)) {
                    Some([first, rest]) => {
                        tasks.extend([PrintTask::Rest(rest), PrintTask::Value(first), PrintTask::Literal(" ")]);
                    }
                    None => tasks.extend([PrintTask::Literal(")"), PrintTask::Value(rest), PrintTask::Literal(" . ")]),
                },
                PrintTask::Parts(whole, index) => {
                    let Some(&part) = self.parts(whole).get(index) else { continue };
                    out += if index > 0 { " " } else { "" };
                    out.extend(self.field_names(whole).get(index).map(|&name| format!("{}: ", self.heap.name(name))));
                    tasks.extend([PrintTask::Parts(whole, index + 1), PrintTask::Value(part)]);
                }
                PrintTask::Value(value) => {
                    if let Some(label) = labels.get_mut(&value) {
                        if let Some(number) = label {
                            out += &format!("#{number}#");
                            continue;
                        }
                        out += &format!("#{}=", label.insert(numbered));
                        numbered += 1;
                    }
                    out += &self.begin(value, style, most, &mut tasks);
                }
            }
        }
        self.heap.charge(8 * out.len());
        out
    }

    pub(crate) fn field_names(&self, record: Value) -> &[super::Symbol] {
        let Some(HeapObject::Record(parts)) = self.heap.object(record) else { return &[] };
        if let Some(HeapObject::RecordType { fields, .. }) = self.heap.object(parts[0]) { fields } else { &[] }
    }

    pub(crate) fn type_name(&self, kind: Value) -> &str {
        let Some(HeapObject::RecordType { name, .. }) = self.heap.object(kind) else { return "" };
        self.heap.name(*name).trim_start_matches('<').trim_end_matches('>')
    }

    /// The text of a value up to its first part. The rest becomes tasks.
    fn begin(&self, value: Value, style: PrintStyle, most: usize, tasks: &mut Vec<PrintTask>) -> String {
        let raw = style == PrintStyle::Display;
        if let Some([first, rest]) = self.heap.pair(value) {
            tasks.extend([PrintTask::Rest(rest), PrintTask::Value(first)]);
            return "(".into();
        }
        let mut enclose = |open: String, close| {
            tasks.extend([PrintTask::Literal(close), PrintTask::Parts(value, 0)]);
            open
        };
        match (value, self.heap.object(value)) {
            (Value::Nil, _) => "()".into(),
            (Value::Eof, _) => "#<eof>".into(),
            (Value::Boolean(truth), _) => if truth { "#t" } else { "#f" }.into(),
            (Value::Character(character), _) if raw => character.into(),
            (Value::Character(character), _) => spell_character(character),
            (Value::Symbol(symbol), _) if raw => self.heap.name(symbol).into(),
            (Value::Symbol(symbol), _) => spell_symbol(self.heap.name(symbol)),
            (Value::Environment(_), _) => "#<environment>".into(),
            _ if let Some(number) = value.as_number() => number.to_string(),
            (_, Some(HeapObject::Text(text))) if raw => text.iter().take(most + 1).collect(),
            (_, Some(HeapObject::Text(text))) => enquote(text.iter().copied().take(most + 1), '"'),
            (_, Some(HeapObject::Bytes(bytes))) => {
                let bytes =
                    bytes.iter().take(most / 2 + 1).fold(String::new(), |text, byte| text + &format!(" {byte}"));
                format!("#u8({})", bytes.trim_start())
            }
            (_, Some(HeapObject::Vector(_))) => enclose("#(".into(), ")"),
            (_, Some(HeapObject::Values(_))) => enclose(String::new(), ""),
            (_, Some(HeapObject::Record(parts))) => {
                enclose(format!("#<{}{}", self.type_name(parts[0]), if parts.len() > 1 { " " } else { "" }), ">")
            }
            (_, Some(HeapObject::RecordType { .. })) => format!("#<record-type {}>", self.type_name(value)),
            (_, Some(HeapObject::Condition(condition))) => {
                format!("#<error {}>", self.text(condition.message).unwrap_or_default())
            }
            (_, Some(HeapObject::Table(table))) => format!("#<hash-table of {}>", table.entries.len()),
            (_, Some(HeapObject::Port(port))) => format!("#<{}-port>", if port.input { "input" } else { "output" }),
            (_, Some(HeapObject::Handle(handle))) => format!("#<{}>", handle.0),
            _ if self.is_procedure(value) => match self.procedure_name(value) {
                Some(name) => format!("#<procedure {name}>"),
                None => "#<procedure>".into(),
            },
            _ => "#<unspecified>".into(),
        }
    }
}

fn spell_character(character: char) -> String {
    match CHARACTER_NAMES.iter().find(|(_, named)| *named == character) {
        Some((name, _)) => format!("#\\{name}"),
        None if character.is_control() || character.is_whitespace() => format!("#\\x{:x}", u32::from(character)),
        None => format!("#\\{character}"),
    }
}

fn spell_symbol(name: &str) -> String {
    let odd = |c: char| c.is_whitespace() || c.is_control() || "()[]\";|\\'`,“”‘’".contains(c);
    let plain = !["", "."].contains(&name) && !name.starts_with('#') && !name.contains(odd);
    if plain && Number::parse(name, 10).is_none() { name.into() } else { enquote(name.chars(), '|') }
}

fn enquote(text: impl Iterator<Item = char>, mark: char) -> String {
    let mut out = String::from(mark);
    for character in text {
        match character {
            '\n' => out += "\\n",
            '\r' => out += "\\r",
            '\t' => out += "\\t",
            _ if character == mark || character == '\\' => out.extend(['\\', character]),
            _ if character.is_control() => out += &format!("\\x{:x};", u32::from(character)),
            _ => out.push(character),
        }
    }
    out.push(mark);
    out
}
