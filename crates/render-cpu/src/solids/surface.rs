//! The surface under four fragments of one item.

use bytemuck::cast;
use flyby_mesh::{Geometry, Vertex};
use flyby_picture::lanes::{Each, LANES, LaneMap, Lanes, Lanes3, ONE, ZERO, clamp, splat};
use flyby_picture::{Quad, Wrap};

use super::item::SceneItem;
use super::quadric::Quadric;

#[derive(Default)]
pub(super) struct Surface {
    /// The true normal, and the one that shades it. Either may point either way, and neither is a unit long.
    pub face: Lanes3,
    pub normal: Lanes3,
    /// The offset from the facet to the curved surface that it stands for.
    pub bulge: Lanes3,
    pub uv: [Lanes; 2],
    pub gradients: [Lanes3; 2],
    pub tint: Option<Quad>,
    /// The share of its light that gets out of crevices and through haze, and the haze's own.
    pub veil: Option<(Lanes, Lanes3)>,
}

impl Surface {
    #[inline(always)]
    pub fn of_quadric(quadric: Quadric, item: &SceneItem, faces: [u32; LANES], point: Lanes3) -> Self {
        let inverse = item.inverse.unwrap_or_default();
        let own = LaneMap::new(inverse).vector(point - item.pose.translation.into());
        let capped = cast(faces.each(|face| -(face as i32)));
        let normal = item.normals.vector(quadric.normal(own, capped));
        let mut surface = Self { face: normal, normal, ..Self::default() };
        if item.look.mapped {
            let (uv, gradients) = quadric.mapping(own, capped, item.look.material.wrap == Wrap::Globe);
            let to_view = LaneMap::new(glam::DAffine3::from_mat3(inverse.matrix3.transpose()));
            surface.uv = uv;
            surface.gradients = gradients.each(|gradient| to_view.vector(gradient));
        }
        surface
    }

    #[inline(always)]
    pub fn of_mesh(geometry: &Geometry, item: &SceneItem, faces: [u32; LANES], point: Lanes3, shadowed: bool) -> Self {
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
        let mut surface = Self { face, normal, ..Self::default() };
        if shadowed {
            // Hanika's way to keep facets from shadowing each other: rise to the tangent plane of each corner.
            let rise = |at: usize, from_corner: Lanes3| {
                let normal = item.normals.vector(normals[at]);
                normal * (-from_corner.dot(normal) / (normal.dot(normal) + 1e-30))
            };
            let within = edges[0] * b + edges[1] * c;
            surface.bulge = rise(0, within) * a + rise(1, within - edges[0]) * b + rise(2, within - edges[1]) * c;
        }
        if item.look.mapped {
            let changes = [0, 1].each(|axis| [1, 2].each(|to| corners[to][axis].1 - corners[0][axis].1));
            surface.uv = [0, 1].each(|axis| corners[0][axis].1 + changes[axis][0] * b + changes[axis][1] * c);
            surface.gradients = changes.each(|[to_b, to_c]| rises[0] * to_b + rises[1] * to_c);
        }
        if !geometry.colors.is_empty() {
            let color = |at: usize| {
                Quad::from_pixels(triangles.each(|triangle| Lanes::from_array(geometry.colors[triangle[at] as usize])))
            };
            // As differences, so that equal alphas give exactly that alpha.
            let from = color(0) * -ONE;
            let Quad { rgb, alpha } = color(0) + (color(1) + from) * b + (color(2) + from) * c;
            let alpha = clamp(alpha, ZERO, ONE);
            surface.tint = Some(Quad { rgb: rgb.map(|part| part.fast_max(ZERO)) * alpha, alpha });
        }
        surface
    }
}
