//! Objects, loops, and what comes from other files.

use std::sync::Arc;

use glam::{DAffine3, DVec3};

use crate::anim::{Expression, Formula, Value};
use crate::command::declare::{Action, Command, Home, Type, number, parameter};
use crate::command::session::Body;
use crate::command::{Session, Statement};
use crate::film::{Arguments, Image, Object, Stage, Step, Thing};
use crate::import;
use crate::render::{Card, Lens};
use crate::source::{Located, Result, did_you_mean, fail, quoted};

pub fn commands() -> Vec<Command> {
    vec![
        Command::new("object", Action::Block(object))
            .takes(&[parameter("name", Type::NewName)])
            .takes_many(&[parameter("parameter", Type::Symbol)])
            .sets(Home::Definition, |arguments| vec![format!("thing {}", arguments.name("name"))])
            .help(
                "Defines something to draw, from the lines up to end. Its parameters are symbols inside it. Its \
                 transforms and colours do not leak out.",
            )
            .example("object ball x\n  translate x 0 0\n  disc 60\nend\ndraw ball -200\ndraw ball 200"),
        Command::new("draw", Action::Step(draw))
            .takes(&[parameter("name", Type::Thing)])
            .takes_many(&[parameter("value", Type::Any)])
            .nameable()
            .help(
                "Draws an object, with a value for each of its parameters, or an image. An image is one unit a pixel \
                 in a flat layer, and 2 units high in one with a camera. With as, an object's parameters are fields too.",
            )
            .example("object dot r\n  disc r\nend\ndraw dot 50 as pulse\nkey pulse.r 0 50\nkey pulse.r 24 200"),
        Command::new("repeat", Action::Block(repeat))
            .takes(&[parameter("name", Type::Symbol), number("from"), number("to")])
            .help(
                "Runs the lines up to end once for each step of 1 from FROM up to TO, both included. If the lines \
                 only draw, FROM and TO may change with the frame. It never counts down.",
            )
            .example("repeat i 1 12\n  push\n  translate (* 400 (sind (* i 30))) (* 400 (cosd (* i 30))) 0\n  text i\n  pop\nend"),
        Command::new("load", Action::Run(load))
            .takes(&[parameter("file", Type::File)])
            .help("Runs another script, .fly or .scm, as if it stood here. FILE is relative to the script that names it.")
            .example("load \"titles.fly\""),
        Command::new("use", Action::Run(use_file))
            .takes(&[parameter("file", Type::File)])
            .needs("as", &[parameter("as", Type::NewName)])
            .sets(Home::Definition, |arguments| vec![format!("thing {}", arguments.name("as"))])
            .help("Brings in a PNG or JPEG image, for draw and texture.")
            .example("use \"map.png\" as clouds\ncamera 0 0 4\ntexture clouds\nplanet"),
    ]
}

fn object(session: &mut Session, arguments: &Arguments, body: Body) -> Result<()> {
    let mut parameters = Vec::new();
    for (name, span) in arguments.all("parameter").filter_map(|it| Some((it.word()?, &it.span))) {
        if parameters.contains(name) {
            fail!(at span, "there is a parameter called {} already; rename one", quoted(name));
        }
        parameters.push(name.clone());
    }
    let names: Vec<Formula> = arguments.all("parameter").cloned().collect();
    let object = Object { parameters, steps: session.collect(body, &names)? };
    session.film.things.insert(arguments.name("name").clone(), Thing::Object(Arc::new(object)));
    Ok(())
}

fn draw(stage: &mut Stage, step: &Step) -> Result<()> {
    let (name, film) = (step.arguments.name("name"), stage.film);
    let Some(thing) = film.things.get(name) else {
        let hint = did_you_mean(name, film.things.keys(), "define it with object, or bring it in with use");
        fail!(at step.arguments["name"].span, "nothing to draw is called {}{hint}", quoted(name));
    };
    let parameters = if let Thing::Object(object) = thing { &object.parameters[..] } else { &[] };
    let given = step.arguments.all("value").count();
    if given != parameters.len() {
        let usage: String = parameters.iter().map(|parameter| format!(" {}", parameter.to_uppercase())).collect();
        fail!("{} takes {} values, not {given}; write draw {name}{usage}", quoted(name), parameters.len());
    }
    match thing {
        Thing::Image(image) => draw_image(stage, image),
        Thing::Object(object) => {
            let mut locals = Vec::new();
            for (parameter, formula) in parameters.iter().zip(step.arguments.all("value")) {
                let value = stage.overridden(step, parameter)?.map_or_else(|| stage.scope.evaluate(formula), Ok)?;
                locals.push((parameter.clone(), value));
            }
            stage.call(&object.steps, locals).map_err(|error| error.via("drawn from", &step.arguments.span))
        }
    }
}

