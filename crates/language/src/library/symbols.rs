//! Symbols, keys, and looking at their values.

use std::collections::BTreeSet;

use flyby_animation::{Key, Law, Name, Origin, Value, Written, show_number};
use flyby_base::{Result, fail, limits};
use flyby_film::{Arguments, KnobRange};

use crate::declare::{Action, BEZIER, Command, Home, SWITCH, Type, number, parameter};
use crate::session::Counting;
use crate::{Answer, Session};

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
            .option("bezier", &BEZIER)
.sets(Home::Shot, key_slot)
            .help(
                "Gives a symbol a value at a frame of the shot. LAW shapes the way to this key: smooth (the default), \
                 linear, accelerate, decelerate, ease or hold. With bezier, two handles shape it instead, as in CSS. \
                 Settings such as fov and time can be keyed too.",
            )
            .example("show saturn\nkey fov 0 40\nkey fov 48 15 ease"),
        Command::new("loop", Action::Run(loop_track))
            .takes(&[parameter("name", Type::Symbol)])
            .may_take(&[parameter("state", SWITCH)])
            .sets(Home::Shot, |arguments| vec![format!("loop {}", arguments.name("name"))])
            .help("Repeats a symbol's keys, from the first to the last, for the rest of the shot.")
            .example("shot beat 96\nkey r 0 50\nkey r 6 120\nkey r 24 50\nloop r\ndisc r"),
        Command::new("logarithmic", Action::Run(logarithmic))
.takes(&[parameter("name", Type::Symbol)])
.may_take(&[parameter("state", SWITCH)])
.sets(Home::Shot, |arguments| vec![format!("logarithmic {}", arguments.name("name"))])
.help("Makes a symbol pass from key to key by equal factors, as a distance or a zoom should.")
.example("view at earth\nspace\nkey view.distance 0 1e7\nkey view.distance 96 2e4\nlogarithmic view.distance"),
Command::new("knob", Action::Run(knob))
            .takes(&[parameter("name", Type::Symbol), parameter("from", Type::Any), parameter("to", Type::Any)])
            .option("step", &[number("step")])
            .sets(Home::Definition, |arguments| vec![format!("knob {}", arguments.name("name"))])
            .help("Gives a symbol's slider in the studio its range, and puts it at the top.")
            .example("knob petals 3 24 step 1\nset petals 8\nrepeat i 1 petals\n  rotate (/ 360 petals) z\n  text \"o\" at 200 0\nend"),
        Command::new("drive", Action::Run(drive))
            .takes(&[parameter("name", Type::Symbol), parameter("procedure", Type::Procedure)])
            .sets(Home::Shot, |arguments| vec![format!("drive {}", arguments.name("name"))])
            .help(
                "Animates a symbol by a Scheme procedure of the frame within the shot. It is called once for each frame \
                 when the script runs, and never in playback. It replaces the symbol's keys.",
            )
            .example("shot fall 48\n(drive 'y (lambda (frame) (- 400 (* 0.35 frame frame))))\ntranslate 0 y 0\ndisc 40"),
        Command::new("value", Action::Query(value))
            .takes(&[parameter("value", Type::Any)])
            .may_take(&[number("frame")])
            .option("in", &[parameter("shot", Type::Shot)])
            .help(
                "Gives a symbol or a formula at the playhead, or at a frame of this shot or another. In on-frame and \
                 watch, FRAME counts within the film unless a shot is named.",
            )
            .example("key x 0 0\nkey x 24 12\n(display (value 'x 6))"),
        Command::new("pending-symbols", Action::Query(pending_symbols))
            .help("Prints the symbols that have pending values in the shot under the playhead.")
            .example("set r 50\ndisc r\npending-symbols"),
        Command::new("frame", Action::Query(frame))
            .takes(&[number("frame")])
            .help("Moves the playhead to a frame of the film, counted from 0.")
            .example("shot one 48\nframe 24"),
        Command::new("print", Action::Query(print))
            .takes_many(&[parameter("value", Type::Any)])
            .help("Prints values on one line, as they are at the playhead.")
            .example("key x 0 0\nkey x 24 12\nframe 6\nprint \"x is\" x"),
    ]
}

fn set(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let (name, value) = (arguments.name("name"), &arguments["value"]);
    // Of a layer's setting and a `set` of the same name, the later wins.
    if let Some(setting) = session.film.open_layer().settings.get_mut(name) {
        let mut mentioned = Default::default();
        setting.mentions(&mut mentioned);
        if !mentioned.contains(name) {
            *setting = value.clone();
        }
    }
    session.film.open_shot().symbols.set(name.clone(), value.clone());
    Ok(())
}

fn pending_symbols(session: &mut Session, _: &Arguments) -> Result<Answer> {
    let shot = session.film.shot_at(session.playhead);
    let own = session.pending.iter().filter(|it| it.shot == shot);
    Ok(Answer::List(own.map(|it| Answer::Name(it.name.clone())).collect()))
}

