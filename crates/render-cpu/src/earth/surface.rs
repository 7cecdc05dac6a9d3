//! The Earth's land, sea, clouds and lights, as its maps give them at each pixel.

use std::f32::consts::PI;
use std::sync::Arc;

use bytemuck::Zeroable;
use flyby_base::Result;
use flyby_base::asset::AssetId;
use flyby_passes::{Asset, AssetForm, Living, Need, Planet};
use flyby_picture::lanes::{Each, Lanes, Lanes3, ONE, ZERO, mix, nearest, saturate, smoothstep, splat};
use flyby_picture::{GreyMap, Quad, Relief, Texture, Wrap};
use glam::Vec3;

use super::lighting::Conditions;
use crate::draw::Setup;
use crate::grain::{Grain, Patch};

pub const SEA: Vec3 = Vec3::new(0.004, 0.022, 0.07);
pub const CLOUD: f32 = 0.84;
pub const SNOW: f32 = 0.75;
/// The sea is blue, and a glint that looks white on it must be warm.
pub const GLINT: Vec3 = Vec3::new(1.0, 0.9, 0.72);
pub const SODIUM: Vec3 = Vec3::new(1.0, 0.56, 0.2);
/// Grain is scaled for a map of this height.
pub const MAP_HEIGHT: usize = 2048;
const TEXEL: f32 = 1.0 / MAP_HEIGHT as f32;
/// Maps are read a little sharper than is safe.
pub const SHARPNESS: f32 = 0.85;

pub struct Surface {
    pub map: Option<Arc<Texture>>,
    pub relief: Option<(Arc<Relief>, Lanes, Lanes)>,
    pub clouds: Option<Arc<GreyMap>>,
    pub lights: Option<Arc<GreyMap>>,
    pub grain: Option<Grain>,
    pub has_seas: bool,
    pub cover: Lanes,
}

/// Four pixels of the globe, with what its maps have there.
#[derive(Clone, Copy, Zeroable)]
pub struct Pixels {
    pub conditions: Conditions,
    pub is_open_sea: bool,
    /// The cloud overhead, and that towards the Sun.
    cover: Lanes,
    shade: Lanes,
    /// The colour of the land, multiplied by its share.
    land: Quad,
    /// The grain's four fields.
    noise: [Lanes; 4],
    /// The cosine of the Sun's angle to the slope.
    sunlit: Lanes,
    lights: Lanes,
}

/// A place on a map, moved across it and round its edge.
#[inline(always)]
fn moved([u, v]: [Lanes; 2], [across, down]: [Lanes; 2]) -> [Lanes; 2] {
    [u + across - nearest(u + across - 0.5).0, v + down]
}

/// A sample's width in the texels of a map of this height.
#[inline(always)]
fn texels(here: &Conditions, height: usize) -> Lanes {
    here.footprint * (SHARPNESS / PI * height as f32)
}

/// The colour of land that is seen more closely than its map can bear.
#[inline(always)]
fn frayed(map: &Texture, here: &Conditions, texel: Quad, noise: [Lanes; 4], steepness: Lanes) -> Lanes3 {
    // Taking it from a texel or two aside breaks a smooth gradient into patches.
    let [u, v] = moved(here.uv, [noise[1] * here.stretch * TEXEL, noise[0] * (2.0 * TEXEL)]);
    let mixed = map.sample(u, v, texels(here, map.height)) + texel * splat(0.3);
    let color = mixed.rgb * (ONE / (mixed.alpha + 1e-5));
    // A pale texel is partly under snow, which is gathered into fields with edges. Sand is too red to count.
    let snow = saturate((color.z - color.x * 0.45) * 2.2 - 0.04).fast_min(splat(0.9));
    let level = snow - 0.4 + noise[0] * saturate(snow * 8.0) * 0.6;
    let fields = mix(snow, saturate(level * 5.0 + 0.3).fast_min(splat(0.9)), saturate(steepness * 0.5 - 0.5));
    let rock = (color - Lanes3::even(snow * SNOW)).map(|part| part.fast_max(ZERO)) * ((ONE - fields) / (ONE - snow));
    rock * (ONE + (noise[0] - noise[1]) * 0.3).fast_max(ZERO) + Lanes3::even(fields * SNOW)
}

/// Close up, a thin veil on the map breaks into puffs.
#[inline(always)]
fn puffed(mean: Lanes, grain: &Grain, patch: &Patch) -> Lanes {
    let [noise] = grain.at(patch);
    let thickness = mean + noise * saturate(mean * 5.0) * (0.62 - mean * 0.25);
    let puffs = smoothstep(thickness * 2.6 - 0.55) * (saturate(thickness) * 0.62 + 0.45);
    mix(mean, puffs, saturate(patch.strength) * 0.75)
}

