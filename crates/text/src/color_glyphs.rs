//! Glyphs that a font's COLR table paints, such as emoji.

use flyby_art::{Blend, Geometry, Gradient, Group, Mark, Mask, Outline, Paint, Ramp, Shading, Shape, Source, Spread};
use glam::{DAffine2, DVec2, Vec4};
use read_fonts::model::glyph::color::{Brush, Color, ColorStop, PaintSink};
use read_fonts::tables::colr::{CompositeMode, Extend};
use read_fonts::types::{BoundingBox, GlyphId, Matrix, Point};

use crate::Face;

/// The index in a palette that stands for the colour of the text.
const FOREGROUND: u16 = 0xffff;

struct Painter<'a> {
    face: &'a Face,
    palette: &'a [Color],
    transforms: Vec<DAffine2>,
    /// The marks of each open clip or layer, outermost first, and the shape that a clip has.
    open: Vec<(Vec<Mark>, Option<Shape>)>,
}

#[inline(never)]
pub(crate) fn marks(face: &Face, glyph: GlyphId) -> Option<Vec<Mark>> {
    let palette = face.font.palettes().get(0).map_or(&[][..], |palette| palette.colors());
    let mut painter = Painter { face, palette, transforms: Vec::new(), open: vec![(Vec::new(), None)] };
    face.font.color_glyphs().get(glyph)?.paint(&mut painter).ok()?;
    painter.open.pop().map(|(marks, _)| marks)
}

fn affine(matrix: Matrix<f32>) -> DAffine2 {
    DAffine2::from_cols_array(&[matrix.xx, matrix.yx, matrix.xy, matrix.yy, matrix.dx, matrix.dy].map(f64::from))
}

fn place(point: Point<f32>) -> DVec2 {
    DVec2::new(point.x.into(), point.y.into())
}

impl Painter<'_> {
    fn transform(&self) -> DAffine2 {
        self.transforms.last().copied().unwrap_or_default()
    }

    fn add(&mut self, mark: impl Into<Mark>) {
        if let Some((marks, _)) = self.open.last_mut() {
            marks.push(mark.into());
        }
    }

    fn color(&self, index: u16, alpha: f32) -> Vec4 {
        let levels = self
            .palette
            .get(usize::from(index))
            .map_or([0, 0, 0, 255], |own| [own.red, own.green, own.blue, own.alpha]);
        Vec4::from(levels.map(f32::from)) / 255.0 * Vec4::ONE.with_w(alpha)
    }

    fn paint(&self, brush: Brush, transform: DAffine2) -> Paint {
        let gradient = |ramp: Ramp, stops: &[ColorStop], extend: Extend, own: DAffine2| {
            let stops = stops.iter().map(|stop| (stop.offset, self.color(stop.palette_index, stop.alpha))).collect();
            let spread = match extend {
                Extend::Repeat => Spread::Repeat,
                Extend::Reflect => Spread::Reflect,
                _ => Spread::Pad,
            };
            Paint::shading(Shading::Gradient(Gradient { ramp, stops, spread, in_light: false }), transform * own, 1.0)
        };
        match brush {
            Brush::Solid { palette_index: FOREGROUND, alpha } => Paint { source: Source::Pen, opacity: alpha },
            Brush::Solid { palette_index, alpha } => Paint::color(self.color(palette_index, alpha)),
            Brush::LinearGradient { p0, p1, color_stops, extend } => {
                gradient(Ramp::Linear, color_stops, extend, Ramp::between(place(p0), place(p1)))
            }
            Brush::RadialGradient { c0, r0, c1, r1, color_stops, extend } => {
                let ramp = Ramp::Radial { focus: (place(c0) - place(c1)).as_vec2() / r1, radius: r0 / r1 };
                gradient(
                    ramp,
                    color_stops,
                    extend,
                    DAffine2::from_scale_angle_translation(DVec2::splat(r1.into()), 0.0, place(c1)),
                )
            }
            // SVG has no such gradient, and fonts hardly use it, so it takes the mean of its colours.
            Brush::SweepGradient { color_stops, .. } => {
                let sum: Vec4 = color_stops.iter().map(|stop| self.color(stop.palette_index, stop.alpha)).sum();
                Paint::color(sum / color_stops.len().max(1) as f32)
            }
        }
    }

    fn push_clip(&mut self, outline: Outline) {
        self.open.push((Vec::new(), Some(Shape::filled(outline, self.transform(), Paint::color(Vec4::ONE)))));
    }
}

impl PaintSink for Painter<'_> {
    fn push_transform(&mut self, transform: Matrix<f32>) {
        self.transforms.push(self.transform() * affine(transform));
    }

    fn pop_transform(&mut self) {
        self.transforms.pop();
    }

    fn push_clip_glyph(&mut self, glyph: GlyphId) {
        self.push_clip(self.face.plain_outline(glyph));
    }

    fn push_clip_box(&mut self, clip: BoundingBox<f32>) {
        self.push_clip(Outline::rectangle(
            place(Point::new(clip.x_min, clip.y_min)),
            place(Point::new(clip.x_max, clip.y_max)),
        ));
    }

    fn pop_clip(&mut self) {
        if let Some((marks, Some(clip))) = self.open.pop() {
            self.add(Group { masks: vec![Mask::clip(vec![clip.into()])], ..Group::of(marks) });
        }
    }

    fn fill(&mut self, brush: Brush) {
        let Some(clip) = self.open.iter().rev().find_map(|(_, clip)| clip.as_ref()) else { return };
        let paint = self.paint(brush, clip.transform.inverse() * self.transform());
        let Geometry::Path(outline) = clip.geometry.clone() else { return };
        self.add(Shape::filled(outline, clip.transform, paint));
    }

    fn fill_glyph(&mut self, glyph: GlyphId, brush_transform: Option<Matrix<f32>>, brush: Brush) {
        let paint = self.paint(brush, brush_transform.map_or(DAffine2::IDENTITY, affine));
        self.add(Shape::filled(self.face.plain_outline(glyph), self.transform(), paint));
    }

    fn push_layer(&mut self, _: CompositeMode) {
        self.open.push((Vec::new(), None));
    }

    fn pop_layer_with_mode(&mut self, mode: CompositeMode) {
        let Some((top, _)) = self.open.pop() else { return };
        let Some((below, _)) = self.open.last_mut() else { return };
        let inside = |marks: Vec<Mark>, mask: Vec<Mark>| Group { masks: vec![Mask::clip(mask)], ..Group::of(marks) };
        let blend = match mode {
            CompositeMode::SrcIn => return *below = vec![inside(top, std::mem::take(below)).into()],
            CompositeMode::DestIn => return *below = vec![inside(std::mem::take(below), top).into()],
            CompositeMode::SrcAtop => return below.push(inside(top, below.clone()).into()),
            CompositeMode::Plus => Blend::PlusLighter,
            CompositeMode::Screen => Blend::Screen,
            CompositeMode::Overlay => Blend::Overlay,
            CompositeMode::Multiply => Blend::Multiply,
            CompositeMode::SoftLight => Blend::SoftLight,
            CompositeMode::HardLight => Blend::HardLight,
            _ => Blend::Normal,
        };
        below.push(Group { blend, isolated: true, ..Group::of(top) }.into());
    }
}
