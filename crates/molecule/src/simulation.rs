//! Runs a script of orders step by step. It is run once through, and checkpoints then make any step quick to reach.

use std::sync::Arc;

use flyby_animation::Name;
use flyby_base::{Cache, Cached, Located, Result, Span, did_you_mean, fail, limits, quoted};
use glam::{DAffine3, DVec3};

use super::replication::{Duplex, Enzyme, nucleotides, scattered};
use super::world::{Module, World, about, between};
use super::{Molecule, Scheme, StateMachine, dna};

/// Checkpoints are this many steps apart, or more if they would hold more modules than this.
const SPACING: u32 = 8;
const MOST_KEPT: usize = 100_000;

#[derive(Clone, Debug)]
pub enum Instruction {
    Add {
        name: Name,
        kind: Arc<Molecule>,
        pose: DAffine3,
    },
    Duplex {
        name: Name,
        bases: Vec<usize>,
        scheme: Scheme,
        place: DVec3,
    },
    Drift {
        count: u32,
        radius: f64,
        speed: f64,
        scheme: Scheme,
    },
    Start {
        machine: Arc<StateMachine>,
        name: Name,
        kind: Arc<Molecule>,
        duplex: Name,
        side: usize,
        errs: Vec<u32>,
    },
    /// Without a point, the joint is halfway between them. Without an axis, it is the line through them.
    Bond {
        modules: [Name; 2],
        point: Option<DVec3>,
        axis: Option<DVec3>,
    },
    Unbond([Name; 2]),
    Motion {
        module: Name,
        velocity: Option<DVec3>,
        tumble: Option<DVec3>,
    },
    Shift(Name, DVec3),
    /// Turns the second's side of their joint, at once or over some steps.
    Turn {
        modules: [Name; 2],
        degrees: f64,
        steps: u32,
    },
}

#[derive(Clone)]
struct SimulationState {
    step: u32,
    /// The orders that have been carried out.
    done: usize,
    world: World,
    duplexes: Vec<Duplex>,
    enzymes: Vec<Enzyme>,
    /// Two modules, and a point and an axis in the first one's frame.
    joints: Vec<([usize; 2], DVec3, DVec3)>,
    /// Two modules, the degrees for each step, and the steps left.
    turning: Vec<([usize; 2], f64, u32)>,
    random: fastrand::Rng,
}

pub struct Simulation {
    /// Each instruction, with the step at which it is carried out.
    orders: Vec<(u32, Instruction)>,
    pub steps: u32,
    checkpoints: Vec<SimulationState>,
}

/// The modules at one moment.
pub struct SimulationSnapshot {
    pub modules: Vec<Module>,
    /// Each enzyme's module, its state's name, and the nucleotide that it last launched.
    pub enzymes: Vec<(usize, Name, Option<usize>)>,
}

impl SimulationState {
    fn find(&self, name: &Name) -> Result<usize> {
        find(&self.world.modules, name)
    }

    fn name_free(&self, name: &Name) -> Result<()> {
        if self.find(name).is_ok() || self.duplexes.iter().any(|duplex| duplex.name == *name) {
            fail!("the simulation has something called {} already; choose another name", quoted(name));
        }
        Ok(())
    }

    fn joined(&self, [a, b]: &[Name; 2]) -> Result<[usize; 2]> {
        let pair = [self.find(a)?, self.find(b)?];
        if !self.world.modules[pair[0]].bonded.contains(&pair[1]) {
            fail!("{} and {} are not bonded at step {}; bond them first", quoted(a), quoted(b), self.step);
        }
        Ok(pair)
    }

    fn turn(&mut self, [a, b]: [usize; 2], degrees: f64) -> Result<()> {
        let modules = &self.world.modules;
        let (point, axis) = match self.joints.iter().rfind(|(pair, ..)| *pair == [a, b] || *pair == [b, a]) {
            Some(&([own, _], point, axis)) => {
                (modules[own].pose.transform_point3(point), modules[own].pose.transform_vector3(axis))
            }
            // A backbone's joints turn about a line along the helix.
            None => {
                let pose = modules[if modules[b].next == Some(a) { b } else { a }].pose;
                (pose.transform_point3(dna::joint()), pose.matrix3.z_axis)
            }
        };
        self.world.turn_joint(b, Some(a), about(point, axis, degrees))
    }

