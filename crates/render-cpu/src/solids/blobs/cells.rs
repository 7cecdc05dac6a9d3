//! A field's atoms in one band, sorted into square cells; and the surface that they make there.

use flyby_picture::lanes::{Each, LANES, Lanes, Lanes3, ONE, ZERO, decay, extremes, saturate, splat};
use flyby_picture::{BAND_ROWS, Quad};
use glam::{Vec3, Vec4};

use super::cluster::shade_from;
use super::field::{Ellipsoid, NEIGHBOURHOOD, outline};
use super::trace::{MISS, RayGaussian, first_hit};
use super::{Field, density};
use crate::solids::samples::offsets;
use crate::solids::stencil::{COLUMNS, PIXELS, Stencil, Window};
use crate::solids::surface::Surface;
use crate::solids::view::CameraSpace;

pub(in crate::solids) const SIDE: usize = BAND_ROWS;
/// A square of this side is taken as flat if its blobs' radii are at least this many pixels, and it slopes no more than this.
const LEVELS: [(usize, f32, f32); 3] = [(4, 12.0, 1.3), (2, 4.0, 2.2), (1, 1.2, 4.0)];
/// Samples of a pixel that are within this many of its widths are on one slope.
const SMOOTH: f32 = 5.0;
/// The darkest that crevices get, and how soon.
const SHADE: (f32, f32) = (0.18, 1.5);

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
    color: Vec3,
    shade: Vec4,
}

impl Ball<'_> {
    #[inline(always)]
    pub fn least_radius(&self) -> f32 {
        self.shape.map_or(self.radius, |shape| self.radius * shape.thinness)
    }
}

pub(in crate::solids) struct Cells<'a> {
    field: &'a Field,
    view: &'a CameraSpace,
    top: usize,
    /// Cell after cell, and in each nearest first.
    balls: Vec<Ball<'a>>,
    starts: Vec<usize>,
    bumps: Vec<RayGaussian>,
    depths: Vec<[Lanes; 2]>,
}

/// The depths at the eight samples of each pixel of a cell.
pub(in crate::solids) type Depths = [[Lanes; 2]; SIDE * SIDE];

/// The depths at a pixel's inner samples, from the plane that best fits those at its outer ones.
#[inline(always)]
fn within(outer: Lanes) -> Lanes {
    const WEIGHTS: [[f32; 4]; 3] =
        [[0.157, 0.2976, -0.056, 0.0572], [0.4124, 0.1595, 0.6592, 0.6309], [0.0892, 0.3725, 0.4023, -0.3241]];
    let [first, rest @ ..] = outer.to_array();
    WEIGHTS
        .into_iter()
        .zip(rest)
        .fold(splat(first), |sum, (weights, depth)| sum + Lanes::from_array(weights) * (depth - first))
}

impl<'a> Cells<'a> {
    pub fn new(field: &'a Field, view: &'a CameraSpace, top: usize) -> Self {
        let style = &field.style;
        let count = (view.size.x as usize).div_ceil(SIDE);
        let mut placed = Vec::new();
        let reach = field.reach;
        let eye = view.eye.z as f32;
        for &[copy, chunk] in &field.bands[top / BAND_ROWS] {
            let copy = &field.copies[copy as usize];
            for atom in &copy.cluster.atoms[copy.cluster.chunks[chunk as usize].atoms.clone()] {
                let centre = copy.pose.transform_point3(atom.centre);
                let radius = atom.radius * copy.scale * style.size;
                let seen = outline(view, centre, radius * reach)
                    .filter(|[_, down]| down[1] > top as f32 && down[0] < (top + SIDE) as f32);
                let Some([[left, right], _]) =
                    seen.filter(|[across, _]| across[1] > 0.0 && across[0] < view.size.x as f32)
                else {
                    continue;
                };
                let own = (copy.pose.transform_vector3(atom.shade.truncate()) / copy.scale).extend(atom.shade.w);
                let shade = own
                    + copy
                        .neighbours
                        .iter()
                        .map(|neighbour| {
                            shade_from(neighbour.truncate() - centre, neighbour.w, NEIGHBOURHOOD * neighbour.w)
                        })
                        .sum::<Vec4>();
                let [front, back] = [-reach, reach].map(|by| eye - centre.z + by * radius);
                let ball = Ball {
                    centre,
                    radius,
                    shape: copy.shape.as_ref(),
                    per_area: 1.0 / (radius * radius),
                    front,
                    back,
                    color: atom.color,
                    shade,
                };
                placed.push((ball, left as usize / SIDE..(right as usize / SIDE + 1).min(count)));
            }
        }
        let mut order: Vec<(f32, u32)> = placed.iter().map(|entry| entry.0.front).zip(0..).collect();
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let mut starts = vec![0; count + 1];
        placed
            .iter()
            .for_each(|(_, cells)| starts[cells.start + 1..=cells.end].iter_mut().for_each(|start| *start += 1));
        (0..count).for_each(|cell| starts[cell + 1] += starts[cell]);
        let mut ends = starts.clone();
        let mut balls = placed.first().map_or(Vec::new(), |entry| vec![entry.0; starts[count]]);
        for (ball, cells) in order.iter().map(|entry| &placed[entry.1 as usize]) {
            for end in &mut ends[cells.clone()] {
                balls[*end] = *ball;
                *end += 1;
            }
        }
        Self { field, view, top, balls, starts, bumps: Vec::new(), depths: Vec::new() }
    }

