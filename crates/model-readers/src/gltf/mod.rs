//! glTF 2.0 and GLB files: nodes, meshes, materials, skins, morph targets and animations.

mod data;
mod material;
mod primitive;

use data::Data;
use flyby_base::{Error, Result, fail, limits};
use flyby_model::{Channel, ChannelInterpolation, Clip, Joint, Model, Node, Piece, Posture, Property};
use glam::{DAffine3, DQuat, DVec3, DVec4, Mat4, Vec3, Vec4};
use gltf::animation::{Interpolation, Property as Target};
use gltf::scene::Transform;
use gltf::{Document, Gltf};

use crate::{Neighbours, count_triangles};

const UNDERSTOOD: [&str; 4] =
    ["KHR_materials_unlit", "KHR_texture_transform", "KHR_materials_emissive_strength", "KHR_mesh_quantization"];

fn damaged(error: impl std::fmt::Display) -> Error {
    Error::new(format!(
        "it is damaged ({}); export it again",
        error.to_string().chars().take(200).collect::<String>().trim()
    ))
}

fn parse(bytes: &[u8]) -> Result<(Document, Option<Vec<u8>>)> {
    let stated =
        bytes.strip_prefix(b"glTF").and_then(|rest| rest.get(4..)?.first_chunk()).map(|word| u32::from_le_bytes(*word));
    if stated.is_some_and(|length| length < 20 || length as usize > bytes.len()) {
        fail!("its header gives another length than it has; is it cut short?");
    }
    let Gltf { document, blob } =
        Gltf::from_slice_without_validation(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes)).map_err(damaged)?;
    let mut json = document.into_json();
    if let Some(name) = json.extensions_required.drain(..).find(|name| !UNDERSTOOD.contains(&&**name)) {
        fail!("it needs the extension {name}; export it without compression or extensions");
    }
    // The library's own checks index by these.
    let mut attributes =
        json.meshes.iter().flat_map(|mesh| &mesh.primitives).flat_map(|primitive| primitive.attributes.values());
    if attributes.any(|accessor| accessor.value() >= json.accessors.len()) {
        return Err(damaged("a mesh names an accessor that is not there"));
    }
    Ok((Document::from_json(json).map_err(damaged)?, blob))
}

fn affine(columns: &[f32]) -> DAffine3 {
    DAffine3::from_mat4(Mat4::from_cols_slice(columns).as_dmat4())
}

fn node(own: &gltf::Node, parent: Option<usize>) -> Node {
    let mesh = own.mesh();
    let count = mesh
        .iter()
        .flat_map(|mesh| mesh.primitives())
        .map(|primitive| primitive.morph_targets().len())
        .max()
        .unwrap_or(0);
    let weights = own.weights().or(mesh.as_ref().and_then(|mesh| mesh.weights())).unwrap_or_default();
    let extras =
        mesh.as_ref().and_then(|mesh| serde_json::from_str::<serde_json::Value>(mesh.extras().as_ref()?.get()).ok());
    let target = |index: usize| match extras.as_ref().and_then(|extras| extras["targetNames"][index].as_str()) {
        Some(name) => name.to_owned(),
        None => format!("morph-{}", index + 1),
    };
    let morphs = (0..count).map(|index| weights.get(index).copied().unwrap_or(0.0)).collect();
    let mut rest = Posture {
        translation: DVec3::ZERO,
        rotation: DQuat::IDENTITY,
        scale: DVec3::ONE,
        matrix: DAffine3::IDENTITY,
        morphs,
    };
    match own.transform() {
        Transform::Matrix { matrix } => rest.matrix = affine(matrix.as_flattened()),
        Transform::Decomposed { translation, rotation, scale } => {
            rest.translation = Vec3::from(translation).as_dvec3();
            rest.scale = Vec3::from(scale).as_dvec3();
            rest.rotation = DQuat::from_vec4(Vec4::from(rotation).as_dvec4().normalize_or(DVec4::W));
        }
    }
    let name = own.name().map_or_else(|| format!("node-{}", own.index()), str::to_owned);
    Node { name, parent, rest, targets: (0..count).map(target).collect() }
}