    fn obey(&mut self, order: &Instruction) -> Result<()> {
        self.world.work += self.world.modules.len() as u64;
        match order {
            Instruction::Add { name, kind, pose } => {
                _ = self.name_free(name).and_then(|()| self.world.add(Module::new(name, kind, *pose)))?;
            }
            Instruction::Duplex { name, bases, scheme, place } => {
                self.name_free(name)?;
                self.duplexes.push(Duplex::new(&mut self.world, name, bases, *scheme, *place)?);
            }
            Instruction::Drift { count, radius, speed, scheme } => {
                let kinds = nucleotides(super::colors::NEW_CHAIN, *scheme)?;
                for _ in 0..*count {
                    let random = &mut self.random;
                    let base = self.world.modules.len() % 4;
                    let place = scattered(random) * radius * (0.5 + 0.5 * random.f64());
                    let pose =
                        DAffine3::from_translation(place) * about(DVec3::ZERO, scattered(random), random.f64() * 360.0);
                    let velocity = scattered(random) * *speed * (0.6 + 0.8 * random.f64());
                    let tumble = scattered(random) * (1.0 + 2.0 * random.f64());
                    self.world.add(Module {
                        velocity,
                        tumble,
                        roams: Some(*radius),
                        base: Some(base),
                        ..Module::new("", &kinds[base], pose)
                    })?;
                }
                self.world.keep_clear();
            }
            Instruction::Start { machine, name, kind, duplex, side, errs } => {
                self.name_free(name)?;
                let Some(found) = self.duplexes.iter().enumerate().find(|(_, own)| own.name == *duplex) else {
                    fail!(
                        "no duplex is called {}{}",
                        quoted(duplex),
                        did_you_mean(duplex, self.duplexes.iter().map(|duplex| &duplex.name), "add one first")
                    );
                };
                let module = self.world.add(Module { opacity: 0.0, ..Module::new(name, kind, DAffine3::IDENTITY) })?;
                self.enzymes.push(Enzyme::new(machine, module, found, *side, errs.clone()));
            }
            Instruction::Bond { modules: [a, b], point, axis } => {
                let a = self.find(a)?;
                let b = self.find(b)?;
                if a == b {
                    fail!("a module cannot be bonded to itself; name two");
                }
                let [from, to] = [a, b].map(|module| self.world.modules[module].centre());
                let into = self.world.modules[a].pose.inverse();
                self.joints.push((
                    [a, b],
                    into.transform_point3(point.unwrap_or(from.midpoint(to))),
                    into.transform_vector3(axis.unwrap_or(to - from)),
                ));
                self.world.bond(a, b);
            }
            Instruction::Unbond(modules) => {
                let [a, b] = self.joined(modules)?;
                self.world.unbond(a, b);
                self.turning.retain(|(pair, ..)| *pair != [a, b] && *pair != [b, a]);
            }
            Instruction::Motion { module, velocity, tumble } => {
                self.world.set_motion(self.find(module)?, *velocity, *tumble);
            }
            Instruction::Shift(module, by) => {
                let body = self.world.body(self.find(module)?, None);
                self.world.carry(&body, DAffine3::from_translation(*by));
            }
            Instruction::Turn { modules, degrees, steps } => {
                let pair = self.joined(modules)?;
                self.turn(pair, if *steps == 0 { *degrees } else { 0.0 })?;
                self.turning.extend((*steps > 0).then(|| (pair, degrees / f64::from(*steps), *steps)));
            }
        }
        Ok(())
    }

    fn advance(&mut self) -> Result<()> {
        self.world.coast();
        for (pair, degrees, _) in self.turning.clone() {
            self.turn(pair, degrees)?;
        }
        self.turning.retain_mut(|(.., left)| std::mem::replace(left, *left - 1) > 1);
        for enzyme in &mut self.enzymes {
            enzyme.act(&mut self.world, &mut self.duplexes[enzyme.duplex], &mut self.random)?;
        }
        self.enzymes.iter_mut().for_each(|enzyme| enzyme.follow(&mut self.world, &mut self.duplexes[enzyme.duplex]));
        self.world.keep_clear();
        self.step += 1;
        self.world.work += 16 * (1 + self.enzymes.len() + self.joints.len() * self.turning.len()) as u64;
        Ok(())
    }

    /// Carries out the orders of the present step. `place` gives the line of each.
    fn catch_up(
        &mut self,
        orders: &[(u32, Instruction)],
        place: impl Fn(usize, Result<()>) -> Result<()>,
    ) -> Result<()> {
        while let Some((_, order)) = orders.get(self.done).filter(|entry| entry.0 == self.step) {
            place(self.done, self.obey(order))?;
            self.done += 1;
        }
        Ok(())
    }
}

