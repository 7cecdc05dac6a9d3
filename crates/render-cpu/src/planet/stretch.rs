//! Settles a stretch of a row by one packet of rays, where the light and the place on the map change smoothly along it.
//! Each pixel still reads the map for itself.

use std::f32::consts::PI;

use flyby_picture::Quad;
use flyby_picture::lanes::{Each, INDEX, LANES, Lanes, Lanes3, ONE, ZERO, extremes, splat};

use super::PreparedPlanet;
use crate::footprint::{STRETCH_SPACING, Stretch};
use crate::rays::Ray;

/// The most that the second and third differences of the places may be, as shares of the first. A cubic then strays by
/// about a fiftieth of a pixel.
const MOST_PLACE_BENDS: [f32; 2] = [0.3, 0.05];
/// The same for the light, as shares of the least light. This keeps out the terminator.
const MOST_LIGHT_BENDS: [f32; 2] = [0.03, 0.01];
/// A difference in light that is too small to see in the dark.
const FAINTEST: f32 = 1e-5;

/// The cubic through the values of four rays, as the first value and its forward differences.
#[derive(Clone, Copy)]
struct Cubic([f32; 4]);

impl Cubic {
    #[inline(always)]
    fn through(values: Lanes) -> Self {
        let [a, b, c, d] = values.to_array();
        Self([a, b - a, (c - b) - (b - a), (d - a) - 3.0 * (c - b)])
    }

    /// Whether its second and third differences are within these shares of `scale`.
    #[inline(always)]
    fn is_gentle(self, shares: [f32; 2], scale: f32) -> bool {
        let [_, _, second, third] = self.0;
        (second.abs() <= shares[0] * scale) & (third.abs() <= shares[1] * scale)
    }

    /// Gives its values at places that are counted in rays from the first.
    #[inline(always)]
    fn curve(self) -> impl Fn(Lanes) -> Lanes {
        let [value, first, second, third] = self.0;
        let [a, b, c, d] = [value, first - second / 2.0 + third / 3.0, (second - third) / 2.0, third / 6.0].each(splat);
        #[inline(always)]
        move |place| a + place * (b + place * (c + place * d))
    }
}

/// Paints each quad with what `color` gives at its places, which are counted in rays from the first.
#[inline(always)]
fn fill(quads: &mut Stretch, color: impl Fn(Lanes) -> Quad) {
    let mut place = INDEX * (1.0 / STRETCH_SPACING);
    for quad in quads {
        quad.paint(color(place));
        place += splat(LANES as f32 / STRETCH_SPACING);
    }
}

impl PreparedPlanet {
    /// Paints the stretch that has these rays, and returns whether it could.
    #[inline(never)]
    pub(super) fn settle(&self, ray: &Ray, quads: &mut Stretch) -> bool {
        if self.small || self.relief.is_some() {
            return false;
        }
        let Some(hit) = self.sphere.meet(ray, 1.0).filter(|hit| hit.cover.simd_eq(ONE).all()) else { return false };
        let footprints = extremes(hit.footprint);
        if self.grain.as_ref().is_some_and(|grain| grain.shows_at(footprints[0])) {
            return false;
        }
        let circle = hit.circle();
        let [u, v] = hit.uv(circle).each(Cubic::through);
        // A step in u is this much longer on the ground than one in v.
        let aspect = 2.0 * circle.as_array()[1];
        let step = (u.0[1] * aspect).abs() + v.0[1].abs();
        if !(u.is_gentle(MOST_PLACE_BENDS, step / aspect) && v.is_gentle(MOST_PLACE_BENDS, step)) {
            return false;
        }
        // The steps grow by their second differences, and a step in v is half a turn.
        let spacing = splat(step * PI * (1.0 + 2.0 * MOST_PLACE_BENDS[0]));
        let light = self.color.rgb * self.light(ray, &hit, hit.point);
        let [dimmest, brightest] = extremes(light.largest());
        let channels = [light.x, light.y, light.z].each(Cubic::through);
        let is_gentle = |channel: &Cubic| channel.is_gentle(MOST_LIGHT_BENDS, dimmest + FAINTEST);
        if !(channels.iter().all(is_gentle) && self.suns.iter().all(|(_, sun)| sun.is_even_along(hit.point, spacing))) {
            return false;
        }

        let [red, green, blue] = channels.each(Cubic::curve);
        let lit = |place: Lanes| {
            let rgb = Lanes3 { x: red(place), y: green(place), z: blue(place) }.map(|part| part.fast_max(ZERO));
            Quad { rgb, alpha: self.color.alpha }
        };
        let Some(map) = self.map.as_ref().filter(|map| brightest > 0.0 || !map.opaque) else {
            fill(quads, lit);
            return true;
        };
        let [u, v] = [u, v].each(Cubic::curve);
        let per_radius = map.height as f32 / PI;
        if let Some(texels) = map.sole_level(footprints.each(|footprint| footprint * per_radius)) {
            fill(
                quads,
                #[inline(always)]
                |place| lit(place).tinted(texels(u(place), v(place))),
            );
        } else {
            let footprint = Cubic::through(hit.footprint * per_radius).curve();
            fill(
                quads,
                #[inline(always)]
                |place| lit(place).tinted(map.quickly(u(place), v(place), footprint(place))),
            );
        }
        true
    }
}
