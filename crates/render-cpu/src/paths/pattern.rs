//! Paint that repeats a tile of marks.

use flyby_art::{Mark, MaskKind};
use flyby_base::Result;
use flyby_picture::lanes::LANES;
use glam::{DMat3, DVec2, Vec4};
use kurbo::Rect;

use super::build::{Builder, shaded_item};
use super::coverage::Coverage;
use super::items::{Item, Items, Layer};
use super::shader::ShaderKind;
use super::view::{View, inverse, mapped, scales, tangent};

/// A tile of up to this many pixels a side is painted once, as a picture. Of a larger one, each copy is drawn.
const LARGEST_PICTURE: f64 = 512.0;
const MOST_COPIES: f64 = 100.0;

impl Builder<'_, '_> {
    /// `view` is that of the first tile.
    pub(super) fn patterned(
        &mut self,
        coverage: Coverage,
        marks: &[Mark],
        size: DVec2,
        opacity: f32,
        view: View,
    ) -> Result<Option<Item>> {
        let bounds = coverage.bounds;
        let [left, top, right, bottom] = [bounds.left * LANES, bounds.top, bounds.right * LANES, bounds.bottom];
        let on_screen = Rect::new(left as f64, top as f64, right as f64, bottom as f64);
        let Some(tile_from_pixel) = inverse(&view.pixel_from_art) else { return Ok(None) };
        let centre = tile_from_pixel * DVec2::new(on_screen.center().x, on_screen.center().y).extend(1.0);
        let Some(map) = tangent(&view.pixel_from_art, centre.truncate() / centre.z) else { return Ok(None) };
        let pixels = scales(&map) * size;
        let shown = mapped(&tile_from_pixel, on_screen);
        let first = (DVec2::new(shown.x0, shown.y0) / size).floor();
        let counts = (DVec2::new(shown.x1, shown.y1) / size).ceil() - first;
        if !pixels.is_finite() || size.min_element() <= 0.0 {
            return Ok(None);
        }

        // A tile is always whole.
        let points_left = std::mem::replace(&mut self.points_left, f64::INFINITY);
        let item = if pixels.max_element() > LARGEST_PICTURE && counts.element_product() <= MOST_COPIES {
            let mut copies = Vec::new();
            for index in 0..counts.element_product() as u32 {
                let place = first + DVec2::new(f64::from(index) % counts.x, (f64::from(index) / counts.x).floor());
                let view = view.within(DMat3::from_translation(place * size));
                // Smooth edges would leave a faint seam between two copies.
                let Some(tile) = self.cover_box(size, view, true)? else { continue };
                let copy = Layer::plain(self.items(marks, view)?);
                copies.extend(self.layer(clipped(copy, tile))?);
            }
            self.layer(Layer { opacity, ..clipped(Layer::plain(copies), coverage) })?
        } else {
            let pixels = pixels.round().clamp(DVec2::ONE, DVec2::splat(4.0 * LARGEST_PICTURE));
            let own = View { pixel_from_art: DMat3::from_scale(pixels / size), ..view };
            let pixmap =
                self.setup.cache.get_or_build(&(marks, own, pixels), || self.pixmap(marks, own, pixels.as_uvec2()))?;
            let pixel_from_pixmap = view.pixel_from_art * DMat3::from_scale(size / pixels);
            shaded_item(coverage, ShaderKind::Pixmap { pixmap, repeats: true }, &pixel_from_pixmap, opacity)
        };
        self.points_left = points_left;
        Ok(item)
    }
}

fn clipped(layer: Layer, to: Coverage) -> Layer {
    Layer { masks: vec![(MaskKind::Alpha, Items::new(vec![Item::Plain(to, Vec4::ONE)]))], ..layer }
}
