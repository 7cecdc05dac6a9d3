//! The film's settings, and its shots and layers.

use std::sync::Arc;

use flyby_animation::show_number;
use flyby_base::{Result, fail, limits, quoted};
use flyby_film::{Layer, LayerAddress, Optional, Shot, Word, all_given};
use flyby_formats::export::size::preset;

use super::objects::{DrawCommand, last_frame_played};
use super::operations::FloodCommand;
use crate::{Ability, Command, Home, Interpreter};

pub(crate) fn commands() -> Vec<Command> {
    vec![
        SizeCommand::declaration(),
        FpsCommand::declaration(),
        BackgroundCommand::declaration(),
        ShotCommand::declaration(),
        LayerCommand::declaration(),
    ]
}

command! {
    struct SizeCommand {
        may_take { width: Number, height: Number }
        flag "720p" { preset_720p: Flag }
        flag "1080p" { preset_1080p: Flag }
        flag "1440p" { preset_1440p: Flag }
        flag "4k" { preset_4k: Flag }
        flag "square" { square: Flag }
        flag "upright" { upright: Flag }
    }
    run("size", size)
        .sets(Home::Film, |_| vec!["film size".into()])
        .help(
            "Sets the size of the frames in pixels, or by a preset such as 4k or 720p upright. It is 1920 by 1080 \
             until set.",
        )
        .example("size 1280 720")
}

fn size(interpreter: &mut Interpreter, args: SizeCommand) -> Result<()> {
    let flags = [args.preset_720p, args.preset_1080p, args.preset_1440p, args.preset_4k, args.square, args.upright];
    let words: Vec<&str> = flags.iter().flatten().map(|flag| &**flag.text).collect();
    let size = match all_given([args.width, args.height]) {
        Some([width, height]) if words.is_empty() => Some((
            interpreter.whole(&width, "the width", 1..=limits::SIDE)?,
            interpreter.whole(&height, "the height", 1..=limits::SIDE)?,
        )),
        Some(_) => None,
        None => preset(&words),
    };
    let Some((width, height)) = size else {
        fail!(
            "size needs WIDTH and HEIGHT, or else a preset: 720p, 1080p, 1440p or 4k, which may be square or upright"
        );
    };
    interpreter.film.width = width;
    interpreter.film.height = height;
    Ok(())
}

command! {
    struct FpsCommand {
        takes { rate: Number }
    }
    run("fps", fps)
        .sets(Home::Film, |_| vec!["film rate".into()])
        .help("Sets the frames a second, as a number or a ratio such as 30000/1001. It is 24 until set.")
        .example("fps 30")
}

fn fps(interpreter: &mut Interpreter, args: FpsCommand) -> Result<()> {
    let rate = interpreter.fixed_number(&args.rate)?;
    if !(0.01..=1000.0).contains(&rate) {
        fail!(at args.rate.span, "the rate cannot be {}; use 0.01 to 1000 frames a second", show_number(rate, 9));
    }
    if rate != interpreter.film.fps && interpreter.film.has_counted_seconds() && interpreter.overrides.fps.is_none() {
        interpreter.is_rate_late = true;
    }
    interpreter.film.fps = interpreter.overrides.fps.unwrap_or(rate);
    Ok(())
}

command! {
    struct BackgroundCommand {
        takes { color: Color }
    }
    run("background", background)
        .sets(Home::Film, |_| vec!["background".into()])
        .abilities(&[Ability::HoldsFromHere])
        .help(
            "Sets the colour behind everything, or none for a clear picture. It is black until set. It holds from \
             the shot that it stands in to the end of the film, and is the symbol background.",
        )
        .example("background midnightblue")
}

fn background(interpreter: &mut Interpreter, args: BackgroundCommand) -> Result<()> {
    let color = args.color.formula;
    if interpreter.blocks.is_in_picture() {
        interpreter.add(FloodCommand::declaration().step(vec![color.clone()], &args.call.span));
    } else {
        interpreter.film.opening.symbols.set("background".into(), color.clone());
        interpreter.open_shot().symbols.set("background".into(), color.clone());
    }
    Ok(())
}

