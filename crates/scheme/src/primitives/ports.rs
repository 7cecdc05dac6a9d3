//! Ports on strings, bytevectors and the console.

use flyby_base::{Error, Result, Source, fail, limits};

use super::{DONE, Primitive, plain};
use crate::data::{HeapObject, Labels, Port};
use crate::{Machine, PrintStyle, Reader, Value};

impl Port {
    pub fn new(input: bool, binary: bool) -> Self {
        Self { input, binary, open: true, console: false, bytes: Vec::new(), text: Source::new("", ""), offset: 0 }
    }
}

pub fn primitives() -> Vec<Primitive> {
    vec![
        plain("open-input-string STRING", |m, a| {
            open(m, Port { text: Source::new("", m.text(a[0])?), ..Port::new(true, false) })
        }),
        plain("open-input-bytevector BYTEVECTOR", |m, a| {
            open(m, Port { bytes: m.bytes(a[0])?.clone(), ..Port::new(true, true) })
        }),
        plain("open-output-string", |m, _| open(m, Port::new(false, false))),
        plain("open-output-bytevector", |m, _| open(m, Port::new(false, true))),
        plain("get-output-string PORT", |m, a| {
            Ok(m.heap.add(HeapObject::Text(String::from_utf8_lossy(&m.port(a[0])?.bytes).chars().collect())))
        }),
        plain("get-output-bytevector PORT", |m, a| Ok(m.heap.add(HeapObject::Bytes(m.port(a[0])?.bytes.clone())))),
        plain("port? VALUE", |m, a| is(m, a, |_| true)),
        plain("input-port? VALUE", |m, a| is(m, a, |port| port.input)),
        plain("output-port? VALUE", |m, a| is(m, a, |port| !port.input)),
        plain("textual-port? VALUE", |m, a| is(m, a, |port| !port.binary)),
        plain("binary-port? VALUE", |m, a| is(m, a, |port| port.binary)),
        plain("input-port-open? PORT", |m, a| m.port(a[0]).map(|port| (port.input && port.open).into())),
        plain("output-port-open? PORT", |m, a| m.port(a[0]).map(|port| (!port.input && port.open).into())),
        plain("close-port PORT", |m, a| close(m, a[0], None)),
        plain("close-input-port PORT", |m, a| close(m, a[0], Some(true))),
        plain("close-output-port PORT", |m, a| close(m, a[0], Some(false))),
        plain("eof-object", |_, _| Ok(Value::Eof)),
        plain("eof-object? VALUE", |_, a| Ok((a[0] == Value::Eof).into())),
        plain("char-ready? [PORT]", |m, a| ready(m, a.first(), true, false).map(|_| true.into())),
        plain("u8-ready? [PORT]", |m, a| ready(m, a.first(), true, true).map(|_| true.into())),
        plain("read [PORT]", read),
        plain("peek-char [PORT]", |m, a| {
            ready(m, a.first(), true, false)
                .map(|port| port.text.text[port.offset..].chars().next().map_or(Value::Eof, Value::Character))
        }),
        plain("read-char [PORT]", |m, a| {
            Ok(take_text(m, a.first(), 1)?.chars().next().map_or(Value::Eof, Value::Character))
        }),
        plain("read-string COUNT [PORT]", |m, a| match (m.count(a[0])?, take_text(m, a.get(1), m.count(a[0])?)?) {
            (1.., text) if text.is_empty() => Ok(Value::Eof),
            (_, text) => Ok(m.new_text(&text)),
        }),
        plain("read-line [PORT]", read_line),
        plain("peek-u8 [PORT]", |m, a| {
            ready(m, a.first(), true, true).map(|port| byte_or_end(&port.bytes[port.offset..]))
        }),
        plain("read-u8 [PORT]", |m, a| take_bytes(m, a.first(), 1).map(|bytes| byte_or_end(&bytes))),
        plain("read-bytevector COUNT [PORT]", |m, a| {
            match (m.count(a[0])?, take_bytes(m, a.get(1), m.count(a[0])?)?) {
                (1.., bytes) if bytes.is_empty() => Ok(Value::Eof),
                (_, bytes) => Ok(m.heap.add(HeapObject::Bytes(bytes))),
            }
        }),
        plain("read-bytevector! BYTEVECTOR [PORT] [START] [END]", |m, a| {
            let range = m.range(a.get(2..).unwrap_or_default(), m.bytes(a[0])?.len())?;
            let bytes = take_bytes(m, a.get(1), range.len())?;
            m.bytes_mut(a[0])?[range.start..][..bytes.len()].copy_from_slice(&bytes);
            Ok(if bytes.is_empty() && !range.is_empty() { Value::Eof } else { bytes.len().into() })
        }),
        plain("display VALUE [PORT]", |m, a| show(m, a, PrintStyle::Display)),
        plain("write VALUE [PORT]", |m, a| show(m, a, PrintStyle::Write)),
        plain("write-shared VALUE [PORT]", |m, a| show(m, a, PrintStyle::Shared)),
        plain("write-simple VALUE [PORT]", |m, a| show(m, a, PrintStyle::Simple)),
        plain("newline [PORT]", |m, a| put(m, a.first(), b"\n", false)),
        plain("write-char CHAR [PORT]", |m, a| put(m, a.get(1), m.character(a[0])?.to_string().as_bytes(), false)),
        plain("write-string STRING [PORT] [START] [END]", |m, a| {
            let text = m.characters(a[0])?;
            let text: String = text[m.range(a.get(2..).unwrap_or_default(), text.len())?].iter().collect();
            put(m, a.get(1), text.as_bytes(), false)
        }),
        plain("write-u8 BYTE [PORT]", |m, a| put(m, a.get(1), &[m.byte(a[0])?], true)),
        plain("write-bytevector BYTEVECTOR [PORT] [START] [END]", |m, a| {
            let bytes = m.bytes(a[0])?;
            let bytes = bytes[m.range(a.get(2..).unwrap_or_default(), bytes.len())?].to_vec();
            put(m, a.get(1), &bytes, true)
        }),
        plain("flush-output-port [PORT]", |_, _| DONE),
    ]
}

