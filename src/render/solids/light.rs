//! Lights, and what each sends to a point.

use glam::{DVec3, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::view::View;
use crate::picture::lanes::{Lanes, Lanes3, ONE, smoothstep, splat};
use crate::render::Sample;

/// How many ways neighbouring pixels have of spreading their samples over a light.
pub(super) const SPREADS: usize = 64;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Beam {
    /// A unit vector along its middle.
    pub axis: DVec3,
    /// The cosines of the angles at which it starts to fade, and has faded.
    pub inner: f64,
    pub outer: f64,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub(crate) enum Source {
    /// `radius` is the tangent of its angular radius.
    Sun { toward: DVec3, radius: f64 },
    /// At the distance `reach` it is half as bright.
    Point { position: DVec3, radius: f64, reach: Option<f64>, beam: Option<Beam> },
    /// From all around, and most from above.
    Sky { up: DVec3 },
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Light {
    pub source: Source,
    pub color: Vec3,
    pub shadows: bool,
}

impl Light {
    /// Whether its shadows need many samples to be what it says.
    pub fn is_soft(&self) -> bool {
        self.shadows && matches!(self.source, Source::Sun { radius, .. } | Source::Point { radius, .. } if radius > 0.0)
    }
}

/// A light in the view's units.
pub(super) struct Lamp {
    pub source: Source,
    pub color: Lanes3,
    pub shadows: bool,
    /// Where on the light this sample's shadow rays aim, if the frame has many.
    pub spread: Option<[Vec2; SPREADS]>,
}

impl Lamp {
    pub fn all(lights: &[Light], view: &View, sample: Option<Sample>) -> Vec<Self> {
        let lamp = |(light, order): (&Light, u32)| {
            let mut source = light.source;
            if let Source::Point { position, radius, reach, .. } = &mut source {
                (*position, *radius, *reach) =
                    (*position / view.scale, *radius / view.scale, reach.map(|it| it / view.scale));
            }
            let shadows = light.shadows && (sample.is_some() || !matches!(source, Source::Sky { .. }));
            Self {
                source,
                color: light.color.into(),
                shadows,
                spread: sample.filter(|_| shadows).map(|it| it.on_discs(order)),
            }
        };
        lights.iter().zip(2..).filter(|(light, _)| light.color.max_element() > 0.0).map(lamp).collect()
    }
}

impl Source {
    /// The tangent of its angular radius.
    #[inline(always)]
    pub fn radius_from(&self, point: Lanes3) -> Lanes {
        match *self {
            Self::Sun { radius, .. } => splat(radius as f32),
            Self::Point { position, radius, .. } if radius > 0.0 => {
                radius as f32 / ((Lanes3::from(position) - point).length() + 1e-30)
            }
            _ => Lanes::ZERO,
        }
    }

    /// A unit vector from a point towards the light, and the share of its strength that arrives.
    #[inline(always)]
    pub fn seen_from(&self, point: Lanes3) -> (Lanes3, Lanes) {
        match *self {
            Self::Sun { toward, .. } | Self::Sky { up: toward } => (toward.into(), ONE),
            Self::Point { position, reach, beam, .. } => {
                let offset = Lanes3::from(position) - point;
                let toward = offset.unit();
                let near = reach
                    .map_or(ONE, |reach| ONE / (ONE + offset.dot(offset) * (1.0 / (reach * reach)).min(1e30) as f32));
                let lit = beam.map_or(ONE, |Beam { axis, inner, outer }| {
                    smoothstep(
                        (-toward.dot(axis.into()) - outer as f32) * splat(1.0 / (inner - outer).max(1e-6) as f32),
                    )
                });
                (toward, near * lit)
            }
        }
    }
}
