//! The nodes of a glTF scene, with the lights, cameras, skins and clips that go by them.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use flyby_base::Result;
use flyby_model::{Channel, ChannelInterpolation, Clip, Joint, Lamp, Model, Node, Posture, Property, Viewfinder};
use glam::{DAffine3, DQuat, DVec3, DVec4, Mat4, Vec3};
use serde_json::Value;

use super::damaged;
use super::data::Data;
use super::schema::{self, Document, index, item, number, numbers};

pub(super) const LIGHTS: &str = "KHR_lights_punctual";
pub(super) const VISIBILITY: &str = "KHR_node_visibility";
pub(super) const INSTANCING: &str = "EXT_mesh_gpu_instancing";

/// Where a node of the file is in the model, and whether the scene shows it.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub node: usize,
    pub is_shown: bool,
}

fn affine(columns: &[f32]) -> DAffine3 {
    DAffine3::from_mat4(Mat4::from_cols_slice(columns).as_dmat4())
}

fn rotation(parts: DVec4) -> DQuat {
    DQuat::from_vec4(parts.normalize_or(DVec4::W))
}

fn node(document: &Document, number: usize, parent: Option<usize>) -> Result<Node> {
    let own = &document.nodes[number];
    let mesh = own.mesh.map(|mesh| item(&document.meshes, mesh, "mesh")).transpose()?;
    let count =
        mesh.iter().flat_map(|mesh| &mesh.primitives).map(|primitive| primitive.targets.len()).max().unwrap_or(0);
    let weights = own.weights.as_deref().or(mesh.and_then(|mesh| mesh.weights.as_deref())).unwrap_or_default();
    let target = |at: usize| match mesh.and_then(|mesh| mesh.extras["targetNames"][at].as_str()) {
        Some(name) => name.to_owned(),
        None => format!("morph-{}", at + 1),
    };
    let rest = Posture {
        translation: own.translation.map_or(DVec3::ZERO, DVec3::from),
        rotation: own.rotation.map_or(DQuat::IDENTITY, |parts| rotation(parts.into())),
        scale: own.scale.map_or(DVec3::ONE, DVec3::from),
        matrix: own.matrix.map_or(DAffine3::IDENTITY, |columns| affine(&columns)),
        morphs: (0..count).map(|at| weights.get(at).copied().unwrap_or(0.0)).collect(),
    };
    let name = own.name.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| format!("node-{number}"));
    Ok(Node { name, parent, rest, targets: (0..count).map(target).collect() })
}

/// Adds every node, parents first. The scene is the one that the file chooses, or if that is empty, the first that is not.
pub(super) fn add_nodes(document: &Document, model: &mut Model) -> Result<Vec<Place>> {
    let mut places = vec![None; document.nodes.len()];
    let mut is_root = vec![true; places.len()];
    for &child in document.nodes.iter().flat_map(|node| &node.children) {
        item(&document.nodes, child, "node")?;
        is_root[child] = false;
    }
    let filled = || document.scenes.iter().filter(|scene| !scene.nodes.is_empty());
    let chosen = document.scene.and_then(|scene| document.scenes.get(scene)).filter(|scene| !scene.nodes.is_empty());
    let scene = chosen.or(filled().next());
    if filled().any(|other| scene.is_some_and(|scene| scene.nodes != other.nodes)) {
        model.skip("all scenes but its main one");
    }
    let mut is_in_scene = vec![scene.is_none(); places.len()];
    for &root in scene.iter().flat_map(|scene| &scene.nodes) {
        item(&document.nodes, root, "node")?;
        is_in_scene[root] = true;
    }

    let mut waiting: Vec<(usize, Option<Place>)> =
        (0..places.len()).rev().filter(|own| is_root[*own]).map(|own| (own, None)).collect();
    while let Some((number, parent)) = waiting.pop() {
        let own = &document.nodes[number];
        let is_hidden = own.extensions[VISIBILITY]["visible"] == false;
        let is_shown = !is_hidden
            && (is_in_scene[number] && scene.is_some() || parent.map_or(is_in_scene[number], |parent| parent.is_shown));
        let place = Place { node: model.nodes.len(), is_shown };
        if places[number].replace(place).is_some() {
            return Err(damaged("a node has two parents"));
        }
        model.nodes.push(node(document, number, parent.map(|parent| parent.node))?);
        waiting.extend(own.children.iter().map(|&child| (child, Some(place))));
    }
    places.into_iter().collect::<Option<_>>().ok_or_else(|| damaged("a node is its own ancestor"))
}

