//! Strokes as marks of the path pass.

use flyby_art::{
    Blend, Brush, Ends, Fill, Geometry, Gradient, Group, Joins, Line, Mark, Outline, Ramp, Shading, Shape, Spread,
};
use flyby_mesh::clip_polygon;
use flyby_passes::{FLAT_HEIGHT, Lens};
use flyby_picture::Color;
use glam::{DAffine2, DAffine3, DMat3, DVec2, DVec3, DVec4, Vec2, Vec4Swizzles};

use super::redraw::{self, Traced};
use super::{Paint, PartChange, Shade, Stroke, line, ribbon};

/// How strokes reach the screen.
pub struct Projection {
    pub pose: DAffine3,
    pub lens: Lens,
    /// In a flat layer, how far in front of it the eye is.
    pub eye: Option<f64>,
}

/// What strokes are drawn with.
pub struct Ink<'a> {
    pub projection: &'a Projection,
    /// The colour of those that have none. Without it they stay so, as for a file.
    pub pen: Option<Color>,
    /// Every closed stroke is filled, as for a matte.
    pub solid: bool,
    pub parts: &'a [PartChange],
}

impl Projection {
    pub const FLAT: Self = Self { pose: DAffine3::IDENTITY, lens: Lens::Flat, eye: None };

    /// Flat units times the depth, and the depth.
    fn homogeneous(&self, point: DVec3) -> DVec3 {
        let placed = self.pose.transform_point3(point);
        placed.with_z(match self.eye {
            Some(eye) if self.lens == Lens::Flat => 1.0 - placed.z / eye,
            _ => self.lens.depth(placed) / self.lens.focal(FLAT_HEIGHT),
        })
    }

    /// Flat units times the depth, the pressure, and the depth.
    fn of(&self, point: DVec4) -> DVec4 {
        let seen = self.homogeneous(point.xyz());
        seen.with_z(point.w).extend(seen.z)
    }

    /// How many flat units a unit at a point is on the screen.
    pub fn magnification_at(&self, point: DVec4) -> f64 {
        line::magnification(&self.pose) / self.of(point).w.max(1e-9)
    }

    /// How the x-y plane of a placing is seen.
    pub(crate) fn perspective_of(&self, placing: &DAffine3) -> DMat3 {
        let [origin, x, y] =
            [DVec3::ZERO, DVec3::X, DVec3::Y].map(|point| self.homogeneous(placing.transform_point3(point)));
        DMat3::from_cols(x - origin, y - origin, origin)
    }
}

/// The points of a stroke, in the order in which a hole runs against its owner.
pub(crate) fn oriented<Point>(mut points: Vec<Point>, stroke: &Stroke) -> Vec<Point> {
    if (line::area(&stroke.points) < 0.0) != stroke.hole {
        points.reverse();
    }
    points
}

