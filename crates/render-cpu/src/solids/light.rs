//! The lamps of a pass, and what each gives a surface.

use flyby_mesh::RayPacket;
use flyby_passes::solids::{Light, LightSource};
use flyby_picture::Panorama;
use flyby_picture::lanes::{Each, LANES, Lanes, Lanes3, ONE, ZERO, splat};
use glam::{DVec3, Vec2, Vec3};

use super::reflectance::{Mirror, Reflectance};
use super::sky::Skies;
use super::sun::SunShadow;
use super::view::CameraSpace;
use crate::Sample;

/// How many ways neighbouring pixels have of spreading their samples over a light.
pub const SPREADS: usize = 64;
/// In a frame of one sample, a light of a panorama that is wider than these casts a fainter shadow, and the faintest.
const WIDTHS: [f32; 2] = [0.25, 0.6];
const FAINTEST_SHADOW: f32 = 0.4;

pub const TILE: usize = 64;
/// Blue noise, made by stepping along a Hilbert curve by the golden ratio.
pub static CHOICES: [[u8; TILE]; TILE] = {
    let mut choices = [[0; TILE]; TILE];
    let mut step = 0;
    while step < TILE * TILE {
        let [mut x, mut y] = [0; 2];
        let mut side = 1;
        while side < TILE {
            let quarter = step / (side * side) % 4;
            [x, y] = match quarter {
                0 => [y, x],
                1 => [x, y + side],
                2 => [x + side, y + side],
                _ => [2 * side - 1 - y, side - 1 - x],
            };
            side *= 2;
        }
        choices[y][x] = (step * 40_503 % 65_536 * SPREADS / 65_536) as u8;
        step += 1;
    }
    choices
};

/// One sample's points on the unit disc, of which each pixel takes one.
pub struct Spread(pub [Vec2; SPREADS]);

impl Spread {
    pub fn new(sample: Sample, order: u32) -> Self {
        Self(sample.on_discs(order))
    }

    /// The point that a pixel takes. Near pixels differ as much as they can, and form no pattern.
    #[inline(always)]
    pub fn choice([x, y]: [usize; 2]) -> u8 {
        CHOICES[y % TILE][x % TILE]
    }

    #[inline(always)]
    pub fn at(&self, choices: [u8; LANES]) -> [Lanes; 2] {
        let points = choices.each(|choice| self.0[usize::from(choice) % SPREADS]);
        [0, 1].each(|axis| Lanes::from_array(points.each(|point| point[axis])))
    }
}

/// Two unit vectors square to `axis` and to each other, by Duff's construction, times `x` and `y`.
#[inline(always)]
pub(super) fn sideways(axis: Lanes3, [x, y]: [Lanes; 2]) -> Lanes3 {
    let sign = ONE ^ (axis.z & splat(-0.0));
    let a = -ONE / (sign + axis.z);
    let b = axis.x * axis.y * a;
    let first = Lanes3 { x: ONE + sign * axis.x * axis.x * a, y: sign * b, z: -sign * axis.x };
    first * x + Lanes3 { x: b, y: sign + axis.y * axis.y * a, z: -axis.y } * y
}

/// A sun, a point or a spot, in the view's units.
pub struct Lamp {
    pub source: LightSource,
    /// The direction of a sun, ready for lanes.
    pub toward: Option<Lanes3>,
    pub color: Lanes3,
    /// How much of its light a shadow takes away.
    pub shadow: f32,
    /// Where on the light this sample's shadow rays aim, if the frame has many.
    pub spread: Option<Spread>,
    /// Only a sun whose shadows are sharp has it.
    pub(super) sun: Option<SunShadow>,
    /// It was taken out of a panorama, and a surface's own map of occlusion dims it unless it casts shadows.
    pub is_of_sky: bool,
    /// Smooth surfaces find its picture in the panorama.
    pub is_mirrored: bool,
}

