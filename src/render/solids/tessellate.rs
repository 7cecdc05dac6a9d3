//! Gives each part the mesh that suits its size in the picture, unless it can be drawn exactly.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use glam::{DAffine3, Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::blobs::{Cluster, Field};
use super::quadric::Quadric;
use super::{Part, Role, Shape, Solid, Solids};
use crate::asset::fingerprint;
use crate::mesh::{Bounds, Geometry, Mesh, Vertex, patch, shapes, terrain};
use crate::render::lens::reach;
use crate::render::scene::{Asset, Need, Setup};
use crate::render::{Lens, font};
use crate::source::{Result, fail, limits};

/// How far a facet may stray from its surface, in pixels.
const STRAY: f64 = 0.25;

#[derive(Clone)]
pub(super) enum Body {
    Quadric(Quadric),
    Mesh(Arc<Mesh>),
    /// One copy of some blobs, until it is gathered into a field.
    Cluster(Arc<Cluster>),
    Field(Arc<Field>),
}

impl Body {
    pub fn bounds(&self) -> Bounds {
        match self {
            Self::Quadric(quadric) => quadric.bounds(),
            Self::Mesh(mesh) => mesh.bounds,
            Self::Cluster(cluster) => cluster.bounds(),
            Self::Field(field) => field.bounds,
        }
    }
}

/// The bounds of a shape that has curves to cut.
fn curved(shape: &Shape, asset: Option<&Asset>) -> Option<Bounds> {
    let around = |half: Vec3| Bounds { min: -half, max: half };
    Some(match (shape, asset) {
        (Shape::Sphere | Shape::Disc | Shape::Cone { .. }, _) => around(Vec3::ONE),
        (Shape::Box { half, round }, _) if *round > 0.0 => around(*half),
        (Shape::Revolve { profile, .. }, _) => {
            Bounds::of(profile.iter().flat_map(|it| [it.extend(it.x), it.with_x(-it.x).extend(-it.x)]))
        }
        (Shape::Letters { .. }, _) => around(Vec3::splat(0.5)),
        (Shape::Patches(patches), _) => Bounds::of(patches.as_flattened().iter().copied()),
        (_, Some(Asset::Patches(patches))) => Bounds::of(patches.as_flattened().iter().copied()),
        _ => return None,
    })
}

/// In the shape's own units. It goes by powers of four, so that a mesh serves for many frames.
fn tolerance(bounds: Bounds, pose: &DAffine3, lens: Lens, height: f64) -> f32 {
    let (scale, radius) = (reach(pose), f64::from(bounds.size().length()) / 2.0);
    let distance = pose.transform_point3(bounds.centre().as_dvec3()).length();
    let depth = if lens == Lens::Flat { 1.0 } else { (distance - radius * scale / 2.0).max(radius * scale) };
    let wanted = (STRAY * depth / (lens.focal(height) * scale)).min(radius).max(radius * 1e-4).max(1e-20);
    libm::exp2((libm::log2(wanted) / 2.0).floor() * 2.0) as f32
}

fn arc(count: usize, angle: f32) -> impl Iterator<Item = Vec2> {
    (0..=count).map(move |step| Vec2::from_angle(angle * step as f32 / count as f32))
}