impl Ink<'_> {
    pub fn marks(&self, strokes: &[Stroke]) -> Vec<Mark> {
        let share = |stroke: &Stroke| stroke.origin.as_ref().map_or(0.0, |origin| origin.share);
        let mut marks = Vec::new();
        let mut rest = strokes;
        while let Some(first) = rest.iter().position(|stroke| share(stroke) > 0.0) {
            // The two keys of an inbetween give its outlines other paints and effects, which are dissolved.
            let own = share(&rest[first]);
            let length =
                rest[first..].iter().take_while(|stroke| stroke.origin.is_none() || share(stroke) == own).count();
            let inbetween = &rest[first..first + length];
            let earlier = Group { opacity: 1.0 - own as f32, ..Group::of(self.marks_of_side(inbetween, 0)) };
            let later =
                Group { opacity: own as f32, blend: Blend::PlusLighter, ..Group::of(self.marks_of_side(inbetween, 1)) };
            marks.extend(self.marks_of_side(&rest[..first], 0));
            marks.push(Group { isolated: true, ..Group::of(vec![earlier.into(), later.into()]) }.into());
            rest = &rest[first + length..];
        }
        marks.extend(self.marks_of_side(rest, 0));
        marks
    }

    /// `side` is the key whose origins count.
    fn marks_of_side(&self, strokes: &[Stroke], side: usize) -> Vec<Mark> {
        let mut marks = Vec::new();
        let mut run: Vec<Traced> = Vec::new();
        for shape in strokes.chunk_by(|_, next| next.hole) {
            let source = shape[0].origin.as_ref().and_then(|origin| origin.sides[side].as_ref());
            let first =
                source.filter(|_| shape[0].style.shade.is_none()).map(|source| Traced { stroke: &shape[0], source });
            if run.last().is_some_and(|last| first.is_none_or(|first| !last.goes_on_with(&first))) {
                marks.extend(redraw::figure(&std::mem::take(&mut run), self));
            }
            if let Some(first) = first {
                // A hole that was cut from another shape, or by hand, goes with its owner.
                run.extend(shape.iter().map(|stroke| {
                    let own = stroke.origin.as_ref().and_then(|origin| origin.sides[side].as_ref());
                    let is_sibling = |own: &&_| {
                        first.goes_on_with(&Traced { stroke, source: own })
                            && own.trace().path == first.source.trace().path
                    };
                    Traced { stroke, source: own.filter(is_sibling).unwrap_or(first.source) }
                }));
            }
            if first.is_none() || (self.solid && !shape[0].style.fill.shows()) {
                self.add_shape(shape, &mut marks);
            }
        }
        if !run.is_empty() {
            marks.extend(redraw::figure(&run, self));
        }
        marks
    }

    /// A pass has its numbers to a hundredth of a unit, which is short to write.
    fn short(&self, number: f64) -> f32 {
        (if self.pen.is_some() { (number.clamp(-1e7, 1e7) * 100.0).round() / 100.0 } else { number }) as f32
    }

    fn on_screen(&self, points: &[DVec4]) -> Vec<Vec2> {
        points.iter().map(|point| Vec2::new(self.short(point.x / point.w), self.short(point.y / point.w))).collect()
    }

    fn plain(&self, paint: Paint) -> flyby_art::Paint {
        match self.pen {
            None if paint.pen >= 1.0 => flyby_art::Paint { opacity: paint.color.0[3] as f32, ..flyby_art::Paint::PEN },
            pen => flyby_art::Paint::color(paint.resolved(pen.unwrap_or(Color::BLACK)).flat(1.0)),
        }
    }

    /// Adds a stroke and its holes.
    fn add_shape(&self, shape: &[Stroke], marks: &mut Vec<Mark>) {
        let project = |stroke: &Stroke| stroke.unrolled().into_iter().map(|point| self.projection.of(point)).collect();
        let projected: Vec<Vec<DVec4>> = shape.iter().map(project).collect();
        let near = projected.iter().flatten().map(|point| point.w).fold(0.0, f64::max) * 1e-4;
        if near <= 0.0 {
            return;
        }
        let style = &shape[0].style;
        let fill = if self.solid && shape[0].closed && !style.fill.shows() { Paint::PEN } else { style.fill };
        if fill.shows() || style.hides {
            let mut outline = Outline::default();
            for (points, stroke) in projected.iter().zip(shape) {
                let seen = clip_polygon(points, |point| point.w - near, DVec4::lerp);
                outline.add_polyline(oriented(self.on_screen(&seen), stroke), true);
            }
            let paint = self.paint(fill, &shape[0], false);
            let fill = Some(Fill { paint, even_odd: style.even_odd, hides: style.hides });
            marks.push(Shape { fill, ..Shape::new(Geometry::Path(outline), DAffine2::IDENTITY) }.into());
        }
        for (points, stroke) in projected.iter().zip(shape).filter(|(_, stroke)| stroke.style.inked() > 0.0) {
            let runs = points.split(|point| point.w < near).filter(|run| !run.is_empty());
            marks.extend(runs.map(|run| self.line(run, stroke, stroke.closed && run.len() == points.len())));
        }
    }

    /// A stretch of a stroke that is all in front of the eye.
    fn line(&self, run: &[DVec4], stroke: &Stroke, closed: bool) -> Mark {
        let style = &stroke.style;
        let widening = line::magnification(&self.projection.pose);
        let points = self.on_screen(run);
        let mut widths: Vec<f32> =
            run.iter().map(|point| self.short(style.width * widening * point.z / point.w)).collect();
        widths.truncate(if widths.iter().all(|width| *width == widths[0]) { 1 } else { widths.len() });
        let is_shaded = style.shade.is_some_and(|shade| shade.is_line);
        if (style.ends, style.joins, style.dashes, is_shaded) == (Ends::Round, Joins::Round, None, false) {
            return Brush { points, widths, paint: self.plain(style.line) }.into();
        }

        let paint = self.paint(style.line, stroke, true);
        let depth = run.iter().map(|point| point.w).sum::<f64>() / run.len() as f64;
        let dashes = style.dashes.map(|lengths| lengths.map(|length| length * widening / depth));
        let [width] = widths[..] else {
            let sized = points.iter().zip(widths).map(|(point, width)| point.extend(0.0).extend(width).as_dvec4());
            let outline = ribbon::outline(&sized.collect::<Vec<_>>(), closed, style, dashes);
            return Shape::filled(outline, DAffine2::IDENTITY, paint).into();
        };
        let mut outline = Outline::default();
        // A dot needs a segment to show.
        let count = (points.len() - usize::from(closed)).max(2);
        outline.add_polyline(points.into_iter().cycle().take(count), closed);
        let dashes = dashes.iter().flatten().map(|length| *length as f32).collect();
        let line = Some(Box::new(Line { ends: style.ends, joins: style.joins, dashes, ..Line::new(paint, width) }));
        Shape { line, ..Shape::new(Geometry::Path(outline), DAffine2::IDENTITY) }.into()
    }

    /// The paint of a stroke's line or of its inside, which is `plain` unless it has a shade.
    fn paint(&self, plain: Paint, stroke: &Stroke, is_line: bool) -> flyby_art::Paint {
        let Some(shade) = stroke.style.shade.filter(|shade| shade.is_line == is_line) else {
            return self.plain(plain);
        };
        let own = shade.placing(stroke);
        let place = |point: DVec2| {
            let seen = self.projection.homogeneous(own.transform_point2(point).extend(stroke.points[0].z));
            seen.truncate() / seen.z.max(1e-9)
        };
        let origin = place(DVec2::ZERO);
        let transform = DAffine2::from_cols(place(DVec2::X) - origin, place(DVec2::Y) - origin, origin);
        flyby_art::Paint::shading(Shading::Gradient(shade.gradient()), transform, plain.color.0[3] as f32)
    }
}

