//! Light from all around, smoothed to the nine spherical harmonics that a matt surface can tell apart.

use glam::{Mat3, Vec3};

use super::Radiance;
use crate::lanes::{Lanes3, ZERO};

/// For each channel, a constant, a linear and a quadratic function of a unit direction.
#[derive(Clone, Copy)]
pub struct Harmonics {
    constant: Vec3,
    /// One for each channel.
    linear: [Vec3; 3],
    quadratic: [Mat3; 3],
}

/// Harmonics that are ready for four directions: the factors of 1, x, y, z, xx, yy, xy, xz and yz.
pub struct LaneHarmonics(pub [Lanes3; 9]);

impl Harmonics {
    pub(super) fn of(radiance: &Radiance) -> Self {
        let mut sum = Self { constant: Vec3::ZERO, linear: [Vec3::ZERO; 3], quadratic: [Mat3::ZERO; 3] };
        radiance.each_texel(|_, direction, light, share| {
            let outer = Mat3::from_cols(direction * direction.x, direction * direction.y, direction * direction.z);
            let traceless = outer - Mat3::IDENTITY * (1.0 / 3.0);
            sum.constant += light * share;
            for channel in 0..3 {
                sum.linear[channel] += direction * (3.0 * light[channel] * share);
                sum.quadratic[channel] += traceless * (7.5 * light[channel] * share);
            }
        });
        sum
    }

    /// Light that changes evenly from below to above.
    pub fn graded(level: f32, rise: Vec3) -> Self {
        Self { constant: Vec3::splat(level), linear: [rise; 3], quadratic: [Mat3::ZERO; 3] }
    }

    /// What a white matt surface shows, by its normal. Each order keeps its share of the cosine's lobe.
    pub fn on_matt(self) -> Self {
        Self {
            linear: self.linear.map(|linear| linear * (2.0 / 3.0)),
            quadratic: self.quadratic.map(|quadratic| quadratic * 0.25),
            ..self
        }
    }

    /// For directions that `turn` takes into the space of these harmonics.
    pub fn for_lanes(self, turn: Mat3, color: Vec3) -> LaneHarmonics {
        let factors = [0, 1, 2].map(|channel| {
            let linear = turn.transpose() * self.linear[channel];
            let Mat3 { x_axis: x, y_axis: y, z_axis: z } = turn.transpose() * self.quadratic[channel] * turn;
            // The square of z is what the other two squares leave of 1.
            let constant = self.constant[channel] + z.z;
            [constant, linear.x, linear.y, linear.z, x.x - z.z, y.y - z.z, 2.0 * x.y, 2.0 * x.z, 2.0 * y.z]
        });
        LaneHarmonics(std::array::from_fn(|term| (Vec3::from(factors.map(|own| own[term])) * color).into()))
    }
}

impl LaneHarmonics {
    /// What `at` gives for graded harmonics, which have no terms of the second degree.
    #[inline(always)]
    pub fn graded_at(&self, Lanes3 { x, y, z }: Lanes3) -> Lanes3 {
        let [one, by_x, by_y, by_z, ..] = &self.0;
        (*one + *by_z * z + *by_x * x + *by_y * y).map(|part| part.fast_max(ZERO))
    }

    #[inline(always)]
    pub fn at(&self, direction: Lanes3) -> Lanes3 {
        let Lanes3 { x, y, z } = direction;
        let [one, by_x, by_y, by_z, by_xx, by_yy, by_xy, by_xz, by_yz] = &self.0;
        let with_x = *by_x + *by_xx * x + *by_xy * y + *by_xz * z;
        let with_y = *by_y + *by_yy * y + *by_yz * z;
        (*one + *by_z * z + with_x * x + with_y * y).map(|part| part.fast_max(ZERO))
    }
}