fn open(m: &mut Machine, port: Port) -> Result<Value> {
    Ok(m.heap.add(HeapObject::Port(Box::new(port))))
}

fn is(m: &Machine, arguments: &[Value], test: fn(&Port) -> bool) -> Result<Value> {
    Ok(matches!(m.heap.object(arguments[0]), Some(HeapObject::Port(port)) if test(port)).into())
}

fn close(m: &mut Machine, value: Value, input: Option<bool>) -> Result<Value> {
    if input.is_some_and(|input| m.port(value).is_ok_and(|port| port.input != input)) {
        return Err(m.wrong("a port of the other direction", value));
    }
    let port = m.port_mut(value)?;
    port.open = port.console;
    DONE
}

/// The port that is given, or else the current one, if it is open and of the right kind.
fn ready<'a>(m: &'a mut Machine, given: Option<&Value>, input: bool, binary: bool) -> Result<&'a mut Port> {
    let value = given.copied().unwrap_or(m.parameter(m.ports[usize::from(!input)])?[0]);
    let port = m.port(value)?;
    if !port.open || port.input != input || port.binary != binary {
        let kind = if binary { "binary" } else { "textual" };
        let direction = if input { "input" } else { "output" };
        return Err(m.wrong(&format!("an open {kind} {direction} port"), value));
    }
    m.port_mut(value)
}

fn take_text(m: &mut Machine, given: Option<&Value>, most: usize) -> Result<String> {
    let port = ready(m, given, true, false)?;
    let text: String = port.text.text[port.offset..].chars().take(most).collect();
    port.offset += text.len();
    Ok(text)
}

fn take_bytes(m: &mut Machine, given: Option<&Value>, most: usize) -> Result<Vec<u8>> {
    let port = ready(m, given, true, true)?;
    let bytes: Vec<u8> = port.bytes[port.offset..].iter().take(most).copied().collect();
    port.offset += bytes.len();
    Ok(bytes)
}

fn byte_or_end(bytes: &[u8]) -> Value {
    bytes.first().map_or(Value::Eof, |&byte| Value::Exact(byte.into()))
}

fn read_line(m: &mut Machine, arguments: &[Value]) -> Result<Value> {
    let port = ready(m, arguments.first(), true, false)?;
    let source = port.text.clone();
    let rest = &source.text[port.offset..];
    let (line, after) = rest.split_at(rest.find(['\n', '\r']).unwrap_or(rest.len()));
    port.offset += line.len() + if after.starts_with("\r\n") { 2 } else { after.len().min(1) };
    Ok(if rest.is_empty() { Value::Eof } else { m.new_text(line) })
}

fn read(m: &mut Machine, arguments: &[Value]) -> Result<Value> {
    let port = ready(m, arguments.first(), true, false)?;
    let source = port.text.clone();
    let start = port.offset;
    if source.text.len() > limits::SCRIPT_BYTES {
        fail!("takes at most {} MB of text", limits::SCRIPT_BYTES >> 20);
    }
    let mut reader = Reader::new(&source, start);
    let datum = reader.next_datum();
    port.offset = reader.offset;
    m.heap.charge(10 * (reader.offset - start));
    let value = datum.and_then(|datum| datum.map_or(Ok(Value::Eof), |datum| m.build(&datum, &mut Labels::new())));
    value.map_err(|error| Error::new(format!("found a mistake in its text: {}", error.message())))
}

fn show(m: &mut Machine, arguments: &[Value], style: PrintStyle) -> Result<Value> {
    put(m, arguments.get(1), m.printed(arguments[0], style)?.as_bytes(), false)
}

pub(super) fn put(m: &mut Machine, given: Option<&Value>, bytes: &[u8], binary: bool) -> Result<Value> {
    m.heap.charge(10 + bytes.len());
    let port = ready(m, given, false, binary)?;
    if !port.console {
        port.bytes.extend(bytes);
        m.heap.used += bytes.len();
    } else if m.output.len() + bytes.len() <= limits::OUTPUT_BYTES {
        m.output += &String::from_utf8_lossy(bytes);
    } else {
        m.halted = true;
        fail!("would print more than {} MB; print less", limits::OUTPUT_BYTES >> 20);
    }
    DONE
}
