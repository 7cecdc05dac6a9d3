//! Gives a floor its height and its size, which depend on all that stands on it.

use std::sync::Arc;

use flyby_mesh::{Bounds, Mesh, shapes};
use flyby_passes::solids::{Part, Shape};
use flyby_passes::{Solids, invert};
use glam::{DAffine3, DVec3, Vec3};

use super::quadric::Quadric;
use super::tessellate::ItemShape;

/// A floor reaches this many times as far as the solids are wide, which holds the shadows of a low sun.
const EXTENT: f32 = 16.0;

/// The least y of a body, in the space that a pose takes it to.
fn lowest(body: &ItemShape, pose: &DAffine3) -> f64 {
    let up = pose.matrix3.row(1);
    let least = |heights: &mut dyn Iterator<Item = f64>| heights.fold(f64::INFINITY, f64::min);
    let own = match body {
        ItemShape::Quadric(Quadric::Sphere) => -up.length(),
        &ItemShape::Quadric(Quadric::Cone { middle, slope }) => {
            let rim = |y: f64| up.y * y - up.with_y(0.0).length() * (f64::from(middle) + f64::from(slope) * y);
            rim(-0.5).min(rim(0.5))
        }
        ItemShape::Mesh(mesh) => {
            least(&mut mesh.geometry.vertices.iter().map(|vertex| up.dot(vertex.position.as_dvec3())))
        }
        ItemShape::Cluster(cluster) => least(
            &mut cluster.balls().map(|(centre, radius)| up.dot(centre.as_dvec3()) - f64::from(radius) * up.length()),
        ),
        ItemShape::Field(_) => f64::INFINITY,
    };
    own + pose.translation.y
}

/// The body of a floor, unless nothing stands on it.
pub(super) fn body(solids: &Solids, floor: &Part, others: &[(&Part, ItemShape)]) -> Option<ItemShape> {
    let into = invert(floor.pose)?;
    let standing = || others.iter().filter(|(part, _)| solids.materials[part.material].casts);
    let corners = standing().flat_map(|(part, body)| body.bounds().corners(&(into * part.pose)));
    let bounds = Bounds::of(corners.map(DVec3::as_vec3));
    let reach = EXTENT * bounds.size().length().max(bounds.max.y);
    let height = match solids.shapes[floor.shape] {
        Shape::Floor { rests: true } => {
            // It glides down to a solid that fades in below the others.
            let base = |(part, body): &(&Part, ItemShape)| {
                (lowest(body, &(into * part.pose)), f64::from(solids.materials[part.material].faded))
            };
            let bases: Vec<(f64, f64)> = standing().map(base).filter(|(height, _)| height.is_finite()).collect();
            let least_faded = bases.iter().map(|base| base.1).fold(1.0, f64::min);
            let firmest = bases.iter().filter(|base| base.1 == least_faded);
            let firm = firmest.map(|base| base.0).fold(f64::INFINITY, f64::min);
            let glided =
                |&(height, faded): &(f64, f64)| height + (firm - height) * (faded - least_faded) / (1.0 - least_faded);
            let lowest = bases.iter().map(glided).fold(firm, f64::min);
            // It lies a little lower, so that it does not fight with a flat base for the pixels.
            lowest as f32 - 1e-3 * bounds.size().length()
        }
        _ => 0.0,
    };
    let corner = |(x, z): (f32, f32)| (bounds.centre() + Vec3::new(x, 0.0, z) * reach).with_y(height);
    let corners = [(-1.0, 1.0), (1.0, 1.0), (1.0, -1.0), (-1.0, -1.0)].map(corner);
    corners[0].is_finite().then(|| ItemShape::Mesh(Arc::new(Mesh::new(shapes::polygon(&corners)))))
}
