//! The lights of a pass of solids.

use flyby_picture::lanes::{Lanes, Lanes3, ONE, smoothstep, splat};
use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Beam {
    /// A unit vector along its middle.
    pub axis: DVec3,
    /// The cosines of the angles at which it starts to fade, and has faded.
    pub inner: f64,
    pub outer: f64,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum LightSource {
    /// `radius` is the tangent of its angular radius.
    Sun { toward: DVec3, radius: f64 },
    /// At the distance `reach` it is half as bright.
    Point { position: DVec3, radius: f64, reach: Option<f64>, beam: Option<Beam> },
    /// The light comes from all around, and most from above.
    Sky { up: DVec3 },
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Light {
    pub source: LightSource,
    pub color: Vec3,
    pub shadows: bool,
}

impl Light {
    /// Whether its shadows need many samples to be what it says.
    pub fn is_soft(&self) -> bool {
        self.shadows
            && matches!(self.source, LightSource::Sun { radius, .. } | LightSource::Point { radius, .. } if radius > 0.0)
    }
}

impl LightSource {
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
