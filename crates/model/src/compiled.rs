//! Compiled models.
//!
//! After the signature and a version come blocks, each after its length: the model as JSON, then each asset. A hash of
//! all that ends the file. Numbers are 32 bits, little-endian.

use flyby_base::asset::content_hash;
use flyby_base::{Error, Result, fail};

use crate::Model;

pub const ENDING: &str = "flym";
pub const SIGNATURE: &[u8; 8] = b"\x89FLYM\r\n\0";
pub const VERSION: u32 = 4;
const HASH_BYTES: usize = 32;

pub fn is_compiled(bytes: &[u8]) -> bool {
    bytes.starts_with(SIGNATURE)
}

fn number(bytes: &mut &[u8]) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.split_off(..4)?.first_chunk()?))
}

pub fn encode(model: &Model) -> Result<Vec<u8>> {
    let json =
        serde_json::to_vec(model).map_err(|error| Error::new(format!("the model cannot be written: {error}")))?;
    let mut file = [&SIGNATURE[..], &VERSION.to_le_bytes()].concat();
    for block in [&json[..]].into_iter().chain(model.assets.values().map(|bytes| &**bytes)) {
        file.extend((block.len() as u32).to_le_bytes());
        file.extend(block);
    }
    file.extend(content_hash(&file).into_bytes());
    Ok(file)
}

/// `upgrade` gets the version and the JSON, and gives the JSON of the present version if that differs.
pub fn decode(file: &[u8], upgrade: &dyn Fn(u32, &str) -> Option<String>) -> Result<Model> {
    let damaged = || Error::new("it is damaged or cut short; compile it again");
    let (body, hash) = file.split_last_chunk::<HASH_BYTES>().ok_or_else(damaged)?;
    let Some(mut rest) = body.strip_prefix(SIGNATURE) else {
        fail!("it is not a compiled model; make one with flyby compile")
    };
    let version = number(&mut rest).ok_or_else(damaged)?;
    if version > VERSION {
        fail!(
            "it is a compiled model of version {version}, and this Flyby reads up to {VERSION}; update Flyby, or compile it again"
        );
    }
    if content_hash(body).as_bytes() != hash {
        return Err(damaged());
    }
    let mut blocks = std::iter::from_fn(|| number(&mut rest).and_then(|length| rest.split_off(..length as usize)));
    let json = blocks.next().and_then(|json| str::from_utf8(json).ok()).ok_or_else(damaged)?;
    let mut model: Model =
        serde_json::from_str(upgrade(version, json).as_deref().unwrap_or(json)).map_err(|_| damaged())?;
    blocks.for_each(|block| drop(model.keep(block)));
    model.check().map(|()| model)
}
