//! What varies across each triangle that shows in a tile, as planes over the screen.
//!
//! They are worked out once for a triangle, so that a fragment needs neither its corners nor its weights.

use bytemuck::{Zeroable, cast};
use flyby_mesh::{Geometry, Vertex};
use flyby_picture::lanes::{Each, LANES, Lanes, Lanes3, ONE, ZERO, splat};
use wide::i32x4;

use super::bins::BinnedPrimitive;
use super::item::SceneItem;
use super::maps::TextureLookup;
use super::screen::STEPS;
use super::view::CameraSpace;

/// A triangle that stands for a surface which bulges more than this many pixels has no planes.
const MOST_BULGE: f32 = 0.25;

/// Four numbers: at the tile's top left, per column and per row. All are divided by the depth.
type Plane = [Lanes; 3];

#[derive(Clone, Copy, Zeroable)]
pub(super) struct Planes {
    /// The normal on the side that is seen. The last number is above 0 on the front, and 0 if there are no planes.
    normal: Plane,
    /// The true normal on that side, and how far the curved surface lies above the triangle.
    face: Lanes,
    /// The change in u and v from the first corner, and 1. The last numbers of the first two are that corner's u and v.
    mapping: Plane,
    /// Red, green, blue and 1.
    color: Plane,
}

/// Four triangles on the screen.
struct Corners {
    /// One over the depth of each corner.
    weights: [Lanes; 3],
    /// The first corner's place in the tile.
    first: [Lanes; 2],
    /// How the shares of the second and third corners change with x, and with y.
    gradients: [[Lanes; 2]; 2],
    /// Above 0 if they run anticlockwise.
    winding: Lanes,
}

impl Corners {
    #[inline(always)]
    fn new(four: [&BinnedPrimitive; LANES], corner: [usize; 2], is_flat: bool) -> Self {
        let pixels = |steps: [i32; LANES], from: usize| {
            (i32x4::from_array(steps) - from as i32 * STEPS).round_float() * (1.0 / STEPS as f32)
        };
        let x = [0, 1, 2].each(|at: usize| pixels(four.each(|own| own.dots[at].x), corner[0]));
        let y = [0, 1, 2].each(|at: usize| pixels(four.each(|own| own.dots[at].y), corner[1]));
        let nearness = |at: usize| Lanes::from_array(four.each(|own| own.dots[at].nearness));
        let [b_x, c_x, b_y, c_y] = [x[1] - x[0], x[2] - x[0], y[1] - y[0], y[2] - y[0]];
        let per_area = ONE / (b_x * c_y - b_y * c_x);
        Self {
            weights: if is_flat { [ONE; 3] } else { [0, 1, 2].each(nearness) },
            first: [x[0], y[0]],
            gradients: [[c_y * per_area, -b_y * per_area], [-c_x * per_area, b_x * per_area]],
            winding: -per_area,
        }
    }

    /// The planes through a value at each corner.
    #[inline(always)]
    fn planes(&self, values: [Lanes; 3]) -> [Lanes; 3] {
        let first = values[0] * self.weights[0];
        let rises = [values[1] * self.weights[1] - first, values[2] * self.weights[2] - first];
        let [per_column, per_row] = self.gradients.each(|[b, c]| rises[0] * b + rises[1] * c);
        [first - per_column * self.first[0] - per_row * self.first[1], per_column, per_row]
    }
}

/// Turns the planes of four numbers for four triangles into a `Plane` for each triangle.
#[inline(always)]
fn by_triangle(numbers: [[Lanes; 3]; 4]) -> [Plane; LANES] {
    let [start, per_column, per_row] = [0, 1, 2].each(|part: usize| Lanes::transpose(numbers.each(|own| own[part])));
    [0, 1, 2, 3].each(|lane: usize| [start[lane], per_column[lane], per_row[lane]])
}

/// The planes of a tile, by the places of its primitives.
#[derive(Default)]
pub(super) struct TilePlanes {
    planes: Vec<Planes>,
    /// The places of the primitives that are shaded.
    wanted: Vec<u32>,
    is_wanted: Vec<bool>,
}

