//! Gives each part the mesh that suits its size in the picture, unless it can be drawn exactly.

use std::sync::Arc;

use flyby_base::{Result, fail, fingerprint, limits};
use flyby_mesh::{Bounds, Geometry, Mesh};
use flyby_passes::solids::tessellate::{build, curved};
use flyby_passes::solids::{Part, Shape, Visibility, molecular_mesh};
use flyby_passes::{Asset, Lens, Solids, reach};
use glam::DAffine3;
use rustc_hash::FxHashMap;

use super::blobs::{Cluster, Field};
use super::quadric::Quadric;
use crate::draw::Setup;

/// How far a facet may stray from its surface, in pixels.
const STRAY: f64 = 0.25;
const MOLECULE_STRAY: f64 = 0.6;
/// In ångströms.
const NEAREST_ATOM: f64 = 10.0;

#[derive(Clone)]
pub enum ItemShape {
    Quadric(Quadric),
    Mesh(Arc<Mesh>),
    /// One copy of some blobs, until it is gathered into a field.
    Cluster(Arc<Cluster>),
    Field(Arc<Field>),
}

impl ItemShape {
    #[inline(always)]
    pub fn geometry(&self) -> Option<&Geometry> {
        if let Self::Mesh(mesh) = self { Some(&mesh.geometry) } else { None }
    }

    pub fn bounds(&self) -> Bounds {
        match self {
            Self::Quadric(quadric) => quadric.bounds(),
            Self::Mesh(mesh) => mesh.bounds,
            Self::Cluster(cluster) => cluster.bounds(),
            Self::Field(field) => field.bounds,
        }
    }
}

/// Gives how far a mesh may stray from its shape, in the shape's own units. It goes by powers of four, so that a mesh
/// serves for many frames. A molecule has so many triangles that it goes by powers of two, and strays a little more.
fn tolerance(bounds: Bounds, is_molecule: bool, pose: &DAffine3, lens: Lens, height: f64) -> f32 {
    let scale = reach(pose);
    let radius = f64::from(bounds.size().length()) / 2.0;
    let distance = pose.transform_point3(bounds.centre().as_dvec3()).length();
    let depth = if lens == Lens::Flat { 1.0 } else { (distance - radius * scale / 2.0).max(radius * scale) };
    if is_molecule {
        // A camera often stands among its atoms, so it is cut for the nearest of them.
        let nearest = (distance - 0.6 * radius * scale).max(NEAREST_ATOM * scale);
        let wanted = MOLECULE_STRAY * if lens == Lens::Flat { 1.0 } else { nearest } / (lens.focal(height) * scale);
        return libm::exp2(libm::log2(wanted.clamp(1e-3, 4.0)).floor()) as f32;
    }
    let wanted = (STRAY * depth / (lens.focal(height) * scale)).min(radius).max(radius * 1e-4).max(1e-20);
    libm::exp2((libm::log2(wanted) / 2.0).floor() * 2.0) as f32
}

