//! A material with its images at hand, and what it is like at four points.

use flyby_base::Result;
use flyby_passes::solids::{Edge, MapRole, Material};
use flyby_picture::Quad;
use flyby_picture::lanes::{Lanes, Lanes3, ONE, mix, saturate, splat};
use glam::{Vec3, Vec4};

use super::maps::{BoundMap, Mapping, TextureLookup};
use super::reflectance::Integrals;
use super::surface::{Spot, Surface};
use crate::draw::Setup;

/// A surface that is at least this rough mirrors nothing sharply enough to sparkle where it curves.
pub const DULL: f32 = 0.35;

pub struct SurfaceMaterial {
    pub material: Material,
    pub maps: Vec<BoundMap>,
    /// It has images.
    pub mapped: bool,
    /// Its images let light through.
    pub holed: bool,
    /// Its images are maps of a globe.
    pub globe: bool,
    pub has_second_set: bool,
    pub is_glossy: bool,
    /// It is dull, lit paint. It may have a sheen and an opaque image of its colour, and has nothing else.
    pub is_paint: bool,
    pub has_tinted_shine: bool,
    /// Its straight colour.
    pub base: Vec3,
    /// What its refractive index makes it mirror when it is seen squarely.
    pub fresnel: f32,
    /// They hold all over it, unless it is glossy.
    pub(super) integrals: Integrals,
}

/// A material at four points. Colours are straight, not premultiplied.
#[derive(Default)]
pub(super) struct Appearance {
    pub base: Lanes3,
    pub alpha: Lanes,
    pub glow: Lanes3,
    pub normal: Lanes3,
    /// The share of the sky's light that its maps let in.
    pub openness: Lanes,
    pub rough: Lanes,
    pub metal: Lanes,
    pub shine: Lanes,
    pub specular: Lanes3,
    pub glass: Lanes,
    pub coat: Lanes,
    pub coat_rough: Lanes,
}

impl SurfaceMaterial {
    pub fn new(material: &Material, setup: &Setup) -> Result<Self> {
        let maps = material.maps.iter().map(|map| BoundMap::new(map, material, setup)).collect::<Result<Vec<_>>>()?;
        let has = |role: MapRole| material.maps.iter().any(|map| map.role == role);
        let finish = material.finish;
        let is_glossy = finish.rough < DULL || finish.coat > 0.0 || has(MapRole::Finish) || has(MapRole::Gloss);
        Ok(Self {
            mapped: !maps.is_empty(),
            holed: has(MapRole::Matte) || !maps.iter().all(BoundMap::is_opaque),
            globe: material.maps.iter().any(|map| map.edges[1] == Edge::Pole),
            has_second_set: material.maps.iter().any(|map| map.second_set),
            is_glossy,
            is_paint: !is_glossy
                && [finish.metal, finish.glass, finish.unlit] == [0.0; 3]
                && (maps.is_empty() || matches!(&maps[..], [own] if own.map.role == MapRole::Color && own.is_opaque()))
                && material.specular.is_none()
                && !material.maps.iter().any(|map| map.second_set)
                && !material.catches_shadows
                && !(material.membrane && material.color.w < 1.0),
            has_tinted_shine: material.specular.is_some() || has(MapRole::Specular),
            base: material.color.truncate() / material.color.w,
            fresnel: ((finish.index - 1.0) / (finish.index + 1.0)).powi(2),
            integrals: Integrals::of(splat(finish.rough)),
            material: material.clone(),
            maps,
        })
    }

    pub fn is_opaque(&self) -> bool {
        self.material.color.w >= 1.0 && !self.holed && self.material.finish.glass <= 0.0
    }

    /// Whether it would be opaque but for a fade.
    pub fn is_opaque_unfaded(&self) -> bool {
        let Material { color, faded, finish, .. } = self.material;
        color.w + faded > 0.999 && !self.holed && finish.glass <= 0.0
    }

    /// What rim shade leaves of the light at a slant. What faces the eye gains a little, so that the whole is as bright.
    #[inline(always)]
    pub fn rim_share(&self, slant: Lanes) -> Lanes {
        ONE + (splat(0.25) - slant * 1.3) * self.material.rim_shade
    }

