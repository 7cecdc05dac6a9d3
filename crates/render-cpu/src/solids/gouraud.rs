//! Gouraud's shading, for a dense mesh that no shadow falls on. Its vertices are lit, which are far fewer than its pixels.
//!
//! It is used only where it gives the same picture: a triangle must be too small and too flat to hide a highlight, and
//! its corners must be nearly alike in colour. All other pixels are lit one by one.

use flyby_mesh::Mesh;
use flyby_picture::lanes::{Each, LANES, Lanes, Lanes3, ONE, ZERO, nearest, splat};
use flyby_picture::{Band, Quad};
use wide::i32x4;

use super::PreparedSolids;
use super::bins::BinnedPrimitive;
use super::item::SceneItem;
use super::paint::Painted;
use super::screen::STEPS;
use super::shade::{RUN, Shader};
use super::stencil::COLUMNS;
use super::tessellate::ItemShape;
use super::visibility::Visibility;

/// A mesh with fewer triangles is seldom gentle enough.
const FEWEST_TRIANGLES: usize = 20_000;
/// The normal and the line of sight may turn by this many radians across a triangle, and by this share of the width
/// of a highlight.
const MOST_TURN: f32 = 0.05;
const SHARE_OF_HIGHLIGHT: f32 = 0.25;
/// Nearer to an outline than this cosine, a normal does not tell which side of its surface is seen.
const LEAST_FACING: f32 = 0.15;
/// The corners of a triangle may differ by this much, as sRGB levels from 0 to 1.
const MOST_RISE: f32 = 10.0 / 255.0;

/// The sRGB levels of a vertex in 10 bits each, below a bit that says that it has them.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct VertexLevels(i32);

impl VertexLevels {
    pub const NONE: Self = Self(0);
    const MASKS: [i32; 4] = [0x3ff, 0x3ff << 10, 0x3ff << 20, 1 << 30];

    /// Those of four colours, in the lanes of `mask`.
    #[inline(always)]
    fn of(color: Quad, mask: Lanes) -> [Self; LANES] {
        let Lanes3 { x, y, z } = color.to_levels().rgb;
        let [red, green, blue] = [x, y, z].each(|level| nearest(level * Self::MASKS[0] as f32).1);
        let packed: i32x4 = red | green << 10 | blue << 20 | i32x4::splat(Self::MASKS[3]);
        (packed & bytemuck::cast::<_, i32x4>(mask)).to_array().each(Self)
    }

    /// The three levels and 1, or else zeros.
    #[inline(always)]
    fn unpacked(self) -> Lanes {
        (i32x4::splat(self.0) & i32x4::from_array(Self::MASKS)).round_float()
            * Lanes::from_array(Self::MASKS.each(|mask| 1.0 / mask as f32))
    }
}

/// Lights the vertices of the meshes that gain by it. Returns whether there are any.
pub(super) fn light_vertices(scene: &mut PreparedSolids) -> bool {
    let has_shade = scene.casters.is_some() || scene.contact.is_some() || scene.tracing.is_some();
    // A near lamp may light the middle of a triangle and none of its corners.
    if has_shade || !scene.lamps.iter().all(|lamp| lamp.toward.is_some()) {
        return false;
    }
    let mut has_any = false;
    for index in 0..scene.items.len() {
        let item = &scene.items[index];
        let ItemShape::Mesh(mesh) = &item.body else { continue };
        if suits(scene, item, mesh) && !scene.bins.vertices(index).is_empty() {
            let levels = lit(scene, item, mesh);
            scene.bins.vertices(index).iter_mut().zip(levels).for_each(|(vertex, levels)| vertex.levels = levels);
            has_any = true;
        }
    }
    has_any
}

fn suits(scene: &PreparedSolids, item: &SceneItem, mesh: &Mesh) -> bool {
    let is_plain = item.is_paint && item.is_opaque && !item.look.mapped && item.look.material.cue.is_none();
    // An uneven scale changes how much the normals turn.
    let square = item.pose.matrix3.transpose() * item.pose.matrix3;
    let is_even = square.abs_diff_eq(glam::DMat3::IDENTITY * square.x_axis.x, 0.1 * square.x_axis.x);
    let depth =
        if scene.view.flat { 1.0 } else { item.pose.transform_point3(mesh.bounds.centre().as_dvec3()).z as f32 };
    let across = mesh.bounds.size().length() * item.scale / (depth * scene.view.pixel);
    // A solid covers about a fifth of the square on its diagonal.
    let pixels = (across * across / 5.0).min(scene.view.size.element_product() as f32);
    let is_dense = mesh.geometry.triangles.len() >= FEWEST_TRIANGLES;
    is_plain && is_even && is_dense && pixels > 2.0 * mesh.geometry.vertices.len() as f32
}

