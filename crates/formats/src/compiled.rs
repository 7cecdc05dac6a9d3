//! Opens compiled models, and brings those of earlier versions up to date.

use flyby_base::Result;
use flyby_model::{Model, compiled};
use flyby_passes::solids::Lettering;
use flyby_text::{Align, Block, Font};
use glam::{DAffine2, DVec2};
use serde_json::Value;

pub(crate) fn decode(file: &[u8]) -> Result<Model> {
    compiled::decode(file, &|version, json| {
        if version == 1 && json.contains("\"letters\"") { from_first(json) } else { None }
    })
}

/// Version 1 held the text of solid letters, where version 2 holds their outlines.
fn from_first(json: &str) -> Option<String> {
    let mut model: Value = serde_json::from_str(json).ok()?;
    let pieces = model.get_mut("pieces")?.as_array_mut()?;
    for letters in pieces.iter_mut().filter_map(|piece| piece.pointer_mut("/solid/shape/letters")) {
        let font = Font::default();
        let capital = font.face().ok()?.capital();
        let align = match letters.get("align")?.as_str()? {
            "left" => Align::Left,
            "right" => Align::Right,
            _ => Align::Center,
        };
        let spacing = letters.get("spacing")?.as_f64()? * capital;
        let setting = Block { align, spacing, ..Block::plain(letters.get("text")?.as_str()?, font) }.set().ok()?;
        let runs = Lettering::of(&setting.marks, DAffine2::from_scale(DVec2::splat(1.0 / capital)));
        *letters = serde_json::from_str(&serde_json::to_string(&runs).ok()?).ok()?;
    }
    Some(model.to_string())
}
