//! Drawings, and the inbetweens from one to the next.
//!
//! A point is x, y, depth and pressure. Turns and scalings of the plane are complex numbers, held in a `DVec2`.

mod area;
mod breakdown;
mod bucket;
mod classic;
mod consensus;
mod figure;
mod hint;
mod joints;
pub mod line;
mod matching;
mod motion;
mod nearby;
mod pair;
mod pairing;
pub mod picture;
pub mod pull;
pub mod refill;
pub mod reshape;
mod sequence;
pub mod shapes;
mod signature;
mod skin;
pub mod splice;
mod tween;

use area::{Area, Areas};
use flyby_animation::Name;
use flyby_base::{Result, fail, limits};
use flyby_picture::Color;
use glam::{DAffine3, DVec2, DVec4, Vec4Swizzles};
pub use hint::Hint;
pub use matching::{Hints, Pin};
pub use sequence::{CelPlacement, Cels, Pose, PosePart, Sequence, Timing, Way};
pub use tween::Tween;

/// A colour of its own, the colour that the drawing is drawn in, or between the two.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Paint {
    pub color: Color,
    /// The pen's share. The opacity is always its own.
    pub pen: f64,
}

impl Paint {
    pub const NONE: Self = Self::own(Color([0.0; 4]));
    pub const PEN: Self = Self { color: Color::WHITE, pen: 1.0 };

    pub const fn own(color: Color) -> Self {
        Self { color, pen: 0.0 }
    }

    pub fn shows(self) -> bool {
        self.color.0[3] > 0.0
    }

    pub fn faded(mut self, opacity: f64) -> Self {
        self.color.0[3] *= opacity;
        self
    }

    pub fn resolved(self, pen: Color) -> Color {
        let own = DVec4::from(self.color.0);
        let pen = DVec4::from(pen.0);
        Color(own.lerp(pen.with_w(own.w * pen.w), self.pen).into())
    }