/// The levels of each vertex.
#[inline(never)]
fn lit(scene: &PreparedSolids, item: &SceneItem, mesh: &Mesh) -> Vec<VertexLevels> {
    let geometry = &mesh.geometry;
    let bends = mesh.bends();
    let most_turn = splat((SHARE_OF_HIGHLIGHT * item.look.material.finish.rough.powi(2)).min(MOST_TURN));
    let last = geometry.vertices.len() - 1;
    let mut levels = vec![[VertexLevels::NONE; LANES]; last / LANES + 1];
    let mut shader = Shader::default();
    for (run, first) in levels.chunks_mut(RUN).zip((0..).step_by(RUN * LANES)) {
        let mut wanted = [(0, ZERO); RUN];
        let mut count = 0;
        for at in 0..run.len() {
            let four = [0, 1, 2, 3].each(|lane: usize| last.min(first + at * LANES + lane));
            let point = item.to_view.point(Lanes3::of_vectors(four.each(|index| geometry.vertices[index].position)));
            let normal =
                item.normals.vector(Lanes3::of_vectors(four.each(|index| geometry.vertices[index].normal))).unit();
            let ray = if scene.view.flat { glam::Vec3::NEG_Z.into() } else { point };
            let facing = -normal.dot(ray) / ray.length();
            let reach = Lanes::from_array(four.each(|index| bends[index].reach)) * item.scale;
            let turn = Lanes::from_array(four.each(|index| bends[index].turn))
                + if scene.view.flat { ZERO } else { reach / point.z.abs() };
            // The far side of a closed mesh is not seen.
            let shown = if item.hides_inside { facing * item.handedness } else { facing.abs() };
            // Light has a kink where a sun sets.
            let suns = scene.lamps.iter().filter_map(|lamp| lamp.toward);
            let nearest_sunset = suns.map(|toward| normal.dot(toward).abs()).fold(ONE, Lanes::fast_min);
            let is_gentle = turn.simd_lt(most_turn.fast_min(nearest_sunset)) & shown.simd_gt(splat(LEAST_FACING));
            if !is_gentle.any() {
                continue;
            }
            let mut base = Lanes3::from(item.look.base);
            if !geometry.colors.is_empty() {
                base = base * Quad::from_pixels(four.each(|index| geometry.colors[index].into())).rgb;
            }
            shader.painted[count] = Painted::in_the_open(point, ray, normal.signed(facing), base);
            wanted[count] = (at, is_gentle);
            count += 1;
        }
        shader.light(scene, item, &[ONE; RUN][..count]);
        for ((at, is_gentle), shaded) in wanted.into_iter().zip(shader.shaded.drain(..)) {
            run[at] = VertexLevels::of(shaded.color, is_gentle);
        }
    }
    levels.into_flattened()
}

/// A triangle's levels and 1: at the tile's top left, per column and per row. They are zeros if it must be lit by pixels.
#[inline(always)]
fn plane(primitive: &BinnedPrimitive, corner: [usize; 2]) -> [Lanes; 3] {
    let [a, b, c] = &primitive.dots;
    let first = a.levels.unpacked();
    let [to_b, to_c] = [b, c].each(|other| other.levels.unpacked() - first);
    if !to_b.abs().fast_max(to_c.abs()).fast_max((to_b - to_c).abs()).simd_le(splat(MOST_RISE)).all() {
        return [ZERO; 3];
    }
    let [b_x, b_y, c_x, c_y] = [b.x - a.x, b.y - a.y, c.x - a.x, c.y - a.y].each(|steps| splat(steps as f32));
    let per_area = splat(STEPS as f32) / (b_x * c_y - b_y * c_x);
    let per_column = (to_b * c_y - to_c * b_y) * per_area;
    let per_row = (to_c * b_x - to_b * c_x) * per_area;
    let [x, y] = a.place(corner);
    [first - per_column * x - per_row * y, per_column, per_row]
}

/// The quads of a tile whose colours come from vertices.
#[derive(Default)]
pub(super) struct SmoothQuads {
    planes: Vec<[Lanes; 3]>,
    /// The first pixel of each, and its levels.
    quads: Vec<(usize, Quad)>,
}

impl SmoothQuads {
    /// Takes them out of a tile's batches.
    #[inline(never)]
    pub fn take(&mut self, tile: &mut Visibility) {
        let corner = tile.corner;
        self.planes.clear();
        self.planes.extend(tile.primitives.iter().map(
            #[inline(always)]
            |primitive| plane(primitive, corner),
        ));
        tile.batches.retain(|batch| {
            if !batch.is_quad {
                return true;
            }
            let [x, y] = [0, 1].each(|axis: usize| batch.places[axis] - corner[axis] as i32 as f32);
            let slots = batch.slots();
            let color = Quad::from_pixels([0, 1, 2, 3].each(|lane: usize| {
                let [start, per_column, per_row] = self.planes[slots[lane] as usize];
                start + per_column * x.as_array()[lane] + per_row * y
            }));
            let is_smooth = color.alpha.simd_eq(ONE).all();
            if is_smooth {
                self.quads.push((batch.pixels[0].into(), color));
            }
            !is_smooth
        });
    }

    /// They are painted last, since painting light beside them would turn their levels into light.
    #[inline(never)]
    pub fn paint(&mut self, [left, top]: [usize; 2], band: &mut Band) {
        let index = |pixel: usize| (left + pixel % COLUMNS) / LANES;
        for run in self.quads.chunk_by(|a, b| a.0 / COLUMNS == b.0 / COLUMNS) {
            let mut row = band.flat_span(top + run[0].0 / COLUMNS, index(run[0].0)..index(run[run.len() - 1].0) + 1);
            run.iter().for_each(|&(pixel, color)| row.fill(index(pixel)..index(pixel) + 1, color));
        }
        self.quads.clear();
    }
}