/// The parts that this picture shows, with their bodies.
pub(super) fn bodies<'a>(solids: &'a Solids, setup: &Setup) -> Result<Vec<(&'a Part, ItemShape)>> {
    let hidden = if solids.outline { Visibility::Picture } else { Visibility::Sketch };
    let parts =
        || solids.parts.iter().filter(|part| part.role != hidden && solids.materials[part.material].color.w > 0.0);
    let assets = solids.shapes.iter().map(|shape| shape.need().map(|need| setup.asset(&need)).transpose());
    let assets = assets.collect::<Result<Vec<_>>>()?;
    let curves: Vec<_> = solids.shapes.iter().zip(&assets).map(|(shape, asset)| curved(shape, *asset)).collect();
    let is_molecule = |part: &Part| solids.shapes[part.shape].meshed_atoms().is_some();
    let own_tolerance = |part: &Part| {
        curves[part.shape]
            .map_or(1.0, |curve| tolerance(curve, is_molecule(part), &part.pose, solids.lens, setup.size.y))
    };

    // Patches in one place may share edges, so they are all cut as finely as the finest.
    let mut finest = FxHashMap::default();
    let place = |part: &Part| part.pose.to_cols_array().map(f64::to_bits);
    let is_patch = |part: &Part| matches!(solids.shapes[part.shape], Shape::Patches(_));
    for part in parts().filter(|part| is_patch(part)) {
        let finest = finest.entry(place(part)).or_insert(f32::INFINITY);
        *finest = own_tolerance(part).min(*finest);
    }

    let mut built = FxHashMap::default();
    let mut bodies = Vec::new();
    let mut triangles = 0;
    let mut clusters = FxHashMap::default();
    let mut atoms_left = limits::FRAME_ATOMS;
    let is_floor = |part: &&Part| matches!(solids.shapes[part.shape], Shape::Floor { .. });
    for part in parts().filter(|part| !is_floor(part)) {
        let shape = &solids.shapes[part.shape];
        let deformation = &part.deformation;
        if let (Shape::Blobs { atoms, .. }, false) = (shape, solids.outline) {
            let cluster =
                clusters.remove(&part.shape).map_or_else(|| Cluster::of(atoms, assets[part.shape], setup.cache), Ok)?;
            atoms_left = atoms_left.saturating_sub(cluster.atom_count());
            if atoms_left == 0 {
                fail!("this frame has {} atoms or more; draw fewer", limits::FRAME_ATOMS);
            }
            clusters.insert(part.shape, cluster.clone());
            bodies.extend((cluster.atom_count() > 0).then_some((part, ItemShape::Cluster(cluster))));
            continue;
        }
        if let Some(quadric) = Quadric::of(shape).filter(|_| deformation.is_none() && !solids.outline) {
            bodies.push((part, ItemShape::Quadric(quadric)));
            continue;
        }
        let tolerance = if is_patch(part) { finest[&place(part)] } else { own_tolerance(part) };
        let (recipe, mut mesh) = match built.get(&(part.shape, tolerance.to_bits())) {
            Some(known) => Clone::clone(known),
            None => {
                let needs_recipe = !is_molecule(part) || solids.parts.iter().any(|own| !own.deformation.is_none());
                let recipe = if needs_recipe { fingerprint(&(shape, tolerance)) } else { 0 };
                let mesh = match assets[part.shape] {
                    asset if is_molecule(part) => molecular_mesh(shape, asset, tolerance, setup.cache)?,
                    Some(Asset::Mesh(mesh)) => mesh.clone(),
                    asset => setup.cache.get_or_build(&recipe, || build(shape, asset, tolerance).map(Mesh::new))?,
                };
                built.entry((part.shape, tolerance.to_bits())).or_insert((recipe, mesh)).clone()
            }
        };
        if !deformation.warps.is_empty() {
            mesh = setup.cache.get_or_build(&(recipe, "refined"), || Ok(mesh.refined()))?;
        }
        // A deformed mesh is a copy of its own, so it counts for more.
        triangles +=
            (mesh.geometry.triangles.len() + mesh.geometry.guides.len()) * if deformation.is_none() { 1 } else { 4 };
        if triangles > limits::FRAME_TRIANGLES {
            fail!("this frame has more than {} triangles; draw fewer or simpler models", limits::FRAME_TRIANGLES);
        }
        if !deformation.is_none() {
            mesh = setup.cache.get_or_build(&(recipe, deformation), || Ok(mesh.deformed(deformation)))?;
        }
        bodies.push((part, ItemShape::Mesh(mesh)));
    }
    if let Some(floor) = parts().rfind(is_floor).filter(|_| !solids.outline) {
        bodies.extend(super::floor::body(solids, floor, &bodies).map(|body| (floor, body)));
    }
    Ok(bodies)
}
