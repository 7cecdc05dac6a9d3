//! What makes text legible over a picture: an outline, a shadow and a box behind it.

use filtra_types::{ColorInterpolation, DropShadow, Input, Node, Primitive};
use flyby_art::{Fill, Filter, Group, Line, Mark, Paint, Shape};
use glam::{DAffine2, DVec2, Vec4};
use kurbo::{RoundedRect, Shape as _};

use crate::Setting;

/// How far a box reaches beyond the capitals and the baseline before any padding, so that it holds accents and tails.
const OVERHANG: f64 = 0.2;

#[derive(Clone, Copy, Default)]
pub struct Decoration {
    /// A colour, and how far it reaches beyond the letters.
    pub outline: Option<(Vec4, f64)>,
    pub shadow: Option<Shadow>,
    pub backing: Option<Backing>,
    pub letters: Letters,
}

/// What lies within the outline.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Letters {
    #[default]
    Opaque,
    /// The outline is cleared from beneath them. That leaves a faint seam, so opaque ones do without.
    Translucent,
    /// They are drawn apart.
    Absent,
}

#[derive(Clone, Copy)]
pub struct Shadow {
    pub color: Vec4,
    pub offset: DVec2,
    /// As in CSS, twice the standard deviation.
    pub blur: f64,
}

#[derive(Clone, Copy)]
pub struct Backing {
    pub color: Vec4,
    pub padding: f64,
    pub corner: f64,
}

impl Backing {
    fn margin(&self) -> DVec2 {
        DVec2::new(self.padding + OVERHANG / 2.0, self.padding / 2.0 + OVERHANG)
    }

    pub fn mark(&self, setting: &Setting) -> Mark {
        let min = setting.min - self.margin();
        let max = setting.max + self.margin();
        let outline = RoundedRect::new(min.x, min.y, max.x, max.y, self.corner).path_elements(1e-4).collect();
        Shape::filled(outline, DAffine2::IDENTITY, Paint::color(self.color)).into()
    }
}

impl Decoration {
    /// The corners of a text's box, or of the box behind it if it has one.
    pub fn around(&self, setting: &Setting) -> [DVec2; 2] {
        let margin = self.backing.map_or(DVec2::ZERO, |backing| backing.margin());
        [setting.min - margin, setting.max + margin]
    }
}

impl Setting {
    pub fn decorated(self, decoration: &Decoration) -> Vec<Mark> {
        let backing = decoration.backing.map(|backing| backing.mark(&self));
        let mut marks = self.marks;
        if marks.is_empty() {
            return marks;
        }
        if let Some((color, reach)) = decoration.outline {
            // All outlines lie under all letters, so that none cuts into its neighbour.
            let mut outlines: Vec<_> =
                marks.iter().filter_map(|mark| outlined(mark, color.with_w(1.0), reach)).collect();
            if decoration.letters == Letters::Translucent {
                outlines.extend(marks.iter().filter_map(cut_out));
                outlines = vec![Group { isolated: true, ..Group::of(outlines) }.into()];
            }
            marks.retain(|_| decoration.letters != Letters::Absent);
            marks.splice(..0, Group::faded(outlines, color.w));
        }
        if let Some(shadow) = &decoration.shadow {
            let margin = 2.0 + decoration.outline.map_or(0.0, |(_, reach)| reach);
            marks = vec![
                Group { filters: vec![shadow.filter(self.min - margin, self.max + margin)], ..Group::of(marks) }.into(),
            ];
        }
        marks.splice(..0, backing);
        marks
    }
}

fn outlined(mark: &Mark, color: Vec4, reach: f64) -> Option<Mark> {
    let Mark::Shape(shape) = mark else { return None };
    let width = 2.0 * reach / shape.transform.matrix2.determinant().abs().sqrt();
    let line = Some(Box::new(Line::new(Paint::color(color), width as f32)));
    Some(Shape { line, ..Shape::new(shape.geometry.clone(), shape.transform) }.into())
}

fn cut_out(mark: &Mark) -> Option<Mark> {
    let Mark::Shape(shape) = mark else { return None };
    let fill = Some(Fill { hides: true, ..Fill::new(Paint::color(Vec4::ZERO)) });
    Some(Shape { fill, ..Shape::new(shape.geometry.clone(), shape.transform) }.into())
}

impl Shadow {
    /// The corners are those of a box that holds all the letters.
    fn filter(&self, min: DVec2, max: DVec2) -> Filter {
        let reach = self.offset.abs() + 1.5 * self.blur;
        let [left, bottom] = (min - reach).as_vec2().to_array();
        let [right, top] = (max + reach).as_vec2().to_array();
        let [red, green, blue, opacity] = self.color.to_array();
        let deviation = self.blur as f32 / 2.0;
        let shadow = DropShadow {
            dx: self.offset.x as f32,
            dy: self.offset.y as f32,
            std_dev_x: deviation,
            std_dev_y: deviation,
            color: filtra_types::Color::new(red, green, blue, 1.0),
            opacity,
        };
        let mut graph = filtra_types::Filter::new(filtra_types::Rect::from_ltrb(left, bottom, right, top));
        let node = Node::new(Primitive::DropShadow(shadow), [Input::SourceGraphic]);
        graph.push(Node { color_interpolation: ColorInterpolation::Srgb, ..node });
        Filter { graph, transform: DAffine2::IDENTITY }
    }
}
