//! A duplex of modules, and the enzymes that work along it.
//!
//! Sites count up the helix from 0. The first strand runs 5′ to 3′ up it, and the fork comes down. A strand stays a rigid
//! helix but for one hinge at the fork, which prying hands down from joint to joint.

use std::sync::Arc;

use flyby_animation::Name;
use flyby_base::{Ordered, Result, fail};
use glam::{DAffine3, DVec3};

use super::colors::NEW_CHAIN;
use super::dna::{
    ACROSS, TWIST, complement, {self},
};
use super::world::{Module, World, about, between};
use super::{Act, Molecule, Scheme, StateMachine, Trigger};

/// A polymerase keeps this many sites from the fork, and starts a fragment when this many are open.
const GAP: usize = 4;
const FRAGMENT: usize = 6;
/// Where a nucleotide waits to be pushed in, in its template's frame; and how far off it starts.
const STAGING: DVec3 = DVec3::new(-2.0, -9.0, -3.0);
const FLIGHT: f64 = 42.0;
/// An enzyme's or a nucleotide's opacity changes by this much a step.
const FADING: f64 = 0.125;

#[derive(Clone)]
pub(crate) struct Duplex {
    pub name: Name,
    /// The modules at each site, and those that have been built on them.
    strands: [Vec<usize>; 2],
    copies: [Vec<Option<usize>>; 2],
    /// The sites that are still paired.
    paired: usize,
    /// The strands have been spread, so that every site is open.
    parted: bool,
    /// The angle at the hinge.
    lean: f64,
    new: [Arc<Molecule>; 4],
}

pub(crate) fn nucleotides(chain: &str, scheme: Scheme) -> Result<[Arc<Molecule>; 4]> {
    let [a, c, g, t] = [0, 1, 2, 3].map(|base| dna::nucleotide(base, chain, scheme).map(Arc::new));
    Ok([a?, c?, g?, t?])
}

fn link(world: &mut World, from: usize, to: usize) {
    world.bond(from, to);
    world.modules[from].next = Some(to);
}

impl Duplex {
    pub fn new(world: &mut World, name: &Name, bases: &[usize], scheme: Scheme, place: DVec3) -> Result<Self> {
        let old = nucleotides("A", scheme)?;
        let count = bases.len();
        let mut strands = [Vec::new(), Vec::new()];
        for (site, &base) in bases.iter().enumerate() {
            let pose = DAffine3::from_translation(place) * dna::upright(site, count);
            for (side, (base, pose, number)) in
                [(base, pose, site + 1), (complement(base), pose * ACROSS, count - site)].into_iter().enumerate()
            {
                let own = world.add(Module {
                    base: Some(base),
                    ..Module::new(&format!("{name}.{}.{number}", side + 1), &old[base], pose)
                })?;
                match strands[side].last() {
                    Some(&below) if side == 0 => link(world, below, own),
                    Some(&below) => {
                        world.bond(below, own);
                        world.modules[own].next = Some(below);
                    }
                    None => {}
                }
                strands[side].push(own);
            }
            world.bond(strands[0][site], strands[1][site]);
        }
        let copies = [vec![None; count], vec![None; count]];
        let new = nucleotides(NEW_CHAIN, scheme)?;
        Ok(Self { name: name.clone(), strands, copies, paired: count, parted: false, lean: 0.0, new })
    }

    fn first_open(&self) -> usize {
        if self.parted { 0 } else { self.paired + GAP }
    }

    /// Leans a strand outwards at the joint below a site.
    fn bend(&self, world: &mut World, side: usize, site: usize, degrees: f64) -> Result<()> {
        let Some(&own) = self.strands[side].get(site) else { return Ok(()) };
        let (point, up) = if side == 0 {
            (dna::along(-1.0).transform_point3(dna::joint()), DVec3::Z)
        } else {
            (dna::joint(), DVec3::NEG_Z)
        };
        let pose = world.modules[own].pose;
        let turn = about(pose.transform_point3(point), pose.transform_vector3(up.cross(point)), degrees);
        world.turn_joint(own, site.checked_sub(1).map(|below| self.strands[side][below]), turn)
    }
}

#[derive(Clone)]
pub(crate) struct Enzyme {
    pub machine: Arc<StateMachine>,
    pub module: usize,
    pub duplex: usize,
    /// The strand that it reads.
    side: usize,
    site: Option<usize>,
    pub state: usize,
    tick: u32,
    /// The nucleotide that it last launched; and while that flies, where it came from.
    pub cargo: Option<usize>,
    flight: Option<DAffine3>,
    /// The launches that bring a wrong base, counted from 1; and the launches so far.
    errs: Vec<u32>,
    launched: u32,
    /// Its place beside its site. It glides there from `start`, which is in the site's frame too.
    offset: DVec3,
    start: Option<DAffine3>,
    /// The site's frame as it was before prying tilted it.
    frozen: Option<DAffine3>,
}

fn eased(share: f64) -> f64 {
    share * share * (3.0 - 2.0 * share)
}

