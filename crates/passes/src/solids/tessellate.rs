//! Cuts shapes into triangles, in the same way for every back end.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use flyby_art::Polyline;
use flyby_base::{Cache, Result, fail, limits};
use flyby_mesh::{Bounds, Geometry, Mesh, Vertex, patch, shapes, terrain};
use glam::{Vec2, Vec3};

use crate::solids::{Lettering, Shape, Solid, molecular_mesh};
use crate::{Asset, Need};

/// The bounds of a shape that has curves to cut.
pub fn curved(shape: &Shape, asset: Option<&Asset>) -> Option<Bounds> {
    let around = |half: Vec3| Bounds { min: -half, max: half };
    Some(match (shape, asset) {
        (Shape::Sphere | Shape::Disc | Shape::Cone { .. }, _) => around(Vec3::ONE),
        (Shape::Box { half, round }, _) if *round > 0.0 => around(*half),
        (Shape::Revolve { profile, .. }, _) => Bounds::of(
            profile.iter().flat_map(|point| [point.extend(point.x), point.with_x(-point.x).extend(-point.x)]),
        ),
        (Shape::Letters { .. }, _) => around(Vec3::splat(0.5)),
        (Shape::Patches(patches), _) => Bounds::of(patches.as_flattened().iter().copied()),
        (_, Some(Asset::Patches(patches))) => Bounds::of(patches.as_flattened().iter().copied()),
        _ => shape.meshed_atoms()?.source().balls(asset).ok()?.bounds(),
    })
}

fn arc(count: usize, angle: f32) -> impl Iterator<Item = Vec2> {
    (0..=count).map(move |step| Vec2::from_angle(angle * step as f32 / count as f32))
}

/// The outlines of each letter, as polygons.
fn letter_figures(runs: &[Lettering], tolerance: f32) -> Vec<Vec<Vec<Vec2>>> {
    // The letters of a long text cannot all be near, so they are cut more coarsely.
    let count: usize = runs.iter().flat_map(|run| &run.glyphs).map(|glyph| glyph.places.len()).sum();
    let tolerance = f64::from(tolerance).max(count.saturating_sub(200) as f64 * 1.5e-6).max(1e-5);
    let mut figures = Vec::new();
    for Lettering { glyphs, transform } in runs {
        for glyph in glyphs {
            let mut steps = glyph.outline.steps().map(|step| flyby_art::affine(transform) * step);
            let outlines = flyby_art::flatten(&mut steps, tolerance);
            figures.extend(glyph.places.iter().map(|place| {
                let shift = transform.transform_vector2(place.as_dvec2());
                let placed =
                    |outline: &Polyline| outline.points.iter().map(|point| (*point + shift).as_vec2()).collect();
                outlines.iter().map(placed).collect()
            }));
        }
    }
    figures
}

pub fn build(shape: &Shape, asset: Option<&Asset>, tolerance: f32) -> Result<Geometry> {
    let steps = ((PI / (2.0 * tolerance).sqrt()) as usize).clamp(16, 512).next_multiple_of(4);
    let patches = |patches: &[patch::Patch]| {
        if patch::triangles(patches, tolerance.into()) > limits::MESH_TRIANGLES as u64 {
            fail!("these patches need more than {} triangles at this size; use fewer", limits::MESH_TRIANGLES);
        }
        Ok(patch::tessellate(patches, tolerance.into()))
    };
    Ok(match (shape, asset) {
        (Shape::Sphere, _) => {
            let point = |point: Vec2| Vec2::new(if point.y < 1e-6 { 0.0 } else { point.y }, -point.x);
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
        (Shape::Disc, _) => {
            shapes::polygon(&arc(steps, TAU).take(steps).map(|point| point.extend(0.0)).collect::<Vec<_>>())
        }
        (Shape::Floor { .. }, _) => Geometry::default(),
        (Shape::Polygon(points), _) => shapes::polygon(points),
        (Shape::Patches(list), _) => patches(list)?,
        (_, Some(Asset::Patches(list))) => patches(list)?,
        (Shape::Revolve { profile, smooth }, _) => shapes::revolve(profile, *smooth, tolerance),
        (Shape::Extrude(outline), _) => shapes::extrude(&[vec![outline.clone()]]),
        (Shape::Letters(runs), _) => shapes::extrude(&letter_figures(runs, tolerance)),
        (Shape::Terrain { cells, .. }, Some(Asset::Heights(heights))) => {
            terrain::terrain(heights, (*cells).clamp(1, limits::TERRAIN_CELLS) as usize)
        }
        (Shape::Surface { columns, heights }, _) => terrain::surface(*columns as usize, heights),
        (Shape::Blobs { atoms, style }, _) => atoms.balls(asset)?.sketch(style.size),
        (Shape::Sticks { .. } | Shape::Ribbons { .. } | Shape::Skin { .. }, _) => {
            molecular_mesh(shape, asset, tolerance, &Cache::default())?.geometry.clone()
        }
        (Shape::Line { points, .. }, _) => Geometry {
            vertices: points.iter().map(|&position| Vertex { position, ..Vertex::default() }).collect(),
            guides: (1..points.len() as u32).map(|end| [end - 1, end]).collect(),
            ..Geometry::default()
        },
        (Shape::Terrain { .. } | Shape::Mesh(_) | Shape::Wires { .. } | Shape::Polygons(_) | Shape::PatchSet(_), _) => {
            fail!("a model has not arrived")
        }
    })
}

/// A solid as triangles in its own space, fine enough to measure. `file` is its shape's asset.
pub fn geometry(solid: &Solid, file: Option<&Arc<[u8]>>, decode: impl Fn(&Need) -> Result<Asset>) -> Result<Geometry> {
    let rest = match (&solid.shape, file) {
        (Shape::Mesh(_) | Shape::Wires { .. } | Shape::Polygons(_), Some(bytes)) => Geometry::decode(bytes)?,
        (shape, _) => {
            let asset = shape.need().map(|need| decode(&need)).transpose()?;
            let size = curved(shape, asset.as_ref()).map_or(1.0, |bounds| bounds.size().length());
            let mut tolerance = size * if matches!(asset, Some(Asset::Patches(_))) { 2e-5 } else { 1e-3 };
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
