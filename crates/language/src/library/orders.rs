//! The orders that stand inside a simulation.

use flyby_animation::Name;
use flyby_base::{Located, Result, fail, limits};
use flyby_film::{Argument, Call, Optional, Thing, Word, all_given};
use flyby_molecule::{Instruction, Scheme as ColorScheme, dna};
use glam::{DAffine3, DMat3, DVec3, EulerRot};

use super::molecules::molecule_named;
use super::simulations::{example, open};
use crate::{Command, Home, Interpreter};

const UNZIPPING: &str = "enzyme ring 19 hole 10\nsimulation fork\n  duplex gene \"GATTACAGATTACA\"\n  start \
                          helicase as h on gene shape ring\n  drift 12 within 70\n  simulate 120\nend\ncamera 0 0 \
                          150\ndraw fork";

pub(crate) fn commands() -> Vec<Command> {
    vec![
        SimulateCommand::declaration(),
        ModuleCommand::declaration(),
        BondCommand::declaration(),
        UnbondCommand::declaration(),
        VelocityCommand::declaration(),
        TumbleCommand::declaration(),
        MoveModuleCommand::declaration(),
        TurnJointCommand::declaration(),
        DuplexCommand::declaration(),
        StartCommand::declaration(),
        DriftCommand::declaration(),
    ]
}

fn give(interpreter: &mut Interpreter, call: &Call, order: Instruction) -> Result<()> {
    let simulation = open(interpreter, call)?;
    simulation.orders.push((simulation.step, order));
    simulation.lines.push(call.span.clone());
    Ok(())
}

/// A number that is small enough for the simulator.
pub(super) fn bounded(interpreter: &mut Interpreter, argument: Argument) -> Result<f64> {
    let number = interpreter.fixed_number(&argument)?;
    if number.abs() > 1e6 {
        fail!(at argument.span, "this is too large for a simulation; keep it within 1e6");
    }
    Ok(number)
}

fn vector(interpreter: &mut Interpreter, [x, y, z]: [Argument; 3]) -> Result<DVec3> {
    Ok(DVec3::new(bounded(interpreter, x)?, bounded(interpreter, y)?, bounded(interpreter, z)?))
}

fn optional_vector(interpreter: &mut Interpreter, parts: [Optional; 3]) -> Result<Option<DVec3>> {
    all_given(parts).map(|parts| vector(interpreter, parts)).transpose()
}

fn names(modules: [Word; 2]) -> [Name; 2] {
    modules.map(|module| module.text.clone())
}

command! {
    struct SimulateCommand {
        takes { steps: Number }
    }
    run("simulate", simulate)
        .home(Home::Definition)
        .help("Runs the simulation on by so many steps.")
        .example(example!("simulate 12\n  velocity a 0 0.5 0"))
}

fn simulate(interpreter: &mut Interpreter, args: SimulateCommand) -> Result<()> {
    let steps_left = limits::FRAMES - 1 - open(interpreter, args.call)?.step;
    let steps = interpreter.frame_count(&args.steps, "the number of steps", 0..=steps_left)?;
    open(interpreter, args.call)?.step += steps;
    Ok(())
}

command! {
    struct ModuleCommand {
        takes { name: NewName, molecule: Thing }
        option "at" { at_x: Number, at_y: Number, at_z: Number }
        option "turn" { turn_x: Number, turn_y: Number, turn_z: Number }
    }
    run("module", module)
        .home(Home::Definition)
        .help("Adds a molecule as a rigid module, turned about x, y and z, and then put at a place.")
        .example(example!("module c lump at 0 9 0"))
}

