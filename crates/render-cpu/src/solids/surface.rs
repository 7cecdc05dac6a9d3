//! The surface under four fragments of one item.

use bytemuck::cast;
use flyby_mesh::{Geometry, Vertex};
use flyby_picture::Quad;
use flyby_picture::lanes::{Each, LANES, LaneMap, Lanes, Lanes3, ONE, ZERO, clamp, saturate, splat};
use glam::Vec3;

use super::item::SceneItem;
use super::light::sideways;
use super::maps::Mapping;
use super::quadric::Quadric;

#[derive(Default)]
pub(super) struct Surface {
    /// The true normal, which points out of the solid, and the one that shades it. Only the first is a unit long.
    pub face: Lanes3,
    pub normal: Lanes3,
    /// The offset from the facet to the curved surface that it stands for.
    pub bulge: Lanes3,
    /// About how far its normal turns in one unit. Only glossy surfaces have it.
    pub curvature: Lanes,
    pub mapping: Option<Mapping>,
    pub second_mapping: Option<Mapping>,
    pub tint: Option<Quad>,
    /// The share of its light that gets out of crevices and through haze, and the haze's own.
    pub veil: Option<(Lanes, Lanes3)>,
}

/// Four points of a surface, as they are seen. Directions are a unit long.
#[derive(Default)]
pub(super) struct Spot {
    pub point: Lanes3,
    /// The direction towards the eye. Both sides of a surface are lit, so its normals are turned to the one that is seen.
    pub sight: Lanes3,
    pub face: Lanes3,
    pub normal: Lanes3,
    pub bulge: Lanes3,
    pub is_front: Lanes,
    /// The width of a pixel there, and the steps across the surface to the next column and the next row.
    pub width: Lanes,
    pub steps: [Lanes3; 2],
    /// Rays start this far off the surface, clear of its rounding errors.
    pub clearance: Lanes,
}

/// The steps across a face to the next column and the next row. Each is a pixel, slid along the ray onto the face again.
#[inline(always)]
pub(super) fn steps_across(face: Lanes3, ray: Lanes3, width: Lanes) -> [Lanes3; 2] {
    let slide = width / (face.dot(ray) - 1e-20);
    let across = ray * (slide * -face.x);
    let down = ray * (slide * face.y);
    [Lanes3 { x: across.x + width, ..across }, Lanes3 { y: down.y - width, ..down }]
}

impl Spot {
    #[inline(always)]
    pub fn clearance(point: Lanes3, width: Lanes) -> Lanes {
        width * 0.15 + (point.x.abs() + point.y.abs() + point.z.abs()) * 4e-6
    }

    /// How far the curved surface lies above the facet.
    #[inline(always)]
    pub fn bulge_height(&self) -> Lanes {
        self.bulge.dot(self.face).fast_max(ZERO)
    }

    #[inline(always)]
    fn new(surface: &Surface, point: Lanes3, ray: Lanes3, width: Lanes) -> Self {
        let toward = -surface.face.dot(ray);
        let face = surface.face.signed(toward);
        Self {
            point,
            sight: ray.unit() * -ONE,
            face,
            normal: surface.normal.signed(surface.normal.dot(face)).unit(),
            bulge: surface.bulge,
            is_front: toward.simd_gt(ZERO),
            width,
            steps: Default::default(),
            clearance: Self::clearance(point, width),
        }
    }

    /// As the camera sees it, along a ray that is one unit deep.
    #[inline(always)]
    pub fn on_screen(surface: &Surface, point: Lanes3, ray: Lanes3, width: Lanes, needs_steps: bool) -> Self {
        let mut spot = Self::new(surface, point, ray, width);
        if needs_steps {
            spot.steps = steps_across(spot.face, ray, width);
        }
        spot
    }

    /// As a ray finds it, after a distance.
    #[inline(always)]
    pub fn along_ray(surface: &Surface, point: Lanes3, ray: Lanes3, width: Lanes, distance: Lanes) -> Self {
        let spot = Self::new(surface, point, ray, width);
        let steps = [[width, ZERO], [ZERO, width]].each(|step| sideways(spot.face, step));
        Self { steps, clearance: (point.length() + distance) * 2e-5, ..spot }
    }
}

/// The colour of a vertex of each lane, with straight alpha.
#[inline(always)]
fn colors(geometry: &Geometry, vertices: [u32; LANES]) -> Quad {
    Quad::from_pixels(vertices.each(|vertex| Lanes::from_array(geometry.colors[vertex as usize])))
}

#[inline(always)]
fn premultiplied(Quad { rgb, alpha }: Quad) -> Quad {
    let alpha = saturate(alpha);
    Quad { rgb: rgb.map(|part| part.fast_max(ZERO)) * alpha, alpha }
}

impl Surface {
    #[inline(always)]
    pub fn of_quadric(quadric: Quadric, item: &SceneItem, faces: [u32; LANES], point: Lanes3) -> Self {
        let inverse = item.inverse.unwrap_or_default();
        let own = item.from_view.vector(point - item.pose.translation.into());
        let capped = cast(faces.each(|face| -(face as i32)));
        let normal = item.normals.vector(quadric.normal(own, capped)) * splat(item.handedness);
        let mut surface = Self { face: normal.unit(), normal, ..Self::default() };
        surface.curvature = !capped & splat(1.0 / item.scale);
        if item.look.mapped {
            let (uv, gradients) = quadric.mapping(own, capped, item.look.globe);
            let to_view = LaneMap::new(glam::DAffine3::from_mat3(inverse.matrix3.transpose()));
            surface.mapping = Some(Mapping { uv, gradients: gradients.each(|gradient| to_view.vector(gradient)) });
        }
        surface
    }

