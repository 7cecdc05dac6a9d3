//! Lights, and what each sends to a point.

use flyby_passes::solids::{Light, LightSource};
use flyby_picture::lanes::{Lanes, Lanes3, splat};
use glam::Vec2;

use super::view::CameraSpace;
use crate::Sample;

/// How many ways neighbouring pixels have of spreading their samples over a light.
pub(super) const SPREADS: usize = 64;

/// A light in the view's units.
pub(super) struct Lamp {
    pub source: LightSource,
    pub color: Lanes3,
    pub shadows: bool,
    /// Where on the light this sample's shadow rays aim, if the frame has many.
    pub spread: Option<[Vec2; SPREADS]>,
}

impl Lamp {
    pub fn all(lights: &[Light], view: &CameraSpace, sample: Option<Sample>) -> Vec<Self> {
        let lamp = |(light, order): (&Light, u32)| {
            let mut source = light.source;
            if let LightSource::Point { position, radius, reach, .. } = &mut source {
                *position /= view.scale;
                *radius /= view.scale;
                *reach = reach.map(|reach| reach / view.scale);
            }
            let shadows = light.shadows && (sample.is_some() || !matches!(source, LightSource::Sky { .. }));
            Self {
                source,
                color: light.color.into(),
                shadows,
                spread: sample.filter(|_| shadows).map(|sample| sample.on_discs(order)),
            }
        };
        lights.iter().zip(2..).filter(|(light, _)| light.color.max_element() > 0.0).map(lamp).collect()
    }

    /// The tangent of its angular radius.
    #[inline(always)]
    pub fn radius_from(&self, point: Lanes3) -> Lanes {
        match self.source {
            LightSource::Sun { radius, .. } => splat(radius as f32),
            LightSource::Point { position, radius, .. } if radius > 0.0 => {
                radius as f32 / ((Lanes3::from(position) - point).length() + 1e-30)
            }
            _ => Lanes::ZERO,
        }
    }
}
