//! What the engine gets from elsewhere. In the browser, each is fetched when it is first needed.

#[cfg(not(target_arch = "wasm32"))]
pub(crate) use flyby_font_reader::unpack;

#[cfg(not(target_arch = "wasm32"))]
pub(crate) fn bundled_file(font: &crate::bundled::Bundled) -> Option<Vec<u8>> {
    Some(font.bytes.to_vec())
}

#[cfg(not(target_arch = "wasm32"))]
pub(crate) fn dictionary_breaks(text: &str) -> Option<Vec<u32>> {
    Some(crate::breaks_by_dictionary(text))
}

#[cfg(target_arch = "wasm32")]
#[wasm_bindgen::prelude::wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = flybyFont)]
    fn fetch_font(file: &str) -> Option<Vec<u8>>;

    #[wasm_bindgen(js_name = flybyUnpackFont)]
    pub(crate) fn unpack(file: &[u8]) -> Option<Vec<u8>>;

    #[wasm_bindgen(js_name = flybyBreaks)]
    pub(crate) fn dictionary_breaks(text: &str) -> Option<Vec<u32>>;
}

#[cfg(target_arch = "wasm32")]
pub(crate) fn bundled_file(font: &crate::bundled::Bundled) -> Option<Vec<u8>> {
    fetch_font(font.file)
}