    /// Lines face whoever looks at them.
    pub fn of_wires(geometry: &Geometry, item: &SceneItem, wires: [u32; LANES], point: Lanes3, ray: Lanes3) -> Self {
        let mut surface = Self { face: ray.unit(), normal: ray, ..Self::default() };
        if item.has_own_colors {
            let ends = [0, 1].each(|end| wires.each(|wire| geometry.guides[wire as usize][end]));
            let [from, to] = ends.each(|vertices| {
                item.to_view.point(Lanes3::of_vectors(vertices.each(|at| geometry.vertices[at as usize].position)))
            });
            let along = to - from;
            let share = saturate((point - from).dot(along) / (along.dot(along) + 1e-30));
            let [from, to] = ends.each(|vertices| colors(geometry, vertices));
            surface.tint = Some(premultiplied(from + (to + from * -ONE) * share));
        }
        surface
    }

    /// A floor or a wall is the same all over, and often fills the frame.
    #[inline(always)]
    fn of_flat_face(geometry: &Geometry, item: &SceneItem, face: u32) -> Option<Self> {
        let [a, b, c] = geometry.triangles[face as usize].each(|index| &geometry.vertices[index as usize]);
        (a.normal == b.normal && a.normal == c.normal && a.normal != Vec3::ZERO).then(
            #[inline(always)]
            || {
                let [to_b, to_c] = [b, c].each(|to| item.to_view.vector((to.position - a.position).into()));
                let face = to_b.cross(to_c).unit() * splat(item.handedness);
                Self { face, normal: item.normals.vector(a.normal.into()), ..Self::default() }
            },
        )
    }

    #[inline(always)]
    pub fn of_mesh(geometry: &Geometry, item: &SceneItem, faces: [u32; LANES], point: Lanes3, shadowed: bool) -> Self {
        let is_one_plain_face = faces[0] == faces[3]
            && faces[0] == faces[1]
            && faces[0] == faces[2]
            && !item.look.mapped
            && geometry.colors.is_empty();
        if is_one_plain_face && let Some(flat) = Self::of_flat_face(geometry, item, faces[0]) {
            return flat;
        }
        let triangles = faces.each(|face| geometry.triangles[face as usize]);
        let corners = [0, 1, 2].each(
            #[inline(always)]
            |corner: usize| {
                let vertices =
                    triangles.each(|triangle| cast::<Vertex, [Lanes; 2]>(geometry.vertices[triangle[corner] as usize]));
                [0, 1]
                    .each(|half| Lanes::transpose(vertices.each(|vertex| vertex[half])))
                    .each(|[x, y, z, w]| (Lanes3 { x, y, z }, w))
            },
        );
        let positions = corners.each(|corner| corner[0].0);
        let normals = corners.each(|corner| corner[1].0);

        // The weights of the second and third corners rise along these two vectors.
        let edges = [1, 2].each(|to| item.to_view.vector(positions[to] - positions[0]));
        let area = edges[0].cross(edges[1]);
        let per_area = ONE / (area.length() + 1e-30);
        let face = area * per_area;
        let rises = [edges[1].cross(face) * per_area, face.cross(edges[0]) * per_area];
        let offset = point - item.to_view.point(positions[0]);
        let [b, c] = rises.each(|rise| clamp(rise.dot(offset), splat(-0.25), splat(1.25)));
        let a = ONE - b - c;

        let normal = item.normals.vector(normals[0] * a + normals[1] * b + normals[2] * c);
        let normal = normal.or(normal.dot(normal).simd_gt(splat(1e-30)), face);
        let mut surface = Self { face: face * splat(item.handedness), normal, ..Self::default() };
        if item.look.is_glossy {
            let turns = [1, 2].each(|to| normals[to] - normals[0]);
            let [to_b, to_c] = [0, 1].each(|at| turns[at].dot(turns[at]) / (edges[at].dot(edges[at]) + 1e-30));
            surface.curvature = to_b.fast_max(to_c).sqrt();
        }
        if shadowed {
            // Hanika's way to keep facets from shadowing each other: rise to the tangent plane of each corner.
            let rise = |at: usize, from_corner: Lanes3| {
                let normal = item.normals.vector(normals[at]);
                normal * (-from_corner.dot(normal) / (normal.dot(normal) + 1e-30))
            };
            let within = edges[0] * b + edges[1] * c;
            surface.bulge = rise(0, within) * a + rise(1, within - edges[0]) * b + rise(2, within - edges[1]) * c;
        }
        let mapping = |uvs: [[Lanes; 2]; 3]| {
            let changes = [0, 1].each(|axis| [1, 2].each(|to| uvs[to][axis] - uvs[0][axis]));
            let uv = [0, 1].each(|axis| uvs[0][axis] + changes[axis][0] * b + changes[axis][1] * c);
            Mapping { uv, gradients: changes.each(|[to_b, to_c]| rises[0] * to_b + rises[1] * to_c) }
        };
        if item.look.mapped {
            surface.mapping = Some(mapping(corners.each(|corner| [corner[0].1, corner[1].1])));
        }
        if item.look.has_second_set && !geometry.second_uvs.is_empty() {
            let uv = |corner: usize, axis: usize| {
                Lanes::from_array(triangles.each(|triangle| geometry.second_uvs[triangle[corner] as usize][axis]))
            };
            surface.second_mapping = Some(mapping([0, 1, 2].each(|corner| [uv(corner, 0), uv(corner, 1)])));
        }
        if !geometry.colors.is_empty() {
            let color = |at: usize| colors(geometry, triangles.each(|triangle| triangle[at]));
            // As differences, so that equal alphas give exactly that alpha.
            let from = color(0) * -ONE;
            surface.tint = Some(premultiplied(color(0) + (color(1) + from) * b + (color(2) + from) * c));
        }
        surface
    }
}
