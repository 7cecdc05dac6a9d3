//! Bicubic Bézier patches, each cut as finely as its own curvature needs.
//!
//! An edge is cut by its own four points alone, so two patches that share it agree on it, and no crack opens.

use glam::{DVec3, Vec2, Vec3};

use super::bezier::point;
use super::{Builder, CREASE, Corner, Geometry};

const MOST_CUTS: usize = 256;

/// Four rows of four points. u runs along a row.
pub type Patch = [Vec3; 16];
type CubicBezier = [DVec3; 4];

fn tangent(&[a, b, c, d]: &CubicBezier, t: f64) -> DVec3 {
    let s = 1.0 - t;
    (b - a) * (s * s) + (c - b) * (2.0 * s * t) + (d - c) * (t * t)
}

/// A power of two, for chords that stay within `tolerance` of a curve with this second derivative.
fn cuts(bend: f64, tolerance: f64) -> usize {
    ((bend / (8.0 * tolerance)).sqrt().ceil() as usize).clamp(1, MOST_CUTS).next_power_of_two()
}

fn bend(&[a, b, c, d]: &CubicBezier) -> f64 {
    6.0 * ((a + c) - b * 2.0).length().max(((b + d) - c * 2.0).length())
}

/// The point of an edge at the cut nearest to `t`: the same bits from whichever end the edge is given.
fn on_edge(edge: &CubicBezier, t: f64, tolerance: f64) -> DVec3 {
    let count = cuts(bend(edge), tolerance) as f64;
    let t = (t * count).round() / count;
    let [a, b, c, d] = *edge;
    match [a, b].map(|point| point.to_array()) <= [d, c].map(|point| point.to_array()) {
        _ if [b, c, d] == [a; 3] => a,
        true => point(edge, t),
        false => point(&[d, c, b, a], 1.0 - t),
    }
}

struct Net {
    rows: [CubicBezier; 4],
    columns: [CubicBezier; 4],
}

impl Net {
    fn new(patch: &Patch) -> Self {
        let rows: [CubicBezier; 4] =
            std::array::from_fn(|row| std::array::from_fn(|column| patch[4 * row + column].as_dvec3()));
        Self { rows, columns: std::array::from_fn(|column| rows.map(|row| row[column])) }
    }

    /// The cuts along u and along v.
    fn grid(&self, tolerance: f64) -> [usize; 2] {
        let cell = |at: usize| [0, 1].map(|row| self.rows[at / 3 + row][at % 3 + 1] - self.rows[at / 3 + row][at % 3]);
        // A saddle has straight rows and columns, and is still not flat.
        let twist = (0..9).map(cell).map(|[a, b]| 9.0 * a.distance(b)).fold(0.0, f64::max);
        [self.rows, self.columns].map(|curves| cuts(curves.iter().map(bend).fold(twist, f64::max), tolerance).max(2))
    }

    fn normal(&self, u: f64, v: f64) -> DVec3 {
        // At a collapsed edge one tangent vanishes. Just inside the patch it has its direction again.
        let [u, v] = [u, v].map(|share| share.clamp(1e-5, 1.0 - 1e-5));
        let along_u = tangent(&self.columns.map(|column| point(&column, v)), u);
        along_u.cross(tangent(&self.rows.map(|row| point(&row, u)), v)).normalize_or(DVec3::Y)
    }

    fn position(&self, u: f64, v: f64, tolerance: f64) -> DVec3 {
        match (u, v) {
            (_, 0.0 | 1.0) => on_edge(&self.rows[3 * v as usize], u, tolerance),
            (0.0 | 1.0, _) => on_edge(&self.columns[3 * u as usize], v, tolerance),
            _ => point(&self.rows.map(|row| point(&row, u)), v),
        }
    }
}

/// How many triangles `tessellate` makes, at most.
pub fn triangles(patches: &[Patch], tolerance: f64) -> u64 {
    patches.iter().map(|patch| 2 * Net::new(patch).grid(tolerance).iter().product::<usize>() as u64).sum()
}

pub fn tessellate(patches: &[Patch], tolerance: f64) -> Geometry {
    let mut builder = Builder::default();
    for net in patches.iter().map(Net::new) {
        let [across, down] = net.grid(tolerance);
        let mut corner = |index: usize| {
            let u = (index % (across + 1)) as f64 / across as f64;
            let v = (index / (across + 1)) as f64 / down as f64;
            let position = net.position(u, v, tolerance).as_vec3();
            let normal = net.normal(u, v).as_vec3();
            builder.corner(Corner::new(position, normal, Vec2::new(u as f32, v as f32)))
        };
        let corners: Vec<u32> = (0..(across + 1) * (down + 1)).map(&mut corner).collect();
        let at = |x: usize, y: usize| corners[y * (across + 1) + x];
        for (x, y) in (0..down).flat_map(|y| (0..across).map(move |x| (x, y))) {
            builder.quad([at(x, y), at(x + 1, y), at(x + 1, y + 1), at(x, y + 1)]);
        }
        for half in 0..3 {
            let row = half * down / 2;
            let column = half * across / 2;
            (0..across).for_each(|x| builder.guide(at(x, row), at(x + 1, row)));
            (0..down).for_each(|y| builder.guide(at(column, y), at(column, y + 1)));
        }
    }
    builder.finish(CREASE)
}
