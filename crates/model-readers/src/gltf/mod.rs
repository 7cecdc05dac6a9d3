//! glTF 2.0 and GLB files, with the extensions that models on the web commonly have.

mod data;
mod draco;
mod material;
mod meshopt;
mod nodes;
mod primitive;
mod schema;

use std::collections::HashMap;

use data::Data;
use flyby_base::{Error, Result, fail, limits, quoted};
use flyby_model::{Model, Piece};
use flyby_passes::solids::{Finish, Material};
use glam::DAffine3;
use material::Materials;
use schema::{Document, Mesh, item};

use crate::{Neighbours, count_triangles};

/// These are read, or else say nothing about the picture.
const UNDERSTOOD: [&str; 8] = [
    draco::EXTENSION,
    nodes::INSTANCING,
    nodes::LIGHTS,
    nodes::VISIBILITY,
    "KHR_mesh_quantization",
    "KHR_xmp",
    "KHR_xmp_json_ld",
    "KHR_animation_pointer",
];

fn damaged(error: impl std::fmt::Display) -> Error {
    let cause: String = error.to_string().chars().take(200).collect();
    Error::new(format!("it is damaged ({}); export it again", cause.trim()))
}

/// Names the extensions that are left out. Only one that the meshes may hang on stops the load.
fn check_extensions(document: &Document, model: &mut Model) -> Result<()> {
    let known = || UNDERSTOOD.iter().chain(&material::EXTENSIONS).chain(&meshopt::EXTENSIONS);
    let is_unknown = |name: &&String| !known().any(|own| own == name);
    let is_of_looks =
        |name: &str| ["_materials_", "_texture_", "_lights_", "_techniques_"].iter().any(|kind| name.contains(kind));
    if let Some(name) = document.extensions_required.iter().filter(is_unknown).find(|name| !is_of_looks(name)) {
        fail!("it needs the extension {}, which Flyby does not read; export it without that", quoted(name));
    }
    for name in document.extensions_used.iter().chain(&document.extensions_required).filter(is_unknown) {
        model.skip(format!("the extension {}", quoted(name)));
    }
    Ok(())
}

/// Makes a piece of each primitive, and adds their triangles to a count.
fn pieces(
    mesh: &Mesh,
    materials: &mut Materials,
    triangles: &mut usize,
    data: &mut Data,
    model: &mut Model,
) -> Result<Vec<Piece>> {
    let mut pieces = Vec::new();
    for primitive in &mesh.primitives {
        let surface = materials.surface(primitive.material, data, model);
        let geometry = primitive::geometry(primitive, &surface, data, model)?;
        *triangles += geometry.triangles.len();
        count_triangles(*triangles)?;
        if let Some(shape) = model.keep_wires(&geometry)? {
            let own = surface.material.unwrap_or_default();
            let material = Material { finish: Finish::UNLIT, glow: own.glow, ..Material::ink(own.color) };
            pieces.push(Piece::still(shape, Some(material)));
        } else if let Some(shape) = model.keep_mesh(&geometry)? {
            pieces.push(Piece::still(shape, surface.material));
        }
    }
    Ok(pieces)
}

pub(crate) fn read(bytes: &[u8], neighbours: &mut Neighbours) -> Result<Model> {
    let (mut document, binary) = schema::parse(bytes)?;
    let mut model = Model::default();
    check_extensions(&document, &mut model)?;
    // A file with no nodes is a library of meshes.
    if document.nodes.is_empty() {
        document.nodes =
            (0..document.meshes.len()).map(|mesh| schema::Node { mesh: Some(mesh), ..Default::default() }).collect();
    }
    let data = &mut Data::new(&document, binary, neighbours);
    let places = nodes::add_nodes(&document, &mut model)?;
    nodes::add_equipment(&document, &places, &mut model);
    for skin in &document.skins {
        model.skins.push(nodes::skin(skin, &places, data)?);
    }
    for animation in &document.animations {
        let clip = nodes::clip(animation, &places, data, &mut model)?;
        model.clips.push(clip);
    }

    let mut materials = Materials::default();
    let mut meshes: HashMap<usize, Vec<Piece>> = HashMap::new();
    let mut triangles = 0;
    for (own, place) in document.nodes.iter().zip(&places).filter(|(_, place)| place.is_shown) {
        let Some(mesh) = own.mesh else { continue };
        let source = item(&document.meshes, mesh, "mesh")?;
        let pieces = match meshes.remove(&mesh) {
            Some(known) => known,
            None => pieces(source, &mut materials, &mut triangles, data, &mut model)?,
        };
        // Exporters also name a skin for a mesh that has no joints, and mean its node to place it.
        let skin = own.skin.filter(|_| source.primitives.iter().any(|own| own.attributes.contains_key("JOINTS_0")));
        let placed = |piece: &Piece, pose: DAffine3| {
            let mut piece = Piece { node: Some(place.node), skin, ..piece.clone() };
            piece.solid.pose = pose;
            piece
        };
        let copies = nodes::copies(own, data)?;
        let all = copies.iter().flat_map(|pose| pieces.iter().map(|piece| placed(piece, *pose)));
        model.pieces.extend(all.take(limits::SOLIDS + 1));
        meshes.insert(mesh, pieces);
        if model.pieces.len() > limits::SOLIDS {
            break;
        }
    }
    Ok(model)
}
