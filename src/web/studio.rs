//! The studio's model, as its worker sees it.

use std::io;
use std::rc::Rc;

use serde::Serialize;
use tsify::Ts;
use wasm_bindgen::prelude::*;

use crate::studio::{self, Answer, Request};

#[wasm_bindgen(typescript_custom_section)]
const BYTES: &str = "type ByteBuf = Uint8Array;";

#[wasm_bindgen]
extern "C" {
    /// Reads so many bytes from the start of a file that the page keeps.
    #[wasm_bindgen(catch, js_name = flybyFile)]
    fn read_shelved(id: &str, count: f64) -> Result<Vec<u8>, js_sys::Error>;
}

#[wasm_bindgen]
pub struct Studio(studio::Studio);

#[wasm_bindgen]
impl Studio {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self(studio::Studio::new(Rc::new(|id, count| {
            read_shelved(id, count as f64).map_err(|error| io::Error::other(String::from(error.message())))
        })))
    }

    pub fn ask(&mut self, request: Ts<Request>) -> Result<Ts<Answer>, JsError> {
        let answer = self.0.ask(serde_wasm_bindgen::from_value(request.into())?);
        Ok(Ts::new_unchecked(answer.serialize(&serde_wasm_bindgen::Serializer::new())?))
    }
}
