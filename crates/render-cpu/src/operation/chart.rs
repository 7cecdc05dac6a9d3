//! Where a picture's pixels lie: on a plane, or on the unit sphere.

use std::f32::consts::{PI, TAU};
use std::ops::Range;

use flyby_passes::FLAT_HEIGHT;
use flyby_picture::Raster;
use glam::{Vec2, Vec3};

pub(super) struct Chart {
    pub width: usize,
    pub height: usize,
    pub globe: bool,
    /// On a globe, the cosine and sine of each column's longitude and each row's latitude.
    columns: Vec<Vec2>,
    rows: Vec<Vec2>,
}

/// The point of the unit sphere at a longitude and a latitude, in degrees.
pub(super) fn on_globe(place: Vec2) -> Vec3 {
    let [around, up] = place.to_array().map(|degrees| Vec2::from_angle(degrees.to_radians()));
    Vec3::new(around.y * up.x, up.y, around.x * up.x)
}

impl Chart {
    pub fn new(&Raster { width, height, .. }: &Raster, globe: bool) -> Self {
        let turns = |count: usize, whole: f32| {
            let turn = |index: usize| Vec2::from_angle(((index as f32 + 0.5) / count as f32 - 0.5) * whole);
            if globe { (0..count).map(turn).collect() } else { Vec::new() }
        };
        Self { width, height, globe, columns: turns(width, TAU), rows: turns(height, -PI) }
    }

    /// The flat units in one unit of its points.
    pub fn units(&self) -> f32 {
        if self.globe { FLAT_HEIGHT as f32 / PI } else { 1.0 }
    }

    /// The height of a pixel.
    pub fn pixel(&self) -> f32 {
        (if self.globe { PI } else { FLAT_HEIGHT as f32 }) / self.height as f32
    }

    #[inline]
    pub fn point(&self, x: usize, y: usize) -> Vec3 {
        if self.globe {
            return Vec3::new(self.columns[x].y * self.rows[y].x, self.rows[y].y, self.columns[x].x * self.rows[y].x);
        }
        Vec3::new(x as f32 + 0.5 - self.width as f32 / 2.0, self.height as f32 / 2.0 - y as f32 - 0.5, 0.0)
            * self.pixel()
    }

    pub fn points(&self) -> impl Iterator<Item = Vec3> {
        (0..self.height).flat_map(move |y| (0..self.width).map(move |x| self.point(x, y)))
    }

    /// Columns and rows that hold all within `reach` of a point. On a globe, columns may count on past the width.
    pub fn around(&self, centre: Vec3, reach: f32) -> [Range<usize>; 2] {
        let width = self.width as f32;
        let height = self.height as f32;
        let span = |middle: f32, half: f32, most: f32| {
            (middle - half).min(most) as usize..(middle + half + 1.0).min(most) as usize
        };
        if !self.globe {
            let [x, y, half] = [centre.x, centre.y, reach].map(|length| length / self.pixel());
            return [span(width / 2.0 + x, half, width), span(height / 2.0 - y, half, height)];
        }
        let latitude = libm::asinf(centre.y.clamp(-1.0, 1.0));
        let longitude = libm::atan2f(centre.x, centre.z);
        let columns = match latitude.abs() + reach < PI / 2.0 - 0.01 {
            true => span(
                (longitude / TAU + 1.5) * width,
                libm::asinf(libm::sinf(reach) / libm::cosf(latitude)) / TAU * width,
                3.0 * width,
            ),
            false => 0..self.width,
        };
        [columns, span((0.5 - latitude / PI) * height, reach / self.pixel(), height)]
    }
}
