//! What a pass of solids is made of.

use flyby_art::{Geometry, Glyph, Mark};
use flyby_base::asset::AssetId;
use flyby_mesh::Deformation;
use flyby_mesh::patch::Patch;
use flyby_picture::Wrap;
use glam::{DAffine2, DAffine3, Vec2, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::{Atoms, BlobStyle};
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
    /// A mesh that stands for many polygons.
    Polygons(AssetId),
    PatchSet(AssetId),
    /// Those of one style and material blend with each other.
    Blobs {
        atoms: Atoms,
        style: BlobStyle,
    },
    /// The bonds between atoms.
    Sticks {
        atoms: Atoms,
        radius: f32,
    },
}

impl Shape {
    pub fn need(&self) -> Option<Need> {
        let (id, form) = match self {
            Self::Terrain { heights, .. } => (heights, AssetForm::Heights),
            Self::Mesh(id) | Self::Polygons(id) => (id, AssetForm::Mesh),
            Self::PatchSet(id) => (id, AssetForm::Patches),
            Self::Blobs { atoms: Atoms::Stored(id), .. } | Self::Sticks { atoms: Atoms::Stored(id), .. } => {
                (id, AssetForm::Atoms)
            }
            _ => return None,
        };
        Some(Need { id: id.clone(), form })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bump {
    pub image: AssetId,
    /// Scales its slopes. For heights it is how far white stands above black, as a share of the image's width.
    pub depth: f32,
    /// The image holds normals, not heights.
    pub normals: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Finish {
    /// 0 is a mirror's highlight, and 1 a chalk's.
    pub rough: f32,
    pub metal: f32,
    /// The strength of highlights: 1 for paint and plastic.
    pub shine: f32,
    /// The share of its colour that it shows whatever the light.
    pub unlit: f32,
}

impl Finish {
    pub const PAINT: Self = Self { rough: 0.4, metal: 0.0, shine: 1.0, unlit: 0.0 };
    pub const UNLIT: Self = Self { unlit: 1.0, ..Self::PAINT };
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Material {
    /// Linear and premultiplied.
    pub color: Vec4,
    pub finish: Finish,
    /// Light that it gives off.
    #[serde(skip_serializing_if = "is_default")]
    pub glow: Vec3,
    #[serde(skip_serializing_if = "is_default")]
    pub texture: Option<AssetId>,
    /// Its brightness multiplies the opacity.
    #[serde(skip_serializing_if = "is_default")]
    pub matte: Option<AssetId>,
    #[serde(skip_serializing_if = "is_default")]
    pub bump: Option<Bump>,
    /// Its green multiplies `rough`, and its blue `metal`.
    #[serde(skip_serializing_if = "is_default")]
    pub finish_map: Option<AssetId>,
    /// With one, a texture's alpha is all or nothing: all where it reaches this.
    #[serde(skip_serializing_if = "is_default")]
    pub cutoff: Option<f32>,
    /// How many times the images fit across and down, and where they start.
    pub tiles: Vec4,
    pub wrap: Wrap,
    pub casts: bool,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Default for Material {
    fn default() -> Self {
        Self {
            color: Vec4::ONE,
            finish: Finish::PAINT,
            glow: Vec3::ZERO,
            texture: None,
            matte: None,
            bump: None,
            finish_map: None,
            cutoff: None,
            tiles: Vec4::new(1.0, 1.0, 0.0, 0.0),
            wrap: Wrap::Tile,
            casts: true,
        }
    }
}

impl Material {
    /// A colour that takes no light and casts no shadow.
    pub fn ink(color: Vec4) -> Self {
        Self { color, finish: Finish::UNLIT, casts: false, wrap: Wrap::Flat, ..Self::default() }
    }

    /// Its texture, matte, finish map and bump.
    pub fn needs(&self) -> [Option<Need>; 4] {
        let need = |id: Option<&AssetId>, form| id.map(|id| Need { id: id.clone(), form });
        let normals = self.bump.as_ref().is_some_and(|bump| bump.normals);
        let ignores_alpha = self.cutoff.is_some_and(|cutoff| cutoff <= 0.0);
        [
            need(
                self.texture.as_ref(),
                if ignores_alpha { AssetForm::Opaque(self.wrap) } else { AssetForm::Texture(self.wrap) },
            ),
            need(self.matte.as_ref(), AssetForm::Levels(self.wrap)),
            need(self.finish_map.as_ref(), AssetForm::Levels(self.wrap)),
            need(self.bump.as_ref().map(|bump| &bump.image), AssetForm::Relief { wrap: self.wrap, normals }),
        ]
    }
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
