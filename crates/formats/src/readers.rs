//! The way to the large readers. In the browser, the worker fetches them when this is first called.

use flyby_base::{Error, Result};
#[cfg(not(target_arch = "wasm32"))]
pub(crate) use flyby_model_readers::read as read_model;
#[cfg(not(target_arch = "wasm32"))]
use flyby_readers::read as ask;
use serde::de::DeserializeOwned;

#[cfg(target_arch = "wasm32")]
#[wasm_bindgen::prelude::wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_name = flybyRead)]
    fn ask_page(kind: &str, bytes: &[u8]) -> std::result::Result<String, js_sys::Error>;

    #[wasm_bindgen(catch, js_name = flybyReadArt)]
    fn ask_page_for_art(kind: &str, request: &[u8]) -> std::result::Result<Vec<u8>, wasm_bindgen::JsValue>;

    #[wasm_bindgen(catch, js_name = flybyReadMolecule)]
    fn ask_page_for_molecule(kind: &str, bytes: &[u8]) -> std::result::Result<Vec<u8>, wasm_bindgen::JsValue>;

    #[wasm_bindgen(catch, js_name = flybyReadImage)]
    fn ask_page_for_image(kind: &str, bytes: &[u8]) -> std::result::Result<Vec<u8>, wasm_bindgen::JsValue>;

    #[wasm_bindgen(catch, js_name = flybyReadModel)]
    fn ask_page_for_model(
        kind: &str,
        bytes: &[u8],
        host: &mut dyn FnMut(u8, Vec<u8>) -> Option<Vec<u8>>,
    ) -> std::result::Result<Vec<u8>, wasm_bindgen::JsValue>;
}

/// A reader that has trapped is unsound. The panic has the worker replaced, and the file refused by the next.
#[cfg(target_arch = "wasm32")]
fn ask(kind: &str, bytes: &[u8]) -> String {
    ask_page(kind, bytes).unwrap_or_else(|error| panic!("{}", String::from(error.message())))
}

/// The cause for which a reader refuses a file is thrown as a string. Anything else is a trap.
#[cfg(target_arch = "wasm32")]
fn refusal(thrown: wasm_bindgen::JsValue) -> Error {
    Error::new(thrown.as_string().unwrap_or_else(|| panic!("{}", String::from(js_sys::Error::from(thrown).message()))))
}

#[cfg(target_arch = "wasm32")]
pub(crate) fn read_model(kind: &str, bytes: &[u8], host: &mut flyby_model::reading::Host) -> Result<Vec<u8>> {
    ask_page_for_model(kind, bytes, &mut |question, about| host(question, &about)).map_err(refusal)
}

pub(crate) fn read_image(kind: &str, bytes: &[u8]) -> Result<Vec<u8>> {
    #[cfg(target_arch = "wasm32")]
    return ask_page_for_image(kind, bytes).map_err(refusal);
    #[cfg(not(target_arch = "wasm32"))]
    flyby_image_readers::read(kind, bytes)
}

pub(crate) fn read_art(kind: &str, request: &[u8]) -> Result<Vec<u8>> {
    #[cfg(target_arch = "wasm32")]
    return ask_page_for_art(kind, request).map_err(refusal);
    #[cfg(not(target_arch = "wasm32"))]
    Ok(flyby_readers::read_art(kind, request))
}

pub(crate) fn read_molecule(kind: &str, bytes: &[u8]) -> Result<Vec<u8>> {
    #[cfg(target_arch = "wasm32")]
    return ask_page_for_molecule(kind, bytes).map_err(refusal);
    #[cfg(not(target_arch = "wasm32"))]
    Ok(flyby_readers::read_molecule(kind, bytes))
}

pub(crate) fn read<T: DeserializeOwned>(kind: &str, bytes: &[u8]) -> Result<T> {
    let answer: std::result::Result<T, String> = serde_json::from_str(&ask(kind, bytes))
        .map_err(|_| Error::new("it holds a number that is too large to compute with"))?;
    answer.map_err(Error::new)
}
