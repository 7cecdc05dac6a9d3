//! Cuts a solid with a plane, and closes the cut with a flat cap.

use earcut::Earcut;
use flyby_base::Ordered;
use glam::{DVec2, Vec3, Vec4};
use rustc_hash::FxHashMap;

use crate::{Geometry, Vertex};

/// A cap is darker than the surface around it, so that it reads as the inside.
const CAP_SHADE: f32 = 0.55;
const CAP_GREY: Vec3 = Vec3::new(0.3, 0.33, 0.38);
/// Caps of solids that overlap stand out of the plane by this share of their widths, so that the largest is on top.
const CAP_LIFT: f64 = 0.004;
const MOST_LIFT: f64 = 0.02;

/// A closed line in which the plane meets the surface.
struct Contour {
    vertices: Vec<u32>,
    points: Vec<DVec2>,
    /// It is below 0 for a hole.
    area: f64,
}

impl Contour {
    fn holds(&self, point: DVec2) -> bool {
        let crosses = |(from, to): &(&DVec2, &DVec2)| {
            (from.y > point.y) != (to.y > point.y)
                && point.x < from.x + (to.x - from.x) * (point.y - from.y) / (to.y - from.y)
        };
        self.points.iter().zip(self.points.iter().cycle().skip(1)).filter(crosses).count() % 2 == 1
    }
}

/// A cap has the colour of its rim. If that has many, their mean would be muddy, so it is grey.
fn cap_color(rim: impl ExactSizeIterator<Item = Vec3> + Clone) -> Vec3 {
    let count = rim.len() as f32;
    let mean = rim.clone().sum::<Vec3>() / count;
    let variety = rim.map(|color| color.distance(mean)).sum::<f32>() / count;
    (mean * CAP_SHADE).lerp(CAP_GREY, (5.0 * variety - 0.4).clamp(0.0, 1.0))
}

impl Geometry {
    /// What lies where `plane` · (x, y, z, 1) is below 0, with caps. The geometry must have colours, and the plane's
    /// normal must be one unit long.
    pub fn sectioned(&self, plane: Vec4) -> Self {
        let heights: Vec<f32> = self.vertices.iter().map(|vertex| plane.dot(vertex.position.extend(1.0))).collect();
        let is_kept = |vertex: u32| heights[vertex as usize] < 0.0;
        let mut cut = Self::default();
        let mut renumbered = vec![0; heights.len()];
        for vertex in (0..heights.len()).filter(|&vertex| is_kept(vertex as u32)) {
            renumbered[vertex] = cut.vertices.len() as u32;
            cut.vertices.push(self.vertices[vertex]);
            cut.colors.push(self.colors[vertex]);
        }
        let mut crossings = FxHashMap::default();
        let mut segments = Vec::new();
        for &triangle in &self.triangles {
            let kept = triangle.map(is_kept);
            if kept == [kept[0]; 3] {
                cut.triangles.extend(kept[0].then(|| triangle.map(|vertex| renumbered[vertex as usize])));
                continue;
            }
            let lone = (0..3).find(|&corner| kept[(corner + 1) % 3] == kept[(corner + 2) % 3]).unwrap_or(0);
            let [a, b, c] = [0, 1, 2].map(|turn| triangle[(lone + turn) % 3] as usize);
            // An edge is cut from its kept end, so that all the faces that share it get the very same point.
            let [on_b, on_c] = [b, c].map(|other| {
                let (from, to) = if kept[lone] { (a, other) } else { (other, a) };
                *crossings.entry((from, to)).or_insert_with(|| {
                    let share = heights[from] / (heights[from] - heights[to]);
                    let position = self.vertices[from].position.lerp(self.vertices[to].position, share);
                    let normal = self.vertices[from].normal.lerp(self.vertices[to].normal, share);
                    cut.vertices.push(Vertex { position, normal, ..Vertex::default() });
                    cut.colors.push(Vec4::from(self.colors[from]).lerp(self.colors[to].into(), share).into());
                    cut.vertices.len() as u32 - 1
                })
            });
            if kept[lone] {
                cut.triangles.push([renumbered[a], on_b, on_c]);
                segments.push([on_c, on_b]);
            } else {
                cut.triangles.extend([[on_b, renumbered[b], renumbered[c]], [on_b, renumbered[c], on_c]]);
                segments.push([on_b, on_c]);
            }
        }
        let contours = cut.contours(&segments, plane.truncate());
        cut.add_caps(contours, plane.truncate());
        cut
    }

