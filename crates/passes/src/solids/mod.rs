//! The pass for solids that share a depth buffer: polygons, true quadrics, patches, terrain, cards, meshes and blobs.

use flyby_base::{Result, fail, fingerprint, limits};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::pass::Inputs;
use crate::{Lens, Need};

mod atoms;
mod blobs;
mod light;
mod material;
mod part;
pub mod tessellate;

pub use atoms::{Altered, Atoms, Runs, Tint, molecular_mesh};
pub use blobs::{BlobStyle, DRAWN_ATOM_BYTES, DepthCue, TAIL};
pub use flyby_mesh::molecular::Balls;
pub use light::{Backdrop, Beam, Light, LightSource};
pub use material::{Bump, Edge, Finish, Map, MapRole, Material, Volume};
pub use part::{Lettering, Part, Shape, Solid, Visibility};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Solids {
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
    /// The sky is drawn behind them, so glass bends it too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub shows_sky: bool,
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
        let shapes = shapes.0;
        let materials = materials.0;
        Self {
            lens,
            aperture: 0.0,
            focus: 1.0,
            lights: Vec::new(),
            unit: None,
            outline: false,
            shows_sky: false,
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

    /// Whether one sample cannot show what it says: a blur or a soft shadow.
    pub fn needs_samples(&self) -> bool {
        self.aperture > 0.0 || self.lights.iter().any(Light::is_soft)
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

impl Inputs for Solids {
    fn needs(&self, needs: &mut Vec<Need>) {
        needs.extend(self.shapes.iter().filter_map(Shape::need));
        needs.extend(self.materials.iter().filter(|_| !self.outline).flat_map(Material::needs));
        needs.extend(self.lights.iter().filter_map(|light| light.source.panorama()).map(Need::panorama));
    }
}
