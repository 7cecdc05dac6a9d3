//! Text, filled from its outlines at exact positions, so that a moving title glides instead of snapping to pixels.

use flyby_base::Result;
use flyby_passes::{Lens, Text};
use flyby_picture::lanes::{LANES, Lanes};
use flyby_picture::{Band, Quad};
use flyby_text::PathElement;
use glam::{DAffine2, DVec2, Vec2};
use zeno::{Command, Fill, Point};

use crate::draw::{Draw, PreparedPass, Setup};

/// Outlines are held within this many pixels of the frame, which is as far as the rasteriser's integers reach.
const OVERHANG: f64 = 4096.0;

impl Draw for Text {
    fn prepare(&self, setup: &Setup) -> Result<Option<Box<dyn PreparedPass>>> {
        let (em, _) = flyby_text::em_and_capital();
        let scale = Lens::Flat.focal(setup.size.y);
        let pixel_from_font = DAffine2::from_scale_angle_translation(DVec2::new(scale, -scale), 0.0, setup.size / 2.0)
            * self.pose
            * DAffine2::from_scale(DVec2::splat(1.0 / em));
        if self.color.w <= 0.0 || !pixel_from_font.is_finite() {
            return Ok(None);
        }

        let glyph = |(place, path): &(DVec2, Vec<PathElement>)| {
            Glyph::new(path, pixel_from_font * DAffine2::from_translation(*place), setup.size)
        };
        let glyphs =
            flyby_text::lay_out(&self.text, self.align, self.spacing, self.tabular).iter().filter_map(glyph).collect();
        Ok(Some(Box::new(PreparedText { glyphs, color: self.color.into() })))
    }
}

/// An outline in pixels, and its bounds.
struct Glyph {
    path: Vec<Command>,
    min: Vec2,
    max: Vec2,
}

impl Glyph {
    fn new(outline: &[PathElement], pixel_from_font: DAffine2, size: DVec2) -> Option<Self> {
        let mut min = Vec2::INFINITY;
        let mut max = Vec2::NEG_INFINITY;
        let mut place = |x: f32, y: f32| {
            let pixel = pixel_from_font.transform_point2(DVec2::new(x.into(), y.into()));
            let pixel = pixel.max(DVec2::splat(-OVERHANG)).min(size + OVERHANG).as_vec2();
            min = min.min(pixel);
            max = max.max(pixel);
            Point::new(pixel.x, pixel.y)
        };
        let path = outline.iter().map(|element| match *element {
            PathElement::MoveTo { x, y } => Command::MoveTo(place(x, y)),
            PathElement::LineTo { x, y } => Command::LineTo(place(x, y)),
            PathElement::QuadTo { cx0, cy0, x, y } => Command::QuadTo(place(cx0, cy0), place(x, y)),
            PathElement::CurveTo { cx0, cy0, cx1, cy1, x, y } => {
                Command::CurveTo(place(cx0, cy0), place(cx1, cy1), place(x, y))
            }
            PathElement::Close => Command::Close,
        });
        let path = path.collect();
        let min = min.max(Vec2::ZERO);
        let max = max.min(size.as_vec2());
        min.cmplt(max).all().then_some(Self { path, min, max })
    }
}

struct PreparedText {
    glyphs: Vec<Glyph>,
    color: Quad,
}

impl PreparedPass for PreparedText {
    fn paint(&self, band: &mut Band) {
        let top = band.rows.start as f32;
        let bottom = band.rows.end as f32;
        let mut path = Vec::new();
        let mut left = usize::MAX;
        let mut right = 0;
        for glyph in self.glyphs.iter().filter(|glyph| glyph.min.y < bottom && glyph.max.y > top) {
            path.extend_from_slice(&glyph.path);
            left = left.min(glyph.min.x as usize);
            right = right.max(glyph.max.x.ceil() as usize);
        }
        if path.is_empty() {
            return;
        }
        let left = left / LANES * LANES;
        let width = (right - left).next_multiple_of(LANES);
        let mask = flyby_text::coverage(&path, Fill::NonZero, [left as f32, top], width, band.rows.len());

        for (y, row) in band.rows.clone().zip(mask.chunks(width)) {
            for (quad, cover) in band.span(y, left..right).1.iter_mut().zip(row.as_chunks::<LANES>().0) {
                quad.paint(self.color * (Lanes::from_array(cover.map(f32::from)) / 255.0));
            }
        }
    }
}
