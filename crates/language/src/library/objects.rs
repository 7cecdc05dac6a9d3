//! Objects and loops.

use std::sync::Arc;

use flyby_animation::{Expression, Formula, Value};
use flyby_base::asset::AssetId;
use flyby_base::{Result, did_you_mean, fail, quoted};
use flyby_film::{Arguments, Object, Stage, Step, Thing};
use flyby_passes::{Card, FLAT_HEIGHT, Lens};
use glam::{DAffine3, DVec3};

use crate::declare::{Action, Command, Home, Type, number, parameter};
use crate::session::Body;
use crate::{Session, Statement};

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
        Command::new("draw", Action::Step(draw_thing))
            .takes(&[parameter("name", Type::Thing)])
            .takes_many(&[parameter("value", Type::Any)])
            .option("clip", &[parameter("clip", Type::Text)])
            .option("frame", &[number("frame")])
            .option("loop", &[])
            .option("fit", &[])
            .option("extent", &super::strokes::ENDS)
            .option("centred", &[])
            .option("perspective", &[number("perspective")])
            .nameable()
            .help(
                "Draws an object, with a value for each of its parameters; or an image, a model, a molecule, a cel, a sequence \
                 or a simulation. An image \
                 is one unit a pixel in a flat layer, and 2 units high in one with a camera. A sequence, a simulation, or a model's first \
                 clip, the one named, or none, plays at the shot's frame or the one given. Fit centres a model or a molecule in a sphere \
                 of radius 1, and a drawing or an image in a flat frame; with an extent, it is the box between those two corners of a drawing that is fitted. Molecules from files keep their places to the layer's first, unless they are centred. A curve is drawn as a plot. In a flat layer, perspective sees a drawing's depth from that \
                 far off. With as, an object's parameters are fields too, and so are a model's morph targets and each \
                 NODE.turn-x, -y and -z.",
            )
            .example("object dot r\n  disc r\nend\ndraw dot 50 as pulse\nkey pulse.r 0 50\nkey pulse.r 24 200"),
        Command::new("repeat", Action::Block(repeat))
            .takes(&[parameter("name", Type::Symbol), number("from"), number("to")])
            .help(
                "Runs the lines up to end once for each step of 1 from FROM up to TO, both included. If the lines \
                 only draw, FROM and TO may change with the frame. It never counts down.",
            )
            .example("repeat i 1 12\n  push\n  translate (* 400 (sind (* i 30))) (* 400 (cosd (* i 30))) 0\n  text i\n  pop\nend"),
        Command::new("sketch", Action::Block(sketch))
            .help("Gives an object a simpler drawing for the line test: the lines and solids up to end. They are not in the picture.")
            .example("object ball\n  sphere 1\n  sketch\n    line 0 -1 0  0 1 0\n  end\nend\ncamera 0 0 5\ndraw ball"),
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

