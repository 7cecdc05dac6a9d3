//! Vector art as a cel.
//!
//! Each outline of the art is traced by a stroke, which can be matched, edited and drawn on like any other. The stroke
//! remembers its origin, so the curves, paints, clips and filters that a stroke cannot hold come back when it is drawn.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use flyby_animation::Name;
use flyby_art::{Geometry, Group, Mark, Marks, Shape, affine};
use flyby_picture::Color;
use glam::{DAffine2, DAffine3, DVec2};
use kurbo::{BezPath, Rect, Shape as _};

use super::{Cel, Stroke, line, tracing};

pub struct Artwork {
    pub(crate) marks: Vec<Mark>,
    /// The asset that holds the same marks, if there is one.
    pub(crate) stored: Option<Marks>,
    /// Art that is too large for a cel has one, around all of it.
    pub(crate) traces: Vec<Trace>,
    /// The box of each named group.
    parts: BTreeMap<String, Rect>,
    /// If it is a formula, the marked term that each of its marks lies in.
    pub(crate) terms: Option<Vec<Option<Name>>>,
    hash: u128,
}

pub(crate) struct Trace {
    pub stroke: Stroke,
    /// The index of its shape among the marks, then within that group, and so on. It is empty if it stands for all.
    pub path: Arc<[usize]>,
    /// The innermost named group that it lies in.
    pub part: Option<Name>,
    /// If it is a letter, how much of its path leads to the outermost group of words that it lies in.
    pub words_depth: Option<usize>,
    /// The number of strokes that trace its shape.
    pub siblings: usize,
    /// The stroke alone looks just as the shape does.
    pub is_plain: bool,
    /// The box that masks leave for it.
    pub window: Rect,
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
    pub opacity: Option<f64>,
    pub color: Option<Color>,
}

impl Source {
    pub fn trace(&self) -> &Trace {
        &self.art.traces[self.trace]
    }
}

impl Stroke {
    /// The trace of art that it is most like, if it comes from any.
    pub(crate) fn trace(&self) -> Option<&Trace> {
        Some(self.origin.as_ref()?.nearer()?.trace())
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

pub(crate) fn corners(rect: Rect) -> [DVec2; 2] {
    [DVec2::new(rect.x0, rect.y0), DVec2::new(rect.x1, rect.y1)]
}

/// What a transform does within the x-y plane.
pub(crate) fn in_plane(transform: &DAffine3) -> DAffine2 {
    let axes = transform.matrix3;
    DAffine2::from_cols(axes.x_axis.truncate(), axes.y_axis.truncate(), transform.translation.truncate())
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
        let traces = tracing::traces(&marks, whole, tolerance, names_stroke);
        let hash = match &stored {
            Some(stored) => flyby_base::fingerprint(stored),
            None => xxhash_rust::xxh3::xxh3_128(&flyby_art::encode(&marks)),
        };
        Arc::new(Self { marks, stored, traces, parts, terms: None, hash })
    }

    /// Each of the marks is one sign, and lies in one of the `terms` or in none.
    pub fn formula(marks: Vec<Mark>, terms: Vec<Option<Name>>, tolerance: f64) -> Arc<Self> {
        let mut artwork = Self::new(marks, None, tolerance, &|_| true);
        if let Some(own) = Arc::get_mut(&mut artwork) {
            own.hash ^= flyby_base::fingerprint(&terms.iter().map(Option::as_deref).collect::<Vec<_>>());
            own.terms = Some(terms);
        }
        artwork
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
        Some(flyby_art::Part {
            name: change.name.clone(),
            transform,
            opacity: change.opacity.map(|own| own as f32),
            color,
        })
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

pub(crate) fn steps(shape: &Shape) -> impl Iterator<Item = kurbo::PathEl> {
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
pub(crate) fn window_of(group: &Group) -> Option<Rect> {
    let boxes = group.masks.iter().map(|mask| measure(&mask.marks, &mut BTreeMap::new()).unwrap_or_default());
    boxes.reduce(|all, own| all.intersect(own))
}
