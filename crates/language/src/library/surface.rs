//! The surface of what is drawn next.

use flyby_base::asset::{AssetId, builtin};
use flyby_base::{Located, Result, did_you_mean, fail, quoted};
use flyby_film::{Argument, Call, Film, Stage, StepEffect, Thing, Word};
use flyby_passes::solids::{Bump, Finish};
use flyby_space::{Body, map_of};

use crate::Command;

const DRESS_INSTEAD: &str = "for a body of space use dress, and to fade all of it, layer.opacity";

pub(crate) fn commands() -> Vec<Command> {
    vec![
        ColorCommand::declaration(),
        OpacityCommand::declaration(),
        TextureCommand::declaration(),
        BumpCommand::declaration(),
        MatteCommand::declaration(),
        FinishCommand::declaration(),
    ]
}

command! {
    struct ColorCommand {
        takes { color: Color }
    }
    step("color", color)
        .effect(StepEffect::SetsPen)
        .advice_for_space(DRESS_INSTEAD)
        .help("Sets the colour of what is drawn after it: #rrggbb, a CSS name, a symbol or a formula.")
        .example("color #ff8800\ndisc 200")
}

fn color(stage: &mut Stage, args: ColorCommand) -> Result<()> {
    stage.pen.color = stage.value(args.color)?.color().at(&args.color.span)?;
    stage.pen.colored = true;
    Ok(())
}

command! {
    struct OpacityCommand {
        takes { opacity: Number }
    }
    step("opacity", opacity)
        .effect(StepEffect::SetsPen)
        .advice_for_space(DRESS_INSTEAD)
        .help("Sets how solid what is drawn after it is, from 0 to 1.")
        .example("opacity 0.5\ndisc 200")
}

fn opacity(stage: &mut Stage, args: OpacityCommand) -> Result<()> {
    let opacity = stage.number(args.opacity)?;
    if opacity > 4.0 && args.opacity.is_constant() {
        stage.warn("opacity runs from 0 to 1; divide a percentage by 100".into(), &args.opacity.span);
    }
    stage.pen.opacity = opacity.clamp(0.0, 1.0);
    Ok(())
}

command! {
    struct TextureCommand {
        takes { name: Thing }
        option "tile" { across: Number = 1.0, down: Number = 1.0 }
    }
    step("texture", texture)
        .effect(StepEffect::SetsPen)
        .advice_for_space(DRESS_INSTEAD)
        .help(
            "Covers the solids, planets and discs after it with an image, multiplied by the colour. NAME is from use \
             or picture, a body such as earth for its map, checker, record, or none. On solids, tile repeats it, \
             with the bump and the matte.",
        )
        .example("camera 0 0 4\ntexture earth\nplanet")
}

fn texture(stage: &mut Stage, args: TextureCommand) -> Result<()> {
    stage.pen.texture = image(stage, args.name)?;
    stage.pen.tiles = stage.flat_point([args.across, args.down])?.map(|count| count.clamp(-1e6, 1e6)).as_vec2();
    Ok(())
}

command! {
    struct BumpCommand {
        takes { name: Thing }
        option "depth" { depth: Number = 0.005 }
    }
    step("bump", bump)
        .effect(StepEffect::SetsPen)
        .advice_for_space(DRESS_INSTEAD)
        .help(
            "Wrinkles the solids and planets after it by a height image, by craters, by foil, or none. White stands above \
             black by the depth, as a share of the image's width.",
        )
        .example("camera 0 0 4\nbump moon depth 0.01\nsphere")
}

fn bump(stage: &mut Stage, args: BumpCommand) -> Result<()> {
    let depth = stage.number(args.depth)?.clamp(-1e3, 1e3) as f32;
    stage.pen.bump = image(stage, args.name)?.map(|image| Bump { image, depth, normals: false });
    Ok(())
}

command! {
    struct MatteCommand {
        takes { name: Thing }
    }
    step("matte", matte)
        .effect(StepEffect::SetsPen)
        .help(
            "Makes the solids after it clear where an image is black, and leaves them solid where it is white; or \
             none.",
        )
        .example("camera 0 0 4\nmatte earth\ncard 3 1.5")
}