    /// A side that is clear, or is the pen's, has no say in the hue.
    fn blend(self, other: Self, share: f64) -> Self {
        let weighed = |a: f64, b: f64| if a + b > 0.0 && a * b == 0.0 { b / (a + b) } else { share };
        let [a, b] = [self, other].map(|paint| DVec4::from(paint.color.0));
        let hue = a.lerp(b, weighed(a.w * (1.0 - self.pen), b.w * (1.0 - other.pen)));
        let pen = self.pen + (other.pen - self.pen) * weighed(a.w, b.w);
        Self { color: Color(hue.with_w(a.w + (b.w - a.w) * share).into()), pen }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Style {
    pub line: Paint,
    pub width: f64,
    pub fill: Paint,
    /// The length of the arrowhead at its last point.
    pub head: f64,
    /// Its inside is cleared of what the drawing has before it.
    pub hides: bool,
    pub even_odd: bool,
}

impl Default for Style {
    fn default() -> Self {
        Self { line: Paint::PEN, width: 4.0, fill: Paint::NONE, head: 0.0, hides: false, even_odd: false }
    }
}

impl Style {
    pub fn filled(fill: Paint) -> Self {
        Self { line: Paint::NONE, width: 0.0, fill, ..Self::default() }
    }

    /// The width of its line, or 0 if it has none.
    pub fn inked(&self) -> f64 {
        if self.line.shows() { self.width } else { 0.0 }
    }

    fn blend(&self, other: &Self, share: f64) -> Self {
        let line = self.line.blend(other.line, share);
        let fill = self.fill.blend(other.fill, share);
        Self {
            line,
            fill,
            width: self.width + (other.width - self.width) * share,
            head: self.head + (other.head - self.head) * share,
            ..*if share < 0.5 { self } else { other }
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stroke {
    /// A closed one does not repeat its first.
    pub points: Vec<DVec4>,
    pub closed: bool,
    /// It is a curve through its points.
    pub smooth: bool,
    /// It is cut out of the last stroke before it that is not a hole.
    pub hole: bool,
    /// It is the edge of what a bucket filled, and nobody drew it.
    pub poured: bool,
    pub name: Option<Name>,
    pub style: Style,
    /// Its place in its cel's text, while that cel is being edited.
    pub written: Option<usize>,
}

impl Stroke {
    pub fn through(points: impl IntoIterator<Item = DVec2>, closed: bool, style: Style) -> Self {
        let mut points: Vec<DVec4> = points.into_iter().map(|point| point.extend(0.0).extend(1.0)).collect();
        if closed && points.len() > 1 && points.first() == points.last() {
            points.pop();
        }
        Self { points, closed, style, ..Self::default() }
    }

    /// Its points, with the first again at the end if it is closed.
    pub fn unrolled(&self) -> Vec<DVec4> {
        self.points.iter().chain(self.points.first().filter(|_| self.closed)).copied().collect()
    }

    /// Gives the stroke with straight lines between its points.
    pub fn flattened(&self) -> Self {
        let points = if self.smooth { line::smoothed(&self.points, self.closed) } else { self.points.clone() };
        Self { points, smooth: false, name: self.name.clone(), written: None, ..*self }
    }

    pub fn transform(&mut self, by: &DAffine3) {
        self.points.iter_mut().for_each(|point| *point = by.transform_point3(point.xyz()).extend(point.w));
        self.style.width *= line::magnification(by);
        self.style.head *= line::magnification(by);
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bucket {
    pub seed: DVec2,
    pub paint: Paint,
}

/// A drawing as it is written.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cel {
    pub strokes: Vec<Stroke>,
    pub buckets: Vec<Bucket>,
}

impl Cel {
    pub fn of(strokes: Vec<Stroke>) -> Self {
        Self { strokes, buckets: Vec::new() }
    }

    pub fn points(&self) -> usize {
        self.strokes.iter().map(|stroke| stroke.points.len()).sum()
    }

    /// Its strokes, flattened.
    fn lines(&self) -> Vec<Stroke> {
        self.strokes.iter().map(Stroke::flattened).collect()
    }

    pub fn transform(&mut self, by: &DAffine3) {
        self.strokes.iter_mut().for_each(|stroke| stroke.transform(by));
        self.buckets
            .iter_mut()
            .for_each(|bucket| bucket.seed = by.transform_point3(bucket.seed.extend(0.0)).truncate());
    }

    pub fn check(&self) -> Result<()> {
        if self.strokes.len() > limits::STROKES
            || self.points() > limits::CEL_POINTS
            || self.buckets.len() > limits::BUCKETS
        {
            let strokes = limits::STROKES;
            let points = limits::CEL_POINTS;
            let buckets = limits::BUCKETS;
            fail!("a cel has at most {strokes} strokes, {points} points and {buckets} buckets; split it into several");
        }
        let is_sound = |stroke: &Stroke| {
            stroke.style.width.max(stroke.style.head) < 1e12
                && stroke.points.iter().all(|point| point.abs().cmplt(DVec4::splat(1e12)).all())
        };
        if !self.strokes.iter().all(is_sound) || !self.buckets.iter().all(|bucket| bucket.seed.is_finite()) {
            fail!("this drawing is too large to compute with; keep its numbers within 1e12");
        }
        Ok(())
    }
}

/// A finished cel.
#[derive(Debug, Default)]
pub struct Drawing {
    pub source: Cel,
    /// Its strokes, flattened.
    pub lines: Vec<Stroke>,
    /// What each bucket fills, if its seed is enclosed.
    areas: Vec<Option<Area>>,
    /// Those as they are painted.
    poured: Vec<Stroke>,
    /// What it cost to find them, in steps of a frame.
    pub work: usize,
    hash: u128,
}

impl Drawing {
    pub fn new(mut source: Cel) -> Result<Self> {
        source.check()?;
        source.strokes.iter_mut().take(1).for_each(|first| first.hole = false);
        let flat = Cel::of(source.lines());
        flat.check()?;
        let mut hash = xxhash_rust::xxh3::Xxh3::new();
        for Stroke { points, closed, hole, name, style, .. } in &flat.strokes {
            hash.update(bytemuck::cast_slice(points));
            hash.update(format!("{closed}{hole}{name:?}{style:?}").as_bytes());
        }
        hash.update(format!("{:?}", source.buckets).as_bytes());
        let enclosed = if source.buckets.is_empty() { Areas::default() } else { Areas::enclosed_by(&flat.strokes)? };
        let areas = source.buckets.iter().map(|bucket| Some(enclosed.all[enclosed.at(bucket.seed)?].clone())).collect();
        let wall = area::wall(&flat.strokes);
        let drawing = Self {
            source,
            lines: flat.strokes,
            areas,
            poured: Vec::new(),
            work: enclosed.work,
            hash: hash.digest128(),
        };
        Ok(Self { poured: drawing.filled().flat_map(|(area, paint)| area.poured(paint, wall)).collect(), ..drawing })
    }

    fn filled(&self) -> impl Iterator<Item = (&Area, Paint)> {
        self.areas.iter().zip(&self.source.buckets).filter_map(|(area, bucket)| Some((area.as_ref()?, bucket.paint)))
    }

    /// What is painted, in order: the buckets' areas lie under the strokes.
    pub fn strokes(&self) -> Vec<Stroke> {
        [&self.poured[..], &self.lines[..]].concat()
    }

    /// A bucket that nothing encloses.
    pub fn leak(&self) -> Option<DVec2> {
        self.areas.iter().zip(&self.source.buckets).find(|(area, _)| area.is_none()).map(|(_, bucket)| bucket.seed)
    }
}
