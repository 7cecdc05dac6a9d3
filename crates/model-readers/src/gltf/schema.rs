//! The parts of a glTF document that hold its structure, and how they come out of a file.
//!
//! Whatever the specification lets a file leave out has a default here. Materials and extensions stay plain JSON, so that
//! nothing in them can stop a load.

use std::collections::BTreeMap;

use flyby_base::{Result, fail};
use serde::Deserialize;
use serde_json::Value;

use super::damaged;

const HEADER_BYTES: usize = 12;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Document {
    pub extensions_used: Vec<String>,
    pub extensions_required: Vec<String>,
    pub extensions: Value,
    pub scene: Option<usize>,
    pub scenes: Vec<Scene>,
    pub nodes: Vec<Node>,
    pub meshes: Vec<Mesh>,
    pub skins: Vec<Skin>,
    pub animations: Vec<Animation>,
    pub accessors: Vec<Accessor>,
    pub buffer_views: Vec<View>,
    pub buffers: Vec<Buffer>,
    pub materials: Value,
    pub textures: Value,
    pub samplers: Value,
    pub images: Value,
    pub cameras: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Scene {
    pub nodes: Vec<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Node {
    pub name: Option<String>,
    pub children: Vec<usize>,
    pub mesh: Option<usize>,
    pub skin: Option<usize>,
    pub camera: Option<usize>,
    pub matrix: Option<[f32; 16]>,
    pub translation: Option<[f64; 3]>,
    pub rotation: Option<[f64; 4]>,
    pub scale: Option<[f64; 3]>,
    pub weights: Option<Vec<f32>>,
    pub extensions: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Mesh {
    pub primitives: Vec<Primitive>,
    pub weights: Option<Vec<f32>>,
    pub extras: Value,
}

pub(super) type Attributes = BTreeMap<String, usize>;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Primitive {
    pub attributes: Attributes,
    pub indices: Option<usize>,
    pub material: Option<usize>,
    pub mode: Option<u32>,
    pub targets: Vec<Attributes>,
    pub extensions: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Skin {
    pub joints: Vec<usize>,
    pub inverse_bind_matrices: Option<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Animation {
    pub name: Option<String>,
    pub channels: Vec<Channel>,
    pub samplers: Vec<Sampler>,
}

#[derive(Deserialize)]
pub(super) struct Channel {
    pub sampler: usize,
    pub target: Target,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Target {
    pub node: Option<usize>,
    pub path: String,
}

#[derive(Deserialize)]
pub(super) struct Sampler {
    pub input: usize,
    pub output: usize,
    pub interpolation: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Accessor {
    pub buffer_view: Option<usize>,
    pub byte_offset: usize,
    pub component_type: u32,
    pub normalized: bool,
    pub count: usize,
    #[serde(rename = "type")]
    pub shape: String,
    pub sparse: Option<Sparse>,
}

#[derive(Deserialize)]
pub(super) struct Sparse {
    pub count: usize,
    pub indices: Box<Accessor>,
    pub values: Box<Accessor>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct View {
    pub buffer: usize,
    pub byte_offset: usize,
    pub byte_length: usize,
    pub byte_stride: Option<usize>,
    pub extensions: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Buffer {
    pub uri: Option<String>,
}

/// The item of a list that an index names.
pub(super) fn item<'a, T>(list: &'a [T], index: usize, kind: &str) -> Result<&'a T> {
    list.get(index).ok_or_else(|| damaged(format!("it names {kind} {index}, and has only {}", list.len())))
}

/// A value as an index, if it is one.
pub(super) fn index(value: &Value) -> Option<usize> {
    value.as_u64().and_then(|whole| whole.try_into().ok())
}

/// A value as a number that is small enough to compute with, or else the default.
pub(super) fn number(value: &Value, default: f32) -> f32 {
    value.as_f64().map_or(default, |number| number.clamp(-1e9, 1e9) as f32)
}

pub(super) fn numbers<const N: usize>(value: &Value, default: [f32; N]) -> [f32; N] {
    std::array::from_fn(|at| number(&value[at], default[at]))
}

/// An integer may be written as 100.0 or 1e2. Some exporters also write null for what they mean to leave out.
fn tidy(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(tidy),
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(tidy);
        }
        Value::Number(number) if number.is_f64() => {
            if let Some(whole) = number.as_f64().filter(|own| own.fract() == 0.0 && (0.0..1e15).contains(own)) {
                *value = (whole as u64).into();
            }
        }
        _ => {}
    }
}

/// The JSON and the binary chunk of a GLB. Chunks of other kinds belong to extensions.
fn chunks(bytes: &[u8]) -> Result<(&[u8], &[u8])> {
    let word = |bytes: &[u8], at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let Some(mut rest) = word(bytes, 8).and_then(|length| bytes.get(HEADER_BYTES..length)) else {
        fail!("its header gives another length than it has; is it cut short?");
    };
    if word(bytes, 4) == Some(1) {
        fail!("it is glTF 1.0, which Flyby does not read; export it as glTF 2.0");
    }
    let mut json = None;
    let mut binary = None;
    while let Some((length, kind)) = word(rest, 0).zip(rest.get(4..8)) {
        rest = &rest[8..];
        let Some(chunk) = rest.split_off(..length) else { fail!("a chunk runs past its end; is it cut short?") };
        match kind {
            b"JSON" => json = json.or(Some(chunk)),
            b"BIN\0" => binary = binary.or(Some(chunk)),
            _ => {}
        }
    }
    Ok((json.ok_or_else(|| damaged("it has no JSON chunk"))?, binary.unwrap_or_default()))
}

/// The document, and the buffer that a GLB holds beside it.
pub(super) fn parse(bytes: &[u8]) -> Result<(Document, &[u8])> {
    let (json, binary) = if bytes.starts_with(b"glTF") { chunks(bytes)? } else { (bytes, &[][..]) };
    let text = String::from_utf8_lossy(json);
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\0');
    match text.trim_start().as_bytes() {
        [b'<', ..] => fail!("it is a web page, and no model; download the file itself"),
        own if own.starts_with(b"version https://git-lfs") => {
            fail!("it only points to a file in Git LFS; download that")
        }
        own if own.starts_with("\u{fffd}\u{fffd}".as_bytes()) => {
            fail!("it is not UTF-8 text; save it with the encoding UTF-8")
        }
        _ => {}
    }
    let mut value: Value = serde_json::from_str(text).map_err(damaged)?;
    let asset = &value["asset"];
    let is_known = |version: &str| version.starts_with('2');
    if let Some(version) = asset["version"].as_str().filter(|version| !is_known(version)) {
        fail!("it is glTF {}, which Flyby does not read; export it as glTF 2.0", flyby_base::quoted(version));
    }
    if asset["minVersion"].as_str().is_some_and(|least| least != "2.0") {
        fail!("it needs a later glTF than 2.0; export it as glTF 2.0");
    }
    tidy(&mut value);
    Ok((serde_path_to_error::deserialize(value).map_err(damaged)?, binary))
}
