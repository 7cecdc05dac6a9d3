//! Models that come from files: solids on a tree of nodes, which clips move.

mod clip;
pub mod compiled;
mod equipment;
pub mod reading;
pub mod seams;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

pub use clip::{Channel, ChannelInterpolation, Clip, Property};
pub use equipment::{Lamp, Viewfinder};
use flyby_base::asset::AssetId;
use flyby_base::{Result, fail, limits};
use flyby_mesh::Geometry;
use flyby_passes::solids::{Material, Shape, Solid};
use glam::{DAffine3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

/// A file gives its lines and points no size, so they get these, in the units of a flat layer.
const LINE_WIDTH: f32 = 2.0;
const DOT_WIDTH: f32 = 4.0;

/// A compiled model stores this as JSON, so a change to it, or to what it holds, must still read earlier files.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Model {
    /// A parent comes before its children.
    pub nodes: Vec<Node>,
    pub pieces: Vec<Piece>,
    pub skins: Vec<Vec<Joint>>,
    pub clips: Vec<Clip>,
    pub lights: Vec<Lamp>,
    pub cameras: Vec<Viewfinder>,
    /// These are measured with the model at rest.
    pub figures: Figures,
    /// The meshes, patches and images that its pieces name.
    #[serde(skip)]
    pub assets: BTreeMap<AssetId, Arc<[u8]>>,
    /// What its file has that it does not.
    #[serde(skip)]
    pub skipped: Vec<String>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Figures {
    pub triangles: u64,
    pub area: f64,
    pub min: DVec3,
    pub max: DVec3,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Node {
    pub name: String,
    pub parent: Option<usize>,
    pub rest: Posture,
    /// The names of its morph targets.
    pub targets: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Posture {
    pub translation: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
    /// Acts before those three.
    pub matrix: DAffine3,
    pub morphs: Vec<f32>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Piece {
    pub solid: Solid,
    pub node: Option<usize>,
    pub skin: Option<usize>,
    /// Its file gave it no material, so it takes the script's.
    pub plain: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Joint {
    pub node: usize,
    pub from_mesh: DAffine3,
}

impl Piece {
    /// One that no node moves.
    pub fn still(shape: Shape, material: Option<Material>) -> Self {
        let plain = material.is_none();
        Self {
            solid: Solid::new(shape, material.unwrap_or_default(), DAffine3::IDENTITY),
            node: None,
            skin: None,
            plain,
        }
    }
}

impl Model {
    pub fn keep(&mut self, bytes: impl Into<Arc<[u8]>>) -> AssetId {
        let bytes = bytes.into();
        let id = AssetId::of_bytes(&bytes);
        self.assets.insert(id.clone(), bytes);
        id
    }

    /// `None` if it has no faces.
    pub fn keep_mesh(&mut self, geometry: &Geometry) -> Result<Option<Shape>> {
        geometry.check()?;
        Ok((!geometry.triangles.is_empty()).then(|| Shape::Mesh(self.keep(geometry.encode()))))
    }

    /// The guides of a geometry, as lines and dots. `None` if it has none.
    pub fn keep_wires(&mut self, geometry: &Geometry) -> Result<Option<Shape>> {
        geometry.check()?;
        let width = if geometry.guides.iter().all(|[from, to]| from == to) { DOT_WIDTH } else { LINE_WIDTH };
        Ok((!geometry.guides.is_empty()).then(|| Shape::Wires { mesh: self.keep(geometry.encode()), width }))
    }

    /// A name from a file, as part of a symbol.
    pub fn symbol(name: &str) -> String {
        name.split(|c: char| !c.is_alphanumeric() && c != '_')
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join("-")
    }

    pub fn skip(&mut self, what: impl Into<String>) {
        let what = what.into();
        if !self.skipped.contains(&what) && self.skipped.len() < 20 {
            self.skipped.push(what);
        }
    }

    /// Makes sure that every index leads somewhere.
    pub fn check(&self) -> Result<()> {
        let nodes = self.nodes.len();
        let in_tree =
            self.nodes.iter().enumerate().all(|(index, node)| node.parent.is_none_or(|parent| parent < index));
        let placed = |piece: &Piece| {
            piece.node.is_none_or(|node| node < nodes) && piece.skin.is_none_or(|skin| skin < self.skins.len())
        };
        let mut channels = self.clips.iter().flat_map(|clip| &clip.channels);
        let mut carriers = self.lights.iter().map(|lamp| lamp.node).chain(self.cameras.iter().map(|own| own.node));
        if !in_tree
            || carriers.any(|node| node >= nodes)
            || !self.pieces.iter().all(placed)
            || self.skins.iter().flatten().any(|joint| joint.node >= nodes)
        {
            fail!("it names a node or a skin that it does not have");
        }
        if !channels.all(|channel| self.nodes.get(channel.node).is_some_and(|node| channel.fits(&node.rest))) {
            fail!("an animation's times and values do not agree with each other, or with its node");
        }
        let joints = self.pieces.iter().filter_map(|piece| Some(self.skins[piece.skin?].len()));
        if self.pieces.len().max(nodes).max(joints.sum()) > limits::SOLIDS {
            fail!("it has more than {} parts, nodes or joints", limits::SOLIDS);
        }
        Ok(())
    }

    /// Case and punctuation do not matter.
    pub fn clip(&self, name: &str) -> Option<&Clip> {
        self.clips.iter().find(|clip| Self::symbol(&clip.name).eq_ignore_ascii_case(&Self::symbol(name)))
    }

    pub fn at_rest(&self) -> Vec<Posture> {
        self.nodes.iter().map(|node| node.rest.clone()).collect()
    }

    /// The clips that play when none is named: the first, and each later one that moves only what is still free.
    pub fn usual_clips(&self) -> Vec<&Clip> {
        let mut taken = HashSet::new();
        let is_free = |clip: &&Clip| {
            let moved = || clip.channels.iter().map(|channel| (channel.node, channel.property == Property::Morphs));
            let is_free = !moved().any(|part| taken.contains(&part));
            taken.extend(moved().filter(|_| is_free));
            is_free
        };
        self.clips.iter().filter(is_free).collect()
    }

    /// The transform that centres it in a sphere of radius 1.
    pub fn fitting(&self) -> DAffine3 {
        let radius = self.figures.min.distance(self.figures.max) / 2.0;
        let centre = self.figures.min.midpoint(self.figures.max);
        DAffine3::from_scale(DVec3::splat(if radius > 0.0 { 1.0 / radius } else { 1.0 }))
            * DAffine3::from_translation(-centre)
    }

    /// From each node's space to the model's.
    pub fn poses(&self, postures: &[Posture]) -> Vec<DAffine3> {
        let mut poses: Vec<DAffine3> = Vec::with_capacity(postures.len());
        for (node, posture) in self.nodes.iter().zip(postures) {
            let own = DAffine3::from_scale_rotation_translation(posture.scale, posture.rotation, posture.translation)
                * posture.matrix;
            poses.push(node.parent.map_or(own, |parent| poses[parent] * own));
        }
        poses
    }

    /// Gives each piece's solid in the model's space, with its nodes in these postures.
    pub fn posed(&self, postures: &[Posture]) -> impl Iterator<Item = (Solid, &Piece)> {
        let poses = self.poses(postures);
        self.pieces.iter().map(move |piece| {
            let mut solid = piece.solid.clone();
            if let Some(morphs) = piece
                .node
                .map(|node| &postures[node].morphs)
                .filter(|weights| weights.iter().any(|&weight| weight != 0.0))
            {
                solid.deformation.morphs = morphs.clone();
            }
            match (piece.skin, piece.node) {
                // Its joints alone place a skin.
                (Some(skin), _) => {
                    let joints =
                        self.skins[skin].iter().map(|joint| (poses[joint.node] * joint.from_mesh).as_affine3a());
                    solid.deformation.joints = joints.collect();
                }
                (None, Some(node)) => solid.pose = poses[node] * solid.pose,
                (None, None) => {}
            }
            (solid, piece)
        })
    }
}
