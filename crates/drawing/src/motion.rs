//! Turning, scaling and shifting as one motion, which can be taken any share of the way.

use std::f64::consts::PI;

use glam::DVec2;

/// Takes a point z to `factor` z + `shift`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Similarity {
    pub factor: DVec2,
    pub shift: DVec2,
}

pub(crate) fn conjugate(z: DVec2) -> DVec2 {
    DVec2::new(z.x, -z.y)
}

fn divided(a: DVec2, b: DVec2) -> DVec2 {
    a.rotate(conjugate(b)) / b.length_squared()
}

/// A half turn is anticlockwise, whichever way rounding leans.
pub(crate) fn angle(z: DVec2) -> f64 {
    let angle = libm::atan2(z.y, z.x);
    if angle < 1e-6 - PI { angle + 2.0 * PI } else { angle }
}

impl Similarity {
    pub const STILL: Self = Self { factor: DVec2::X, shift: DVec2::ZERO };

    pub fn taking(from: DVec2, to: DVec2, factor: DVec2) -> Self {
        let factor = if (1e-18..1e18).contains(&factor.length_squared()) { factor } else { DVec2::X };
        Self { factor, shift: to - factor.rotate(from) }
    }

    pub fn of(&self, point: DVec2) -> DVec2 {
        self.factor.rotate(point) + self.shift
    }

    pub fn inverse(&self) -> Self {
        Self::taking(self.shift, DVec2::ZERO, divided(DVec2::X, self.factor))
    }

    /// Gives a share of the motion, along the spiral about the point that it leaves in place.
    pub fn part(&self, share: f64) -> Self {
        let factor = DVec2::from_angle(angle(self.factor) * share) * libm::pow(self.factor.length(), share);
        let is_shift = self.factor.distance(DVec2::X) < 1e-7;
        let shift = if is_shift {
            self.shift * share
        } else {
            self.shift.rotate(divided(factor - DVec2::X, self.factor - DVec2::X))
        };
        Self { factor, shift }
    }
}
