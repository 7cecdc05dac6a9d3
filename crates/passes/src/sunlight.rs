//! Suns, and the rings and globes that stand in their way.

use glam::{DAffine3, DVec3, Vec3};
use serde::{Deserialize, Serialize};

use crate::{Lens, Need, Pass, RingSheet, reach};

/// The most globes, and the most rings, that shadow any one object.
pub const MOST_CASTERS: usize = 16;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sun {
    /// A unit vector towards it.
    pub toward: DVec3,
    pub color: Vec3,
    /// Its angular radius in radians, which widens penumbras.
    pub radius: f64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Casters {
    /// The poses of unit spheres.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub globes: Vec<DAffine3>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rings: Vec<RingSheet>,
}

impl Casters {
    /// Those, other than the object itself, whose shadows may fall within `radius` of its origin.
    pub fn onto(&self, pose: &DAffine3, radius: f64, own_sheet: Option<&RingSheet>, suns: &[Sun]) -> Self {
        let radius = radius * reach(pose);
        let may_shadow = |caster: &DAffine3, size: f64| {
            let offset = caster.translation - pose.translation;
            let both = size * reach(caster) + radius;
            suns.iter().any(|sun| {
                let along = offset.dot(sun.toward);
                along > -both && (offset - sun.toward * along).length() < both + along.abs() * sun.radius
            })
        };
        let globes =
            self.globes.iter().filter(|&globe| (own_sheet.is_some() || globe != pose) && may_shadow(globe, 1.0));
        // Rings in one plane cannot shadow each other.
        let apart = |sheet: &RingSheet| own_sheet.is_none_or(|own| own.pose != sheet.pose);
        let rings = self.rings.iter().filter(|sheet| apart(sheet) && may_shadow(&sheet.pose, sheet.outer));
        Self {
            globes: globes.take(MOST_CASTERS).copied().collect(),
            rings: rings.take(MOST_CASTERS).cloned().collect(),
        }
    }

    pub(crate) fn needs(&self, needs: &mut Vec<Need>) {
        self.rings.iter().for_each(|sheet| sheet.needs(needs));
    }
}

impl Pass {
    /// A planet or rings, as another camera sees them. `by` takes the first camera's space to the other's.
    pub fn seen_through(&self, lens: Lens, by: DAffine3) -> Option<Self> {
        let mut pass = self.clone();
        let (own_lens, pose, suns, shadows) = match &mut pass {
            Self::Planet(planet) => (&mut planet.lens, &mut planet.pose, &mut planet.suns, &mut planet.shadows),
            Self::Rings(rings) => (&mut rings.lens, &mut rings.sheet.pose, &mut rings.suns, &mut rings.shadows),
            _ => return None,
        };
        *own_lens = lens;
        let sheets = shadows.rings.iter_mut().map(|sheet| &mut sheet.pose);
        shadows.globes.iter_mut().chain(sheets).chain([pose]).for_each(|pose| *pose = by * *pose);
        suns.iter_mut().for_each(|sun| sun.toward = by.transform_vector3(sun.toward));
        Some(pass)
    }
}
