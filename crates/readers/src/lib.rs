//! Readers whose libraries are large. In the browser they are a module of their own, so they answer in JSON.

mod art;
mod math;
mod molecule;
mod sound;
mod svg;
mod svg_weight;

/// Reads bytes of a kind, `svg`, `math`, `pdb`, `cif` or `sound`. The answer is `{"Ok": …}`, or `{"Err": "the cause"}`.
#[cfg_attr(target_arch = "wasm32", wasm_bindgen::prelude::wasm_bindgen)]
pub fn read(kind: &str, bytes: &[u8]) -> String {
    if kind == "sound" {
        return answer(sound::seconds(bytes));
    }
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{feff}');
    match kind {
        _ if bytes.contains(&0) => answer::<()>(Err("it is not UTF-8 text; save it with the encoding UTF-8".into())),
        "svg" => answer(svg::read(text)),
        "math" => answer(math::read(text)),
        "pdb" => answer(molecule::pdb::read(text)),
        "cif" => answer(molecule::cif::read(text)),
        _ => answer::<()>(Err(format!("there is no reader for {kind}"))),
    }
}

fn answer<T: serde::Serialize>(result: Result<T, String>) -> String {
    serde_json::to_string(&result).expect("answers are plain data")
}
