//! Brings an image's colours into sRGB, by its ICC profile.
//!
//! The library reads the profile. Its own transforms round differently on different processors, so they are not used.

use flyby_picture::{linear_from_srgb, srgb_from_linear};
use glam::{DMat3, Mat3, Vec3};
use image::DynamicImage;
use moxcms::{ColorProfile, DataColorSpace, ParametricCurve, ToneReprCurve};

/// The steps of the table from light to levels, which are even in the light's root.
const STEPS: usize = 4095;
/// The XYZ under D50 of sRGB's red, green and blue, as its ICC profile has them.
const SRGB_COLORANTS: [[f64; 3]; 3] =
    [[0.43607, 0.22249, 0.01392], [0.38515, 0.71687, 0.09708], [0.14307, 0.06061, 0.71410]];

struct Conversion {
    /// For each channel, the light of each level.
    curves: [[f32; 256]; 3],
    srgb_from_own: Mat3,
}

fn light_of(curve: &ToneReprCurve) -> Option<[f32; 256]> {
    let tabulated = |light: &dyn Fn(f32) -> f32| Some(std::array::from_fn(|level| light(level as f32 / 255.0)));
    match curve {
        ToneReprCurve::Parametric(parameters) => {
            let ParametricCurve { g, a, b, c, d, e, f } = ParametricCurve::new(parameters)?;
            tabulated(&|level| if level < d { c * level + f } else { libm::powf((a * level + b).max(0.0), g) + e })
        }
        ToneReprCurve::Lut(table) => match table[..] {
            [] => tabulated(&|level| level),
            [gamma] => tabulated(&|level| libm::powf(level, f32::from(gamma) / 256.0)),
            _ => tabulated(&|level| {
                let place = level * (table.len() - 1) as f32;
                let [from, to] = [place.floor(), place.ceil()].map(|index| f32::from(table[index as usize]) / 65535.0);
                from + (to - from) * place.fract()
            }),
        },
    }
}

impl Conversion {
    /// Gives nothing for a profile that is not a matrix and curves, such as a printer's.
    fn of(profile: &[u8]) -> Option<Self> {
        let profile = ColorProfile::new_from_slice(profile).ok()?;
        if profile.color_space == DataColorSpace::Gray {
            return Some(Self { curves: [light_of(profile.gray_trc.as_ref()?)?; 3], srgb_from_own: Mat3::IDENTITY });
        }
        let [red, green, blue] =
            [&profile.red_trc, &profile.green_trc, &profile.blue_trc].map(|curve| light_of(curve.as_ref()?));
        let colorants =
            [profile.red_colorant, profile.green_colorant, profile.blue_colorant].map(|own| [own.x, own.y, own.z]);
        let srgb_from_own =
            (DMat3::from_cols_array_2d(&SRGB_COLORANTS).inverse() * DMat3::from_cols_array_2d(&colorants)).as_mat3();
        (srgb_from_own.determinant() > 1e-3).then_some(Self { curves: [red?, green?, blue?], srgb_from_own })
    }

    fn changes_nothing(&self) -> bool {
        let is_srgb = |(light, level): (&f32, u8)| {
            (light - linear_from_srgb(f32::from(level) / 255.0)).abs() < 2e-4 + 2e-3 * light
        };
        self.srgb_from_own.abs_diff_eq(Mat3::IDENTITY, 2e-3)
            && self.curves.iter().all(|curve| curve.iter().zip(0..=255).all(is_srgb))
    }
}

pub(super) fn is_usable(profile: &[u8]) -> bool {
    Conversion::of(profile).is_some()
}

/// Colours beyond sRGB are clipped, as a browser clips them for such a screen.
#[inline(never)]
pub(super) fn into_srgb(image: DynamicImage, profile: &[u8]) -> DynamicImage {
    let Some(conversion) = Conversion::of(profile).filter(|conversion| !conversion.changes_nothing()) else {
        return image;
    };
    let level = |step: usize| (srgb_from_linear((step as f32 / STEPS as f32).powi(2)) * 255.0).round() as u8;
    let levels: Vec<u8> = (0..=STEPS).map(level).collect();
    let convert = |samples: &mut [u8], channels: usize| {
        for pixel in samples.chunks_exact_mut(channels) {
            let own = Vec3::from_array(std::array::from_fn(|channel| {
                conversion.curves[channel][usize::from(pixel[channel])]
            }));
            let light = (conversion.srgb_from_own * own).max(Vec3::ZERO).min(Vec3::ONE);
            pixel[..3]
                .copy_from_slice(&light.to_array().map(|part| levels[(part.sqrt() * STEPS as f32 + 0.5) as usize]));
        }
    };
    if image.has_alpha() {
        let mut pixels = image.into_rgba8();
        convert(&mut pixels, 4);
        return pixels.into();
    }
    let mut pixels = image.into_rgb8();
    convert(&mut pixels, 3);
    pixels.into()
}
