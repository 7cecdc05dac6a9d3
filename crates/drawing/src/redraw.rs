//! Draws the art that strokes were traced from, with whatever has happened to those strokes since.

use std::sync::Arc;

use flyby_art::{Figure, Fill, Geometry, Group, Line, Mark, Marks, Outline, Shape};
use glam::{DAffine2, DAffine3, DVec2, Vec4Swizzles};

use super::artwork::Source;
use super::picture::{Ink, oriented};
use super::{Paint, Stroke, Style, line};

/// A stroke, and the source that it is drawn from.
#[derive(Clone, Copy)]
pub(crate) struct Traced<'a> {
    pub stroke: &'a Stroke,
    pub source: &'a Source,
}

impl Traced<'_> {
    /// Whether the next stroke can be part of the same figure.
    pub fn goes_on_with(&self, next: &Self) -> bool {
        Arc::ptr_eq(&self.source.art, &next.source.art)
            && self.source.placing == next.source.placing
            && !self.source.trace().path.is_empty()
            && self.source.trace().path <= next.source.trace().path
    }

    fn has_its_points(&self) -> bool {
        let traced = &self.source.trace().stroke;
        let placing = &self.source.placing;
        let slack = 1e-9 * (line::magnification(placing) + placing.translation.length());
        let is_same = |(now, then): (&glam::DVec4, &glam::DVec4)| {
            now.xyz().abs_diff_eq(placing.transform_point3(then.xyz()), slack * (1.0 + then.xy().abs().max_element()))
        };
        self.stroke.closed == traced.closed
            && self.stroke.points.len() == traced.points.len()
            && self.stroke.points.iter().zip(&traced.points).all(is_same)
    }

    /// The style that it would have if it had only been placed.
    fn traced_style(&self) -> Style {
        self.source.trace().stroke.style.scaled(line::magnification(&self.source.placing))
    }

    fn has_its_style(&self) -> bool {
        let now = self.stroke.style;
        let then = self.traced_style();
        is_near(now.width, then.width)
            && has_same_dashes(&now, &then)
            && now == Style { width: now.width, dashes: now.dashes, ..then }
    }
}

fn is_near(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-9 * a.abs()
}

fn has_same_dashes(a: &Style, b: &Style) -> bool {
    let [own, other] = [a, b].map(|style| style.dashes.unwrap_or_default());
    is_near(own[0], other[0]) && is_near(own[1], other[1])
}

/// The strokes are of one placing of one piece of art, and in its order.
pub(crate) fn figure(run: &[Traced], ink: &Ink) -> Vec<Mark> {
    let source = run[0].source;
    let art = &source.art;
    let Some(art_from_cel) = flyby_passes::invert(source.placing) else { return Vec::new() };
    let whole = || art.stored.clone().filter(|_| ink.pen.is_some()).unwrap_or_else(|| Marks::Listed(art.marks.clone()));
    let is_intact = |(index, traced): (usize, &Traced)| {
        traced.source.trace == index && traced.has_its_style() && traced.has_its_points()
    };
    let redrawing = Redrawing { art_from_cel };
    let mut placing = ink.projection.perspective_of(&source.placing);
    let mut opacity = 1.0;
    let marks = if source.trace().path.is_empty() {
        if !run[0].has_its_points() {
            placing *= glam::DMat3::from(redrawing.fit(run));
        }
        opacity = run[0].stroke.style.fill.color.0[3];
        whole()
    } else if run.len() == art.traces.len() && run.iter().enumerate().all(is_intact) {
        whole()
    } else {
        Marks::Listed(redrawing.marks(&art.marks, run, 0))
    };
    let parts = ink.parts.iter().filter_map(|change| art.part(change, &source.placing)).collect();
    let figure = Figure {
        reveal: source.reveal as f32,
        parts,
        ..Figure::new(marks, placing, ink.pen.map_or(glam::Vec4::W, |pen| pen.flat(1.0)))
    };
    Group::faded(vec![figure.into()], opacity as f32)
}

struct Redrawing {
    art_from_cel: DAffine3,
}

impl Redrawing {
    /// Those of the marks at a depth that the strokes trace.
    fn marks(&self, marks: &[Mark], run: &[Traced], depth: usize) -> Vec<Mark> {
        let index = |traced: &Traced| traced.source.trace().path[depth];
        let mut redrawn = Vec::new();
        for strokes in run.chunk_by(|a, b| index(a) == index(b)) {
            match &marks[index(&strokes[0])] {
                Mark::Shape(shape) => {
                    let pieces = strokes.chunk_by(|a, b| b.stroke.hole || a.stroke.style == b.stroke.style);
                    redrawn.extend(pieces.map(|piece| Mark::from(self.shape(shape, piece, strokes))));
                }
                Mark::Group(group) => {
                    let mut own = group.around(self.marks(&group.marks, strokes, depth + 1));
                    if strokes[0].source.is_fitted && group.has_effect() {
                        own.transform_effects(&self.fit(strokes));
                    }
                    redrawn.push(own.into());
                }
                Mark::Brush(_) | Mark::Figure(_) => {}
            }
        }
        redrawn
    }

