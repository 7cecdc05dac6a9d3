//! Vector art as a cel.
//!
//! Each outline of the art is traced by a stroke, which can be matched, edited and drawn on like any other. The stroke
//! remembers its origin, so the curves, paints, clips and filters that a stroke cannot hold come back when it is drawn.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use flyby_animation::Name;
use flyby_art::{Geometry, Group, Line, Mark, Marks, Shading, Shape, affine, flatten};
use flyby_base::limits;
use flyby_picture::Color;
use glam::{DAffine2, DAffine3, DVec2, Vec4};
use kurbo::{BezPath, Rect, Shape as _};

use super::{Cel, Paint, Stroke, Style, line, shapes};

pub struct Artwork {
    pub(crate) marks: Vec<Mark>,
    /// The asset that holds the same marks, if there is one.
    pub(crate) stored: Option<Marks>,
    /// Art that is too large for a cel has one, around all of it.
    pub(crate) traces: Vec<Trace>,
    /// The box of each named group.
    parts: BTreeMap<String, Rect>,
    hash: u128,
}

pub(crate) struct Trace {
    pub stroke: Stroke,
    /// The index of its shape among the marks, then within that group, and so on. It is empty if it stands for all.
    pub path: Arc<[usize]>,
    /// The innermost named group that it lies in.
    pub part: Option<Name>,
    /// The number of strokes that trace its shape.
    pub siblings: usize,
    /// The stroke alone looks just as the shape does.
    pub is_plain: bool,
    /// The box that masks leave for it.
    window: Rect,
}

/// One trace of some art, and where that art now stands.
#[derive(Clone)]
pub(crate) struct Source {
    pub art: Arc<Artwork>,
    pub trace: usize,
    pub placing: DAffine3,
    /// The stroke is on its way to another shape, and takes its paints and clips along.
    pub is_fitted: bool,
    /// For a stroke that stands for all of the art, the share of it that has been drawn.
    pub reveal: f64,
}

/// What a stroke was traced from. An inbetween has the origins of both its keys.
#[derive(Clone)]
pub struct Origin {
    pub(crate) sides: [Option<Source>; 2],
    /// How far it has gone towards the second.
    pub(crate) share: f64,
}

/// What a frame changes about a named part of some art. Lengths are in the units of its cel.
pub struct PartChange {
    pub name: String,
    pub shift: DVec2,
    /// From the middle of the part to the point that it turns and grows about.
    pub pivot: DVec2,
    pub degrees: f64,
    pub scale: f64,
    pub opacity: f64,
    pub color: Option<Color>,
}

impl Source {
    pub fn trace(&self) -> &Trace {
        &self.art.traces[self.trace]
    }
}

impl Origin {
    pub(crate) fn transform(&mut self, by: &DAffine3) {
        self.sides.iter_mut().flatten().for_each(|source| source.placing = *by * source.placing);
    }

    /// The source that it looks most like.
    pub(crate) fn nearer(&self) -> Option<&Source> {
        self.sides[usize::from(self.share > 0.5)].as_ref()
    }

    /// The origin of an inbetween, unless strokes alone can show both keys.
    pub(crate) fn between(keys: &[Option<Box<Self>>; 2], share: f64) -> Option<Box<Self>> {
        let sources = keys.each_ref().map(|key| key.as_ref()?.nearer());
        let is_needed = sources.iter().flatten().any(|source| !source.trace().is_plain);
        let fitted = |source: Option<&Source>| source.map(|source| Source { is_fitted: true, ..source.clone() });
        is_needed.then(|| Box::new(Self { sides: sources.map(fitted), share }))
    }

    /// If it stands for all of some art, the same with only a share of that drawn.
    pub(crate) fn revealed(&self, reveal: f64) -> Option<Self> {
        self.nearer().filter(|source| source.trace().path.is_empty())?;
        Some(Self { sides: self.sides.clone().map(|side| side.map(|source| Source { reveal, ..source })), ..*self })
    }