command! {
    pub struct ShotCommand {
        takes { name: NewName }
        may_take { frames: Number }
    }
    run("shot", shot)
        .home(Home::NewShot)
        .help(
            "Starts a shot. With no length it ends on its last key, cue or act, that frame included, and with no keys it is one \
             frame. Whatever stands before the first shot is part of every shot.",
        )
        .example("shot approach 240")
}

fn shot(interpreter: &mut Interpreter, args: ShotCommand) -> Result<()> {
    start_shot(interpreter, args.name, args.frames)
}

pub(super) fn start_shot(interpreter: &mut Interpreter, name: Word, frames: Optional) -> Result<()> {
    if interpreter.film.shot_indices.contains_key(name.text) {
        fail!(at name.span, "there is a shot called {} already; choose another name, or add to it with within", quoted(name.text));
    }
    let length = frames.formula.map(|frames| interpreter.shot_length(frames)).transpose()?;
    let place_of_length = frames.formula.map_or(name.span.after(), |frames| frames.span.clone());
    let written_length = (!interpreter.blocks.is_nested()).then_some(place_of_length);
    let film = &mut *interpreter.film;
    let index = film.shots.len();
    let start = if index == 0 { 0 } else { film.frames() };
    film.opening.symbols.sets.share();
    let mut shot = Shot { name: name.text.clone(), start, length, written_length, ..film.opening.clone() };
    shot.symbols.inherit();

    if index >= limits::SHOTS || start + shot.frames() > limits::FRAMES {
        fail!("a film has at most {} shots and {} frames; split it into several", limits::SHOTS, limits::FRAMES);
    }
    let steps: usize = shot.layers.iter().map(|layer| 1 + layer.steps.len() / 16).sum();
    interpreter.spend(steps + shot.symbols.size())?;
    interpreter.position.place = LayerAddress { shot: Some(index), layer: shot.layers.len() - 1 };
    interpreter.film.shot_indices.insert(shot.name.clone(), index);
    interpreter.film.shots.push(shot);
    if interpreter.deferred.has_switches() { interpreter.connect_switches() } else { Ok(()) }
}

command! {
    struct LayerCommand {
        option "opacity" { opacity: Number }
        option "matte" { name: Thing }
        flag "outside" { outside: Flag }
    }
    run("layer", layer)
        .home(Home::NewLayer)
        .help(
            "Starts a layer, painted over the ones before it. It begins flat, with no camera, lights or transform, \
             and draws in white. Its opacity fades it as a whole. With a matte it shows only inside that sequence, \
             cel, image or object, or only outside; every closed stroke of a matte counts as filled.",
        )
        .example("show jupiter\nlayer opacity 0.8\ntext \"Jupiter\" at 0 -460")
}

fn layer(interpreter: &mut Interpreter, args: LayerCommand) -> Result<()> {
    let index = interpreter.open_shot().layers.len();
    if index >= limits::LAYERS {
        fail!("a shot has at most {} layers; put more in each", limits::LAYERS);
    }
    if let (Some(outside), None) = (args.outside, args.name) {
        fail!(at outside.span, "outside goes with a matte; add matte NAME");
    }
    let drawing = args.name.map(|name| DrawCommand::declaration().step(vec![name.formula.clone()], &args.call.span));
    let last_frame = drawing.as_ref().map_or(0, |step| last_frame_played(&interpreter.film, step));
    let font = super::fonts::in_force(interpreter.open_layer());
    let shot = interpreter.open_shot();
    shot.clip_end = shot.clip_end.max(last_frame);
    shot.layers.push(Layer {
        matte: drawing.map(|step| (Arc::new(step), args.outside.is_some())),
        font,
        ..Layer::default()
    });
    interpreter.position.place.layer = index;
    interpreter.set_all_in_layer("layer", args.call);
    Ok(())
}
