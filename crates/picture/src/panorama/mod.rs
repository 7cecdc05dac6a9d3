//! The light from all around, made ready for surfaces of any roughness.
//!
//! Its strongest lights become lamps. A matt surface reads the rest from nine harmonics, and a glossy one from a copy
//! that is blurred to its roughness. Each copy is made when a surface first needs it.

mod blur;
mod harmonics;
mod keys;
mod radiance;

use std::sync::OnceLock;

use blur::Pyramid;
pub use harmonics::{Harmonics, LaneHarmonics};
pub use keys::KeyLight;
pub use radiance::{BIAS, MANTISSA_BITS, MOST_MANTISSA, Radiance};
use radiance::{light_at, place, smooth_light_at};

use crate::lanes::{Lanes, Lanes3, ONE, ZERO, saturate, splat};
use crate::texture::Level;

/// The copies lie this many steps of roughness apart.
pub const STEPS: usize = 10;
/// The copies up to this one show the lamps that are mirrored.
pub const LAST_WITH_KEYS: usize = 3;

pub struct Panorama {
    pub keys: Vec<KeyLight>,
    /// These leave out the lamps.
    pub harmonics: Harmonics,
    sharp: Level,
    mirrored: Option<Pyramid>,
    soft: Pyramid,
    blurred: [OnceLock<Level>; STEPS],
}

impl Panorama {
    pub fn new(whole: Radiance) -> Self {
        let keys::Parted { keys, mirrored, soft } = keys::part(whole);
        Self::of_parts(keys, &mirrored, &soft)
    }

    /// All of its light stays in the picture. It is blurred from half its size, since it may be made for every frame.
    pub fn without_lamps(whole: &Radiance) -> Self {
        Self::of_parts(Vec::new(), whole, &whole.resized(whole.0.width / 2, whole.0.height / 2))
    }

    /// `soft` lacks all the lamps, and `mirrored` only those that are not mirrored.
    pub fn of_parts(keys: Vec<KeyLight>, mirrored: &Radiance, soft: &Radiance) -> Self {
        let (soft, small) = Pyramid::new(soft);
        Self {
            harmonics: Harmonics::of(&small),
            sharp: mirrored.level(),
            mirrored: keys.iter().any(KeyLight::is_mirrored).then(|| Pyramid::new(mirrored).0),
            keys,
            soft,
            blurred: Default::default(),
        }
    }

    pub fn bytes(&self) -> usize {
        self.sharp.bytes() + 3 * self.soft.bytes()
    }

    /// The share of a mirrored lamp that `reflected` leaves to its highlight, at this roughness.
    #[inline(always)]
    pub fn left_to_highlight(rough: Lanes) -> Lanes {
        saturate(rough * STEPS as f32 - LAST_WITH_KEYS as f32)
    }

    #[inline(always)]
    /// The copy that is blurred by so many steps.
    pub fn level(&self, step: usize) -> &Level {
        let Some(blurred) = self.blurred.get(step.wrapping_sub(1)) else { return &self.sharp };
        let source = self.mirrored.as_ref().filter(|_| step <= LAST_WITH_KEYS).unwrap_or(&self.soft);
        blurred.get_or_init(|| source.blurred(step as f32 / STEPS as f32).level())
    }

    /// What a mirror of a roughness from 0 to 1 shows in a direction.
    #[inline(always)]
    pub fn reflected(&self, direction: Lanes3, rough: Lanes) -> Lanes3 {
        let place = place(direction);
        let steps = saturate(rough) * STEPS as f32;
        let [a, b, c, d] = steps.to_array();
        let first = (a.min(b).min(c).min(d) + 1e-3) as usize;
        let last = (a.max(b).max(c).max(d) + 0.999) as usize;
        if first >= last {
            return light_at(self.level(first), place);
        }
        (first..=last).fold(Lanes3::default(), |sum, step| {
            let weight = (ONE - (steps - step as f32).abs()).fast_max(ZERO);
            sum + light_at(self.level(step), place) * weight
        })
    }

    /// The texels around the horizon, in the sharpest copy that this roughness takes.
    pub fn width(&self, rough: f32) -> f32 {
        self.level((rough.clamp(0.0, 1.0) * STEPS as f32) as usize).size()[0].to_array()[0]
    }

    /// The same as `reflected`, but smooth however much it is enlarged.
    pub fn seen(&self, direction: Lanes3, rough: f32) -> Lanes3 {
        let place = place(direction);
        let steps = rough.clamp(0.0, 1.0) * STEPS as f32;
        let first = smooth_light_at(self.level(steps as usize), place);
        if steps.fract() < 1e-3 {
            return first;
        }
        first + (smooth_light_at(self.level(steps as usize + 1), place) - first) * splat(steps.fract())
    }
}
