//! Defining a simulation, playing it, and asking about it.

use std::sync::Arc;

use flyby_base::{Located, Result, Span, fail};
use flyby_film::{Argument, Call, Film, Stage, Thing, Word};
use flyby_molecule::{Instruction, Simulation, SimulationSnapshot};
use glam::{DAffine3, DVec3};

use super::defines;
use super::molecules::placing::draw_module;
use super::objects::DrawCommand;
use crate::interpreter::Block;
use crate::{BlockBody, Command, Home, Interpreter, QueryAnswer};

/// A simulation with some more orders in it.
macro_rules! example {
    ($lines:literal) => {
        concat!(
            "enzyme lump 5\nsimulation pair\n  module a lump at -5 0 0\n  module b lump at 5 0 0\n  ",
            $lines,
            "\n  simulate 24\nend\ncamera 0 0 60\ndraw pair"
        )
    };
}

pub(super) use example;

pub(crate) fn commands() -> Vec<Command> {
    vec![
        SimulationCommand::declaration(),
        GoToCommand::declaration(),
        ModulesCommand::declaration(),
        StrandsCommand::declaration(),
    ]
}

/// A simulation whose lines are running.
#[derive(Default)]
pub(crate) struct OpenSimulation {
    /// Each order comes with the step at which it is given.
    pub orders: Vec<(u32, Instruction)>,
    /// The line of each order.
    pub lines: Vec<Span>,
    /// The step that it has reached.
    pub step: u32,
}

/// The simulation that an order stands in.
pub(super) fn open<'a>(interpreter: &'a mut Interpreter, order: &Call) -> Result<&'a mut OpenSimulation> {
    let open =
        interpreter.blocks.innermost(|block| if let Block::Simulation(open) = block { Some(open) } else { None });
    open.map_or_else(|| fail!("{} is an order; put it inside simulation NAME … end", order.command), Ok)
}

command! {
    struct SimulationCommand {
        takes { name: NewName }
        option "seed" { seed: Number = 1.0 }
    }
    block("simulation", simulation)
        .sets(Home::Definition, |call| defines(Self::read(call).name))
        .help("Defines the motion of molecules by orders that are carried out in turn. Draw plays one step a frame.")
        .example(example!("velocity a 0 0.5 0"))
}

fn simulation(interpreter: &mut Interpreter, args: SimulationCommand, body: BlockBody) -> Result<()> {
    let seed = interpreter.whole(&args.seed, "a seed", 0..=u32::MAX)?;
    let OpenSimulation { orders, lines, step } = interpreter.inside(Block::Simulation(OpenSimulation::default()), |interpreter| {
        if let Some(step) = interpreter.collect(body, &[])?.first() {
            let Call { command, span, .. } = &step.call;
            fail!(at span, "a simulation holds orders such as module and simulate; move this {command} after its end");
        }
        open(interpreter, args.call).map(std::mem::take)
    })?;
    let simulation = Simulation::run(orders, &lines, step, seed.into(), &interpreter.film.cache)?;
    interpreter.spend((simulation.work() / 200) as usize)?;
    interpreter.define(args.name, Thing::Simulation(simulation));
    Ok(())
}

fn simulation_named(film: &Film, name: Word) -> Result<Arc<Simulation>> {
    film.named(&name, "simulation", |thing| {
        if let Thing::Simulation(simulation) = thing { Some(simulation.clone()) } else { None }
    })
}

fn snapshot(stage: &mut Stage, simulation: &Simulation, frame: f64) -> Result<SimulationSnapshot> {
    stage.scope.spend_on(20_000)?;
    simulation.at(frame)
}

pub(super) fn draw(stage: &mut Stage, args: &DrawCommand, simulation: &Simulation) -> Result<()> {
    stage.warn_if_lost(1.0, &args.call.span);
    let frame = args.frame_now(stage)?;
    for module in snapshot(stage, simulation, frame)?.modules.iter().filter(|module| module.opacity > 0.0) {
        draw_module(stage, args, &module.kind, module.pose, module.opacity)?;
    }
    Ok(())
}

command! {
    struct GoToCommand {
        takes { name: Thing, module: NewName }
        option "frame" { frame: Number }
    }
    step("go-to", go_to)
        .help(
            "Moves the origin to a module of a simulation, at the shot's frame or the one given, and multiplies the \
             opacity by that module's. NAME.cargo is the nucleotide that an enzyme last launched.",
        )
        .example(concat!(example!("velocity a 0 0.5 0"), "\ngo-to pair a\ncallout \"Going up\""))
}

fn go_to(stage: &mut Stage, args: GoToCommand) -> Result<()> {
    let simulation = simulation_named(stage.film, args.name)?;
    let frame = stage.optional_number(args.frame)?.unwrap_or(stage.scope.frame());
    let snapshot = snapshot(stage, &simulation, frame)?;
    let name = args.module.text;
    // One that comes later is merely not there yet.
    let found = snapshot.find(name).or_else(|_| simulation.at(f64::INFINITY)?.find(name).map(|_| None));
    let module = found.at(&args.module.span)?.map(|index| &snapshot.modules[index]);
    stage.pen.opacity *= module.map_or(0.0, |module| module.opacity);
    stage.transform(DAffine3::from_translation(module.map_or(DVec3::ZERO, |module| module.centre())))
}

/// The simulation and the step that a query asks about.
fn asked(interpreter: &mut Interpreter, name: Word, frame: Argument) -> Result<SimulationSnapshot> {
    interpreter.spend(200)?;
    simulation_named(&interpreter.film, name)?.at(interpreter.number_at_playhead(&frame)?)
}

command! {
    struct ModulesCommand {
        takes { name: Thing }
        may_take { frame: Number = 0.0 }
    }
    query("modules", modules)
        .help("Prints each named module of a simulation at a step: its name, x, y and z, and an enzyme's state.")
        .example(concat!(example!("velocity a 0 0.5 0"), "\nmodules pair 10"))
}

fn modules(interpreter: &mut Interpreter, args: ModulesCommand) -> Result<QueryAnswer> {
    let snapshot = asked(interpreter, args.name, args.frame)?;
    let named = snapshot.modules.iter().enumerate().filter(|(_, module)| !module.name.is_empty());
    let rows = named.map(|(index, module)| {
        let place = module.centre().to_array().map(|part| QueryAnswer::number((part * 1e4).round() / 1e4));
        let enzymes = snapshot.enzymes.iter().filter(|(own, ..)| *own == index);
        let state = enzymes.map(|(_, state, _)| QueryAnswer::Name(state.clone()));
        QueryAnswer::List([QueryAnswer::Name(module.name.clone())].into_iter().chain(place).chain(state).collect())
    });
    Ok(QueryAnswer::List(rows.collect()))
}

command! {
    struct StrandsCommand {
        takes { name: Thing }
        may_take { frame: Number = 0.0 }
    }
    query("strands", strands)
        .help(
            "Prints the bases of each strand of two or more nucleotides at a step, from 5′ to 3′, the oldest strands \
             first.",
        )
        .example("simulation still\n  duplex gene \"GATTACA\"\nend\nstrands still")
}

fn strands(interpreter: &mut Interpreter, args: StrandsCommand) -> Result<QueryAnswer> {
    Ok(QueryAnswer::List(
        asked(interpreter, args.name, args.frame)?.strands().iter().map(|bases| QueryAnswer::text(bases)).collect(),
    ))
}
