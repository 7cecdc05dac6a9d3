//! From camera space to pixels.

use glam::{DAffine3, DVec2, DVec3};
use serde::{Deserialize, Serialize};

/// The height of a flat layer, in its own units.
pub const FLAT_HEIGHT: f64 = 1080.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Lens {
    /// Parallel projection along z, `FLAT_HEIGHT` units high.
    #[default]
    Flat,
    /// Perspective, by vertical field of view in degrees.
    Fov(f64),
}

impl Lens {
    /// Pixels for one unit of a flat layer, or for one unit seen from a distance of one.
    pub fn focal(self, height: f64) -> f64 {
        match self {
            Self::Flat => height / FLAT_HEIGHT,
            Self::Fov(degrees) => height / 2.0 / libm::tan(degrees.to_radians() / 2.0),
        }
    }

    /// How much smaller things look at `point` than `focal` says. Not above 0 behind the camera.
    pub fn depth(self, point: DVec3) -> f64 {
        if self == Self::Flat { 1.0 } else { -point.z }
    }

    /// Whether any of a sphere, or of `margin` flat units around it, may be in a picture of this aspect.
    pub fn sees(self, centre: DVec3, radius: f64, aspect: f64, margin: f64) -> bool {
        let half = DVec2::new(aspect, 1.0) * FLAT_HEIGHT / 2.0 + margin;
        let beyond_edge = |axis: usize| match self {
            Self::Flat => centre[axis].abs() - half[axis],
            Self::Fov(_) => DVec2::new(self.focal(FLAT_HEIGHT), half[axis])
                .normalize()
                .dot(DVec2::new(centre[axis].abs(), centre.z)),
        };
        (0..2).all(|axis| beyond_edge(axis) < radius)
    }

    /// The pixel position of a point, multiplied by its depth; and that depth.
    pub fn project(self, point: DVec3, size: DVec2) -> DVec3 {
        let depth = self.depth(point);
        (size / 2.0 * depth + DVec2::new(point.x, -point.y) * self.focal(size.y)).extend(depth)
    }
}

pub fn invert(pose: DAffine3) -> Option<DAffine3> {
    let determinant = pose.matrix3.determinant();
    (determinant.is_normal() && pose.is_finite()).then(|| pose.inverse()).filter(DAffine3::is_finite)
}

/// The longest of an object's three axes.
pub fn reach(pose: &DAffine3) -> f64 {
    let axes = pose.matrix3;
    axes.x_axis.length().max(axes.y_axis.length()).max(axes.z_axis.length())
}