impl Lamp {
    pub fn all(lights: &[Light], skies: &Skies, view: &CameraSpace, sample: Option<Sample>) -> Vec<Self> {
        let lamp = |source: LightSource, color: Vec3, shadow: f32| Self {
            toward: if let LightSource::Sun { toward, .. } = source { Some(toward.into()) } else { None },
            source,
            color: color.into(),
            shadow,
            spread: None,
            sun: None,
            is_of_sky: false,
            is_mirrored: false,
        };
        let mut lamps = Vec::new();
        for light in lights.iter().filter(|light| light.color.max_element() > 0.0) {
            let mut source = light.source.clone();
            match &mut source {
                LightSource::Sky { .. } | LightSource::Panorama { .. } => continue,
                LightSource::Point { position, radius, reach, range, .. } => {
                    *position /= view.scale;
                    *radius /= view.scale;
                    [reach, range].into_iter().flatten().for_each(|distance| *distance /= view.scale);
                }
                LightSource::Sun { .. } => {}
            }
            lamps.push(lamp(source, light.color, light.shadows.into()));
        }
        for (key, rank, shadows) in skies.keys() {
            // Sharp shadows from several windows would look nothing like their soft ones.
            let wideness = ((key.radius - WIDTHS[0]) / (WIDTHS[1] - WIDTHS[0])).clamp(0.0, 1.0);
            let drafted = if rank == 0 { 1.0 - wideness * (1.0 - FAINTEST_SHADOW) } else { 0.0 };
            let shadow = f32::from(shadows) * if sample.is_some() { 1.0 } else { drafted };
            let source = LightSource::Sun { toward: key.toward.as_dvec3(), radius: key.radius.into() };
            lamps.push(Self { is_of_sky: true, is_mirrored: key.is_mirrored(), ..lamp(source, key.color, shadow) });
        }
        for (lamp, order) in lamps.iter_mut().zip(2..).filter(|(lamp, _)| lamp.shadow > 0.0) {
            lamp.spread = sample.map(|sample| Spread::new(sample, order));
        }
        lamps
    }

    /// The direction of all its shadow rays, if they are parallel.
    pub fn parallel_rays(&self) -> Option<DVec3> {
        let LightSource::Sun { toward, .. } = self.source else { return None };
        (self.shadow > 0.0 && self.spread.is_none()).then_some(toward)
    }

    /// The tangent of its angular radius.
    #[inline(always)]
    fn radius_from(&self, point: Lanes3) -> Lanes {
        match self.source {
            LightSource::Sun { radius, .. } => splat(radius as f32),
            LightSource::Point { position, radius, .. } if radius > 0.0 => {
                radius as f32 / ((Lanes3::from(position) - point).length() + 1e-30)
            }
            _ => ZERO,
        }
    }

    /// What a surface shows of its light, where nothing is in the way.
    #[inline(always)]
    pub(super) fn shining_on(&self, surface: &Reflectance, point: Lanes3, openness: Lanes) -> Lanes3 {
        let (toward, strength) = match &self.toward {
            Some(toward) => (*toward, ONE),
            None => self.source.seen_from(point),
        };
        let lit = surface.normal.dot(toward).fast_max(ZERO);
        if !(lit * strength).simd_gt(ZERO).any() {
            return Lanes3::default();
        }
        let highlight = |mirror: &Mirror| {
            let share = if self.is_mirrored { Panorama::left_to_highlight(mirror.rough) } else { ONE };
            let highlight = mirror.highlight(toward, surface.sight, self.radius_from(point));
            highlight * (share & lit.simd_gt(ZERO))
        };
        let mut light = surface.diffuse * lit;
        if let Some(mirror) = &surface.mirror {
            light = light + highlight(mirror);
        }
        if let Some(coat) = &surface.coat {
            light = light + highlight(coat);
        }
        light * self.color * if self.is_of_sky && self.shadow == 0.0 { strength * openness } else { strength }
    }

    /// The rays of the `lit` lanes, from `origin` to its middle, or to a place on its disc.
    #[inline(always)]
    pub fn probe(&self, origin: Lanes3, lit: Lanes, aim: Option<[Lanes; 2]>) -> RayPacket {
        let (toward, radius, length) = match self.source {
            LightSource::Point { position, radius, .. } => (Lanes3::from(position) - origin, radius, 1.0),
            LightSource::Sun { toward, radius } => (toward.into(), radius, 1e30),
            LightSource::Sky { .. } | LightSource::Panorama { .. } => (DVec3::Y.into(), 0.0, -1.0),
        };
        let direction = aim.map_or(toward, |aim| toward + sideways(toward.unit(), aim) * splat(radius as f32));
        RayPacket { origin, direction, length: lit.bitselect(splat(length), -ONE) }
    }
}