/// Adds every node, parents first. Returns for each its place in the model, and whether the scene shows it.
fn add_nodes(document: &Document, model: &mut Model) -> Result<Vec<(usize, bool)>> {
    let mut places = vec![None; document.nodes().len()];
    let mut is_root = vec![true; places.len()];
    document.nodes().flat_map(|node| node.children()).for_each(|child| is_root[child.index()] = false);
    let scene = document.default_scene().or(document.scenes().next());
    let mut shown = vec![scene.is_none(); places.len()];
    scene.iter().flat_map(|scene| scene.nodes()).for_each(|node| shown[node.index()] = true);

    let mut waiting: Vec<_> =
        document.nodes().filter(|node| is_root[node.index()]).map(|node| (node, None, false)).collect();
    waiting.reverse();
    while let Some((own, parent, in_scene)) = waiting.pop() {
        let place = model.nodes.len();
        let in_scene = in_scene || shown[own.index()];
        if places[own.index()].replace((place, in_scene)).is_some() {
            return Err(damaged("a node has two parents"));
        }
        model.nodes.push(node(&own, parent));
        waiting.extend(own.children().map(|child| (child, Some(place), in_scene)));
    }
    places.into_iter().collect::<Option<_>>().ok_or_else(|| damaged("a node is its own ancestor"))
}

fn clip(
    own: &gltf::Animation,
    json: &gltf::json::Animation,
    places: &[(usize, bool)],
    data: &mut Data,
) -> Result<Clip> {
    let mut channels = Vec::new();
    // The library does not check a channel's target.
    for (channel, json) in own.channels().zip(&json.channels) {
        let (Some(&(node, _)), gltf::json::validation::Checked::Valid(path)) =
            (places.get(json.target.node.value()), json.target.path)
        else {
            return Err(damaged("an animation moves something that is not there"));
        };
        let property = match path {
            Target::Translation => Property::Translation,
            Target::Rotation => Property::Rotation,
            Target::Scale => Property::Scale,
            Target::MorphTargetWeights => Property::Morphs,
        };
        let sampler = channel.sampler();
        let blend = match sampler.interpolation() {
            Interpolation::Step => ChannelInterpolation::Step,
            Interpolation::Linear => ChannelInterpolation::Linear,
            Interpolation::CubicSpline => ChannelInterpolation::Cubic,
        };
        channels.push(Channel {
            node,
            property,
            blend,
            times: data.numbers(&sampler.input())?,
            values: data.numbers(&sampler.output())?,
        });
    }
    Ok(Clip { name: own.name().map_or_else(|| format!("clip-{}", own.index() + 1), str::to_owned), channels })
}

pub(crate) fn read(bytes: &[u8], neighbours: &mut Neighbours) -> Result<Model> {
    let (document, blob) = parse(bytes)?;
    let mut model = Model::default();
    let mut data = Data::new(&document, blob, neighbours)?;
    for name in document.extensions_used().filter(|name| !UNDERSTOOD.contains(name)) {
        model.skip(if name == "KHR_lights_punctual" { "its lights".into() } else { format!("the extension {name}") });
    }
    if document.cameras().len() > 0 {
        model.skip("its cameras");
    }
    if document.scenes().len() > 1 {
        model.skip("all scenes but its main one");
    }
    let places = add_nodes(&document, &mut model)?;

    for skin in document.skins() {
        let matrices =
            skin.inverse_bind_matrices().map(|accessor| data.numbers(&accessor)).transpose()?.unwrap_or_default();
        let joint = |(index, node): (usize, gltf::Node)| {
            let from_mesh = matrices.chunks_exact(16).nth(index).map_or(DAffine3::IDENTITY, affine);
            Joint { node: places[node.index()].0, from_mesh }
        };
        model.skins.push(skin.joints().enumerate().map(joint).collect());
    }
    for (own, json) in document.animations().zip(&document.as_json().animations) {
        model.clips.push(clip(&own, json, &places, &mut data)?);
    }

    let mut materials = material::Materials::new(&document, neighbours);
    let mut meshes: Vec<Option<Vec<Piece>>> = vec![None; document.meshes().len()];
    let mut triangles = 0;
    for own in document.nodes().filter(|node| places[node.index()].1) {
        let Some(mesh) = own.mesh() else { continue };
        if meshes[mesh.index()].is_none() {
            let pieces = meshes[mesh.index()].insert(Vec::new());
            for primitive in mesh.primitives() {
                let geometry = primitive::geometry(&primitive, &mut data, &mut model)?;
                triangles += geometry.triangles.len();
                count_triangles(triangles)?;
                let shape = model.keep_mesh(&geometry)?;
                pieces.extend(
                    shape.map(|shape| Piece::still(shape, materials.get(&primitive.material(), &data, &mut model))),
                );
            }
        }
        let node = Some(places[own.index()].0);
        let skin = own.skin().map(|skin| skin.index());
        model.pieces.extend(meshes[mesh.index()].iter().flatten().map(|piece| Piece { node, skin, ..piece.clone() }));
        if model.pieces.len() > limits::SOLIDS {
            break;
        }
    }
    Ok(model)
}
