//! The browser host: what the studio's workers call. One holds a `Studio`; each of the pool holds a `Painter`.

mod painter;
mod studio;

use wasm_bindgen::prelude::*;

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
}