impl Enzyme {
    /// It starts at the top of its strand.
    pub fn new(
        machine: &Arc<StateMachine>,
        module: usize,
        (index, duplex): (usize, &Duplex),
        side: usize,
        errs: Vec<u32>,
    ) -> Self {
        let machine = machine.clone();
        let site = (side == 0).then(|| duplex.strands[0].len() - 1);
        let (state, tick, cargo, flight, launched, offset, start, frozen) = Default::default();
        Self {
            machine,
            module,
            duplex: index,
            side,
            site,
            state,
            tick,
            cargo,
            flight,
            errs,
            launched,
            offset,
            start,
            frozen,
        }
    }

    fn anchor(&self, world: &World, duplex: &Duplex) -> Option<DAffine3> {
        self.frozen.or(self.site.map(|site| world.modules[duplex.strands[self.side][site]].pose))
    }

    fn holds(&self, condition: Trigger, world: &World, duplex: &Duplex) -> bool {
        let copies = &duplex.copies[self.side];
        let base = |module: usize| world.modules[module].base;
        match (condition, self.site) {
            (Trigger::Complete, _) => copies.iter().all(Option::is_some),
            (Trigger::Short, _) => {
                !duplex.parted
                    && copies.iter().skip(duplex.first_open()).take_while(|copy| copy.is_none()).count() < FRAGMENT
            }
            (_, None) => condition == Trigger::End,
            (Trigger::End, _) => false,
            (Trigger::Blocked, Some(site)) => site < duplex.first_open(),
            (Trigger::Filled, Some(site)) => copies[site].is_some(),
            (Trigger::Mismatch, Some(site)) => {
                copies[site].is_some_and(|own| base(own).map(complement) != base(duplex.strands[self.side][site]))
            }
        }
    }

    /// Chooses the state, and does what its acts do at once.
    fn enter(&mut self, world: &mut World, duplex: &mut Duplex, random: &mut fastrand::Rng) -> Result<()> {
        let machine = self.machine.clone();
        for round in 0.. {
            let branches = &machine.states[self.state].branches;
            let Some(&(_, next)) = branches.iter().find(|(condition, _)| self.holds(*condition, world, duplex)) else {
                break;
            };
            if round > machine.states.len() {
                fail!(
                    "the branches of state {} go round for ever; lead one to a state that waits",
                    machine.states[next].name
                );
            }
            self.state = next;
        }
        self.frozen = None;
        for act in &machine.states[self.state].acts {
            let count = duplex.strands[0].len();
            match (*act, self.site) {
                (Act::Advance, Some(site)) => {
                    self.site =
                        if self.side == 0 { site.checked_sub(1) } else { Some(site + 1).filter(|other| *other < count) }
                }
                (Act::Seek, _) => {
                    self.site = (duplex.first_open()..count).find(|&other| duplex.copies[self.side][other].is_none());
                }
                (Act::Reach(offset), _) => self.offset = offset,
                (Act::Leave, _) => {
                    world.modules[self.module].fading = -1.0 / f64::from(machine.states[self.state].steps);
                }
                (Act::Pry(_), Some(site)) if site + 1 == duplex.paired => {
                    self.frozen = self.anchor(world, duplex);
                    world.unbond(duplex.strands[0][site], duplex.strands[1][site]);
                    duplex.paired = site;
                }
                (Act::Launch, Some(site)) if self.flight.is_none() => self.launch(world, duplex, site, random)?,
                (Act::Eject, Some(site)) => {
                    let (Some(own), Some(anchor)) = (duplex.copies[self.side][site].take(), self.anchor(world, duplex))
                    else {
                        continue;
                    };
                    world.modules[own].bonded.clone().into_iter().for_each(|other| world.unbond(own, other));
                    let own = &mut world.modules[own];
                    own.velocity = anchor.transform_vector3(STAGING) * 0.13;
                    own.tumble = scattered(random) * 9.0;
                    own.fading = -FADING / 4.0;
                }
                _ => {}
            }
        }
        let own = &world.modules[self.module];
        self.start = self.anchor(world, duplex).filter(|_| own.opacity > 0.0).map(|anchor| anchor.inverse() * own.pose);
        Ok(())
    }

    fn launch(&mut self, world: &mut World, duplex: &Duplex, site: usize, random: &mut fastrand::Rng) -> Result<()> {
        let [template, other] = [self.side, 1 - self.side].map(|side| &world.modules[duplex.strands[side][site]]);
        self.launched += 1;
        let base =
            template.base.map_or(0, |base| if self.errs.contains(&self.launched) { base } else { complement(base) });
        // From the open side of its site, and not through the other strand.
        let open = template.pose.transform_vector3(STAGING).normalize();
        let away = (template.centre() - other.centre()).normalize_or_zero();
        let from =
            (open + away * (0.3 - open.dot(away)).max(0.0) + scattered(random) * 0.25).normalize_or(open) * FLIGHT;
        let docked = template.pose * ACROSS;
        let spin = scattered(random);
        let start = DAffine3::from_translation(from)
            * about(docked.transform_point3(duplex.new[base].centre), spin, 150.0)
            * docked;
        let cargo = Module {
            base: Some(base),
            opacity: 0.0,
            fading: 2.0 * FADING,
            ..Module::new("", &duplex.new[base], start)
        };
        self.cargo = Some(world.add(cargo)?);
        self.flight = Some(start);
        Ok(())
    }

