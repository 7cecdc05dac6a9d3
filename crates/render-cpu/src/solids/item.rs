//! A part, made ready for one view.

use std::sync::Arc;

use flyby_base::Result;
use flyby_mesh::Mesh;
use flyby_passes::solids::{BlobStyle, Material, Part, Shape};
use flyby_passes::{FAINT_INK, FLAT_HEIGHT, INK, Solids, invert, reach};
use flyby_picture::lanes::LaneMap;
use glam::{DAffine3, DMat3, DVec3, Vec4};
use rustc_hash::FxHashMap;

use super::blobs::Field;
use super::look::SurfaceMaterial;
use super::screen::NEAR;
use super::tessellate::ItemShape;
use super::view::CameraSpace;
use crate::draw::Setup;

/// A see-through mesh of more triangles than this mostly has several layers at a pixel.
const FEW_TRIANGLES: usize = 256;

/// Which edges of a mesh are drawn as lines, in place of its faces.
#[derive(Clone, Copy, PartialEq)]
pub enum Wireframe {
    Guides,
    Outline,
}

pub struct SceneItem {
    pub body: ItemShape,
    /// The edges that are drawn as lines, with the width of the lines, in pixels.
    pub stroke: Option<(Wireframe, f64)>,
    pub look: Arc<SurfaceMaterial>,
    pub pose: DAffine3,
    pub inverse: Option<DAffine3>,
    pub to_view: LaneMap,
    pub from_view: LaneMap,
    pub normals: LaneMap,
    /// Its place among the flat shapes in its plane, from 1. It is drawn just above the earlier ones.
    pub rank: u16,
    /// It is -1 if its pose mirrors it, and otherwise 1.
    pub handedness: f32,
    /// The view's units in one of its own.
    pub scale: f32,
    /// It is lines, whose vertices have colours.
    pub has_own_colors: bool,
    /// How far its mesh's vertices are moved along their normals.
    pub swell: f32,
    /// One sample may settle the pixels inside it: it is an opaque mesh, or a simple one such as a card or a floor.
    pub may_settle: bool,
    /// Nothing shows through it.
    pub is_opaque: bool,
    /// It is an opaque, closed mesh, and the eye is outside it.
    pub hides_inside: bool,
    pub is_terrain: bool,
    /// Its material is paint, and no vertex lets light through.
    pub is_paint: bool,
}

impl SceneItem {
    /// Whether only light could make one part of it look unlike another.
    pub fn has_one_color(&self) -> bool {
        let is_varied = self.look.mapped || self.look.material.membrane || self.look.material.cue.is_some();
        !is_varied && self.body.geometry().is_some_and(|geometry| geometry.colors.is_empty())
    }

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

/// A body with its pose in the view's units.
struct Placed<'a> {
    part: &'a Part,
    body: ItemShape,
    pose: DAffine3,
    /// If it is the dark hull that makes an outline, how far it is swollen, in its own units.
    swell: Option<f32>,
}

impl Placed<'_> {
    /// The hull that outlines it. That is swollen by the line's width, and moved away from the eye by the gap, which
    /// leaves it in the same place on the screen. So it shows only around the body, where nothing lies close behind.
    fn hull(&self, material: &Material, view: &CameraSpace) -> Option<Self> {
        if material.outline <= 0.0 || matches!(self.body, ItemShape::Quadric(_)) {
            return None;
        }
        let scale = reach(&self.pose);
        let centre = self.pose.transform_point3(self.body.bounds().centre().as_dvec3());
        let radius = f64::from(self.body.bounds().size().length()) / 2.0 * scale;
        let depth = if view.flat { 1.0 } else { (-centre.z).max(0.5 * radius) };
        let pixels = f64::from(material.outline) * view.size.y / FLAT_HEIGHT;
        let swell = pixels * depth / (view.focal * scale);
        let gap = (f64::from(material.outline_gap) + swell) * scale;
        let away = match view.flat {
            true => DAffine3::from_translation(DVec3::NEG_Z * gap),
            false => DAffine3::from_scale(DVec3::splat(1.0 + gap / depth)),
        };
        Some(Self { part: self.part, body: self.body.clone(), pose: away * self.pose, swell: Some(swell as f32) })
    }
}

