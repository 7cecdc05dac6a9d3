//! From pixels back to rays.

use flyby_passes::{Lens, invert};
use flyby_picture::Depth;
use flyby_picture::lanes::{Lanes, Lanes3};
use glam::{DAffine3, DVec2, DVec3};

/// The rays through all pixels, in an object's own space.
///
/// A ray is its direction and its moment (origin × direction). Both are linear in the pixel position for either lens,
/// and the moment stays small near the object however far off the camera is, so 32 bits are enough per pixel.
pub struct Rays {
    /// Each is the change per column, the change per row, and the value at the top left corner.
    direction: [DVec3; 3],
    moment: [DVec3; 3],
    /// The camera, unless the lens is flat.
    pub eye: Option<DVec3>,
    /// The change per column and per row, ready for lanes.
    pub per_column: Ray,
    pub per_row: Ray,
    /// The depth in the camera's units that one length of a ray's direction covers.
    pub reach: f32,
    /// The width of a pixel at a depth of one.
    pub pixel: f32,
}

#[derive(Clone, Copy)]
pub struct Ray {
    pub direction: Lanes3,
    pub moment: Lanes3,
}

impl Ray {
    /// Where it enters the unit sphere, or else passes nearest to it.
    #[inline(always)]
    pub fn on_sphere(&self) -> Lanes3 {
        let per_square = Lanes::ONE / self.direction.dot(self.direction);
        let inside = (Lanes::ONE - self.moment.dot(self.moment) * per_square).fast_max(Lanes::ZERO);
        self.direction.cross(self.moment) * per_square - self.direction * (inside * per_square).sqrt()
    }

    /// This ray, moved by `count` times `step`.
    #[inline(always)]
    pub fn stepped(&self, step: &Ray, count: Lanes) -> Ray {
        Ray { direction: self.direction + step.direction * count, moment: self.moment + step.moment * count }
    }
}

impl Rays {
    /// `None` for an object squashed to nothing.
    pub fn new(lens: Lens, camera_from_object: DAffine3, size: DVec2) -> Option<Self> {
        let object_from_camera = invert(camera_from_object)?;
        let turn = object_from_camera.matrix3;
        let eye = object_from_camera.translation;
        let unit = 1.0 / turn.z_axis.length();
        let per_pixel = 1.0 / lens.focal(size.y);
        let screen = [DVec3::X, DVec3::NEG_Y, DVec3::new(-size.x, size.y, 0.0) / 2.0].map(|v| turn * v * per_pixel);
        let ahead = -turn.z_axis;

        let (direction, moment) = if lens == Lens::Flat {
            let origin = [screen[0], screen[1], screen[2] + eye];
            ([DVec3::ZERO, DVec3::ZERO, ahead * unit], origin.map(|part| part.cross(ahead * unit)))
        } else {
            let direction = [screen[0], screen[1], screen[2] + ahead].map(|part| part * unit);
            (direction, direction.map(|part| eye.cross(part)))
        };
        let step = |axis: usize| Ray { direction: direction[axis].into(), moment: moment[axis].into() };
        let eye = (lens != Lens::Flat).then_some(eye);
        Some(Self {
            direction,
            moment,
            eye,
            per_column: step(0),
            per_row: step(1),
            reach: unit as f32,
            pixel: per_pixel as f32,
        })
    }

    /// The direction and moment of the ray through a position in pixels.
    pub fn exact(&self, x: f64, y: f64) -> (DVec3, DVec3) {
        let at = |parts: &[DVec3; 3]| parts[0] * x + parts[1] * y + parts[2];
        (at(&self.direction), at(&self.moment))
    }

    /// The change in direction and moment for a move of (x, y) pixels.
    pub fn change(&self, x: f64, y: f64) -> (DVec3, DVec3) {
        (self.direction[0] * x + self.direction[1] * y, self.moment[0] * x + self.moment[1] * y)
    }

    /// The ray through the middle of a pixel, in every lane.
    pub fn through(&self, column: usize, row: usize) -> Ray {
        self.exact(column as f64 + 0.5, row as f64 + 0.5).into()
    }

    /// The depth of the place on each ray that is nearest to a point. `None` if the lens is flat.
    #[inline(always)]
    pub fn depth_of(&self, ray: &Ray, point: Lanes3) -> Option<Depth> {
        let lengths = (point - self.eye?.into()).dot(ray.direction) / ray.direction.dot(ray.direction);
        Some(Depth { along_axis: lengths * self.reach, pixel: self.pixel })
    }

    /// Where rays meet the object's x-z plane.
    #[inline(always)]
    pub fn meet_plane(&self, ray: &Ray) -> PlaneHit {
        let per_height = Lanes::ONE / ray.direction.y;
        let x = ray.moment.z * per_height;
        let z = -ray.moment.x * per_height;
        let slide = |step: &Ray| {
            [(step.moment.z - x * step.direction.y) * per_height, (-step.moment.x - z * step.direction.y) * per_height]
        };
        let side = self.eye.map_or(ray.direction.y, |eye| Lanes::splat(-eye.y as f32));
        let ahead = (side * per_height).simd_gt(Lanes::ZERO);
        PlaneHit { x, z, per_column: slide(&self.per_column), per_row: slide(&self.per_row), ahead }
    }
}

impl From<(DVec3, DVec3)> for Ray {
    fn from((direction, moment): (DVec3, DVec3)) -> Self {
        Self { direction: direction.into(), moment: moment.into() }
    }
}

pub struct PlaneHit {
    pub x: Lanes,
    pub z: Lanes,
    /// How x and z change from one pixel to the next.
    pub per_column: [Lanes; 2],
    pub per_row: [Lanes; 2],
    /// The lanes whose hit is in front of the camera.
    pub ahead: Lanes,
}

impl PlaneHit {
    /// The mean width of a pixel on the plane.
    #[inline(always)]
    pub fn footprint(&self) -> Lanes {
        let square = |[dx, dz]: [Lanes; 2]| dx * dx + dz * dz;
        ((square(self.per_column) + square(self.per_row)) * 0.5).sqrt()
    }

    /// The distance from the origin, and how it changes per column and per row.
    #[inline(always)]
    pub fn radius(&self) -> (Lanes, Lanes, Lanes) {
        let radius = (self.x * self.x + self.z * self.z).sqrt();
        let per_radius = Lanes::ONE / (radius + 1e-20);
        let change = |[dx, dz]: [Lanes; 2]| (self.x * dx + self.z * dz) * per_radius;
        (radius, change(self.per_column), change(self.per_row))
    }
}
