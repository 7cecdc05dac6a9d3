//! The surface of what is drawn next.

use crate::anim::Expression;
use crate::command::declare::{Action, Command, Type, number, parameter};
use crate::film::{Stage, Step, Thing};
use crate::source::{Result, did_you_mean, fail, quoted};
use crate::space::{Body, map_of};

pub fn commands() -> Vec<Command> {
    vec![
        Command::new("color", Action::Step(color))
            .takes(&[parameter("color", Type::Color)])
            .help("Sets the colour of what is drawn after it: #rrggbb, a CSS name, a symbol or a formula.")
            .example("color #ff8800\ndisc 200"),
        Command::new("opacity", Action::Step(opacity))
            .takes(&[number("opacity")])
            .help("Sets how solid what is drawn after it is, from 0 to 1.")
            .example("opacity 0.5\ndisc 200"),
        Command::new("texture", Action::Step(texture))
            .takes(&[parameter("name", Type::Thing)])
            .help(
                "Covers the planets and discs after it with an image, multiplied by the colour. NAME is from use, a \
                 body such as earth for its map, or none.",
            )
            .example("camera 0 0 4\ntexture earth\nplanet"),
    ]
}

fn color(stage: &mut Stage, step: &Step) -> Result<()> {
    stage.pen.color = stage.color(step, "color")?.unwrap_or(stage.pen.color);
    Ok(())
}

fn opacity(stage: &mut Stage, step: &Step) -> Result<()> {
    let opacity = stage.number(step, "opacity")?;
    if opacity > 4.0 && matches!(step.arguments["opacity"].expression, Expression::Constant(_)) {
        stage.warn("opacity runs from 0 to 1; divide a percentage by 100".into(), &step.arguments["opacity"].span);
    }
    stage.pen.opacity = opacity.clamp(0.0, 1.0);
    Ok(())
}

fn texture(stage: &mut Stage, step: &Step) -> Result<()> {
    let (name, place) = (step.arguments.name("name"), &step.arguments["name"].span);
    stage.pen.texture = match stage.film.things.get(name) {
        Some(Thing::Image(image)) => Some(image.id.clone()),
        Some(_) => fail!(at place, "{} is not an image; draw it instead", quoted(name)),
        None if name.eq_ignore_ascii_case("none") => None,
        None if let Some(map) = map_of(&name.to_lowercase()) => Some(map),
        None if Body::named(name).is_ok() => fail!(at place, "{} has no map; for a sun, use glow", quoted(name)),
        None => {
            let known = stage.film.things.keys().map(|name| &**name).chain(Body::all().iter().map(|body| &*body.name));
            let hint =
                did_you_mean(name, known.filter(|known| *known != &**name), "bring one in with use FILE as NAME");
            fail!(at place, "no image is called {}{hint}", quoted(name))
        }
    };
    Ok(())
}
