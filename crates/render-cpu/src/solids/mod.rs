//! Solids that share a depth buffer: polygons, true quadrics, patches, terrain, cards and meshes.
//!
//! Blinn's three passes remain: transform, bin by rows, render. A band is rendered in tiles. Each pixel keeps the nearest
//! surface at eight samples, and each surface that shows in it is then shaded once, so a dense mesh costs little more
//! to shade than a coarse one. Transparency peels the samples, nearest first. Shadows are rays, since a shadow map
//! would have to be drawn again by every worker, and blurs whatever is small in a large scene.

mod bins;
mod blobs;
mod casters;
mod item;
mod light;
mod look;
mod quadric;
mod samples;
mod shade;
mod shadow;
mod surface;
mod tessellate;
mod tile;
mod veiling;
mod view;

use flyby_base::Result;
use flyby_passes::Solids;
use flyby_picture::Band;

use crate::draw::{Draw, PreparedPass, Setup};

impl Draw for Solids {
    fn prepare(&self, setup: &Setup) -> Result<Option<Box<dyn PreparedPass>>> {
        self.check()?;
        let bodies = tessellate::bodies(self, setup)?;
        let Some(view) = view::CameraSpace::new(self, &bodies, setup) else { return Ok(None) };
        let items = item::items(self, bodies, &view, setup)?;
        let lamps = light::Lamp::all(&self.lights, &view, setup.sample);
        let casters = lamps.iter().any(|lamp| lamp.shadows).then(|| casters::ShadowCasters::new(&items));
        let unit = (view.scale * self.unit.unwrap_or(1.0)) as f32;
        Ok(Some(Box::new(PreparedSolids { unit, bins: bins::Bins::new(&items, &view), view, items, lamps, casters })))
    }
}

struct PreparedSolids {
    view: view::CameraSpace,
    /// The layer's units in one of the view's.
    unit: f32,
    items: Vec<item::SceneItem>,
    bins: bins::Bins,
    lamps: Vec<light::Lamp>,
    casters: Option<casters::ShadowCasters>,
}

impl PreparedPass for PreparedSolids {
    fn paint(&self, band: &mut Band) {
        tile::paint(self, band);
    }
}
