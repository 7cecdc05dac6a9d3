//! A whole picture in memory, for the operations that need more than a band.

use std::sync::LazyLock;

use flyby_base::Cached;
use glam::{Vec2, Vec4};

use super::{linear_from_srgb, srgb_from_linear};

const STEPS: usize = 4096;

#[derive(Clone)]
pub struct Raster {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<Vec4>,
    /// The pixels are sRGB levels with straight alpha, as heights are, and not premultiplied light.
    is_levels: bool,
}

fn table(of: fn(f32) -> f32) -> Vec<f32> {
    (0..STEPS + 2).map(|step| of(step as f32 / STEPS as f32)).collect()
}

fn read(table: &[f32], at: f32) -> f32 {
    let place = at.clamp(0.0, 1.0) * STEPS as f32;
    let index = place as usize;
    table[index] + (table[index + 1] - table[index]) * (place - index as f32)
}

impl Raster {
    pub fn of_light(width: usize, height: usize, pixels: Vec<Vec4>) -> Self {
        Self { width, height, pixels, is_levels: false }
    }

    pub fn from_rgba16(width: usize, height: usize, rgba: &[[u16; 4]]) -> Self {
        let pixels = rgba.iter().map(|pixel| Vec4::from(pixel.map(f32::from)) / 65535.0).collect();
        Self { width, height, pixels, is_levels: true }
    }

    pub fn into_rgba16(mut self) -> Vec<[u16; 4]> {
        let quantized = |levels: &Vec4| (*levels * 65535.0 + 0.5).to_array().map(|level| level as u16);
        self.levels().pixels.iter().map(quantized).collect()
    }

    pub fn light(&mut self) -> &mut Self {
        static LIGHT: LazyLock<Vec<f32>> = LazyLock::new(|| table(linear_from_srgb));
        if std::mem::take(&mut self.is_levels) {
            let table = &**LIGHT;
            self.pixels.iter_mut().for_each(|pixel| {
                *pixel = pixel.truncate().map(|level| read(table, level)).extend(1.0) * pixel.w.clamp(0.0, 1.0);
            });
        }
        self
    }

    pub fn levels(&mut self) -> &mut Self {
        // By the root of the light, in which the curve is nearly straight.
        static LEVELS: LazyLock<Vec<f32>> = LazyLock::new(|| table(|root| srgb_from_linear(root * root)));
        if !std::mem::replace(&mut self.is_levels, true) {
            let table = &**LEVELS;
            for pixel in &mut self.pixels {
                let alpha = pixel.w.min(1.0);
                let level = |light: f32| read(table, light.max(0.0).sqrt());
                *pixel = if pixel.w > 1e-6 { (pixel.truncate() / alpha).map(level).extend(alpha) } else { Vec4::ZERO };
            }
        }
        self
    }

    pub fn is_levels(&self) -> bool {
        self.is_levels
    }

    pub fn size(&self) -> Vec2 {
        Vec2::new(self.width as f32, self.height as f32)
    }

    /// Between the four pixels around a point, which counts from the top left corner. The edges go on outwards.
    pub fn at(&self, point: Vec2) -> Vec4 {
        let place = (point - 0.5).min(self.size() - 1.0).max(Vec2::ZERO);
        let x = place.x as usize;
        let y = place.y as usize;
        let share = place.fract();
        let row = |y: usize| {
            self.pixels[y * self.width + x].lerp(self.pixels[y * self.width + (x + 1).min(self.width - 1)], share.x)
        };
        row(y).lerp(row((y + 1).min(self.height - 1)), share.y)
    }

    /// The mean over a box of pixels about a point. What lies outside the picture is clear, unless it wraps sideways.
    pub fn over(&self, point: Vec2, across: Vec2, down: Vec2, wraps: bool) -> Vec4 {
        let [columns, rows] = [across, down].map(|step| (step.length() - 0.01).ceil().clamp(1.0, 16.0) as u32);
        let sample = |index: u32| {
            let mut at = point
                + across * (((index % columns) as f32 + 0.5) / columns as f32 - 0.5)
                + down * (((index / columns) as f32 + 0.5) / rows as f32 - 0.5);
            at.x = if wraps { at.x.rem_euclid(self.width as f32) } else { at.x };
            if at.cmpge(Vec2::ZERO).all() && at.cmple(self.size()).all() { self.at(at) } else { Vec4::ZERO }
        };
        (0..columns * rows).map(sample).sum::<Vec4>() / (columns * rows) as f32
    }
}

impl Cached for Raster {
    fn bytes(&self) -> usize {
        size_of_val(&self.pixels[..])
    }
}
