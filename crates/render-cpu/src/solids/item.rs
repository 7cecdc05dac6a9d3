//! A part, made ready for one view.

use std::sync::Arc;

use flyby_base::Result;
use flyby_passes::solids::{BlobStyle, Material, Part, Shape};
use flyby_passes::{FAINT_INK, FLAT_HEIGHT, INK, Solids, invert, reach};
use flyby_picture::lanes::LaneMap;
use glam::{DAffine3, DMat3, DVec3, Vec4};
use rustc_hash::FxHashMap;

use super::blobs::Field;
use super::look::SurfaceMaterial;
use super::tessellate::ItemShape;
use super::view::CameraSpace;
use crate::draw::Setup;

/// Which edges of a mesh are drawn as lines, in place of its faces.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wireframe {
    Guides,
    Outline,
}

pub(super) struct SceneItem {
    pub body: ItemShape,
    /// The edges that are drawn as lines, with the width of the lines, in pixels.
    pub stroke: Option<(Wireframe, f64)>,
    pub look: Arc<SurfaceMaterial>,
    pub pose: DAffine3,
    pub inverse: Option<DAffine3>,
    pub to_view: LaneMap,
    pub normals: LaneMap,
    /// Its place among the flat shapes in its plane, from 1. It is drawn just above the earlier ones.
    pub rank: u16,
    /// It is -1 if its pose mirrors it, and otherwise 1.
    pub handedness: f32,
    /// The view's units in one of its own.
    pub scale: f32,
    /// It is lines, whose vertices have colours.
    pub has_own_colors: bool,
}

impl SceneItem {
    /// Whether the backs of its faces are left out. Light leaves a piece of glass by them.
    pub fn hides_backs(&self) -> bool {
        self.look.material.one_sided && !self.look.material.refracts()
    }
}

/// The plane of a flat shape, roughly enough that rounding does not part its fellows.
fn plane(shape: &Shape, body: &ItemShape, pose: &DAffine3) -> Option<[i64; 4]> {
    let (Shape::Square | Shape::Disc | Shape::Polygon(_), ItemShape::Mesh(mesh)) = (shape, body) else { return None };
    let vertex = mesh.geometry.vertices.first()?;
    let normal = (cofactors(pose) * vertex.normal.as_dvec3()).try_normalize()?;
    let offset = normal.dot(pose.transform_point3(vertex.position.as_dvec3()));
    let sign = normal.dot(DVec3::new(0.31, 0.47, 0.83)).signum();
    Some((normal.extend(offset) * sign * 1009.7).round().to_array().map(|part| part as i64))
}

/// Takes normals where the pose takes their surface, even if it flattens it.
fn cofactors(pose: &DAffine3) -> DMat3 {
    let DMat3 { x_axis: x, y_axis: y, z_axis: z } = pose.matrix3;
    let matrix = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
    matrix * (1.0 / reach(&DAffine3::from_mat3(matrix)).max(1e-300))
}

/// Gives each body with its pose in the view's units. Clusters that blend become one field, under the first of their
/// parts.
fn gathered<'a>(
    solids: &Solids,
    bodies: Vec<(&'a Part, ItemShape)>,
    view: &CameraSpace,
) -> Vec<(&'a Part, ItemShape, DAffine3)> {
    let mut placed = Vec::new();
    let mut fields = Vec::<(&Part, BlobStyle, Vec<_>)>::new();
    for (part, body) in bodies {
        let pose = DAffine3::from_scale(DVec3::splat(1.0 / view.scale)) * part.pose;
        match (body, &solids.shapes[part.shape]) {
            (ItemShape::Cluster(cluster), Shape::Blobs { style, .. }) => {
                match fields
                    .iter_mut()
                    .rev()
                    .take(64)
                    .find(|(first, own, _)| first.material == part.material && own == style)
                {
                    Some((.., copies)) => copies.push((cluster, pose)),
                    None => fields.push((part, *style, vec![(cluster, pose)])),
                }
            }
            (body, _) => placed.push((part, body, pose)),
        }
    }
    let field =
        |(part, style, copies)| (part, ItemShape::Field(Arc::new(Field::new(style, copies, view))), DAffine3::IDENTITY);
    placed.extend(fields.into_iter().map(field));
    placed
}

pub(super) fn items(
    solids: &Solids,
    bodies: Vec<(&Part, ItemShape)>,
    view: &CameraSpace,
    setup: &Setup,
) -> Result<Vec<SceneItem>> {
    let look = |material: &Material| SurfaceMaterial::new(material, setup).map(Arc::new);
    let looks = solids.materials.iter().filter(|_| !solids.outline).map(look).collect::<Result<Vec<_>>>()?;
    let [paper, ink, faint] = [Vec4::W, INK, FAINT_INK].map(|color| look(&Material::ink(color)));
    let paper = paper?;
    let ink = ink?;
    let faint = faint?;
    let pixels = |width: f32| (f64::from(width) * view.size.y / FLAT_HEIGHT).clamp(1.0, 400.0);

    let mut items = Vec::new();
    let mut planes = FxHashMap::default();
    for (part, body, pose) in gathered(solids, bodies, view) {
        let shape = &solids.shapes[part.shape];
        let rank = plane(shape, &body, &pose).map_or(matches!(shape, Shape::Polygons(_)).into(), |plane| {
            let (count, last): &mut (u16, Option<usize>) = planes.entry(plane).or_default();
            // Faces of one plain colour look the same whichever is on top.
            let is_plain = looks.get(part.material).is_some_and(|look| look.is_opaque() && !look.mapped);
            *count = (*count + u16::from(last.replace(part.material) != Some(part.material) || !is_plain)).min(2000);
            *count
        });
        let mut add = |stroke: Option<(Wireframe, f64)>, look: &Arc<SurfaceMaterial>| {
            let to_view = LaneMap::new(pose);
            let normals = LaneMap::new(DAffine3::from_mat3(cofactors(&pose)));
            items.push(SceneItem {
                body: body.clone(),
                stroke,
                look: look.clone(),
                pose,
                inverse: invert(pose),
                to_view,
                normals,
                rank,
                handedness: pose.matrix3.determinant().signum() as f32,
                scale: reach(&pose) as f32,
                has_own_colors: matches!((shape, &body), (Shape::Wires { .. }, ItemShape::Mesh(mesh)) if !mesh.geometry.colors.is_empty() && !solids.outline),
            });
        };
        match (shape, looks.get(part.material)) {
            _ if !pose.is_finite() => {}
            (Shape::Line { width, .. } | Shape::Wires { width, .. }, look) => {
                add(Some((Wireframe::Guides, pixels(*width))), look.unwrap_or(&ink));
            }
            (_, Some(look)) => add(None, look),
            (Shape::Blobs { .. }, None) => add(Some((Wireframe::Guides, pixels(1.5))), &ink),
            (Shape::Sticks { .. }, None) => {}
            (_, None) => {
                add(None, &paper);
                add(Some((Wireframe::Guides, pixels(2.0))), &faint);
                add(Some((Wireframe::Outline, pixels(2.0))), &ink);
            }
        }
    }
    Ok(items)
}