fn matte(stage: &mut Stage, args: MatteCommand) -> Result<()> {
    stage.pen.matte = image(stage, args.name)?;
    Ok(())
}

command! {
    struct FinishCommand {
        option "rough" { rough: Number = 0.4 }
        option "metal" { metal: Number = 0.0 }
        option "shine" { shine: Number = 1.0 }
        option "unlit" { unlit: Number = 0.0 }
        option "glass" { glass: Number = 0.0 }
        option "index" { index: Number = 1.5 }
        option "coat" { coat: Number = 0.0 }
    }
    step("finish", finish)
        .effect(StepEffect::SetsPen)
        .help(
            "Sets how the solids after it return light. Rough blurs their reflections, metal colours those, glass lets \
             light through, and coat adds a clear glaze, each from 0 to 1. Glass is smooth unless rough is given, and \
             bends light by its refractive index. Shine is the strength of reflections. Unlit is the share of the \
             colour that shows whatever the light.",
        )
        .example("camera 0 0 4\ncolor goldenrod\nfinish rough 0.25 metal 1\nsphere")
}

fn finish(stage: &mut Stage, args: FinishCommand) -> Result<()> {
    let mut held = |argument: Argument, most: f64| {
        let number = stage.number(argument)?;
        if !(0.0..=most).contains(&number) && argument.is_constant() {
            stage.warn(format!("{} runs from 0 to {most}, and is held there", argument.field), &argument.span);
        }
        Result::Ok(number.clamp(0.0, most) as f32)
    };
    let glass = held(args.glass, 1.0)?;
    let finish = Finish {
        rough: if args.glass.is_written() && !args.rough.is_written() { 0.0 } else { held(args.rough, 1.0)? },
        glass,
        index: held(args.index, 5.0)?.max(0.2),
        coat: held(args.coat, 1.0)?,
        coat_rough: 0.0,
        metal: held(args.metal, 1.0)?,
        shine: held(args.shine, 25.0)?,
        unlit: held(args.unlit, 1.0)?,
    };
    stage.pen.finish = finish;
    Ok(())
}

/// The image that an argument names, as it is at this frame, unless that is `none`.
pub(super) fn image(stage: &mut Stage, name: Word) -> Result<Option<AssetId>> {
    named_image(stage.film, name)?.map(|id| stage.realised(id)).transpose()
}

/// Like `image`, for a command that cannot do without one.
pub(super) fn needed_image(stage: &mut Stage, name: Word, call: &Call) -> Result<AssetId> {
    image(stage, name)?.map_or_else(|| fail!("{} needs an image; bring one in with use", call.command), Ok)
}

pub(super) fn named_image(film: &Film, word: Word) -> Result<Option<AssetId>> {
    let name = word.text;
    Ok(match film.things.get(name) {
        Some(Thing::Image(image)) => Some(image.id.clone()),
        Some(Thing::Picture(_)) => Some(AssetId::picture(name)),
        Some(_) => fail!(at word.span, "{} is not an image; draw it instead", quoted(name)),
        None if name.eq_ignore_ascii_case("none") => None,
        None if builtin::PATTERNS.contains(&&*name.to_lowercase()) => Some(AssetId::builtin(&name.to_lowercase())),
        None if let Some(map) = map_of(&name.to_lowercase()) => Some(map),
        None if Body::named(name).is_ok() => fail!(at word.span, "{} has no map; for a sun, use glow", quoted(name)),
        None => {
            let known = film
                .things
                .keys()
                .map(|name| &**name)
                .chain(Body::all().iter().map(|body| &*body.name))
                .chain(builtin::PATTERNS);
            let hint =
                did_you_mean(name, known.filter(|known| *known != &**name), "bring one in with use FILE as NAME");
            fail!(at word.span, "no image is called {}{hint}", quoted(name))
        }
    })
}
