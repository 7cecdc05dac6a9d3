//! Text that has been set: its marks, and its measures.

use std::ops::Range;
use std::sync::Arc;

use flyby_art::{Fill, Geometry, Glyph, Mark, Outline, Paint, Shape};
use glam::{DAffine2, DVec2};

use crate::shaping::Run;

/// Where the top of an underline is, and how thick it is.
const UNDERLINE: (f64, f64) = (-0.12, 0.06);

#[derive(Default)]
pub struct Setting {
    pub marks: Vec<Mark>,
    /// The corners of its box, which reaches from the last baseline to the top of the first line's capitals.
    pub min: DVec2,
    pub max: DVec2,
    pub lines: Vec<SetLine>,
    pub runs: Vec<SetRun>,
    /// Where each space stands on its baseline.
    pub spaces: Vec<DVec2>,
    /// The first character that no font has.
    pub missing: Option<char>,
}

pub struct SetLine {
    /// Its characters, in the order in which they are read.
    pub text: String,
    pub width: f64,
    pub baseline: f64,
    /// The index of its paragraph.
    pub paragraph: usize,
    pub is_right_to_left: bool,
}

/// A stretch of one span in one line.
pub struct SetRun {
    pub tag: usize,
    /// Which of the marks are its own.
    pub marks: Range<usize>,
    /// The left end of its baseline.
    pub start: DVec2,
    pub width: f64,
}

impl Setting {
    /// Adds runs that stand from left to right, from a point of their baseline. They are added as the line is read.
    pub(crate) fn add(&mut self, runs: &[Run], mut pen: DVec2, is_right_to_left: bool) {
        let mut placed = Vec::new();
        for run in runs {
            placed.push((run, pen));
            pen.x += run.width();
        }
        if is_right_to_left {
            placed.reverse();
        }
        for (run, origin) in placed {
            let style = &run.item.span.style;
            let paint = style.color.map_or(Paint::PEN, Paint::color);
            let start = origin + DVec2::Y * style.rise;
            let first = self.marks.len();
            match &run.item.span.inline {
                Some(inline) => self.add_art(inline.marks.clone(), style.size, start, &paint),
                None => self.add_glyphs(run, start, &paint),
            }
            if style.underline {
                let top = DVec2::Y * (UNDERLINE.0 * style.size);
                let line = Outline::rectangle(top, top + DVec2::new(run.width(), -UNDERLINE.1 * style.size));
                self.marks.push(Shape::filled(line, DAffine2::from_translation(start), paint).into());
            }
            self.runs.push(SetRun {
                tag: run.item.span.tag,
                marks: first..self.marks.len(),
                start: origin,
                width: run.width(),
            });
        }
    }

    /// What has no colour of its own takes `paint`.
    fn add_art(&mut self, marks: Vec<Mark>, scale: f64, origin: DVec2, paint: &Paint) {
        for mut mark in marks {
            mark.transform(&DAffine2::from_scale_angle_translation(DVec2::splat(scale), 0.0, origin));
            if let Mark::Shape(shape) = &mut mark {
                for own in shape.paints_mut().filter(|own| matches!(own.source, flyby_art::Source::Pen)) {
                    *own = Paint { opacity: own.opacity * paint.opacity, ..paint.clone() };
                }
            }
            self.marks.push(mark);
        }
    }

    fn add_glyphs(&mut self, run: &Run, origin: DVec2, paint: &Paint) {
        let face = &run.item.face;
        let scale = run.item.span.style.size / face.em();
        let mut glyphs: Vec<Glyph> = Vec::new();
        let mut pen = DVec2::ZERO;
        for glyph in &run.glyphs {
            let place = pen + glyph.offset;
            pen.x += glyph.advance;
            if let Some(marks) = face.colored(glyph.id) {
                self.add_art(marks, scale, origin + place, paint);
                continue;
            }
            let outline = face.outline(glyph.id);
            let place = (place / scale).as_vec2();
            match glyphs.iter_mut().find(|known| Arc::ptr_eq(&known.outline, &outline)) {
                Some(known) => known.places.push(place),
                None if outline.points().is_empty() => {
                    self.spaces.push(origin + DVec2::new(pen.x - glyph.advance / 2.0, -run.item.span.style.rise));
                }
                None => glyphs.push(Glyph { outline, places: vec![place], right_to_left: run.item.is_right_to_left() }),
            }
        }
        if !glyphs.is_empty() && scale.is_normal() {
            let transform = DAffine2::from_scale_angle_translation(DVec2::splat(scale), 0.0, origin);
            let shape =
                Shape { fill: Some(Fill::new(paint.clone())), ..Shape::new(Geometry::Glyphs(glyphs), transform) };
            self.marks.push(shape.into());
        }
    }
}
