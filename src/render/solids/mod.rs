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
mod part;
mod quadric;
mod samples;
mod shade;
mod shadow;
mod surface;
mod tessellate;
mod tile;
mod veiling;
mod view;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub(crate) use blobs::{Atoms, Balls, BlobStyle, Cluster, Cue};
pub(crate) use light::{Beam, Light, Source};
pub(crate) use part::{Bump, Finish, Material, Part, Role, Shape, Solid};
pub(crate) use tessellate::geometry;

use super::Lens;
use super::pass::Draw;
use super::scene::{Need, Painter, Setup};
use crate::asset::fingerprint;
use crate::picture::Band;
use crate::source::{Result, fail, limits};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Solids {
    pub lens: Lens,
    /// The width of the lens's opening, and the distance that is sharp.
    pub aperture: f64,
    pub focus: f64,
    pub lights: Vec<Light>,
    /// The layer's units in one of its own, if they differ, as a craft's metres do from the km of space.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unit: Option<f64>,
    /// Draws lines, with the hidden ones left out, in place of surfaces.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub outline: bool,
    pub shapes: Vec<Shape>,
    pub materials: Vec<Material>,
    pub parts: Vec<Part>,
}

/// A list that holds each value once.
struct Distinct<T>(Vec<T>, FxHashMap<u128, usize>);

impl<T: Serialize + PartialEq> Distinct<T> {
    fn place(&mut self, value: T) -> usize {
        let recent = self.0.iter().enumerate().rev().take(8).find(|(_, other)| **other == value);
        recent.map(|(index, _)| index).unwrap_or_else(|| {
            *self.1.entry(fingerprint(&value)).or_insert_with(|| {
                self.0.push(value);
                self.0.len() - 1
            })
        })
    }
}

impl Solids {
    /// Unlit as yet, and sharp.
    pub fn new(lens: Lens, solids: impl IntoIterator<Item = Solid>) -> Self {
        let mut shapes = Distinct(Vec::new(), FxHashMap::default());
        let mut materials = Distinct(Vec::new(), FxHashMap::default());
        let part = |Solid { shape, material, pose, deformation, role }| Part {
            shape: shapes.place(shape),
            material: materials.place(material),
            pose,
            deformation,
            role,
        };
        let parts = solids.into_iter().map(part).collect();
        let (shapes, materials) = (shapes.0, materials.0);
        Self {
            lens,
            aperture: 0.0,
            focus: 1.0,
            lights: Vec::new(),
            unit: None,
            outline: false,
            shapes,
            materials,
            parts,
        }
    }

    pub fn solids(&self) -> impl Iterator<Item = Solid> {
        self.parts.iter().cloned().map(|Part { shape, material, pose, deformation, role }| Solid {
            shape: self.shapes[shape].clone(),
            material: self.materials[material].clone(),
            pose,
            deformation,
            role,
        })
    }

    /// Makes sure that a pass written by hand can be drawn.
    pub fn check(&self) -> Result<()> {
        if self.parts.iter().any(|part| part.shape >= self.shapes.len() || part.material >= self.materials.len()) {
            fail!("a part names a shape or a material that is not in the lists; they count from 0");
        }
        if self.lights.len() > limits::LIGHTS || self.parts.len() > limits::SOLIDS {
            fail!("a pass has at most {} lights and {} parts; remove some", limits::LIGHTS, limits::SOLIDS);
        }
        Ok(())
    }
}

impl Draw for Solids {
    fn needs(&self, needs: &mut Vec<Need>) {
        needs.extend(self.shapes.iter().filter_map(Shape::need));
        needs.extend(self.materials.iter().filter(|_| !self.outline).flat_map(Material::needs).flatten());
    }

    fn prepare(&self, setup: &Setup) -> Result<Option<Box<dyn Painter>>> {
        self.check()?;
        let bodies = tessellate::bodies(self, setup)?;
        let Some(view) = view::View::new(self, &bodies, setup) else { return Ok(None) };
        let items = item::items(self, bodies, &view, setup)?;
        let lamps = light::Lamp::all(&self.lights, &view, setup.sample);
        let casters = lamps.iter().any(|lamp| lamp.shadows).then(|| casters::Casters::new(&items));
        let unit = (view.scale * self.unit.unwrap_or(1.0)) as f32;
        Ok(Some(Box::new(Prepared { unit, bins: bins::Bins::new(&items, &view), view, items, lamps, casters })))
    }
}

struct Prepared {
    view: view::View,
    /// The layer's units in one of the view's.
    unit: f32,
    items: Vec<item::Item>,
    bins: bins::Bins,
    lamps: Vec<light::Lamp>,
    casters: Option<casters::Casters>,
}

impl Painter for Prepared {
    fn paint(&self, band: &mut Band) {
        tile::paint(self, band);
    }
}
