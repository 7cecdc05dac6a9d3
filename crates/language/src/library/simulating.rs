//! Scripts for the incremental simulator.

use std::sync::Arc;

use flyby_animation::{Name, Value};
use flyby_base::{Located, Result, Span, fail, limits};
use flyby_film::{Arguments, Film, Stage, Step, Thing};
use flyby_molecule::{Order, Scheme, Simulation, dna};
use glam::{DAffine3, DMat3, DVec3, EulerRot};

use super::molecules::{NEW, SCHEME, defining, draw_posed, scheme};
use crate::declare::{Action, Command, Home, POINT, Parameter, Type, number, parameter};
use crate::session::Body;
use crate::{Answer, Session};

const MODULE: Parameter = parameter("module", Type::NewName);
const OTHER: Parameter = parameter("other", Type::NewName);
const SIMULATION: Parameter = parameter("name", Type::Thing);
const AT: [Parameter; 3] = [number("at-x"), number("at-y"), number("at-z")];

/// A simulation's orders so far, each with its step; their places; and the step that it has reached.
#[derive(Clone, Default)]
pub struct Script(Vec<(u32, Order)>, Vec<Span>, u32);

macro_rules! example {
    ($lines:literal) => {
        concat!(
            "enzyme lump 5\nsimulation pair\n  module a lump at -5 0 0\n  module b lump at 5 0 0\n  ",
            $lines,
            "\n  simulate 24\nend\ncamera 0 0 60\ndraw pair"
        )
    };
}
const UNZIPPING: &str = "enzyme ring 19 hole 10\nsimulation fork\n  duplex gene \"GATTACAGATTACA\"\n  start helicase as h on gene shape ring\n  \
                         drift 12 within 70\n  simulate 120\nend\ncamera 0 0 150\ndraw fork";

