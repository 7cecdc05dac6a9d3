//! Key drawings in time.

use std::f64::consts::FRAC_PI_2;
use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec2, DVec3, EulerRot, Vec4Swizzles};

use super::{Drawing, Hints, Stroke, Tween, line, skin};
use crate::anim::{Formula, Law, Name};
use crate::source::{Located, Result, Span, fail};

/// Finds the cel that a parameter names.
pub(crate) type Cels<'a> = &'a dyn Fn(&Formula) -> Result<Arc<Drawing>>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Way {
    Paced(Law),
    /// One axis gathers speed as the other loses it, along a quarter of an ellipse.
    Arc,
    /// The later cel shows all the way.
    Substitute,
    /// Nothing shows on the way or at the pose, from which the next way starts.
    Blank,
    /// The same, but the cel is gone, and those after it move up.
    Delete,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Timing {
    pub way: Way,
    /// 0 for x and 1 for y. The other is linear, or for an arc, opposed.
    pub axis: Option<usize>,
}

impl Way {
    pub const NAMES: &[&str] =
        &["linear", "accelerate", "decelerate", "ease", "smooth", "arc", "hold", "substitute", "blank", "delete"];
    const OWN: [(&str, Self); 4] =
        [("arc", Self::Arc), ("substitute", Self::Substitute), ("blank", Self::Blank), ("delete", Self::Delete)];

    pub fn named(name: &str) -> Option<Self> {
        Self::OWN.iter().find(|it| it.0 == name).map(|it| it.1).or(Law::named(name).map(Self::Paced))
    }

    pub fn name(self) -> &'static str {
        if let Self::Paced(law) = self {
            law.name()
        } else {
            Self::OWN.iter().find(|it| it.1 == self).map_or("", |it| it.0)
        }
    }

    fn shows(self) -> bool {
        !matches!(self, Self::Blank | Self::Delete)
    }
}

impl Timing {
    fn shares(self, time: f64) -> DVec2 {
        let (own, other) = match self.way {
            Way::Arc => (1.0 - libm::cos(time * FRAC_PI_2), libm::sin(time * FRAC_PI_2)),
            Way::Paced(law) => (law.progress(time), if self.axis.is_some() { time } else { law.progress(time) }),
            _ => (1.0, 1.0),
        };
        if self.axis == Some(1) { DVec2::new(other, own) } else { DVec2::new(own, other) }
    }
}

/// Where a cel stands in a pose. Its angles are blended as numbers, so it can turn any number of times.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Place {
    pub at: DVec3,
    /// Degrees about x, then y, then z.
    pub turn: DVec3,
    pub scale: f64,
}

impl Place {
    pub const HOME: Self = Self { at: DVec3::ZERO, turn: DVec3::ZERO, scale: 1.0 };

    pub fn transform(&self) -> DAffine3 {
        let DVec3 { x, y, z } = self.turn.map(f64::to_radians);
        DAffine3::from_mat3_translation(DMat3::from_euler(EulerRot::ZYX, z, y, x) * self.scale, self.at)
    }

    fn toward(&self, other: &Self, shares: DVec2) -> Self {
        let share = shares.x.midpoint(shares.y);
        let (at, turn) = (self.at + (other.at - self.at) * shares.extend(share), self.turn.lerp(other.turn, share));
        Self { at, turn, scale: self.scale + (other.scale - self.scale) * share }
    }

    fn put(&self, mut strokes: Vec<Stroke>) -> Vec<Stroke> {
        let transform = self.transform();
        strokes.iter_mut().filter(|_| *self != Self::HOME).for_each(|stroke| stroke.transform(&transform));
        strokes
    }
}

/// One cel of a pose, and the way to it.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub cel: Formula,
    pub timing: Timing,
    pub place: Place,
    /// A cel whose first stroke is the way that this one's middle takes.
    pub path: Option<Formula>,
    pub hints: Hints,
    pub numbered: Vec<Numbered>,
}