    /// The stretch that takes the box of the strokes' traces to their own, in the art's space.
    fn fit(&self, strokes: &[Traced]) -> DAffine2 {
        let then = line::bounds(strokes.iter().flat_map(|traced| &traced.source.trace().stroke.points));
        let points = strokes.iter().flat_map(|traced| &traced.stroke.points);
        let now: Vec<_> = points.map(|point| self.art_from_cel.transform_point3(point.xyz()).extend(0.0)).collect();
        let now = line::bounds(&now);
        // The margin keeps a flat box from being stretched without end.
        let margin = 0.01 * then[0].distance(then[1]) + 1e-12;
        let scale = (now[1] - now[0] + margin) / (then[1] - then[0] + margin);
        DAffine2::from_scale_angle_translation(scale, 0.0, now[0].midpoint(now[1]) - then[0].midpoint(then[1]) * scale)
    }

    /// A shape, as a `piece` of `all` the strokes that trace it now has it.
    fn shape(&self, shape: &Shape, piece: &[Traced], all: &[Traced]) -> Shape {
        let first = piece[0];
        let own_from_art = shape.transform.inverse();
        let geometry = match piece.len() == first.source.trace().siblings && piece.iter().all(Traced::has_its_points) {
            true => shape.geometry.clone(),
            false => Geometry::Path(outline(piece, &self.art_from_cel, &own_from_art)),
        };
        let now = &first.stroke.style;
        let then = &first.traced_style();
        let is_fitted = first.source.is_fitted;
        let fill = now.fill.shows().then(|| Fill {
            paint: repainted(shape.fill.as_ref().map(|fill| &fill.paint), then.fill, now.fill, is_fitted),
            even_odd: now.even_odd,
            hides: now.hides,
        });
        let line = (now.inked() > 0.0).then(|| {
            let paint = repainted(shape.line.as_ref().map(|line| &line.paint), then.line, now.line, is_fitted);
            let units = line::magnification(&first.source.placing) * shape.transform.matrix2.determinant().abs().sqrt();
            let width = (now.width / units) as f32;
            let mut line = shape.line.as_deref().map_or(Line::new(paint.clone(), width), |own| Line {
                paint,
                width,
                ..own.clone()
            });
            // An inbetween dissolves from the ends and dashes of one key to those of the other.
            if !is_fitted || shape.line.is_none() {
                line.ends = now.ends;
                line.joins = now.joins;
                if !has_same_dashes(now, then) {
                    line.dashes = now.dashes.iter().flatten().map(|length| (length / units) as f32).collect();
                }
            }
            Box::new(line)
        });
        let mut redrawn = Shape { geometry, fill, line, ..*shape };
        if is_fitted && shape.paints().any(|paint| paint.shaded().is_some()) {
            let fit = own_from_art * self.fit(all) * shape.transform;
            for paint in redrawn.paints_mut() {
                if let flyby_art::Source::Shaded(shaded) = &mut paint.source {
                    shaded.transform = fit * shaded.transform;
                }
            }
        }
        redrawn
    }
}

fn outline(piece: &[Traced], art_from_cel: &DAffine3, own_from_art: &DAffine2) -> Outline {
    let mut outline = Outline::default();
    for Traced { stroke, .. } in piece {
        let place =
            |point: &glam::DVec4| own_from_art.transform_point2(art_from_cel.transform_point3(point.xyz()).truncate());
        let points: Vec<DVec2> = stroke.points.iter().map(place).collect();
        // Only a fill cares which way its outlines run, and dashes start at the first point.
        let points = if piece.len() > 1 && stroke.style.fill.shows() { oriented(points, stroke) } else { points };
        outline.add_polyline(points.into_iter().map(DVec2::as_vec2), stroke.closed);
    }
    outline
}

/// The paint of a stroke whose trace had the colour `then` for the shape's `own` paint. That is kept unless the stroke
/// has been given another colour.
fn repainted(own: Option<&flyby_art::Paint>, then: Paint, now: Paint, is_fitted: bool) -> flyby_art::Paint {
    let [red, green, blue, alpha] = now.color.0;
    // The traced colour has the opacity of the groups around it too, and those are still there.
    let fading = own.filter(|_| then.shows()).map_or(1.0, |own| f64::from(own.opacity) / then.color.0[3]);
    let is_kept = now.pen == then.pen && now.color.0[..3] == then.color.0[..3];
    let opacity = (alpha * fading).min(1.0) as f32;
    match own {
        Some(own) if is_kept || (is_fitted && own.shaded().is_some()) => flyby_art::Paint { opacity, ..own.clone() },
        _ if now.pen >= 0.5 => flyby_art::Paint { opacity, ..flyby_art::Paint::PEN },
        _ => flyby_art::Paint::color(glam::DVec3::new(red, green, blue).as_vec3().extend(opacity)),
    }
}
