//! The rings of Saturn, Uranus and Neptune, and the spokes on Saturn's.

use flyby_animation::date::DAY;
use flyby_base::asset::AssetId;
use flyby_passes::{ProfileSpan, RingSheet, Spoke, Spokes};
use flyby_picture::RingMatter;
use glam::DAffine3;

use super::{Body, saturn_rings};

const STEPS: usize = 8192;

/// Each ring's middle radius and width in km, and its normal optical depth.
const URANUS: [[f64; 3]; 10] = [
    [41_837.0, 1.6, 0.3],
    [42_234.0, 2.0, 0.5],
    [42_571.0, 2.5, 0.3],
    [44_718.0, 7.0, 0.4],
    [45_661.0, 8.0, 0.3],
    [47_176.0, 2.0, 0.4],
    [47_627.0, 3.0, 1.5],
    [48_300.0, 5.0, 0.5],
    [50_024.0, 2.0, 0.1],
    [51_149.0, 58.0, 1.5],
];
const NEPTUNE: [[f64; 3]; 5] = [
    [41_900.0, 2000.0, 1e-4],
    [53_200.0, 113.0, 0.006],
    [55_200.0, 4000.0, 1e-4],
    [57_200.0, 100.0, 5e-4],
    [62_933.0, 35.0, 0.03],
];

pub(crate) struct RingSystem {
    planet: &'static str,
    pub inner: f64,
    pub outer: f64,
    /// The share of it that is dust.
    pub dust: f32,
    rings: &'static [[f64; 3]],
    /// These rings are as dark as soot. They are exposed for longer, as in every photograph of them.
    albedo: f64,
}

const SYSTEMS: [RingSystem; 3] = [
    RingSystem {
        planet: "saturn",
        inner: saturn_rings::INNER,
        outer: saturn_rings::OUTER,
        dust: 0.0,
        rings: &[],
        albedo: 1.0,
    },
    RingSystem { planet: "uranus", inner: 41_500.0, outer: 51_400.0, dust: 0.1, rings: &URANUS, albedo: 1.0 },
    RingSystem { planet: "neptune", inner: 40_500.0, outer: 63_200.0, dust: 0.6, rings: &NEPTUNE, albedo: 20.0 },
];

pub(crate) fn of(body: &Body) -> Option<&'static RingSystem> {
    SYSTEMS.iter().find(|system| system.planet == body.name)
}

/// What makes the built-in profile of this name.
pub fn ring_profile(name: &str) -> Option<impl Fn() -> Vec<RingMatter>> {
    let system = SYSTEMS.iter().find(|system| name.strip_suffix("-rings") == Some(system.planet))?;
    Some(|| {
        if system.rings.is_empty() {
            saturn_rings::generate()
        } else {
            (0..STEPS).map(|step| system.matter(step)).collect()
        }
    })
}

impl RingSystem {
    fn matter(&self, step: usize) -> RingMatter {
        let width = (self.outer - self.inner) / STEPS as f64;
        let from = self.inner + step as f64 * width;
        let within = |&[middle, wide, depth]: &[f64; 3]| {
            depth * ((from + width).min(middle + wide / 2.0) - from.max(middle - wide / 2.0)).max(0.0) / width
        };
        RingMatter { depth: self.rings.iter().map(within).sum(), albedo: self.albedo, redness: self.dust.into() }
    }

    /// In the radii of the planet, whose unit sphere has this pose.
    pub fn sheet(&self, planet: &Body, pose: DAffine3) -> RingSheet {
        let inner = self.inner / planet.radius();
        let outer = self.outer / planet.radius();
        let table = AssetId::builtin(&format!("{}-rings", self.planet));
        RingSheet { pose, inner, outer, depth: 1.0, opacity: 1.0, profile: Some(ProfileSpan { table, inner, outer }) }
    }
}

/// Spokes form straight, in the B ring, and only under a low sun: `sun` is the sine of its height. When and where each
/// forms is invented.
pub(crate) fn spokes(planet: &Body, time: f64, sun: f64, strength: f64) -> Option<Spokes> {
    const EVERY: f64 = 1300.0;
    const LIFE: f64 = 14.0 * EVERY;
    let strength = strength * ((0.3 - sun.abs()) * 10.0).clamp(0.0, 1.0);
    let globe = planet.globe.as_ref().filter(|_| planet.name == saturn_rings::PLANET && strength > 0.0)?;
    let seconds = (time - flyby_animation::date::J2000) * DAY;
    let radius = planet.radius();
    let spoke = |number: i64| {
        let mut random = fastrand::Rng::with_seed(xxhash_rust::xxh3::xxh3_64(&number.to_le_bytes()));
        let age = seconds - number as f64 * EVERY;
        let middle = 108_000.0 + 5000.0 * random.f64();
        // It comes up in minutes, and fades over hours.
        let life = (age / 1500.0).min(1.0) * (1.0 - age / LIFE).max(0.0);
        Spoke {
            longitude: random.f32() * std::f32::consts::TAU,
            age: age as f32,
            width: 0.015 + 0.045 * random.f32(),
            radius: (middle / radius) as f32,
            length: ((3500.0 + 3000.0 * random.f64()) / radius) as f32,
            strength: (strength * life * (0.3 + 0.25 * random.f64())) as f32,
        }
    };
    let newest = (seconds / EVERY).floor() as i64;
    Some(Spokes {
        orbit: (globe.gm / radius.powi(3)).sqrt() as f32,
        spin: (globe.rotation.degrees_a_day().to_radians() / DAY) as f32,
        all: (newest - (LIFE / EVERY) as i64 + 1..=newest).map(spoke).collect(),
    })
}
