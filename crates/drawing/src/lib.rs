//! Drawings, and the inbetweens from one to the next.
//!
//! A point is x, y, depth and pressure. Turns and scalings of the plane are complex numbers, held in a `DVec2`.

mod area;
mod artwork;
mod breakdown;
mod bucket;
mod classic;
mod consensus;
mod figure;
mod hint;
mod joints;
mod kin;
mod labels;
pub mod line;
mod matching;
mod motion;
mod nearby;
pub mod outlines;
mod pair;
mod pairing;
pub mod picture;
pub mod pull;
mod redraw;
pub mod refill;
pub mod reshape;
mod ribbon;
mod sequence;
pub mod shapes;
mod signature;
mod signs;
mod skin;
pub mod splice;
mod style;
mod tracing;
mod tween;

use area::{Area, Areas};
pub use artwork::{Artwork, Origin, PartChange, visible_extent};
use flyby_animation::Name;
use flyby_base::{Result, fail, limits};
use glam::{DAffine3, DVec2, DVec4, Vec4Swizzles};
pub use hint::Hint;
pub use matching::{Hints, Pin};
pub use sequence::{CelPlacement, Cels, Pose, PosePart, Sequence, Timing, Way};
pub use signs::is_formula;
pub use style::{Paint, Shade, Style};
pub use tween::Tween;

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
    /// The vector art that it was traced from, if it was.
    pub origin: Option<Box<Origin>>,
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

    /// Whether it is just the box around some art that has too many outlines for a cel.
    pub fn stands_for_art(&self) -> bool {
        self.origin.as_ref().is_some_and(|origin| origin.revealed(1.0).is_some())
    }

    /// Gives the stroke with straight lines between its points.
    pub fn flattened(&self) -> Self {
        let points = if self.smooth { line::smoothed(&self.points, self.closed) } else { self.points.clone() };
        Self { points, smooth: false, name: self.name.clone(), written: None, origin: self.origin.clone(), ..*self }
    }

    pub fn transform(&mut self, by: &DAffine3) {
        self.points.iter_mut().for_each(|point| *point = by.transform_point3(point.xyz()).extend(point.w));
        self.style = self.style.scaled(line::magnification(by));
        if let Some(shade) = &mut self.style.shade {
            let turned = by.transform_vector3(DVec2::from_angle(shade.toward.to_radians()).extend(0.0)).truncate();
            shade.toward = libm::atan2(turned.y, turned.x).to_degrees();
        }
        self.origin.iter_mut().for_each(|origin| origin.transform(by));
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
        for Stroke { points, closed, hole, name, style, origin, .. } in &flat.strokes {
            hash.update(bytemuck::cast_slice(points));
            hash.update(&[u8::from(*closed), u8::from(*hole)]);
            hash.update(name.as_deref().unwrap_or_default().as_bytes());
            style.digest(&mut hash);
            origin.iter().for_each(|origin| origin.digest(&mut hash));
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
