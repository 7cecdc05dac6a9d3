//! Points of light: the star field, and bodies too small to show a disc.
//!
//! Each is a Gaussian wide enough that its samples add up to the same light wherever it falls between pixels, and a
//! bright one grows instead of clipping. So nothing twinkles when the camera moves.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use flyby_base::Result;
use flyby_base::asset::stars::{self, CatalogueStar};
use flyby_passes::{FLAT_HEIGHT, Lens, Spot, Stars};
use flyby_picture::lanes::{INDEX, LANES, decay, splat};
use flyby_picture::{Band, Quad};
use glam::{DVec3, Vec2, Vec3, Vec4};

use crate::draw::{Draw, PreparedPass, Setup};

/// The narrowest Gaussian, in pixels. Its samples add up to the same sum within a hundred-thousandth.
pub const LEAST_SIGMA: f32 = 0.8;
/// The light of a magnitude 0 star, in white pixels of a frame 1080 high.
const ZERO_MAGNITUDE_LIGHT: f32 = 16.0;
/// A screen cannot span the sky's range, so five magnitudes become a factor of 40, not of 100.
const CONTRAST: f32 = 0.8;

pub struct Star {
    pub toward: DVec3,
    pub light: f32,
    pub color: Vec3,
}

pub static CATALOGUE: LazyLock<Vec<Star>> = LazyLock::new(|| {
    let star = |star: CatalogueStar| {
        let (sin_ascension, cos_ascension) = libm::sincos(star.right_ascension.to_radians());
        let (sin_declination, cos_declination) = libm::sincos(star.declination.to_radians());
        let toward = DVec3::new(cos_declination * cos_ascension, cos_declination * sin_ascension, sin_declination);
        Star { toward, light: light(star.magnitude), color: color(star.color_index) }
    };
    stars::all().map(star).collect()
});

pub fn light(magnitude: f32) -> f32 {
    ZERO_MAGNITUDE_LIGHT * libm::exp10f(-0.4 * CONTRAST * magnitude)
}

/// The colour of a black body with this B-V index, against a white of 6500 K.
fn color(b_v: f32) -> Vec3 {
    // Ballesteros's relation gives the temperature; Planck's law is then read at a red, a green and a blue.
    let index = 0.92 * b_v.clamp(-0.3, 2.0);
    let kelvin = 4600.0 * (1.0 / (index + 1.7) + 1.0 / (index + 0.62));
    let planck = |kelvin: f32| Vec3::new(610.0, 550.0, 460.0).map(|nm| 1.0 / libm::expm1f(1.4388e7 / (nm * kelvin)));
    planck(kelvin) / planck(6500.0)
}

impl Draw for Stars {
    fn prepare(&self, setup: &Setup) -> Result<Option<Box<dyn PreparedPass>>> {
        let stars = CATALOGUE.iter().map(|star| (self.sky * star.toward, star.light * self.brightness, star.color));
        Ok(Dots::of(stars, self.lens, setup))
    }
}

impl Draw for Spot {
    fn prepare(&self, setup: &Setup) -> Result<Option<Box<dyn PreparedPass>>> {
        Ok(Dots::of([(self.toward, light(self.magnitude), self.color)].into_iter(), self.lens, setup))
    }
}

struct StarSplat {
    centre: Vec2,
    sigma: f32,
    reach: f32,
    /// The premultiplied colour at the centre.
    peak: Vec4,
}

struct Dots(Vec<StarSplat>);

impl Dots {
    fn of(
        points: impl Iterator<Item = (DVec3, f32, Vec3)>,
        lens: Lens,
        setup: &Setup,
    ) -> Option<Box<dyn PreparedPass>> {
        // Large frames magnify the dots. Small ones cannot shrink them, and dim them only so far that they still show.
        let scale = (setup.size.y / FLAT_HEIGHT) as f32;
        let least_sigma = LEAST_SIGMA * scale.max(1.0);
        let gain = scale * scale.max(1.0);
        let focal = lens.focal(setup.size.y);
        let size = setup.size.as_vec2();
        let dot = |(toward, light, color): (DVec3, f32, Vec3)| {
            if toward.z >= 0.0 || light <= 0.0 {
                return None;
            }
            let centre = size / 2.0 + (toward.truncate() * (focal / -toward.z)).as_vec2() * Vec2::new(1.0, -1.0);
            let color = color / color.dot(Vec3::new(0.2126, 0.7152, 0.0722));
            let light = (light * color.max_element()).min(2000.0) * gain;
            let sigma = (light / TAU).sqrt().max(least_sigma);
            let reach = sigma * 4.2;
            let peak = (color / color.max_element()).extend(1.0) * (light / (TAU * sigma * sigma));
            let seen = centre.cmpgt(Vec2::splat(-reach)).all() && centre.cmplt(size + reach).all();
            (seen && peak.is_finite()).then_some(StarSplat { centre, sigma, reach, peak })
        };
        let dots: Vec<StarSplat> = points.filter_map(dot).collect();
        (!dots.is_empty()).then(|| Box::new(Dots(dots)) as _)
    }
}

impl PreparedPass for Dots {
    fn paint(&self, band: &mut Band) {
        let top = band.rows.start as f32;
        let bottom = band.rows.end as f32;
        for dot in self.0.iter().filter(|dot| dot.centre.y + dot.reach > top && dot.centre.y - dot.reach < bottom) {
            let around = |middle: f32| (middle - dot.reach) as usize..(middle + dot.reach).ceil() as usize;
            let peak = Quad::from(dot.peak);
            let falloff = 0.5 / (dot.sigma * dot.sigma);
            for y in band.overlap(&around(dot.centre.y)) {
                let down = y as f32 + 0.5 - dot.centre.y;
                let (left, quads) = band.span(y, around(dot.centre.x));
                for (index, quad) in quads.iter_mut().enumerate() {
                    let across = INDEX + ((left + index * LANES) as f32 + 0.5 - dot.centre.x);
                    quad.paint(peak * decay((across * across + splat(down * down)) * falloff));
                }
            }
        }
    }
}
