//! A grid of numbers, and the surface on which they are zero, by Gibson's surface nets.
//!
//! A net has one vertex in each cell that the surface crosses, so its triangles are more even than those of marching cubes.

use glam::{IVec3, UVec3, Vec3};

use crate::{Bounds, Geometry, Vertex};

/// The empty cells around what a grid is made to hold.
const MARGIN: f32 = 3.0;

pub(crate) struct Grid {
    origin: Vec3,
    pub step: f32,
    size: UVec3,
    pub values: Vec<f32>,
}

impl Grid {
    /// Its points lie at multiples of the step, so that a surface does not swim as its bounds change. The step grows if
    /// there would be more than `most` of them.
    pub fn around(bounds: Bounds, mut step: f32, most: f32, value: f32) -> Self {
        while (bounds.size() / step + 2.0 * MARGIN + 2.0).element_product() > most {
            step *= 1.25;
        }
        let origin = ((bounds.min / step).floor() - MARGIN) * step;
        let size = ((bounds.size() / step).ceil() + 2.0 * MARGIN + 2.0).as_uvec3();
        Self { origin, step, size, values: vec![value; size.element_product() as usize] }
    }

    /// Calls `visit` for each row of the points within a ball, with their values and the offset of the first from its centre.
    #[inline(always)]
    pub fn rows_within(&mut self, centre: Vec3, radius: f32, mut visit: impl FnMut(&mut [f32], Vec3)) {
        let own = (centre - self.origin) / self.step;
        let cells = radius / self.step;
        let last = self.size.as_ivec3() - 1;
        let low = (own - cells).ceil().as_ivec3().max(IVec3::ZERO);
        let high = (own + cells).floor().as_ivec3().min(last);
        for z in low.z..=high.z {
            for y in low.y..=high.y {
                let aside = Vec3::new(0.0, y as f32 - own.y, z as f32 - own.z);
                let room = cells * cells - aside.length_squared();
                if room <= 0.0 {
                    continue;
                }
                let half = room.sqrt();
                let first = ((own.x - half + 1.0) as i32).max(0);
                let end = ((own.x + half) as i32).min(last.x) + 1;
                if first < end {
                    let row = (z as usize * self.size.y as usize + y as usize) * self.size.x as usize;
                    let offset = aside.with_x(first as f32 - own.x) * self.step;
                    visit(&mut self.values[row + first as usize..row + end as usize], offset);
                }
            }
        }
    }

    /// The surface around the points whose values are above zero.
    pub fn surface(&self) -> Geometry {
        let [columns, rows, layers] = self.size.to_array().map(|count| count as usize);
        let strides = [1, columns, columns * rows];
        let corners: [usize; 8] =
            std::array::from_fn(|corner| (0..3).map(|axis| (corner >> axis & 1) * strides[axis]).sum());
        let mut geometry = Geometry::default();
        // The vertices of the cells of this layer and of the one before.
        let mut vertices = vec![0u32; 2 * strides[2]];
        let slot = |at: usize| at % (2 * strides[2]);
        for (z, y) in (1..layers - 2).flat_map(|z| (1..rows - 2).map(move |y| (z, y))) {
            let row = z * strides[2] + y * strides[1];
            let inside_of_side = |at: usize| {
                [0, 2, 4, 6]
                    .into_iter()
                    .fold(0u8, |mask, bit| mask | u8::from(self.values[at + corners[bit]] > 0.0) << bit)
            };
            let mut next = inside_of_side(row + 1);
            for x in 1..columns - 2 {
                let at = row + x;
                let own = std::mem::replace(&mut next, inside_of_side(at + 1));
                let inside = own | next << 1;
                if inside == 0 || inside == u8::MAX {
                    continue;
                }
                vertices[slot(at)] = geometry.vertices.len() as u32;
                let cell = Vec3::new(x as f32, y as f32, z as f32);
                geometry.vertices.push(self.vertex(cell, corners.map(|corner| at + corner), strides));
                for axis in (0..3).filter(|axis| (inside ^ inside >> (1 << axis)) & 1 == 1) {
                    let [u, v] = [1, 2].map(|turn| strides[(axis + turn) % 3]);
                    let mut quad = [at, at - u, at - u - v, at - v].map(|cell| vertices[slot(cell)]);
                    if inside & 1 == 0 {
                        quad.reverse();
                    }
                    add_quad(&mut geometry, quad);
                }
            }
        }
        geometry
    }

    fn vertex(&self, cell: Vec3, corners: [usize; 8], strides: [usize; 3]) -> Vertex {
        let values = corners.map(|at| self.values[at]);
        let place_of = |corner: usize| Vec3::from_array([0, 1, 2].map(|axis| (corner >> axis & 1) as f32));
        let mut sum = Vec3::ZERO;
        let mut count = 0.0;
        for (from, axis) in (0..8).flat_map(|corner| (0..3).map(move |axis| (corner, axis))) {
            let to = from | 1 << axis;
            if (values[from] > 0.0) != (values[to] > 0.0) {
                sum += place_of(from).lerp(place_of(to), values[from] / (values[from] - values[to]));
                count += 1.0;
            }
        }
        let mean = sum / count;
        let mut value = 0.0;
        let mut gradient = Vec3::ZERO;
        for (corner, at) in corners.into_iter().enumerate() {
            let weight = (Vec3::ONE - (place_of(corner) - mean).abs()).element_product();
            value += weight * values[corner];
            gradient +=
                Vec3::from_array(strides.map(|by| self.values[at + by] - self.values[at - by])) * (weight / 2.0);
        }
        // The mean of the crossings lies inside a bulge, and one step of Newton's method takes it out.
        let shift = (gradient * (-value / (gradient.length_squared() + 1e-20))).clamp_length_max(0.25);
        let position = self.origin + (cell + mean + shift) * self.step;
        Vertex { position, normal: -gradient.normalize_or_zero(), ..Vertex::default() }
    }
}

/// Parts it along its shorter diagonal.
fn add_quad(geometry: &mut Geometry, [a, b, c, d]: [u32; 4]) {
    let place = |vertex: u32| geometry.vertices[vertex as usize].position;
    let is_first_shorter = place(a).distance_squared(place(c)) <= place(b).distance_squared(place(d));
    geometry.triangles.extend(if is_first_shorter { [[a, b, c], [a, c, d]] } else { [[a, b, d], [b, c, d]] });
}
