//! The pass for the rings of a planet.

use flyby_base::asset::AssetId;
use glam::{DAffine3, DVec3, Vec3};
use serde::{Deserialize, Serialize};

use crate::pass::Inputs;
use crate::{AssetForm, Casters, Lens, Need, Sun};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Half {
    Back,
    Front,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rings {
    pub lens: Lens,
    pub sheet: RingSheet,
    pub half: Option<Half>,
    /// The radius of the planet between the halves. They part in the plane of its outline, so that the front half
    /// holds nothing that the planet hides, however near the camera is.
    pub planet: f64,
    pub color: Vec3,
    /// The share of its matter that is fine dust, which shines against the light.
    #[serde(default)]
    pub dust: f32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spokes: Option<Spokes>,
    pub suns: Vec<Sun>,
    pub shadows: Casters,
}

impl Inputs for Rings {
    fn needs(&self, needs: &mut Vec<Need>) {
        self.sheet.needs(needs);
        self.shadows.needs(needs);
    }
}

/// An annulus in the x-z plane of its pose.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RingSheet {
    pub pose: DAffine3,
    pub inner: f64,
    pub outer: f64,
    /// Normal optical depth; with a profile, a factor on the profile's.
    pub depth: f32,
    pub opacity: f32,
    pub profile: Option<ProfileSpan>,
}

/// A radial profile, and the radii at which it begins and ends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProfileSpan {
    pub table: AssetId,
    pub inner: f64,
    pub outer: f64,
}

impl RingSheet {
    /// The unit normal in camera space, on the side of the sheet's +y.
    pub fn normal(&self) -> DVec3 {
        let axes = self.pose.matrix3;
        (axes.z_axis.cross(axes.x_axis) * axes.determinant().signum()).normalize_or_zero()
    }

    pub(crate) fn needs(&self, needs: &mut Vec<Need>) {
        needs.extend(self.profile.as_ref().map(|span| Need { id: span.table.clone(), form: AssetForm::Profile }));
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spoke {
    /// The spoke's direction as it formed, in radians from +z towards +x; and half its width.
    pub longitude: f32,
    pub width: f32,
    /// The time since it formed, in seconds.
    pub age: f32,
    /// The radius of its middle, and half its length.
    pub radius: f32,
    pub length: f32,
    pub strength: f32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spokes {
    /// The speeds, in radians a second, of an orbit of radius 1 and of the sheet's own axes.
    pub orbit: f32,
    pub spin: f32,
    pub all: Vec<Spoke>,
}
