//! Links the `flyby` crate into a module. Cargo optimises at link time only a crate that is not also a Rust library.

#[cfg(target_arch = "wasm32")]
extern crate flyby;