/// Bends light above three quarters towards white, which it reaches at one and a quarter.
#[inline(always)]
fn shouldered(light: Lanes) -> Lanes {
    let light = light.fast_min(splat(1.25));
    let excess = (light - 0.75).fast_max(ZERO);
    light - excess * excess
}

#[inline(always)]
fn read_clouds(quads: &mut [Pixels], read: impl Fn(&Conditions, [Lanes; 2]) -> Lanes) {
    // The faintest levels are a JPEG's ringing.
    let cleaned = |level: Lanes| (level * 1.05 - 0.05).fast_max(ZERO);
    for Pixels { conditions: here, cover, .. } in quads.iter_mut() {
        *cover = cleaned(read(here, here.uv));
    }
    for Pixels { conditions: here, shade, .. } in
        quads.iter_mut().filter(|quad| quad.conditions.tops.simd_gt(ZERO).any())
    {
        *shade = cleaned(read(here, moved(here.uv, here.toward_cloud)));
    }
}

impl Surface {
    pub fn new(planet: &Planet, living: &Living, setup: &Setup) -> Result<Self> {
        let grey = |id: &Option<AssetId>| {
            let asset = id.clone().map(|id| setup.asset(&Need { id, form: AssetForm::Grey })).transpose()?;
            Result::Ok(if let Some(Asset::Grey(map)) = asset { Some(map.clone()) } else { None })
        };
        let relief = match planet.relief().map(|need| setup.asset(&need)).transpose()?.zip(planet.bump.as_ref()) {
            Some((Asset::Relief(relief), bump)) => {
                let southward = bump.depth * 2.0 * relief.height as f32 / relief.width as f32;
                Some((relief.clone(), splat(bump.depth), splat(southward)))
            }
            _ => None,
        };
        Ok(Self {
            map: planet.map.as_ref().map(|id| setup.texture(id, Wrap::Globe)).transpose()?,
            relief,
            clouds: grey(&living.clouds)?,
            lights: grey(&living.lights)?,
            grain: Grain::new(planet.grain, MAP_HEIGHT, setup)?,
            has_seas: living.has_seas,
            cover: splat(living.cover),
        })
    }

    /// A mask of the points that have only sea for some pixels around, where the map of the land need not be read.
    pub fn open_sea(&self, here: &Conditions) -> Lanes {
        let Some(map) = self.map.as_ref().filter(|_| self.has_seas) else { return ZERO };
        let around = (texels(here, map.height) * here.stretch * 24.0).fast_max(splat(4.0));
        map.quickly(here.uv[0], here.uv[1], around).alpha.simd_le(ZERO)
    }

    /// Each map is read for all the pixels in a short loop of its own, in which a processor overlaps their waits for memory.
    #[inline(always)]
    pub fn read_maps(&self, quads: &mut [Pixels]) {
        let footprints = quads.iter().map(|quad| quad.conditions.footprint);
        let least =
            footprints.clone().fold(splat(f32::MAX), Lanes::fast_min).to_array().into_iter().fold(f32::MAX, f32::min);
        let most = footprints.fold(ZERO, Lanes::fast_max).to_array().into_iter().fold(0.0, f32::max);
        let range = |height: usize| [least, most].each(|footprint| footprint * (SHARPNESS / PI * height as f32));
        for quad in quads.iter_mut() {
            (quad.cover, quad.shade, quad.lights) = (ZERO, ZERO, ZERO);
            quad.sunlit = quad.conditions.sun_up;
            quad.land = Quad::CLEAR;
            quad.noise = [ZERO; 4];
        }
        // Choosing a level takes as long as reading it, so it is done once where it can be.
        if let Some(map) = &self.clouds {
            match map.sole_level(range(map.height)) {
                Some(level) => read_clouds(
                    quads,
                    #[inline(always)]
                    |_, [u, v]| level(u, v),
                ),
                None => read_clouds(
                    quads,
                    #[inline(always)]
                    |here, [u, v]| map.sample(u, v, texels(here, map.height)),
                ),
            }
        }
        match self.map.as_ref().map(|map| (map, map.sole_level(range(map.height)))) {
            Some((_, Some(level))) => self.read_colors(
                quads,
                #[inline(always)]
                |here| level(here.uv[0], here.uv[1]),
            ),
            Some((map, None)) => self.read_colors(
                quads,
                #[inline(always)]
                |here| map.quickly(here.uv[0], here.uv[1], texels(here, map.height)),
            ),
            None => self.read_colors(quads, |_| Quad { rgb: Lanes3::even(ONE), alpha: ONE }),
        }
        if let Some(grain) = self.grain.as_ref().filter(|grain| grain.shows_at(least)) {
            for quad in quads.iter_mut() {
                let here = &quad.conditions;
                if let Some(patch) = grain.patch(here.uv[0], here.mercator, here.stretch, here.footprint) {
                    self.add_detail(quad, grain, &patch);
                }
            }
        }
        for quad in quads.iter_mut() {
            (quad.cover, quad.shade) =
                ((quad.cover * self.cover).fast_min(ONE), (quad.shade * self.cover).fast_min(ONE));
            if quad.land.alpha.simd_gt(ZERO).any() {
                self.read_land(quad);
            }
        }
    }

