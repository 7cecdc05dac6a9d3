//! The browser host: what the studio's workers call. One holds a `Studio`; each of the pool holds a `Painter`.

mod controls;
mod delivery;
mod help;
mod knobs;
mod outline;
mod painter;
mod sheet;
mod studio;
mod tracks;
mod workshop;

use wasm_bindgen::prelude::*;

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
}

/// Hands a value to JavaScript under the TypeScript type that is generated for it.
fn send<T: tsify::Tsify + serde::Serialize>(value: &T) -> Result<tsify::Ts<T>, JsError> {
    Ok(tsify::Ts::new_unchecked(value.serialize(&serde_wasm_bindgen::Serializer::new())?))
}
