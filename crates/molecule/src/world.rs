//! Rigid modules, and the bonds that make bodies of them.

use std::sync::Arc;

use flyby_animation::Name;
use flyby_base::{Result, fail, limits};
use glam::{DAffine3, DMat3, DQuat, DVec3};

use super::Molecule;

/// Background modules keep this far from all others, and start to turn away this much sooner.
const CLEARANCE: (f64, f64) = (2.0, 14.0);

#[derive(Clone)]
pub struct Module {
    pub name: Name,
    pub kind: Arc<Molecule>,
    pub pose: DAffine3,
    /// It is gone once this has fallen to 0.
    pub opacity: f64,
    pub(crate) fading: f64,
    /// Those of its body, for each step. The tumble is an axis times degrees.
    pub(crate) velocity: DVec3,
    pub(crate) tumble: DVec3,
    /// The base of a nucleotide.
    pub base: Option<usize>,
    /// The radius that a background module stays within.
    pub(crate) roams: Option<f64>,
    /// The modules that it is bonded to.
    pub bonded: Vec<usize>,
    /// The nucleotide on its 3′ side.
    pub next: Option<usize>,
}

impl Module {
    pub(crate) fn new(name: &str, kind: &Arc<Molecule>, pose: DAffine3) -> Self {
        let (velocity, tumble, base, roams, bonded, next) = Default::default();
        Self {
            name: name.into(),
            kind: kind.clone(),
            pose,
            opacity: 1.0,
            fading: 0.0,
            velocity,
            tumble,
            base,
            roams,
            bonded,
            next,
        }
    }

    pub fn centre(&self) -> DVec3 {
        self.pose.transform_point3(self.kind.centre)
    }
}

/// A turn by degrees about a line.
pub(crate) fn about(point: DVec3, axis: DVec3, degrees: f64) -> DAffine3 {
    let turn = DMat3::from_axis_angle(axis.normalize_or(DVec3::Y), degrees.to_radians());
    DAffine3::from_mat3_translation(turn, point - turn * point)
}

/// A share of the way between two poses, with a point of the module going straight.
pub(crate) fn between(from: &DAffine3, to: &DAffine3, point: DVec3, share: f64) -> DAffine3 {
    let turn = DMat3::from_quat(
        DQuat::from_mat3(&from.matrix3).normalize().slerp(DQuat::from_mat3(&to.matrix3).normalize(), share),
    );
    DAffine3::from_mat3_translation(
        turn,
        from.transform_point3(point).lerp(to.transform_point3(point), share) - turn * point,
    )
}

#[derive(Clone, Default)]
pub struct World {
    /// A module keeps its place here even when it is gone.
    pub modules: Vec<Module>,
    /// The modules that each step has looked at, in all.
    pub(crate) work: u64,
}

impl World {
    pub(crate) fn add(&mut self, module: Module) -> Result<usize> {
        if self.modules.len() >= limits::MODULES {
            fail!("a simulation has at most {} modules; use fewer", limits::MODULES);
        }
        self.modules.push(module);
        Ok(self.modules.len() - 1)
    }

    /// All that is bonded to a module, however far round, but for its own bond to `except`.
    pub(crate) fn body(&mut self, first: usize, except: Option<usize>) -> Vec<usize> {
        let mut found = vec![first];
        let mut is_found = vec![false; self.modules.len()];
        let mut done = 0;
        is_found[first] = true;
        while let Some(&own) = found.get(done) {
            let bonded =
                self.modules[own].bonded.iter().copied().filter(|&other| own != first || Some(other) != except);
            found.extend(bonded.filter(|&other| !std::mem::replace(&mut is_found[other], true)));
            done += 1;
        }
        self.work += found.len() as u64 + self.modules.len() as u64 / 32;
        found
    }

    pub(crate) fn carry(&mut self, modules: &[usize], by: DAffine3) {
        modules.iter().for_each(|&module| self.modules[module].pose = by * self.modules[module].pose);
    }

    pub(crate) fn middle(&self, modules: &[usize]) -> DVec3 {
        modules.iter().map(|&module| self.modules[module].centre()).sum::<DVec3>() / modules.len() as f64
    }

