//! Terrain: a regular grid whose altitudes come from an image.

use flyby_picture::Heights;
use glam::Vec3;

use super::{Geometry, Vertex};

/// A line drawing shows about this many grid lines each way.
const GUIDES: usize = 32;

/// Its longer side runs from -1 to 1 in at most `cells` steps. The image's top is at -z; black is y = 0 and white 1.
pub fn terrain(heights: &Heights, cells: usize) -> Geometry {
    let longer = heights.width.max(heights.height);
    let [across, down] = [heights.width, heights.height].map(|side| (side * (cells + 1) / longer).min(side).max(2));
    let [width, depth] = [heights.width, heights.height].map(|side| 2.0 * side as f32 / longer as f32);
    // Each point is the mean of the pixels that are nearest to it.
    let nearest = |at: usize, count: usize, side: usize| {
        let edge = |half_steps: usize| (half_steps * (side - 1)).div_ceil(2 * (count - 1)).min(side);
        let first = edge((2 * at).saturating_sub(1));
        first..edge(2 * at + 1).max(first + 1)
    };
    let position = |index: usize| {
        let x = index % across;
        let z = index / across;
        let altitude = heights.mean(nearest(x, across, heights.width), nearest(z, down, heights.height));
        Vec3::new(
            (x as f32 / (across - 1) as f32 - 0.5) * width,
            altitude,
            (z as f32 / (down - 1) as f32 - 0.5) * depth,
        )
    };
    let positions: Vec<Vec3> = (0..across * down).map(position).collect();

    let mut geometry = Geometry::default();
    let at = |x: usize, z: usize| z.min(down - 1) * across + x.min(across - 1);
    let spacing = across.max(down).div_ceil(GUIDES);
    for (index, &position) in positions.iter().enumerate() {
        let x = index % across;
        let z = index / across;
        let eastward = positions[at(x + 1, z)] - positions[at(x.saturating_sub(1), z)];
        let southward = positions[at(x, z + 1)] - positions[at(x, z.saturating_sub(1))];
        // Not made a unit long: the pose scales altitudes, and slopes must still blend evenly after that.
        let normal = Vec3::new(-eastward.y / eastward.x, 1.0, -southward.y / southward.z);
        geometry.vertices.push(Vertex { position, u: position.x / width + 0.5, normal, v: position.z / depth + 0.5 });

        let [a, b, c, d] = [at(x, z), at(x, z + 1), at(x + 1, z + 1), at(x + 1, z)].map(|index| index as u32);
        if a != b && a != d {
            // The diagonal follows the more level way, so that a ridge is not notched.
            let rise = |p: u32, q: u32| (positions[p as usize].y - positions[q as usize].y).abs();
            geometry.triangles.extend(if rise(a, c) <= rise(b, d) {
                [[a, b, c], [a, c, d]]
            } else {
                [[a, b, d], [b, c, d]]
            });
        }
        geometry.guides.extend((x.is_multiple_of(spacing) && a != b).then_some([a, b]));
        geometry.guides.extend((z.is_multiple_of(spacing) && a != d).then_some([a, d]));
    }
    geometry
}

/// A grid from -1 to 1, with a hole around each height that is missing. Its u is its height.
pub fn surface(columns: usize, heights: &[Option<f32>]) -> Geometry {
    let columns = columns.max(2);
    let rows = heights.len() / columns;
    let mut geometry = Geometry::default();
    let at = |x: usize, z: usize| z.min(rows - 1) * columns + x.min(columns - 1);
    for index in 0..if rows > 1 { rows * columns } else { 0 } {
        let x = index % columns;
        let z = index / columns;
        let height = heights[index].unwrap_or(0.0);
        let position = |index: usize| {
            let along = |step: usize, count: usize| 2.0 * step as f32 / (count - 1) as f32 - 1.0;
            Vec3::new(along(index % columns, columns), heights[index].unwrap_or(height), along(index / columns, rows))
        };
        let eastward = position(at(x + 1, z)) - position(at(x.saturating_sub(1), z));
        let southward = position(at(x, z + 1)) - position(at(x, z.saturating_sub(1)));
        let normal = Vec3::new(-eastward.y / eastward.x, 1.0, -southward.y / southward.z);
        geometry.vertices.push(Vertex { position: position(index), u: height, normal, v: 0.5 });
        let corners = [at(x, z), at(x, z + 1), at(x + 1, z + 1), at(x + 1, z)];
        let [a, b, c, d] = corners.map(|index| index as u32);
        if a != b && a != d && corners.iter().all(|&corner| heights[corner].is_some()) {
            geometry.triangles.extend([[a, b, c], [a, c, d]]);
            let spacing = columns.div_ceil(GUIDES);
            geometry.guides.extend(x.is_multiple_of(spacing).then_some([a, b]));
            geometry.guides.extend(z.is_multiple_of(spacing).then_some([a, d]));
        }
    }
    geometry
}
