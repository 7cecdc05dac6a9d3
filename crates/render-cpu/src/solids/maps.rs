//! The images of a material, and how they are filtered.

use std::sync::Arc;

use flyby_base::{Result, fail};
use flyby_passes::Asset;
use flyby_passes::solids::{Edge, Map, Material};
use flyby_picture::lanes::{Each, Lanes, Lanes3, ONE, ZERO, clamp, fraction, saturate, splat};
use flyby_picture::{Quad, Relief, Texture, Wrap};
use glam::{Affine2, Vec2};

use crate::draw::Setup;

/// A pixel that lies along a slanted surface is filtered as up to this many squares in a row.
pub const MOST_TAPS: f32 = 6.0;

/// The texture coordinates of four points, and the gradient of each across the surface.
#[derive(Clone, Copy, Default)]
pub(super) struct Mapping {
    pub uv: [Lanes; 2],
    pub gradients: [Lanes3; 2],
}

/// Where four pixels fall on a surface's images, and how that changes from one column and one row to the next.
#[derive(Clone, Copy, Default)]
pub(super) struct TextureLookup {
    pub uv: [Lanes; 2],
    pub per_column: [Lanes; 2],
    pub per_row: [Lanes; 2],
}

impl Mapping {
    /// That of a surface which has no place on an image.
    pub const NOWHERE: Self = Self { uv: [ZERO; 2], gradients: [Lanes3 { x: ZERO, y: ZERO, z: ZERO }; 2] };

    /// `steps` lead across the surface to the next column and the next row.
    #[inline(always)]
    pub fn lookup(&self, steps: [Lanes3; 2]) -> TextureLookup {
        let [per_column, per_row] = steps.each(|step| self.gradients.each(|gradient| gradient.dot(step)));
        TextureLookup { uv: self.uv, per_column, per_row }
    }
}

pub enum Image {
    Texture(Arc<Texture>),
    Relief(Arc<Relief>),
}

/// A map with its image at hand.
pub struct BoundMap {
    pub map: Map,
    pub image: Image,
    size: Vec2,
    /// How far inside its edge a lookup stays, where the image's border is that of one which repeats.
    pub inset: Vec2,
    /// It is neither moved nor drawn in squares.
    is_plain: bool,
}

impl BoundMap {
    pub fn new(map: &Map, material: &Material, setup: &Setup) -> Result<Self> {
        let (image, size) = match setup.asset(&material.need(map))? {
            Asset::Texture(texture) => (Image::Texture(texture.for_frame()), [texture.width, texture.height]),
            Asset::Relief(relief) => (Image::Relief(relief.clone()), [relief.width, relief.height]),
            _ => fail!("the image {} has not arrived", map.image),
        };
        let size = Vec2::from(size.each(|side| side as f32));
        let inset = if map.wrap() == Wrap::Tile { 0.5 / size } else { Vec2::ZERO };
        Ok(Self { map: map.clone(), image, size, inset, is_plain: !map.nearest && map.transform == Affine2::IDENTITY })
    }

    pub fn is_opaque(&self) -> bool {
        !matches!(&self.image, Image::Texture(texture) if !texture.opaque)
    }

    /// The lookup in the image's own coordinates.
    #[inline(always)]
    fn transformed(&self, lookup: &TextureLookup) -> TextureLookup {
        let matrix = self.map.transform.matrix2;
        let turned = |[u, v]: [Lanes; 2]| [0, 1].each(|axis| u * matrix.x_axis[axis] + v * matrix.y_axis[axis]);
        let [u, v] = turned(lookup.uv);
        let shift = self.map.transform.translation;
        TextureLookup {
            uv: [u + shift.x, v + shift.y],
            per_column: turned(lookup.per_column),
            per_row: turned(lookup.per_row),
        }
    }

    /// Brings a place within the image.
    #[inline(always)]
    fn wrapped(&self, uv: [Lanes; 2]) -> [Lanes; 2] {
        [0, 1].each(|axis| {
            let within = match self.map.edges[axis] {
                Edge::Repeat => return fraction(uv[axis]),
                Edge::Clamp | Edge::Pole => uv[axis],
                Edge::Mirror => ONE - (fraction(uv[axis] * 0.5) * 2.0 - ONE).abs(),
            };
            clamp(within, splat(self.inset[axis]), splat(1.0 - self.inset[axis]))
        })
    }

