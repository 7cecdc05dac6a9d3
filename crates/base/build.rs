//! Packs the star catalogue, which is a third of the size that way, and need not be parsed by each worker.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

const CATALOGUE: &str = "../../assets/stars/stars.csv";

/// A decimal with so many places, as a whole number of the last of them.
fn scaled(decimal: &str, places: i32) -> Result<i32, Box<dyn Error>> {
    Ok((decimal.parse::<f64>()? * 10_f64.powi(places)).round() as i32)
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={CATALOGUE}");
    let mut records = Vec::new();
    let mut names = String::new();
    for (index, line) in fs::read_to_string(CATALOGUE)?.lines().skip(1).enumerate() {
        let [_, name, _, ascension, declination, magnitude, color_index] = line.split(',').collect::<Vec<_>>()[..]
        else {
            return Err(format!("a star does not have seven columns: {line}").into());
        };
        // A star whose colour has not been measured is taken to be yellowish white.
        let color_index = if color_index.is_empty() { "0.5" } else { color_index };
        records.extend(scaled(ascension, 4)?.to_le_bytes());
        records.extend(scaled(declination, 4)?.to_le_bytes());
        records.extend(i16::try_from(scaled(magnitude, 2)?)?.to_le_bytes());
        records.extend(i16::try_from(scaled(color_index, 2)?)?.to_le_bytes());
        if !name.is_empty() {
            names += &format!("{index} {name}\n");
        }
    }
    let out = env::var("OUT_DIR")?;
    fs::write(Path::new(&out).join("stars"), records)?;
    Ok(fs::write(Path::new(&out).join("star-names"), names)?)
}