/// Places the bodies and their hulls. Clusters that blend become one field, under the first of their parts.
fn gathered<'a>(solids: &Solids, bodies: Vec<(&'a Part, ItemShape)>, view: &CameraSpace) -> Vec<Placed<'a>> {
    let mut placed = Vec::new();
    let mut fields = Vec::<(&Part, Option<f32>, BlobStyle, Vec<_>)>::new();
    for (part, body) in bodies {
        let pose = DAffine3::from_scale(DVec3::splat(1.0 / view.scale)) * part.pose;
        let own = Placed { part, body, pose, swell: None };
        let hull = own.hull(&solids.materials[part.material], view).filter(|_| !solids.outline);
        for each in [own].into_iter().chain(hull) {
            let (ItemShape::Cluster(cluster), Shape::Blobs { style, .. }) = (&each.body, &solids.shapes[part.shape])
            else {
                placed.push(each);
                continue;
            };
            let style = match each.swell {
                // Sizes go by small steps, so that the hulls of many copies can share a field.
                Some(swell) => {
                    let growth = libm::exp2f((libm::log2f(swell / cluster.largest()) * 4.0).round() / 4.0);
                    BlobStyle { size: style.size + growth.min(4.0), occlusion: 0.0, ..*style }
                }
                None => *style,
            };
            let is_alike = |(first, swell, own, _): &&mut (&Part, Option<f32>, BlobStyle, _)| {
                first.material == part.material && *own == style && swell.is_some() == each.swell.is_some()
            };
            match fields.iter_mut().rev().take(64).find(is_alike) {
                Some((.., copies)) => copies.push((cluster.clone(), each.pose)),
                None => fields.push((part, each.swell, style, vec![(cluster.clone(), each.pose)])),
            }
        }
    }
    let field = |(part, swell, style, copies)| {
        let body = ItemShape::Field(Arc::new(Field::new(style, copies, view)));
        Placed { part, body, pose: DAffine3::IDENTITY, swell }
    };
    placed.extend(fields.into_iter().map(field));
    placed
}

/// The ink of a material's outline, which keeps a little of its colour.
fn outline_ink(material: &Material) -> Material {
    let Material { faded, fade_group, cue, one_sided, .. } = *material;
    Material { faded, fade_group, cue, one_sided, ..Material::ink(material.color * Vec4::splat(0.03).with_w(1.0)) }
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
    for Placed { part, body, pose, swell } in gathered(solids, bodies, view) {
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
            let inverse = invert(pose);
            let mesh = if let ItemShape::Mesh(mesh) = &body { Some(mesh) } else { None };
            let has_colors = mesh.is_some_and(|mesh| !mesh.geometry.colors.is_empty());
            let has_opaque_colors = mesh.is_none_or(|mesh| mesh.geometry.colors.iter().all(|color| color[3] >= 1.0));
            let material = &look.material;
            let is_opaque = look.is_opaque() && has_opaque_colors && !material.catches_shadows;
            let is_simple =
                |mesh: &Mesh| mesh.geometry.triangles.len() <= FEW_TRIANGLES && material.finish.glass <= 0.0;
            let may_settle = stroke.is_none() && mesh.is_some_and(|mesh| is_opaque || is_simple(mesh));
            let mesh = mesh.filter(|_| look.is_opaque() && has_opaque_colors);
            let is_ahead = |corner: DVec3| (view.projection * corner.extend(1.0)).w > NEAR;
            let is_outside = || inverse.is_some() && body.bounds().corners(&pose).into_iter().all(is_ahead);
            items.push(SceneItem {
                is_paint: look.is_paint && stroke.is_none() && has_opaque_colors,
                may_settle,
                is_opaque,
                hides_inside: mesh.is_some_and(|mesh| mesh.closed && is_outside()),
                is_terrain: matches!(shape, Shape::Terrain { .. }) && part.deformation.is_none(),
                from_view: LaneMap::new(inverse.unwrap_or_default()),
                body: body.clone(),
                stroke,
                look: look.clone(),
                pose,
                inverse,
                to_view,
                normals,
                rank,
                swell: swell.unwrap_or(0.0),
                handedness: pose.matrix3.determinant().signum() as f32,
                scale: reach(&pose) as f32,
                has_own_colors: has_colors && matches!(shape, Shape::Wires { .. }) && !solids.outline,
            });
        };
        match (shape, looks.get(part.material)) {
            _ if !pose.is_finite() => {}
            (Shape::Line { width, .. } | Shape::Wires { width, .. }, look) => {
                add(Some((Wireframe::Guides, pixels(*width))), look.unwrap_or(&ink));
            }
            (_, Some(own)) if swell.is_some() => add(None, &look(&outline_ink(&own.material))?),
            (_, Some(look)) => add(None, look),
            (Shape::Blobs { .. }, None) => add(Some((Wireframe::Guides, pixels(1.5))), &ink),
            (_, None) => {
                add(None, &paper);
                add(Some((Wireframe::Guides, pixels(2.0))), &faint);
                add(Some((Wireframe::Outline, pixels(2.0))), &ink);
            }
        }
    }
    Ok(items)
}