pub fn commands() -> Vec<Command> {
    let order = |name, run| Command::new(name, Action::Run(run)).home(Home::Definition);
    vec![
        defining(Command::new("simulation", Action::Block(simulation)))
            .takes(&[NEW])
            .option("seed", &[number("seed").or(1.0)])
            .help("Defines the motion of molecules by orders that are carried out in turn. Draw plays one step a frame.")
            .example(example!("velocity a 0 0.5 0")),
        order("simulate", simulate).takes(&[number("steps")]).help("Runs the simulation on by so many steps.").example(example!("simulate 12\n  velocity a 0 0.5 0")),
        order("module", module)
            .takes(&[NEW, parameter("molecule", Type::Thing)])
            .option("at", &AT)
            .option("turn", &[number("turn-x"), number("turn-y"), number("turn-z")])
            .help("Adds a molecule as a rigid module, turned about x, y and z, and then put at a place.")
            .example(example!("module c lump at 0 9 0")),
        order("bond", bond)
            .takes(&[MODULE, OTHER])
            .option("at", &AT)
            .option("axis", &[number("axis-x"), number("axis-y"), number("axis-z")])
            .help(
                "Joins two modules into one body, which moves as the first did. Their joint is at a point and turns about an \
                 axis; or else halfway between them, about the line through them.",
            )
            .example(example!("bond a b\n  tumble a 0 0 4")),
        order("unbond", |session, it| give(session, it, "unbond", Order::Unbond(pair(it))))
            .takes(&[MODULE, OTHER])
            .help("Breaks a bond. Each part keeps the velocity and the tumble.")
            .example(example!("bond a b\n  simulate 6\n  unbond a b\n  velocity b 0.5 0 0")),
        order("velocity", |session, it| motion(session, it, true))
            .takes(&[MODULE])
            .takes(&POINT)
            .help("Sets how far a module's whole body goes in each step.")
            .example(example!("velocity a 0 0.5 0")),
        order("tumble", |session, it| motion(session, it, false))
            .takes(&[MODULE])
            .takes(&POINT)
            .help("Sets how a module's whole body turns about its middle in each step: an axis, as long as the degrees.")
            .example(example!("tumble a 0 5 0")),
        order("move-module", shift).takes(&[MODULE]).needs("by", &POINT).help("Moves a module at once, and all that is bonded to it.").example(example!("move-module a by 0 8 0")),
        order("turn-joint", turn)
            .takes(&[MODULE, OTHER, number("degrees")])
            .option("over", &[number("steps").or(0.0)])
            .help("Turns the second module's side of a joint, at once or over the next steps.")
            .example(example!("bond a b axis 0 0 1\n  turn-joint a b 90 over 24")),
        order("duplex", duplex)
            .takes(&[NEW, parameter("bases", Type::NewName)])
            .option("at", &AT)
            .option("color", &[SCHEME])
            .help(
                "Adds B-DNA along y, as bonded nucleotides that are coloured by residue. The module NAME.2.5 is the fifth of the \
                 second strand, from its 5′ end.",
            )
            .example(UNZIPPING),
        order("start", start)
            .takes(&[parameter("machine", Type::Thing)])
            .needs("as", &[parameter("module", Type::NewName)])
            .needs("on", &[parameter("duplex", Type::NewName)])
            .needs("shape", &[parameter("molecule", Type::Thing)])
            .option("strand", &[number("strand").or(1.0)])
            .list("errs", number("launch"))
            .help(
                "Sets a machine to work on a duplex, as a module in the shape of a molecule. Helicase and polymerase are built in. \
                 Strand 1 is copied as the leading strand, and 2 as the lagging. Errs are the launches that bring a wrong base.",
            )
            .example(UNZIPPING),
        order("drift", drift)
            .takes(&[number("count")])
            .needs("within", &[number("radius")])
            .option("speed", &[number("speed").or(0.25)])
            .option("color", &[SCHEME])
            .help("Adds nucleotides that float within a radius of the origin, and keep clear of the other modules.")
            .example(UNZIPPING),
        Command::new("go-to", Action::Step(go_to))
            .takes(&[SIMULATION, MODULE])
            .option("frame", &[number("frame")])
            .help(
                "Moves the origin to a module of a simulation, at the shot's frame or the one given, and multiplies the opacity \
                 by that module's. NAME.cargo is the nucleotide that an enzyme last launched.",
            )
            .example(concat!(example!("velocity a 0 0.5 0"), "\ngo-to pair a\ncallout \"Going up\"")),
        Command::new("modules", Action::Query(modules))
            .takes(&[SIMULATION])
            .may_take(&[number("frame").or(0.0)])
            .help("Prints each named module of a simulation at a step: its name, x, y and z, and an enzyme's state.")
            .example(concat!(example!("velocity a 0 0.5 0"), "\nmodules pair 10")),
        Command::new("strands", Action::Query(strands))
            .takes(&[SIMULATION])
            .may_take(&[number("frame").or(0.0)])
            .help("Prints the bases of each strand of two or more nucleotides at a step, from 5′ to 3′, the oldest strands first.")
            .example("simulation still\n  duplex gene \"GATTACA\"\nend\nstrands still"),
    ]
}

fn simulation(session: &mut Session, arguments: &Arguments, body: Body) -> Result<()> {
    let (seed, outer) =
        (session.whole(&arguments["seed"], "a seed", 0..=u32::MAX)?, session.simulation.replace(Script::default()));
    let drawn = session.collect(body, &[]);
    let Script(orders, places, steps) = std::mem::replace(&mut session.simulation, outer).unwrap_or_default();
    if let Some(step) = drawn?.first() {
        fail!(at step.arguments.span, "a simulation holds orders such as module and simulate; move this {} after its end", step.command);
    }
    let simulation = Simulation::run(orders, &places, steps, seed.into(), &session.film.cache)?;
    session.spend((simulation.work() / 200) as usize)?;
    session.film.things.insert(arguments.name("name").clone(), Thing::Simulation(simulation));
    Ok(())
}