fn draw_image(stage: &mut Stage, image: &Image) -> Result<()> {
    let lens = stage.camera.lens;
    let unit = if lens == Lens::Flat { 0.5 } else { 1.0 / f64::from(image.height) };
    let half = DVec3::new(f64::from(image.width) * unit, f64::from(image.height) * unit, 1.0);
    let pose = stage.pose() * DAffine3::from_scale(half);
    stage.draw(Card { lens, pose, color: stage.ink(), picture: Some(image.id.clone()), round: false })
}

/// The counter's values. The last may fall short of `to` by a rounding error.
fn counts(from: f64, to: f64) -> impl Iterator<Item = f64> {
    (0..u32::MAX).map(move |step| from + f64::from(step)).take_while(move |count| *count <= to + 1e-9)
}

fn only_draws(session: &Session, lines: &[Statement]) -> bool {
    lines.iter().all(|line| match session.find(&line.head) {
        Ok(command) if command.name == "repeat" => only_draws(session, &line.body),
        Ok(command) => matches!(command.action, Action::Step(_)),
        Err(_) => false,
    })
}

/// A loop that only draws runs at every frame. Any other, such as one that sets keys, runs once, now.
fn repeat(session: &mut Session, arguments: &Arguments, body: Body) -> Result<()> {
    let name = arguments.name("name");
    let live = match body {
        Body::Lines(lines) => session.is_collecting() || only_draws(session, lines),
        // A procedure gets the counter as a number whenever it can.
        Body::Procedure(_) => {
            ["from", "to"].iter().any(|&end| !matches!(arguments[end].expression, Expression::Constant(_)))
        }
    };
    if live {
        let outer = session.counters.clone();
        session.counters.retain(|(counter, _)| counter != name);
        let body = session.collect(body, &[arguments["name"].clone()]);
        session.counters = outer;
        session.add(Step { command: "repeat", arguments: arguments.clone(), body: body?, apply: repeat_steps });
        return Ok(());
    }
    for count in counts(session.fixed(&arguments["from"])?, session.fixed(&arguments["to"])?) {
        session.counters.push((name.clone(), count));
        let result = session.run_body(body, &[Formula::constant(count, &arguments.span)], true);
        session.counters.pop();
        result?;
    }
    Ok(())
}

fn repeat_steps(stage: &mut Stage, step: &Step) -> Result<()> {
    for count in counts(stage.number(step, "from")?, stage.number(step, "to")?) {
        stage.scope.locals.push((step.arguments.name("name").clone(), Value::Number(count)));
        stage.nested(&step.body)?;
        stage.scope.locals.pop();
    }
    Ok(())
}

fn load(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let file = session.file(&arguments["file"])?;
    session.run_file(&file).map_err(|error| error.via("loaded from", &arguments.span))
}

fn use_file(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let file = session.file(&arguments["file"])?;
    let (width, height) = match file.image_size.get() {
        Some(size) => *size,
        // Decoding it whole, once, finds damage now instead of in the middle of a render.
        None => {
            let reword = |cause: &str| format!("{} cannot be used: {cause}", quoted(&file.path));
            let image = import::image::decode(&file.bytes)
                .map_err(|error| error.reworded(reword))
                .at(&arguments["file"].span)?;
            *file.image_size.get_or_init(|| (image.width as u32, image.height as u32))
        }
    };
    let image = Image { id: file.id().clone(), path: file.path.clone(), bytes: file.bytes.clone(), width, height };
    session.film.images.insert(image.id.clone(), image.clone());
    session.film.things.insert(arguments.name("as").clone(), Thing::Image(image));
    Ok(())
}
