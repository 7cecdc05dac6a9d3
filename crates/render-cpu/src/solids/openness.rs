//! How much of the sky a point sees in a frame of one sample, when some solids can be seen through.
//!
//! A picture of depths has a solid wholly or not at all. So there is one for each degree of solidity, with all that are at
//! least so solid, and their shades are blended. A solid's shade then fades as it does.

use flyby_base::Ordered;
use flyby_picture::lanes::{Lanes, ONE, ZERO};

use super::PreparedSolids;
use super::contact::ContactShade;
use super::fragment::Batch;
use super::item::SceneItem;
use super::view::CameraSpace;

/// If there are more degrees than this, each is rounded to one of so many.
const MOST_DEGREES: usize = 4;

pub struct Openness {
    /// The solidity of each item.
    pub solidities: Vec<f32>,
    /// Each degree and its picture, from the faintest up.
    pub pictures: Vec<(f32, ContactShade)>,
}

fn casts(item: &SceneItem) -> bool {
    let material = &item.look.material;
    (material.casts || material.catches_shadows) && item.stroke.is_none() && !item.look.holed
}

fn degrees(items: &[SceneItem], solidities: &[f32]) -> Vec<f32> {
    let casting = items.iter().zip(solidities).filter(|(item, solidity)| casts(item) && **solidity > 0.0);
    let mut degrees: Vec<f32> = casting.map(|(_, solidity)| *solidity).chain([1.0]).collect();
    degrees.order_by(f32::total_cmp);
    degrees.dedup();
    degrees
}

impl Openness {
    pub fn new(items: &[SceneItem], view: &CameraSpace) -> Self {
        let solidity = |item: &SceneItem| item.look.material.color.w.min(1.0) * (1.0 - item.look.material.finish.glass);
        let mut solidities: Vec<f32> = items.iter().map(solidity).collect();
        if degrees(items, &solidities).len() > MOST_DEGREES {
            let steps = MOST_DEGREES as f32;
            solidities.iter_mut().for_each(|solidity| *solidity = (*solidity * steps).round() / steps);
        }
        let picture = |degree: f32| {
            let members = items.iter().zip(&solidities).map(|(item, solidity)| casts(item) && *solidity >= degree);
            (degree, ContactShade::new(view, members.collect()))
        };
        Self { pictures: degrees(items, &solidities).into_iter().map(picture).collect(), solidities }
    }

    /// The share of the sky that is seen from a batch, at these nearnesses. Only pictures that have its item count.
    #[inline(always)]
    pub(super) fn at(&self, scene: &PreparedSolids, batch: &Batch, nearness: Lanes) -> Lanes {
        let solidity = self.solidities[batch.item as usize];
        let mut hidden = ZERO;
        let mut below = 0.0;
        for (degree, picture) in self.pictures.iter().take_while(|(degree, _)| *degree <= solidity) {
            hidden += (ONE - picture.openness(scene, batch, nearness)) * (degree - below);
            below = *degree;
        }
        if below > 0.0 { ONE - hidden * (1.0 / below) } else { ONE }
    }
}