    /// The colour that a vertex's own and the images give it, premultiplied.
    #[inline(always)]
    pub(super) fn tint(&self, own: Option<Quad>, lookups: &[TextureLookup; 2]) -> Quad {
        let color = |role: MapRole| {
            let bound = self.maps.iter().find(|bound| bound.map.role == role)?;
            Some(bound.color(&lookups[usize::from(bound.map.second_set)]))
        };
        let mut tint = own.unwrap_or(Vec4::ONE.into());
        if let Some(texel) = color(MapRole::Color) {
            tint = tint.tinted(texel);
        }
        if let Some(cutoff) = self.material.cutoff.filter(|_| tint.alpha.simd_lt(ONE).any()) {
            // A short ramp keeps the edge of a hole anti-aliased.
            let is_solid = tint.alpha.simd_gt(splat(0.999));
            let alpha = is_solid.bitselect(ONE, saturate((tint.alpha - cutoff) * 8.0 + 0.5));
            tint = Quad { rgb: tint.rgb * (alpha / (tint.alpha + 1e-9)), alpha };
        }
        color(MapRole::Matte).map_or(tint, |Quad { rgb, .. }| tint * (rgb.x * 0.25 + rgb.y * 0.625 + rgb.z * 0.125))
    }

    #[inline(always)]
    pub(super) fn appearance(&self, surface: &Surface, spot: &Spot) -> Appearance {
        let Material { color, finish, glow, specular, .. } = self.material;
        let mut own = Appearance {
            base: self.base.into(),
            alpha: splat(color.w.min(1.0)),
            glow: glow.into(),
            normal: spot.normal,
            openness: ONE,
            rough: splat(finish.rough),
            metal: splat(finish.metal),
            shine: splat(finish.shine),
            specular: specular.unwrap_or(Vec3::ONE).into(),
            glass: splat(finish.glass),
            coat: splat(finish.coat),
            coat_rough: splat(finish.coat_rough),
        };
        let mut tint = surface.tint;
        if self.mapped {
            let mapping = surface.mapping.as_ref().unwrap_or(&Mapping::NOWHERE);
            let second = surface.second_mapping.as_ref().unwrap_or(mapping);
            let first = mapping.lookup(spot.steps);
            let lookups = [first, if self.has_second_set { second.lookup(spot.steps) } else { first }];
            tint = Some(self.tint(tint, &lookups));
            for bound in &self.maps {
                let lookup = &lookups[usize::from(bound.map.second_set)];
                let texel = || bound.color(lookup).rgb;
                match bound.map.role {
                    MapRole::Color | MapRole::Matte => {}
                    MapRole::Heights | MapRole::Normals => {
                        let mapping = if bound.map.second_set { second } else { mapping };
                        own.normal = bound.tilted(own.normal, mapping, lookup);
                    }
                    MapRole::Finish => {
                        let texel = texel();
                        own.rough *= texel.y;
                        own.metal *= texel.z;
                    }
                    MapRole::Gloss => own.rough = ONE - (ONE - own.rough) * texel().x,
                    MapRole::Glow => own.glow = own.glow * texel(),
                    MapRole::Occlusion => own.openness = mix(ONE, texel().x, splat(bound.map.strength)),
                    MapRole::Specular => own.specular = own.specular * texel(),
                    MapRole::Shine => own.shine *= texel().x,
                    MapRole::Glass => own.glass *= texel().x,
                    MapRole::Coat => own.coat *= texel().x,
                    MapRole::CoatRough => own.coat_rough *= texel().y,
                }
            }
        }
        if let Some(tint) = tint {
            own.base = own.base * tint.straight();
            own.alpha *= tint.alpha;
        }
        if self.is_glossy {
            // Where the normal turns within a pixel, the pixel mirrors more, as a rougher surface would.
            let turn = (surface.curvature * spot.width * 0.35).fast_min(splat(DULL * DULL));
            let widened = |rough: Lanes| rough.fast_max(turn.sqrt());
            own.rough = widened(own.rough);
            own.coat_rough = widened(own.coat_rough);
        }
        own
    }
}