impl TilePlanes {
    pub fn reset(&mut self, primitives: usize) {
        self.is_wanted.clear();
        self.is_wanted.resize(primitives, false);
        if self.planes.len() < primitives {
            self.planes.resize(primitives, Planes::zeroed());
            self.wanted.resize(primitives + 1, 0);
        }
    }

    #[inline(always)]
    pub fn want(&mut self, slot: u32) {
        self.is_wanted[slot as usize] = true;
    }

    /// Works out those that are wanted. Only shadows need a true normal.
    #[inline(never)]
    pub fn fill(
        &mut self,
        items: &[SceneItem],
        view: &CameraSpace,
        tile: (&[BinnedPrimitive], [usize; 2]),
        shadowed: bool,
    ) {
        let (primitives, corner) = tile;
        let mut count = 0;
        for (&is_wanted, slot) in self.is_wanted.iter().zip(0..) {
            self.wanted[count] = slot;
            count += usize::from(is_wanted);
        }
        let item_of = |slot: &u32| primitives[*slot as usize].item;
        for run in self.wanted[..count].chunk_by(|a, b| item_of(a) == item_of(b)) {
            let item = &items[item_of(&run[0]) as usize];
            let Some(geometry) = item.body.geometry() else { continue };
            for slots in run.chunks(LANES) {
                let slots = [0, 1, 2, 3].each(|lane: usize| slots[lane.min(slots.len() - 1)] as usize);
                let four = slots.each(|slot| &primitives[slot]);
                let corners = Corners::new(four, corner, view.flat);
                fill_four(&mut self.planes, (slots, four, &corners), (item, geometry), shadowed.then_some(view));
            }
        }
    }

    #[inline(always)]
    pub fn of(&self, slots: [u32; LANES]) -> FourPlanes<'_> {
        FourPlanes(slots.each(|slot| &self.planes[slot as usize]))
    }
}

#[inline(always)]
fn fill_four(
    planes: &mut [Planes],
    (slots, four, corners): ([usize; LANES], [&BinnedPrimitive; LANES], &Corners),
    (item, geometry): (&SceneItem, &Geometry),
    shadowed: Option<&CameraSpace>,
) {
    let triangles = four.each(|own| geometry.triangles[own.face as usize]);
    let vertices = [0, 1, 2].each(
        #[inline(always)]
        |at: usize| {
            let own = triangles.each(|triangle| cast::<Vertex, [Lanes; 2]>(geometry.vertices[triangle[at] as usize]));
            [0, 1].each(|half: usize| Lanes::transpose(own.each(|vertex| vertex[half])))
        },
    );
    let vector = |[x, y, z, _]: [Lanes; 4]| Lanes3 { x, y, z };
    let edges = [1, 2].each(|to: usize| item.to_view.vector(vector(vertices[to][0]) - vector(vertices[0][0])));
    let face = edges[0].cross(edges[1]).signed(corners.winding);
    let normals = vertices.each(|vertex| item.normals.vector(vector(vertex[1])));
    let side = normals[0].dot(face);
    let normals = normals.each(|normal| normal.signed(side));
    let is_whole: Lanes = cast(four.each(|own| -i32::from(!own.is_clipped)));
    let least = side.abs().fast_min(normals[1].dot(face)).fast_min(normals[2].dot(face));
    let mut is_plain = is_whole & least.simd_gt(ZERO) & corners.winding.abs().simd_lt(splat(1e4));

    if let Some(view) = shadowed {
        // This is the height at the centroid of Hanika's surface, which keeps facets from shadowing each other.
        let [a, b, c] = normals.each(Lanes3::unit);
        let bulge = (edges[0].dot(b - a) + edges[1].dot(c - a) + (edges[1] - edges[0]).dot(c - b)) * (1.0 / 9.0);
        is_plain &= (bulge * corners.weights[0]).simd_lt(splat(MOST_BULGE / view.focal as f32));
        let Lanes3 { x, y, z } = face.unit();
        for (slot, face) in slots.into_iter().zip(Lanes::transpose([x, y, z, bulge.fast_max(ZERO)])) {
            planes[slot].face = face;
        }
    }
    let front = is_plain & (splat(item.handedness) ^ (corners.winding & splat(-0.0)));
    let [x, y, z] = [normals.each(|own| own.x), normals.each(|own| own.y), normals.each(|own| own.z)];
    let normal = by_triangle([corners.planes(x), corners.planes(y), corners.planes(z), [front, ZERO, ZERO]]);
    for (slot, plane) in slots.into_iter().zip(normal) {
        planes[slot].normal = plane;
    }
    if item.look.mapped {
        let [u, v] = [0, 1].each(|half: usize| vertices.each(|vertex| vertex[half][3]));
        let change = |own: [Lanes; 3]| corners.planes([ZERO, own[1] - own[0], own[2] - own[0]]);
        let mapping = by_triangle([change(u), change(v), corners.planes([ONE; 3]), [u[0], v[0], ZERO]]);
        for (slot, plane) in slots.into_iter().zip(mapping) {
            planes[slot].mapping = plane;
        }
    }
    if !geometry.colors.is_empty() {
        let color = |at: usize| triangles.each(|triangle| Lanes::from_array(geometry.colors[triangle[at] as usize]));
        let colors = [0, 1, 2].each(|at| Lanes::transpose(color(at)));
        let channel = |channel: usize| corners.planes(colors.each(|own| own[channel]));
        for (slot, plane) in
            slots.into_iter().zip(by_triangle([channel(0), channel(1), channel(2), corners.planes([ONE; 3])]))
        {
            planes[slot].color = plane;
        }
    }
}

