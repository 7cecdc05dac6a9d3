//! The film's settings, and its shots and layers.

use std::sync::Arc;

use flyby_animation::{Formula, show_number};
use flyby_base::{Result, fail, limits, quoted};
use flyby_film::{Arguments, Layer, Place, Shot, Step};
use flyby_formats::export::size::{PRESET_WORDS, preset};

use crate::Session;
use crate::declare::{Action, Command, Home, Type, number, parameter};

pub fn commands() -> Vec<Command> {
    vec![
        PRESET_WORDS.iter().fold(Command::new("size", Action::Run(size)).may_take(&[number("width"), number("height")]), |it, word| it.option(word, &[]))
            .sets(Home::Film, |_| vec!["film size".into()])
            .help("Sets the size of the frames in pixels, or by a preset such as 4k or 720p upright. It is 1920 by 1080 until set.")
            .example("size 1280 720"),
        Command::new("fps", Action::Run(fps))
            .takes(&[number("rate")])
            .sets(Home::Film, |_| vec!["film rate".into()])
            .help("Sets the frames a second, as a number or a ratio such as 30000/1001. It is 24 until set.")
            .example("fps 30"),
        Command::new("background", Action::Run(background))
            .takes(&[parameter("color", Type::Color)])
            .sets(Home::Film, |_| vec!["background".into()])
            .help(
                "Sets the colour behind everything, or none for a clear picture. It is black until set. It holds \
                 from the shot that it stands in to the end of the film, and is the symbol background.",
            )
            .example("background midnightblue"),
        Command::new("shot", Action::Run(|session, it| start_shot(session, &it["name"], it.get("frames"))))
            .takes(&[parameter("name", Type::NewName)])
            .may_take(&[number("frames")])
            .home(Home::NewShot)
            .help(
                "Starts a shot. With no length it ends on its last key, that frame included, and with no keys it is one frame. \
                 Whatever stands before the first shot is part of every shot.",
            )
            .example("shot approach 240"),
        Command::new("layer", Action::Run(layer))
            .option("opacity", &[number("opacity")])
            .option("matte", &[parameter("name", Type::Thing)])
            .option("outside", &[])
            .home(Home::NewLayer)
            .help(
                "Starts a layer, painted over the ones before it. It begins flat, with no camera, lights or \
                 transform, and draws in white. Its opacity fades it as a whole. With a matte it shows only inside that \
                 sequence, cel, image or object, or only outside; every closed stroke of a matte counts as filled.",
            )
            .example("show jupiter\nlayer opacity 0.8\ntext \"Jupiter\" at 0 -460"),
    ]
}

fn size(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let words: Vec<&str> = PRESET_WORDS.iter().copied().filter(|word| arguments.get(word).is_some()).collect();
    if arguments.get("width").is_none() || !words.is_empty() {
        let Some(size) = preset(&words).filter(|_| arguments.get("width").is_none()) else {
            fail!(
                "size needs WIDTH and HEIGHT, or else a preset: 720p, 1080p, 1440p or 4k, which may be square or upright"
            );
        };
        (session.film.width, session.film.height) = size;
        return Ok(());
    }
    let width = session.whole(&arguments["width"], "the width", 1..=limits::SIDE)?;
    let height = session.whole(&arguments["height"], "the height", 1..=limits::SIDE)?;
    (session.film.width, session.film.height) = (width, height);
    Ok(())
}

fn fps(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let rate = session.fixed(&arguments["rate"])?;
    if !(0.01..=1000.0).contains(&rate) {
        fail!(at arguments["rate"].span, "the rate cannot be {}; use 0.01 to 1000 frames a second", show_number(rate, 9));
    }
    session.film.fps = rate;
    Ok(())
}

fn background(session: &mut Session, arguments: &Arguments) -> Result<()> {
    if session.in_picture {
        session.add(Step {
            command: "flood",
            arguments: arguments.clone(),
            body: Vec::new(),
            apply: super::operations::flood,
        });
        return Ok(());
    }
    let color = &arguments["color"];
    session.film.opening.symbols.set("background".into(), color.clone());
    session.film.open_shot().symbols.set("background".into(), color.clone());
    Ok(())
}

pub(super) fn start_shot(session: &mut Session, name: &Formula, frames: Option<&Formula>) -> Result<()> {
    let written_length = (!session.nested).then(|| frames.map_or(name.span.after(), |frames| frames.span.clone()));
    let (place, name) = (&name.span, name.word().cloned().unwrap_or_default());
    if session.film.shot_indices.contains_key(&name) {
        fail!(at place, "there is a shot called {} already; choose another name, or add to it with within", quoted(&name));
    }
    let frames = frames.map(|frames| session.whole(frames, "a shot's length", 1..=limits::FRAMES));
    let start = if session.film.shots.is_empty() { 0 } else { session.film.frames() };
    session.film.opening.symbols.sets.share();
    let mut shot = Shot { name, start, length: frames.transpose()?, written_length, ..session.film.opening.clone() };
    shot.symbols.inherit();

    if session.film.shots.len() >= limits::SHOTS || start + shot.frames() > limits::FRAMES {
        fail!("a film has at most {} shots and {} frames; split it into several", limits::SHOTS, limits::FRAMES);
    }
    let steps: usize = shot.layers.iter().map(|layer| 1 + layer.steps.len() / 16).sum();
    session.spend(steps + shot.symbols.size())?;
    session.film.cursor = Place { shot: Some(session.film.shots.len()), layer: shot.layers.len() - 1 };
    session.film.shot_indices.insert(shot.name.clone(), session.film.shots.len());
    session.film.shots.push(shot);
    if session.switches.is_empty() { Ok(()) } else { session.connect_switches() }
}

fn layer(session: &mut Session, arguments: &Arguments) -> Result<()> {
    let layers = &mut session.film.open_shot().layers;
    if layers.len() >= limits::LAYERS {
        fail!("a shot has at most {} layers; put more in each", limits::LAYERS);
    }
    if let (Some(outside), None) = (arguments.get("outside"), arguments.get("name")) {
        fail!(at outside.span, "outside goes with a matte; add matte NAME");
    }
    let drawing = |name: &Formula| {
        let arguments = Arguments { fields: vec![("name", name.clone())], span: arguments.span.clone() };
        Arc::new(Step { command: "draw", arguments, body: Vec::new(), apply: super::objects::draw_thing })
    };
    let matte = arguments.get("name").map(drawing);
    layers.push(Layer {
        matte: matte.clone().map(|step| (step, arguments.get("outside").is_some())),
        ..Layer::default()
    });
    session.film.cursor.layer = layers.len() - 1;
    let (end, shot) = (matte.map_or(0, |step| session.film.end_of(&step)), session.film.open_shot());
    shot.clip_end = shot.clip_end.max(end);
    super::set_fields(session, "layer", arguments);
    Ok(())
}