fn lamp(own: &Value, node: usize) -> Option<Lamp> {
    let kind = own["type"].as_str().filter(|kind| ["directional", "point", "spot"].contains(kind))?;
    let cosine = |name: &str, usual: f32| libm::cos(number(&own["spot"][name], usual).clamp(0.0, FRAC_PI_2).into());
    // A white surface returns one part in pi of the light that falls on it.
    let color = Vec3::from(numbers(&own["color"], [1.0; 3])).max(Vec3::ZERO) * number(&own["intensity"], 1.0) / PI;
    (color.max_element() > 0.0).then(|| Lamp {
        node,
        color,
        is_sun: kind == "directional",
        range: own["range"].as_f64().filter(|range| *range > 0.0),
        cone: (kind == "spot").then(|| [cosine("innerConeAngle", 0.0), cosine("outerConeAngle", FRAC_PI_4)]),
    })
}

/// Gives the model the lights and the cameras that its scene has.
pub(super) fn add_equipment(document: &Document, places: &[Place], model: &mut Model) {
    for (own, place) in document.nodes.iter().zip(places).filter(|(_, place)| place.is_shown) {
        let light = index(&own.extensions[LIGHTS]["light"]).map(|light| &document.extensions[LIGHTS]["lights"][light]);
        model.lights.extend(light.and_then(|light| lamp(light, place.node)));
        if let Some(camera) = own.camera.and_then(|camera| document.cameras.get(camera)) {
            let is_parallel = camera["type"] == "orthographic";
            let size = match is_parallel {
                true => number(&camera["orthographic"]["ymag"], 1.0).abs().max(1e-9),
                false => number(&camera["perspective"]["yfov"], 0.7).to_degrees().clamp(1e-3, 179.0),
            };
            // Older Blenders put a camera on a node of its own, under the one that has its name.
            let name = model.nodes[place.node].name.trim_end_matches("_Orientation");
            let name = camera["name"].as_str().filter(|_| own.name.is_none()).unwrap_or(name).to_owned();
            model.cameras.push(Viewfinder { name, node: place.node, size: size.into(), is_parallel });
        }
    }
    let most = flyby_base::limits::LIGHTS - 1;
    if model.lights.len() > most {
        model.skip(format!("its lights after the strongest {most}"));
    }
}

/// The pose of each copy of a node's mesh, in the node's space.
pub(super) fn copies(own: &schema::Node, data: &mut Data) -> Result<Vec<DAffine3>> {
    let attributes = &own.extensions[INSTANCING]["attributes"];
    let mut read =
        |name: &str| index(&attributes[name]).map(|own| data.numbers(own)).transpose().map(Option::unwrap_or_default);
    let places = read("TRANSLATION")?;
    let turns = read("ROTATION")?;
    let scales = read("SCALE")?;
    let pose = |at: usize| {
        let turn = rotation(turns.at(at, [0.0, 0.0, 0.0, 1.0]).map(f64::from).into());
        let scale = Vec3::from(scales.at(at, [1.0; 3])).as_dvec3();
        DAffine3::from_scale_rotation_translation(scale, turn, Vec3::from(places.at(at, [0.0; 3])).as_dvec3())
    };
    Ok((0..places.count().max(turns.count()).max(scales.count()).clamp(1, flyby_base::limits::SOLIDS + 1))
        .map(pose)
        .collect())
}

pub(super) fn skin(own: &schema::Skin, places: &[Place], data: &mut Data) -> Result<Vec<Joint>> {
    let matrices = own.inverse_bind_matrices.map(|accessor| data.numbers(accessor)).transpose()?.unwrap_or_default();
    let joint = |(at, &node): (usize, &usize)| {
        let from_mesh = matrices.values.chunks_exact(16).nth(at).map_or(DAffine3::IDENTITY, affine);
        Ok(Joint { node: item(places, node, "node")?.node, from_mesh })
    };
    own.joints.iter().enumerate().map(joint).collect()
}

pub(super) fn clip(own: &schema::Animation, places: &[Place], data: &mut Data, model: &mut Model) -> Result<Clip> {
    let mut channels = Vec::new();
    for schema::Channel { sampler, target } in &own.channels {
        let property = match &*target.path {
            "translation" => Property::Translation,
            "rotation" => Property::Rotation,
            "scale" => Property::Scale,
            "weights" => Property::Morphs,
            _ => {
                model.skip("the animation of anything but nodes and morph targets");
                continue;
            }
        };
        let Some(node) = target.node else { continue };
        let node = item(places, node, "node")?.node;
        if property == Property::Morphs && model.nodes[node].targets.is_empty() {
            continue;
        }
        let sampler = item(&own.samplers, *sampler, "sampler")?;
        let blend = match sampler.interpolation.as_deref() {
            Some("STEP") => ChannelInterpolation::Step,
            Some("CUBICSPLINE") => ChannelInterpolation::Cubic,
            _ => ChannelInterpolation::Linear,
        };
        let times = data.numbers(sampler.input)?.values;
        channels.push(Channel { node, property, blend, times, values: data.numbers(sampler.output)?.values });
    }
    let name = own.name.clone().filter(|name| !name.is_empty());
    Ok(Clip { name: name.unwrap_or_else(|| format!("clip-{}", model.clips.len() + 1)), channels })
}