/// A stroke that a hint names, in the earlier cel (0) or the later, and where that is written.
#[derive(Clone, Debug)]
pub(crate) struct Numbered {
    pub side: usize,
    pub stroke: usize,
    pub number: Span,
    pub line: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Pose {
    pub frame: u32,
    pub parts: Vec<Part>,
    pub classic: bool,
    pub span: Span,
}

impl Pose {
    /// What the next pose's cels come from, in order.
    pub fn sources(&self) -> impl Iterator<Item = &Part> {
        self.parts.iter().filter(|part| part.timing.way != Way::Delete)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Sequence {
    /// In order of frame.
    pub poses: Vec<Pose>,
    /// The drawing that follows the poses, which are then stick figures. It fits the first.
    pub skin: Option<Formula>,
    /// Drawn after its own poses, each from a frame on.
    pub alongside: Vec<(Name, u32, Arc<Sequence>)>,
}

/// How far a path is off the straight line between its ends, a share of the way along.
fn aside(path: &Drawing, share: f64) -> Option<DVec2> {
    let points = path.lines.first()?.unrolled();
    let place = line::at(&points, line::index_of(&line::shares(&points), share));
    Some(place.xy() - points[0].xy().lerp(points[points.len() - 1].xy(), share))
}

impl Sequence {
    pub fn last_frame(&self) -> u32 {
        let own = self.poses.last().map_or(0, |pose| pose.frame);
        self.alongside.iter().map(|(_, start, other)| start + other.last_frame()).fold(own, u32::max)
    }

    pub fn check(&self, cels: Cels) -> Result<()> {
        let rest = self.skin.as_ref().map(|skin| {
            cels(skin).and(self.poses.iter().flat_map(|it| &it.parts).next().map(|it| cels(&it.cel)).transpose())
        });
        let rest = rest.transpose()?.flatten();
        for (index, pose) in self.poses.iter().enumerate() {
            let mut sources = self.poses[..index].last().into_iter().flat_map(Pose::sources);
            for part in &pose.parts {
                let keys = [sources.next().map(|it| cels(&it.cel)).transpose()?, Some(cels(&part.cel)?)];
                part.path.as_ref().map(cels).transpose()?;
                rest.iter()
                    .zip(&keys[1])
                    .try_for_each(|(rest, figure)| skin::check(rest, figure))
                    .at(&part.cel.span)?;
                for Numbered { side, stroke, number, .. } in &part.numbered {
                    let count = keys[*side].as_ref().map_or(0, |it| it.lines.len());
                    if *stroke >= count {
                        fail!(at number, "the {} cel has no stroke {}, only {count}; correct the number", ["earlier", "later"][*side], stroke + 1);
                    }
                }
            }
        }
        Ok(())
    }

    /// Its own poses at a frame, without the sequences alongside. Before the first and after the last, it holds still.
    pub fn at(&self, frame: f64, cels: Cels) -> Result<Vec<Stroke>> {
        let next = self.poses.partition_point(|pose| f64::from(pose.frame) <= frame);
        let Some(from) = self.poses.get(next.saturating_sub(1)) else { return Ok(Vec::new()) };
        let mut strokes = Vec::new();
        let Some(to) = self.poses.get(next).filter(|_| f64::from(from.frame) < frame) else {
            for part in from.parts.iter().filter(|part| part.timing.way.shows()) {
                strokes.extend(part.place.put(self.key(&*cels(&part.cel)?, cels).at(&from.span)?));
            }
            return Ok(strokes);
        };
        let (time, mut sources) = ((frame - f64::from(from.frame)) / f64::from(to.frame - from.frame), from.sources());
        for (part, source) in
            to.parts.iter().map(|part| (part, sources.next())).filter(|(part, _)| part.timing.way.shows())
        {
            strokes.extend(self.between(source, part, to.classic, time, cels).at(&to.span)?);
        }
        Ok(strokes)
    }

    fn key(&self, drawing: &Drawing, cels: Cels) -> Result<Vec<Stroke>> {
        self.dressed(drawing, drawing.strokes(), cels)
    }

    /// The strokes, or the skin on them. They are of the same figure as `drawing`.
    fn dressed(&self, drawing: &Drawing, strokes: Vec<Stroke>, cels: Cels) -> Result<Vec<Stroke>> {
        let Some((skin, first)) = self.skin.as_ref().zip(self.poses.iter().flat_map(|it| &it.parts).next()) else {
            return Ok(strokes);
        };
        let rest = cels(&first.cel)?;
        skin::check(&rest, drawing)?;
        Ok(skin::skinned(&*cels(skin)?, &rest.lines, &strokes))
    }

    fn between(&self, source: Option<&Part>, part: &Part, classic: bool, time: f64, cels: Cels) -> Result<Vec<Stroke>> {
        let (later, earlier) = (cels(&part.cel)?, source.map(|it| cels(&it.cel)).transpose()?);
        let shares = part.timing.shares(time);
        let (share, source) =
            (shares.x.midpoint(shares.y), source.zip(earlier).filter(|it| !classic || !it.1.lines.is_empty()));
        match (part.timing.way, source) {
            (Way::Substitute, _) => Ok(part.place.put(self.key(&later, cels)?)),
            (Way::Paced(Law::Hold), Some((source, earlier))) if source.timing.way.shows() => {
                Ok(source.place.put(self.key(&earlier, cels)?))
            }
            (Way::Paced(Law::Hold), _) => Ok(Vec::new()),
            // With nothing to come from, it grows out of the centre.
            (_, None) => {
                let mut strokes = part.place.put(self.key(&later, cels)?);
                strokes.iter_mut().for_each(|stroke| stroke.transform(&DAffine3::from_scale(shares.extend(share))));
                Ok(strokes)
            }
            _ if classic && later.lines.is_empty() => Ok(Vec::new()),
            (_, Some((source, earlier))) => {
                let (path, mut place) = (
                    part.path.as_ref().map(cels).transpose()?.and_then(|path| aside(&path, share)),
                    source.place.toward(&part.place, shares),
                );
                let strokes =
                    if Arc::ptr_eq(&earlier, &later) && part.hints.pins.is_empty() && part.hints.flips.is_empty() {
                        later.strokes()
                    } else if self.skin.is_some() {
                        skin::check(&earlier, &later)?;
                        Tween::of_bones([&earlier, &later])?.at(shares, path.is_some())
                    } else {
                        Tween::between([&earlier, &later], classic, &part.hints)?.at(shares, path.is_some())
                    };
                place.at += path.unwrap_or_default().extend(0.0);
                Ok(place.put(self.dressed(&later, strokes, cels)?))
            }
        }
    }
}