    pub(crate) fn set_motion(&mut self, module: usize, velocity: Option<DVec3>, tumble: Option<DVec3>) {
        for member in self.body(module, None) {
            let own = &mut self.modules[member];
            own.velocity = velocity.unwrap_or(own.velocity);
            own.tumble = tumble.unwrap_or(own.tumble);
        }
    }

    /// The second's body takes on the motion of the first's.
    pub(crate) fn bond(&mut self, a: usize, b: usize) {
        self.set_motion(b, Some(self.modules[a].velocity), Some(self.modules[a].tumble));
        for (own, other) in [(a, b), (b, a)] {
            self.modules[own].bonded.retain(|bonded| *bonded != other);
            self.modules[own].bonded.push(other);
        }
    }

    pub(crate) fn unbond(&mut self, a: usize, b: usize) {
        for (own, other) in [(a, b), (b, a)] {
            let own = &mut self.modules[own];
            own.bonded.retain(|bonded| *bonded != other);
            own.next = own.next.filter(|bonded| *bonded != other);
        }
    }

    /// Turns `module`'s side of its bond to `other`.
    pub(crate) fn turn_joint(&mut self, module: usize, other: Option<usize>, turn: DAffine3) -> Result<()> {
        let side = self.body(module, other);
        if other.is_some_and(|other| side.contains(&other)) {
            fail!(
                "the joint at {} is in a ring of bonds, and cannot turn; break one of them",
                self.modules[module].name
            );
        }
        self.carry(&side, turn);
        Ok(())
    }

    /// Moves and tumbles every body by one step.
    pub(crate) fn coast(&mut self) {
        let mut has_moved = vec![false; self.modules.len()];
        self.work += self.modules.len() as u64;
        for index in 0..self.modules.len() {
            let own = &mut self.modules[index];
            own.opacity = (own.opacity + own.fading).clamp(0.0, 1.0);
            let velocity = own.velocity;
            let tumble = own.tumble;
            if !has_moved[index] && own.opacity > 0.0 && (velocity, tumble) != (DVec3::ZERO, DVec3::ZERO) {
                let body = if own.bonded.is_empty() { vec![index] } else { self.body(index, None) };
                self.carry(
                    &body,
                    DAffine3::from_translation(velocity) * about(self.middle(&body), tumble, tumble.length()),
                );
                body.iter().for_each(|&module| has_moved[module] = true);
            }
        }
    }

    /// Steers background modules around the others, and moves one aside if something has swung into it.
    pub(crate) fn keep_clear(&mut self) {
        let sphere = |module: &Module| (module.centre(), module.kind.radius);
        let others: Vec<(DVec3, f64)> =
            self.modules.iter().filter(|module| module.roams.is_none() && module.opacity > 0.0).map(sphere).collect();
        for own in self.modules.iter_mut() {
            let Some(room) = own.roams else { continue };
            let (start, radius) = sphere(own);
            let speed = own.velocity.length();
            let push = |place: DVec3, margin: f64| {
                let away = others
                    .iter()
                    .map(|(centre, other)| (place - *centre, radius + other + margin))
                    .filter(|(offset, least)| offset.length_squared() < least * least);
                away.map(|(offset, least)| offset.normalize_or(DVec3::Z) * (least - offset.length()))
                    .fold(DVec3::ZERO, |most, push| if push.length() > most.length() { push } else { most })
            };
            let inward = -start.normalize_or_zero() * (start.length() - room).clamp(0.0, 10.0) * 0.003;
            let near = push(start, CLEARANCE.1) / CLEARANCE.1;
            own.velocity = (own.velocity + near * speed * 0.3 + inward * speed).normalize_or(DVec3::X) * speed;
            let mut place = start + near * near.length_squared() * 3.0;
            // Squeezed between two, it goes straight out.
            for round in 0..400 {
                let needed = push(place, CLEARANCE.0);
                self.work += others.len() as u64;
                if needed == DVec3::ZERO {
                    break;
                }
                place +=
                    if round < 6 { needed * 1.01 } else { (place * DVec3::new(0.2, 0.2, 1.0)).normalize_or(DVec3::Z) };
            }
            own.pose.translation += place - start;
        }
    }
}