    /// `x` and `y` are pixels from the cell's top left.
    #[inline(always)]
    fn trace(&mut self, cell: usize, x: Lanes, y: Lanes, from: Lanes) -> Lanes {
        let (origin, direction) = self.view.rays(x + (cell * SIDE) as f32, y + self.top as f32);
        let balls = &self.balls[self.starts[cell]..self.starts[cell + 1]];
        let style = &self.field.style;
        first_hit(balls, origin, direction, from, style.sharpness(), self.field.reach, &mut self.bumps)
    }

    pub fn depths(&self) -> &[[Lanes; 2]] {
        &self.depths
    }

    pub fn trace_tile(&mut self, window: &Window) -> Stencil {
        let mut depths = [[ZERO; 2]; SIDE * SIDE];
        let mut hit = Stencil::default();
        self.depths.resize(PIXELS, [ZERO; 2]);
        for cell in window.columns.start / SIDE..window.columns.end.div_ceil(SIDE) {
            if self.trace_cell(window.left / SIDE + cell, &mut depths) {
                for (index, own) in
                    depths.iter().enumerate().filter(|(_, own)| own[0].fast_min(own[1]).simd_lt(splat(1e20)).any())
                {
                    let at = index / SIDE * COLUMNS + cell * SIDE + index % SIDE;
                    self.depths[at] = *own;
                    hit.insert(at);
                }
            }
        }
        hit & Stencil::of_window(window)
    }

    /// Fills `depths`, with `MISS` where there is nothing, unless the cell is empty.
    fn trace_cell(&mut self, cell: usize, depths: &mut Depths) -> bool {
        const ACROSS: usize = SIDE + 1;
        let Some(balls) =
            self.starts.get(cell..cell + 2).map(|ends| &self.balls[ends[0]..ends[1]]).filter(|list| !list.is_empty())
        else {
            return false;
        };
        let flat = self.view.flat;
        let focal = self.view.focal as f32;
        let pixel = |depth: f32| if flat { 1.0 / focal } else { depth / focal };
        let smallest = balls.iter().map(|ball| ball.least_radius() / pixel(ball.back)).fold(MISS, f32::min);

        // The depths at pixels' corners, and the top left corners of the squares that are not settled yet.
        let mut corners = [f32::NAN; ACROSS * ACROSS];
        let mut open = [0u8; SIDE * SIDE];
        let mut count = 1;
        let mut wanted = [0u8; ACROSS * ACROSS + LANES];
        // Within a square, the surface is hardly nearer than at its nearest corner, so rays start there.
        let mut floors = [0.0; ACROSS * ACROSS];
        for (side, least_radius, steepest) in LEVELS {
            let around =
                |corner: u8| [0, side, side * ACROSS, side * ACROSS + side].each(|step| usize::from(corner) + step);
            let larger = open;
            let mut asked = 0;
            larger[..count]
                .iter()
                .flat_map(|&square| around(square))
                .zip(&mut open)
                .for_each(|(corner, slot)| *slot = corner as u8);
            count *= 4;
            if smallest < least_radius {
                continue;
            }
            for corner in open[..count].iter().flat_map(|&square| around(square)) {
                if corners[corner].is_nan() {
                    corners[corner] = 0.0;
                    wanted[asked] = corner as u8;
                    asked += 1;
                }
            }
            for four in wanted[..asked].chunks(LANES) {
                let at = [0, 1, 2, 3].each(|lane: usize| usize::from(four[lane.min(four.len() - 1)]));
                let found = self.trace(
                    cell,
                    at.each(|place| (place % ACROSS) as f32).into(),
                    at.each(|place| (place / ACROSS) as f32).into(),
                    at.each(|place| floors[place]).into(),
                );
                at.into_iter().zip(found.to_array()).for_each(|(corner, depth)| corners[corner] = depth);
            }
            let mut kept = 0;
            floors.fill(MISS);
            for index in 0..count {
                let [a, b, c, d] = around(open[index]).each(|corner| corners[corner]);
                let corner = usize::from(open[index]);
                let [least, most] = extremes([a, b, c, d].into());
                if least < MISS
                    && (most - least > 1.4 * steepest * side as f32 * pixel(least)
                        || (a + d - b - c).abs() > 0.6 * pixel(least))
                {
                    open[kept] = open[index];
                    kept += 1;
                    for at in (0..=side).flat_map(|row| (0..=side).map(move |column| corner + row * ACROSS + column)) {
                        floors[at] = floors[at].min(least - pixel(least));
                    }
                    continue;
                }
                for (column, row) in (0..side * side).map(|index| (index % side, index / side)) {
                    depths[(corner / ACROSS + row) * SIDE + corner % ACROSS + column] =
                        [0, 1].each(offsets).each(|[x, y]| {
                            let [x, y] = [x + column as f32, y + row as f32].each(|place| place * (1.0 / side as f32));
                            x * (b - a) + y * (x * (a - b + d - c) + (c - a)) + a
                        });
                }
            }
            count = kept;
        }
        for corner in open[..count].iter().map(|&index| usize::from(index)) {
            let column = corner % ACROSS;
            let row = corner / ACROSS;
            let mut half = |half: usize| {
                let [x, y] = offsets(half);
                self.trace(cell, x + column as f32, y + row as f32, splat(floors[corner]))
            };
            // The second half of the samples surrounds the first, so an edge that parts none of them misses those too.
            let outer = half(1);
            let [least, most] = extremes(outer);
            let inner = if most - least < SMOOTH * pixel(least) { within(outer) } else { half(0) };
            depths[row * SIDE + column] = [inner, outer];
        }
        true
    }

