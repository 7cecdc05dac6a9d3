//! Readers of the images that only lit scenes use. In the browser they are a module of their own, so they answer in bytes.

mod ktx2;
mod radiance;

use flyby_base::{Error, Result, fail};

/// Reads an `hdr` or an `exr` file into packed radiance, or a `ktx2` file into a PNG.
pub fn read(kind: &str, bytes: &[u8]) -> Result<Vec<u8>> {
    match kind {
        "ktx2" => ktx2::read(bytes),
        "hdr" | "exr" => Ok(radiance::read(bytes)?.encode()),
        _ => fail!("there is no reader for {kind}"),
    }
}

/// Reads an image for the page. A file that is refused throws its cause, as a string.
#[cfg(target_arch = "wasm32")]
#[wasm_bindgen::prelude::wasm_bindgen]
pub fn read_image(kind: &str, bytes: &[u8]) -> std::result::Result<Vec<u8>, String> {
    read(kind, bytes).map_err(|error| error.message().to_owned())
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("it is damaged or cut short ({cause}); download or save it again"))
}
