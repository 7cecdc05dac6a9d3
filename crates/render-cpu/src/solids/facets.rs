//! A mesh's triangles in a grid across the rays of a sun.

use flyby_mesh::{Bounds, Mesh};
use flyby_picture::lanes::{Each, Lanes, Lanes3, ONE, ZERO, splat};
use glam::{DAffine3, Vec2, Vec3, Vec3A};

use super::grid::{Grid, rising};

/// The rays through a cell with more triangles than this are traced.
const LONGEST_LIST: usize = 128;

/// A triangle, as the weights of its second and third corners at each place.
struct Facet {
    first: Vec3,
    weights: [Vec2; 2],
    /// How much higher those corners are than the first.
    rises: [f32; 2],
    top: f32,
}

/// A plane that no triangle of a cell rises above. A smooth surface finds by it that it does not shade itself.
#[derive(Clone, Copy, Default)]
struct Ceiling {
    through: Vec3,
    slope: Vec2,
}

pub(super) struct MeshGrid {
    /// The highest comes first.
    facets: Vec<Facet>,
    pub grid: Grid,
    /// One for each cell, or none.
    ceilings: Vec<Ceiling>,
}

impl MeshGrid {
    /// Takes the faces whose area, as the sun sees it, has not the sign `skipped`.
    pub fn new(mesh: &Mesh, to_sun: DAffine3, skipped: f32) -> Self {
        let to_sun = to_sun.as_affine3a();
        let points: Vec<Vec3A> =
            mesh.geometry.vertices.iter().map(|vertex| to_sun.transform_point3a(vertex.position.into())).collect();
        let area = |[a, b, c]: &[Vec3A; 3]| (*b - *a).truncate().perp_dot((*c - *a).truncate());
        let triangles = mesh.geometry.triangles.iter().map(|triangle| triangle.each(|index| points[index as usize]));
        let triangles: Vec<[Vec3A; 3]> =
            triangles.filter(|own| area(own) * skipped <= 0.0 && area(own).is_normal()).collect();
        let boxed = |[a, b, c]: &[Vec3A; 3]| Bounds { min: a.min(*b).min(*c).into(), max: a.max(*b).max(*c).into() };
        let triangles: Vec<_> =
            rising(triangles.iter().map(|own| -boxed(own).max.z)).map(|at| &triangles[at]).collect();
        let boxes: Vec<Bounds> = triangles.iter().copied().map(boxed).collect();
        let facet = |(own @ &&[a, b, c], bounds): (&&[Vec3A; 3], &Bounds)| {
            let weights =
                [(a - c).truncate().perp(), (b - a).truncate().perp()].each(|weight| weight * (1.0 / area(own)));
            Facet { first: a.into(), weights, rises: [b.z - a.z, c.z - a.z], top: bounds.max.z }
        };
        let facets: Vec<Facet> = triangles.iter().zip(&boxes).map(facet).collect();
        let grid =
            Grid::new(&boxes, 1.0, (4 * boxes.len()).max(mesh.geometry.triangles.len()), |index, centre, half| {
                let Facet { first, weights: [b, c], .. } = facets[index];
                let most = |weight: Vec2| weight.dot(centre - first.truncate()) + weight.abs().dot(half);
                (most(b) >= 0.0) & (most(c) >= 0.0) & (most(-b - c) >= -1.0)
            });
        let ceiling = |list: &[u32]| {
            let Some(&middle) = list.get(list.len() / 2) else { return Ceiling::default() };
            let Facet { first, weights, rises, .. } = facets[middle as usize];
            let slope = weights[0] * rises[0] + weights[1] * rises[1];
            let normal = Vec3A::from((-slope).extend(1.0));
            let corners = list.iter().flat_map(|&index| triangles[index as usize]);
            let rise = corners
                .map(|corner| (*corner - Vec3A::from(first)).dot(normal))
                .fold(0.0, |a, b| if b > a { b } else { a });
            Ceiling { through: first + Vec3::Z * rise, slope }
        };
        // They cost more than they save, unless each cell gets many rays.
        let has_ceilings = skipped == 0.0 && facets.len() < 2000;
        let ceilings = if has_ceilings { grid.lists().map(ceiling).collect() } else { Vec::new() };
        Self { facets, grid, ceilings }
    }

    /// Those of the `open` lanes whose rays it stops, and those that must be traced.
    #[inline(always)]
    pub fn stops(&self, point: Lanes3, open: Lanes) -> [Lanes; 2] {
        let mut stopped = ZERO;
        let mut unknown = ZERO;
        self.grid.walk(point, open, |cell, lanes| {
            if let Some(Ceiling { through, slope }) = self.ceilings.get(cell) {
                let rise = (point.x - through.x) * slope.x + (point.y - through.y) * slope.y;
                if !(lanes & !(point.z - through.z).simd_gt(rise)).any() {
                    return ZERO;
                }
            }
            let list = self.grid.list(cell);
            if list.len() > LONGEST_LIST {
                unknown |= lanes;
                return ZERO;
            }
            for &index in list {
                let Facet { first, weights, rises, top } = &self.facets[index as usize];
                if !(lanes & !stopped & point.z.simd_lt(splat(*top))).any() {
                    break;
                }
                let x = point.x - first.x;
                let y = point.y - first.y;
                let [b, c] = weights.each(|weight| x * weight.x + y * weight.y);
                // The triangle is taken to be a little larger, so that no ray slips between two.
                let is_within = b.fast_min(c).fast_min(ONE - b - c).simd_ge(splat(-1e-5));
                stopped |= is_within & (b * rises[0] + c * rises[1]).simd_gt(point.z - first.z);
            }
            stopped
        });
        [stopped & open, unknown & !stopped]
    }
}
