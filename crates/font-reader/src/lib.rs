//! Unpacks web fonts. In the browser it is a small module of its own, since Brotli's dictionary would weigh on the core.

/// Gives a WOFF or WOFF2 file as a plain OpenType one, or nothing if it is damaged.
#[cfg_attr(target_arch = "wasm32", wasm_bindgen::prelude::wasm_bindgen)]
pub fn unpack(file: &[u8]) -> Option<Vec<u8>> {
    if file.starts_with(b"wOF2") { wuff::decompress_woff2(file).ok() } else { wuff::decompress_woff1(file).ok() }
}
