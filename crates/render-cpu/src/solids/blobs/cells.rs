//! A field's atoms in one band, sorted into square cells.

use std::ops::ControlFlow;

use flyby_picture::BAND_ROWS;
use flyby_picture::lanes::{Each, LANES, Lanes, Lanes3, ONE, ZERO, extremes, splat};
use glam::{Vec3, Vec4};

use super::Field;
use super::field::{Ellipsoid, NEIGHBOURHOOD, PlacedBall, outline};
use super::trace::MISS;
use crate::solids::grid::rising;
use crate::solids::stencil::ones;
use crate::solids::view::CameraSpace;

pub(super) const SIDE: usize = BAND_ROWS;
const PAGE: usize = u64::BITS as usize;

#[derive(Clone, Copy)]
pub(super) struct Ball<'a> {
    pub centre: Vec3,
    /// The longest, if it has a shape.
    pub radius: f32,
    pub shape: Option<&'a Ellipsoid>,
    /// One over the radius squared.
    pub per_area: f32,
    /// The depths between which it has any density.
    pub front: f32,
    pub back: f32,
    pub color: Vec3,
    pub shade: [f32; 4],
    /// The first and the last of the frame's columns that it touches, and of the band's rows.
    columns: [u16; 2],
    rows: [u8; 2],
    /// Its least radius, in pixels.
    pixels: f32,
}

impl Ball<'_> {
    #[inline(always)]
    pub fn least_radius(&self) -> f32 {
        self.shape.map_or(self.radius, |shape| self.radius * shape.thinness)
    }
}

/// Which of 64 balls of a cell's list touch each of its columns and rows.
#[derive(Default)]
struct Page {
    columns: [u64; SIDE],
    rows: [u64; SIDE],
    /// The least of their radii, in pixels.
    smallest: f32,
}

pub(in crate::solids) struct Cells<'a> {
    pub(super) field: &'a Field,
    pub(super) view: &'a CameraSpace,
    pub(super) top: usize,
    /// The nearest comes first.
    balls: Vec<Ball<'a>>,
    /// The balls of each cell in turn, and the pages on them.
    entries: Vec<u32>,
    pages: Vec<Page>,
    /// Where each cell starts in those two.
    starts: Vec<[usize; 2]>,
}

/// One cell of a band.
#[derive(Clone, Copy)]
pub(super) struct Cell<'a> {
    balls: &'a [Ball<'a>],
    entries: &'a [u32],
    pages: &'a [Page],
}

/// What the copies near one add to the shade of an atom at a point.
#[inline(always)]
fn shade_of_neighbours(copy: &PlacedBall, point: Vec3) -> Vec4 {
    let mut sum = [ZERO; 4];
    for &[x, y, z, radius] in &copy.neighbours {
        let offset = Lanes3 { x, y, z } - point.into();
        let area = radius * radius;
        let squared = offset.dot(offset).fast_max(area);
        let hidden = (area / squared - 1.0 / (NEIGHBOURHOOD * NEIGHBOURHOOD)).fast_max(ZERO);
        let leaning = offset * (hidden * 0.5 * (ONE / squared.sqrt()));
        sum = [sum[0] + leaning.x, sum[1] + leaning.y, sum[2] + leaning.z, sum[3] + hidden * 0.25];
    }
    let [a, b, c, d] = Lanes::transpose(sum);
    Vec4::from_array(((a + b) + (c + d)).to_array())
}

/// The atoms that touch a band.
fn placed<'a>(field: &'a Field, view: &CameraSpace, top: usize) -> Vec<Ball<'a>> {
    let mut balls = Vec::new();
    let eye = view.eye.z as f32;
    let width = view.size.x as f32;
    // These two planes through the eye hold the band between them.
    let [above, below] = [top as f64 - 1.0, (top + SIDE) as f64 + 1.0].each(|row| {
        let projection = view.projection.transpose();
        let plane = projection.y_axis - projection.w_axis * row;
        (plane / plane.truncate().length()).as_vec4()
    });
    for &[copy, chunk] in &field.bands[top / BAND_ROWS] {
        let copy = &field.copies[copy as usize];
        let [above, below] = [above, below].each(|plane| glam::Mat4::from(copy.pose).transpose() * plane);
        let scale = copy.scale * field.style.size;
        for atom in &copy.cluster.atoms[copy.cluster.chunks[chunk as usize].atoms.clone()] {
            let radius = atom.radius * scale;
            let reach = radius * field.reach;
            if (above.dot(atom.centre.extend(1.0)) < -reach) | (below.dot(atom.centre.extend(1.0)) > reach) {
                continue;
            }
            let centre = copy.pose.transform_point3(atom.centre);
            let Some([[left, right], [high, low]]) = outline(view, centre, reach) else { continue };
            let [high, low] = [high, low].each(|row| row - top as f32);
            if !(right > 0.0 && left < width && low > 0.0 && high < SIDE as f32) {
                continue;
            }
            let own = (copy.pose.transform_vector3(atom.shade.truncate()) / copy.scale).extend(atom.shade.w);
            balls.push(Ball {
                centre,
                radius,
                shape: copy.shape.as_ref(),
                per_area: 1.0 / (radius * radius),
                front: eye - centre.z - reach,
                back: eye - centre.z + reach,
                color: atom.color,
                shade: (own + shade_of_neighbours(copy, centre)).to_array(),
                pixels: radius * copy.shape.as_ref().map_or(1.0, |shape| shape.thinness)
                    / (view.pixel * if view.flat { 1.0 } else { eye - centre.z + reach }),
                columns: [left as u16, (right as u16).min(view.size.x as u16 - 1)],
                rows: [high as u8, (low as u8).min(SIDE as u8 - 1)],
            });
        }
    }
    rising(balls.iter().map(|ball| ball.front)).map(|at| balls[at]).collect()
}

