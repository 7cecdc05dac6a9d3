//! What is drawn of a molecule: its atoms as coloured balls, their bonds, and the guides of its ribbons.

use std::f32::consts::TAU;

use bytemuck::{cast_slice, pod_collect_to_vec};
use flyby_base::{Result, fail, limits};
use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::{Bounds, Geometry, Vertex};

/// It stands in place of the count of balls, in a stored list that has multiple bonds or guides.
const RICH: [u8; 4] = [0xff; 4];

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BondOrder {
    #[default]
    Single,
    Double,
    Triple,
    Aromatic,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MultipleBond {
    pub ends: [u32; 2],
    pub order: BondOrder,
    /// A direction in the plane of the atoms around it. In a ring, it leads inwards.
    pub side: Vec3,
    pub in_ring: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RibbonForm {
    Loop,
    Helix,
    Strand,
    /// The last residue of a strand.
    Arrow,
    Nucleic,
}

/// How a ribbon passes through the ball of one residue.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Guide {
    /// The derivative of the ribbon's middle line, by residues.
    pub tangent: Vec3,
    /// The direction of its width.
    pub side: Vec3,
    pub form: RibbonForm,
    /// The next guide is that of the next residue.
    pub joins: bool,
    /// One that is not shown only steers its neighbours.
    pub shown: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Balls {
    /// Each is x, y, z, radius, and linear red, green and blue.
    pub balls: Vec<[f32; 7]>,
    /// The single bonds.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bonds: Vec<[u32; 2]>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub multiples: Vec<MultipleBond>,
    /// One for each of the first balls.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub guides: Vec<Guide>,
}

impl Balls {
    pub fn push(&mut self, centre: Vec3, radius: f32, color: Vec3) -> u32 {
        self.balls.push([centre.x, centre.y, centre.z, radius, color.x, color.y, color.z]);
        self.balls.len() as u32 - 1
    }

    pub fn centre(&self, ball: usize) -> Vec3 {
        Vec3::from_slice(&self.balls[ball])
    }

    pub fn radius(&self, ball: usize) -> f32 {
        self.balls[ball][3]
    }

    pub fn color(&self, ball: usize) -> Vec3 {
        Vec3::from_slice(&self.balls[ball][4..])
    }

    pub fn centres(&self) -> Vec<Vec3> {
        self.balls.iter().map(|ball| Vec3::from_slice(ball)).collect()
    }

    pub fn bounds(&self) -> Bounds {
        let own =
            |ball: &[f32; 7]| Bounds { min: Vec3::from_slice(ball) - ball[3], max: Vec3::from_slice(ball) + ball[3] };
        self.balls.iter().map(own).fold(Bounds::EMPTY, Bounds::with)
    }

    pub(super) fn all_bonds(&self) -> impl Iterator<Item = [u32; 2]> {
        self.bonds.iter().copied().chain(self.multiples.iter().map(|bond| bond.ends))
    }

    pub fn encode(&self) -> Vec<u8> {
        if self.multiples.is_empty() && self.guides.is_empty() {
            return [&(self.balls.len() as u32).to_le_bytes(), cast_slice(&self.balls), cast_slice(&self.bonds)]
                .concat();
        }
        postcard::to_extend(&(&self.balls, &self.bonds, &self.multiples, &self.guides), RICH.to_vec())
            .expect("balls are plain data")
    }

    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let decoded = bytes.split_first_chunk().and_then(|(count, rest)| {
            if *count == RICH {
                let (balls, bonds, multiples, guides) = postcard::from_bytes(rest).ok()?;
                return Some(Self { balls, bonds, multiples, guides });
            }
            let (balls, bonds) = rest.split_at_checked((u32::from_le_bytes(*count) as usize).checked_mul(28)?)?;
            let plain =
                || Self { balls: pod_collect_to_vec(balls), bonds: pod_collect_to_vec(bonds), ..Self::default() };
            (bonds.len() % 8 == 0).then(plain)
        });
        let Some(decoded) = decoded else { fail!("a list of atoms ends too soon") };
        decoded.check().map(|()| decoded)
    }

    pub fn check(&self) -> Result<()> {
        let is_sound = |ball: &[f32; 7]| ball[3] > 1e-15 && ball.iter().all(|number| number.abs() < 1e15);
        let is_steady = |guide: &Guide| guide.tangent.length() < 1e15 && guide.side.length() < 1e15;
        if self.balls.len() > limits::ATOMS
            || !self.balls.iter().all(is_sound)
            || self.guides.len() > self.balls.len()
            || !self.guides.iter().all(is_steady)
            || self.all_bonds().flatten().any(|atom| atom as usize >= self.balls.len())
        {
            fail!(
                "a list of atoms has at most {}, each with a radius above 0, and its bonds count them from 0",
                limits::ATOMS
            );
        }
        Ok(())
    }

    /// The same without some balls and their bonds. Guides stay, unshown.
    pub fn without(&self, is_hidden: &[bool]) -> Self {
        let mut kept = Self { guides: self.guides.clone(), ..Self::default() };
        kept.guides.iter_mut().zip(is_hidden).for_each(|(guide, is_hidden)| guide.shown &= !is_hidden);
        let mut renumbered = Vec::with_capacity(self.balls.len());
        for (index, (ball, &is_hidden)) in self.balls.iter().zip(is_hidden).enumerate() {
            renumbered.push((!is_hidden).then_some(kept.balls.len() as u32));
            kept.balls.extend((!is_hidden || index < self.guides.len()).then_some(*ball));
        }
        let ends = |[a, b]: [u32; 2]| Some([renumbered[a as usize]?, renumbered[b as usize]?]);
        kept.bonds = self.bonds.iter().copied().filter_map(ends).collect();
        kept.multiples =
            self.multiples.iter().filter_map(|bond| Some(MultipleBond { ends: ends(bond.ends)?, ..*bond })).collect();
        kept
    }

    /// For each ball, whether it has a bond.
    pub(super) fn bonded(&self) -> Vec<bool> {
        let mut is_bonded = vec![false; self.balls.len()];
        self.all_bonds().flatten().for_each(|atom| is_bonded[atom as usize] = true);
        is_bonded
    }

    /// Its bonds as lines, and three circles for each atom that has none.
    pub fn sketch(&self, size: f32) -> Geometry {
        const SIDES: u32 = 14;
        let mut places = self.centres();
        let mut guides: Vec<[u32; 2]> = self.all_bonds().collect();
        let lone = self.balls.iter().zip(self.bonded()).filter(|(_, is_bonded)| !is_bonded);
        for (ball, axis) in lone.flat_map(|(ball, _)| Vec3::AXES.map(|axis| (ball, axis))) {
            let (u, v) = axis.any_orthonormal_pair();
            let first = places.len() as u32;
            let turns = (0..SIDES).map(|side| Vec2::from_angle(TAU * side as f32 / SIDES as f32) * ball[3] * size);
            places.extend(turns.map(|turn| Vec3::from_slice(ball) + u * turn.x + v * turn.y));
            guides.extend((0..SIDES).map(|side| [first + side, first + (side + 1) % SIDES]));
        }
        Geometry {
            vertices: places.into_iter().map(|position| Vertex { position, ..Vertex::default() }).collect(),
            guides,
            ..Geometry::default()
        }
    }
}
