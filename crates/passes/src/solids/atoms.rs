//! The lists of atoms that shapes name, and the meshes that are made of them.

use std::borrow::Cow;
use std::sync::Arc;

use flyby_base::asset::AssetId;
use flyby_base::{Cache, Result, fail, fingerprint};
use flyby_mesh::Mesh;
use flyby_mesh::molecular::{self, Balls};
use glam::{Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::Shape;
use super::part::is_default;
use crate::Asset;

/// Runs of balls, each as its first and the one after its last.
pub type Runs = Vec<[u32; 2]>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Atoms {
    Listed(Arc<Balls>),
    Stored(AssetId),
    Altered(Box<Altered>),
}

/// What one frame changes in a list, so that a large one can stay stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Altered {
    pub list: Atoms,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hidden: Runs,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tints: Vec<Tint>,
    /// A mesh is cut away where this · (x, y, z, 1) is above 0.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cut: Option<Vec4>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tint {
    pub runs: Runs,
    /// Linear.
    pub color: Vec3,
    pub share: f32,
}

fn each_in<Item>(items: &mut [Item], runs: &Runs, mut change: impl FnMut(&mut Item)) {
    for &[first, end] in runs {
        items.get_mut(first as usize..end as usize).into_iter().flatten().for_each(&mut change);
    }
}

impl Altered {
    pub fn of(list: Atoms) -> Self {
        Self { list, hidden: Vec::new(), tints: Vec::new(), cut: None }
    }

    /// The list as it is, if nothing alters it.
    pub fn into_atoms(self) -> Atoms {
        let is_same = self.hidden.is_empty() && self.tints.is_empty() && self.cut.is_none();
        if is_same { self.list } else { Atoms::Altered(Box::new(self)) }
    }

    fn applied(&self, mut balls: Balls) -> Balls {
        for Tint { runs, color, share } in &self.tints {
            each_in(&mut balls.balls, runs, |ball| {
                Vec3::from_slice(&ball[4..]).lerp(*color, *share).write_to_slice(&mut ball[4..]);
            });
        }
        if self.hidden.is_empty() {
            return balls;
        }
        let mut is_hidden = vec![false; balls.balls.len()];
        each_in(&mut is_hidden, &self.hidden, |own| *own = true);
        balls.without(&is_hidden)
    }
}

impl Atoms {
    /// The list before any alterations.
    pub fn source(&self) -> &Self {
        if let Self::Altered(altered) = self { altered.list.source() } else { self }
    }

    pub fn source_mut(&mut self) -> &mut Self {
        if let Self::Altered(altered) = self { altered.list.source_mut() } else { self }
    }

    /// `asset` is the one that a stored list needs.
    pub fn balls<'a>(&'a self, asset: Option<&'a Asset>) -> Result<Cow<'a, Balls>> {
        match (self, asset) {
            (Self::Listed(balls), _) => balls.check().map(|()| Cow::Borrowed(&**balls)),
            (Self::Stored(_), Some(Asset::Atoms(balls))) => Ok(Cow::Borrowed(balls)),
            (Self::Stored(_), _) => fail!("a molecule has not arrived"),
            (Self::Altered(altered), _) => Ok(Cow::Owned(altered.applied(altered.list.balls(asset)?.into_owned()))),
        }
    }

    /// A hash of the list, which for a long one is quicker than that of its JSON.
    pub fn key(&self) -> u128 {
        match self {
            Self::Listed(balls) => fingerprint(&AssetId::of_bytes(&balls.encode())),
            Self::Stored(id) => fingerprint(id),
            Self::Altered(altered) => fingerprint(&(altered.list.key(), &altered.hidden, &altered.tints)),
        }
    }
}

impl Shape {
    pub fn atoms(&self) -> Option<&Atoms> {
        match self {
            Self::Blobs { atoms, .. } => Some(atoms),
            _ => self.meshed_atoms(),
        }
    }

    /// The atoms of a shape that is drawn as a mesh of them.
    pub fn meshed_atoms(&self) -> Option<&Atoms> {
        match self {
            Self::Sticks { atoms, .. } | Self::Ribbons { atoms, .. } | Self::Skin { atoms, .. } => Some(atoms),
            _ => None,
        }
    }

    pub fn atoms_mut(&mut self) -> Option<&mut Atoms> {
        match self {
            Self::Blobs { atoms, .. }
            | Self::Sticks { atoms, .. }
            | Self::Ribbons { atoms, .. }
            | Self::Skin { atoms, .. } => Some(atoms),
            _ => None,
        }
    }
}

/// The mesh of sticks, ribbons or a skin. It is built, coloured and cut in turn, and the cache keeps each stage.
pub fn molecular_mesh(shape: &Shape, asset: Option<&Asset>, tolerance: f32, cache: &Cache) -> Result<Arc<Mesh>> {
    let (atoms, form) = match *shape {
        Shape::Sticks { ref atoms, radius, balls } => (atoms, ("sticks", radius, balls)),
        Shape::Ribbons { ref atoms, size } => (atoms, ("ribbons", size, 0.0)),
        Shape::Skin { ref atoms, size, blobbiness } => (atoms, ("skin", size, blobbiness)),
        _ => fail!("this shape is no molecule"),
    };
    let unaltered = Altered::of(Atoms::Listed(Arc::default()));
    let altered = if let Atoms::Altered(altered) = atoms { altered } else { &unaltered };
    let list = if let Atoms::Altered(altered) = atoms { &altered.list } else { atoms };
    let recipe = fingerprint(&(list.key(), &altered.hidden, form, tolerance));
    let colored = cache.get_or_build(&(recipe, &altered.tints), || {
        let balls = atoms.balls(asset)?;
        let plain = cache.get_or_build(&recipe, || {
            Ok(match *shape {
                Shape::Sticks { radius, balls: share, .. } => molecular::sticks(&balls, radius, share, tolerance),
                Shape::Skin { size, blobbiness, .. } if blobbiness > 0.0 => {
                    molecular::blob_skin(&balls, size, blobbiness, tolerance)
                }
                Shape::Skin { size, .. } => molecular::solvent_excluded(&balls, size, tolerance),
                _ => molecular::ribbons(&balls, form.1, tolerance),
            })
        })?;
        Ok(plain.colored(&balls))
    })?;
    let Some(plane) = altered.cut.filter(|plane| plane.truncate().is_normalized()) else { return Ok(colored) };
    cache.get_or_build(&(recipe, &altered.tints, plane), || Ok(Mesh::open(colored.geometry.sectioned(plane))))
}