impl Page {
    fn new(balls: &[Ball], entries: &[u32], left: usize) -> Self {
        // Each ball is noted where it starts and where it ends, and a running sum then fills in between.
        let mut changes = [[0u64; SIDE + 1]; 2];
        let mut smallest = MISS;
        for (bit, &index) in entries.iter().enumerate() {
            let ball = &balls[index as usize];
            smallest = if ball.pixels < smallest { ball.pixels } else { smallest };
            let columns = ball.columns.each(|column| usize::from(column).saturating_sub(left));
            for (changes, [first, last]) in changes.iter_mut().zip([columns, ball.rows.each(usize::from)]) {
                changes[first % SIDE] ^= 1 << bit;
                changes[last.min(SIDE - 1) + 1] ^= 1 << bit;
            }
        }
        let [columns, rows] = changes.each(|changes| {
            let mut touching = 0;
            std::array::from_fn(|at| {
                touching ^= changes[at];
                touching
            })
        });
        Self { columns, rows, smallest }
    }

    /// A bit for each ball that may touch one of four pixels.
    #[inline(always)]
    fn touching(&self, pixels: [[usize; 2]; LANES]) -> u64 {
        let [a, b, c, d] = pixels.each(|[column, row]| self.columns[column % SIDE] & self.rows[row % SIDE]);
        a | b | c | d
    }
}

impl<'a> Cells<'a> {
    #[inline(never)]
    pub fn new(field: &'a Field, view: &'a CameraSpace, top: usize) -> Self {
        let balls = placed(field, view, top);
        let cells_of = |ball: &Ball| usize::from(ball.columns[0]) / SIDE..usize::from(ball.columns[1]) / SIDE + 1;
        let mut counts = vec![0usize; (view.size.x as usize).div_ceil(SIDE)];
        for ball in &balls {
            counts[cells_of(ball)].iter_mut().for_each(|count| *count += 1);
        }
        let mut starts = vec![[0, 0]];
        for count in counts {
            let [entry, page] = starts[starts.len() - 1];
            starts.push([entry + count, page + count.div_ceil(PAGE)]);
        }
        let mut ends: Vec<usize> = starts.iter().map(|start| start[0]).collect();
        let mut entries = vec![0; ends[ends.len() - 1]];
        for (ball, index) in balls.iter().zip(0..) {
            for end in &mut ends[cells_of(ball)] {
                entries[*end] = index;
                *end += 1;
            }
        }
        let mut pages = Vec::with_capacity(starts[starts.len() - 1][1]);
        for (cell, [start, end]) in starts.array_windows().enumerate() {
            pages.extend(entries[start[0]..end[0]].chunks(PAGE).map(|own| Page::new(&balls, own, cell * SIDE)));
        }
        Self { field, view, top, balls, entries, pages, starts }
    }

    #[inline(always)]
    pub(super) fn cell(&self, index: usize) -> Cell<'_> {
        let [start, end] = [self.starts[index], self.starts[index + 1]];
        Cell { balls: &self.balls, entries: &self.entries[start[0]..end[0]], pages: &self.pages[start[1]..end[1]] }
    }

    /// The width of a pixel at a depth.
    #[inline(always)]
    pub(super) fn pixel_at(&self, depth: f32) -> f32 {
        (if self.view.flat { 1.0 } else { depth }) * self.view.pixel
    }
}

impl Cell<'_> {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// The radius in pixels of its smallest ball.
    pub fn smallest(&self) -> f32 {
        self.pages.iter().map(|page| page.smallest).fold(MISS, f32::min)
    }

    /// The same as `each_ball`, for the round balls that have any density at one of four points. None that starts beyond
    /// `depth` has. `reach` is in radii.
    #[inline(always)]
    pub fn each_ball_at(
        &self,
        pixels: [[usize; 2]; LANES],
        (point, depth): (Lanes3, Lanes),
        reach: f32,
        mut take: impl FnMut(&Ball, Lanes3),
    ) {
        let [_, deepest] = extremes(depth);
        let reach = splat(reach * reach);
        for (page, entries) in self.pages.iter().zip(self.entries.chunks(PAGE)) {
            // Half of them are too far off. Sifting those out without a branch is quicker than adding them.
            let mut near = 0;
            let mut is_done = false;
            for bit in ones(page.touching(pixels)) {
                let ball = &self.balls[entries[bit] as usize];
                if ball.front >= deepest {
                    is_done = true;
                    break;
                }
                let offset = point - ball.centre.into();
                near |= u64::from((offset.dot(offset) * ball.per_area).simd_lt(reach).any()) << bit;
            }
            for bit in ones(near) {
                let ball = &self.balls[entries[bit] as usize];
                take(ball, point - ball.centre.into());
            }
            if is_done {
                return;
            }
        }
    }

    /// Calls `take` with the balls that may touch four of its pixels, nearest first. Each is a column and a row.
    #[inline(always)]
    pub fn each_ball(&self, pixels: [[usize; 2]; LANES], mut take: impl FnMut(&Ball) -> ControlFlow<()>) {
        for (page, entries) in self.pages.iter().zip(self.entries.chunks(PAGE)) {
            for bit in ones(page.touching(pixels)) {
                if take(&self.balls[entries[bit] as usize]).is_break() {
                    return;
                }
            }
        }
    }
}