pub(super) fn draw_thing(stage: &mut Stage, step: &Step) -> Result<()> {
    let (name, film) = (step.arguments.name("name"), stage.film);
    let Some(thing) = film.thing(name) else {
        let hint =
            did_you_mean(name, film.thing_names(), "define it with object, cel or sequence, or bring it in with use");
        fail!(at step.arguments["name"].span, "nothing to draw is called {}{hint}", quoted(name));
    };
    let parameters = thing.parameters();
    let given = step.arguments.all("value").count();
    if given != parameters.len() {
        let usage: String = parameters.iter().map(|parameter| format!(" {}", parameter.to_uppercase())).collect();
        let values = if parameters.len() == 1 { "value" } else { "values" };
        fail!("{} takes {} {values}, not {given}; write draw {name}{usage}", quoted(name), parameters.len());
    }
    let options: &[&str] = match thing {
        Thing::Model(_) => &["clip", "frame", "loop", "fit"],
        Thing::Sequence(_) => &["frame", "loop", "fit", "x1", "perspective"],
        Thing::Cel(_) => &["fit", "x1", "perspective"],
        Thing::Molecule(_) => &["fit", "centred"],
        Thing::Image(_) | Thing::Picture(_) => &["fit"],
        Thing::Simulation(_) => &["frame"],
        _ => &[],
    };
    let mut all = ["clip", "frame", "loop", "fit", "x1", "centred", "perspective"].into_iter();
    if let Some(field) = all.find(|field| step.arguments.get(field).is_some() && !options.contains(field)) {
        let option = if field == "x1" { "extent" } else { field };
        fail!(at step.arguments[field].span, "{} is {thing}, which has no use for {option}; remove it", quoted(name));
    }
    match thing {
        Thing::Model(model) => super::models::draw(stage, step, model),
        Thing::Cel(_) | Thing::Sequence(_) => super::sequences::draw(stage, step, thing),
        Thing::Molecule(molecule) => super::molecules::draw(stage, step, molecule),
        Thing::Simulation(simulation) => super::simulating::draw(stage, step, simulation),
        Thing::Machine(_) => fail!("{} is a machine; start it in a simulation, and draw that", quoted(name)),
        Thing::Sound(_) => fail!("{} is a sound; play it with sound, outside any object", quoted(name)),
        Thing::Image(image) => {
            let id = stage.realised(image.id.clone())?;
            draw_image(stage, step, id, [image.width, image.height])
        }
        Thing::Picture(picture) => {
            let id = stage.realised(AssetId::picture(name))?;
            draw_image(stage, step, id, [picture.width, picture.height])
        }
        Thing::Curve(curve) => super::plot::draw(stage, curve),
        Thing::Object(object) => {
            let mut locals = Vec::new();
            for (parameter, formula) in parameters.iter().zip(step.arguments.all("value")) {
                let value = stage.overridden(step, parameter)?.map_or_else(|| stage.scope.evaluate(formula), Ok)?;
                locals.push((parameter.clone(), value));
            }
            stage.owners.push(name.clone());
            stage.call(&object.steps, locals).map_err(|error| error.via("drawn from", &step.arguments.span))?;
            stage.owners.pop();
            Ok(())
        }
    }
}

fn draw_image(stage: &mut Stage, step: &Step, id: AssetId, size: [u32; 2]) -> Result<()> {
    let (lens, [width, height]) = (stage.camera.lens, size.map(f64::from));
    let unit = match (lens, step.arguments.get("fit")) {
        (Lens::Flat, Some(_)) => FLAT_HEIGHT / 2.0 * (stage.aspect() / width).min(1.0 / height),
        (Lens::Flat, None) => 0.5,
        _ => 1.0 / height,
    };
    let half = DVec3::new(width * unit, height * unit, 1.0);
    let pose = stage.pose() * DAffine3::from_scale(half);
    stage.warn_if_buried(half.truncate().length(), &step.arguments.span);
    stage.draw(Card { lens, pose, color: stage.ink(), picture: Some(id), round: false })
}

/// The counter's values. The last may fall short of `to` by a rounding error.
fn counts(from: f64, to: f64) -> impl Iterator<Item = f64> {
    (0..u32::MAX).map(move |step| from + f64::from(step)).take_while(move |count| *count <= to + 1e-9)
}

fn only_draws(session: &Session, lines: &[Statement]) -> bool {
    lines.iter().all(|line| match session.find(&line.head) {
        Ok(command) if ["repeat", "sketch", "pin"].contains(&command.name) => only_draws(session, &line.body),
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

fn sketch(session: &mut Session, arguments: &Arguments, body: Body) -> Result<()> {
    if !session.is_collecting() {
        fail!("a sketch stands in for an object; move it inside one");
    }
    let body = session.collect(body, &[])?;
    session.add(Step {
        command: "sketch",
        arguments: arguments.clone(),
        body,
        apply: |stage, step| stage.sketch(&step.body),
    });
    Ok(())
}
