//! Unicode's two ways to spell a letter with an accent. The browser has the tables, so there they are not downloaded.

#[cfg(not(target_arch = "wasm32"))]
fn normalized(text: &str, is_joined: bool) -> String {
    use unicode_normalization::UnicodeNormalization;
    if is_joined { text.nfc().collect() } else { text.nfd().collect() }
}

#[cfg(target_arch = "wasm32")]
fn normalized(text: &str, is_joined: bool) -> String {
    js_sys::JsString::from(text).normalize(if is_joined { "NFC" } else { "NFD" }).into()
}

pub fn joined(text: &str) -> String {
    if text.is_ascii() { text.into() } else { normalized(text, true) }
}

pub fn apart(text: &str) -> String {
    normalized(text, false)
}
