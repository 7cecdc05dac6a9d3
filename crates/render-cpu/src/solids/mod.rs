//! Solids that share a depth buffer: polygons, true quadrics, patches, terrain, cards and meshes.
//!
//! Blinn's three passes remain: transform, bin by rows, render. A band is rendered in tiles. Each pixel keeps the nearest
//! surface at eight samples, and each surface that shows in it is then shaded once, so a dense mesh costs little more
//! to shade than a coarse one. Transparency peels the samples, nearest first. Shadows are rays, since a shadow map
//! would have to be drawn again by every worker, and blurs whatever is small in a large scene.
//! In a frame of many samples, each fragment also sends rays on, for reflections, refraction and one bounce.

mod bins;
mod blobs;
mod casters;
mod centres;
mod contact;
mod facets;
mod floor;
mod fragment;
mod gouraud;
mod grid;
mod item;
mod layers;
mod light;
mod look;
mod maps;
mod nearest;
mod openness;
mod paint;
mod planes;
mod quadric;
mod reflectance;
mod regions;
mod samples;
mod screen;
mod shade;
mod shadow;
mod sky;
mod stencil;
mod sun;
mod surface;
mod tessellate;
mod tile;
mod tracer;
mod triangle;
mod veiling;
mod view;
mod visibility;

use flyby_base::Result;
use flyby_mesh::RayPacket;
use flyby_passes::Solids;
use flyby_passes::solids::Shape;
use flyby_picture::Band;
use flyby_picture::lanes::{Lanes, ONE, ZERO};

use crate::draw::{Draw, PreparedPass, Setup};

impl Draw for Solids {
    fn prepare(&self, setup: &Setup) -> Result<Option<Box<dyn PreparedPass>>> {
        self.check()?;
        let bodies = tessellate::bodies(self, setup)?;
        let Some(view) = view::CameraSpace::new(self, &bodies, setup) else { return Ok(None) };
        let items = item::items(self, bodies, &view, setup)?;
        let skies = sky::Skies::new(&self.lights, setup)?;
        let wants_all_shadows = setup.sample.is_some()
            || self.lights.iter().any(|light| light.source.panorama().is_none())
            || self.shapes.iter().any(|shape| shape.atoms().is_none() && !matches!(shape, Shape::Line { .. }));
        let casts = |item: &item::SceneItem| {
            let material = &item.look.material;
            wants_all_shadows || (material.casts && !material.slender)
        };
        let mut lamps = light::Lamp::all(&self.lights, &skies, &view, setup.sample);
        if !items.iter().any(casts) {
            lamps.iter_mut().for_each(|lamp| lamp.shadow = 0.0);
        }
        let has_lamp_shadows = lamps.iter().any(|lamp| lamp.shadow > 0.0);
        let bounces = setup.sample.is_some() && (has_lamp_shadows || skies.cast_shadows());
        let casters = (has_lamp_shadows || bounces).then(|| casters::ShadowCasters::new(&items, &casts));
        // A triangle takes about as long to sort into a grid as the grid saves for a pixel.
        let suns = lamps.iter().filter_map(light::Lamp::parallel_rays).count();
        let most_triangles = (view.size.element_product() as usize).clamp(400_000, 2_000_000) / suns.max(1);
        for lamp in &mut lamps {
            let rays = lamp.parallel_rays().zip(casters.as_ref());
            lamp.sun =
                rays.map(|(toward, casters)| sun::SunShadow::new(toward, &items, &casters.items, most_triangles));
        }
        let has_contact = setup.sample.is_none() && skies.cast_shadows();
        let traced = |sample| tracer::Tracing::new(nearest::Targets::new(&items, &view), sample, bounces);
        let mut scene = PreparedSolids {
            has_lit_vertices: false,
            unit: (view.scale * self.unit.unwrap_or(1.0)) as f32,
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
