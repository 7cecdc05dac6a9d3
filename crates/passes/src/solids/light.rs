//! The lights of a pass of solids.

use flyby_base::asset::AssetId;
use flyby_picture::lanes::{Lanes, Lanes3, ONE, saturate, smoothstep, splat};
use glam::{DMat3, DVec3, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use crate::pass::Inputs;
use crate::{Lens, Need};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Beam {
    /// A unit vector along its middle.
    pub axis: DVec3,
    /// The cosines of the angles at which it starts to fade, and has faded.
    pub inner: f64,
    pub outer: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum LightSource {
    /// `radius` is the tangent of its angular radius.
    Sun { toward: DVec3, radius: f64 },
    /// At the distance `reach` it is half as bright, and at `range` it has died away.
    Point { position: DVec3, radius: f64, reach: Option<f64>, range: Option<f64>, beam: Option<Beam> },
    /// The light comes from all around, and most from above.
    Sky { up: DVec3 },
    /// The light comes from a picture of all around. `turn` takes the camera's directions to the picture's.
    Panorama { image: AssetId, turn: DMat3 },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Light {
    pub source: LightSource,
    pub color: Vec3,
    pub shadows: bool,
    /// It came with a model, and not from the script.
    #[serde(skip)]
    pub is_of_model: bool,
}

impl Light {
    pub fn new(source: LightSource, color: Vec3, shadows: bool) -> Self {
        Self { source, color, shadows, is_of_model: false }
    }

    /// Whether its shadows need many samples to be what it says.
    pub fn is_soft(&self) -> bool {
        self.shadows
            && matches!(self.source, LightSource::Sun { radius, .. } | LightSource::Point { radius, .. } if radius > 0.0)
    }
}

/// A panorama, drawn behind everything.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Backdrop {
    pub lens: Lens,
    pub image: AssetId,
    pub turn: DMat3,
    /// It is premultiplied by the opacity, and multiplies the picture.
    pub color: Vec4,
    /// It is as blurred as in a mirror of this roughness.
    pub blur: f32,
}

impl Inputs for Backdrop {
    fn needs(&self, needs: &mut Vec<Need>) {
        needs.push(Need::panorama(&self.image));
    }
}

impl LightSource {
    pub fn panorama(&self) -> Option<&AssetId> {
        if let Self::Panorama { image, .. } = self { Some(image) } else { None }
    }

    /// A unit vector from a point towards the light, and the share of its strength that arrives.
    #[inline(always)]
    pub fn seen_from(&self, point: Lanes3) -> (Lanes3, Lanes) {
        match *self {
            Self::Sun { toward, .. } | Self::Sky { up: toward } => (toward.into(), ONE),
            Self::Panorama { ref turn, .. } => (turn.row(1).into(), ONE),
            Self::Point { position, reach, range, beam, .. } => {
                let offset = Lanes3::from(position) - point;
                let toward = offset.unit();
                let near = reach
                    .map_or(ONE, |reach| ONE / (ONE + offset.dot(offset) * (1.0 / (reach * reach)).min(1e30) as f32));
                let lit = beam.map_or(ONE, |Beam { axis, inner, outer }| {
                    smoothstep(
                        (-toward.dot(axis.into()) - outer as f32) * splat(1.0 / (inner - outer).max(1e-6) as f32),
                    )
                });
                let within = range.map_or(ONE, |range| {
                    let share_squared = offset.dot(offset) * (1.0 / (range * range)).min(1e30) as f32;
                    saturate(ONE - share_squared * share_squared)
                });
                (toward, near * lit * within)
            }
        }
    }
}