fn module(interpreter: &mut Interpreter, args: ModuleCommand) -> Result<()> {
    let turn =
        optional_vector(interpreter, [args.turn_x, args.turn_y, args.turn_z])?.unwrap_or_default().map(f64::to_radians);
    let place = optional_vector(interpreter, [args.at_x, args.at_y, args.at_z])?.unwrap_or_default();
    let pose = DAffine3::from_mat3_translation(DMat3::from_euler(EulerRot::ZYX, turn.z, turn.y, turn.x), place);
    let kind = molecule_named(&interpreter.film, args.molecule)?;
    give(interpreter, args.call, Instruction::Add { name: args.name.text.clone(), kind, pose })
}

command! {
    struct BondCommand {
        takes { module: NewName, other: NewName }
        option "at" { at_x: Number, at_y: Number, at_z: Number }
        option "axis" { axis_x: Number, axis_y: Number, axis_z: Number }
    }
    run("bond", bond)
        .home(Home::Definition)
        .help(
            "Joins two modules into one body, which moves as the first did. Their joint is at a point and turns \
             about an axis; or else halfway between them, about the line through them.",
        )
        .example(example!("bond a b\n  tumble a 0 0 4"))
}

fn bond(interpreter: &mut Interpreter, args: BondCommand) -> Result<()> {
    let point = optional_vector(interpreter, [args.at_x, args.at_y, args.at_z])?;
    let axis = optional_vector(interpreter, [args.axis_x, args.axis_y, args.axis_z])?;
    give(interpreter, args.call, Instruction::Bond { modules: names([args.module, args.other]), point, axis })
}

command! {
    struct UnbondCommand {
        takes { module: NewName, other: NewName }
    }
    run("unbond", unbond)
        .home(Home::Definition)
        .help("Breaks a bond. Each part keeps the velocity and the tumble.")
        .example(example!("bond a b\n  simulate 6\n  unbond a b\n  velocity b 0.5 0 0"))
}

fn unbond(interpreter: &mut Interpreter, args: UnbondCommand) -> Result<()> {
    give(interpreter, args.call, Instruction::Unbond(names([args.module, args.other])))
}

command! {
    struct VelocityCommand {
        takes { module: NewName }
        takes { x: Number, y: Number, z: Number }
    }
    run("velocity", velocity)
        .home(Home::Definition)
        .help("Sets how far a module's whole body goes in each step.")
        .example(example!("velocity a 0 0.5 0"))
}

fn velocity(interpreter: &mut Interpreter, args: VelocityCommand) -> Result<()> {
    let velocity = Some(vector(interpreter, [args.x, args.y, args.z])?);
    give(interpreter, args.call, Instruction::Motion { module: args.module.text.clone(), velocity, tumble: None })
}

command! {
    struct TumbleCommand {
        takes { module: NewName }
        takes { x: Number, y: Number, z: Number }
    }
    run("tumble", tumble)
        .home(Home::Definition)
        .help("Sets how a module's whole body turns about its middle in each step: an axis, as long as the degrees.")
        .example(example!("tumble a 0 5 0"))
}

fn tumble(interpreter: &mut Interpreter, args: TumbleCommand) -> Result<()> {
    let tumble = Some(vector(interpreter, [args.x, args.y, args.z])?);
    give(interpreter, args.call, Instruction::Motion { module: args.module.text.clone(), velocity: None, tumble })
}

command! {
    struct MoveModuleCommand {
        takes { module: NewName }
        needs "by" { x: Number, y: Number, z: Number }
    }
    run("move-module", move_module)
        .home(Home::Definition)
        .help("Moves a module at once, and all that is bonded to it.")
        .example(example!("move-module a by 0 8 0"))
}

fn move_module(interpreter: &mut Interpreter, args: MoveModuleCommand) -> Result<()> {
    let shift = vector(interpreter, [args.x, args.y, args.z])?;
    give(interpreter, args.call, Instruction::Shift(args.module.text.clone(), shift))
}

command! {
    struct TurnJointCommand {
        takes { module: NewName, other: NewName, degrees: Number }
        option "over" { steps: Number = 0.0 }
    }
    run("turn-joint", turn_joint)
        .home(Home::Definition)
        .help("Turns the second module's side of a joint, at once or over the next steps.")
        .example(example!("bond a b axis 0 0 1\n  turn-joint a b 90 over 24"))
}

