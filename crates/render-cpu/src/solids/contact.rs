//! Contact shade for a frame of one sample: the share of the sky that nearby solids hide from each point.
//!
//! It is judged from a coarse picture of the frame's depths, which costs far less than rays and has no grain. Each row of
//! that picture compares itself with other neighbours than the next row does, and a blur then joins four rows.

use std::f32::consts::TAU;
use std::ops::Range;
use std::sync::OnceLock;

use flyby_picture::lanes::{Each, INDEX, LANES, Lanes, Lanes3, ONE, ZERO, nearest, saturate, splat};
use glam::Vec2;

use super::PreparedSolids;
use super::fragment::Batch;
use super::screen::{STEPS, ScreenVertex, area};
use super::tessellate::ItemShape;
use super::view::CameraSpace;

/// The picture has about this many rows.
const ROWS: f64 = 240.0;
/// Shade reaches this share of the frame's height.
pub const REACH: f32 = 0.11;
pub const TAPS: usize = 14;
pub const PATTERNS: usize = 4;
/// A neighbour hides nothing until it rises above the surface by an angle whose sine squared is this.
pub const LEAST_RISE: f32 = 0.03;
pub const STRENGTH: f32 = 4.0;
/// Cells lie on one surface if they are within this many of their own widths in depth.
pub const SAME_SURFACE: f32 = 10.0;

/// A cell that sees more than this share of the sky is as good as open.
const OPEN: f32 = 0.997;

/// A neighbour that a cell compares itself with.
pub struct Tap {
    /// The way to it in cells, the length of that, and the step among the nearnesses.
    pub by: Vec2,
    length: f32,
    step: isize,
}

struct Row {
    /// For each cell, its nearness and the share of the sky that it sees.
    cells: Vec<[f32; 2]>,
    /// For each cell, whether it is open, and so are all that a quad which starts in it looks at.
    is_open: Vec<bool>,
}

pub struct ContactShade {
    /// Whether each item is in it.
    pub members: Vec<bool>,
    /// The pixels along the side of a cell. A cell is measured at its top left corner.
    pub side: usize,
    pub size: [usize; 2],
    /// The cells that lie around the frame, so that no neighbour is out of bounds.
    margin: usize,
    pub patterns: [[Tap; TAPS]; PATTERNS],
    nearnesses: OnceLock<Vec<f32>>,
    /// Rows are made when a band needs them, since each worker paints only some of the frame.
    judged: Vec<OnceLock<Vec<f32>>>,
    blurred: Vec<OnceLock<Row>>,
}

#[inline(always)]
fn four(values: &[f32], at: usize) -> Lanes {
    Lanes::from_array(values[at..at + LANES].try_into().unwrap_or_default())
}

impl ContactShade {
    pub fn new(view: &CameraSpace, members: Vec<bool>) -> Self {
        let side = ((view.size.y / ROWS).round() as usize).max(1);
        let size = view.size.to_array().map(|pixels| (pixels as usize).div_ceil(side) + 2);
        let reach = REACH * view.size.y as f32 / side as f32;
        let size = [size[0].next_multiple_of(LANES), size[1]];
        let margin = reach as usize + 3;
        let tap = |index: usize| {
            // A sunflower spiral, denser towards its middle.
            let share = (index as f32 + 0.5) / (TAPS * PATTERNS) as f32;
            let (sin, cos) = libm::sincosf(index as f32 * 0.381_966 * TAU);
            let by = (Vec2::new(cos, sin) * (1.0 + reach * share * share.sqrt())).round();
            Tap { by, length: by.length(), step: by.y as isize * (size[0] + 2 * margin) as isize + by.x as isize }
        };
        Self {
            members,
            side,
            size,
            margin,
            patterns: std::array::from_fn(|pattern| {
                std::array::from_fn(|at| tap(at * PATTERNS + (pattern + at) % PATTERNS))
            }),
            nearnesses: OnceLock::new(),
            judged: (0..size[1]).map(|_| OnceLock::new()).collect(),
            blurred: (0..size[1]).map(|_| OnceLock::new()).collect(),
        }
    }

    fn stride(&self) -> usize {
        self.size[0] + 2 * self.margin
    }

    fn index(&self, column: usize, row: usize) -> usize {
        (row + self.margin) * self.stride() + column + self.margin
    }

    /// The first cell and the end of those within some corners, along each axis.
    #[inline(always)]
    fn window(&self, dots: &[ScreenVertex; 3]) -> [[usize; 2]; 2] {
        let per_step = 1.0 / (self.side as i32 * STEPS) as f32;
        let within = |[a, b, c]: [i32; 3], limit: usize| {
            let after = |steps: i32| ((steps as f32 * per_step + 1.0) as i32).clamp(0, limit as i32) as usize;
            [after(a.min(b).min(c) - 1), after(a.max(b).max(c))]
        };
        [within(dots.each(|dot| dot.x), self.size[0]), within(dots.each(|dot| dot.y), self.size[1])]
    }

