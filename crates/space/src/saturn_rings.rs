//! The radial profile of Saturn's rings.
//!
//! Rings, gaps, ringlets and plateaus are at their measured radii, and waves at their moons' resonances. The banding
//! in between is seeded noise of the right strength for each ring.

use flyby_base::asset::AssetId;
use flyby_base::table;
use flyby_picture::RingMatter;
use flyby_picture::noise::{along, octaves};
use serde::Deserialize;

pub const PLANET: &str = "saturn";
pub const NAME: &str = "saturn-rings";
/// The radii that the profile spans, in km.
pub const INNER: f64 = 66_900.0;
pub const OUTER: f64 = 140_700.0;
/// The bright rings, from the inner edge of C to the outer edge of A.
pub const BRIGHT: (f64, f64) = (74_491.0, 136_770.0);

const STEPS: usize = 16_384;
/// Samples in each step, since some gaps are narrower than one.
const SAMPLES: usize = 4;

/// At some radii: albedo, redness, and the strength of the banding in depth and in albedo.
const CHARACTER: [(f64, [f64; 4]); 13] = [
    (INNER, [0.2, 0.2, 0.3, 0.0]),
    (74_491.0, [0.15, 0.35, 0.3, 0.1]),
    (90_600.0, [0.24, 0.5, 0.22, 0.1]),
    (92_200.0, [0.44, 0.8, 0.16, 0.08]),
    (98_500.0, [0.58, 0.9, 0.2, 0.11]),
    (101_000.0, [0.78, 1.0, 0.5, 0.16]),
    (109_000.0, [0.98, 0.95, 0.4, 0.14]),
    (117_500.0, [0.88, 0.85, 0.4, 0.15]),
    (117_700.0, [0.16, 0.45, 0.25, 0.1]),
    (121_700.0, [0.26, 0.5, 0.1, 0.06]),
    (122_300.0, [0.76, 0.85, 0.12, 0.08]),
    (127_000.0, [0.58, 0.78, 0.05, 0.045]),
    (OUTER, [0.5, 0.6, 0.05, 0.05]),
];

#[derive(Deserialize)]
struct Feature {
    inner_km: f64,
    outer_km: f64,
    tau_inner: f64,
    tau_outer: f64,
}

#[derive(Deserialize)]
struct Resonance {
    moon: String,
    wave: String,
    order: u32,
    radius_km: f64,
}

pub fn profile() -> AssetId {
    AssetId::builtin(NAME)
}

fn character(radius: f64) -> [f64; 4] {
    let next = CHARACTER.partition_point(|row| row.0 <= radius).clamp(1, CHARACTER.len() - 1);
    let (from, near) = CHARACTER[next - 1];
    let (to, far) = CHARACTER[next];
    std::array::from_fn(|part| near[part] + (far[part] - near[part]) * (radius - from) / (to - from))
}

impl Resonance {
    /// The wave's share of the local depth: a train of crests, ever closer and weaker.
    fn ripple(&self, radius: f64) -> f64 {
        let strong = self.moon == "Janus" || (self.moon == "Mimas" && self.order <= 2);
        let (length, strength) = if strong { (420.0, 0.7) } else { (110.0, 0.45 / f64::from(self.order)) };
        let along = (radius - self.radius_km) * if self.wave == "bending" { -1.0 } else { 1.0 } / length;
        if !(0.0..1.0).contains(&along) {
            return 0.0;
        }
        // The waves also stir up fresh ice, which leaves a brighter band around them.
        strength * 6.75 * along * (1.0 - along) * (1.0 - along) * (0.4 + libm::cos(along * along * length / 6.0))
    }
}

pub fn generate() -> Vec<RingMatter> {
    let features: Vec<Feature> = table!("rings/saturn_features.csv");
    let resonances: Vec<Resonance> = table!("rings/saturn_resonances.csv");
    let width = (OUTER - INNER) / STEPS as f64;
    let tabled_depth = |radius: f64| {
        let feature = features.iter().rev().find(|feature| (feature.inner_km..feature.outer_km).contains(&radius));
        feature.map_or(0.0, |feature| {
            feature.tau_inner
                + (feature.tau_outer - feature.tau_inner) * (radius - feature.inner_km)
                    / (feature.outer_km - feature.inner_km)
        })
    };
    let matter = |step: usize| {
        let radius = INNER + (step as f64 + 0.5) * width;
        let banding = |seed: u32| {
            f64::from(octaves(7, 0.85, |frequency, octave| along(radius as f32 / 1500.0 * frequency, seed + octave)))
        };
        let [albedo, redness, in_depth, in_albedo] = character(radius);
        let bands = banding(40);
        let ripple = resonances.iter().map(|wave| wave.ripple(radius)).sum::<f64>();
        let gain = libm::exp(in_depth * bands + ripple);
        let sample = |at: usize| radius + ((at as f64 + 0.5) / SAMPLES as f64 - 0.5) * width;
        let passed: f64 = (0..SAMPLES).map(|at| libm::exp(-gain * tabled_depth(sample(at)))).sum();
        RingMatter {
            depth: -libm::log(passed / SAMPLES as f64),
            albedo: albedo * (1.0 + in_albedo * (0.8 * bands + 0.7 * banding(60)) + 0.3 * ripple),
            redness: redness * (1.0 + 0.09 * bands),
        }
    };
    (0..STEPS).map(matter).collect()
}