    /// The longer side of a pixel on the image; and the lengths of that side and the shorter, in texels.
    #[inline(always)]
    fn sides(&self, lookup: &TextureLookup) -> ([Lanes; 2], Lanes, Lanes) {
        let size = self.size;
        let length = |[u, v]: [Lanes; 2]| ((u * size.x) * (u * size.x) + (v * size.y) * (v * size.y)).sqrt();
        let across = length(lookup.per_column);
        let down = length(lookup.per_row);
        let is_across = across.simd_gt(down);
        let longer = [0, 1].each(|axis| is_across.bitselect(lookup.per_column[axis], lookup.per_row[axis]));
        (longer, across.fast_max(down), across.fast_min(down))
    }

    /// Moves a place to the middle of its texel, except within a pixel of the next, so that the squares have smooth edges.
    fn snapped(&self, lookup: &TextureLookup) -> [Lanes; 2] {
        [0, 1].each(|axis| {
            let pixel = (lookup.per_column[axis].abs() + lookup.per_row[axis].abs()) * self.size[axis];
            let texels = lookup.uv[axis] * self.size[axis];
            let edge = (texels + 0.5).floor();
            let beyond = saturate((texels - edge) / clamp(pixel, splat(1e-6), ONE) + 0.5) - 0.5;
            (edge + beyond) * (1.0 / self.size[axis])
        })
    }

    /// The same as `color`, with the commonest case in line: an image that lies as it is, with texels larger than pixels.
    #[inline(always)]
    pub(super) fn color_quickly(&self, lookup: &TextureLookup) -> Quad {
        match &self.image {
            Image::Texture(texture) if self.is_plain && self.is_magnified(lookup) => {
                let [u, v] = self.wrapped(lookup.uv);
                texture.finest(u, v)
            }
            _ => self.color(lookup),
        }
    }

    #[inline(always)]
    fn is_magnified(&self, lookup: &TextureLookup) -> bool {
        let square = |[u, v]: [Lanes; 2]| (u * self.size.x) * (u * self.size.x) + (v * self.size.y) * (v * self.size.y);
        square(lookup.per_column).fast_max(square(lookup.per_row)).simd_le(ONE).all()
    }

    /// Its colour, averaged over each pixel.
    #[inline(never)]
    pub(super) fn color(&self, lookup: &TextureLookup) -> Quad {
        let Image::Texture(texture) = &self.image else { return Quad::CLEAR };
        let lookup = self.transformed(lookup);
        let [u, v] = if self.map.nearest { self.snapped(&lookup) } else { lookup.uv };
        if self.is_magnified(&lookup) {
            let [u, v] = self.wrapped([u, v]);
            return texture.finest(u, v);
        }
        let (side, longer, shorter) = self.sides(&lookup);
        let stretch = (longer / shorter.fast_max(ONE)).to_array().into_iter().fold(1.0, f32::max).min(MOST_TAPS);
        let taps = (stretch + 0.7) as u32;
        let share = 1.0 / taps as f32;
        let mut sum = Quad::CLEAR;
        let footprint = shorter.fast_max(longer * share);
        for tap in 0..taps {
            let along = (tap as f32 + 0.5) * share - 0.5;
            let [u, v] = self.wrapped([u + side[0] * along, v + side[1] * along]);
            sum = sum + texture.sample(u, v, footprint);
        }
        sum * splat(share)
    }

    /// A unit normal, tilted by its slopes.
    #[inline(always)]
    pub(super) fn tilted(&self, normal: Lanes3, mapping: &Mapping, lookup: &TextureLookup) -> Lanes3 {
        let Image::Relief(relief) = &self.image else { return normal };
        let lookup = self.transformed(lookup);
        let (_, longer, shorter) = self.sides(&lookup);
        let [u, v] = self.wrapped(lookup.uv);
        let slopes = relief.sample(u, v, shorter.fast_max(longer * 0.7).fast_max(ZERO));
        let matrix = self.map.transform.matrix2;
        let [along_u, along_v] = [0, 1].each(|axis| {
            let gradient =
                mapping.gradients[0] * splat(matrix.x_axis[axis]) + mapping.gradients[1] * splat(matrix.y_axis[axis]);
            (gradient - normal * gradient.dot(normal)).unit() * (slopes[axis] * self.map.strength)
        });
        (normal - along_u - along_v).unit()
    }
}