/// The planes under four fragments. Places are in pixels from the tile's top left.
#[derive(Clone, Copy)]
pub(super) struct FourPlanes<'a>([&'a Planes; LANES]);

impl FourPlanes<'_> {
    #[inline(always)]
    fn at(self, plane: impl Fn(&Planes) -> &Plane, [x, y]: [Lanes; 2]) -> [Lanes; 4] {
        Lanes::transpose([0, 1, 2, 3].each(|lane: usize| {
            let [start, per_column, per_row] = *plane(self.0[lane]);
            start + per_column * x.to_array()[lane] + per_row * y.to_array()[lane]
        }))
    }

    /// The normals, which are not a unit long, and the lanes that show a front. `None` if a triangle has no planes.
    #[inline(always)]
    pub fn normal(self, place: [Lanes; 2]) -> Option<(Lanes3, Lanes)> {
        let [x, y, z, front] = self.at(|own| &own.normal, place);
        front.simd_ne(ZERO).all().then_some((Lanes3 { x, y, z }, front.simd_gt(ZERO)))
    }

    /// The true normals, and how far the curved surface lies above the triangles.
    #[inline(always)]
    pub fn face(self) -> (Lanes3, Lanes) {
        let [x, y, z, bulge] = Lanes::transpose(self.0.each(|own| own.face));
        (Lanes3 { x, y, z }, bulge)
    }

    #[inline(always)]
    pub fn color(self, place: [Lanes; 2]) -> Lanes3 {
        let [x, y, z, weight] = self.at(|own| &own.color, place);
        (Lanes3 { x, y, z } * (ONE / weight)).map(|part| part & part.simd_gt(ZERO))
    }

    #[inline(always)]
    pub fn lookup(self, [x, y]: [Lanes; 2]) -> TextureLookup {
        let [start, across, down] =
            [0, 1, 2].each(|part: usize| Lanes::transpose(self.0.each(|own| own.mapping[part])));
        let [u, v, weight] = [0, 1, 2].each(|at: usize| start[at] + across[at] * x + down[at] * y);
        let depth = ONE / weight;
        let change = [u * depth, v * depth];
        let [per_column, per_row] =
            [across, down].each(|step| [0, 1].each(|axis: usize| (step[axis] - change[axis] * step[2]) * depth));
        TextureLookup { uv: [start[3] + change[0], across[3] + change[1]], per_column, per_row }
    }
}