    /// The share of its state that has gone after so many steps.
    fn share(&self, ticks: u32) -> f64 {
        f64::from(ticks) / f64::from(self.machine.states[self.state].steps)
    }

    /// The first half of a step: what moves strands.
    pub fn act(&mut self, world: &mut World, duplex: &mut Duplex, random: &mut fastrand::Rng) -> Result<()> {
        if self.state >= self.machine.states.len() {
            return Ok(());
        }
        if self.tick == 0 {
            self.enter(world, duplex, random)?;
        }
        let part = eased(self.share(self.tick + 1)) - eased(self.share(self.tick));
        for act in &self.machine.states[self.state].acts {
            match (*act, self.site.zip(self.frozen)) {
                (Act::Pry(degrees), Some((site, axis))) => {
                    for side in 0..2 {
                        duplex.bend(world, side, site + 1, -duplex.lean * part)?;
                        duplex.bend(world, side, site, degrees * part)?;
                    }
                    // The helix turns, so that the next pair comes to where this one was.
                    let mut all = [0, 1].map(|side| world.body(duplex.strands[side][0], None)).concat();
                    all.order();
                    all.dedup();
                    world.carry(&all, about(axis.translation, axis.matrix3.z_axis, TWIST * part));
                }
                (Act::Spread(distance), _) if duplex.paired == 0 => {
                    let bodies = [0, 1].map(|side| world.body(duplex.strands[side][0], None));
                    let apart = (world.middle(&duplex.strands[0]) - world.middle(&duplex.strands[1]))
                        .normalize_or(DVec3::X)
                        * distance
                        * part
                        / 2.0;
                    bodies
                        .iter()
                        .zip([apart, -apart])
                        .for_each(|(body, by)| world.carry(body, DAffine3::from_translation(by)));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The second half, once every enzyme has acted: it and its cargo follow their site.
    pub fn follow(&mut self, world: &mut World, duplex: &mut Duplex) {
        let machine = self.machine.clone();
        let Some(state) = machine.states.get(self.state) else { return };
        self.tick += 1;
        let share = self.share(self.tick);
        let is_over = self.tick == state.steps;
        if let Some(anchor) = self.anchor(world, duplex) {
            let own = &mut world.modules[self.module];
            let wanted = DAffine3::from_translation(self.offset) * DAffine3::from_rotation_x(90f64.to_radians());
            own.pose = anchor * self.start.map_or(wanted, |start| between(&start, &wanted, DVec3::ZERO, eased(share)));
            // It appears when it first has something to do.
            if own.fading == 0.0 && !state.acts.is_empty() {
                own.fading = FADING;
            }
            if let Some((cargo, start)) = self.cargo.zip(self.flight) {
                let docked = |left: f64| anchor * DAffine3::from_translation(STAGING * left) * ACROSS;
                let own = &mut world.modules[cargo];
                own.pose = match (state.acts.contains(&Act::Launch), state.acts.contains(&Act::Place)) {
                    (true, is_placed) => {
                        between(&start, &docked(f64::from(!is_placed)), own.kind.centre, share * (2.0 - share))
                    }
                    (false, is_placed) => docked(if is_placed { 1.0 - eased(share) } else { 1.0 }),
                };
            }
        }
        for act in state.acts.iter().filter(|_| is_over) {
            match (*act, self.site) {
                (Act::Pry(degrees), _) if self.frozen.is_some() => duplex.lean = degrees,
                (Act::Spread(_), _) => duplex.parted |= duplex.paired == 0,
                (Act::Place, Some(site)) => self.attach(world, duplex, site),
                _ => {}
            }
        }
        if is_over {
            self.state = if state.acts.contains(&Act::Leave) { usize::MAX } else { state.next };
            self.tick = 0;
        }
    }

    fn attach(&mut self, world: &mut World, duplex: &mut Duplex, site: usize) {
        let Some(cargo) = self.cargo.filter(|_| self.flight.take().is_some()) else { return };
        if site < duplex.paired || duplex.copies[self.side][site].is_some() {
            world.modules[cargo].fading = -FADING;
            return;
        }
        let copies = &mut duplex.copies[self.side];
        copies[site] = Some(cargo);
        world.bond(duplex.strands[self.side][site], cargo);
        // The new strand runs against its template.
        let [below, above] = [site.wrapping_sub(1), site + 1].map(|other| copies.get(other).copied().flatten());
        let (before, after) = if self.side == 0 { (above, below) } else { (below, above) };
        before.into_iter().for_each(|before| link(world, before, cargo));
        after.into_iter().for_each(|after| link(world, cargo, after));
    }
}

/// A direction.
pub(crate) fn scattered(random: &mut fastrand::Rng) -> DVec3 {
    let height = random.f64() * 2.0 - 1.0;
    let turn = random.f64() * std::f64::consts::TAU;
    (glam::DVec2::from_angle(turn) * (1.0 - height * height).sqrt()).extend(height)
}
