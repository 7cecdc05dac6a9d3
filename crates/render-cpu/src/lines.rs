//! Thin lines through points in space.

use flyby_base::Result;
use flyby_passes::{FLAT_HEIGHT, Lens, Lines};
use flyby_picture::lanes::{INDEX, LANES, ONE, ZERO, saturate};
use flyby_picture::{Band, Depth, Quad};
use glam::{DVec3, Vec3};

use crate::draw::{Draw, PreparedPass, Setup};

/// A line counts as this many flat units nearer than it is, so that a surface on which it lies does not hide it.
const LIFT: f64 = 40.0;

impl Draw for Lines {
    fn prepare(&self, setup: &Setup) -> Result<Option<Box<dyn PreparedPass>>> {
        let reach = (self.width * (setup.size.y / FLAT_HEIGHT) as f32).clamp(1.0, 200.0) / 2.0 + 0.5;
        let margin = f64::from(reach);
        let size = setup.size;
        let on_screen = |ends: &[DVec3; 2]| {
            let [mut a, mut b] = ends.map(|end| self.lens.project(end, size));
            // Between them, the four sides also cut away all that is behind the camera.
            for (axis, sign, edge) in [(0, 1.0, 0.0), (1, 1.0, 0.0), (0, -1.0, size.x), (1, -1.0, size.y)] {
                let [at_a, at_b] = [a, b].map(|end| sign * end[axis] + (edge + margin) * end.z);
                let crossing = a + (b - a) * (at_a / (at_a - at_b));
                match (at_a >= 0.0, at_b >= 0.0) {
                    (false, false) => return None,
                    (false, true) => a = crossing,
                    (true, false) => b = crossing,
                    (true, true) => {}
                }
            }
            Some([a, b].map(|end| (end.truncate().extend(1.0) / end.z).as_vec3()))
                .filter(|ends| ends.iter().all(|end| end.is_finite()))
        };
        let segments: Vec<[Vec3; 2]> =
            self.paths.iter().flat_map(|path| path.array_windows()).filter_map(on_screen).collect();
        let pixel = (self.lens != Lens::Flat).then(|| (1.0 / self.lens.focal(size.y)) as f32);
        let lifted = (1.0 / (1.0 + LIFT / self.lens.focal(FLAT_HEIGHT))) as f32;
        Ok((!segments.is_empty())
            .then(|| Box::new(PreparedLines { segments, pixel, lifted, reach, color: self.color.into() }) as _))
    }
}

pub struct PreparedLines {
    /// Each end is a position in pixels, and one over its depth.
    pub segments: Vec<[Vec3; 2]>,
    /// The width of a pixel at a depth of one, unless the lens is flat.
    pub pixel: Option<f32>,
    /// The share of its depth at which it counts.
    pub lifted: f32,
    /// From the middle of a line to where it has faded out, in pixels.
    pub reach: f32,
    pub color: Quad,
}

impl PreparedPass for PreparedLines {
    fn paint(&self, band: &mut Band) {
        let top = band.rows.start as f32 - self.reach;
        let bottom = band.rows.end as f32 + self.reach;
        let near: Vec<_> = self.segments.iter().filter(|[a, b]| a.y.min(b.y) < bottom && a.y.max(b.y) > top).collect();
        if near.is_empty() {
            return;
        }
        // The greatest cover of any segment, so that joints are not painted twice.
        let mut cover = vec![ZERO; band.width.div_ceil(LANES)];
        let mut nearness = cover.clone();
        let mut veils = band.veils.take();
        for y in band.rows.clone() {
            let middle = y as f32 + 0.5;
            let mut touched = Vec::new();
            for &&[a, b] in
                near.iter().filter(|[a, b]| (middle - middle.clamp(a.y.min(b.y), a.y.max(b.y))).abs() < self.reach)
            {
                let along = b - a;
                let [from, to] = [-self.reach, self.reach].map(|by| match along.y.abs() < 1e-3 {
                    true => a.x + along.x * f32::from(by > 0.0),
                    false => a.x + along.x * ((middle + by - a.y) / along.y).clamp(0.0, 1.0),
                });
                let quads = (from.min(to) - self.reach) as usize / LANES
                    ..((from.max(to) + self.reach) as usize / LANES + 1).min(cover.len());
                for index in quads.clone() {
                    let right = INDEX + ((index * LANES) as f32 + 0.5 - a.x);
                    let down = middle - a.y;
                    let share =
                        saturate((right * along.x + down * along.y) / (along.truncate().length_squared() + 1e-12));
                    let x = right - share * along.x;
                    let y = down - share * along.y;
                    let own = saturate(self.reach - (x * x + y * y).sqrt());
                    cover[index] = cover[index].fast_max(own);
                    nearness[index] = nearness[index].fast_max((share * along.z + a.z) & own.simd_gt(ZERO));
                }
                touched.push(quads);
            }
            for quads in touched.into_iter().filter(|quads| !quads.is_empty()) {
                let row = band.span(y, quads.start * LANES..quads.end * LANES).1;
                for (quad, index) in row.iter_mut().zip(quads) {
                    let color = self.color * std::mem::take(&mut cover[index]);
                    let along_axis = ONE * self.lifted / (std::mem::take(&mut nearness[index]) + 1e-30);
                    quad.paint(match veils.as_mut().zip(self.pixel) {
                        Some((veils, pixel)) => veils.add(index * LANES, y, color, Depth { along_axis, pixel }),
                        None => color,
                    });
                }
            }
        }
        band.veils = veils;
    }
}