    /// Draws a solid on these columns and rows of cells. `nearness_at` takes places in pixels.
    #[inline(always)]
    fn offer(&self, cells: &mut [f32], [columns, rows]: [Range<usize>; 2], nearness_at: impl Fn(Lanes, f32) -> Lanes) {
        let side = self.side as i32 as f32;
        let first = columns.start / LANES;
        for row in rows {
            let y = row as i32 as f32 * side;
            let mut x = (INDEX + (first * LANES) as i32 as f32) * side;
            let (quads, _) = cells[self.index(0, row)..].as_chunks_mut();
            for quad in &mut quads[first..columns.end.div_ceil(LANES)] {
                let own = nearness_at(x, y);
                *quad = Lanes::from_array(*quad).fast_max(own & own.simd_lt(splat(1e20))).to_array();
                x += splat(side * LANES as f32);
            }
        }
    }

    /// The nearest of its solids at each cell.
    fn draw(&self, scene: &PreparedSolids) -> Vec<f32> {
        let mut cells = vec![0.0f32; self.stride() * (self.size[1] + 2 * self.margin)];
        scene.bins.each_primitive(&scene.items, &self.members, |item, dots| {
            let [[left, right], [top, bottom]] = self.window(dots);
            if left >= right || top >= bottom {
                return;
            }
            let window = [left..right, top..bottom];
            match &item.body {
                ItemShape::Mesh(_) => self.offer(&mut cells, window, triangle(dots)),
                ItemShape::Quadric(quadric) => self.offer(&mut cells, window, |x, y| {
                    let (origin, direction) = scene.view.rays(x, splat(y));
                    let chord = quadric.meet(item.from_view.point(origin), item.from_view.vector(direction));
                    let [near, far] = chord.ends;
                    chord.met & scene.view.nearness(near.simd_gt(ZERO).bitselect(near, far))
                }),
                _ => {}
            }
        });
        cells
    }

    /// The share of the sky that each cell of a row sees.
    fn judge(&self, scene: &PreparedSolids, row: usize) -> Vec<f32> {
        let cells = self.nearnesses.get_or_init(|| self.draw(scene));
        let view = &scene.view;
        let side = self.side as f32;
        let stride = self.stride();
        let mut shares = vec![1.0; self.size[0] + 2];
        for column in (0..self.size[0]).step_by(LANES) {
            let at = self.index(column, row);
            let own = four(cells, at);
            let is_solid = own.simd_gt(ZERO);
            if !is_solid.any() {
                continue;
            }
            let x = (INDEX + column as f32) * side;
            let y = splat(row as f32 * side);
            let point_at = |by: Vec2, nearness: Lanes| {
                view.unproject(x + by.x * side, y + by.y * side, nearness.fast_max(splat(1e-6)))
            };
            let (point, ray, pixel) = point_at(Vec2::ZERO, own);
            // At an edge, the slope is that of the side which goes on straight.
            let slopes = [1, stride].each(|step| {
                let before = own - four(cells, at - step);
                let after = four(cells, at + step) - own;
                let bend_before = (four(cells, at - step) - four(cells, at - 2 * step) - before).abs();
                let bend_after = (four(cells, at + 2 * step) - four(cells, at + step) - after).abs();
                let is_before = (bend_before + before.abs() * 0.1).simd_lt(bend_after + after.abs() * 0.1);
                is_before.bitselect(before, after)
            });
            let [across, down] = [0, 1].each(|axis: usize| point_at(Vec2::AXES[axis], own + slopes[axis]).0 - point);
            let normal = across.cross(down).unit();
            let normal = normal.signed(-normal.dot(ray));
            // Most places have no neighbour that rises far enough above their plane, and nearnesses alone show that.
            let plane_distance = (point - view.eye.into()).dot(normal).abs() * ray.length();
            let per_cell = (LEAST_RISE.sqrt() * side * view.pixel) / if view.flat { ONE } else { plane_distance };
            let rises = |tap: &Tap| {
                let plane = slopes[0] * tap.by.x + slopes[1] * tap.by.y + per_cell * tap.length;
                four(cells, at.wrapping_add_signed(tap.step)) - plane
            };
            let pattern = &self.patterns[row % PATTERNS];
            if !(is_solid & pattern.iter().map(rises).fold(ZERO, Lanes::fast_max).simd_gt(own)).any() {
                continue;
            }
            let reach = pixel * (1.5 * REACH * view.size.y as f32);
            let per_reach_squared = ONE / (reach * reach);

            let mut hidden = ZERO;
            for &Tap { by, step, .. } in pattern {
                let other = four(cells, at.wrapping_add_signed(step));
                let offset: Lanes3 = point_at(by, other).0 - point;
                let rise = offset.dot(normal).fast_max(ZERO);
                let distance_squared = offset.dot(offset);
                let far = distance_squared * per_reach_squared;
                let above = (rise * rise - distance_squared * LEAST_RISE).fast_max(ZERO);
                hidden += other.simd_gt(ZERO) & (above / (distance_squared * (ONE + far * far) + 1e-30));
            }
            // The sum is no number where a solid is too near or too large to compute with.
            let open =
                (is_solid & hidden.simd_ge(ZERO)).bitselect(ONE / (ONE + hidden * (2.0 * STRENGTH / TAPS as f32)), ONE);
            shares[column + 1..][..LANES].copy_from_slice(&open.to_array());
        }
        shares
    }

