//! Takes text that has been set apart, so that its lines, words or letters can come in turn.

use std::collections::BTreeMap;

use flyby_art::{Geometry, Glyph, Mark, Shape};
use glam::DVec2;

use crate::Setting;

#[derive(Clone, Copy, PartialEq)]
pub enum Piece {
    /// A paragraph, such as an item of a list; or if there is only one, a line of it.
    Line,
    Word,
    Letter,
}

/// Each letter of a mark by itself, with the point at which it stands. A formula stays whole, at the start of its run.
fn letters(mark: &Mark, start: DVec2) -> Vec<(f64, Mark)> {
    let Mark::Shape(shape @ Shape { geometry: Geometry::Glyphs(glyphs), .. }) = mark else {
        return vec![(start.x, mark.clone())];
    };
    let mut letters = Vec::new();
    for (glyph, place) in glyphs.iter().flat_map(|glyph| glyph.places.iter().map(move |place| (glyph, *place))) {
        let geometry = Geometry::Glyphs(vec![Glyph { outline: glyph.outline.clone(), places: vec![place], ..*glyph }]);
        let own = Shape { geometry, fill: shape.fill.clone(), line: shape.line.clone(), ..*shape };
        letters.push((shape.transform.transform_point2(place.as_dvec2()).x, own.into()));
    }
    letters
}

impl Setting {
    /// Its pieces in the order in which they are read, each with its own box.
    pub fn pieces(&self, piece: Piece) -> Vec<Self> {
        let has_paragraphs = self.lines.iter().any(|line| line.paragraph > 0);
        let mut found = BTreeMap::<(usize, i64), Self>::new();
        for run in &self.runs {
            let index = self.lines.partition_point(|line| line.baseline > run.start.y + 1e-9).min(self.lines.len() - 1);
            let line = &self.lines[index];
            let way = if line.is_right_to_left { -1 } else { 1 };
            for (x, mark) in self.marks[run.marks.clone()].iter().flat_map(|mark| letters(mark, run.start)) {
                let is_before = |space: &&DVec2| (space.y - run.start.y).abs() < 1e-9 && space.x < x;
                let place = match piece {
                    Piece::Line => (if has_paragraphs { line.paragraph } else { index }, 0),
                    Piece::Word => (index, way * self.spaces.iter().filter(is_before).count() as i64),
                    Piece::Letter => (index, way * (x * 1e4).round() as i64),
                };
                let own = found.entry(place).or_insert(Self {
                    min: DVec2::INFINITY,
                    max: DVec2::NEG_INFINITY,
                    ..Self::default()
                });
                let hull = if let Mark::Shape(shape) = &mark {
                    Some(flyby_art::affine(&shape.transform).transform_rect_bbox(shape.hull()))
                } else {
                    None
                };
                let [left, right] = hull.map_or([x; 2], |hull| [hull.x0, hull.x1]);
                own.min = own.min.min(DVec2::new(left, line.baseline));
                own.max = own.max.max(DVec2::new(right, line.baseline + self.max.y - self.lines[0].baseline));
                own.marks.push(mark);
            }
        }
        found.into_values().collect()
    }
}
