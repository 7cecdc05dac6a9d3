//! The fonts of `assets/fonts`. Each is read when a character first needs it.

use std::sync::{Arc, Mutex, PoisonError};

use flyby_base::{Error, Result};

use crate::{Face, host};

pub(crate) struct Bundled {
    pub file: &'static str,
    pub family: &'static str,
    pub weight: u16,
    pub italic: bool,
    /// For a family's first face, about which characters it has that the default face lacks.
    ranges: &'static [(u32, u32)],
    #[cfg(not(target_arch = "wasm32"))]
    pub bytes: &'static [u8],
}

/// They are in the order in which they stand in for each other.
static CATALOGUE: &[Bundled] = include!(concat!(env!("OUT_DIR"), "/fonts.rs"));
static LOADED: Mutex<Vec<(&str, Arc<Face>)>> = Mutex::new(Vec::new());

pub(crate) const SANS: &str = "Inter";
pub(crate) const EMOJI: &str = "Twemoji";
pub(crate) const SIMPLIFIED_CHINESE: &str = "Noto Sans SC";
pub(crate) const TRADITIONAL_CHINESE: &str = "Noto Sans TC";
pub(crate) const JAPANESE: &str = "Noto Sans JP";
pub(crate) const KOREAN: &str = "Noto Sans KR";

pub(crate) fn family_named(name: &str) -> Option<&'static str> {
    CATALOGUE.iter().map(|font| font.family).find(|family| family.eq_ignore_ascii_case(name))
}

/// The families that may have a character.
pub(crate) fn families_for(character: char) -> impl Iterator<Item = &'static str> {
    let code = u32::from(character);
    let may_have = move |font: &&Bundled| font.ranges.iter().any(|(first, last)| (*first..=*last).contains(&code));
    CATALOGUE.iter().filter(may_have).map(|font| font.family)
}

/// The face of a family that is nearest to a style.
pub(crate) fn face(family: &str, weight: u16, italic: bool) -> Result<Arc<Face>> {
    let members = CATALOGUE.iter().filter(|font| font.family == family);
    let font = members.min_by_key(|font| crate::font::unlikeness((font.weight, font.italic), (weight, italic)));
    let font = font.unwrap_or(&CATALOGUE[0]);
    let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, face)) = loaded.iter().find(|(file, _)| *file == font.file) {
        return Ok(face.styled(weight, italic));
    }
    let Some(face) = host::bundled_file(font).and_then(|file| Face::open(file).ok()) else {
        let advice = "check the connection, and edit to try again";
        return Err(Error::new(format!("the font {} could not be fetched; {advice}", font.family)));
    };
    let face = Arc::new(face);
    loaded.push((font.file, face.clone()));
    Ok(face.styled(weight, italic))
}