    /// How much two nearnesses belong to one surface, from 0 to 1.
    #[inline(always)]
    fn kinship(&self, view: &CameraSpace, own: Lanes) -> impl Fn(Lanes) -> Lanes + use<> {
        let step = view.nearness_step(1.0, SAME_SURFACE * self.side as f32);
        let per_step = ONE / (if view.flat { splat(step) } else { own * step } + 1e-30);
        move |other: Lanes| saturate(ONE - (other - own).abs() * per_step)
    }

    fn blur(&self, scene: &PreparedSolids, row: usize) -> Row {
        let cells = self.nearnesses.get_or_init(|| self.draw(scene));
        let rows = [(-2, 0.5), (-1, 1.0), (0, 1.0), (1, 1.0), (2, 0.5)].map(|(by, weight)| {
            let other = row.saturating_add_signed(by).min(self.size[1] - 1);
            (other, self.judged[other].get_or_init(|| self.judge(scene, other)), weight)
        });
        let mut blurred = Vec::with_capacity(self.size[0]);
        for column in (0..self.size[0]).step_by(LANES) {
            let own = four(cells, self.index(column, row));
            let kinship = self.kinship(&scene.view, own);
            let least = |least: Lanes, (_, shares, _): &(usize, &Vec<f32>, f32)| {
                least.fast_min(four(shares, column)).fast_min(four(shares, column + 2))
            };
            let is_shaded = own.simd_gt(ZERO).any() && rows.iter().fold(ONE, least).simd_lt(ONE).any();
            let mut sum = splat(1e-6);
            let mut total = splat(1e-6);
            for &(other, shares, weight) in rows.iter().filter(|_| is_shaded) {
                for by in 0..3 {
                    let weight = kinship(four(cells, self.index(column + by, other) - 1)) * weight;
                    sum += four(shares, column + by) * weight;
                    total += weight;
                }
            }
            blurred.extend(own.to_array().into_iter().zip((sum / total).to_array()).map(<[f32; 2]>::from));
        }
        let looked_at = (LANES - 1).div_ceil(self.side) + 2;
        let is_open = |first: usize| blurred[first..].iter().take(looked_at).all(|[_, share]| *share > OPEN);
        Row { is_open: (0..blurred.len()).map(is_open).collect(), cells: blurred }
    }

    /// The share of the sky that is seen from a batch, at these nearnesses.
    #[inline(always)]
    pub(super) fn openness(&self, scene: &PreparedSolids, batch: &Batch, nearness: Lanes) -> Lanes {
        let [(across, columns), (down, rows)] = batch.places.each(|pixels| {
            let cells = pixels * (1.0 / self.side as f32);
            let (first, index) = nearest(cells - 0.5);
            (cells - first, index.to_array())
        });
        let row = |row: usize| self.blurred[row].get_or_init(|| self.blur(scene, row));
        let firsts = [0, 1].each(|below: usize| row(rows[0] as usize + below));
        if batch.is_quad && firsts[0].is_open[columns[0] as usize] && firsts[1].is_open[columns[0] as usize] {
            return ONE;
        }
        let kinship = self.kinship(&scene.view, nearness);
        let mut sum = splat(0.02);
        let mut total = splat(0.02);
        for (below, weight) in [(0, ONE - down), (1, down)] {
            let pairs = [0, 1, 2, 3].each(
                #[inline(always)]
                |lane: usize| {
                    let own = if rows[lane] == rows[0] { firsts[below] } else { row(rows[lane] as usize + below) };
                    four(own.cells.as_flattened(), 2 * columns[lane] as usize)
                },
            );
            let [left, left_share, right, right_share] = Lanes::transpose(pairs);
            let left = kinship(left) * weight * (ONE - across);
            let right = kinship(right) * weight * across;
            sum += left * left_share + right * right_share;
            total += left + right;
        }
        sum / total
    }
}

/// Gives the nearness of a triangle at places in pixels, or 0 outside it.
#[inline(always)]
fn triangle(dots: &[ScreenVertex; 3]) -> impl Fn(Lanes, f32) -> Lanes + use<> {
    let [first, second, third] = *dots;
    let per_area = STEPS as f32 / area(dots) as f32;
    // The weights of the second and third corners, as their changes with x and y.
    let b = [third.y - first.y, first.x - third.x].each(|change| change as f32 * per_area);
    let c = [first.y - second.y, second.x - first.x].each(|change| change as f32 * per_area);
    move |x, y| {
        let x = x - first.x as f32 / STEPS as f32;
        let y = y - first.y as f32 / STEPS as f32;
        let [b, c] = [b, c].each(|[per_x, per_y]| x * per_x + y * per_y);
        let is_inside = b.fast_min(c).fast_min(ONE - b - c).simd_gt(splat(-1e-4));
        is_inside & (b * (second.nearness - first.nearness) + c * (third.nearness - first.nearness) + first.nearness)
    }
}
