//! Solids that share a depth buffer: polygons, true quadrics, patches, terrain, cards and meshes.
//!
//! Blinn's three passes remain: transform, bin by rows, render. A band is rendered in tiles. Each pixel keeps the nearest
//! surface at eight samples, and each surface that shows in it is then shaded once, so a dense mesh costs little more
//! to shade than a coarse one. Transparency peels the samples, nearest first. Shadows are rays, since a shadow map
//! would have to be drawn again by every worker, and blurs whatever is small in a large scene.
//! In a frame of many samples, each fragment also sends rays on, for reflections, refraction and one bounce.

mod arrangement;
mod bins;
pub mod blobs;
mod casters;
mod centres;
pub mod contact;
mod facets;
mod floor;
mod fragment;
mod gouraud;
mod grid;
pub mod item;
mod layers;
pub mod light;
pub mod look;
pub mod maps;
mod nearest;
pub mod openness;
mod paint;
mod planes;
pub mod quadric;
pub mod reflectance;
mod regions;
pub mod samples;
pub mod screen;
pub mod shade;
pub mod shadow;
pub mod sky;
mod stencil;
mod sun;
mod surface;
pub mod tessellate;
mod tile;
pub mod tracer;
mod triangle;
mod veiling;
pub mod view;
pub mod visibility;

pub use arrangement::Arrangement;
use flyby_base::Result;
use flyby_mesh::RayPacket;
use flyby_passes::Solids;
use flyby_picture::Band;
use flyby_picture::lanes::{Lanes, ONE, ZERO};

use crate::draw::{Draw, PreparedPass, Setup};

impl Draw for Solids {
    fn prepare(&self, setup: &Setup) -> Result<Option<Box<dyn PreparedPass>>> {
        let Some(arrangement) = Arrangement::of(self, setup)? else { return Ok(None) };
        let casts = |item: &item::SceneItem| arrangement.may_cast(item);
        let casters = arrangement.has_shadows.then(|| casters::ShadowCasters::new(&arrangement.items, &casts));
        let Arrangement { view, unit, items, mut lamps, skies, bounces, has_contact, .. } = arrangement;
        // A triangle takes about as long to sort into a grid as the grid saves for a pixel.
        let suns = lamps.iter().filter_map(light::Lamp::parallel_rays).count();
        let most_triangles = (view.size.element_product() as usize).clamp(400_000, 2_000_000) / suns.max(1);
        for lamp in &mut lamps {
            let rays = lamp.parallel_rays().zip(casters.as_ref());
            lamp.sun =
                rays.map(|(toward, casters)| sun::SunShadow::new(toward, &items, &casters.items, most_triangles));
        }
        let traced = |sample| tracer::Tracing::new(nearest::Targets::new(&items, &view), sample, bounces);
        let mut scene = PreparedSolids {
            has_lit_vertices: false,
            unit,
            bins: bins::Bins::new(&items, &view),
            casters,
            contact: has_contact.then(|| openness::Openness::new(&items, &view)),
            tracing: setup.sample.filter(|_| !self.outline).map(traced),
            shaded_sample: setup.sample.map_or(0, |sample| sample.index % 8),
            shows_sky: self.shows_sky,
            view,
            items,
            lamps,
            skies,
        };
        scene.has_lit_vertices = gouraud::light_vertices(&mut scene);
        Ok(Some(Box::new(scene)))
    }
}

struct PreparedSolids {
    view: view::CameraSpace,
    /// The layer's units in one of the view's.
    unit: f32,
    items: Vec<item::SceneItem>,
    bins: bins::Bins,
    lamps: Vec<light::Lamp>,
    skies: sky::Skies,
    shows_sky: bool,
    has_lit_vertices: bool,
    casters: Option<casters::ShadowCasters>,
    /// A frame of one sample may have the first of these, and any other has the second.
    contact: Option<openness::Openness>,
    tracing: Option<tracer::Tracing>,
    /// A fragment is shaded at this one of its pixel's samples, or at the next that it covers.
    shaded_sample: u32,
}

impl PreparedSolids {
    /// The share of light that gets along each ray.
    #[inline(always)]
    fn passing(&self, probe: RayPacket) -> Lanes {
        match &self.casters {
            Some(casters) if probe.length.simd_gt(ZERO).any() => casters.passing(&self.items, probe),
            _ => ONE,
        }
    }
}

impl PreparedPass for PreparedSolids {
    fn paint(&self, band: &mut Band) {
        tile::paint(self, band);
    }
}