    pub(crate) fn digest(&self, hash: &mut xxhash_rust::xxh3::Xxh3) {
        if let Some(source) = self.nearer() {
            hash.update(&(source.art.hash ^ source.trace as u128).to_le_bytes());
            hash.update(bytemuck::cast_slice(&source.placing.to_cols_array()));
        }
    }

    pub fn part_names(&self) -> impl Iterator<Item = &str> {
        self.sides.iter().flatten().flat_map(|source| source.art.part_names())
    }

    /// Whether its art has a part of this name.
    pub fn has_part(&self, name: &str) -> bool {
        self.sides.iter().flatten().any(|source| source.art.parts.contains_key(name))
    }
}

impl PartialEq for Origin {
    fn eq(&self, other: &Self) -> bool {
        let identity = |origin: &Self| origin.nearer().map(|source| (source.art.hash, source.trace, source.placing));
        identity(self) == identity(other)
    }
}

impl fmt::Debug for Origin {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "trace {:?}", self.nearer().map(|source| source.trace))
    }
}

/// The box around what can be seen of some strokes, of which clips may hide much.
pub fn visible_extent(strokes: &[Stroke]) -> [DVec2; 2] {
    let visible = |stroke: &Stroke| {
        let own = rect(line::bounds(&stroke.points));
        let source = stroke.origin.as_ref().and_then(|origin| origin.nearer());
        let Some(source) = source.filter(|source| source.trace().window.is_finite()) else { return Some(own) };
        let window = affine(&in_plane(&source.placing)).transform_rect_bbox(source.trace().window);
        own.overlaps(window).then(|| own.intersect(window))
    };
    strokes.iter().filter_map(visible).reduce(|all, own| all.union(own)).map_or([DVec2::ZERO; 2], corners)
}

fn rect([min, max]: [DVec2; 2]) -> Rect {
    Rect::new(min.x, min.y, max.x, max.y)
}

fn corners(rect: Rect) -> [DVec2; 2] {
    [DVec2::new(rect.x0, rect.y0), DVec2::new(rect.x1, rect.y1)]
}

/// What a transform does within the x-y plane.
pub(crate) fn in_plane(transform: &DAffine3) -> DAffine2 {
    let axes = transform.matrix3;
    DAffine2::from_cols(axes.x_axis.truncate(), axes.y_axis.truncate(), transform.translation.truncate())
}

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
    has_effect: bool,
    opacity: f64,
    window: Rect,
}

impl Artwork {
    /// `marks` have y up. Strokes keep within `tolerance` of the curves, and take the names that `names_stroke` allows.
    pub fn new(
        mut marks: Vec<Mark>,
        stored: Option<Marks>,
        tolerance: f64,
        names_stroke: &dyn Fn(&str) -> bool,
    ) -> Arc<Self> {
        part_glyphs(&mut marks);
        let mut parts = BTreeMap::new();
        let whole = measure(&marks, &mut parts).unwrap_or_default();
        let mut tracer = Tracer { tolerance, names_stroke, traces: Vec::new(), points: 0, path: Vec::new() };
        let window = Rect::new(f64::NEG_INFINITY, f64::NEG_INFINITY, f64::INFINITY, f64::INFINITY);
        tracer.trace_all(&marks, Surroundings { name: None, part: None, has_effect: false, opacity: 1.0, window });
        if tracer.is_full() {
            let [min, max] = corners(whole);
            let stroke = Stroke::through(
                [min, min.with_x(max.x), max, min.with_y(max.y)],
                true,
                Style::filled(Paint::own(Color::WHITE)),
            );
            tracer.traces =
                vec![Trace { stroke, path: Arc::default(), part: None, siblings: 1, is_plain: false, window }];
        }
        let hash = match &stored {
            Some(stored) => flyby_base::fingerprint(stored),
            None => xxhash_rust::xxh3::xxh3_128(&flyby_art::encode(&marks)),
        };
        Arc::new(Self { marks, stored, traces: tracer.traces, parts, hash })
    }

