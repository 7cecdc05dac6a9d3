//! The surface of what is drawn next.

use flyby_animation::Expression;
use flyby_base::asset::{AssetId, builtin};
use flyby_base::{Result, did_you_mean, fail, quoted};
use flyby_film::{Arguments, Film, Stage, Step, Thing};
use flyby_passes::solids::{Bump, Finish};
use flyby_space::{Body, map_of};
use glam::Vec2;

use crate::declare::{Action, Command, Type, number, parameter};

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
            .option("tile", &[number("across").or(1.0), number("down").or(1.0)])
            .help(
                "Covers the solids, planets and discs after it with an image, multiplied by the colour. NAME is from use or picture, \
                 a body such as earth for its map, checker, record, or none. On solids, tile repeats it, with the bump and the matte.",
            )
            .example("camera 0 0 4\ntexture earth\nplanet"),
        Command::new("bump", Action::Step(bump))
            .takes(&[parameter("name", Type::Thing)])
            .option("depth", &[number("depth").or(0.005)])
            .help(
                "Wrinkles the solids and planets after it by a height image, by craters, or none. White stands above black by the depth, as a \
                 share of the image's width.",
            )
            .example("camera 0 0 4\nbump moon depth 0.01\nsphere"),
        Command::new("matte", Action::Step(matte))
            .takes(&[parameter("name", Type::Thing)])
            .help("Makes the solids after it clear where an image is black, and leaves them solid where it is white; or none.")
            .example("camera 0 0 4\nmatte earth\ncard 3 1.5"),
        Command::new("finish", Action::Step(finish))
            .option("rough", &[number("rough").or(0.4)])
            .option("metal", &[number("metal").or(0.0)])
            .option("shine", &[number("shine").or(1.0)])
            .option("unlit", &[number("unlit").or(0.0)])
            .help(
                "Sets how the solids after it return light. Rough spreads the highlight, and metal colours it, each from 0 \
                 to 1. Shine is its strength. Unlit is the share of the colour that shows whatever the light.",
            )
            .example("camera 0 0 4\ncolor goldenrod\nfinish rough 0.25 metal 1\nsphere"),
    ]
}

fn color(stage: &mut Stage, step: &Step) -> Result<()> {
    (stage.pen.color, stage.pen.colored) = (stage.color(step, "color")?.unwrap_or(stage.pen.color), true);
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
    let [across, down] = ["across", "down"].map(|field| stage.number(step, field).map(|it| it.clamp(-1e6, 1e6) as f32));
    (stage.pen.texture, stage.pen.tiles) = (image(stage, step, "name")?, Vec2::new(across?, down?));
    Ok(())
}

fn bump(stage: &mut Stage, step: &Step) -> Result<()> {
    let depth = stage.number(step, "depth")?.clamp(-1e3, 1e3) as f32;
    stage.pen.bump = image(stage, step, "name")?.map(|image| Bump { image, depth, normals: false });
    Ok(())
}

fn matte(stage: &mut Stage, step: &Step) -> Result<()> {
    image(stage, step, "name").map(|image| stage.pen.matte = image)
}

fn finish(stage: &mut Stage, step: &Step) -> Result<()> {
    let mut share = |field, most: f64| {
        let (number, formula) = (stage.number(step, field)?, &step.arguments[field]);
        if !(0.0..=most).contains(&number) && matches!(formula.expression, Expression::Constant(_)) {
            stage.warn(format!("{field} runs from 0 to {most}, and is held there"), &formula.span);
        }
        Result::Ok(number.clamp(0.0, most) as f32)
    };
    let (rough, metal, shine, unlit) =
        (share("rough", 1.0)?, share("metal", 1.0)?, share("shine", 25.0)?, share("unlit", 1.0)?);
    stage.pen.finish = Finish { rough, metal, shine, unlit };
    Ok(())
}

/// The image that a parameter names, unless it is `none`.
pub(super) fn image(stage: &mut Stage, step: &Step, field: &str) -> Result<Option<AssetId>> {
    named_image(stage.film, &step.arguments, field)?.map(|id| stage.realised(id)).transpose()
}

pub(super) fn named_image(film: &Film, arguments: &Arguments, field: &str) -> Result<Option<AssetId>> {
    let (name, place) = (arguments.name(field), &arguments[field].span);
    Ok(match film.things.get(name) {
        Some(Thing::Image(image)) => Some(image.id.clone()),
        Some(Thing::Picture(_)) => Some(AssetId::picture(name)),
        Some(_) => fail!(at place, "{} is not an image; draw it instead", quoted(name)),
        None if name.eq_ignore_ascii_case("none") => None,
        None if builtin::PATTERNS.contains(&&*name.to_lowercase()) => Some(AssetId::builtin(&name.to_lowercase())),
        None if let Some(map) = map_of(&name.to_lowercase()) => Some(map),
        None if Body::named(name).is_ok() => fail!(at place, "{} has no map; for a sun, use glow", quoted(name)),
        None => {
            let known = film
                .things
                .keys()
                .map(|name| &**name)
                .chain(Body::all().iter().map(|body| &*body.name))
                .chain(builtin::PATTERNS);
            let hint =
                did_you_mean(name, known.filter(|known| *known != &**name), "bring one in with use FILE as NAME");
            fail!(at place, "no image is called {}{hint}", quoted(name))
        }
    })
}
