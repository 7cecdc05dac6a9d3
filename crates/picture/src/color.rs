//! Colours as users write them.

use std::fmt;

use glam::Vec4;

/// sRGB components and straight alpha, each from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color(pub [f64; 4]);

impl Color {
    pub const WHITE: Self = Self([1.0; 4]);
    pub const BLACK: Self = Self([0.0, 0.0, 0.0, 1.0]);

    /// Reads `#rrggbb` and its relatives, a CSS name, or `none`.
    pub fn parse(word: &str) -> Option<Self> {
        let word = word.to_ascii_lowercase();
        if word == "none" || word == "transparent" {
            return Some(Self([0.0; 4]));
        }
        // The library also takes bare hex digits, which here would turn names like "face" into colours.
        if !word.starts_with('#') && word.chars().all(|c| c.is_ascii_hexdigit()) {
            return None;
        }
        Some(Self::from_levels(csscolorparser::parse(&word).ok()?.to_rgba8()))
    }

    pub fn from_levels(levels: [u8; 4]) -> Self {
        Self(levels.map(|level| f64::from(level) / 255.0))
    }

    pub fn levels(self) -> [u8; 4] {
        self.0.map(|part| (part * 255.0).round() as u8)
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        csscolorparser::NAMED_COLORS.keys().map(|name| name.as_str())
    }

    /// The colour as flat art takes it, with its alpha multiplied by `opacity`.
    pub fn flat(self, opacity: f64) -> Vec4 {
        let parts = Vec4::from(self.0.map(|part| part.clamp(0.0, 1.0) as f32));
        parts.with_w(parts.w * opacity as f32)
    }

    /// Linear light, premultiplied by the colour's own alpha and by `opacity`.
    pub fn linear(self, opacity: f64) -> Vec4 {
        let [r, g, b, a] = self.0.map(|part| part.clamp(0.0, 1.0) as f32);
        Vec4::new(linear_from_srgb(r), linear_from_srgb(g), linear_from_srgb(b), 1.0) * (a * opacity as f32)
    }
}

impl fmt::Display for Color {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let [r, g, b, a] = self.levels();
        write!(out, "#{r:02x}{g:02x}{b:02x}")?;
        if a == 255 { Ok(()) } else { write!(out, "{a:02x}") }
    }
}

pub fn linear_from_srgb(part: f32) -> f32 {
    if part <= 0.04045 { part / 12.92 } else { libm::powf((part + 0.055) / 1.055, 2.4) }
}

pub fn srgb_from_linear(light: f32) -> f32 {
    if light <= 0.003_130_8 { light.max(0.0) * 12.92 } else { 1.055 * libm::powf(light.min(1.0), 1.0 / 2.4) - 0.055 }
}

/// Converts premultiplied linear light to 16-bit sRGB with straight alpha.
pub fn deep_levels(light: Vec4) -> [u16; 4] {
    let level = |part: f32| (part * 65535.0 + 0.5) as u16;
    let straight = if level(light.w) == 0 { Vec4::ZERO } else { light / light.w.min(1.0) };
    let [red, green, blue] = straight.truncate().to_array().map(|part| level(srgb_from_linear(part)));
    [red, green, blue, level(light.w)]
}