    /// Joins segments end to end. A line that stops, as at the open end of a tube, is closed by a chord.
    fn contours(&self, segments: &[[u32; 2]], normal: Vec3) -> Vec<Contour> {
        let place = |vertex: u32| self.vertices[vertex as usize].position;
        let key = |vertex: u32| place(vertex).to_array().map(f32::to_bits);
        let mut leaving: FxHashMap<[u32; 3], Vec<u32>> = FxHashMap::default();
        let mut surplus: FxHashMap<[u32; 3], i32> = FxHashMap::default();
        for &[from, to] in segments {
            leaving.entry(key(from)).or_default().push(to);
            *surplus.entry(key(from)).or_default() += 1;
            *surplus.entry(key(to)).or_default() -= 1;
        }
        let starts = || segments.iter().map(|[from, _]| *from);
        let across = normal.any_orthonormal_vector();
        let up = normal.cross(across);
        let mut contours = Vec::new();
        for start in starts().filter(|&start| surplus[&key(start)] > 0).chain(starts()) {
            let vertices: Vec<u32> =
                std::iter::successors(Some(start), |&vertex| leaving.get_mut(&key(vertex))?.pop()).collect();
            let flat = |&vertex: &u32| DVec2::new(place(vertex).dot(across).into(), place(vertex).dot(up).into());
            let points: Vec<DVec2> = vertices.iter().map(flat).collect();
            let area =
                points.array_windows().map(|[a, b]| (*a - points[0]).perp_dot(*b - points[0])).sum::<f64>() / 2.0;
            contours.extend((area != 0.0).then_some(Contour { vertices, points, area }));
        }
        contours
    }

    fn add_caps(&mut self, contours: Vec<Contour>, normal: Vec3) {
        let (mut outlines, holes): (Vec<Contour>, Vec<Contour>) = contours.into_iter().partition(|own| own.area > 0.0);
        outlines.order_by(|a, b| a.area.total_cmp(&b.area));
        let mut regions: Vec<Vec<&Contour>> = outlines.iter().map(|outline| vec![outline]).collect();
        for hole in &holes {
            let is_around =
                |region: &&mut Vec<&Contour>| region[0].area > -hole.area && region[0].holds(hole.points[0]);
            regions.iter_mut().find(is_around).into_iter().for_each(|region| region.push(hole));
        }
        let mut cutter = Earcut::new();
        let mut corners: Vec<u32> = Vec::new();
        for region in regions {
            let rim: Vec<u32> = region.iter().flat_map(|contour| &contour.vertices).copied().collect();
            let points: Vec<DVec2> = region.iter().flat_map(|contour| &contour.points).copied().collect();
            let ends = region.iter().scan(0, |count, contour| {
                *count += contour.vertices.len() as u32;
                Some(*count)
            });
            let hole_starts: Vec<u32> = ends.take(region.len() - 1).collect();
            cutter.earcut(points.iter().map(DVec2::to_array), &hole_starts, &mut corners);

            let color =
                cap_color(rim.iter().map(|&vertex| Vec3::from_slice(&self.colors[vertex as usize]))).extend(1.0);
            let lift = normal * (CAP_LIFT * region[0].area.sqrt()).min(MOST_LIFT) as f32;
            let first = self.vertices.len() as u32;
            for vertex in rim {
                let position = self.vertices[vertex as usize].position + lift;
                self.vertices.push(Vertex { position, normal, ..Vertex::default() });
                self.colors.push(color.into());
            }
            for &[a, b, c] in corners.as_chunks().0 {
                let turn = (points[b as usize] - points[a as usize]).perp_dot(points[c as usize] - points[a as usize]);
                self.triangles.push(if turn < 0.0 { [a, c, b] } else { [a, b, c] }.map(|corner| first + corner));
            }
        }
    }
}
