//! Key drawings in time.

use std::f64::consts::FRAC_PI_2;
use std::sync::Arc;

use flyby_animation::{Formula, Law, Name, Pauses};
use flyby_base::{Cache, Located, Result, Span};
use glam::{DAffine3, DMat3, DVec2, DVec3, EulerRot, Vec4Swizzles};

use super::{Drawing, Hint, Hints, Stroke, Tween, line, skin};

/// Finds the cel that a parameter names.
#[derive(Clone, Copy)]
pub struct Cels<'a> {
    pub find: &'a dyn Fn(&Formula) -> Result<Arc<Drawing>>,
    /// It keeps the matchings between them.
    pub cache: &'a Cache,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Way {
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
pub struct Timing {
    pub way: Way,
    /// The axis that the law acts on: 0 for x and 1 for y. The other is linear, or for an arc, opposed.
    pub axis: Option<usize>,
}

impl Way {
    pub const NAMES: &[&str] = &[
        "linear",
        "accelerate",
        "decelerate",
        "ease",
        "smooth",
        "overshoot",
        "spring",
        "arc",
        "hold",
        "substitute",
        "blank",
        "delete",
    ];
    const OWN: [(&str, Self); 4] =
        [("arc", Self::Arc), ("substitute", Self::Substitute), ("blank", Self::Blank), ("delete", Self::Delete)];

    pub fn named(name: &str) -> Option<Self> {
        Self::OWN.iter().find(|known| known.0 == name).map(|known| known.1).or(Law::named(name).map(Self::Paced))
    }

    pub fn name(self) -> &'static str {
        if let Self::Paced(law) = self {
            law.name()
        } else {
            Self::OWN.iter().find(|known| known.1 == self).map_or("", |known| known.0)
        }
    }

    fn shows(self) -> bool {
        !matches!(self, Self::Blank | Self::Delete)
    }
}

impl Timing {
    pub const LINEAR: Self = Self { way: Way::Paced(Law::Linear), axis: None };

