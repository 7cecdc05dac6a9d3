//! The browser host: what the studio's workers call. One holds a `Studio`; each of the pool holds a `Painter`.

mod painter;
mod studio;

use wasm_bindgen::prelude::*;

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = flybyLoadRest)]
    fn ask_worker_for_rest();
}

/// The core calls this before a function that `tools/bindgen` has moved into the second module.
#[wasm_bindgen]
pub fn load_rest() {
    ask_worker_for_rest();
}
