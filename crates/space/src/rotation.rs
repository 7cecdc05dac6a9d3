//! Poles and spin, by the IAU's rotation models.

use flyby_animation::date::J2000;
use glam::DMat3;
use serde::Deserialize;

#[derive(Deserialize)]
pub(crate) struct Rotation {
    pole_ra0: f64,
    pole_ra1: f64,
    pole_dec0: f64,
    pole_dec1: f64,
    w0: f64,
    w1: f64,
    w2: f64,
    #[serde(skip)]
    pub wobbles: Vec<Wobble>,
}

#[derive(Clone, Deserialize)]
pub(crate) struct Wobble {
    pub body: String,
    ra_amp: f64,
    dec_amp: f64,
    w_amp: f64,
    theta0: f64,
    theta1: f64,
    theta2: f64,
}

impl Rotation {
    /// A rotation about the pole of the ecliptic, once in so many hours.
    pub fn upright(hours: f64) -> Self {
        let pole_ra0 = 270.0;
        let pole_dec0 = 66.560_708_9;
        let w1 = 360.0 * 24.0 / hours;
        Self { pole_ra0, pole_ra1: 0.0, pole_dec0, pole_dec1: 0.0, w0: 0.0, w1, w2: 0.0, wobbles: Vec::new() }
    }

    pub fn degrees_a_day(&self) -> f64 {
        self.w1
    }

    /// The body's axes in J2000: x through its prime meridian, z through its north pole.
    pub fn axes(&self, time: f64) -> DMat3 {
        let days = time - J2000;
        let centuries = days / 36525.0;
        let mut ra = self.pole_ra0 + self.pole_ra1 * centuries;
        let mut dec = self.pole_dec0 + self.pole_dec1 * centuries;
        let mut spin = self.w0 + (self.w1 + self.w2 * days) * days;
        for wobble in &self.wobbles {
            let angle = wobble.theta0 + (wobble.theta1 + wobble.theta2 * centuries) * centuries;
            let (sin, cos) = libm::sincos(angle.to_radians());
            ra += wobble.ra_amp * sin;
            dec += wobble.dec_amp * cos;
            spin += wobble.w_amp * sin;
        }
        equator(ra, dec) * DMat3::from_rotation_z((spin % 360.0).to_radians())
    }
}

/// The axes of the plane with this pole, x at its ascending node on the J2000 equator.
pub(crate) fn equator(pole_ra: f64, pole_dec: f64) -> DMat3 {
    DMat3::from_rotation_z((pole_ra + 90.0).to_radians()) * DMat3::from_rotation_x((90.0 - pole_dec).to_radians())
}