fn find(modules: &[Module], name: &str) -> Result<usize> {
    let Some(index) = modules.iter().position(|module| *module.name == *name) else {
        fail!(
            "no module is called {}{}",
            quoted(name),
            did_you_mean(name, modules.iter().map(|module| &module.name), "modules lists them")
        );
    };
    Ok(index)
}

impl SimulationSnapshot {
    /// The letters of each strand, from 5′ to 3′.
    pub fn strands(&self) -> Vec<String> {
        let mut is_first = vec![true; self.modules.len()];
        self.modules.iter().filter_map(|module| module.next).for_each(|next| is_first[next] = false);
        let letters = |first: usize| {
            std::iter::successors(Some(first), |&module| self.modules[module].next)
                .filter_map(|module| Some(dna::BASES[self.modules[module].base?]))
                .collect()
        };
        (0..is_first.len())
            .filter(|&module| is_first[module] && self.modules[module].next.is_some())
            .map(letters)
            .collect()
    }

    /// `NAME.cargo` is the nucleotide that an enzyme last launched, if there is one.
    pub fn find(&self, name: &str) -> Result<Option<usize>> {
        let Some(enzyme) = name.strip_suffix(".cargo") else { return find(&self.modules, name).map(Some) };
        let module = find(&self.modules, enzyme)?;
        Ok(self.enzymes.iter().find(|running| running.0 == module).and_then(|running| running.2))
    }
}

impl Cached for Simulation {
    fn bytes(&self) -> usize {
        self.checkpoints.iter().map(|state| state.world.modules.len() * 300).sum()
    }
}

impl Simulation {
    /// `places` are those of the orders.
    pub fn run(
        orders: Vec<(u32, Instruction)>,
        places: &[Span],
        steps: u32,
        seed: u64,
        cache: &Cache,
    ) -> Result<Arc<Self>> {
        cache.get_or_build(&(format!("{orders:?}"), steps, seed), || {
            let (step, done, world, duplexes, enzymes, joints, turning) = Default::default();
            let mut state = SimulationState {
                step,
                done,
                world,
                duplexes,
                enzymes,
                joints,
                turning,
                random: fastrand::Rng::with_seed(seed),
            };
            let mut checkpoints = Vec::<SimulationState>::new();
            let mut spacing = SPACING;
            loop {
                state.catch_up(&orders, |index, result| result.at(&places[index]))?;
                // Each step that is left will move every module at least once.
                let foreseen = u64::from(steps - state.step) * state.world.modules.len() as u64;
                if state.world.work + foreseen > limits::SIMULATION_WORK {
                    fail!(
                        "this simulation would move modules more than {} times; use fewer steps or modules",
                        limits::SIMULATION_WORK
                    );
                }
                if state.step.is_multiple_of(spacing) {
                    checkpoints.push(state.clone());
                }
                if checkpoints.len() * (state.world.modules.len() + 8) > MOST_KEPT {
                    spacing *= 2;
                    checkpoints.retain(|checkpoint| checkpoint.step % spacing == 0);
                }
                if state.step == steps {
                    return Ok(Self { orders, steps, checkpoints });
                }
                state.advance()?;
            }
        })
    }

    pub fn work(&self) -> u64 {
        self.checkpoints.last().map_or(0, |checkpoint| checkpoint.world.work)
    }

    /// The modules at a step, or between two. Outside its steps it holds still.
    pub fn at(&self, time: f64) -> Result<SimulationSnapshot> {
        let time = time.clamp(0.0, self.steps.into());
        let advance =
            |state: &mut SimulationState| state.advance().and_then(|()| state.catch_up(&self.orders, |_, order| order));
        let mut state =
            self.checkpoints[self.checkpoints.partition_point(|checkpoint| checkpoint.step <= time as u32) - 1].clone();
        while state.step < time as u32 {
            advance(&mut state)?;
        }
        let name = |enzyme: &Enzyme| {
            enzyme.machine.states.get(enzyme.state).map_or("stopped".into(), |state| state.name.clone())
        };
        let mut snapshot = SimulationSnapshot {
            enzymes: state.enzymes.iter().map(|enzyme| (enzyme.module, name(enzyme), enzyme.cargo)).collect(),
            modules: state.world.modules.clone(),
        };
        if time.fract() > 0.0 {
            advance(&mut state)?;
            for (own, later) in snapshot.modules.iter_mut().zip(&state.world.modules) {
                own.pose = between(
                    if own.opacity > 0.0 { &own.pose } else { &later.pose },
                    &later.pose,
                    own.kind.centre,
                    time.fract(),
                );
                own.opacity += (later.opacity - own.opacity) * time.fract();
            }
        }
        Ok(snapshot)
    }
}