impl Stroke {
    /// Its shade as its pieces must have it, to keep the colours that they have in the whole.
    pub(crate) fn held_shade(&self) -> Option<Shade> {
        self.style.shade.map(|mut shade| {
            shade.held = Some(shade.placing(self));
            shade
        })
    }
}

impl Shade {
    pub fn gradient(&self) -> Gradient {
        let ramp = if self.radial { Ramp::Radial { focus: Vec2::ZERO, radius: 0.0 } } else { Ramp::Linear };
        Gradient { ramp, stops: self.stops(), spread: Spread::Pad, in_light: false }
    }

    /// From the gradient's space to the stroke's, so that it just spans the stroke.
    pub fn placing(&self, stroke: &Stroke) -> DAffine2 {
        if let Some(held) = self.held {
            return held;
        }
        let middle = line::middle(&stroke.points);
        let offsets = || stroke.points.iter().map(|point| point.xy() - middle);
        if self.radial {
            let radius = offsets().map(DVec2::length).fold(1e-6, f64::max);
            return DAffine2::from_scale_angle_translation(DVec2::splat(radius), 0.0, middle);
        }
        let along = DVec2::from_angle(self.toward.to_radians());
        let least = offsets().map(|offset| offset.dot(along)).fold(0.0, f64::min);
        let most = offsets().map(|offset| offset.dot(along)).fold(0.0, f64::max);
        // A line that lies across the gradient has it over its width.
        let margin = (stroke.style.inked() - (most - least)).max(1e-6) / 2.0;
        Ramp::between(middle + along * (least - margin), middle + along * (most + margin))
    }
}