fn open<'a>(session: &'a mut Session, command: &str) -> Result<&'a mut Script> {
    let Some(script) = &mut session.simulation else {
        fail!("{command} is an order; put it inside simulation NAME … end")
    };
    Ok(script)
}

fn give(session: &mut Session, arguments: &Arguments, command: &str, order: Order) -> Result<()> {
    let Script(orders, places, step) = open(session, command)?;
    orders.push((*step, order));
    places.push(arguments.span.clone());
    Ok(())
}

/// The fields `PREFIXx`, `PREFIXy` and `PREFIXz`, if they were given.
pub(super) fn triple(session: &mut Session, arguments: &Arguments, prefix: &str) -> Result<Option<DVec3>> {
    let given = ["x", "y", "z"].into_iter().filter_map(|axis| arguments.get(&format!("{prefix}{axis}")));
    let parts = given.map(|it| bounded(session, it)).collect::<Result<Vec<_>>>()?;
    Ok((parts.len() == 3).then(|| DVec3::from_slice(&parts)))
}

pub(super) fn bounded(session: &mut Session, formula: &flyby_animation::Formula) -> Result<f64> {
    let number = session.fixed(formula)?;
    if number.abs() > 1e6 {
        fail!(at formula.span, "this is too large for a simulation; keep it within 1e6");
    }
    Ok(number)
}

fn pair(arguments: &Arguments) -> [Name; 2] {
    ["module", "other"].map(|field| arguments.name(field).clone())
}

fn simulate(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let left = limits::FRAMES - 1 - open(session, "simulate")?.2;
    let steps = session.whole(&arguments["steps"], "the number of steps", 0..=left)?;
    open(session, "simulate").map(|script| script.2 += steps)
}

fn module(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let DVec3 { x, y, z } = triple(session, arguments, "turn-")?.unwrap_or_default().map(f64::to_radians);
    let pose = DAffine3::from_mat3_translation(
        DMat3::from_euler(EulerRot::ZYX, z, y, x),
        triple(session, arguments, "at-")?.unwrap_or_default(),
    );
    let order =
        Order::Add { name: arguments.name("name").clone(), kind: session.molecule(arguments, "molecule")?, pose };
    give(session, arguments, "module", order)
}

fn bond(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let order = Order::Bond {
        modules: pair(arguments),
        point: triple(session, arguments, "at-")?,
        axis: triple(session, arguments, "axis-")?,
    };
    give(session, arguments, "bond", order)
}

fn motion(session: &mut Session, arguments: &Arguments, is_velocity: bool) -> Result<()> {
    let (module, given) = (arguments.name("module").clone(), triple(session, arguments, "")?);
    let order =
        Order::Motion { module, velocity: given.filter(|_| is_velocity), tumble: given.filter(|_| !is_velocity) };
    give(session, arguments, if is_velocity { "velocity" } else { "tumble" }, order)
}

fn shift(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let order = Order::Shift(arguments.name("module").clone(), triple(session, arguments, "")?.unwrap_or_default());
    give(session, arguments, "move-module", order)
}

fn turn(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let (degrees, steps) = (
        bounded(session, &arguments["degrees"])?,
        session.whole(&arguments["steps"], "the number of steps", 0..=limits::FRAMES)?,
    );
    give(session, arguments, "turn-joint", Order::Turn { modules: pair(arguments), degrees, steps })
}

fn duplex(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let (bases, place) = (
        dna::parse(arguments.name("bases")).at(&arguments["bases"].span)?,
        triple(session, arguments, "at-")?.unwrap_or_default(),
    );
    let order = Order::Duplex {
        name: arguments.name("name").clone(),
        bases,
        scheme: scheme(arguments).unwrap_or(Scheme::Residue),
        place,
    };
    give(session, arguments, "duplex", order)
}