    pub(crate) fn shares(self, time: f64) -> DVec2 {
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
pub struct CelPlacement {
    pub at: DVec3,
    /// Degrees about x, then y, then z.
    pub turn: DVec3,
    pub scale: f64,
    /// How far a cel that comes from nothing has grown out of the origin, along x and y.
    pub growth: DVec2,
}

impl CelPlacement {
    pub const HOME: Self = Self { at: DVec3::ZERO, turn: DVec3::ZERO, scale: 1.0, growth: DVec2::ONE };

    pub fn transform(&self) -> DAffine3 {
        let DVec3 { x, y, z } = self.turn.map(f64::to_radians);
        let growth = DAffine3::from_scale(self.growth.extend(self.growth.x.midpoint(self.growth.y)));
        growth * DAffine3::from_mat3_translation(DMat3::from_euler(EulerRot::ZYX, z, y, x) * self.scale, self.at)
    }

    fn toward(&self, other: &Self, shares: DVec2) -> Self {
        let share = shares.x.midpoint(shares.y);
        let at = self.at + (other.at - self.at) * shares.extend(share);
        let turn = self.turn.lerp(other.turn, share);
        Self { at, turn, scale: self.scale + (other.scale - self.scale) * share, ..Self::HOME }
    }

    fn put(&self, mut strokes: Vec<Stroke>) -> Vec<Stroke> {
        let transform = self.transform();
        strokes.iter_mut().filter(|_| *self != Self::HOME).for_each(|stroke| stroke.transform(&transform));
        strokes
    }
}

/// One cel of a pose, and the way to it.
#[derive(Clone, Debug)]
pub struct PosePart {
    pub cel: Formula,
    pub timing: Timing,
    pub place: CelPlacement,
    /// A cel whose first stroke is the way that this one's middle takes.
    pub path: Option<Formula>,
    pub hints: Vec<Hint>,
}

#[derive(Clone, Debug)]
pub struct Pose {
    pub frame: u32,
    pub parts: Vec<PosePart>,
    pub classic: bool,
    /// If it is a breakdown, the cels whose way it lies on.
    pub between: Option<[Formula; 2]>,
    /// The pauses on the way to it, counted from the pose before.
    pub pauses: Pauses,
    pub span: Span,
    /// Its frame as it stands on a line of its own, in its own sequence.
    pub written_frame: Option<Formula>,
}

impl Pose {
    /// What the next pose's cels come from, in order.
    pub fn sources(&self) -> impl Iterator<Item = &PosePart> {
        self.parts.iter().filter(|part| part.timing.way != Way::Delete)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Sequence {
    /// The poses are in order of frame.
    pub poses: Vec<Pose>,
    /// The drawing that follows the poses, which are then stick figures. It fits the first.
    pub skin: Option<Formula>,
    /// Drawn after its own poses, each from a frame on.
    pub alongside: Vec<(Name, u32, Arc<Sequence>)>,
}

/// One cel's way from a pose to a later one, at some moment.
pub(crate) struct Transition<'a> {
    pub source: Option<&'a PosePart>,
    pub part: &'a PosePart,
    pub way: Way,
    /// How far it has gone along x and y.
    pub shares: DVec2,
    /// How far a path has taken it from the straight line.
    pub aside: Option<DVec2>,
    pub hints: Hints,
    pub classic: bool,
}

/// How far a path is off the straight line between its ends, a share of the way along.
pub(crate) fn aside(path: &Drawing, share: f64) -> Option<DVec2> {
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
            (cels.find)(skin).and(
                self.poses.iter().flat_map(|pose| &pose.parts).next().map(|part| (cels.find)(&part.cel)).transpose(),
            )
        });
        let rest = rest.transpose()?.flatten();
        for pose in &self.poses {
            pose.between.iter().flatten().try_for_each(|cel| (cels.find)(cel).map(drop))?;
            for part in &pose.parts {
                let figure = (cels.find)(&part.cel)?;
                part.path.as_ref().map(cels.find).transpose()?;
                rest.iter().try_for_each(|rest| skin::check(rest, &figure)).at(&part.cel.span)?;
            }
        }
        self.all_hints().try_for_each(|(hint, names)| hint.check(names, cels))
    }

    /// Its own poses at a frame, without the sequences alongside. Before the first and after the last, it holds still.
    pub fn at(&self, frame: f64, cels: Cels) -> Result<Vec<Stroke>> {
        let mut strokes = Vec::new();
        for (figure, place) in self.figures(frame, cels)? {
            strokes.extend(place.put(self.dressed(figure, cels)?));
        }
        Ok(strokes)
    }

    /// The same without the skin: what a pose at this frame would have to hold.
    pub fn painted(&self, frame: f64, cels: Cels) -> Result<Vec<Stroke>> {
        Ok(placed(self.figures(frame, cels)?))
    }

    /// The strokes of each cel without the skin, and where they stand.
    fn figures(&self, frame: f64, cels: Cels) -> Result<Vec<(Vec<Stroke>, CelPlacement)>> {
        if self.poses.iter().any(|pose| !pose.pauses.0.is_empty()) {
            let (unpaused, frame) = self.unpaused(frame);
            return unpaused.figures(frame, cels);
        }
        let next = self.poses.partition_point(|pose| f64::from(pose.frame) <= frame);
        let Some(from) = self.poses.get(next.saturating_sub(1)) else { return Ok(Vec::new()) };
        let Some(to) = self.poses.get(next).filter(|_| f64::from(from.frame) < frame) else {
            let shown = from.parts.iter().filter(|part| part.timing.way.shows());
            return shown
                .map(|part| Ok(((cels.find)(&part.cel)?.strokes(), part.place)))
                .collect::<Result<_>>()
                .at(&from.span);
        };
        self.ends_of_way(next, cels).and_then(|ends| self.on_way(ends, frame, cels)).at(&to.span)
    }

