//! A mesh's triangles in a grid across the rays of a sun.

use flyby_mesh::{Bounds, Mesh};
use flyby_picture::lanes::{Each, Lanes, Lanes3, ONE, ZERO, extremes, splat};
use glam::{DAffine3, Vec2, Vec3, Vec3A};

use super::grid::Grid;

/// The rays through a cell with more triangles than this are traced.
const LONGEST_LIST: usize = 128;

/// A triangle, as the weights of its second and third corners at each place.
struct Facet {
    first: Vec3,
    weights: [Vec2; 2],
    /// How much higher those corners are than the first.
    rises: [f32; 2],
}

/// A plane that no triangle of a cell rises above. A smooth surface finds by it that it does not shade itself.
#[derive(Clone, Copy, Default)]
struct Ceiling {
    through: Vec3,
    slope: Vec2,
}

pub(super) struct MeshGrid {
    facets: Vec<Facet>,
    pub grid: Grid,
    /// One for each cell, unless faces were skipped.
    ceilings: Vec<Ceiling>,
}

impl MeshGrid {
    /// Takes the faces whose area, as the sun sees it, has not the sign `skipped`.
    pub fn new(mesh: &Mesh, to_sun: DAffine3, skipped: f32) -> Self {
        let to_sun = to_sun.as_affine3a();
        let points: Vec<Vec3A> =
            mesh.geometry.vertices.iter().map(|vertex| to_sun.transform_point3a(vertex.position.into())).collect();
        let mut facets = Vec::new();
        let mut boxes = Vec::new();
        let mut corners = Vec::new();
        for triangle in &mesh.geometry.triangles {
            let [a, b, c] = triangle.each(|index| points[index as usize]);
            let to_b = b - a;
            let to_c = c - a;
            let area = to_b.x * to_c.y - to_b.y * to_c.x;
            if area * skipped <= 0.0 && area.is_normal() {
                let weights = [Vec2::new(to_c.y, -to_c.x), Vec2::new(-to_b.y, to_b.x)].each(|own| own * (1.0 / area));
                facets.push(Facet { first: a.into(), weights, rises: [to_b.z, to_c.z] });
                corners.extend(
                    (skipped == 0.0)
                        .then(|| Lanes::transpose([a, b, c, c].each(|own| own.extend(0.0).to_array().into()))),
                );
                boxes.push(Bounds { min: a.min(b).min(c).into(), max: a.max(b).max(c).into() });
            }
        }
        let grid =
            Grid::new(&boxes, 1.5, (4 * boxes.len()).max(mesh.geometry.triangles.len()), |index, centre, half| {
                let Facet { first, weights: [b, c], .. } = facets[index];
                let most = |weight: Vec2| weight.dot(centre - first.truncate()) + weight.abs().dot(half);
                (most(b) >= 0.0) & (most(c) >= 0.0) & (most(-b - c) >= -1.0)
            });
        let ceiling = |list: &[u32]| {
            let Some(&middle) = list.get(list.len() / 2) else { return Ceiling::default() };
            let Facet { first, weights, rises } = facets[middle as usize];
            let slope = weights[0] * rises[0] + weights[1] * rises[1];
            let rise = list.iter().fold(ZERO, |most, &index| {
                let [x, y, z, _] = corners[index as usize];
                most.fast_max(z - first.z - (x - first.x) * slope.x - (y - first.y) * slope.y)
            });
            Ceiling { through: first + Vec3::Z * extremes(rise)[1], slope }
        };
        let ceilings = if skipped == 0.0 { grid.lists().map(ceiling).collect() } else { Vec::new() };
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
                let Facet { first, weights, rises } = &self.facets[index as usize];
                let x = point.x - first.x;
                let y = point.y - first.y;
                let [b, c] = weights.each(|weight| x * weight.x + y * weight.y);
                // The triangle is taken to be a little larger, so that no ray slips between two.
                let is_within = b.fast_min(c).fast_min(ONE - b - c).simd_ge(splat(-1e-5));
                stopped |= is_within & (b * rises[0] + c * rises[1]).simd_gt(point.z - first.z);
                if !(lanes & !stopped).any() {
                    break;
                }
            }
            stopped
        });
        [stopped & open, unknown & !stopped]
    }
}
