//! Traces each outline of some vector art with a stroke.

use std::sync::Arc;

use flyby_animation::Name;
use flyby_art::{Line, Mark, Shading, Shape, affine, flatten};
use flyby_base::limits;
use flyby_picture::Color;
use glam::Vec4;
use kurbo::Rect;

use super::artwork::{Trace, corners, steps, window_of};
use super::{Paint, Stroke, Style, shapes};

struct Tracer<'a> {
    tolerance: f64,
    names_stroke: &'a dyn Fn(&str) -> bool,
    traces: Vec<Trace>,
    points: usize,
    path: Vec<usize>,
}

/// What the groups around a shape do to it.
#[derive(Clone, Copy)]
struct Surroundings<'a> {
    name: Option<&'a str>,
    part: Option<&'a str>,
    words_depth: Option<usize>,
    has_effect: bool,
    opacity: f64,
    window: Rect,
}

/// Art that is too large for a cel gets one trace, around its box `whole`.
pub(crate) fn traces(marks: &[Mark], whole: Rect, tolerance: f64, names_stroke: &dyn Fn(&str) -> bool) -> Vec<Trace> {
    let mut tracer = Tracer { tolerance, names_stroke, traces: Vec::new(), points: 0, path: Vec::new() };
    let window = Rect::new(f64::NEG_INFINITY, f64::NEG_INFINITY, f64::INFINITY, f64::INFINITY);
    tracer.trace_all(
        marks,
        Surroundings { name: None, part: None, words_depth: None, has_effect: false, opacity: 1.0, window },
    );
    if tracer.is_full() {
        let [min, max] = corners(whole);
        let stroke = Stroke::through(
            [min, min.with_x(max.x), max, min.with_y(max.y)],
            true,
            Style::filled(Paint::own(Color::WHITE)),
        );
        tracer.traces = vec![Trace {
            stroke,
            path: Arc::default(),
            part: None,
            words_depth: None,
            siblings: 1,
            is_plain: false,
            window,
        }];
    }
    tracer.traces
}

impl Tracer<'_> {
    fn is_full(&self) -> bool {
        self.traces.len() > limits::STROKES || self.points > limits::CEL_POINTS
    }

    fn trace_all(&mut self, marks: &[Mark], around: Surroundings) {
        for (index, mark) in marks.iter().enumerate() {
            if self.is_full() {
                return;
            }
            self.path.push(index);
            match mark {
                Mark::Shape(shape) => self.trace(shape, around),
                Mark::Group(group) => {
                    let name = group.name.as_deref().or(around.name);
                    let inner = Surroundings {
                        name: name.filter(|name| group.marks.len() == 1 && (self.names_stroke)(name)),
                        part: group.name.as_deref().or(around.part),
                        words_depth: around.words_depth.or(group.is_words.then_some(self.path.len())),
                        has_effect: around.has_effect || group.has_effect(),
                        opacity: around.opacity * f64::from(group.opacity),
                        window: window_of(group).map_or(around.window, |window| window.intersect(around.window)),
                    };
                    self.trace_all(&group.marks, inner);
                }
                Mark::Brush(_) | Mark::Figure(_) => {}
            }
            self.path.pop();
        }
    }

    fn trace(&mut self, shape: &Shape, around: Surroundings) {
        let size = affine(&shape.transform).transform_rect_bbox(shape.geometry.hull()).size().max_side();
        let outlines = flatten(&mut steps(shape), self.tolerance.max(size * 1e-6));
        self.points += outlines.iter().map(|outline| outline.points.len()).sum::<usize>();
        let style = style_of(shape, around.opacity);
        let name: Option<Name> = around.name.map(Into::into);
        let stroke = |outline: flyby_art::Polyline| Stroke {
            name: name.clone(),
            ..Stroke::through(outline.points, outline.closed, style)
        };
        let strokes = shapes::with_holes(outlines.into_iter().map(stroke).collect());

        let axes = shape.transform.matrix2;
        let is_similar =
            (axes.x_axis.perp() * axes.determinant().signum()).abs_diff_eq(axes.y_axis, 1e-6 * axes.x_axis.length());
        let is_plain_line = |line: &Line| {
            let has_usual_corners = line.joins != flyby_art::Joins::Miter || line.miter_limit == Line::MITER_LIMIT;
            is_similar && has_usual_corners && line.dashes.len() <= 2 && line.dash_offset == 0.0 && !line.beneath
        };
        let is_plain = !around.has_effect
            && shape.paints().all(|paint| paint.shaded().is_none())
            && shape.line.as_deref().is_none_or(is_plain_line);
        let path: Arc<[usize]> = self.path[..].into();
        let siblings = strokes.len();
        self.traces.extend(strokes.into_iter().map(|stroke| Trace {
            stroke,
            path: path.clone(),
            part: around.part.map(Into::into),
            words_depth: around.words_depth,
            siblings,
            is_plain,
            window: around.window,
        }));
    }
}

/// The style that is nearest to a shape's.
fn style_of(shape: &Shape, opacity: f64) -> Style {
    let mut style =
        Style::filled(shape.fill.as_ref().map_or(Paint::NONE, |fill| nearest_paint(&fill.paint).faded(opacity)));
    style.even_odd = shape.fill.as_ref().is_some_and(|fill| fill.even_odd);
    if let Some(line) = &shape.line {
        style.line = nearest_paint(&line.paint).faded(opacity);
        style.width = line.width.into();
        style.ends = line.ends;
        style.joins = line.joins;
        style.dashes = line.dashes.first_chunk::<2>().map(|lengths| lengths.map(f64::from));
    }
    style.scaled(shape.transform.matrix2.determinant().abs().sqrt())
}

/// A gradient gives its mean colour, and a pattern or an image gives grey.
fn nearest_paint(paint: &flyby_art::Paint) -> Paint {
    let color = match &paint.source {
        flyby_art::Source::Pen => return Paint::PEN.faded(paint.opacity.into()),
        flyby_art::Source::Color(color) => color.extend(1.0),
        flyby_art::Source::Shaded(shaded) => match &shaded.shading {
            Shading::Gradient(gradient) => {
                let sum: Vec4 = gradient.stops.iter().map(|(_, color)| color.with_w(1.0) * color.w).sum();
                (sum / sum.w.max(1e-9)).with_w(sum.w / gradient.stops.len().max(1) as f32)
            }
            Shading::Pattern { .. } | Shading::Image { .. } => Vec4::new(0.5, 0.5, 0.5, 1.0),
        },
    };
    Paint::own(Color(color.as_dvec4().into())).faded(paint.opacity.into())
}
