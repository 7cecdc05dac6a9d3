//! Turns a library's panic on a user's file into an error about that file.
//!
//! At the command line the panic is caught. In the browser it ends the worker, so the hook tells the page which file
//! was being read, and the next worker refuses that file without reading it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::panic::{
    AssertUnwindSafe, {self},
};
use std::sync::Once;

use flyby_base::asset::AssetId;
use flyby_base::{Error, Result};

thread_local! {
    static READING: RefCell<Option<AssetId>> = const { RefCell::new(None) };
    /// What a library said as it failed on each file.
    static REFUSED: RefCell<HashMap<AssetId, String>> = RefCell::default();
}

#[cfg(target_arch = "wasm32")]
#[wasm_bindgen::prelude::wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = flybyRefused)]
    fn tell_page(id: &str, cause: &str);
}

/// Remembers that a file makes its reader fail.
pub fn refuse(id: AssetId, cause: &str) {
    REFUSED.with_borrow_mut(|refused| refused.insert(id, cause.into()));
}

/// Keeps panics inside a reader from being printed, and notes their cause.
fn install_hook() {
    let outer = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        let Some(id) = READING.take() else { return outer(panic) };
        let cause = panic.payload_as_str().unwrap_or_default();
        #[cfg(target_arch = "wasm32")]
        tell_page(&id.to_string(), cause);
        refuse(id, cause);
    }));
}

/// Runs the reader of the file with this hash.
pub(crate) fn reading<T>(id: &AssetId, read: impl FnOnce() -> Result<T>) -> Result<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(install_hook);
    let cause = || REFUSED.with_borrow(|refused| refused.get(id).cloned());
    if cause().is_none() {
        let outer = READING.replace(Some(id.clone()));
        let outcome = panic::catch_unwind(AssertUnwindSafe(read));
        READING.set(outer);
        if let Ok(result) = outcome {
            return result;
        }
    }
    let cause: String = cause().unwrap_or_default().lines().next().unwrap_or_default().chars().take(120).collect();
    Err(Error::new(format!("its reader failed on something in it ({cause}); export it again, or in another format")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_in_a_reader_is_an_error_and_spoils_no_other_file() {
        let error = reading::<()>(&AssetId::of_bytes(b"odd"), || panic!("no cell")).unwrap_err();
        assert!(error.message().contains("(no cell)"), "{error}");
        assert_eq!(reading(&AssetId::of_bytes(b"plain"), || Ok(7)).unwrap(), 7);
    }
}
