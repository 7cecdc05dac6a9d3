//! Strokes as an SVG file, in their own units.

use base64::Engine;
use flyby_animation::show_number;
use flyby_art::svg::Writer;
use flyby_base::asset::AssetId;
use flyby_drawing::picture::{Ink, Projection};
use flyby_drawing::{Paint, Stroke, shapes, visible_extent};
use flyby_picture::Color;
use glam::{DAffine3, DVec3};

/// `image` finds the file of an image that the strokes were traced with.
pub fn write<'a>(strokes: &[Stroke], image: &dyn Fn(&AssetId) -> Option<&'a [u8]>) -> String {
    let strokes = &shapes::with_heads(strokes.to_vec());
    let [min, max] = visible_extent(strokes);
    let widths = strokes.iter().flat_map(|stroke| stroke.points.iter().map(|point| point.w * stroke.style.inked()));
    let margin = widths.fold(0.0, f64::max) / 2.0 + min.distance(max) * 0.02 + 1e-3;
    let size = max - min + 2.0 * margin;
    let [x, y, width, height] = [min.x - margin, -max.y - margin, size.x, size.y].map(|value| show_number(value, 6));

    let is_pale = |paint: &Paint| paint.resolved(Color::BLACK).0[..3].iter().all(|level| *level > 0.85);
    let mut paints = strokes
        .iter()
        .flat_map(|stroke| [stroke.style.line.faded(stroke.style.width.min(1.0)), stroke.style.fill])
        .filter(|paint| paint.shows());
    // Viewers show SVG on white, where a white drawing would be a blank page.
    let backdrop = match !strokes.is_empty()
        && paints.all(|paint| is_pale(&paint))
        && !strokes.iter().any(Stroke::stands_for_art)
    {
        true => format!(
            "<rect id=\"flyby-backdrop\" x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" fill=\"black\"/>\n"
        ),
        false => String::new(),
    };

    let projection = Projection { pose: DAffine3::from_scale(DVec3::new(1.0, -1.0, 1.0)), ..Projection::FLAT };
    let marks = Ink { projection: &projection, pen: None, solid: false, parts: &[] }.marks(strokes);
    let address = |id: &AssetId| {
        let file = image(id).unwrap_or_default();
        let kind = ::image::guess_format(file).map_or("image/png", |format| format.to_mime_type());
        format!("data:{kind};base64,{}", base64::engine::general_purpose::STANDARD.encode(file))
    };
    let body = Writer { prefix: "flyby-", pen: "currentColor", image: &address, ids: 0 }.marks(&marks);
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"{x} {y} {width} {height}\">\n\
         {backdrop}{body}</svg>"
    )
}
