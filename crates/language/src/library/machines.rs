//! Enzymes as tables of states.

use std::sync::Arc;

use flyby_animation::{Formula, Name};
use flyby_base::{Result, did_you_mean, fail, limits, quoted};
use flyby_film::{Call, Thing};
use flyby_molecule::{Act, MachineState, StateMachine, Trigger};

use super::defines;
use super::orders::bounded;
use crate::interpreter::Block;
use crate::{BlockBody, Command, Home, Interpreter};

const MOST_STATES: usize = 200;
const MOST_RULES: usize = 32;

const EXAMPLE: &str = "machine slider\n  state slide 6 next slide\n    branch end rest\n    act reach 0 16 0\n    \
                        act advance\n  state rest 12\n    act leave\nend\nenzyme lump 8\nsimulation scan\n  duplex \
                        gene \"GATTACA\"\n  start slider as s on gene shape lump\n  simulate 60\nend\ncamera 0 0 \
                        90\ndraw scan";

pub(crate) fn commands() -> Vec<Command> {
    vec![
        MachineCommand::declaration(),
        StateCommand::declaration(),
        BranchCommand::declaration(),
        ActCommand::declaration(),
    ]
}

/// A machine whose lines are running.
#[derive(Default)]
pub(crate) struct OpenMachine {
    states: Vec<WrittenState>,
}

/// A state whose successors are still known only by name.
struct WrittenState {
    name: Name,
    steps: u32,
    next: Option<Formula>,
    branches: Vec<(Trigger, Formula)>,
    acts: Vec<Act>,
}

fn open(interpreter: &mut Interpreter) -> Option<&mut OpenMachine> {
    interpreter.blocks.innermost(|block| if let Block::Machine(open) = block { Some(open) } else { None })
}

command! {
    struct MachineCommand {
        takes { name: NewName }
    }
    block("machine", machine)
        .sets(Home::Definition, |call| defines(Self::read(call).name))
        .help("Defines an enzyme's behaviour as a table of states, for start. It begins in the first.")
        .example(EXAMPLE)
}

fn machine(interpreter: &mut Interpreter, args: MachineCommand, body: BlockBody) -> Result<()> {
    let (steps, OpenMachine { states }) = interpreter
        .inside(Block::Machine(OpenMachine::default()), |interpreter| {
            Ok((interpreter.collect(body, &[])?, open(interpreter).map(std::mem::take).unwrap_or_default()))
        })?;
    if let Some(span) = steps.first().map(|step| &step.call.span).or(states.is_empty().then_some(&args.call.span)) {
        fail!(at span, "a machine holds one or more states, with their branches and acts, and nothing else");
    }
    let index_of = |name: &Formula| {
        let wanted = name.word().map_or("", |word| word);
        let names = || states.iter().map(|state| &state.name);
        let Some(index) = names().position(|own| **own == *wanted) else {
            fail!(at name.span, "this machine has no state {}{}", quoted(wanted), did_you_mean(wanted, names(), "add it with state"));
        };
        Ok(index)
    };
    let resolved = |(index, state): (usize, &WrittenState)| {
        let branches = state.branches.iter().map(|(condition, target)| Ok((*condition, index_of(target)?)));
        let branches = branches.collect::<Result<_>>()?;
        let next = state.next.as_ref().map_or(Ok(index + 1), index_of)?;
        Ok(MachineState { name: state.name.clone(), steps: state.steps, branches, acts: state.acts.clone(), next })
    };
    let states = states.iter().enumerate().map(resolved).collect::<Result<_>>()?;
    interpreter.define(args.name, Thing::Machine(Arc::new(StateMachine { states })));
    Ok(())
}

command! {
    struct StateCommand {
        takes { name: NewName, steps: Number }
        option "next" { next: NewName }
    }
    run("state", state)
        .home(Home::Definition)
        .help(
            "Adds a state that lasts so many steps, and then goes to the next one named or written. After the last, \
             the machine stops.",
        )
        .example(EXAMPLE)
}

fn state(interpreter: &mut Interpreter, args: StateCommand) -> Result<()> {
    let name = args.name.text.clone();
    let steps = interpreter.frame_count(&args.steps, "a state's steps", 1..=limits::FRAMES)?;
    let Some(OpenMachine { states }) = open(interpreter) else { fail!("a state stands inside machine NAME … end") };
    if states.len() >= MOST_STATES || states.iter().any(|state| state.name == name) {
        fail!(at args.name.span, "a machine has at most {MOST_STATES} states, each with a name of its own");
    }
    let next = args.next.map(|next| next.formula.clone());
    states.push(WrittenState { name, steps, next, branches: Vec::new(), acts: Vec::new() });
    Ok(())
}

/// The state that a branch or an act is added to.
fn last_state<'a>(interpreter: &'a mut Interpreter, call: &Call) -> Result<&'a mut WrittenState> {
    let Some(state) = open(interpreter).and_then(|machine| machine.states.last_mut()) else {
        fail!("{} stands after a state, inside a machine", call.command)
    };
    if state.acts.len() + state.branches.len() >= MOST_RULES {
        fail!("a state has at most {MOST_RULES} branches and acts; split it");
    }
    Ok(state)
}

choice!(impl Trigger);

command! {
    struct BranchCommand {
        takes { condition: Trigger, state: NewName }
    }
    run("branch", branch)
        .home(Home::Definition)
        .help(
            "Sends the machine to another state instead of the one above, if a condition holds: end, blocked, \
             filled, mismatch, complete or short.",
        )
        .example(EXAMPLE)
}

fn branch(interpreter: &mut Interpreter, args: BranchCommand) -> Result<()> {
    last_state(interpreter, args.call)?.branches.push((args.condition.value, args.state.formula.clone()));
    Ok(())
}

choice! {
    enum ActKind {
        "pry" => Pry, "spread" => Spread, "advance" => Advance, "seek" => Seek, "reach" => Reach,
        "launch" => Launch, "place" => Place, "eject" => Eject, "leave" => Leave,
    }
}

command! {
    struct ActCommand {
        takes { act: ActKind }
        takes_many { number: Number }
    }
    run("act", act)
        .home(Home::Definition)
        .help(
            "Gives the state above something to do: pry DEGREES, spread DISTANCE, advance, seek, reach X Y Z, \
             launch, place, eject or leave.",
        )
        .example(EXAMPLE)
}

fn act(interpreter: &mut Interpreter, args: ActCommand) -> Result<()> {
    let numbers = args.number.iter().map(|number| bounded(interpreter, *number)).collect::<Result<Vec<_>>>()?;
    let act = match (args.act.value, &numbers[..]) {
        (ActKind::Pry, &[degrees]) => Act::Pry(degrees),
        (ActKind::Spread, &[distance]) => Act::Spread(distance),
        (ActKind::Reach, &[x, y, z]) => Act::Reach([x, y, z].into()),
        (ActKind::Advance, []) => Act::Advance,
        (ActKind::Seek, []) => Act::Seek,
        (ActKind::Launch, []) => Act::Launch,
        (ActKind::Place, []) => Act::Place,
        (ActKind::Eject, []) => Act::Eject,
        (ActKind::Leave, []) => Act::Leave,
        _ => fail!(
            "{} cannot take {} numbers; pry and spread take one, reach three, and the rest none",
            args.act.text,
            numbers.len()
        ),
    };
    last_state(interpreter, args.call)?.acts.push(act);
    Ok(())
}