    /// The surface at four points, which lie in these columns and where a pixel is this wide.
    #[inline(always)]
    pub fn surface(&self, columns: [usize; LANES], point: Lanes3, width: Lanes) -> Surface {
        let style = &self.field.style;
        let depth = self.view.eye.z as f32 - point.z;
        let cells = columns.each(|column| column / SIDE);
        let mut total = splat(1e-20);
        let mut normal = Lanes3::default();
        let mut color = Lanes3::default();
        let mut leaning = Lanes3::default();
        let mut level = ZERO;
        let sharpness = style.sharpness();
        let spare = extremes(width)[1] * 2.0;
        for (lane, cell) in cells.into_iter().enumerate().filter(|&(lane, cell)| !cells[..lane].contains(&cell)) {
            let own: Lanes = bytemuck::cast(cells.each(|other| -i32::from(other == cell)));
            let [near, far] = extremes(own.bitselect(depth, splat(depth.to_array()[lane])));
            for ball in self.balls[self.starts[cell]..self.starts[cell + 1]]
                .iter()
                .take_while(|ball| ball.front < far + spare)
                .filter(|ball| ball.back > near - spare)
            {
                let offset = point - ball.centre.into();
                let outward = ball.shape.map_or(offset, |shape| shape.normals.vector(offset));
                let beyond = offset.dot(outward) * ball.per_area - 1.0;
                let weight = own
                    & match sharpness {
                        Some(sharpness) => density(beyond * sharpness),
                        // Hard spheres blend within a pixel of their crease, which smooths it.
                        None => {
                            let closeness =
                                ONE / (ONE + (beyond.abs() * (ball.radius * 1.5) / width).fast_min(splat(1e3)));
                            (closeness * closeness) * (closeness * closeness) * (closeness * closeness)
                        }
                    };
                if weight.simd_gt(ZERO).any() {
                    total += weight;
                    normal = normal + outward * (weight * ball.per_area);
                    color = color + Lanes3::from(ball.color) * weight;
                    leaning = leaning + Lanes3::from(ball.shade.truncate()) * weight;
                    level += weight * ball.shade.w;
                }
            }
        }
        let per_total = ONE / total;
        let normal = (normal * (ONE / total)).unit();
        // At an outline the normal may lean just away from the eye, and would be lit as the other side's.
        let ray = if self.view.flat { Vec3::NEG_Z.into() } else { (point - self.view.eye.into()).unit() };
        let normal = normal - ray * saturate(normal.dot(ray) + 0.01).fast_min(splat(0.5));
        let hidden = ((level + leaning.dot(normal)) * per_total).fast_max(ZERO) * (SHADE.1 * style.occlusion);
        let [from, to] = self.field.cued;
        let (far, haze) = style
            .cue
            .map_or((ZERO, Vec3::ZERO), |cue| (saturate((depth - from) * (1.0 / (to - from))) * cue.share, cue.color));
        let veil = Some(((decay(hidden) * (1.0 - SHADE.0) + SHADE.0) * (ONE - far), Lanes3::from(haze) * far));
        Surface {
            face: normal.unit(),
            normal,
            tint: Some(Quad { rgb: color * per_total, alpha: ONE }),
            veil,
            ..Surface::default()
        }
    }
}
