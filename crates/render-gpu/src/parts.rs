//! The pieces of WGSL that many shaders share, each with what it needs declared.

use flyby_picture::panorama::{BIAS, LAST_WITH_KEYS, MANTISSA_BITS, MOST_MANTISSA, STEPS};
use flyby_picture::tone::{LOWEST_KNEE, PALING};
use flyby_render_cpu::rays;
use glam::{DVec2, DVec3, Vec2, Vec3};

use crate::cover::Head;
use crate::images::Image;
use crate::record::Declarations;

pub struct Part {
    pub text: &'static str,
    pub declare: fn(&mut Declarations),
}

/// A part from a file beside the caller's.
macro_rules! part {
    ($file:literal) => {
        $crate::parts::part!($file, |_| {})
    };
    ($file:literal, $declare:expr) => {
        $crate::parts::Part { text: include_str!($file), declare: $declare }
    };
}

pub(crate) use part;

records! {
    /// The rows of the frame that are being painted.
    pub struct Strip {
        frame: Vec2,
        top: f32,
        rows: f32,
    }

    /// A ray is its direction and its moment, which are both linear in the place of its pixel.
    pub struct Ray {
        direction: Vec3,
        moment: Vec3,
    }

    pub struct Rays {
        at_anchor: Ray,
        per_column: Ray,
        per_row: Ray,
        eye: Vec3,
        has_eye: u32,
        /// A pixel near the object, from which the others are counted so that their numbers stay small.
        anchor: Vec2,
        reach: f32,
        pixel: f32,
        /// A pixel's width in the object's units: for each unit along a ray, unless the lens is flat.
        step_width: f32,
    }
}

impl From<(DVec3, DVec3)> for Ray {
    fn from((direction, moment): (DVec3, DVec3)) -> Self {
        Self { direction: direction.as_vec3(), moment: moment.as_vec3() }
    }
}

impl Rays {
    pub fn new(rays: &rays::Rays, size: DVec2) -> Self {
        // The anchor is where the moment is least, or as near to that as the frame reaches.
        let middle = size / 2.0;
        let [at_middle, across, down] =
            [rays.exact(middle.x, middle.y).1, rays.change(1.0, 0.0).1, rays.change(0.0, 1.0).1];
        let products =
            glam::DMat2::from_cols_array(&[across.dot(across), across.dot(down), across.dot(down), down.dot(down)]);
        let offset = products.inverse() * -DVec2::new(across.dot(at_middle), down.dot(at_middle));
        let anchor = if offset.is_finite() { (middle + offset).clamp(DVec2::ZERO, size).round() } else { middle };
        let (direction_step, moment_step) = rays.change(1.0, 0.0);
        Self {
            at_anchor: rays.exact(anchor.x, anchor.y).into(),
            per_column: rays.change(1.0, 0.0).into(),
            per_row: rays.change(0.0, 1.0).into(),
            eye: rays.eye.unwrap_or_default().as_vec3(),
            has_eye: rays.eye.is_some().into(),
            anchor: anchor.as_vec2(),
            reach: rays.reach,
            pixel: rays.pixel,
            step_width: if rays.eye.is_some() { direction_step } else { moment_step }.length() as f32,
        }
    }
}

/// The feature of a draw that takes part in a depth order. The features of each shader follow it.
pub const VEILED: u32 = 1;

pub const COMMON: Part = part!("common.wgsl", |all| {
    all.type_of::<Strip>();
    all.type_of::<Head>();
});

pub const COLOR: Part = part!("color.wgsl", |all| constants!(all; LOWEST_KNEE, PALING));

pub const SOURCES: Part = part!("sources.wgsl");

pub const IMAGES: Part = part!("images.wgsl", |all| {
    all.type_of::<Image>();
    constants!(all; MANTISSA_BITS, MOST_MANTISSA, BIAS);
});

pub const PANORAMA: Part = part!("panorama.wgsl", |all| constants!(all; STEPS, LAST_WITH_KEYS));

pub const VEILS: Part = part!("veils.wgsl", |all| constants!(all; VEILED));

pub const RAYS: Part = part!("rays.wgsl", |all| _ = all.type_of::<Rays>());
