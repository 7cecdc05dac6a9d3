//! What applies to whatever is drawn next.

use std::sync::Arc;

use flyby_base::asset::AssetId;
use flyby_mesh::Warp;
use flyby_passes::solids::{BlobStyle, Bump, Edge, Finish, Map, MapRole, Material, Shape, Volume};
use flyby_picture::Color;
use flyby_text::Font;
use glam::{Affine2, DAffine3, Vec2};

use crate::{AtomPen, Axes};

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
    /// The finish takes the place of a model's own.
    pub refinishes: bool,
    pub blobs: BlobStyle,
    pub atoms: AtomPen,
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
            refinishes: false,
            blobs: BlobStyle::USUAL,
            atoms: AtomPen::default(),
            saved: Vec::new(),
        }
    }
}

impl Pen {
    pub fn material(&self, shape: &Shape) -> Material {
        let is_sheet = matches!(shape, Shape::Square | Shape::Disc | Shape::Polygon(_) | Shape::Surface { .. });
        let edges = match shape {
            _ if self.tiles != Vec2::ONE => [Edge::Repeat; 2],
            Shape::Sphere => [Edge::Repeat, Edge::Pole],
            Shape::Mesh(_) => [Edge::Repeat; 2],
            _ => [Edge::Clamp; 2],
        };
        let maps = [
            self.texture.clone().map(|image| Map::new(MapRole::Color, image)),
            self.matte.clone().map(|image| Map::new(MapRole::Matte, image)),
            self.bump.clone().map(Map::of_bump),
        ];
        let placed = |map: Map| Map { transform: Affine2::from_scale(self.tiles), edges, ..map };
        Material {
            color: self.color.linear(self.opacity),
            finish: self.finish,
            volume: (self.finish.glass > 0.0 && !is_sheet).then(Volume::default),
            maps: maps.into_iter().flatten().map(placed).collect(),
            ..Material::default()
        }
    }
}
