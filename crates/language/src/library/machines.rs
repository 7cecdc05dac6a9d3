//! Enzymes as tables of states.

use std::sync::Arc;

use flyby_animation::Formula;
use flyby_base::{Result, did_you_mean, fail, limits, quoted};
use flyby_film::{Arguments, Thing};
use flyby_molecule::{Act, Condition, Machine, Stage};

use super::molecules::{NEW, defining};
use super::simulating::bounded;
use crate::Session;
use crate::declare::{Action, Command, Home, Type, number, parameter};
use crate::session::Body;

const MOST_STATES: usize = 200;
const ACTS: &[&str] = &["pry", "spread", "advance", "seek", "reach", "launch", "place", "eject", "leave"];

/// A machine's states so far, each with the names of its next state and of its branches' states.
#[derive(Clone, Default)]
pub struct Table(Vec<(Stage, Option<Formula>, Vec<Formula>)>);

const EXAMPLE: &str = "machine slider\n  state slide 6 next slide\n    branch end rest\n    act reach 0 16 0\n    act advance\n  state rest 12\n    act leave\nend\n\
                       enzyme lump 8\nsimulation scan\n  duplex gene \"GATTACA\"\n  start slider as s on gene shape lump\n  simulate 60\nend\ncamera 0 0 90\ndraw scan";

pub fn commands() -> Vec<Command> {
    let inner = |name, run| Command::new(name, Action::Run(run)).home(Home::Definition).example(EXAMPLE);
    vec![
        defining(Command::new("machine", Action::Block(machine)))
            .takes(&[NEW])
            .help("Defines an enzyme's behaviour as a table of states, for start. It begins in the first.")
            .example(EXAMPLE),
        inner("state", state)
            .takes(&[NEW, number("steps")])
            .option("next", &[parameter("next", Type::NewName)])
            .help("Adds a state that lasts so many steps, and then goes to the next one named or written. After the last, the machine stops."),
        inner("branch", branch)
            .takes(&[parameter("condition", Type::Choice(Condition::NAMES)), parameter("state", Type::NewName)])
            .help(
                "Sends the machine to another state instead of the one above, if a condition holds: end, blocked, filled, mismatch, \
                 complete or short.",
            ),
        inner("act", act)
            .takes(&[parameter("act", Type::Choice(ACTS))])
            .takes_many(&[number("number")])
            .help("Gives the state above something to do: pry DEGREES, spread DISTANCE, advance, seek, reach X Y Z, launch, place, eject or leave."),
    ]
}

fn machine(session: &mut Session, arguments: &Arguments, body: Body) -> Result<()> {
    let outer = session.table.replace(Table::default());
    let drawn = session.collect(body, &[]);
    let Table(rows) = std::mem::replace(&mut session.table, outer).unwrap_or_default();
    if let Some(span) = drawn?.first().map(|step| &step.arguments.span).or(rows.is_empty().then_some(&arguments.span)) {
        fail!(at span, "a machine holds one or more states, with their branches and acts, and nothing else");
    }
    let find = |name: &Formula| {
        let (wanted, names) = (name.word().map_or("", |it| it), || rows.iter().map(|row| &row.0.name));
        let Some(index) = names().position(|it| **it == *wanted) else {
            fail!(at name.span, "this machine has no state {}{}", quoted(wanted), did_you_mean(wanted, names(), "add it with state"));
        };
        Ok(index)
    };
    let resolved = |(index, (stage, next, targets)): (usize, &(Stage, Option<Formula>, Vec<Formula>))| {
        let branches = stage
            .branches
            .iter()
            .zip(targets)
            .map(|((condition, _), target)| Ok((*condition, find(target)?)))
            .collect::<Result<_>>()?;
        Ok(Stage { next: next.as_ref().map_or(Ok(index + 1), find)?, branches, ..stage.clone() })
    };
    let states = rows.iter().enumerate().map(resolved).collect::<Result<_>>()?;
    session.film.things.insert(arguments.name("name").clone(), Thing::Machine(Arc::new(Machine { states })));
    Ok(())
}

fn state(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let (name, steps) =
        (arguments.name("name").clone(), session.whole(&arguments["steps"], "a state's steps", 1..=limits::FRAMES)?);
    let Some(Table(rows)) = &mut session.table else { fail!("a state stands inside machine NAME … end") };
    if rows.len() >= MOST_STATES || rows.iter().any(|row| row.0.name == name) {
        fail!(at arguments["name"].span, "a machine has at most {MOST_STATES} states, each with a name of its own");
    }
    rows.push((
        Stage { name, steps, branches: Vec::new(), acts: Vec::new(), next: 0 },
        arguments.get("next").cloned(),
        Vec::new(),
    ));
    Ok(())
}

fn last<'a>(session: &'a mut Session, command: &str) -> Result<(&'a mut Stage, &'a mut Vec<Formula>)> {
    let Some((stage, _, targets)) = session.table.as_mut().and_then(|it| it.0.last_mut()) else {
        fail!("{command} stands after a state, inside a machine")
    };
    if stage.acts.len() + targets.len() >= 32 {
        fail!("a state has at most 32 branches and acts; split it");
    }
    Ok((stage, targets))
}

fn branch(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let (stage, targets) = last(session, "branch")?;
    stage.branches.extend(Condition::named(arguments.name("condition")).map(|it| (it, 0)));
    targets.push(arguments["state"].clone());
    Ok(())
}

fn act(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let (name, numbers) =
        (&**arguments.name("act"), arguments.all("number").map(|it| bounded(session, it)).collect::<Result<Vec<_>>>()?);
    let act = match (name, &numbers[..]) {
        ("pry", &[degrees]) => Act::Pry(degrees),
        ("spread", &[distance]) => Act::Spread(distance),
        ("reach", &[x, y, z]) => Act::Reach([x, y, z].into()),
        ("advance", []) => Act::Advance,
        ("seek", []) => Act::Seek,
        ("launch", []) => Act::Launch,
        ("place", []) => Act::Place,
        ("eject", []) => Act::Eject,
        ("leave", []) => Act::Leave,
        _ => fail!(
            "{name} cannot take {} numbers; pry and spread take one, reach three, and the rest none",
            numbers.len()
        ),
    };
    last(session, "act").map(|(stage, _)| stage.acts.push(act))
}
