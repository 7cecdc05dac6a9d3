//! A material with its images at hand, and how those are filtered.

use std::sync::Arc;

use flyby_base::Result;
use flyby_passes::Asset;
use flyby_passes::solids::Material;
use flyby_picture::lanes::{Each, Lanes, ONE, ZERO, fraction, saturate, splat};
use flyby_picture::{Quad, Relief, Texture, Wrap};
use glam::Vec2;

use crate::draw::Setup;

/// A pixel that lies along a slanted surface is filtered as up to this many squares in a row.
const MOST_TAPS: f32 = 6.0;

pub(super) struct SurfaceMaterial {
    pub material: Material,
    texture: Option<Arc<Texture>>,
    matte: Option<Arc<Texture>>,
    finish: Option<Arc<Texture>>,
    relief: Option<Arc<Relief>>,
    /// It has images.
    pub mapped: bool,
    /// Its images let light through.
    pub holed: bool,
}

/// Where four pixels fall on a surface's images, and how that changes from one column and one row to the next.
#[derive(Clone, Copy, Default)]
pub(super) struct TextureLookup {
    pub uv: [Lanes; 2],
    pub per_column: [Lanes; 2],
    pub per_row: [Lanes; 2],
}

impl SurfaceMaterial {
    pub fn new(material: &Material, setup: &Setup) -> Result<Self> {
        let [texture, matte, finish, relief] =
            material.needs().each(|need| need.map(|need| setup.asset(&need)).transpose());
        let image = |asset: Option<&Asset>| {
            if let Some(Asset::Texture(texture)) = asset { Some(texture.for_frame()) } else { None }
        };
        let texture = image(texture?);
        let matte = image(matte?);
        let finish = image(finish?);
        let relief = if let Some(Asset::Relief(relief)) = relief? { Some(relief.clone()) } else { None };
        let holed = matte.is_some() || texture.as_ref().is_some_and(|texture| !texture.opaque);
        let mapped = material.needs().iter().any(Option::is_some);
        Ok(Self { material: material.clone(), texture, matte, finish, relief, mapped, holed })
    }

    pub fn is_opaque(&self) -> bool {
        self.material.color.w >= 1.0 && !self.holed
    }

    #[inline(always)]
    fn placed(&self, [u, v]: [Lanes; 2]) -> [Lanes; 2] {
        let tiles = self.material.tiles;
        let u = u * tiles.x + tiles.z;
        let v = v * tiles.y + tiles.w;
        match self.material.wrap {
            Wrap::Flat => [saturate(u), saturate(v)],
            Wrap::Globe => [fraction(u), saturate(v)],
            Wrap::Tile => [fraction(u), fraction(v)],
        }
    }

    /// The longer side of a pixel on an image; and the lengths of that side and the shorter, in texels.
    #[inline(always)]
    fn sides(&self, spot: &TextureLookup, width: usize, height: usize) -> ([Lanes; 2], Lanes, Lanes) {
        let size = Vec2::new(width as f32, height as f32) * self.material.tiles.truncate().truncate();
        let length = |[u, v]: [Lanes; 2]| ((u * size.x) * (u * size.x) + (v * size.y) * (v * size.y)).sqrt();
        let across = length(spot.per_column);
        let down = length(spot.per_row);
        let longer = [0, 1].each(|axis| across.simd_gt(down).bitselect(spot.per_column[axis], spot.per_row[axis]));
        (longer, across.fast_max(down), across.fast_min(down))
    }

    #[inline(always)]
    fn filtered(&self, texture: &Texture, spot: &TextureLookup) -> Quad {
        let (side, longer, shorter) = self.sides(spot, texture.width, texture.height);
        let stretch = (longer / shorter.fast_max(ONE)).to_array().into_iter().fold(1.0, f32::max).min(MOST_TAPS);
        let taps = (stretch + 0.7) as u32;
        let share = 1.0 / taps as f32;
        let mut sum = Quad::CLEAR;
        let footprint = shorter.fast_max(longer * share);
        for tap in 0..taps {
            let along = (tap as f32 + 0.5) * share - 0.5;
            let [u, v] = self.placed([spot.uv[0] + side[0] * along, spot.uv[1] + side[1] * along]);
            sum = sum + texture.sample(u, v, footprint);
        }
        sum * splat(share)
    }

    /// What the images multiply the colour by.
    #[inline(always)]
    pub fn tint(&self, spot: &TextureLookup) -> Quad {
        let mut tint = match &self.texture {
            Some(texture) => self.filtered(texture, spot),
            None => glam::Vec4::ONE.into(),
        };
        if let Some(cutoff) = self.material.cutoff.filter(|_| self.holed) {
            // A short ramp keeps the edge of a hole anti-aliased.
            tint = tint * (saturate((tint.alpha - cutoff) * 8.0 + 0.5) / (tint.alpha + 1e-9));
        }
        self.matte.as_ref().map_or(tint, |matte| {
            let level = self.filtered(matte, spot).rgb;
            tint * (level.x * 0.25 + level.y * 0.625 + level.z * 0.125)
        })
    }

    /// How rough and how metallic it is.
    #[inline(always)]
    pub fn finish(&self, spot: &TextureLookup) -> [Lanes; 2] {
        let map = self.finish.as_ref().map(|map| self.filtered(map, spot).rgb);
        let [rough, metal] = map.map_or([ONE; 2], |texel| [texel.y, texel.z]);
        [rough * self.material.finish.rough, metal * self.material.finish.metal]
    }

    /// The slopes of its bumps along u and v.
    #[inline(always)]
    pub fn slopes(&self, spot: &TextureLookup) -> Option<[Lanes; 2]> {
        let (relief, bump) = self.relief.as_ref().zip(self.material.bump.as_ref())?;
        let (_, longer, shorter) = self.sides(spot, relief.width, relief.height);
        let [u, v] = self.placed(spot.uv);
        Some(relief.sample(u, v, shorter.fast_max(longer * 0.7).fast_max(ZERO)).each(|slope| slope * bump.depth))
    }
}