fn start(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let machine = session.film.named(&arguments["machine"], "machine", |thing| {
        if let Thing::Machine(it) = thing { Some(it.clone()) } else { None }
    })?;
    let errs =
        arguments.all("launch").map(|it| session.whole(it, "a launch", 1..=limits::FRAMES)).collect::<Result<_>>()?;
    let (kind, side) = (
        session.molecule(arguments, "molecule")?,
        session.whole(&arguments["strand"], "the strand", 1..=2)? as usize - 1,
    );
    let (name, duplex) = (arguments.name("module").clone(), arguments.name("duplex").clone());
    give(session, arguments, "start", Order::Start { machine, name, kind, duplex, side, errs })
}

fn drift(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let count = session.whole(&arguments["count"], "the count", 0..=limits::MODULES as u32)?;
    let (radius, speed) = (bounded(session, &arguments["radius"])?.abs(), bounded(session, &arguments["speed"])?.abs());
    give(
        session,
        arguments,
        "drift",
        Order::Drift { count, radius, speed, scheme: scheme(arguments).unwrap_or(Scheme::Residue) },
    )
}

fn named(film: &Film, arguments: &Arguments) -> Result<Arc<Simulation>> {
    film.named(&arguments["name"], "simulation", |thing| {
        if let Thing::Simulation(it) = thing { Some(it.clone()) } else { None }
    })
}

fn time(stage: &mut Stage, step: &Step) -> Result<f64> {
    stage.scope.spend_on(20_000)?;
    Ok(stage.optional_number(step, "frame")?.unwrap_or(stage.scope.frame()))
}

pub(super) fn draw(stage: &mut Stage, step: &Step, simulation: &Simulation) -> Result<()> {
    stage.warn_if_lost(1.0, &step.arguments.span);
    let snapshot = simulation.at(time(stage, step)?)?;
    snapshot
        .modules
        .iter()
        .filter(|it| it.opacity > 0.0)
        .try_for_each(|it| draw_posed(stage, &it.kind, it.pose, it.opacity))
}

fn go_to(stage: &mut Stage, step: &Step) -> Result<()> {
    let (simulation, name) = (named(stage.film, &step.arguments)?, step.arguments.name("module"));
    let snapshot = simulation.at(time(stage, step)?)?;
    // One that comes later is merely not there yet.
    let found = snapshot
        .find(name)
        .or_else(|_| simulation.at(f64::INFINITY)?.find(name).map(|_| None))
        .at(&step.arguments["module"].span)?;
    let module = found.map(|index| &snapshot.modules[index]);
    stage.pen.opacity *= module.map_or(0.0, |it| it.opacity);
    stage.transform(DAffine3::from_translation(module.map_or(DVec3::ZERO, |it| it.centre())))
}

fn asked(session: &mut Session, arguments: &Arguments) -> Result<flyby_molecule::Snapshot> {
    session.spend(200)?;
    named(&session.film, arguments)?.at(session.at_frame(session.playhead, |scope| scope.number(&arguments["frame"]))?)
}

fn modules(session: &mut Session, arguments: &Arguments) -> Result<Answer> {
    let snapshot = asked(session, arguments)?;
    let rows = snapshot.modules.iter().enumerate().filter(|(_, it)| !it.name.is_empty()).map(|(index, it)| {
        let place = it.centre().to_array().map(|part| Answer::Value(Value::Number((part * 1e4).round() / 1e4)));
        let state =
            snapshot.enzymes.iter().filter(|enzyme| enzyme.0 == index).map(|enzyme| Answer::Name(enzyme.1.clone()));
        Answer::List([Answer::Name(it.name.clone())].into_iter().chain(place).chain(state).collect())
    });
    Ok(Answer::List(rows.collect()))
}

fn strands(session: &mut Session, arguments: &Arguments) -> Result<Answer> {
    Ok(Answer::List(asked(session, arguments)?.strands().iter().map(|it| Answer::Value(it.as_str().into())).collect()))
}
