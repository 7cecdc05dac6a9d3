//! Readers whose libraries are large. In the browser they are a module of their own, so they answer in JSON or in bytes.

mod math;
mod molecule;
mod sound;
mod svg;

use flyby_art::reading::{self, Answer, Request};

/// Reads bytes of a kind, which is `sound`. The answer is `{"Ok": …}`, or `{"Err": "the cause"}`.
#[cfg_attr(target_arch = "wasm32", wasm_bindgen::prelude::wasm_bindgen)]
pub fn read(kind: &str, bytes: &[u8]) -> String {
    match kind {
        "sound" => answer(sound::seconds(bytes)),
        _ => answer::<()>(Err(format!("there is no reader for {kind}"))),
    }
}

/// Reads art of a kind, `svg` or `math`. The request and the answer are those of `flyby_art::reading`.
#[cfg_attr(target_arch = "wasm32", wasm_bindgen::prelude::wasm_bindgen)]
pub fn read_art(kind: &str, request: &[u8]) -> Vec<u8> {
    let answer: Answer = match (kind, reading::unpack::<Request>(request)) {
        ("svg", Some(request)) => svg::read(&request),
        ("math", Some(request)) => text_of(request.file).and_then(|text| math::read(&text)),
        _ => Err(format!("there is no reader for {kind}")),
    };
    reading::pack(&answer)
}

/// Reads a molecule of the kind that its file's ending names. The answer is a packed `MoleculeFile`, or the cause.
#[cfg_attr(target_arch = "wasm32", wasm_bindgen::prelude::wasm_bindgen)]
pub fn read_molecule(kind: &str, bytes: &[u8]) -> Vec<u8> {
    reading::pack(&molecule::read(kind, bytes))
}

/// The offsets at which a line of Thai, Lao, Khmer or Burmese may end.
#[cfg(target_arch = "wasm32")]
#[wasm_bindgen::prelude::wasm_bindgen]
pub fn breaks(text: &str) -> Vec<u32> {
    flyby_text::breaks_by_dictionary(text)
}

fn text_of(bytes: &[u8]) -> Result<String, String> {
    if bytes.contains(&0) {
        return Err("it is not UTF-8 text; save it with the encoding UTF-8".into());
    }
    Ok(String::from_utf8_lossy(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)).into_owned())
}

fn answer<T: serde::Serialize>(result: Result<T, String>) -> String {
    serde_json::to_string(&result).expect("answers are plain data")
}
