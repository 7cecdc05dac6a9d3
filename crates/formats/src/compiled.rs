//! Opens compiled models, and brings those of earlier versions up to date.

use flyby_base::Result;
use flyby_model::{Model, compiled};
use flyby_passes::solids::Lettering;
use flyby_text::{Align, Block, Font};
use glam::{DAffine2, DVec2};
use serde_json::{Value, json};

pub(crate) fn decode(file: &[u8]) -> Result<Model> {
    compiled::decode(file, &|version, json| {
        let mut model: Value = (version < compiled::VERSION).then(|| serde_json::from_str(json).ok())??;
        if version == 1 {
            from_first(&mut model)?;
        }
        if version <= 2 {
            from_second(&mut model)?;
        }
        Some(model.to_string())
    })
}

/// Version 2 gave a material up to four images, which all lay on it in one way. Version 3 has a list of maps.
fn from_second(model: &mut Value) -> Option<()> {
    let pieces = model.get_mut("pieces")?.as_array_mut()?;
    for material in pieces.iter_mut().filter_map(|piece| piece.pointer_mut("/solid/material")?.as_object_mut()) {
        let [across, down, left, top]: [f32; 4] = serde_json::from_value(material.remove("tiles")?).ok()?;
        let edges = match material.remove("wrap")?.as_str()? {
            "flat" => ["clamp", "clamp"],
            "globe" => ["repeat", "pole"],
            _ => ["repeat", "repeat"],
        };
        let map = |role: &str, image: &Value, strength: &Value| {
            let transform = [across, 0.0, 0.0, down, left, top];
            json!({ "role": role, "image": image, "strength": strength, "transform": transform, "edges": edges })
        };
        let mut maps = Vec::new();
        for (field, role) in [("texture", "color"), ("matte", "matte"), ("finish_map", "finish")] {
            maps.extend(material.remove(field).map(|image| map(role, &image, &json!(1))));
        }
        if let Some(bump) = material.remove("bump") {
            maps.push(map(if bump["normals"] == true { "normals" } else { "heights" }, &bump["image"], &bump["depth"]));
        }
        material.insert("maps".into(), maps.into());
    }
    Some(())
}

/// Version 1 held the text of solid letters, where version 2 holds their outlines.
fn from_first(model: &mut Value) -> Option<()> {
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
    Some(())
}