    pub fn cel(self: &Arc<Self>) -> Cel {
        let stroke = |(trace, Trace { stroke, .. }): (usize, &Trace)| {
            let source =
                Source { art: self.clone(), trace, placing: DAffine3::IDENTITY, is_fitted: false, reveal: 1.0 };
            Stroke { origin: Some(Box::new(Origin { sides: [Some(source), None], share: 0.0 })), ..stroke.clone() }
        };
        Cel::of(self.traces.iter().enumerate().map(stroke).collect())
    }

    pub fn marks(&self) -> &[Mark] {
        &self.marks
    }

    pub fn part_names(&self) -> impl Iterator<Item = &str> {
        self.parts.keys().map(String::as_str)
    }

    /// A change as the art's own space has it, if it has that part.
    pub(crate) fn part(&self, change: &PartChange, placing: &DAffine3) -> Option<flyby_art::Part> {
        let middle = self.parts.get(&change.name)?.center();
        let cel_from_art = in_plane(placing);
        let pivot = cel_from_art.transform_point2(DVec2::new(middle.x, middle.y)) + change.pivot;
        let motion = DAffine2::from_scale_angle_translation(
            DVec2::splat(change.scale),
            change.degrees.to_radians(),
            pivot + change.shift,
        ) * DAffine2::from_translation(-pivot);
        let transform = Some(cel_from_art.inverse() * motion * cel_from_art).filter(DAffine2::is_finite)?;
        let color = change.color.map(|color| color.flat(1.0));
        Some(flyby_art::Part { name: change.name.clone(), transform, opacity: change.opacity as f32, color })
    }
}

/// Makes a shape of each letter, so that each has its own strokes and holes.
fn part_glyphs(marks: &mut Vec<Mark>) {
    for mark in std::mem::take(marks) {
        match mark {
            Mark::Shape(Shape { geometry: Geometry::Glyphs(glyphs), transform, fill, line, crisp }) => {
                let mut placed: Vec<_> =
                    glyphs.iter().flat_map(|glyph| glyph.places.iter().map(move |place| (*place, glyph))).collect();
                flyby_base::Ordered::order_by(&mut placed[..], |a, b| a.0.x.total_cmp(&b.0.x));
                if glyphs.iter().any(|glyph| glyph.right_to_left) {
                    placed.reverse();
                }
                marks.extend(placed.into_iter().map(|(place, glyph)| {
                    let geometry = Geometry::Path((*glyph.outline).clone());
                    let transform = transform * DAffine2::from_translation(place.as_dvec2());
                    Shape { geometry, transform, fill: fill.clone(), line: line.clone(), crisp }.into()
                }));
            }
            Mark::Group(mut group) => {
                part_glyphs(&mut group.marks);
                marks.push(Mark::Group(group));
            }
            other => marks.push(other),
        }
    }
}

fn steps(shape: &Shape) -> impl Iterator<Item = kurbo::PathEl> {
    let transform = affine(&shape.transform);
    shape.geometry.steps().map(move |step| transform * step)
}

/// The box around what shows of the outlines of some marks. Those of their named groups are noted.
fn measure(marks: &[Mark], parts: &mut BTreeMap<String, Rect>) -> Option<Rect> {
    let mut own = |mark: &Mark| match mark {
        Mark::Shape(shape) => Some(steps(shape).collect::<BezPath>().bounding_box()),
        Mark::Group(group) => {
            let inside = measure(&group.marks, parts)?;
            let bounds = window_of(group).map_or(inside, |window| inside.intersect(window));
            if let Some(name) = &group.name {
                parts.entry(name.clone()).and_modify(|known| *known = known.union(bounds)).or_insert(bounds);
            }
            Some(bounds)
        }
        Mark::Brush(_) | Mark::Figure(_) => None,
    };
    marks.iter().filter_map(&mut own).reduce(|all, own| all.union(own))
}

/// The box that a group's masks leave, if it has any.
fn window_of(group: &Group) -> Option<Rect> {
    let boxes = group.masks.iter().map(|mask| measure(&mask.marks, &mut BTreeMap::new()).unwrap_or_default());
    boxes.reduce(|all, own| all.intersect(own))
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
