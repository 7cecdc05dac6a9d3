//! One of the pictures that are averaged into a frame, and where it puts the lens, the lights and the shutter.

use std::f64::consts::TAU;

use glam::DVec2;

const GOLDEN: f64 = 0.618_033_988_749_894_9;

#[derive(Clone, Copy)]
pub struct Sample {
    pub index: u32,
    pub count: u32,
}

impl Sample {
    /// This sample's place among all, in the shuffle numbered `order`. Each shuffle spreads its first few widely.
    pub fn rank(self, order: u32) -> u32 {
        let is_coprime =
            |step: &u32| (2..=*step).all(|factor| !step.is_multiple_of(factor) || !self.count.is_multiple_of(factor));
        let wanted = (f64::from(order + 1) * (2f64.sqrt() - 1.0)).fract() * f64::from(self.count);
        self.index * ((wanted as u32).max(1)..).find(is_coprime).unwrap_or(1) % self.count
    }

    /// Its point on a sunflower spiral, which covers the unit disc evenly. `shift` gives other such spirals.
    pub fn on_disc(self, order: u32, shift: DVec2) -> DVec2 {
        let rank = f64::from(self.rank(order));
        let (sin, cos) = libm::sincos(TAU * (rank * GOLDEN + shift.y));
        DVec2::new(cos, sin) * ((rank + shift.x) / f64::from(self.count)).sqrt()
    }

    /// Its points on many spirals. Neighbouring pixels take different ones, which turns ghosts into a fine grain.
    pub fn on_discs<const COUNT: usize>(self, order: u32) -> [glam::Vec2; COUNT] {
        let shift = |at: f64| DVec2::new((at * GOLDEN + 0.5).fract(), at / COUNT as f64 + f64::from(order) * GOLDEN);
        std::array::from_fn(|at| self.on_disc(order, shift(at as f64)).as_vec2())
    }
}
