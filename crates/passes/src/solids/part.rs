//! What a pass of solids is made of.

use flyby_art::{Geometry, Glyph, Mark};
use flyby_base::asset::AssetId;
use flyby_mesh::Deformation;
use flyby_mesh::patch::Patch;
use glam::{DAffine2, DAffine3, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::{Atoms, BlobStyle, Material};
use crate::{AssetForm, Need};

/// Glyphs of one face and size.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lettering {
    pub glyphs: Vec<Glyph>,
    pub transform: DAffine2,
}

impl Lettering {
    /// The letters among some marks, moved by a transform. Any other shape counts as one.
    pub fn of(marks: &[Mark], transform: DAffine2) -> Vec<Self> {
        let own = |mark: &Mark| match mark {
            Mark::Shape(shape) => {
                let glyphs = match &shape.geometry {
                    Geometry::Glyphs(glyphs) => glyphs.clone(),
                    Geometry::Path(outline) => {
                        vec![Glyph { outline: outline.clone().into(), places: vec![Vec2::ZERO], right_to_left: false }]
                    }
                };
                vec![Self { glyphs, transform: transform * shape.transform }]
            }
            Mark::Group(group) => Self::of(&group.marks, transform),
            Mark::Brush(_) | Mark::Figure(_) => Vec::new(),
        };
        marks.iter().flat_map(own).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Shape {
    /// A sphere of radius 1.
    Sphere,
    /// A cone from y = -0.5 to 0.5, with these radii at its ends.
    Cone {
        bottom: f32,
        top: f32,
    },
    /// It reaches `half` each way.
    Box {
        half: Vec3,
        round: f32,
    },
    /// These two span -1 to 1 in the x-y plane.
    Square,
    Disc,
    /// The x-z plane, as far as shadows fall on it. One that `rests` is moved along y to the foot of the lowest solid.
    Floor {
        rests: bool,
    },
    Polygon(Vec<Vec3>),
    Patches(Vec<Patch>),
    /// Radii and heights.
    Revolve {
        profile: Vec<Vec2>,
        smooth: bool,
    },
    /// These two run from z = -0.5 to 0.5.
    Extrude(Vec<Vec2>),
    /// A capital is one unit high.
    Letters(Vec<Lettering>),
    Terrain {
        heights: AssetId,
        cells: u32,
    },
    /// Heights from 0 to 1 on a grid from -1 to 1, row by row from -z. A texture runs from the lowest to the highest.
    Surface {
        columns: u32,
        heights: Vec<Option<f32>>,
    },
    /// Its width is in the units of a flat layer, however far off it is.
    Line {
        points: Vec<Vec3>,
        width: f32,
    },
    Mesh(AssetId),
    /// The guides of a mesh, as lines of that kind. One that ends where it starts is a dot.
    Wires {
        mesh: AssetId,
        width: f32,
    },
    /// A mesh that stands for many polygons.
    Polygons(AssetId),
    PatchSet(AssetId),
    /// Those of one style and material blend with each other.
    Blobs {
        atoms: Atoms,
        style: BlobStyle,
    },
    /// Bonds of a radius. Each atom is a ball of the share `balls` of its own radius, or else a rounded joint.
    Sticks {
        atoms: Atoms,
        radius: f32,
        #[serde(default)]
        balls: f32,
    },
    Ribbons {
        atoms: Atoms,
        size: f32,
    },
    /// The surface of blobs as a mesh, or with no blobbiness, the solvent-excluded surface.
    Skin {
        atoms: Atoms,
        size: f32,
        blobbiness: f32,
    },
}

impl Shape {
    pub fn need(&self) -> Option<Need> {
        let (id, form) = match self {
            Self::Terrain { heights, .. } => (heights, AssetForm::Heights),
            Self::Mesh(id) | Self::Polygons(id) | Self::Wires { mesh: id, .. } => (id, AssetForm::Mesh),
            Self::PatchSet(id) => (id, AssetForm::Patches),
            _ if let Some(Atoms::Stored(id)) = self.atoms().map(Atoms::source) => (id, AssetForm::Atoms),
            _ => return None,
        };
        Some(Need { id: id.clone(), form })
    }
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Which of the picture and the line test a part is in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Visibility {
    #[default]
    Both,
    Picture,
    Sketch,
}

/// One solid. In a pass, its shape and material are places in that pass's lists.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Part<S = usize, M = usize> {
    pub shape: S,
    pub material: M,
    pub pose: DAffine3,
    #[serde(default, skip_serializing_if = "Deformation::is_none")]
    pub deformation: Deformation,
    #[serde(default, skip_serializing_if = "is_default")]
    pub role: Visibility,
}

pub type Solid = Part<Shape, Material>;

impl Solid {
    /// Whether JSON can hold it.
    pub fn is_finite(&self) -> bool {
        let Deformation { joints, warps, .. } = &self.deformation;
        self.pose.is_finite()
            && joints.iter().all(|joint| joint.is_finite())
            && warps.iter().all(|warp| warp.space.is_finite())
    }

    pub fn new(shape: Shape, material: Material, pose: DAffine3) -> Self {
        Self { shape, material, pose, deformation: Deformation::default(), role: Visibility::Both }
    }
}