fn key_slot(arguments: &Arguments) -> Vec<String> {
    let frame = match &arguments["frame"].expression {
        flyby_animation::Expression::Constant(Value::Number(frame)) => show_number(*frame, 12),
        _ => arguments["frame"].span.text().to_owned(),
    };
    vec![format!("key {} {frame}", arguments.name("name"))]
}

fn key(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let last = (limits::FRAMES - 1).saturating_sub(session.film.open_shot().start);
    let frame = session.whole(&arguments["frame"], "a key's frame", 0..=last)?;
    let law = arguments.word("law").and_then(|law| Law::named(law)).unwrap_or(Law::Smooth);
    let law = if arguments.get("x1").is_some() { bezier(session, arguments)? } else { law };
    let written = Written { line: arguments.span.clone(), frame: arguments["frame"].span.clone() };
    let key =
        Key { written: (!session.nested).then(|| written.into()), ..Key::new(frame, arguments["value"].clone(), law) };
    session.film.open_shot().symbols.key(arguments.name("name").clone(), key);
    Ok(())
}

fn bezier(session: &mut Session, arguments: &Arguments) -> Result<Law> {
    if let Some(law) = arguments.get("law") {
        fail!(at law.span, "a key has a law or bezier, not both; remove one");
    }
    let mut handles = [0.0; 4];
    for (index, (handle, parameter)) in handles.iter_mut().zip(BEZIER).enumerate() {
        *handle = session.fixed(&arguments[parameter.field])?;
        if index % 2 == 0 && !(0.0..=1.0).contains(handle) {
            fail!(at arguments[parameter.field].span, "a handle's X is a share of the time between the keys; use 0 to 1");
        }
    }
    Ok(Law::Bezier(handles))
}

fn switch(names: &mut BTreeSet<Name>, arguments: &Arguments) {
    let name = arguments.name("name");
    if arguments.is_off("state") {
        names.remove(name)
    } else {
        names.insert(name.clone())
    };
}

fn loop_track(session: &mut Session, arguments: &Arguments) -> Result<()> {
    switch(&mut session.film.open_shot().symbols.loops, arguments);
    Ok(())
}

fn logarithmic(session: &mut Session, arguments: &Arguments) -> Result<()> {
    switch(&mut session.film.open_shot().symbols.logarithmic, arguments);
    Ok(())
}

fn knob(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let (from, to) = (session.fixed(&arguments["from"])?, session.fixed(&arguments["to"])?);
    let step = arguments.get("step").map(|step| session.fixed(step)).transpose()?;
    if from >= to || step.is_some_and(|step| step <= 0.0) {
        fail!("a knob runs from a smaller number to a larger one, in steps above 0; change the numbers");
    }
    session.film.knobs.insert(arguments.name("name").clone(), KnobRange { from, to, step });
    Ok(())
}

fn drive(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let driver =
        Origin::Driver { procedure: session.procedure(&arguments["procedure"])?, span: arguments.span.clone() };
    session.film.open_shot().symbols.drive(arguments.name("name").clone(), driver);
    Ok(())
}

fn value(session: &mut Session, arguments: &Arguments) -> Result<Answer> {
    let formula = &arguments["value"];
    formula.mentions(&mut session.queried);
    let frame =
        arguments.get("frame").map(|frame| session.at_frame(session.playhead, |it| it.number(frame))).transpose()?;
    let shot = arguments.get("shot").map(|shot| session.film.shot_named(shot)).transpose()?;
    let (shot, frame) = match (shot, frame, session.callback) {
        (None, None, _) => return session.at_frame(session.playhead, |it| it.evaluate(formula)).map(Answer::Value),
        (Some(shot), frame, _) => (shot, frame.unwrap_or(0.0)),
        (None, Some(frame), Some(Counting::Shot(shot))) => (shot, frame),
        (None, Some(frame), Some(Counting::Film)) => {
            let shot = session.film.shot_at(frame as u32);
            (shot, frame - f64::from(session.film.shots()[shot].start))
        }
        (None, Some(frame), None) => (session.film.cursor.shot.unwrap_or(0), frame),
    };
    session.in_shot(shot, frame, |scope| scope.evaluate(formula)).map(Answer::Value)
}

fn frame(session: &mut Session, arguments: &Arguments) -> Result<Answer> {
    session.playhead = session.whole(&arguments["frame"], "a frame", 0..=limits::FRAMES - 1)?;
    Ok(Answer::Nothing)
}

fn print(session: &mut Session, arguments: &Arguments) -> Result<Answer> {
    let mut values = Vec::new();
    for formula in arguments.all("value") {
        formula.mentions(&mut session.queried);
        values.push(Answer::Value(session.at_frame(session.playhead, |scope| scope.evaluate(formula))?));
    }
    session.write(&format!("{}\n", Answer::List(values))).map(|()| Answer::Nothing)
}