fn turn_joint(interpreter: &mut Interpreter, args: TurnJointCommand) -> Result<()> {
    let degrees = bounded(interpreter, args.degrees)?;
    let steps = interpreter.frame_count(&args.steps, "the number of steps", 0..=limits::FRAMES)?;
    give(interpreter, args.call, Instruction::Turn { modules: names([args.module, args.other]), degrees, steps })
}

command! {
    struct DuplexCommand {
        takes { name: NewName, bases: NewName }
        option "at" { at_x: Number, at_y: Number, at_z: Number }
        option "color" { scheme: ColorScheme }
    }
    run("duplex", duplex)
        .home(Home::Definition)
        .help(
            "Adds B-DNA along y, as bonded nucleotides that are coloured by residue. The module NAME.2.5 is the \
             fifth of the second strand, from its 5′ end.",
        )
        .example(UNZIPPING)
}

fn duplex(interpreter: &mut Interpreter, args: DuplexCommand) -> Result<()> {
    let bases = dna::parse(args.bases.text).at(&args.bases.span)?;
    let place = optional_vector(interpreter, [args.at_x, args.at_y, args.at_z])?.unwrap_or_default();
    let scheme = args.scheme.map_or(ColorScheme::Residue, |scheme| scheme.value);
    give(interpreter, args.call, Instruction::Duplex { name: args.name.text.clone(), bases, scheme, place })
}

command! {
    struct StartCommand {
        takes { machine: Thing }
        needs "as" { module: NewName }
        needs "on" { duplex: NewName }
        needs "shape" { molecule: Thing }
        option "strand" { strand: Number = 1.0 }
        list "errs" { launch: Number }
    }
    run("start", start)
        .home(Home::Definition)
        .help(
            "Sets a machine to work on a duplex, as a module in the shape of a molecule. Helicase and polymerase are \
             built in. Strand 1 is copied as the leading strand, and 2 as the lagging. Errs are the launches that \
             bring a wrong base.",
        )
        .example(UNZIPPING)
}

fn start(interpreter: &mut Interpreter, args: StartCommand) -> Result<()> {
    let machine = interpreter.film.named(&args.machine, "machine", |thing| {
        if let Thing::Machine(machine) = thing { Some(machine.clone()) } else { None }
    })?;
    let errs = args
        .launch
        .iter()
        .map(|launch| interpreter.frame_count(launch, "a launch", 1..=limits::FRAMES))
        .collect::<Result<_>>()?;
    let kind = molecule_named(&interpreter.film, args.molecule)?;
    let side = interpreter.whole(&args.strand, "the strand", 1..=2)? as usize - 1;
    let [name, duplex] = names([args.module, args.duplex]);
    give(interpreter, args.call, Instruction::Start { machine, name, kind, duplex, side, errs })
}

command! {
    struct DriftCommand {
        takes { count: Number }
        needs "within" { radius: Number }
        option "speed" { speed: Number = 0.25 }
        option "color" { scheme: ColorScheme }
    }
    run("drift", drift)
        .home(Home::Definition)
        .help("Adds nucleotides that float within a radius of the origin, and keep clear of the other modules.")
        .example(UNZIPPING)
}

fn drift(interpreter: &mut Interpreter, args: DriftCommand) -> Result<()> {
    let count = interpreter.whole(&args.count, "the count", 0..=limits::MODULES as u32)?;
    let radius = bounded(interpreter, args.radius)?.abs();
    let speed = bounded(interpreter, args.speed)?.abs();
    let scheme = args.scheme.map_or(ColorScheme::Residue, |scheme| scheme.value);
    give(interpreter, args.call, Instruction::Drift { count, radius, speed, scheme })
}
