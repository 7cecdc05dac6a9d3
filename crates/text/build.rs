//! Turns the catalogue of fonts into a table. Except in the browser, it holds their files too.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

const FOLDER: &str = "../../assets/fonts";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={FOLDER}");
    let folder = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join(FOLDER);
    let is_browser = env::var("CARGO_CFG_TARGET_ARCH")? == "wasm32";
    let mut table = String::new();
    for line in fs::read_to_string(folder.join("fonts.csv"))?.lines().skip(1) {
        let [file, family, weight, italic, ranges] = line.split(',').collect::<Vec<_>>()[..] else {
            return Err(format!("a font does not have five columns: {line}").into());
        };
        let ranges: String =
            ranges.split_whitespace().map(|range| format!("(0x{}),", range.replace('-', ", 0x"))).collect();
        let bytes = if is_browser { String::new() } else { format!("bytes: include_bytes!({:?})", folder.join(file)) };
        table += &format!(
            "Bundled {{ file: {file:?}, family: {family:?}, weight: {weight}, italic: {italic}, ranges: &[{ranges}], {bytes} }},\n"
        );
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("fonts.rs"), format!("&[{table}]"))?)
}
