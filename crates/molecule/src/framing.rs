//! From where a molecule is best seen, and by which way a ligand leaves its pocket.

use std::f32::consts::TAU;
use std::f64::consts::PI;
use std::sync::Arc;

use flyby_base::{Cache, Cached, Ordered, Result};
use flyby_mesh::Neighbours;
use glam::{DAffine3, DMat3, DQuat, DVec3, Vec3};

use crate::superposition::eigen;
use crate::{ListKind, Molecule, ResidueKind};

const DIRECTIONS: u32 = 400;
/// Only atoms within this distance of a pocket can be in its way.
const SURROUNDINGS: f32 = 45.0;
/// An atom hides what lies within this distance of its line of sight.
const SHADOW: f32 = 3.0;
/// Atoms nearer to each other than this clash.
const CLASH: f32 = 3.4;
/// A ligand slides this far out before it starts to tumble, and then turns by this many degrees for each ångström.
const SLIDE: f64 = 8.0;
const TUMBLE: f64 = 5.0;

/// Directions spread evenly over a sphere, on Fibonacci's spiral.
fn directions() -> impl Iterator<Item = Vec3> {
    (0..DIRECTIONS).map(|index| {
        let z = 1.0 - (2 * index + 1) as f32 / DIRECTIONS as f32;
        (glam::Vec2::from_angle(index as f32 * 0.381_966 * TAU) * (1.0 - z * z).sqrt()).extend(z)
    })
}

fn least_by(cost: impl Fn(Vec3) -> f32) -> Vec3 {
    directions().map(|way| (cost(way), way)).min_by(|a, b| a.0.total_cmp(&b.0)).map_or(Vec3::Z, |best| best.1)
}

/// The rotation that lays the longest axis of some points along x, and the shortest along z.
fn broadside(points: impl Iterator<Item = DVec3> + Clone) -> DQuat {
    let middle = points.clone().sum::<DVec3>() / points.clone().count().max(1) as f64;
    let offsets = points.map(|point| point - middle);
    let spread: DMat3 = offsets.map(|own| DMat3::from_cols(own * own.x, own * own.y, own * own.z)).sum();
    let mut axes = eigen(spread.to_cols_array_2d()).to_vec();
    axes.order_by(|a, b| b.0.total_cmp(&a.0));
    // Of the two ways along an axis, the one that turns the molecule less is taken.
    let [x, y] = [0, 1].map(|axis| DVec3::from(axes[axis].1) * axes[axis].1[axis].signum());
    DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y)).transpose()).normalize()
}

struct Facing(DQuat);

impl Cached for Facing {
    fn bytes(&self) -> usize {
        size_of::<Self>()
    }
}

/// The way out of a pocket.
pub struct Exit {
    way: DVec3,
    centre: DVec3,
}

impl Cached for Exit {
    fn bytes(&self) -> usize {
        size_of::<Self>()
    }
}

impl Exit {
    /// The motion that takes the ligand so far out.
    pub fn motion(&self, distance: f64) -> DAffine3 {
        // The tumble sets in gradually, so that the ligand has no jolt as it comes to the mouth.
        let free = (distance - SLIDE).max(0.0);
        let turn = DQuat::from_axis_angle(
            self.way.any_orthonormal_vector(),
            (TUMBLE * free * free / (free + SLIDE)).to_radians(),
        );
        DAffine3::from_rotation_translation(turn, self.centre + self.way * distance)
            * DAffine3::from_translation(-self.centre)
    }
}

impl Molecule {
    fn points(&self) -> Vec<Vec3> {
        self.list(ListKind::Atoms).balls.centres()
    }

    /// The atoms of another that are around it and are not its own, from its middle.
    fn surroundings(&self, other: &Self, atoms: impl Iterator<Item = u32>) -> Vec<Vec3> {
        let offset = self.structure.offset_of(&other.structure) - self.centre.as_vec3();
        let is_own = |atom: &u32| other.structure.family == self.structure.family && self.has(*atom);
        let places = atoms.filter(|atom| !is_own(atom)).map(|atom| other.structure.positions[atom as usize] + offset);
        places.filter(|place| place.length() < SURROUNDINGS).take(50_000).collect()
    }

    /// The rotation that shows its broadest side, or that of some copies of it, to a camera on the z axis. Of the two
    /// such sides, it is the one that the largest ligand of its file is on.
    pub fn broadside(&self, copies: &[DAffine3]) -> DQuat {
        let points = self.points();
        let stride = (points.len() * copies.len()).div_ceil(20_000).max(1);
        let placed =
            |copy| points.iter().step_by(stride).map(move |point| DAffine3::transform_point3(copy, point.as_dvec3()));
        let turn = broadside(copies.iter().flat_map(placed));
        let ligands = self.structure.residues.iter().filter(|residue| residue.kind == ResidueKind::Ligand);
        let largest = ligands.max_by_key(|residue| residue.atoms.len()).filter(|_| self.has_polymer());
        let depth = |atom: u32| (turn * (self.structure.positions[atom as usize].as_dvec3() - self.centre)).z;
        let is_behind = largest.is_some_and(|ligand| ligand.atoms.clone().map(depth).sum::<f64>() < 0.0);
        if is_behind { DQuat::from_rotation_y(PI) * turn } else { turn }
    }