    #[inline(always)]
    fn read_colors(&self, quads: &mut [Pixels], read: impl Fn(&Conditions) -> Quad) {
        let least_share = splat((!self.has_seas).into());
        for quad in quads.iter_mut().filter(|quad| !quad.is_open_sea) {
            quad.land = read(&quad.conditions);
            quad.land.alpha = quad.land.alpha.fast_max(least_share);
        }
    }

    #[inline(never)]
    fn add_detail(&self, quad: &mut Pixels, grain: &Grain, patch: &Patch) {
        let here = &quad.conditions;
        if quad.cover.simd_gt(ZERO).any() {
            quad.cover = puffed(quad.cover, grain, patch);
        }
        if quad.shade.simd_gt(ZERO).any() {
            quad.shade = puffed(quad.shade, grain, &patch.moved(here.toward_cloud));
        }
        if let Some(map) = self.map.as_ref().filter(|_| quad.land.alpha.simd_gt(ZERO).any()) {
            quad.noise = grain.at(patch).each(|amount| amount * patch.strength);
            // The coast runs where a texel is half land, and is drawn as sharp as the pixels allow.
            let steepness = mix(ONE, 1.1 / texels(here, MAP_HEIGHT), saturate(patch.strength)).fast_max(ONE);
            let coastal = quad.land.alpha * (ONE - quad.land.alpha);
            let alpha = saturate((quad.land.alpha - 0.5 + quad.noise[1] * coastal * 1.2) * steepness + 0.5);
            quad.land = Quad { rgb: frayed(map, here, quad.land, quad.noise, steepness) * alpha, alpha };
        }
    }

    /// Reads the slopes by day, and the lights by night.
    #[inline(always)]
    fn read_land(&self, quad: &mut Pixels) {
        let Pixels { conditions: here, noise, land, .. } = quad;
        let [u, v] = here.uv;
        if let Some((relief, eastward, southward)) =
            self.relief.as_ref().filter(|_| here.sun_up.simd_gt(splat(-0.03)).any())
        {
            let [east, south] = relief.quickly(u, v, texels(here, relief.height));
            let east = east * here.stretch.fast_min(splat(10.0)) * *eastward;
            let south = south * *southward;
            // Hills are invented where the map of heights has slopes, and hardly at all on a plain.
            let rugged = ((east.abs() + south.abs()) * 9.0 + 0.06).fast_min(splat(0.9));
            let tilt = (east + noise[2] * rugged) * here.sun_east + (south + noise[3] * rugged) * here.sun_south;
            quad.sunlit -= tilt * land.alpha * saturate(here.sun_up * 12.0 + 0.3);
        }
        if let Some(lights) = self.lights.as_ref().filter(|_| here.darkness.simd_gt(ZERO).any()) {
            // Close up, the glow gathers into towns.
            let towns = ONE + noise[0] * 1.1 + (noise[2] + noise[3]) * 0.9 - noise[1].abs() * 1.3;
            let glow = lights.sample(u, v, texels(here, lights.height)) * towns.fast_max(ZERO);
            quad.lights = glow * (glow * (glow * 1.1 + 0.25) + 0.04) * saturate(land.alpha * 2.0) * here.darkness;
        }
    }
}

impl Pixels {
    /// The light that reaches the eye.
    #[inline(always)]
    pub fn light(&self) -> Lanes3 {
        let &Self { conditions: ref here, cover, shade, land, .. } = self;
        let sea = ONE - land.alpha;
        let ground = land.rgb + Lanes3::from(SEA) * sea;
        // A thin cloud returns less light than its level on the map would say.
        let opacity = cover * (cover * 0.75 + 0.25);
        let clear = ONE - opacity;
        let unshaded = (ONE - shade * 0.8) * clear;
        // Rough land under a low Sun is brighter than Lambert's law has it.
        let sunlit = self.sunlit.fast_max(ZERO);
        let matt = sunlit * (1.45 - sunlit.fast_min(ONE) * 0.5) * unshaded;
        // A cloud is brighter on the side that faces the Sun.
        let modelling = (ONE + (cover - shade) * (1.5 - here.sun_up * 0.8)).fast_max(splat(0.3));
        let white = opacity * CLOUD;
        let mirrored = Lanes3::from(GLINT) * (here.glint * sea * unshaded);
        let direct = ground * matt + mirrored + Lanes3::even(white * here.tops * modelling);
        let albedo = ground * clear + Lanes3::even(white);
        let mut light = direct * here.sunlight + albedo * here.ambient + here.air;
        if self.lights.simd_gt(ZERO).any() {
            light = light + Lanes3::from(SODIUM) * (self.lights * (ONE - opacity * 0.8));
        }
        light.map(shouldered)
    }
}
