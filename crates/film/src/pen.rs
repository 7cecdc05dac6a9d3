//! What applies to whatever is drawn next.

use std::sync::Arc;

use flyby_base::asset::AssetId;
use flyby_mesh::Warp;
use flyby_passes::solids::{BlobStyle, Bump, Finish, Material, Shape};
use flyby_picture::{Color, Wrap};
use flyby_text::Font;
use glam::{DAffine3, Vec2, Vec4};

use crate::Axes;

#[derive(Clone, Copy, PartialEq)]
pub enum AtomStyle {
    Blobs,
    Spheres,
    Sticks,
}

#[derive(Clone)]
pub struct Pen {
    pub world_from_object: DAffine3,
    /// Whether any transform is in force, even one that does nothing at this frame.
    pub is_transformed: bool,
    /// Outermost first, each with the way from the world to its space.
    pub warps: Vec<Warp>,
    pub color: Color,
    /// Whether anything has set the colour. In a cel, strokes otherwise take the one that it is drawn in.
    pub colored: bool,
    pub opacity: f64,
    /// The share of each drawing that has been drawn.
    pub reveal: f64,
    pub font: Font,
    /// The axes in whose units places are given.
    pub units: Option<Arc<Axes>>,
    pub texture: Option<AssetId>,
    pub tiles: Vec2,
    pub bump: Option<Bump>,
    pub matte: Option<AssetId>,
    pub finish: Finish,
    pub blobs: BlobStyle,
    pub atoms: AtomStyle,
    /// What `push` saved: a transform, whether it is one, and the number of warps.
    pub saved: Vec<(DAffine3, bool, usize)>,
}

impl Default for Pen {
    fn default() -> Self {
        Self {
            world_from_object: DAffine3::IDENTITY,
            is_transformed: false,
            warps: Vec::new(),
            color: Color::WHITE,
            colored: false,
            opacity: 1.0,
            reveal: 1.0,
            font: Font::default(),
            units: None,
            texture: None,
            tiles: Vec2::ONE,
            bump: None,
            matte: None,
            finish: Finish::PAINT,
            blobs: BlobStyle::USUAL,
            atoms: AtomStyle::Blobs,
            saved: Vec::new(),
        }
    }
}

impl Pen {
    pub fn material(&self, shape: &Shape) -> Material {
        let wrap = match shape {
            _ if self.tiles != Vec2::ONE => Wrap::Tile,
            Shape::Sphere => Wrap::Globe,
            Shape::Mesh(_) => Wrap::Tile,
            _ => Wrap::Flat,
        };
        Material {
            color: self.color.linear(self.opacity),
            finish: self.finish,
            texture: self.texture.clone(),
            matte: self.matte.clone(),
            bump: self.bump.clone(),
            tiles: Vec4::new(self.tiles.x, self.tiles.y, 0.0, 0.0),
            wrap,
            ..Material::default()
        }
    }
}