    /// Up to so many of its atoms, from its middle.
    fn sampled(&self, most: usize) -> Vec<Vec3> {
        let points = self.points();
        points.iter().step_by(points.len().div_ceil(most).max(1)).map(|point| *point - self.centre.as_vec3()).collect()
    }

    /// The rotation that shows it best to a camera on the z axis. A small part of a polymer, or a ligand of a `host`, is
    /// seen from where the rest hides it least.
    pub fn facing(&self, host: Option<&Self>, cache: &Cache) -> Result<DQuat> {
        let host = host.filter(|_| !self.structure.has_polymer()).unwrap_or(self);
        let find = || {
            let structure = &host.structure;
            let polymer = || (0..structure.atoms.len() as u32).filter(|&atom| structure.residue_of(atom).is_polymer());
            let mut around = self.surroundings(host, polymer());
            if around.is_empty() || 3 * self.shown.len() > polymer().count() {
                return Ok(Facing(self.broadside(&[DAffine3::IDENTITY])));
            }
            let own = self.sampled(2000);
            let mut targets = self.sampled(16);
            // The residues of a pocket are its walls, and what should be seen is the hollow between them.
            if self.has_polymer() && self.residues().len() > 4 {
                around.extend(&own);
                targets.iter_mut().for_each(|target| *target *= 0.4);
            }
            let around: Vec<Vec3> = around.iter().copied().step_by(around.len().div_ceil(5000)).collect();
            let spread: f32 = own.iter().map(|point| point.length_squared()).sum::<f32>().max(1e-6);
            let cost = |way: Vec3| {
                let hiding = |offset: Vec3| {
                    let ahead = offset.dot(way);
                    let aside = (offset.length_squared() - ahead * ahead) / (SHADOW * SHADOW);
                    if ahead > 0.0 { (1.0 - aside).max(0.0) } else { 0.0 }
                };
                let hidden = |target: &Vec3| around.iter().map(|point| hiding(*point - *target)).sum::<f32>().sqrt();
                let foreshortening = own.iter().map(|point| point.dot(way).powi(2)).sum::<f32>() / spread;
                (targets.iter().map(hidden).sum::<f32>() / targets.len() as f32 + 0.5) * (1.0 + foreshortening)
            };
            let toward = DQuat::from_rotation_arc(least_by(cost).as_dvec3().normalize(), DVec3::Z);
            let long = broadside(own.iter().map(|point| (toward * point.as_dvec3()).with_z(0.0))).inverse() * DVec3::X;
            Ok(Facing(DQuat::from_rotation_z(-libm::atan2(long.y, long.x)) * toward))
        };
        Ok(cache.get_or_build(&(self.id, host.id), find)?.0)
    }

    /// Whether one of the two is a ligand that lies against the other, without running into it.
    pub fn is_bound_to(&self, other: &Self) -> bool {
        let [ligand, host] = if self.radius < other.radius { [self, other] } else { [other, self] };
        let around = ligand.surroundings(host, host.shown.iter().copied());
        let count = |reach: f32| {
            let neighbours = Neighbours::new(&around, reach);
            ligand.points().into_iter().filter(|point| neighbours.has_any(*point - ligand.centre.as_vec3())).count()
        };
        let are_placed = self.structure.origin.is_some() && other.structure.origin.is_some();
        let are_apart = self.structure.family != other.structure.family;
        are_placed && are_apart && host.has_polymer() && count(4.5) > 0 && 10 * count(1.6) < ligand.shown.len()
    }

    /// How far its atoms reach above and below its middle, once it has been turned.
    pub fn half_height(&self, turn: DQuat) -> f64 {
        let balls = &self.list(ListKind::Atoms).balls;
        let reach = |ball: usize| {
            (turn * (balls.centre(ball).as_dvec3() - self.centre)).y.abs() + f64::from(balls.radius(ball))
        };
        (0..balls.balls.len()).map(reach).fold(0.0, f64::max)
    }

    /// The straight way out of a receptor on which it clashes least.
    pub fn exit_from(&self, receptor: &Self, cache: &Cache) -> Result<Arc<Exit>> {
        cache.get_or_build(&(self.id, receptor.id), || {
            let around = self.surroundings(receptor, receptor.shown.iter().copied());
            let neighbours = Neighbours::new(&around, CLASH);
            let own = self.sampled(20);
            // Of two ways that are about as clear, as in a tunnel, the one is taken that `aim` shows.
            let front = (receptor.broadside(&[DAffine3::IDENTITY]).inverse() * DVec3::Z).as_vec3();
            let outward = -around.iter().sum::<Vec3>().normalize_or_zero();
            let cost = |way: Vec3| {
                let mut found = Vec::new();
                let mut clashes = 0.0;
                for (step, point) in (1..=14).flat_map(|step| own.iter().map(move |point| (step, point))) {
                    neighbours.find(*point + way * (2 * step) as f32, &mut found);
                    clashes += found.iter().map(|(_, squared)| (CLASH - squared.sqrt()).powi(2)).sum::<f32>();
                }
                (clashes + 2.0 - way.dot(outward)) * (1.0 - 0.3 * way.dot(front))
            };
            Ok(Exit { way: least_by(cost).as_dvec3().normalize(), centre: self.centre })
        })
    }
}
