//! Symbols, keys, and looking at their values.

use crate::anim::{Key, Law, Value, show_number};
use crate::command::Session;
use crate::command::declare::{Action, Command, Home, Type, number, parameter};
use crate::film::Arguments;
use crate::source::{Result, limits};

pub fn commands() -> Vec<Command> {
    vec![
        Command::new("set", Action::Run(set))
            .takes(&[parameter("name", Type::Symbol), parameter("value", Type::Any)])
            .sets(Home::Shot, |arguments| vec![arguments.name("name").to_string()])
            .help(
                "Gives a symbol a number, colour, date, text or formula for the whole shot. Before the first shot, \
                 it is every shot's default. Keys win over it.",
            )
            .example("set spin (* 3 frame)\nrotate spin z\ntext \"Round we go\""),
        Command::new("key", Action::Run(key))
            .takes(&[parameter("name", Type::Symbol), number("frame"), parameter("value", Type::Any)])
            .may_take(&[parameter("law", Type::Choice(Law::NAMES))])
            .sets(Home::Shot, key_slot)
            .help(
                "Gives a symbol a value at a frame of the shot. LAW shapes the way to this key: smooth (the default), \
                 linear, accelerate, decelerate, ease or hold. Settings such as fov and time can be keyed too.",
            )
            .example("show saturn\nkey fov 0 40\nkey fov 48 15 ease"),
        Command::new("frame", Action::Query(frame))
            .takes(&[number("frame")])
            .help("Moves the playhead to a frame of the film, counted from 0.")
            .example("shot one 48\nframe 24"),
        Command::new("print", Action::Query(print))
            .takes_many(parameter("value", Type::Any))
            .help("Prints values on one line, as they are at the playhead.")
            .example("key x 0 0\nkey x 24 12\nframe 6\nprint \"x is\" x"),
    ]
}

fn set(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let (name, value) = (arguments.name("name"), &arguments["value"]);
    // Of a layer's setting and a `set` of the same name, the later wins.
    if let Some(setting) = session.film.last_layer().settings.get_mut(name) {
        let mut mentioned = Default::default();
        setting.mentions(&mut mentioned);
        if !mentioned.contains(name) {
            *setting = value.clone();
        }
    }
    session.film.last_shot().symbols.set(name.clone(), value.clone());
    Ok(())
}

fn key_slot(arguments: &Arguments) -> Vec<String> {
    let frame = match &arguments["frame"].expression {
        crate::anim::Expression::Constant(Value::Number(frame)) => show_number(*frame, 12),
        _ => arguments["frame"].span.text().to_owned(),
    };
    vec![format!("key {} {frame}", arguments.name("name"))]
}

fn key(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let last = limits::FRAMES - 1 - session.film.last_shot().start;
    let frame = session.whole(&arguments["frame"], "a key's frame", 0..=last)?;
    let law = arguments.word("law").and_then(|law| Law::named(law)).unwrap_or(Law::Smooth);
    let key = Key { frame, value: arguments["value"].clone(), law };
    session.film.last_shot().symbols.key(arguments.name("name").clone(), key);
    Ok(())
}

fn frame(session: &mut Session, arguments: &Arguments) -> Result<Vec<Value>> {
    session.playhead = session.whole(&arguments["frame"], "a frame", 0..=limits::FRAMES - 1)?;
    Ok(Vec::new())
}

fn print(session: &mut Session, arguments: &Arguments) -> Result<Vec<Value>> {
    let mut values = Vec::new();
    for formula in arguments.all("value") {
        formula.mentions(&mut session.queried);
        values.push(session.at_frame(session.playhead, |scope| scope.evaluate(formula))?);
    }
    session.print(&values).map(|()| Vec::new())
}