    /// The same sequence as it would be without its pauses, and what a frame of this one is there.
    fn unpaused(&self, frame: f64) -> (Self, f64) {
        let clock = |frame: f64| {
            let lost = |[from, to]: &[Pose; 2]| {
                let elapsed = frame.min(to.frame.into()) - f64::from(from.frame);
                elapsed - to.pauses.clock(elapsed)
            };
            frame - self.poses.array_windows().map(lost).sum::<f64>()
        };
        let pose = |pose: &Pose| Pose {
            frame: clock(pose.frame.into()).round() as u32,
            pauses: Pauses::default(),
            ..pose.clone()
        };
        (
            Self { poses: self.poses.iter().map(pose).collect(), skin: self.skin.clone(), alongside: Vec::new() },
            clock(frame),
        )
    }

    /// Gives the drawing at a frame on the way between two poses, which are given by their indices.
    pub(crate) fn on_way(&self, ends: [usize; 2], frame: f64, cels: Cels) -> Result<Vec<(Vec<Stroke>, CelPlacement)>> {
        let legs = self.legs(ends, frame, cels)?;
        legs.iter().filter(|leg| leg.way.shows()).map(|leg| self.figure(leg, cels)).collect()
    }

    /// The strokes, or the skin on them.
    fn dressed(&self, strokes: Vec<Stroke>, cels: Cels) -> Result<Vec<Stroke>> {
        let skin = self.skin.as_ref().filter(|_| !strokes.is_empty());
        let Some((skin, first)) = skin.zip(self.poses.iter().flat_map(|pose| &pose.parts).next()) else {
            return Ok(strokes);
        };
        Ok(skin::skinned(&*(cels.find)(skin)?, &(cels.find)(&first.cel)?.lines, &strokes))
    }

    fn figure(&self, leg: &Transition, cels: Cels) -> Result<(Vec<Stroke>, CelPlacement)> {
        let &Transition { part, shares, classic, .. } = leg;
        let later = (cels.find)(&part.cel)?;
        let earlier = leg.source.map(|source| (cels.find)(&source.cel)).transpose()?;
        match (leg.way, leg.source.zip(earlier).filter(|found| !classic || !found.1.lines.is_empty())) {
            (Way::Substitute, _) => Ok((later.strokes(), part.place)),
            (Way::Paced(Law::Hold), Some((source, earlier))) if source.timing.way.shows() => {
                Ok((earlier.strokes(), source.place))
            }
            (Way::Paced(Law::Hold), _) => Ok((Vec::new(), CelPlacement::HOME)),
            // With nothing to come from, it grows out of the centre.
            (_, None) => Ok((later.strokes(), CelPlacement { growth: shares, ..part.place })),
            _ if classic && later.lines.is_empty() => Ok((Vec::new(), CelPlacement::HOME)),
            (_, Some((source, earlier))) => {
                let strokes = if Arc::ptr_eq(&earlier, &later) && leg.hints.strokes().next().is_none() {
                    later.strokes()
                } else if self.skin.is_some() {
                    skin::check(&earlier, &later)?;
                    Tween::of_bones([&earlier, &later], cels.cache)?.at(shares, leg.aside.is_some())?
                } else {
                    Tween::between([&earlier, &later], classic, &leg.hints, cels.cache)?
                        .at(shares, leg.aside.is_some())?
                };
                let mut place = source.place.toward(&part.place, shares);
                place.at += leg.aside.unwrap_or_default().extend(0.0);
                Ok((strokes, place))
            }
        }
    }
}

pub(crate) fn placed(figures: Vec<(Vec<Stroke>, CelPlacement)>) -> Vec<Stroke> {
    figures.into_iter().flat_map(|(strokes, place)| place.put(strokes)).collect()
}
