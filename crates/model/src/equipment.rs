//! The lights and cameras of a model. Each rides on a node, and points along its -z.

use flyby_passes::solids::{Beam, Light, LightSource};
use flyby_passes::{Lens, reach};
use glam::{DAffine3, DMat3, DVec3, Vec3};
use serde::{Deserialize, Serialize};

use crate::Model;

/// Blender writes a watt of light as this many lumens.
const LUMENS_IN_WATT: f32 = 683.0;
/// Lights that would make a white model brighter than this are dimmed.
const BRIGHTEST: f32 = 4.0;
/// A bulb has no size, and would be infinitely bright. It stops getting brighter within this share of the model's size.
const BULB: f64 = 0.01;
/// A parallel view is shown as a perspective one of this many degrees, from far off.
const PARALLEL_FOV: f64 = 0.5;

#[derive(Clone, Serialize, Deserialize)]
pub struct Lamp {
    pub node: usize,
    /// What a white surface that faces it shows, from one unit off unless it is a sun.
    pub color: Vec3,
    pub is_sun: bool,
    pub range: Option<f64>,
    /// The cosines at which a spot starts to fade, and has faded.
    pub cone: Option<[f64; 2]>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Viewfinder {
    pub name: String,
    pub node: usize,
    /// Its vertical field of view in degrees, or if it is parallel, half of the height that it sees.
    pub size: f64,
    pub is_parallel: bool,
}

impl Model {
    /// Its lights, strongest first, for nodes in these poses. `placing` takes the model's space to the camera's.
    pub fn lights(&self, poses: &[DAffine3], placing: DAffine3) -> Vec<Light> {
        let centre = self.figures.min.midpoint(self.figures.max);
        let size = self.figures.min.distance(self.figures.max).max(1e-30);
        // Files measure light in three ways, so the exposure is set by the model at rest, where it cannot flicker.
        let resting = self.poses(&self.at_rest());
        let at_centre = |lamp: &Lamp| {
            let distance = resting[lamp.node].translation.distance(centre).max(size / 4.0);
            lamp.color.max_element() / if lamp.is_sun { 1.0 } else { (distance * distance) as f32 }
        };
        let total: f32 = self.lights.iter().map(at_centre).sum();
        let exposure = match total {
            ..=BRIGHTEST => 1.0,
            _ if (0.1..=BRIGHTEST).contains(&(total / LUMENS_IN_WATT)) => 1.0 / LUMENS_IN_WATT,
            _ => 1.0 / total,
        };
        let light = |lamp: &Lamp| {
            let pose = placing * poses[lamp.node];
            let toward = pose.matrix3.z_axis.try_normalize()?;
            let scale = reach(&placing);
            let point = LightSource::Point {
                position: pose.translation,
                radius: 0.0,
                reach: Some(BULB * size * scale),
                range: lamp.range.map(|range| range * scale),
                beam: lamp.cone.map(|[inner, outer]| Beam { axis: -toward, inner, outer }),
            };
            let (source, gain) = match lamp.is_sun {
                true => (LightSource::Sun { toward, radius: 0.0 }, 1.0),
                false => (point, (BULB * size).powi(-2) as f32),
            };
            let color = lamp.color * exposure * gain;
            (pose.is_finite() && color.is_finite())
                .then(|| Light { is_of_model: true, ..Light::new(source, color, true) })
        };
        let mut lamps: Vec<&Lamp> = self.lights.iter().collect();
        flyby_base::Ordered::order_by(&mut lamps[..], |a, b| at_centre(b).total_cmp(&at_centre(a)));
        lamps.into_iter().filter_map(light).collect()
    }

    /// A camera's lens, the transform into its space, and its distance from the model. `placing` moves the model.
    pub fn view(&self, camera: &Viewfinder, poses: &[DAffine3], placing: DAffine3) -> Option<(Lens, DAffine3, f64)> {
        let pose = placing * poses[camera.node];
        let back = pose.matrix3.z_axis.try_normalize()?;
        let right = pose.matrix3.y_axis.cross(back).try_normalize()?;
        let centre = placing.transform_point3(self.figures.min.midpoint(self.figures.max));
        let mut eye = pose.translation;
        let mut degrees = camera.size;
        if camera.is_parallel {
            let distance = camera.size * reach(&placing) / libm::tan(PARALLEL_FOV.to_radians() / 2.0);
            eye += back * (distance - (eye - centre).dot(back));
            degrees = PARALLEL_FOV;
        }
        let turn = DMat3::from_cols(right, back.cross(right), back).transpose();
        let from_world = DAffine3::from_mat3_translation(turn, turn * -eye);
        from_world.is_finite().then(|| (Lens::Fov(degrees), from_world, DVec3::distance(eye, centre).max(1e-9)))
    }
}
