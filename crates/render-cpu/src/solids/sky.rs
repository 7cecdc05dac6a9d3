//! The light that comes from all around, without the lamps that were taken out of it.

use std::sync::Arc;

use flyby_base::Result;
use flyby_passes::solids::{Light, LightSource};
use flyby_picture::lanes::{LaneMap, Lanes, Lanes3, ONE, mix, smoothstep, splat};
use flyby_picture::{Harmonics, KeyLight, LaneHarmonics, Panorama};
use glam::{DAffine3, Mat3, Vec3};

use crate::draw::Setup;

/// Under a plain sky, the ground is this bright beside the sky overhead.
pub const GROUND: f32 = 0.35;

pub enum Picture {
    Plain { up: Lanes3 },
    Panorama { panorama: Arc<Panorama>, turn: Box<LaneMap>, keys: Vec<KeyLight> },
}

pub struct Sky {
    pub picture: Picture,
    pub color: Lanes3,
    /// Its light in each direction, smoothed; and what a white matt surface makes of that.
    pub smoothed: LaneHarmonics,
    pub on_matt: LaneHarmonics,
    pub shadows: bool,
}

pub struct Skies(pub Vec<Sky>);

impl Skies {
    pub fn new(lights: &[Light], setup: &Setup) -> Result<Self> {
        let mut skies = Vec::new();
        for &Light { ref source, color, shadows, .. } in lights.iter().filter(|light| light.color.max_element() > 0.0) {
            let (picture, harmonics, turn) = match source {
                LightSource::Sky { up } => {
                    let harmonics = Harmonics::graded(GROUND.midpoint(1.0), up.as_vec3() * (0.75 * (1.0 - GROUND)));
                    (Picture::Plain { up: (*up).into() }, harmonics, Mat3::IDENTITY)
                }
                LightSource::Panorama { image, turn } => {
                    let panorama = setup.panorama(image)?;
                    let harmonics = panorama.harmonics;
                    let back = turn.transpose().as_mat3();
                    let seen =
                        |key: &KeyLight| KeyLight { toward: back * key.toward, color: key.color * color, ..*key };
                    let keys = panorama.keys.iter().map(seen).collect();
                    let lanes = Box::new(LaneMap::new(DAffine3::from_mat3(*turn)));
                    (Picture::Panorama { panorama, turn: lanes, keys }, harmonics, turn.as_mat3())
                }
                LightSource::Sun { .. } | LightSource::Point { .. } => continue,
            };
            let smoothed = harmonics.for_lanes(turn, color);
            let on_matt = harmonics.on_matt().for_lanes(turn, color);
            skies.push(Sky { picture, color: color.into(), smoothed, on_matt, shadows });
        }
        Ok(Self(skies))
    }

    /// Each lamp of a panorama, its place among those of that panorama, and whether it casts shadows.
    pub fn keys(&self) -> impl Iterator<Item = (KeyLight, usize, bool)> {
        self.0.iter().flat_map(|sky| {
            let keys = if let Picture::Panorama { keys, .. } = &sky.picture { &keys[..] } else { &[] };
            keys.iter().zip(0..).map(|(key, rank)| (*key, rank, sky.shadows))
        })
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether solids hide any of them from each other.
    pub fn cast_shadows(&self) -> bool {
        self.0.iter().any(|sky| sky.shadows)
    }

    /// What a white matt surface shows of them, if it gets the share `open` of those that cast shadows.
    #[inline(always)]
    pub fn on_matt(&self, normal: Lanes3, open: Lanes) -> Lanes3 {
        let mut sum = Lanes3::default();
        for sky in &self.0 {
            let own = match sky.picture {
                Picture::Plain { .. } => sky.on_matt.graded_at(normal),
                Picture::Panorama { .. } => sky.on_matt.at(normal),
            };
            sum = sum + own * if sky.shadows { open } else { ONE };
        }
        sum
    }

    /// The light that a ray from a matt surface finds, of the skies that cast shadows.
    #[inline(always)]
    pub fn smoothed(&self, direction: Lanes3) -> Lanes3 {
        let shadowing = self.0.iter().filter(|sky| sky.shadows);
        shadowing.fold(Lanes3::default(), |sum, sky| sum + sky.smoothed.at(direction))
    }

    /// What a mirror of this roughness shows in a direction.
    #[inline(always)]
    pub fn reflected(&self, direction: Lanes3, rough: Lanes) -> Lanes3 {
        let mut sum = Lanes3::from(Vec3::ZERO);
        for sky in &self.0 {
            let light = match &sky.picture {
                Picture::Plain { up } => {
                    let above = smoothstep(direction.dot(*up) / (rough * rough * 2.6 + rough * 0.4 + 0.02) + 0.5);
                    Lanes3::even(mix(splat(GROUND), ONE, above))
                }
                Picture::Panorama { panorama, turn, .. } => panorama.reflected(turn.vector(direction), rough),
            };
            sum = sum + light * sky.color;
        }
        sum
    }
}