fn build(shape: &Shape, asset: Option<&Asset>, tolerance: f32) -> Result<Geometry> {
    let steps = ((PI / (2.0 * tolerance).sqrt()) as usize).clamp(16, 512).next_multiple_of(4);
    let patches = |patches: &[patch::Patch]| {
        if patch::triangles(patches, tolerance.into()) > limits::MESH_TRIANGLES as u64 {
            fail!("these patches need more than {} triangles at this size; use fewer", limits::MESH_TRIANGLES);
        }
        Ok(patch::tessellate(patches, tolerance.into()))
    };
    Ok(match (shape, asset) {
        (Shape::Sphere, _) => {
            let point = |it: Vec2| Vec2::new(if it.y < 1e-6 { 0.0 } else { it.y }, -it.x);
            shapes::revolve(&arc(steps / 2, PI).map(point).collect::<Vec<_>>(), false, tolerance)
        }
        (&Shape::Cone { bottom, top }, _) => {
            let profile = [(0.0, -0.5), (bottom, -0.5), (top, 0.5), (0.0, 0.5)].map(Vec2::from);
            shapes::revolve(&profile, false, tolerance)
        }
        (&Shape::Box { half, round }, _) => shapes::cuboid(half, round, tolerance),
        (Shape::Square, _) => {
            shapes::polygon(&[(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(|(x, y)| Vec3::new(x, y, 0.0)))
        }
        (Shape::Disc, _) => shapes::polygon(&arc(steps, TAU).take(steps).map(|it| it.extend(0.0)).collect::<Vec<_>>()),
        (Shape::Polygon(points), _) => shapes::polygon(points),
        (Shape::Patches(list), _) => patches(list)?,
        (_, Some(Asset::Patches(list))) => patches(list)?,
        (Shape::Revolve { profile, smooth }, _) => shapes::revolve(profile, *smooth, tolerance),
        (Shape::Extrude(outline), _) => shapes::extrude(&[vec![outline.clone()]]),
        (Shape::Letters { text, align, spacing }, _) => {
            // The letters of a long text cannot all be near, so they are cut more coarsely.
            let least = text.chars().count().saturating_sub(200) as f32 * 1.5e-6;
            shapes::extrude(&font::figures(text, *align, *spacing, tolerance.max(least)))
        }
        (Shape::Terrain { cells, .. }, Some(Asset::Heights(heights))) => {
            terrain::terrain(heights, (*cells).clamp(1, limits::TERRAIN_CELLS) as usize)
        }
        (Shape::Blobs { atoms, style }, _) => Cluster::of(atoms, asset)?.sketch(style.size),
        (Shape::Sticks { atoms, radius }, _) => Cluster::of(atoms, asset)?.sticks(*radius),
        (Shape::Line { points, .. }, _) => Geometry {
            vertices: points.iter().map(|&position| Vertex { position, ..Vertex::default() }).collect(),
            guides: (1..points.len() as u32).map(|end| [end - 1, end]).collect(),
            ..Geometry::default()
        },
        (Shape::Terrain { .. } | Shape::Mesh(_) | Shape::Polygons(_) | Shape::PatchSet(_), _) => {
            fail!("a model has not arrived")
        }
    })
}

/// The parts that this picture shows, with their bodies.
pub(super) fn bodies<'a>(solids: &'a Solids, setup: &Setup) -> Result<Vec<(&'a Part, Body)>> {
    let hidden = if solids.outline { Role::Picture } else { Role::Sketch };
    let parts = || solids.parts.iter().filter(|it| it.role != hidden && solids.materials[it.material].color.w > 0.0);
    let assets = solids.shapes.iter().map(|shape| shape.need().map(|need| setup.asset(&need)).transpose());
    let assets = assets.collect::<Result<Vec<_>>>()?;
    let curves: Vec<_> = solids.shapes.iter().zip(&assets).map(|(shape, asset)| curved(shape, *asset)).collect();
    let own_tolerance =
        |part: &Part| curves[part.shape].map_or(1.0, |it| tolerance(it, &part.pose, solids.lens, setup.size.y));

    // Patches in one place may share edges, so they are all cut as finely as the finest.
    let (mut finest, place) = (FxHashMap::default(), |part: &Part| part.pose.to_cols_array().map(f64::to_bits));
    let is_patch = |part: &Part| matches!(solids.shapes[part.shape], Shape::Patches(_));
    for part in parts().filter(|part| is_patch(part)) {
        let finest = finest.entry(place(part)).or_insert(f32::INFINITY);
        *finest = own_tolerance(part).min(*finest);
    }

    let (mut built, mut bodies, mut triangles) = (FxHashMap::default(), Vec::new(), 0);
    let (mut clusters, mut atoms_left) = (FxHashMap::default(), limits::FRAME_ATOMS);
    for part in parts() {
        let (shape, deformation) = (&solids.shapes[part.shape], &part.deformation);
        if let (Shape::Blobs { atoms, .. }, false) = (shape, solids.outline) {
            let cluster = clusters.remove(&part.shape).map_or_else(|| Cluster::of(atoms, assets[part.shape]), Ok)?;
            atoms_left = atoms_left.saturating_sub(cluster.len());
            if atoms_left == 0 {
                fail!("this frame has {} atoms or more; draw fewer", limits::FRAME_ATOMS);
            }
            clusters.insert(part.shape, cluster.clone());
            bodies.push((part, Body::Cluster(cluster)));
            continue;
        }
        if let Some(quadric) = Quadric::of(shape).filter(|_| deformation.is_none() && !solids.outline) {
            bodies.push((part, Body::Quadric(quadric)));
            continue;
        }
        let tolerance = if is_patch(part) { finest[&place(part)] } else { own_tolerance(part) };
        let (recipe, mut mesh) = match built.get(&(part.shape, tolerance.to_bits())) {
            Some(known) => Clone::clone(known),
            None => {
                let recipe = fingerprint(&(shape, tolerance));
                let mesh = match assets[part.shape] {
                    Some(Asset::Mesh(mesh)) => mesh.clone(),
                    asset => setup.meshes.get(&recipe, || build(shape, asset, tolerance).map(Mesh::new))?,
                };
                built.entry((part.shape, tolerance.to_bits())).or_insert((recipe, mesh)).clone()
            }
        };
        if !deformation.warps.is_empty() {
            mesh = setup.meshes.get(&(recipe, "refined"), || Ok(mesh.refined()))?;
        }
        // A deformed mesh is a copy of its own, so it counts for more.
        triangles +=
            (mesh.geometry.triangles.len() + mesh.geometry.guides.len()) * if deformation.is_none() { 1 } else { 4 };
        if triangles > limits::FRAME_TRIANGLES {
            fail!("this frame has more than {} triangles; draw fewer or simpler models", limits::FRAME_TRIANGLES);
        }
        if !deformation.is_none() {
            mesh = setup.meshes.get(&(recipe, deformation), || Ok(mesh.deformed(deformation)))?;
        }
        bodies.push((part, Body::Mesh(mesh)));
    }
    Ok(bodies)
}

/// A solid as triangles in its own space, fine enough to measure. `file` is its shape's asset.
pub(crate) fn geometry(
    solid: &Solid,
    file: Option<&Arc<[u8]>>,
    decode: impl Fn(&Need) -> Result<Asset>,
) -> Result<Geometry> {
    let rest = match (&solid.shape, file) {
        (Shape::Mesh(_) | Shape::Polygons(_), Some(bytes)) => Geometry::decode(bytes)?,
        (shape, _) => {
            let asset = shape.need().map(|need| decode(&need)).transpose()?;
            let size = curved(shape, asset.as_ref()).map_or(1.0, |bounds| bounds.size().length());
            let mut tolerance = size * if asset.is_some() { 2e-5 } else { 1e-3 };
            while matches!(&asset, Some(Asset::Patches(list)) if patch::triangles(list, tolerance.into()) > 200_000)
                && tolerance < size
            {
                tolerance *= 4.0;
            }
            build(shape, asset.as_ref(), tolerance)?
        }
    };
    if solid.deformation.is_none() {
        return Ok(rest);
    }
    let mesh = Mesh::new(rest);
    Ok(Arc::new(if solid.deformation.warps.is_empty() { mesh } else { mesh.refined() })
        .deformed(&solid.deformation)
        .geometry)
}
