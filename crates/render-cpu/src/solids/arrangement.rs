//! What a pass of solids holds for one view and one sample, before either back end sorts it for drawing.

use flyby_base::Result;
use flyby_passes::Solids;
use flyby_passes::solids::Shape;

use super::item::{SceneItem, items};
use super::light::Lamp;
use super::sky::Skies;
use super::tessellate::bodies;
use super::view::CameraSpace;
use crate::draw::Setup;

pub struct Arrangement {
    pub view: CameraSpace,
    /// The layer's units in one of the view's.
    pub unit: f32,
    pub items: Vec<SceneItem>,
    pub lamps: Vec<Lamp>,
    pub skies: Skies,
    /// Rays go towards the lights, to find what is in the way.
    pub has_shadows: bool,
    /// Light bounces off matt surfaces.
    pub bounces: bool,
    pub has_contact: bool,
    /// Even slender things cast sharp shadows.
    wants_all_shadows: bool,
}

impl Arrangement {
    /// `None` if there is nothing to see.
    pub fn of(solids: &Solids, setup: &Setup) -> Result<Option<Self>> {
        solids.check()?;
        let bodies = bodies(solids, setup)?;
        let Some(view) = CameraSpace::new(solids, &bodies, setup) else { return Ok(None) };
        let items = items(solids, bodies, &view, setup)?;
        let skies = Skies::new(&solids.lights, setup)?;
        let wants_all_shadows = setup.sample.is_some()
            || solids.lights.iter().any(|light| light.source.panorama().is_none())
            || solids.shapes.iter().any(|shape| shape.atoms().is_none() && !matches!(shape, Shape::Line { .. }));
        let mut own = Self {
            unit: (view.scale * solids.unit.unwrap_or(1.0)) as f32,
            lamps: Lamp::all(&solids.lights, &skies, &view, setup.sample),
            has_shadows: false,
            bounces: false,
            has_contact: setup.sample.is_none() && skies.cast_shadows(),
            wants_all_shadows,
            view,
            items,
            skies,
        };
        if !own.items.iter().any(|item| own.may_cast(item)) {
            own.lamps.iter_mut().for_each(|lamp| lamp.shadow = 0.0);
        }
        let has_lamp_shadows = own.lamps.iter().any(|lamp| lamp.shadow > 0.0);
        own.bounces = setup.sample.is_some() && (has_lamp_shadows || own.skies.cast_shadows());
        own.has_shadows = has_lamp_shadows || own.bounces;
        Ok(Some(own))
    }

    /// Whether an item's shadow is wanted, if it has one.
    pub fn may_cast(&self, item: &SceneItem) -> bool {
        let material = &item.look.material;
        self.wants_all_shadows || (material.casts && !material.slender)
    }
}
