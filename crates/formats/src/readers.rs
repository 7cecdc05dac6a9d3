//! The way to the large readers. In the browser, the worker fetches them when this is first called.

use flyby_base::{Error, Result};
#[cfg(not(target_arch = "wasm32"))]
use flyby_readers::read as ask;
use serde::de::DeserializeOwned;

#[cfg(target_arch = "wasm32")]
#[wasm_bindgen::prelude::wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_name = flybyRead)]
    fn ask_page(kind: &str, bytes: &[u8]) -> std::result::Result<String, js_sys::Error>;
}

/// A reader that has trapped is unsound. The panic has the worker replaced, and the file refused by the next.
#[cfg(target_arch = "wasm32")]
fn ask(kind: &str, bytes: &[u8]) -> String {
    ask_page(kind, bytes).unwrap_or_else(|error| panic!("{}", String::from(error.message())))
}

pub(crate) fn read<T: DeserializeOwned>(kind: &str, bytes: &[u8]) -> Result<T> {
    let answer: std::result::Result<T, String> = serde_json::from_str(&ask(kind, bytes))
        .map_err(|_| Error::new("it holds a number that is too large to compute with"))?;
    answer.map_err(Error::new)
}
